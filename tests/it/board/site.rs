//! `site`, as files and in a browser.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::support::http::{Response, Server};
use crate::support::servers::script;
use crate::support::{Folder, Runs, has, lacks, list_of, prepared, source};

const SCRIPT: &str = "</script><script>window.pwned=1</script><img src=x onerror=window.pwned=1>";
const FORMULA: &str = "=HYPERLINK(\"http://evil.example\",\"x\")";

/// Four servers that were measured, one with hostile names, and one that failed.
fn results() -> Folder {
    let folder = Folder::new();
    let hostile =
        json!([{"name": FORMULA, "description": "word ".repeat(80)}, {"name": SCRIPT}]).to_string();
    let many = json!(
        (0..8)
            .map(|index| crate::support::tool(&format!("t{index}"), 100 + 37 * index))
            .collect::<Vec<_>>()
    )
    .to_string();
    for (name, list) in [
        ("small", list_of(300)),
        ("large", list_of(9000)),
        ("many", many),
        ("hostile", hostile),
    ] {
        folder
            .write("list.json", list)
            .run(&format!("measure --from list.json --name {name}"))
            .exits(0);
    }
    folder.write("results/down/measurement.json", json!({"status": "timeout", "rawToolsCapture": null, "notes": format!("@{SCRIPT}"), "serverVersion": SCRIPT}).to_string());
    folder
}

#[test]
fn builds_every_page_and_keeps_a_servers_text_as_text() {
    let folder = results();
    folder.write(
        "results/leaderboard.csv",
        format!("name,category\nhostile,{SCRIPT}\ndown,=1+1\n"),
    );
    folder.run("site .").exits(0).says("5 servers");
    for page in [
        "index.html",
        "calculator.html",
        "method.html",
        "servers/hostile.html",
        "servers/down.html",
    ] {
        let html = folder.read(&format!("site/{page}"));
        let repository = env!("CARGO_PKG_REPOSITORY").replace('/', "&#x2f;");
        let html = html.replace(&repository, "");
        for live in ["<script>", "<img src=x", "src=\"http", "href=\"http"] {
            lacks(&html, live);
        }
    }
    has(&folder.read("site/servers/hostile.html"), "&lt;script&gt;");
    has(
        &folder.read("site/leaderboard.md"),
        "4 of 5 servers measured. The median is 1,133 tokens and the mean 2,850",
    );
    let sheet = folder.read("site/leaderboard.csv");
    let cells: Vec<_> = csv::Reader::from_reader(sheet.as_bytes())
        .into_records()
        .flat_map(|row| row.unwrap().iter().map(str::to_owned).collect::<Vec<_>>())
        .collect();
    assert!(
        cells.contains(&format!("'{FORMULA}"))
            && !cells
                .iter()
                .any(|cell| cell.starts_with(['=', '@', '+', '-'])),
        "{sheet}"
    );
    folder
        .run("verify site/results/large/measurement.json")
        .exits(0);
}

#[test]
fn the_csv_has_every_figure_of_the_table_after_its_first_columns() {
    let folder = results();
    folder.run("site .").exits(0);
    let sheet = folder.read("site/leaderboard.csv");
    assert!(sheet.starts_with("rank,name,tokens,model_tokens,tools,heaviest_tool,grade,status,category,version,measured_on,reason,"));
    let rows: Vec<HashMap<String, String>> = csv::Reader::from_reader(sheet.as_bytes())
        .deserialize()
        .map(Result::unwrap)
        .collect();
    let row = |name: &str| rows.iter().find(|row| row["name"] == name).unwrap();
    let profile = folder
        .run("profile --json --from results/many/measurement.json")
        .json();
    for (column, pointer) in [
        ("safe_to_cut", "/safeSavedTokens"),
        ("claude_code_up_front", "/clients/0/upFrontTokens"),
        ("claude_code_loaded", "/clients/0/loadedTokens"),
        ("copilot_cli_loaded", "/clients/5/loadedTokens"),
    ] {
        assert_eq!(
            row("many")[column],
            profile.pointer(pointer).unwrap().to_string()
        );
        assert_eq!(row("down")[column], "");
    }
    assert_eq!(row("many")["lacks_instructions"], "true");
    assert_eq!(row("hostile")["gemini_cli_loaded"], "lost");
}

