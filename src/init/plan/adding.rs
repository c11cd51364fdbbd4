//! Adding a server to a config that exists. Only the lines that must change do, and the result is
//! read again to see that no other server has changed.

use mcp_cost_core::clients::Basis;
use mcp_cost_core::gate::{Limits, Rule};
use mcp_cost_core::text::phrases::slug;
use yamlpath::route;

use super::Setup;
use super::config::{as_item, entry, exceptions, launch};
use super::tree::keys;
use super::yaml_text::{YamlText, scalar};
use crate::settings::config::{self, Config};
use crate::settings::{Launch, ServerSettings, catalog};

/// The settings of each server that the config names. One without a name is given `default_name`.
pub fn servers_in(config: &Config, default_name: &str) -> Vec<ServerSettings> {
    if config.servers.is_empty() && !config.top.names_a_server() {
        return Vec::new();
    }
    let mut settings: Vec<_> = config
        .each_server()
        .iter()
        .map(ServerSettings::from)
        .collect();
    for server in &mut settings {
        server.name.get_or_insert_with(|| default_name.to_owned());
    }
    settings
}

/// The place of the known server that has this one's name, or is started in the same way.
pub fn position_among(server: &Setup, known: &[ServerSettings]) -> Option<usize> {
    // The config holds stand-ins for some values, so the server is compared as it would be written.
    let written = config::read(&launch(server).join("\n")).map(|config| Launch::from(&config.top));
    known.iter().position(|old| {
        written
            .as_ref()
            .is_ok_and(|new| new.is_the_same_server_as(&old.launch))
            || old.name.as_deref().map(slug) == Some(slug(&server.name))
    })
}

/// The config with the servers added. `None` if its layout is one that cannot be edited safely.
pub fn with_servers(text: &str, servers: &[&Setup], default_name: &str) -> Option<String> {
    let before = config::read(text).ok()?;
    let mut edited = text.to_owned();
    if !edited.ends_with('\n') {
        edited += &YamlText::new(text)?.with_its_line_ends("\n");
    }
    if before.servers.is_empty() {
        let missing_name = before.top.name.text().is_none().then_some(default_name);
        edited = with_its_server_as_an_entry(&edited, missing_name)?;
    }
    let yaml = YamlText::new(&edited)?;
    let (_, indentation) = yaml.start_of_item(&route!("servers", 0))?;
    let inherited = ServerSettings::from(&config::read(&edited).ok()?.top).limits;
    let lines = servers
        .iter()
        .flat_map(|server| entry(server, &settings_under(&inherited, server)));
    let lines: String = lines.map(|line| format!("{indentation}{line}\n")).collect();
    let end_of_the_list = match keys(&yaml.value).skip_while(|key| *key != "servers").nth(1) {
        Some(next) => yaml.start_of_entry(&route!(next))?,
        None => edited.len(),
    };
    edited.insert_str(end_of_the_list, &yaml.with_its_line_ends(&lines));

    let old = servers_in(&before, default_name);
    let after = servers_in(&config::read(&edited).ok()?, default_name);
    let starts_as_found = |(written, server): (&ServerSettings, &&Setup)| {
        written.launch.working_directory == server.found.launch.working_directory
            && written.launch.build.is_some() == server.found.launch.build.is_some()
    };
    (after.len() == old.len() + servers.len()
        && after.starts_with(&old)
        && after[old.len()..].iter().zip(servers).all(starts_as_found))
    .then_some(edited)
}

/// What a new entry must say so that it passes under the limits at the top of the config.
fn settings_under(inherited: &Limits, server: &Setup) -> Vec<String> {
    let mut settings = Vec::new();
    if inherited.basis != Basis::Model {
        settings.push("basis: model".to_owned());
    }
    if inherited.is_on(Rule::FailOnClient) {
        settings.extend(exceptions(server));
    }
    settings
}

/// Moves the settings of the config's one server under `servers`, each with its comments.
fn with_its_server_as_an_entry(text: &str, missing_name: Option<&str>) -> Option<String> {
    let yaml = YamlText::new(text)?;
    let keys: Vec<_> = keys(&yaml.value).collect();
    // What stands above the first key is about the whole file.
    let mut starts = vec![yaml.start_of_key(&route!(*keys.first()?))?];
    for key in &keys[1..] {
        starts.push(yaml.start_of_entry(&route!(*key))?);
    }
    starts.push(text.len());
    let mut kept = text[..starts[0]].to_owned();
    let mut own = Vec::from_iter(missing_name.map(|name| format!("name: {}", scalar(name))));
    for (key, [start, end]) in keys.iter().zip(starts.array_windows()) {
        let section = text.get(*start..*end)?;
        if catalog::find(key).is_some_and(|setting| setting.place.is_in_an_entry()) {
            own.extend(section.lines().map(str::to_owned));
        } else {
            kept += section;
        }
    }
    let mut list = "servers:\n".to_owned();
    for line in as_item(own) {
        list += &(format!("  {line}").trim_end().to_owned() + "\n");
    }
    Some(kept + &yaml.with_its_line_ends(&list))
}
