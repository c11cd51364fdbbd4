//! What went less than well while a server was listed, although there is a whole list.

use super::saved::Note;
use crate::text::phrases::{plural, quoted, series};

/// Text from the server is masked and quoted before it is put into one of these.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum ListWarning {
    #[error("The saved list {0}")]
    Saved(Note),
    #[error("The server speaks the unknown revision {0}, so some clients will refuse it.")]
    UnknownRevision(String),
    #[error("The server wrote something other than a message to stdout. Logs belong on stderr.")]
    NoiseOnStdout,
    #[error(
        "The server answers `notifications/initialized` with HTTP {0}, so a client on the TypeScript SDK cannot connect. Answer a notification with HTTP 202."
    )]
    InitializedRefused(u16),
    #[error(
        "`{method}` ends with an empty `nextCursor`, which the server then refuses. Leave the key out."
    )]
    EmptyCursor { method: &'static str },
    #[error(
        "`{method}` ends with `nextCursor: null`, for which strict clients reject the whole list. Leave the key out."
    )]
    NullCursor { method: &'static str },
    #[error(
        "Page {page} of `{method}` repeats an earlier one and is left out. End the list by leaving out `nextCursor`."
    )]
    RepeatedPage { method: &'static str, page: usize },
    #[error("`{method}` lacks `resultType`, `ttlMs` or `cacheScope`, which its revision requires.")]
    MissingResultFields { method: &'static str },
    #[error("`{method}` could not be counted; the tools are not affected. {cause}")]
    SideListFailed { method: &'static str, cause: String },
    #[error(
        "The server was still changing its tools after {lists} lists. The last one is counted."
    )]
    StillChanging { lists: usize },
    #[error("Separate launches gave different lists, the smallest of {}. The largest is counted.", plural(*.smallest, "token"))]
    LaunchesDiffer { smallest: i64 },
    #[error(
        "The order of the list changes between launches, which defeats prompt caching. Sort the tools, their keys, and any list that is made from a set."
    )]
    OrderChanges,
    #[error(
        "Under revision 2026-07-28, which Claude Code and Codex ask for first, the server gives a different list, of {}. Of the two, the one that sends a model more is counted.",
        plural(*.modern_tokens, "token")
    )]
    RevisionsDiffer { modern_tokens: i64 },
    #[error(
        "The input schema of {} is not of type `object`, or has a boolean for a property. Some clients then drop every tool.",
        series(.tools.iter().map(|name| quoted(name)), 3)
    )]
    UnportableSchemas { tools: Vec<String> },
    #[error(
        "The tool list holds the value of a variable, a header or a credential, and the list is stored as it is. If that is a secret, keep it out of the list."
    )]
    HoldsASecret,
    #[error(
        "The probe {} changed the list from {} to {}, and that list is not counted. To count it, give the probe `unlocks: true`.",
        quoted(.probe),
        plural(*.before, "tool"),
        plural(*.after, "tool")
    )]
    ProbeChangesTheList {
        probe: String,
        before: usize,
        after: usize,
    },
    #[error(
        "The answer to {} is too long for {}, so the model would not be sent all of it. Page the results, or return less by default.",
        quoted(.probe),
        series(.clients.iter().map(|client| (*client).to_owned()), usize::MAX)
    )]
    AnswerIsCut {
        probe: String,
        clients: Vec<&'static str>,
    },
}
