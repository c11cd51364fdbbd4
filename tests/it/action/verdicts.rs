//! Verdicts on a publishing branch when labels are old, runs are out of order, or GitHub is wrong.

use serde_json::json;

use crate::support::github::Effect;
use crate::support::project::{HISTORY, LABEL, Merge, Project};
use crate::support::servers::script;
use crate::support::{has, list_of, tool};

/// Two servers, `weather` and `admin`, each published at 1,000 tokens.
fn two_servers() -> Project {
    let project = Project::with_config(
        "servers:\n- {name: weather, from: tools.json}\n- {name: admin, from: admin.json}\n",
    );
    project.commit(
        "main",
        &[
            ("tools.json", &list_of(1000)),
            ("admin.json", &list_of(1000)),
        ],
    );
    project.push("main").run().exits(0);
    project
}

fn merge_with_label(project: &Project, number: u64) {
    project.label(number, LABEL);
    project.merge(number, Merge::Squash);
}

#[test]
fn a_run_spends_a_label_for_every_server() {
    let project = two_servers();
    merge_with_label(&project, project.propose("grow", 1200));
    project.push("main").run().exits(0).says("on #1");
    project.commit("main", &[("admin.json", &list_of(3000))]);
    project.push("main").run().exits(1);
}

#[test]
fn a_run_that_changes_nothing_commits_only_to_spend_a_label() {
    let project = Project::published("");
    project.touch("idle");
    merge_with_label(&project, project.open("idle", "main"));
    project.push("main").run().exits(0);
    project.touch("main");
    project.push("main").run().exits(0);
    assert_eq!(project.published_commits(), 2);
    project.resize("main", 3000);
    project.push("main").run().exits(1);
}

#[test]
fn without_a_run_after_its_merge_a_label_covers_what_its_comment_records() {
    for (own, later, code) in [(1000, 3000, 1), (1200, 3000, 1), (1200, 1230, 0)] {
        let project = Project::published("");
        let number = project.propose("labelled", own);
        project.label(number, LABEL);
        project.pull_request(number).run().exits(0);
        project.merge(number, Merge::Commit);
        project.resize("main", later);
        project.push("main").run().exits(code).says(if code == 0 {
            "on #1"
        } else {
            "covers only what"
        });
    }
}

#[test]
fn a_label_does_not_cover_a_regression_from_before_its_merge() {
    let project = Project::published("");
    project.resize("main", 2000);
    project.push("main").run().exits(1);
    merge_with_label(&project, project.propose("more", 2200));
    project.push("main").run().exits(1);
}

#[test]
fn a_label_is_found_while_github_lags_behind_the_merge() {
    let project = Project::published("");
    project.github.state().lags_behind_merges = true;
    merge_with_label(&project, project.propose("grow", 1200));
    project.push("main").run().exits(0).says("on #1");
}

#[test]
fn two_small_changes_pass_whatever_the_order_of_their_runs() {
    let project = Project::published("");
    project.resize("main", 1040);
    let first = project.push("main");
    project.resize("main", 1080);
    let second = project.push("main");
    second.run().exits(1);
    first.run().exits(0);
    second.run().exits(0);
    assert_eq!(project.badge().unwrap(), "1,080 tokens");
}

#[test]
fn two_pull_requests_that_each_passed_pass_together() {
    let project = Project::published("");
    let first = project.propose("first", 1040);
    project.pull_request(first).run().exits(0);
    project.merge(first, Merge::Squash);
    let second = project.propose("second", 1080);
    // It is blamed for the first one too, until that has had its run.
    project
        .pull_request(second)
        .run()
        .exits(1)
        .says("Start the workflow on the base branch by hand");
    project.push("main").run().exits(0);
    project.pull_request(second).run().exits(0);
    project.merge(second, Merge::Squash);
    project.resize("main", 1120);
    project.push("main").run().exits(0).says("Passed in steps");
}

