//! The settings that one place gives, such as the flags or an entry of the config.

use std::time::Duration;

use indexmap::IndexMap;

use super::value::Value;
use super::{Key, environment, table};
use crate::gate::ProbeBudget;
use crate::io::mcp::Probe;

const SERVER_SOURCES: &[Key] = &[Key::Command, Key::Url, Key::From];
/// Each group names one thing in different ways, so a layer that gives one key hides the others.
const ALTERNATIVES: [&[Key]; 2] = [
    SERVER_SOURCES,
    &[Key::Baseline, Key::BaselineCommand, Key::Against],
];

#[derive(Clone, Debug, Default)]
pub struct Layer(IndexMap<Key, Value>);

impl Layer {
    pub fn of(key: Key, value: Value) -> Self {
        Self(IndexMap::from([(key, value)]))
    }

    pub fn set(&mut self, key: Key, value: Value) {
        self.0.insert(key, value);
    }

    /// Takes from `other` each setting that this layer lacks.
    pub(super) fn fill_from(&mut self, other: Self) {
        for (key, value) in other.0 {
            self.0.entry(key).or_insert(value);
        }
    }

    /// This layer with `upper` laid over it. Maps are merged key by key.
    pub fn under(&self, upper: &Self) -> Self {
        let mut values = self.0.clone();
        // A saved list or an address that is given in place of a command needs none of its building.
        if self.has(Key::Command) && upper.names_a_server() && !upper.has(Key::Command) {
            values.retain(|key, _| ![Key::Install, Key::Build].contains(key));
        }
        for group in ALTERNATIVES {
            if group.iter().any(|&key| upper.has(key)) {
                values.retain(|key, _| !group.contains(key));
            }
        }
        for (&key, value) in &upper.0 {
            if let (Some(Value::Pairs(lower)), Value::Pairs(upper)) = (values.get_mut(&key), value)
            {
                let same =
                    |a: &str, b: &str| a == b || (key == Key::Headers && a.eq_ignore_ascii_case(b));
                lower.retain(|(name, _)| !upper.iter().any(|(other, _)| same(name, other)));
                lower.extend(upper.iter().cloned());
            } else {
                values.insert(key, value.clone());
            }
        }
        Self(values)
    }

    /// In the config, `${NAME}` in `env` and `headers` is that variable, so that the file holds no
    /// secret.
    pub(super) fn with_variables_expanded(mut self) -> Self {
        for key in [Key::Env, Key::Headers] {
            if let Some(Value::Pairs(pairs)) = self.0.get_mut(&key) {
                for (_, value) in pairs {
                    *value = environment::expand(value, environment::lookup);
                }
            }
        }
        self
    }

    pub(super) fn only(&self, is_kept: impl Fn(Key) -> bool) -> Self {
        let mut kept = self.clone();
        kept.0.retain(|&key, _| is_kept(key));
        kept
    }

    /// The settings that say how any server is launched, and not which.
    pub(super) fn for_launching(&self) -> Self {
        self.only(|key| key.setting().commands == table::LAUNCH)
    }

    pub fn names_a_server(&self) -> bool {
        SERVER_SOURCES.iter().any(|&key| self.has(key))
    }

    /// A single value or a command, as it would be typed.
    pub fn as_typed(&self, key: Key) -> Option<serde_json::Value> {
        Some(match self.get(key)? {
            Value::Text(text) => text.as_str().into(),
            Value::Switch(switch) => (*switch).into(),
            Value::Count(count) => (*count).into(),
            Value::Duration(duration) => humantime::format_duration(*duration).to_string().into(),
            Value::List(words) => shell_words::join(words).into(),
            _ => return None,
        })
    }

    pub(super) fn has(&self, key: Key) -> bool {
        self.0.contains_key(&key)
    }

    pub(super) fn get(&self, key: Key) -> Option<&Value> {
        self.0.get(&key)
    }

    pub(super) fn text(&self, key: Key) -> Option<String> {
        match self.get(key)? {
            Value::Text(text) if !text.is_empty() => Some(text.clone()),
            _ => None,
        }
    }

    pub(super) fn text_or(&self, key: Key, default: &str) -> String {
        self.text(key).unwrap_or_else(|| default.to_owned())
    }

    /// A choice, as the enum that has a variant of the same name.
    pub(super) fn choice<T: serde::de::DeserializeOwned>(&self, key: Key) -> Option<T> {
        serde_json::from_value(self.text(key)?.into()).ok()
    }

    pub(super) fn switch(&self, key: Key) -> Option<bool> {
        match self.get(key)? {
            Value::Switch(switch) => Some(*switch),
            _ => None,
        }
    }

    pub(super) fn count(&self, key: Key) -> Option<i64> {
        match self.get(key)? {
            Value::Count(count) => Some(*count),
            _ => None,
        }
    }

    pub(super) fn duration(&self, key: Key) -> Option<Duration> {
        match self.get(key)? {
            Value::Duration(duration) => Some(*duration),
            _ => None,
        }
    }

    pub(super) fn list(&self, key: Key) -> Vec<String> {
        match self.get(key) {
            Some(Value::List(items)) => items.clone(),
            _ => Vec::new(),
        }
    }

    pub(super) fn pairs(&self, key: Key) -> Vec<(String, String)> {
        match self.get(key) {
            Some(Value::Pairs(items)) => items.clone(),
            _ => Vec::new(),
        }
    }

    pub(super) fn probes(&self, key: Key) -> Vec<(Probe, ProbeBudget)> {
        match self.get(key) {
            Some(Value::Probes(items)) => items.clone(),
            _ => Vec::new(),
        }
    }
}
