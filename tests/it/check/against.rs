//! `build`, `against` and `history`: the server as it is at other commits.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::project::Project;
use crate::support::servers::script;
use crate::support::{Folder, Runs, column, eventually, list_of, send};

/// A repository whose list is built from `source.json`. Each build adds a line to `home/builds`.
fn repository() -> Folder {
    let folder = Folder::new();
    let config = "name: weather\nthreshold-percent: 5\nfrom: dist/tools.json\ninstall: mkdir dist\nbuild:\n  - echo \"$PWD\" >> ~/builds\n  - cp source.json dist/tools.json\n";
    folder
        .write(".mcp-cost.yml", config)
        .write(".gitignore", "dist\nhome\ntmp\n")
        .write("dist/.keep", "")
        .write("home/builds", "");
    folder.git("init -q -b main");
    commit(&folder, 1000);
    folder
}

fn commit(folder: &Folder, tokens: usize) {
    folder.write("source.json", list_of(tokens));
    folder.git("add .");
    folder.git("commit -qm change");
}

fn state(folder: &Folder) -> String {
    [
        "status --porcelain",
        "worktree list",
        "for-each-ref",
        "stash list",
        "config --local --list",
    ]
    .map(|line| folder.git(line))
    .concat()
}

fn delta(folder: &Folder, flags: &str) -> serde_json::Value {
    folder.run(&format!("check --json {flags}")).json()["servers"][0]["delta"].clone()
}

#[test]
fn one_command_shows_an_edit_and_leaves_the_clone_as_it_was() {
    let folder = repository();
    folder.run("check").exits(0).says("`--against main`");
    folder
        .write("source.json", list_of(1100))
        .write("home/builds", "");
    let before = state(&folder);
    folder
        .run("check --against main")
        .exits(1)
        .says("grew by 100 tokens")
        .says("against `main` at ");
    assert_eq!(folder.read("home/builds").lines().count(), 2);
    folder.write("source.json", list_of(1010));
    assert_eq!(delta(&folder, "--against main"), 10);
    assert_eq!(state(&folder), before);
}

#[test]
fn line_endings_that_git_converts_are_no_change() {
    let server = r#"on_list() { reply "{\"tools\":[{\"name\":\"a\",\"description\":\"$(od -An -c about.md | tr -dc a-z)\",\"inputSchema\":{\"type\":\"object\"}}]}"; }"#;
    let (with_lf, with_crlf) = ("one\n".repeat(20), "one\r\n".repeat(20));
    for (autocrlf, saved, is_a_change) in [
        ("true", &with_lf, false),
        ("true", &with_crlf, false),
        ("input", &with_crlf, false),
        ("false", &with_crlf, true),
    ] {
        let folder = Folder::new();
        folder
            .write("server.sh", script(server))
            .write("about.md", &with_lf)
            .write(".gitignore", "home\n");
        folder.git("init -q -b main");
        folder.git("add .");
        folder.git("commit -qm first");
        folder.git(&format!("config core.autocrlf {autocrlf}"));
        folder.write("about.md", saved);
        let delta = delta(&folder, "--against main -- sh server.sh");
        assert_eq!(delta != 0, is_a_change, "{autocrlf}: {delta}");
    }
}

#[test]
fn a_config_that_was_written_on_windows_works_here() {
    let folder = Folder::new();
    folder.write("my api/src/server.sh", script("on_list() { page a; }"));
    folder.write_program("my api/.venv/bin/python", "#!/bin/sh\nexec sh \"$@\"");
    for command in [
        r"sh.exe src\server.sh",
        r".venv\Scripts\python.exe .\src\server.sh",
    ] {
        let config = format!(
            "working-directory: .\\my api\r\ncommand: {command}\r\nbuild: .venv\\Scripts\\python -c true\r\n"
        );
        folder
            .write(".mcp-cost.yml", config)
            .run("check")
            .exits(0)
            .says("1 tool");
    }
}

