//! The config file. Each value is checked as it is read, so that a mistake gets its own line
//! number.

use std::fmt::Formatter;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};

use super::table::{Place, Setting};
use super::value::{self, Value, ValueType};
use super::{Key, Layer};
use crate::base::secrets::harmless;
use crate::gate::ProbeBudget;
use crate::io::mcp::{Call, Probe};

#[derive(Default)]
pub struct Config {
    pub top: Layer,
    pub servers: Vec<Layer>,
}

/// An error completes a sentence that starts with the file's name.
pub fn read(text: &str) -> Result<Config, String> {
    super::yaml::read(text, Section { is_top: true })
}

/// Implements `DeserializeSeed` by handing the visitor to one method of the deserializer.
macro_rules! seed {
    ($visitor:ty, $method:ident) => {
        impl<'de> DeserializeSeed<'de> for $visitor {
            type Value = <Self as Visitor<'de>>::Value;

            fn deserialize<D: de::Deserializer<'de>>(
                self,
                deserializer: D,
            ) -> Result<Self::Value, D::Error> {
                deserializer.$method(self)
            }
        }
    };
}

/// The top level, or one server's entry.
#[derive(Clone, Copy)]
struct Section {
    is_top: bool,
}

seed!(Section, deserialize_any);

impl<'de> Visitor<'de> for Section {
    type Value = Config;

    fn expecting(&self, formatter: &mut Formatter) -> std::fmt::Result {
        formatter.write_str("lines of the form `setting: value`")
    }

    fn visit_unit<E>(self) -> Result<Config, E> {
        Ok(Config::default())
    }

    fn visit_none<E>(self) -> Result<Config, E> {
        Ok(Config::default())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Config, A::Error> {
        let mut config = Config::default();
        let mut seen = Vec::new();
        while let Some(key) = members.next_key_seed(KeyOf {
            section: self,
            seen: &mut seen,
        })? {
            match key {
                ConfigKey::Servers => config.servers = members.next_value_seed(Servers)?,
                ConfigKey::Merge => config.top.fill_from(members.next_value_seed(self)?.top),
                ConfigKey::Setting(Key::Probes) => {
                    let probes = members
                        .next_value::<Option<Vec<ProbeEntry>>>()?
                        .unwrap_or_default();
                    config.top.set(Key::Probes, numbered(probes));
                }
                ConfigKey::Setting(key) => {
                    if let Some(value) = members.next_value_seed(ValueOf(key.setting()))? {
                        config.top.set(key, value);
                    }
                }
            }
        }
        Ok(config)
    }
}

struct Servers;

seed!(Servers, deserialize_seq);

impl<'de> Visitor<'de> for Servers {
    type Value = Vec<Layer>;

    fn expecting(&self, formatter: &mut Formatter) -> std::fmt::Result {
        formatter.write_str("a list of servers, each opening with `- name:`")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<Layer>, A::Error> {
        std::iter::from_fn(|| {
            items
                .next_element_seed(Section { is_top: false })
                .transpose()
        })
        .map(|entry| Ok(entry?.top))
        .collect()
    }
}

enum ConfigKey {
    Setting(Key),
    Servers,
    /// YAML's `<<`, with which one entry takes the keys of another.
    Merge,
}

struct KeyOf<'a> {
    section: Section,
    seen: &'a mut Vec<String>,
}

seed!(KeyOf<'_>, deserialize_str);

impl Visitor<'_> for KeyOf<'_> {
    type Value = ConfigKey;

    fn expecting(&self, formatter: &mut Formatter) -> std::fmt::Result {
        formatter.write_str("a setting's name")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<ConfigKey, E> {
        let refuse = |problem: &str| Err(E::custom(format!("`{name}` {problem}")));
        if self.seen.iter().any(|seen| seen == name) {
            return refuse("is given twice. Keep one");
        }
        self.seen.push(name.to_owned());
        match (name, Key::find(name)) {
            ("<<", _) => Ok(ConfigKey::Merge),
            ("servers", _) if self.section.is_top => Ok(ConfigKey::Servers),
            (_, None) => Err(E::custom(Key::unknown(name, &["servers"]))),
            (_, Some(key)) if key.setting().place == Place::InputOnly => {
                refuse("cannot stand in the config. Give it as an input of the action")
            }
            (_, Some(key)) if key.setting().place == Place::Run && !self.section.is_top => {
                refuse("holds for the whole run. Move it to the top level")
            }
            (_, Some(key)) => Ok(ConfigKey::Setting(key)),
        }
    }
}

struct ValueOf(Setting);

impl<'de> DeserializeSeed<'de> for ValueOf {
    type Value = Option<Value>;

    fn deserialize<D: de::Deserializer<'de>>(
        self,
        deserializer: D,
    ) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_option(self)
    }
}

impl ValueOf {
    fn named<E: Error>(&self, parsed: Result<Value, String>) -> Result<Option<Value>, E> {
        parsed
            .map(Some)
            .map_err(|problem| E::custom(format!("`{}` {problem}", self.0.name)))
    }
}

impl<'de> Visitor<'de> for ValueOf {
    type Value = Option<Value>;

