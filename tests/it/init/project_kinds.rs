//! `init`, in projects of each kind.

use super::layouts::OPENS_A_TRANSPORT;
use crate::support::servers::script;
use crate::support::{Folder, Runs, has, lacks, source};

const WORKFLOW: &str = ".github/workflows/mcp-cost.yml";

/// Runs `init` where each of the usual programs is a stand-in that serves one tool.
fn init(files: &[(&str, &str)], flags: &str) -> (crate::support::Ran, Folder) {
    let folder = Folder::new();
    for (path, content) in files.iter() {
        folder.write(path, content);
    }
    for program in [
        "node", "npm", "pnpm", "uv", "python", "go", "cargo", "weather",
    ] {
        folder.write(
            &format!("bin/{program}"),
            format!("#!/bin/sh\n{}", script("")),
        );
    }
    folder
        .command("chmod")
        .args(["-R", "+x", "bin"])
        .ran()
        .exits(0);
    for line in [
        "init -q -b trunk",
        "remote add origin git@github.com:acme/weather.git",
    ] {
        folder.git(line);
    }
    let path = format!(
        "{}:{}",
        folder.path("bin").display(),
        std::env::var("PATH").unwrap()
    );
    let ran = folder
        .mcp_cost(&format!("init {flags}"))
        .env("PATH", &path)
        .ran();
    if ran.code == Some(0) {
        folder.mcp_cost("check").env("PATH", &path).ran().exits(0);
    }
    (ran, folder)
}

/// The project's files, the flags, what the config starts, a build step, and whether it needs the
/// runner.
type Case = (
    &'static [(&'static str, &'static str)],
    &'static str,
    &'static str,
    &'static str,
    bool,
);

