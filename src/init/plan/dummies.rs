//! Made-up values for the variables without which a server does not list its tools.

use std::sync::LazyLock;

use indexmap::{IndexMap, IndexSet};
use mcp_cost_core::secrets::{STAND_IN, names_a_credential};
use regex::Regex;
use url::Url;

use super::declarations::Declarations;
use super::evidence::chooses_a_mode;
use crate::settings::environment::is_about_the_machine;

/// Error codes and the like, which look like variable names in a server's output.
const NO_VARIABLES: [&str; 8] = [
    "EAI_*",
    "ERR_*",
    "*_NOT_FOUND",
    "*_ERROR",
    "ELIFECYCLE*",
    "NODE_*",
    "UND_ERR*",
    "*_CLOSED",
];
/// For a server that checks the length of its key.
const LONG_STAND_IN: &str = "dummy-dummy-dummy-dummy-dummy-dummy-dummy";
/// A word in a name, and the scheme of that service's addresses.
const SCHEMES: [(&str, &str); 9] = [
    ("postgres", "postgresql"),
    ("pg_", "postgresql"),
    ("mysql", "mysql"),
    ("maria", "mysql"),
    ("mongo", "mongodb"),
    ("redis", "redis"),
    ("valkey", "redis"),
    ("neo4j", "bolt"),
    ("amqp", "amqp"),
];
/// The last word of a variable that says where a service is.
const PLACE_WORDS: [&str; 10] = [
    "ADDR", "ADDRESS", "DOMAIN", "ENDPOINT", "HOST", "HOSTNAME", "HOSTS", "SERVER", "URI", "URL",
];
const MOST_NAMES_AT_ONCE: usize = 12;

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b").expect("the pattern is valid")
});

static FLAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"--([a-z][a-z0-9]*(?:-[a-z0-9]+)+)").expect("the pattern is valid")
});

static ANY_FLAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"--[a-z][\w-]*").expect("the pattern is valid"));

/// As argparse, click and commander put it, or a check of the server's own.
static SAYS_MISSING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)arguments are required|missing (?:required )?option|required option|(?:is|are) required\W*$")
        .expect("the pattern is valid")
});

/// A server that asks for `--weather-api-key` mostly takes `WEATHER_API_KEY` too.
pub fn variables_for_flags(complaint: &str) -> String {
    let names = FLAG
        .captures_iter(complaint)
        .map(|flag| flag[1].to_uppercase().replace('-', "_"));
    names
        .filter(|name| names_a_credential(name))
        .collect::<Vec<_>>()
        .join(" ")
}

/// The flags that a complaint says are missing, each followed by a value to fill in.
pub fn missing_flags(complaint: &str) -> Vec<String> {
    let lines = complaint.lines().filter(|line| SAYS_MISSING.is_match(line));
    let flags: IndexSet<_> = lines
        .flat_map(|line| ANY_FLAG.find_iter(line))
        .map(|flag| flag.as_str())
        .collect();
    flags
        .into_iter()
        .flat_map(|flag| [flag, "VALUE"])
        .map(str::to_owned)
        .collect()
}

#[derive(Clone)]
pub struct Dummies<'a> {
    declared: &'a Declarations,
    /// The user has given these, so they are left alone.
    given: Vec<String>,
    /// The values still worth trying for each variable. The first is the one in use.
    chosen: IndexMap<String, Vec<String>>,
    /// Its name may say which kind of database it serves.
    package: &'a str,
}

impl<'a> Dummies<'a> {
    pub fn new(declared: &'a Declarations, given: &[(String, String)], package: &'a str) -> Self {
        let given = given.iter().map(|(name, _)| name.clone()).collect();
        let mut dummies = Self {
            declared,
            given,
            chosen: IndexMap::new(),
            package,
        };
        dummies.add(declared.required_variables.iter().map(String::as_str));
        dummies
    }

    pub fn pairs(&self) -> Vec<(String, String)> {
        self.chosen
            .iter()
            .map(|(name, values)| (name.clone(), values[0].clone()))
            .collect()
    }

    pub fn without(&self, name: &str) -> Self {
        let mut fewer = self.clone();
        fewer.chosen.shift_remove(name);
        fewer
    }

