//! How often the gate starts a server, and which servers it starts at the same time.

use serde_json::json;

use crate::support::http::Server;
use crate::support::servers::{respond, script};
use crate::support::{Folder, Ran, column, list_of, tool};

/// It notes each launch, and defines `few` and `many`, which answer with one tool and with 40.
fn folder_with(handlers: &str) -> Folder {
    let list = |count| json!({"tools": Vec::from_iter((0..count).map(|index| tool(&format!("t{index}"), 5)))});
    let folder = Folder::new();
    let lists = format!(
        "few() {{ reply '{}'; }}\nmany() {{ reply '{}'; }}",
        list(1),
        list(40)
    );
    let mut baseline = list(1);
    baseline["instructions"] = "Be brief.".into();
    folder
        .write(
            "server.sh",
            script(&format!("echo >> launches\n{lists}\n{handlers}")),
        )
        .write("old.json", baseline.to_string());
    folder
}

fn check(folder: &Folder, flags: &str) -> Ran {
    folder.write("launches", "");
    folder.run(&format!(
        "check --baseline old.json {flags} -- sh server.sh"
    ))
}

const SPEAKS_THE_NEWEST_REVISION: &str = r#"on_discover() { reply '{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},"instructions":"Be brief."}'; }"#;

#[test]
fn a_list_that_grows_on_every_other_launch_is_seen() {
    let folder = folder_with(
        r#"on_list() { if [ "$(wc -l < launches)" -eq 2 ]; then many; else few; fi; }"#,
    );
    check(&folder, "").exits(1).says("39 tools added");
    assert_eq!(folder.read("launches").len(), 2);
    check(&folder, "--launches 1").exits(0).says("is unchanged");
    assert_eq!(folder.read("launches").len(), 1);
}

#[test]
fn tools_that_are_announced_late_are_seen_unless_the_user_will_not_wait() {
    let folder = folder_with(
        r#"capabilities='{"tools":{"listChanged":true}}'
        on_initialized() { (sleep 0.4; touch "late-$$"; announce) & }
        on_list() { if [ -e "late-$$" ]; then many; else few; fi; }"#,
    );
    check(&folder, "")
        .exits(1)
        .says("39 tools added")
        .never_says("Separate launches");
    check(&folder, "--settle 0s --launches 1").exits(0);
}

#[test]
fn a_list_that_grows_only_under_the_newest_revision_is_seen() {
    for older in ["2025-11-25", "2025-06-18"] {
        let folder = folder_with(&format!(
            "{SPEAKS_THE_NEWEST_REVISION}\non_initialize() {{ greet {older}; }}
            on_list() {{ if asks 2026-07-28; then many; else few; fi; }}"
        ));
        check(&folder, "").exits(1).says("39 tools added");
    }
}

#[test]
fn a_server_that_opens_on_the_old_revision_only_once_is_not_launched_for_ever() {
    let folder = folder_with(&format!(
        r#"{SPEAKS_THE_NEWEST_REVISION}
        on_initialize() {{ if [ "$(wc -l < launches)" -eq 1 ]; then greet; else refuse -32601 No; fi; }}
        on_list() {{ if asks 2026-07-28; then many; else few; fi; }}"#
    ));
    check(&folder, "").exits(1).says("39 tools added");
    assert_eq!(folder.read("launches").len(), 3);
}

#[test]
fn another_program_on_the_port_is_not_measured() {
    let other = Server::start(respond);
    let folder = Folder::new();
    folder
        .run(&format!("check --url {} -- touch started", other.url))
        .exits(3)
        .says("another program has that port");
    assert!(!folder.path("started").exists());
}

fn two_servers(start: &str) -> Folder {
    let folder = Folder::new();
    let server = script(&format!(
        r#"{start}; on_list() {{ reply '{}'; }}"#,
        json!({"tools": [tool("find", 3)]})
    ));
    folder.write("server.sh", server).write(".mcp-cost.yml", "launches: 1\nservers:\n  - {name: a, command: sh server.sh a b}\n  - {name: b, command: sh server.sh b a}\n");
    folder
}

#[test]
fn independent_servers_start_side_by_side() {
    let cores = std::thread::available_parallelism().unwrap().get();
    let folder = two_servers(
        r#"touch "up-$1"; for _ in $(seq 100); do [ -e "up-$2" ] && touch "$1-met" && break; sleep 0.1; done"#,
    );
    folder.run("check").exits(0);
    assert_eq!(folder.path("a-met").exists(), cores > 1);
}

#[test]
fn a_server_that_fails_beside_another_is_measured_alone() {
    two_servers("mkdir lock || exit 1; sleep 1; rmdir lock")
        .run("check")
        .exits(0);
}

#[test]
fn each_server_is_measured_on_its_own_build() {
    let folder = Folder::new();
    let entry = |name: &str, list: &str| {
        format!("- {{name: {name}, from: dist.json, build: cp {list} dist.json}}\n")
    };
    let entries = [
        entry("a", "small.json"),
        entry("b", "large.json"),
        entry("c", "small.json"),
    ];
    folder
        .write("small.json", list_of(100))
        .write("large.json", list_of(900))
        .write(".mcp-cost.yml", format!("servers:\n{}", entries.concat()));
    let report = folder.run("check --json").exits(0).json();
    assert_eq!(
        column(&report["servers"], "totalTokens"),
        json!([100, 900, 100])
    );
    folder.run("measure").exits(0);
    assert_eq!(
        folder.json("results/c/measurement.json")["totalTokens"],
        100
    );
}
