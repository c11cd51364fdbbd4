//! Made-up values for the variables without which a server does not list its tools.

use std::sync::LazyLock;

use indexmap::IndexMap;
use mcp_cost_core::secrets::{STAND_IN, names_a_credential};
use regex::Regex;

use super::declarations::Declarations;
use crate::settings::environment::is_about_the_machine;

/// Error codes and the like, which look like variable names in a server's output.
const NO_VARIABLES: [&str; 7] = [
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
const MOST_NAMES_AT_ONCE: usize = 12;

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b").expect("the pattern is valid")
});

static FLAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"--([a-z][a-z0-9]*(?:-[a-z0-9]+)+)").expect("the pattern is valid")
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
        let others = NAME
            .find_iter(complaint)
            .map(|found| found.as_str())
            .filter(|name| !is_an_error(name));
        let names: indexmap::IndexSet<_> = declared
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
        has_changed || self.add_declared_credentials() || self.add_hinted(complaint)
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
        let suggested = self.declared.variables.get(name).and_then(Option::as_deref);
        let address = self.address_for(name);
        let fitting = match name.rsplit('_').next().unwrap_or_default() {
            "URL" | "URI" | "ENDPOINT" | "DSN" => &address,
            "STRING" if name.contains("CONN") => &address,
            "HOST" => "127.0.0.1",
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
