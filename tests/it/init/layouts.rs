//! `init` with no arguments, in small projects that have the layouts of real repositories.
//!
//! Stand-ins take the place of the toolchains. Each runs its files as shell scripts, and a build
//! copies `server.sh` to `dist/index.js`.

use crate::support::servers::script;
use crate::support::{Folder, Ran, Runs, has, lacks};

pub const WORKFLOW: &str = ".github/workflows/mcp-cost.yml";
pub const CONFIG: &str = ".mcp-cost.yml";
pub const SERVER_PACKAGE: &str = r#""mcpName":"acme/shop","bin":"dist/index.js","scripts":{"build":"tsc"},"dependencies":{"@modelcontextprotocol/sdk":"1""#;
const PACKAGE_MANAGER: &str = r#"#!/bin/sh
case $1 in
  ci | install) [ "$2" = --global ] || mkdir node_modules ;;
  run) [ -d node_modules ] || [ -d ../../node_modules ] || exit 1
    mkdir -p dist && cp server.sh dist/index.js ;;
esac"#;
const PYTHON: &str = r#"#!/bin/sh
if [ "$1 $2" = '-m venv' ]; then
  mkdir -p "$3/bin" && cp "$0" "$3/bin/python" && printf '#!/bin/sh\ntest -e "$3"' > "$3/bin/pip" && chmod +x "$3/bin/pip"
else exec sh "$@"; fi"#;
/// A file that holds this is taken for a server's entry point.
pub const OPENS_A_TRANSPORT: &str = "\nfunc main( StdioServerTransport";
/// Stands for `uv`, `poetry`, `go` and `cargo`.
const RUNNER: &str = "#!/bin/sh\nif [ \"$1\" = run ]; then exec sh server.sh; fi";

pub fn serving(tool: &str) -> String {
    script(&format!("on_list() {{ page {tool}; }}"))
}

pub fn repository(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    for (path, content) in files {
        folder.write(path, content);
    }
    folder.write(
        ".gitignore",
        "/bin\nhome\ndist\nnode_modules\n.venv\n.env\nreceived\n",
    );
    for (programs, text) in [
        ("npm pnpm yarn bun", PACKAGE_MANAGER),
        ("python3", PYTHON),
        ("uv poetry go cargo pipx", RUNNER),
        ("node", "#!/bin/sh\nexec sh \"$@\""),
    ] {
        for program in programs.split(' ') {
            folder.write_program(&format!("bin/{program}"), text);
        }
    }
    folder.git("init -q -b main");
    folder.git("remote add origin git@github-work:acme/weather.git");
    folder
}

/// Runs the workflow's own steps in a fresh clone, and then the gate.
pub fn first_push(folder: &Folder) -> Ran {
    folder.git("add .");
    folder.git("commit -qm gate");
    let job = Folder::new();
    job.git(&format!("clone -q {} .", folder.path("").display()));
    job.command("cp")
        .arg("-R")
        .arg(folder.path("bin"))
        .arg("bin")
        .ran()
        .exits(0);
    let workflow: serde_json::Value = serde_yaml::from_str(&job.read(WORKFLOW)).unwrap();
    for step in workflow["jobs"]["context-cost"]["steps"]
        .as_array()
        .unwrap()
    {
        if let Some(line) = step["run"].as_str() {
            let place = job.path(step["working-directory"].as_str().unwrap_or("."));
            job.command("sh")
                .args(["-ec", line])
                .current_dir(place)
                .env("GITHUB_PATH", job.path("path"))
                .ran()
                .exits(0);
        }
    }
    // The action does not build, so neither does this.
    job.run("check --build ''").exits(0)
}

fn set_up(files: &[(&str, &str)], flags: &str) -> Folder {
    let folder = repository(files);
    folder.run(&format!("init {flags}")).exits(0);
    first_push(&folder);
    folder
}

