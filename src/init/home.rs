//! The home folder that servers get while `init` tries them, so that none writes to the user's.

use std::path::PathBuf;

use mcp_cost_io::private;
use mcp_cost_io::private::TemporaryFolder;

use crate::settings::environment;

/// Where toolchains keep themselves, their packages and their registries' addresses.
const TOOLCHAINS: &str = ".asdf .bun .cargo .deno .docker .dotnet .gradle .m2 .npm .npmrc .nuget .nvm \
    .pyenv .rustup .tool-versions .volta .yarn .local/lib go Library/Python";
/// These have a folder in each of the places for caches, data and settings.
const PROGRAMS: [&str; 12] = [
    "go",
    "go-build",
    "mise",
    "node",
    "npm",
    "npm-cache",
    "pip",
    "pnpm",
    "pypoetry",
    "Python",
    "uv",
    "virtualenvs",
];
const PLACES: [(&str, Option<&str>); 7] = [
    (".cache", Some("XDG_CACHE_HOME")),
    (".config", Some("XDG_CONFIG_HOME")),
    (".local/share", Some("XDG_DATA_HOME")),
    ("Library/Caches", None),
    ("Library/Application Support", None),
    ("AppData/Local", Some("LOCALAPPDATA")),
    ("AppData/Roaming", Some("APPDATA")),
];

/// It is empty but for links to the toolchains, without which `cargo run` or `uv run` would not start.
pub fn temporary() -> std::io::Result<TemporaryFolder> {
    let home = TemporaryFolder::new()?;
    let users = std::env::home_dir().unwrap_or_default();
    for path in TOOLCHAINS.split_whitespace() {
        private::link(&home.path.join(path), &users.join(path))?;
    }
    for (place, variable) in PLACES {
        let moved = variable.and_then(environment::variable).map(PathBuf::from);
        let folder = moved.unwrap_or_else(|| users.join(place));
        for program in PROGRAMS {
            private::link(&home.path.join(place).join(program), &folder.join(program))?;
        }
    }
    Ok(home)
}
