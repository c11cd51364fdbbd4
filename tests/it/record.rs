//! `record`: neither side can tell that it is there, and its file holds nothing of what they said.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::{
    BINARY, Folder, Ran, Runs, column, eventually, has, is_running, prepared, send, servers,
};

const RECORD: &str = "record --out calls.jsonl --";
const SERVER: &str = r#"on_other() {
  if asks '"ok"'; then reply '{"content":[{"type":"text","text":"three short words"}]}'
  elif asks '"sad"'; then reply '{"content":[],"isError":true}'
  elif asks '"bad"'; then refuse -32602 'No such thing'
  elif asks '"die"'; then exit 7
  fi
}
on_list() { page ok; }"#;

pub fn lines(folder: &Folder) -> Value {
    let text = folder.read("calls.jsonl");
    text.lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
        .collect()
}

fn opening() -> String {
    let client = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "tester", "version": "1"}});
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"}),
    ];
    messages.map(|message| format!("{message}\n")).concat()
}

fn call(id: usize, tool: &str, arguments: &Value) -> String {
    let params = json!({"name": tool, "arguments": arguments});
    format!(
        "{}\n",
        json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params})
    )
}

fn cancel(id: usize) -> String {
    format!(
        "{}\n",
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}})
    )
}

fn start(command: &mut Command) -> Child {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// Sends each text in two pieces, and waits for the answer with its id, if it has one. Gives all
/// that the server wrote, and its exit code.
fn converse(command: &mut Command, texts: &[(String, Option<usize>)]) -> (String, Option<i32>) {
    let mut server = start(command);
    let mut input = server.stdin.take().unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap());
    let mut said = String::new();
    for (text, id) in texts {
        let (first, second) = text.as_bytes().split_at(text.len() / 2);
        input.write_all(first).unwrap();
        input.write_all(second).unwrap();
        let mut line = String::new();
        while id.is_some() && output.read_line(&mut line).unwrap() > 0 {
            said += &line;
            if serde_json::from_str::<Value>(&std::mem::take(&mut line)).unwrap()["id"] == json!(id)
            {
                break;
            }
        }
    }
    drop(input);
    said += &std::io::read_to_string(output).unwrap();
    (said, server.wait().unwrap().code())
}

#[test]
fn each_call_gets_a_line_with_its_outcome_and_a_dying_server_its_own_code() {
    let folder = Folder::new();
    folder.write("server.sh", servers::script(SERVER));
    let texts = [
        (opening(), Some(2)),
        (call(3, "ok", &json!({"city": "Lyon"})), Some(3)),
        (call(4, "sad", &json!({})), Some(4)),
        (call(5, "bad", &json!({})), Some(5)),
        (call(6, "slow", &json!({})) + &cancel(6), None),
        (call(7, "die", &json!({})), Some(7)),
    ];
    let direct = converse(folder.command("sh").arg("server.sh"), &texts);
    assert_eq!(direct.1, Some(7));
    assert_eq!(
        converse(
            &mut folder.mcp_cost(&format!("{RECORD} sh server.sh")),
            &texts
        ),
        direct
    );
    let mut lines = lines(&folder);
    assert_eq!(
        column(&lines, "outcome"),
        json!([
            "ok",
            "tool-error",
            "protocol-error",
            "unanswered",
            "unanswered"
        ])
    );
    assert_eq!(
        column(&lines, "answerTokens"),
        json!([3, 0, null, null, null])
    );
    let profile = folder.run("profile --json -- sh server.sh").json();
    assert!(lines[0]["milliseconds"].take().is_u64());
    humantime::parse_rfc3339(lines[0]["time"].take().as_str().unwrap()).unwrap();
    assert_eq!(
        lines[0],
        json!({
            "time": null, "client": "tester", "server": "scripted", "tool": "ok", "fingerprint": profile["tools"][0]["fingerprint"],
            "outcome": "ok", "milliseconds": null, "argumentBytes": 15, "answerBytes": 56, "answerTokens": 3,
        })
    );
}

