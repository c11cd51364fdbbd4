//! The workflow that `init` writes.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use serde_json::Value;
use yamlpath::route;

use super::Setup;
use super::config::scalar;
use super::project::Step;
use super::tree::items;
use crate::settings::yaml_text::YamlText;

/// What the action's container can start. Anything else needs the runner's own programs.
const IN_THE_CONTAINER: [&str; 6] = ["node", "npx", "npm", "uv", "uvx", "sh"];

pub struct Workflow<'a> {
    pub servers: &'a [Setup],
    /// The action's repository.
    pub home: &'a str,
    pub branch: &'a str,
    pub has_a_merge_queue: bool,
}

/// The program of a server for which the workflow has no steps, although it needs some.
pub fn unprepared_program(server: &Setup) -> Option<String> {
    let program = server.programs.last()?.clone();
    let fetches_itself = ["npx", "uvx", "docker"].contains(&program.as_str());
    (server.found.project.is_none() && !fetches_itself).then_some(program)
}

fn run(Step { folder, command }: &Step) -> String {
    let place = if folder == "." {
        String::new()
    } else {
        format!("\nworking-directory: {}", scalar(folder))
    };
    format!("run: {}{place}", scalar(command))
}

fn with_secrets(names: &[String]) -> String {
    let lines: IndexSet<_> = names
        .iter()
        .map(|name| format!("\n  {name}: ${{{{ secrets.{name} }}}}"))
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
                            run(&Step::new(folder, &script.text)) + &with_secrets(&script.secrets),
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
        let needed = self
            .servers
            .iter()
            .flat_map(|server| &server.variables)
            .filter(|variable| variable.is_needed);
        let secrets: IndexSet<_> = needed
            .map(|variable| format!("          {0}: ${{{{ secrets.{0} }}}}\n", variable.source))
            .collect();
        let secrets = if secrets.is_empty() {
            String::new()
        } else {
            format!("        env:\n{}", String::from_iter(secrets))
        };
        let mut text = include_str!("workflow.yml")
            .replace("DEFAULT_BRANCH", &scalar(self.branch))
            .replace(
                "THE_ACTION",
                &format!(
                    "{}{}@v1",
                    self.home,
                    if on_the_runner { "/runner" } else { "" }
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
        text.replace("      # BUILD_STEPS\n", &steps)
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
