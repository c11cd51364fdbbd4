//! Real servers, the official SDKs, Node's own JSON, and GitHub's own description of its API.

use nix::sys::signal::Signal::{SIGINT, SIGTERM};
use serde_json::{Value, json};

use crate::support::github::{BOT, Effect, PERSONAL_TOKEN, ROUTES};
use crate::support::http::free_port;
use crate::support::project::{LABEL, Merge, Project};
use crate::support::servers::real;
use crate::support::{Folder, Runs, column, eventually, has, is_running, prepared, send, source};

fn node(script: &str) -> String {
    format!(
        "node {}",
        source(&format!("tests/real/npm/{script}")).display()
    )
}

#[test]
#[ignore = "needs the npm servers"]
fn seven_servers_give_their_tokens_and_hashes() {
    for (name, tools, tokens, hash) in [
        ("memory", 9, 2378, "d028274f76dc"),
        ("everything", 13, 1708, "e61b2e1761ff"),
        ("filesystem-2026-7-10", 14, 2823, "245b04832111"),
        ("filesystem-2025-11-25", 14, 2640, "ca756190c9f5"),
        ("filesystem-2025-8-21", 14, 1076, "688e24b3e864"),
        ("playwright-0-0-79", 24, 4024, "5d5d92a7c727"),
        ("playwright-0-0-64", 22, 3087, "e8376752c559"),
    ] {
        let found = Folder::new()
            .run(&format!("measure --json -- {}", real(name)))
            .exits(0)
            .json();
        let figures = json!([
            found["status"],
            found["toolCount"],
            found["totalTokens"],
            found["canonicalSha256"].as_str().unwrap()[..12]
        ]);
        assert_eq!(figures, json!(["measured", tools, tokens, hash]), "{name}");
    }
}

#[test]
#[ignore = "needs the npm servers and the Python SDKs"]
fn a_measurement_names_the_package_and_the_sdk_that_were_loaded() {
    let resolved = |command: &str| {
        Folder::new()
            .run(&format!("measure --json --launches 1 -- {command}"))
            .exits(0)
            .json()["resolved"]
            .clone()
    };
    let memory = resolved(&format!("sh -c '{}; true'", real("memory")));
    let expected = json!({
        "package": {"name": "@modelcontextprotocol/server-memory", "version": "2026.7.4"},
        "sdk": {"name": "@modelcontextprotocol/sdk", "version": "1.32.3"},
    });
    assert_eq!(memory, expected);
    for (venv, sdk) in [("sdk1", "mcp"), ("fastmcp", "fastmcp")] {
        let python = prepared("MCP_COST_VENVS").join(venv).join("bin/python");
        let script = source(&format!(
            "examples/trim/python/{}.py",
            if sdk == "mcp" { "sdk1" } else { "with_fastmcp" }
        ));
        let found = resolved(&format!("{} -B {}", python.display(), script.display()));
        let lock =
            std::fs::read_to_string(source(&format!("tests/real/python/{venv}.lock"))).unwrap();
        has(
            &lock,
            &format!("\n{sdk}=={}", found["sdk"]["version"].as_str().unwrap()),
        );
    }
}

fn upgrade(old: &str, new: &str) -> Value {
    Folder::new()
        .run(&format!(
            "check --json --basis wire --launches 1 --baseline-command '{}' -- {}",
            real(old),
            real(new)
        ))
        .json()["servers"][0]
        .clone()
}

#[test]
#[ignore = "needs the npm servers"]
fn real_upgrades_are_explained() {
    let filesystem = upgrade("filesystem-2025-11-25", "filesystem-2026-7-10");
    assert_eq!(
        column(&filesystem["causes"], "path"),
        json!([
            "/annotations/openWorldHint",
            "/outputSchema",
            "/description",
            "/annotations"
        ])
    );
    assert_eq!(
        column(&filesystem["causes"], "delta"),
        json!([78, 75, 24, 6])
    );
    assert_eq!(
        filesystem["causes"][3]["details"][1],
        "`destructiveHint` is now `true`"
    );
    // The newer release can also answer with a resource, which has neither field.
    assert_eq!(
        column(&filesystem["breaking"], "message"),
        json!([
            "output field `content[].data` is no longer required",
            "output field `content[].mimeType` is no longer required"
        ])
    );

    let playwright = upgrade("playwright-0-0-64", "playwright-0-0-79");
    let other = playwright["causes"]
        .as_array()
        .unwrap()
        .iter()
        .find(|cause| cause["path"] == "other")
        .map_or(0, |cause| cause["delta"].as_i64().unwrap());
    assert!(
        playwright["delta"] == 937 && other.abs() * 20 < 937,
        "{other}"
    );
    let messages = column(&playwright["breaking"], "message").to_string();
    crate::support::has(&messages, "parameter `ref` was renamed to `target`");
    crate::support::has(&messages, "parameter `endRef` was renamed to `endTarget`");

    crate::support::has(
        upgrade("filesystem-2025-11-25", "filesystem-2025-8-21")["damage"][0]
            .as_str()
            .unwrap(),
        "13 tools is now empty",
    );
}