#[test]
fn a_branch_stands_for_the_commit_that_it_shares_with_head() {
    let folder = repository();
    folder.git("branch feature");
    commit(&folder, 2000);
    folder.git("tag v2");
    folder.git("checkout -q feature");
    commit(&folder, 1020);
    for (reference, expected) in [
        ("main", 20),
        ("v2", -980),
        ("HEAD", 0),
        ("HEAD~1", 20),
        ("main~0", -980),
    ] {
        assert_eq!(
            delta(&folder, &format!("--against {reference}")),
            expected,
            "{reference}"
        );
    }
    folder
        .run("check --against nowhere")
        .exits(2)
        .says("`git fetch`");
    folder
        .run("check --against main --url https://example.com")
        .exits(2)
        .says("`--command`");
}

#[test]
fn a_ref_that_does_not_build_is_an_error_that_names_the_flag() {
    let folder = repository();
    folder
        .run("check --against main --install ''")
        .exits(3)
        .says("`--install`")
        .says("dist/tools.json");
    folder
        .run("check --build 'echo broken; exit 7'")
        .exits(3)
        .says("status 7")
        .says("broken");
}

#[test]
fn ctrl_c_leaves_neither_a_checkout_nor_a_change() {
    let folder = repository();
    folder.write("tmp/.keep", "");
    let before = state(&folder);
    let mut check = folder.mcp_cost("check --against main --install 'git config core.hooksPath x; touch ~/installing; sleep 60'");
    let mut child = check
        .env("TMPDIR", folder.path("tmp"))
        .env("GIT_DIR", folder.path(".git"))
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    eventually("it installs", || folder.path("home/installing").exists());
    send(Signal::SIGINT, child.id());
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(folder.path("tmp").read_dir().unwrap().count(), 1);
    assert_eq!(state(&folder), before);
}

#[test]
fn each_of_several_servers_is_compared_with_its_own_list() {
    let folder = Folder::new();
    let config = |names: &[&str]| {
        "servers:\n".to_owned()
            + &names
                .iter()
                .map(|name| format!("  - {{name: {name}, from: {name}.json}}\n"))
                .collect::<String>()
    };
    folder
        .write(".mcp-cost.yml", config(&["a", "b"]))
        .write("a.json", list_of(100))
        .write("b.json", list_of(500));
    for line in ["init -q -b main", "add .", "commit -qm first"] {
        folder.git(line);
    }
    folder.run("measure --out before").exits(0);
    folder
        .write(".mcp-cost.yml", config(&["a", "b", "c"]))
        .write("b.json", list_of(510))
        .write("c.json", list_of(50));
    folder
        .run("check --against main --from c.json")
        .exits(3)
        .says("is not committed");
    for flags in [
        "--against main",
        "--baseline before",
        "--baseline before/results",
    ] {
        let ran = folder
            .run(&format!("check --json {flags}"))
            .exits(0)
            .says("does not have this server");
        assert_eq!(
            column(&ran.json()["servers"], "delta"),
            json!([0, 10, null]),
            "{flags}"
        );
    }
    folder
        .run("check --baseline a.json")
        .exits(2)
        .says("several servers");
    folder.run("check --baseline a.json --name a").exits(0);
}

#[test]
fn the_action_fetches_the_ref_that_its_shallow_checkout_lacks_and_reads_no_data_branch() {
    let origin = repository();
    origin.git("checkout -qb feature");
    commit(&origin, 1100);
    let project = Project::with_config("");
    let number = project.propose("feature", 1100);
    let mut job = project.pull_request(number).input("against", "origin/main");
    job.files.clear();
    let calls = project.calls_of(|| {
        let finished = job.run_with(|workspace, temporary| {
            workspace.git(&format!(
                "clone -q --depth 1 file://{} .",
                origin.path("").display()
            ));
            workspace
                .write("dist/tools.json", list_of(1100))
                .write("home/builds", "");
            job.command(workspace, temporary)
        });
        let finished = finished.exits(1).gives("diff", "100");
        assert_eq!(finished.workspace.read("home/builds").lines().count(), 1);
        assert_eq!(finished.workspace.git("rev-list --count --all"), "1");
    });
    assert!(!calls.concat().contains("heads/mcp-cost"), "{calls:#?}");
}

