//! Masks secrets in every string of a published value, so that a new field is covered without
//! anyone listing it.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_content::{Data, Deserializer, Serializer, Value};

use crate::secrets::Secrets;

pub fn masked<T: Serialize + DeserializeOwned>(published: T, secrets: &Secrets) -> T {
    if secrets.is_empty() {
        return published;
    }
    // Unlike JSON, this tree tells a string from the name of a field or of an enum's variant.
    let rebuilt = Serializer::new().serialize(published).and_then(|mut tree| {
        mask(&mut tree, secrets);
        Deserializer::new(tree).coerce_numbers().deserialize()
    });
    rebuilt.expect("a published type reads back what it writes, whatever its strings hold")
}

fn mask(value: &mut Value, secrets: &Secrets) {
    match value {
        Value::String(text) => *text = secrets.scrub(text).into(),
        Value::Seq(items) | Value::Tuple(items) => mask_all(items, secrets),
        Value::Map(entries) => {
            mask_all(
                entries.iter_mut().flat_map(|(key, value)| [key, value]),
                secrets,
            );
        }
        Value::Option(inner) => mask_all(inner.as_deref_mut(), secrets),
        Value::Struct(inner) if inner.name == "Verbatim" => {}
        Value::Struct(inner) => mask_fields(&mut inner.data, secrets),
        Value::Enum(inner) => mask_fields(&mut inner.data, secrets),
        Value::Unit | Value::Bool(_) | Value::Number(_) | Value::Char(_) | Value::Bytes(_) => {}
    }
}

fn mask_fields(data: &mut Data, secrets: &Secrets) {
    match data {
        Data::Unit => {}
        Data::NewType { value } => mask(value, secrets),
        Data::Tuple { values } => mask_all(values, secrets),
        Data::Struct { fields } => mask_all(fields.iter_mut().map(|(_, value)| value), secrets),
    }
}

fn mask_all<'a, 'tree: 'a>(
    values: impl IntoIterator<Item = &'a mut Value<'tree>>,
    secrets: &Secrets,
) {
    for value in values {
        mask(value, secrets);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde::Deserialize;
    use serde_json::json;

    use super::*;
    use crate::secrets::Verbatim;

    #[derive(Serialize, Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Sample {
        Pass,
        Text(String),
        Fields {
            pass: Option<String>,
            map: BTreeMap<String, Vec<String>>,
            id: Verbatim,
        },
    }

    #[test]
    fn masks_every_string_but_no_name_of_ours() {
        let mut secrets = Secrets::default();
        secrets.add("DB_PASS", "pass");
        let value = json!(["pass", {"text": "a pass"}, {"fields": {"pass": "pass", "map": {"pass": ["pass"]}, "id": "pass"}}]);
        let samples: Vec<Sample> = serde_json::from_value(value).unwrap();
        assert_eq!(
            json!(masked(samples, &secrets)),
            json!(["pass", {"text": "a ***"}, {"fields": {"pass": "***", "map": {"***": ["***"]}, "id": "pass"}}])
        );
    }
}