#[test]
fn a_server_that_passes_beside_a_red_one_keeps_its_place() {
    let project = two_servers();
    project.commit("main", &[("admin.json", &list_of(2000))]);
    for tokens in [1040, 1080] {
        project.resize("main", tokens);
        project.push("main").run().exits(1);
    }
    project.commit("main", &[("admin.json", &list_of(1000))]);
    project.push("main").run().exits(0);
    assert_eq!(project.badge().unwrap(), "1,080 tokens");
}

#[test]
fn the_badge_follows_a_force_push_and_ignores_the_dropped_commit() {
    let project = Project::published("");
    let earlier = project.github.state().branches["main"].clone();
    project.resize("main", 1040);
    let dropped = project.push("main");
    dropped.run().exits(0);
    project
        .github
        .state()
        .branches
        .insert("main".to_owned(), earlier);
    for job in [project.push("main"), dropped] {
        job.run().exits(0);
        assert_eq!(project.badge().unwrap(), "1,000 tokens");
    }
}

#[test]
fn a_damaged_list_fails_and_is_nobodys_baseline_until_it_is_accepted() {
    let project = Project::with_config("from: tools.json");
    let push = |count, words| {
        project.commit("main", &[("tools.json", &tools(count, words))]);
        project.push("main").run()
    };
    push(20, 30).exits(0);
    push(8, 30).exits(1).says("looks damaged");
    push(8, 60).exits(1).gives("published", "false");
    assert_eq!(project.history().len(), 1);
    push(20, 30).exits(0).gives("diff", "0");

    project.commit("fewer", &[("tools.json", &tools(8, 30))]);
    let number = project.open("fewer", "main");
    let job = project.pull_request(number);
    job.run().exits(1).says("or add the label");
    project.label(number, LABEL);
    job.run().exits(0);
    project.merge(number, Merge::Squash);
    project
        .push("main")
        .run()
        .exits(0)
        .gives("published", "true");
    push(8, 60).exits(1).gives("diff", "240");
}

fn tools(count: usize, words: usize) -> String {
    let tools = (0..count).map(|index| tool(&format!("tool_{index}"), words));
    json!(Vec::from_iter(tools)).to_string()
}

#[test]
fn removals_that_each_passed_are_no_damage_together() {
    let project = Project::with_config("from: tools.json");
    project.commit("main", &[("tools.json", &tools(20, 30))]);
    project.push("main").run().exits(0);
    project.commit("some", &[("tools.json", &tools(14, 30))]);
    let some = project.open("some", "main");
    project.pull_request(some).run().exits(0);
    project.merge(some, Merge::Squash);
    let late = project.push("main");
    project.commit("more", &[("tools.json", &tools(9, 30))]);
    let more = project.open("more", "main");
    // Its baseline still has all twenty.
    project.pull_request(more).run().exits(1);
    late.run().exits(0);
    project.pull_request(more).run().exits(0);
    project.merge(more, Merge::Squash);
    project.push("main").run().exits(0);
}

#[test]
fn one_wrong_answer_is_no_first_run() {
    let not_found = || Effect::Fail(404, "Not Found", None);
    let project = Project::published("");
    project.resize("main", 2000);
    for (path, effect) in [
        ("history.jsonl", not_found()),
        ("history.jsonl", Effect::Answer("")),
        ("git/ref/", not_found()),
        ("git/ref/", Effect::Answer("")),
        ("captures", Effect::Answer("[]")),
    ] {
        project.github.state().inject("GET", path, 1, effect);
        project.push("main").run().exits(1);
    }
    project
        .github
        .state()
        .inject("GET", "history.jsonl", 2, not_found());
    project
        .push("main")
        .run()
        .exits(3)
        .says("is missing or empty");
    assert_eq!(project.history().len(), 2);
    project.commit("mcp-cost", &[(HISTORY, "")]);
    project
        .push("main")
        .run()
        .exits(3)
        .says("is missing or empty");
}

#[test]
fn a_deleted_baseline_is_named() {
    let project = Project::published("");
    project.resize("main", 1010);
    project.push("main").run().exits(0);
    let capture = format!(
        "results/weather/captures/{}.json",
        project.history()[1]["capture"].as_str().unwrap()
    );
    let mut state = project.github.state();
    let mut files = state.files("mcp-cost");
    files.remove(&capture);
    let tree = state.add_tree(files);
    let commit = state.add_commit(tree, Vec::new(), "Delete");
    state.branches.insert("mcp-cost".to_owned(), commit);
    drop(state);
    project
        .push("main")
        .run()
        .exits(0)
        .says(&format!("`{capture}` is gone"));
}

