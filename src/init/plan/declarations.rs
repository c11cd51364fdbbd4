//! What a repository says of its server: in the MCP registry's `server.json`, in a bundle's
//! `manifest.json`, in an example `.env` file, and in a README's config for a client.

use indexmap::IndexMap;
use serde_json::Value;

use super::evidence::{chooses_a_mode, configured_arguments, configured_variables};
use super::project::{Rank, ServerCandidate};
use super::tree::{self, Tree, items, join, keys, strings};

const EXAMPLE_FILES: [&str; 5] = [
    ".env.example",
    ".env.sample",
    ".env.template",
    "env.example",
    ".dev.vars.example",
];

#[derive(Default)]
pub struct Declarations {
    /// Each variable that is mentioned, with the value that is suggested for it.
    pub variables: IndexMap<String, Option<String>>,
    pub required_variables: Vec<String>,
    /// What a client passes to the server's program.
    pub arguments: Vec<String>,
    /// What a README's config sets and passes. The arguments hold its examples.
    pub configured_variables: Vec<String>,
    pub configured_arguments: Vec<String>,
}

fn registry_packages(tree: &Tree) -> Vec<Value> {
    let files = tree
        .folders_with(".", "server.json")
        .into_iter()
        .map(|folder| tree.data(&folder, "server.json"));
    files
        .flat_map(|file| items(&file["packages"]).cloned().collect::<Vec<_>>())
        .collect()
}

/// Earlier versions of `server.json` wrote their keys in snake case.
fn member<'a>(value: &'a Value, key: &str, earlier_key: &str) -> &'a Value {
    value.get(key).unwrap_or(&value[earlier_key])
}

fn identifier(package: &Value) -> Option<&str> {
    member(package, "identifier", "name").as_str()
}

pub fn package_names(tree: &Tree) -> Vec<String> {
    registry_packages(tree)
        .iter()
        .filter_map(identifier)
        .map(str::to_owned)
        .collect()
}

/// The names and values in a `.env` file. A line that cannot be read is passed over.
pub fn variables_in(tree: &Tree, folder: &str, file: &str) -> Vec<(String, String)> {
    // The parser would expand `$NAME` from our own environment, which may hold a secret. `$`
    // becomes `{}` because `suggest` rejects values with braces.
    let text = tree.text(folder, file).replace('$', "{}");
    text.lines()
        .flat_map(|line| dotenvy::from_read_iter(line.as_bytes()).flatten())
        .collect()
}

impl Declarations {
    pub fn read(tree: &Tree, candidate: &ServerCandidate) -> Self {
        let mut declared = Self::default();
        let packages = registry_packages(tree);
        let is_its_own = |package: &&Value| identifier(package) == candidate.name.as_deref();
        let at_the_top = packages.first().filter(|_| candidate.folder == ".");
        if let Some(package) = packages.iter().find(is_its_own).or(at_the_top) {
            declared.add_package(package);
        }
        for folder in tree::upwards(&candidate.folder) {
            for (name, value) in EXAMPLE_FILES
                .iter()
                .flat_map(|file| variables_in(tree, &folder, file))
            {
                declared.suggest(&name, Some(&value));
            }
            for name in keys(&tree.data(&folder, "manifest.json")["server"]["mcp_config"]["env"]) {
                declared.suggest(name, None);
            }
            for name in configured_variables(tree, &folder) {
                declared.suggest(&name, None);
                declared.configured_variables.push(name);
            }
        }
        declared.configured_arguments = configured_arguments(tree, candidate);
        declared
    }

    fn suggest(&mut self, name: &str, value: Option<&str>) {
        let known = self.variables.entry(name.to_owned()).or_default();
        if known.is_none() {
            *known = value
                .filter(|value| !value.is_empty() && !value.contains(['{', '<']))
                .map(str::to_owned);
        }
    }

    fn add_package(&mut self, package: &Value) {
        let value_of = |input: &Value| {
            [&input["value"], &input["default"], &input["choices"][0]]
                .into_iter()
                .find_map(Value::as_str)
                .map(str::to_owned)
        };
        let is_required = |input: &Value| *member(input, "isRequired", "is_required") == true;
        for variable in items(member(
            package,
            "environmentVariables",
            "environment_variables",
        )) {
            let Some(name) = variable["name"].as_str() else {
                continue;
            };
            self.suggest(name, value_of(variable).as_deref());
            if is_required(variable) {
                self.required_variables.push(name.to_owned());
            }
        }
        // Some packages declare their subcommand among the arguments of `uvx`.
        let for_the_runtime = items(&package["runtimeArguments"]).filter_map(value_of);
        self.arguments
            .extend(for_the_runtime.filter(|word| chooses_a_mode(word)));
        for argument in items(member(package, "packageArguments", "package_arguments")) {
            if is_required(argument) || argument.get("value").is_some() {
                self.arguments.extend(
                    argument["name"]
                        .as_str()
                        .filter(|_| argument["type"] == "named")
                        .map(str::to_owned),
                );
                // What a user has to fill in is most often a folder.
                self.arguments.push(
                    value_of(argument)
                        .filter(|value| !value.contains('{'))
                        .unwrap_or_else(|| ".".to_owned()),
                );
            }
        }
    }
}

/// The command of each bundle's manifest. Its project is left for the caller to find.
pub fn bundles(tree: &Tree) -> Vec<ServerCandidate> {
    let mut candidates = Vec::new();
    for home in tree.folders_with(tree.root(), "manifest.json") {
        let manifest = tree.data(&home, "manifest.json");
        let launch = &manifest["server"]["mcp_config"];
        let Some(program) = launch["command"].as_str() else {
            continue;
        };
        // A manifest in a folder of its own describes the package around it.
        let package = tree.nearest(
            &home,
            &[
                "package.json",
                "pyproject.toml",
                "requirements.txt",
                "go.mod",
                "Cargo.toml",
            ],
        );
        let entry = manifest["server"]["entry_point"]
            .as_str()
            .unwrap_or_default();
        let folder = match package {
            Some(file) if !tree.has(&home, entry) => join(&file, ".."),
            _ => home,
        };
        let filled = |word: &str| {
            let word = word.replace("${/}", "/").replace("${__dirname}/", "");
            crate::settings::environment::expand(&word, |reference| {
                let default = reference
                    .strip_prefix("user_config.")
                    .and_then(|key| manifest["user_config"][key]["default"].as_str());
                Some(
                    default
                        .filter(|text| !text.contains("${"))
                        .unwrap_or(".")
                        .to_owned(),
                )
            })
        };
        candidates.push(ServerCandidate {
            rank: Rank::Sure,
            name: manifest["name"].as_str().map(str::to_owned),
            folder,
            project: None,
            command: [program]
                .into_iter()
                .chain(strings(&launch["args"]))
                .map(filled)
                .collect(),
        });
    }
    candidates
}
