//! Reading a setting's value as people type it.

use std::time::Duration;

use strum::IntoEnumIterator;

use crate::analysis::ignore::IgnoreList;
use crate::analysis::{lint, savings};
use crate::base::words::{nearest, quoted};
use crate::clients::{Client, ClientRule};
use crate::gate::ProbeBudget;
use crate::io::mcp::Probe;

const LONGEST_DURATION: Duration = Duration::from_secs(24 * 60 * 60);
const OFF: [&str; 4] = ["off", "none", "false", "no"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ValueType {
    Text,
    Url,
    /// A relative path that stays within its root.
    Folder,
    Command,
    /// Lines for a shell.
    Script,
    Switch,
    Choice(&'static [&'static str]),
    Range(i64, i64),
    /// A count, or `off`.
    Limit,
    Percent,
    Duration,
    Object,
    List,
    Rules,
    /// A level of lint findings, names of rules, or both.
    LevelOrRules,
    Clients,
    Variables,
    Headers,
    Budgets,
    Probes,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Text(String),
    Switch(bool),
    Count(i64),
    Percent(f64),
    Off,
    Duration(Duration),
    List(Vec<String>),
    Pairs(Vec<(String, String)>),
    Probes(Vec<(Probe, ProbeBudget)>),
}

impl ValueType {
    /// As a flag it repeats, and as an input it has one item to a line.
    pub fn is_collection(self) -> bool {
        matches!(
            self,
            Self::List
                | Self::Rules
                | Self::LevelOrRules
                | Self::Clients
                | Self::Variables
                | Self::Headers
                | Self::Budgets
        )
    }

