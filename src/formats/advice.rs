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

copy_fields! { saving: savings::Saving => Saving {
    kind, safe, advice, tools,
    saved_tokens: saving.saved_tokens[0].1,
    other_views: saving.saved_tokens[1..].iter().copied().collect(),
}}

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

copy_fields! { finding: lint::Finding => Finding {
    rule_id, severity, tool, path, message, fix, source, location: None,
}}

copy_fields! { cut: savings::Suggestion => Suggestion {
    kind, tool, path, safe, saved_tokens, message, text, source: None,
}}

impl Suggestion {
    pub(super) fn each(cuts: &[savings::Suggestion], secrets: &Secrets) -> Vec<Self> {
        let mut published: Vec<Self> = super::converted(cuts);
        for text in published.iter_mut().flat_map(|cut| &mut cut.text) {
            // A text is masked before it is shortened, so that no part of a secret is left.
            let masked = secrets.scrub(text);
            let words: Vec<_> = masked.split_whitespace().collect();
            *text = shorten(&words.join(" "), QUOTED_CHARACTERS);
        }
        published
    }
}
