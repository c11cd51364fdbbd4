//! Whole outputs, as users see them. A change to one of these snapshots is a change to the product,
//! so read it before you accept it.

mod answers;
mod comments;
mod consequences;
mod first_screen;
pub mod help;
mod init;
mod meanings;
mod mistakes;
mod renames;
mod rewordings;
mod row_prices;
mod terminal;

use serde_json::{Value, json};

use crate::support::{read_json, source};

/// The example server's list before its last change.
fn earlier_weather() -> Value {
    read_json(source("examples/weather/baseline.json"))
}

/// The example server's list today, which has a new parameter and annotations.
fn weather() -> Value {
    read_json(source("examples/weather/tools.json"))
}

/// Today's list, with an edit.
fn weather_with(edit: impl FnOnce(&mut Vec<Value>)) -> Value {
    let mut tools = weather();
    edit(tools.as_array_mut().unwrap());
    tools
}

/// A tool with the waste that SDKs generate.
fn radar() -> Value {
    json!({
        "name": "get_radar",
        "description": "Gives the latest radar picture of rain and snow around a place.",
        "inputSchema": {
            "$schema": "http://json-schema.org/draft-07/schema#",
            "type": "object",
            "title": "get_radarArguments",
            "properties": {
                "city": {"type": "string", "title": "City", "description": "The place in the middle of the picture."},
                "radius_km": {"type": "integer", "title": "Radius Km", "description": "How far to look."}
            },
            "required": ["city"]
        }
    })
}
