//! Servers in Node packages, alone or in a workspace of npm, pnpm, yarn or bun.

use indexmap::IndexSet;
use serde_json::Value;
use wildmatch::WildMatch;

use super::evidence::{ServerProgram, chooses_a_mode, server_among};
use super::project::{Project, Rank, ServerCandidate, WorkflowStep, words};
use super::tree::{self, Tree, join, keys, strings};
use super::yaml_text::scalar;
use super::{own_ci, versions};

const MANIFEST: &str = "package.json";
const LIBRARIES: [&str; 11] = [
    "@modelcontextprotocol/sdk",
    "@modelcontextprotocol/server",
    "@mastra/mcp",
    "@rekog/mcp-nest",
    "agents",
    "fastmcp",
    "mcp-framework",
    "mcp-handler",
    "mcp-lite",
    "tmcp",
    "xmcp",
];
/// Of a Cloudflare Worker.
const WORKER_CONFIGS: [&str; 3] = ["wrangler.toml", "wrangler.json", "wrangler.jsonc"];
const START_SCRIPTS: [&str; 5] = ["start:stdio", "stdio", "mcp", "start", "dev"];
/// For a package whose manifest names no program.
const USUAL_ENTRIES: [&str; 6] = [
    "src/index.ts",
    "src/server.ts",
    "src/index.js",
    "index.ts",
    "index.js",
    "server.js",
];
const RUNTIMES: [&str; 4] = ["node", "tsx", "ts-node", "bun"];

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum NodeManager {
    Npm,
    Pnpm,
    Yarn,
    Bun,
}

const LOCK_FILES: [(&str, NodeManager); 5] = [
    ("bun.lock", NodeManager::Bun),
    ("bun.lockb", NodeManager::Bun),
    ("pnpm-lock.yaml", NodeManager::Pnpm),
    ("yarn.lock", NodeManager::Yarn),
    ("package-lock.json", NodeManager::Npm),
];

/// The folder in which packages are installed, which may hold only one.
struct Workspace<'a> {
    tree: &'a Tree,
    root: String,
    manager: NodeManager,
    /// Of the manager.
    version: String,
    is_locked: bool,
}

fn dependencies(package: &Value) -> impl Iterator<Item = &str> {
    ["dependencies", "devDependencies", "peerDependencies"]
        .into_iter()
        .flat_map(|kind| keys(&package[kind]))
}

fn has_member(tree: &Tree, root: &str, folder: &str) -> bool {
    let package = tree.data(root, MANIFEST);
    let pnpm = tree.data(root, "pnpm-workspace.yaml");
    let mut globs = [
        &package["workspaces"],
        &package["workspaces"]["packages"],
        &pnpm["packages"],
    ]
    .into_iter()
    .flat_map(strings);
    globs.any(|glob| WildMatch::new(&join(root, &glob.replace("**/*", "*"))).matches(folder))
}

impl<'a> Workspace<'a> {
    fn around(tree: &'a Tree, folder: &str) -> Self {
        let root = tree::upwards(folder)
            .into_iter()
            .skip(1)
            .find(|root| has_member(tree, root, folder))
            .unwrap_or_else(|| folder.to_owned());
        let package = tree.data(&root, MANIFEST);
        let declared = package["packageManager"]
            .as_str()
            .and_then(|text| text.split('+').next()?.split_once('@'));
        let locks: Vec<_> = LOCK_FILES
            .into_iter()
            .filter(|(file, _)| tree.has(&root, file))
            .map(|(_, manager)| manager)
            .collect();
        let named = LOCK_FILES
            .into_iter()
            .map(|(_, manager)| manager)
            .find(|manager| declared.is_some_and(|(name, _)| name == manager.to_string()));
        let by_workspace_file = tree
            .has(&root, "pnpm-workspace.yaml")
            .then_some(NodeManager::Pnpm);
        // With several lock files, prefer npm's, since npm comes with Node.
        let by_lock = locks
            .iter()
            .copied()
            .find(|manager| *manager == NodeManager::Npm)
            .or(locks.first().copied());
        let manager = named
            .or(by_workspace_file)
            .or(by_lock)
            .unwrap_or(NodeManager::Npm);
        let version = declared.map_or_else(
            || version_by_its_files(tree, manager, &root),
            |(_, version)| version.to_owned(),
        );
        Self {
            tree,
            is_locked: locks.contains(&manager),
            root,
            manager,
            version,
        }
    }

