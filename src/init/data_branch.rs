//! Choosing a name for the data branch that no other branch has.

use mcp_cost_core::formats::layout::MARKER;
use mcp_cost_io::git;

/// `wanted`, or another name if a branch is in its way. Git cannot have `a` beside `a/b`.
pub fn free_name(wanted: &str) -> String {
    let branches = git::branches();
    let is_taken = |name: &String| {
        let is_foreign =
            |commit: String| !git::read(&commit, MARKER).is_ok_and(|marker| marker.is_some());
        git::copy_of(name).is_some_and(is_foreign)
            || branches
                .iter()
                .any(|branch| branch.starts_with(&format!("{name}/")))
    };
    let mut name = wanted.to_owned();
    while is_taken(&name) {
        name += "-data";
    }
    name
}
