//! The `manifest.json` of an MCPB bundle, which says how to start its one server.

use std::path::Path;

use serde_json::{Value as Json, json};

use super::document::{members, text, texts};
use super::places::{Places, folder_of};
use super::variables::{Syntax, VariableSyntax};
use super::written_launch::WrittenLaunch;
use super::{ClientConfig, ServerEntry};
use crate::settings::environment;

pub fn is_manifest(config: &Json) -> bool {
    config["server"]["mcp_config"].is_object() || config["server"]["entry_point"].is_string()
}

pub fn read(manifest: &Json, path: &Path, places: &Places) -> ClientConfig {
    let mut variables = VariableSyntax::new(Syntax::Braces, folder_of(path));
    variables.define("__dirname", folder_of(path));
    for folder in ["Desktop", "Documents", "Downloads"] {
        variables.define(&folder.to_uppercase(), places.home.join(folder));
    }

    let mut written = manifest["server"]["mcp_config"].clone();
    // A bundle for uv may leave the command to its host.
    if !written.is_object() && manifest["server"]["type"] == "uv" {
        let entry_point = &manifest["server"]["entry_point"];
        written = json!({"command": "uv", "args": ["run", entry_point]});
    }
    let platform = match std::env::consts::OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let overrides = written["platform_overrides"][platform].clone();
    for (key, value) in members(&overrides) {
        written[key] = value.clone();
    }

    let mut launch = WrittenLaunch::from_entry(&written);
    for (option, details) in members(&manifest["user_config"]) {
        let name = format!("user_config.{option}");
        if environment::lookup(&name).is_some() {
            continue;
        }
        let reference = format!("${{{name}}}");
        if !details["default"].is_null() {
            fill_in(&mut launch, &reference, &details["default"]);
        } else if details["required"] != true {
            // The server must start without an optional value.
            for word in &mut launch.command {
                *word = word.replace(&reference, "");
            }
        }
    }
    let name = manifest["name"].as_str().unwrap_or("bundle");
    ClientConfig::new(
        None,
        vec![ServerEntry::new(name, &written, &launch, &variables)],
    )
}

/// A default may itself hold variables, so it goes in before they are replaced. A list becomes
/// several arguments.
fn fill_in(launch: &mut WrittenLaunch, reference: &str, default: &Json) {
    if default.is_array() {
        let spread = |word: &String| {
            if word == reference {
                texts(default)
            } else {
                vec![word.clone()]
            }
        };
        launch.command = launch.command.iter().flat_map(spread).collect();
    } else {
        let values = launch.env.iter_mut().map(|(_, value)| value);
        for written in launch.command.iter_mut().chain(values) {
            *written = written.replace(reference, &text(default));
        }
    }
}
