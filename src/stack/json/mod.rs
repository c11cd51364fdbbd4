//! The stack report, format version 1: what several servers cost together.

mod build;

pub use build::StackDetails;
use indexmap::IndexMap;
use mcp_cost_core::clients::{Basis, Client};
use mcp_cost_core::formats::advice::Finding;
use mcp_cost_core::formats::changes::{Breaking, ToolChange};
use mcp_cost_core::formats::clients::ClientReport;
use mcp_cost_core::formats::cost::{Cost, Load};
use mcp_cost_core::formats::estimate::Estimate;
use mcp_cost_core::formats::usage::Usage;
use mcp_cost_core::formats::violations::{Acceptance, Judged, LimitChange, Violation};
use mcp_cost_core::gate::{Baseline, Verdict};
use mcp_cost_core::list::observation::Status;
use mcp_cost_core::list::saved;
use mcp_cost_core::list::saved::SavedError;
use mcp_cost_core::secrets::Verbatim;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::review::{EarlierList, EarlierServer};

/// Servers are named by the user's config, and a later run finds them by these names.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StackReport {
    format_version: i64,
    pub name: Verbatim,
    pub verdict: Verdict,
    /// The sum of the servers' tools, in the `basis` view.
    pub total_tokens: i64,
    /// Some server could not be measured, so the true total is higher.
    pub is_floor: bool,
    pub baseline_tokens: Option<i64>,
    /// Of tools and instructions together. It is unknown for a floor.
    pub delta: Option<i64>,
    pub delta_percent: Option<f64>,
    /// The costliest first.
    pub servers: Vec<Member>,
    pub removed_servers: Vec<Verbatim>,
    pub disabled_servers: Vec<Verbatim>,
    pub heaviest_tools: Vec<HeavyTool>,
    pub collisions: Vec<Collision>,
    pub violations: Vec<Violation>,
    pub waived: Vec<Violation>,
    pub accepted_by: Option<Acceptance>,
    pub cost: Cost,
    pub estimates: IndexMap<String, Estimate>,
    pub warnings: Vec<String>,
    // Release 1 wrote none of the keys below.
    #[serde(default)]
    pub basis: Basis,
    /// The tools and the instructions, as Claude counts them.
    pub claude_tokens: Option<i64>,
    /// The one config of a client that all the servers come from, as it was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config: Option<String>,
    /// A broken limit does not fail the step.
    #[serde(default)]
    pub report_only: bool,
    pub how_to_accept: Option<String>,
    /// The client that the config belongs to, if we know what that one sends.
    pub client: Option<Client>,
    /// What each client sends for all of the servers together.
    #[serde(default)]
    pub clients: Vec<ClientReport>,
    /// The project's servers that were not started, because the user has not approved them.
    #[serde(default)]
    pub unapproved_servers: Vec<Verbatim>,
    /// The files that have those servers, for a client whose approvals cannot be read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unapproved_configs: Vec<String>,
    /// Only in the action: what a pull request does to the config.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub limit_changes: Vec<LimitChange>,
    /// Why a limit could not be judged.
    pub error: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Member {
    pub name: Verbatim,
    pub status: Option<Status>,
    pub total_tokens: Option<i64>,
    pub tool_count: Option<i64>,
    pub share_percent: Option<f64>,
    pub delta: Option<i64>,
    pub sorted_sha256: Option<Verbatim>,
    pub load: Option<Load>,
    pub error: Option<String>,
    pub wire_tokens: Option<i64>,
    pub instruction_tokens: Option<i64>,
    /// Only where Claude's count is the basis.
    #[serde(skip_serializing_if = "Option::is_none")]
    claude_instruction_tokens: Option<i64>,
    /// What the safe cuts would save, in the `basis` view.
    pub safe_saved_tokens: Option<i64>,
    pub tool_names: Vec<String>,
    /// The tools that the client's config turns off. They are in no figure.
    pub disabled_tools: Vec<String>,
    /// `None` unless the baseline holds this server's list.
    pub tool_changes: Option<Vec<ToolChange>>,
    pub breaking: Vec<Breaking>,
    pub may_break: Vec<Breaking>,
    pub cautions: Vec<String>,
    pub damage: Vec<String>,
    /// The lint findings that fail the gate.
    pub findings: Vec<Finding>,
    pub clients: Vec<ClientReport>,
    /// Only with `--calls`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    /// The list itself, so that a later run can count both sides with the same code.
    #[serde(skip_serializing_if = "Option::is_none")]
    capture: Option<Box<RawValue>>,
}

