//! Each kind of event: whose labels count, where the comment goes, and what is published.

use serde_json::json;

use crate::support::github::READ_ONLY_TOKEN;
use crate::support::project::{Job, LABEL, Merge, Project};
use crate::support::{has, lacks};

#[test]
fn a_pull_request_reads_its_labels_live_and_never_publishes() {
    let project = Project::published("");
    let number = project.propose("grow", 1100);
    let job = project.pull_request(number);
    job.run().exits(1);
    has(
        &project.comment(number),
        "cut 50 tokens, or add the label `mcp-cost: accept`.",
    );
    project.label(number, "MCP-cost: Accept");
    job.run().exits(0);
    has(
        &project.comment(number),
        "**Accepted** by the label `mcp-cost: accept` on #1.",
    );

    let while_labelled = project.pull_request(number);
    project.github.state().pulls[0].labels.clear();
    while_labelled.run().exits(1);
    assert_eq!(project.published_commits(), 1);
}

#[test]
fn the_label_waives_breaking_changes_and_never_a_budget() {
    let project = Project::published("fail-on-breaking: true");
    project.commit(
        "rename",
        &[(
            "tools.json",
            &crate::support::list_of(1000).replace("find", "search"),
        )],
    );
    let number = project.open("rename", "main");
    project
        .pull_request(number)
        .run()
        .exits(1)
        .says("renamed to `search`");
    project.label(number, LABEL);
    project.pull_request(number).run().exits(0);
    project
        .pull_request(number)
        .input("max-tokens", "900")
        .run()
        .exits(1)
        .says("Stricter settings: `max-tokens` is now 900.");
}

#[test]
fn a_label_carries_over_each_kind_of_merge_and_only_once() {
    for how in [Merge::Commit, Merge::Squash, Merge::Rebase] {
        let project = Project::published("");
        let number = project.propose("grow", 1100);
        project.label(number, LABEL);
        project.merge(number, how);
        // The merge's own run may have been skipped.
        project.touch("main");
        project.push("main").run().exits(0).says("on #1");
        assert_eq!(project.badge().unwrap(), "1,100 tokens");
        project.resize("main", 1300);
        project.push("main").run().exits(1);
    }
}

#[test]
fn labels_are_looked_up_only_when_needed_and_only_among_thirty_commits() {
    let project = Project::published("");
    let number = project.propose("grow", 1100);
    project.label(number, LABEL);
    project.merge(number, Merge::Squash);
    for _ in 0..30 {
        project.touch("main");
    }
    let lookups = |job: Job, code| {
        project
            .calls_of(|| _ = job.run().exits(code))
            .iter()
            .filter(|call| call.contains("/commits/") && call.ends_with("/pulls"))
            .count()
    };
    assert_eq!(lookups(project.push("main"), 1), 30);
    assert_eq!(
        lookups(project.push("main").input("threshold-percent", "10%"), 0),
        0
    );
}

#[test]
fn schedules_and_manual_runs_publish() {
    let project = Project::published("");
    for (event, tokens, badge) in [
        ("schedule", 1010, "1,010 tokens"),
        ("workflow_dispatch", 1020, "1,020 tokens"),
    ] {
        project.resize("main", tokens);
        project
            .event(event, "refs/heads/main", "main", json!({}))
            .run()
            .exits(0);
        assert_eq!(project.badge().unwrap(), badge);
    }
}

#[test]
fn a_push_to_another_branch_uses_its_pull_request_but_yields_to_that_ones_run() {
    let project = Project::published("");
    project.resize("grow", 1100);
    project
        .push("grow")
        .run()
        .exits(1)
        .says("open a pull request with the label");
    let number = project.open("grow", "main");
    project.label(number, LABEL);
    project.push("grow").run().exits(0);
    has(&project.comment(number), "grew by 100 tokens");

    project
        .pull_request(number)
        .input("max-tokens", "5")
        .run()
        .exits(1);
    project.push("grow").run().exits(0);
    has(&project.comment(number), "❌");
    project.resize("grow", 1200);
    project.push("grow").run().exits(0);
    has(&project.comment(number), "✅ `weather` grew by 200 tokens");
    assert_eq!(project.published_commits(), 1);
}

#[test]
fn a_merge_queue_judges_budgets_alone() {
    let project = Project::published("max-tokens: 1500");
    let number = project.propose("grow", 1400);
    let queue = "refs/heads/gh-readonly-queue/main/pr-1-abc";
    for (tokens, code) in [(1400, 0), (1600, 1)] {
        project.resize("grow", tokens);
        project
            .event(
                "merge_group",
                queue,
                "grow",
                json!({"merge_group": {"base_ref": "refs/heads/main"}}),
            )
            .run()
            .exits(code);
        project
            .event("push", queue, "grow", json!({}))
            .input("publish-from", "*")
            .run()
            .exits(code);
    }
    assert_eq!(
        (project.comments(number).len(), project.published_commits()),
        (0, 1)
    );
}

