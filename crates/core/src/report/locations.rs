//! A line of source code, as `file:line`.

use super::badge_page::in_url;
use crate::formats::report::Report;
use crate::render::document::{Block, LinkTarget, LinkTargets};
use crate::rules::explanations;
use crate::source_lines::Location;
use crate::text::phrases::quoted;

pub fn name(location: &Location) -> String {
    format!("{}:{}", location.file, location.line)
}

/// Follows the name of what is written there. Empty if the line is not known.
pub fn at(location: Option<&Location>) -> String {
    location.map_or(String::new(), |location| {
        format!(" ({})", quoted(&name(location)))
    })
}

/// `commit_address` is GitHub's address for the files of the commit that was measured.
pub fn links(report: &Report, commit_address: &str) -> Block {
    let link = |text: &str, location: &Location| {
        // A saved report may be forged, and `..` would lead to another repository.
        let parts: Vec<_> = location
            .file
            .split('/')
            .filter(|part| *part != "..")
            .map(in_url)
            .collect();
        LinkTarget {
            text: text.to_owned(),
            address: format!("{commit_address}/{}#L{}", parts.join("/"), location.line),
        }
    };
    let mut links = LinkTargets::new();
    for rule in explanations::all() {
        let id = rule.about.id;
        let address = format!(
            "{}/blob/main/docs/rules.md#{id}",
            env!("CARGO_PKG_REPOSITORY")
        );
        links.insert(
            id.to_owned(),
            LinkTarget {
                text: id.to_owned(),
                address,
            },
        );
    }
    for server in &report.servers {
        let changed = server
            .tool_changes
            .iter()
            .map(|row| (Some(&row.name), &row.source));
        let over_budget = server
            .violations
            .iter()
            .map(|over| (over.subject.as_ref(), &over.source));
        for (tool, source) in changed.chain(over_budget) {
            links.extend(
                tool.zip(source.as_ref())
                    .map(|(tool, source)| (tool.clone(), link(tool, source))),
            );
        }
    }
    for location in report.locations() {
        let whole = name(location);
        let link = link(whole.rsplit('/').next().unwrap_or(&whole), location);
        links.insert(whole, link);
    }
    Block::LinkTargets(links)
}
