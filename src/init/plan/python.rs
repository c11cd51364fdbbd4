//! Servers in Python projects, of uv, poetry or pip.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::evidence::{ServerProgram, server_among};
use super::imports::python_files;
use super::project::{Project, Rank, ServerCandidate, WorkflowStep, words};
use super::tree::{self, Tree, join, keys, strings};
use super::versions::{Python, allows_a_python_without_mcp};

const MANIFEST: &str = "pyproject.toml";
const REQUIREMENTS: &str = "requirements.txt";
const SETUP_UV: &str = "uses: astral-sh/setup-uv@v7";

/// As `setup.py` writes one: `"shop = shop.cli:main"`.
static CONSOLE_SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"["']([\w.-]+) *= *([\w.]+:[\w.]+)["']"#).expect("the pattern is valid")
});

#[derive(Clone, Copy, PartialEq)]
enum PythonManager {
    Uv,
    Poetry,
    Pip,
}

struct PythonPackage<'a> {
    tree: &'a Tree,
    folder: &'a str,
    manifest: Value,
    manager: PythonManager,
}

fn is_a_library(requirement: &str) -> bool {
    let name = requirement
        .trim()
        .split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_')
        .next()
        .unwrap_or_default();
    ["mcp", "fastmcp", "fastapi-mcp", "fastapi_mcp"].contains(&name.to_lowercase().as_str())
}

/// uv signs the environments that it makes.
fn has_a_venv_of_pip(tree: &Tree, folder: &str) -> bool {
    [".venv/pyvenv.cfg", "venv/pyvenv.cfg"]
        .into_iter()
        .any(|file| {
            let settings = tree.text(folder, file);
            !settings.is_empty() && !settings.lines().any(|line| line.starts_with("uv ="))
        })
}

impl<'a> PythonPackage<'a> {
    fn at(tree: &'a Tree, folder: &'a str) -> Option<Self> {
        let manifest = tree.data(folder, MANIFEST);
        let has_manifest = tree.has(folder, MANIFEST);
        let is_for_pip = tree.has(folder, REQUIREMENTS) || tree.has(folder, "setup.py");
        let is_poetrys =
            manifest["tool"].get("poetry").is_some() && manifest.get("project").is_none();
        let manager = if tree.has(folder, "uv.lock") && !is_poetrys {
            PythonManager::Uv
        } else if is_poetrys || tree.has(folder, "poetry.lock") {
            PythonManager::Poetry
        } else if has_manifest
            && (has_a_venv_of_pip(tree, folder) || allows_a_python_without_mcp(&manifest))
        {
            PythonManager::Pip
        } else if has_manifest
            && (!is_for_pip
                || strings(&manifest["project"]["dependencies"])
                    .next()
                    .is_some())
        {
            PythonManager::Uv
        } else if is_for_pip {
            PythonManager::Pip
        } else {
            return None;
        };
        Some(Self {
            tree,
            folder,
            manifest,
            manager,
        })
    }

    fn needs_a_library(&self) -> bool {
        let requirements = self.tree.text(self.folder, REQUIREMENTS);
        let poetrys = keys(&self.manifest["tool"]["poetry"]["dependencies"]);
        strings(&self.manifest["project"]["dependencies"])
            .chain(poetrys)
            .chain(requirements.lines())
            .any(is_a_library)
    }

    /// The extra that brings the MCP library, in a project that does without it otherwise.
    fn extra(&self) -> Option<&str> {
        if self.needs_a_library() {
            return None;
        }
        let extras = &self.manifest["project"]["optional-dependencies"];
        let mut with_library: Vec<_> = keys(extras)
            .filter(|extra| strings(&extras[extra]).any(is_a_library))
            .collect();
        with_library.sort_by_key(|extra| (!extra.contains("mcp"), extra.len()));
        with_library.first().copied()
    }

    fn extra_flag(&self) -> String {
        self.extra()
            .map(|extra| format!(" --extra {}", shell_words::quote(extra)))
            .unwrap_or_default()
    }

    fn python(&self, version_command: &str) -> Option<Python> {
        Some(Python::detect(
            self.tree,
            self.folder,
            words(version_command),
        ))
    }

    fn step(&self, command: impl Into<String>) -> WorkflowStep {
        WorkflowStep::new(self.folder, command)
    }

    fn pip_arguments(&self) -> String {
        let requirements = self.tree.text(self.folder, REQUIREMENTS);
        // pip refuses to build several loose modules, and their requirements are all that they need.
        let are_loose_modules = self.manifest.get("build-system").is_none()
            && self.manifest["project"].get("scripts").is_none()
            && requirements.lines().any(is_a_library)
            && !self
                .tree
                .within(self.folder)
                .any(|file| file.starts_with("src/"));
        let is_a_package = self.tree.has(self.folder, "setup.py")
            || (!are_loose_modules
                && (self.manager != PythonManager::Pip || self.manifest.get("project").is_some()));
        let package = self
            .extra()
            .map_or("-e .".to_owned(), |extra| format!("-e '.[{extra}]'"));
        match (self.tree.has(self.folder, REQUIREMENTS), is_a_package) {
            (true, true) => format!("-r {REQUIREMENTS} {package}"),
            (true, false) => format!("-r {REQUIREMENTS}"),
            (false, _) => package,
        }
    }

