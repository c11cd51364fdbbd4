//! The one comment: when it appears, what it says, and that it stays one.

use serde_json::json;

use crate::support::github::{BOT, Effect, JOB_TOKEN, PERSONAL_TOKEN};
use crate::support::project::Project;
use crate::support::{has, lacks, list_of, servers, tool};

#[test]
fn there_is_a_comment_only_for_news_unless_told_otherwise() {
    let project = Project::published("");
    let quiet = project.propose("quiet", 1000);
    let grown = project.propose("grown", 1010);
    project.pull_request(quiet).run().exits(0);
    project
        .pull_request(grown)
        .input("comment", "false")
        .run()
        .exits(0);
    assert!(project.github.state().comments.is_empty());
    project
        .pull_request(quiet)
        .input("comment", "always")
        .run()
        .exits(0);
    project.pull_request(grown).run().exits(0);
    has(&project.comment(quiet), "✅ `weather` is unchanged");
    has(
        &project.comment(grown),
        "✅ `weather` grew by 10 tokens (+1.0%)",
    );
    let calls = project.calls_of(|| _ = project.pull_request(grown).run());
    assert!(
        calls.iter().all(|call| call.starts_with("GET")),
        "{calls:?}"
    );
}

#[test]
fn a_lost_reply_or_a_parallel_job_leaves_one_comment() {
    let project = Project::published("");
    let lost = project.propose("lost", 1010);
    let raced = project.propose("raced", 1010);
    project
        .github
        .state()
        .inject("POST", "comments", 1, Effect::LoseReply);
    project
        .pull_request(lost)
        .run()
        .exits(0)
        .ran
        .never_says("::warning");
    let theirs = project.comment(lost);
    project.github.state().inject(
        "POST",
        "comments",
        1,
        Effect::Before(Box::new(move |state| {
            _ = state.add_comment(raced, Some(BOT), &theirs)
        })),
    );
    project
        .pull_request(raced)
        .input("max-tokens", "5")
        .run()
        .exits(1);
    has(&project.comment(raced), "❌");
}

#[test]
fn in_a_long_thread_only_our_own_comment_is_edited() {
    let project = Project::published("");
    let number = project.propose("grow", 1010);
    project.pull_request(number).run().exits(0);
    let ours = project.github.state().comments.remove(0).body;
    for index in 0..250 {
        let (author, body) = [
            (None, ours.as_str()),
            (Some("someone"), &ours),
            (Some("someone"), "Looks good"),
        ][index.min(2)];
        project.github.state().add_comment(number, author, body);
    }
    for tokens in [1020, 1030] {
        project.resize("grow", tokens);
        project.pull_request(number).run().exits(0);
    }
    has(&project.comment(number), "grew by 30 tokens");
    let state = project.github.state();
    assert_eq!(
        (
            state.comments.len(),
            &state.comments[0].body,
            &state.comments[1].body
        ),
        (251, &ours, &ours)
    );
}

#[test]
fn a_personal_token_finds_its_own_comment() {
    let project = Project::published("");
    let number = project.propose("grow", 1010);
    for budget in ["2000", "3000"] {
        project
            .pull_request(number)
            .input("github-token", PERSONAL_TOKEN)
            .input("max-tokens", budget)
            .run()
            .exits(0);
    }
    let state = project.github.state();
    assert_eq!(state.comments.len(), 1);
    has(&state.comments[0].body, "3,000");
}

#[test]
fn a_matrix_keeps_a_comment_for_each_name_and_a_config_one_for_all() {
    let config = |names: &[&str]| {
        format!(
            "servers:\n{}",
            names
                .iter()
                .map(|name| format!("- {{name: {name}, from: tools.json}}\n"))
                .collect::<String>()
        )
    };
    let project = Project::with_config(&config(&["a", "b"]));
    let matrix = project.propose("matrix", 100);
    let whole = project.propose("whole", 100);
    for name in ["a", "b", "a"] {
        project
            .pull_request(matrix)
            .input("name", name)
            .run()
            .exits(0)
            .gives("total-tokens", "100");
    }
    assert_eq!(project.comments(matrix).len(), 2);
    project.pull_request(whole).run().exits(0);
    project.commit("whole", &[(".mcp-cost.yml", &config(&["a", "b", "c"]))]);
    project.pull_request(whole).run().exits(0);
    has(&project.comment(whole), "All 3 servers pass");
}

#[test]
fn a_slow_run_of_an_older_commit_leaves_the_comment_alone() {
    let project = Project::published("");
    let number = project.propose("grow", 2000);
    let slow = project.pull_request(number);
    project.resize("grow", 1010);
    project.pull_request(number).run().exits(0);
    slow.run().exits(1);
    has(&project.comment(number), "✅");
}

#[test]
fn three_thousand_changed_tools_fit_and_the_rest_is_said_to_be_left_out() {
    let list = |grown: usize| {
        json!(
            (0..3000)
                .map(|index| tool(&format!("tool_{index}"), 5 + grown * (1 + index % 40)))
                .collect::<Vec<_>>()
        )
        .to_string()
    };
    let project = Project::with_config("from: tools.json\nmax-description-tokens: 10");
    project.commit("main", &[("tools.json", &list(0))]);
    project.push("main").run().exits(0);
    project.commit("grow", &[("tools.json", &list(1))]);
    let number = project.open("grow", "main");
    let job = project
        .pull_request(number)
        .run()
        .exits(1)
        .gives("tool-changes-count", "3000");
    let comment = project.comment(number);
    assert!(job.outputs["tool-changes"].len() <= 100_000);
    assert!(comment.len() < 65_536 && job.summary.len() < 1 << 20);
    for part in [
        "❌ `weather` grew by 61,500 tokens",
        "**To pass:**",
        "left out to fit",
    ] {
        has(&comment, part);
    }
    assert!(
        serde_json::from_str::<serde_json::Value>(&job.outputs["tool-changes"])
            .unwrap()
            .is_array()
    );
}

