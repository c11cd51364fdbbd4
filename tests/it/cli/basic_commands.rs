//! `measure`, `verify`, `diff` and `check` on saved lists.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::http::{Response, Server};
use crate::support::{BINARY, Folder, Runs, column, list_of, source, tool};

#[test]
fn the_example_shows_a_delta() {
    let ran = Command::new(BINARY)
        .current_dir(source(""))
        .args(["check", "--config", "examples/weather/mcp-cost.yml"])
        .ran()
        .exits(0);
    insta::assert_snapshot!(ran.stdout);
}

#[test]
fn a_saved_list_may_be_in_utf16_or_come_on_standard_input() {
    let list = json!([{"name": "café"}]).to_string();
    let units = || [0xFEFF].into_iter().chain(list.encode_utf16());
    for bytes in [
        format!("\u{feff}{list}\r\n").into_bytes(),
        units().flat_map(u16::to_le_bytes).collect(),
        units().flat_map(u16::to_be_bytes).collect(),
    ] {
        let folder = Folder::new();
        folder
            .write("list.json", bytes)
            .run("measure --json --from list.json")
            .lists(&["café"]);
        folder
            .mcp_cost("measure --json --from -")
            .stdin(std::fs::File::open(folder.path("list.json")).unwrap())
            .ran()
            .lists(&["café"]);
    }
    Folder::new()
        .write("list.json", b"[{\"name\":\"caf\xe9\"}]")
        .run("measure --from list.json")
        .exits(2)
        .says("`list.json` is not valid UTF-8");
}

#[test]
fn a_name_never_leads_out_of_the_folder() {
    let folder = Folder::new();
    folder
        .write("list.json", list_of(100))
        .run("measure --from list.json --name ../../up --out out --badge-label '\"cost\" <&>'")
        .exits(0);
    assert_eq!(folder.json("out/badges/up.json")["label"], "\"cost\" <&>");
    crate::support::has(
        &folder.read("out/badges/up.svg"),
        "&quot;cost&quot; &lt;&amp;&gt;",
    );
}

#[test]
fn half_a_surrogate_pair_survives_being_stored() {
    let folder = Folder::new();
    folder
        .write(
            "list.json",
            r#"[{"name":"\ud83d","description":"cut \ud83d","inputSchema":{"\udc00":1e999}}]"#,
        )
        .run("measure --from list.json")
        .exits(0);
    folder.run("verify results/list/measurement.json").exits(0);
    folder
        .run("diff list.json results/list/measurement.json")
        .exits(0)
        .says("is unchanged");
}

#[test]
fn verify_finds_each_changed_figure() {
    let folder = Folder::new();
    let good = folder
        .write("list.json", list_of(100))
        .run("measure --json --from list.json")
        .json();
    folder.write("good.json", good.to_string());
    for (pointer, value, named) in [
        (
            "/totalTokens",
            json!(99),
            "totalTokens is 99, but should be 100",
        ),
        ("/totalTokens", json!(99), "js-tiktoken"),
        ("/canonicalSha256", json!("0"), "canonicalSha256"),
        ("/toolCount", json!(2), "toolCount"),
        ("/tools", json!([]), "the length of tools"),
        ("/tools/0/name", json!("other"), "name of `find`"),
        ("/tools/0/tokens", json!(1), "tokens of `find`"),
        (
            "/tools/0/descriptionTokens",
            json!(1),
            "descriptionTokens of `find`",
        ),
        (
            "/tools/0/inputSchemaTokens",
            Value::Null,
            "inputSchemaTokens of `find`",
        ),
        ("/rawToolsCapture/0/name", json!("look"), "canonicalSha256"),
        ("/rawToolsCapture", Value::Null, "no tool list"),
        ("/encoding", json!("cl100k_base"), "encoding"),
    ] {
        let mut changed = good.clone();
        *changed.pointer_mut(pointer).unwrap() = value;
        let ran = folder
            .write("changed.json", changed.to_string())
            .run("verify good.json changed.json")
            .exits(1)
            .says(named);
        assert_eq!(
            ran.stdout
                .lines()
                .map(|line| line.split(' ').next().unwrap())
                .collect::<Vec<_>>(),
            ["OK", "FAIL"]
        );
    }
    folder
        .run("verify list.json")
        .exits(2)
        .says("is not a measurement");
    folder
        .write(
            "newer.json",
            good.to_string()
                .replace(r#""formatVersion":1"#, r#""formatVersion":2"#),
        )
        .run("verify newer.json")
        .exits(2)
        .says("`formatVersion`");
    let server = Server::start(move |request| {
        if request.path == "/m.json" {
            Response::json(200, &good)
        } else {
            Response::empty(404)
        }
    });
    assert_eq!(
        folder
            .run(&format!("verify --json {}/m.json?token=hidden", server.url))
            .exits(0)
            .never_says("hidden")
            .json()["results"][0]["ok"],
        true
    );
    folder
        .run(&format!("verify {}/gone.json", server.url))
        .exits(3)
        .says("404");
}

#[test]
fn diff_explains_and_check_judges() {
    let folder = Folder::new();
    folder
        .write(
            "old.json",
            json!([tool("kept", 50), tool("gone", 0)]).to_string(),
        )
        .write(
            "new.json",
            json!([tool("kept", 80), {"name": "new", "description": "Fresh."}]).to_string(),
        );
    let server = folder
        .run("diff old.json new.json --json --basis wire")
        .exits(0)
        .json()["servers"][0]
        .clone();
    assert_eq!(
        column(&server["toolChanges"], "change"),
        json!(["modified", "removed", "added"])
    );
    assert_eq!(
        server["causes"][0],
        json!({"path": "/description", "change": "modified", "tools": ["kept"], "delta": 30, "details": ["description gains 30 words"], "gists": [{"change": "description gains 30 words"}], "source": null})
    );
    assert_eq!(
        server["breaking"],
        json!([{"tool": "gone", "path": "", "message": "removed", "example": null, "source": null}])
    );
    folder
        .run("diff old.json new.json --format markdown")
        .exits(0)
        .says("Description gains 30 words | +29 |")
        .never_says("✅");

    let report = folder
        .run("check --from new.json --baseline old.json --threshold-percent 5 --json --output report.json")
        .exits(1)
        .json();
    assert_eq!(
        (
            &report["verdict"],
            &report["servers"][0]["violations"][0]["rule"],
            &folder.json("report.json")
        ),
        (&json!("fail"), &json!("threshold-percent"), &report)
    );
    folder
        .run("check --from new.json --baseline old.json --threshold-percent 5 --fail false")
        .exits(0)
        .says("❌");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 3);
}

