//! What kind of project a folder holds, by its files.

use std::path::{Path, PathBuf};

use crate::io::{files, git};

#[derive(Clone, Copy, PartialEq)]
pub enum Toolchain {
    Npm,
    Pnpm,
    Yarn,
    Uv,
    Pip,
    Go,
    Cargo,
}

/// The first file that is there decides.
const SIGNS: [(&str, Toolchain); 8] = [
    ("pnpm-lock.yaml", Toolchain::Pnpm),
    ("yarn.lock", Toolchain::Yarn),
    ("package.json", Toolchain::Npm),
    ("uv.lock", Toolchain::Uv),
    ("requirements.txt", Toolchain::Pip),
    ("pyproject.toml", Toolchain::Uv),
    ("go.mod", Toolchain::Go),
    ("Cargo.toml", Toolchain::Cargo),
];

pub struct Project {
    pub folder: String,
}

impl Toolchain {
    /// Whether this is how a server of this toolchain is usually started.
    fn runs(self, program: &str) -> bool {
        let name = program.rsplit('/').next().unwrap_or(program);
        match self {
            Self::Npm | Self::Pnpm | Self::Yarn => {
                ["node", "npx", "npm", "pnpm", "yarn"].contains(&name)
            }
            Self::Uv | Self::Pip => {
                name.starts_with("python") || name.starts_with("uv") || program.contains("venv/")
            }
            Self::Go => name == "go",
            Self::Cargo => name == "cargo" || program.contains("target/"),
        }
    }
}

impl Project {
    pub fn at(folder: &str) -> Self {
        Self {
            folder: folder.trim_end_matches('/').to_owned(),
        }
    }

    fn path(&self, file: &str) -> PathBuf {
        PathBuf::from(&self.folder).join(file)
    }

    pub fn has(&self, file: &str) -> bool {
        self.path(file).exists()
    }

    /// Whether a job's checkout will have this file, here or at the top.
    pub fn commits(&self, file: &str) -> bool {
        [self.path(file), file.into()]
            .iter()
            .any(|path| path.exists() && !git::ignores(&path.to_string_lossy()))
    }

    /// Where the top has no project, the nearest one around a file that the command names.
    pub fn or_that_of(self, command: &[String]) -> Self {
        if self.folder != "." || self.toolchain("").is_some() {
            return self;
        }
        let files = command
            .iter()
            .map(|word| Path::new(word.trim_start_matches("./")))
            .filter(|path| path.is_relative() && path.exists());
        let mut around = files
            .flat_map(Path::ancestors)
            .filter(|folder| folder.is_dir())
            .map(|folder| Self::at(&folder.to_string_lossy()));
        around
            .find(|project| project.toolchain("").is_some())
            .unwrap_or(self)
    }

    /// In a project of several languages, the server's program chooses.
    pub fn toolchain(&self, program: &str) -> Option<Toolchain> {
        // A workspace keeps its one lock file at the top.
        let is_there =
            |file: &str| self.has(file) || (file.contains("lock") && PathBuf::from(file).exists());
        let found: Vec<_> = SIGNS
            .into_iter()
            .filter(|(file, _)| is_there(file))
            .map(|(_, toolchain)| toolchain)
            .collect();
        let compiled = found.iter().find(|toolchain| {
            program.contains('/') && matches!(toolchain, Toolchain::Go | Toolchain::Cargo)
        });
        found
            .iter()
            .find(|toolchain| toolchain.runs(program))
            .or(compiled)
            .or(found.first())
            .copied()
    }

    /// How the project's own files say that it is started.
    pub fn likely_command(&self) -> Option<Vec<String>> {
        let read = |file| files::read_config(&self.path(file)).ok();
        let words = match self.toolchain("")? {
            Toolchain::Npm | Toolchain::Pnpm | Toolchain::Yarn => {
                let package: serde_json::Value =
                    serde_json::from_str(&read("package.json")?).ok()?;
                let first_bin = package["bin"]
                    .as_object()
                    .and_then(|bins| bins.values().next());
                vec![
                    "node".to_owned(),
                    first_bin
                        .unwrap_or(&package["bin"])
                        .as_str()
                        .or(package["main"].as_str())?
                        .to_owned(),
                ]
            }
            Toolchain::Uv => {
                let manifest: toml::Table = read("pyproject.toml")?.parse().ok()?;
                vec![
                    "uv".to_owned(),
                    "run".to_owned(),
                    manifest
                        .get("project")?
                        .get("scripts")?
                        .as_table()?
                        .keys()
                        .next()?
                        .clone(),
                ]
            }
            Toolchain::Pip => return None,
            Toolchain::Go => ["go", "run", "."].map(str::to_owned).into(),
            Toolchain::Cargo => ["cargo", "run", "--quiet"].map(str::to_owned).into(),
        };
        Some(words)
    }
}
