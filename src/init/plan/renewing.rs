//! Bringing a server of a config up to date, for `init --force`. How it is started is replaced, and
//! every other line stays the user's.

use serde_json::Value;
use yamlpath::{Route, route};

use super::Setup;
use super::adding::servers_in;
use super::config::launch;
use super::tree::keys;
use super::yaml_text::YamlText;
use crate::settings::config;

/// Together these say which server is meant.
const START: [&str; 4] = ["command", "url", "from", "working-directory"];

/// `entry` is the server's place under `servers`. `given` has the settings that were given as flags,
/// which replace the config's too. `None` if the layout cannot be edited safely.
pub fn with_server(
    text: &str,
    entry: Option<usize>,
    server: &Setup,
    given: &Value,
) -> Option<String> {
    let place = entry.map_or(route!(), |index| route!("servers", index));
    let fresh_text = launch(server).join("\n");
    let fresh = YamlText::new(&fresh_text)?;
    let old = YamlText::new(text)?.value;
    let old = entry.map_or(&old, |index| &old["servers"][index]);
    let mut edited = text.to_owned();
    for key in keys(&fresh.value) {
        let is_a_map = old[key].is_object() && ["env", "headers"].contains(&key);
        if is_a_map {
            for name in keys(&fresh.value[key]) {
                let is_given = given[key].to_string().contains(&format!("\"{name}"));
                if is_given || old[key].get(name).is_none() {
                    let pair = fresh.text_of_pair(&route!(key, name))?;
                    edited = set(&edited, &place.with_key(key), &old[key], name, pair)?;
                }
            }
        } else if START.contains(&key) || !given[key].is_null() || old.get(key).is_none() {
            edited = set(&edited, &place, old, key, fresh.text_of_pair(&route!(key))?)?;
        }
    }
    for key in START
        .into_iter()
        .filter(|key| old.get(key).is_some() && fresh.value.get(key).is_none())
    {
        let span = YamlText::new(&edited)?.span_of_pair(&place.with_key(key))?;
        edited.replace_range(edited[..span.start].trim_end().len()..span.end, "");
    }
    let written = servers_in(&config::read(&edited).ok()?, "");
    let starts_as_found = written.get(entry.unwrap_or(0))?.launch.working_directory
        == server.found.launch.working_directory;
    starts_as_found.then_some(edited)
}

/// Replaces the key's lines in the map at `place`, or adds them before the map's first key.
fn set(text: &str, place: &Route, map: &Value, key: &str, pair: &str) -> Option<String> {
    let yaml = YamlText::new(text)?;
    let (start, column) = yaml.place_of_key(&place.with_key(keys(map).next()?))?;
    let new_line = yaml.with_its_line_ends(&format!("\n{:column$}", ""));
    let pair = pair.replace('\n', &new_line);
    let mut edited = text.to_owned();
    match map.get(key) {
        Some(_) => edited.replace_range(yaml.span_of_pair(&place.with_key(key))?, &pair),
        None => edited.insert_str(start, &(pair + &new_line)),
    }
    Some(edited)
}
