//! Adding a server to a config that exists. The text is edited by lines, so that comments and
//! layout stay, and the result is read again to see that no other server has changed.

use super::Setup;
use super::config::{as_item, entry, launch, scalar};
use crate::base::words::slug;
use crate::settings::config::{self, Config};
use crate::settings::{Launch, ServerSettings, catalog};

/// A top-level key, with the comments above it and the lines below it.
struct Section {
    key: String,
    lines: Vec<String>,
}

fn sections(text: &str) -> Vec<Section> {
    let mut sections = vec![Section {
        key: String::new(),
        lines: Vec::new(),
    }];
    let mut comments = Vec::new();
    for line in text.lines() {
        comments.push(line.to_owned());
        if line.trim().is_empty() || line.starts_with('#') && sections.len() > 1 {
            continue;
        }
        let key = line
            .split_once(':')
            .map(|(key, _)| key)
            .filter(|key| key.starts_with(char::is_alphabetic));
        if let Some(key) = key {
            sections.push(Section {
                key: key.trim().to_owned(),
                lines: Vec::new(),
            });
        }
        sections
            .last_mut()
            .into_iter()
            .for_each(|section| section.lines.append(&mut comments));
    }
    sections.push(Section {
        key: String::new(),
        lines: comments,
    });
    sections
}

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

pub fn is_among(server: &Setup, known: &[ServerSettings]) -> bool {
    // The config holds stand-ins for some values, so the server is compared as it would be written.
    let written = config::read(&launch(server).join("\n")).map(|config| Launch::from(&config.top));
    known.iter().any(|old| {
        written
            .as_ref()
            .is_ok_and(|new| new.is_the_same_server_as(&old.launch))
            || old.name.as_deref().map(slug) == Some(slug(&server.name))
    })
}

/// The config with the servers added. `None` if its layout is one that cannot be edited safely.
pub fn with_servers(text: &str, servers: &[Setup], default_name: &str) -> Option<String> {
    let before = config::read(text).ok()?;
    let mut sections = sections(text);
    let mut settings = vec!["basis: model".to_owned()];
    if before.servers.is_empty() {
        let is_the_servers_own = |section: &mut Section| {
            catalog::find(&section.key).is_some_and(|setting| setting.place.is_in_an_entry())
        };
        let mut own: Vec<_> = sections
            .extract_if(.., is_the_servers_own)
            .flat_map(|section| section.lines)
            .collect();
        if ServerSettings::from(&before.top).name.is_none() {
            own.insert(0, format!("name: {}", scalar(default_name)));
        }
        let indented = as_item(own)
            .into_iter()
            .map(|line| format!("  {line}").trim_end().to_owned());
        sections.push(Section {
            key: "servers".to_owned(),
            lines: ["servers:".to_owned()]
                .into_iter()
                .chain(indented)
                .collect(),
        });
        settings.push("fail-on-client: true".to_owned());
    }
    let list = sections
        .iter_mut()
        .find(|section| section.key == "servers")?;
    let indentation = list.lines.iter().find_map(|line| {
        line.split_once("- ")
            .map(|(before, _)| before.to_owned())
            .filter(|before| before.trim().is_empty())
    })?;
    for server in servers {
        list.lines.extend(
            entry(server, &settings)
                .iter()
                .map(|line| format!("{indentation}{line}")),
        );
    }
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let edited: String = sections
        .iter()
        .flat_map(|section| &section.lines)
        .map(|line| format!("{line}{line_end}"))
        .collect();

    let old = servers_in(&before, default_name);
    let after = servers_in(&config::read(&edited).ok()?, default_name);
    let starts_as_found = |(written, server): (&ServerSettings, &Setup)| {
        written.launch.working_directory == server.found.launch.working_directory
            && written.launch.build == server.found.launch.build
    };
    (after.len() == old.len() + servers.len()
        && after.starts_with(&old)
        && after[old.len()..].iter().zip(servers).all(starts_as_found))
    .then_some(edited)
}
