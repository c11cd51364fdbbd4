//! Runs each analysis on a list, and gathers the results in its profile.

use super::figures::Figures;
use super::{Lint, PartTotals, Profile};
use crate::clients::{Basis, Client, ClientSet, Listing, Meter};
use crate::formats::advice::Suggestion;
use crate::formats::converted;
use crate::formats::cost::Cost;
use crate::formats::estimate::Estimates;
use crate::formats::masking::masked;
use crate::formats::sizes::{ProbeSize, ProviderCount};
use crate::json::canonical_array;
use crate::list::observation::Observation;
use crate::list::saved::FORMAT_VERSION;
use crate::pricing::loading::Load;
use crate::pricing::prices::Prices;
use crate::quality::census::CensusRank;
use crate::rules::ignore::IgnoreList;
use crate::rules::{cuts, lint};
use crate::secrets::Secrets;
use crate::tasks::TaskReview;
use crate::tokens::{Counted, Tokenizer, side_by_side};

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
    pub fn build(observation: &Observation, options: &Options, secrets: &Secrets) -> Self {
        let Options {
            name,
            tokenizer,
            ignore,
            ..
        } = *options;
        let Observation { counted, facts } = observation;
        let capture = &counted.capture;
        let tools = capture.tools();
        let chosen = options.clients;
        let assess_clients = || {
            let mut listing = Listing::new(name, capture, facts.delivery);
            listing.installation = facts.installation.clone();
            let clients = ignore.applied_to(chosen.assess(&listing));
            let load = Load::measure(&listing, &Vec::from_iter(&clients));
            (clients, load)
        };
        let price_cuts = || {
            let suggestions = cuts::suggest(tools, tokenizer, options.tasks, |rule, tool| {
                !ignore.covers(rule.about.id, Some(tool))
            });
            let meters = meters(counted, options);
            let kinds = cuts::by_kind(tools, &suggestions, &meters, tokenizer, options.tasks);
            let after_safe_cuts = canonical_array(cuts::edited(tools, &[], ignore, None));
            let mut findings = lint::check(name, capture);
            findings.retain(|finding| !ignore.covers(&finding.rule_id, finding.tool.as_deref()));
            (
                Suggestion::each(&suggestions, secrets),
                kinds,
                tokenizer.count(&after_safe_cuts),
                findings,
            )
        };
        let ((suggestions, kinds, after_safe_cuts, findings), ((clients, load), figures)) =
            side_by_side(price_cuts, || {
                side_by_side(assess_clients, || Figures::measure(capture, tokenizer))
            });
        // The census was made with `o200k_base`, whichever tokenizer is shown.
        let model_view = if tokenizer == Tokenizer::O200k {
            figures.views.model
        } else {
            counted.model()
        };
        let mut estimates = Estimates::offline(model_view, counted.claude());
        for count in options.provider_counts {
            estimates.add(count);
        }
        let profile = Self {
            format_version: FORMAT_VERSION,
            name: name.to_owned(),
            tokenizer: tokenizer.name().to_owned(),
            instruction_tokens: figures.instruction_tokens,
            not_inlined: figures.not_inlined,
            parts: PartTotals::sum(&figures.tools),
            tools: figures.tools,
            other_lists: facts.side_lists.clone(),
            probes: ProbeSize::with_savings(&facts.probes, ignore),
            clients: converted(&clients),
            tasks: options
                .tasks
                .map_or(Vec::new(), |tasks| converted(&tasks.clients)),
            task_coverage: options.tasks.map(|tasks| tasks.coverage.clone()),
            usage: None,
            lint: Lint {
                issues: converted(&findings),
            },
            savings: converted(&kinds),
            suggestions,
            safe_saved_tokens: figures.views.wire - after_safe_cuts,
            hygiene: figures.hygiene,
            retrievability: figures.retrievability,
            cost: Cost::new(
                &load,
                std::slice::from_ref(&load),
                options.context,
                options.prices,
                &estimates,
            ),
            standing: (&CensusRank::look_up(model_view, options.remote)).into(),
            estimates: estimates.by_provider,
            views: figures.views,
        };
        masked(profile, secrets)
    }
}

/// The views in which each kind of cut is priced.
fn meters<'a>(counted: &Counted, options: &Options<'a>) -> Vec<Meter<'a>> {
    let mut bases = vec![Basis::Wire, Basis::Model];
    if !counted.capture.is_huge() {
        let chosen = Client::counted().filter(|client| options.clients.members.contains(client));
        bases.extend(chosen.map(Basis::Client));
    }
    bases
        .iter()
        .map(|basis| basis.for_server(options.name))
        .collect()
}