    /// For a server that `uv run` starts.
    fn under_uv(&self) -> Project {
        let mut project = Project {
            is_installed: true,
            python: self.python("uv python find --show-version"),
            ..Project::default()
        };
        project.setup_on_the_runner.push(SETUP_UV.to_owned());
        if self.manager == PythonManager::Uv {
            project
                .on_the_runner
                .push(self.step(format!("uv sync{}", self.extra_flag())));
        } else {
            // `uv run` installs only what a `pyproject.toml` lists, but it uses an environment that it finds.
            project.install = vec![
                self.step("uv venv --allow-existing"),
                self.step(format!("uv pip install {}", self.pip_arguments())),
            ];
            project.is_installed = self.tree.exists(self.folder, ".venv");
            project.needs_the_runner = true;
        }
        project
    }

    fn under_poetry(&self) -> Project {
        let extras = self
            .extra()
            .map(|extra| format!(" --extras {extra}"))
            .unwrap_or_default();
        Project {
            setup: vec!["run: pipx install poetry".to_owned()],
            python: self.python("poetry run python --version"),
            install: vec![self.step(format!("poetry install{extras}"))],
            needs_the_runner: true,
            ..Project::default()
        }
    }

    /// For a server that is started from a virtual environment, whose path is from the top.
    fn in_environment(&self, path: &str, uses_uv: bool) -> Project {
        let way = tree::relative(self.folder, path);
        let environment = shell_words::quote(&way);
        let mut project = Project {
            python: self.python(&format!("{environment}/bin/python --version")),
            is_installed: self.tree.exists(".", path),
            needs_the_runner: true,
            ..Project::default()
        };
        if uses_uv {
            let place = if way == ".venv" {
                String::new()
            } else {
                format!("UV_PROJECT_ENVIRONMENT=\"$PWD\"/{environment} ")
            };
            project.setup.push(SETUP_UV.to_owned());
            project.install = vec![self.step(format!("{place}uv sync{}", self.extra_flag()))];
        } else {
            project.install = vec![
                self.step(format!("python3 -m venv {environment}")),
                self.step(format!(
                    "{environment}/bin/pip install {}",
                    self.pip_arguments()
                )),
            ];
        }
        project
    }

