//! `profile`, probes, and the counting APIs.

use serde_json::{Value, json};

use crate::support::http::{Request, Response, Server};
use crate::support::project::Project;
use crate::support::servers::{result, script};
use crate::support::{Folder, Ran, Runs, column, has, lacks, list_of, source};

#[test]
fn the_worked_case() {
    let description =
        "Search documents.\n\nParameters:\n- query: the text to find\n- tags: labels to match";
    let properties = json!({"query": {"type": "string", "description": "the text to find"}, "tags": {"type": "array", "description": "labels to match"}});
    let list = json!([{"name": "search docs", "description": description, "inputSchema": {"type": "object", "properties": properties, "required": ["query"]}}]);
    let folder = Folder::new();
    let profile = folder
        .write("list.json", list.to_string())
        .run("profile --json --from list.json")
        .exits(0)
        .json();
    let parts = [
        "nameTokens",
        "descriptionTokens",
        "inputSchemaTokens",
        "outputSchemaTokens",
        "otherTokens",
    ]
    .map(|part| profile["tools"][0][part].clone());
    assert_eq!(parts, [2, 19, 39, 0, 0]);
    assert_eq!(
        (
            column(&profile["suggestions"], "kind"),
            column(&profile["suggestions"], "savedTokens")
        ),
        (json!(["description-repeats-parameters"]), json!([20]))
    );
    assert_eq!(
        column(&profile["lint"]["issues"], "ruleId"),
        json!(["tool-name-chars", "schema-array-items-missing"])
    );
    assert_eq!(profile["estimates"]["claude"]["kind"], "counted");

    let quiet = folder.run("profile --json --from list.json --ignore tool-name-chars:search* --ignore description-repeats-parameters").json();
    assert_eq!(
        (
            column(&quiet["lint"]["issues"], "ruleId"),
            &quiet["suggestions"]
        ),
        (json!(["schema-array-items-missing"]), &json!([]))
    );
    folder
        .run("check --from list.json --fail-on-lint error")
        .exits(0);
    folder
        .run("check --from list.json --fail-on-lint warning")
        .exits(1)
        .says("tool-name-chars")
        .never_says("schema-array");
    folder
        .run("check --from list.json --min-grade A")
        .exits(1)
        .says("Hygiene score");
}

#[test]
fn what_a_profile_looks_like() {
    let tools = std::fs::read_to_string(source("examples/weather/tools.json"))
        .unwrap()
        .replace(
            r#""type": "object","#,
            r#""type": "object", "additionalProperties": true,"#,
        );
    let folder = Folder::new();
    insta::assert_snapshot!(
        folder
            .write("weather.json", tools)
            .run("profile --from weather.json --slim slim.json")
            .exits(0)
            .stdout
    );
    assert_eq!(
        folder.json("slim.json"),
        crate::support::read_json(source("examples/weather/tools.json"))
    );
}

#[test]
fn the_tokenizer_the_window_and_the_prices_can_be_chosen() {
    let folder = Folder::new();
    folder.write(
        "list.json",
        json!([{"name": "天気", "description": "今日の天気予報を調べます", "inputSchema": {"type": "object"}}]).to_string(),
    );
    folder.write(
        "prices.yml",
        "as-of: 2026-01-01\nmodels:\n- {name: Own, input: '100', write: 2, read: 0.5, minimum: 0}\n",
    );
    let usual = folder.run("profile --json --from list.json").json();
    let chosen = folder
        .run("profile --json --from list.json --tokenizer cl100k_base --context 100 --prices prices.yml")
        .json();
    assert!(chosen["views"]["inlined"].as_f64() > usual["views"]["inlined"].as_f64());
    // A model of an unknown maker is priced on what OpenCode sends.
    let tokens = chosen["clients"][3]["loadedTokens"].as_f64().unwrap();
    let full = &chosen["cost"]["fullLoad"];
    assert_eq!(
        json!([
            full["dollars"][0]["windowPercent"],
            full["dollars"][0]["cold"],
            full["dollars"][0]["cached"]
        ]),
        json!([tokens, tokens / 5.0, tokens / 20.0])
    );
    folder
        .write("prices.yml", "as-of: x\nmodels: []")
        .run("profile --from list.json --prices prices.yml")
        .exits(2);
}

