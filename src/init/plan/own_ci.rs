//! What the repository's own workflows install, and with which versions.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde_json::Value;

use super::tree::{Tree, items, join};

/// Each step of each job, with its job.
fn steps(tree: &Tree) -> Vec<(Value, Value)> {
    let mut steps = Vec::new();
    for path in tree.workflows().filter(|path| *path != WORKFLOW) {
        let workflow: Value = serde_yaml::from_str(&tree.text(".", path)).unwrap_or_default();
        for (_, job) in workflow["jobs"].as_object().into_iter().flatten() {
            steps.extend(items(&job["steps"]).map(|step| (job.clone(), step.clone())));
        }
    }
    steps
}

/// The versions that a setup action is given under `input`, such as `node-version`, the newest first.
/// Each is cut to its first `parts` numbers.
pub fn versions(tree: &Tree, input: &str, parts: usize) -> Vec<Vec<u64>> {
    let mut found = Vec::new();
    for (job, step) in steps(tree) {
        let given = &step["with"][input];
        let in_the_matrix = given
            .as_str()
            .and_then(|text| text.split_once("matrix."))
            .map(|(_, key)| &job["strategy"]["matrix"][key.trim_end_matches([' ', '}'])]);
        let values = in_the_matrix.into_iter().flat_map(items).chain([given]);
        found.extend(values.filter_map(|value| match value {
            Value::String(text) => numbers(text, parts),
            other => numbers(&other.to_string(), parts),
        }));
    }
    found.sort_by(|one, other| other.cmp(one));
    found
}

/// The first numbers of a version such as `v20.11.1`. `None` if it has fewer.
pub fn numbers(version: &str, parts: usize) -> Option<Vec<u64>> {
    let all = version.trim().trim_start_matches('v').split('.');
    let first: Vec<u64> = all
        .take(parts)
        .map_while(|part| part.parse().ok())
        .collect();
    (first.len() == parts).then_some(first)
}

/// The arguments with which the steps most often have `manager` install the dependencies of `folder`.
pub fn install_arguments(tree: &Tree, manager: &str, folder: &str) -> Option<String> {
    // With these flags, the step installs less than a build needs, or something else.
    const PARTIAL: [&str; 7] = [
        "-g",
        "--global",
        "--prod",
        "--omit",
        "--only",
        "--filter",
        "--package-lock-only",
    ];
    let is_a_plain_flag = |word: &&str| {
        word.starts_with('-')
            && !word.contains(['$', ';'])
            && !PARTIAL.iter().any(|flag| word.starts_with(flag))
    };
    let mut uses: IndexMap<String, usize> = IndexMap::new();
    for (job, step) in steps(tree) {
        let place = step["working-directory"]
            .as_str()
            .or(job["defaults"]["run"]["working-directory"].as_str());
        if join(".", place.unwrap_or(".")) != folder {
            continue;
        }
        for line in step["run"].as_str().unwrap_or_default().lines() {
            if let [program, verb @ ("ci" | "install" | "i"), flags @ ..] =
                &Vec::from_iter(line.split_whitespace())[..]
                && *program == manager
                && flags.iter().all(is_a_plain_flag)
            {
                *uses
                    .entry([&[*verb], flags].concat().join(" "))
                    .or_default() += 1;
            }
        }
    }
    // A job that only lints may skip the scripts that compile a native dependency.
    let likeliest = uses
        .into_iter()
        .min_by_key(|(arguments, count)| (Reverse(*count), arguments.contains("--ignore-scripts")));
    likeliest.map(|(arguments, _)| arguments)
}

pub const WORKFLOW: &str = ".github/workflows/mcp-cost.yml";