const PROJECTS: [Case; 10] = [
    (
        &[
            ("apps/a/package.json", "{}"),
            ("apps/a/package-lock.json", ""),
            ("apps/a/dist/i.js", ""),
            (".gitignore", "package-lock.json"),
        ],
        "-- node apps/a/dist/i.js",
        "node apps/a/dist/i.js",
        "run: npm install\n        working-directory: apps/a",
        false,
    ),
    (
        &[
            ("package.json", r#"{"bin":{"weather":"dist/cli.js"}}"#),
            ("src/cli.ts", OPENS_A_TRANSPORT),
            ("package-lock.json", ""),
        ],
        "",
        "node dist/cli.js",
        "run: npm ci",
        false,
    ),
    (
        &[("package.json", "{}"), ("pnpm-lock.yaml", "")],
        "-- pnpm start",
        "pnpm start",
        "run: pnpm install --frozen-lockfile",
        true,
    ),
    (
        &[
            ("apps/mcp/package.json", r#"{"main":"index.js"}"#),
            ("apps/mcp/index.js", OPENS_A_TRANSPORT),
        ],
        "--working-directory apps/mcp",
        "node index.js",
        "working-directory: apps/mcp",
        false,
    ),
    (
        &[
            (
                "pyproject.toml",
                "[project.scripts]\nweather = 'weather:main'",
            ),
            ("weather.py", OPENS_A_TRANSPORT),
        ],
        "",
        "uv run weather",
        "persist-credentials: false\n      - uses: org/mcp-cost-action@",
        false,
    ),
    (
        &[("pyproject.toml", ""), ("package.json", "{}")],
        "-- python -m weather",
        "python -m weather",
        "run: uv sync",
        true,
    ),
    (
        &[("requirements.txt", "")],
        "-- python server.py",
        "python server.py",
        "pip install -r requirements.txt",
        true,
    ),
    (
        &[("go.mod", ""), ("cmd/weather/main.go", "")],
        "-- bin/weather",
        "bin/weather",
        "run: go build -o bin/weather ./cmd/weather",
        true,
    ),
    (
        &[("Cargo.toml", ""), ("src/main.rs", OPENS_A_TRANSPORT)],
        "",
        "cargo run --quiet",
        "run: cargo build\n",
        true,
    ),
    (
        &[("Cargo.toml", "")],
        "--timeout 2m --launches 1 -- cargo run --release",
        "cargo run --release",
        "run: cargo build --release",
        true,
    ),
];

#[test]
fn each_kind_of_project_gets_its_build_steps_and_the_right_action() {
    for (files, flags, command, step, needs_runner) in PROJECTS {
        let (ran, folder) = init(files, flags);
        ran.exits(0)
            .says("raw.githubusercontent.com%2Facme%2Fweather%2Fmcp-cost%2Fbadges%2Fweather.json");
        has(
            &folder.read(".mcp-cost.yml"),
            &format!("name: weather\ncommand: {command}\n"),
        );
        has(&folder.read(WORKFLOW), step);
        has(
            &folder.read(WORKFLOW),
            if needs_runner {
                "org/mcp-cost-action/runner@v1"
            } else {
                "org/mcp-cost-action@v1"
            },
        );
    }
}

#[test]
fn what_init_writes() {
    let (ran, folder) = init(
        PROJECTS[1].0,
        "--env API_KEY=s3cret-value --action-repository acme/mcp-cost-action",
    );
    let written = [
        ran.exits(0).all(),
        folder.read(".mcp-cost.yml"),
        folder.read(WORKFLOW),
    ]
    .join("\n--------\n");
    lacks(&written, "s3cret");
    insta::assert_snapshot!(written);
}

#[test]
fn a_value_is_written_only_if_the_list_depends_on_it_and_it_is_no_credential() {
    let config = |named: &str, advice: &str| {
        let (ran, folder) = init(
            &[(
                "s.sh",
                &script(&format!(
                    r#"on_list() {{ reply "{{\"tools\":[{{\"name\":\"{named}\",\"inputSchema\":{{\"type\":\"object\",\"properties\":{{}}}}}}]}}"; }}"#
                )),
            )],
            "--env MODE=lite --env API_KEY=s3cret -- sh s.sh",
        );
        ran.exits(0)
            .says(advice)
            .says("add the steps that build the server")
            .never_says("s3cret");
        assert_eq!(
            folder
                .read(WORKFLOW)
                .contains("        env:\n          API_KEY: ${{ secrets.API_KEY }}\n"),
            advice.contains("real value")
        );
        folder.read(".mcp-cost.yml")
    };
    has(
        &config("a", "lists the same tools"),
        "  MODE: ${MODE:-dummy}\n  API_KEY: ${API_KEY:-dummy}\n",
    );
    has(
        &config("$MODE", "holds the value of `MODE`"),
        "  MODE: lite\n  API_KEY: ${API_KEY:-dummy}\n",
    );
    lacks(
        &config("t${#API_KEY}", "needs the real value of `API_KEY`"),
        "s3cret",
    );
}

#[test]
fn nothing_is_overwritten_without_force_or_written_after_a_failure() {
    let existing = [(".github/mcp-cost.yaml", "max-tokens: 1")];
    let (ran, folder) = init(&existing, "-- node .");
    ran.exits(2).says("`--force`");
    assert!(folder.read(existing[0].0) == existing[0].1 && !folder.path(WORKFLOW).exists());
    for (flags, code, cause) in [
        ("-- false", 3, "exited"),
        ("", 2, "No server is given"),
        ("-- node . --token abcdef", 2, "credential"),
    ] {
        let (ran, folder) = init(&[], flags);
        ran.exits(code).says(cause);
        assert!(!folder.path(".mcp-cost.yml").exists() && !folder.path(".github").exists());
    }
}

#[test]
fn a_project_of_another_toolchain_is_named_with_the_command_to_give() {
    let program =
        r#"<OutputType>Exe</OutputType><PackageReference Include="ModelContextProtocol" />"#;
    for (files, kind, command) in [
        (
            &[("build.gradle.kts", ""), ("gradlew", "")][..],
            "Gradle",
            "--build './gradlew assemble' -- java -jar build/libs/SERVER.jar`",
        ),
        (
            &[("pom.xml", "")],
            "Maven",
            "--build 'mvn package -DskipTests' -- java -jar target/SERVER.jar`",
        ),
        (
            &[
                ("src/Core/Core.csproj", ""),
                ("src/Host/Host.csproj", program),
            ],
            ".NET",
            "-- dotnet run --no-build --project src/Host/Host.csproj`",
        ),
    ] {
        let (ran, _folder) = init(files, "");
        ran.exits(2)
            .says(&format!("This is a {kind} project"))
            .says(command)
            .never_says("node dist");
    }
}

#[test]
fn a_problem_that_the_server_has_already_is_named_and_needs_no_setting() {
    let (ran, folder) = init(
        &[("s.sh", &script("on_list() { page a.b; }"))],
        "-- sh s.sh",
    );
    ran.exits(0).says("`name-characters`");
    assert!(!folder.read(".mcp-cost.yml").contains("ignore"));
    folder.run("check").exits(0);

    // An entry is added under the limits that stand at the top.
    let strict = "basis: wire\nfail-on-client: true\nservers:\n- {name: old, from: old.json}\n";
    folder
        .write(".mcp-cost.yml", strict)
        .write("old.json", "[]");
    folder.run("init --name new -- sh s.sh").exits(0);
    has(&folder.read(".mcp-cost.yml"), "  basis: model\n");
    has(&folder.read(".mcp-cost.yml"), "- name-characters:a.b\n");
    folder.run("check --name new").exits(0);
}

/// Checks workflows with GitHub's parser, actionlint and zizmor, against this repository's own actions.
pub fn lint_workflow(text: &str) {
    let folder = Folder::new();
    let local = text
        .replace("org/mcp-cost-action@v1", "./")
        .replace("org/mcp-cost-action/runner@v1", "./runner")
        .replace("org/mcp-cost-action/upstream@v1", "./upstream");
    for path in [
        "action.yml",
        "Dockerfile",
        "runner/action.yml",
        "upstream/action.yml",
        ".github/zizmor.yml",
    ] {
        folder.write(path, std::fs::read(source(path)).unwrap());
    }
    folder.write(WORKFLOW, local).git("init -q");
    folder
        .command("node")
        .arg(source("tests/real/npm/workflows.js"))
        .arg(WORKFLOW)
        .ran()
        .exits(0);
    folder.command("actionlint").ran().exits(0);
    folder
        .command("zizmor")
        .args(["--offline", WORKFLOW])
        .ran()
        .exits(0);
}

#[test]
#[ignore = "needs actionlint and zizmor"]
fn its_workflows_and_the_leaderboards_pass_the_linters() {
    for (files, flags, ..) in PROJECTS {
        lint_workflow(
            &init(files, &format!("--env KEY=x {flags}"))
                .1
                .read(WORKFLOW),
        );
    }
    let read = |path: &str| std::fs::read_to_string(source(path)).unwrap();
    lint_workflow(&read("examples/leaderboard/workflow.yml"));
}
