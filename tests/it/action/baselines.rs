//! Which measurement a run is compared with.

use crate::support::github::Effect;
use crate::support::project::{HISTORY, Project};
use crate::support::{Folder, has, list_of, servers};

#[test]
fn a_stale_branch_answers_for_its_own_change_alone() {
    let project = Project::published("");
    project.touch("stale");
    project.resize("main", 700);
    project.push("main").run().exits(0);
    // Alone it is compared with where it forked; merged, with the base as it is now.
    project
        .push("stale")
        .run()
        .exits(0)
        .gives("baseline-tokens", "1000")
        .gives("diff", "0");
    project
        .pull_request(project.open("stale", "main"))
        .run()
        .exits(0)
        .gives("baseline-tokens", "700")
        .gives("diff", "0");
}

#[test]
fn growth_is_explained_when_the_bases_own_run_has_not_finished() {
    let project = Project::published("");
    let own = project.propose("own", 1200);
    project
        .pull_request(own)
        .run()
        .exits(1)
        .ran
        .never_says("may still be under way");
    project.resize("main", 1200);
    project.touch("docs");
    project
        .pull_request(project.open("docs", "main"))
        .run()
        .exits(1)
        .says("may still be under way");
}

#[test]
fn a_release_branch_keeps_its_own_history_and_leaves_the_badge() {
    let project = Project::published("publish-from: [main, release/*]");
    project.resize("release/1", 1040);
    project.resize("main", 500);
    project.push("main").run().exits(0);
    project.push("release/1").run().exits(0).gives("diff", "40");
    project.commit("release/1", &[]);
    project.push("release/1").run().exits(0).gives("diff", "0");
    project.push("main").run().exits(0).gives("diff", "0");
    assert_eq!(
        (project.badge().unwrap().as_str(), project.history().len()),
        ("500 tokens", 3)
    );
}

#[test]
fn after_a_force_push_the_newest_entry_serves_and_that_is_said() {
    let project = Project::published("");
    project.github.state().branches.remove("main");
    project.commit(
        "main",
        &[
            (".mcp-cost.yml", "from: tools.json"),
            ("tools.json", &list_of(1200)),
        ],
    );
    project
        .push("main")
        .run()
        .exits(1)
        .gives("diff", "200")
        .says("as after a force-push");
}

#[test]
fn an_entry_far_back_is_found_by_comparing() {
    let project = Project::published("");
    for _ in 0..120 {
        project.touch("old");
    }
    project.resize("main", 500);
    project.push("main").run().exits(0);
    project
        .push("old")
        .run()
        .exits(0)
        .gives("baseline-tokens", "1000")
        .ran
        .never_says("force-push");
}

#[test]
fn an_old_job_run_again_never_takes_the_badge_back() {
    let project = Project::published("");
    project.resize("main", 1010);
    let earlier = project.push("main");
    project.resize("main", 1020);
    project.push("main").run().exits(0);
    earlier
        .run()
        .exits(0)
        .gives("diff", "10")
        .gives("published", "false");
    assert_eq!(
        (project.badge().unwrap().as_str(), project.history().len()),
        ("1,020 tokens", 2)
    );
}

#[test]
fn a_new_name_is_a_first_measurement_with_a_warning() {
    let project = Project::published("");
    let number = project.propose("rename", 5000);
    project
        .pull_request(number)
        .input("name", "climate")
        .run()
        .exits(0)
        .gives("baseline-tokens", "");
    has(&project.comment(number), "This is the first measurement");
    has(
        &project.comment(number),
        "The history has `weather`, but not this name",
    );
}