    /// The variables that a server's complaint names, in any case if they are declared.
    pub fn named_in<'text>(&self, complaint: &'text str) -> Vec<&'text str>
    where
        'a: 'text,
    {
        let in_capitals = complaint.to_uppercase();
        let words: Vec<_> = in_capitals
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .collect();
        let declared = self
            .declared
            .variables
            .keys()
            .map(String::as_str)
            .filter(|name| name.contains('_') && words.contains(name));
        let is_an_error = |name: &str| {
            NO_VARIABLES
                .iter()
                .any(|glob| wildmatch::WildMatch::new(glob).matches(name))
        };
        // A usage text writes `--db-path DB_PATH`, which names no variable.
        let is_a_placeholder = |name: &str| {
            let flag = name.to_lowercase().replace('_', "-");
            complaint.contains(&format!("--{flag} {name}")) && !names_a_credential(name)
        };
        let others = NAME
            .find_iter(complaint)
            .map(|found| found.as_str())
            .filter(|name| !is_an_error(name) && !is_a_placeholder(name));
        let names: IndexSet<_> = declared
            .chain(others)
            .filter(|name| !is_about_the_machine(name))
            .collect();
        names.into_iter().take(MOST_NAMES_AT_ONCE).collect()
    }

    /// Changes the values to answer a complaint. False if nothing is left to try.
    pub fn answer(&mut self, complaint: &str) -> bool {
        let named = self.named_in(complaint);
        if self.add(named.iter().copied()) {
            return true;
        }
        let mut has_changed = false;
        for name in named {
            if let Some(values) = self.chosen.get_mut(name)
                && values.len() > 1
            {
                values.remove(0);
                has_changed = true;
            }
        }
        has_changed
            || self.add_declared_credentials()
            || self.add_hinted(complaint)
            || self.add(
                self.declared
                    .configured_variables
                    .iter()
                    .map(String::as_str),
            )
    }

    /// A server that says "Invalid region" may mean its declared `SHOP_REGION`.
    fn add_hinted(&mut self, complaint: &str) -> bool {
        let in_capitals = complaint.to_uppercase();
        let words: Vec<_> = in_capitals.split(|c: char| !c.is_alphanumeric()).collect();
        let declared = self.declared.variables.keys().map(String::as_str);
        let hinted = declared.filter(|name| {
            name.rsplit('_')
                .next()
                .is_some_and(|last| words.contains(&last))
        });
        self.add(hinted.take(MOST_NAMES_AT_ONCE))
    }

    /// False if there are none that are not set yet.
    pub fn add_declared_credentials(&mut self) -> bool {
        self.add(
            self.declared
                .variables
                .keys()
                .map(String::as_str)
                .filter(|name| names_a_credential(name)),
        )
    }

    /// Some servers list a service's tools only if they have its address as well as its key.
    pub fn add_addresses_of_the_keys(&mut self) -> bool {
        let has_a_key = |service: &str| {
            let mut keys = self.chosen.keys().filter(|name| names_a_credential(name));
            keys.any(|name| name.starts_with(service))
        };
        let declared = self.declared.variables.keys().map(String::as_str);
        let addresses: Vec<_> = declared
            .filter(|name| name.strip_suffix("URL").is_some_and(has_a_key))
            .collect();
        self.add(addresses.into_iter())
    }

    fn add<'name>(&mut self, names: impl Iterator<Item = &'name str>) -> bool {
        let before = self.chosen.len();
        for name in names {
            if !self.chosen.contains_key(name) && !self.given.iter().any(|given| given == name) {
                self.chosen.insert(name.to_owned(), self.values_for(name));
            }
        }
        self.chosen.len() > before
    }

    /// The arguments, with a dummy in place of each value that a user has to fill in.
    pub fn fill_in(&self, arguments: &[String]) -> Vec<String> {
        let dummy = |flag: &str, example: &str| {
            let kind = match example {
                _ if chooses_a_mode(example) || example.parse::<u64>().is_ok() => {
                    return example.to_owned();
                }
                _ if example.contains("://") => {
                    return kept_on_this_machine("", example)
                        .unwrap_or_else(|| self.address_for(""));
                }
                _ if example.contains(['/', '\\', '~']) => "PATH",
                _ => flag.trim_start_matches('-'),
            };
            self.values_for(&kind.to_uppercase().replace('-', "_"))
                .swap_remove(0)
        };
        let mut filled = Vec::new();
        let mut flag = "";
        for word in arguments {
            filled.push(match word.split_once('=') {
                _ if !word.starts_with('-') => dummy(flag, word),
                Some((flag, example)) => format!("{flag}={}", dummy(flag, example)),
                None => word.clone(),
            });
            flag = if word.starts_with('-') { word } else { "" };
        }
        filled
    }

    /// It leads to this machine, and to a port on which nothing listens, so a server reaches no one
    /// and is refused at once.
    fn address_for(&self, name: &str) -> String {
        let scheme_in = |text: &str| {
            let text = text.to_lowercase();
            SCHEMES
                .iter()
                .find(|(sign, _)| text.contains(sign))
                .map(|(_, scheme)| *scheme)
        };
        let is_a_database = name
            .split('_')
            .any(|word| ["DATABASE", "DB", "CONNECTION"].contains(&word));
        let by_the_package =
            || is_a_database.then(|| scheme_in(self.package).unwrap_or("postgresql"));
        let scheme = scheme_in(name).or_else(by_the_package).unwrap_or("https");
        let database = if ["postgresql", "mysql"].contains(&scheme) {
            "/dummy"
        } else {
            ""
        };
        format!("{scheme}://127.0.0.1:9{database}")
    }

    fn values_for(&self, name: &str) -> Vec<String> {
        let example = self.declared.variables.get(name).and_then(Option::as_deref);
        let suggested = example.and_then(|example| kept_on_this_machine(name, example));
        let suggested = suggested.as_deref();
        let address = self.address_for(name);
        let fitting = match name.rsplit('_').next().unwrap_or_default() {
            "URL" | "URI" | "ENDPOINT" | "DSN" => &address,
            "STRING" if name.contains("CONN") => &address,
            "HOST" | "HOSTNAME" | "HOSTS" | "SERVER" | "ADDR" | "ADDRESS" => "127.0.0.1",
            "DOMAIN" => "example.invalid",
            "PORT" => "8080",
            "EMAIL" => "dummy@example.com",
            "DIR" | "PATH" | "ROOT" => ".",
            _ => STAND_IN,
        };
        let values = if names_a_credential(name) {
            [Some(fitting), Some(LONG_STAND_IN), suggested]
        } else {
            [suggested, Some(fitting), Some("1")]
        };
        values.into_iter().flatten().map(str::to_owned).collect()
    }
}

/// An example's host is a stranger's or a service of the developer's, and the server would call it.
fn kept_on_this_machine(name: &str, example: &str) -> Option<String> {
    let names_a_place = PLACE_WORDS.contains(&name.rsplit('_').next().unwrap_or_default());
    if !example.contains("://") {
        return (!names_a_place).then(|| example.to_owned());
    }
    let mut url = Url::parse(example).ok()?;
    if url.has_host() {
        url.set_host(Some("127.0.0.1")).ok()?;
        url.set_port(Some(9)).ok()?;
    }
    Some(url.as_str().trim_end_matches('/').to_owned())
}
