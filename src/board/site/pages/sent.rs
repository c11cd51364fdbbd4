//! What each client sends for one server. Its page, the table and the calculator all show these figures.

use std::collections::HashSet;

use indexmap::IndexMap;
use mcp_cost_core::clients::{Client, Counter, Effect, Figures, Listing, copilot_cli};
use mcp_cost_core::formats::clients::{ClientReport, Problem};
use mcp_cost_core::formats::profile::Profile;
use mcp_cost_core::list::observation::Observation;
use mcp_cost_core::pricing::loading::after_a_search;
use mcp_cost_core::pricing::prices::Maker;
use mcp_cost_core::text::phrases::{plural, series};
use serde::Serialize;

use super::refusals;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sent {
    #[serde(flatten)]
    alone: Counts,
    /// Only for Copilot CLI: the server's part once all servers together have too many tools.
    held_back: Option<Counts>,
    tools: usize,
    /// The client loses the server or drops every tool. Its figures must not then read as cheap.
    is_lost: bool,
    /// Completes a sentence that starts with the client's name. Empty if it loses nothing.
    losses: String,
    /// The same without the API's refusal, which depends on the model.
    own_losses: String,
    /// How many of the tools reach the API as definitions.
    definitions: usize,
    refused_by: Vec<Maker>,
}

#[derive(Serialize)]
struct Counts {
    #[serde(flatten)]
    ours: Sizes,
    claude: Sizes,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Sizes {
    up_front: i64,
    full_load: i64,
    /// The fewest and the most.
    search: [i64; 2],
}

impl Sent {
    pub fn up_front_and_loaded(&self) -> [String; 2] {
        if self.is_lost {
            return ["lost"; 2].map(str::to_owned);
        }
        [self.alone.ours.up_front, self.alone.ours.full_load].map(|tokens| tokens.to_string())
    }
}

impl Counts {
    fn new(tools: usize, count: impl Fn(Counter) -> Option<Figures>) -> Option<Self> {
        let sizes = |figures: Figures| Sizes {
            up_front: figures.up_front,
            full_load: figures.loaded,
            search: after_a_search(figures, tools as i64),
        };
        Some(Self {
            ours: sizes(count(Counter::O200k)?),
            claude: sizes(count(Counter::Claude)?),
        })
    }
}

/// By the client's id.
pub fn by_client(list: &Observation, profile: &Profile) -> IndexMap<&'static str, Sent> {
    let listing = Listing::observed(&profile.name, list);
    let tools = list.counted.tools.len();
    let sent = |report: &ClientReport| {
        report.loaded_tokens?;
        let client = report.id;
        let view = client.view(&listing);
        let held_back = |counter| {
            (client == Client::CopilotCli).then(|| copilot_cli::held_back(&listing, &view, counter))
        };
        let drops_tools = report
            .problems
            .iter()
            .any(|problem| problem.effect == Effect::ToolDropped);
        let refused = report
            .problems
            .partition_point(|problem| problem.effect == Effect::RequestFails);
        let definitions = refusals::definitions(&view);
        let sent = Sent {
            alone: Counts::new(tools, |counter| {
                client.figures(&[(&listing, &view)], counter)
            })?,
            held_back: Counts::new(tools, held_back),
            tools: view.sent_tools().len(),
            is_lost: view.is_lost() || (drops_tools && view.sent_tools().is_empty()),
            losses: losses(&report.problems),
            own_losses: losses(&report.problems[refused..]),
            definitions: definitions.len(),
            refused_by: refusals::refusing_makers(client, &view, &definitions),
        };
        Some((report.id.id(), sent))
    };
    profile.clients.iter().filter_map(sent).collect()
}

/// The problems stand with the gravest first.
fn losses(problems: &[Problem]) -> String {
    let of_one_effect = problems.chunk_by(|one, other| one.effect == other.effect);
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