#[test]
fn a_damaged_file_is_named_and_skipped_and_its_old_page_goes() {
    let folder = results();
    folder.write("site/CNAME", "kept").run("site .").exits(0);
    let tampered = folder
        .read("results/many/measurement.json")
        .replace("t7", "t8");
    folder
        .write("results/small/measurement.json", "{\"status\": \"meas")
        .write("results/many/measurement.json", tampered)
        .write("results/large/history.jsonl", "?");
    folder
        .run("site .")
        .exits(0)
        .says("small/measurement.json` is not valid JSON")
        .says("does not match its hash")
        .says("Its trend is left out")
        .says("3 servers");
    assert!(!folder.path("site/servers/small.html").exists() && folder.path("site/CNAME").exists());
    Folder::new().run("site .").exits(2).says("mcp-cost sweep");
}

/// Records a server that has no list.
#[test]
fn only_the_files_that_a_build_wrote_are_replaced_or_removed() {
    let folder = Folder::new();
    folder
        .write("small.json", list_of(50))
        .write("large.json", list_of(90));
    for line in [
        "measure --from small.json --name one --out a",
        "measure --from small.json --name two --out b",
        "measure --from large.json --name one --out c",
        "site a --out a",
        "site b --out a",
    ] {
        folder.run(line).exits(0);
    }
    assert!(!folder.path("a/servers/one.html").exists());
    folder
        .run("site c --out a")
        .exits(2)
        .says("a/results/one/measurement.json` is not as");
    assert_eq!(
        folder.json("a/results/one/measurement.json")["totalTokens"],
        50
    );

    folder
        .write("b/site/index.html", "Mine")
        .run("site b")
        .exits(2);
    assert_eq!(folder.read("b/site/index.html"), "Mine");
    assert!(!folder.path("b/site/servers").exists());

    // A site from before there was a record of its files.
    folder.run("site c").exits(0);
    std::fs::remove_file(folder.path("c/site/.mcp-cost-site")).unwrap();
    folder
        .run("measure --from small.json --name one --out c")
        .exits(0);
    folder.run("site c").exits(0);
    assert_eq!(
        folder.json("c/site/results/one/measurement.json")["totalTokens"],
        50
    );
}

fn unmeasured(folder: &Folder, name: &str, status: &str, notes: &str) {
    let measurement = json!({"status": status, "rawToolsCapture": null, "notes": notes, "measuredAt": "2026-10-01T00:00:00.000Z"});
    folder.write(
        &format!("results/{name}/measurement.json"),
        measurement.to_string(),
    );
}

#[test]
fn a_status_that_we_never_write_is_shown_as_it_is() {
    let folder = Folder::new();
    unmeasured(&folder, "kiln", "not-applicable", "Runs only on Windows.");
    unmeasured(&folder, "odd", SCRIPT, "Unheard of.");
    folder.run("site .").exits(0);
    for file in [
        "index.html",
        "servers/kiln.html",
        "leaderboard.md",
        "leaderboard.csv",
    ] {
        let text = folder.read(&format!("site/{file}"));
        has(&text, "not-applicable");
        has(&text, "Runs only on Windows.");
        lacks(&text, "startup-failure");
    }
    lacks(&folder.read("site/index.html"), "<script>");
}

#[test]
fn the_list_names_the_cause_of_a_failure_that_a_sweep_recorded() {
    let folder = Folder::new();
    folder
        .write_program(
            "dies.sh",
            "#!/bin/sh\necho Starting >&2\necho 'Error: no such kiln' >&2\nexit 1\n",
        )
        .write(
            "servers.yaml",
            format!(
                "servers:\n  - name: dies\n    command: {}\n",
                folder.path("dies.sh").display()
            ),
        )
        .run("sweep servers.yaml --out .")
        .exits(0);
    folder.run("site .").exits(0);
    has(
        &folder.read("site/leaderboard.csv"),
        ",Error: no such kiln,",
    );
}

#[test]
fn a_damaged_table_is_named_and_the_rest_is_built() {
    let folder = Folder::new();
    unmeasured(&folder, "kiln", "timeout", "No answer.");
    folder
        .write("results/leaderboard.csv", "name,kind\nkiln,pottery\n")
        .write("results/history.csv", "date,server,tokens,isolation\n16.8.2026,kiln,5,\n2026-08-17,kiln,1200,host\n2026-08-18,kiln,1250,docker\n")
        .run("site .")
        .exits(0)
        .says("leaderboard.csv` has no column `category`")
        .says("left out of the trends: 2.");
    let page = folder.read("site/servers/kiln.html");
    assert_eq!(page.matches("<circle").count(), 2);
    has(&page, ">+50<");
    has(&page, "did not always run in the same surroundings");
}

