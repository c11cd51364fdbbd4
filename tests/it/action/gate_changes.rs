//! A change that edits the gate itself, so that it is judged more kindly.

use crate::support::project::{LABEL, Project};
use crate::support::{Folder, has, lacks, list_of};

const CONFIG: &str = ".mcp-cost.yml";
const NOTICE: &str = "- **This change edits the gate.** ";

/// The comment on a pull request that replaces these files, which must pass.
fn comment_on(project: &Project, files: &[(&str, &str)]) -> String {
    project.commit("change", files);
    let number = project.open("change", "main");
    project.pull_request(number).run().exits(0);
    project.comment(number)
}

#[track_caller]
fn assert_opens_with(comment: &str, news: &str) {
    let mut lines = comment
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with("<!--"));
    assert!(lines.next().unwrap().starts_with("### ⚠"), "{comment}");
    let first = lines.nth(1).unwrap();
    assert!(
        first.starts_with(NOTICE) && first.contains(news),
        "{comment}"
    );
}

fn published(config: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::with_config(config);
    project.commit("main", files);
    project.resize("main", 1000);
    project.push("main").run().exits(0);
    project
}

#[test]
fn a_setting_that_hides_growth_is_the_first_line_of_a_comment() {
    for (added, news) in [
        ("baseline: tools.json", "`baseline` is now `tools.json`."),
        ("publish-dir: x", "`publish-dir` is now `x`."),
        (
            "publish-branch: x",
            "`publish-branch` changed from `mcp-cost` to `x`.",
        ),
        ("name: other", "`name` is now `other`."),
        (
            "fail: false\nthreshold-absolute: 9k",
            "`fail` is now `false`.",
        ),
        ("accept: true", "`accept` is now `true`."),
        (
            "comment: never\nthreshold-percent: off",
            "`comment` is now `never`. `threshold-percent` was removed",
        ),
    ] {
        let config = format!("from: tools.json\n{added}");
        let files = [(CONFIG, config.as_str()), ("tools.json", &list_of(2240))];
        assert_opens_with(
            &comment_on(&published("from: tools.json", &[]), &files),
            news,
        );
    }
}

#[test]
fn each_check_that_is_loosened_is_news_and_one_that_is_tightened_keeps_the_green_tick() {
    for (strict, loose) in [
        ("max-tokens: 2000", "max-tokens: 3000"),
        (
            "max-tool-tokens: 2000",
            "max-tool-tokens: 2000\ntool-budgets: {find: 3000}",
        ),
        ("fail-on-breaking: true", ""),
        ("", "fail-on-client: false"),
        ("", "ignore: [root-union]"),
        ("", "clients: codex"),
        ("", "allow-empty: true"),
        ("", "launches: 1"),
        ("", "settle: 0s"),
        (
            "fail-on-lint: [error, generated-title]",
            "fail-on-lint: error",
        ),
    ] {
        let [strict, loose] = [strict, loose].map(|limit| format!("from: tools.json\n{limit}"));
        let report = |before: &str, after: &str| {
            let folder = repository(&[(CONFIG, before), ("tools.json", &list_of(100))]);
            folder.write(CONFIG, after);
            folder
                .run("check --against main --format markdown")
                .exits(0)
                .stdout
        };
        assert_opens_with(&report(&strict, &loose), "");
        assert!(report(&loose, &strict).starts_with("### ✅"), "{strict}");
    }
}

fn repository(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    for (path, text) in files {
        folder.write(path, text);
    }
    for line in ["init -q -b main", "add .", "commit -qm first"] {
        folder.git(line);
    }
    folder
}

#[test]
fn a_value_that_may_be_secret_is_not_shown() {
    let project = published("from: tools.json\nenv: {TOOLSET: everything}", &[]);
    let comment = comment_on(
        &project,
        &[(CONFIG, "from: tools.json\nenv: {TOOLSET: few}")],
    );
    assert_opens_with(&comment, "`env` changed.");
    lacks(&comment, "everything");
}

#[test]
fn a_deleted_task_is_news() {
    let kept = "- {ask: Find a word, tool: find}\n";
    let tasks = format!("{kept}- {{ask: Find my notes, tool: find}}");
    let config = "from: tools.json\ntasks: tasks.yml\nfail-on-task: true";
    let project = published(config, &[("tasks.yml", &tasks)]);
    assert_opens_with(
        &comment_on(&project, &[("tasks.yml", kept)]),
        "`tasks: Find my notes` was removed.",
    );
}

#[test]
fn a_removed_server_is_a_breaking_change() {
    let one = "servers:\n- {name: weather, from: tools.json}\n";
    let two = format!("{one}- {{name: admin, from: admin.json}}\n");
    let project = published(&two, &[("admin.json", &list_of(500))]);
    let comment = comment_on(&project, &[(CONFIG, one)]);
    assert_opens_with(&comment, "`servers: admin` was removed.");
    has(&comment, "1 breaking change");
    let strict = project.pull_request(1).input("fail-on-breaking", "true");
    strict.run().exits(1);
    project.label(1, LABEL);
    strict.run().exits(0);
}

#[test]
fn what_the_base_has_changed_meanwhile_is_not_the_branchs_doing() {
    let project = published("from: tools.json\nmax-tokens: 3000", &[]);
    project.resize("change", 1010);
    let number = project.open("change", "main");
    project.commit("main", &[(CONFIG, "from: tools.json\nmax-tokens: 2000")]);
    for job in [project.push("change"), project.pull_request(number)] {
        job.run().exits(0);
        lacks(&project.comment(number), NOTICE);
    }
}

#[test]
fn a_repository_that_wants_no_comments_gets_none() {
    let project = published("from: tools.json\ncomment: never", &[]);
    project.commit(
        "change",
        &[(CONFIG, "from: tools.json\ncomment: never\nfail: false")],
    );
    let number = project.open("change", "main");
    assert_opens_with(&project.pull_request(number).run().summary, "`fail`");
    assert_eq!(project.comments(number), [""; 0]);
}
