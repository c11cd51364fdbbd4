//! The outcome of asking a server, or a file, for its tools.

use serde::{Deserialize, Serialize};

use super::installation::Installation;
use super::resolved::PackageVersions;
use super::saved::Note;
use super::warning::ListWarning;
use crate::rules::answer_cuts::AnswerSaving;
use crate::size_limits::Exceeded;
use crate::tokens::Counted;

/// A whole list, with what else was learned on the way.
#[derive(Clone, Debug)]
pub struct Observation {
    pub counted: Counted,
    pub facts: Facts,
}

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub server_name: Option<String>,
    pub server_version: Option<String>,
    pub protocol_version: Option<String>,
    pub transport: Option<String>,
    pub resolved: PackageVersions,
    /// Separate launches listed different tools.
    pub dynamic: bool,
    /// Where they gave the same items in another order.
    pub unstable: Vec<super::unstable::Place>,
    pub delivery: Delivery,
    pub installation: Installation,
    pub side_lists: Vec<SideList>,
    pub probes: Vec<ProbeSize>,
    pub warnings: Vec<ListWarning>,
    /// If a saved list was converted to MCP's form, its sorted hash before that.
    pub unconverted_hash: Option<String>,
}

/// How the list arrived, where that decides what a client makes of it. The default is one page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Delivery {
    /// `None` if no tool came after the first page.
    pub first_page_size: Option<usize>,
    pub ends_with_null_cursor: bool,
    pub lacks_tools_capability: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub refuses_initialize: bool,
    /// It is a folder with several files for one tool, of which a server lists only one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub holds_variants: bool,
}

impl Delivery {
    /// The usual delivery is not stored.
    pub fn is_usual(&self) -> bool {
        *self == Self::default()
    }
}

/// Prompts, resources or resource templates, which are in no view.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SideList {
    pub kind: String,
    /// Both are `None` if the list could not be had.
    pub count: Option<i64>,
    pub tokens: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SideSize {
    pub count: i64,
    /// `None` where only the count is on record.
    pub tokens: Option<i64>,
}

/// By the `kind` of a [`SideList`].
pub type SideSizes = std::collections::BTreeMap<String, SideSize>;

/// The size of one answer. Its content is never kept.
#[derive(Clone, Debug, PartialEq)]
pub struct ProbeSize {
    pub name: String,
    pub bytes: i64,
    /// With the images.
    pub tokens: i64,
    /// An estimate. `None` in a record that counted only text.
    pub image_tokens: Option<i64>,
    /// How many blocks of audio or other binary content it has, which are in no count.
    pub uncounted_blocks: usize,
    /// `None` in a record, since they can be found only while the answer is at hand.
    pub savings: Option<Vec<AnswerSaving>>,
}

/// Live data varies a little from run to run, so only a larger change is news.
fn has_moved(before: i64, after: i64) -> bool {
    before.abs_diff(after) > (before.unsigned_abs() / 20).max(10)
}

impl SideSize {
    pub fn differs_from(self, before: Self) -> bool {
        self.count != before.count
            || before
                .tokens
                .zip(self.tokens)
                .is_some_and(|(before, after)| has_moved(before, after))
    }
}

impl ProbeSize {
    /// The tokens of the same probe among these, if they were counted as this one's are.
    pub fn tokens_in(&self, earlier: &[Self]) -> Option<i64> {
        let before = earlier.iter().find(|before| before.name == self.name)?;
        let may_hide_images = before.image_tokens.is_none()
            && self.image_tokens > Some(0)
            && 2 * before.bytes > self.bytes;
        (!may_hide_images).then_some(before.tokens)
    }

    pub fn has_moved_from(&self, tokens: i64) -> bool {
        has_moved(tokens, self.tokens)
    }
}

/// Why there is no list. A failure is never a smaller number.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: ErrorKind,
    /// The cause and the next step.
    pub message: String,
    /// The end of what the server wrote to stderr.
    pub stderr: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ErrorKind {
    Auth,
    NotMcp,
    Session,
    Protocol,
    Unreachable,
    Timeout,
    TooLarge,
    PartialSurface,
    UnsafeUrl,
    InvalidInput,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Status {
    Measured,
    Dynamic,
    AuthRequired,
    StartupFailure,
    Timeout,
    RemoteAuthWall,
}

impl Status {
    /// The status that a stored measurement gives, if it is one that we know.
    pub fn from_measurement(measurement: &crate::json::Json) -> Option<Self> {
        serde_json::from_value(measurement.text("status")?.into()).ok()
    }

    pub fn is_measured(self) -> bool {
        matches!(self, Self::Measured | Self::Dynamic)
    }

    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Facts {
    /// How many prompts, resources and templates there are, as far as that is known. A server that
    /// was asked and offers no such list has none.
    pub fn side_sizes(&self) -> SideSizes {
        let mut sizes = SideSizes::new();
        for kind in ["prompts", "resources", "resourceTemplates"] {
            let size = match self.side_lists.iter().find(|list| list.kind == kind) {
                Some(list) => list.count.map(|count| SideSize {
                    count,
                    tokens: list.tokens,
                }),
                None => self.protocol_version.as_ref().map(|_| SideSize {
                    count: 0,
                    tokens: Some(0),
                }),
            };
            sizes.extend(size.map(|size| (kind.to_owned(), size)));
        }
        sizes
    }

    pub fn saved_notes(&self) -> Vec<Note> {
        let note = |warning: &ListWarning| match warning {
            ListWarning::Saved(note) => Some(note.clone()),
            _ => None,
        };
        self.warnings.iter().filter_map(note).collect()
    }

    pub fn status(&self) -> Status {
        if self.dynamic {
            Status::Dynamic
        } else {
            Status::Measured
        }
    }
}

impl Failure {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            stderr: String::new(),
        }
    }

    pub fn status(&self, remote: bool) -> Status {
        match self.kind {
            ErrorKind::Auth if remote => Status::RemoteAuthWall,
            ErrorKind::Auth => Status::AuthRequired,
            ErrorKind::Timeout => Status::Timeout,
            _ => Status::StartupFailure,
        }
    }
}

impl From<Exceeded> for Failure {
    fn from(limit: Exceeded) -> Self {
        Self::new(
            ErrorKind::TooLarge,
            format!("The server's answer {limit}. Check that it lists what you expect."),
        )
    }
}
