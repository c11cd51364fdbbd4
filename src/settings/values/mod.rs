//! The types of the settings. Each reads a value as people type it.

mod choices;
pub mod command_words;
mod lists;
mod numbers;
mod pairs;
mod texts;

pub use choices::CommentMode;
pub use lists::{LintChoice, List};
use mcp_cost_core::error::UsageError;
use mcp_cost_core::text::phrases::quoted;
pub use numbers::{Count, Limit, Percent, Time, count, may_be_milliseconds};
pub use pairs::{Headers, ToolBudgets, Variables};
pub use texts::{CommandLine, FilePath, Folder, JsonObject, Script, WebUrl, web_url};

/// Completes a sentence that starts with the setting's name. It shows no value that may be a secret.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadValue {
    #[error("takes one value, not a list")]
    List,
    #[error("does not take a map")]
    Map,
    #[error("does not take `true` or `false`")]
    Switch,
    #[error("must be {expected}, not {}", quoted(.typed))]
    Unlike { expected: String, typed: String },
    #[error("needs a unit. Write `{0}ms` for milliseconds, or `{0}s` for seconds")]
    NoUnit(String),
    #[error("must be at least {0}")]
    TooSmall(i64),
    #[error("must be at most {0}")]
    TooLarge(i64),
    #[error("must be an address that starts with `http://` or `https://`")]
    NoUrl,
    #[error(r#"must be a JSON object, such as `{{"roots":{{}}}}`"#)]
    NoObject,
    #[error("is empty")]
    Empty,
    #[error("has a quote that is never closed")]
    OpenQuote,
    #[error(
        "is run without a shell, so `{0}` means nothing there. Build in an earlier step, or use `sh -c '…'`"
    )]
    ShellOperator(String),
    #[error("is run without a shell, so it cannot open with a variable. Move that to `env`")]
    OpensWithAVariable,
    #[error("needs the form `{form}`, which item {item} lacks")]
    NoPair { form: &'static str, item: usize },
    #[error("has no valid `{form}` in item {item}")]
    BadPair { form: &'static str, item: usize },
    #[error("for {} {}", quoted(.0), .1)]
    ForTool(String, Box<Self>),
    #[error("names {}, which is no {kind}; the nearest is `{nearest}`", quoted(.typed))]
    UnknownName {
        kind: &'static str,
        typed: String,
        nearest: &'static str,
    },
    #[error("must name at least one client")]
    NoClient,
    #[error("names {}, which is a client rule. Set `fail-on-client` for those", quoted(.0))]
    ClientRule(String),
    #[error(
        "must be `error`, `warning`, `info`, `off` or the names of rules, not {}; the nearest is `{nearest}`",
        quoted(.typed)
    )]
    NoLevelOrRule {
        typed: String,
        nearest: &'static str,
    },
}

impl BadValue {
    /// The whole sentence. `subject` names the value, as in "Its `url`".
    pub fn into_error_about(self, subject: &str) -> UsageError {
        UsageError::new(format!("{subject} {self}."))
    }

    fn unlike(expected: impl Into<String>, typed: &str) -> Self {
        Self::Unlike {
            expected: expected.into(),
            typed: typed.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests;
