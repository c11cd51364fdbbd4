//! The commit: what it holds, and how it lands whatever GitHub does.

use serde_json::json;

use crate::support::github::{Effect, READ_ONLY_TOKEN};
use crate::support::project::{HISTORY, Project};
use crate::support::{Folder, has, list_of};

#[test]
fn one_commit_holds_the_badge_its_evidence_and_its_page() {
    let project = Project::published("");
    let files = project.github.state().files("mcp-cost");
    let capture = format!(
        "results/weather/captures/{}.json",
        project.history()[0]["capture"].as_str().unwrap()
    );
    let [page, evidence] = [
        "results/weather/README.md",
        "results/weather/measurement.json",
    ];
    let expected = [
        ".mcp-cost-branch",
        "badges/weather.json",
        "badges/weather.svg",
        page,
        &capture,
        HISTORY,
        evidence,
        "results/weather/trend.svg",
        "vercel.json",
    ];
    assert_eq!(files.keys().collect::<Vec<_>>(), expected);
    Folder::new()
        .write("measurement.json", &files[evidence])
        .run("verify measurement.json")
        .exits(0)
        .says("1,000 tokens");
    has(&files[page], "**1,000 tokens** in 1 tool.");
    has(
        &files[page],
        "https://img.shields.io/endpoint?url=https%3A%2F%2Fraw.githubusercontent.com%2Facme%2Fweather%2Fmcp-cost%2Fbadges%2Fweather.json",
    );
}

#[test]
fn on_an_enterprise_server_the_snippet_shows_the_picture() {
    let project = Project::with_config("from: tools.json");
    project.resize("main", 100);
    let job = project
        .push("main")
        .variable("GITHUB_SERVER_URL", "https://git.example")
        .run()
        .exits(0);
    has(
        &job.summary,
        "(https://git.example/acme/weather/raw/mcp-cost/badges/weather.svg)](https://git.example/acme/weather/blob/mcp-cost/results/weather/README.md)",
    );
}

#[test]
fn a_changed_limit_or_label_is_committed_and_publish_false_is_not() {
    let project = Project::published("");
    project
        .push("main")
        .input("max-tokens", "2k")
        .input("publish", "false")
        .run()
        .exits(0);
    assert_eq!(project.published_commits(), 1);
    project
        .push("main")
        .input("max-tokens", "2k")
        .run()
        .exits(0);
    project
        .push("main")
        .input("max-tokens", "2k")
        .input("badge-label", "tools")
        .run()
        .exits(0);
    assert_eq!(project.published_commits(), 3);
}

#[test]
fn twenty_jobs_publishing_at_once_all_land() {
    let project = Project::with_config("from: tools.json");
    project.resize("main", 1000);
    let jobs: Vec<_> = (0..20)
        .map(|index| {
            project
                .push("main")
                .input("name", &format!("variant-{index}"))
        })
        .collect();
    std::thread::scope(|scope| {
        for job in jobs.iter() {
            scope.spawn(|| job.run().exits(0).gives("published", "true"));
        }
    });
    let badges = project
        .github
        .state()
        .files("mcp-cost")
        .keys()
        .filter(|path| path.starts_with("badges/") && path.ends_with(".json"))
        .count();
    assert_eq!((badges, project.published_commits()), (20, 20));
}

#[test]
fn a_run_that_loses_to_a_later_commit_does_not_move_the_badge_back() {
    let project = Project::published("");
    let before = project.github.state().branches["mcp-cost"].clone();
    let older_commit = project.resize("main", 1010);
    let older = project.push("main");
    project.resize("main", 1020);
    project.push("main").run().exits(0);

    // All of that happens again while the older run is about to commit.
    let mut state = project.github.state();
    let later = state.branches.clone();
    state.branches.extend([
        ("main".to_owned(), older_commit),
        ("mcp-cost".to_owned(), before),
    ]);
    let overtake = Effect::Before(Box::new(move |state| state.branches.clone_from(&later)));
    state.inject("PATCH", "git/refs", 1, overtake);
    drop(state);
    older.run().exits(0).gives("published", "false");
    assert_eq!(project.badge().unwrap(), "1,020 tokens");
}

