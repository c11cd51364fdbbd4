use std::cell::Cell;

use futures_util::FutureExt;
use mcp_cost_core::gate::history::{Commit, RecordedResult, Window};
use mcp_cost_core::gate::{Acceptance, Baseline, BaselineOrigin, RunKind};
use mcp_cost_core::list::observation::Observation;
use mcp_cost_io::github::event::Run;
use mcp_cost_io::github::{ApiError, PullRequest};
use serde_json::{Value, json};

use super::commit::Record;
use super::context::ReviewedServer;
use super::*;
use crate::run::Measured;
use crate::run::baseline::history::Lookup;
use crate::settings::{RunSettings, Server, ServerSettings, Settings, config};

const LABEL: &str = "mcp-cost: accept";

fn pull(labels: &[&str]) -> Value {
    let labels: Vec<_> = labels.iter().map(|name| json!({"name": name})).collect();
    json!({"number": 7, "labels": labels, "merged_at": "then", "merge_commit_sha": "new", "head": {"ref": "topic", "sha": "head"}, "base": {"ref": "main"}})
}

fn parsed(pull: Value) -> PullRequest {
    serde_json::from_value(pull).unwrap()
}

/// A run at the commit `new`, whose parent is `old`.
fn run(event: &str, branch: &str) -> Run {
    let variable = |name: &str| match name {
        "GITHUB_EVENT_NAME" => Some(event.to_owned()),
        "GITHUB_REF" => Some(format!("refs/heads/{branch}")),
        "GITHUB_REPOSITORY" => Some("owner/shop".to_owned()),
        "GITHUB_SHA" => Some("new".to_owned()),
        _ => None,
    };
    Run::new(
        variable,
        &json!({"before": "old", "pull_request": pull(&[])}),
    )
    .unwrap()
}

fn defaults() -> RunSettings {
    RunSettings::from(&Settings::default())
}

fn list(tools: usize) -> Observation {
    let tool = |number| json!({"name": format!("find_{number}"), "description": "Finds a note."});
    mcp_cost_core::list::saved::read(&Value::from_iter((0..tools).map(tool)).to_string()).unwrap()
}

fn server(tools: usize) -> Measured {
    let settings = ServerSettings::from(&config::read("name: shop\nfrom: x").unwrap().top);
    Measured::new(Server::new(settings).unwrap(), None, Ok(list(tools)))
}

/// GitHub, where `new` merged the pull request.
struct FakeGitHub {
    pull: PullRequest,
    tip: &'static str,
    calls: Cell<usize>,
}

fn github(labels: &[&str]) -> FakeGitHub {
    FakeGitHub {
        pull: parsed(pull(labels)),
        tip: "new",
        calls: Cell::new(0),
    }
}

impl FakeGitHub {
    fn answer<T>(&self, answer: T) -> Result<T, ApiError> {
        self.calls.update(|calls| calls + 1);
        Ok(answer)
    }
}

impl GitHub for FakeGitHub {
    async fn window(&self, commit: &str) -> Result<Window, ApiError> {
        self.answer(Window(vec![Commit {
            sha: commit.to_owned(),
            parents: vec!["old".to_owned()],
        }]))
    }
    async fn is_ancestor(&self, _: &str, _: &str) -> Result<bool, ApiError> {
        self.answer(false)
    }
    async fn tip(&self, _: &str) -> Result<Option<String>, ApiError> {
        self.answer(Some(self.tip.to_owned()))
    }
    async fn with_current_labels(&self, _: &PullRequest) -> Result<PullRequest, ApiError> {
        self.answer(self.pull.clone())
    }
    async fn has_label(&self, _: &str) -> Result<bool, ApiError> {
        self.answer(true)
    }
    async fn recently_closed(&self) -> Result<Vec<PullRequest>, ApiError> {
        self.answer(vec![self.pull.clone()])
    }
    async fn pull_requests_of(&self, _: &str) -> Result<Vec<PullRequest>, ApiError> {
        self.answer(Vec::new())
    }
    async fn outcomes(&self, _: &PullRequest) -> Result<Vec<RecordedResult>, ApiError> {
        self.answer(Vec::new())
    }
}