#[test]
fn a_trend_joins_both_histories_and_has_each_day_once() {
    let folder = Folder::new();
    folder
        .write("server.sh", script(""))
        .write(
            "servers.yaml",
            "servers:\n  - name: kiln\n    command: sh server.sh\n    cwd: .\n",
        )
        .run("sweep servers.yaml --out .")
        .exits(0);
    let measurement = folder.json("results/kiln/measurement.json");
    let today = &measurement["measuredAt"].as_str().unwrap()[..10];
    folder
        .write(
            "results/history.csv",
            format!("date,server,tokens\n{today},kiln,7777\n2020-01-01,kiln,0\n"),
        )
        .run("site .")
        .exits(0);
    let page = folder.read("site/servers/kiln.html");
    assert_eq!(page.matches("<circle").count(), 2);
    has(&page, &format!(">+{}<", measurement["totalTokens"]));
    lacks(&page, "7,777");
}

#[test]
#[ignore = "needs the corpus"]
fn builds_from_the_corpus_with_every_row() {
    let folder = Folder::new();
    folder
        .run(&format!(
            "site {}/published --out site",
            prepared("MCP_COST_CORPUS").display()
        ))
        .exits(0)
        .never_says("warning");
    let index = folder.read("site/index.html");
    for (name, _) in crate::measure::corpus::published().iter() {
        has(&index, &format!("<tr data-name=\"{name}\""));
    }
    assert_eq!(folder.read("site/leaderboard.csv").lines().count(), 34);
}

/// Serves the built site under `prefix`, and nowhere else.
fn serve(folder: &Folder, prefix: &'static str) -> Server {
    let root = folder.path("site");
    Server::start(move |request| {
        let media_type = match request.path.rsplit('.').next() {
            Some("css") => "text/css",
            Some("js") => "text/javascript",
            Some("svg") => "image/svg+xml",
            _ => "text/html",
        };
        let file = request.path.strip_prefix(prefix);
        match file.and_then(|file| std::fs::read(root.join(file)).ok()) {
            Some(bytes) => Response::bytes(200, media_type, bytes),
            None => Response::empty(404),
        }
    })
}

