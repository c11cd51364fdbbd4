//! The files in which a server's text may be written.

use crate::formats::layout::MEASUREMENT;

const CODE: [&str; 26] = [
    "ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "py", "go", "rs", "java", "kt", "scala",
    "cs", "fs", "rb", "php", "swift", "ex", "dart", "c", "cc", "cpp", "lua", "sh",
];
const DATA: [&str; 4] = ["json", "yaml", "yml", "toml"];
/// Tests, snapshots, docs and build output hold copies of the text, where an edit changes nothing.
const OTHER_FOLDERS: [&str; 22] = [
    "test",
    "tests",
    "testdata",
    "e2e",
    "eval",
    "evals",
    "fixtures",
    "mocks",
    "snapshots",
    "toolsnaps",
    "doc",
    "docs",
    "example",
    "examples",
    "dist",
    "build",
    "out",
    "target",
    "vendor",
    "node_modules",
    "third-party",
    "coverage",
];
const OTHER_NAMES: [&str; 9] = [
    "test", "tests", "spec", "eval", "snap", "snapshot", "min", "bundle", "d",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileKind {
    /// It may be generated, so code with the same text is preferred.
    Data,
    Code,
}

/// `None` for a file that is passed over. `server_folder` is where the server is started, and no
/// folder on the way there is passed over.
pub fn kind_of(path: &str, server_folder: &str) -> Option<FileKind> {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let shared = folders
        .split('/')
        .zip(server_folder.split('/'))
        .take_while(|(one, other)| one == other)
        .count();
    let is_other_folder = |folder: &str| {
        OTHER_FOLDERS.contains(&folder.to_lowercase().trim_matches(['_', '.']))
            || folder.ends_with(".Tests")
    };
    let (stem, extension) = name.rsplit_once('.')?;
    let suffix = stem.rsplit_once('.').map_or("", |(_, suffix)| suffix);
    let is_a_test = stem.starts_with("test_")
        || ["_test", "_tests", "_spec"]
            .iter()
            .any(|end| stem.ends_with(end));
    if folders.split('/').skip(shared).any(is_other_folder)
        || OTHER_NAMES.contains(&suffix)
        || is_a_test
        // `measure` writes the whole list there.
        || name == MEASUREMENT
    {
        None
    } else if CODE.contains(&extension) {
        Some(FileKind::Code)
    } else if DATA.contains(&extension) {
        Some(FileKind::Data)
    } else {
        None
    }
}
