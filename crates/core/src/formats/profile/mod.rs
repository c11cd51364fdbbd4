//! The profile, format version 1: what `profile --json` prints.

mod build;
mod figures;

pub use build::Options;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::advice::{Finding, Saving, Suggestion};
use super::clients::ClientReport;
use super::cost::Cost;
use super::estimate::Estimate;
use super::sizes::{ProbeSize, SideList};
use super::tasks::{ClientTasks, Coverage};
use super::usage::Usage;
use crate::quality::hygiene::Grade;
use crate::quality::{census, hygiene, retrieval};
use crate::secrets::Verbatim;
use crate::source_lines::Location;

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
    /// One entry for each client that has a ranked search. Empty if there are no tasks.
    #[serde(default)]
    pub tasks: Vec<ClientTasks>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task_coverage: Option<Coverage>,
    /// Only with `--calls`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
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
    /// `None` if the view would be too large.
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

copy_fields! { found: retrieval::Retrievability => Retrievability { top3_fraction, mrr } }
copy_fields! { rank: census::CensusRank => CensusRank { population, servers, median, band } }
copy_fields! { hygiene: hygiene::Hygiene => Hygiene {
    grade, score,
    dimensions: hygiene.dimensions.iter().map(|(&name, &score)| (name.into(), score)).collect(),
}}

impl Profile {
    /// The tools, the costliest first.
    pub fn heaviest(&self) -> Vec<&ToolParts> {
        let mut tools: Vec<_> = self.tools.iter().collect();
        tools.sort_by_key(|tool| -tool.tokens);
        tools
    }
}
