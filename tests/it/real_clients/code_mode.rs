//! Holds `view --client codex` to the entries that the real Codex's default model reads.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::{corpus_cases, items, made_up_cases, parsed, script, tokens};
use crate::support::homes::write_agent_plugin;
use crate::support::{Folder, Runs, column};

/// `mode` is `config` or `plugin`.
fn capture(mode: &str, cases: &[PathBuf]) -> Value {
    let mut command = Command::new("unshare");
    command
        .args(["--net", "python3", "-B"])
        .arg(script("entries.py"));
    let ran = command.arg(mode).args(cases).ran().exits(0);
    let captured = parsed(&ran.stdout);
    assert!(captured.is_object(), "{}", ran.stderr);
    captured
}

fn serving(case: &Path) -> Value {
    json!({"type": "stdio", "command": "python3", "args": ["-S", script("server.py"), case]})
}

fn name_of(case: &Path) -> String {
    let case = parsed(&std::fs::read_to_string(case).unwrap());
    case["name"].as_str().unwrap_or("my-srv").to_owned()
}

fn differences(mode: &str, case: &Path, captured: &Value) -> Vec<String> {
    let (folder, server) = (Folder::new(), name_of(case));
    if mode == "plugin" {
        write_agent_plugin(&folder, "", json!({&server: serving(case)}));
    }
    let ours = |command: &str| {
        let serve = format!(
            "python3 -S {} {}",
            script("server.py").display(),
            case.display()
        );
        let line = format!("{command} --json --name {server} --launches 1 -- {serve}");
        parsed(&folder.run(&line).exits(0).stdout)
    };
    let namespace = format!("mcp__{}", server.replace('-', "_"));
    let is_of_the_server = |text: &Value, ending: &str| {
        text.as_str()
            .unwrap()
            .contains(&format!("{namespace}{ending}"))
    };
    let mut entries = items(&captured["entries"]);
    entries.retain(|entry| is_of_the_server(&entry["name"], "_"));
    let mut theirs = items(&column(&json!(entries), "description"));
    let mut texts = items(&column(&ours("view --client codex")["tools"], "text"));
    theirs.sort_by_cached_key(Value::to_string);
    texts.sort_by_cached_key(Value::to_string);

    let mut found = Vec::new();
    if texts.len() != theirs.len() {
        found.push(format!(
            "we send {} tools, and it sends {}",
            texts.len(),
            theirs.len()
        ));
    }
    let unequal = texts
        .iter()
        .zip(&theirs)
        .find(|(ours, theirs)| ours != theirs);
    found.extend(unequal.map(|(ours, theirs)| {
        format!(
            "we send {:.1500}\n  and it sends {:.1500}",
            ours.to_string(),
            theirs.to_string()
        )
    }));
    let mut lines = items(&captured["lines"]);
    lines.retain(|line| is_of_the_server(line, ""));
    let count = |texts: &[Value]| {
        texts
            .iter()
            .map(|text| tokens(text.as_str().unwrap()))
            .sum::<i64>()
    };
    let client = &ours("profile --clients codex")["clients"][0];
    let figures = json!([client["upFrontTokens"], client["loadedTokens"]]);
    if figures != json!([count(&lines), count(&theirs)]) {
        found.push(format!(
            "our figures are {figures}, and it has {} and {}",
            count(&lines),
            count(&theirs)
        ));
    }
    found
}

/// With `at_once` servers in each run of Codex, from a config and as a plugin.
fn assert_codex_agrees(cases: &[PathBuf], at_once: usize) {
    let in_mode = |mode: &str| {
        let mut found = Vec::new();
        for cases in cases.chunks(at_once) {
            let captured = capture(mode, cases);
            for case in cases {
                let name = case.file_stem().unwrap().display();
                let all = differences(mode, case, &captured).into_iter();
                found.extend(all.map(|difference| format!("{name} in a {mode}: {difference}")));
            }
        }
        found
    };
    let found = std::thread::scope(|scope| {
        let in_a_plugin = scope.spawn(|| in_mode("plugin"));
        [in_mode("config"), in_a_plugin.join().unwrap()].concat()
    });
    assert!(found.is_empty(), "{}", found.join("\n"));
}

fn assert_generated_lists_agree(seed: &str, count: usize) {
    let folder = Folder::new();
    // So few stay within the limit for all plugins, which `view` applies to one server alone.
    assert_codex_agrees(&super::generated::generate(&folder, seed, count), 12);
}

#[test]
#[ignore = "needs the clients, and root for a network namespace"]
fn short_set() {
    assert_codex_agrees(&made_up_cases(&Folder::new(), true), 1);
    assert_generated_lists_agree("1", 12);
}

#[test]
#[ignore = "needs the clients, and root for a network namespace"]
fn short_set_of_a_stack_whose_servers_share_the_limit_for_plugins() {
    let folder = Folder::new();
    let tool = |number| json!({"name": format!("t{number}"), "inputSchema": {"type": "object"}});
    let cases = ["second", "first"].map(|name| {
        let case = json!({"name": name, "instructions": "word ".repeat(200), "tools": Vec::from_iter((0..40).map(tool))});
        folder.write(name, case.to_string()).path(name)
    });
    write_agent_plugin(
        &folder,
        "plugin",
        json!({"second": serving(&cases[0]), "first": serving(&cases[1])}),
    );
    let mut entries = items(&capture("plugin", &cases)["entries"]);
    entries.retain(|entry| entry["description"].as_str().unwrap().contains("my-plug"));
    assert!((41..80).contains(&entries.len()), "{}", entries.len());
    let loaded: i64 = entries
        .iter()
        .map(|entry| tokens(entry["description"].as_str().unwrap()))
        .sum();
    let stack = folder
        .run("stack --json --clients codex plugin")
        .exits(0)
        .json();
    assert_eq!(stack["clients"][0]["loadedTokens"], loaded);
}

#[test]
#[ignore = "slow, and needs the clients and root"]
fn whole_set() {
    assert_codex_agrees(&made_up_cases(&Folder::new(), false), 1);
    assert_generated_lists_agree(&super::generated::todays_seed(), 300);
}

#[test]
#[ignore = "slow, and needs the clients, root and the corpus"]
fn whole_set_of_the_corpus() {
    let instructions = "Use these tools with care.\n\nAsk before you delete. ".repeat(24);
    assert_codex_agrees(&corpus_cases(&Folder::new(), Some(&instructions)), 1);
}