/// The settings that reach a server over a transport. It is told its port in `PORT`.
fn reach(transport: &str) -> String {
    let port = free_port();
    match transport {
        "stdio" => String::new(),
        _ => format!(
            "--env PORT={port} --url http://127.0.0.1:{port}/{}",
            if transport == "sse" { "sse" } else { "mcp" }
        ),
    }
}

#[test]
#[ignore = "needs the npm servers"]
fn everything_is_the_same_over_each_transport_and_can_fail_a_probe() {
    for (transport, mode) in [
        ("stdio", "stdio"),
        ("http", "streamableHttp"),
        ("sse", "sse"),
    ] {
        let folder = Folder::new();
        let line = |command: &str| {
            format!(
                "{command} --json {} -- {} {mode}",
                reach(transport),
                real("everything")
            )
        };
        let found = folder.run(&line("measure")).exits(0).json();
        assert_eq!(
            json!([found["totalTokens"], found["transport"], found["status"]]),
            json!([1708, transport, "measured"])
        );
        for (budget, code) in [(5, 0), (4, 1)] {
            folder.write(".mcp-cost.yml", format!("launches: 1\nprobes: [{{tool: echo, arguments: {{message: one two three}}, max-tokens: {budget}}}]"));
            assert_eq!(
                folder.run(&line("check")).exits(code).json()["servers"][0]["probes"],
                json!([{"name": "echo", "bytes": 58, "tokens": 5, "imageTokens": 0, "savings": []}])
            );
        }
    }
}

#[test]
#[ignore = "needs the npm and Python SDKs"]
fn servers_on_the_official_sdks_are_measured_over_each_transport() {
    let python = |sdk: &str| {
        format!(
            "{}/{sdk}/bin/python {}",
            prepared("MCP_COST_VENVS").display(),
            source("tests/real/python/server.py").display()
        )
    };
    for (command, transports, is_modern) in [
        (node("sdk1.js"), &["stdio", "http", "sse"][..], false),
        (node("sdk2.js"), &["stdio", "http"], true),
        (python("sdk1"), &["stdio", "http", "sse"], false),
        (python("sdk2"), &["stdio", "http", "sse"], true),
    ] {
        let mut hashes = Vec::new();
        for transport in transports {
            let measure = |flags: &str| {
                Folder::new()
                    .run(&format!(
                        "measure --json {flags} {} -- {command} {transport}",
                        reach(transport)
                    ))
                    .lists(&["add", "greet"])
                    .json()
            };
            let found = measure("");
            assert_eq!(
                json!([
                    found["transport"],
                    found["serverInstructions"],
                    found["status"]
                ]),
                json!([transport, "Be brief.", "measured"]),
                "{command}"
            );
            hashes.push(found["canonicalSha256"].clone());
            if is_modern && *transport != "sse" {
                let found = measure("--protocol modern --launches 1");
                assert_eq!(
                    json!([found["protocolVersion"], found["serverInstructions"]]),
                    json!(["2026-07-28", "Be brief."]),
                    "{command}"
                );
            }
        }
        assert!(hashes.iter().all(|hash| *hash == hashes[0]), "{command}");
    }
}

#[test]
#[ignore = "needs npm"]
fn nothing_is_left_under_npx_after_a_timeout_or_a_signal() {
    for (signal, code) in [(None, 3), (Some(SIGINT), 130), (Some(SIGTERM), 143)] {
        let folder = Folder::new();
        folder.write(
            "package.json",
            r#"{"name":"hang","version":"1.0.0","bin":"hang.js"}"#,
        );
        folder.write("hang.js", "#!/usr/bin/env node\nprocess.on('SIGTERM', () => {}); require('fs').writeFileSync('pid', `${process.pid}`); setInterval(() => {}, 1000);");
        let mut running = folder
            .mcp_cost("measure --timeout 10s -- npx --offline -y hang")
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        eventually("the server has started", || {
            std::fs::read(folder.path("pid")).is_ok_and(|pid| !pid.is_empty())
        });
        signal.inspect(|signal| send(*signal, running.id()));
        assert_eq!(running.wait().unwrap().code(), Some(code));
        assert!(!is_running(&folder.read("pid")));
    }
}

