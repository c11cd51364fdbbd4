//! Servers in Go and Cargo projects.

use super::config::scalar;
use super::project::{Candidate, Project, Rank, Step, by_likelihood, words};
use super::tree::{self, Tree, items, join, keys};

fn rank(tree: &Tree, folder: &str, uses_a_library: bool) -> Option<Rank> {
    if uses_a_library {
        Some(Rank::Sure)
    } else {
        (folder == tree.root()).then_some(Rank::Possible)
    }
}

/// The folders of the module's programs, as `go run` takes them.
fn go_programs(tree: &Tree, folder: &str) -> Vec<String> {
    let mut programs = Vec::new();
    for file in tree
        .within(folder)
        .filter(|file| file.ends_with(".go") && !file.ends_with("_test.go"))
    {
        let (package, name) = file.rsplit_once('/').unwrap_or((".", file));
        let may_be_a_program = name == "main.go" || package == "." || package.starts_with("cmd/");
        if may_be_a_program && tree.text(folder, file).contains("\nfunc main(") {
            programs.push(if package == "." {
                package.to_owned()
            } else {
                format!("./{package}")
            });
        }
    }
    programs.sort_by_key(|program| (program != ".", by_likelihood(program)));
    if programs.is_empty() {
        programs.push(".".to_owned());
    }
    programs
}

/// `binary` is the path from the top of a program that the command starts in place of `go run`.
pub fn go_project(tree: &Tree, folder: &str, binary: Option<&str>) -> Option<Project> {
    if !tree.has(folder, "go.mod") {
        return None;
    }
    let setup = format!(
        "uses: actions/setup-go@v6\nwith:\n  go-version-file: {}",
        scalar(&join(folder, "go.mod"))
    );
    let mut project = Project {
        setup: vec![setup],
        is_installed: true,
        needs_the_runner: true,
        ..Project::default()
    };
    if let Some(binary) = binary {
        let own_folder = format!("./cmd/{}", binary.rsplit('/').next().unwrap_or_default());
        let package = if tree.has(folder, &format!("{own_folder}/main.go")) {
            own_folder
        } else {
            go_programs(tree, folder).remove(0)
        };
        let output = tree::relative(folder, binary);
        project.build.push(Step::new(
            folder,
            shell_words::join(["go", "build", "-o", &output, &package]),
        ));
    }
    Some(project)
}

pub fn cargo_project(tree: &Tree, folder: &str, command: &[String]) -> Option<Project> {
    if !tree.has(folder, "Cargo.toml") {
        return None;
    }
    let is_optimised = command
        .iter()
        .any(|word| word == "--release" || word.contains("release/"));
    let build = vec![Step::new(
        folder,
        if is_optimised {
            "cargo build --release"
        } else {
            "cargo build"
        },
    )];
    let mut project = Project {
        is_installed: true,
        needs_the_runner: true,
        ..Project::default()
    };
    // `cargo run` builds by itself, so only a job builds ahead.
    match command.first() {
        Some(program) if program == "cargo" => project.on_the_runner = build,
        _ => project.build = build,
    }
    Some(project)
}

/// The name of each program of a crate, or one `None` where cargo needs no name.
fn cargo_programs(tree: &Tree, folder: &str, manifest: &serde_json::Value) -> Vec<Option<String>> {
    let mut names: Vec<_> = items(&manifest["bin"])
        .filter_map(|program| program["name"].as_str())
        .collect();
    if names.is_empty() && tree.has(folder, "src/main.rs") {
        names.extend(manifest["package"]["name"].as_str());
    }
    names.extend(
        tree.within(folder)
            .filter_map(|file| file.strip_prefix("src/bin/")?.strip_suffix(".rs"))
            .filter(|name| !name.contains('/')),
    );
    names.sort_by_key(|name| by_likelihood(name));
    names.dedup();
    match names.len() {
        0 if folder != tree.root() || manifest.get("workspace").is_some() => Vec::new(),
        0 | 1 => vec![None],
        _ => names
            .into_iter()
            .map(|name| Some(name.to_owned()))
            .collect(),
    }
}

pub fn candidates(tree: &Tree) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for folder in tree.folders_with(tree.root(), "go.mod") {
        let module = tree.text(&folder, "go.mod");
        let Some(rank) = rank(
            tree,
            &folder,
            module.contains("mcp") || module.contains("modelcontextprotocol"),
        ) else {
            continue;
        };
        candidates.push(Candidate {
            rank,
            name: module
                .lines()
                .find_map(|line| line.strip_prefix("module "))
                .map(str::to_owned),
            project: go_project(tree, &folder, None),
            commands: go_programs(tree, &folder)
                .iter()
                .map(|program| words(&format!("go run {program}")))
                .collect(),
            folder,
        });
    }
    for folder in tree.folders_with(tree.root(), "Cargo.toml") {
        let manifest = tree.data(&folder, "Cargo.toml");
        let name = manifest["package"]["name"].as_str();
        let uses_a_library = keys(&manifest["dependencies"])
            .chain(name)
            .any(|name| name.contains("mcp"));
        let Some(rank) = rank(tree, &folder, uses_a_library) else {
            continue;
        };
        let command = |program: Option<String>| {
            words(&format!(
                "cargo run --quiet {}",
                program
                    .map(|name| format!("--bin {name}"))
                    .unwrap_or_default()
            ))
        };
        candidates.push(Candidate {
            rank,
            name: name.map(str::to_owned),
            project: cargo_project(tree, &folder, &words("cargo")),
            commands: cargo_programs(tree, &folder, &manifest)
                .into_iter()
                .map(command)
                .collect(),
            folder,
        });
    }
    candidates
}