#[test]
fn the_model_basis_ignores_what_a_model_is_not_sent() {
    let folder = Folder::new();
    let mut with_icon = tool("find", 20);
    with_icon["icons"] = json!([{"src": "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAAB"}]);
    folder
        .write("old.json", json!([tool("find", 20)]).to_string())
        .write("new.json", json!([with_icon]).to_string());
    folder
        .run("check --from new.json --baseline old.json --max-tool-tokens 40 --basis wire")
        .exits(1);
    folder
        .run("check --from new.json --baseline old.json --max-tool-tokens 40")
        .exits(0)
        .says("which the badge shows: 37 → ");
}

#[test]
fn a_server_that_lost_its_tools_fails_and_is_never_a_saving() {
    let folder = Folder::new();
    folder
        .write("old.json", list_of(100))
        .write("new.json", "[]");
    folder
        .run("check --from new.json --baseline old.json --accept")
        .exits(1)
        .says("`allow-empty`");
    folder
        .run("check --from new.json --baseline old.json --allow-empty")
        .exits(0)
        .says("Check that this is intended");
    folder
        .run("check --from new.json --baseline old.json --allow-empty --format markdown")
        .says("⚠️")
        .never_says("✅");
}

#[test]
fn completions_know_the_flags() {
    Folder::new()
        .run("completions bash")
        .exits(0)
        .says("--max-tool-tokens");
}

#[test]
fn a_misplaced_argument_is_told_where_it_belongs() {
    let folder = Folder::new();
    folder
        .write("server.sh", crate::support::servers::script(""))
        .write("results/list.json", "[]");
    folder.run("check sh server.sh").exits(2).says("after `--`");
    folder
        .run("profile --basis model")
        .exits(2)
        .says("a flag of `check`, `diff`, `stack` and `action`, not of `profile`");
    folder
        .run("check --github-token=s3cret")
        .exits(2)
        .says("never a flag")
        .never_says("s3cret");
    folder
        .run("check -- sh server.sh --max-tokens 1")
        .exits(0)
        .says("`--max-tokens` stands after `--`");
    folder
        .run("check -- 'sh server.sh'")
        .exits(0)
        .never_says("git fetch");
    folder
        .run("measure --out base.json -- sh server.sh")
        .exits(2)
        .says("`--json > FILE`");
    folder.run("verify results").exits(2).says("is a folder");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_and_a_closed_pipe_is_none() {
    let folder = Folder::new();
    folder.write("list.json", list_of(100));
    let check = |stdout: std::process::Stdio| {
        folder
            .mcp_cost("check --json --from list.json")
            .stdout(stdout)
            .ran()
    };
    check(std::fs::File::create("/dev/full").unwrap().into())
        .exits(3)
        .says("The output cannot be written");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    check(writer.into()).exits(0);
}

#[test]
fn a_report_is_saved_through_a_link() {
    let folder = Folder::new();
    folder
        .write("list.json", list_of(100))
        .write("kept/report.json", "old");
    std::os::unix::fs::symlink("kept/report.json", folder.path("link.json")).unwrap();
    folder
        .run("check --from list.json --output link.json")
        .exits(0);
    assert!(folder.path("link.json").is_symlink());
    assert_eq!(folder.json("kept/report.json")["verdict"], "pass");
}

#[test]
fn one_token_is_not_several() {
    let folder = Folder::new();
    folder
        .write("list.json", "[]")
        .run("check --from list.json --allow-empty")
        .says("1 token that a model is sent")
        .never_says("1 tokens");
    folder.run("measure --from list.json").exits(0);
    assert_eq!(folder.json("badges/list.json")["message"], "1 token");
}

#[test]
fn explain_tells_a_setting_from_a_mistyped_rule() {
    let folder = Folder::new();
    folder
        .run("explain max-tool-tokens")
        .exits(2)
        .says("is a setting, not a rule");
    folder
        .run("explain large-enums")
        .exits(2)
        .says("the nearest is `large-enum`");
}

#[test]
fn the_report_of_a_server_that_fails_has_the_configured_basis() {
    let report = Folder::new()
        .run("check --json --basis model -- false")
        .json();
    let server = &report["servers"][0];
    assert_eq!([&server["verdict"], &server["basis"]], ["error", "model"]);
}
