//! What `init` must try or say, so that nothing surprises its user later.

use serde_json::json;

use super::layouts::{
    CONFIG, OPENS_A_TRANSPORT, SERVER_PACKAGE, WORKFLOW, first_push, repository, serving,
};
use crate::support::http::{Response, Server};
use crate::support::servers::{result, script};
use crate::support::{Folder, has, lacks};

const OWN_CI: &str = ".github/workflows/test.yml";
const PYTHON_PROJECT: &str = "[project]\ndependencies = ['mcp']\nscripts = {weather = 'a:b'}\n";

fn node_project(more_keys: &str, files: &[(&str, &str)]) -> Folder {
    let package = format!(r#"{{{more_keys}{SERVER_PACKAGE}}}}}"#);
    let folder = repository(files);
    folder.write("src/index.ts", OPENS_A_TRANSPORT);
    folder
        .write("package.json", package)
        .write("server.sh", serving("a"));
    folder
}

/// An npm that fails for these arguments.
fn break_npm(folder: &Folder, arguments: &str) {
    let refusal =
        format!("case $1 in {arguments}) echo 'out of sync' >&2; exit 1 ;; esac\ncase $1 in\n");
    folder.write_program(
        "bin/npm",
        &folder.read("bin/npm").replacen("case $1 in\n", &refusal, 1),
    );
}

#[test]
fn an_install_that_fails_in_a_fresh_checkout_is_not_written() {
    for is_installed in [true, false] {
        let folder = node_project("", &[("package-lock.json", "")]);
        if is_installed {
            folder.write("node_modules/kept", "");
        }
        break_npm(&folder, "ci");
        folder
            .run("init")
            .exits(0)
            .says("`npm ci` fails in a fresh checkout, so the workflow has `npm install`");
        has(&folder.read(CONFIG), "install: npm install\n");
        first_push(&folder);
    }
}

#[test]
fn where_no_install_works_that_is_said_first() {
    let folder = node_project("", &[("package-lock.json", "")]);
    break_npm(&folder, "ci | install");
    folder
        .run("init")
        .exits(3)
        .says("could not be built, so it was not started. The `install` command")
        .says("out of sync")
        .never_says("gave no tools");
    folder.write("node_modules/kept", "");
    folder
        .run("init")
        .exits(0)
        .says("`npm ci`, did not pass in a clean copy");
}

#[test]
fn node_and_the_install_follow_the_project() {
    let own_ci = |versions: &str| {
        format!(
            "jobs:\n  test:\n    strategy: {{matrix: {{node: {versions}}}}}\n    steps:\n      - with:\n          node-version: ${{{{ matrix.node }}}}\n      - run: |\n          npm install -g npm\n          npm ci --legacy-peer-deps\n"
        )
    };
    for (engines, ci, expected, needs_the_runner) in [
        (
            ">=18",
            own_ci("[20.x, 22]"),
            "node-version: 22\n      - run: npm ci --legacy-peer-deps\n",
            true,
        ),
        (">=18", own_ci("[22, 24, 26]"), "node-version: 24\n", false),
        (
            ">=18",
            String::new(),
            "node-version: 24\n      - run: npm ci\n",
            false,
        ),
        (
            ">=18 <23",
            String::new(),
            "node-version-file: package.json\n",
            true,
        ),
    ] {
        let folder = node_project(
            &format!(r#""engines":{{"node":"{engines}"}},"#),
            &[("package-lock.json", ""), (OWN_CI, &ci)],
        );
        folder.run("init").exits(0);
        has(&folder.read(WORKFLOW), expected);
        assert_eq!(
            folder.read(WORKFLOW).contains("/runner@"),
            needs_the_runner,
            "{expected}"
        );
    }
    let pinned = node_project("", &[(".tool-versions", "ruby 3\nnodejs 22.14.0\n")]);
    pinned.run("init").exits(0);
    has(&pinned.read(WORKFLOW), "node-version-file: .tool-versions");
    let unlocked = node_project("", &[]);
    unlocked.run("init").exits(0);
    has(&unlocked.read(WORKFLOW), "package-manager-cache: false");
}

#[test]
fn the_workflow_has_a_python_that_counts_as_this_one_does_or_init_says_so() {
    let in_ci = (
        OWN_CI,
        "jobs: {test: {steps: [{with: {python-version: '3.12'}}]}}",
    );
    let newer = format!("{PYTHON_PROJECT}requires-python = '>=3.14'");
    for (here, file, expected, is_told) in [
        ("3.11.2", ("README.md", ""), Some("3.11"), false),
        ("3.14.0", ("README.md", ""), None, false),
        ("3.11.2", in_ci, Some("3.12"), false),
        ("3.13.1", in_ci, None, false),
        ("3.14.0", ("pyproject.toml", &newer), Some("3.14"), false),
        (
            "3.11.2",
            (".python-version", "3.13.0\n"),
            Some("3.13"),
            true,
        ),
    ] {
        let folder = repository(&[
            ("pyproject.toml", PYTHON_PROJECT),
            ("server.sh", &serving("a")),
            ("a.py", OPENS_A_TRANSPORT),
            file,
        ]);
        folder.write_program("bin/uv", &format!("{}\necho {here}", folder.read("bin/uv")));
        let said = folder.run("init").exits(0).all();
        let workflow = folder.read(WORKFLOW);
        let version = workflow
            .split_once("python-version: '")
            .map(|(_, rest)| &rest[..4]);
        assert_eq!(
            (version, workflow.contains("/runner@")),
            (expected, expected.is_some()),
            "{here}, {file:?}"
        );
        assert_eq!(said.contains("was measured with Python 3.11"), is_told);
    }
}

#[test]
fn a_dummy_address_stays_on_this_machine_and_no_start_is_made_twice() {
    let server = format!(
        "echo started >> received\ncase $DATABASE_URI in mysql://*) ;; *) echo Set DATABASE_URI >&2; exit 1 ;; esac\n{}",
        serving("a")
    );
    let folder = node_project(r#""name":"mysql-mcp","#, &[]);
    folder.write("server.sh", server);
    folder
        .run("init --launches 1")
        .exits(0)
        .says("Starting it again, with a dummy value for `DATABASE_URI`")
        .says("needs to list its tools");
    has(
        &folder.read(CONFIG),
        "DATABASE_URI: mysql://127.0.0.1:9/dummy\n",
    );
    // For each set of variables, one start finds the transport and one lists the tools.
    assert_eq!(folder.read("received").matches("started").count(), 4);
}

#[test]
fn an_examples_host_is_never_given_to_the_server() {
    let examples = "SHOP_URL=https://your-shop.example.com/api\nSHOP_HOST=shop.example.com";
    let folder = node_project("", &[(".env.example", examples)]);
    let server = "echo $SHOP_URL $SHOP_HOST >> received\n[ -n \"$SHOP_URL\" -a -n \"$SHOP_HOST\" ] || { echo Set SHOP_URL and SHOP_HOST >&2; exit 1; }";
    folder.write("server.sh", format!("{server}\n{}", serving("a")));
    folder.run("init").exits(0);
    let received = folder.read("received");
    has(&received, "https://127.0.0.1:9/api 127.0.0.1");
    lacks(&received, "example.com");
}

/// A Rust project whose server starts only if the shell's `condition` holds.
fn fussy_server(condition: &str, complaint: &str, readme: &str) -> Folder {
    let server = format!(
        "{condition} || {{ echo '{complaint}' >&2; exit 1; }}\n{}",
        serving("a")
    );
    let folder = repository(&[
        ("Cargo.toml", "[package]\nname = 'shop'"),
        ("src/main.rs", OPENS_A_TRANSPORT),
        ("server.sh", &server),
        ("README.md", readme),
    ]);
    folder.write_program(
        "bin/cargo",
        "#!/bin/sh\n[ $1 = run ] || exit 0\nexec sh server.sh \"$@\"",
    );
    folder
}

#[test]
fn the_arguments_in_a_readmes_config_are_tried_with_dummies() {
    let readme = r#"{"command": "shop", "args": ["http://your-shop:8000", "your-token", "--db=~/shop.db", "--host", "shop.example.com"]}"#;
    let folder = fussy_server("[ $# = 8 ]", "", readme);
    folder.run("init").exits(0);
    has(
        &folder.read(CONFIG),
        " -- http://127.0.0.1:9 dummy '--db=.' --host 127.0.0.1\n",
    );
}

#[test]
fn a_flag_that_the_server_misses_is_given_and_is_no_variable() {
    let complaint =
        "usage: shop --db-path DB_PATH\nerror: the following arguments are required: --db-path";
    let folder = fussy_server("[ \"$4\" = --db-path ]", complaint, "");
    folder.run("init").exits(0).never_says("`DB_PATH`");
    has(&folder.read(CONFIG), " -- --db-path .\n");
}

#[test]
fn a_server_that_ends_in_silence_gets_the_variables_of_its_readme() {
    let readme =
        r#"{"command": "shop", "env": {"SHOP_KEY": "${KEY}", "SHOP_DB_PATH": "/path/to/shop.db"}}"#;
    let folder = fussy_server("[ -n \"$SHOP_DB_PATH\" ]", "", readme);
    folder.run("init").exits(0);
    has(&folder.read(CONFIG), "env:\n  SHOP_DB_PATH: .\n\n");
}

#[test]
fn a_second_dummy_for_one_variable_is_announced_as_another() {
    let server = format!(
        "[ ${{#SHOP_KEY}} -gt 30 ] || {{ echo SHOP_KEY is too short >&2; exit 1; }}\n{}",
        serving("a")
    );
    let folder = node_project("", &[]);
    folder.write("server.sh", server);
    folder
        .run("init")
        .exits(0)
        .says("with a dummy value for `SHOP_KEY`")
        .says("with another dummy value for `SHOP_KEY`");
}

#[test]
fn a_variable_that_the_complaint_only_hints_at_gets_its_example_value() {
    let folder = node_project("", &[(".env.example", "SHOP_REGION=eu\nSHOP_COLOUR=red")]);
    folder.write(
        "server.sh",
        format!(
            "[ \"$SHOP_REGION\" = eu ] || {{ echo Invalid region >&2; exit 1; }}\n{}",
            serving("a")
        ),
    );
    folder.run("init").exits(0);
    has(&folder.read(CONFIG), "env:\n  SHOP_REGION: eu\n\n");
}

#[test]
fn a_server_that_asks_for_a_folder_is_given_this_one() {
    let server = format!(
        "[ \"$4\" = . ] || {{ echo 'Error:  <ALLOWED_DIRECTORIES> is required' >&2; exit 0; }}\n{}",
        serving("a")
    );
    let folder = repository(&[
        ("Cargo.toml", ""),
        ("src/main.rs", OPENS_A_TRANSPORT),
        ("server.sh", &server),
    ]);
    folder.write_program("bin/cargo", "#!/bin/sh\nexec sh server.sh \"$@\"");
    folder.run("init").exits(0);
    has(&folder.read(CONFIG), "command: cargo run --quiet -- .\n");
}

#[test]
fn a_key_that_only_adds_tools_is_not_called_needed() {
    let folder = node_project("", &[(".env.example", "SHOP_API_KEY=\nSHOP_URL=")]);
    let tool = |name| format!(r#"{{"name":"{name}","inputSchema":{{"type":"object"}}}}"#);
    let server = format!(
        r#"on_list() {{ if [ -n "$SHOP_API_KEY" ] && [ -n "$SHOP_URL" ]; then reply '{{"tools":[{0},{1}]}}'; else reply '{{"tools":[{0}]}}'; fi; }}"#,
        tool("a"),
        tool("b")
    );
    folder.write("server.sh", script(&server));
    folder
        .run("init")
        .exits(0)
        .says("lists 1 tool without it, and 2 with it")
        .never_says("needs to list");
}

#[test]
fn a_header_keeps_its_scheme_beside_the_dummy_token() {
    let server = Server::start(|request| {
        if !request.header("authorization").starts_with("Bearer ") {
            return Response::empty(401);
        }
        let tools = json!([{"name": "find", "inputSchema": {"type": "object"}}]);
        let answer = json!({"supportedVersions": ["2026-07-28"], "tools": tools});
        Response::json(200, &result(request, answer))
    });
    let folder = repository(&[]);
    folder
        .run(&format!(
            "init --url {} --protocol modern --header 'Authorization: Bearer 9fK2xQ7mL4vR8sT1'",
            server.url
        ))
        .exits(0);
    has(&folder.read(CONFIG), ":-Bearer dummy}");
    folder.run("check").exits(0);
}

#[test]
fn another_services_port_is_left_alone() {
    let other = Server::start(|_| Response::empty(404));
    let folder = node_project("", &[]);
    folder.write(
        "server.sh",
        format!(
            "echo 'The database is at {}' >&2; sleep 3\n{}",
            other.url,
            serving("a")
        ),
    );
    folder.run("init --launches 1").exits(0);
    assert!(other.requests().is_empty());
}

#[test]
fn a_branch_in_the_way_of_the_data_branch_gives_that_another_name() {
    for (branch, is_ours) in [
        ("mcp-cost", false),
        ("mcp-cost/set-up", false),
        ("mcp-cost", true),
    ] {
        let folder = node_project("", &[]);
        if is_ours {
            folder.write(".mcp-cost-branch", "{}");
        }
        for line in [
            "add .",
            "commit -qm first",
            &format!("update-ref refs/remotes/origin/{branch} HEAD"),
        ] {
            folder.git(line);
        }
        let said = folder.run("init").exits(0).all();
        assert_eq!(said.contains("/mcp-cost-data/badges/"), !is_ours, "{said}");
        assert_eq!(
            folder
                .read(CONFIG)
                .contains("\npublish-branch: mcp-cost-data\n"),
            !is_ours
        );
        folder.run("check").exits(0);
    }
}

#[test]
fn a_workflow_for_another_host_has_no_anchor() {
    let steps_of_both_jobs = |remote: &str| {
        let folder = node_project("", &[]);
        folder.git(&format!("remote set-url origin {remote}"));
        folder.run("init").exits(0);
        let text = folder.read(WORKFLOW);
        (
            serde_yaml::from_str::<serde_json::Value>(&text).unwrap(),
            text,
        )
    };
    let (expected, _) = steps_of_both_jobs("https://github.com/acme/weather");
    let (workflow, text) = steps_of_both_jobs("https://github.example.com/acme/weather");
    assert_eq!(workflow, expected);
    lacks(&text, "&steps");
    lacks(&text, "*steps");
}

#[test]
fn a_server_that_is_added_later_is_handed_its_secret() {
    let needing = |name: &str| {
        format!(
            "[ \"${name}\" = s3cret-value ] || exit 1\n{}",
            serving(name)
        )
    };
    let folder = repository(&[
        ("a.js", &serving("a")),
        ("b.js", &needing("B_KEY")),
        ("c.js", &needing("C_KEY")),
    ]);
    for flags in [
        "-- node a.js",
        "--name b --env B_KEY=s3cret-value -- node b.js",
        "--name c --env C_KEY=s3cret-value -- node c.js",
    ] {
        folder.run(&format!("init {flags}")).exits(0);
    }
    let workflow: serde_json::Value = serde_yaml::from_str(&folder.read(WORKFLOW)).unwrap();
    let gate = workflow["jobs"]["publish"]["steps"]
        .as_array()
        .unwrap()
        .last()
        .unwrap();
    assert_eq!(
        gate["env"],
        serde_json::json!({"B_KEY": "${{ secrets.B_KEY }}", "C_KEY": "${{ secrets.C_KEY }}"})
    );
    assert_eq!(gate["with"]["accept"], "${{ inputs.accept }}");
}

#[test]
fn the_user_is_told_to_fill_in_an_unknown_owner() {
    for (owner, is_told) in [("org", true), ("acme", false)] {
        let said = node_project("", &[])
            .run(&format!("init --action-repository {owner}/gate"))
            .exits(0)
            .all();
        assert_eq!(said.contains("replace `org`"), is_told);
    }
}
