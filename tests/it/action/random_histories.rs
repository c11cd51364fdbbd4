//! Seeded random histories under the default gate, with labels, reverts, merges of red pull
//! requests, skipped and late runs, force-pushes, damaged lists, changes of basis, renamed
//! repositories and wrong answers from GitHub. Each must hold three rules:
//!
//! 1. No growth or damage reaches the badge unless it was within the limit or accepted for that change.
//! 2. Changes that each passed leave main green, at the latest on a re-run.
//! 3. No line of history is lost.

use serde_json::{Value, json};

use crate::support::github::Effect;
use crate::support::project::{Finished, Job, LABEL, Merge, Project};
use crate::support::tool;

/// The files of the servers. With an even seed there is only the first, and it has no name.
const SERVERS: [&str; 2] = ["weather", "admin"];

/// One commit of main, as the test knows it.
#[derive(Clone)]
struct State {
    commit: String,
    /// The words of each server's largest description.
    words: [usize; 2],
    /// Growth that nobody accepted, and that has not been reverted.
    regression: Option<(usize, usize)>,
    job: Job,
    has_run: bool,
}

struct Game {
    seed: u64,
    servers: &'static [&'static str],
    random: fastrand::Rng,
    project: Project,
    main: Vec<State>,
    /// The runs that have not ended yet, some of them of commits that main has dropped.
    late: Vec<State>,
    histories: [String; 2],
    story: Vec<String>,
}

fn config(servers: &[&str], basis: &str) -> String {
    let entries = servers
        .iter()
        .map(|name| format!("- {{name: {name}, from: {name}.json}}\n"));
    match servers {
        [only] => format!("{basis}\nfrom: {only}.json"),
        _ => format!("{basis}\nservers:\n{}", String::from_iter(entries)),
    }
}

fn damaged_list() -> String {
    json!([tool("add", 1)]).to_string()
}

fn list(words: usize) -> String {
    let mut find = tool("find", words);
    // No model is sent this, so the two bases are far apart.
    find["title"] = "word ".repeat(800).into();
    json!([find, tool("add", 1), tool("edit", 1), tool("drop", 1)]).to_string()
}

impl Game {
    fn new(seed: u64) -> Self {
        let servers = &SERVERS[..1 + seed as usize % 2];
        let project = Project::with_config(&config(servers, "basis: wire"));
        let lists = [("weather.json", &*list(1000)), ("admin.json", &*list(1000))];
        let commit = project.commit("main", &lists);
        let job = project.push("main");
        job.run().exits(0);
        let main = vec![State {
            commit,
            words: [1000; 2],
            regression: None,
            job,
            has_run: true,
        }];
        Self {
            seed,
            servers,
            random: fastrand::Rng::with_seed(seed),
            project,
            main,
            late: Vec::new(),
            histories: Default::default(),
            story: Vec::new(),
        }
    }

    fn tip(&self) -> State {
        self.main.last().unwrap().clone()
    }

    #[track_caller]
    fn require(&self, holds: bool, rule: &str) {
        assert!(
            holds,
            "seed {}: {rule}\n{}",
            self.seed,
            self.story.join("\n")
        );
    }

    /// The words of the description that a server's badge stands for.
    fn badge(&self, server: &str) -> Option<usize> {
        let evidence: Value = serde_json::from_str(
            &self
                .project
                .published_file(&format!("results/{server}/measurement.json"))?,
        )
        .unwrap();
        (evidence["toolCount"] == 4)
            .then(|| evidence["tools"][0]["descriptionTokens"].as_u64().unwrap() as usize)
    }

    /// Runs a job of main, and checks the first and the third rule.
    fn run(&mut self, state: &State, job: &Job) -> Finished {
        let before = SERVERS.map(|server| self.badge(server));
        let finished = job.run();
        self.project.github.state().clear_faults();
        self.story.push(format!(
            "  the run of {:?} exits {:?}",
            state.words, finished.ran.code
        ));
        for (index, server) in self.servers.iter().enumerate() {
            let badge = self.badge(server);
            if badge != before[index] {
                self.require(
                    badge == Some(state.words[index]) && finished.ran.code == Some(0),
                    "the badge shows no whole list that passed",
                );
                self.require(
                    state.regression.is_none(),
                    "growth that nobody accepted reached the badge",
                );
            }
            let history = self
                .project
                .published_file(&format!("results/{server}/history.jsonl"))
                .unwrap();
            self.require(
                history.starts_with(&self.histories[index]),
                "a line of history was lost",
            );
            self.histories[index] = history;
        }
        finished
    }

