//! Searching the repository for the lines on which a server's tools are written.

use std::path::Path;

use crate::analysis::sources::{self, SourceSearch, Sources};
use crate::io::git;
use crate::list::capture::Capture;

/// A larger file is generated or bundled.
const LARGEST_SOURCE_BYTES: u64 = 1 << 20;

/// Outside a repository nothing is found. `saved_lists` hold the text too, but are not its source.
pub fn find(capture: &Capture, server_folder: &str, saved_lists: &[&Path]) -> Sources {
    let search = || {
        let top = git::top_level_of(server_folder.as_ref())?
            .canonicalize()
            .ok()?;
        let server_folder = Path::new(server_folder).canonicalize().ok()?;
        let server_folder = server_folder.strip_prefix(&top).ok()?.to_str()?;
        let saved_lists: Vec<_> = saved_lists
            .iter()
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        let mut search = SourceSearch::new(capture, server_folder);
        for file in git::files_under(&top)? {
            let path = top.join(&file);
            // A link could lead out of the repository.
            let is_source = sources::kind_of(&file, server_folder).is_some()
                && !saved_lists.iter().any(|list| path.starts_with(list))
                && path
                    .symlink_metadata()
                    .is_ok_and(|file| file.is_file() && file.len() <= LARGEST_SOURCE_BYTES);
            if is_source && let Ok(bytes) = std::fs::read(&path) {
                search.read(&file, &String::from_utf8_lossy(&bytes));
            }
        }
        Some(search.finish())
    };
    search().unwrap_or_default()
}
