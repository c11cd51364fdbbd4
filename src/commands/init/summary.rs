//! What `init` tells the user once the files are written.

use super::remote::Remote;
use super::workflow::unprepared_program;
use super::{Setup, config};
use crate::base::words::{plural, quoted, series, thousands};
use crate::render::document::{Block, list, paragraph, table};
use crate::render::page::Links;
use crate::settings::RunSettings;

pub fn figures(servers: &[Setup]) -> Vec<Block> {
    let size = |server: &Setup| {
        (
            server.found.observation.counted.wire,
            server.found.observation.counted.tools.len() as i64,
        )
    };
    let mut blocks = Vec::new();
    if let [server] = servers {
        let (tokens, tools) = size(server);
        blocks.push(Block::Heading(
            format!(
                "Set up {}: {} in {}",
                quoted(&server.name),
                plural(tokens, "token"),
                plural(tools, "tool")
            ),
            None,
        ));
    } else {
        blocks.push(Block::Heading(
            format!("Set up {}", plural(servers.len(), "server")),
            None,
        ));
        let row = |server: &Setup| {
            [
                quoted(&server.name),
                thousands(size(server).0),
                thousands(size(server).1),
            ]
        };
        blocks.extend(table(
            ["Server", ">Tokens", ">Tools"],
            servers.iter().map(row),
        ));
    }
    blocks
}

/// What there is to know about one server's setup.
pub fn notes(server: &Setup) -> Vec<String> {
    let mut notes = server.found.notes.clone();
    if !server.found.dummies.is_empty() {
        let names = series(
            server.found.dummies.iter().map(|(name, _)| quoted(name)),
            10,
        );
        notes.push(format!(
            "The config gives a dummy value to {names}, which the server needs to list its tools."
        ));
    }
    let known_problems = config::known_problems(&server.name, &server.found.observation).len();
    if known_problems > 0 {
        notes.push(format!("The config ignores {} that some client has with this server. Run `mcp-cost profile --ignore=` to read about them.", plural(known_problems, "problem")));
    }
    if let Some(program) = unprepared_program(server) {
        notes.push(format!(
            "The workflow neither installs {} nor builds anything, because no project files for it were recognised. If the server needs that, add the steps that build the server where the workflow says `Missing`.",
            quoted(&program)
        ));
    }
    notes
}

pub fn next_steps(steps: Vec<String>) -> Vec<Block> {
    [paragraph("The budgets leave about 10% of headroom. Next:")]
        .into_iter()
        .chain(list(steps))
        .collect()
}

/// Whether a repository is private cannot be seen from here, so the first badge works in both kinds.
pub fn badges(servers: &[Setup], remote: Option<&Remote>, settings: &RunSettings) -> String {
    let (host, repository) = remote.map_or(("https://github.com", "OWNER/REPO"), |remote| {
        (&remote.host, &remote.repository)
    });
    let root = format!(
        "{}/{}",
        settings.publish_branch,
        settings.published_path("")
    );
    let snippets = |is_private| -> String {
        let links = Links::new(host, repository, &root, is_private);
        servers
            .iter()
            .map(|server| links.snippet(&server.name) + "\n")
            .collect()
    };
    let mut text = format!("\n{}", snippets(true));
    if servers.len() == 1 && snippets(false) != snippets(true) {
        text += &format!(
            "\nA public repository can also have shields.io draw it, in any of its styles:\n\n{}",
            snippets(false)
        );
    }
    text
}
