//! Settings from the command line and from the action's inputs.

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::table::Place;
use super::value::{Value, ValueType};
use super::{Key, Layer};
use crate::base::error::UsageError;
use crate::base::words::quoted;
use crate::io::console;

/// The id of the words after `--`.
const WORDS: &str = "words";

fn of_command(name: &str) -> impl Iterator<Item = Key> {
    Key::all()
        .into_iter()
        .filter(move |key| key.setting().commands.contains(&name))
}

/// Gives a subcommand the flags of its settings.
pub fn add_to(command: Command) -> Command {
    let name = command.get_name().to_owned();
    // Before a file's name, `--docker FILE` must not take the file for its value.
    let has_operands = command.get_positionals().next().is_some();
    let command = command
        .next_help_heading("Settings")
        .args(of_command(&name).map(|key| flag(key, has_operands)));
    if !of_command(&name).any(|key| key == Key::Command) {
        return command;
    }
    let words = Arg::new(WORDS)
        .last(true)
        .num_args(1..)
        .value_name("COMMAND")
        .conflicts_with(Key::Command.name());
    command.arg(
        words
            .help_heading("Arguments")
            .help("The command that starts the server"),
    )
}

fn flag(key: Key, has_operands: bool) -> Arg {
    let setting = key.setting();
    let default = if setting.default.is_empty() {
        String::new()
    } else {
        format!(" [default: {}]", setting.default.replace('`', ""))
    };
    let flag = Arg::new(setting.name)
        .help(format!("{}{default}", setting.help))
        .allow_negative_numbers(true)
        .value_name(match setting.value_type {
            ValueType::Command | ValueType::Script => "COMMAND",
            ValueType::Url => "URL",
            ValueType::Switch => "BOOL",
            ValueType::Range(..) | ValueType::Limit | ValueType::Percent => "N",
            ValueType::Duration => "TIME",
            _ => "VALUE",
        });
    let flag = if key == Key::Headers {
        flag.long("header").alias("headers")
    } else {
        flag.long(setting.name)
    };
    match setting.value_type {
        ValueType::Switch => flag
            .num_args(0..=1)
            .default_missing_value("true")
            .require_equals(has_operands),
        value_type if value_type.is_collection() => flag.action(ArgAction::Append),
        _ => flag,
    }
}

pub fn given(command: &str, matches: &ArgMatches) -> Result<Layer, UsageError> {
    let mut layer = Layer::default();
    for key in of_command(command) {
        let setting = key.setting();
        let Some(texts) = matches.get_many::<String>(setting.name) else {
            continue;
        };
        let texts: Vec<_> = texts.cloned().collect();
        let parsed = if setting.value_type.is_collection() {
            setting.value_type.parse_items(texts)
        } else {
            setting.value_type.parse(&texts.concat())
        };
        layer.set(
            key,
            parsed
                .map_err(|problem| UsageError::new(format!("`--{}` {problem}.", setting.name)))?,
        );
    }
    if let Ok(Some(words)) = matches.try_get_many::<String>(WORDS) {
        let words: Vec<_> = words.cloned().collect();
        let is_ours = |word: &&String| {
            word.strip_prefix("--")
                .and_then(|flag| Key::find(flag.split('=').next()?))
                .is_some_and(Key::is_about_the_gate)
        };
        if let Some(flag) = words.iter().find(is_ours) {
            console::warn(&format!(
                "{} stands after `--`, so it goes to the server. If it is meant for mcp-cost, put it first.",
                quoted(flag)
            ));
        }
        let is_one_quoted_line =
            words.len() == 1 && words[0].contains(' ') && !std::path::Path::new(&words[0]).exists();
        let command = if is_one_quoted_line {
            ValueType::Command.parse(&words[0])
        } else {
            Ok(Value::List(words))
        };
        layer.set(
            Key::Command,
            command.map_err(|problem| UsageError::new(format!("The command {problem}.")))?,
        );
    }
    Ok(layer)
}

/// The action's inputs. The runner sets each declared one, to nothing if it was left out.
pub fn inputs() -> Result<Layer, UsageError> {
    let mut layer = Layer::default();
    for (variable, text) in std::env::vars_os() {
        let Some(name) = variable
            .to_string_lossy()
            .strip_prefix("INPUT_")
            .map(str::to_lowercase)
        else {
            continue;
        };
        let text = text.to_string_lossy();
        match Key::find(&name) {
            _ if text.trim().is_empty() => {}
            Some(key) if key.setting().place == Place::ConfigOnly => {
                return Err(UsageError::new(format!(
                    "`{name}` is not an input. Put it in the config."
                )));
            }
            Some(key) => {
                let parsed = key.setting().value_type.parse(&text);
                layer.set(
                    key,
                    parsed.map_err(|problem| {
                        UsageError::new(format!("The input `{name}` {problem}."))
                    })?,
                );
            }
            None if is_meant_for_us(&name) => {
                return Err(UsageError::new(format!(
                    "The input {}.",
                    Key::unknown(&name, &[])
                )));
            }
            None => {}
        }
    }
    Ok(layer)
}

/// The runner passes undeclared inputs on. It also passes the workflow's own variables, such as
/// `INPUT_DIR`.
fn is_meant_for_us(name: &str) -> bool {
    let resembles = |key: Key| {
        key.name().starts_with(name)
            || strsim::jaro_winkler(&name.replace('_', "-"), key.name()) >= 0.88
    };
    name.contains('-') || Key::all().into_iter().any(resembles)
}
