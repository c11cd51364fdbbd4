//! The declared settings as a list, for whoever handles them by name. It is read from the schema
//! that `schemars` derives.

use std::sync::LazyLock;

use mcp_cost_core::text::phrases::{nearest, quoted};
use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Settings;
use super::declaration::{BASELINE, GATE, HISTORY, Scope};
use super::raw_value::ValueShape;

impl Scope {
    pub fn is_in_an_entry(self) -> bool {
        matches!(self, Self::Server | Self::ConfigOnly)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Setting {
    pub name: String,
    /// The help, and then the default in words.
    pub description: String,
    /// Its heading in the help and in the manual.
    pub group: String,
    pub place: Scope,
    /// The commands that have it as a flag.
    pub commands: Vec<String>,
    pub(super) shape: ValueShape,
    /// What stands for its value in the help.
    pub(super) placeholder: String,
    #[serde(skip)]
    pub(super) schema: Schema,
}

static SETTINGS: LazyLock<Vec<Setting>> = LazyLock::new(|| {
    let inlined = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let mut schema = inlined.into_generator().into_root_schema_for::<Settings>();
    let Some(Value::Object(fields)) = schema.remove("properties") else {
        unreachable!("the schema of a struct has properties")
    };
    let mut settings: Vec<_> = fields.into_iter().map(Setting::from_field).collect();
    for next in 1..settings.len() {
        if settings[next].group.is_empty() {
            settings[next].group = settings[next - 1].group.clone();
        }
    }
    settings
});

pub fn all() -> impl Iterator<Item = &'static Setting> + Clone {
    SETTINGS.iter()
}

pub fn find(name: &str) -> Option<&'static Setting> {
    all().find(|setting| setting.name == name)
}

/// Says that `typed` is no setting, and which one was probably meant.
pub fn unknown(typed: &str, also_known: &[&'static str]) -> String {
    let names = all().map(|setting| setting.name.as_str());
    let meant = match typed {
        // These are keys of a client's MCP config.
        "args" => "command",
        "cwd" => "working-directory",
        _ => nearest(typed, names.chain(also_known.iter().copied())).unwrap_or_default(),
    };
    format!(
        "{} is not a setting; the nearest is `{meant}`",
        quoted(typed)
    )
}

impl Setting {
    fn from_field((name, field): (String, Value)) -> Self {
        let declared = Self::deserialize(&field).expect("each field is declared in full");
        let mut schema = Schema::try_from(field).expect("a field's schema is an object");
        RecursiveTransform(keep_what_editors_need).transform(&mut schema);
        Self {
            name,
            description: declared.description.replace('\n', " "),
            schema,
            ..declared
        }
    }

    pub fn help(&self) -> &str {
        let parts = self.description.split_once(" Default: ");
        parts.map_or(&self.description, |(help, _)| help)
    }

    /// The default, as the manual says it.
    pub fn default_text(&self) -> Option<&str> {
        let (_, default) = self.description.split_once(" Default: ")?;
        default.strip_suffix('.')
    }

    pub fn is_a_flag_of(&self, command: &str) -> bool {
        self.commands.iter().any(|own| own == command)
    }

    pub(super) fn is_about_the_gate(&self) -> bool {
        [GATE, HISTORY, BASELINE]
            .iter()
            .any(|commands| self.commands == *commands)
            && self.name != "output"
    }
}

fn keep_what_editors_need(schema: &mut Schema) {
    for key in [
        "commands",
        "group",
        "place",
        "shape",
        "placeholder",
        "default",
        "writeOnly",
    ] {
        schema.remove(key);
    }
}

/// The config's JSON Schema, for editors.
pub fn config_schema() -> Value {
    let mut top = config_keys(|place| place != Scope::InputOnly);
    let servers = json!({
        "description": "Several servers, or several configurations of one.",
        "type": "array",
        "items": {
            "type": "object",
            "required": ["name"],
            "additionalProperties": false,
            "properties": config_keys(Scope::is_in_an_entry),
        },
    });
    top.insert("servers".to_owned(), servers);
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "mcp-cost config",
        "type": "object",
        "additionalProperties": false,
        "properties": top,
    })
}

fn config_keys(is_wanted: fn(Scope) -> bool) -> Map<String, Value> {
    let mut keys = Map::new();
    for setting in all().filter(|setting| is_wanted(setting.place)) {
        let mut schema = setting.schema.clone();
        schema.insert("description".to_owned(), setting.help().into());
        keys.insert(setting.name.clone(), schema.to_value());
    }
    keys
}
