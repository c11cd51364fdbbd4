//! `--verbose`, and the action under the runner's debug logging.

use crate::support::project::Project;
use crate::support::servers::script;
use crate::support::{Folder, has, lacks};

const KEY: &str = "q7Zp2LxV9mK4tRw8Yb3N";

#[test]
fn each_launch_and_message_is_logged_with_its_time_and_without_secrets() {
    let folder = Folder::new();
    folder.write(
        "server.sh",
        script("on_list() { page \"find_$SHOP_KEY\"; }"),
    );
    let server = format!("--env SHOP_KEY={KEY} --build true -- sh server.sh --token {KEY}");
    let ran = folder
        .run(&format!("check --verbose --json {server}"))
        .exits(0);
    for line in [
        "s] git rev-parse",
        "s] script in .: true",
        "s] launch in .: sh server.sh --token ***",
        r#"s] mcp > {"jsonrpc":"2.0","id":1,"method":"initialize""#,
        r#""name":"find_***""#,
    ] {
        has(&ran.stderr, line);
    }
    lacks(&ran.all(), KEY);
    assert_eq!(ran.json()["verdict"], "pass");
    folder.run(&format!("check {server}")).never_says("s] ");
}

#[test]
fn the_action_logs_its_requests_when_the_runner_debugs() {
    let project = Project::published("");
    project.resize("main", 1010);
    let run = project.push("main").variable("RUNNER_DEBUG", "1").run();
    run.exits(0)
        .says("s] github > POST /repos/")
        .says("s] github < 201 Created for");
}
