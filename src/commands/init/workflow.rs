//! The workflow that `init` writes.

use super::config::scalar;
use super::project::{Project, Toolchain};
use super::variables::Variable;
use crate::settings::ServerSettings;

/// What the action's container can start. Anything else needs the runner's own programs.
const IN_THE_CONTAINER: [&str; 6] = ["node", "npx", "npm", "uv", "uvx", "sh"];

pub struct Workflow<'a> {
    pub project: &'a Project,
    pub settings: &'a ServerSettings,
    /// The action's repository.
    pub home: &'a str,
    pub branch: &'a str,
    pub variables: &'a [Variable],
}

impl Workflow<'_> {
    pub fn lacks_a_build(&self) -> bool {
        self.settings.command.first().is_some_and(|program| {
            !["npx", "uvx"].contains(&program.as_str()) && self.project.toolchain(program).is_none()
        })
    }

    pub fn text(&self) -> String {
        let program = self.settings.command.first().map(String::as_str);
        let in_container = program.is_none_or(|program| IN_THE_CONTAINER.contains(&program));
        let toolchain = program.and_then(|program| self.project.toolchain(program));
        let steps = toolchain
            .map(|toolchain| self.build_steps(toolchain, in_container))
            .unwrap_or_default();
        let secrets: String = self
            .variables
            .iter()
            .filter(|variable| variable.is_needed)
            .map(|Variable { source, .. }| {
                format!("          {source}: ${{{{ secrets.{source} }}}}\n")
            })
            .collect();
        include_str!("workflow.yml")
            .replace("DEFAULT_BRANCH", &scalar(self.branch))
            .replace(
                "      # BUILD_STEPS\n",
                &steps
                    .iter()
                    .map(|step| format!("      - {}\n", step.replace('\n', "\n        ")))
                    .collect::<String>(),
            )
            .replace(
                "THE_ACTION",
                &format!(
                    "{}{}@v1",
                    self.home,
                    if in_container { "" } else { "/runner" }
                ),
            )
            .replace(
                "        # SECRETS\n",
                &if secrets.is_empty() {
                    secrets
                } else {
                    format!("        env:\n{secrets}")
                },
            )
    }

    fn build_steps(&self, toolchain: Toolchain, in_container: bool) -> Vec<String> {
        let folder = &self.project.folder;
        let run = |command: &str| {
            format!(
                "run: {}{}",
                scalar(command),
                if folder == "." {
                    String::new()
                } else {
                    format!("\nworking-directory: {}", scalar(folder))
                }
            )
        };
        // The same major version as in the action's image, so that native modules load there.
        let node = || "uses: actions/setup-node@v6\nwith:\n  node-version: 24".to_owned();
        let words = &self.settings.command;
        match toolchain {
            Toolchain::Npm => {
                let is_locked = self.project.commits("package-lock.json");
                vec![
                    node(),
                    run(if is_locked { "npm ci" } else { "npm install" }),
                    run("npm run build --if-present"),
                ]
            }
            Toolchain::Pnpm => vec![
                node(),
                run("corepack enable"),
                run("pnpm install --frozen-lockfile"),
                run("pnpm run --if-present build"),
            ],
            Toolchain::Yarn => {
                vec![
                    node(),
                    run("corepack enable"),
                    run("yarn install"),
                    run("npm run build --if-present"),
                ]
            }
            // In the container, `uv run` builds its own environment, so no step is needed.
            Toolchain::Uv if in_container => Vec::new(),
            Toolchain::Uv => vec![
                "uses: astral-sh/setup-uv@v7".to_owned(),
                run("uv sync"),
                run(r#"echo "$PWD/.venv/bin" >> "$GITHUB_PATH""#),
            ],
            Toolchain::Pip if in_container => Vec::new(),
            Toolchain::Pip => {
                let environment = words
                    .first()
                    .and_then(|program| program.split_once("/bin/"))
                    .map_or(".venv", |(environment, _)| environment);
                let install = format!(
                    r#"python -m venv {environment} && {environment}/bin/pip install -r requirements.txt && echo "$PWD/{environment}/bin" >> "$GITHUB_PATH""#
                );
                vec![
                    "uses: actions/setup-python@v6\nwith:\n  python-version: '3.13'".to_owned(),
                    run(&install),
                ]
            }
            Toolchain::Go => {
                let binary = words
                    .first()
                    .filter(|program| program.contains('/'))
                    .map(|program| program.trim_start_matches("./"));
                let binary =
                    binary.map(|path| path.strip_prefix(&format!("{folder}/")).unwrap_or(path));
                let package = |binary: &str| {
                    Some(format!("./cmd/{}", binary.rsplit('/').next()?))
                        .filter(|package| self.project.has(package))
                };
                let build = binary.map_or("go build ./...".to_owned(), |binary| {
                    shell_words::join([
                        "go",
                        "build",
                        "-o",
                        binary,
                        &package(binary).unwrap_or(".".to_owned()),
                    ])
                });
                vec![
                    format!(
                        "uses: actions/setup-go@v6\nwith:\n  go-version-file: {}",
                        scalar(format!("{folder}/go.mod").trim_start_matches("./"))
                    ),
                    run(&build),
                ]
            }
            Toolchain::Cargo => {
                vec![run(
                    if words
                        .iter()
                        .any(|word| word == "--release" || word.contains("release/"))
                    {
                        "cargo build --release"
                    } else {
                        "cargo build"
                    },
                )]
            }
        }
    }
}