#[test]
fn a_stale_read_after_a_lost_race_is_waited_out() {
    let project = Project::published("");
    project.commit("mcp-cost", &[("other.txt", "kept")]);
    project.resize("main", 1010);
    project
        .github
        .state()
        .inject("GET", "git/ref/heads/mcp-cost", 2, Effect::Lag("mcp-cost"));
    project
        .push("main")
        .run()
        .exits(0)
        .gives("published", "true");
    assert!(project.published_file("other.txt").is_some());
}

#[test]
fn a_probe_that_got_worse_on_a_red_main_is_only_a_warning_on_a_pull_request() {
    let project = Project::with_config(
        "command: sh server.sh\nlaunches: 1\nprobes: [{tool: a, max-tokens: 1}]",
    );
    for answer in ["one two", "one two three"] {
        let server = script(&format!(
            r#"on_other() {{ reply '{{"content":[{{"text":"{answer}"}}]}}'; }}"#
        ));
        project.commit("main", &[("server.sh", &server)]);
        project.push("main").run().exits(1);
    }
    project.touch("docs");
    project
        .pull_request(project.open("docs", "main"))
        .run()
        .exits(0)
        .says("as before this change");
}

#[test]
fn a_renamed_tool_inherits_its_lint_finding() {
    let project = Project::with_config("from: tools.json\nfail-on-lint: error");
    let list = |name: &str| {
        json!([{"name": name, "description": "Finds a note by its words."}]).to_string()
    };
    project.commit("main", &[("tools.json", &list("find"))]);
    project.push("main").run().exits(1);
    project.commit("rename", &[("tools.json", &list("search"))]);
    let job = project.pull_request(project.open("rename", "main"));
    job.run().exits(0).says("as before this change");
}

#[test]
fn a_budget_that_was_broken_under_another_basis_is_inherited() {
    let project = Project::with_config("from: tools.json\nmax-tokens: 500");
    project.resize("main", 1000);
    project.push("main").input("basis", "wire").run().exits(1);
    let job = project.pull_request(project.propose("smaller", 990));
    job.run().exits(0).says("as before this change");
}

#[test]
fn mistakes_in_the_setup_are_named() {
    let project = Project::with_config("from: tools.json");
    project.commit(
        "main",
        &[
            ("tools.json", &list_of(1000)),
            ("other.json", &list_of(3000)),
        ],
    );
    project
        .push("main")
        .run()
        .exits(0)
        .says("The history starts here");
    project
        .push("main")
        .input("from", "other.json")
        .run()
        .exits(1)
        .says("Give each job its own `name`");

    project.github.state().has_no_labels = true;
    let number = project.propose("grow", 5000);
    project.pull_request(number).run().exits(1);
    has(
        &project.comment(number),
        "gh label create 'mcp-cost: accept'",
    );

    project.commit(
        "trunk",
        &[(
            ".mcp-cost.yml",
            "from: tools.json\naccept: true\npublish-from: trunk",
        )],
    );
    project
        .push("trunk")
        .run()
        .exits(0)
        .says("The config has `accept: true`")
        .says("the trend starts again here");
}

#[test]
fn twenty_servers_that_fail_on_growth_stay_within_the_rate_limit() {
    let servers: String = (0..20)
        .map(|index| format!("- {{name: s{index}, from: tools.json}}\n"))
        .collect();
    let project = Project::with_config(&format!("servers:\n{servers}"));
    project.resize("main", 1000);
    project.push("main").run().exits(0);
    for index in 0..30 {
        let branch = format!("docs-{index}");
        project.touch(&branch);
        project.merge(project.open(&branch, "main"), Merge::Squash);
    }
    project.resize("main", 2000);
    let calls = project.calls_of(|| _ = project.push("main").run().exits(1));
    println!("{} calls", calls.len());
    assert!(calls.len() < 200, "{calls:#?}");
}