#[test]
fn a_baseline_that_cannot_be_read_is_an_error_and_is_not_overwritten() {
    let project = Project::published("");
    let history = project.published_file(HISTORY).unwrap();
    let capture = format!(
        "results/weather/captures/{}.json",
        project.history()[0]["capture"].as_str().unwrap()
    );
    let stored = project.published_file(&capture).unwrap();
    for (path, content, cause) in [
        (HISTORY, format!("{history}<<<<<<< HEAD\n"), "line 2"),
        (
            HISTORY,
            history.replace(r#""formatVersion":1"#, r#""formatVersion":2"#),
            "Upgrade mcp-cost",
        ),
        (
            &capture,
            stored.replace("word ", ""),
            "was changed after it was stored",
        ),
    ] {
        let head = project.commit(
            "mcp-cost",
            &[(HISTORY, &history), (&capture, &stored), (path, &content)],
        );
        project
            .push("main")
            .run()
            .exits(3)
            .says(cause)
            .gives("passed", "false");
        assert_eq!(project.github.state().branches["mcp-cost"], head);
    }
    project
        .push("main")
        .input("github-token", "")
        .run()
        .exits(3)
        .says("`contents: read`");
}

#[test]
fn an_outage_while_reading_the_baseline_exits_3() {
    let project = Project::published("");
    project.resize("main", 1010);
    project.github.state().inject(
        "GET",
        "history.jsonl",
        usize::MAX,
        Effect::Fail(503, "Service Unavailable", None),
    );
    project
        .push("main")
        .run()
        .exits(3)
        .says("The baseline cannot be read")
        .says("HTTP 503");
    assert_eq!(project.published_commits(), 1);
}

#[test]
fn a_given_baseline_replaces_the_history() {
    let project = Project::published("");
    let last_release = servers::script(&format!(
        "on_list() {{ reply '{{\"tools\":{}}}'; }}",
        list_of(800)
    ));
    project.commit(
        "main",
        &[
            ("release.sh", &last_release),
            ("release.json", &list_of(990)),
        ],
    );
    project
        .push("main")
        .input("baseline-command", "sh release.sh")
        .run()
        .exits(1)
        .gives("diff", "200");
    project
        .push("main")
        .input("baseline", "release.json")
        .run()
        .exits(0)
        .gives("diff", "10");
    project
        .push("main")
        .input("baseline", "missing.json")
        .run()
        .exits(3);
    project
        .push("main")
        .input("baseline-command", "false")
        .run()
        .exits(3)
        .says("The baseline cannot be read");
}

#[test]
fn check_reads_the_history_from_the_clone() {
    let clone = Folder::new();
    clone
        .write(".mcp-cost.yml", "from: tools.json")
        .write("tools.json", list_of(1000));
    for line in [
        "init -q -b main",
        "remote add origin git@github.com:acme/weather.git",
        "add .",
        "commit -qm first",
    ] {
        clone.git(line);
    }
    clone
        .run("check")
        .exits(0)
        .says("git fetch origin mcp-cost");

    // The action has published the first commit, and recorded a second that failed.
    let project = Project::published("");
    project.resize("main", 1200);
    project.push("main").run().exits(1);
    clone
        .write("tools.json", list_of(1200))
        .git("commit -qam second");
    let mut history = project.published_file(HISTORY).unwrap();
    for (entry, local) in project.history().iter().zip(["HEAD~", "HEAD"]) {
        history = history.replace(
            entry["commit"].as_str().unwrap(),
            &clone.git(&format!("rev-parse {local}")),
        );
    }
    clone.git("switch -q --orphan data");
    for (path, content) in project.github.state().files("mcp-cost").iter() {
        clone.write(path, content);
    }
    clone.write(HISTORY, history);
    for line in [
        "add .",
        "commit -qm data",
        "update-ref refs/remotes/origin/mcp-cost HEAD",
        "switch -q main",
    ] {
        clone.git(line);
    }

    clone
        .run("check")
        .exits(1)
        .says("❌ `weather` grew by 200 tokens");
    clone.run("check --accept").exits(0);
    clone.git("switch -qc topic");
    clone.run("check").exits(0).says("is unchanged");
    assert_eq!(clone.git("status --porcelain"), "");
}
