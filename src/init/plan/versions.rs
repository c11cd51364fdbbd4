//! The versions of Node and Python that the workflow sets up.

use semver::{Version, VersionReq};

use super::own_ci::{self, numbers};
use super::tree::{Tree, join};
use super::yaml_text::scalar;

/// The versions in the action's image. A native module loads only in the one it was built for.
const CONTAINER_NODE: u64 = 24;
const CONTAINER_PYTHON: u64 = 13;
/// From this minor version on, Python strips the indentation of docstrings, which changes the count.
const FIRST_TO_DEDENT: u64 = 13;

/// Whether an npm or Python version range allows a late patch release of `major.minor`. A range
/// that cannot be parsed allows anything.
fn allows(range: &str, major: u64, minor: u64) -> bool {
    range.split("||").any(|alternative| {
        let plain = alternative
            .replace("~=", "^")
            .replace("==", "=")
            .replace(" <", ", <")
            .replace(",,", ",");
        VersionReq::parse(&plain)
            .map_or(true, |range| range.matches(&Version::new(major, minor, 99)))
    })
}

/// uv resolves dependencies for every Python that a project allows, and no MCP library runs on 3.9.
pub fn allows_a_python_without_mcp(manifest: &serde_json::Value) -> bool {
    manifest["project"]["requires-python"]
        .as_str()
        .is_some_and(|range| allows(range, 3, 9))
}

/// The input for `setup-node`, and whether the action's container has that version.
pub fn node(tree: &Tree, folder: &str) -> (String, bool) {
    let file = tree
        .nearest(folder, &[".nvmrc", ".node-version", ".tool-versions"])
        .unwrap_or_default();
    let text = tree.text(".", &file);
    let pinned = if file.ends_with(".tool-versions") {
        text.lines().find_map(|line| line.strip_prefix("nodejs "))
    } else {
        text.lines().next()
    };
    if let Some(version) = pinned {
        let is_the_containers = numbers(version, 1) == Some(vec![CONTAINER_NODE]);
        return (
            format!("node-version-file: {}", scalar(&file)),
            is_the_containers,
        );
    }
    let package = tree.data(folder, "package.json");
    let range = package["engines"]["node"].as_str().unwrap_or("*");
    let mut liked = own_ci::versions(tree, "node-version", 1).concat();
    liked.retain(|major| allows(range, *major, 99));
    match liked.first() {
        Some(newest) if !liked.contains(&CONTAINER_NODE) => {
            (format!("node-version: {newest}"), false)
        }
        _ if allows(range, CONTAINER_NODE, 99) => (format!("node-version: {CONTAINER_NODE}"), true),
        _ => (
            format!(
                "node-version-file: {}",
                scalar(&join(folder, "package.json"))
            ),
            false,
        ),
    }
}

/// What a project says of its Python. Each number is a minor version of Python 3.
#[derive(Clone)]
pub struct Python {
    /// It prints the version that runs the server here.
    pub version_command: Vec<String>,
    pinned: Option<u64>,
    /// The best first.
    allowed: Vec<u64>,
}

impl Python {
    pub fn detect(tree: &Tree, folder: &str, version_command: Vec<String>) -> Self {
        let manifest = tree.data(folder, "pyproject.toml");
        let range = manifest["project"]["requires-python"]
            .as_str()
            .or(manifest["tool"]["poetry"]["dependencies"]["python"].as_str());
        let in_own_ci = own_ci::versions(tree, "python-version", 2);
        let mut allowed: Vec<_> = in_own_ci.iter().map(|version| version[1]).collect();
        allowed.sort_by_key(|minor| *minor != CONTAINER_PYTHON);
        // YAML reads an unquoted 3.10 as 3.1.
        allowed.retain(|minor| *minor >= 8);
        allowed.push(CONTAINER_PYTHON);
        allowed.retain(|minor| allows(range.unwrap_or("*"), 3, *minor));
        if allowed.is_empty() {
            allowed.extend((8..30).find(|minor| allows(range.unwrap_or("*"), 3, *minor)));
        }
        let file = tree.nearest(folder, &[".python-version"]);
        let text = file.map(|file| tree.text(".", &file)).unwrap_or_default();
        let pinned = text.lines().find_map(|line| numbers(line, 2));
        Self {
            version_command,
            pinned: pinned.map(|version| version[1]),
            allowed,
        }
    }

    /// Unless the project pins one, it is one that gives the same count as `measured`.
    pub fn for_the_workflow(&self, measured: Option<u64>) -> u64 {
        let mut alike = self
            .allowed
            .iter()
            .copied()
            .filter(|minor| measured.is_none_or(|measured| count_alike(*minor, measured)));
        self.pinned
            .or(alike.next())
            .or(measured)
            .unwrap_or(CONTAINER_PYTHON)
    }

    /// uv would fetch the very patch release that a file pins, which the container may not have.
    pub fn is_the_containers(&self, minor: u64) -> bool {
        minor == CONTAINER_PYTHON && self.pinned.is_none()
    }
}

pub fn count_alike(one: u64, other: u64) -> bool {
    (one >= FIRST_TO_DEDENT) == (other >= FIRST_TO_DEDENT)
}

#[cfg(test)]
mod tests {
    use super::allows;

    #[test]
    fn ranges_of_npm_and_of_python() {
        for range in [">=18", ">= 18.0.0", "^22 || ^24", ">=20 <25", "24.x", "*"] {
            assert!(allows(range, 24, 99), "{range}");
        }
        for range in [">=18 <23", "^20.19.0 || ^22.12.0", "22.x", ">=25"] {
            assert!(!allows(range, 24, 99), "{range}");
        }
        for range in [">=3.10,<3.13", ">=3.10, <3.13", "==3.12.*", ">=3.14"] {
            assert!(!allows(range, 3, 13), "{range}");
        }
        assert!(allows("~=3.10", 3, 13) && allows(">=3.10,<3.14", 3, 13));
    }
}
