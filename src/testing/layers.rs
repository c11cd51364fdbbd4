//! Holds each folder of `src/` to the folders that it may use, and keeps I/O out of the core.

use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Each folder, and the others that it may use. A folder lists only folders above it.
const ALLOWED: [(&str, &[&str]); 11] = [
    ("base", &[]),
    ("list", &["base"]),
    ("clients", &["base", "list"]),
    ("analysis", &["base", "list", "clients"]),
    ("diff", &["base", "list", "clients"]),
    ("gate", &["base", "list", "clients", "analysis", "diff"]),
    (
        "formats",
        &["base", "list", "clients", "analysis", "diff", "gate"],
    ),
    (
        "render",
        &[
            "base", "list", "clients", "analysis", "diff", "gate", "formats",
        ],
    ),
    (
        "io",
        &[
            "base", "list", "clients", "analysis", "gate", "formats", "render",
        ],
    ),
    (
        "settings",
        &[
            "base", "list", "clients", "analysis", "gate", "formats", "io",
        ],
    ),
    (
        "commands",
        &[
            "base", "list", "clients", "analysis", "diff", "gate", "formats", "render", "io",
            "settings",
        ],
    ),
];
const MAY_DO_IO: [&str; 3] = ["io", "settings", "commands"];
/// A folder named `plan` decides, and does no I/O. Of `io` it may name only these plain values.
const DATA_IN_IO: [&str; 4] = [
    "crate::io::github::ApiError",
    "crate::io::github::PullRequest",
    "crate::io::github::comments::CommentMarker",
    "crate::io::github::event",
];
/// With these, a plan only takes paths and texts apart.
const PURE_IN_A_PLAN: [&str; 2] = ["std::path", "dotenvy::from_read_iter"];
/// With these, the core only spreads a calculation over several cores, or reads an address.
const PURE_IN_THE_CORE: [&str; 3] = [
    "std::thread::scope",
    "std::thread::Builder",
    "std::net::IpAddr",
];
/// A path that starts with one of these reaches a file, a process, the network, a clock or the
/// terminal.
const IO_PATHS: [&str; 21] = [
    "std::env",
    "std::fs",
    "std::io",
    "std::net",
    "std::os",
    "std::path",
    "std::process",
    "std::thread",
    "std::time::Instant",
    "std::time::SystemTime",
    "anstream::stderr",
    "anstream::stdout",
    "dotenvy",
    "eprintln",
    "indicatif",
    "nix",
    "octocrab",
    "println",
    "reqwest",
    "tempfile",
    "tokio",
];

/// Every path in the code, with grouped imports written out. Inline test modules are left out.
fn paths_in(code: TokenStream, prefix: &[String], found: &mut Vec<Vec<String>>) {
    let mut path = prefix.to_vec();
    let mut colons = 0;
    for token in code {
        let is_colon = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == ':');
        let is_tests = path.last().is_some_and(|name| name == "tests");
        // One colon stands between a name and its type, and two join the parts of a path.
        if colons != 2 && !is_colon {
            found.push(std::mem::replace(&mut path, prefix.to_vec()));
        }
        match token {
            TokenTree::Ident(name) => path.push(name.to_string()),
            TokenTree::Punct(mark) if mark.as_char() == '*' => path.push("*".to_owned()),
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace && colons == 2 => {
                paths_in(group.stream(), &path, found)
            }
            TokenTree::Group(group) if !is_tests => paths_in(group.stream(), &[], found),
            _ => {}
        }
        colons = if is_colon { colons + 1 } else { 0 };
    }
    found.push(path);
}

/// The name at the top of the crate that `path` leads into, from a module this many levels deep.
fn top_level_name(path: &[String], depth: usize) -> Option<&str> {
    let supers = path.iter().take_while(|name| *name == "super").count();
    let index = match path.first()?.as_str() {
        "crate" => 1,
        "super" if supers >= depth => supers,
        _ => return None,
    };
    path.get(index).map(String::as_str)
}