#[test]
fn a_tag_that_does_not_build_is_a_gap() {
    let folder = repository();
    folder.git("tag -a v1.9.0 -m release");
    folder.git("rm -q source.json");
    folder.git("commit -qm broken");
    folder.git("tag v1.10.0");
    commit(&folder, 1200);
    folder.git("tag v2.0.0");
    folder.git("tag other");
    let history = folder
        .run("history --tags v* --json")
        .exits(0)
        .says("[2/3] v1.10.0")
        .json();
    let entries = &history["servers"][0]["entries"];
    assert_eq!(
        column(entries, "ref"),
        json!(["v1.9.0", "v1.10.0", "v2.0.0"])
    );
    assert_eq!(column(entries, "totalTokens"), json!([1000, null, 1200]));
    assert_eq!(column(entries, "delta"), json!([null, null, 200]));
    folder
        .run("history --tags v* --format markdown")
        .says("| unknown |")
        .says("| +200 | `find`: description changed |");
    folder.run("history --tags v1.10.0").exits(3);
    folder
        .run("history --tags none")
        .exits(2)
        .says("`git fetch --tags`");
    folder.run("history").exits(2).says("`--tags 'v*'`");
}

#[test]
fn history_shows_the_data_branch_with_the_cause_of_each_step() {
    let project = Project::published("");
    for (tokens, code) in [(1030, 0), (1500, 1)] {
        project.resize("main", tokens);
        project.push("main").run().exits(code);
    }
    let clone = Folder::new();
    for (path, content) in project.github.state().files("mcp-cost") {
        clone.write(&path, content);
    }
    for line in [
        "init -q -b mcp-cost",
        "add .",
        "commit -qm data",
        "branch main",
    ] {
        clone.git(line);
    }
    let entries = &clone.run("history --json").exits(0).json()["servers"][0]["entries"];
    assert_eq!(column(entries, "totalTokens"), json!([1000, 1030, 1500]));
    clone
        .run("history")
        .says("1,000 → 1,500 tokens")
        .says("find: description changed (failed the gate)");
    clone.run("history --name other").exits(2).says("`weather`");
}

const LISTING: &str = r#"on_list() {
  tools=$(printf '{"name":"%s","description":"'"$(seq -s ' ' 60)"'","inputSchema":{"type":"object"}},' $(cat "$(dirname "$0")/names") $EXTRA)
  reply "{\"tools\":[${tools%,}]}"
}"#;

/// A repository whose `server.sh` lists the tools in the file `names`, and those in `$EXTRA`.
fn scripted(config: &str) -> Folder {
    let folder = Folder::new();
    folder.write("server.sh", script(LISTING));
    folder
        .write("names", "a")
        .write(".mcp-cost.yml", config)
        .write(".gitignore", "home\nbin\n");
    for line in ["init -q -b main", "add .", "commit -qm first"] {
        folder.git(line);
    }
    folder
}

#[test]
fn a_command_that_does_not_need_the_checkout_is_refused_and_an_outside_launcher_is_not() {
    let outside = Folder::new();
    let folder = scripted("");
    outside.write(
        "wrong.sh",
        format!("exec sh {}", folder.path("server.sh").display()),
    );
    outside.write("right.sh", "exec sh server.sh");
    folder.write("names", "a b");
    let path = |name| outside.path(name).display().to_string();
    let check = |flags: String| folder.run(&format!("check --against main {flags}"));
    check(format!("-- sh {}", path("wrong.sh")))
        .exits(3)
        .says("lists the same tools without the checkout");
    check(format!("-- sh {}", path("right.sh")))
        .exits(1)
        .says("`b`");
    // Each side's build overwrites the other's, and the working tree is still launched twice.
    let build = format!("--build 'cp names server.sh {}'", path(""));
    check(format!("{build} -- sh {}", path("server.sh")))
        .exits(1)
        .says("`b`")
        .never_says("differ");
    outside.write("tools.json", list_of(100));
    check(format!("--from {}", path("tools.json")))
        .exits(3)
        .says("outside the repository");
}

