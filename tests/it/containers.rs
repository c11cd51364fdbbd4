//! The image, `docker`, and whole workflows under act. These run only through `.ci/rig.sh run`.

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use nix::sys::signal::Signal::SIGTERM;
use serde_json::json;

use crate::story::{Releases, tell};
use crate::support::github::{JOB_TOKEN, REPOSITORY};
use crate::support::http::{Response, Server};
use crate::support::project::{Finished, Job, Project};
use crate::support::{BINARY, Folder, Runs, eventually, has, prepared, send, servers, source};

const IMAGE: &str = "localhost/action";
const RUNNER_UID: u32 = 1001;

fn docker() -> Command {
    // act and the containers must reach nothing but this machine's loopback.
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

fn python_project() -> [(&'static str, String); 3] {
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
                .replace("Adds two numbers.", &["Adds two numbers."; 9].join(" ")),
        )],
    );
    let number = project.open("grow", "main");
    in_container(project.pull_request(number)).exits(1);
    has(
        &project.comment(number),
        "**Why:** `add`: description changed (",
    );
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
            "measure --json --docker-image localhost/runner --env GIVEN=given {flags} -- sh -c"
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
        json!({"docker": true, "image": "localhost/runner", "network": "bridge"})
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
        .run("sweep servers.yaml --docker --docker-image localhost/runner")
        .exits(0);
    assert_eq!(
        folder.json("results/boxed/measurement.json")["tools"][0]["name"],
        "dummy--512"
    );
}

/// Runs the job's workflows under act. Each of `actions` is a local action's folder and its files.
fn under_act(job: Job, actions: &[(String, String)]) -> Finished {
    let mut finished = job.run_with(|workspace, temporary| {
        for (path, content) in actions.iter() { workspace.write(&format!(".actions/{path}"), content); }
        let origin = format!("remote add origin {}/{REPOSITORY}.git", job.variables["GITHUB_API_URL"].trim_end_matches("/api/v3"));
        for line in ["init -q -b main", &origin, "add .", "commit -qm checkout"] { workspace.git(line); }
let rig = prepared("MCP_COST_RIG");
let modules = source("tests/real/npm");
        prepared("MCP_COST_NAMESPACE");
        let mut act = workspace.command("act");
        act.env("HOME", temporary.path("")).env("DOCKER_HOST", format!("unix://{}/podman.sock", rig.display())).env("ACT_DISABLE_VERSION_CHECK", "1");
        act.arg(&job.variables["GITHUB_EVENT_NAME"]).arg("--eventpath").arg(temporary.path("event.json"));
        act.args("--json --rm --pull=false --action-offline-mode --no-cache-server --platform ubuntu-latest=localhost/runner --container-daemon-socket -".split(' '));
        act.args(["--artifact-server-addr=127.0.0.1", "--cache-server-addr=127.0.0.1", "--github-instance=127.0.0.1", &format!("--secret=GITHUB_TOKEN={JOB_TOKEN}")]);
        act.arg(format!("--container-options=--volume={0}:{0} --volume={1}/wheels:/wheels", modules.display(), rig.display()));
        act.args(["GITHUB_API_URL", "GITHUB_SERVER_URL", "GITHUB_REF", "GITHUB_REPOSITORY"].map(|name| format!("--env={name}={}", job.variables[name])));
        act.arg(format!("--env=SHA_REF={}", job.variables["GITHUB_SHA"]));
        let inputs = job.variables.iter().filter_map(|(name, value)| Some((name.strip_prefix("INPUT_")?, value)));
        act.args(inputs.map(|(name, value)| format!("--var={}={value}", name.replace('-', "_"))));
        act
    });
    // A later step prints the outputs, and act gives only 1 for any failure.
    let lines: Vec<_> = finished
        .ran
        .stdout
        .lines()
        .filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok())
        .collect();
    let messages = || lines.iter().filter_map(|line| line["msg"].as_str());
    finished.outputs = messages()
        .find_map(|message| serde_json::from_str(message.strip_prefix("outputs: ")?).ok())
        .unwrap_or_default();
    if messages().any(|message| message.contains("exitcode '3'")) {
        finished.ran.code = Some(3);
    }
    finished
}

fn read(path: &str) -> String {
    std::fs::read_to_string(source(path)).unwrap()
}

/// The container action as a release has it, with a prebuilt image; and a step that does nothing.
fn released_container() -> Vec<(String, String)> {
    let nothing = "name: nothing\ndescription: nothing\nruns:\n  using: composite\n  steps:\n    - {shell: bash, run: 'true'}\n";
    vec![
        (
            "container/action.yml".into(),
            read("action.yml").replace("image: Dockerfile", &format!("image: docker://{IMAGE}")),
        ),
        ("nothing/action.yml".into(), nothing.into()),
    ]
}

