//! How a config says to reach a server, and the launch that it stands for.

use std::path::Path;

use mcp_cost_core::error::UsageError;
use serde_json::Value as Json;

use super::document::{pairs, texts};
use super::variables::{Expansion, read_env_file};
use crate::settings::raw_value::Value;
use crate::settings::values::{CommandLine, Headers, Variables, WebUrl};
use crate::settings::{Launch, Settings};

/// Each text is as it was written, with its variables still in it.
#[derive(PartialEq)]
pub struct WrittenLaunch {
    pub command: Vec<String>,
    pub directory: Option<String>,
    pub env: Vec<(String, String)>,
    pub env_file: Option<String>,
    pub url: Option<String>,
    pub headers: Vec<(String, String)>,
}

impl WrittenLaunch {
    pub fn from_entry(entry: &Json) -> Self {
        // Cline may nest all of this under `transport`.
        let entry = if entry["transport"].is_object()
            && entry["command"].is_null()
            && entry["url"].is_null()
        {
            &entry["transport"]
        } else {
            entry
        };
        let text = |key: &str| entry[key].as_str().map(str::to_owned);
        Self {
            command: match text("command").filter(|program| !program.is_empty()) {
                Some(program) => [vec![program], texts(&entry["args"])].concat(),
                None => Vec::new(),
            },
            directory: text("cwd"),
            env: pairs(&entry["env"]),
            env_file: text("envFile"),
            url: text("url").or_else(|| text("serverUrl")),
            headers: pairs(&entry["headers"]),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.command.is_empty() && self.url.is_none()
    }

    pub fn expanded(&self, expansion: &mut Expansion) -> Result<Launch, UsageError> {
        let mut launch = Launch::from(&Settings::default());
        let mut env = Vec::new();
        if !self.command.is_empty() {
            let workspace = expansion.workspace();
            launch.command = self.words(expansion)?;
            let directory = expansion.expand(self.directory.as_deref().unwrap_or("."))?;
            launch.working_directory = workspace.join(directory).to_string_lossy().into_owned();
            if let Some(file) = &self.env_file {
                env = read_env_file(&workspace.join(expansion.expand(file)?))?;
            }
            for (name, value) in &self.env {
                env.push((name.clone(), expansion.expand_env(value)));
            }
        } else if let Some(url) = &self.url {
            let mut headers = Vec::new();
            for (name, value) in &self.headers {
                headers.push((name.clone(), expansion.expand(value)?));
            }
            let headers = Headers::checked(headers);
            launch.headers = headers
                .map_err(|problem| problem.into_error_about("Its `headers`"))?
                .0;
            let url = WebUrl::from_text(expansion.expand(url)?.trim());
            launch.url = Some(
                url.map_err(|problem| problem.into_error_about("Its `url`"))?
                    .0,
            );
        } else {
            return Err(UsageError::new(
                "Its entry has neither `command` nor `url`.",
            ));
        }
        // Every output masks the values of `env`, and a value that came from a file needs that too.
        let env = Variables::checked([expansion.read_from_files.clone(), env].concat());
        launch.env = env
            .map_err(|problem| problem.into_error_about("Its `env`"))?
            .0;
        Ok(launch)
    }

    fn words(&self, expansion: &mut Expansion) -> Result<Vec<String>, UsageError> {
        let words: Vec<_> = self
            .command
            .iter()
            .map(|word| expansion.expand(word))
            .collect::<Result<_, _>>()?;
        let mut words = match without_cmd(&words) {
            // Cursor lets the whole line stand in `command`.
            [line] if !Path::new(line).exists() => CommandLine::from_text(line)
                .map(|words| words.0)
                .map_err(|problem| problem.into_error_about("Its `command`"))?,
            words => words.to_vec(),
        };
        if let Some(program) = words.first_mut() {
            *program = without_windows_ending(program).to_owned();
        }
        Ok(words)
    }
}

/// On Windows a client cannot start `npx` itself, so shared configs often open with `cmd /c`.
fn without_cmd(words: &[String]) -> &[String] {
    let is_cmd = |program: &String| {
        let name = program
            .rsplit('\\')
            .next()
            .unwrap_or(program)
            .to_lowercase();
        without_windows_ending(&name) == "cmd"
    };
    let switch = words
        .iter()
        .position(|word| word.eq_ignore_ascii_case("/c"));
    match switch {
        Some(switch) if is_cmd(&words[0]) && switch + 1 < words.len() => &words[switch + 1..],
        _ => words,
    }
}

/// `npx.cmd` is `npx` here. A path keeps its ending, since it names one file.
fn without_windows_ending(program: &str) -> &str {
    match program.rsplit_once('.') {
        Some((name, "cmd" | "exe")) if !program.contains(['/', '\\']) => name,
        _ => program,
    }
}
