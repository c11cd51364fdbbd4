//! The parts of a comparison.

use serde::{Deserialize, Serialize};

use crate::json::Json;
use crate::list::observation::SideSize;
use crate::text::phrases::{plural, quoted, series, thousands};

/// One figure, before and after.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Movement {
    pub before: Option<i64>,
    pub after: i64,
    /// 0 for a list that was only reordered, although the counts may differ.
    pub delta: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Added,
    Removed,
    Modified,
    Renamed,
}

impl Change {
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Modified => "changed",
            Self::Renamed => "renamed",
        }
    }
}

#[derive(Clone, Debug)]
pub struct ToolChange {
    pub name: String,
    pub change: Change,
    pub before: Option<i64>,
    pub after: Option<i64>,
    pub delta: i64,
    pub previous_name: Option<String>,
}

/// One reason why the number moved.
#[derive(Clone, Debug)]
pub struct Cause {
    /// A pointer within a tool; empty for a whole tool; or one of the two constants.
    pub path: String,
    pub change: Change,
    pub tools: Vec<String>,
    pub delta: i64,
    /// This keyword was edited in many places under `path`.
    pub keyword: Option<String>,
    pub is_only_whitespace: bool,
    /// What it means to a model and a caller. Each follows the tools' names and a colon.
    pub details: Vec<String>,
    /// The same in a few words each, for a table's cell.
    pub gists: Vec<Gist>,
    /// What was removed from its texts and added to them.
    pub edited_words: String,
    /// What a new tool says of itself, or a keyword's new value.
    pub remark: Option<String>,
    /// A reviewer must see it, however few tokens it takes.
    pub is_notable: bool,
    /// A description is among the things that changed.
    pub is_a_rewording: bool,
}

/// Such as "parameter `region` added". Those that differ only in `name` are told as one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Gist {
    /// Both are empty if `change` is the whole phrase.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub noun: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    pub change: String,
    /// It stands in place of `change` where there is room. It may be empty.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub longer_change: String,
}

impl Gist {
    pub fn whole(phrase: impl Into<String>) -> Self {
        Self::about("", "", &phrase.into())
    }

    pub fn about(noun: &str, name: &str, change: &str) -> Self {
        Self {
            noun: noun.to_owned(),
            name: name.to_owned(),
            change: change.to_owned(),
            longer_change: String::new(),
        }
    }

    pub fn or_longer(mut self, longer_change: String) -> Self {
        if longer_change != self.change {
            self.longer_change = longer_change;
        }
        self
    }
}

impl Cause {
    pub(super) fn new(path: &str, change: Change, tools: Vec<String>, delta: i64) -> Self {
        Self {
            path: path.to_owned(),
            change,
            tools,
            delta,
            keyword: None,
            is_only_whitespace: false,
            details: Vec::new(),
            gists: Vec::new(),
            edited_words: String::new(),
            remark: None,
            is_notable: false,
            is_a_rewording: false,
        }
    }

