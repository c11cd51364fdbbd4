//! Trims the tool list of an rmcp server. Save this as `trim.rs`, and call
//! `trim::trim_tools(&mut router, trim::Cuts::default())`. Store that router in your server, and
//! name it with `#[tool_handler(router = self.router)]`, or the macro makes a new one.
//!
//! Each field of `Cuts` is a cut that is your call.

use std::sync::Arc;

use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::model::JsonObject;
use rmcp::schemars::Schema;
use rmcp::schemars::transform::{RecursiveTransform, Transform};
use serde_json::{Value, json};

#[derive(Default)]
pub struct Cuts {
    pub nulls: bool,
    pub output_descriptions: bool,
}

pub fn trim_tools<S>(router: &mut ToolRouter<S>, cuts: Cuts) {
    for route in router.map.values_mut() {
        rewrite(&mut route.attr.input_schema, |schema| {
            if cuts.nulls {
                drop_nulls(schema);
            }
        });
        // A result can hold null, so its schema must still allow that.
        if let Some(output) = &mut route.attr.output_schema {
            rewrite(output, |schema| {
                if cuts.output_descriptions {
                    schema.remove("description");
                }
            });
        }
    }
}

fn rewrite(root: &mut Arc<JsonObject>, edit: impl FnMut(&mut Schema)) {
    let mut schema = Schema::from(root.as_ref().clone());
    schema.remove("$schema");
    RecursiveTransform(edit).transform(&mut schema);
    *root = Arc::new(std::mem::take(schema.ensure_object()));
}

fn drop_nulls(schema: &mut Schema) {
    let required = schema.get("required").and_then(Value::as_array).cloned();
    let required = required.unwrap_or_default();
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for (name, property) in properties.into_iter().flatten() {
        // With another default, null differs from leaving the parameter out.
        if required.contains(&json!(name)) || !property["default"].is_null() {
            continue;
        }
        if property["type"][1] == "null" && property.get("enum").is_none() {
            property["type"] = property["type"][0].take();
        } else if property["anyOf"][1] == json!({"type": "null"})
            && let Some(mut plain) = property["anyOf"][0].as_object().cloned()
            && let Some(members) = property.as_object_mut()
        {
            members.remove("anyOf");
            plain.append(members);
            *members = plain;
        }
    }
}
