//! What a server costs beside its list: answers, prompts, and the tools that a call unlocks.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::project::{LABEL, Merge, Project};
use crate::support::{Folder, column, has, lacks, servers};

/// Its answer and its prompts are in files. After a call of `enable` it lists a third tool.
const SERVER: &str = r#"capabilities='{"tools":{},"prompts":{}}'
described() { printf '{"name":"%s","description":"Does it.","inputSchema":{"type":"object","properties":{}}}' "$1"; }
on_list() { reply "{\"tools\":[$(described search),$(described enable)${more:+,$(described extra)}]}"; }
on_other() {
  if asks prompts/list; then reply "$(cat prompts.json)"
  elif asks '"enable"'; then more=1; reply '{"content":[]}'
  else reply "$(cat answer.json)"
  fi
}"#;

fn words(count: usize) -> String {
    json!({"content": [{"type": "text", "text": vec!["word"; count].join(" ")}]}).to_string()
}

fn prompts(count: usize) -> String {
    let prompts: Value = (0..count)
        .map(|index| json!({"name": format!("p{index}")}))
        .collect();
    json!({"prompts": prompts}).to_string()
}

fn published(probes: &str) -> Project {
    let project = Project::with_config(&format!("command: sh server.sh\nprobes: {probes}"));
    project.commit(
        "main",
        &[
            ("server.sh", &servers::script(SERVER)),
            ("answer.json", &words(882)),
            ("prompts.json", &prompts(2)),
        ],
    );
    project.push("main").run().exits(0);
    project
}

fn local(probes: &str) -> Folder {
    let folder = Folder::new();
    folder
        .write(
            ".mcp-cost.yml",
            format!("name: shop\ncommand: sh server.sh\nprobes: {probes}"),
        )
        .write("server.sh", servers::script(SERVER))
        .write("answer.json", words(882))
        .write("prompts.json", prompts(2));
    folder
}

#[test]
fn a_grown_answer_and_more_prompts_are_shown_and_become_the_baseline() {
    let project = published("[{tool: search}]");
    project.commit(
        "change",
        &[
            ("answer.json", &words(4402)),
            ("prompts.json", &prompts(100)),
        ],
    );
    let number = project.open("change", "main");
    project.pull_request(number).run().exits(0);
    assert_snapshot!(project.comment(number));

    project.commit("main", &[("answer.json", &words(4402))]);
    project.push("main").run().exits(0);
    project.commit("little", &[("answer.json", &words(4410))]);
    let number = project.open("little", "main");
    lacks(&project.pull_request(number).run().exits(0).summary, "grew");
}

#[test]
fn a_probes_own_threshold_fails_until_the_label_accepts_it() {
    let project = published("[{tool: search, threshold-percent: 10}]");
    project.commit("change", &[("answer.json", &words(1000))]);
    let number = project.open("change", "main");
    project.pull_request(number).run().exits(1);
    assert_snapshot!(project.comment(number));

    project.label(number, LABEL);
    project.pull_request(number).run().exits(0);
    project.merge(number, Merge::Squash);
    project.push("main").run().exits(0);
    project.commit("main", &[("answer.json", &words(1200))]);
    project.push("main").run().exits(1);
}

#[test]
fn a_measurement_and_an_earlier_commit_serve_as_the_baseline_of_an_answer() {
    let folder = local("[{tool: search, threshold-percent: 10}]");
    folder.git("init --initial-branch main");
    folder.git("add .");
    folder.git("commit --message first");
    folder.run("measure --out before").exits(0);
    folder.write("answer.json", words(2000));
    for baseline in ["--baseline before", "--against main", "--against main"] {
        folder
            .run(&format!("check {baseline}"))
            .exits(1)
            .says("grew from 882 to 2,000 tokens");
    }

    // The earlier server has no such tool, which is no error.
    folder.write("old.sh", servers::script("on_list() { page other; }"));
    let ran = folder
        .run("check --baseline-command 'sh old.sh' --threshold-percent off")
        .exits(0);
    ran.says("The baseline has no size for the answer to `search`");
}

#[test]
fn a_released_record_of_an_answer_is_a_baseline_unless_it_may_have_held_an_image() {
    let folder = local("[{tool: search}]");
    folder.run("measure --out before").exits(0);
    let path = "before/results/shop/measurement.json";
    let check = |bytes: usize, answer: String| {
        let mut measurement = folder.json(path);
        measurement["probes"] = json!([{"name": "search", "bytes": bytes, "tokens": 5}]);
        folder
            .write(path, measurement.to_string())
            .write("answer.json", answer);
        folder.run("check --baseline before --json").exits(0).json()["servers"][0]["probes"][0]["baselineTokens"].take()
    };
    let image =
        json!({"content": [{"type": "image", "mimeType": "image/png", "data": "A".repeat(9000)}]})
            .to_string();
    assert_eq!(
        [
            check(60, words(90)),
            check(60, image.clone()),
            check(9000, image)
        ],
        [json!(5), json!(5), json!(null)]
    );
}

#[test]
fn an_image_counts_against_the_budget_and_other_binary_content_is_named() {
    let folder = local("[{tool: search, max-tokens: 100}]");
    // The start of a PNG of 1,120 by 560 pixels.
    let image = json!({"type": "image", "mimeType": "image/png", "data": "iVBORw0KGgoAAAANSUhEUgAABGAAAAIwCAIAAAA="});
    let sound = json!({"type": "audio", "mimeType": "audio/wav", "data": "UklGRg=="});
    folder.write(
        "answer.json",
        json!({"content": [image, sound]}).to_string(),
    );
    let report = folder.run("check --format markdown").exits(1).stdout;
    assert_snapshot!(
        Vec::from_iter(
            report
                .lines()
                .filter(|line| line.contains("`search`") && line.starts_with('|'))
        )
        .join("\n")
    );
}

#[test]
fn the_tools_that_a_call_unlocks_are_counted_or_warned_of() {
    let warned = local("[{tool: enable}]").run("check").exits(0);
    has(&warned.stdout, "changed the list from 2 tools to 3 tools");
    has(&warned.stdout, "`unlocks: true`");
    let measurement = local("[{tool: enable, unlocks: true}, {tool: extra}]")
        .run("measure --json")
        .lists(&["search", "enable", "extra"])
        .json();
    assert_eq!(measurement["status"], "measured");
    assert_eq!(
        column(&measurement["probes"], "name"),
        json!(["enable", "extra"])
    );
}