    fn is_modern_yarn(&self) -> bool {
        self.manager == NodeManager::Yarn && !self.version.starts_with('1')
    }

    /// The words that start the manager. One that is not installed here is fetched.
    fn program(&self) -> String {
        let manager = self.manager.to_string();
        if self.manager == NodeManager::Npm || self.tree.machine.has_program(&manager) {
            manager
        } else if self.is_modern_yarn() {
            "npx --yes corepack yarn".to_owned()
        } else {
            format!("npx --yes {manager}@{}", self.version)
        }
    }

    /// The commands to try: that of the project's own CI, one that keeps to the lock file, and one
    /// that does not.
    fn installs(&self) -> Vec<WorkflowStep> {
        let (frozen, free) = match self.manager {
            NodeManager::Npm => ("ci", "install"),
            // In CI these two keep to the lock file unless they are told not to.
            NodeManager::Yarn if self.is_modern_yarn() => {
                ("install --immutable", "install --no-immutable")
            }
            NodeManager::Pnpm => ("install --frozen-lockfile", "install --no-frozen-lockfile"),
            NodeManager::Yarn | NodeManager::Bun => ("install --frozen-lockfile", "install"),
        };
        let mut all = IndexSet::new();
        let in_own_ci = own_ci::install_arguments(self.tree, &self.manager.to_string(), &self.root);
        // In CI their plain `install` is frozen, so skip it and try the explicit form below.
        let means_frozen = |arguments: &String| {
            free != "install" && ["install", "i"].contains(&arguments.as_str())
        };
        all.extend(in_own_ci.filter(|arguments| !means_frozen(arguments)));
        if self.is_locked {
            all.extend([frozen, free].map(str::to_owned));
        } else {
            all.insert("install".to_owned());
        }
        if self.manager == NodeManager::Npm {
            all.insert("install --legacy-peer-deps".to_owned());
        }
        let step =
            |arguments| WorkflowStep::new(&self.root, format!("{} {arguments}", self.program()));
        all.iter().map(step).collect()
    }

    fn manager_setup(&self) -> Option<String> {
        let Self {
            manager, version, ..
        } = self;
        match manager {
            NodeManager::Npm => None,
            NodeManager::Bun => Some(format!(
                "uses: oven-sh/setup-bun@v2\nwith:\n  bun-version: {}",
                scalar(version)
            )),
            NodeManager::Yarn if self.is_modern_yarn() => {
                Some("run: npm install --global corepack".to_owned())
            }
            NodeManager::Pnpm | NodeManager::Yarn => {
                Some(format!("run: npm install --global {manager}@{version}"))
            }
        }
    }

    /// Adds the members that the package depends on, each after its own, and then the package.
    fn add_in_order(
        &self,
        folder: &str,
        members: &[(String, Value)],
        seen: &mut IndexSet<String>,
        order: &mut Vec<String>,
    ) {
        if !seen.insert(folder.to_owned()) {
            return;
        }
        for dependency in dependencies(&self.tree.data(folder, MANIFEST)) {
            if let Some((member, _)) = members.iter().find(|(_, name)| name == dependency) {
                self.add_in_order(member, members, seen, order);
            }
        }
        order.push(folder.to_owned());
    }

    fn build(&self, folder: &str) -> Vec<WorkflowStep> {
        let folders = self
            .tree
            .folders_with(&self.root, MANIFEST)
            .into_iter()
            .filter(|folder| has_member(self.tree, &self.root, folder));
        let members: Vec<_> = folders
            .map(|folder| {
                (
                    folder.clone(),
                    self.tree.data(&folder, MANIFEST)["name"].take(),
                )
            })
            .collect();
        let mut order = Vec::new();
        self.add_in_order(folder, &members, &mut IndexSet::new(), &mut order);
        order.retain(|folder| builds_something(self.tree, folder));
        if order.is_empty() && builds_something(self.tree, &self.root) {
            order.push(self.root.clone());
        }
        order
            .iter()
            .map(|folder| WorkflowStep::new(folder, format!("{} run build", self.program())))
            .collect()
    }

