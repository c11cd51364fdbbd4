//! What is said of a setting that is wrong, wherever it was given.

use crate::support::project::Project;
use crate::support::{Folder, list_of};

const IN_THE_CONFIG: &[&str] = &[
    "max_tokens: 5",
    "args: [a]",
    "from: other.json",
    "github-token: abc",
    "max-tokens: 5.000",
    "launches: 21",
    "threshold-percent: 2,5",
    "timeout: soon",
    "fail: maybe",
    "basis: tokens",
    "comment: sometimes",
    "url: example.com",
    "publish-dir: ../up",
    "command: npm run build && node .",
    "command: KEY=1 node .",
    "command: {a: b}",
    "client-capabilities: [roots]",
    "clients: [claud]",
    "clients: []",
    "ignore: [schema-dialet]",
    "fail-on-lint: warn",
    "fail-on-lint: root-union",
    "env: [KEY]",
    "headers: {'a b': c}",
    "tool-budgets: {find: many}",
    "probes: [{tool: a, prompt: b}]",
    "probes: [{tool: a, max-tokens: many}]",
    "servers: a",
    "servers:\n  - name: a\n    comand: x",
    "servers:\n  - name: a\n    publish: false",
    "servers:\n  - name: a\n    max-tools: few",
    "servers:\n  - max-tools: 5",
];

const AS_FLAGS: &[&str] = &[
    "--max-token 5",
    "--max-tokens -5",
    "--launches 0",
    "--basis tokens",
    "--fail=maybe",
    "--header Bearer",
    "--env s3cret",
    "--ignore schema-dialet",
    "--publish",
    "--probes a",
    "node server.js",
];

const AS_INPUTS: &[(&str, &str)] = &[
    ("max-token", "5"),
    ("max_tokens", "5"),
    ("max-tokens", "many"),
    ("probes", "a"),
    ("env", "A=1\nB"),
];

#[test]
fn in_the_config() {
    let folder = Folder::new();
    let mut said = String::new();
    for line in IN_THE_CONFIG {
        let config = format!("# A comment\nfrom: tools.json\n{line}\n");
        let ran = folder.write(".mcp-cost.yml", config).run("check");
        said += &format!("{line}\n{}\n", ran.exits(2).all());
    }
    insta::assert_snapshot!(said);
}

#[test]
fn as_flags() {
    let folder = Folder::new();
    folder.write("tools.json", list_of(100));
    let mut said = String::new();
    for flags in AS_FLAGS {
        let ran = folder.run(&format!("check --from tools.json {flags}"));
        said += &format!("{flags}\n{}\n", ran.exits(2).all());
    }
    insta::assert_snapshot!(said);
}

#[test]
fn as_inputs() {
    let project = Project::with_config("from: tools.json");
    let mut said = String::new();
    for (name, value) in AS_INPUTS {
        let job = project.push("main").input(name, value).run();
        said += &format!("{name}: {value:?}\n{}\n", job.exits(2).ran.all());
    }
    insta::assert_snapshot!(said);
}