#[test]
fn a_history_that_was_judged_on_the_wire_shows_no_change_under_the_new_defaults() {
    let stored = |name: &str| {
        std::fs::read_to_string(crate::support::source("tests/fixtures/v1-2223d96").join(name))
            .unwrap()
    };
    let capture: serde_json::Value = serde_json::from_str(&stored("capture.json")).unwrap();
    let server = crate::support::servers::script(
        r#"on_list() { reply "{\"tools\":$(cat tools.json)}"; }
        on_other() { reply '{"content":[{"type":"text","text":"Rain, 11 degrees."}]}'; }"#,
    );
    let project = Project::with_config(&stored("config.yml"));
    let commit = project.commit(
        "main",
        &[
            ("tools.json", &capture["tools"].to_string()),
            ("server.sh", &server),
            ("tasks.yml", &stored("tasks.yml")),
        ],
    );
    let entry: serde_json::Value = serde_json::from_str(&stored("history.jsonl")).unwrap();
    let history = stored("history.jsonl").replace(entry["commit"].as_str().unwrap(), &commit);
    let capture_path = format!(
        "results/weather/captures/{}.json",
        entry["capture"].as_str().unwrap()
    );
    project.github.state().commit(
        "mcp-cost",
        &[
            (HISTORY, &history),
            (&capture_path, &stored("capture.json")),
        ],
    );

    project.touch("notes");
    let number = project.open("notes", "main");
    project
        .pull_request(number)
        .run()
        .exits(0)
        .gives("diff", "0")
        .gives("total-tokens", "311");
    assert!(project.comments(number).is_empty());
    project.touch("main");
    project.push("main").run().exits(0).gives("diff", "0");
}

#[test]
fn a_renamed_repository_keeps_its_history_and_its_badge() {
    let project = Project::published("");
    project
        .github
        .state()
        .new_names
        .push("acme/forecast".to_owned());
    let number = project.propose("grow", 3000);
    project
        .pull_request(number)
        .run()
        .exits(1)
        .gives("diff", "2000");
    for (tokens, baseline) in [(1010, ""), (1020, "tools.json")] {
        project.resize("main", tokens);
        project
            .push("main")
            .input("baseline", baseline)
            .run()
            .exits(0);
    }
    assert_eq!(project.badge().unwrap(), "1,020 tokens");
    assert_eq!(project.published_file("badges/forecast.json"), None);
}

#[test]
fn a_server_without_a_name_does_not_take_over_the_history_of_one_that_has() {
    let project = Project::with_config("from: tools.json");
    project.resize("main", 1000);
    project.push("main").input("name", "admin").run().exits(0);
    project.resize("main", 3000);
    project
        .push("main")
        .run()
        .exits(0)
        .says("first measurement");
    assert_eq!(project.badge().unwrap(), "3,000 tokens");
}

#[test]
fn a_lost_race_is_decided_again_and_keeps_the_winners_files() {
    let project = Project::published("");
    project.resize("main", 1010);
    project.github.state().inject(
        "PATCH",
        "git/refs",
        3,
        Effect::Before(Box::new(|state| {
            _ = state.commit("mcp-cost", &[("other.txt", "kept")])
        })),
    );
    project
        .push("main")
        .run()
        .exits(0)
        .gives("published", "true");
    assert_eq!(
        (
            project.published_file("other.txt").unwrap().as_str(),
            project.history().len()
        ),
        ("kept", 2)
    );
}

#[test]
fn rate_limits_blips_and_lost_replies_are_ridden_out() {
    let project = Project::published("");
    project.resize("main", 1010);
    let mut state = project.github.state();
    state.inject(
        "GET",
        "git/ref/",
        1,
        Effect::Fail(
            403,
            "You have exceeded a secondary rate limit",
            Some(("retry-after", "1".into())),
        ),
    );
    state.inject(
        "POST",
        "git/trees",
        2,
        Effect::Fail(502, "Bad Gateway", None),
    );
    state.inject("POST", "git/commits", 1, Effect::LoseReply);
    state.inject("PATCH", "git/refs", 1, Effect::LoseReply);
    drop(state);
    project
        .push("main")
        .run()
        .exits(0)
        .gives("published", "true");
    assert_eq!(project.published_commits(), 2);
}

#[test]
fn a_refusal_names_the_wait_the_permission_or_the_rule() {
    let project = Project::published("");
    project.resize("main", 1010);
    project.github.state().inject(
        "POST",
        "git/trees",
        1,
        Effect::Fail(
            429,
            "Too many requests",
            Some(("retry-after", "3600".into())),
        ),
    );
    project.push("main").run().exits(3).says("rate limit");
    project
        .push("main")
        .input("github-token", READ_ONLY_TOKEN)
        .run()
        .exits(3)
        .says("`contents: write`")
        .gives("passed", "false");
    project
        .github
        .state()
        .protected
        .insert("mcp-cost".to_owned());
    let calls = project.calls_of(|| {
        _ = project
            .push("main")
            .run()
            .exits(3)
            .says("Repository rule violations")
            .says("A branch rule may cover `mcp-cost`")
    });
    assert_eq!(
        (
            calls
                .iter()
                .filter(|call| call.starts_with("PATCH"))
                .count(),
            project.published_commits()
        ),
        (1, 1)
    );
}