#[test]
#[ignore = "needs the rig"]
fn init_and_its_workflow_give_a_first_badge_for_node_and_for_python() {
    let build = format!("import '{}';", source("tests/real/npm/sdk1.js").display());
    let package = json!({"name": "weather", "version": "1.0.0", "bin": "dist/index.mjs", "scripts": {"build": "mkdir -p dist && cp index.mjs dist"}});
    let node = [
        ("package.json", package.to_string()),
        ("index.mjs", build),
        (".gitignore", "dist".to_owned()),
    ];
    for (files, setup) in [
        (node, "npm run build && mcp-cost init"),
        (python_project(), "mcp-cost init -- uv run server.py stdio"),
    ] {
        let project = Project::with_config("");
        let folder = Folder::new();
        for (path, content) in files.iter() {
            folder.write(path, content);
        }
        let script = format!(
            "git init -q -b main && git remote add origin https://github.com/{REPOSITORY} && {setup} && mcp-cost check"
        );
        let mounts = [folder.path(""), source("tests/real/npm")]
            .map(|path| format!("--volume={0}:{0}", path.display()));
        let wheels = format!(
            "--volume={}/wheels:/wheels",
            prepared("MCP_COST_RIG").display()
        );
        docker()
            .args([
                "run",
                "--rm",
                "--network=none",
                "--entrypoint=sh",
                &wheels,
                "--workdir",
            ])
            .arg(folder.path(""))
            .args(mounts)
            .args([IMAGE, "-c", &script])
            .ran()
            .exits(0)
            .says("passed");

        let workflow = folder
            .read(".github/workflows/mcp-cost.yml")
            .replace("org/mcp-cost-action@v1", "./.actions/container")
            .replace("actions/setup-node@v6", "./.actions/nothing");
        project.commit(
            "main",
            &files
                .each_ref()
                .map(|(path, content)| (*path, content.as_str())),
        );
        project.commit(
            "main",
            &[
                (".github/workflows/mcp-cost.yml", &workflow),
                (".mcp-cost.yml", &folder.read(".mcp-cost.yml")),
            ],
        );
        under_act(project.push("main"), &released_container()).exits(0);
        assert_eq!(
            (
                project.history()[0]["toolCount"].as_i64(),
                project.badge().is_some()
            ),
            (Some(2), true)
        );
    }
}

/// `runner/` as a release has it, and the server from which it downloads the binary.
fn released_runner(served: fn(Vec<u8>) -> Vec<u8>) -> (Vec<(String, String)>, Server) {
    let checksum = Command::new("sha256sum").arg(BINARY).ran().stdout[..64].to_owned();
    let binary = served(std::fs::read(BINARY).unwrap());
    let server =
        Server::start(move |_| Response::bytes(200, "application/octet-stream", binary.clone()));
    let checksums = format!("{checksum}  mcp-cost-linux-{}\n", std::env::consts::ARCH);
    let files = [
        ("action.yml", read("runner/action.yml")),
        ("install.sh", read("runner/install.sh")),
        ("checksums.txt", checksums),
        ("release-url.txt", server.url.clone()),
    ];
    (
        files
            .map(|(name, content)| (format!("runner/{name}"), content))
            .into(),
        server,
    )
}

const RUNNER_WORKFLOW: &str = r#"
on: [push, pull_request]
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - id: gate
        uses: ./.actions/runner
        with:
          accept: ${{ vars.ACCEPT }}
          launches: ${{ vars.LAUNCHES }}
          tool-budgets: ${{ vars.TOOL_BUDGETS }}
      - if: always()
        run: 'echo "outputs: $(jq --compact-output . <<< "$OUTPUTS")"'
        env:
          OUTPUTS: ${{ toJSON(steps.gate.outputs) }}
"#;

#[test]
#[ignore = "needs the rig"]
fn the_runner_action_runs_the_whole_story_under_act() {
    let (project, (action, _server)) = (Project::with_config(""), released_runner(|binary| binary));
    project.commit("main", &[(".github/workflows/gate.yml", RUNNER_WORKFLOW)]);
    tell(&Releases::of_filesystem_server(), &project, |job| {
        under_act(job, &action)
    });
}

#[test]
#[ignore = "needs the rig"]
fn the_runner_action_refuses_a_binary_with_a_wrong_checksum() {
    let (project, (action, _server)) = (
        Project::with_config("command: 'true'"),
        released_runner(|binary| [binary, vec![0]].concat()),
    );
    project.commit("main", &[(".github/workflows/gate.yml", RUNNER_WORKFLOW)]);
    under_act(project.push("main"), &action)
        .exits(3)
        .says("so it was not run");
    assert!(project.github.server.requests().is_empty());
}