#[test]
fn any_bytes_pass_unchanged_and_a_huge_line_hides_no_later_call() {
    let folder = Folder::new();
    let mut bytes = b"\xef\xbb\xbf{\"jsonrpc\":\r\n\n\xff\xfe\0 not JSON\n[[[[\n".to_vec();
    bytes.extend(b"x".repeat(33 << 20));
    bytes.extend(format!("\n{}no line break", call(1, "after", &json!({}))).bytes());
    folder.write("input", &bytes);
    let mut record = folder.mcp_cost(&format!("{RECORD} cat"));
    let output = record
        .stdin(std::fs::File::open(folder.path("input")).unwrap())
        .output()
        .unwrap();
    assert!(output.status.success() && output.stdout == bytes && output.stderr.is_empty());
    assert_eq!(column(&lines(&folder), "tool"), json!(["after"]));
}

#[test]
fn a_reader_that_pauses_loses_nothing_on_a_socket_that_does_not_block() {
    let folder = Folder::new();
    let (ours, theirs) = std::os::unix::net::UnixStream::pair().unwrap();
    theirs.set_nonblocking(true).unwrap();
    let mut record = folder
        .mcp_cost(&format!("{RECORD} head -c 1000000 /dev/zero"))
        .stdin(Stdio::piped())
        .stdout(std::os::fd::OwnedFd::from(theirs))
        .spawn()
        .unwrap();
    std::thread::sleep(std::time::Duration::from_millis(500));
    assert_eq!(std::io::read_to_string(ours).unwrap().len(), 1_000_000);
    assert!(record.wait().unwrap().success());
}

#[test]
fn a_launcher_may_end_and_leave_its_server_on_the_pipes() {
    let folder = Folder::new();
    folder
        .write("server.sh", servers::script(SERVER))
        .write("launch.sh", "exec 3<&0; (sleep 1; sh server.sh) <&3 &");
    let texts = [(opening(), Some(2)), (call(3, "ok", &json!({})), Some(3))];
    let (said, code) = converse(
        &mut folder.mcp_cost(&format!("{RECORD} sh launch.sh")),
        &texts,
    );
    has(&said, "three short words");
    assert_eq!(
        (code, column(&lines(&folder), "outcome")),
        (Some(0), json!(["ok"]))
    );
}

#[test]
fn signals_reach_the_server_and_we_end_as_it_does() {
    let folder = Folder::new();
    let signalled = |script: &str, signal| {
        let _ = std::fs::remove_file(folder.path("ready"));
        let mut record = start(&mut folder.mcp_cost(&format!(
            "{RECORD} sh -c '{script}; touch ready; while :; do sleep 0.1; done'"
        )));
        eventually("the server has started", || folder.path("ready").exists());
        send(signal, record.id());
        eventually("it has ended, unless the tests run under nohup", || {
            record.try_wait().unwrap().is_some()
        });
        let status = record.wait().unwrap();
        (status.code(), status.signal())
    };
    assert_eq!(
        signalled("trap \"exit 9\" TERM", Signal::SIGTERM),
        (Some(9), None)
    );
    assert_eq!(
        signalled("true", Signal::SIGHUP),
        (None, Some(Signal::SIGHUP as i32))
    );

    // A helper that outlives the server neither holds us up nor is ended by us.
    let ran = folder
        .run(&format!(
            "{RECORD} sh -c 'sleep 100 2> /dev/null & echo $!; echo log >&2'"
        ))
        .exits(0);
    assert!(is_running(&ran.stdout) && ran.stderr == "log\n");
    send(Signal::SIGKILL, ran.stdout.trim().parse().unwrap());
    folder
        .run(&format!("{RECORD} absent"))
        .exits(3)
        .says("`absent` cannot be started");
}

#[test]
fn under_nohup_a_hangup_ends_neither_a_recording_nor_a_measurement() {
    let folder = Folder::new();
    let waits = "touch ready; until [ -f go ]; do sleep 0.05; done";
    folder.write("server.sh", servers::script(waits));
    for line in [RECORD, "measure --launches 1 --"] {
        folder.command("rm").args(["-f", "ready", "go"]).ran();
        let mut nohup = folder.command("nohup");
        nohup
            .arg(BINARY)
            .args(line.split(' '))
            .args(["sh", "server.sh"]);
        let running = start(&mut nohup);
        eventually("the server has started", || folder.path("ready").exists());
        send(Signal::SIGHUP, running.id());
        folder.write("go", "");
        Ran::from(running.wait_with_output().unwrap()).exits(0);
    }
}

