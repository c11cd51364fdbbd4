//! Which of a package's programs is its server. No other is ever started, since it may be an
//! installer or a login wizard.

use std::sync::LazyLock;

use regex::Regex;

use super::imports::steps_to_a_transport;
use super::project::ServerCandidate;
use super::tree::{self, Tree, join};
use crate::settings::environment::is_about_the_machine;

/// Names of helper programs, which may import the server's module only for a constant.
const CHORES: [&str; 14] = [
    "auth",
    "config",
    "configure",
    "conftest",
    "generate",
    "init",
    "install",
    "installer",
    "login",
    "migrate",
    "remove",
    "setup",
    "test",
    "uninstall",
];

static CLIENT_CONFIG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""command"\s*:\s*("[^"]*")(?:[^{}\[]*?"args"\s*:\s*\[([^\]]*)\])?"#)
        .expect("the pattern is valid")
});

static CONFIGURED_ENVIRONMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""env"\s*:\s*\{((?:"[^"]*"|[^"}])*)\}"#).expect("the pattern is valid")
});

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""([A-Z][A-Z0-9_]*)"\s*:"#).expect("the pattern is valid"));

/// One way to start a package.
#[derive(Clone, Default)]
pub struct ServerProgram {
    pub command: Vec<String>,
    /// Its entry point, from the package's folder. It may be a file that a build makes.
    pub file: String,
    /// What a client's config may call it, beside its file.
    pub names: Vec<String>,
    /// Programs of a lower order come first, as a package's own programs do before its scripts.
    pub order: u8,
}

/// The command of the package's server, if there is evidence for one. `declared` is the package's
/// name, if a `server.json` lists it or its manifest has `mcpName`.
pub fn server_among(
    tree: &Tree,
    folder: &str,
    programs: &[ServerProgram],
    declared: Option<&str>,
) -> Option<Vec<String>> {
    let mut configured = Vec::new();
    for above in tree::upwards(folder) {
        let way = tree::relative(&above, folder);
        let configs = client_configs(tree, &above);
        configured.extend(
            configs
                .iter()
                .filter_map(|words| started_by(words, programs, &way)),
        );
    }
    let by_the_registry = || {
        let is_named_so = |program: &&ServerProgram| {
            declared.is_some_and(|name| program.names.iter().any(|own| own == name))
        };
        Some(programs.iter().find(is_named_so)?.command.clone())
    };
    configured
        .into_iter()
        .min_by_key(Vec::len)
        .or_else(by_the_registry)
        .or_else(|| nearest_to_a_transport(tree, folder, programs))
}

/// The words of each command that a bundle's manifest or a README tells a client to run.
fn client_configs(tree: &Tree, folder: &str) -> Vec<Vec<String>> {
    let mut configs = Vec::new();
    for file in ["manifest.json", "README.md", "readme.md"] {
        for found in CLIENT_CONFIG.captures_iter(&tree.text(folder, file)) {
            let texts = found.iter().skip(1).flatten().map(|part| part.as_str());
            let words = texts.flat_map(|text| text.split('"').skip(1).step_by(2));
            configs.push(
                words
                    .map(|word| word.replace("\\\\", "/").replace("${/}", "/"))
                    .collect(),
            );
        }
    }
    configs
}

/// The command of the program that a client's config starts, with the words that choose its mode.
/// `way` leads from the config's file to the package.
fn started_by(words: &[String], programs: &[ServerProgram], way: &str) -> Option<Vec<String>> {
    let (program, arguments) = split_at_the_program(words, programs, way)?;
    let modes = arguments.iter().take_while(|word| chooses_a_mode(word));
    let mut command = program.command.clone();
    command.extend(modes.cloned());
    command.pop_if(|last| last == "--transport");
    Some(command)
}

/// What the first config that starts the candidate passes beyond the candidate's own command.
pub fn configured_arguments(tree: &Tree, candidate: &ServerCandidate) -> Vec<String> {
    // A config may have the package without its scope, or the program under another path.
    let names = candidate.name.iter().chain(candidate.command.last());
    let names = names.filter_map(|name| name.rsplit('/').next());
    let program = [ServerProgram {
        names: names.map(str::to_owned).collect(),
        ..ServerProgram::default()
    }];
    let folders = tree::upwards(&candidate.folder);
    let configs = folders
        .iter()
        .flat_map(|folder| client_configs(tree, folder));
    let mut all =
        configs.filter_map(|words| Some(split_at_the_program(&words, &program, ".")?.1.to_vec()));
    all.find(|arguments| !arguments.is_empty())
        .unwrap_or_default()
}

/// The variables that the first config in a README sets.
pub fn configured_variables(tree: &Tree, folder: &str) -> Vec<String> {
    let text = tree.text(folder, "README.md");
    let block = CONFIGURED_ENVIRONMENT
        .captures(&text)
        .and_then(|found| found.get(1));
    let names = VARIABLE.captures_iter(block.map_or("", |block| block.as_str()));
    let names = names.map(|name| name[1].to_owned());
    names.filter(|name| !is_about_the_machine(name)).collect()
}

fn split_at_the_program<'a>(
    words: &'a [String],
    programs: &'a [ServerProgram],
    way: &str,
) -> Option<(&'a ServerProgram, &'a [String])> {
    if words.first()?.ends_with("docker") {
        return None;
    }
    // The last one counts, since `--from PACKAGE` and `--directory FOLDER` come before the program.
    let (position, program) = words
        .iter()
        .enumerate()
        .rev()
        .find_map(|(position, word)| {
            let is_a_value = position > 0
                && ["--from", "--directory", "--project", "--package", "-p"]
                    .contains(&words[position - 1].as_str());
            let program = programs
                .iter()
                .find(|program| !is_a_value && is_called(program, word, way))?;
            Some((position, program))
        })?;
    Some((program, &words[position + 1..]))
}

fn is_called(program: &ServerProgram, word: &str, way: &str) -> bool {
    let version = word
        .rfind('@')
        .filter(|at| *at > 0)
        .or(word.find(['=', '[']));
    let word = &word[..version.unwrap_or(word.len())];
    let file = join(way, &program.file);
    let mut names = program.names.iter().chain([&file]);
    names.any(|name| word == name || word.ends_with(&format!("/{name}")))
}

/// A subcommand, or the choice of stdio. Other arguments hold what a user has to fill in.
pub fn chooses_a_mode(word: &str) -> bool {
    let is_a_subcommand = word
        .split(['-', '_'])
        .any(|part| ["mcp", "run", "serve", "server", "start"].contains(&part))
        && !word.starts_with('-')
        && word
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || b"-_".contains(&byte));
    is_a_subcommand || ["stdio", "--stdio", "--transport", "--transport=stdio"].contains(&word)
}

fn nearest_to_a_transport(
    tree: &Tree,
    folder: &str,
    programs: &[ServerProgram],
) -> Option<Vec<String>> {
    let is_a_chore = |program: &ServerProgram| {
        let file_name = program.file.rsplit('/').next().unwrap_or_default();
        let mut words = file_name.split(|c: char| !c.is_alphanumeric());
        words.any(|word| CHORES.contains(&word))
    };
    let with_evidence = programs.iter().filter_map(|program| {
        let steps = steps_to_a_transport(tree, folder, &program.file)?;
        (steps == 0 || !is_a_chore(program)).then_some((program, steps))
    });
    let (program, _) = with_evidence.min_by_key(|(program, steps)| {
        let is_for_http = ["http", "sse"]
            .iter()
            .any(|word| program.file.contains(word));
        (is_a_chore(program), program.order, is_for_http, *steps)
    })?;
    Some(program.command.clone())
}
