//! A line of source code, as `file:line`.

use super::badge_page::in_url;
use crate::formats::report::Report;
use crate::render::document::Block;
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
    let link = |location: &Location| {
        // A saved report may be forged, and `..` would lead to another repository.
        let parts: Vec<_> = location
            .file
            .split('/')
            .filter(|part| *part != "..")
            .map(in_url)
            .collect();
        (
            name(location),
            format!("{commit_address}/{}#L{}", parts.join("/"), location.line),
        )
    };
    Block::LinkTargets(report.locations().into_iter().map(link).collect())
}
