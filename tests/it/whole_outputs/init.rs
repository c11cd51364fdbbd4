//! What `init` says and writes for each kind of project.

use insta::assert_snapshot;

use crate::init::layouts::{
    CONFIG, OPENS_A_TRANSPORT, SERVER_PACKAGE, WORKFLOW, repository, serving,
};
use crate::support::Folder;

/// Of the workflow only the steps are shown, since the rest is the same for every project.
fn set_up(folder: &Folder, flags: &str) -> String {
    let said = folder
        .run(&format!(
            "init --action-repository acme/mcp-cost-action {flags}"
        ))
        .exits(0)
        .all();
    let workflow = folder.read(WORKFLOW);
    let (_, steps) = workflow.split_once("&steps\n").unwrap();
    let (steps, _) = steps.split_once("\n  publish:").unwrap();
    [&said, &folder.read(CONFIG), steps].join("\n--------\n")
}

fn project(files: &[(&str, &str)]) -> Folder {
    let folder = repository(files);
    folder.write("server.sh", serving("forecast"));
    folder
}

fn node_package() -> String {
    format!(r#"{{"name":"weather",{SERVER_PACKAGE}}}}}"#)
}

#[test]
fn npm() {
    let folder = project(&[("package.json", &node_package()), ("package-lock.json", "")]);
    assert_snapshot!(set_up(&folder, ""));
}

#[test]
fn pnpm() {
    let folder = project(&[
        ("package.json", &node_package()),
        ("pnpm-lock.yaml", ""),
        (".nvmrc", "22"),
    ]);
    assert_snapshot!(set_up(&folder, ""));
}

#[test]
fn uv() {
    let manifest = "[project]\ndependencies = ['mcp']\nscripts = {weather = 'weather:main'}";
    let folder = project(&[
        ("pyproject.toml", manifest),
        ("weather.py", OPENS_A_TRANSPORT),
        ("uv.lock", ""),
    ]);
    assert_snapshot!(set_up(&folder, ""));
}

#[test]
fn poetry() {
    let manifest = "[tool.poetry.scripts]\nweather = 'weather:main'";
    assert_snapshot!(set_up(
        &project(&[
            ("pyproject.toml", manifest),
            ("weather.py", OPENS_A_TRANSPORT)
        ]),
        ""
    ));
}

#[test]
fn pip() {
    let folder = project(&[
        ("requirements.txt", "mcp"),
        ("server.py", &serving("forecast")),
    ]);
    assert_snapshot!(set_up(&folder, ""));
}

#[test]
fn pip_is_taken_where_uv_would_fail_or_is_not_what_the_developer_uses() {
    let manifest = |python| {
        format!("[project]\nname = 'a'\nrequires-python = '{python}'\ndependencies = ['mcp']")
    };
    for (python, venv, uses_uv) in [
        (">=3.6", "", false),
        (">=3.10", "home = /usr/bin", false),
        (">=3.10", "home = /usr/bin\nuv = 0.9", true),
        (">=3.10", "", true),
    ] {
        let folder = project(&[
            ("pyproject.toml", &manifest(python)),
            ("server.py", &serving("forecast")),
        ]);
        if !venv.is_empty() {
            folder.write(".venv/pyvenv.cfg", venv);
        }
        let written = set_up(&folder, "");
        assert_eq!(written.contains("command: uv run"), uses_uv, "{written}");
        assert_eq!(
            written.contains(".venv/bin/pip install -e ."),
            !uses_uv,
            "{written}"
        );
    }
}

#[test]
fn go() {
    let folder = project(&[
        ("go.mod", "require github.com/mark3labs/mcp-go v1"),
        ("cmd/mcp/main.go", OPENS_A_TRANSPORT),
    ]);
    assert_snapshot!(set_up(&folder, ""));
}

#[test]
fn cargo() {
    let folder = project(&[
        ("Cargo.toml", "[dependencies]\nrmcp = '1'"),
        ("src/main.rs", OPENS_A_TRANSPORT),
    ]);
    assert_snapshot!(set_up(&folder, ""));
}

#[test]
fn a_given_command_with_settings() {
    let flags = "--timeout 90 --launches 1 --protocol legacy --client-capabilities '{\"roots\":{}}' \
        --build 'true\ntrue' --env API_KEY=s3cret -- sh server.sh";
    assert_snapshot!(set_up(&project(&[]), flags));
}

#[test]
fn a_monorepo() {
    let package = |name: &str| format!(r#"{{"name":"@acme/{name}",{SERVER_PACKAGE}}}}}"#);
    let folder = repository(&[
        ("package.json", r#"{"workspaces":["packages/*"]}"#),
        ("packages/tides/package.json", &package("tides")),
        ("packages/tides/server.sh", &serving("tide")),
        ("packages/winds/package.json", &package("winds")),
        ("packages/winds/server.sh", &serving("wind")),
    ]);
    assert_snapshot!(set_up(&folder, ""));
}

#[test]
fn a_second_server() {
    let folder = project(&[
        ("package.json", &node_package()),
        ("tides/go.mod", "require github.com/mark3labs/mcp-go v1"),
        ("tides/main.go", OPENS_A_TRANSPORT),
        ("tides/server.sh", &serving("tide")),
    ]);
    folder.run("init --name weather").exits(0);
    assert_snapshot!(set_up(&folder, "--working-directory tides"));
}
