//! The workflow that `init` writes.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use serde_json::Value;
use yamlpath::{Route, route};

use super::Setup;
use super::project::WorkflowStep;
use super::tree::{items, keys};
use super::yaml_text::{YamlText, scalar};

/// What the action's container can start. Anything else needs the runner's own programs.
const IN_THE_CONTAINER: [&str; 6] = ["node", "npx", "npm", "uv", "uvx", "sh"];

pub struct Workflow<'a> {
    pub servers: &'a [Setup],
    /// The action's repository.
    pub home: &'a str,
    pub branch: &'a str,
    pub publish_branch: &'a str,
    pub has_a_merge_queue: bool,
    /// Older versions of GitHub Enterprise Server refuse YAML anchors.
    pub takes_anchors: bool,
}

/// The program of a server for which the workflow has no steps, although it needs some.
pub fn unprepared_program(server: &Setup) -> Option<String> {
    let program = server.programs.last()?.clone();
    let fetches_itself = ["npx", "uvx", "docker"].contains(&program.as_str());
    // GitHub's runners have these two, so a `build` that the user gave is all that they need.
    let is_ready = ["java", "dotnet"].contains(&program.as_str()) && server.given.build.is_some();
    (server.found.project.is_none() && !fetches_itself && !is_ready).then_some(program)
}

fn run(WorkflowStep { folder, command }: &WorkflowStep) -> String {
    let place = if folder == "." {
        String::new()
    } else {
        format!("\nworking-directory: {}", scalar(folder))
    };
    format!("run: {}{place}", scalar(command))
}

fn secret_line(name: &str) -> String {
    format!("{name}: ${{{{ secrets.{name} }}}}")
}

/// `v1` follows the full releases, so a pre-release names its own tag.
fn tag() -> String {
    match env!("CARGO_PKG_VERSION_PRE") {
        "" => "v1".to_owned(),
        _ => format!("v{}", env!("CARGO_PKG_VERSION")),
    }
}

fn with_secrets(names: &[String]) -> String {
    let lines: IndexSet<_> = names
        .iter()
        .map(|name| format!("\n  {}", secret_line(name)))
        .collect();
    if lines.is_empty() {
        String::new()
    } else {
        format!("\nenv:{}", String::from_iter(lines))
    }
}

fn as_lines(step: &str, indentation: &str) -> String {
    let dash = if step.starts_with('#') { "" } else { "- " };
    format!(
        "{indentation}{dash}{}\n",
        step.replace('\n', &format!("\n{indentation}  "))
    )
}

