//! Holds our two searches to those of the real clients, which a fake model drives.

use std::process::Command;

use serde_json::{Value, json};

use super::{items, script};
use crate::support::{Folder, Runs, prepared, read_json};

/// More answers than this would fill Codex's context window.
const QUERIES_IN_A_RUN: usize = 40;

fn texts(list: &Value) -> Vec<String> {
    let text = |item: &Value| item.as_str().unwrap().to_owned();
    items(list).iter().map(text).collect()
}

/// A name in a form that both sides can be brought to, since the clients rewrite it. One makes `f`
/// of a full-width `ｆ`, and the other `_`.
fn plain(name: &str) -> String {
    let name = name.replace(['ｆ', 'f'], "");
    name.chars().filter(char::is_ascii_alphanumeric).collect()
}

fn as_ours(client: &str, theirs: &str) -> String {
    let prefix = if client == "codex" {
        "mcp__my_srv."
    } else {
        "mcp__my-srv__"
    };
    match theirs.strip_prefix(prefix) {
        Some(name) => name.to_owned(),
        None => format!("builtin:{}", theirs.rsplit('.').next().unwrap()),
    }
}

/// Whether Codex's hits are ours, up to the order of equal scores. It lists each namespace apart.
fn agrees_up_to_ties(found: &Value, theirs: &[String]) -> bool {
    let totals: Vec<_> = items(&found["scores"])
        .iter()
        .map(|score| score["total"].as_f64().unwrap())
        .collect();
    let mut scored: Vec<_> = texts(&found["hits"])
        .into_iter()
        .zip(totals.clone())
        .collect();
    scored.extend(
        texts(&found["tied"])
            .into_iter()
            .map(|name| (name, totals[totals.len() - 1])),
    );
    let mut all = Vec::new();
    let mut of_the_server = Vec::new();
    for name in theirs {
        let Some(position) = scored
            .iter()
            .position(|(ours, _)| plain(ours) == plain(name))
        else {
            return false;
        };
        let (_, score) = scored.remove(position);
        all.push(score);
        if !name.starts_with("builtin:") {
            of_the_server.push(score);
        }
    }
    all.sort_by(|one, other| other.total_cmp(one));
    all == totals && of_the_server.is_sorted_by(|one, other| one >= other)
}

fn differences(client: &str, case: &Value) -> Vec<String> {
    let folder = Folder::new();
    folder.write(
        "list.json",
        json!({"tools": case["tools"], "instructions": case["instructions"]}).to_string(),
    );
    let mut differences = Vec::new();
    for queries in texts(&case["queries"]).chunks(QUERIES_IN_A_RUN) {
        let mut part = case.clone();
        part["queries"] = json!(queries);
        folder.write("case.json", part.to_string());
        let answers = Command::new("unshare")
            .args(["--net", "python3", "-B"])
            .arg(script("search.py"))
            .arg(client)
            .arg(folder.path("case.json"))
            .ran()
            .exits(0)
            .json();
        assert_eq!(items(&answers).len(), queries.len(), "{client}");
        for (query, theirs) in queries.iter().zip(items(&answers)) {
            let theirs: Vec<_> = texts(&theirs)
                .iter()
                .map(|name| as_ours(client, name))
                .collect();
            let mut view = folder.mcp_cost(&format!(
                "view --json --name my-srv --from list.json --client {client} --search"
            ));
            let found = view.arg(query).ran().exits(0).json();
            let ours = texts(&found["hits"]);
            let agrees = match client {
                "codex" => agrees_up_to_ties(&found, &theirs),
                _ => ours
                    .iter()
                    .map(|name| plain(name))
                    .eq(theirs.iter().map(|name| plain(name))),
            };
            if !agrees {
                differences.push(format!(
                    "{client} on {query:?}: we find {ours:?}, and it finds {theirs:?}"
                ));
            }
        }
    }
    differences
}

fn assert_both_agree(cases: &[Value]) {
    let found: Vec<_> = std::thread::scope(|scope| {
        let differences_of = |client| {
            move || Vec::from_iter(cases.iter().flat_map(|case| differences(client, case)))
        };
        let clients = ["claude-code", "codex"].map(|client| scope.spawn(differences_of(client)));
        clients
            .into_iter()
            .flat_map(|client| client.join().unwrap())
            .collect()
    });
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
#[ignore = "needs the clients, and root for a network namespace"]
fn short_set() {
    let mut case = read_json(script("searches.json"));
    let long = "many plain words ".repeat(250) + "ending";
    let tools = case["tools"].as_array_mut().unwrap();
    tools.push(
        json!({"name": "past_the_cut", "description": long, "inputSchema": {"type": "object"}}),
    );
    assert_both_agree(&[case]);
}

/// Azure's own requests, and for four other servers the openings of their tools' descriptions.
#[test]
#[ignore = "slow, and needs the clients, root and the corpus"]
fn whole_set_of_the_corpus() {
    let corpus = prepared("MCP_COST_CORPUS");
    let requests = read_json(corpus.join("tasks/azure-requests.json"));
    let requests: Vec<_> = requests
        .as_object()
        .unwrap()
        .values()
        .flat_map(texts)
        .step_by(2)
        .collect();
    let azure = read_json(corpus.join("tasks/azure-tools.json"));
    let mut cases =
        vec![json!({"tools": azure.get("tools").unwrap_or(&azure), "queries": requests})];
    for server in ["github", "playwright", "notion", "firecrawl"] {
        let tools = read_json(corpus.join(format!("published/{server}/measurement.json")))["rawToolsCapture"].take();
        let opening = |tool: &Value| {
            let words = tool["description"].as_str().unwrap().split_whitespace();
            Vec::from_iter(words.take(6)).join(" ")
        };
        let queries: Vec<_> = items(&tools).iter().take(25).map(opening).collect();
        cases.push(json!({"tools": tools, "queries": queries}));
    }
    let count: usize = cases.iter().map(|case| items(&case["queries"]).len()).sum();
    assert!(count >= 300, "{count}");
    assert_both_agree(&cases);
}

#[test]
fn only_equal_scores_may_change_places() {
    let found = json!({"hits": ["a", "b", "c"], "scores": [{"total": 2}, {"total": 1}, {"total": 1}], "tied": ["d"]});
    let agrees = |names: &str| {
        agrees_up_to_ties(&found, &Vec::from_iter(names.split(' ').map(str::to_owned)))
    };
    assert!(agrees("a b c") && agrees("a d b"));
    assert!(!agrees("b a c") && !agrees("b c d") && !agrees("a b") && !agrees("a b e"));
}
