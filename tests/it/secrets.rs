//! A random secret, given in a random place, reaches no commit and no comment.

use serde_json::json;

use crate::support::http::{Response, Server};
use crate::support::project::{Job, Project};
use crate::support::servers::{respond, script};
use crate::support::{Folder, has, lacks, list_of};

/// The secret stands for `@`.
const ARGUMENTS: [&str; 11] = [
    "--header 'Authorization:Bearer @'",
    r#"--config '{"id":"@"}'"#,
    "-c 'server --api-key @'",
    "-p @",
    "-p@",
    "--mode=@",
    "@",
    "'Server=h;Password=@'",
    "mongodb://me:@%40@one,two/db",
    "https://host.example/@/mcp",
    "https://host.example/mcp#@",
];
const ADDRESSES: [&str; 4] = ["/@/mcp", "/mcp/u-@", "/mcp?id=@", "/mcp;session=@"];
const VALUES: [&str; 4] = [
    "@",
    "postgres://me:@@db/app",
    "https://@@errors.example/1",
    r#"{"a":{"id":"@"}}"#,
];
/// Ways in which a server repeats `$told`, which is all that it was given.
const LEAKS: [&str; 6] = [
    r#"echo "$told" >&2; exit 1"#,
    r#"echo "$told" | fold -w 7 >&2; exit 1"#,
    r#"echo "$told" | sed "s/\(.....\)/\1$(printf '\033')[1m/g" >&2; exit 1"#,
    r#"echo "$told""#,
    r#"on_list() { refuse -32000 "$(echo "$told" | tr -d '"')"; }"#,
    r#"capabilities='{"prompts":{}}'; on_other() { refuse -32000 "$(echo "$told" | tr -d '"')"; }"#,
];

fn pick<'a>(random: &mut fastrand::Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn secret(random: &mut fastrand::Rng) -> String {
    let alphabet = pick(
        random,
        &[
            "0123456789abcdef",
            "abcdefghijklmnopqrstuvwxyz",
            "ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz23456789",
        ],
    )
    .as_bytes();
    (0..random.usize(16..48))
        .map(|_| char::from(alphabet[random.usize(..alphabet.len())]))
        .collect()
}

fn assert_no_part_is_written(project: &Project, secret: &str, also: &str) {
    let state = project.github.state();
    let comments: Vec<_> = state.comments.iter().map(|comment| &comment.body).collect();
    let messages: Vec<_> = state
        .commits
        .values()
        .map(|commit| &commit.message)
        .collect();
    let written = format!(
        "{:?} {comments:?} {messages:?} {also}",
        state.files("mcp-cost")
    );
    let written = written.replace("\\n", "").replace(char::is_whitespace, "");
    for start in 0..=secret.len() - 8 {
        lacks(&written, &secret[start..start + 8]);
    }
}

fn play(seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let secret = secret(&mut random);
    let mut filled = |templates: &[&str]| pick(&mut random, templates).replacen('@', &secret, 1);
    let (argument, address, value) = (filled(&ARGUMENTS), filled(&ADDRESSES), filled(&VALUES));
    let leak = pick(&mut random, &LEAKS);
    let is_up = random.bool();
    let remote = Server::start(move |request| {
        if is_up {
            respond(request)
        } else {
            Response::bytes(404, "text/plain", format!("Cannot POST {}", request.target))
        }
    });

    let project = Project::with_config("launches: 1\ncomment: always");
    project.commit(
        "main",
        &[("server.sh", &script(&format!("told=\"$* $DATA\"\n{leak}")))],
    );
    project.touch("topic");
    let number = project.open("topic", "main");
    let give = |job: Job| match seed % 6 {
        0 => job.input("command", &format!("sh server.sh {argument}")),
        1 => job.input("url", &format!("{}{address}", remote.url)),
        2 => job
            .input("command", "sh server.sh")
            .input("env", &format!("DATA={value}")),
        3 => job
            .input("command", "sh server.sh")
            .variable("DATA", &value),
        4 => job
            .input("command", "sh server.sh")
            .input("baseline-command", &format!("sh server.sh {argument}")),
        _ => job.input("command", "sh server.sh").input(
            "client-capabilities",
            &json!({"experimental": {"id": value}}).to_string(),
        ),
    };
    for job in [project.pull_request(number), project.push("main")] {
        let job = give(job).run();
        assert!(
            matches!(job.ran.code, Some(0 | 3)),
            "seed {seed}: {}",
            job.ran.all()
        );
        let report = job.workspace.read(&job.outputs["report"]);
        assert_no_part_is_written(
            &project,
            &secret,
            &format!("{report} {} {:?}", job.summary, job.outputs),
        );
    }
    has(&project.comment(number), "Context cost");
}

#[test]
fn a_secret_in_a_random_place_is_never_written() {
    (0..12).for_each(play);
}

#[test]
#[ignore = "slow"]
fn the_same_for_more_seeds() {
    let last = std::env::var("MCP_COST_SEEDS").map_or(36, |count| count.parse().unwrap());
    (12..last).for_each(play);
}

const KEY: &str = "q7Zp2LxV9mK4tRw8Yb3NfJ6d";

#[test]
fn a_crash_links_to_the_log_and_posts_none_of_it() {
    let project = Project::published("");
    project.commit(
        "crash",
        &[
            (".env", KEY),
            (".mcp-cost.yml", "command: sh -c 'cat .env >&2; exit 1'"),
        ],
    );
    let number = project.open("crash", "main");
    let job = project
        .pull_request(number)
        .variable("GITHUB_RUN_ID", "77")
        .run()
        .exits(3)
        .says(KEY);
    has(
        &project.comment(number),
        "[the job's log](https://github.com/acme/weather/actions/runs/77)",
    );
    assert_no_part_is_written(&project, KEY, &job.workspace.read(&job.outputs["report"]));
}

#[test]
fn a_probes_password_and_a_cut_constant_stay_out() {
    let server = script(r#"on_other() { reply '{"contents":[{"text":"a"}]}'; }"#);
    let project = Project::with_config(&format!(
        "command: sh server.sh\nprobes: [{{resource: 'db://me:{KEY}@host/rows', max-tokens: 0}}]"
    ));
    project.commit("main", &[("server.sh", &server)]);
    project.push("main").run().exits(1).says("db://host/rows");
    assert_no_part_is_written(&project, KEY, "");

    let long = KEY.repeat(20);
    let project = Project::published("");
    let constant = json!([{"name": "find", "inputSchema": {"type": "object", "properties": {"a": {"const": long, "type": 5}}}}]);
    project.commit("leak", &[("tools.json", &constant.to_string())]);
    project
        .pull_request(project.open("leak", "main"))
        .input("env", &format!("TOKEN={long}"))
        .run();
    assert_no_part_is_written(&project, KEY, "");
}

#[test]
fn a_list_that_holds_a_key_is_not_published() {
    let project = Project::with_config("from: tools.json");
    project.commit(
        "main",
        &[("tools.json", &list_of(100).replacen("word", KEY, 1))],
    );
    project
        .push("main")
        .input("env", &format!("API_KEY={KEY}"))
        .run()
        .exits(3)
        .says("holds a key");
    assert_eq!(project.published_commits(), 0);
}

#[test]
fn a_plain_value_does_not_erase_the_servers_name() {
    let folder = Folder::new();
    folder.write(
        "server.sh",
        script("").replace("scripted", "weather-server"),
    );
    let measurement = folder
        .run("measure --json --env SERVICE_NAME=weather-server -- sh server.sh")
        .exits(0)
        .json();
    assert_eq!(measurement["serverName"], "weather-server");
}
