//! The ways in which clients write a variable, and where its value comes from.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use mcp_cost_core::error::UsageError;
use mcp_cost_core::secrets::STAND_IN;
use mcp_cost_core::text::phrases::quoted;
use mcp_cost_io::files;
use regex::{Captures, Regex};

use crate::settings::environment;

static WITHOUT_BRACES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$([A-Za-z_][A-Za-z0-9_]*)").expect("the pattern is valid"));
static OF_OPENCODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{(env|file):([^}]+)\}").expect("the pattern is valid"));

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    /// The client passes each text on as it is.
    Literal,
    /// `${NAME}`, `${NAME:-default}` and `${env:NAME}`.
    Braces,
    /// Those, and `$NAME`.
    Shell,
    /// `{env:NAME}` and `{file:PATH}`.
    OpenCode,
}

/// What the entries of one config can refer to.
#[derive(Clone)]
pub struct VariableSyntax {
    syntax: Syntax,
    /// Where a server starts, unless its entry says otherwise.
    workspace: PathBuf,
    /// The names that the client itself defines.
    defined: HashMap<String, String>,
    /// From a `.env` file that the client reads. Our own environment comes first.
    pub from_env_file: HashMap<String, String>,
}

impl VariableSyntax {
    pub fn new(syntax: Syntax, workspace: &Path) -> Self {
        let mut variables = Self {
            syntax,
            workspace: workspace.to_owned(),
            defined: HashMap::new(),
            from_env_file: HashMap::new(),
        };
        for name in ["workspaceFolder", "workspaceRoot", "CLAUDE_PROJECT_DIR"] {
            variables.define(name, workspace);
        }
        if let Some(name) = workspace.file_name() {
            variables.define("workspaceFolderBasename", name);
        }
        if let Some(home) = std::env::home_dir() {
            variables.define("userHome", home);
        }
        for name in ["pathSeparator", "/"] {
            variables.define(name, std::path::MAIN_SEPARATOR_STR);
        }
        variables
    }

    pub fn define(&mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) {
        let value = value.as_ref().to_string_lossy().into_owned();
        self.defined.insert(name.to_owned(), value);
    }
}

/// The replacing of variables in one entry.
pub struct Expansion<'a> {
    variables: &'a VariableSyntax,
    own_env: &'a [(String, String)],
    pub gave_a_dummy: bool,
    pub read_from_files: Vec<(String, String)>,
}

impl<'a> Expansion<'a> {
    pub fn new(variables: &'a VariableSyntax, own_env: &'a [(String, String)]) -> Self {
        Self {
            variables,
            own_env,
            gave_a_dummy: false,
            read_from_files: Vec::new(),
        }
    }

    pub fn workspace(&self) -> &'a Path {
        &self.variables.workspace
    }

    pub fn expand(&mut self, text: &str) -> Result<String, UsageError> {
        match self.variables.syntax {
            Syntax::Literal => Ok(text.to_owned()),
            Syntax::Braces => self.expand_braces(text),
            Syntax::Shell => {
                // One that is not set stays, since it may be meant for a shell.
                let braced = WITHOUT_BRACES.replace_all(text, |found: &Captures| {
                    match self.lookup(&found[1]) {
                        Some(_) => format!("${{{}}}", &found[1]),
                        None => found[0].to_owned(),
                    }
                });
                self.expand_braces(&braced)
            }
            Syntax::OpenCode => self.expand_opencode(text),
        }
    }

    /// Most servers list their tools with any key at all, so a missing value is no error here.
    pub fn expand_env(&mut self, text: &str) -> String {
        let is_unset = |name: &str| self.lookup(name).is_none();
        let lacks_a_value = match self.variables.syntax {
            Syntax::Literal | Syntax::Braces => false,
            Syntax::Shell => WITHOUT_BRACES
                .captures(text)
                .is_some_and(|found| &found[0] == text && is_unset(&found[1])),
            Syntax::OpenCode => OF_OPENCODE
                .captures_iter(text)
                .any(|found| &found[1] == "env" && is_unset(&found[2])),
        };
        match self.expand(text) {
            Ok(value) if !lacks_a_value && environment::unexpanded(&value).is_none() => value,
            _ => {
                self.gave_a_dummy = true;
                STAND_IN.to_owned()
            }
        }
    }

    fn lookup(&self, reference: &str) -> Option<String> {
        if let Some(name) = reference.strip_prefix("env:") {
            return environment::lookup(name);
        }
        let variables = self.variables;
        (variables.defined.get(reference).cloned())
            .or_else(|| environment::lookup(reference))
            .or_else(|| variables.from_env_file.get(reference).cloned())
    }

    fn expand_braces(&mut self, text: &str) -> Result<String, UsageError> {
        // Bridges such as mcp-remote take a header from the entry's own variables.
        let own = |name: &str| {
            let (_, value) = self.own_env.iter().find(|(own, _)| own == name)?;
            Some(environment::expand(value, |name| self.lookup(name)))
        };
        let expanded = environment::expand(text, |name| self.lookup(name).or_else(|| own(name)));
        for (name, value) in &self.variables.from_env_file {
            if text.contains(&format!("${{{name}")) && environment::lookup(name).is_none() {
                self.read_from_files.push((name.clone(), value.clone()));
            }
        }
        match environment::unexpanded(&expanded) {
            Some(reference) => Err(needs(&format!("${{{reference}}}"))),
            None => Ok(expanded),
        }
    }

    /// As in OpenCode, a variable that is not set is empty.
    fn expand_opencode(&mut self, text: &str) -> Result<String, UsageError> {
        let mut problem = None;
        let expanded = OF_OPENCODE.replace_all(text, |found: &Captures| {
            if &found[1] == "env" {
                return environment::lookup(&found[2]).unwrap_or_default();
            }
            let content = files::read_config(Path::new(&found[2]))
                .map_err(|error| problem = Some(error.into()))
                .unwrap_or_default();
            let name = format!("SECRET_FROM_FILE_{}", self.read_from_files.len() + 1);
            self.read_from_files.push((name, content.trim().to_owned()));
            content.trim().to_owned()
        });
        problem.map_or(Ok(expanded.into_owned()), Err)
    }
}

/// Makes the path of each `{file:PATH}` absolute. It is relative to its config, not to the project.
pub fn anchor_files(text: &str, folder: &Path, home: &Path) -> String {
    let anchored = OF_OPENCODE.replace_all(text, |found: &Captures| {
        let path = match found[2].strip_prefix("~/") {
            Some(rest) => home.join(rest),
            None => folder.join(&found[2]),
        };
        match &found[1] {
            "file" => format!("{{file:{}}}", path.display()),
            _ => found[0].to_owned(),
        }
    });
    anchored.into_owned()
}

fn needs(variable: &str) -> UsageError {
    UsageError::new(format!(
        "It needs {}, which has no value here. Set the variable, or give it a default.",
        quoted(variable)
    ))
}

pub fn read_env_file(path: &Path) -> Result<Vec<(String, String)>, UsageError> {
    let text = files::read_config(path)?;
    // The parser's own message would quote the line, and with it a secret.
    dotenvy::from_read_iter(text.as_bytes())
        .collect::<Result<_, _>>()
        .map_err(|_| {
            let name = quoted(&path.to_string_lossy());
            UsageError::new(format!("{name} has a line that is not `NAME=value`."))
        })
}