    /// An error completes a sentence that starts with the setting's name. It shows no value that
    /// may be a secret.
    pub fn parse(self, text: &str) -> Result<Value, String> {
        let text = text.trim();
        let is_off = OFF.contains(&text.to_lowercase().as_str());
        match self {
            Self::Text | Self::Script => Ok(Value::Text(text.to_owned())),
            Self::Url => web_url(text).map(|_| Value::Text(text.to_owned())),
            Self::Folder => folder(text),
            Self::Command => command(text).map(Value::List),
            Self::Switch => switch(text)
                .map(Value::Switch)
                .ok_or_else(|| format!("must be `true` or `false`, not {}", quoted(text))),
            Self::Choice(choices) => choice(text, choices),
            Self::Limit | Self::Percent if is_off => Ok(Value::Off),
            Self::Limit => count(text).map(Value::Count),
            Self::Range(least, most) => match count(text)? {
                count if count < least => Err(format!("must be at least {least}")),
                count if count > most => Err(format!("must be at most {most}")),
                count => Ok(Value::Count(count)),
            },
            Self::Percent => {
                let percent = decimal(text.trim_end_matches('%').trim_end());
                percent.map(Value::Percent).ok_or_else(|| {
                    format!(
                        "must be a percentage such as `5`, `2.5%` or `off`, not {}",
                        quoted(text)
                    )
                })
            }
            Self::Duration => duration(text).map(Value::Duration),
            Self::Object => match serde_json::from_str(text) {
                Ok(serde_json::Value::Object(_)) => Ok(Value::Text(text.to_owned())),
                _ => Err(r#"must be a JSON object, such as `{"roots":{}}`"#.to_owned()),
            },
            Self::Probes => Err(
                "must be a list of calls, each with a `tool`, a `resource` or a `prompt`"
                    .to_owned(),
            ),
            _ => {
                let lines = text
                    .lines()
                    .map(str::trim)
                    .filter(|line| !line.is_empty() && !line.starts_with('#'));
                self.parse_items(
                    lines
                        .map(|line| line.strip_prefix("- ").unwrap_or(line).to_owned())
                        .collect(),
                )
            }
        }
    }

    pub fn parse_items(self, items: Vec<String>) -> Result<Value, String> {
        let split = |separator: char, form: &str| {
            let pair = |(item, number): (&String, usize)| {
                let halves = if self == Self::Budgets {
                    item.rsplit_once([':', '='])
                } else {
                    item.split_once(separator)
                };
                let (name, value) = halves
                    .ok_or_else(|| format!("needs the form `{form}`, which item {number} lacks"))?;
                Ok((
                    name.trim().to_owned(),
                    if self == Self::Variables {
                        value
                    } else {
                        value.trim()
                    }
                    .to_owned(),
                ))
            };
            self.parse_pairs(
                items
                    .iter()
                    .zip(1..)
                    .map(pair)
                    .collect::<Result<_, String>>()?,
            )
        };
        let by_commas = || {
            items
                .iter()
                .flat_map(|item| item.split(','))
                .map(str::trim)
                .filter(|item| !item.is_empty())
                .map(str::to_owned)
        };
        match self {
            Self::Command if !items.is_empty() => Ok(Value::List(items)),
            Self::Script => Ok(Value::Text(items.join("\n"))),
            Self::List => Ok(Value::List(by_commas().collect())),
            Self::Rules => by_commas()
                .map(|entry| rule(&entry))
                .collect::<Result<_, _>>()
                .map(Value::List),
            Self::LevelOrRules => by_commas()
                .filter_map(|entry| level_or_rule(&entry).transpose())
                .collect::<Result<_, _>>()
                .map(Value::List),
            Self::Clients => clients(by_commas()),
            Self::Variables => split('=', "NAME=value"),
            Self::Headers => split(':', "Name: value"),
            Self::Budgets => split(':', "name: count"),
            _ => Err("takes one value, not a list".to_owned()),
        }
    }

    pub fn parse_pairs(self, mut pairs: Vec<(String, String)>) -> Result<Value, String> {
        for (number, (name, value)) in (1..).zip(&mut pairs) {
            match self {
                Self::Variables
                    if name.is_empty()
                        || name.contains(['=', ' ', '\0'])
                        || value.contains('\0') =>
                {
                    return Err(format!("has no valid `NAME=value` in item {number}"));
                }
                Self::Headers
                    if http::HeaderName::try_from(&*name).is_err()
                        || http::HeaderValue::try_from(value.trim()).is_err() =>
                {
                    return Err(format!("has no valid `Name: value` in item {number}"));
                }
                Self::Variables => {}
                Self::Headers => *value = value.trim().to_owned(),
                Self::Budgets => {
                    *name = name.trim_matches(['"', '\'']).to_owned();
                    *value = count(value)
                        .map_err(|problem| format!("for {} {problem}", quoted(name)))?
                        .to_string();
                }
                _ => return Err("does not take a map".to_owned()),
            }
        }
        Ok(Value::Pairs(pairs))
    }
}

pub fn web_url(text: &str) -> Result<url::Url, String> {
    let url = url::Url::parse(text)
        .ok()
        .filter(|url| ["http", "https"].contains(&url.scheme()));
    url.ok_or_else(|| "must be an address that starts with `http://` or `https://`".to_owned())
}

fn folder(text: &str) -> Result<Value, String> {
    let parts: Vec<_> = text
        .split('/')
        .filter(|part| !["", "."].contains(part))
        .collect();
    if parts.iter().any(|part| ["..", ".git"].contains(part)) {
        return Err(format!(
            "must be a folder within the branch, not {}",
            quoted(text)
        ));
    }
    Ok(Value::Text(parts.join("/")))
}

pub fn command(text: &str) -> Result<Vec<String>, String> {
    let words =
        shell_words::split(text).map_err(|_| "has a quote that is never closed".to_owned())?;
    let in_a_shell = "is run without a shell, so";
    if let Some(operator) = words
        .iter()
        .find(|word| ["&&", "||", "|", ";", "&", ">", "2>", "<", "2>&1"].contains(&word.as_str()))
    {
        return Err(format!(
            "{in_a_shell} `{operator}` means nothing there. Build in an earlier step, or use `sh -c '…'`"
        ));
    }
    match words.first() {
        None => Err("is empty".to_owned()),
        Some(first) if first.contains('=') && !first.starts_with(['.', '/']) => Err(format!(
            "{in_a_shell} it cannot open with a variable. Move that to `env`"
        )),
        Some(_) => Ok(words),
    }
}

fn switch(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// Where the last choice turns the setting off, `true` and `false` mean the first and the last.
fn choice(text: &str, choices: &[&str]) -> Result<Value, String> {
    let last = choices
        .last()
        .filter(|last| ["off", "never"].contains(last));
    let by_switch = || {
        if switch(text)? {
            last.and(choices.first())
        } else {
            last
        }
    };
    match choices
        .iter()
        .find(|choice| choice.eq_ignore_ascii_case(text))
        .or_else(by_switch)
    {
        Some(&"off") => Ok(Value::Off),
        Some(choice) => Ok(Value::Text((*choice).to_owned())),
        None => Err(format!(
            "must be one of `{}`, not {}",
            choices.join("`, `"),
            quoted(text)
        )),
    }
}

fn decimal(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| {
        *number < 1e15
            && text
                .bytes()
                .all(|byte| byte.is_ascii_digit() || byte == b'.')
    })
}

/// `5000`, `5,000`, `5_000` or `5k`. A dot without `k` is refused, since `5.000` is five to some.
pub fn count(text: &str) -> Result<i64, String> {
    let text = text.trim();
    let whole = || match text.strip_suffix(['k', 'K']) {
        Some(thousands) => decimal(thousands.trim_end())
            .map(|number| crate::base::words::round(number * 1000.0, 6))
            .filter(|number| number.fract() == 0.0),
        None => {
            let groups: Vec<_> = text.split([',', '_', ' ', '\u{a0}', '\u{202f}']).collect();
            let is_grouped_by_three = groups[1..].iter().all(|group| group.len() == 3);
            if is_grouped_by_three && !text.contains('.') {
                decimal(&groups.concat())
            } else {
                None
            }
        }
    };
    whole().map(|count| count as i64).ok_or_else(|| {
        format!(
            "must be a whole number such as `5000`, `5,000` or `5k`, not {}",
            quoted(text)
        )
    })
}

/// A bare number is seconds, or milliseconds from 1000 up, so that the values of other tools carry
/// over.
fn duration(text: &str) -> Result<Duration, String> {
    let bare = decimal(text).map(|number| {
        Duration::from_secs_f64(if number < 1000.0 {
            number
        } else {
            number / 1000.0
        })
    });
    let duration = bare
        .or_else(|| humantime::parse_duration(text).ok())
        .filter(|duration| !duration.is_zero() && *duration <= LONGEST_DURATION);
    duration.ok_or_else(|| {
        format!(
            "must be a time above zero and up to a day, such as `90s`, `2m` or `500ms`, not {}",
            quoted(text)
        )
    })
}

fn clients(names: impl Iterator<Item = String>) -> Result<Value, String> {
    let known = || Client::iter().map(Client::id);
    let mut ids = Vec::new();
    for name in names {
        let id = name.to_lowercase().replace([' ', '_'], "-");
        if id == "all" {
            ids.extend(known().map(str::to_owned));
        } else if Client::find(&id).is_some() {
            ids.push(id);
        } else {
            let meant = nearest(&id, known()).unwrap_or_default();
            return Err(format!(
                "names {}, which is no client; the nearest is `{meant}`",
                quoted(&name)
            ));
        }
    }
    if ids.is_empty() {
        return Err("must name at least one client".to_owned());
    }
    Ok(Value::List(ids))
}

/// `None` for a word that turns the setting off.
fn level_or_rule(entry: &str) -> Result<Option<String>, String> {
    match choice(entry, &["error", "warning", "info", "off"]) {
        Ok(Value::Text(level)) => return Ok(Some(level)),
        Ok(_) => return Ok(None),
        Err(_) => {}
    }
    let rules = lint::RULES
        .iter()
        .map(|rule| rule.id)
        .chain(savings::RULES.iter().map(|rule| rule.id));
    if rules.clone().any(|id| id == entry) {
        return Ok(Some(entry.to_owned()));
    }
    if ClientRule::iter().any(|rule| rule.id() == entry) {
        return Err(format!(
            "names {}, which is a client rule. Set `fail-on-client` for those",
            quoted(entry)
        ));
    }
    let meant =
        nearest(entry, rules.chain(["error", "warning", "info", "off"])).unwrap_or_default();
    Err(format!(
        "must be `error`, `warning`, `info`, `off` or the names of rules, not {}; the nearest is `{meant}`",
        quoted(entry)
    ))
}

fn rule(entry: &str) -> Result<String, String> {
    let known = || {
        lint::RULES
            .iter()
            .map(|rule| rule.id)
            .chain(savings::RULES.iter().map(|rule| rule.id))
            .chain(ClientRule::iter().map(ClientRule::id))
            .chain([IgnoreList::BREAKING])
    };
    let (id, glob) = entry
        .split_once(':')
        .map_or((entry, None), |(id, glob)| (id.trim(), Some(glob.trim())));
    if !known().any(|known| known == id) {
        return Err(format!(
            "names {}, which is no rule; the nearest is `{}`",
            quoted(id),
            nearest(id, known()).unwrap_or_default()
        ));
    }
    Ok(glob.map_or(id.to_owned(), |glob| format!("{id}:{glob}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_as_people_type_them() {
        for text in ["5000", "5,000", "5_000", "5 000", "5k", "5K", " 5.0k "] {
            assert_eq!(count(text), Ok(5000), "{text}");
        }
        assert_eq!(count("1.1k"), Ok(1100));
        for text in [
            "5.000",
            "5,00",
            "-5",
            "5e3",
            "",
            "k",
            "1.0005k",
            "five",
            "99999999999999999999",
        ] {
            assert!(count(text).is_err(), "{text}");
        }
    }

    #[test]
    fn percentages_and_times() {
        assert_eq!(
            ["5", "5%", "5.0 %"].map(|text| ValueType::Percent.parse(text)),
            [const { Ok(Value::Percent(5.0)) }; 3]
        );
        assert_eq!(ValueType::Percent.parse("Off"), Ok(Value::Off));
        assert!(
            ["2,5", "NaN", "-1", "inf"]
                .iter()
                .all(|text| ValueType::Percent.parse(text).is_err())
        );
        assert_eq!(
            ["90", "999", "1000", "2m", "500ms"].map(|text| duration(text).unwrap().as_millis()),
            [90_000, 999_000, 1000, 120_000, 500]
        );
        assert!(
            ["0", "soon", "9999years"]
                .iter()
                .all(|text| duration(text).is_err())
        );
    }

    #[test]
    fn a_refusal_shows_no_secret() {
        for (value_type, text) in [
            (ValueType::Headers, "Bearer hunter2"),
            (ValueType::Variables, "hunter2"),
            (ValueType::Url, "hunter2@host"),
            (ValueType::Command, "KEY=hunter2 node"),
        ] {
            assert!(
                !value_type.parse(text).unwrap_err().contains("hunter2"),
                "{text}"
            );
        }
    }
}
