//! What a project needs before its server can start, and the servers that it may hold.

use super::tree;
use super::versions::{Python, count_alike};

#[derive(Clone, Default)]
pub struct Project {
    /// Steps of the workflow that install the toolchain, as YAML.
    pub setup: Vec<String>,
    /// The same, for a toolchain that the action's container has but the runner lacks.
    pub setup_on_the_runner: Vec<String>,
    pub install: Vec<WorkflowStep>,
    /// Each is tried in turn if `install` fails.
    pub other_installs: Vec<WorkflowStep>,
    pub build: Vec<WorkflowStep>,
    /// Extra steps that only a CI job needs, since a developer's machine is already set up.
    pub on_the_runner: Vec<WorkflowStep>,
    pub is_installed: bool,
    /// The action's container does not have the toolchain, or has another version of it.
    pub needs_the_runner: bool,
    pub python: Option<Python>,
    /// `init` cannot try the steps of `on_the_runner`, and starting the server does not do their work.
    pub has_untried_steps: bool,
}

impl Project {
    /// Completes the steps for the command that works. `measured_python` is the minor version that
    /// ran it. It gives what the user should know.
    pub fn settle(
        &mut self,
        command: &[String],
        folder: &str,
        measured_python: Option<u64>,
    ) -> Vec<String> {
        let mut notes = Vec::new();
        // A job compiles ahead, so that the time does not count against the server's start.
        if command.first().is_some_and(|program| program == "go") {
            let compile = work_before_the_start(command);
            self.on_the_runner
                .extend(compile.map(|line| WorkflowStep::new(folder, line)));
        }
        if let Some(python) = &self.python {
            let minor = python.for_the_workflow(measured_python);
            self.needs_the_runner |= !python.is_the_containers(minor);
            // An exact patch release may not exist for the runner's Ubuntu.
            let step =
                format!("uses: actions/setup-python@v6\nwith:\n  python-version: '3.{minor}'");
            let steps = if self.needs_the_runner {
                &mut self.setup
            } else {
                &mut self.setup_on_the_runner
            };
            steps.insert(0, step);
            if let Some(measured) =
                measured_python.filter(|measured| !count_alike(*measured, minor))
            {
                notes.push(format!("The server was measured with Python 3.{measured}, but `.python-version` gives the workflow 3.{minor}. From 3.13 on, Python strips the indentation of docstrings, so the counts can differ. Install 3.{minor}, and run `mcp-cost init --force`."));
            }
        }
        if self.has_untried_steps {
            notes.push("The server ran in the environment that is active here, so the workflow's steps that install it were not tried. Check them.".to_owned());
        }
        notes
    }
}

/// The shell command that does what this one would install or compile before its server starts.
pub fn work_before_the_start(command: &[String]) -> Option<String> {
    let command: Vec<_> = command.iter().map(String::as_str).collect();
    let words = match command[..] {
        ["go", "run", program, ..] if !program.starts_with('-') => {
            vec!["go", "build", "-o", "/dev/null", program]
        }
        ["cargo", "run", "--quiet", ..] => vec!["cargo", "build"],
        ["uv", "run", "--extra", extra, ..] => vec!["uv", "sync", "--inexact", "--extra", extra],
        ["uv", "run", program, ..] if !program.starts_with('-') && !program.ends_with(".py") => {
            vec!["uv", "sync", "--inexact"]
        }
        ["npx", "--yes", tool @ ("tsx" | "wrangler"), ..] => {
            vec!["npx", "--yes", tool, "--version"]
        }
        _ => return None,
    };
    Some(shell_words::join(words))
}

/// A shell command, and its folder from the top.
#[derive(Clone)]
pub struct WorkflowStep {
    pub folder: String,
    pub command: String,
}

/// How sure it is that a package is a server. Only the surest rank that has a working one is used.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// It says that it is one, or it uses an MCP library and installs a program.
    Sure,
    /// It uses an MCP library and can be started.
    Likely,
    /// It is the project in the folder where the search began.
    Possible,
}

#[derive(Clone)]
pub struct ServerCandidate {
    pub rank: Rank,
    pub name: Option<String>,
    /// Its package's folder, in which it starts.
    pub folder: String,
    /// `None` if it is not known how to build it.
    pub project: Option<Project>,
    pub command: Vec<String>,
}

impl ServerCandidate {
    /// The same with `mcp<2`. `None` if that would change an environment of the user's own.
    pub fn with_the_older_python_sdk(&self) -> Option<Self> {
        let mut pinned = self.clone();
        if self.command.starts_with(&words("uv run")) {
            pinned.command.splice(2..2, words("--with mcp<2"));
        } else {
            let project = pinned
                .project
                .as_mut()
                .filter(|project| !project.is_installed)?;
            let install = project
                .install
                .last_mut()
                .filter(|step| step.command.contains("pip install"))?;
            install.command += " 'mcp<2'";
        }
        Some(pinned)
    }
}

impl WorkflowStep {
    pub fn new(folder: &str, command: impl Into<String>) -> Self {
        Self {
            folder: folder.to_owned(),
            command: command.into(),
        }
    }
}

/// The steps as lines for a shell that starts in `folder`. `None` if there are none.
pub fn script(steps: &[WorkflowStep], folder: &str) -> Option<String> {
    let line = |step: &WorkflowStep| {
        let way = tree::relative(folder, &step.folder);
        match (way.as_str(), steps.len()) {
            (".", _) => step.command.clone(),
            (_, 1) => format!("cd {} && {}", shell_words::quote(&way), step.command),
            _ => format!("(cd {} && {})", shell_words::quote(&way), step.command),
        }
    };
    let lines: Vec<_> = steps.iter().map(line).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

pub fn words(line: &str) -> Vec<String> {
    shell_words::split(line).unwrap_or_default()
}
