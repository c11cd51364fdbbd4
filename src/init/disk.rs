//! The repository as it is on this machine.

use std::path::Path;

use mcp_cost_io::{files, git, programs};

use super::plan::tree::{Machine, Tree, join};

struct ThisMachine;

impl Machine for ThisMachine {
    fn text(&self, path: &str) -> String {
        files::read(path.as_ref()).unwrap_or_default()
    }

    fn exists(&self, path: &str) -> bool {
        Path::new(path).exists()
    }

    fn has_program(&self, name: &str) -> bool {
        programs::is_installed(name)
    }
}

/// Outside a repository it has only the files that are right in `root`.
pub fn tree(root: &str) -> Tree {
    let files = git::files().unwrap_or_else(|| {
        let names = files::files_in(root.as_ref()).unwrap_or_default();
        names.iter().map(|name| join(root, name)).collect()
    });
    Tree::new(Box::new(ThisMachine), files, root)
}
