//! The workflow that `init` writes, under GitHub's own runner. These run only through `.ci/rig.sh run`.

use std::process::Command;

use regex::Regex;
use serde_json::{Value, json};

use super::containers::{IMAGE, docker, python_project};
use crate::init::layouts::{CONFIG, WORKFLOW};
use crate::support::github::{JOB_TOKEN, PULL_REQUEST_TOKEN, REPOSITORY};
use crate::support::http::{Response, Server};
use crate::support::project::{Finished, Job, LABEL, Merge, Project};
use crate::support::{BINARY, Folder, Runs, has, prepared, source};

const ACTION: &str = "acme/mcp-cost-action";
/// Each would show in the log or change the job, if the runner took it for a command.
const COMMANDS: &str = "\n::error::planted\n ::warning::planted\r::notice::planted ##[error]planted\n::add-mask::tokens\n::stop-commands::x\n";
/// It lists `tools.json`, or else writes `crash.txt` to its log and ends.
const SERVER: &str = r#"import { existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
if (existsSync("crash.txt")) { console.error(readFileSync("crash.txt", "utf8")); process.exit(1); }
const results = {
  initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "weather", version: "1" } },
  "tools/list": { tools: JSON.parse(readFileSync("tools.json", "utf8")) },
};
for await (const line of createInterface(process.stdin)) {
  const { id, method } = JSON.parse(line);
  const answer = method in results ? { result: results[method] } : { error: { code: -32601, message: "Unknown" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}"#;

/// The actions that a job can use: ours as a release has them, and stand-ins for the others.
struct Actions {
    folder: Folder,
    _downloads: Server,
}

impl Actions {
    /// `served` makes the file that is downloaded from the binary.
    fn released(served: fn(Vec<u8>) -> Vec<u8>) -> Self {
        let folder = Folder::new();
        let binary = served(std::fs::read(BINARY).unwrap());
        let downloads = Server::start(move |_| {
            Response::bytes(200, "application/octet-stream", binary.clone())
        });
        let checksum = &Command::new("sha256sum").arg(BINARY).ran().stdout[..64];
        let read = |path| std::fs::read_to_string(source(path)).unwrap();
        for (path, content) in [
            (
                "action.yml",
                read("action.yml")
                    .replace("image: Dockerfile", &format!("image: docker://{IMAGE}")),
            ),
            ("runner/action.yml", read("runner/action.yml")),
            ("runner/install.sh", read("runner/install.sh")),
            (
                "runner/checksums.txt",
                format!("{checksum}  mcp-cost-linux-{}\n", std::env::consts::ARCH),
            ),
            ("runner/release-url.txt", downloads.url.clone()),
        ] {
            folder.write(&format!("{ACTION}/{path}"), content);
        }
        for (name, line) in [
            (
                "checkout",
                r#"cp -R "$CHECKOUT/." . && git init -q && git add ."#,
            ),
            ("setup-node", "true"),
        ] {
            let action = json!({"name": name, "runs": {"using": "composite", "steps": [{"shell": "bash", "run": line}]}});
            folder.write(&format!("actions/{name}/action.yml"), action.to_string());
        }
        // There is no registry and no Docker socket, and the fake GitHub is on loopback.
        let rig = prepared("MCP_COST_RIG");
        let docker = format!(
            r#"#!/bin/bash
socket=/var/run/docker.sock
arguments=("${{@:2}}")
case $1 in
  pull) exec {0}/bin/docker image exists "$2" ;;
  run) exec {0}/bin/docker run --network=host --volume={0}/wheels:/wheels "${{arguments[@]/#$socket://dev/null:}}" ;;
esac
exec {0}/bin/docker "$@""#,
            rig.display()
        );
        folder.write_program("bin/docker", &docker);
        Self {
            folder,
            _downloads: downloads,
        }
    }

    /// The exit code is 0 if the job succeeded, and the output is the job's log.
    fn run(&self, job: Job) -> Finished {
        prepared("MCP_COST_NAMESPACE");
        let mut finished = job
            .run_with(|checkout, temporary| {
                let mut github =
                    json!({"event": job.payload, "run_id": "1", "repository_owner": "acme"});
                for (name, value) in &job.variables {
                    if let Some(key) = name.strip_prefix("GITHUB_") {
                        github[key.to_lowercase()] = json!(value);
                    }
                }
                let run = json!({
                    "workflow": checkout.path(WORKFLOW),
                    "github": github,
                    "inputs": {},
                    "tokens": {"contents": JOB_TOKEN, "pull-requests": PULL_REQUEST_TOKEN},
                    "actions": self.folder.path(""),
                    "work": temporary.path("work"),
                });
                temporary.write("run.json", run.to_string());
                let mut runner = self.folder.command("node");
                runner
                    .arg(source("tests/real/npm/runner.js"))
                    .arg(temporary.path("run.json"));
                runner
                    .env("CHECKOUT", checkout.path(""))
                    .env("MCP_COST_TOOLS", prepared("MCP_COST_TOOLS"));
                runner
            })
            .exits(0);
        let ended: Value = finished.ran.json();
        finished.outputs = serde_json::from_value(ended["outputs"].clone()).unwrap();
        finished.summary = ended["summary"].as_str().unwrap().to_owned();
        finished.ran.stdout = ended["log"].as_str().unwrap().to_owned();
        finished.ran.code = Some(i32::from(ended["conclusion"] != "succeeded"));
        let obeyed = Regex::new(r"(?m)^\S+ ##\[\w+\]planted").unwrap();
        assert!(
            !obeyed.is_match(&finished.ran.stdout),
            "{}",
            finished.ran.stdout
        );
        finished
    }
}

