//! Searching the repository for the lines on which a server's tools are written.

use std::path::{Path, PathBuf};

use mcp_cost_core::diff::TextEdit;
use mcp_cost_core::list::capture::Capture;
use mcp_cost_core::source_lines;
use mcp_cost_core::source_lines::{EditSearch, FileKind, Location, SourceSearch, Sources};
use mcp_cost_io::git;

/// A larger file is generated or bundled.
const LARGEST_SOURCE_BYTES: u64 = 1 << 20;

/// The repository that holds a server.
pub struct SourceFiles {
    top: PathBuf,
    /// From the top.
    server_folder: String,
    saved_lists: Vec<PathBuf>,
}

impl SourceFiles {
    /// `None` outside a repository. `saved_lists` hold the text too, but are not its source.
    pub fn around(server_folder: &str, saved_lists: &[&Path]) -> Option<Self> {
        let top = dunce::canonicalize(git::top_level_of(server_folder.as_ref())?).ok()?;
        let server_folder = dunce::canonicalize(Path::new(server_folder)).ok()?;
        Some(Self {
            server_folder: git::with_slashes(server_folder.strip_prefix(&top).ok()?)
                .into_string()
                .ok()?,
            saved_lists: saved_lists
                .iter()
                .filter_map(|path| dunce::canonicalize(path).ok())
                .collect(),
            top,
        })
    }

    fn read_each(&self, mut read: impl FnMut(&str, FileKind, &str)) {
        for file in git::files_under(&self.top).unwrap_or_default() {
            let path = self.top.join(&file);
            // A link could lead out of the repository.
            if let Some(kind) = source_lines::kind_of(&file, &self.server_folder)
                && !self.saved_lists.iter().any(|list| path.starts_with(list))
                && path
                    .symlink_metadata()
                    .is_ok_and(|file| file.is_file() && file.len() <= LARGEST_SOURCE_BYTES)
                && let Ok(bytes) = std::fs::read(&path)
            {
                read(&file, kind, &String::from_utf8_lossy(&bytes));
            }
        }
    }
}

/// The index and the place of each edit that is found.
pub fn locate_edits(
    edits: &[TextEdit],
    files: impl FnOnce() -> Option<SourceFiles>,
) -> Vec<(usize, Location)> {
    let changes: Vec<_> = edits.iter().map(TextEdit::first_change).collect();
    let Some(mut search) = EditSearch::new(&changes) else {
        return Vec::new();
    };
    if let Some(files) = files() {
        files.read_each(|file, kind, text| search.read(file, kind, text));
    }
    search.finish()
}

pub fn locate_tools(capture: &Capture, files: Option<SourceFiles>) -> Sources {
    let Some(files) = files else {
        return Sources::default();
    };
    let mut search = SourceSearch::new(capture, &files.server_folder);
    files.read_each(|file, _, text| search.read(file, text));
    search.finish()
}
