//! What each client sends for one server. Its page, the table and the calculator all show these figures.

use std::collections::HashSet;

use indexmap::IndexMap;
use mcp_cost_core::clients::Effect;
use mcp_cost_core::formats::clients::ClientReport;
use mcp_cost_core::formats::profile::Profile;
use mcp_cost_core::text::phrases::{plural, series};
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sent {
    up_front: i64,
    full_load: i64,
    /// The fewest and the most.
    search: [i64; 2],
    /// The client loses the whole server. The figures are then 0, which must not read as cheap.
    is_lost: bool,
    /// Completes a sentence that starts with the client's name. Empty if it loses nothing.
    losses: String,
}

/// By the client's id.
pub fn by_client(profile: &Profile) -> IndexMap<&'static str, Sent> {
    let sent = |report: &ClientReport| {
        let sent = Sent {
            up_front: report.up_front_tokens?,
            full_load: report.loaded_tokens?,
            search: profile.load.after_a_search(report.id),
            is_lost: report
                .problems
                .iter()
                .any(|problem| problem.effect == Effect::ServerLost),
            losses: losses(report),
        };
        Some((report.id.id(), sent))
    };
    profile.clients.iter().filter_map(sent).collect()
}

/// The problems stand with the gravest first.
fn losses(report: &ClientReport) -> String {
    let of_one_effect = report
        .problems
        .chunk_by(|one, other| one.effect == other.effect);
    let clauses = of_one_effect.filter_map(|problems| {
        let named: HashSet<_> = problems
            .iter()
            .filter_map(|problem| problem.tool.as_ref())
            .collect();
        let tools = match named.len() {
            0 => None,
            count => Some(plural(count, "tool")),
        };
        Some(match (problems[0].effect, tools) {
            (Effect::RequestFails, _) => "has every request refused".to_owned(),
            (Effect::ServerLost, _) => "loses the server".to_owned(),
            (Effect::CallsFail, tools) => format!("cannot call {}", tools?),
            (Effect::ToolDropped, Some(tools)) => format!("drops {tools}"),
            (Effect::ToolDropped, None) => "drops the tools after the first page".to_owned(),
            (Effect::TextLost, Some(tools)) => format!("loses text of {tools}"),
            (Effect::TextLost, None) => "cuts the instructions".to_owned(),
            (Effect::Renamed, _) => return None,
        })
    });
    series(clauses, usize::MAX)
}
