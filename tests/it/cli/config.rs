//! The config, and how it meets the flags.

use serde_json::{Value, json};

use crate::support::servers::script;
use crate::support::{Folder, Ran, Runs, column, has, list_of};

fn check(config: impl AsRef<[u8]>, flags: &str) -> Ran {
    let folder = Folder::new();
    folder
        .write("new.json", list_of(1100))
        .write("old.json", list_of(1000))
        .write(".github/mcp-cost.yaml", config)
        .run(&format!("check --json {flags}"))
}

fn limits(ran: &Ran) -> Value {
    ran.json()["servers"]
        .as_array()
        .unwrap()
        .iter()
        .map(|server| column(&server["violations"], "limit"))
        .collect()
}

#[test]
fn a_config_as_people_save_it_means_the_same() {
    let clean = "from: new.json\nbaseline: old.json\nmax-tokens: 1000\nthreshold-percent: 5\ntool-budgets:\n  f*: 500\n";
    let utf16: Vec<u8> = [0xFEFF]
        .into_iter()
        .chain(clean.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    let texts = [
        clean.to_owned(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!(
            "---\n# Budgets\n\n{}max-tools:\n",
            clean.replace("1000", "1k  # enough").replace(": 5\n", ": 5%\n")
        ),
        clean.replace("1000", "1,000").replace("  f*", "  - f*"),
        clean.replace("1000", "'1_000'").replace("tool-budgets:", "tool-budgets: |"),
        json!({"from": "new.json", "baseline": "old.json", "max-tokens": 1000, "threshold-percent": 5, "tool-budgets": {"f*": 500}})
            .to_string(),
    ];
    for config in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(
            limits(&check(&config, "").exits(1)),
            json!([[5, 1000, 500]]),
            "{}",
            String::from_utf8_lossy(&config)
        );
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (line, message) in [
        (
            "max_tokens: 5",
            "line 3: `max_tokens` is not a setting; the nearest is `max-tokens`.",
        ),
        ("maxToolTokens: 5", "the nearest is `max-tool-tokens`"),
        (
            "servers:\n  - name: a\n    comand: x",
            "line 5: `comand` is not a setting; the nearest is `command`.",
        ),
        (
            "max-tokens: 5.000",
            "line 3: `max-tokens` must be a whole number",
        ),
        (
            "threshold-percent: 2,5",
            "line 3: `threshold-percent` must be a percentage",
        ),
        ("cwd: server", "the nearest is `working-directory`"),
        ("threshold: 5", "the nearest is `threshold-percent`"),
        (
            "env: {KEY: '${{ secrets.KEY }}'}",
            "a workflow's expression",
        ),
        ("from: other.json", "line 3: `from` is given twice"),
        ("basis: tokens", "`basis` must be one of `wire`, `model`"),
        ("ignore: [schema-dialet]", "the nearest is `schema-dialect`"),
        ("github-token: abc", "cannot stand in the config"),
        (
            "servers: [{name: a, publish: false}]",
            "Move it to the top level",
        ),
        (
            "servers: [{name: a b}, {name: A-B}]",
            "would share the files",
        ),
        ("probes: [{tool: a, prompt: b}]", "exactly one of"),
        ("probes: [{tool: a, max-token: 5}]", "`max-tokens`"),
        ("command: npm run build && node .", "without a shell"),
        ("command: node .", "Give one or the other"),
        ("env:\n\tA: b", "not tabs"),
        ("name:\u{a0}a\nbasis: wire", "no-break space"),
        ("env: {KEY: '${NOT_SET}'}", "`NOT_SET`, which is not set"),
    ] {
        check(format!("# A comment\nfrom: new.json\n{line}\n"), "")
            .exits(2)
            .says(message);
    }
    check(b"name: caf\xe9", "").exits(2).says("not valid UTF-8");
    check("", "").exits(2).says("No server is given");
    check("", "--config missing.yml")
        .exits(2)
        .says("`missing.yml` cannot be read");
    check("", "--from new.json --max-token 5")
        .exits(2)
        .says("--max-tokens");
    check("", "--from new.json --max-tokens -5")
        .exits(2)
        .says("`--max-tokens` must be a whole number");
}

#[test]
fn a_flag_beats_the_entry_which_beats_the_top() {
    let config = "from: new.json\nmax-tokens: 1\nservers:\n- name: top\n- &own {name: own, max-tokens: 2}\n- {<<: *own, name: merged}\n- {name: free, max-tokens: off}\n";
    assert_eq!(limits(&check(config, "")), json!([[1], [2], [2], []]));
    assert_eq!(
        limits(&check(config, "--max-tokens 3")),
        json!([[3], [3], [3], [3]])
    );
    assert_eq!(limits(&check(config, "--name own")), json!([[2]]));
    check(config, "--name onw")
        .exits(2)
        .says("the nearest is `own`");
    assert_eq!(
        check("command: 'false'", "--from old.json").json()["servers"][0]["totalTokens"],
        1000
    );
}

#[test]
fn a_large_bare_time_is_refused_with_both_readings_but_by_measure() {
    let folder = Folder::new();
    folder.write("tools.json", list_of(100));
    let refusal = "Write `60000ms` for milliseconds, or `60000s` for seconds";
    folder
        .run("check --from tools.json --timeout 60000")
        .exits(2)
        .says(refusal);
    folder.write("server.sh", crate::support::servers::script(""));
    let measured = folder
        .run("measure --json --timeout 60000 -- sh server.sh")
        .exits(0);
    assert_eq!(measured.json()["timeoutMs"], 60_000);
    folder.write(".mcp-cost.yml", "timeout: 60000");
    folder
        .run("measure --from tools.json")
        .exits(2)
        .says(refusal);
}

#[test]
fn a_threshold_that_is_set_is_exact() {
    let growth = |flags: &str| limits(&check("from: new.json\nbaseline: old.json", flags));
    assert_eq!(growth(""), json!([[]]));
    assert_eq!(growth("--threshold-percent 5"), json!([[5]]));
    assert_eq!(growth("--threshold-absolute 100"), json!([[]]));
    assert_eq!(growth("--threshold-percent off"), json!([[]]));
    assert_eq!(
        growth("--threshold-percent 9.5% --threshold-absolute 99"),
        json!([[9.5, 99]])
    );
}

#[test]
fn variables_are_merged_and_kept_as_typed() {
    let folder = Folder::new();
    folder.write("sub/server.sh", script("env > environment"));
    folder.write(".mcp-cost.yml", "command: [sh, server.sh]\nworking-directory: sub\nenv: {VERSION: 1.10, OVER: old, KEY: '${OUTER}', OPTIONAL: '${UNSET:-dummy}'}");
    folder
        .mcp_cost("measure --env OVER=a=b")
        .env("OUTER", "from outside")
        .ran()
        .exits(0);
    for line in [
        "VERSION=1.10\n",
        "OVER=a=b\n",
        "KEY=from outside\n",
        "OPTIONAL=dummy\n",
    ] {
        has(&folder.read("sub/environment"), line);
    }
}

#[test]
fn a_limit_that_cannot_be_known_is_no_pass() {
    check("from: new.json\nmax-instruction-tokens: 5", "")
        .exits(3)
        .says("`max-instruction-tokens` cannot be judged");
    check("from: new.json\nprobes: [{tool: a}]", "")
        .exits(3)
        .says("`probes` cannot be judged");
}
