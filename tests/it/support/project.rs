//! A repository on the fake GitHub, and jobs that run the action on it as the runner does.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::{Value, json};

use super::github::{BOT, GitHub, JOB_TOKEN, Pull, REPOSITORY};
use super::{Folder, Ran, Runs, list_of};

pub const LABEL: &str = "mcp-cost: accept";
pub const HISTORY: &str = "results/weather/history.jsonl";

pub struct Project {
    pub github: GitHub,
}

#[derive(Clone, Copy)]
pub enum Merge {
    Commit,
    Squash,
    Rebase,
}

impl Project {
    /// Its `main` has this config, and has not been measured.
    pub fn with_config(config: &str) -> Self {
        let project = Self {
            github: GitHub::start(),
        };
        project.commit("main", &[(".mcp-cost.yml", config)]);
        project
    }

    /// Its server is the file `tools.json`, published at 1,000 tokens. It may grow by exactly 5%,
    /// unless `config` says otherwise.
    pub fn published(config: &str) -> Self {
        let threshold = if config.contains("threshold-") {
            ""
        } else {
            "threshold-percent: 5\n"
        };
        let project = Self::with_config(&format!("from: tools.json\n{threshold}{config}"));
        project.resize("main", 1000);
        project.push("main").run().exits(0);
        project
    }

    /// A branch that does not exist starts from `main`.
    pub fn commit(&self, branch: &str, files: &[(&str, &str)]) -> String {
        let mut state = self.github.state();
        if let Some(main) = state.branches.get("main").cloned() {
            state.branches.entry(branch.to_owned()).or_insert(main);
        }
        state.commit(branch, files)
    }

    pub fn resize(&self, branch: &str, tokens: usize) -> String {
        self.commit(branch, &[("tools.json", &list_of(tokens))])
    }

    /// A commit that leaves the server alone.
    pub fn touch(&self, branch: &str) -> String {
        self.commit(branch, &[("notes.txt", branch)])
    }

    pub fn open(&self, branch: &str, base: &str) -> u64 {
        let mut state = self.github.state();
        state.pulls.push(Pull {
            branch: branch.to_owned(),
            base: base.to_owned(),
            owner: "acme".to_owned(),
            ..Pull::default()
        });
        state.pulls.len() as u64
    }

    /// Opens a pull request that takes the server to this size.
    pub fn propose(&self, branch: &str, tokens: usize) -> u64 {
        self.resize(branch, tokens);
        self.open(branch, "main")
    }

    pub fn label(&self, number: u64, label: &str) {
        self.github.state().pulls[number as usize - 1]
            .labels
            .push(label.to_owned());
    }

    /// The tree of a pull request's merge, and the tips of its base and its head.
    fn merged(&self, number: u64) -> (String, String, String) {
        let mut state = self.github.state();
        let pull = &state.pulls[number as usize - 1];
        let base = state.branches[&pull.base].clone();
        let head = state.branches[&pull.branch].clone();
        let mut files = state.files(&base);
        let before = state.files(&state.merge_base(&base, &head).unwrap());
        files.extend(
            state
                .files(&head)
                .into_iter()
                .filter(|(path, content)| before.get(path) != Some(content)),
        );
        (state.add_tree(files), base, head)
    }

    pub fn merge(&self, number: u64, how: Merge) {
        let (tree, base, head) = self.merged(number);
        let mut state = self.github.state();
        let mut landed = vec![state.add_commit(
            tree.clone(),
            if let Merge::Commit = how {
                vec![base, head]
            } else {
                vec![base]
            },
            "Merge",
        )];
        if let Merge::Rebase = how {
            landed.push(state.add_commit(tree, landed.clone(), "Second"));
        }
        let branch = state.pulls[number as usize - 1].base.clone();
        state
            .branches
            .insert(branch, landed.last().unwrap().clone());
        state.pulls[number as usize - 1].landed = landed;
    }

    pub fn event(&self, name: &str, reference: &str, revision: &str, mut payload: Value) -> Job {
        let (commit, files) = {
            let state = self.github.state();
            (state.resolve(revision).unwrap(), state.files(revision))
        };
        if name != "schedule" {
            payload["repository"] = json!({"default_branch": "main", "private": false});
        }
        let new_name = self.github.state().new_names.last().cloned();
        let repository = new_name.unwrap_or(REPOSITORY.to_owned());
        let variables = [
            ("GITHUB_ACTIONS", "true"),
            ("GITHUB_EVENT_NAME", name),
            ("GITHUB_REF", reference),
            ("GITHUB_SHA", &commit),
            ("GITHUB_REPOSITORY", &repository),
            ("GITHUB_API_URL", &self.github.api_url()),
            ("GITHUB_SERVER_URL", "https://github.com"),
            ("INPUT_GITHUB-TOKEN", JOB_TOKEN),
            // The runner sets every declared input.
            ("INPUT_MAX-TOKENS", ""),
        ];
        Job {
            variables: variables
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
                .into(),
            payload,
            files,
        }
    }