/// For a server that had ten tools at `old`.
fn decision(event: &str, tools: usize, github: &FakeGitHub) -> decision::Decision {
    let (run, settings, server) = (run(event, "main"), defaults(), server(tools));
    let context = RunContext::new(&run, &settings, "main".to_owned());
    let origin = BaselineOrigin::History {
        branch: None,
        commit: Some("old".to_owned()),
        limits: Default::default(),
    };
    let lookup = Lookup {
        baseline: Some(Baseline {
            origin,
            ..Baseline::given(list(10), String::new())
        }),
        ..Lookup::default()
    };
    let reviewed = ReviewedServer {
        server: &server,
        review: &server.review(Ok(&lookup), context.run_kind()).ok().unwrap(),
        history: &lookup.file.history,
        query: Some(&context.baseline_query("old".to_owned())),
        data_branch_exists: true,
    };
    decision::decide(&context, github, &reviewed)
        .now_or_never()
        .unwrap()
}

/// The paths that a push commits. `None` if the run is out of date.
fn committed(succeeds: bool, github: &FakeGitHub) -> Option<Vec<String>> {
    let (run, settings, server) = (run("push", "main"), defaults(), server(10));
    let context = RunContext::new(&run, &settings, "main".to_owned());
    let record = Record::new(
        &context,
        &server,
        &Default::default(),
        Default::default(),
        Lookup::default(),
        succeeds,
    )
    .unwrap();
    let due = record
        .is_due(&context, github)
        .now_or_never()
        .unwrap()
        .unwrap()
        .then_some(record);
    let commit = commit::plan_commit(&context, due.into_iter().collect(), false)?;
    Some(commit.changes.into_iter().map(|file| file.path).collect())
}

#[test]
fn only_a_run_on_the_default_branch_publishes() {
    for (event, branch, kind) in [
        ("push", "main", RunKind::Publishing),
        ("schedule", "main", RunKind::Publishing),
        ("push", "topic", RunKind::Proposal),
        ("pull_request", "main", RunKind::Proposal),
        ("issue_comment", "main", RunKind::Proposal),
        ("merge_group", "main", RunKind::MergeQueue),
    ] {
        let (run, settings) = (run(event, branch), defaults());
        let context = RunContext::new(&run, &settings, "main".to_owned());
        assert_eq!(context.run_kind(), kind, "{event} on {branch}");
        assert_eq!(context.publishes(), kind == RunKind::Publishing);
    }
}

#[test]
fn github_is_asked_only_when_a_label_could_matter() {
    let calls = |event, tools| {
        let github = github(&[]);
        decision(event, tools, &github);
        github.calls.get()
    };
    for event in ["pull_request", "push"] {
        assert!(calls(event, 10) == 0 && calls(event, 12) > 0, "{event}");
    }
}

#[test]
fn a_label_accepts_growth_before_the_merge_and_after_it() {
    for event in ["pull_request", "push"] {
        let by = |labels| decision(event, 12, &github(labels)).accepted_by;
        assert!(by(&["bug"]).is_none());
        assert!(matches!(
            by(&[LABEL]),
            Some(Acceptance::Label {
                pull_request: 7,
                ..
            })
        ));
    }
}

#[test]
fn only_the_label_accepts_a_damaged_list() {
    let by = |labels| decision("push", 2, &github(labels)).accepted_by;
    assert!(by(&[]).is_none() && by(&[LABEL]).is_some());
}

#[test]
fn a_failed_run_is_recorded_and_moves_no_badge() {
    let has = |succeeds, file: &str| {
        committed(succeeds, &github(&[]))
            .unwrap()
            .iter()
            .any(|path| path.ends_with(file))
    };
    assert!(has(true, "history.jsonl") && has(false, "history.jsonl"));
    assert!(has(true, ".svg") && has(true, "measurement.json") && !has(false, "measurement.json"));
}

#[test]
fn a_commit_that_a_force_push_dropped_is_not_recorded() {
    let github = FakeGitHub {
        tip: "other",
        ..github(&[])
    };
    assert_eq!(committed(true, &github), None);
}

#[test]
fn a_comment_is_started_for_news_and_left_to_a_newer_commit() {
    let (run, settings) = (run("pull_request", "main"), defaults());
    let context = RunContext::new(&run, &settings, "main".to_owned());
    let may_be_new = |now: &PullRequest, has_news| {
        let draft = comment::Draft {
            servers: Vec::new(),
            outcomes: Vec::new(),
            document: &[],
            turns_comments_off: false,
            has_news,
        };
        comment::plan_comment(&context, now, draft).map(|comment| comment.may_be_new)
    };
    let mut now = parsed(pull(&[]));
    assert_eq!(may_be_new(&now, true), Some(true));
    assert_eq!(may_be_new(&now, false), Some(false));
    now.head.sha = "newer".to_owned();
    assert_eq!(may_be_new(&now, true), None);
}