    fn run_with_a_mishap(&mut self, state: &State) {
        let mut job = state.job.clone();
        match self.random.u8(..4) {
            0 => {
                let call = self.random.usize(..22);
                let kind = self.random.usize(..5);
                self.story
                    .push(format!("  call {call} gets wrong answer {kind}"));
                let effects = [
                    Effect::Fail(404, "Not Found", None),
                    Effect::Fail(502, "Bad Gateway", None),
                    Effect::Answer(""),
                    Effect::Answer("[]"),
                    Effect::Lag("mcp-cost"),
                ];
                self.project
                    .github
                    .state()
                    .inject_at(call, effects.into_iter().nth(kind).unwrap());
            }
            1 if self.random.bool() => {
                self.story.push("  a backend is down".to_owned());
                job.files.insert("weather.json".to_owned(), damaged_list());
                return self.run_damaged(state, &job);
            }
            _ => {}
        }
        self.run(state, &job);
    }

    fn run_damaged(&mut self, state: &State, job: &Job) {
        let history = self.project.history();
        let code = self.run(state, job).ran.code;
        self.require(code == Some(1), "a damaged list did not fail");
        self.require(
            self.project.history() == history,
            "a damaged list was recorded",
        );
    }

    fn damage_and_repair(&mut self) {
        self.story
            .push("a push damages the list, and the next one repairs it".to_owned());
        let tip = self.tip();
        self.project
            .commit("main", &[("weather.json", &damaged_list())]);
        self.run_damaged(&tip, &self.project.push("main"));
        self.change("main", 0, tip.words[0]);
        self.land(tip.words, tip.regression, true);
    }

    fn change_the_basis(&mut self) {
        let is_wire = self.tip().job.files[".mcp-cost.yml"].contains("wire");
        let basis = if is_wire { "" } else { "basis: wire" };
        self.story.push(format!("the config now has {basis:?}"));
        self.project
            .commit("main", &[(".mcp-cost.yml", &config(self.servers, basis))]);
        self.land(self.tip().words, self.tip().regression, true);
    }

    /// Records main's new commit, whose run is on time, late or skipped.
    fn land(
        &mut self,
        words: [usize; 2],
        regression: Option<(usize, usize)>,
        may_be_skipped: bool,
    ) {
        let commit = self.project.github.state().branches["main"].clone();
        let state = State {
            commit,
            words,
            regression,
            job: self.project.push("main"),
            has_run: false,
        };
        self.main.push(state.clone());
        match self.random.u8(..4) {
            0 if may_be_skipped => self.story.push("  its run is skipped".to_owned()),
            0 | 1 => self.late.push(state),
            _ => {
                self.run_with_a_mishap(&state);
                // A change that was pushed directly has passed only once a sound run has seen it.
                if !may_be_skipped {
                    self.late.push(state);
                }
            }
        }
    }

    /// Lets every run end, runs the tip's again, and checks the second rule.
    fn settle(&mut self) {
        while !self.late.is_empty() {
            let state = self.late.swap_remove(self.random.usize(..self.late.len()));
            self.run(&state, &state.job);
        }
        let tip = self.tip();
        let code = self.run(&tip, &tip.job).ran.code;
        self.main.last_mut().unwrap().has_run = true;
        self.require(
            code == Some(i32::from(tip.regression.is_some())),
            "main has the wrong colour",
        );
        if tip.regression.is_none() {
            self.require(
                (self.servers.iter().zip(tip.words))
                    .all(|(server, words)| self.badge(server) == Some(words)),
                "the badge does not follow main",
            );
        }
    }

    fn change(&mut self, branch: &str, server: usize, words: usize) -> [usize; 2] {
        self.project.commit(
            branch,
            &[(&format!("{}.json", SERVERS[server]), &list(words))],
        );
        let mut all = self.tip().words;
        all[server] = words;
        all
    }

    /// It is merged only if its own run passes.
    fn pull_request(&mut self, step: usize, server: usize, growth: usize, is_labelled: bool) {
        // With a label, a pull request accepts all that its comment shows, so its base must be measured.
        if is_labelled && !self.tip().has_run {
            self.settle();
        }
        self.story.push(format!(
            "a pull request adds {growth} to {}, labelled: {is_labelled}",
            SERVERS[server]
        ));
        let branch = format!("change-{step}");
        let words = self.change(&branch, server, self.tip().words[server] + growth);
        let number = self.project.open(&branch, "main");
        if is_labelled {
            self.project.label(number, LABEL);
        }
        if self.project.pull_request(number).run().ran.code == Some(0) {
            self.project.merge(
                number,
                [Merge::Commit, Merge::Squash, Merge::Rebase][self.random.usize(..3)],
            );
            self.project.github.state().lags_behind_merges = self.random.bool();
            self.land(words, self.tip().regression, true);
        }
    }