#[derive(Serialize, Deserialize)]
pub struct HeavyTool {
    pub server: Verbatim,
    pub name: String,
    pub tokens: i64,
}

/// A tool name that several servers use.
#[derive(Serialize, Deserialize)]
pub struct Collision {
    pub name: String,
    pub servers: Vec<Verbatim>,
}

/// Each message completes a sentence that starts with the file's name.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Unreadable(#[from] SavedError),
    #[error("is not a stack report: {0}. Save one with `mcp-cost stack --output FILE`")]
    NotAStack(serde_json::Error),
    #[error("is of a run in which a server could not be measured. Save it again from a whole run")]
    Floor,
}

/// The keys that tell which kind of report a file is. The rest is skipped, not parsed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    format_version: Option<i64>,
    is_floor: Option<bool>,
}

impl StackReport {
    pub fn is_in(text: &str) -> bool {
        serde_json::from_str::<Header>(text).is_ok_and(|header| header.is_floor.is_some())
    }

    pub fn read(text: &str) -> Result<Self, ReadError> {
        let header: Header = serde_json::from_str(text).map_err(ReadError::NotAStack)?;
        if let Some(version) = header.format_version
            && version > saved::FORMAT_VERSION
        {
            return Err(SavedError::Newer(format!("`{version}`")).into());
        }
        serde_json::from_str(text).map_err(ReadError::NotAStack)
    }

    pub fn into_baseline(self) -> Result<Vec<EarlierServer>, ReadError> {
        self.servers
            .into_iter()
            .map(|server| server.into_earlier(self.basis))
            .collect()
    }

    pub fn judgement(&self) -> Judged<'_> {
        Judged {
            violations: &self.violations,
            waived: &self.waived,
            accepted_by: self.accepted_by.as_ref(),
            how_to_accept: self.how_to_accept.as_deref(),
            report_only: self.report_only,
            cut_to_pass: None,
        }
    }

    /// Whether there is anything to start a comment for.
    pub fn has_news(&self) -> bool {
        let has_changed = |server: &Member| {
            server.delta != Some(0)
                || server
                    .tool_changes
                    .as_ref()
                    .is_some_and(|changes| !changes.is_empty())
        };
        self.verdict != Verdict::Pass
            || !self.removed_servers.is_empty()
            || self.limit_changes.iter().any(|change| change.is_looser)
            || self.servers.iter().any(has_changed)
    }
}

impl Member {
    pub fn instructions_in_the_basis(&self) -> Option<i64> {
        self.claude_instruction_tokens.or(self.instruction_tokens)
    }

    fn into_earlier(self, basis: Basis) -> Result<EarlierServer, ReadError> {
        let (Some(total), Some(tool_count), Some(hash)) =
            (self.total_tokens, self.tool_count, self.sorted_sha256)
        else {
            return Err(ReadError::Floor);
        };
        let list = match self.capture {
            Some(capture) => EarlierList::Whole(Box::new(Baseline {
                // A stack report does not record how a list arrived.
                delivery: None,
                ..Baseline::given(saved::read(capture.get())?, String::new())
            })),
            None => EarlierList::Figures {
                // In release 1 the total was always that of the `wire` view.
                totals: vec![
                    (Basis::Wire, self.wire_tokens.unwrap_or(total)),
                    (basis, total),
                ],
                instruction_tokens: self.instruction_tokens,
                tool_count,
                sorted_hash: hash.to_string(),
            },
        };
        Ok(EarlierServer {
            name: self.name.to_string(),
            list,
        })
    }
}