    fn project(&self, folder: &str) -> Project {
        let (version, is_the_containers) = versions::node(self.tree, folder);
        // `setup-node` caches for a package that names npm as its manager, and fails without a lock file at the top.
        let cache = if self.is_locked && self.root == "." {
            ""
        } else {
            "\n  package-manager-cache: false"
        };
        let mut setup = vec![format!(
            "uses: actions/setup-node@v6\nwith:\n  {version}{cache}"
        )];
        let mut installs = self.installs();
        setup.extend(self.manager_setup());
        let has_dependencies = [folder, &self.root].iter().any(|folder| {
            dependencies(&self.tree.data(folder, MANIFEST))
                .next()
                .is_some()
        });
        Project {
            setup,
            install: vec![installs.remove(0)],
            other_installs: installs,
            build: self.build(folder),
            is_installed: !has_dependencies
                || ["node_modules", ".pnp.cjs"]
                    .iter()
                    .any(|sign| self.tree.exists(&self.root, sign)),
            needs_the_runner: !is_the_containers,
            ..Project::default()
        }
    }

    /// The command that runs a file of the package.
    fn running(&self, folder: &str, file: &str) -> Vec<String> {
        let is_typescript = file.ends_with(".ts") || file.ends_with(".mts");
        let asks_for_bun = self
            .tree
            .text(folder, file)
            .lines()
            .next()
            .is_some_and(|line| line.starts_with("#!") && line.contains("bun"));
        let runtime = match self.manager {
            NodeManager::Bun if is_typescript || asks_for_bun => self.program(),
            _ if is_typescript => "npx --yes tsx".to_owned(),
            // Its packages may be in archives, which only yarn lets Node read.
            NodeManager::Yarn if self.is_modern_yarn() => format!("{} node", self.program()),
            _ => "node".to_owned(),
        };
        [words(&runtime), vec![join(".", file)]].concat()
    }

    /// A manifest may still name `src/index.js` after that became TypeScript, which is built elsewhere.
    fn built_from(&self, folder: &str, file: &str) -> String {
        let file = join(".", file);
        let source = file.strip_suffix(".js").map(|stem| format!("{stem}.ts"));
        let is_stale = !self.tree.has(folder, &file)
            && source.is_some_and(|source| self.tree.has(folder, &source));
        match self.tree.data(folder, "tsconfig.json")["compilerOptions"]["outDir"].as_str() {
            Some(built) if is_stale => join(built, file.trim_start_matches("src/")),
            _ => file,
        }
    }

    fn programs(&self, folder: &str, package: &Value) -> Vec<ServerProgram> {
        let program = |file: &str, order| ServerProgram {
            command: self.running(folder, file),
            file: join(".", file),
            names: Vec::new(),
            order,
        };
        let package_name = package["name"].as_str().unwrap_or_default();
        let unscoped = package_name.rsplit('/').next().unwrap_or_default();
        let named = keys(&package["bin"]).map(|name| (name, &package["bin"][name]));
        let binaries: Vec<_> = (named.chain([(unscoped, &package["bin"])]))
            .filter_map(|(name, file)| Some((name, file.as_str()?)))
            .collect();
        let has_only_one = binaries.iter().all(|(_, file)| *file == binaries[0].1);
        let mut programs = Vec::new();
        for (name, file) in binaries {
            let mut binary = program(&self.built_from(folder, file), 0);
            binary.names.push(name.to_owned());
            // This is the one that `npx PACKAGE` runs.
            if has_only_one || name == unscoped {
                binary.names.push(package_name.to_owned());
            }
            programs.push(binary);
        }
        // Only the script's file is run, since the rest of a script can do anything.
        for name in START_SCRIPTS {
            let script = words(package["scripts"][name].as_str().unwrap_or_default());
            let mut rest = script
                .iter()
                .skip_while(|word| !RUNTIMES.contains(&word.as_str()));
            if let Some(file) = rest.find(|word| word.ends_with("js") || word.ends_with(".ts")) {
                let mut started = program(file, 1);
                started
                    .command
                    .extend(rest.take_while(|word| chooses_a_mode(word)).cloned());
                started.command.pop_if(|last| last == "--transport");
                programs.push(started);
            }
        }
        for config in WORKER_CONFIGS {
            if let Some(file) = self.tree.data(folder, config)["main"].as_str() {
                let command = words("npx --yes wrangler dev");
                programs.insert(
                    0,
                    ServerProgram {
                        command,
                        ..program(file, 0)
                    },
                );
            }
        }
        let main = package["main"]
            .as_str()
            .filter(|file| !file.ends_with(".py"));
        programs.extend(main.map(|file| program(file, 2)));
        if programs.is_empty() {
            let present = USUAL_ENTRIES
                .into_iter()
                .filter(|file| self.tree.has(folder, file));
            programs.extend(present.map(|file| program(file, 2)));
        }
        programs
    }
}

