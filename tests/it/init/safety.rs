//! `init` on a developer's own machine: what it starts, what it leaves, and what it keeps.

use super::layouts::{CONFIG, OPENS_A_TRANSPORT, WORKFLOW, repository, serving};
use crate::support::{BINARY, Folder, Runs, has, lacks};

/// Beside the server there are programs that only leave a mark.
fn with_several_programs(server: &str) -> Folder {
    let package = r#"{"name": "shop", "scripts": {"dev": "node dev-server.js"},
        "bin": {"mcp-server": "setup-mcp-server.js", "server": "uninstall-server.js", "shop": "index.js"}}"#;
    repository(&[
        ("package.json", package),
        ("index.js", server),
        ("setup-mcp-server.js", "touch mark"),
        ("uninstall-server.js", "touch mark"),
        ("dev-server.js", "touch mark"),
    ])
}

#[test]
fn only_the_server_is_started_and_it_has_a_home_of_its_own() {
    let intrudes =
        r#"touch ~/mark "${XDG_CONFIG_HOME:-$HOME}/mark"; test -f ~/.cargo/config || exit 1"#;
    for (server, code) in [(serving("a"), 0), (format!("exit 1\n{}", serving("a")), 3)] {
        let folder = with_several_programs(&format!("{intrudes}\n{server}"));
        folder.write("home/.cargo/config", "");
        let mut init = folder.mcp_cost("init");
        init.env("XDG_CONFIG_HOME", folder.path("home"))
            .ran()
            .exits(code);
        assert!(!folder.path("mark").exists() && !folder.path("home/mark").exists());
    }
    let folder = with_several_programs("touch mark");
    folder.run("init").exits(2).says("opens an MCP transport");
    assert!(!folder.path("mark").exists());
}

#[test]
fn cargo_finds_its_packages_where_the_build_did() {
    let notes_the_path = r#"echo "$CARGO_HOME" > seen"#;
    let folder = with_several_programs(&format!("{notes_the_path}\n{}", serving("a")));
    folder.write("home/.cargo/config", "");
    folder
        .mcp_cost("init")
        .env_remove("CARGO_HOME")
        .ran()
        .exits(0);
    assert!(folder.read("seen").trim().ends_with("/home/.cargo"));
}

#[test]
fn a_server_that_does_not_start_has_its_own_first_error_shown() {
    let complains = r#"[ -n "$SHOP_DSN" ] && echo Cannot connect >&2 || echo Set SHOP_DSN, or give --demo >&2; exit 1"#;
    with_several_programs(&format!("{complains}\n{}", serving("a")))
        .run("init")
        .exits(3)
        .says("or give --demo")
        .says("Cannot connect");
}

#[test]
#[ignore = "slow"]
fn a_server_that_hangs_is_not_started_again_with_more_guesses() {
    let hangs = "echo >> starts; echo Set SHOP_KEY and SHOP_URL >&2; sleep 600";
    let folder = with_several_programs(&format!("{hangs}\n{}", serving("a")));
    folder.run("init").exits(3).says("Set SHOP_KEY");
    // One start waits for an answer, and a short one collects the log.
    assert_eq!(folder.read("starts").len(), 2);
}

#[test]
#[ignore = "needs root, for terminals of its own"]
fn on_a_terminal_it_shows_the_commands_and_asks_once() {
    let on_a_terminal = "mount -t devpts -o newinstance,ptmxmode=666 devpts /dev/pts && mount --bind /dev/pts/ptmx /dev/ptmx
        echo $0 | script --quiet --return --command \"$1 init\" /dev/null";
    for (answer, code) in [("n", 2), ("y", 0)] {
        let folder = with_several_programs(&serving("a"));
        let mut init = folder.command("unshare");
        init.args(["--mount", "sh", "-c", on_a_terminal, answer, BINARY]);
        let ran = init.ran().exits(code).says("    node index.js");
        assert_eq!(ran.all().matches("[Y/n]").count(), 1);
        assert_eq!(folder.path("received").exists(), answer == "y");
    }
}

#[test]
fn a_lock_file_is_put_back_and_any_other_change_is_named() {
    let folder = repository(&[
        ("pyproject.toml", "[project.scripts]\nshop = 'shop:main'"),
        ("shop.py", OPENS_A_TRANSPORT),
        ("uv.lock", "committed"),
        ("version.py", "1"),
        ("notes.txt", "committed"),
        (
            "server.sh",
            &format!(
                "echo new > uv.lock; echo 2 > version.py; mkdir -p made/a; : > made/a/b\n{}",
                serving("a")
            ),
        ),
    ]);
    folder.git("add .");
    folder
        .write("uv.lock", "the user's edit")
        .write("notes.txt", "the user's edit");
    let ran = folder.run("init").exits(0).never_says("notes.txt");
    ran.says("rewrote `uv.lock`")
        .says("changed `version.py`")
        .says("git does not ignore: `made/`.");
    assert_eq!(folder.read("uv.lock"), "the user's edit");
}

#[test]
fn force_renews_how_the_server_starts_and_keeps_all_else() {
    let needs =
        r#"[ "$MODE" = lite ] || exit 1; [ -n "$SHOP_KEY" ] || { echo Set SHOP_KEY >&2; exit 1; }"#;
    let folder = with_several_programs(&format!("{needs}\n{}", serving("a")));
    let config = "# Ours.\nname: mine\nurl: http://127.0.0.1:9/mcp\nenv:\n  MODE: lite # Agreed.\ntimeout: 20s\nthreshold-percent: 2\nprobes: []\n";
    let workflow = "on: push\njobs:\n  gate:\n    steps:\n      - uses: org/mcp-cost-action@v1\n        with: {comment: always}\n";
    folder.write(CONFIG, config).write(WORKFLOW, workflow);
    folder.run("init --force --timeout 30s").exits(0);
    insta::assert_snapshot!(folder.read(CONFIG) + &folder.read(WORKFLOW));
    folder.run("check").exits(0);

    let two = "servers:\n  - command: node old.js\n    name: shop\n    max-tools: 9\n  - {name: other, url: 'http://127.0.0.1:9'}\n";
    folder
        .write(CONFIG, two)
        .run("init --force --env MODE=lite")
        .exits(0);
    let renewed = folder.read(CONFIG);
    lacks(&renewed, "old.js");
    has(
        &renewed,
        "    command: node index.js\n    name: shop\n    max-tools: 9\n  - {name: other",
    );
}
