//! How often the gate starts a server, and which servers it starts at the same time.

use serde_json::json;

use crate::support::project::Project;
use crate::support::servers::script;
use crate::support::{Folder, column, list_of};

/// It lists `tools.json`, and notes each launch.
fn counting_server() -> String {
    script(r#"echo >> launches; on_list() { reply "{\"tools\":$(cat tools.json)}"; }"#)
}

#[test]
fn a_list_that_equals_its_baseline_takes_one_launch() {
    let folder = Folder::new();
    folder.write("server.sh", counting_server()).write(
        "old.json",
        format!(r#"{{"instructions":"Be brief.","tools":{}}}"#, list_of(100)),
    );
    for (tokens, flags, launches) in [(100, "", 1), (100, "--launches 2", 2), (101, "", 2)] {
        folder
            .write("launches", "")
            .write("tools.json", list_of(tokens));
        folder
            .run(&format!(
                "check --baseline old.json {flags} -- sh server.sh"
            ))
            .exits(0);
        assert_eq!(folder.read("launches").len(), launches, "{tokens} {flags}");
    }
}

#[test]
fn the_action_launches_once_when_the_history_has_the_list() {
    let project = Project::with_config("command: sh server.sh");
    project.commit(
        "main",
        &[
            ("server.sh", &counting_server()),
            ("tools.json", &list_of(100)),
        ],
    );
    let launches = || {
        project
            .push("main")
            .run()
            .exits(0)
            .workspace
            .read("launches")
            .len()
    };
    assert_eq!([launches(), launches()], [2, 1]);
}

fn two_servers(start: &str) -> Folder {
    let folder = Folder::new();
    let server = script(&format!(
        r#"{start}; on_list() {{ reply '{}'; }}"#,
        json!({"tools": [crate::support::tool("find", 3)]})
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
