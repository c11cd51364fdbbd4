//! What can go wrong between a server's list and a client's request.

use serde::{Deserialize, Serialize};

use crate::list::capture::within_tool;

/// From the gravest to the mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    RequestFails,
    ServerLost,
    ToolDropped,
    TextLost,
    Renamed,
}

impl Effect {
    /// Whether `fail-on-client` fails on it.
    pub fn is_grave(self) -> bool {
        self <= Self::ToolDropped
    }
}

/// A kind of flaw. Its effect depends on the client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumIter)]
pub enum ClientRule {
    RootUnion,
    RootType,
    RootWithoutProperties,
    OpenRoot,
    PropertyKey,
    ReservedParameter,
    InvalidSchema,
    BooleanProperty,
    ArrayWithoutItems,
    PatternEscape,
    EmptyEnumString,
    UnusableReference,
    UntypedDescription,
    LargeSchema,
    OutputRootType,
    MalformedTool,
    NameCharacters,
    LongName,
    NameCollision,
    TextCut,
    NormalizedValue,
    SecondPage,
    NullCursor,
    NoToolsCapability,
    TooManyTools,
}

impl ClientRule {
    pub fn id(self) -> &'static str {
        match self {
            Self::RootUnion => "root-union",
            Self::RootType => "root-type",
            Self::RootWithoutProperties => "root-without-properties",
            Self::OpenRoot => "open-root",
            Self::PropertyKey => "property-key",
            Self::ReservedParameter => "reserved-parameter",
            Self::InvalidSchema => "invalid-schema",
            Self::BooleanProperty => "boolean-property",
            Self::ArrayWithoutItems => "array-without-items",
            Self::PatternEscape => "pattern-escape",
            Self::EmptyEnumString => "empty-enum-string",
            Self::UnusableReference => "unusable-reference",
            Self::UntypedDescription => "untyped-description",
            Self::LargeSchema => "large-schema",
            Self::OutputRootType => "output-root-type",
            Self::MalformedTool => "malformed-tool",
            Self::NameCharacters => "name-characters",
            Self::LongName => "long-name",
            Self::NameCollision => "name-collision",
            Self::TextCut => "text-cut",
            Self::NormalizedValue => "normalized-value",
            Self::SecondPage => "second-page",
            Self::NullCursor => "null-cursor",
            Self::NoToolsCapability => "no-tools-capability",
            Self::TooManyTools => "too-many-tools",
        }
    }

    pub fn fix(self) -> &'static str {
        match self {
            Self::RootUnion => {
                "List every parameter under the root `properties`, and say in the description which ones go together."
            }
            Self::RootType => "Give the tool an `inputSchema` whose `type` is `object`.",
            Self::RootWithoutProperties => "Add `\"properties\": {}` to the input schema.",
            Self::OpenRoot => {
                "Take the free-form arguments in one named parameter of type `object`."
            }
            Self::PropertyKey => {
                "Name each top-level parameter with 1 to 64 ASCII letters, digits, `_`, `.` and `-`."
            }
            Self::ReservedParameter => "Rename the parameter.",
            Self::InvalidSchema => {
                "Write that part in a form that is valid in both JSON Schema 2020-12 and draft-07."
            }
            Self::BooleanProperty => {
                "Write `{}` in place of `true`, and leave out a property that is `false`."
            }
            Self::ArrayWithoutItems => "Add `items`. If the array may hold anything, `{}` will do.",
            Self::PatternEscape => {
                "Write the pattern without `\\p{…}`, or check the value in the server."
            }
            Self::EmptyEnumString => "Remove the empty string, and make the parameter optional.",
            Self::UnusableReference => {
                "Write the target in place, or keep only `description` and `default` beside a `$ref` that resolves."
            }
            Self::UntypedDescription => "Give that schema a `type`.",
            Self::LargeSchema => {
                "Shorten the descriptions or split the tool, or move what a model must know into the tool's own description."
            }
            Self::OutputRootType => "Wrap the result in an object.",
            Self::MalformedTool => {
                "Give the field the type that MCP specifies, or leave it out. Do not send `null`."
            }
            Self::NameCharacters => "Use only ASCII letters, digits and `_` in the name.",
            Self::LongName => "Shorten the tool's name.",
            Self::NameCollision => "Rename one of the tools.",
            Self::TextCut => "Shorten the text, or put what matters first.",
            Self::NormalizedValue => {
                "Use keys and values that NFKC leaves as they are, without invisible characters."
            }
            Self::SecondPage => "Send all tools on the first page.",
            Self::NullCursor => "Leave `nextCursor` out of the last page.",
            Self::NoToolsCapability => "Declare `tools` among the server's capabilities.",
            Self::TooManyTools => "Split the server, or let users choose which tools it lists.",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub rule: ClientRule,
    pub effect: Effect,
    /// `None` for a problem of the whole server.
    pub tool: Option<String>,
    pub(super) tool_index: Option<usize>,
    /// A JSON pointer that starts at the server's answer, such as `/tools/0/name`.
    pub path: String,
    pub message: String,
    /// How much is lost, for a problem that a change can make worse. Its unit depends on the rule.
    pub extent: usize,
}

impl Problem {
    pub(super) fn new(
        rule: ClientRule,
        effect: Effect,
        path: &str,
        message: impl Into<String>,
    ) -> Self {
        Self {
            rule,
            effect,
            tool: None,
            tool_index: None,
            path: path.to_owned(),
            message: message.into(),
            extent: 0,
        }
    }

    pub(super) fn with_extent(self, extent: usize) -> Self {
        Self { extent, ..self }
    }

    /// The same for the same problem in another list, wherever its tool stands there.
    pub fn identity(&self) -> (ClientRule, Effect, Option<&str>, &str) {
        (
            self.rule,
            self.effect,
            self.tool.as_deref(),
            within_tool(&self.path),
        )
    }
}