impl Workflow<'_> {
    fn needs_the_runner(&self) -> bool {
        self.servers.iter().any(|server| {
            let is_missing = |program: &String| !IN_THE_CONTAINER.contains(&program.as_str());
            server.programs.iter().any(is_missing)
                || server
                    .found
                    .project
                    .as_ref()
                    .is_some_and(|project| project.needs_the_runner)
        })
    }

    fn steps(&self, on_the_runner: bool) -> IndexSet<String> {
        let mut steps = IndexSet::new();
        for server in self.servers {
            let project = server.found.project.clone().unwrap_or_default();
            steps.extend(project.setup);
            if on_the_runner {
                steps.extend(project.setup_on_the_runner);
            }
            if let Some(program) = unprepared_program(server) {
                steps.insert(format!(
                    "# Missing: the steps that install {program:?} and build the server."
                ));
            }
            // What the user gave stands in place of what was found.
            let folder = &server.found.launch.working_directory;
            let given = server.given_scripts();
            for (setting, found) in [("install", &project.install), ("build", &project.build)] {
                match given.get(setting) {
                    Some(script) => {
                        _ = steps.insert(
                            run(&WorkflowStep::new(folder, &script.text))
                                + &with_secrets(&script.secrets),
                        )
                    }
                    None => steps.extend(found.iter().map(run)),
                }
            }
            if on_the_runner {
                steps.extend(project.on_the_runner.iter().map(run));
            }
        }
        steps
    }

    /// The repository secrets that the servers need.
    fn secrets(&self) -> IndexSet<&str> {
        let variables = self.servers.iter().flat_map(|server| &server.variables);
        let needed = variables.filter(|variable| variable.is_needed);
        needed.map(|variable| variable.source.as_str()).collect()
    }

    pub fn text(&self) -> String {
        let on_the_runner = self.needs_the_runner();
        let mut steps: String = self
            .steps(on_the_runner)
            .iter()
            .map(|step| as_lines(step, "      "))
            .collect();
        if on_the_runner {
            steps += "      # This form of the action runs outside a container, so the server can use what was set up above.\n";
        }
        let secrets: Vec<_> = self
            .secrets()
            .iter()
            .map(|name| format!("          {}\n", secret_line(name)))
            .collect();
        let secrets = if secrets.is_empty() {
            String::new()
        } else {
            format!("        env:\n{}", String::from_iter(secrets))
        };
        let mut text = include_str!("workflow.yml")
            .replace("DEFAULT_BRANCH", &scalar(self.branch))
            .replace("PUBLISH_BRANCH", self.publish_branch)
            .replace(
                "THE_ACTION",
                &format!(
                    "{}{}@{}",
                    self.home,
                    if on_the_runner { "/runner" } else { "" },
                    tag()
                ),
            )
            .replace("        # SECRETS\n", &secrets);
        if self.has_a_merge_queue {
            text = text
                .replace(
                    "  workflow_dispatch:",
                    "  merge_group:\n  workflow_dispatch:",
                )
                .replace(
                    "== 'pull_request'",
                    "== 'pull_request' || github.event_name == 'merge_group'",
                )
                .replace(
                    "!= 'pull_request'",
                    "!= 'pull_request' && github.event_name != 'merge_group'",
                );
        }
        text = text.replace("      # BUILD_STEPS\n", &steps);
        if !self.takes_anchors
            && let Some((_, from_the_steps)) = text.split_once(" &steps")
            && let Some((all_steps, _)) = from_the_steps.split_once("\n\n  publish:")
        {
            return text.replace(" &steps", "").replace(" *steps", all_steps);
        }
        text
    }

    /// A workflow that exists, with the steps that it lacks put before each use of the action.
    /// `None` if it does not use the action.
    pub fn added_to(&self, existing: &str) -> Option<String> {
        let yaml = YamlText::new(existing)?;
        let name = self.home.rsplit('/').next().unwrap_or_default();
        // By where they start. Jobs can share their steps through an anchor, which is edited once.
        let mut edits = BTreeMap::new();
        for (job, settings) in yaml.value["jobs"].as_object()? {
            let steps: Vec<_> = items(&settings["steps"]).collect();
            for (index, step) in steps.iter().enumerate() {
                let Some(action) = step["uses"].as_str().filter(|action| action.contains(name))
                else {
                    continue;
                };

                let route = route!("jobs", job.as_str(), "steps", index);
                let was_on_the_runner = action.contains("/runner@");
                if !was_on_the_runner && self.needs_the_runner() {
                    let span = yaml.span_of_value(&route.with_key("uses"))?;
                    let on_the_runner = existing[span.clone()].replacen('@', "/runner@", 1);
                    edits.insert(span.start, (span, on_the_runner));
                }
                let (start, indentation) = yaml.start_of_item(&route)?;
                let mut missing = self.secrets();
                missing.retain(|name| step["env"].get(name).is_none());
                if !missing.is_empty() {
                    let (at, lines) = secrets_for(&yaml, &route, step, &missing)?;
                    edits.insert(at, (at..at, lines));
                }
                let mut lines = String::new();
                for step in self.steps(was_on_the_runner || self.needs_the_runner()) {
                    let is_a_known_comment = step.starts_with('#') && existing.contains(&step);
                    if !is_a_known_comment && !is_among(&step, &steps) {
                        lines += &as_lines(&step, indentation);
                    }
                }
                edits.insert(start, (start..start, yaml.with_its_line_ends(&lines)));
            }
        }
        let mut edited = existing.to_owned();
        for (span, text) in edits.values().rev() {
            edited.replace_range(span.clone(), text);
        }
        (!edits.is_empty()).then_some(edited)
    }
}

/// Where to put the lines that hand these secrets to a step, and those lines. They go before a key
/// that is there, whose indentation they take.
fn secrets_for(
    yaml: &YamlText,
    route: &Route,
    step: &Value,
    names: &IndexSet<&str>,
) -> Option<(usize, String)> {
    let first_variable = keys(&step["env"]).next();
    let next_key = match first_variable {
        Some(name) => route.with_key("env").with_key(name),
        None => route.with_key(keys(step).last()?),
    };
    let (at, column) = yaml.place_of_key(&next_key)?;
    let new_line = format!("\n{}", " ".repeat(column));
    let lines = names.iter().map(|name| secret_line(name));
    let text: String = match first_variable {
        Some(_) => lines.map(|line| line + &new_line).collect(),
        None => format!(
            "env:{}{new_line}",
            String::from_iter(lines.map(|line| format!("{new_line}  {line}")))
        ),
    };
    Some((at, yaml.with_its_line_ends(&text)))
}

/// Whether one of a job's steps does the same in the same folder, whatever else it says.
fn is_among(step: &str, steps: &[&Value]) -> bool {
    let step: Value = serde_yaml::from_str(step).unwrap_or_default();
    let is_the_same = |other: &&Value| {
        ["run", "uses", "working-directory"]
            .iter()
            .all(|key| step[key] == other[key])
    };
    !step.is_null() && steps.iter().any(is_the_same)
}
