//! The profile, format version 1: where the tokens go, what to cut, and what the list costs.

use indexmap::IndexMap;
use serde::Serialize;

use super::cost::{self, CensusRank, Certainty, Cost, Load, Prices};
use super::hygiene::{self, Hygiene};
use super::lint::{self, Finding};
use super::retrieval::{self, Retrievability};
use super::savings::{self, Suggestion};
use crate::base::json::{Json, canonical_array};
use crate::base::secrets::Secrets;
use crate::formats::report::ProviderCount;
use crate::gate::Limits;
use crate::list::capture::{description, tool_name};
use crate::list::count::{Tokenizer, hashes, inline, views};
use crate::list::observation::{Observation, ProbeSize, SideList};
use crate::list::saved::FORMAT_VERSION;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    format_version: i64,
    pub name: String,
    pub tokenizer: &'static str,
    pub views: Views,
    /// Counted apart, and a part of `sessionStart` alone.
    pub instruction_tokens: Option<i64>,
    /// Tools that are not in the `inlined` view, for a reference that cannot be followed.
    pub not_inlined: Vec<String>,
    pub tools: Vec<ToolParts>,
    pub other_lists: Vec<SideList>,
    pub probes: Vec<ProbeSize>,
    pub lint: Lint,
    pub suggestions: Vec<Suggestion>,
    /// What all the safe edits save together, in the `wire` view.
    pub safe_saved_tokens: i64,
    pub hygiene: Option<Hygiene>,
    pub retrievability: Option<Retrievability>,
    #[serde(skip)]
    pub load: Load,
    pub cost: Cost,
    pub standing: CensusRank,
    pub estimates: IndexMap<String, Estimate>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Views {
    pub wire: i64,
    pub model: i64,
    pub inlined: i64,
    pub session_start: i64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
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

#[derive(Serialize)]
pub struct Lint {
    pub issues: Vec<Finding>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Estimate {
    pub model: String,
    /// Both are `None` if the count could not be had.
    pub tokens: Option<i64>,
    pub kind: Option<Certainty>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inlined_text_tokens: Option<i64>,
    /// Why the provider gave no count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unavailable: Option<String>,
}

pub struct Options<'a> {
    pub name: &'a str,
    pub tokenizer: Tokenizer,
    pub limits: &'a Limits,
    pub context: i64,
    pub prices: &'a Prices,
    pub remote: bool,
    pub secrets: &'a Secrets,
}

impl Profile {
    pub fn of(Observation { counted, facts }: &Observation, options: &Options) -> Self {
        let Options { name, tokenizer, limits, .. } = *options;
        let tools = counted.capture.tools();
        let inlined: Vec<_> = tools.iter().map(inline::tool).collect();
        let parts: Vec<_> = tools
            .iter()
            .zip(&inlined)
            .map(|(tool, inlined)| parts(tool, inlined.as_ref(), tokenizer))
            .collect();
        let inlined: Vec<_> = inlined.into_iter().flatten().collect();
        let instruction_tokens = counted.capture.instructions().map(|text| tokenizer.count(text));
        let views = Views {
            wire: tokenizer.count(counted.capture.canonical()),
            model: tokenizer.count(&views::model(tools)),
            inlined: tokenizer.count(&canonical_array(&inlined)),
            session_start: tokenizer.count(&views::names(tools)) + instruction_tokens.unwrap_or(0),
        };
        let load = Load::new(
            views.inlined,
            &parts.iter().filter_map(|tool| tool.inlined_tokens).collect::<Vec<_>>(),
        );
        // The census and the estimate were made with `o200k_base`, whichever tokenizer is shown.
        let model_view = if tokenizer == Tokenizer::O200k {
            views.model
        } else {
            counted.total(crate::list::count::Basis::Model)
        };
        let mut issues = lint::check(name, &counted.capture);
        issues.retain(|finding| !limits.ignores(&finding.rule_id, finding.tool.as_deref()));
        let mut suggestions = savings::suggest(tools, tokenizer, |_| true);
        suggestions.retain(|suggestion| !limits.ignores(&suggestion.kind, Some(&suggestion.tool)));
        let profile = Self {
            format_version: FORMAT_VERSION,
            name: name.to_owned(),
            tokenizer: tokenizer.name(),
            instruction_tokens,
            not_inlined: parts
                .iter()
                .filter(|tool| tool.inlined_tokens.is_none())
                .map(|tool| tool.name.clone())
                .collect(),
            tools: parts,
            other_lists: facts.side_lists.clone(),
            probes: facts.probes.clone(),
            lint: Lint { issues },
            suggestions,
            safe_saved_tokens: views.wire
                - tokenizer.count(&canonical_array(tools.iter().map(savings::slim))),
            hygiene: hygiene::of_inlined(&inlined),
            retrievability: retrieval::of_inlined(&inlined),
            load,
            cost: Cost::of(&[load], options.context, options.prices),
            standing: CensusRank::of(model_view, options.remote),
            estimates: IndexMap::from([("claude".to_owned(), Estimate::of_claude(model_view))]),
            views,
        };
        profile.scrubbed(options.secrets)
    }

    /// A measured count takes the place of the modeled one; a failure leaves that standing.
    pub fn add_count(&mut self, count: ProviderCount) {
        let ProviderCount { provider, model, tokens, inlined_text_tokens, unavailable } = count;
        match self.estimates.get_mut(&provider) {
            Some(modeled) if tokens.is_none() => modeled.unavailable = unavailable,
            _ => {
                let kind = tokens.map(|_| Certainty::Measured);
                self.estimates
                    .insert(provider, Estimate { model, tokens, kind, inlined_text_tokens, unavailable });
            }
        }
    }

    /// The tools, the costliest first.
    pub fn heaviest(&self) -> Vec<&ToolParts> {
        let mut tools: Vec<_> = self.tools.iter().collect();
        tools.sort_by_key(|tool| -tool.tokens);
        tools
    }

    fn scrubbed(mut self, secrets: &Secrets) -> Self {
        let mut texts: Vec<_> =
            self.tools.iter_mut().map(|tool| &mut tool.name).chain(&mut self.not_inlined).collect();
        texts.extend(
            self.lint
                .issues
                .iter_mut()
                .flat_map(|row| row.tool.iter_mut().chain([&mut row.path, &mut row.message])),
        );
        texts.extend(self.suggestions.iter_mut().flat_map(|row| [&mut row.tool, &mut row.path]));
        texts.into_iter().for_each(|text| *text = secrets.scrub(text));
        self
    }
}

impl Estimate {
    pub fn of_claude(model_view: i64) -> Self {
        let (model, tokens) = (cost::ESTIMATED_MODEL.to_owned(), Some(cost::claude_estimate(model_view)));
        Self { model, tokens, kind: Some(Certainty::Modeled), inlined_text_tokens: None, unavailable: None }
    }
}

fn parts(tool: &Json, inlined: Option<&Json>, tokenizer: Tokenizer) -> ToolParts {
    const COUNTED_APART: [&str; 4] = ["name", "description", "inputSchema", "outputSchema"];
    let size = |value: &Json| tokenizer.count(&value.canonical());
    let others =
        tool.as_object().into_iter().flatten().filter(|(key, _)| !COUNTED_APART.contains(&key.as_str()));
    let others: crate::base::json::Object = others.map(|(key, value)| (key.clone(), value.clone())).collect();
    ToolParts {
        name: tool_name(tool).to_owned(),
        fingerprint: hashes::fingerprint(tool),
        tokens: size(tool),
        inlined_tokens: inlined.map(size),
        name_tokens: tokenizer.count(tool.text("name").unwrap_or_default()),
        description_tokens: tokenizer.count(description(tool)),
        input_schema_tokens: tool.given("inputSchema").map_or(0, size),
        output_schema_tokens: tool.given("outputSchema").map_or(0, size),
        other_tokens: if others.is_empty() { 0 } else { size(&others.into()) },
    }
}
