//! The largest input that is accepted. Past one of these, the refusal is quick and names it.

pub const MIB: usize = 1024 * 1024;

/// One capture or input file, after decompression.
pub const INPUT_BYTES: usize = 32 * MIB;
pub const CONFIG_BYTES: usize = MIB;
pub const TASK_FILE_BYTES: usize = 4 * MIB;
/// The requests and the searches of one file of tasks, and the length of each.
pub const TASKS: usize = 20_000;
pub const REQUEST_CHARACTERS: usize = 10_000;
/// Past either of these, a report has the clients' figures and problems only if the gate needs them.
/// Working them out takes several times as long as all the rest.
pub const TOOLS_FOR_CLIENTS: usize = 2_000;
pub const BYTES_FOR_CLIENTS: usize = 2 << 20;
pub const TOOLS: usize = 20_000;
pub const PAGES: usize = 2_000;
/// Levels of a tool list, counting the list itself.
pub const NESTING: usize = 120;
/// Tiny values take far more memory than text, so bytes alone do not bound a parsed document.
pub const JSON_VALUES: usize = 2_000_000;
/// The tokenizer's pattern overflows its stack on a run of a million characters.
pub const UNBROKEN_RUN: usize = 500_000;

/// Each schema within a tool has a pointer, which repeats every key above it. Past this length, a
/// part is counted but not looked into.
pub const POINTER_BYTES: usize = 1024;

/// The limit that some input passed.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Exceeded {
    #[error("is larger than the limit of 32 MiB")]
    Bytes,
    #[error("is larger than the limit of 1 MiB for a config")]
    ConfigBytes,
    #[error("is larger than the limit of 4 MiB for a file of tasks")]
    TaskFileBytes,
    #[error("has more requests and searches than the limit of 20,000")]
    Tasks,
    #[error("has a request or a search that is longer than the limit of 10,000 characters")]
    Request,
    #[error("has more tools than the limit of 20,000")]
    Tools,
    #[error("has more pages than the limit of 2,000")]
    Pages,
    #[error("nests deeper than the limit of 120 levels")]
    Nesting,
    #[error("has more JSON values than the limit of 2,000,000")]
    Values,
    #[error(
        "has an unbroken run of letters, symbols or whitespace past the limit of 500,000 characters"
    )]
    Run,
}