/// A `build` script that only checks types leaves nothing that the server needs.
fn builds_something(tree: &Tree, folder: &str) -> bool {
    let package = tree.data(folder, MANIFEST);
    package["scripts"]["build"]
        .as_str()
        .is_some_and(|script| !script.contains("--noEmit") || script.contains('&'))
}

/// The version that wrote the lock file. From 10 on, pnpm runs only the build scripts that the
/// project allows, so it is chosen only for a project that has such settings.
fn version_by_its_files(tree: &Tree, manager: NodeManager, root: &str) -> String {
    let version = match manager {
        NodeManager::Npm | NodeManager::Bun => "latest",
        NodeManager::Yarn if tree.text(root, ".yarnrc.yml").is_empty() => "1",
        NodeManager::Yarn => "4",
        NodeManager::Pnpm => {
            let workspace = tree.data(root, "pnpm-workspace.yaml");
            let has_settings =
                keys(&workspace).any(|key| !["packages", "catalog", "catalogs"].contains(&key));
            let allows_builds = tree.data(root, MANIFEST)["pnpm"]
                .get("onlyBuiltDependencies")
                .is_some();
            let lock = tree.text(root, "pnpm-lock.yaml");
            match lock.chars().find(char::is_ascii_digit) {
                Some('5') => "7",
                Some('6') => "8",
                _ if has_settings || allows_builds => "10",
                _ => "9",
            }
        }
    };
    version.to_owned()
}

pub fn project(tree: &Tree, folder: &str) -> Option<Project> {
    tree.has(folder, MANIFEST)
        .then(|| Workspace::around(tree, folder).project(folder))
}

/// `declared` are the names of the packages that a `server.json` lists.
pub fn candidates(tree: &Tree, declared: &[String]) -> Vec<ServerCandidate> {
    let mut candidates = Vec::new();
    for folder in tree.folders_with(tree.root(), MANIFEST) {
        let package = tree.data(&folder, MANIFEST);
        let name = package["name"].as_str();
        let uses_a_library = dependencies(&package).any(|name| LIBRARIES.contains(&name));
        let is_named_so = name.is_some_and(|name| {
            name.rsplit('/')
                .next()
                .is_some_and(|own| own.contains("mcp"))
        });
        let is_declared = name.is_some_and(|name| declared.iter().any(|declared| declared == name));
        let has_a_program = package.get("bin").is_some();
        let rank = if is_declared
            || (has_a_program && (uses_a_library || package.get("mcpName").is_some()))
        {
            Rank::Sure
        } else if uses_a_library || (has_a_program && is_named_so) {
            Rank::Likely
        } else if folder == tree.root() {
            Rank::Possible
        } else {
            continue;
        };
        // A workspace's own package often starts one of its members, which is found by itself.
        let is_a_workspace = package.get("workspaces").is_some()
            || tree
                .data(&folder, "pnpm-workspace.yaml")
                .get("packages")
                .is_some();
        let workspace = Workspace::around(tree, &folder);
        let declared_name = name.filter(|_| is_declared || package.get("mcpName").is_some());
        let programs = workspace.programs(&folder, &package);
        let Some(command) = server_among(tree, &folder, &programs, declared_name) else {
            continue;
        };
        candidates.push(ServerCandidate {
            rank: if is_a_workspace && !has_a_program {
                Rank::Possible
            } else {
                rank
            },
            name: name.map(str::to_owned),
            project: Some(workspace.project(&folder)),
            command,
            folder,
        });
    }
    candidates
}
