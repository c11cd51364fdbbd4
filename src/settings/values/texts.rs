//! Values that are one text.

use schemars::{Schema, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{BadValue, command_words};
use crate::settings::raw_value::{Value, ValueShape};

const SHELL_OPERATORS: [&str; 9] = ["&&", "||", "|", ";", "&", ">", "2>", "<", "2>&1"];

impl Value for String {
    fn from_text(text: &str) -> Result<Self, BadValue> {
        Ok(text.to_owned())
    }
}

#[derive(Clone, Debug, Serialize, derive_more::AsRef)]
#[as_ref(str)]
pub struct WebUrl(pub String);

impl Value for WebUrl {
    const PLACEHOLDER: &str = "URL";

    fn from_text(text: &str) -> Result<Self, BadValue> {
        web_url(text).map(|_| Self(text.to_owned()))
    }
}

pub fn web_url(text: &str) -> Result<url::Url, BadValue> {
    url::Url::parse(text)
        .ok()
        .filter(|url| ["http", "https"].contains(&url.scheme()))
        .ok_or(BadValue::NoUrl)
}

/// The path of a file or a folder. Every system takes slashes, so a backslash is read as one.
#[derive(Clone, Debug, Serialize, derive_more::AsRef)]
#[as_ref(str)]
pub struct FilePath(pub String);

impl Value for FilePath {
    fn from_text(text: &str) -> Result<Self, BadValue> {
        Ok(Self(text.replace('\\', "/")))
    }
}

/// A relative path that stays within its root.
#[derive(Clone, Debug, Serialize, derive_more::AsRef)]
#[as_ref(str)]
pub struct Folder(String);

impl Value for Folder {
    fn from_text(text: &str) -> Result<Self, BadValue> {
        let parts: Vec<_> = text
            .split(['/', '\\'])
            .filter(|part| !["", "."].contains(part))
            .collect();
        if parts.iter().any(|part| ["..", ".git"].contains(part)) {
            return Err(BadValue::unlike("a folder within the branch", text));
        }
        Ok(Self(parts.join("/")))
    }
}

/// A program and its arguments.
#[derive(Clone, Debug, Default)]
pub struct CommandLine(pub Vec<String>);

impl Value for CommandLine {
    const SHAPE: ValueShape = ValueShape::Compound;
    const PLACEHOLDER: &str = "COMMAND";

    fn schema() -> Schema {
        json_schema!({"type": ["string", "array"]})
    }

    fn from_text(text: &str) -> Result<Self, BadValue> {
        let words = command_words::split(text).map_err(|_| BadValue::OpenQuote)?;
        if let Some(operator) = words
            .iter()
            .find(|word| SHELL_OPERATORS.contains(&word.as_str()))
        {
            return Err(BadValue::ShellOperator(operator.clone()));
        }
        let program = words.first().ok_or(BadValue::Empty)?;
        if program.contains('=') && !program.starts_with(['.', '/']) {
            return Err(BadValue::OpensWithAVariable);
        }
        Ok(Self(words))
    }

    fn from_items(words: Vec<String>) -> Result<Self, BadValue> {
        if words.is_empty() {
            return Err(BadValue::Empty);
        }
        Ok(Self(words))
    }
}

/// As one line, unless that line would be refused when it is read again.
impl Serialize for CommandLine {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let line = shell_words::join(&self.0);
        match Self::from_text(&line) {
            Ok(_) => line.serialize(serializer),
            Err(_) => self.0.serialize(serializer),
        }
    }
}

/// Lines for a shell.
#[derive(Clone, Debug, Serialize, derive_more::AsRef)]
#[as_ref(str)]
pub struct Script(pub String);

impl Value for Script {
    const SHAPE: ValueShape = ValueShape::Compound;
    const PLACEHOLDER: &str = "COMMAND";

    fn schema() -> Schema {
        CommandLine::schema()
    }

    fn from_text(text: &str) -> Result<Self, BadValue> {
        Ok(Self(text.to_owned()))
    }

    fn from_items(lines: Vec<String>) -> Result<Self, BadValue> {
        Ok(Self(lines.join("\n")))
    }

    /// `true` and `false` are commands of a shell.
    fn from_switch(word: bool) -> Result<Self, BadValue> {
        Ok(Self(word.to_string()))
    }
}

/// The text of a JSON object.
#[derive(Clone, Debug, Serialize, derive_more::AsRef)]
#[as_ref(str)]
pub struct JsonObject(String);

impl Value for JsonObject {
    const SHAPE: ValueShape = ValueShape::Compound;

    fn schema() -> Schema {
        json_schema!({"type": ["object", "string"]})
    }

    fn from_text(text: &str) -> Result<Self, BadValue> {
        match serde_json::from_str(text) {
            Ok(serde_json::Value::Object(_)) => Ok(Self(text.to_owned())),
            _ => Err(BadValue::NoObject),
        }
    }

    fn from_map<'de, D: Deserializer<'de>>(map: D) -> Result<Self, D::Error> {
        Ok(Self(serde_json::Value::deserialize(map)?.to_string()))
    }
}
