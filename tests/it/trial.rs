//! `trial`, with scripted programs as agents. `real_clients/trials.rs` has the real ones.

use std::process::Stdio;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::{
    Folder, Ran, Runs, column, eventually, has, is_running, lacks, send, servers,
};

const TASKS: &str = "
- {ask: Will it rain in Lyon?, tool: get_forecast, arguments: {city: Lyon}, answer: 'Rain, 11 °C'}
- {ask: Is it windy in Oslo?, tool: get_forecast}
- {ask: Mute the zebra alerts, tool: mute_alerts}
";
const AGENT: &str = "--agent 'sh agent.sh {config} {ask}'";
/// It needs the word "weather" to choose the forecast.
const READER: &str = r#"case $1 in
  Mute*) call mute_alerts '{}' ;;
  *) if sees weather; then call get_forecast '{"city":"Lyon"}'; else call mute_alerts '{}'; fi ;;
esac"#;

fn tools(forecast: &str) -> Value {
    let city =
        json!({"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]});
    json!([
        {"name": "get_forecast", "description": forecast, "inputSchema": city, "annotations": {"readOnlyHint": true}},
        {"name": "mute_alerts", "description": "Mutes the zebra alerts.", "inputSchema": {"type": "object"}},
    ])
}

/// `act` is the shell code of the agent, which has the request in `$1`.
fn project(act: &str) -> Folder {
    let folder = Folder::new();
    folder
        .write("before.json", tools("Gets the weather.").to_string())
        .write("weather.json", tools("Gets it.").to_string())
        .write(".mcp-cost.yml", "{from: weather.json, tasks: tasks.yml}")
        .write("tasks.yml", TASKS)
        .write("home/.keep", "")
        .write(
            "agent.sh",
            format!("act() {{\n{act}\n}}\n{}", include_str!("support/agent.sh")),
        );
    folder
}

fn runs(ran: &Ran) -> Value {
    ran.json()["servers"][0]["runs"].take()
}

#[test]
fn a_cut_that_misleads_the_agent_exits_1_and_names_what_was_called_instead() {
    let folder = project(READER);
    let line = format!("trial {AGENT} --baseline before.json --model reader");
    let ran = folder.run(&format!("{line} --format markdown")).exits(1);
    has(
        ran.stderr.lines().next().unwrap(),
        "`sh` will make 12 runs: 2 tasks, 3 times with each list.",
    );
    has(
        &ran.stderr,
        "[12/12] baseline, `Is it windy in Oslo?`: passed",
    );
    let without_times: Vec<_> = ran
        .stdout
        .lines()
        .filter(|line| !line.contains("Seconds"))
        .collect();
    insta::assert_snapshot!(without_times.join("\n"));

    let ran = folder
        .run(&format!("{line} --json --repeats 1 --all --max-runs 6"))
        .exits(0);
    let mut first = runs(&ran)[0].take();
    assert!(first["seconds"].take().is_number());
    assert_eq!(
        first,
        json!({
            "ask": "Will it rain in Lyon?", "side": "baseline", "repeat": 1, "isRerun": false, "outcome": "passed", "searches": null,
            "calls": [{"tool": "get_forecast", "answerTokens": 6, "problem": null}],
            "turns": null, "inputTokens": null, "outputTokens": null, "seconds": null, "error": null,
        })
    );
    assert_eq!(
        column(&runs(&ran), "outcome"),
        json!([
            "passed",
            "wrong-tool",
            "wrong-tool",
            "passed",
            "passed",
            "passed"
        ])
    );
    folder
        .run(&format!("{line} --repeats 1 --max-runs 13"))
        .exits(0)
        .says("too few to show harm");
}

#[test]
fn a_task_that_falls_is_judged_on_fresh_runs() {
    // The first agent always needs the word. The other is misled only in its first three tries.
    let in_oslo = |is_misled: &str| {
        project(&format!(
            r#"case $1 in
              *Oslo*) if ! sees weather && {is_misled}; then call mute_alerts '{{}}'; else call get_forecast '{{"city":"Oslo"}}'; fi ;;
              *) call get_forecast '{{"city":"Lyon"}}' ;;
            esac"#
        ))
    };
    let trial = |folder: &Folder, flags| {
        let mut trial = folder.mcp_cost(&format!("trial {AGENT} --baseline before.json {flags}"));
        trial.env("TRIES", folder.path("tries")).ran()
    };
    let lost = in_oslo("true");
    trial(&lost, "")
        .exits(1)
        .says("[22/22]")
        .says("Run again, it passed 0 of 5 runs, where the baseline passed 5.");
    trial(&lost, "--max-runs 21")
        .exits(0)
        .says("raise `--repeats` and `--max-runs`");
    let unlucky = in_oslo(r#"echo >> "$TRIES" && [ "$(wc -l < "$TRIES")" -le 3 ]"#);
    trial(&unlucky, "")
        .exits(0)
        .says("Run again, it passed 5 of 5 runs");
}

#[test]
fn each_run_starts_in_an_empty_folder_and_a_request_stays_one_word() {
    let folder = project(r#"printf '%s|' "$1" $(ls -A) >> "$HOME/seen"; touch litter"#);
    let ask = "-x $(touch $HOME/run) {config} `a` <b>";
    folder.write(
        "tasks.yml",
        json!([{"ask": ask, "tool": "mute_alerts"}]).to_string(),
    );
    let ran = folder
        .run(&format!("trial {AGENT} --repeats 2 --format markdown"))
        .exits(0);
    assert_eq!(
        folder.read("home/seen"),
        format!(" {ask}|answers|requests|").repeat(2)
    );
    has(
        &ran.stdout,
        "`-x $(touch $HOME/run) {config} 'a' <b>` needs `mute_alerts`. It passed 0 of 2 runs. The model made no call in 2 runs.",
    );
}

#[test]
fn a_client_gets_the_users_login_in_private_files_and_never_in_an_argument() {
    let folder = project("");
    let codex = "model_providers.own = {experimental_bearer_token = 'the-token'}";
    let claude = json!({"modelOverrides": {"opus": "the-profile"}, "gcpAuthRefresh": "a", "proxyAuthHelper": "b"});
    folder
        .write("tasks.yml", "mute_alerts: [Mute it]")
        .write("home/.codex/config.toml", codex)
        .write("home/.codex/auth.json", "the-login")
        .write("home/.claude/settings.json", claude.to_string());
    let spy = r#"#!/bin/sh
echo "$@" > ~/arguments; find -L .. -type f -exec cat {} + > ~/files 2> /dev/null
find ../.. ! -type l ! -type s -perm -004 > ~/readable"#;
    for (client, program, kept) in [
        ("codex", "codex", vec!["the-token", "the-login"]),
        (
            "claude-code",
            "claude",
            vec!["the-profile", "gcpAuthRefresh", "proxyAuthHelper"],
        ),
    ] {
        folder
            .write_program(
                &format!("bin/{program}"),
                &spy.replacen('\n', "\n[ \"$1\" = --version ] && exit\n", 1),
            )
            .run(&format!("trial --client {client} --repeats 1"))
            .exits(3);
        for text in kept {
            has(&folder.read("home/files"), text);
            lacks(&folder.read("home/arguments"), text);
        }
        assert_eq!(folder.read("home/readable"), "");
    }
}

#[test]
fn structured_content_is_never_an_array() {
    let folder = project(r#"call mute_alerts '{}'; echo "$answer" > "$HOME/answer""#);
    let mut listed = tools("Gets it.");
    listed[1]["outputSchema"] = json!({"type": "array"});
    folder
        .write("weather.json", listed.to_string())
        .write("tasks.yml", "mute_alerts: [Mute it]")
        .run(&format!("trial {AGENT} --repeats 1"))
        .exits(0);
    has(&folder.read("home/answer"), "The call succeeded");
    lacks(&folder.read("home/answer"), "structuredContent");
}

#[test]
fn a_failed_client_is_no_failed_task() {
    let folder = project(&format!(
        "case $1 in *Oslo*) sees weather || {{ echo \"bad $MY_API_KEY\" >&2; exit 4; }} ;; esac\n{READER}"
    ));
    let mut trial = folder.mcp_cost(&format!(
        "trial {AGENT} --baseline before.json --max-runs 12"
    ));
    let ran = trial.env("MY_API_KEY", "k3y-0f-th3-cl13nt").ran().exits(0);
    ran.says("The client failed in 3 runs")
        .says("`It exited with status 4: bad ***`")
        .says("All of them had today's list")
        .says("0 of 3")
        .never_says("k3y-0f");

    let ran = folder
        .run("trial --agent 'true {config}' --json --repeats 1")
        .exits(3);
    assert_eq!(
        column(&runs(&ran), "outcome"),
        json!(vec!["client-error"; 3])
    );
    ran.says("never asked for the server's tools");
}

#[test]
fn a_run_that_goes_on_is_stopped() {
    let folder = project(
        r#"case $1 in Mute*) while :; do call get_forecast '{}'; done ;; *) echo $$ > "$HOME/pid"; sleep 100 ;; esac"#,
    );
    folder.write(
        "tasks.yml",
        "{mute_alerts: [Mute it], get_forecast: [Will it rain?]}",
    );
    let ran = folder
        .run(&format!("trial {AGENT} --json --repeats 1 --timeout 1s"))
        .exits(0);
    assert_eq!(
        column(&runs(&ran), "outcome"),
        json!(["wrong-tool", "client-error"])
    );
    has(
        &runs(&ran)[1]["error"].to_string(),
        "did not finish within 3s",
    );
    assert!(!is_running(&folder.read("home/pid")));
}

#[test]
fn an_agent_that_floods_its_output_is_stopped() {
    let folder = project("exec yes");
    folder
        .write("tasks.yml", "mute_alerts: [Mute it]")
        .run(&format!("trial {AGENT} --repeats 1"))
        .exits(3)
        .says("Its output is larger than the limit of 32 MiB");
}

#[test]
fn an_interrupt_stops_the_agent_and_reports_what_has_finished() {
    interrupt(&[Signal::SIGINT]);
    interrupt(&[Signal::SIGQUIT]);
    // One Ctrl-C, and the copies that npx and the launcher pass on.
    interrupt(&[Signal::SIGINT; 3]);
}

fn interrupt(signals: &[Signal]) {
    let folder = project(&format!(
        r#"case $1 in *Oslo*) sleep 100 & echo $! > "$HOME/pid"; wait ;; esac; {READER}"#
    ));
    let mut trial = folder.mcp_cost(&format!("trial {AGENT} --baseline before.json"));
    let trial = trial
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    eventually("the third run has started", || {
        std::fs::read(folder.path("home/pid")).is_ok_and(|pid| !pid.is_empty())
    });
    for signal in signals {
        send(*signal, trial.id());
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    let ran = Ran::from(trial.wait_with_output().unwrap()).exits(130);
    ran.says("It made 2 of 12 runs")
        .says("called `mute_alerts` instead");
    eventually("the agent's child has ended", || {
        !is_running(&folder.read("home/pid"))
    });
}

#[test]
fn only_valid_read_only_calls_reach_the_real_server_and_only_with_live() {
    let folder = project(
        r#"call mute_alerts '{}'; call get_forecast '{}'; call get_forecast '{"city":"Lyon"}'; echo "$answer" >> "$HOME/answers""#,
    );
    let serve = |tools: Value| {
        let answer = r#"{"content":[{"type":"text","text":"Real rain"}]}"#;
        let script = format!(
            "on_list() {{ reply '{}'; }}\non_other() {{ reply '{answer}'; }}",
            json!({"tools": tools})
        );
        folder
            .write("server.sh", servers::script(&script))
            .write("received", "")
            .write("home/answers", "");
    };
    let calls = || {
        Vec::from_iter(
            folder
                .read("received")
                .lines()
                .filter(|line| line.contains("tools/call"))
                .map(str::to_owned),
        )
    };
    folder
        .write(
            ".mcp-cost.yml",
            "{command: sh server.sh, tasks: tasks.yml, probes: [{tool: mute_alerts}]}",
        )
        .write("tasks.yml", "get_forecast: [Will it rain?]");
    serve(tools("Gets it."));
    folder.run(&format!("trial {AGENT} --repeats 1")).exits(0);
    assert_eq!(calls(), [""; 0]);

    folder
        .run(&format!("trial {AGENT} --repeats 1 --live"))
        .exits(0)
        .says("The real server answered");
    assert_eq!(calls().len(), 1);
    has(
        &calls()[0],
        r#"{"name":"get_forecast","arguments":{"city":"Lyon"}}"#,
    );
    has(&folder.read("home/answers"), "Real rain");

    // The baseline's mark does not vouch for today's server.
    let mut writing = tools("Gets it.");
    writing[0]["annotations"] = json!({});
    serve(writing);
    folder
        .run(&format!(
            "trial {AGENT} --repeats 1 --live --baseline before.json"
        ))
        .exits(0);
    assert_eq!(calls(), [""; 0]);
    lacks(&folder.read("home/answers"), "Real rain");
}

#[test]
fn a_renamed_tool_serves_under_its_old_name_in_the_baseline() {
    let folder = project(
        r#"if sees fetch_forecast; then call fetch_forecast '{"city":"Lyon"}'; else call get_forecast '{"city":"Lyon"}'; fi"#,
    );
    folder.write(
        "weather.json",
        folder
            .read("before.json")
            .replace("get_forecast", "fetch_forecast"),
    );
    let ran = folder
        .run(&format!(
            "trial {AGENT} --baseline before.json --repeats 1 --json"
        ))
        .exits(0);
    assert_eq!(column(&runs(&ran), "outcome"), json!(vec!["passed"; 4]));
}

#[test]
fn what_cannot_work_is_refused_before_any_run() {
    let folder = project(r#"touch "$HOME/ran""#);
    folder
        .write("other.yml", "typo: [Will it rain?]")
        .write("file.yml", "mute_alerts: [Summarise @~/notes.txt]")
        .write_program("bin/opencode", "#!/bin/sh\necho opencode v2.2.5")
        .write("none.yml", "from: weather.json");
    for (flags, code, message) in [
        (
            format!("{AGENT} --max-runs 8"),
            2,
            "would make 9 runs: 3 tasks, 3 times.",
        ),
        (
            format!("{AGENT} --config none.yml"),
            2,
            "needs a file of tasks",
        ),
        (
            format!("{AGENT} --tasks other.yml"),
            2,
            "No task names a tool of `weather`",
        ),
        (
            format!("{AGENT} --live"),
            2,
            "`--live` needs a server to call",
        ),
        (format!("{AGENT} --baseline absent.json"), 3, "absent.json"),
        (
            format!("{AGENT} --baseline weather.json"),
            0,
            "no task is touched by a change",
        ),
        ("--agent 'sh agent.sh'".to_owned(), 2, "needs `{config}`"),
        (
            "--agent 'absent {config}'".to_owned(),
            3,
            "`absent` was not found",
        ),
        (
            format!("{AGENT} --tasks file.yml"),
            2,
            "names a file after `@`",
        ),
        (
            "--client opencode --model a/b".to_owned(),
            2,
            "is version 2.2.5, and `--client opencode` is for another major version. Give `--client opencode-2`.",
        ),
        (String::new(), 2, "--client"),
    ] {
        folder
            .run(&format!("trial {flags}"))
            .exits(code)
            .says(message);
    }
    folder
        .write_program("bin/opencode", "#!/bin/sh\necho 1.19.5")
        .run("trial --client opencode-2 --model a/b")
        .exits(2)
        .says("Give `--client opencode`.");
    let mut without_programs = folder.mcp_cost("trial --client codex");
    without_programs
        .env("PATH", "")
        .ran()
        .exits(3)
        .says("`codex` was not found");
    assert!(!folder.path("home/ran").exists());
}
