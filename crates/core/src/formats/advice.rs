//! Lint findings and savings, as reports and profiles publish them.

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::clients::Basis;
use crate::rules::cuts::Guidance;
use crate::rules::lint::Level;
use crate::rules::{cuts, lint};
use crate::secrets::{Secrets, Verbatim};
use crate::source_lines::Location;
use crate::text::phrases::{quoted, shorten};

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
    /// One for each sentence that it removes and that names another tool or says what not to do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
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
    /// For a cut that removes words: what is known of its harm, or why nothing is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<String>,
    /// Both are `None` unless tasks were searched for with the cut made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tasks_lost: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tasks_won: Option<usize>,
}

copy_fields! { saving: cuts::Saving => Saving {
    kind, safe, advice, tools,
    saved_tokens: saving.saved_tokens[0].1,
    other_views: saving.saved_tokens[1..].iter().copied().collect(),
    evidence: saving.evidence.as_ref().map(ToString::to_string),
    tasks_lost: saving.effect().map(|effect| effect.lost.len()),
    tasks_won: saving.effect().map(|effect| effect.won),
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
                evidence: None,
                tasks_lost: None,
                tasks_won: None,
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

copy_fields! { cut: cuts::Suggestion => Suggestion {
    kind, tool, path, safe, saved_tokens, message, text, source: None, warnings: Vec::new(),
}}

impl Suggestion {
    pub fn each(cuts: &[cuts::Suggestion], secrets: &Secrets) -> Vec<Self> {
        // A text is masked before it is shortened, so that no part of a secret is left.
        let start_of = |text: &str, characters| {
            shorten(
                &secrets.scrub(text).split_whitespace().join(" "),
                characters,
            )
        };
        let warning = |Guidance {
                           sentence,
                           other_tool,
                       }: &Guidance| {
            let sentence = quoted(&start_of(sentence, 2 * QUOTED_CHARACTERS));
            match other_tool {
                Some(tool) => format!("words that name {}: {sentence}", quoted(tool)),
                None => format!("words that may steer a model: {sentence}"),
            }
        };
        let published = |cut: &cuts::Suggestion| Self {
            text: cut
                .text
                .as_deref()
                .map(|text| start_of(text, QUOTED_CHARACTERS)),
            warnings: cut.guidance.iter().map(warning).collect(),
            ..Self::from(cut)
        };
        cuts.iter().map(published).collect()
    }
}