#[test]
fn gutting_descriptions_is_no_free_win() {
    let mut gutted = crate::support::read_json(source("examples/weather/tools.json"));
    for tool in gutted.as_array_mut().unwrap().iter_mut() {
        tool["description"] = "Weather".into();
    }
    let baseline = source("examples/weather/tools.json");
    Folder::new()
        .write("new.json", gutted.to_string())
        .run(&format!(
            "check --from new.json --baseline {}",
            baseline.display()
        ))
        .exits(0)
        .says("fell from 94.45 (A)");
}

fn probe(handler: &str, probes: &str) -> (Ran, Folder) {
    let folder = Folder::new();
    folder
        .write("server.sh", script(&format!("on_other() {{ {handler}; }}")))
        .write(
            ".mcp-cost.yml",
            format!("command: sh server.sh\nprobes: {probes}"),
        );
    (folder.run("check --json"), folder)
}

#[test]
fn probes_size_answers_and_keep_no_content() {
    let answers = r#"if asks tools/call; then reply '{"content":[{"type":"text","text":"one two three"}],"structuredContent":{"private":1}}'
        elif asks resources/read; then reply '{"contents":[{"uri":"a:b","text":"one two"}]}'
        else reply '{"messages":[{"role":"user","content":{"type":"text","text":"one"}}]}'; fi"#;
    let (ran, folder) = probe(
        answers,
        "[{tool: a, arguments: {n: 1}, max-tokens: 2}, {resource: 'a:b', max-bytes: 45}, {prompt: p, arguments: {n: 1}}]",
    );
    let server = ran
        .exits(1)
        .never_says("one two")
        .never_says("private")
        .json()["servers"][0]
        .clone();
    assert_eq!(
        (
            column(&server["probes"], "tokens"),
            column(&server["probes"], "bytes")
        ),
        (json!([8, 2, 1]), json!([86, 45, 69]))
    );
    assert_eq!(column(&server["violations"], "subject"), json!(["a"]));
    let received = folder.read("received");
    assert_eq!(received.matches("tools/call").count(), 1);
    has(&received, r#""name":"p","arguments":{"n":"1"}"#);
}

#[test]
fn a_failed_probe_is_an_error_and_never_a_small_answer() {
    for (handler, cause) in [
        (r#"reply '{"isError":true,"content":[]}'"#, "`isError`"),
        ("refuse -32602 'Unknown tool'", "Unknown tool"),
        ("reply '{}'", "without content"),
        (
            r#"reply '{"resultType":"input_required","requestState":"again"}'"#,
            "needs input",
        ),
    ] {
        probe(handler, "[{tool: a, max-tokens: 5}]")
            .0
            .exits(3)
            .says(cause);
    }
    probe(":", "[{tool: b}]")
        .0
        .exits(3)
        .says("the nearest is `a`");
}

#[test]
fn a_probe_can_name_a_file_by_its_absolute_path_and_show_why_it_failed() {
    let refusal = r#"reply '{"isError":true,"content":[{"type":"text","text":"No such sheet."}]}'"#;
    let (ran, folder) = probe(
        refusal,
        "[{tool: a, arguments: {files: ['${PWD}/a.xlsx']}}]",
    );
    ran.exits(3).never_says("No such sheet.");
    let path = dunce::canonicalize(folder.path("")).unwrap().join("a.xlsx");
    has(&folder.read("received"), &path.to_string_lossy());
    folder
        .run("profile --verbose")
        .exits(3)
        .says("No such sheet.");
}

#[test]
fn a_stateless_server_gets_a_probes_name_and_marked_arguments_as_headers() {
    let server = Server::start(|request| {
        let schema = json!({"type": "object", "properties": {"city": {"type": "string", "x-mcp-header": "City"}}});
        let answer = json!({"supportedVersions": ["2026-07-28"], "tools": [{"name": "find", "inputSchema": schema}], "content": []});
        Response::json(200, &result(request, answer))
    });
    let config = format!(
        "url: {}\nprotocol: modern\nlaunches: 1\nprobes: [{{tool: find, arguments: {{city: é}}}}]",
        server.url
    );
    Folder::new()
        .write(".mcp-cost.yml", config)
        .run("check")
        .exits(0);
    let mut requests = server.requests().into_iter();
    let call = requests
        .find(|request| request.call() == "tools/call")
        .unwrap();
    assert_eq!(
        [call.header("mcp-name"), call.header("mcp-param-city")],
        ["find", "=?base64?w6k=?="]
    );
}

/// Both counting APIs, refusing what the real ones refuse. A request counts 10, and each tool 300.
pub fn providers(request: &Request) -> Response {
    let refuse =
        |status, message: &str| Response::json(status, &json!({"error": {"message": message}}));
    let items = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let only = |value: &Value, keys: &[&str]| {
        value
            .as_object()
            .unwrap()
            .keys()
            .all(|key| keys.contains(&key.as_str()))
    };
    if request.path == "/v1/messages/count_tokens" {
        let tools = items(&request.body["tools"]);
        let is_sound = |tool: &Value| {
            only(tool, &["name", "description", "input_schema"])
                && tool["input_schema"]["type"] == "object"
                && !tool["name"].as_str().unwrap().contains('.')
        };
        return match request.header("x-api-key") {
            key if key != "anthropic-key" => refuse(401, &format!("invalid x-api-key {key}")),
            _ if request.header("anthropic-version").is_empty()
                || items(&request.body["messages"]).is_empty() =>
            {
                refuse(400, "a field is required")
            }
            _ if !only(&request.body, &["model", "messages", "tools"])
                || !tools.iter().all(is_sound) =>
            {
                refuse(400, "tools.0.name: String should match pattern")
            }
            _ if request.body["model"] != "claude-opus-5" => refuse(404, "model not found"),
            _ => Response::json(200, &json!({"input_tokens": 10 + 300 * tools.len()})),
        };
    }
    let inner = &request.body["generateContentRequest"];
    let tools = items(&inner["tools"][0]["functionDeclarations"]);
    match request.header("x-goog-api-key") {
        "gemini-key"
            if !only(&request.body, &["generateContentRequest"])
                || request.path
                    != format!(
                        "/v1beta/{}:countTokens",
                        inner["model"].as_str().unwrap_or("")
                    ) =>
        {
            refuse(400, "model is not specified")
        }
        "gemini-key"
            if !tools
                .iter()
                .all(|tool| only(tool, &["name", "description", "parametersJsonSchema"])) =>
        {
            refuse(400, "Unknown name")
        }
        "gemini-key" => Response::json(200, &json!({"totalTokens": 10 + 300 * tools.len()})),
        _ => refuse(400, "API key not valid"),
    }
}

fn estimates(server: &Server, list: &str, anthropic_key: &str, flags: &str) -> Value {
    let folder = Folder::new();
    let mut profile = folder.write("list.json", list).mcp_cost(&format!(
        "profile --json --from list.json --provider-counts {flags}"
    ));
    profile.envs([
        ("ANTHROPIC_BASE_URL", &*server.url),
        ("GOOGLE_GEMINI_BASE_URL", &server.url),
        ("ANTHROPIC_API_KEY", anthropic_key),
        ("GEMINI_API_KEY", "gemini-key"),
    ]);
    profile.ran().exits(0).never_says(anthropic_key).json()["estimates"].clone()
}

#[test]
fn a_key_alone_sends_nothing_and_a_list_with_a_credential_is_never_sent() {
    let server = Server::start(providers);
    let folder = Folder::new();
    let mut unasked = folder
        .write("list.json", list_of(100))
        .mcp_cost("profile --from list.json");
    unasked.envs([
        ("ANTHROPIC_BASE_URL", &*server.url),
        ("ANTHROPIC_API_KEY", "anthropic-key"),
    ]);
    unasked.ran().exits(0);
    let leaky = list_of(100).replacen("word", "Summer2026", 1);
    let counts = estimates(
        &server,
        &leaky,
        "anthropic-key",
        "--env SHOP_PASSWORD=Summer2026",
    );
    has(&counts["claude"].to_string(), "holds a credential");
    assert!(server.requests().is_empty());
}

#[test]
fn with_keys_the_counts_are_measured() {
    let tries = std::sync::atomic::AtomicUsize::new(0);
    let overloaded_at_first = Server::start(move |request| {
        match tries.fetch_add(1, std::sync::atomic::Ordering::SeqCst) {
            0 => Response::empty(529),
            _ => providers(request),
        }
    });
    let counts = estimates(&overloaded_at_first, &list_of(100), "anthropic-key", "");
    assert_eq!(
        counts["claude"],
        json!({"model": "claude-opus-5", "tokens": 300, "kind": "measured", "inlinedTextTokens": 10})
    );
    assert_eq!(
        json!([counts["gemini"]["tokens"], counts["gemini"]["kind"]]),
        json!([300, "measured"])
    );
}

#[test]
fn a_difference_from_the_apis_count_is_a_warning() {
    let folder = Folder::new();
    let ours = folder
        .write("list.json", list_of(100))
        .run("check --json --from list.json")
        .json();
    let ours = ours["servers"][0]["claude"]["after"].as_i64().unwrap();
    for (theirs, differs) in [(ours, false), (ours + 1, true)] {
        let server = Server::start(move |request| {
            let tools = if request.body["tools"].is_null() {
                0
            } else {
                theirs
            };
            Response::json(200, &json!({"input_tokens": 7 + tools}))
        });
        let mut run = folder.mcp_cost("profile --from list.json --provider-counts");
        run.envs([
            ("ANTHROPIC_BASE_URL", &*server.url),
            ("ANTHROPIC_API_KEY", "anthropic-key"),
        ]);
        let said = run.ran().exits(0).all();
        assert_eq!(
            said.contains(&format!("our offline count is {ours}")),
            differs,
            "{said}"
        );
    }
}

#[test]
fn a_tool_that_a_provider_would_refuse_is_rewritten_or_left_out_and_named() {
    let list = json!([{"name": "a.b", "inputSchema": {"type": "object"}}, {"name": "untyped", "inputSchema": {}}]);
    let claude = &estimates(
        &Server::start(providers),
        &list.to_string(),
        "anthropic-key",
        "",
    )["claude"];
    assert_eq!(
        json!([claude["tokens"], claude["rewritten"], claude["leftOut"]]),
        json!([300, ["a.b"], ["untyped"]])
    );
}

#[test]
fn a_providers_failure_shows_as_unavailable_and_leaves_the_verdict() {
    let server = Server::start(providers);
    for (list, key, flags, cause) in [
        (list_of(100), "a-wrong-key", "", "HTTP 401"),
        (
            list_of(100),
            "anthropic-key",
            "--claude-model retired",
            "HTTP 404",
        ),
    ] {
        let claude = &estimates(&server, &list, key, flags)["claude"];
        assert_eq!(claude["kind"], "counted");
        has(claude["unavailable"].as_str().unwrap(), cause);
    }
    let project = Project::published("");
    let job = project
        .push("main")
        .input("anthropic-api-key", "anthropic-key")
        .input("gemini-api-key", "a-wrong-key");
    let job = job
        .variable("ANTHROPIC_BASE_URL", &server.url)
        .variable("GOOGLE_GEMINI_BASE_URL", &server.url)
        .run()
        .exits(0)
        .gives("passed", "true");
    has(&job.summary, "Measured by `claude-opus-5`: 300.");
    has(&job.summary, "is unavailable");
    lacks(&job.summary, "-key");
}

#[test]
fn a_profile_gives_the_figure_that_the_budgets_count() {
    let folder = Folder::new();
    let weather = std::fs::read(source("examples/weather/tools.json")).unwrap();
    folder.write("list.json", weather);
    folder.write("model.yml", "basis: model");
    let given = "--from list.json --config model.yml";
    let report = folder
        .run(&format!("check {given} --json --max-tool-tokens 1"))
        .json();
    let server = &report["servers"][0];
    let counts = |tokens: &Value| format!("{tokens} tokens that a model is sent");
    folder
        .run(&format!("profile {given}"))
        .says(&counts(&server["totalTokens"]));
    let over = &server["violations"][0];
    folder
        .run(&format!(
            "profile {given} --tool {}",
            over["subject"].as_str().unwrap()
        ))
        .says(&counts(&over["actual"]));
    folder
        .write("wire.yml", "basis: wire")
        .run("profile --from list.json --config wire.yml")
        .says("in all that the server lists");
}
