//! Input past a limit ends in a refusal that names it.

use std::process::Command;

use serde_json::json;

use crate::support::http::{Response, Server};
use crate::support::servers::script;
use crate::support::{BINARY, Folder, Ran, Runs, has};

/// Runs the binary with 1 GiB of memory and 10 seconds of processor time; past either, it is
/// killed.
fn capped(folder: &Folder, line: &str) -> Ran {
    let memory = if cfg!(target_os = "linux") {
        "ulimit -v 1048576;"
    } else {
        ""
    };
    let mut shell: Command = folder.command("sh");
    shell
        .args([
            "-c",
            &format!("{memory} ulimit -t 10; exec \"$0\" {line}"),
            BINARY,
        ])
        .ran()
}

fn too_large(text: &str) -> Ran {
    capped(
        Folder::new().write("server.sh", script(text)),
        "measure --json -- sh server.sh",
    )
    .fails_as("startup-failure", "too-large")
}

#[test]
fn an_endless_line() {
    too_large("on_list() { yes | tr -d '\\n'; }").says("32 MiB");
}

#[test]
fn endless_pages() {
    too_large(r#"on_list() { reply "{\"tools\":[{\"name\":\"t$id\"}],\"nextCursor\":\"$id\"}"; }"#)
        .says("limit of 2,000");
    let many = r#"tools=$(yes '{},' | head -n 5000 | tr -d '\n'); on_list() { reply "{\"tools\":[$tools{\"name\":\"t$id\"}],\"nextCursor\":\"$id\"}"; }"#;
    too_large(many).says("limit of 20,000");
}

#[test]
fn a_compression_bomb_and_an_endless_event() {
    let bomb = super::http::gzip(&vec![b' '; 40 << 20]);
    for media_type in ["application/json", "text/event-stream"] {
        let bomb = bomb.clone();
        let server = Server::start(move |_| {
            Response::bytes(200, media_type, bomb.clone()).with("Content-Encoding", "gzip")
        });
        capped(
            &Folder::new(),
            &format!("measure --json --url {}", server.url),
        )
        .fails_as("startup-failure", "too-large")
        .says("32 MiB");
    }
}

#[test]
fn deep_nesting_and_long_runs_in_a_file_or_from_a_server() {
    let nested = format!(
        "[{{\"name\":\"t\",\"x\":{}{}}}]",
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    let spaces = format!(
        "[{{\"name\":\"t\",\"description\":\"{}\"}}]",
        " ".repeat(1_000_000)
    );
    for (list, limit) in [(nested, "120 levels"), (spaces, "500,000 characters")] {
        let folder = Folder::new();
        folder.write("list.json", list).write(
            "server.sh",
            script(r#"on_list() { reply "{\"tools\":$(cat list.json)}"; }"#),
        );
        capped(&folder, "measure --json -- sh server.sh")
            .fails_as("startup-failure", "too-large")
            .says(limit);
        for line in [
            "measure --from list.json",
            "profile --from list.json",
            "diff list.json list.json",
            "check --from list.json",
        ] {
            capped(&folder, line).exits(2).says(limit);
        }
    }
    capped(&Folder::new(), "measure --from /dev/zero")
        .exits(2)
        .says("32 MiB");
}

#[test]
fn yaml_bombs() {
    let level = |n: usize| {
        format!(
            "  k{}: &a{} [{}]\n",
            n + 1,
            n + 1,
            vec![format!("*a{n}"); 9].join(",")
        )
    };
    let deep = format!(
        "env:\n  k0: &a0 [x]\n{}",
        (0..12).map(level).collect::<String>()
    );
    let wide = format!(
        "name: &a {}\nignore: [{}]",
        "x".repeat(400_000),
        vec!["*a"; 100_000].join(",")
    );
    for (config, limit) in [
        (deep, "aliases"),
        (wide, "aliases"),
        (format!("env: {}", "[".repeat(500_000)), "120 levels"),
        ("#".repeat(2 << 20), "1 MiB"),
    ] {
        capped(Folder::new().write(".mcp-cost.yml", config), "check")
            .exits(2)
            .says(limit);
    }
}

#[test]
fn past_2000_tools_the_clients_are_left_out_unless_they_gate() {
    let folder = Folder::new();
    let tools: Vec<_> = (0..2001)
        .map(|number| json!({"name": format!("t{number}"), "inputSchema": {"type": "object"}}))
        .collect();
    folder.write("tools.json", json!(tools).to_string());
    let report = folder.run("check --from tools.json --json").exits(0).json();
    assert_eq!(report["servers"][0]["clients"], json!([]));
    has(
        &report["servers"][0]["warnings"].to_string(),
        "fail-on-client",
    );
    folder
        .run("check --from tools.json --fail-on-client")
        .exits(1)
        .says("too-many-tools");
}
