//! Moving a launch into a temporary checkout, so that it runs that checkout's code and installs
//! nothing into the user's environment.

use std::ffi::OsString;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use mcp_cost_io::git::LOCATING_VARIABLES;
use mcp_cost_io::platform::VENV_PROGRAMS;

/// Each of these would have an installer write into an environment of the user's.
const DROPPED: [&str; 7] = [
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "POETRY_ACTIVE",
    "PIP_PREFIX",
    "PIP_TARGET",
    "PIP_USER",
    "UV_SYSTEM_PYTHON",
];
/// Where installers put what belongs to no project, each with its place in the checkout's own folder.
const DESTINATIONS: [(&str, &str); 7] = [
    ("CARGO_INSTALL_ROOT", ""),
    ("GOBIN", "bin"),
    ("PIPX_BIN_DIR", "bin"),
    ("PIPX_HOME", "pipx"),
    ("POETRY_VIRTUALENVS_PATH", "poetry"),
    ("UV_TOOL_BIN_DIR", "bin"),
    ("UV_TOOL_DIR", "uv-tools"),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    /// The top of the working tree, and of the checkout that stands in for it.
    pub from: PathBuf,
    pub to: PathBuf,
    /// For what the checkout installs outside of itself.
    pub programs: PathBuf,
    pub overlay: Option<Overlay>,
}

/// A virtual environment that sees the packages of the user's Python, and takes all new ones itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Overlay {
    pub folder: PathBuf,
    /// The Python environment that the settings name by path. `None` means the Python on `PATH`.
    pub replaces: Option<PathBuf>,
}

fn replaced(text: &str, from: &Path, to: &Path) -> String {
    if Path::new(text) == from {
        return to.display().to_string();
    }
    // Windows takes both separators.
    let with_slashes =
        |folder: &Path| format!("{}/", folder.display()).replace(MAIN_SEPARATOR, "/");
    let inside = |folder: &Path| format!("{}{MAIN_SEPARATOR}", folder.display());
    if text.contains(&inside(from)) {
        text.replace(&inside(from), &inside(to))
    } else {
        text.replace(&with_slashes(from), &with_slashes(to))
    }
}

impl Move {
    /// `prefix` is the current folder, from the top.
    pub fn path_in_the_checkout(&self, path: &str, prefix: &str) -> String {
        self.to
            .join(prefix)
            .join(self.applied_to(path))
            .display()
            .to_string()
    }

    /// The text, with each path into the working tree leading into the checkout.
    pub fn applied_to(&self, text: &str) -> String {
        let text = replaced(text, &self.from, &self.to);
        match &self.overlay {
            Some(Overlay {
                folder,
                replaces: Some(named),
            }) => replaced(&text, named, folder),
            _ => text,
        }
    }

    /// npm's prefix also says where its own settings are, so it is moved only for a script that
    /// would write there.
    pub fn applied_to_script(&self, script: &str) -> String {
        let script = self.applied_to(script);
        let mut words = script.split_whitespace();
        if script.contains("npm ") && words.any(|word| ["-g", "--global", "link"].contains(&word)) {
            let settings = r#"NPM_CONFIG_GLOBALCONFIG="$(npm config get globalconfig)""#;
            let prefix = shell_words::quote(&self.programs.to_string_lossy()).into_owned();
            return format!("export {settings} npm_config_prefix={prefix}\n{script}");
        }
        script
    }

    pub(super) fn redirect(&self, variables: &mut Vec<(OsString, OsString)>) {
        let destinations = DESTINATIONS.map(|(name, _)| name);
        let dropped = [&DROPPED[..], &LOCATING_VARIABLES, &destinations].concat();
        variables.retain(|(name, _)| !dropped.iter().any(|dropped| name == dropped));
        for (name, value) in variables.iter_mut() {
            let original = value.to_string_lossy().into_owned();
            match name.to_str() {
                Some("PATH") => *value = self.search_path(&original, &self.own_programs()),
                Some("PYTHONPATH" | "NODE_PATH") => *value = self.search_path(&original, &[]),
                Some("UV_PROJECT_ENVIRONMENT") if Path::new(&original).is_absolute() => {
                    *value = self.programs.join("uv").into()
                }
                // Any other path into the working tree, such as that of a catalog of tools.
                _ if Path::new(&original).starts_with(&self.from)
                    && Path::new(&self.applied_to(&original)).exists() =>
                {
                    *value = self.applied_to(&original).into()
                }
                _ => {}
            }
        }
        variables.extend(
            DESTINATIONS.map(|(name, place)| (name.into(), self.programs.join(place).into())),
        );
    }

    fn own_programs(&self) -> Vec<PathBuf> {
        let of_python = self
            .overlay
            .iter()
            .map(|overlay| overlay.folder.join(VENV_PROGRAMS));
        // On Windows, npm puts programs at the top of its prefix.
        let of_npm = cfg!(windows).then(|| self.programs.clone());
        [self.programs.join("bin")]
            .into_iter()
            .chain(of_npm)
            .chain(of_python)
            .collect()
    }

    /// The checkout's folders come first, so that its own code is found.
    fn search_path(&self, original: &str, own: &[PathBuf]) -> OsString {
        let within =
            std::env::split_paths(original).filter(|folder| folder.starts_with(&self.from));
        let moved = within.map(|folder| PathBuf::from(self.applied_to(&folder.to_string_lossy())));
        let folders = moved
            .chain(own.iter().cloned())
            .chain(std::env::split_paths(original));
        std::env::join_paths(folders).unwrap_or_else(|_| original.into())
    }
}
