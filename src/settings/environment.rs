//! Our environment, and the part of it that a server is given.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use mcp_cost_core::secrets::{SHORTEST_INHERITED, Secrets, names_a_credential};
use mcp_cost_core::tokens::hashes;
use mcp_cost_io::platform;

use super::relocation::Move;

const WITHHELD_PREFIXES: [&str; 2] = ["INPUT_", "ACTIONS_"];
const TOKENS: [&str; 5] = [
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "ANTHROPIC_API_KEY",
    "GEMINI_API_KEY",
];
const TOKEN_INPUTS: [&str; 4] = [
    "INPUT_GITHUB-TOKEN",
    "INPUT_ANTHROPIC-API-KEY",
    "INPUT_GEMINI-API-KEY",
    "ACTIONS_RUNTIME_TOKEN",
];
const COMMAND_FILES: [&str; 7] = [
    "GITHUB_ARTIFACTS",
    "GITHUB_ARTIFACTS_LIST",
    "GITHUB_OUTPUT",
    "GITHUB_ENV",
    "GITHUB_PATH",
    "GITHUB_STATE",
    "GITHUB_STEP_SUMMARY",
];
/// Setup actions point these at the runner's toolchains, which the container does not have.
const HOST_TOOLCHAINS: [&str; 14] = [
    "LD_LIBRARY_PATH",
    "PKG_CONFIG_PATH",
    "pythonLocation",
    "Python_ROOT_DIR",
    "Python2_ROOT_DIR",
    "Python3_ROOT_DIR",
    "PYTHONHOME",
    "VIRTUAL_ENV",
    "UV_PYTHON_INSTALL_DIR",
    "JAVA_HOME",
    "GOROOT",
    "DOTNET_ROOT",
    "PNPM_HOME",
    "CARGO_HOME",
];
/// The variables that say where programs and packages are found, and not how a server behaves.
const OF_THE_MACHINE: &str = "PATH HOME USER LOGNAME SHELL TERM TMPDIR TZ LANG LC_* XDG_* *_PROXY *_CA_BUNDLE SSL_CERT_* \
    NODE_EXTRA_CA_CERTS NPM_CONFIG_* NVM_* FNM_* VOLTA_HOME PNPM_HOME COREPACK_* BUN_INSTALL* YARN_* \
    VIRTUAL_ENV CONDA_* PYENV_* PIP_* UV_* POETRY_* ASDF_* MISE_* CARGO_* RUSTUP_* GOPATH GOROOT GOPROXY GOCACHE \
    GOMODCACHE GOFLAGS GOTOOLCHAIN JAVA_HOME DOTNET_ROOT DOCKER_HOST LD_LIBRARY_PATH NIX_*";
/// The same on Windows, where many programs do not start without them.
const OF_WINDOWS: &str = "SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT TEMP TMP OS USERNAME USERPROFILE APPDATA \
    LOCALAPPDATA PROGRAMDATA PROGRAMFILES* PROCESSOR_ARCHITECTURE NUMBER_OF_PROCESSORS";

/// How much of our environment a server and its build are given.
#[derive(Clone, Debug, PartialEq)]
pub enum Inheritance {
    Whole,
    /// For a temporary checkout, from which nothing may lead back into the working tree.
    Moved(Move),
    /// Only the variables that a CI job would also have.
    AsInAJob {
        home: PathBuf,
        /// These names are set to nothing, which hides their values in a `.env` file that is not
        /// committed.
        blanked: Vec<String>,
    },
}

/// A variable's value, unless it is empty.
pub fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

/// The action's image sets this.
pub fn in_container() -> bool {
    variable("MCP_COST_CONTAINER").is_some()
}

fn is_withheld(name: &str) -> bool {
    WITHHELD_PREFIXES
        .iter()
        .any(|prefix| name.starts_with(prefix))
        || TOKENS.contains(&name)
        || COMMAND_FILES.contains(&name)
}

pub fn is_about_the_machine(name: &str) -> bool {
    is_among(OF_THE_MACHINE, name) || is_needed_to_start(name)
}

/// Whether no program can be expected to run without this variable.
pub fn is_needed_to_start(name: &str) -> bool {
    name == "PATH" || (cfg!(windows) && is_among(OF_WINDOWS, name))
}