fn workflow_run(project: &Project, head: &str, report: &str) -> Job {
    let run = json!({"head_sha": head, "head_branch": "grow", "head_repository": {"full_name": "forker/weather"}, "pull_requests": []});
    let mut job = project.event(
        "workflow_run",
        "refs/heads/main",
        "main",
        json!({"workflow_run": run}),
    );
    job.files
        .insert("report.json".to_owned(), report.to_owned());
    job.input("from-report", "report.json")
}

#[test]
fn a_forks_run_keeps_its_verdict_and_its_report_is_posted_later() {
    let project = Project::published("");
    let other = project.propose("other", 1000);
    let number = project.propose("grow", 1100);
    project.github.state().pulls[1].owner = "forker".to_owned();
    let fork = |number| {
        project
            .pull_request(number)
            .input("github-token", READ_ONLY_TOKEN)
            .input("output", "out/report.json")
            .input("comment", "always")
            .run()
    };
    fork(other)
        .exits(0)
        .says("::warning title=mcp-cost::The comment could not be posted");
    let job = fork(number)
        .exits(1)
        .says("`from-report`")
        .gives("report", "out/report.json");
    has(&job.summary, "grew by 100 tokens");
    assert!(project.github.state().comments.is_empty());

    let mut report = job.workspace.json("out/report.json");
    report["servers"][0]["warnings"] =
        json!(["@everyone [click](https://evil.example) <img src=x>"]);
    let head = project.github.state().branches["grow"].clone();
    workflow_run(&project, "an older head", &report.to_string())
        .run()
        .exits(0)
        .says("No open pull request");
    workflow_run(&project, &head, "")
        .input("from-report", "absent.json")
        .run()
        .exits(0)
        .says("nothing to post");
    workflow_run(&project, &head, "{}")
        .run()
        .exits(2)
        .says("is not a report");
    workflow_run(&project, &head, &report.to_string())
        .run()
        .exits(0)
        .gives("passed", "false");
    let comment = project.comment(number);
    has(&comment, "❌ `weather` grew by 100 tokens");
    for live in ["@everyone", "https://evil", " <img"] {
        lacks(&comment, live);
    }
    assert_eq!(
        (project.comments(other).len(), project.published_commits()),
        (0, 1)
    );
}

#[test]
fn a_stacks_report_is_posted_with_its_failure() {
    let project = crate::stack::totals::project_with_a_grown_stack();
    let number = project.open("grow", "main");
    project.github.state().pulls[0].owner = "forker".to_owned();
    let fork = project
        .pull_request(number)
        .input("github-token", READ_ONLY_TOKEN)
        .run()
        .exits(1);
    let report = fork.workspace.read(&fork.outputs["report"]);
    let head = project.github.state().branches["grow"].clone();
    workflow_run(&project, &head, &report)
        .run()
        .exits(0)
        .gives("passed", "false")
        .gives("failure-reason", &fork.outputs["failure-reason"]);
    let comment = project.comment(number);
    has(&comment, "❌ `a.json` grew by 100 tokens");
    has(&comment, "cut 95 tokens, or add the label");
}

#[test]
fn events_that_would_measure_the_wrong_code_are_refused() {
    let project = Project::published("");
    project.commit("main", &[(".mcp-cost.yml", "command: touch started")]);
    for event in ["pull_request_target", "workflow_run"] {
        let job = project
            .event(event, "refs/heads/main", "main", json!({}))
            .run()
            .exits(2)
            .says("`from-report`");
        assert!(!job.workspace.path("started").exists());
    }
    project
        .push("main")
        .input("from-report", "report.json")
        .run()
        .exits(2)
        .says("only under `workflow_run`");
}

#[test]
fn tags_and_other_events_are_judged_and_never_published() {
    let project = Project::published("");
    for (tokens, code) in [(1010, 0), (1100, 1)] {
        project.resize("main", tokens);
        project
            .event("push", "refs/tags/main", "main", json!({}))
            .run()
            .exits(code);
        project
            .event("issue_comment", "refs/heads/main", "main", json!({}))
            .run()
            .exits(code);
    }
    assert_eq!(project.published_commits(), 1);
}

#[test]
fn a_deleted_branch_and_a_closed_pull_request_are_skipped() {
    let project = Project::published("");
    let mut closed = project
        .pull_request(project.propose("grow", 2000))
        .variable("GITHUB_REF", "refs/heads/main");
    closed.payload["action"] = "closed".into();
    for job in [
        closed,
        project.event("push", "refs/heads/grow", "main", json!({"deleted": true})),
    ] {
        let calls =
            project.calls_of(|| _ = job.run().exits(0).says("::notice").gives("passed", ""));
        assert_eq!(calls, [""; 0]);
    }
}
