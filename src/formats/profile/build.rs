//! Runs each analysis on a list, and gathers the results in its profile.

use super::{Lint, PartTotals, Profile, ToolParts, Views};
use crate::analysis::census::CensusRank;
use crate::analysis::cost::Load;
use crate::analysis::ignore::IgnoreList;
use crate::analysis::prices::Prices;
use crate::analysis::tasks::TaskReview;
use crate::analysis::{hygiene, lint, retrieval, savings};
use crate::base::json::{Json, canonical_array};
use crate::base::secrets::Secrets;
use crate::clients::{Basis, Client, ClientSet, Listing, Meter};
use crate::formats::advice::Suggestion;
use crate::formats::converted;
use crate::formats::cost::Cost;
use crate::formats::estimate::Estimates;
use crate::formats::masking::masked;
use crate::formats::sizes::ProviderCount;
use crate::list::capture::{description, tool_name};
use crate::list::count::{Counted, Tokenizer, hashes, inline, views};
use crate::list::observation::Observation;
use crate::list::saved::FORMAT_VERSION;

pub struct Options<'a> {
    pub name: &'a str,
    pub tokenizer: Tokenizer,
    pub clients: &'a ClientSet,
    pub ignore: &'a IgnoreList,
    pub tasks: Option<&'a TaskReview<'a>>,
    pub context: i64,
    pub prices: &'a Prices,
    pub provider_counts: &'a [ProviderCount],
    pub remote: bool,
}

impl Profile {
    pub fn of(
        Observation { counted, facts }: &Observation,
        options: &Options,
        secrets: &Secrets,
    ) -> Self {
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
        let loads = [Load::of(&listing, tools.len(), &Vec::from_iter(&clients))];
        let mut estimates = Estimates::modeled(model_view);
        for count in options.provider_counts {
            estimates.add(count);
        }
        let mut findings = lint::check(name, &counted.capture);
        findings.retain(|finding| !ignore.covers(&finding.rule_id, finding.tool.as_deref()));
        let suggestions = savings::suggest(tools, tokenizer, |rule, tool| {
            !ignore.covers(rule.about.id, Some(tool))
        });
        let meters = meters(counted, options);
        let not_inlined = parts
            .iter()
            .filter(|tool| is_inlined && tool.inlined_tokens.is_none());
        let after_safe_cuts =
            tokenizer.count(&canonical_array(savings::edited(tools, &[], ignore)));
        let profile = Self {
            format_version: FORMAT_VERSION,
            name: name.to_owned(),
            tokenizer: tokenizer.name().to_owned(),
            instruction_tokens,
            not_inlined: not_inlined.map(|tool| tool.name.clone()).collect(),
            parts: PartTotals::of(&parts),
            tools: parts,
            other_lists: converted(&facts.side_lists),
            probes: converted(&facts.probes),
            clients: converted(&clients),
            tasks: options
                .tasks
                .map_or(Vec::new(), |tasks| converted(&tasks.clients)),
            task_coverage: options.tasks.map(|tasks| (&tasks.coverage).into()),
            usage: None,
            lint: Lint {
                issues: converted(&findings),
            },
            savings: converted(&savings::by_kind(
                tools,
                &suggestions,
                &meters,
                tokenizer,
                options.tasks,
            )),
            suggestions: Suggestion::each(&suggestions, secrets),
            safe_saved_tokens: views.wire - after_safe_cuts,
            hygiene: hygiene::of_inlined(scored).as_ref().map(Into::into),
            retrievability: retrieval::of_inlined(scored).as_ref().map(Into::into),
            cost: Cost::of(&loads, options.context, options.prices, &estimates),
            standing: (&CensusRank::of(model_view, options.remote)).into(),
            estimates: estimates.by_provider,
            views,
            load: Load::default(),
        };
        let [load] = loads;
        Self {
            load,
            ..masked(profile, secrets)
        }
    }
}

/// The views in which each kind of cut is priced.
fn meters<'a>(counted: &Counted, options: &Options<'a>) -> Vec<Meter<'a>> {
    let mut bases = vec![Basis::Wire, Basis::Model];
    if !counted.capture.is_huge() {
        let chosen = Client::counted().filter(|client| options.clients.shown.contains(client));
        bases.extend(chosen.map(Basis::Client));
    }
    bases
        .iter()
        .map(|basis| basis.for_server(options.name))
        .collect()
}

impl PartTotals {
    fn of(tools: &[ToolParts]) -> Self {
        let sum = |part: fn(&ToolParts) -> i64| tools.iter().map(part).sum();
        Self {
            name_tokens: sum(|tool| tool.name_tokens),
            description_tokens: sum(|tool| tool.description_tokens),
            input_schema_tokens: sum(|tool| tool.input_schema_tokens),
            output_schema_tokens: sum(|tool| tool.output_schema_tokens),
            other_tokens: sum(|tool| tool.other_tokens),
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
        fingerprint: hashes::fingerprint(tool).into(),
        source: None,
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
