//! The figures that are published beside those of the tool list.

use serde::{Deserialize, Serialize};

use crate::list::observation;
pub use crate::list::observation::SideList;
use crate::rules::answer_cuts;
use crate::rules::ignore::IgnoreList;
use crate::secrets::Verbatim;
use crate::text::phrases::{plural, quoted, thousands};
use crate::tokens::claude;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProbeSize {
    pub name: String,
    pub bytes: i64,
    /// With the images.
    pub tokens: i64,
    /// An estimate. It is absent from a record that counted only text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image_tokens: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uncounted_blocks: Option<usize>,
    /// Only in a report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline_tokens: Option<i64>,
    /// Only in a report or a profile, and only for an answer that this run saw.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub savings: Option<Vec<AnswerSaving>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AnswerSaving {
    pub kind: Verbatim,
    pub safe: bool,
    pub saved_tokens: i64,
}

impl ProbeSize {
    /// Each with the cuts that are not ignored.
    pub fn with_savings(probes: &[observation::ProbeSize], ignore: &IgnoreList) -> Vec<Self> {
        let published = |saving: &answer_cuts::AnswerSaving| AnswerSaving {
            kind: saving.kind.into(),
            safe: answer_cuts::rule_named(saving.kind).is_some_and(|rule| rule.safe),
            saved_tokens: saving.saved_tokens,
        };
        let with_savings = |probe: &observation::ProbeSize| Self {
            savings: probe.savings.as_ref().map(|savings| {
                let wanted = savings
                    .iter()
                    .filter(|saving| !ignore.covers(saving.kind, Some(&probe.name)));
                wanted.map(published).collect()
            }),
            ..probe.into()
        };
        probes.iter().map(with_savings).collect()
    }

    /// The baseline's tokens, if today's differ by more than live data varies.
    pub fn moved_from(&self) -> Option<i64> {
        self.baseline_tokens
            .filter(|before| observation::ProbeSize::from(self).has_moved_from(*before))
    }
}

/// A count from a provider's API. It never bears on the verdict.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProviderCount {
    pub provider: String,
    pub model: String,
    /// With the tools as tool definitions, less the same request without them.
    pub tokens: Option<i64>,
    /// Of the `inlined` view as text.
    pub inlined_text_tokens: Option<i64>,
    pub unavailable: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rewritten: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
    /// Only for Claude: our own count of the tools that were sent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offline_tokens: Option<i64>,
}

impl ProviderCount {
    /// A warning, if our count is not the API's.
    pub fn drift(&self) -> Option<String> {
        let (theirs, ours) = (self.tokens?, self.offline_tokens?);
        (theirs != ours).then(|| {
            format!(
                "Anthropic's API counts {} for {}, and our offline count is {}. Ours was checked against `{}`, and is the one that is judged. Please report the difference.",
                plural(theirs, "token"),
                quoted(&self.model),
                thousands(ours),
                claude::MODEL
            )
        })
    }
}

copy_fields! { probe: observation::ProbeSize => ProbeSize {
    name, bytes, tokens, image_tokens,
    uncounted_blocks: Some(probe.uncounted_blocks).filter(|blocks| *blocks > 0),
    baseline_tokens: None,
    savings: None,
}}
copy_fields! { probe: ProbeSize => observation::ProbeSize {
    name, bytes, tokens, image_tokens,
    uncounted_blocks: probe.uncounted_blocks.unwrap_or(0),
    savings: None,
}}