    pub fn push(&self, branch: &str) -> Job {
        self.event("push", &format!("refs/heads/{branch}"), branch, json!({}))
    }

    pub fn pull_request(&self, number: u64) -> Job {
        let (tree, base, head) = self.merged(number);
        let test_merge = self
            .github
            .state()
            .add_commit(tree, vec![base, head], "Test merge");
        let payload = json!({"action": "synchronize", "number": number, "pull_request": self.github.state().pull_payload(number)});
        self.event(
            "pull_request",
            &format!("refs/pull/{number}/merge"),
            &test_merge,
            payload,
        )
    }

    pub fn published_file(&self, path: &str) -> Option<String> {
        self.github.state().files("mcp-cost").remove(path)
    }

    pub fn badge(&self) -> Option<String> {
        let badge: Value =
            serde_json::from_str(&self.published_file("badges/weather.json")?).unwrap();
        Some(badge["message"].as_str()?.to_owned())
    }

    pub fn history(&self) -> Vec<Value> {
        self.published_file(HISTORY)
            .unwrap_or_default()
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    pub fn published_commits(&self) -> usize {
        let state = self.github.state();
        state
            .branches
            .get("mcp-cost")
            .map_or(0, |head| state.ancestry(head).len())
    }

    pub fn comments(&self, number: u64) -> Vec<String> {
        let state = self.github.state();
        state
            .comments
            .iter()
            .filter(|comment| comment.number == number && comment.author.as_deref() == Some(BOT))
            .map(|comment| comment.body.clone())
            .collect()
    }

    /// Our one comment on a pull request.
    #[track_caller]
    pub fn comment(&self, number: u64) -> String {
        <[String; 1]>::try_from(self.comments(number))
            .unwrap()
            .concat()
    }

    /// The calls that `action` makes to GitHub, as `METHOD path`.
    pub fn calls_of(&self, action: impl FnOnce()) -> Vec<String> {
        let before = self.github.server.requests().len();
        action();
        self.github.server.requests()[before..]
            .iter()
            .map(|request| format!("{} {}", request.method, request.path))
            .collect()
    }
}

/// One run of the action. It can be run again, with the event as it was.
#[derive(Clone)]
pub struct Job {
    pub variables: BTreeMap<String, String>,
    pub payload: Value,
    pub files: super::github::Files,
}

pub struct Finished {
    pub ran: Ran,
    pub outputs: BTreeMap<String, String>,
    pub summary: String,
    pub workspace: Folder,
}

impl Job {
    pub fn input(self, name: &str, value: &str) -> Self {
        self.variable(&format!("INPUT_{}", name.to_uppercase()), value)
    }

    pub fn variable(mut self, name: &str, value: &str) -> Self {
        self.variables.insert(name.to_owned(), value.to_owned());
        self
    }

    pub fn run(&self) -> Finished {
        self.run_with(|workspace, temporary| self.command(workspace, temporary))
    }

    pub fn command(&self, workspace: &Folder, temporary: &Folder) -> Command {
        let mut action = workspace.mcp_cost("action");
        action
            .envs(&self.variables)
            .env("GITHUB_EVENT_PATH", temporary.path("event.json"));
        action
            .env("GITHUB_OUTPUT", temporary.path("output"))
            .env("GITHUB_STEP_SUMMARY", temporary.path("summary"));
        action
    }

    /// `start` gets the checkout and the runner's temporary folder.
    pub fn run_with(&self, start: impl FnOnce(&Folder, &Folder) -> Command) -> Finished {
        let workspace = Folder::new();
        let temporary = Folder::new();
        for (path, content) in self.files.iter() {
            workspace.write(path, content);
        }
        temporary
            .write("event.json", self.payload.to_string())
            .write("output", "")
            .write("summary", "");
        let ran = start(&workspace, &temporary).ran();
        let output = |line: &str| {
            line.split_once('=')
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
                .unwrap()
        };
        Finished {
            ran,
            outputs: temporary.read("output").lines().map(output).collect(),
            summary: temporary.read("summary"),
            workspace,
        }
    }
}

impl Finished {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        Self {
            ran: self.ran.exits(code),
            ..self
        }
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        Self {
            ran: self.ran.says(text),
            ..self
        }
    }

    #[track_caller]
    pub fn gives(self, output: &str, value: &str) -> Self {
        assert_eq!(
            self.outputs[output],
            value,
            "{output} of:\n{}",
            self.ran.all()
        );
        self
    }
}
