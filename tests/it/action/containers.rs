//! The image and `docker`. These run only through `.ci/rig.sh run`.

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use nix::sys::signal::Signal::SIGTERM;
use serde_json::json;

use super::whole_job::{Releases, tell};
use crate::support::project::{Finished, Job, Project};
use crate::support::{Folder, Runs, eventually, has, prepared, send, servers, source};

pub const IMAGE: &str = "localhost/action";
const RUNNER_UID: u32 = 1001;

pub fn docker() -> Command {
    // The containers must reach nothing but this machine's loopback.
    prepared("MCP_COST_NAMESPACE");
    Command::new(prepared("MCP_COST_RIG").join("bin/docker"))
}

/// Starts the image as the runner does, on a checkout that belongs to the runner's user.
fn in_container(job: Job) -> Finished {
    job.run_with(|workspace, temporary| {
        temporary.write("home/.keep", "");
        Command::new("chown")
            .args(["-R", &format!("{RUNNER_UID}:{RUNNER_UID}")])
            .args([workspace.path(""), temporary.path("")])
            .ran()
            .exits(0);
        let mut run = docker();
        run.args([
            "run",
            "--rm",
            "--network",
            "host",
            "--workdir",
            "/github/workspace",
        ]);
        let modules = source("tests/real/npm");
        let mounts = [
            (workspace.path(""), "/github/workspace"),
            (temporary.path(""), "/github/files"),
            (prepared("MCP_COST_RIG").join("wheels"), "/wheels"),
            (modules.clone(), modules.to_str().unwrap()),
        ];
        run.args(
            mounts.map(|(outside, inside)| format!("--volume={}:{inside}", outside.display())),
        );
        let files = [
            ("HOME", "home"),
            ("GITHUB_EVENT_PATH", "event.json"),
            ("GITHUB_OUTPUT", "output"),
            ("GITHUB_STEP_SUMMARY", "summary"),
        ];
        run.args(files.map(|(name, file)| format!("--env={name}=/github/files/{file}")));
        run.args(
            job.variables
                .iter()
                .map(|(name, value)| format!("--env={name}={value}")),
        )
        .arg(IMAGE);
        run
    })
}

#[test]
#[ignore = "needs the rig"]
fn the_image_runs_the_whole_story_on_a_node_server() {
    tell(
        &Releases::of_filesystem_server(),
        &Project::with_config(""),
        in_container,
    );
}

pub fn python_project() -> [(&'static str, String); 3] {
    let manifest = "[project]\nname = \"weather\"\nversion = \"1\"\nrequires-python = \"==3.13.*\"\ndependencies = [\"mcp==1.30.0\"]\n\
        [tool.uv]\nenvironments = [\"sys_platform == 'linux'\"]\n";
    let server = std::fs::read_to_string(source("tests/real/python/server.py")).unwrap();
    [
        ("pyproject.toml", manifest.to_owned()),
        (
            "uv.toml",
            "offline = true\nno-index = true\nfind-links = [\"/wheels\"]\n".to_owned(),
        ),
        ("server.py", server),
    ]
}

#[test]
#[ignore = "needs the rig"]
fn the_image_measures_a_python_server_under_uv_as_the_workspaces_owner() {
    let project = Project::with_config("command: uv run server.py stdio");
    let files = python_project();
    project.commit(
        "main",
        &files
            .each_ref()
            .map(|(path, content)| (*path, content.as_str())),
    );
    // What setup-python and `uv sync` leave on the runner.
    project.commit(
        "main",
        &[(".venv/pyvenv.cfg", "home = /opt/hostedtoolcache/bin")],
    );
    let job = in_container(
        project
            .push("main")
            .variable("PYTHONHOME", "/opt/hostedtoolcache"),
    )
    .exits(0)
    .gives("tool-count", "2")
    .gives("published", "true");
    assert_eq!(
        job.workspace.read(".venv/pyvenv.cfg"),
        "home = /opt/hostedtoolcache/bin"
    );
    for written in ["uv.lock", &job.outputs["report"]] {
        assert_eq!(
            job.workspace.path(written).metadata().unwrap().uid(),
            RUNNER_UID,
            "{written}"
        );
    }
    project.commit(
        "grow",
        &[(
            "server.py",
            &files[2]
                .1
                .replace("Adds two numbers.", &["Adds two numbers."; 30].join(" ")),
        )],
    );
    let number = project.open("grow", "main");
    in_container(project.pull_request(number)).exits(1);
    has(&project.comment(number), "❌ `weather` grew by 116 tokens");
}

#[test]
#[ignore = "needs the rig"]
fn the_image_has_its_runtimes_and_points_to_the_runner_action_for_others() {
    let versions = "node --version; npx --version; python --version; uvx --version; git init -q /tmp/a; git clone -q /tmp/a /tmp/b; docker --version; ls /etc/ssl/certs/ca-certificates.crt";
    docker()
        .args([
            "run",
            "--rm",
            "--network=none",
            "--entrypoint=sh",
            IMAGE,
            "-ec",
            versions,
        ])
        .ran()
        .exits(0)
        .says("v24.")
        .says("Python 3.13.");
    let project = Project::with_config("");
    in_container(project.push("main").input("command", "go run ."))
        .exits(3)
        .says("`runner/`");
    in_container(project.push("main").input(
        "url",
        &format!("http://localhost:{}/mcp", crate::support::http::free_port()),
    ))
    .exits(3)
    .says("`runner/`");
}

#[test]
#[ignore = "needs the rig"]
fn docker_isolates_a_server_and_leaves_no_container() {
    let left = || {
        docker()
            .args(["ps", "--all", "--quiet", "--filter=name=^mcp-cost-"])
            .ran()
            .exits(0)
            .stdout
    };
    let measure = |folder: &Folder, flags: &str, script: &str| {
        let mut command = folder.mcp_cost(&format!(
            "measure --json --docker-image localhost/plain --env GIVEN=given {flags} -- sh -c"
        ));
        command.arg(script).env("OURS", "ours");
        command
    };
    let folder = Folder::new();
    let script = servers::script(
        r#"on_list() { page "$GIVEN-$OURS-$(cat /sys/fs/cgroup/pids.max /sys/fs/cgroup/pids/pids.max 2>/dev/null)"; }"#,
    );
    let found = measure(&folder, "", &script)
        .ran()
        .lists(&["given--512"])
        .json();
    assert_eq!(
        found["isolation"],
        json!({"docker": true, "image": "localhost/plain", "network": "bridge"})
    );

    let stubborn = "trap '' TERM; sleep 600";
    measure(&folder, "--timeout 5s", stubborn)
        .ran()
        .fails_as("timeout", "timeout");
    assert_eq!(left(), "");
    let mut running = measure(&folder, "", stubborn).spawn().unwrap();
    eventually("the container runs", || {
        !docker()
            .args(["ps", "--quiet", "--filter=name=^mcp-cost-"])
            .ran()
            .stdout
            .is_empty()
    });
    send(SIGTERM, running.id());
    assert_eq!(
        (running.wait().unwrap().code(), left().as_str()),
        (Some(143), "")
    );

    folder.write("servers.yaml", json!({"servers": [{"name": "boxed", "command": shell_words::join(["sh", "-c", &script]), "env": ["GIVEN"]}]}).to_string());
    folder
        .run("sweep servers.yaml --docker --docker-image localhost/plain")
        .exits(0);
    assert_eq!(
        folder.json("results/boxed/measurement.json")["tools"][0]["name"],
        "dummy--512"
    );
}