fn is_among(globs: &str, name: &str) -> bool {
    globs
        .split_whitespace()
        .any(|glob| wildmatch::WildMatch::new_case_insensitive(glob).matches(name))
}

/// Reads a variable that a config names. In a CI job a pull request controls the config, so the
/// action's own variables are withheld.
pub fn lookup(name: &str) -> Option<String> {
    if is_withheld(name) && variable("GITHUB_ACTIONS").is_some() {
        return None;
    }
    std::env::var(name).ok()
}

/// Our environment less the action's inputs, tokens and command files, for a server in `directory`.
pub fn inherited(directory: &Path, inheritance: &Inheritance) -> Vec<(OsString, OsString)> {
    let tokens: Vec<_> = TOKEN_INPUTS
        .iter()
        .chain(&TOKENS)
        .filter_map(|name| variable(name))
        .filter(|token| token.len() >= SHORTEST_INHERITED)
        .collect();
    let in_container = in_container();
    let is_kept = |(name, value): &(OsString, OsString)| {
        let name = name.to_string_lossy();
        let value = value.to_string_lossy();
        !(is_withheld(&name)
            || tokens.iter().any(|token| value.contains(token))
            || (in_container && HOST_TOOLCHAINS.contains(&&*name)))
    };
    let mut variables: Vec<_> = platform::variables().filter(is_kept).collect();
    if in_container {
        // `uv run` would delete a `.venv` in the workspace whose interpreter is the runner's.
        let folder = std::env::temp_dir().join(format!(
            "venv-{}",
            &hashes::sha256(&directory.to_string_lossy())[..12]
        ));
        variables.push(("UV_PROJECT_ENVIRONMENT".into(), folder.into()));
    }
    match inheritance {
        Inheritance::Whole => {}
        Inheritance::AsInAJob { home, blanked } => {
            variables.retain(|(name, _)| !name.to_string_lossy().starts_with("XDG_"));
            // Cargo and Go compile everything again if their packages are reached by another path.
            for (name, folder) in [("CARGO_HOME", ".cargo"), ("GOPATH", "go")] {
                let usual = std::env::home_dir().unwrap_or_default().join(folder);
                if variable(name).is_none() && usual.is_dir() {
                    variables.push((name.into(), usual.into()));
                }
            }
            variables.extend(platform::home_variables(home));
            variables.retain(|(name, _)| is_about_the_machine(&name.to_string_lossy()));
            let blanked = blanked.iter().filter(|name| !is_about_the_machine(name));
            variables.extend(blanked.map(|name| (name.into(), OsString::new())));
        }
        Inheritance::Moved(moved) => moved.redirect(&mut variables),
    }
    variables
}

/// What our own variables hold that may be secret. A server inherits them, and may repeat them.
pub fn secrets() -> Secrets {
    let mut secrets = Secrets::default();
    for (name, value) in platform::variables() {
        let name = name.to_string_lossy();
        let value = value.to_string_lossy();
        let is_setting = name.starts_with("INPUT_") && !TOKEN_INPUTS.contains(&&*name);
        let is_path = Path::new(&*value).has_root()
            && std::env::split_paths(&*value).any(|path| path.exists());
        let is_the_runners = name.starts_with("GITHUB_") || name.starts_with("RUNNER_");
        if !is_setting && !is_path && (!is_the_runners || names_a_credential(&name)) {
            secrets.add_inherited(&name, &value);
        }
    }
    secrets
}

/// Replaces each `${NAME}` and `${NAME:-default}`. One that is not known stays as it is.
pub fn expand(text: &str, lookup: impl Fn(&str) -> Option<String>) -> String {
    let mut parts = text.split("${");
    let mut expanded = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let replaced = part.split_once('}').and_then(|(reference, rest)| {
            let (name, default) = reference
                .split_once(":-")
                .map_or((reference, None), |(name, default)| {
                    (name, Some(default.to_owned()))
                });
            Some(
                lookup(name)
                    .filter(|value| !value.is_empty() || default.is_none())
                    .or(default)?
                    + rest,
            )
        });
        expanded += &replaced.unwrap_or_else(|| format!("${{{part}"));
    }
    expanded
}

/// The first `${NAME}` that is left in an expanded text.
pub fn unexpanded(text: &str) -> Option<&str> {
    Some(text.split_once("${")?.1.split_once('}')?.0)
}
