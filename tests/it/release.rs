//! The release script against a local remote, and the crate as people install it.

use std::process::Command;

use crate::support::{Folder, Ran, Runs, has, prepared, servers, source};

/// A repository of the files that git tracks here, as they are now.
fn copy_of_this_repository() -> Folder {
    let folder = Folder::new();
    let tracked = Command::new("git")
        .current_dir(source(""))
        .args(["ls-files", "--cached", "--others", "--exclude-standard"])
        .ran()
        .exits(0)
        .stdout;
    for path in tracked.lines().filter(|path| source(path).is_file()) {
        folder.write(path, std::fs::read(source(path)).unwrap());
    }
    for line in ["init -q -b main", "add .", "commit -qm source"] {
        folder.git(line);
    }
    folder
}

#[test]
#[ignore = "needs a git checkout and GNU tools"]
fn a_release_tags_a_commit_beside_main_and_only_then_moves_v1() {
    let work = copy_of_this_repository();
    let remote = Folder::new();
    let assets = Folder::new();
    remote.git("init -q --bare");
    for line in [
        &format!("remote add origin {}", remote.path("").display()),
        "push -q origin main",
    ] {
        work.git(line);
    }
    let release = |arguments: &[&str]| -> Ran {
        let mut script = work.command("bash");
        script
            .arg("scripts/release.sh")
            .args(arguments)
            .env("GITHUB_REPOSITORY", "Acme/Gate")
            .env("GITHUB_SERVER_URL", "https://github.com")
            .ran()
    };
    let digest = format!("sha256:{}", "ab".repeat(32));
    let folder = assets.path("").display().to_string();
    let version = env!("CARGO_PKG_VERSION");
    release(&["version"]).exits(0).says(version);
    release(&["tag", &digest, &folder])
        .exits(1)
        .says("is missing");
    for asset in [
        "linux-x86_64",
        "linux-aarch64",
        "darwin-x86_64",
        "darwin-aarch64",
    ] {
        assets.write(&format!("mcp-cost-{asset}"), asset);
    }
    release(&["tag", "latest", &folder])
        .exits(1)
        .says("not the digest");
    work.git(&format!("push -q origin main:refs/tags/v{version}"));
    release(&["promote"]).exits(1).says("not a release commit");
    remote.git(&format!("tag -d v{version}"));

    release(&["tag", &digest, &folder]).exits(0);
    assert_eq!(remote.git("tag"), format!("v{version}"));
    release(&["promote"]).exits(0);
    assert_eq!(remote.git("rev-parse v1~"), remote.git("rev-parse main"));
    assert_eq!(remote.git("ls-tree v1 .github/workflows"), "");
    has(&remote.git("show main:action.yml"), "image: Dockerfile");
    has(
        &remote.git("show v1:action.yml"),
        &format!("image: docker://ghcr.io/acme/gate@{digest}"),
    );
    has(&remote.git("show v1:README.md"), "uses: Acme/Gate@v1");
    assert_eq!(
        remote.git("show v1:runner/release-url.txt"),
        format!("https://github.com/Acme/Gate/releases/download/v{version}")
    );
    assets
        .write(
            "tagged.txt",
            remote.git("show v1:runner/checksums.txt") + "\n",
        )
        .command("sha256sum")
        .args(["--check", "tagged.txt"])
        .ran()
        .exits(0)
        .says("mcp-cost-darwin-aarch64: OK");
    release(&["version"]).exits(1).says("released already");
}

#[test]
#[ignore = "builds the crate three times, and needs the npm servers"]
fn installed_from_a_package_from_git_or_by_the_runner_action_it_gates_a_real_server() {
    let repository = copy_of_this_repository();
    let outside = Folder::new();
    let target = prepared("MCP_COST_TOOLS").join("target");
    // Cargo's variables for this test would make dependencies build again.
    let clean = |program: &str| {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(
                std::env::vars()
                    .filter(|(name, _)| !name.starts_with("CARGO_") || name == "CARGO_HOME"),
            )
            .env("CARGO_TARGET_DIR", &target);
        // Optimising would take minutes, and is not what is tested.
        command.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0");
        command
    };
    clean("cargo")
        .current_dir(repository.path(""))
        .args(["package", "--locked", "--no-verify"])
        .ran()
        .exits(0);
    let package = format!("mcp-cost-{}", env!("CARGO_PKG_VERSION"));
    outside
        .command("tar")
        .arg("-xf")
        .arg(target.join(format!("package/{package}.crate")))
        .ran()
        .exits(0);
    for (root, source) in [
        ("packaged", ["--path", &package]),
        (
            "cloned",
            [
                "--git",
                &format!("file://{}", repository.path("").display()),
            ],
        ),
    ] {
        clean("cargo")
            .current_dir(outside.path(""))
            .args(["install", "--locked", "--root", root])
            .args(source)
            .arg("mcp-cost")
            .ran()
            .exits(0);
    }
    clean("bash")
        .arg(repository.path("runner/install.sh"))
        .env("RUNNER_TEMP", outside.path(""))
        .env("GITHUB_OUTPUT", outside.path("output"))
        .ran()
        .exits(0);
    let built = outside
        .read("output")
        .trim()
        .trim_start_matches("binary=")
        .into();
    drop(repository);
    for binary in [
        outside.path("packaged/bin/mcp-cost"),
        outside.path("cloned/bin/mcp-cost"),
        built,
    ] {
        let [old, new] = ["filesystem-2025-11-25", "filesystem-2026-7-10"].map(servers::real);
        outside
            .command(binary)
            .args(["check", "--command", &new, "--baseline-command", &old])
            .ran()
            .exits(1)
            .says("failed, +183 tokens");
    }
}
