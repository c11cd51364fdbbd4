//! What a profile's first screen shows. It is all in the basis, and far less work than the whole profile.

use itertools::Itertools;
use mcp_cost_core::clients::{Basis, Listing};
use mcp_cost_core::formats::advice::Saving;
use mcp_cost_core::formats::clients::ClientReport;
use mcp_cost_core::formats::converted;
use mcp_cost_core::formats::masking::masked;
use mcp_cost_core::formats::sizes::ProbeSize;
use mcp_cost_core::formats::tasks::ClientTasks;
use mcp_cost_core::gate::Limits;
use mcp_cost_core::list::observation::Observation;
use mcp_cost_core::rules::cuts;
use mcp_cost_core::rules::sdks::Sdk;
use mcp_cost_core::secrets::Secrets;
use mcp_cost_core::tasks::TaskReview;
use mcp_cost_core::tokens::{Tokenizer, side_by_side};
use serde::{Deserialize, Serialize};

use super::unprobed::{UnprobedTool, find_unprobed};
use crate::settings::ServerSettings;

#[derive(Serialize, Deserialize)]
pub struct Overview {
    pub name: String,
    pub basis: Basis,
    /// Both include the instructions.
    pub tokens: i64,
    pub claude_tokens: i64,
    pub instruction_tokens: i64,
    pub claude_code_up_front: Option<i64>,
    /// The heaviest first.
    pub tools: Vec<(String, i64)>,
    /// The largest first.
    pub savings: Vec<Saving>,
    /// The kinds among them that remove words which steer a model.
    pub kinds_that_cut_guidance: Vec<String>,
    pub safe_saved_tokens: Option<i64>,
    /// In the passages that describe no parameter and do not steer, of tools that have no task.
    pub unchecked_passage_tokens: i64,
    pub sdk: Option<Sdk>,
    pub clients: Vec<ClientReport>,
    pub tasks: Vec<ClientTasks>,
    pub probes: Vec<ProbeSize>,
    pub unprobed: Vec<UnprobedTool>,
}

impl Overview {
    pub fn new(
        name: &str,
        observation: &Observation,
        settings: &ServerSettings,
        tasks: Option<&TaskReview>,
        secrets: &Secrets,
    ) -> Self {
        let limits = &settings.limits;
        let Limits { basis, ignore, .. } = limits;
        let counted = &observation.counted;
        let tools = counted.capture.tools();
        let meter = basis.for_server(name);
        let price_cuts = || {
            let suggestions = cuts::suggest(tools, Tokenizer::O200k, tasks, |rule, tool| {
                !ignore.covers(rule.about.id, Some(tool))
            });
            let savings = cuts::by_kind(tools, &suggestions, &[meter], Tokenizer::O200k, tasks);
            let with_guidance = suggestions
                .into_iter()
                .filter(|cut| !cut.guidance.is_empty());
            let kinds = with_guidance.map(|cut| cut.kind).unique().collect();
            (savings, kinds, meter.each_tool(counted))
        };
        let with_a_task = tasks.map(TaskReview::tools_with_a_task).unwrap_or_default();
        let facts = &observation.facts;
        let assess_clients = || {
            let listing = Listing::observed(name, observation);
            let (assessments, up_front) = limits.clients.assess_briefly(&listing);
            (ignore.applied_to(assessments), up_front)
        };
        let count_the_rest = || {
            let passages = cuts::find_spare_passages(tools).into_iter();
            let unchecked = passages.filter(|(tool, _)| !with_a_task.contains(tool));
            (
                cuts::safe_saving(counted, meter, ignore),
                Basis::Claude.for_server(name).whole(counted),
                unchecked.map(|(_, text)| meter.text(text)).sum(),
            )
        };
        let (
            (mut savings, kinds_that_cut_guidance, sizes),
            ((clients, claude_code_up_front), rest),
        ) = side_by_side(price_cuts, || side_by_side(assess_clients, count_the_rest));
        let (safe_saved_tokens, claude_tokens, unchecked_passage_tokens) = rest;
        savings.sort_by_key(|saving| -saving.saved_tokens[0].1);
        let names = counted.tools.iter().map(|tool| tool.name.clone());
        let mut sizes: Vec<_> = names.zip(sizes).collect();
        sizes.sort_by_key(|(_, tokens)| -tokens);
        let overview = Self {
            name: name.to_owned(),
            basis: *basis,
            tokens: meter.whole(counted),
            claude_tokens,
            claude_code_up_front,
            instruction_tokens: meter.instructions(counted).unwrap_or(0),
            tools: sizes,
            savings: converted(&savings),
            kinds_that_cut_guidance,
            safe_saved_tokens,
            unchecked_passage_tokens,
            sdk: facts
                .resolved
                .sdk
                .as_ref()
                .and_then(|package| Sdk::of_package(&package.name)),
            probes: ProbeSize::with_savings(&facts.probes, ignore),
            unprobed: find_unprobed(tools, &settings.probes),
            clients: converted(&clients),
            tasks: tasks.map_or(Vec::new(), |tasks| converted(&tasks.clients)),
        };
        masked(overview, secrets)
    }
}
