use std::collections::HashSet;

use super::*;
use crate::testing::counted;

/// Each entry is `commit branch`, with a `!` after it if it was not published.
fn history(entries: &[&str]) -> History {
    let list = counted("[]");
    let mut history = History::default();
    for (index, text) in entries.iter().enumerate() {
        let (commit, branch) = text.trim_end_matches('!').split_once(' ').unwrap();
        history.entries.push(Entry {
            commit: Some(commit.to_owned()),
            branch: Some(branch.to_owned()),
            published: !text.ends_with('!'),
            verdict: if text.ends_with('!') {
                Verdict::Fail
            } else {
                Verdict::Pass
            },
            capture: index.to_string(),
            ..Entry::new(&list, String::new(), String::new())
        });
    }
    history
}

/// Each commit is its one-letter name, then its parents'.
fn window(commits: &str) -> Window {
    let commit = |text: &str| Commit {
        sha: text[..1].to_owned(),
        parents: text[1..].chars().map(String::from).collect(),
    };
    Window(commits.split(' ').map(commit).collect())
}

fn all_captures(history: &History) -> HashSet<String> {
    history
        .entries
        .iter()
        .map(|entry| entry.capture.clone())
        .collect()
}

fn nearest(entries: &[&str], commits: &str, published_only: bool) -> Option<usize> {
    let history = history(entries);
    BaselineSearch::new(&history, &all_captures(&history), published_only, "main")
        .within(&window(commits))
        .map(|entry| entry.capture.parse().unwrap())
}

#[test]
fn a_publishing_run_skips_what_failed_and_others_do_not() {
    assert_eq!(nearest(&["a main", "b main!"], "cb ba a", true), Some(0));
    assert_eq!(nearest(&["a main", "b main!"], "cb ba a", false), Some(1));
    assert_eq!(nearest(&["a main", "a main!"], "a", true), Some(0));
    assert_eq!(nearest(&["a main", "a main!"], "a", false), Some(1));
}

#[test]
fn ancestry_decides_and_not_the_order_of_runs() {
    assert_eq!(
        nearest(&["b main", "a main", "z main"], "cb ba a", true),
        Some(0)
    );
    assert_eq!(
        nearest(&["a main", "b main", "r release"], "mbr ra ba a", true),
        Some(1)
    );
    assert_eq!(nearest(&["a main", "r release"], "mar ra a", true), Some(1));
}

#[test]
fn a_pruned_capture_does_not_fit_and_compares_are_bounded() {
    let entries: Vec<_> = (0..50).map(|index| format!("{index} main")).collect();
    let history = history(&entries.iter().map(String::as_str).collect::<Vec<_>>());
    let mut captures = all_captures(&history);
    captures.remove("49");
    let search = BaselineSearch::new(&history, &captures, true, "topic");
    let asked: Vec<_> = search
        .beyond(&window("ba"))
        .into_iter()
        .map(|(commit, _)| commit)
        .collect();
    assert_eq!((asked[0], asked.len()), ("48", 20));
    assert!(search.beyond(&window("ba a")).is_empty());
    assert_eq!(search.fallback("main").unwrap().capture, "48");
}

#[test]
fn each_branchs_newest_published_capture_outlives_the_newest_hundred() {
    let entries = [&["a release", "b main", "c main"][..], &["d main!"; 100]].concat();
    assert_eq!(history(&entries).expired_captures(), ["1"]);
}
