//! Listing a real child process. Most tests show a way in which real servers bend the protocol.

use nix::sys::signal::Signal::{SIGINT, SIGTERM};
use serde_json::json;

use crate::support::servers::{measure_script, script};
use crate::support::{Folder, Ran, Runs, eventually, has, is_running, lacks, send};

fn measure(text: &str) -> Ran {
    measure_script(text, "").0
}

const MODERN: &str = r#"
    on_initialize() { refuse -32022 'Unsupported protocol version'; }
    on_discover() { reply '{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},"instructions":"Hi","_meta":{"io.modelcontextprotocol/serverInfo":{"name":"new"}}}'; }
    on_list() { asks 'io.modelcontextprotocol/clientCapabilities' && reply "{\"resultType\":\"complete\",\"ttlMs\":0,\"cacheScope\":\"public\",\"tools\":[$(tool m)]}"; }
"#;

#[test]
fn lists_every_page_twice_and_records_what_it_saw() {
    let (ran, folder) = measure_script(
        r#"on_list() { if asks '"cursor":"p 2"'; then page b; else page a '"p 2"'; fi; }"#,
        "--auth-scope reader --env MODE=x",
    );
    let measurement = ran.lists(&["a", "b"]).json();
    let expected = json!({"status": "measured", "serverName": "scripted", "serverInstructions": "Be brief.", "protocolVersion": "2025-11-25", "transport": "stdio", "authScope": "reader", "envVarNames": ["MODE"], "formatVersion": 1});
    for (key, value) in expected.as_object().unwrap().iter() {
        assert_eq!(&measurement[key], value, "{key}");
    }
    assert_eq!(
        folder
            .read("received")
            .matches("notifications/initialized")
            .count(),
        2
    );
    assert_eq!(
        folder.json("results/scripted/measurement.json"),
        measurement
    );
    folder
        .run("verify results/scripted/measurement.json")
        .exits(0);
}

#[test]
fn speaks_every_revision() {
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        assert_eq!(
            measure(&format!("on_initialize() {{ greet {revision}; }}"))
                .lists(&["a"])
                .never_says("warning")
                .json()["protocolVersion"],
            revision
        );
    }
    measure("on_initialize() { greet 2031-01-01; }")
        .lists(&["a"])
        .says("unknown revision");
    let modern = measure(MODERN).lists(&["m"]).never_says("warning").json();
    assert_eq!(
        json!([
            modern["protocolVersion"],
            modern["serverName"],
            modern["serverInstructions"]
        ]),
        json!(["2026-07-28", "new", "Hi"])
    );
    measure_script(MODERN, "--protocol legacy")
        .0
        .fails_as("startup-failure", "protocol")
        .says("Unsupported protocol version");
    let (ran, folder) = measure_script(MODERN, "--protocol modern");
    ran.lists(&["m"]);
    lacks(&folder.read("received"), "\"initialize\"");
}