    fn expecting(&self, formatter: &mut Formatter) -> std::fmt::Result {
        write!(formatter, "a value for `{}`", self.0.name)
    }

    fn visit_none<E>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_some<D: de::Deserializer<'de>>(
        self,
        deserializer: D,
    ) -> Result<Self::Value, D::Error> {
        // A single value is read as it was typed: as a number, `5.000` would be five.
        if self.0.value_type.is_collection()
            || matches!(
                self.0.value_type,
                ValueType::Command | ValueType::Script | ValueType::Object
            )
        {
            deserializer.deserialize_any(self)
        } else {
            deserializer.deserialize_str(self)
        }
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        if text.trim().is_empty() {
            Ok(None)
        } else {
            self.named(self.0.value_type.parse(text))
        }
    }

    /// YAML reads `true` and `false` as switches, also where they are a shell's commands.
    fn visit_bool<E: Error>(self, word: bool) -> Result<Self::Value, E> {
        if ![ValueType::Script, ValueType::LevelOrRules].contains(&self.0.value_type) {
            return Err(E::invalid_type(de::Unexpected::Bool(word), &self));
        }
        self.visit_str(&word.to_string())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        let items = Vec::<Item>::deserialize(de::value::SeqAccessDeserializer::new(items))?;
        self.named(
            self.0.value_type.parse_items(
                items
                    .into_iter()
                    .flat_map(|item| item.lines(self.0.value_type))
                    .collect(),
            ),
        )
    }

    fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<Self::Value, A::Error> {
        let members = de::value::MapAccessDeserializer::new(members);
        if self.0.value_type == ValueType::Object {
            return self.named(
                self.0
                    .value_type
                    .parse(&serde_json::Value::deserialize(members)?.to_string()),
            );
        }
        self.named(
            self.0.value_type.parse_pairs(
                IndexMap::<String, String>::deserialize(members)?
                    .into_iter()
                    .collect(),
            ),
        )
    }
}

/// An item of a list. YAML makes a map of `- Name: value`, which is meant as a line.
#[derive(Deserialize)]
#[serde(transparent)]
struct Item(serde_json::Value);

impl Item {
    fn lines(self, value_type: ValueType) -> Vec<String> {
        let text = |value: &serde_json::Value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned)
        };
        let separator = if value_type == ValueType::Variables {
            "="
        } else {
            ": "
        };
        match self.0.as_object() {
            Some(members) => members
                .iter()
                .map(|(name, value)| format!("{name}{separator}{}", text(value)))
                .collect(),
            None => vec![text(&self.0)],
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "ProbeKeys")]
struct ProbeEntry(Probe, ProbeBudget);

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct ProbeKeys {
    tool: Option<String>,
    resource: Option<String>,
    prompt: Option<String>,
    arguments: Option<serde_json::Map<String, serde_json::Value>>,
    max_tokens: Option<String>,
    max_bytes: Option<String>,
}

impl TryFrom<ProbeKeys> for ProbeEntry {
    type Error = String;

    fn try_from(keys: ProbeKeys) -> Result<Self, String> {
        let (call, target) = match (keys.tool, keys.resource, keys.prompt) {
            (Some(tool), None, None) => (Call::Tool, tool),
            (None, Some(resource), None) => (Call::Resource, resource),
            (None, None, Some(prompt)) => (Call::Prompt, prompt),
            _ => {
                return Err(
                    "`probes` need exactly one of `tool`, `resource` and `prompt` each".to_owned(),
                );
            }
        };
        let count = |name: &str, text: Option<String>| {
            text.map(|text| value::count(&text).map_err(|problem| format!("`{name}` {problem}")))
                .transpose()
        };
        let budget = ProbeBudget {
            max_tokens: count("max-tokens", keys.max_tokens)?,
            max_bytes: count("max-bytes", keys.max_bytes)?,
        };
        Ok(Self(
            Probe {
                name: if call == Call::Resource {
                    harmless::resource(&target)
                } else {
                    target.clone()
                },
                call,
                target,
                arguments: keys.arguments.unwrap_or_default().into(),
            },
            budget,
        ))
    }
}

/// Tells the probes of one target apart as `search`, `search (2)`.
fn numbered(entries: Vec<ProbeEntry>) -> Value {
    let mut uses = std::collections::HashMap::new();
    let number = |ProbeEntry(mut probe, budget): ProbeEntry| {
        let number = uses
            .entry(probe.name.clone())
            .and_modify(|number| *number += 1)
            .or_insert(1);
        if *number > 1 {
            probe.name += &format!(" ({number})");
        }
        (probe, budget)
    };
    Value::Probes(entries.into_iter().map(number).collect())
}