#[test]
fn several_clients_append_at_once_after_a_torn_line() {
    let folder = Folder::new();
    let calls: String = (3..203).map(|id| call(id, "ok", &json!({}))).collect();
    folder
        .write("server.sh", servers::script(SERVER))
        .write("input", calls)
        .write("home/calls.jsonl", "{\"time\":\"20");
    let record = |line: &str| {
        let mut record = folder.mcp_cost(line);
        record.stdin(std::fs::File::open(folder.path("input")).unwrap());
        record
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let line = "record --name mine --out ~/calls.jsonl -- sh server.sh";
    record(line).wait_with_output().unwrap();
    for client in [line; 4].map(record) {
        client.wait_with_output().unwrap();
    }
    let usage = folder
        .run("profile --json --calls home/calls.jsonl -- sh server.sh")
        .json()["usage"]
        .take();
    assert_eq!(
        json!([usage["calls"], usage["skippedLines"]]),
        json!([1000, 1])
    );
    has(&folder.read("home/calls.jsonl"), r#""server":"mine""#);

    let unwritable = Ran::from(
        record("record --out input/calls -- sh server.sh")
            .wait_with_output()
            .unwrap(),
    )
    .exits(0);
    assert_eq!(unwritable.stdout.lines().count(), 200);
    assert_eq!(unwritable.stderr.matches("cannot record calls").count(), 1);
}

#[test]
#[ignore = "needs the real servers and SDKs"]
fn real_servers_exchange_the_same_bytes() {
    let folder = Folder::new();
    folder
        .write("huge.txt", "é🚀 words\n".repeat(100_000))
        .write(
            "server.py",
            "import asyncio, os\nfrom mcp.server.fastmcp import FastMCP\napp = FastMCP('python')\n\
         @app.tool()\ndef read_text_file(path: str) -> str:\n    return open(path).read()\n\
         @app.tool()\nasync def wait() -> None:\n    await asyncio.sleep(100)\n\
         @app.tool()\ndef die() -> None:\n    os._exit(7)\napp.run()\n",
        );
    let mut texts = vec![
        (opening(), Some(2)),
        (
            call(
                3,
                "read_text_file",
                &json!({"path": "huge.txt", "unused": "x ".repeat(500_000)}),
            ),
            Some(3),
        ),
        ("{\"jsonrpc\": malformed\n".to_owned(), None),
        (
            call(4, "read_text_file", &json!({"path": "absent"})),
            Some(4),
        ),
    ];
    let compare = |server: &str, texts: &[_], outcomes: Value| {
        folder.write("calls.jsonl", "");
        let words = shell_words::split(&format!("unshare --net {server}")).unwrap();
        let direct = converse(folder.command(&words[0]).args(&words[1..]), texts);
        let recorded = converse(folder.mcp_cost(RECORD).args(&words), texts);
        assert!(direct.0.len() > 1_000_000 && direct == recorded, "{server}");
        assert_eq!(column(&lines(&folder), "outcome"), outcomes, "{server}");
    };
    compare(
        &servers::real("filesystem-2026-7-10"),
        &texts,
        json!(["ok", "tool-error"]),
    );
    let ping = format!("{}\n", json!({"jsonrpc": "2.0", "id": 6, "method": "ping"}));
    texts.extend([
        (call(5, "wait", &json!({})) + &ping, Some(6)),
        (cancel(5), Some(5)),
        (call(7, "die", &json!({})), Some(7)),
    ]);
    let python = prepared("MCP_COST_VENVS").join("sdk1/bin/python");
    compare(
        &format!("{} server.py", python.display()),
        &texts,
        json!(["ok", "tool-error", "unanswered", "unanswered"]),
    );
}