#[test]
fn a_workspace_is_installed_at_its_top_and_its_packages_are_built_in_order() {
    let server = format!(r#"{{"name":"@acme/mcp",{SERVER_PACKAGE},"@acme/core":"*"}}}}"#);
    let needs_its_sibling = format!("test -f ../core/dist/index.js || exit 1\n{}", serving("a"));
    for (top, lock, expected) in [
        (
            r#"{"workspaces":["packages/*"]}"#,
            ("package-lock.json", ""),
            "- run: npm ci\n      - run: npm run build\n        working-directory: packages/core\n",
        ),
        (
            "{}",
            ("pnpm-workspace.yaml", "packages: ['packages/*']"),
            "- run: npm install --global pnpm@9\n",
        ),
        (
            "{}",
            (
                "pnpm-workspace.yaml",
                "packages: ['packages/*']\nallowBuilds: {}",
            ),
            "- run: npm install --global pnpm@10\n",
        ),
        (
            r#"{"workspaces":{"packages":["packages/**"]}}"#,
            ("yarn.lock", ""),
            "- run: yarn install --frozen-lockfile\n",
        ),
        (
            r#"{"workspaces":["./packages/*"],"packageManager":"bun@1.2.21"}"#,
            ("bun.lock", ""),
            "setup-bun@v2\n        with:\n          bun-version: 1.2.21\n",
        ),
    ] {
        let files = [
            ("package.json", top),
            lock,
            ("packages/mcp/package.json", &server),
            ("packages/mcp/server.sh", &needs_its_sibling),
            (
                "packages/core/package.json",
                r#"{"name":"@acme/core","scripts":{"build":"tsc"}}"#,
            ),
            ("packages/core/server.sh", ""),
            (
                "packages/cli/package.json",
                r#"{"name":"cli","bin":"cli.js"}"#,
            ),
            ("examples/demo/package.json", &server),
        ];
        let folder = repository(&files);
        folder
            .run("init")
            .exits(0)
            .says("is not built yet")
            .says("https://github.com/acme/weather/raw/mcp-cost/badges/weather.svg");
        has(&folder.read(WORKFLOW), expected);
        has(
            &folder.read(CONFIG),
            "name: weather\ncommand: node dist/index.js\nworking-directory: packages/mcp\n",
        );
        first_push(&folder);
        folder.write("packages/mcp/server.sh", serving("a_far_longer_name"));
        folder
            .run("check --against main --threshold-percent 5")
            .exits(1)
            .says("a_far_longer_name");
    }
}

#[test]
fn each_server_of_a_monorepo_is_named_for_its_package() {
    let python = "[project]\nname = 'mcp-time'\ndependencies = ['mcp>=1']\nscripts = {mcp-time = 'time:main'}";
    let files = [
        ("package.json", r#"{"workspaces":["src/*"]}"#),
        (
            "src/memory/package.json",
            &format!(r#"{{"name":"@acme/memory",{SERVER_PACKAGE}}}}}"#),
        ),
        ("src/memory/server.sh", &serving("remember")),
        (
            "src/broken/package.json",
            &format!(r#"{{"name":"broken",{SERVER_PACKAGE}}}}}"#),
        ),
        ("src/broken/server.sh", "exit 1"),
        ("src/time/pyproject.toml", python),
        ("src/time/time.py", OPENS_A_TRANSPORT),
        ("src/time/.python-version", "3.10"),
        ("src/time/server.sh", &serving("now")),
        (".nvmrc", "v22.1.0"),
        (".github/workflows/ci.yml", "on: [push, merge_group]"),
    ];
    let folder = repository(&files);
    folder
        .run("init")
        .exits(0)
        .says("Set up 2 servers")
        .says("--working-directory src/broken");
    first_push(&folder).says("`memory`").says("`mcp-time`");
    for expected in [
        "node-version-file: .nvmrc",
        "python-version: '3.10'",
        "setup-uv",
        "/runner@v1",
        "  merge_group:\n",
        "!= 'merge_group'",
    ] {
        has(&folder.read(WORKFLOW), expected);
    }
}

#[test]
fn python_go_and_cargo_projects_and_bundles_are_found() {
    let server = serving("a");
    let manifest = r#"{"server":{"entry_point":"app/run.js","mcp_config":{"command":"node","args":["${__dirname}/app/run.js"]}}}"#;
    for (files, command, step) in [
        (
            vec![
                (
                    "pyproject.toml",
                    "[tool.poetry.scripts]\nweather = 'w:main'",
                ),
                ("w.py", OPENS_A_TRANSPORT),
            ],
            "poetry run weather",
            "pipx install poetry",
        ),
        (
            vec![("requirements.txt", "requests"), ("server.py", &server)],
            ".venv/bin/python server.py",
            "pip install -r requirements.txt",
        ),
        (
            vec![("server.py", &server)],
            "python3 server.py",
            "# Missing: the steps that install \"python3\"",
        ),
        (
            vec![
                ("go.mod", "require github.com/mark3labs/mcp-go v1"),
                ("cmd/lint/main.go", "\nfunc main("),
                ("cmd/mcp/main.go", OPENS_A_TRANSPORT),
            ],
            "go run ./cmd/mcp",
            "setup-go",
        ),
        (
            vec![
                ("Cargo.toml", "[dependencies]\nrmcp = '1'"),
                ("src/bin/a.rs", ""),
                ("src/bin/server.rs", OPENS_A_TRANSPORT),
            ],
            "cargo run --quiet --bin server",
            "cargo build",
        ),
        (
            vec![("manifest.json", manifest), ("app/run.js", &server)],
            "node app/run.js",
            "# Missing",
        ),
    ] {
        let folder = set_up(&[&files[..], &[("server.sh", &server)]].concat(), "");
        has(&folder.read(CONFIG), &format!("command: {command}\n"));
        has(&folder.read(WORKFLOW), step);
    }
}

#[test]
fn a_given_command_gets_the_steps_that_it_needs() {
    let server = serving("a");
    let folder = set_up(
        &[("py/requirements.txt", ""), ("py/s.py", &server)],
        "-- py/.venv/bin/python py/s.py",
    );
    has(
        &folder.read(WORKFLOW),
        "- run: python3 -m venv .venv\n        working-directory: py\n",
    );

    let folder = set_up(
        &[("requirements.txt", ""), ("server.sh", &server)],
        "-- uv run s.py",
    );
    has(
        &folder.read(WORKFLOW),
        "- run: uv pip install -r requirements.txt\n",
    );

    let folder = set_up(
        &[
            ("go.mod", ""),
            ("start.sh", "exec go run ."),
            ("server.sh", &server),
        ],
        "-- sh start.sh",
    );
    has(&folder.read(WORKFLOW), "setup-go");
    has(&folder.read(WORKFLOW), "/runner@v1");

    let elsewhere = repository(&[]);
    let folder = repository(&[("s.py", &server)]);
    let here = dunce::canonicalize(folder.path("")).unwrap();
    folder
        .run(&format!(
            "init -- {} {}/s.py",
            elsewhere.path("bin/python3").display(),
            here.display()
        ))
        .exits(0);
    has(&folder.read(CONFIG), "command: python3 ./s.py\n");
}

#[test]
fn the_variables_are_found_whatever_the_developers_shell_and_env_file_hold() {
    let needs = r#"[ -n "${FILE_KEY+set}" ] || { [ ! -f .env ] || . ./.env; }
[ -n "$DECLARED_KEY" ] || exit 1
for name in SHELL_KEY FILE_KEY; do
  eval "value=\$$name"; [ -n "$value" ] || { echo "ERR_CONFIG at DEFAULT_LIMIT: set $name" >&2; exit 1; }
done
[ "$BASE_URL" = https://127.0.0.1:9 ] || { echo 'base_url: field required' >&2; exit 1; }
on_list() { reply "{\"tools\":[$(tool a)${EXTRA_TOKEN:+,$(tool b)}]}"; }"#;
    let registry = r#"{"packages":[{"identifier":"weather","environmentVariables":[{"name":"DECLARED_KEY","isRequired":true},{"name":"UNUSED_KEY"}]}]}"#;
    let files = [
        ("package.json", r#"{"name":"weather","main":"s.js"}"#),
        ("s.js", &script(needs)),
        ("server.json", registry),
        (
            ".env.example",
            "BASE_URL=https://api.example.com\nEXTRA_TOKEN=\n",
        ),
        (".env", "FILE_KEY=real-file-secret"),
    ];
    let folder = repository(&files);
    folder
        .mcp_cost("init")
        .env("SHELL_KEY", "real-shell-secret")
        .ran()
        .exits(0)
        .says("in 2 tools");
    let config = folder.read(CONFIG);
    for line in [
        "DECLARED_KEY: dummy",
        "SHELL_KEY: dummy",
        "FILE_KEY: dummy",
        "EXTRA_TOKEN: dummy",
        "BASE_URL: https://127.0.0.1:9",
    ] {
        has(&config, line);
    }
    for word in ["secret", "UNUSED_KEY", "DEFAULT_LIMIT", "ERR_CONFIG"] {
        lacks(&config, word);
    }
    first_push(&folder).says(" 2 tools.");

    let strict = repository(&[
        files[0],
        (
            "s.js",
            &script("echo 'WEATHER_KEY is not valid' >&2; exit 1"),
        ),
    ]);
    strict
        .run("init")
        .exits(3)
        .says("`--env WEATHER_KEY=VALUE`")
        .says("`--working-directory`");
}

#[test]
fn a_key_that_is_asked_for_as_a_flag_is_given_as_a_variable() {
    let server = format!(
        "[ -n \"$WEATHER_API_KEY\" ] || {{ echo '--weather-api-key is required' >&2; exit 1; }}\n{}",
        serving("a")
    );
    let folder = set_up(
        &[("package.json", r#"{"bin":"cli.js"}"#), ("cli.js", &server)],
        "",
    );
    has(&folder.read(CONFIG), "WEATHER_API_KEY: dummy\n");
}

#[test]
fn the_argument_that_a_usage_text_shows_is_added() {
    let server = format!(
        "[ \"$1\" = stdio ] || {{ echo '  stdio  Start the server'; exit 0; }}\n{}",
        serving("a")
    );
    let folder = set_up(
        &[("package.json", r#"{"bin":"cli.js"}"#), ("cli.js", &server)],
        "",
    );
    has(&folder.read(CONFIG), "command: node cli.js stdio\n");
}

#[test]
fn a_server_is_added_to_a_config_whose_comments_and_budgets_stay() {
    let config = "# Our gate.\r\ncommand: node a.js\r\n# Agreed in May.\r\nmax-tokens: 900 # for now\r\ncomment: always\r\n";
    let package = format!(r#"{{"name":"second",{SERVER_PACKAGE}}}}}"#);
    let files = [
        ("a.js", &*serving("a")),
        ("b/package.json", &package),
        ("b/server.sh", &serving("b")),
        ("c.js", &serving("c")),
    ];
    let folder = repository(&files);
    folder.run("init -- node a.js").exits(0);
    folder
        .write(CONFIG, config)
        .run("init --working-directory b")
        .exits(0);
    let expected = "# Our gate.\ncomment: always\nservers:\n  - name: weather\n    command: node a.js\n    # Agreed in May.\n    max-tokens: 900 # for now\n  - name: second\n";
    has(&folder.read(CONFIG), &expected.replace('\n', "\r\n"));
    folder.run("init --name third -- node c.js").exits(0);
    let before = folder.read(CONFIG);
    folder
        .run("init --name fourth -- node c.js")
        .exits(2)
        .says("has this server already");
    assert_eq!(folder.read(CONFIG), before);
    first_push(&folder).says("3 servers");
}

#[test]
#[ignore = "needs the npm servers"]
fn a_server_that_speaks_only_http_gets_its_address() {
    let port = crate::support::http::free_port();
    let everything = crate::support::servers::real("everything");
    let folder = Folder::new();
    folder
        .write(
            "serve.sh",
            format!("PORT={port} {everything} streamableHttp"),
        )
        .git("init -q");
    folder.run("init -- sh serve.sh").exits(0);
    has(
        &folder.read(CONFIG),
        &format!("command: sh serve.sh\nurl: http://localhost:{port}/mcp\n"),
    );
    folder.run("check").exits(0);
}

#[test]
fn configurations_that_differ_in_a_value_are_two_servers() {
    let folder = repository(&[("s.js", &serving("$MODE"))]);
    folder.run("init --env MODE=full -- node s.js").exits(0);
    folder
        .run("init --name lite --env MODE=lite -- node s.js")
        .exits(0);
    folder
        .run("init --name again --env MODE=lite -- node s.js")
        .exits(2)
        .says("has this server already");
    first_push(&folder).says("2 servers");
}

#[test]
fn adding_a_server_changes_nothing_else_in_the_config_or_the_workflow() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let config =
        "servers:\n-   name: a  # first\n    command: node a.js\n\n# Quiet.\ncomment:   never\n";
    let workflow = "on: push\njobs:\n  gate:\n    steps:\n    - {name: Node, uses: actions/setup-node@v6}\n    # The gate.\n    - name: Gate\n      uses: 'org/mcp-cost-action@v1'\n";
    let package = format!(r#"{{"name":"second",{SERVER_PACKAGE}}}}}"#);
    let folder = repository(&[
        ("b/package.json", &package),
        ("b/server.sh", &serving("b")),
        (CONFIG, &windows(config)),
        (WORKFLOW, &windows(workflow)),
    ]);
    folder.run("init --working-directory b").exits(0);
    let steps = "    - run: npm install\n      working-directory: b\n    - run: npm run build\n      working-directory: b\n    # The gate.";
    assert_eq!(
        folder.read(WORKFLOW),
        windows(&workflow.replace("    # The gate.", steps))
    );
    let edited = folder.read(CONFIG);
    assert!(edited.starts_with(&windows(
        "servers:\n-   name: a  # first\n    command: node a.js\n- name: second\n"
    )));
    assert!(edited.ends_with("\r\n\r\n# Quiet.\r\ncomment:   never\r\n"));
}

#[test]
fn a_command_with_a_shells_marks_among_its_words_is_read_back() {
    let folder = repository(&[("main.js", &serving("a"))]);
    folder.run("init -- node main.js ';' '&&' '>'").exits(0);
    folder.run("check").exits(0);
}

#[test]
fn an_example_that_refers_to_a_variable_never_takes_its_value_from_this_machine() {
    let server = format!(
        "[ -n \"$SHOP_DB\" ] || {{ echo SHOP_DB is missing >&2; exit 1; }}\n{}",
        serving("a")
    );
    let folder = repository(&[
        ("s.js", &server),
        (".env.example", "SHOP_DB=db://me:${WORD}@host\n"),
    ]);
    folder
        .mcp_cost("init -- node s.js")
        .env("WORD", "hidden")
        .ran()
        .exits(0);
    has(&folder.read(CONFIG), "SHOP_DB: dummy");
}
