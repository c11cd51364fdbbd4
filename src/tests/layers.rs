//! The rules for imports within the program. Cargo and clippy keep those between the crates.

use std::path::{Path, PathBuf};

use regex::Regex;

/// Any command may import these modules. Each of them may import only those listed before it.
const SHARED: [&str; 3] = ["settings", "run", "client_configs"];
/// These know every command.
const OVERSEERS: [&str; 4] = ["main", "cli", "fuzz", "tests"];

fn may_use(folder: &str, other: &str) -> bool {
    let shared_before = SHARED.iter().take_while(|shared| **shared != folder);
    folder == other
        || other == "tests"
        || OVERSEERS.contains(&folder)
        || (folder, other) == ("action", "stack")
        || shared_before.into_iter().any(|shared| *shared == other)
}

/// Each file's path below `src/`, and its text.
fn source_files() -> Vec<(String, String)> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files = Vec::new();
    let mut paths: Vec<PathBuf> = vec![source.clone()];
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let name = path.strip_prefix(&source).unwrap().display().to_string();
            files.push((name, std::fs::read_to_string(path).unwrap()));
        }
    }
    assert!(files.len() > 100);
    files
}

#[test]
fn no_command_reaches_into_anothers_folder() {
    let import = Regex::new(r"\bcrate::(?:(\w+)|\{([^}]*))").unwrap();
    for (file, text) in source_files() {
        let folder = file.split(['/', '.']).next().unwrap();
        for found in import.captures_iter(&text) {
            let paths = found.get(1).or(found.get(2)).unwrap().as_str();
            for path in paths
                .split(',')
                .map(str::trim)
                .filter(|path| !path.is_empty())
            {
                let other = path.split("::").next().unwrap();
                assert!(may_use(folder, other), "{file} uses `{other}`");
            }
        }
    }
}

#[test]
fn a_folder_named_plan_decides_without_io() {
    let io = Regex::new(
        r"\btokio::|std::(env|fs|process)\b|mcp_cost_io::\{?(console|files|git|mcp|shell)\b",
    )
    .unwrap();
    for (file, text) in source_files() {
        if file.contains("/plan/") && !file.ends_with("tests.rs") {
            assert_eq!(io.find(&text).map(|found| found.as_str()), None, "{file}");
        }
    }
}
