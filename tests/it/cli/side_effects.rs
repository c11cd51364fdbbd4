//! Nothing is called, sent, replaced or left readable unless the user asked for it.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::http::Server;
use crate::support::servers::{respond, script};
use crate::support::{Folder, Runs, has, lacks, list_of};

#[test]
fn headers_and_probes_stay_with_their_origin() {
    let [own, other] = [(); 2].map(|()| Server::start(respond));
    let meant = "headers: {Authorization: Bearer the-token}\nprobes: [{tool: a}]";
    let folder = Folder::new();
    for servers in [
        format!("url: {}", own.url),
        "command: sh server.sh".to_owned(),
        format!(
            "servers: [{{name: a, url: '{0}'}}, {{name: b, url: '{0}/b'}}]",
            own.url
        ),
    ] {
        folder
            .write(".mcp-cost.yml", format!("{meant}\n{servers}"))
            .run(&format!(
                "measure --url {} --header 'X-Given: anew'",
                other.url
            ))
            .exits(0)
            .says("were written for another address");
    }
    for request in other.requests() {
        assert_eq!(
            [request.header("authorization"), request.header("x-given")],
            ["", "anew"]
        );
        assert_ne!(request.call(), "tools/call");
    }
    folder.run(&format!("measure --url {}/v2", own.url));
    let call = own
        .requests()
        .into_iter()
        .find(|request| request.call() == "tools/call");
    assert_eq!(call.unwrap().header("authorization"), "Bearer the-token");
}

#[test]
fn only_a_command_that_uses_the_answers_makes_calls() {
    let folder = Folder::new();
    folder
        .write("server.sh", script(r#"on_other() { reply '{"content":[],"messages":[]}'; }"#))
        .write(
            ".mcp-cost.yml",
            "command: sh server.sh\nmax-tokens: 900\nprobes: [{prompt: size}, {tool: a, unlocks: true}]",
        );
    for line in [
        "view --client codex",
        "tighten --dry-run",
        "profile --brief",
    ] {
        folder
            .write("received", "")
            .run(&format!("{line} --settle 10ms"))
            .exits(0);
        has(&folder.read("received"), "tools/call");
        lacks(&folder.read("received"), "size");
    }
    folder.run("profile --settle 10ms").exits(0);
    has(&folder.read("received"), "size");
}

#[test]
fn an_output_never_replaces_an_input() {
    let folder = Folder::new();
    folder
        .write("list.json", list_of(100))
        .write("old.json", list_of(100))
        .write("tools/a.json", json!({"name": "a"}).to_string())
        .write("tasks.yml", "find: [Find it]")
        .write("server.sh", script(""))
        .write("calls.jsonl", "")
        .write(".mcp-cost.yml", "from: list.json")
        .run("measure --name one")
        .exits(0);
    folder
        .command("ln")
        .args(["-s", "list.json", "link.json"])
        .ran()
        .exits(0);
    folder.git("init -q");
    folder.git("add .");
    for line in [
        "check --output ./list.json",
        "check --output link.json",
        "check --sarif .mcp-cost.yml",
        "check --baseline old.json --output old.json",
        "check --baseline . --output results/one/measurement.json",
        "check --from tools --output tools/a.json",
        "check --tasks tasks.yml --sarif tasks.yml",
        "check --output new.json --sarif new.json",
        "check --output server.sh -- sh server.sh",
        "profile --slim list.json",
        "profile --calls calls.jsonl --slim calls.jsonl",
        "stack list.json --output list.json",
        "measure --name one --from results/one/measurement.json",
        "record --out server.sh -- sh server.sh",
    ] {
        folder.run(line).exits(2).says("which this run also uses");
        assert_eq!(folder.git("diff --name-only"), "", "{line}");
    }
}

#[test]
fn only_a_stack_that_passed_replaces_its_baseline() {
    let folder = Folder::new();
    folder
        .write("list.json", list_of(1000))
        .run("stack list.json --output stack.json")
        .exits(0);
    let line = "stack list.json --baseline stack.json --output stack.json";
    folder.write("list.json", list_of(2000));
    folder.run(line).exits(1);
    folder.run(line).exits(1);
    folder.run(&format!("{line} --accept")).exits(0);
    folder.run(line).exits(0);
}

#[test]
fn a_checkout_and_the_file_of_calls_are_for_their_owner_alone() {
    let folder = Folder::new();
    let notes_the_mode = r#"ls -ld .. >> "$HOME/modes""#;
    folder
        .write("server.sh", script(notes_the_mode))
        .write("home/modes", "");
    for line in ["init -q -b main", "add server.sh", "commit -qm first"] {
        folder.git(line);
    }
    folder.run("check --against HEAD -- sh server.sh").exits(0);
    has(&folder.read("home/modes"), "drwx------");

    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "a"}});
    folder.write("input", format!("{call}\n"));
    let mut record = folder.mcp_cost("record --out logs/calls.jsonl -- sh server.sh");
    record
        .stdin(std::fs::File::open(folder.path("input")).unwrap())
        .ran()
        .exits(0);
    let mode = |path| folder.path(path).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!([mode("logs"), mode("logs/calls.jsonl")], [0o700, 0o600]);
}
