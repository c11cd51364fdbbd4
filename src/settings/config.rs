//! The config file. Each key and value is checked as it is read, so that a mistake gets its own
//! line number.

use std::fmt::Formatter;

use merge::Merge;
use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeSeed, Error, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::declaration::Scope;
use super::yaml::{self, YamlError};
use super::{Settings, catalog};

/// With this key of YAML, one entry takes the keys of another.
const MERGE: &str = "<<";
const SERVERS: &str = "servers";

#[derive(Default)]
pub struct Config {
    pub top: Settings,
    pub servers: Vec<Settings>,
}

pub fn read(text: &str) -> Result<Config, YamlError> {
    yaml::read(text, Section::Top)
}

impl Config {
    pub(super) fn expand_variables(&mut self) {
        self.top.expand_variables();
        self.servers.iter_mut().for_each(Settings::expand_variables);
    }

    /// Each entry laid over the top level. Without entries, the top level is the one server.
    pub fn each_server(&self) -> Vec<Settings> {
        if self.servers.is_empty() {
            return vec![self.top.clone()];
        }
        self.servers
            .iter()
            .map(|entry| self.top.overridden_by(entry))
            .collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Top,
    Entry,
}

impl<'de> DeserializeSeed<'de> for Section {
    type Value = Config;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Config, D::Error> {
        deserializer.deserialize_any(self)
    }
}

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

    fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<Config, A::Error> {
        let mut settings = OnlySettings {
            members,
            keys: Keys {
                section: self,
                seen: Vec::new(),
            },
            merged_in: Settings::default(),
            servers: Vec::new(),
        };
        let mut top = Settings::deserialize(MapAccessDeserializer::new(&mut settings))?;
        top.merge(settings.merged_in);
        Ok(Config {
            top,
            servers: settings.servers,
        })
    }
}

/// Passes a section's settings on to `Settings`, and keeps what stands under its two other keys.
struct OnlySettings<A> {
    members: A,
    keys: Keys,
    merged_in: Settings,
    servers: Vec<Settings>,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for OnlySettings<A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, A::Error> {
        while let Some(key) = self.members.next_key_seed(&mut self.keys)? {
            match key.as_str() {
                MERGE => self.merged_in = self.members.next_value_seed(self.keys.section)?.top,
                SERVERS => self.servers = self.members.next_value_seed(Entries)?,
                _ => return seed.deserialize(key.into_deserializer()).map(Some),
            }
        }
        Ok(None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.members.next_value_seed(seed)
    }
}

/// Reads a section's keys, and refuses one that cannot stand there.
struct Keys {
    section: Section,
    seen: Vec<String>,
}

impl<'de> DeserializeSeed<'de> for &mut Keys {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for &mut Keys {
    type Value = String;

    fn expecting(&self, formatter: &mut Formatter) -> std::fmt::Result {
        formatter.write_str("a setting's name")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<String, E> {
        let is_top = self.section == Section::Top;
        let is_structure = name == MERGE || (name == SERVERS && is_top);
        let problem = match catalog::find(name).map(|setting| setting.place) {
            _ if self.seen.iter().any(|seen| seen == name) => "is given twice. Keep one",
            None if !is_structure => return Err(E::custom(catalog::unknown(name, &[SERVERS]))),
            Some(Scope::InputOnly) => {
                "cannot stand in the config. Give it as an input of the action"
            }
            Some(Scope::Run) if !is_top => "holds for the whole run. Move it to the top level",
            _ => {
                self.seen.push(name.to_owned());
                return Ok(name.to_owned());
            }
        };
        Err(E::custom(format!("`{name}` {problem}")))
    }
}

/// Reads the list under `servers`.
struct Entries;

impl<'de> DeserializeSeed<'de> for Entries {
    type Value = Vec<Settings>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Entries {
    type Value = Vec<Settings>;

    fn expecting(&self, formatter: &mut Formatter) -> std::fmt::Result {
        formatter.write_str("a list of servers, each opening with `- name:`")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(entry) = items.next_element_seed(Section::Entry)? {
            entries.push(entry.top);
        }
        Ok(entries)
    }
}
