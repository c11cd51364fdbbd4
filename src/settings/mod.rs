//! Settings: flags and inputs, over a server's entry in the config, over its top level, over the defaults.

pub mod clients;
pub mod config;
pub mod environment;
pub mod flags;
mod resolve;
pub mod roster;
pub mod schema;
mod server;
pub mod table;
pub mod value;
pub mod yaml;

use std::time::Duration;

use indexmap::IndexMap;
use strum::IntoEnumIterator;

pub use resolve::{CONFIG_FILES, Resolved};
pub use server::{Server, Source};

use crate::analysis::cost::{self, Prices};
use crate::analysis::hygiene::Grade;
use crate::analysis::ignore::IgnoreList;
use crate::base::error::UsageError;
use crate::gate::{Budget, Limits};
use crate::io::files::{self, FileError};
use crate::io::providers::{Account, Provider};
use value::Value;

const DEFAULT_THRESHOLD_PERCENT: f64 = 5.0;
/// Settings that name one thing in different ways. A layer that gives any of a group gives all of it.
const ALTERNATIVES: [&[&str]; 2] = [&["command", "url", "from"], &["baseline", "baseline-command"]];

/// The settings from one place.
pub type Layer = IndexMap<&'static str, Value>;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    values: Layer,
}

impl From<Layer> for Settings {
    fn from(values: Layer) -> Self {
        Self { values }
    }
}

impl Settings {
    /// These settings with `upper` laid over them. Maps are merged key by key.
    pub fn under(&self, upper: &Self) -> Self {
        let mut values = self.values.clone();
        for group in
            ALTERNATIVES.iter().filter(|group| group.iter().any(|name| upper.values.contains_key(name)))
        {
            values.retain(|name, _| !group.contains(name));
        }
        for (name, value) in &upper.values {
            match (values.get_mut(name), value) {
                (Some(Value::Pairs(lower)), Value::Pairs(upper)) => {
                    let same = |a: &str, b: &str| a == b || (*name == "headers" && a.eq_ignore_ascii_case(b));
                    lower.retain(|(key, _)| !upper.iter().any(|(other, _)| same(key, other)));
                    lower.extend(upper.iter().cloned());
                }
                _ => drop(values.insert(name, value.clone())),
            }
        }
        Self { values }
    }

    /// In the config, `${NAME}` in `env` and `headers` is that variable, so that the file holds no secret.
    fn with_variables_expanded(mut self) -> Self {
        for name in ["env", "headers"] {
            if let Some(Value::Pairs(pairs)) = self.values.get_mut(name) {
                pairs
                    .iter_mut()
                    .for_each(|(_, value)| *value = environment::expand(value, environment::lookup));
            }
        }
        self
    }

    fn only(&self, is_kept: impl Fn(&str) -> bool) -> Self {
        Self {
            values: self
                .values
                .iter()
                .filter(|(name, _)| is_kept(name))
                .map(|(name, value)| (*name, value.clone()))
                .collect(),
        }
    }

    /// Those that say how any server is launched, and not which.
    pub fn for_launching(&self) -> Self {
        self.only(|name| table::find(name).is_some_and(|setting| setting.commands == table::LAUNCH))
    }

    /// A single value or a command, as it would be typed.
    pub fn as_typed(&self, name: &str) -> Option<serde_json::Value> {
        Some(match self.get(name)? {
            Value::Text(text) => text.as_str().into(),
            Value::Switch(switch) => (*switch).into(),
            Value::Count(count) => (*count).into(),
            Value::Duration(duration) => humantime::format_duration(*duration).to_string().into(),
            Value::List(words) => shell_words::join(words).into(),
            _ => return None,
        })
    }

    pub fn names_a_server(&self) -> bool {
        ALTERNATIVES[0].iter().any(|name| self.values.contains_key(name))
    }

    fn get(&self, name: &str) -> Option<&Value> {
        debug_assert!(table::find(name).is_some(), "{name} is not in the table");
        self.values.get(name)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        if let Value::Text(text) = self.get(name)? {
            Some(text.as_str()).filter(|text| !text.is_empty())
        } else {
            None
        }
    }

    pub fn switch(&self, name: &str) -> Option<bool> {
        if let Value::Switch(switch) = self.get(name)? { Some(*switch) } else { None }
    }

    pub fn count(&self, name: &str) -> Option<i64> {
        if let Value::Count(count) = self.get(name)? { Some(*count) } else { None }
    }

    pub fn duration(&self, name: &str) -> Option<Duration> {
        if let Value::Duration(duration) = self.get(name)? { Some(*duration) } else { None }
    }

    pub fn list(&self, name: &str) -> &[String] {
        if let Some(Value::List(items)) = self.get(name) { items } else { &[] }
    }