    pub const INSTRUCTIONS: &str = "instructions";
    /// The part of the delta that comes from token boundaries and order.
    pub const OTHER: &str = "other";
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TextEdit {
    pub tools: Vec<String>,
    pub path: String,
    /// Empty if only whitespace changed.
    pub words: Vec<WordRun>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WordRun {
    Same(String),
    Removed(String),
    Added(String),
}

#[derive(Clone, Debug)]
pub struct Breaking {
    pub tool: String,
    pub path: String,
    pub message: String,
    /// What became of a parameter or an output field, without its name. Changes with the same
    /// claim have one cause.
    pub claim: Option<String>,
    /// Arguments that the old schema accepts and the new one refuses.
    pub example: Option<Json>,
}

impl Breaking {
    pub fn new(tool: &str, path: &str, message: &str) -> Self {
        Self {
            tool: tool.to_owned(),
            path: path.to_owned(),
            message: message.to_owned(),
            claim: None,
            example: None,
        }
    }
}

/// A change that breaks no call, but that a reviewer must see.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Caution {
    #[error("{} {} {change}.", subject(.tools), if .tools.len() == 1 { "is" } else { "are" })]
    EffectsChanged {
        tools: Vec<String>,
        change: &'static str,
    },
    #[error("{} now {} arguments that the schema does not name.", subject(.0), if .0.len() == 1 { "rejects" } else { "reject" })]
    InputsClosed(Vec<String>),
    #[error("{} lost {} description: {}.", plural(.0.len(), "tool"), its(.0.len()), names(.0))]
    ToolsUndescribed(Vec<String>),
    #[error("{} got the description that another tool had: {}.", plural(.0.len(), "tool"), names(.0))]
    DescriptionsSwapped(Vec<String>),
    /// Pairs of a tool's name and a parameter's name, and whether another text may still speak of one.
    #[error(
        "{} {}: {}.",
        plural(.0.len(), "parameter"),
        match (.1, .0.len()) {
            (true, 1) => "lost its description",
            (true, _) => "lost their descriptions",
            (false, 1) => "is now described nowhere, so a model must guess what to pass",
            (false, _) => "are now described nowhere, so a model must guess what to pass",
        },
        series(.0.iter().map(|(tool, name)| format!("{} of {}", quoted(name), quoted(tool))), 3)
    )]
    ParametersUndescribed(Vec<(String, String)>, bool),
    #[error("{} {} new and marked as destructive.", subject(.0), if .0.len() == 1 { "is" } else { "are" })]
    DestructiveToolsAdded(Vec<String>),
    /// `None` in `by` is the server's instructions.
    #[error(
        "{} is gone, but is still mentioned in {}.",
        quoted(.tool),
        series(.by.iter().map(|tool| tool.as_deref().map_or("the instructions".to_owned(), quoted)), 3)
    )]
    StillNamed {
        tool: String,
        by: Vec<Option<String>>,
    },
    #[error("The parameter {} of {} is gone, but the tool's text still names it.", quoted(.parameter), quoted(.tool))]
    ParameterStillNamed { tool: String, parameter: String },
    #[error("The description of {} in {} no longer offers {}. Calls that use such a value may now fail.", quoted(.parameter), quoted(.tool), names(.values))]
    ValuesUnoffered {
        tool: String,
        parameter: String,
        values: Vec<String>,
    },
    /// `None` stands for the server's instructions, and the text is the start of one such order.
    #[error(
        "The model gets more orders in capitals in {}, such as {}.",
        series(.0.iter().map(|tool| tool.as_deref().map_or("the instructions".to_owned(), quoted)), 3),
        quoted(.1)
    )]
    OrdersAdded(Vec<Option<String>>, String),
    #[error("The list of {kind} {}.", side_list_change(.before, .after))]
    SideListChanged {
        kind: &'static str,
        before: SideSize,
        after: SideSize,
    },
}

/// In the order of their consequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CautionKind {
    ClosedInput,
    LostDescription,
    SafetyHint,
    Other,
}

impl Caution {
    pub fn kind(&self) -> CautionKind {
        match self {
            Self::InputsClosed(_) => CautionKind::ClosedInput,
            Self::ToolsUndescribed(_) | Self::ParametersUndescribed(..) => {
                CautionKind::LostDescription
            }
            Self::EffectsChanged { .. } | Self::DestructiveToolsAdded(_) => CautionKind::SafetyHint,
            _ => CautionKind::Other,
        }
    }
}

/// A few tools by name, or their number with the first names.
fn subject(tools: &[String]) -> String {
    if tools.len() <= 3 {
        return names(tools);
    }
    format!(
        "{}, such as {},",
        plural(tools.len(), "tool"),
        names(&tools[..2])
    )
}

fn side_list_change(before: &SideSize, after: &SideSize) -> String {
    let tokens = match (before.tokens, after.tokens) {
        (Some(before), Some(after)) => {
            format!("from {} to {}", thousands(before), plural(after, "token"))
        }
        (_, after) => format!(
            "to {}",
            after.map_or("an unknown size".to_owned(), |after| plural(after, "token"))
        ),
    };
    if before.count == after.count {
        return format!("went {tokens}");
    }
    let [was, is] = [before, after].map(|size| thousands(size.count));
    let noun = if after.count == 1 { "entry" } else { "entries" };
    format!("went from {was} to {is} {noun}, and {tokens}")
}

/// A sign that a list shrank because the server is broken.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Damage {
    #[error("{lost} of {} {} gone.", plural(*.before, "tool"), if *.lost == 1 { "is" } else { "are" })]
    ToolsGone { lost: usize, before: usize },
    #[error(
        "The input schema of {} is now empty ({}), as when a schema library and the SDK do not match.",
        plural(.tools.len(), "tool"),
        names(.tools)
    )]
    SchemasEmptied { tools: Vec<String> },
}

/// Something that the delta leaves out.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum ComparisonNote {
    #[error(
        "The list was only reordered. That is no growth, but a changing order defeats prompt caching."
    )]
    OnlyReordered,
    #[error("The tools are also listed in another order.")]
    AlsoReordered,
    #[error("Only one side records the server's instructions, so they are left out of the change.")]
    InstructionsOnOneSide,
    #[error("{} no longer sends {} of the list. That is no saving, so it is left out of the change.", .0, crate::text::phrases::plural(*.1, "tool"))]
    LostTools(&'static str, usize),
}

fn its(count: usize) -> &'static str {
    if count == 1 { "its" } else { "their" }
}

fn names(tools: &[String]) -> String {
    series(tools.iter().map(|name| quoted(name)), 3)
}
