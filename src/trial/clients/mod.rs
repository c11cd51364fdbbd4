//! A client as a program on the user's machine: how it is run for one request with one server and
//! no tool of its own, and how its output is read.

mod claude_code;
mod codex;
mod gemini_cli;
mod opencode;
mod opencode_2;

use mcp_cost_core::clients::Client;
use serde_json::{Value, json};

/// A run is stopped after this many requests to the model.
pub const MOST_TURNS: i64 = 8;

pub struct Program {
    pub command: &'static str,
    /// A sentence for a user who is logged out.
    pub how_to_log_in: &'static str,
    /// The keys of the user's settings that say how to reach a model. A run ignores all others.
    pub login_keys: &'static [&'static str],
    /// The files in the user's folder for this client that hold a login. A client that is given a
    /// home of its own finds links to them in `HOME_FOLDER`, so a renewed login reaches the user.
    pub login_files: &'static [&'static str],
    /// False if its output does not say which model it took.
    pub names_its_model: bool,
    pub start: fn(&RunSetup) -> Start,
    /// From its standard output and its standard error, which may both be unfinished.
    pub read: fn(&str, &str) -> Transcript,
}

/// The clients that a trial can run.
pub const PROGRAMS: [(Client, &Program); 5] = [
    (Client::ClaudeCode, &claude_code::PROGRAM),
    (Client::Codex, &codex::PROGRAM),
    (Client::GeminiCli, &gemini_cli::PROGRAM),
    (Client::Opencode, &opencode::PROGRAM),
    (Client::Opencode2, &opencode_2::PROGRAM),
];

pub struct RunSetup<'a> {
    /// From `server_name`.
    pub server: &'a str,
    /// The program that serves it, and its arguments.
    pub command: &'a str,
    pub arguments: &'a [String],
    pub model: Option<&'a str>,
    pub ask: &'a str,
    /// The path of the run's own folder. The client starts in `WORKING_FOLDER` within it.
    pub folder: &'a str,
    /// An object with those of the `login_keys` that the user has set.
    pub login: &'a Value,
}

pub const WORKING_FOLDER: &str = "work";
/// For a client that would otherwise read the user's instructions, skills and switches.
pub const HOME_FOLDER: &str = "home";

/// The request goes to standard input, where it cannot be taken for a flag.
#[derive(Default)]
pub struct Start {
    pub arguments: Vec<String>,
    pub variables: Vec<(&'static str, String)>,
    /// By their paths within the run's folder.
    pub files: Vec<(String, String)>,
    /// The links to make: a path within the run's folder, and its target.
    pub links: Vec<(String, String)>,
}

/// What a client says of a run. `None` is what it does not say.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transcript {
    pub models: Vec<String>,
    pub searches: Option<Vec<String>>,
    /// The tools that the model asked for, by the client's names. A client may refuse a call itself.
    pub attempts: Vec<String>,
    /// Requests to the model.
    pub turns: Option<i64>,
    /// With those that were read from a cache or written to one.
    pub input_tokens: Option<i64>,
    /// With the model's reasoning.
    pub output_tokens: Option<i64>,
    pub failure: Option<String>,
    /// The client ended the run at `MOST_TURNS`, which is no failure of its own.
    pub ran_out_of_turns: bool,
}

impl RunSetup<'_> {
    /// The server in the form that most clients read.
    pub fn mcp_servers(&self) -> Value {
        json!({"mcpServers": {self.server: {"command": self.command, "args": self.arguments}}})
    }

    pub fn path(&self, file: &str) -> String {
        format!("{}/{file}", self.folder)
    }
}

impl Start {
    /// With the flags in `line`, and the model if one is chosen.
    pub(super) fn new(line: &str, setup: &RunSetup) -> Self {
        let model = setup.model.map(|model| format!("--model={model}"));
        Self {
            arguments: line
                .split_whitespace()
                .map(str::to_owned)
                .chain(model)
                .collect(),
            ..Self::default()
        }
    }

    pub(super) fn add(&mut self, flag: &str, value: impl ToString) {
        self.arguments.extend([flag.to_owned(), value.to_string()]);
    }

    /// Gives the file's path.
    pub fn write(&mut self, file: &str, text: impl ToString, setup: &RunSetup) -> String {
        self.files.push((file.to_owned(), text.to_string()));
        setup.path(file)
    }
}

/// The name under which a server is configured for a run. Claude Code reads `__` as the end of a
/// name. It and OpenCode 2 keep some names for tools of their own.
pub fn server_name(name: &str) -> String {
    const RESERVED: [&str; 6] = [
        "workspace",
        "claude-in-chrome",
        "computer-use",
        "ide",
        "opencode",
        "browser",
    ];
    let portable = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
    let words = portable.split('_').filter(|word| !word.is_empty());
    match Vec::from_iter(words).join("_") {
        name if name.is_empty() || RESERVED.contains(&name.as_str()) => format!("{name}1"),
        name => name,
    }
}

/// Adds a leading space where an agent would read the request as a flag, a command or a file.
pub fn as_plain_text(ask: &str) -> String {
    if ask.starts_with(['-', '/', '!', '@']) {
        format!(" {ask}")
    } else {
        ask.to_owned()
    }
}

/// The lines of an output that are JSON.
pub(super) fn events(output: &str) -> Vec<Value> {
    output.lines().flat_map(serde_json::from_str).collect()
}

pub(super) fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

/// The sum of the figures at these pointers in all of the values. Only the first one is required.
pub(super) fn total(values: &[&Value], pointers: &[&str]) -> Option<i64> {
    let mut total = None;
    for value in values {
        let figure = |pointer: &&str| value.pointer(pointer)?.as_i64();
        figure(pointers.first()?)?;
        total = pointers
            .iter()
            .filter_map(figure)
            .try_fold(total.unwrap_or(0), i64::checked_add);
    }
    total
}
