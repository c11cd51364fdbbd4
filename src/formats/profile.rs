//! The profile, format version 1: what `profile --json` prints.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::advice::{Finding, Saving, Suggestion};
use super::clients::ClientReport;
use super::converted;
use super::cost::{self, Cost, Estimate};
use super::masking::masked;
use super::sizes::{ProbeSize, SideList};
use crate::analysis::hygiene::Grade;
use crate::analysis::profile as analysed;
use crate::analysis::sources::Location;
use crate::base::secrets::{Secrets, Verbatim};
use crate::list::saved::FORMAT_VERSION;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    format_version: i64,
    pub name: String,
    pub tokenizer: String,
    pub views: Views,
    /// The instructions are not in the views, except for `sessionStart`.
    pub instruction_tokens: Option<i64>,
    /// Tools that are not in the `inlined` view, for a reference that cannot be followed.
    pub not_inlined: Vec<String>,
    pub tools: Vec<ToolParts>,
    pub parts: PartTotals,
    pub other_lists: Vec<SideList>,
    pub probes: Vec<ProbeSize>,
    pub clients: Vec<ClientReport>,
    pub lint: Lint,
    pub suggestions: Vec<Suggestion>,
    /// The total of each kind of cut.
    pub savings: Vec<Saving>,
    /// What all the safe cuts save together, in the `wire` view.
    pub safe_saved_tokens: i64,
    pub hygiene: Option<Hygiene>,
    pub retrievability: Option<Retrievability>,
    pub cost: Cost,
    pub standing: CensusRank,
    pub estimates: IndexMap<String, Estimate>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Views {
    pub wire: i64,
    pub model: i64,
    pub inlined: Option<i64>,
    pub session_start: i64,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolParts {
    pub name: String,
    pub fingerprint: Verbatim,
    pub tokens: i64,
    pub inlined_tokens: Option<i64>,
    pub name_tokens: i64,
    pub description_tokens: i64,
    pub input_schema_tokens: i64,
    pub output_schema_tokens: i64,
    pub other_tokens: i64,
    #[serde(default)]
    pub source: Option<Location>,
}

/// Each part, added up over all tools.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PartTotals {
    pub name_tokens: i64,
    pub description_tokens: i64,
    pub input_schema_tokens: i64,
    pub output_schema_tokens: i64,
    pub other_tokens: i64,
}

impl PartTotals {
    fn of(tools: &[analysed::ToolParts]) -> Self {
        let sum = |part: fn(&analysed::ToolParts) -> i64| tools.iter().map(part).sum();
        Self {
            name_tokens: sum(|tool| tool.name_tokens),
            description_tokens: sum(|tool| tool.description_tokens),
            input_schema_tokens: sum(|tool| tool.input_schema_tokens),
            output_schema_tokens: sum(|tool| tool.output_schema_tokens),
            other_tokens: sum(|tool| tool.other_tokens),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Lint {
    pub issues: Vec<Finding>,
}

#[derive(Serialize, Deserialize)]
pub struct Hygiene {
    pub grade: Grade,
    pub score: f64,
    pub dimensions: IndexMap<Verbatim, f64>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Retrievability {
    pub top3_fraction: f64,
    pub mrr: f64,
}

#[derive(Serialize, Deserialize)]
pub struct CensusRank {
    pub population: String,
    pub servers: i64,
    pub median: i64,
    pub band: String,
}

impl Profile {
    pub fn new(profile: &analysed::Profile, secrets: &Secrets) -> Self {
        let published = Self {
            format_version: FORMAT_VERSION,
            name: profile.name.clone(),
            tokenizer: profile.tokenizer.name().to_owned(),
            views: Views {
                wire: profile.views.wire,
                model: profile.views.model,
                inlined: profile.views.inlined,
                session_start: profile.views.session_start,
            },
            instruction_tokens: profile.instruction_tokens,
            not_inlined: profile.not_inlined.clone(),
            tools: converted(&profile.tools),
            parts: PartTotals::of(&profile.tools),
            other_lists: converted(&profile.other_lists),
            probes: converted(&profile.probes),
            clients: converted(&profile.clients),
            lint: Lint {
                issues: converted(&profile.findings),
            },
            suggestions: Suggestion::each(&profile.suggestions, secrets),
            savings: converted(&profile.savings),
            safe_saved_tokens: profile.safe_saved_tokens,
            hygiene: profile.hygiene.as_ref().map(|hygiene| Hygiene {
                grade: hygiene.grade,
                score: hygiene.score,
                dimensions: hygiene
                    .dimensions
                    .iter()
                    .map(|(&name, &score)| (name.into(), score))
                    .collect(),
            }),
            retrievability: profile.retrievability.map(|found| Retrievability {
                top3_fraction: found.top3_fraction,
                mrr: found.mrr,
            }),
            cost: Cost::from(&profile.cost),
            standing: CensusRank {
                population: profile.census_rank.population.to_owned(),
                servers: profile.census_rank.servers,
                median: profile.census_rank.median,
                band: profile.census_rank.band.to_owned(),
            },
            estimates: cost::by_provider(&profile.estimates),
        };
        masked(published, secrets)
    }

    /// The tools, the costliest first.
    pub fn heaviest(&self) -> Vec<&ToolParts> {
        let mut tools: Vec<_> = self.tools.iter().collect();
        tools.sort_by_key(|tool| -tool.tokens);
        tools
    }
}

impl From<&analysed::ToolParts> for ToolParts {
    fn from(tool: &analysed::ToolParts) -> Self {
        Self {
            name: tool.name.clone(),
            fingerprint: tool.fingerprint.as_str().into(),
            tokens: tool.tokens,
            inlined_tokens: tool.inlined_tokens,
            name_tokens: tool.name_tokens,
            description_tokens: tool.description_tokens,
            input_schema_tokens: tool.input_schema_tokens,
            output_schema_tokens: tool.output_schema_tokens,
            other_tokens: tool.other_tokens,
            source: None,
        }
    }
}