/// A project whose `main` has these files, and what `init` writes for them in the action's image.
fn set_up(files: &[(&str, String)], flags: &str) -> Project {
    let folder = Folder::new();
    let project = Project::with_config("");
    for (path, content) in files {
        folder.write(path, content);
        project.commit("main", &[(path, content)]);
    }
    let script = format!(
        "git init -q -b main && git remote add origin https://github.com/{REPOSITORY} && mcp-cost init --action-repository {ACTION} {flags}"
    );
    docker()
        .args([
            "run",
            "--rm",
            "--network=none",
            "--entrypoint=sh",
            "--workdir=/work",
        ])
        .arg(format!(
            "--volume={}/wheels:/wheels",
            prepared("MCP_COST_RIG").display()
        ))
        .arg(format!("--volume={}:/work", folder.path("").display()))
        .args([IMAGE, "-c", &script])
        .ran()
        .exits(0);
    project.commit(
        "main",
        &[
            (WORKFLOW, &folder.read(WORKFLOW)),
            // These servers are so small that a budget would break before the default threshold.
            (CONFIG, &(folder.read(CONFIG) + "threshold-percent: 5\n")),
        ],
    );
    project
}

fn tools(more_text: &str) -> String {
    let description = format!("Gives the forecast.{more_text}");
    json!([{"name": "forecast", "description": description, "inputSchema": {"type": "object", "properties": {}}}]).to_string()
}

/// With another Node than the container's, `init` chooses the runner action.
fn node_project(node: &str) -> Project {
    let package = json!({"name": "weather", "bin": "dist/index.mjs", "scripts": {"build": "mkdir -p dist && cp index.mjs dist"}});
    let files = [
        ("package.json", package.to_string()),
        ("index.mjs", SERVER.to_owned()),
        ("tools.json", tools("")),
        (".gitignore", "dist".to_owned()),
        (".nvmrc", node.to_owned()),
    ];
    set_up(&files, "")
}

fn from_the_first_push_to_a_merge(node: &str, uses: &str) {
    let (project, actions) = (node_project(node), Actions::released(|binary| binary));
    let first = actions
        .run(project.push("main"))
        .exits(0)
        .says(&format!("Run {ACTION}{uses}"))
        .gives("published", "true")
        .gives("tool-count", "1");
    has(&first.summary, "The history starts here");
    let first_badge = project.badge().unwrap();

    project.commit("grow", &[("tools.json", &tools(&COMMANDS.repeat(2)))]);
    let number = project.open("grow", "main");
    actions
        .run(project.pull_request(number))
        .exits(1)
        .gives("passed", "false")
        .says("##[error]")
        .says(" tokens");
    has(&project.comment(number), "❌ `weather` grew by 77 tokens");

    project.label(number, LABEL);
    actions
        .run(project.pull_request(number))
        .exits(0)
        .gives("published", "false");
    has(&project.comment(number), "✅ `weather` grew by 77 tokens");
    assert_eq!(project.badge().unwrap(), first_badge);

    project.merge(number, Merge::Squash);
    actions
        .run(project.push("main"))
        .exits(0)
        .gives("published", "true");
    assert_ne!(project.badge().unwrap(), first_badge);

    project.commit("main", &[("crash.txt", COMMANDS)]);
    actions
        .run(project.push("main"))
        .exits(1)
        .gives("passed", "false")
        .says("planted");
    assert_eq!(project.history().len(), 2);
}

#[test]
#[ignore = "needs the rig"]
fn the_container_action_from_the_first_push_to_a_merge() {
    from_the_first_push_to_a_merge("24", "@v1");
}

#[test]
#[ignore = "needs the rig"]
fn the_runner_action_from_the_first_push_to_a_merge() {
    from_the_first_push_to_a_merge("22", "/runner@v1");
}

#[test]
#[ignore = "needs the rig"]
fn a_python_server_gets_its_first_badge() {
    let project = set_up(&python_project(), "-- uv run server.py stdio");
    Actions::released(|binary| binary)
        .run(project.push("main"))
        .exits(0)
        .gives("tool-count", "2");
    assert!(project.badge().is_some());
}

#[test]
#[ignore = "needs the rig"]
fn the_runner_action_refuses_a_binary_with_a_wrong_checksum() {
    let project = node_project("22");
    Actions::released(|binary| [binary, vec![0]].concat())
        .run(project.push("main"))
        .exits(1)
        .says("so it was not run");
    assert!(project.github.server.requests().is_empty());
}