#[test]
fn a_branch_in_the_way_of_the_default_name_is_left_alone_and_fails_nothing() {
    for branch in ["mcp-cost", "mcp-cost/set-up"] {
        let project = Project::with_config("from: tools.json");
        project.resize("main", 1000);
        project.touch("mcp-cost-notes");
        project.touch(branch);
        let branches = project.github.state().branches.clone();
        let job = project
            .push("main")
            .run()
            .exits(0)
            .gives("published", "false");
        has(
            &job.summary,
            &format!("own branch `{branch}` is in the way"),
        );
        assert_eq!(project.github.state().branches, branches);
        project.github.state().branches.remove(branch);
        project
            .push("main")
            .run()
            .exits(0)
            .gives("published", "true");
    }
}

#[test]
fn a_branch_that_we_did_not_make_needs_a_folder() {
    let project = Project::with_config("from: tools.json\npublish-branch: gh-pages");
    project.resize("main", 1000);
    project.commit("gh-pages", &[("index.html", "site")]);
    project.push("main").run().exits(3).says("`publish-dir`");
    project
        .push("main")
        .input("publish-dir", "../up")
        .run()
        .exits(2);
    project
        .push("main")
        .input("publish-dir", "./cost #1/")
        .run()
        .exits(0)
        .gives("published", "true");
    project
        .push("main")
        .input("publish-dir", "cost #1")
        .run()
        .exits(0)
        .gives("diff", "0");
    let files = project.github.state().files("gh-pages");
    assert!(files.contains_key("index.html") && files.contains_key("cost #1/badges/weather.json"));
}

#[test]
fn a_long_history_stays_within_the_call_limits_and_is_pruned() {
    let project = Project::published("");
    let first = project.history().remove(0);
    let old = |index: usize| {
        let mut entry = first.clone();
        (entry["commit"], entry["capture"], entry["later"]) = (
            json!(format!("{index:040x}")),
            json!(index.to_string()),
            json!("x".repeat(100)),
        );
        format!("{entry}\n")
    };
    let history = (0..1999).map(old).collect::<String>() + &format!("{first}\n");
    assert!(history.len() > 1 << 20);
    let captures: Vec<_> = (1899..1999)
        .map(|index| format!("results/weather/captures/{index}.json"))
        .collect();
    project.commit(
        "mcp-cost",
        &captures
            .iter()
            .map(|path| (path.as_str(), "[]"))
            .chain([(HISTORY, history.as_str())])
            .collect::<Vec<_>>(),
    );

    project.resize("main", 1010);
    let calls = project.calls_of(|| _ = project.push("main").run().exits(0).gives("diff", "10"));
    assert!(calls.len() <= 15, "{calls:#?}");
    assert!(
        project
            .published_file(HISTORY)
            .unwrap()
            .starts_with(&history)
    );
    assert_eq!(
        project
            .github
            .state()
            .files("mcp-cost")
            .keys()
            .filter(|path| path.contains("captures/"))
            .count(),
        100
    );

    // A branch that shares nothing with any entry gives up after twenty compares. GitHub answers each
    // with a 404, which is asked about a second time.
    project.github.state().commit(
        "unrelated",
        &[
            (".mcp-cost.yml", "from: tools.json"),
            ("tools.json", &list_of(1010)),
        ],
    );
    for _ in 0..110 {
        project.touch("unrelated");
    }
    let calls =
        project.calls_of(|| _ = project.push("unrelated").run().exits(0).gives("diff", "0"));
    assert_eq!(
        calls
            .iter()
            .filter(|call| call.contains("/compare/"))
            .count(),
        2 * 20
    );
}

#[test]
fn of_several_servers_none_is_published_unless_all_pass() {
    let project = Project::with_config(
        "max-tokens: 500\nservers:\n- {name: weather, from: tools.json}\n- {name: admin, from: admin.json, max-tokens: 300}\n",
    );
    let release = |weather, admin: &str| {
        project.commit(
            "main",
            &[("tools.json", &list_of(weather)), ("admin.json", admin)],
        )
    };
    release(400, &list_of(300));
    project
        .push("main")
        .run()
        .exits(0)
        .gives("total-tokens", "700")
        .gives("tool-count", "2");
    release(410, &list_of(301));
    project
        .push("main")
        .run()
        .exits(1)
        .gives("diff", "11")
        .gives(
            "failure-reason",
            "admin: All tools: 301, where max-tokens allows 300",
        );
    release(600, "not json");
    project
        .push("main")
        .run()
        .exits(2)
        .gives("total-tokens", "");
    assert_eq!(
        (
            project.badge().unwrap().as_str(),
            project.published_commits()
        ),
        ("400 tokens", 2)
    );
}

#[test]
fn a_step_that_cannot_save_its_report_fails_before_the_badge_moves() {
    let project = Project::published("");
    project.resize("main", 1010);
    for path in ["tools.json/report.json", "."] {
        project
            .push("main")
            .input("output", path)
            .run()
            .exits(2)
            .says("cannot be written");
    }
    assert_eq!(project.published_commits(), 1);
}
