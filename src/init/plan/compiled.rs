//! Servers in Go and Cargo projects.

use indexmap::IndexMap;

use super::evidence::{ServerProgram, server_among};
use super::project::{Project, Rank, ServerCandidate, WorkflowStep, words};
use super::tree::{self, Tree, items, join, keys};
use super::yaml_text::scalar;

fn rank(tree: &Tree, folder: &str, uses_a_library: bool) -> Option<Rank> {
    if uses_a_library {
        Some(Rank::Sure)
    } else {
        (folder == tree.root()).then_some(Rank::Possible)
    }
}

/// The command of the module's server, as `go run FOLDER`.
fn go_server(tree: &Tree, folder: &str) -> Option<Vec<String>> {
    let mut programs = Vec::new();
    for file in tree
        .within(folder)
        .filter(|file| file.ends_with(".go") && !file.ends_with("_test.go"))
    {
        let (package, name) = file.rsplit_once('/').unwrap_or((".", file));
        let may_be_a_program = name == "main.go" || package == "." || package.starts_with("cmd/");
        if may_be_a_program && tree.text(folder, file).contains("\nfunc main(") {
            let path = if package == "." {
                package.to_owned()
            } else {
                format!("./{package}")
            };
            programs.push(ServerProgram {
                command: words(&format!("go run {path}")),
                file: file.to_owned(),
                names: package
                    .strip_prefix("cmd/")
                    .map(str::to_owned)
                    .into_iter()
                    .collect(),
                order: 0,
            });
        }
    }
    server_among(tree, folder, &programs, None)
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
            go_server(tree, folder).map_or(".".to_owned(), |mut command| command.remove(2))
        };
        let output = tree::relative(folder, binary);
        project.build.push(WorkflowStep::new(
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
    let build = vec![WorkflowStep::new(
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

fn cargo_programs(tree: &Tree, folder: &str, manifest: &serde_json::Value) -> Vec<ServerProgram> {
    let mut files = IndexMap::new();
    for file in tree.within(folder) {
        let in_bin = file
            .strip_prefix("src/bin/")
            .and_then(|name| name.strip_suffix("/main.rs").or(name.strip_suffix(".rs")));
        match in_bin {
            Some(name) if !name.contains('/') => files.insert(file, name),
            _ if file == "src/main.rs" => files.insert(
                file,
                manifest["package"]["name"].as_str().unwrap_or_default(),
            ),
            _ => None,
        };
    }
    for program in items(&manifest["bin"]) {
        if let (Some(file), Some(name)) = (program["path"].as_str(), program["name"].as_str()) {
            files.insert(file, name);
        }
    }
    let program = |(file, name): (&&str, &&str)| ServerProgram {
        command: match files.len() {
            1 => words("cargo run --quiet --"),
            _ => words(&format!("cargo run --quiet --bin {name} --")),
        },
        file: join(".", file),
        names: vec![name.to_string()],
        order: 0,
    };
    files.iter().map(program).collect()
}

pub fn candidates(tree: &Tree) -> Vec<ServerCandidate> {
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
        let Some(command) = go_server(tree, &folder) else {
            continue;
        };
        candidates.push(ServerCandidate {
            rank,
            name: module
                .lines()
                .find_map(|line| line.strip_prefix("module "))
                .map(str::to_owned),
            project: go_project(tree, &folder, None),
            command,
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
        let Some(mut command) = server_among(
            tree,
            &folder,
            &cargo_programs(tree, &folder, &manifest),
            None,
        ) else {
            continue;
        };
        command.pop_if(|last| last == "--");
        candidates.push(ServerCandidate {
            rank,
            name: name.map(str::to_owned),
            project: cargo_project(tree, &folder, &words("cargo")),
            command,
            folder,
        });
    }
    candidates
}
