//! The main job, from the first push to a crashed server.

use serde_json::{Value, json};

use crate::support::project::{Finished, Job, Project};
use crate::support::{column, has, lacks, servers, tool};

pub struct Releases {
    /// Each is a command, its size, and its badge's message.
    old: (String, &'static str),
    new: (String, &'static str),
    growth: &'static str,
    heavy_tool: &'static str,
}

impl Releases {
    pub fn of_filesystem_server() -> Self {
        let old = servers::real("filesystem-2025-11-25");
        let new = servers::real("filesystem-2026-7-10");
        Self {
            old: (old, "2,640 tokens"),
            new: (new, "2,823 tokens"),
            growth: "183",
            heavy_tool: "read_media_file",
        }
    }
}

/// `run` runs one job, so that each way of starting the action can be put through the same story.
pub fn tell(releases: &Releases, project: &Project, run: impl Fn(Job) -> Finished) {
    let Releases {
        old,
        new,
        growth,
        heavy_tool,
    } = releases;
    let release = |branch, command: &str| {
        project.commit(
            branch,
            &[(
                ".mcp-cost.yml",
                &format!("command: {command}\nbasis: wire\nmax-tool-tokens: 260\n"),
            )],
        )
    };
    let badge = || project.badge().unwrap();

    // The first push publishes, and the same again commits nothing.
    release("main", &old.0);
    run(project.push("main"))
        .exits(0)
        .gives("published", "true")
        .gives("diff", "")
        .gives("passed", "true");
    assert_eq!(
        (badge(), project.published_commits()),
        (old.1.to_owned(), 1)
    );
    run(project.push("main"))
        .exits(0)
        .gives("published", "false")
        .gives("diff", "0");
    assert_eq!(project.published_commits(), 1);

    // A pull request that grows fails, and the same comment turns green once it is mended.
    release("upgrade", &new.0);
    let upgrade = project.open("upgrade", "main");
    let failed = run(project.pull_request(upgrade))
        .exits(1)
        .gives("diff", growth)
        .gives("passed", "false");
    let over: Value = serde_json::from_str(&failed.outputs["over-budget"]).unwrap();
    assert_eq!(
        (column(&over, "subject"), column(&over, "server")),
        (json!([heavy_tool]), json!(["weather"]))
    );
    has(&project.comment(upgrade), "### ❌ `weather`");
    has(
        &project.comment(upgrade),
        &format!("`{heavy_tool}` (290, limit 260)"),
    );
    release("upgrade", &old.0);
    run(project.pull_request(upgrade)).exits(0);
    has(&project.comment(upgrade), "✅ `weather` is unchanged");
    assert_eq!(project.published_commits(), 1);

    // On main the regression stays red, and an unrelated pull request is not blamed for it.
    release("main", &new.0);
    run(project.push("main"))
        .exits(1)
        .gives("published", "false");
    project.touch("main");
    run(project.push("main")).exits(1).gives("diff", growth);
    assert_eq!(badge(), old.1);
    project.touch("docs");
    let docs = project.open("docs", "main");
    run(project.pull_request(docs)).exits(0).gives("diff", "0");
    assert_eq!(project.comments(docs), [""; 0]);

    // `accept` waives the growth, though never a budget.
    run(project.push("main").input("accept", "true")).exits(1);
    assert_eq!(badge(), old.1);
    run(project
        .push("main")
        .input("accept", "true")
        .input("tool-budgets", &format!("{heavy_tool}: 300")))
    .exits(0)
    .gives("published", "true");
    assert_eq!(badge(), new.1);

    // A crashed server, or one with no tools, moves nothing.
    let commits = project.published_commits();
    let scripts = [
        (
            "crash.sh",
            "echo 'Cannot find module' >&2; exit 1".to_owned(),
        ),
        (
            "empty.sh",
            servers::script("on_list() { reply '{\"tools\":[]}'; }"),
        ),
    ];
    for ((file, script), code) in scripts.iter().zip([3, 1]) {
        project.commit("main", &[(file, script)]);
        release("main", &format!("sh {file}"));
        run(project
            .push("main")
            .input("accept", "true")
            .input("launches", "1"))
        .exits(code)
        .gives("passed", "false")
        .gives("published", "false");
    }
    assert_eq!(
        (badge(), project.published_commits()),
        (new.1.to_owned(), commits)
    );
}

#[test]
fn with_a_scripted_server() {
    let project = Project::with_config("");
    let server = |heavy| {
        servers::script(&format!(
            "on_list() {{ reply '{}'; }}",
            json!({"tools": [tool("read", heavy), tool("write", 200)]})
        ))
    };
    project.commit(
        "main",
        &[("old.sh", &server(200)), ("new.sh", &server(275))],
    );
    let releases = Releases {
        old: ("sh old.sh".into(), "432 tokens"),
        new: ("sh new.sh".into(), "507 tokens"),
        growth: "75",
        heavy_tool: "read",
    };
    tell(&releases, &project, |job| job.run());
}

#[test]
#[ignore = "needs the npm servers"]
fn with_the_filesystem_server() {
    tell(
        &Releases::of_filesystem_server(),
        &Project::with_config(""),
        |job| job.run(),
    );
}

#[test]
fn a_run_tells_the_runner_everything() {
    let project = Project::published("max-tool-tokens: 1050");
    let number = project.propose("grow", 1100);
    let job = project.pull_request(number).run().exits(1);
    let job = job
        .says("::error title=Context cost of weather::`find`: 1,098, where `max-tool-tokens` allows 1,050");
    insta::assert_debug_snapshot!(job.outputs);
    assert_eq!(
        project.comment(number).split_once('\n').unwrap().1,
        job.summary.trim_end().to_owned() + "\n"
    );
    assert_eq!(
        job.workspace.json(&job.outputs["report"])["servers"][0]["delta"],
        100
    );
}

#[test]
fn a_crash_is_an_error_with_its_stderr_even_when_only_reporting() {
    let project = Project::published("");
    project.commit(
        "crash",
        &[(
            ".mcp-cost.yml",
            "command: sh -c 'echo no such module >&2; exit 7'",
        )],
    );
    let number = project.open("crash", "main");
    let job = project
        .pull_request(number)
        .input("fail", "false")
        .run()
        .exits(3)
        .gives("total-tokens", "")
        .gives("diff", "")
        .gives("badge", "");
    for text in [project.comment(number), job.summary, job.ran.stdout] {
        has(&text, "exited with status 7");
        assert_eq!(
            text.contains("no such module"),
            text.contains("::error"),
            "only the log has it:\n{text}"
        );
        lacks(&text, "tokens");
    }
}

#[test]
fn only_reporting_publishes_and_says_that_it_failed() {
    let project = Project::published("fail: false");
    project.resize("main", 2000);
    project
        .push("main")
        .run()
        .exits(0)
        .gives("passed", "false")
        .gives("published", "true")
        .says("::warning title=Context cost");
    assert_eq!(project.badge().unwrap(), "2,000 tokens");
}

#[test]
fn a_mistyped_input_names_itself_and_the_nearest() {
    let project = Project::published("");
    let job = project
        .push("main")
        .input("max-tool-token", "5")
        .run()
        .exits(2)
        .gives("passed", "false");
    job.says("`max-tool-token` is not a setting; the nearest is `max-tool-tokens`");
    project
        .push("main")
        .input("comand", "node")
        .run()
        .exits(2)
        .says("the nearest is `command`");
    project
        .push("main")
        .input("dir", "the workflow's own variable")
        .run()
        .exits(0);
    project
        .push("main")
        .input("github-token", "two words")
        .run()
        .exits(2)
        .says("`github-token`");
}
