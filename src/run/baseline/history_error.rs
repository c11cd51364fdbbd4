//! Why a history cannot be read.

use mcp_cost_core::formats::layout::Layout;
use mcp_cost_core::text::phrases::quoted;
use mcp_cost_io::files::FileError;
use mcp_cost_io::git::GitError;
use mcp_cost_io::github::ApiError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum HistoryError {
    #[error("{}", .0.advice("contents: read"))]
    GitHub(#[from] ApiError),
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Damaged(#[from] FileError),
    #[error(
        "{} is missing or empty, although earlier runs have stored tool lists beside it. Run the job again. If the file is really gone, restore it, or delete {} to start afresh.",
        quoted(&.0.history()),
        quoted(&.0.folder())
    )]
    EntriesAreGone(Layout),
    #[error(
        "The stored tool lists under {} are gone. Restore them, or delete {} to start afresh.",
        quoted(&.0.captures()),
        quoted(&.0.folder())
    )]
    CapturesAreGone(Layout),
}
