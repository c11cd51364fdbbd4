//! Values that are lists of names. Commas part the names, as lines do.

use std::collections::BTreeSet;

use mcp_cost_core::clients::{Client, ClientRule, ClientSet};
use mcp_cost_core::rules::answer_cuts;
use mcp_cost_core::rules::ignore::IgnoreList;
use mcp_cost_core::rules::lint::Level;
use mcp_cost_core::rules::{cuts, lint};
use mcp_cost_core::text::phrases::nearest;
use schemars::{Schema, json_schema};
use serde::Serialize;
use strum::IntoEnumIterator;

use super::BadValue;
use super::choices::Choice;
use crate::settings::raw_value::{Value, ValueShape};

#[derive(Clone, Debug, Default, Serialize)]
pub struct List(pub Vec<String>);

impl Value for List {
    const SHAPE: ValueShape = ValueShape::Collection;

    fn schema() -> Schema {
        json_schema!({"type": ["string", "array"]})
    }

    fn from_items(items: Vec<String>) -> Result<Self, BadValue> {
        Ok(Self(names(&items).map(str::to_owned).collect()))
    }
}

impl Value for ClientSet {
    const SHAPE: ValueShape = ValueShape::Collection;

    fn schema() -> Schema {
        List::schema()
    }

    fn from_items(items: Vec<String>) -> Result<Self, BadValue> {
        let mut clients = BTreeSet::new();
        let mut has_all = false;
        for name in names(&items) {
            let id = name.to_lowercase().replace([' ', '_'], "-");
            match Client::find(&id) {
                Some(client) => clients.extend([client]),
                None if id == "all" => has_all = true,
                None => {
                    return Err(BadValue::UnknownName {
                        kind: "client",
                        typed: name.to_owned(),
                        nearest: nearest(&id, Client::iter().map(Client::id)).unwrap_or_default(),
                    });
                }
            }
        }
        if has_all {
            return Ok(Self::from_iter(clients).with_all_others());
        }
        if clients.is_empty() {
            return Err(BadValue::NoClient);
        }
        Ok(Self::from_iter(clients))
    }
}

impl Value for IgnoreList {
    const SHAPE: ValueShape = ValueShape::Collection;

    fn schema() -> Schema {
        List::schema()
    }

    fn from_items(items: Vec<String>) -> Result<Self, BadValue> {
        let known = lint_rules_and_cuts()
            .chain(answer_cuts::RULES.iter().map(|rule| rule.about.id))
            .chain(ClientRule::iter().map(ClientRule::id))
            .chain([Self::BREAKING]);
        let mut entries = Vec::new();
        for entry in names(&items) {
            let parts: Vec<_> = entry.splitn(2, ':').map(str::trim).collect();
            if !known.clone().any(|id| id == parts[0]) {
                return Err(BadValue::UnknownName {
                    kind: "rule",
                    typed: parts[0].to_owned(),
                    nearest: nearest(parts[0], known).unwrap_or_default(),
                });
            }
            entries.push(parts.join(":"));
        }
        Ok(Self(entries))
    }
}

/// A level of lint findings, names of rules, or both.
#[derive(Clone, Debug, Default, Serialize)]
pub struct LintChoice {
    /// The mildest level that was named.
    pub level: Option<Level>,
    pub rules: BTreeSet<String>,
}

impl Value for LintChoice {
    const SHAPE: ValueShape = ValueShape::Collection;

    fn schema() -> Schema {
        json_schema!({"type": ["string", "array", "boolean"]})
    }

    fn from_switch(word: bool) -> Result<Self, BadValue> {
        Self::from_text(&word.to_string())
    }

    fn from_items(items: Vec<String>) -> Result<Self, BadValue> {
        let mut choice = Self::default();
        for entry in names(&items) {
            if let Ok(level) = Option::<Level>::from_text(entry) {
                choice.level = choice.level.into_iter().chain(level).min();
            } else if lint_rules_and_cuts().any(|id| id == entry) {
                choice.rules.insert(entry.to_owned());
            } else if ClientRule::iter().any(|rule| rule.id() == entry) {
                return Err(BadValue::ClientRule(entry.to_owned()));
            } else {
                let known = lint_rules_and_cuts().chain(Option::<Level>::names());
                return Err(BadValue::NoLevelOrRule {
                    typed: entry.to_owned(),
                    nearest: nearest(entry, known).unwrap_or_default(),
                });
            }
        }
        Ok(choice)
    }
}

impl Choice for Option<Level> {
    const ENDS_WITH_OFF: bool = true;

    fn options() -> Vec<(&'static str, Self)> {
        let levels = [Level::Error, Level::Warning, Level::Info];
        let named = levels.map(|level| (level.name(), Some(level)));
        named.into_iter().chain([("off", None)]).collect()
    }
}

fn names(items: &[String]) -> impl Iterator<Item = &str> {
    let parts = items.iter().flat_map(|item| item.split(','));
    parts.map(str::trim).filter(|name| !name.is_empty())
}

fn lint_rules_and_cuts() -> impl Iterator<Item = &'static str> + Clone {
    let cuts = cuts::RULES.iter().map(|rule| rule.about.id);
    lint::RULES.iter().map(|rule| rule.about.id).chain(cuts)
}