    /// For a program that is found on `PATH`, in an environment that the developer has activated.
    fn on_the_path(&self) -> Project {
        let mut project = self.in_environment(
            &join(self.folder, ".venv"),
            self.manager == PythonManager::Uv,
        );
        project.on_the_runner = std::mem::take(&mut project.install);
        project
            .on_the_runner
            .push(self.step(r#"echo "$PWD/.venv/bin" >> "$GITHUB_PATH""#));
        Project {
            is_installed: true,
            has_untried_steps: true,
            python: self.python("python3 --version"),
            ..project
        }
    }

    /// How to prepare the project with what is installed here, and the text that goes before the
    /// name of one of its programs.
    fn as_found(&self) -> (Project, String) {
        match self.manager {
            PythonManager::Uv if self.tree.machine.has_program("uv") => {
                (self.under_uv(), format!("uv run{} ", self.extra_flag()))
            }
            PythonManager::Poetry if self.tree.machine.has_program("poetry") => {
                (self.under_poetry(), "poetry run ".to_owned())
            }
            _ => {
                let has_a_plain_venv = self.tree.exists(self.folder, "venv/pyvenv.cfg");
                let name = if has_a_plain_venv { "venv" } else { ".venv" };
                (
                    self.in_environment(&join(self.folder, name), false),
                    format!("{name}/bin/"),
                )
            }
        }
    }

    /// The programs that it installs. `before` goes before the name of each.
    fn scripts(&self, before: &str, package_name: Option<&str>) -> Vec<ServerProgram> {
        let tables = [
            &self.manifest["project"]["scripts"],
            &self.manifest["tool"]["poetry"]["scripts"],
        ];
        let in_the_manifest = tables.into_iter().filter_map(Value::as_object).flatten();
        let in_the_manifest = in_the_manifest
            .map(|(name, target)| (name.as_str(), target.as_str().unwrap_or_default()));
        let setup = self.tree.text(self.folder, "setup.py");
        let in_setup = CONSOLE_SCRIPT.captures_iter(&setup).map(|script| {
            let (_, [name, target]) = script.extract();
            (name, target)
        });
        let scripts: Vec<_> = in_the_manifest.chain(in_setup).collect();
        let mut programs = Vec::new();
        for &(name, target) in &scripts {
            let module = target.split(':').next();
            let files = python_files(module.unwrap_or_default());
            let mut files = ["src", "."]
                .into_iter()
                .flat_map(|root| files.iter().map(move |file| join(root, file)));
            let is_the_packages = scripts.len() == 1;
            programs.push(ServerProgram {
                command: words(&format!("{before}{name}")),
                file: files
                    .find(|file| self.tree.has(self.folder, file))
                    .unwrap_or_default(),
                names: [name]
                    .into_iter()
                    .chain(package_name.filter(|_| is_the_packages))
                    .map(str::to_owned)
                    .collect(),
                order: 0,
            });
        }
        programs
    }
}

/// Each way to start a folder that needs no script: a module that can be run, or a file.
fn modules_and_files(tree: &Tree, folder: &str, before: &str) -> Vec<ServerProgram> {
    let mut programs = Vec::new();
    for file in tree.within(folder).filter(|file| file.ends_with(".py")) {
        let (line, module) = match file.trim_start_matches("src/").split_once('/') {
            None => (format!("python {file}"), None),
            Some((package, "__main__.py")) => {
                (format!("python -m {package}"), Some(package.to_owned()))
            }
            Some((package, "server.py")) => (
                format!("python -m {package}.server"),
                Some(format!("{package}.server")),
            ),
            Some(_) => continue,
        };
        let source = tree.text(folder, file);
        let runs_itself = file.ends_with("__main__.py")
            || source.contains("__main__")
            || source.contains(".run(");
        // A file that only defines its server is started by the library's own program.
        let (line, order) = if !runs_itself && source.contains("from fastmcp") {
            (format!("fastmcp run {file}"), 2)
        } else if !runs_itself && source.contains("from mcp.server") {
            (format!("mcp run {file}"), 2)
        } else {
            (line, 1)
        };
        programs.push(ServerProgram {
            command: words(&format!("{before}{line}")),
            file: file.to_owned(),
            names: module.into_iter().collect(),
            order,
        });
    }
    programs
}

/// The project in `folder`, for a server that `program` starts in `start_folder`.
pub fn project(tree: &Tree, folder: &str, program: &str, start_folder: &str) -> Option<Project> {
    let package = PythonPackage::at(tree, folder)?;
    Some(match (program, program.split_once("/bin/")) {
        ("uv" | "uvx", _) => package.under_uv(),
        ("poetry", _) => package.under_poetry(),
        (_, Some((environment, _))) => package.in_environment(
            &join(start_folder, environment),
            package.manager == PythonManager::Uv,
        ),
        _ => package.on_the_path(),
    })
}

/// `declared` are the names of the packages that a `server.json` lists.
pub fn candidates(tree: &Tree, declared: &[String]) -> Vec<ServerCandidate> {
    let mut folders = std::collections::BTreeSet::new();
    for file in [MANIFEST, REQUIREMENTS, "setup.py"] {
        folders.extend(tree.folders_with(tree.root(), file));
    }
    let mut candidates = Vec::new();
    for folder in &folders {
        let Some(package) = PythonPackage::at(tree, folder) else {
            continue;
        };
        let name = package.manifest["project"]["name"]
            .as_str()
            .or(package.manifest["tool"]["poetry"]["name"].as_str());
        let uses_a_library = package.needs_a_library() || package.extra().is_some();
        let (mut project, before) = package.as_found();
        let scripts = package.scripts(&before, name);
        let is_declared = name.is_some_and(|name| declared.iter().any(|declared| declared == name));
        let rank = if is_declared || (uses_a_library && !scripts.is_empty()) {
            Rank::Sure
        } else if uses_a_library || !scripts.is_empty() {
            Rank::Likely
        } else if folder == tree.root() {
            Rank::Possible
        } else {
            continue;
        };
        let programs = [scripts, modules_and_files(tree, folder, &before)].concat();
        let Some(command) = server_among(tree, folder, &programs, name.filter(|_| is_declared))
        else {
            continue;
        };
        // An environment may have the requirements, and not yet the package's own program.
        if command[0].contains("venv/bin/") {
            let on_windows = format!("{}.exe", command[0].replace("/bin/", "/Scripts/"));
            project.is_installed =
                tree.exists(folder, &command[0]) || tree.exists(folder, &on_windows);
        }
        candidates.push(ServerCandidate {
            rank,
            name: name.map(str::to_owned),
            folder: folder.clone(),
            project: Some(project),
            command,
        });
    }
    if !folders.contains(tree.root()) {
        candidates.extend(lone_file(tree));
    }
    candidates
}

/// A file with no project around it. It may list its dependencies in its own header.
fn lone_file(tree: &Tree) -> Option<ServerCandidate> {
    let folder = tree.root();
    let mut programs = modules_and_files(tree, folder, "");
    programs.retain(|program| program.command == ["python", &program.file]);
    let command = server_among(tree, folder, &programs, None)?;
    let file = &command[1];
    let (program, project) = if tree.text(folder, file).contains("# /// script") {
        (
            "uv run",
            Some(Project {
                setup_on_the_runner: vec![SETUP_UV.to_owned()],
                python: Some(Python::detect(
                    tree,
                    folder,
                    words(&format!("uv python find --script {file} --show-version")),
                )),
                is_installed: true,
                ..Project::default()
            }),
        )
    } else {
        ("python3", None)
    };
    Some(ServerCandidate {
        rank: Rank::Likely,
        name: None,
        folder: folder.to_owned(),
        project,
        command: [&words(program), &command[1..]].concat(),
    })
}
