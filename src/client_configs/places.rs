//! The folders from which clients look for their configs.

use std::path::{Path, PathBuf};

use mcp_cost_io::files;

use crate::settings::environment;

/// Folders that keep a project's config, and are not the project itself.
const CONFIG_FOLDERS: [&str; 9] = [
    ".vscode",
    ".devcontainer",
    ".cursor",
    ".codex",
    ".gemini",
    ".opencode",
    ".zed",
    ".copilot",
    ".github",
];
/// Configs that lie at the top of their project.
const PROJECT_FILES: [&str; 4] = [
    ".mcp.json",
    ".devcontainer.json",
    "opencode.json",
    "opencode.jsonc",
];

pub struct Places {
    pub home: PathBuf,
    pub here: PathBuf,
    /// The top of the git checkout that we are in.
    pub checkout: Option<PathBuf>,
}

impl Places {
    pub fn here() -> Self {
        let here = std::env::current_dir().unwrap_or_default();
        let checkout = here.ancestors().find(|folder| folder.join(".git").exists());
        Self {
            home: std::env::home_dir().unwrap_or_default(),
            checkout: checkout.map(Path::to_owned),
            here,
        }
    }

    /// The top of the checkout, or outside of one the current folder.
    pub fn project(&self) -> &Path {
        self.checkout.as_deref().unwrap_or(&self.here)
    }

    /// The same, except that a linked worktree goes by its main one.
    pub fn repository(&self) -> PathBuf {
        let project = self.project();
        let main_worktree = || {
            let link = files::read_config(&project.join(".git")).ok()?;
            let own = project.join(link.strip_prefix("gitdir:")?.trim());
            let common = files::read_config(&own.join("commondir")).ok()?;
            let common = dunce::canonicalize(own.join(common.trim())).ok()?;
            Some(common.parent()?.to_owned())
        };
        main_worktree().unwrap_or_else(|| project.to_owned())
    }

    /// The folders from the project's top down to the current one.
    pub fn project_folders(&self) -> Vec<&Path> {
        let mut folders = self.folders_from_the_root();
        folders.retain(|folder| folder.starts_with(self.project()));
        folders
    }

    pub fn folders_from_the_root(&self) -> Vec<&Path> {
        let mut folders: Vec<_> = self.here.ancestors().collect();
        folders.reverse();
        folders
    }

    /// The folder that an editor would have open: the nearest one in the project that has this file.
    pub fn opened_with(&self, file: &str) -> &Path {
        let has_it = |folder: &&Path| *folder != self.home && folder.join(file).is_file();
        let nearest = self.project_folders().into_iter().rfind(has_it);
        nearest.unwrap_or(&self.here)
    }

    /// The folder that a variable names, or else the default within the home folder.
    pub fn folder(&self, variable: &str, default: &str) -> PathBuf {
        environment::variable(variable).map_or(self.home.join(default), PathBuf::from)
    }

    pub fn xdg_config(&self) -> PathBuf {
        self.folder("XDG_CONFIG_HOME", ".config")
    }

    /// Where desktop programs keep their settings.
    pub fn applications(&self) -> PathBuf {
        if cfg!(target_os = "macos") {
            self.home.join("Library/Application Support")
        } else if cfg!(windows) {
            self.folder("APPDATA", "AppData/Roaming")
        } else {
            self.xdg_config()
        }
    }

    /// The project that a named config belongs to. The user's own belongs to the current folder.
    pub fn workspace_of<'a>(&'a self, config: &'a Path) -> &'a Path {
        let folder = folder_of(config);
        let is_in_a_config_folder = CONFIG_FOLDERS.iter().any(|name| folder.ends_with(name));
        let is_at_the_top = PROJECT_FILES.iter().any(|name| config.ends_with(name))
            || config.extension() == Some("code-workspace".as_ref());
        if is_in_a_config_folder && folder_of(folder) != self.home {
            folder_of(folder)
        } else if is_at_the_top && !folder.starts_with(self.xdg_config()) {
            folder
        } else {
            &self.here
        }
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Resolves symlinks, so that the path can be compared with the current folder.
pub fn resolved(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}
