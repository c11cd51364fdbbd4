//! The repository's files, as a job's checkout will have them.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

/// A project in one of these folders is not the repository's own server.
const ASIDE: [&str; 16] = [
    "__fixtures__",
    "__tests__",
    "demo",
    "docs",
    "e2e",
    "example",
    "examples",
    "fixtures",
    "node_modules",
    "samples",
    "template",
    "templates",
    "test",
    "testdata",
    "tests",
    "vendor",
];

/// What the plan may look at. Paths are from the top of the repository.
pub trait Machine {
    /// Empty if there is no such file.
    fn text(&self, path: &str) -> String;
    /// Whether it is on the disk, committed or not.
    fn exists(&self, path: &str) -> bool;
    fn has_program(&self, name: &str) -> bool;
}

pub struct Tree {
    pub machine: Box<dyn Machine>,
    files: BTreeSet<String>,
    /// The search stays within this folder.
    root: String,
}

/// A path from the top in its shortest form, which for the top itself is `.`.
pub fn join(folder: &str, path: &str) -> String {
    let mut joined = PathBuf::new();
    for part in Path::new(folder).join(path).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if joined.file_name().is_some() => _ = joined.pop(),
            part => joined.push(part),
        }
    }
    if joined == Path::new("") {
        ".".to_owned()
    } else {
        joined
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/")
    }
}

/// The way from a folder to a path, both of which are given from the top.
pub fn relative(folder: &str, path: &str) -> String {
    let from_root = |path| Path::new("/").join(path);
    let way = pathdiff::diff_paths(from_root(path), from_root(folder)).unwrap_or_default();
    join(".", &way.to_string_lossy())
}

/// The folder itself, and then each one above it, up to the top.
pub fn upwards(folder: &str) -> Vec<String> {
    Path::new(folder)
        .ancestors()
        .map(|folder| join(".", &folder.to_string_lossy()))
        .collect()
}

impl Tree {
    pub fn new(machine: Box<dyn Machine>, files: Vec<String>, root: &str) -> Self {
        Self {
            machine,
            files: files.into_iter().collect(),
            root: join(".", root),
        }
    }

    pub fn root(&self) -> &str {
        &self.root
    }

    pub fn has(&self, folder: &str, file: &str) -> bool {
        self.files.contains(&join(folder, file))
    }

    /// The path of the nearest file with one of these names, in the folder or above it.
    pub fn nearest(&self, folder: &str, names: &[&str]) -> Option<String> {
        let paths = upwards(folder)
            .into_iter()
            .flat_map(|folder| names.iter().map(move |name| join(&folder, name)));
        paths.into_iter().find(|path| self.files.contains(path))
    }

    /// The files in a folder, at any depth, as paths from it. Tests and examples are left out.
    pub fn within<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a str> {
        let start = if folder == "." {
            String::new()
        } else {
            format!("{folder}/")
        };
        let paths = self
            .files
            .iter()
            .filter_map(move |path| path.strip_prefix(&start));
        paths.filter(|path| {
            !path
                .split('/')
                .rev()
                .skip(1)
                .any(|part| part.starts_with('.') || ASIDE.contains(&part))
        })
    }

    /// The folders within `folder` that have a file of this name.
    pub fn folders_with(&self, folder: &str, file: &str) -> Vec<String> {
        let found = self
            .within(folder)
            .filter(|path| path.rsplit('/').next() == Some(file));
        found.map(|path| join(&join(folder, path), "..")).collect()
    }

    pub fn files(&self) -> impl Iterator<Item = &String> {
        self.files.iter()
    }

    pub fn workflows(&self) -> impl Iterator<Item = &String> {
        self.files
            .iter()
            .filter(|path| path.starts_with(".github/workflows/"))
    }

    /// Empty if there is no such file.
    pub fn text(&self, folder: &str, file: &str) -> String {
        self.machine.text(&join(folder, file))
    }

    /// A JSON, YAML or TOML file. It is null if it cannot be read, since the search can go on without it.
    pub fn data(&self, folder: &str, file: &str) -> serde_json::Value {
        let text = self.text(folder, file);
        match file.rsplit('.').next() {
            Some("toml") => toml::from_str(&text).unwrap_or_default(),
            Some("yaml") => serde_yaml::from_str(&text).unwrap_or_default(),
            _ => jsonc_parser::parse_to_serde_value(&text, &Default::default()).unwrap_or_default(),
        }
    }

    pub fn exists(&self, folder: &str, file: &str) -> bool {
        self.machine.exists(&join(folder, file))
    }
}

pub fn keys(map: &serde_json::Value) -> impl Iterator<Item = &str> {
    map.as_object()
        .into_iter()
        .flatten()
        .map(|(key, _)| key.as_str())
}

pub fn items(list: &serde_json::Value) -> impl Iterator<Item = &serde_json::Value> {
    list.as_array().into_iter().flatten()
}

pub fn strings(list: &serde_json::Value) -> impl Iterator<Item = &str> {
    items(list).filter_map(serde_json::Value::as_str)
}