    pub fn pairs(&self, name: &str) -> &[(String, String)] {
        if let Some(Value::Pairs(pairs)) = self.get(name) { pairs } else { &[] }
    }

    fn probes(&self) -> &[(crate::io::mcp::Probe, crate::gate::ProbeBudget)] {
        if let Some(Value::Probes(probes)) = self.get("probes") { probes } else { &[] }
    }

    /// A choice, as the type that stores it under the same name.
    fn choice<T: serde::de::DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_value(self.text(name)?.into()).ok()
    }

    pub fn limits(&self) -> Limits {
        let threshold_absolute = self.count("threshold-absolute");
        Limits {
            basis: self.choice("basis").unwrap_or_default(),
            budgets: Budget::iter()
                .filter_map(|budget| Some((budget, self.count(budget.definition().setting)?)))
                .collect(),
            tool_budgets: self
                .pairs("tool-budgets")
                .iter()
                .filter_map(|(name, count)| Some((name.clone(), count.parse().ok()?)))
                .collect(),
            threshold_percent: match self.get("threshold-percent") {
                Some(Value::Percent(percent)) => Some(*percent),
                None if threshold_absolute.is_none() => Some(DEFAULT_THRESHOLD_PERCENT),
                _ => None,
            },
            threshold_absolute,
            fail_on_breaking: self.switch("fail-on-breaking").unwrap_or(false),
            fail_on_lint: self.choice("fail-on-lint"),
            min_grade: self.choice::<Grade>("min-grade"),
            ignore: IgnoreList(self.list("ignore").to_vec()),
            probes: self.probes().iter().map(|(probe, budget)| (probe.name.clone(), *budget)).collect(),
            allow_empty: self.switch("allow-empty").unwrap_or(false),
        }
    }

    pub fn badge_label(&self) -> &str {
        self.text("badge-label").unwrap_or(crate::formats::badge::DEFAULT_LABEL)
    }

    pub fn accept_label(&self) -> &str {
        self.text("accept-label").unwrap_or("mcp-cost: accept")
    }

    pub fn publish_branch(&self) -> &str {
        self.text("publish-branch").map_or("mcp-cost", |branch| branch.trim_start_matches("refs/heads/"))
    }

    /// A path of the layout, as it lies on the publish branch.
    pub fn published_path(&self, path: &str) -> String {
        self.text("publish-dir").map_or(path.to_owned(), |folder| format!("{folder}/{path}"))
    }

    pub fn rows_shown(&self) -> usize {
        match self.count("max-tool-changes") {
            Some(0) => usize::MAX,
            rows => rows.unwrap_or(10) as usize,
        }
    }

    pub fn context(&self) -> i64 {
        self.count("context").unwrap_or(cost::DEFAULT_CONTEXT)
    }

    pub fn prices(&self) -> Result<Prices, FileError> {
        let Some(path) = self.text("prices") else { return Ok(Prices::default()) };
        let prices: Prices = yaml::read(&files::read_config(path.as_ref())?, std::marker::PhantomData)
            .map_err(|problem| FileError::new(path, problem))?;
        let is_sound = |price: &cost::Price| {
            [price.input, price.write, price.read].iter().all(|figure| (0.0..1e6).contains(figure))
        };
        if prices.models.is_empty() || !prices.models.iter().all(is_sound) {
            return Err(FileError::new(
                path,
                "needs at least one entry under `models`, with prices from zero up",
            ));
        }
        Ok(prices)
    }

    /// An input, or else the variable of the same name in capitals.
    pub fn secret(&self, name: &str) -> Option<String> {
        self.text(name)
            .map(str::to_owned)
            .or_else(|| environment::variable(&name.to_uppercase().replace('-', "_")))
    }

    /// The counting APIs for which there is a key.
    pub fn accounts(&self) -> Result<Vec<Account>, UsageError> {
        let providers = [
            (
                Provider::Claude,
                "anthropic-api-key",
                ("claude-model", cost::ESTIMATED_MODEL),
                ("ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
            ),
            (
                Provider::Gemini,
                "gemini-api-key",
                ("gemini-model", "gemini-3.1-pro-preview"),
                ("GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com"),
            ),
        ];
        let mut accounts = Vec::new();
        for (provider, key, (model, default_model), (variable, default_base)) in providers {
            let Some(key) = self.secret(key) else { continue };
            let base = value::web_url(environment::variable(variable).as_deref().unwrap_or(default_base))
                .map_err(|problem| UsageError::new(format!("`{variable}` {problem}.")))?;
            accounts.push(Account {
                provider,
                key,
                model: self.text(model).unwrap_or(default_model).to_owned(),
                base,
            });
        }
        Ok(accounts)
    }
}
