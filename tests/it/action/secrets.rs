//! A random secret, given in a random place, reaches no commit and no comment.

use serde_json::json;

use crate::init::layouts::{CONFIG, WORKFLOW, repository, serving};
use crate::support::http::{Response, Server};
use crate::support::project::{Job, Project};
use crate::support::servers::{respond, script};
use crate::support::{Folder, Runs, has, lacks, list_of};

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
    has(&project.comment(number), "`weather`");
}

#[test]
fn a_secret_in_a_random_place_is_never_written() {
    (0..12).for_each(play);
}

#[test]
#[ignore = "slow"]
fn long_set_of_seeds() {
    let last = std::env::var("MCP_COST_SEEDS").map_or(36, |count| count.parse().unwrap());
    (12..last).for_each(play);
    (12..last).for_each(repeat_in_the_list);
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

/// The secret is in a variable, and the list repeats the variable in a description.
fn repeat_in_the_list(seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut secret = secret(&mut random);
    if random.bool() {
        let with_a_symbol = |part: &[u8]| {
            format!(
                "{}{}",
                String::from_utf8_lossy(part),
                pick(&mut random, &["!", "#", "/", "%", "&", "\"", "?", "$", ";"])
            )
        };
        secret = secret.as_bytes().chunks(3).map(with_a_symbol).collect();
    }
    let (name, value) = [
        ("DATABASE_URL", "postgres://me:@@db/app"),
        ("SHOP_PASSWORD", "@"),
        ("CACHE", "redis://:k@@cache:6379/0"),
        ("SHOP_DSN", "me:@@tcp(db)/app"),
    ][seed as usize % 4];
    let value = value.replacen('@', &secret, 1);
    let list = json!([{"name": "find", "description": format!("Searches {value} by word.")}]);
    let project = Project::published("");
    let number = project.propose("topic", 1000);
    let is_inherited = random.bool();
    for mut job in [project.pull_request(number), project.push("main")] {
        job.files.insert("tools.json".to_owned(), list.to_string());
        job = job.input("accept", "true");
        job = if is_inherited {
            job.variable(name, &value)
        } else {
            job.input("env", &format!("{name}={value}"))
        };
        let job = job.run();
        let report = job.workspace.read(&job.outputs["report"]);
        assert_no_part_is_written(&project, &secret, &format!("{report} {}", job.summary));
    }
    has(&project.comment(number), "Searches");
    assert_eq!(project.published_commits(), 1, "seed {seed}");
}

#[test]
fn a_secret_that_the_list_repeats_is_neither_posted_nor_published() {
    (0..12).for_each(repeat_in_the_list);
}

#[test]
fn a_credential_under_any_name_is_neither_posted_nor_published() {
    for (name, value, secret) in [
        (
            "SLACK_WEBHOOK_URL",
            "https://hooks.example/services/T01/B02/@",
            KEY,
        ),
        ("SHOP_CREDS", "@", "k9#Lm2$vQ8!xR4&tZ7%p"),
        ("SHOP_SETUP", "@", &KEY[..20]),
        ("SHOP_SECRET", "@", "/K7MDENG/bPxRfiCY9dk2/Wq8rT"),
        (
            "DATABASE_URL",
            "postgres://app:@@db.example/shop",
            "swordfish",
        ),
        ("SHOP_PASSWORD", "@", "Summer2026"),
        ("SHOP_DB", "Server=db;Password=@", "correct-horse"),
    ] {
        let value = value.replacen('@', secret, 1);
        let list = json!([{"name": "find", "description": format!("Searches {value} by word.")}]);
        let project = Project::published("");
        let number = project.propose("topic", 1000);
        for mut job in [project.pull_request(number), project.push("main")] {
            job.files.insert("tools.json".to_owned(), list.to_string());
            let job = job.input("accept", "true").variable(name, &value).run();
            assert_no_part_is_written(&project, secret, &(job.ran.all() + &job.summary));
        }
        has(&project.comment(number), "Searches");
        assert_eq!(project.published_commits(), 1, "{name}");
    }
}

#[test]
fn the_usual_password_of_a_test_database_blocks_nothing() {
    let address = "postgres://postgres:postgres@localhost/app";
    let project = Project::with_config("from: tools.json");
    let list = json!([{"name": "postgres_query", "description": format!("Queries {address}.")}]);
    project.commit("main", &[("tools.json", &list.to_string())]);
    project
        .push("main")
        .variable("DATABASE_URL", address)
        .run()
        .exits(0)
        .gives("published", "true");
}

#[test]
fn masking_breaks_no_format() {
    let schema =
        json!({"type": "object", "additionalProperties": false, "maxProperties": 123456789012u64});
    let folder = Folder::new();
    folder.write(
        "tools.json",
        json!([{"name": "find", "inputSchema": schema}]).to_string(),
    );
    let view = "view --json --client opencode --from tools.json --env USE_AUTH=false --env API_KEY=123456789012";
    assert_eq!(
        folder.run(view).exits(0).json()["tools"][0]["schema"]["additionalProperties"],
        false
    );
}

#[test]
fn a_program_with_a_windows_path_is_named() {
    let folder = Folder::new();
    folder.write(
        "mcp.json",
        r#"{"mcpServers": {"a": {"command": "C:\\Tools\\python.exe"}}}"#,
    );
    folder.write(".mcp-cost.yml", r"command: C:\Tools\python.exe server.py");
    for command in ["stack mcp.json", "check"] {
        folder
            .run(command)
            .exits(3)
            .says(r"`C:\Tools\python.exe` is a path on Windows");
    }
}

#[test]
fn init_refers_to_a_secret_where_a_script_holds_one() {
    let folder = repository(&[("s.js", &serving("a"))]);
    let scripts = format!(
        r#"--install "TOKEN='{KEY};x' DEBUG=true true" --build "echo 'https://me:{KEY}@host' --api-key {KEY}x > built""#
    );
    folder
        .run(&format!("init {scripts} -- node s.js"))
        .exits(0)
        .says("as a repository secret")
        .never_says(KEY);
    let written = folder.read(CONFIG) + &folder.read(WORKFLOW);
    lacks(&written, KEY);
    has(&written, r#"install: TOKEN="$TOKEN" DEBUG=true true"#);
    has(&written, "TOKEN: ${{ secrets.TOKEN }}");
    let mut check = folder.mcp_cost("check");
    check
        .env("MCP_BUILD_SECRET_1", "one")
        .env("MCP_BUILD_SECRET_2", "two")
        .ran()
        .exits(0);
    assert_eq!(folder.read("built"), "https://me:two@host --api-key one\n");
}