#[test]
fn the_kept_checkout_saves_the_install_and_is_launched_again() {
    let outside = Folder::new();
    let folder = scripted("command: sh server.sh\ninstall: echo >> \"$OUTSIDE/installs\"");
    folder.write(
        "server.sh",
        format!("EXTRA=$(cat \"$OUTSIDE/extra\")\n{}", script(LISTING)),
    );
    folder.git("commit -qam outside");
    folder.write("names", "a b");
    let check = |flags: &str, extra: &str| {
        outside.write("extra", extra);
        let mut check = folder.mcp_cost(&format!("check --against main {flags}"));
        check
            .env("OUTSIDE", outside.path(""))
            .env("XDG_CACHE_HOME", outside.path("cache"));
        (check.ran().exits(1), outside.read("installs").len())
    };
    assert_eq!(check("", "x y z").1, 1);
    let (again, installs) = check("", "");
    again
        .says("the checkout that was kept")
        .says("Tool b added");
    assert_eq!(installs, 1);
    assert_eq!(check("--cache=false", "").1, 2);

    let kept = outside.path("cache/mcp-cost/last");
    assert_eq!(kept.metadata().unwrap().permissions().mode() & 0o077, 0);
    let yesterday = SystemTime::now() - Duration::from_hours(25);
    File::open(kept.join("prepared"))
        .unwrap()
        .set_modified(yesterday)
        .unwrap();
    assert_eq!(check("", "").1, 3);
    // What is left of a damaged checkout is made again.
    std::fs::remove_file(kept.join("checkout/server.sh")).unwrap();
    assert_eq!(check("", "").1, 4);
}

#[test]
fn both_sides_have_the_same_ignored_env_files() {
    let folder = scripted("command: sh server.sh\ninstall: cp example.txt .env");
    folder
        .write("server.sh", format!(". ./.env\n{}", script(LISTING)))
        .write("example.txt", "EXTRA='x y z'")
        .write(".gitignore", ".env\nreceived");
    folder.git("add .");
    folder.git("commit -qm variables");
    folder.write(".env", "EXTRA=").write("names", "a b");
    folder
        .run("check --against main")
        .exits(1)
        .says("Tool b added");
    assert_eq!(folder.read(".env"), "EXTRA=");
}

#[test]
fn a_link_into_the_clone_leads_into_the_checkout() {
    let folder = scripted("command: sh server.sh");
    folder.git("mv names real-names");
    std::os::unix::fs::symlink(folder.path("real-names"), folder.path("names")).unwrap();
    folder.git("add .");
    folder.git("commit -qm link");
    folder.write("real-names", "a b");
    folder
        .run("check --against main")
        .exits(1)
        .says("Tool b added");
}

#[test]
fn a_new_folder_is_a_first_measurement_and_a_moved_one_is_not() {
    let entry = |name: &str| {
        format!("- {{name: {name}, command: sh server.sh, working-directory: {name}}}\n")
    };
    let folder = scripted(&format!("servers:\n{}", entry("city")));
    let add_package = |name: &str, tools: &str| {
        folder
            .write(&format!("{name}/server.sh"), script(LISTING))
            .write(&format!("{name}/names"), tools);
    };
    add_package("city", "a");
    folder.git("add .");
    folder.git("commit -qm city");

    add_package("coast", "a b");
    folder.write(
        ".mcp-cost.yml",
        format!("servers:\n{}{}", entry("city"), entry("coast")),
    );
    let report = folder.run("check --against main --json").exits(0).json();
    assert_eq!(column(&report["servers"], "delta"), json!([0, null]));
    let by_flags = "check --against main --working-directory coast -- sh server.sh";
    folder.run(by_flags).exits(0).says("first measurement");

    std::fs::remove_dir_all(folder.path("city")).unwrap();
    folder.run(by_flags).exits(3).says("seems to have moved");
}

#[test]
fn a_folders_name_need_not_be_utf_8() {
    // macOS has no such names.
    let name = if cfg!(target_os = "macos") {
        "café".as_bytes()
    } else {
        b"caf\xe9"
    };
    let name = OsStr::from_bytes(name);
    let folder = scripted("command: sh server.sh");
    let outer = Folder::new();
    let clone = outer.path("").join(name);
    std::fs::rename(folder.path(""), &clone).unwrap();
    std::fs::create_dir(clone.join(name)).unwrap();
    for file in ["server.sh", "names", ".mcp-cost.yml"] {
        std::fs::copy(clone.join(file), clone.join(name).join(file)).unwrap();
    }
    let commit =
        "git add . && git -c user.name=test -c user.email=test@example.com commit -qm inner";
    outer
        .command("sh")
        .args(["-c", commit])
        .current_dir(&clone)
        .ran()
        .exits(0);
    for start in [clone.clone(), clone.join(name)] {
        std::fs::write(start.join("names"), "a b").unwrap();
        let mut check = outer.mcp_cost("check --against main");
        check.current_dir(start).ran().exits(1).says("Tool b added");
    }
}

