//! Settings from the command line and from the action's inputs.

use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches, Command};
use mcp_cost_core::error::UsageError;
use mcp_cost_core::text::phrases::quoted;
use mcp_cost_io::console;
use merge::Merge;
use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde::de::value::{Error, MapDeserializer};

use super::catalog::Setting;
use super::declaration::Scope;
use super::raw_value::{THE_SETTING, Value, ValueShape};
use super::values::{CommandLine, may_be_milliseconds};
use super::{Settings, catalog};

/// The id of the words after `--`.
const WORDS: &str = "words";

fn list_for_command(name: &str) -> impl Iterator<Item = &'static Setting> {
    catalog::all().filter(move |setting| setting.is_a_flag_of(name))
}

pub fn takes_a_server(command: &str) -> bool {
    list_for_command(command).any(|setting| setting.name == "command")
}

/// Gives a subcommand the flags of its settings.
pub fn add_to(command: Command) -> Command {
    let name = command.get_name().to_owned();
    // Before a file's name, `--docker FILE` must not take the file for its value.
    let has_operands = command.get_positionals().next().is_some();
    let command = command.args(list_for_command(&name).map(|setting| flag(setting, has_operands)));
    if !takes_a_server(&name) {
        return command;
    }
    let words = Arg::new(WORDS)
        .last(true)
        .num_args(1..)
        .value_name("COMMAND")
        .conflicts_with("command")
        .help_heading("Arguments")
        .help("The command that starts the server");
    command.arg(words)
}

fn flag(setting: &'static Setting, has_operands: bool) -> Arg {
    let help = setting.help();
    let first_sentence = help.split(". ").next().unwrap_or(help);
    let default = setting
        .default_text()
        .map(|default| format!(" [default: {}]", default.replace('`', "")))
        .unwrap_or_default();
    let flag = Arg::new(&setting.name)
        .help(first_sentence.trim_end_matches('.').to_owned())
        .long_help(format!("{help}{default}"))
        .help_heading(&setting.group)
        .allow_negative_numbers(true)
        .value_name(&setting.placeholder);
    let flag = match setting.name.as_str() {
        "headers" => flag.long("header"),
        name => flag.long(name),
    };
    match setting.shape {
        ValueShape::Single | ValueShape::Compound => flag,
        ValueShape::Switch => flag
            .num_args(0..=1)
            .default_missing_value("true")
            .require_equals(has_operands),
        ValueShape::Collection => flag.action(ArgAction::Append),
    }
}

/// The settings that have only this one, read from a text or a list of texts. An error calls it
/// `called`.
pub(super) fn only<'de>(
    name: &str,
    value: impl IntoDeserializer<'de, Error>,
    called: &str,
) -> Result<Settings, UsageError> {
    Settings::deserialize(MapDeserializer::new([(name, value)].into_iter()))
        .map_err(|error| UsageError::new(format!("{error}.").replacen(THE_SETTING, called, 1)))
}

/// The settings that were given to a command as flags.
pub fn given(command: &str, matches: &ArgMatches) -> Result<Settings, UsageError> {
    let mut given = Settings::default();
    for Setting { name, shape, .. } in list_for_command(command) {
        let Some(texts) = matches.get_many::<String>(name) else {
            continue;
        };
        let mut texts: Vec<_> = texts.cloned().collect();
        // mcp-context-cost has this flag, in milliseconds.
        if command == "measure" && name == "timeout" && may_be_milliseconds(&texts[0]) {
            texts[0] += "ms";
        }
        let called = format!("`--{name}`");
        given.merge(match shape {
            ValueShape::Collection => only(name, texts, &called)?,
            _ => only(name, texts.concat(), &called)?,
        });
    }
    if let Ok(Some(words)) = matches.try_get_many::<String>(WORDS) {
        given.command = command_of(words.cloned().collect())?.into();
    }
    Ok(given)
}

/// The server's command, from the words after `--`.
fn command_of(words: Vec<String>) -> Result<CommandLine, UsageError> {
    if let Some(flag) = words.iter().find(|word| is_a_flag_of_the_gate(word)) {
        console::warn(&format!(
            "{} stands after `--`, so it goes to the server. If it is meant for mcp-cost, put it first.",
            quoted(flag)
        ));
    }
    match &words[..] {
        [line] if line.contains(' ') && !Path::new(line).exists() => {
            CommandLine::from_text(line.trim())
                .map_err(|problem| problem.into_error_about("The command"))
        }
        _ => Ok(CommandLine(words)),
    }
}

fn is_a_flag_of_the_gate(word: &str) -> bool {
    word.strip_prefix("--")
        .and_then(|flag| catalog::find(flag.split('=').next()?))
        .is_some_and(Setting::is_about_the_gate)
}

/// The action's inputs. The runner sets each declared one, to nothing if it was left out.
pub fn inputs() -> Result<Settings, UsageError> {
    let mut given = Settings::default();
    for (variable, text) in std::env::vars_os() {
        let (variable, text) = (variable.to_string_lossy(), text.to_string_lossy());
        let Some(name) = variable.strip_prefix("INPUT_").map(str::to_lowercase) else {
            continue;
        };
        match catalog::find(&name).map(|setting| setting.place) {
            _ if text.trim().is_empty() => {}
            Some(Scope::ConfigOnly) => {
                return Err(UsageError::new(format!(
                    "`{name}` is not an input. Put it in the config."
                )));
            }
            Some(_) => given.merge(only(&name, text, &format!("The input `{name}`"))?),
            None if is_meant_for_us(&name) => {
                let problem = catalog::unknown(&name, &[]);
                return Err(UsageError::new(format!("The input {problem}.")));
            }
            None => {}
        }
    }
    Ok(given)
}

/// The runner passes undeclared inputs on. It also passes the workflow's own variables, such as
/// `INPUT_DIR`.
fn is_meant_for_us(name: &str) -> bool {
    name.contains('-')
        || catalog::all().any(|setting| {
            setting.name.starts_with(name)
                || strsim::jaro_winkler(&name.replace('_', "-"), &setting.name) >= 0.88
        })
}