#[test]
fn what_a_comment_looks_like() {
    let project = Project::published("max-tool-tokens: 1000");
    let schema = json!({"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "required": ["query"], "properties": {"query": {"type": "array"}}});
    let mut find = tool("find", 955);
    find["inputSchema"] = schema;
    project.commit(
        "grow",
        &[("tools.json", &json!([find, tool("count", 60)]).to_string())],
    );
    let number = project.open("grow", "main");
    project.pull_request(number).run().exits(1);
    insta::assert_snapshot!(project.comment(number));
}

#[test]
fn a_servers_text_is_inert_everywhere() {
    let hostile = "x\n::error::forged\r##[add-mask]y\u{1b}[2J @team <script>|`$(id)`\npassed=true";
    let project = Project::published("max-tool-tokens: 1000");
    let named =
        json!([{"name": hostile, "description": format!("{hostile} {}", "word ".repeat(1000))}])
            .to_string();
    project.commit("named", &[("tools.json", &named)]);
    project.commit(
        "logged",
        &[
            (".mcp-cost.yml", "command: sh -c 'cat log >&2; exit 1'"),
            ("log", &format!("```\n{hostile}")),
        ],
    );
    for branch in ["named", "logged"] {
        let number = project.open(branch, "main");
        let job = project.pull_request(number).run().gives("passed", "false");
        assert_eq!(job.outputs.len(), 13);
        lacks(&job.outputs["failure-reason"], "$(");
        let log = job.ran.all();
        assert!(
            log.split(['\n', '\r'])
                .all(|line| !line.trim_start().starts_with("::error::")),
            "{log}"
        );
        for live in ["##[", "\u{1b}"] {
            lacks(&log, live);
        }
        let mut html = String::new();
        pulldown_cmark::html::push_html(
            &mut html,
            pulldown_cmark::Parser::new_ext(
                &project.comment(number),
                pulldown_cmark::Options::ENABLE_TABLES,
            ),
        );
        assert_eq!(html.contains("&lt;script&gt;"), branch == "named");
        lacks(&html, "<script>");
    }
}

#[test]
fn the_server_gets_no_token_and_no_secret_is_written() {
    let project = Project::with_config("command: sh server.sh --api-key flag-secret");
    let leaky = r#"env > environment; echo "key $API_KEY $*" >&2; [ -z "$CRASH" ] || exit 1; echo "banner $API_KEY $INHERITED_TOKEN""#;
    project.commit("main", &[("server.sh", &servers::script(leaky))]);
    project.touch("topic");
    let number = project.open("topic", "main");
    let secrets = ["input-secret", "flag-secret", "inherited-secret", JOB_TOKEN];
    for (job, code) in [
        (project.push("main"), 0),
        (project.pull_request(number).variable("CRASH", "1"), 3),
    ] {
        let job = job
            .input("env", "API_KEY=input-secret")
            .variable("INHERITED_TOKEN", "inherited-secret")
            .variable("RENAMED", JOB_TOKEN);
        let job = job
            .variable("ACTIONS_RUNTIME_TOKEN", "runtime")
            .variable("GITHUB_ENV", "/env")
            .variable("GITHUB_ARTIFACTS", "/artifacts")
            .variable("GITHUB_ARTIFACTS_LIST", "/list")
            .run()
            .exits(code)
            .says("***");
        let environment = job.workspace.read("environment");
        for given in ["API_KEY=input-secret", "INHERITED_TOKEN=inherited-secret"] {
            has(&environment, given);
        }
        for withheld in [
            JOB_TOKEN,
            "INPUT_",
            "ACTIONS_RUNTIME",
            "GITHUB_ARTIFACTS",
            "GITHUB_OUTPUT",
            "GITHUB_ENV",
            "GITHUB_STEP_SUMMARY",
        ] {
            lacks(&environment, withheld);
        }
        let published = project.github.state().files("mcp-cost");
        let written = format!(
            "{} {} {:?} {published:?} {:?} {}",
            job.ran.all(),
            job.summary,
            job.outputs,
            project.comments(number),
            job.workspace.read(&job.outputs["report"])
        );
        for secret in secrets.iter() {
            lacks(&written, secret);
        }
    }
}

#[test]
fn a_secret_in_the_list_draws_a_warning_and_stays_out_of_the_comment() {
    let project = Project::published("");
    project.commit(
        "leak",
        &[(
            "tools.json",
            &list_of(1000).replacen("word", "Uses sk-live-123456", 1),
        )],
    );
    let number = project.open("leak", "main");
    project
        .pull_request(number)
        .input("env", "KEY=sk-live-123456")
        .run()
        .exits(0)
        .says("The tool list holds the value")
        .ran
        .never_says("sk-live");
    lacks(&project.comment(number), "sk-live");
}
