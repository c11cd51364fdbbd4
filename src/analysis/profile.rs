//! The profile: where the tokens go, what to cut, and what the list costs.

use super::census::CensusRank;
use super::cost::{Cost, Load};
use super::estimate::{Estimates, ProviderCount};
use super::hygiene::{self, Hygiene};
use super::ignore::IgnoreList;
use super::lint::{self, Finding};
use super::prices::Prices;
use super::retrieval::{self, Retrievability};
use super::savings::{self, Saving, Suggestion};
use crate::base::json::{Json, canonical_array};
use crate::clients::{Assessment, Basis, Client, ClientSet, Listing};
use crate::list::capture::{description, tool_name};
use crate::list::count::{Tokenizer, hashes, inline, views};
use crate::list::observation::{Observation, ProbeSize, SideList};

pub struct Profile {
    pub name: String,
    pub tokenizer: Tokenizer,
    pub views: Views,
    /// The instructions are not in the views, except for `sessionStart`.
    pub instruction_tokens: Option<i64>,
    /// Tools that are not in the `inlined` view, for a reference that cannot be followed.
    pub not_inlined: Vec<String>,
    pub tools: Vec<ToolParts>,
    pub other_lists: Vec<SideList>,
    pub probes: Vec<ProbeSize>,
    pub clients: Vec<Assessment>,
    pub findings: Vec<Finding>,
    pub suggestions: Vec<Suggestion>,
    pub savings: Vec<Saving>,
    /// What all the safe cuts save together, in the `wire` view.
    pub safe_saved_tokens: i64,
    pub hygiene: Option<Hygiene>,
    pub retrievability: Option<Retrievability>,
    pub load: Load,
    pub cost: Cost,
    pub census_rank: CensusRank,
    pub estimates: Estimates,
}

pub struct Views {
    pub wire: i64,
    pub model: i64,
    /// `None` if the view would be too large.
    pub inlined: Option<i64>,
    pub session_start: i64,
}

pub struct ToolParts {
    pub name: String,
    pub fingerprint: String,
    pub tokens: i64,
    pub inlined_tokens: Option<i64>,
    pub name_tokens: i64,
    pub description_tokens: i64,
    pub input_schema_tokens: i64,
    pub output_schema_tokens: i64,
    pub other_tokens: i64,
}

pub struct Options<'a> {
    pub name: &'a str,
    pub tokenizer: Tokenizer,
    pub clients: &'a ClientSet,
    pub ignore: &'a IgnoreList,
    pub context: i64,
    pub prices: &'a Prices,
    pub provider_counts: &'a [ProviderCount],
    pub remote: bool,
}

impl Profile {
    pub fn of(Observation { counted, facts }: &Observation, options: &Options) -> Self {
        let Options {
            name,
            tokenizer,
            ignore,
            ..
        } = *options;
        let tools = counted.capture.tools();
        let inlined = inline::list(tools);
        let is_inlined = inlined.is_some();
        let inlined = inlined.unwrap_or_else(|| vec![None; tools.len()]);
        let parts: Vec<_> = tools
            .iter()
            .zip(&inlined)
            .map(|(tool, inlined)| parts(tool, inlined.as_ref(), tokenizer))
            .collect();
        let inlined: Vec<_> = inlined.into_iter().flatten().collect();
        let scored = if is_inlined { &inlined } else { tools };
        let instruction_tokens = counted
            .capture
            .instructions()
            .map(|text| tokenizer.count(text));
        let views = Views {
            wire: tokenizer.count(counted.capture.canonical()),
            model: tokenizer.count(&views::model(tools)),
            inlined: is_inlined.then(|| tokenizer.count(&canonical_array(&inlined))),
            session_start: tokenizer.count(&views::names(tools)) + instruction_tokens.unwrap_or(0),
        };
        // The census and the estimate were made with `o200k_base`, whichever tokenizer is shown.
        let model_view = if tokenizer == Tokenizer::O200k {
            views.model
        } else {
            counted.model()
        };
        let listing = Listing::new(name, &counted.capture, facts.delivery);
        let clients = ignore.applied_to(options.clients.assess(&listing));
        let load = Load::of(&listing, tools.len(), &Vec::from_iter(&clients));
        let mut estimates = Estimates::modeled(model_view);
        for count in options.provider_counts {
            estimates.add(count.clone());
        }
        let mut findings = lint::check(name, &counted.capture);
        findings.retain(|finding| !ignore.covers(&finding.rule_id, finding.tool.as_deref()));
        let suggestions = savings::suggest(tools, tokenizer, |rule, tool| {
            !ignore.covers(rule.id, Some(tool))
        });
        let mut bases = vec![Basis::Wire, Basis::Model];
        if !counted.capture.is_huge() {
            let chosen = Client::counted().filter(|client| options.clients.0.contains(client));
            bases.extend(chosen.map(Basis::Client));
        }
        let meters: Vec<_> = bases.iter().map(|basis| basis.for_server(name)).collect();
        Self {
            name: name.to_owned(),
            tokenizer,
            instruction_tokens,
            not_inlined: parts
                .iter()
                .filter(|tool| is_inlined && tool.inlined_tokens.is_none())
                .map(|tool| tool.name.clone())
                .collect(),
            tools: parts,
            other_lists: facts.side_lists.clone(),
            probes: facts.probes.clone(),
            clients,
            findings,
            savings: savings::by_kind(tools, &suggestions, &meters, tokenizer),
            suggestions,
            safe_saved_tokens: views.wire
                - tokenizer.count(&canonical_array(savings::edited(tools, &[], ignore))),
            hygiene: hygiene::of_inlined(scored),
            retrievability: retrieval::of_inlined(scored),
            cost: Cost::of(
                std::slice::from_ref(&load),
                options.context,
                options.prices,
                &estimates,
            ),
            load,
            census_rank: CensusRank::of(model_view, options.remote),
            estimates,
            views,
        }
    }
}

fn parts(tool: &Json, inlined: Option<&Json>, tokenizer: Tokenizer) -> ToolParts {
    const COUNTED_APART: [&str; 4] = ["name", "description", "inputSchema", "outputSchema"];
    let size = |value: &Json| tokenizer.count(&value.canonical());
    let others = tool
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| !COUNTED_APART.contains(&key.as_str()));
    let others: crate::base::json::Object = others
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect();
    ToolParts {
        name: tool_name(tool).to_owned(),
        fingerprint: hashes::fingerprint(tool),
        tokens: size(tool),
        inlined_tokens: inlined.map(size),
        name_tokens: tokenizer.count(tool.text("name").unwrap_or_default()),
        description_tokens: tokenizer.count(description(tool)),
        input_schema_tokens: tool.given("inputSchema").map_or(0, size),
        output_schema_tokens: tool.given("outputSchema").map_or(0, size),
        other_tokens: if others.is_empty() {
            0
        } else {
            size(&others.into())
        },
    }
}
