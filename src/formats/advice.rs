//! Lint findings and savings, as reports and profiles publish them.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::analysis::lint::{self, Level};
use crate::analysis::savings;
use crate::analysis::sources::Location;
use crate::base::secrets::{Secrets, Verbatim};
use crate::base::words::shorten;
use crate::clients::Basis;

const QUOTED_CHARACTERS: usize = 60;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub rule_id: Verbatim,
    pub severity: Level,
    /// `None` for the server's instructions.
    pub tool: Option<String>,
    pub path: String,
    pub message: String,
    pub fix: String,
    pub source: String,
    #[serde(default)]
    pub location: Option<Location>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Suggestion {
    pub kind: Verbatim,
    pub tool: String,
    pub path: String,
    pub safe: bool,
    pub saved_tokens: i64,
    pub message: String,
    /// The start of the description that would be cut or shortened.
    #[serde(default)]
    pub text: Option<String>,
    #[serde(default)]
    pub source: Option<Location>,
}

/// One kind of cut, made in all its places.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Saving {
    pub kind: Verbatim,
    pub safe: bool,
    pub advice: String,
    pub tools: Vec<String>,
    /// In a profile's `wire` view, or in a report's `basis` view.
    pub saved_tokens: i64,
    /// In a profile: the same in the `model` view, and in the view of each client.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub other_views: IndexMap<Basis, i64>,
}

impl From<&savings::Saving> for Saving {
    fn from(saving: &savings::Saving) -> Self {
        Self {
            kind: saving.kind.as_str().into(),
            safe: saving.safe,
            advice: saving.advice.clone(),
            tools: saving.tools.clone(),
            saved_tokens: saving.saved_tokens[0].1,
            other_views: saving.saved_tokens[1..].iter().copied().collect(),
        }
    }
}

impl Saving {
    /// For a report of release 1, which has only single cuts.
    pub(super) fn summed(suggestions: &[Suggestion]) -> Vec<Self> {
        let mut kinds = IndexMap::new();
        for cut in suggestions {
            let saving = kinds.entry(&cut.kind).or_insert_with(|| Self {
                kind: cut.kind.clone(),
                safe: cut.safe,
                advice: cut.message.clone(),
                tools: Vec::new(),
                saved_tokens: 0,
                other_views: IndexMap::new(),
            });
            if !saving.tools.contains(&cut.tool) {
                saving.tools.push(cut.tool.clone());
            }
            saving.saved_tokens = saving.saved_tokens.saturating_add(cut.saved_tokens);
        }
        kinds.into_values().collect()
    }
}

impl From<&lint::Finding> for Finding {
    fn from(finding: &lint::Finding) -> Self {
        Self {
            rule_id: finding.rule_id.as_str().into(),
            severity: finding.severity,
            tool: finding.tool.clone(),
            path: finding.path.clone(),
            message: finding.message.clone(),
            fix: finding.fix.clone(),
            source: finding.source.clone(),
            location: None,
        }
    }
}

impl Suggestion {
    pub(super) fn each(cuts: &[savings::Suggestion], secrets: &Secrets) -> Vec<Self> {
        // A text is masked before it is shortened, so that no part of a secret is left.
        let start = |text: &String| {
            shorten(
                &secrets
                    .scrub(text)
                    .split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" "),
                QUOTED_CHARACTERS,
            )
        };
        let published = |cut: &savings::Suggestion| Self {
            kind: cut.kind.as_str().into(),
            tool: cut.tool.clone(),
            path: cut.path.clone(),
            safe: cut.safe,
            saved_tokens: cut.saved_tokens,
            message: cut.message.clone(),
            text: cut.text.as_ref().map(start),
            source: None,
        };
        cuts.iter().map(published).collect()
    }
}