    /// Merges a pull request whatever its colour, in a way that starts no run.
    fn merge_unseen(
        &mut self,
        branch: &str,
        server: usize,
        words: usize,
        is_labelled: bool,
    ) -> [usize; 2] {
        self.story.push(format!(
            "{branch} brings {} to {words}, labelled: {is_labelled}",
            SERVERS[server]
        ));
        let all = self.change(branch, server, words);
        let number = self.project.open(branch, "main");
        if is_labelled {
            self.project.label(number, LABEL);
        }
        self.project.pull_request(number).run();
        self.project.merge(
            number,
            [Merge::Commit, Merge::Squash, Merge::Rebase][self.random.usize(..3)],
        );
        all
    }

    /// A labelled growth lands unseen and may be reverted. Then the same growth lands though it is red.
    fn red_merge_after_a_label(&mut self, step: usize, server: usize) {
        self.settle();
        let mut size = self.tip().words[server];
        self.merge_unseen(&format!("labelled-{step}"), server, size + 700, true);
        if self.random.u8(..3) > 0 {
            self.merge_unseen(&format!("revert-{step}"), server, size, false);
        } else {
            size += 700;
        }
        let words = self.merge_unseen(&format!("red-{step}"), server, size + 700, false);
        self.land(words, Some((server, 700)), true);
    }

    fn step(&mut self, step: usize) {
        match self.random.u8(..8) {
            0 | 1 => self.change_the_basis(),
            2 => self.damage_and_repair(),
            3 | 4 => {
                self.story.push("the repository is renamed".to_owned());
                self.project
                    .github
                    .state()
                    .new_names
                    .push(format!("acme/name-{step}-b"));
            }
            _ => {}
        }
        let server = self.random.usize(..self.servers.len());
        let tip = self.tip();
        match (self.random.u8(..11), tip.regression) {
            (9 | 10, None) => self.red_merge_after_a_label(step, server),
            (0 | 1, _) => self.pull_request(step, server, 40, false),
            (2, _) => self.pull_request(step, server, 300, true),
            (3, _) => self.pull_request(step, server, 0, true),
            (4, _) => {
                self.story
                    .push(format!("a push adds 40 to {}", SERVERS[server]));
                let words = self.change("main", server, tip.words[server] + 40);
                self.land(words, tip.regression, false);
            }
            (5 | 6, None) => {
                self.story
                    .push(format!("a push adds 700 to {}", SERVERS[server]));
                let words = self.change("main", server, tip.words[server] + 700);
                self.land(words, Some((server, 700)), true);
            }
            (5 | 6, Some((server, growth))) => {
                self.story.push("the regression is reverted".to_owned());
                let words = self.change("main", server, tip.words[server] - growth);
                self.land(words, None, false);
            }
            (7, _) if self.main.len() > 1 => {
                self.story
                    .push("main is force-pushed one change back".to_owned());
                self.main.pop();
                let tip = self.tip();
                self.project
                    .github
                    .state()
                    .branches
                    .insert("main".to_owned(), tip.commit.clone());
                self.late.push(tip);
            }
            _ => {
                if let Some(state) = self.late.first().cloned() {
                    self.run_with_a_mishap(&state);
                }
            }
        }
    }
}

fn play(seed: u64) {
    let mut game = Game::new(seed);
    for step in 0..9 {
        game.step(step);
    }
    game.settle();
}

#[test]
fn random_histories_hold_the_three_rules() {
    (1..=2).for_each(play);
}

/// `MCP_COST_SEEDS` sets how many are played.
#[test]
#[ignore = "slow"]
fn long_set_of_histories() {
    let last = std::env::var("MCP_COST_SEEDS").map_or(8, |count| count.parse().unwrap());
    (3..=last).for_each(play);
}

#[test]
fn a_label_whose_growth_was_reverted_covers_no_other() {
    for seed in 1..=3 {
        let mut game = Game::new(seed);
        game.red_merge_after_a_label(0, 0);
        game.settle();
    }
}
