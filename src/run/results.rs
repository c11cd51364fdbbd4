//! The files that a measurement adds to an output folder or to the data branch.

use mcp_cost_core::formats::badge::Badge;
use mcp_cost_core::formats::history::HistoryFile;
use mcp_cost_core::formats::layout::{FileChange, Layout};
use mcp_cost_core::gate::history::Entry;
use mcp_cost_core::list::capture::Capture;
use mcp_cost_core::render;

/// The evidence comes first, so that an interrupted write leaves no badge without it.
pub fn badge_and_evidence(name: &str, badge: &Badge, measurement: String) -> Vec<FileChange> {
    let layout = Layout::for_server(name);
    vec![
        FileChange::write(layout.measurement(), measurement),
        FileChange::write(layout.badge_json(), badge.json()),
        FileChange::write(layout.badge_svg(), render::svg::badge(badge)),
    ]
}

/// Adds `entry` to `file`. `is_stored` tells which captures are there.
pub fn history(
    name: &str,
    file: &mut HistoryFile,
    entry: Entry,
    capture: &Capture,
    is_stored: impl Fn(&str) -> bool,
) -> Vec<FileChange> {
    let layout = Layout::for_server(name);
    let mut changes = Vec::from_iter(
        (!is_stored(&entry.capture))
            .then(|| FileChange::write(layout.capture(&entry.capture), capture.stored())),
    );
    file.append(entry);
    changes.push(FileChange::write(layout.history(), file.text().to_owned()));
    changes.extend(
        file.history
            .expired_captures()
            .into_iter()
            .filter(|id| is_stored(id))
            .map(|id| FileChange {
                path: layout.capture(id),
                content: None,
            }),
    );
    changes
}
