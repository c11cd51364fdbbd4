//! `sweep`.

use std::collections::BTreeMap;

use nix::sys::signal::Signal::SIGTERM;
use serde_json::{Value, json};

use crate::support::http::{Response, Server};
use crate::support::servers::{real, script};
use crate::support::{BINARY, Folder, Runs, column, eventually, has, lacks, send};

/// A server that fails while a file is named after it, and counts its starts.
pub fn small(folder: &Folder, count: usize) {
    let entries: Vec<_> = (0..count)
        .map(|index| json!({"name": format!("s{index}"), "command": format!("sh server.sh s{index}"), "cwd": "."}))
        .collect();
    folder.write("server.sh", script(r#"name=$1; echo >> "starts-$1"; [ -e "broken-$1" ] && exit 1; [ -e "slow-$1" ] && sleep 600; on_list() { page "$name$(cat suffix 2>/dev/null)"; }"#));
    folder.write("servers.yaml", json!({"servers": entries}).to_string());
}

/// Every file under a folder, without its dates.
fn files(folder: &Folder, root: &str) -> BTreeMap<String, String> {
    let listed = folder
        .command("find")
        .current_dir(folder.path(root))
        .args([".", "-type", "f"])
        .ran()
        .exits(0)
        .stdout;
    let undated = |text: String| {
        text.split('"')
            .filter(|part| !(part.len() == 24 && part.starts_with("20") && part.ends_with('Z')))
            .collect()
    };
    listed
        .lines()
        .map(|path| {
            (
                path.to_owned(),
                undated(folder.read(&format!("{root}/{path}"))),
            )
        })
        .collect()
}

fn statuses(report: &Value) -> Value {
    column(&report["servers"], "status")
}

#[test]
fn keeps_a_history_and_records_a_failure_after_one_retry() {
    let folder = Folder::new();
    small(&folder, 3);
    let sweep = || {
        folder
            .run("sweep servers.yaml --json --launches 1")
            .exits(0)
            .json()
    };
    assert_eq!(
        (statuses(&sweep()), statuses(&sweep())),
        (
            json!(["measured", "measured", "measured"]),
            json!(["measured", "measured", "measured"])
        )
    );
    folder.write("suffix", "_longer").write("broken-s1", "");
    assert_eq!(
        statuses(&sweep()),
        json!(["measured", "startup-failure", "measured"])
    );
    let lines = |path: &str| folder.read(path).lines().count();
    assert_eq!(
        [
            lines("results/s0/history.jsonl"),
            lines("results/s1/history.jsonl"),
            lines("starts-s0"),
            lines("starts-s1")
        ],
        [2, 1, 3, 4]
    );
    assert_eq!(folder.json("badges/s1.json")["color"], "lightgrey");
    assert!(!folder.path(".sweep").exists());

    folder
        .write("results/s2/history.jsonl", "damaged")
        .run("sweep servers.yaml --only s2")
        .exits(0)
        .says("Measured 1 of 1 server")
        .says("left as it is");
    assert_eq!(folder.read("results/s2/history.jsonl"), "damaged");
    folder
        .run("sweep servers.yaml --only s22")
        .exits(2)
        .says("the nearest is `s2`");
    folder.run("sweep servers.yaml --shard 4/3").exits(2);
}

#[test]
fn a_server_that_left_the_list_is_named_and_its_results_are_kept() {
    let folder = Folder::new();
    let sweep = |flags: &str| {
        folder
            .run(&format!("sweep servers.yaml --out board {flags}"))
            .exits(0)
    };
    small(&folder, 4);
    folder.write("board/results/notes/mine.txt", "No measurement");
    for flags in ["", "--only s0", "--shard 1/2"] {
        sweep(flags).never_says("warning");
    }
    small(&folder, 2);
    for flags in ["", "--shard 1/2 --json"] {
        sweep(flags)
            .says("The list does not have `s2` and `s3`,")
            .says("delete `board/results/NAME` and `board/badges/NAME.{json,svg}`");
    }
    assert!(folder.path("board/results/s3/history.jsonl").exists());
}

#[test]
fn a_strangers_list_gets_nothing_of_ours_and_reaches_nothing_private() {
    let folder = Folder::new();
    let private = Server::start(|_| Response::empty(401));
    let list = format!(
        "servers:\n- name: nosy\n  command: sh {2}\n  env: [KEY, PORT]\n  envValues: {{PORT: 8080}}\n  needsGit: true\n  category: test\n\
         - {{name: inside, command: '{0}', remote: true}}\n- {{name: named, url: '{1}'}}\n- {{name: piped, command: a | b}}\n",
        private.url,
        private.url.replace("127.0.0.1", "localhost"),
        folder.path("server.sh").display()
    );
    let nosy = r#"{ env; echo "Files: [$(ls -A | grep -v received)]"; } > "${0%/*}/environment""#;
    folder
        .write("servers.yaml", list)
        .write("server.sh", script(nosy))
        .mcp_cost("sweep servers.yaml")
        .env("OURS", "ours")
        .ran()
        .exits(0);
    let environment = folder.read("environment");
    for given in ["KEY=dummy", "PORT=8080", "HOME=", "PATH=", "Files: []"] {
        has(&environment, given);
    }
    for withheld in ["OURS", folder.path("home").to_str().unwrap()] {
        lacks(&environment, withheld);
    }
    let stored = |name: &str| folder.json(&format!("results/{name}/measurement.json"));
    assert_eq!(stored("nosy")["metadata"], json!({"category": "test"}));
    assert_eq!(
        ["inside", "named", "piped"].map(|name| stored(name)["errorKind"].clone()),
        ["unsafe-url", "unsafe-url", "invalid-input"]
    );
    assert!(private.requests().is_empty());
    folder
        .run("sweep servers.yaml --only inside --allow-private")
        .exits(0)
        .says("remote-auth-wall");
}

#[test]
fn an_interrupted_sweep_changes_nothing_and_resumes() {
    let folder = Folder::new();
    small(&folder, 3);
    let line = "sweep servers.yaml --concurrency 1 --launches 1";
    let mut running = folder
        .write("slow-s2", "")
        .mcp_cost(line)
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    eventually("the last server has started", || {
        folder.path("starts-s2").exists()
    });
    send(SIGTERM, running.id());
    running.wait().unwrap();
    assert!(!folder.path("results").exists());
    std::fs::remove_file(folder.path("slow-s2")).unwrap();
    folder.run(line).exits(0).says("Measured 3 of 3");
    assert_eq!(
        ["s0", "s1", "s2"].map(|name| folder.read(&format!("starts-{name}")).len()),
        [1, 1, 2]
    );
}

#[test]
fn a_suspect_machine_changes_nothing() {
    for (servers, broken, code) in [(9, 5, 3), (10, 5, 0), (4, 4, 3), (1, 1, 3), (3, 1, 0)] {
        let folder = Folder::new();
        small(&folder, servers);
        folder.run("sweep servers.yaml --out out").exits(0);
        let before = files(&folder, "out");
        for index in 0..broken {
            folder.write(&format!("broken-s{index}"), "");
        }
        folder
            .write("suffix", "_new")
            .run("sweep servers.yaml --out out")
            .exits(code);
        assert_eq!(files(&folder, "out") == before, code == 3);
        folder.run("sweep servers.yaml --out out --force").exits(0);
    }
}

#[test]
#[ignore = "needs the npm servers"]
fn real_and_failing_servers_get_their_statuses_and_three_shards_equal_the_whole() {
    let folder = Folder::new();
    let wall = Server::start(|_| Response::empty(401));
    let names = [
        "memory",
        "everything",
        "filesystem-2026-7-10",
        "filesystem-2025-11-25",
        "filesystem-2025-8-21",
        "playwright-0-0-79",
        "playwright-0-0-64",
    ];
    let mut servers: Vec<_> = names
        .iter()
        .map(|name| json!({"name": name, "command": real(name)}))
        .collect();
    servers.extend([
        json!({"name": "crashes", "command": "false"}),
        json!({"name": "hangs", "command": "sleep 600", "timeoutSeconds": 1}),
        json!({"name": "walled", "url": wall.url}),
    ]);
    let report = folder
        .write("servers.yaml", json!({"servers": servers}).to_string())
        .run("sweep servers.yaml --json --allow-private --out whole")
        .exits(0)
        .json();
    assert_eq!(
        statuses(&report),
        Value::from(
            [
                &["measured"; 7][..],
                &["startup-failure", "timeout", "remote-auth-wall"]
            ]
            .concat()
        )
    );
    assert_eq!(
        column(&report["servers"], "totalTokens"),
        json!([2378, 1708, 2823, 2640, 1076, 4024, 3087, null, null, null])
    );
    let messages = ["memory", "crashes", "hangs", "walled"]
        .map(|name| folder.json(&format!("whole/badges/{name}.json"))["message"].clone());
    assert_eq!(messages, ["2,378 tokens", "unknown", "unknown", "unknown"]);
    for shard in 1..=3 {
        folder
            .run(&format!(
                "sweep servers.yaml --allow-private --shard {shard}/3 --out shard{shard}"
            ))
            .exits(0);
        folder
            .command("cp")
            .args(["-R", &format!("shard{shard}/."), "merged"])
            .ran()
            .exits(0);
    }
    assert_eq!(files(&folder, "merged"), files(&folder, "whole"));
}

#[test]
#[ignore = "slow, and needs GNU time"]
fn long_set_of_a_thousand_servers_takes_little_more_memory_than_a_hundred() {
    let peak_kib = |count: usize| {
        let folder = Folder::new();
        small(&folder, count);
        // Each list is 30 KB, so keeping them all would show.
        folder.write("suffix", " word".repeat(6000));
        let timed = folder
            .command("time")
            .args([
                "-f",
                "%M",
                "-o",
                "peak",
                BINARY,
                "sweep",
                "servers.yaml",
                "--launches",
                "1",
            ])
            .ran();
        timed.exits(0).says(&format!("Measured {count} of"));
        folder.read("peak").trim().parse::<usize>().unwrap()
    };
    let hundred = peak_kib(100);
    let thousand = peak_kib(1000);
    assert!(
        thousand < hundred + 15 * 1024,
        "{hundred} KiB, then {thousand} KiB"
    );
}

#[test]
fn two_sweeps_can_share_a_folder_and_tidy_up_after_a_killed_one() {
    let folder = Folder::new();
    let leftover = "results/a/.mcp-cost-unfinished-x";
    folder
        .write("a.sh", crate::support::servers::script(""))
        .write(leftover, "half");
    let command = format!("sh {}", folder.path("a.sh").display());
    folder.write(
        "servers.yaml",
        format!("servers: [{{name: a, timeoutSeconds: '30', command: {command}}}, {{name: b, command: {command}}}]"),
    );
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                folder
                    .run("sweep servers.yaml")
                    .exits(0)
                    .says("Measured 2 of 2")
            });
        }
    });
    assert!(!folder.path(leftover).exists());
}