/// The paths in `code` that a file at `file`, below `src/`, may not use.
fn breaches(file: &str, code: &str) -> Vec<String> {
    let folder = file.split('/').next().unwrap();
    let (_, allowed) = ALLOWED
        .iter()
        .find(|(name, _)| *name == folder)
        .unwrap_or_else(|| panic!("add `{folder}` to ALLOWED"));
    let depth = file.trim_end_matches("/mod.rs").split('/').count();
    let mut paths = Vec::new();
    paths_in(code.parse().unwrap(), &[], &mut paths);
    let mut breaches = Vec::new();
    for path in paths {
        let text = path.join("::");
        let leaves_its_layers = top_level_name(&path, depth)
            .is_some_and(|name| name != folder && !allowed.contains(&name));
        let starts_with = |start: &&str| format!("{text}::").starts_with(&format!("{start}::"));
        let does_io = if file.contains("/plan/") {
            (IO_PATHS.iter().any(starts_with) && !PURE_IN_A_PLAN.iter().any(starts_with))
                || (starts_with(&"crate::io")
                    && !DATA_IN_IO.iter().any(starts_with)
                    && text != "crate::io::github")
                || text == "async"
        } else {
            IO_PATHS.iter().any(starts_with)
                && !PURE_IN_THE_CORE.iter().any(starts_with)
                && !MAY_DO_IO.contains(&folder)
        };
        if leaves_its_layers || does_io {
            breaches.push(text);
        }
    }
    breaches
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_under(&path));
        } else {
            files.push(path);
        }
    }
    files
}

#[test]
fn each_folder_uses_only_what_it_is_allowed() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut checked = 0;
    for path in files_under(&source) {
        let file = path.strip_prefix(&source).unwrap().to_str().unwrap();
        let is_test = ["testing/", "fuzz/"]
            .iter()
            .any(|top| file.starts_with(top))
            || file.ends_with("/tests.rs")
            || file.contains("/tests/");
        if file.contains('/') && file.ends_with(".rs") && !is_test {
            assert_eq!(
                breaches(file, &std::fs::read_to_string(&path).unwrap()),
                [""; 0],
                "{file}"
            );
            checked += 1;
        }
    }
    assert!(checked > 100);
}

#[test]
fn the_allowed_folders_form_no_cycle() {
    for (index, (folder, allowed)) in ALLOWED.iter().enumerate() {
        let above: Vec<_> = ALLOWED[..index].iter().map(|(name, _)| name).collect();
        assert!(allowed.iter().all(|name| above.contains(&name)), "{folder}");
    }
}

#[test]
fn a_breach_is_caught_however_it_is_written() {
    for (code, breach) in [
        ("use crate::gate::Limits;", "crate::gate::Limits"),
        (
            "use crate::{base::json, gate::Limits};",
            "crate::gate::Limits",
        ),
        (
            "use crate::{\n list::{capture, count},\n io::{files as disk},\n};",
            "crate::io::files",
        ),
        (
            "use std::{collections::HashMap, fs::read};",
            "std::fs::read",
        ),
        ("use super::super::render;", "super::super::render"),
        ("use crate::*;", "crate::*"),
        (
            "fn f(limits: crate::gate::Limits) {}",
            "crate::gate::Limits",
        ),
        (
            "fn f() { format!(\"{:?}\", std::env::args()); }",
            "std::env::args",
        ),
    ] {
        assert!(
            breaches("diff/causes.rs", code)
                .iter()
                .any(|found| found == breach),
            "{code}"
        );
    }
    let in_a_plan = breaches(
        "commands/init/plan/node.rs",
        "use crate::io::files; async fn f() {}",
    );
    assert_eq!(in_a_plan, ["crate::io::files", "async"]);
    let harmless = "use crate::{base::json, list::count}; use super::pairing; // crate::io\nconst A: &str = \"std::fs\";";
    assert_eq!(breaches("diff/causes.rs", harmless), [""; 0]);
}