#[test]
fn unpacks_a_batch() {
    measure(r#"on_list() { say "[{\"jsonrpc\":\"2.0\",\"method\":\"notifications/message\"},$(page a)]"; }"#)
        .lists(&["a"]);
}

#[test]
fn each_failure_has_its_status_its_cause_and_its_stderr() {
    let second_page = |failure: &str| {
        format!(r#"on_list() {{ if asks cursor; then {failure}; else page a '"2"'; fi; }}"#)
    };
    for (text, status, kind, cause) in [
        (
            "exit 3".to_owned(),
            "startup-failure",
            "unreachable",
            "exited with status 3 before it answered `initialize`",
        ),
        (
            "kill -9 $$".to_owned(),
            "startup-failure",
            "unreachable",
            "SIGKILL",
        ),
        (
            "echo 'Error: API_KEY is required' >&2; exit 1".to_owned(),
            "auth-required",
            "auth",
            "`env`",
        ),
        (
            "echo 'SyntaxError: Invalid or unexpected token' >&2; exit 1".to_owned(),
            "startup-failure",
            "unreachable",
            "SyntaxError",
        ),
        (
            "echo Usage: server; exit 0".to_owned(),
            "startup-failure",
            "not-mcp",
            "`Usage: server`",
        ),
        (
            "on_initialize() { reply '\"hello\"'; }; on_discover() { exit; }".to_owned(),
            "startup-failure",
            "not-mcp",
            "does not speak MCP",
        ),
        (
            "on_list() { sleep 60; }".to_owned(),
            "timeout",
            "timeout",
            "did not answer `tools/list` within 3s",
        ),
        (
            "on_list() { reply '{\"tools\":{}}'; }".to_owned(),
            "startup-failure",
            "protocol",
            "no `tools` array",
        ),
        (
            "on_list() { reply '{\"tools\":[],\"resultType\":\"partial\"}'; }".to_owned(),
            "startup-failure",
            "protocol",
            "`resultType`",
        ),
        (
            second_page("refuse -32603 boom"),
            "startup-failure",
            "partial-surface",
            "Page 2",
        ),
        (
            second_page("exit 1"),
            "startup-failure",
            "partial-surface",
            "exited with status 1",
        ),
        (
            "[ -e received ] && exit 4".to_owned(),
            "startup-failure",
            "unreachable",
            "status 4",
        ),
    ] {
        let (ran, folder) =
            measure_script(&format!("echo 'last words' >&2\n{text}"), "--timeout 3s");
        has(
            &ran.fails_as(status, kind).says(cause).stderr,
            "| last words",
        );
        assert!(!folder.path("results").exists() && !folder.path("badges").exists());
    }
    Folder::new()
        .run("measure --json -- no-such-program")
        .fails_as("startup-failure", "unreachable")
        .says("`no-such-program` was not found");
    Folder::new()
        .run("measure --json --working-directory gone -- sh")
        .says("`working-directory`");
}

#[test]
fn a_failure_overwrites_no_good_file() {
    let (_, folder) = measure_script("", "--name kept");
    let before = [
        folder.read("results/kept/measurement.json"),
        folder.read("badges/kept.json"),
    ];
    folder.run("measure --name kept -- false").exits(3);
    assert_eq!(
        [
            folder.read("results/kept/measurement.json"),
            folder.read("badges/kept.json")
        ],
        before
    );
}

#[test]
fn lists_that_differ_are_dynamic_and_the_largest_counts() {
    let ran =
        measure(r#"[ -e received ] && on_list() { reply "{\"tools\":[$(tool a),$(tool b)]}"; }"#)
            .lists(&["a", "b"])
            .says("different lists");
    assert_eq!(ran.json()["status"], "dynamic");
}

#[test]
fn a_server_that_dies_of_or_ignores_other_first_requests() {
    for handler in ["exit 1", ":"] {
        let text = format!("on_discover() {{ {handler}; }}");
        measure(&text).lists(&["a"]);
        measure_script(&text, "--protocol modern --timeout 2s")
            .0
            .exits(3)
            .says("`protocol: auto`");
    }
}

#[test]
fn a_slow_modern_server() {
    measure_script(&format!("sleep 1.5\n{MODERN}"), "--launches 1")
        .0
        .lists(&["m"]);
}

#[test]
fn a_modern_server_with_missing_fields() {
    measure(&format!("{MODERN}\non_list() {{ page m; }}"))
        .lists(&["m"])
        .says("lacks `resultType`");
    let misnamed = "on_discover() { reply '{\"versions\":[\"2026-07-28\"]}'; }";
    measure(misnamed).lists(&["a"]);
    measure_script(misnamed, "--protocol modern")
        .0
        .fails_as("startup-failure", "protocol")
        .says("`supportedVersions`");
}

#[test]
fn banners_and_json_logs_on_stdout() {
    measure(
        r#"echo Welcome; on_list() { say '{"level":30,"method":"GET","id":2}'; say 2; page a; }"#,
    )
    .lists(&["a"])
    .says("`Welcome`");
}

#[test]
fn a_byte_order_mark_and_carriage_returns() {
    measure(r#"say() { printf '\357\273\277%s\r\n' "$1"; }"#)
        .lists(&["a"])
        .never_says("warning");
}

#[test]
fn a_long_line_with_a_character_split_across_reads() {
    let text = r#"on_list() { printf '{"id":%s,"result":{"tools":[{"name":"caf\303' "$id"; sleep 0.1; printf '\251","description":"%s"}]}}\n' "$(yes word | head -n 60000 | tr '\n' ' ')"; }"#;
    assert_eq!(
        measure(text).lists(&["café"]).json()["tools"][0]["descriptionTokens"],
        60_001
    );
}

#[test]
fn a_flood_on_stderr() {
    let flood = "yes 'a line of log' | head -n 200000 >&2";
    measure(flood).lists(&["a"]);
    let ran = measure(&format!("{flood}; echo the end >&2; exit 1"))
        .exits(3)
        .says("the end");
    assert!(ran.stderr.len() < 4000);
}

/// A server that ignores being asked to end, with a child and, where it can, a daemon.
const STUBBORN: &str = "trap '' TERM; echo $$ >> pids; sleep 600 & echo $! >> pids
    [ \"$(uname)\" != Linux ] || { setsid sleep 600 & echo $! >> pids; }; : > started";

fn assert_all_ended(folder: &Folder) {
    let pids = folder.read("pids");
    assert!(pids.lines().count() >= 2);
    eventually("every process has ended", || !pids.lines().any(is_running));
}

#[test]
fn nothing_outlives_a_success_a_crash_or_a_timeout() {
    for (rest, code) in [("", 0), ("exit 1", 3), ("wait", 3)] {
        let (ran, folder) = measure_script(&format!("{STUBBORN}\n{rest}"), "--timeout 2s");
        ran.exits(code);
        assert_all_ended(&folder);
    }
}

#[test]
fn nothing_outlives_a_signal() {
    for (signal, code) in [(SIGINT, 130), (SIGTERM, 143)] {
        let folder = Folder::new();
        let mut running = folder
            .write("server.sh", script(&format!("{STUBBORN}\nwait")))
            .mcp_cost("measure -- sh server.sh")
            .spawn()
            .unwrap();
        eventually("the server has started", || folder.path("started").exists());
        send(signal, running.id());
        assert_eq!(running.wait().unwrap().code(), Some(code));
        assert_all_ended(&folder);
    }
}

#[test]
fn a_process_of_the_callers_own_is_left_alone() {
    let folder = Folder::new();
    let line = "sleep 600 > /dev/null 2>&1 & echo $! > pid; exec \"$0\" measure -- sh server.sh";
    folder
        .write("server.sh", script(""))
        .command("sh")
        .args(["-c", line, crate::support::BINARY])
        .ran()
        .exits(0);
    assert!(is_running(&folder.read("pid")));
    send(SIGTERM, folder.read("pid").trim().parse().unwrap());
}

#[test]
fn input_stays_open_until_the_last_answer() {
    measure("trap 'kill $! 2>/dev/null' EXIT; on_list() { { sleep 0.3; page a; } & }")
        .lists(&["a"]);
}

#[test]
fn npx_gets_no_terminal_and_is_told_of_its_flag() {
    let asks = "[ -t 0 ] && exit 9; echo 'Need to install the following packages. Ok to proceed? (y)' >&2; sleep 60";
    measure_script(asks, "--timeout 2s")
        .0
        .fails_as("timeout", "timeout")
        .says("Ok to proceed?")
        .says("`-y`");
    measure("echo 'npm error npx canceled due to missing packages and no YES option' >&2; exit 1")
        .exits(3)
        .says("`-y`");
}

#[test]
fn ids_as_strings_and_wrong_ids() {
    measure(r#"on_list() { id="\"$id\""; page a; }"#).lists(&["a"]);
    measure_script("on_list() { id=0; page a; }", "--timeout 2s")
        .0
        .fails_as("timeout", "timeout")
        .says("with the id `0`");
}

#[test]
fn a_null_cursor() {
    measure("on_list() { page a null; }")
        .lists(&["a"])
        .says("`nextCursor: null`");
}

#[test]
fn empty_and_repeated_cursors() {
    let after_empty = |next: &str| {
        measure(&format!(
            r#"on_list() {{ if asks cursor; then {next}; else page a '""'; fi; }}"#
        ))
    };
    after_empty("page b")
        .lists(&["a", "b"])
        .never_says("warning");
    after_empty("refuse -32602 'Invalid cursor'")
        .lists(&["a"])
        .says("empty `nextCursor`");
    after_empty(r#"page a '""'"#)
        .lists(&["a"])
        .says("repeats an earlier one");
    measure(r#"on_list() { page "t$id" '"same"'; }"#)
        .fails_as("startup-failure", "partial-surface")
        .says("earlier cursor again");
    measure(r#"on_list() { page a "\"$id\""; }"#)
        .lists(&["a"])
        .says("repeats an earlier one");
}

#[test]
fn a_list_that_depends_on_the_client() {
    let text = r#"on_initialize() { name=plain; asks '"sampling"' && asks '"name":"editor"' && name=rich; greet; }; on_list() { page $name; }"#;
    assert_eq!(
        measure(text).lists(&["plain"]).json()["client"],
        json!({"name": "mcp-cost", "capabilities": {}})
    );
    let ran = measure_script(
        text,
        r#"--client-name editor --client-capabilities '{"sampling":{}}'"#,
    )
    .0
    .lists(&["rich"]);
    assert_eq!(
        ran.json()["client"],
        json!({"name": "editor", "capabilities": {"sampling": {}}})
    );
}

#[test]
fn tools_that_are_registered_late() {
    let late = |early: &str, then: &str, flags| {
        let text = format!(
            r#"capabilities='{{"tools":{{"listChanged":true}}}}'; rm -f ready; trap wait EXIT
            on_initialized() {{ {{ sleep 0.25; : > ready; {then}; }} & }}
            on_list() {{ if [ -e ready ]; then page late; else {early}; fi; }}"#
        );
        assert_eq!(
            measure_script(&text, flags).0.lists(&["late"]).json()["status"],
            "measured"
        );
    };
    late("reply '{\"tools\":[]}'", ":", "");
    late("page early", "announce", "");
    late(
        "page early",
        "sleep 0.6; announce",
        "--settle 1500ms --launches 1",
    );
}

#[test]
fn a_shuffled_list_is_no_growth() {
    let text = r#"order="$(tool a),$(tool b)"; [ -e received ] && order="$(tool b),$(tool a)"; on_list() { reply "{\"tools\":[$order]}"; }"#;
    let (ran, folder) = measure_script(text, "");
    ran.lists(&["a", "b"]).says("prompt caching");
    let report = folder.run("check --json --baseline results/scripted/measurement.json --threshold-absolute 0 -- sh server.sh").exits(0).json();
    assert_eq!(
        json!([
            report["servers"][0]["delta"],
            report["servers"][0]["toolChanges"]
        ]),
        json!([0, []])
    );
}

#[test]
fn other_lists_are_counted_apart_and_capabilities_may_be_wrong() {
    let text = r#"capabilities='{"prompts":{},"resources":{}}'
        on_other() { if asks prompts/; then reply '{"prompts":[{"name":"p"}]}'; elif asks templates; then refuse -32601 no; else refuse -32603 'database is down'; fi; }"#;
    let measurement = measure(text).lists(&["a"]).says("database is down").json();
    let expected = json!([{"kind": "prompts", "count": 1, "tokens": 7}, {"kind": "resources", "count": null, "tokens": null}, {"kind": "resourceTemplates", "count": 0, "tokens": 0}]);
    assert_eq!(
        (&measurement["otherLists"], &measurement["totalTokens"]),
        (&expected, &measure("").json()["totalTokens"])
    );
    measure("on_list() { refuse -32601 no; }").fails_as("startup-failure", "protocol");
    measure("capabilities='{}'; on_list() { refuse -32601 no; }")
        .lists(&[])
        .says("no tools");
}

#[test]
fn schemas_that_strict_clients_refuse() {
    let text = r#"on_list() { reply '{"tools":[{"name":"a","inputSchema":{}},{"name":"b","inputSchema":{"type":"object","properties":{"p":true}}}]}'; }"#;
    measure(text)
        .lists(&["a", "b"])
        .says("`a` and `b`")
        .says("drop every tool");
}

#[test]
fn the_server_asks_and_waits() {
    let text = r#"ask() { say "{\"jsonrpc\":\"2.0\",\"id\":$2,\"method\":\"$1\"}"; read -r answer; say "$answer" >> answers; }
        on_initialize() { ask ping "$id"; greet; }; on_list() { ask roots/list '"r"'; page a; }"#;
    let (ran, folder) = measure_script(text, "--launches 1");
    ran.lists(&["a"]);
    has(
        &folder.read("answers"),
        "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n{\"jsonrpc\":\"2.0\",\"id\":\"r\",\"error\":{\"code\":-32601,",
    );
    has(
        &measure_script(text, r#"--client-capabilities '{"roots":{}}'"#)
            .1
            .read("answers"),
        r#""result":{"roots":[]}"#,
    );
}

#[test]
fn a_modern_server_is_listed_again_when_the_wait_ends() {
    let late = format!(
        "{MODERN}\non_list() {{ if [ -e ready ]; then page late; else page early; : > ready; fi; }}"
    );
    measure_script(&late, "--settle 200ms --launches 1")
        .0
        .lists(&["late"]);
}

#[test]
fn a_wait_that_is_longer_than_the_timeout_is_pointed_out() {
    measure_script("", "--settle 500 --timeout 2s --launches 1")
        .0
        .says("`settle` is 8m 20s, which is longer than `timeout`");
}

#[test]
fn a_list_that_differs_between_the_eras_draws_a_warning() {
    let both = |modern: &str| {
        let discover = r#"on_discover() { reply '{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},"instructions":"Be brief."}'; }"#;
        measure(&format!(
            "{discover}\non_list() {{ if asks 2026-07-28; then page {modern}; else page a; fi; }}"
        ))
    };
    let larger = both("a_longer_name").says("Under revision 2026-07-28");
    let measurement = larger.lists(&["a_longer_name"]).json();
    assert_eq!(measurement["status"], "measured");
    assert_eq!(measurement["protocolVersion"], "2026-07-28");
    both("b").lists(&["a"]).says("Under revision 2026-07-28");
    both("a").lists(&["a"]).never_says("warning");
}

#[test]
fn a_slow_docker_daemon_does_not_keep_a_signal_from_being_heard() {
    let folder = Folder::new();
    let docker = format!(
        "#!/bin/sh\n[ \"$1\" = run ] || {{ : > \"$HOME/../cleaning\"; exec sleep 600; }}\n{}",
        script("")
    );
    folder
        .write("bin/docker", docker)
        .write("home/empty", "")
        .command("chmod")
        .args(["+x", "bin/docker"])
        .ran()
        .exits(0);
    let path = format!(
        "{}:{}",
        folder.path("bin").display(),
        std::env::var("PATH").unwrap()
    );
    let mut running = folder
        .mcp_cost("measure --docker --launches 20 -- node")
        .env("PATH", path)
        .spawn()
        .unwrap();
    eventually("the container is being removed", || {
        folder.path("cleaning").exists()
    });
    send(SIGTERM, running.id());
    assert_eq!(running.wait().unwrap().code(), Some(143));
}

#[test]
fn a_binary_for_a_newer_glibc_is_sent_to_the_runner_action() {
    measure("echo \"version GLIBC_2.43 not found\" >&2; exit 1")
        .exits(3)
        .says("use the `runner/` action");
}

#[test]
fn messages_framed_by_headers_are_named_at_once_unless_a_line_break_ends_them() {
    let framing = |end: &str| {
        let say =
            format!(r#"say() {{ printf 'Content-Length: %s\r\n\r\n%s{end}' "${{#1}}" "$1"; }}"#);
        measure_script(&say, "--timeout 10m").0
    };
    framing("")
        .exits(3)
        .says("frames its messages with `Content-Length`")
        .never_says("Logs belong");
    framing(r"\n").lists(&["a"]);
}

#[test]
fn an_answer_without_its_end_is_not_taken_for_a_slow_start() {
    measure_script(
        r#"on_list() { printf '{"jsonrpc":"2.0",'; }"#,
        "--timeout 2s",
    )
    .0
    .exits(3)
    .says("`tools/list` began and then stopped")
    .never_says("slow to start");
}