/// Many measured servers and two others, with the tables that mcp-context-cost keeps beside them.
fn crowded_results() -> Folder {
    let folder = Folder::new();
    let measure = |name: &str, list: String| {
        let list = format!(r#"{{"instructions": "", "tools": {list}}}"#);
        folder
            .write("list.json", list)
            .run(&format!("measure --from list.json --name {name}"))
            .exits(0);
    };
    // Gemini CLI is to send 2,697 tokens of this list, whose share is wrong if it is rounded twice.
    measure("brave-search", list_of(2600));
    let trial = folder
        .run("stack --json results/brave-search/measurement.json")
        .exits(0)
        .json();
    let sent = trial["cost"]["fullLoad"]["dollars"][2]["tokens"]
        .as_u64()
        .unwrap();
    measure("brave-search", list_of(2600 + 2697 - sent as usize));

    let refused_key =
        json!({"type": "object", "properties": {"where[length]": {"type": "integer"}}});
    measure(
        "trails",
        json!([{"name": "list_trails", "inputSchema": refused_key}, crate::support::tool("walk", 40)]).to_string(),
    );
    measure(
        "dropped",
        json!([{"name": "only", "inputSchema": refused_key}]).to_string(),
    );
    let bare_array = json!({"type": "object", "properties": {"tags": {"type": "array"}}});
    measure(
        "tags",
        json!([{"name": "tag", "inputSchema": bare_array}]).to_string(),
    );
    measure("filler-0", list_of(40));
    let filler = folder.read("results/filler-0/measurement.json");
    let crowd = (0..129)
        .map(|number| json!({"name": format!("t{number}"), "inputSchema": {"type": "object"}}));
    measure("crowd", Value::from_iter(crowd).to_string());
    let alike = ["mcp-atlas", "shop-dev", "globe-maps", "store", "store-mcp"].map(str::to_owned);
    for name in (1..66)
        .map(|number| format!("filler-{number}"))
        .chain(alike)
    {
        folder.write(&format!("results/{name}/measurement.json"), &filler);
    }
    let crash = "server exited (code 1); stderr tail: npm warn old\nError: Cannot find module 'glaze'\n    at load (loader:1:2)\n";
    unmeasured(&folder, "broken", "startup-failure", crash);
    unmeasured(&folder, "kiln", "not-applicable", "Runs only on Windows.");
    folder
        .write("results/leaderboard.csv", "\u{feff}name,metricSource,category\r\nbrave-search,\"npm, weekly\",search & web\r\ntrails,,search & web\r\nbroken,,search & web\r\nkiln,,crafts\r\n")
        .write("results/history.csv", "\u{feff}date,server,tokens,toolCount,status,isolation\r\n2026-08-18,brave-search,2500,1,measured,docker\r\n2026-08-16,brave-search,2400,1,measured,\r\n");
    folder
}

#[test]
#[ignore = "needs Chromium"]
fn in_a_browser_every_visit_works_at_the_root_and_under_a_sub_path() {
    let folder = crowded_results();
    folder.run("site .").exits(0).never_says("warning");
    let at_root = serve(&folder, "/");
    let nested = serve(&folder, "/some-repository/");
    let nested_url = format!("{}/some-repository", nested.url);
    folder
        .command("node")
        .arg(source("tests/real/npm/visit.js"))
        .args([&at_root.url, &nested_url])
        .ran()
        .exits(0)
        .says(&format!("Every visit passed at {nested_url}."));
}

#[test]
#[ignore = "needs Chromium"]
fn in_a_browser_it_sorts_filters_and_calculates_as_stack_does() {
    let folder = results();
    folder.run("site .").exits(0);
    let pages = serve(&folder, "/");
    let seen = folder
        .command("node")
        .arg(source("tests/real/npm/browse.js"))
        .arg(&pages.url)
        .ran()
        .exits(0)
        .json();
    let expected = json!({
        "atFirst": ["large", "many", "small", "hostile", "down"],
        "byTokensUp": ["hostile", "small", "many", "large", "down"],
        "byName": ["down", "hostile", "large", "many", "small"],
        "matching": ["many", "small"],
        "failed": ["down"],
        "hostileTools": [FORMULA, SCRIPT],
        "verify": format!("mcp-cost verify {}/results/hostile/measurement.json", pages.url),
        "problems": [],
    });
    for (key, value) in expected.as_object().unwrap().iter() {
        assert_eq!(&seen[key], value, "{key}");
    }

    let stack = folder.run("stack --json results/large/measurement.json results/many/measurement.json results/small/measurement.json").exits(0).json();
    let numbers = |values: Value| {
        values
            .as_array()
            .unwrap()
            .iter()
            .map(Value::as_f64)
            .collect::<Vec<_>>()
    };
    assert_eq!(seen["calculations"].as_array().unwrap().len(), 12);
    for calculation in seen["calculations"].as_array().unwrap() {
        let mode = &stack["cost"][calculation["mode"].as_str().unwrap()];
        let mut dollars = mode["dollars"][calculation["model"].as_u64().unwrap() as usize].clone();
        // These schemas have no `properties`. Claude Code adds none, so GPT's API refuses them.
        if calculation["mode"] == "toolSearch" && calculation["model"] == 1 {
            dollars["cold"] = Value::Null;
            dollars["cached"] = Value::Null;
        }
        assert_eq!(
            numbers(calculation["figures"].clone()),
            numbers(json!([
                stack["totalTokens"],
                dollars["tokens"],
                dollars["windowPercent"],
                dollars["cold"],
                dollars["cached"]
            ])),
            "{calculation}"
        );
    }
    assert_eq!(seen["afterReload"], seen["calculations"][11]["figures"]);
    assert_eq!(seen["fromOldLink"], seen["afterReload"]);
}

#[test]
#[ignore = "needs Chromium"]
fn in_a_browser_a_server_is_gone_once_it_is_removed_as_the_sweep_says() {
    let folder = Folder::new();
    let pages = serve(&folder, "/");
    let offered = || {
        folder.run("site .").exits(0);
        let mut browse = folder.command("node");
        browse
            .arg(source("tests/real/npm/offered.js"))
            .arg(&pages.url);
        browse.ran().exits(0).json()
    };
    super::sweep::small(&folder, 2);
    folder.run("sweep servers.yaml").exits(0);
    super::sweep::small(&folder, 1);
    folder
        .run("sweep servers.yaml")
        .exits(0)
        .says("does not have `s1`");
    assert_eq!(
        offered(),
        json!({"table": ["s0", "s1"], "calculator": ["s0", "s1"]})
    );

    std::fs::remove_dir_all(folder.path("results/s1")).unwrap();
    for badge in ["badges/s1.json", "badges/s1.svg"] {
        std::fs::remove_file(folder.path(badge)).unwrap();
    }
    folder
        .run("sweep servers.yaml")
        .exits(0)
        .never_says("warning");
    assert_eq!(offered(), json!({"table": ["s0"], "calculator": ["s0"]}));
    for file in [
        "servers/s1.html",
        "badges/s1.svg",
        "results/s1/measurement.json",
    ] {
        assert!(!folder.path("site").join(file).exists(), "{file}");
    }
}

#[test]
#[ignore = "needs Chromium and the corpus"]
fn in_a_browser_each_page_has_the_figures_of_profile_for_the_corpus() {
    let published = prepared("MCP_COST_CORPUS").join("published");
    let folder = Folder::new();
    folder
        .run(&format!("site {} --out site", published.display()))
        .exits(0);
    let pages = serve(&folder, "/");
    let mut browse = folder.command("node");
    let seen = browse
        .arg(source("tests/real/npm/figures.js"))
        .arg(&pages.url)
        .ran()
        .exits(0)
        .json();
    let seen = seen.as_object().unwrap();
    assert_eq!(seen.len(), 30);
    for (server, by_client) in seen {
        let list = published.join(server).join("measurement.json");
        let profile = folder
            .run(&format!(
                "profile --json --name {server} --from {}",
                list.display()
            ))
            .json();
        let sign = if profile["instructionTokens"].is_null() {
            "≥ "
        } else {
            ""
        };
        let mut clients = profile["clients"].as_array().unwrap().clone();
        clients.retain(|client| !client["loadedTokens"].is_null());
        assert_eq!(clients.len(), 6);
        for client in clients {
            let is_lost = client["problems"][0]["effect"] == "server-lost";
            let shown = |key: &str| {
                if is_lost {
                    "lost".to_owned()
                } else {
                    format!("{sign}{}", client[key])
                }
            };
            let id = client["id"].as_str().unwrap();
            for place in ["page", "table", "calculator", "shares"] {
                let figure = |column: usize| {
                    by_client[id][place][column]
                        .as_str()
                        .unwrap()
                        .replace(',', "")
                };
                assert_eq!(
                    [0, 1].map(figure),
                    ["upFrontTokens", "loadedTokens"].map(shown),
                    "{server}, {id}, {place}"
                );
            }
        }
    }
}

#[test]
fn instructions_come_from_the_file_beside_the_results_and_unknown_ones_make_a_lower_bound() {
    let folder = Folder::new();
    folder.write("list.json", list_of(300));
    let mut rows = json!({});
    for name in ["told", "stale"] {
        let hash = folder
            .run(&format!("measure --json --from list.json --name {name}"))
            .json()["canonicalSha256"]
            .clone();
        let hash = if name == "told" {
            hash
        } else {
            json!("of another list")
        };
        rows[name] = json!({"instructions": "word ".repeat(500), "capturedSha256": hash});
    }
    folder.write(
        "results/session-start.json",
        json!({"servers": rows}).to_string(),
    );
    folder.run("site .").exits(0);
    let profile = folder
        .run("profile --json --from results/told/measurement.json")
        .json();
    let up_front = profile["clients"][0]["upFrontTokens"].as_i64().unwrap();
    assert!(up_front > 500);
    let page = folder.read("site/servers/told.html");
    has(&page, &format!(">{up_front}<"));
    lacks(&page, "≥");
    has(
        &folder.read("site/servers/stale.html"),
        "were not recorded, so these are lower bounds",
    );
}

#[test]
fn a_page_has_the_providers_count_and_the_sdk_that_changed_with_the_list() {
    let providers = Server::start(crate::profile::reports::providers);
    let folder = Folder::new();
    folder.write("server.sh", script("")).write(
        "servers.yaml",
        "servers:\n  - name: kiln\n    command: sh server.sh\n    cwd: .\n",
    );
    let mut sweep = folder.mcp_cost("sweep servers.yaml --provider-counts");
    sweep.envs([
        ("ANTHROPIC_BASE_URL", &*providers.url),
        ("ANTHROPIC_API_KEY", "anthropic-key"),
    ]);
    sweep.ran().exits(0);
    let count = folder.json("results/kiln/measurement.json")["providerCounts"][0]["tokens"].clone();
    let entry: Value =
        serde_json::from_str(folder.read("results/kiln/history.jsonl").trim()).unwrap();
    let lines = [("1.9.4", 10), ("1.30.0", 20)].map(|(version, tokens)| {
        let mut line = entry.clone();
        line["sdk"] = json!({"name": "mcp", "version": version});
        line["totalTokens"] = tokens.into();
        format!("{line}\n")
    });
    folder
        .write("results/kiln/history.jsonl", lines.concat())
        .run("site .")
        .exits(0);
    let page = folder.read("site/servers/kiln.html");
    has(&page, &format!("{count} tokens (measured)"));
    lacks(&page, "(modeled)");
    has(
        &page,
        "SDK changed together with the list, from <code>mcp</code> <code>1.9.4</code> to <code>1.30.0</code>",
    );
}