#[test]
fn the_base_is_started_as_its_own_config_says_and_judged_by_todays_limits() {
    let folder = scripted("command: sh server.sh\nenv: {A: 1}\nthreshold-percent: off");
    folder.git("mv server.sh main.sh");
    folder.write(
        ".mcp-cost.yml",
        "command: sh main.sh\nenv: {A: 1, EXTRA: b}",
    );
    folder.run("check --against main").exits(1).says("`b`");
    folder.run("check --against main -- sh main.sh").exits(3);

    let folder = scripted("command: sh mistyped.sh");
    folder.write(".mcp-cost.yml", "command: sh server.sh");
    folder
        .run("check --against main")
        .exits(0)
        .says("passes, but changes what this check allows");
}

#[test]
fn a_change_that_repairs_its_base_has_its_count_and_a_way_out() {
    let folder = repository();
    folder.git("rm -q source.json");
    folder.git("commit -qm broken");
    folder.write("source.json", list_of(1000));
    folder
        .run("check --against main")
        .exits(3)
        .says("now has 1,000 tokens")
        .says("run again with `--accept`");
    folder
        .run("check --against main --accept")
        .exits(0)
        .says("Only the budgets were checked");
    folder
        .run("check --against main --accept --max-tokens 900")
        .exits(1);

    let project = Project::with_config("");
    let number = project.propose("repair", 1000);
    let run = || {
        let mut job = project.pull_request(number).input("against", "HEAD");
        job.files.clear();
        job.run_with(|workspace, temporary| {
            workspace.git(&format!("clone -q {} .", folder.path("").display()));
            workspace
                .write("dist/tools.json", list_of(1000))
                .write("home/builds", "");
            job.command(workspace, temporary)
        })
    };
    run().exits(3).says("add the label");
    project.label(number, "mcp-cost: accept");
    run().exits(0);
}

#[test]
fn a_server_in_a_submodule_is_taken_from_what_the_clone_has() {
    let inner = scripted("");
    let folder = Folder::new();
    folder
        .write(".mcp-cost.yml", "command: sh inner/server.sh")
        .git("init -q -b main");
    folder.git(&format!(
        "-c protocol.file.allow=always submodule add -q {} inner",
        inner.path("").display()
    ));
    folder.git("add .");
    folder.git("commit -qm first");
    folder
        .write("inner/names", "a b")
        .git("-C inner commit -qam grow");
    folder.run("check --against main").exits(1).says("`b`");

    folder.git("mv inner moved");
    folder.write(".mcp-cost.yml", "command: sh moved/server.sh");
    folder.run("check --against main").exits(1).says("`b`");
}

#[test]
fn a_branch_may_have_an_at_sign_and_a_merge_is_not_blamed_for_the_other_branch() {
    let folder = repository();
    folder.git("checkout -qb shop@2");
    commit(&folder, 2000);
    folder.git("checkout -q main");
    assert_eq!(delta(&folder, "--against shop@2"), 0);
    folder.git("merge -q --no-ff --no-commit shop@2");
    folder
        .run("check --against HEAD")
        .exits(0)
        .says("A merge is under way");
    folder
        .run("check --against HEAD --max-tokens 1500")
        .exits(1);
}

#[test]
fn a_push_to_the_branch_that_against_names_is_compared_with_the_commit_before_it() {
    let origin = repository();
    let before = origin.git("rev-parse HEAD");
    commit(&origin, 1080);
    commit(&origin, 1100);
    let project = Project::with_config("");
    let push = project.event("push", "refs/heads/main", "main", json!({"before": before}));
    let mut job = push.input("against", "main").input("publish", "false");
    job.files.clear();
    let finished = job.run_with(|workspace, temporary| {
        workspace.git(&format!(
            "clone -q --depth 1 file://{} .",
            origin.path("").display()
        ));
        workspace
            .write("dist/tools.json", list_of(1100))
            .write("home/builds", "");
        job.command(workspace, temporary)
    });
    finished.exits(1).gives("diff", "100");
}
