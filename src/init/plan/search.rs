//! Finding the servers of a repository, and the project of a command that was given.

use std::path::Path;

use super::project::{Project, ServerCandidate};
use super::tree::{self, Tree, join};
use super::{compiled, declarations, node, python};

const SHELLS: [&str; 4] = ["sh", "bash", "dash", "zsh"];
const NODE_PROGRAMS: [&str; 8] = ["node", "npx", "npm", "pnpm", "yarn", "bun", "bunx", "tsx"];
const PYTHON_PROGRAMS: [&str; 6] = ["python", "python3", "uv", "uvx", "poetry", "fastmcp"];
const OTHER_PROGRAMS: [&str; 9] = [
    "go", "cargo", "deno", "java", "dotnet", "ruby", "php", "make", "docker",
];

/// The surest come first.
pub fn candidates(tree: &Tree) -> Vec<ServerCandidate> {
    let declared = declarations::package_names(tree);
    let mut candidates = node::candidates(tree, &declared);
    candidates.extend(python::candidates(tree, &declared));
    candidates.extend(compiled::candidates(tree));
    for mut bundle in declarations::bundles(tree) {
        if let Some(known) = candidates
            .iter_mut()
            .find(|known| known.folder == bundle.folder)
        {
            known.rank = bundle.rank;
        } else if !["npx", "uvx", "docker"].contains(&bundle.command[0].as_str()) {
            // `npx`, `uvx` and `docker` would run a published copy, not this repository's code.
            bundle.project = project_of(tree, &bundle.command, &bundle.folder);
            candidates.push(bundle);
        }
    }
    candidates.sort_by_key(|candidate| candidate.rank);
    candidates
}

/// The programs that a command needs: its own, or for a shell script those that the script calls.
pub fn programs_of(tree: &Tree, command: &[String], folder: &str) -> Vec<String> {
    let Some(program) = command.first() else {
        return Vec::new();
    };
    let own_text = tree.text(folder, program);
    let script = if SHELLS.contains(&program.as_str()) {
        command[1..]
            .iter()
            .map(|word| format!("{word}\n{}\n", tree.text(folder, word)))
            .collect()
    } else if own_text.starts_with("#!")
        && own_text
            .lines()
            .next()
            .is_some_and(|line| line.ends_with("sh"))
    {
        own_text
    } else {
        return vec![program.clone()];
    };
    let code = script
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'));
    let mut called = Vec::new();
    for word in
        code.flat_map(|line| line.split(|c: char| c.is_whitespace() || ";&|()`\"'".contains(c)))
    {
        let is_known = [&NODE_PROGRAMS[..], &PYTHON_PROGRAMS, &OTHER_PROGRAMS]
            .concat()
            .contains(&word);
        if is_known || word.contains("venv/bin/") {
            called.push(word.to_owned());
        }
    }
    if called.is_empty() {
        called.push(program.clone());
    }
    called
}

/// The nearest project of the command's language, around a path in the command or around `start`.
pub fn project_of(tree: &Tree, command: &[String], start: &str) -> Option<Project> {
    // The last program of a script is the one that serves.
    let program = programs_of(tree, command, start).pop()?;
    let paths = command
        .iter()
        .rev()
        .filter(|word| Path::new(word).is_relative())
        .map(|word| join(start, word));
    let named = paths
        .flat_map(|path| tree::upwards(&path))
        .filter(|folder| folder != "." && folder != start && tree.exists(".", folder));
    let folders: Vec<_> = named.chain(tree::upwards(start)).collect();
    let binary = program.contains('/').then(|| join(start, &program));
    let of_node = |folder: &String| node::project(tree, folder);
    let of_python = |folder: &String| python::project(tree, folder, &program, start);
    let of_go = |folder: &String| compiled::go_project(tree, folder, binary.as_deref());
    let of_cargo = |folder: &String| compiled::cargo_project(tree, folder, command);
    let mut folders = folders.iter();
    match program.as_str() {
        name if NODE_PROGRAMS.contains(&name) || name.contains("node_modules/") => {
            folders.find_map(of_node)
        }
        name if PYTHON_PROGRAMS.contains(&name)
            || name.starts_with("python")
            || name.contains("env/bin/") =>
        {
            folders.find_map(of_python)
        }
        "go" => folders.find_map(of_go),
        name if name == "cargo" || name.contains("target/") => folders.find_map(of_cargo),
        name if OTHER_PROGRAMS.contains(&name) || SHELLS.contains(&name) => None,
        name if name.ends_with("js") => folders.find_map(of_node),
        _ if binary.is_some() => folders.find_map(|folder| {
            of_go(folder)
                .or_else(|| of_cargo(folder))
                .or_else(|| of_node(folder))
        }),
        _ => folders.find_map(|folder| of_python(folder).or_else(|| of_node(folder))),
    }
}