/// JSON text in the spellings that serializers differ on.
fn wire_text(random: &mut fastrand::Rng, depth: usize) -> String {
    let string = |random: &mut fastrand::Rng| {
        let pieces = [
            "a",
            "0",
            "1",
            "42",
            "4294967294",
            "4294967295",
            "-",
            "é",
            "🚀",
            "\\ud83d",
            "\\uDE80",
            "\\u0000",
            "\\u001F",
            "\u{7f}",
            "\u{2028}",
            "\\n",
            "\\/",
            "\\\\",
            "\\\"",
            "__proto__",
        ];
        format!(
            "\"{}\"",
            (0..random.usize(..3))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect::<String>()
        )
    };
    let several = |random: &mut fastrand::Rng, one: &dyn Fn(&mut fastrand::Rng) -> String| {
        (0..random.usize(..5))
            .map(|_| one(random))
            .collect::<Vec<_>>()
            .join(" ,\n")
    };
    match random.u8(..if depth > 3 { 5 } else { 8 }) {
        0 => ["null", "true", "-0", "0.0", "1E400", "1e21", "1e-7"][random.usize(..7)].to_owned(),
        1 => format!(
            "{}.{}e{}",
            random.i64(..),
            random.u64(..),
            random.i32(-345..300)
        ),
        2 => (random.i128(..) >> random.u32(..127)).to_string(),
        3 | 4 => string(random),
        5 => format!(
            "[{}]",
            several(random, &|random| wire_text(random, depth + 1))
        ),
        _ => format!(
            "{{ {}}}",
            several(random, &|random| format!(
                "{}\t: {}",
                string(random),
                wire_text(random, depth + 1)
            ))
        ),
    }
}

#[test]
#[ignore = "needs Node"]
fn the_canonical_form_is_nodes() {
    for seed in 0..5 {
        let mut random = fastrand::Rng::with_seed(seed);
        let tools: Vec<_> = (0..4000)
            .map(|_| format!("{{\"x\":{}}}", wire_text(&mut random, 0)))
            .collect();
        let folder = Folder::new();
        folder
            .write("list.json", format!("[{}]", tools.join(",")))
            .run("measure --from list.json")
            .exits(0);
        let script = "const read = (path) => JSON.parse(fs.readFileSync(path, 'utf8')), stored = read('results/list/measurement.json');
            const hash = (value) => require('crypto').createHash('sha256').update(JSON.stringify(value)).digest('hex');
            console.log(hash(read('list.json')) === stored.canonicalSha256, hash(stored.rawToolsCapture) === stored.canonicalSha256)";
        assert_eq!(
            folder
                .command("node")
                .args(["-e", script])
                .ran()
                .exits(0)
                .stdout,
            "true true\n",
            "seed {seed}"
        );
    }
}

#[test]
#[ignore = "needs GitHub's OpenAPI description from npm"]
fn the_fake_and_our_requests_match_githubs_description() {
    let project = Project::published("");
    project.resize("main", 1010);
    let overtaken = project.push("main");
    let number = project.propose("grow", 1100);
    project
        .github
        .state()
        .add_comment(number, None, "By a deleted account");
    project.pull_request(number).run().exits(1);
    project.github.state().comments.pop();
    project.label(number, LABEL);
    for budget in ["2000", "3000"] {
        project
            .pull_request(number)
            .input("github-token", PERSONAL_TOKEN)
            .input("max-tokens", budget)
            .run()
            .exits(0);
    }
    let theirs = project.github.state().comments.pop().unwrap().body;
    project.github.state().inject(
        "POST",
        "comments",
        1,
        Effect::Before(Box::new(move |state| {
            _ = state.add_comment(number, Some(BOT), &theirs)
        })),
    );
    let report = project
        .pull_request(number)
        .input("output", "report.json")
        .run()
        .exits(0)
        .workspace
        .read("report.json");
    let run = json!({"workflow_run": {"head_sha": project.github.state().branches["grow"], "head_branch": "grow", "head_repository": {"full_name": "acme/weather"}}});
    let mut relay = project
        .event("workflow_run", "refs/heads/main", "main", run)
        .input("from-report", "report.json");
    relay.files.insert("report.json".to_owned(), report);
    relay.run().exits(0);
    project.merge(number, Merge::Squash);
    project.push("main").run().exits(0);
    overtaken.run().exits(0);

    let mut exchanges = project.github.state().exchanges.clone();
    for (method, route, ..) in ROUTES {
        assert!(
            exchanges
                .iter()
                .any(|exchange| exchange["method"] == method && exchange["route"] == route),
            "{method} {route} was not used"
        );
    }
    let check = |exchanges: &[Value]| {
        let folder = Folder::new();
        folder
            .write("exchanges.json", json!(exchanges).to_string())
            .command("sh")
            .args(["-c", &format!("{} exchanges.json", node("openapi.js"))])
            .ran()
    };
    check(&exchanges).exits(0);
    exchanges
        .iter_mut()
        .find(|exchange| exchange["route"] == "/git/trees")
        .unwrap()["request"]["tree"][0]["mode"] = "644".into();
    check(&exchanges).exits(1).says("/git/trees");
}
