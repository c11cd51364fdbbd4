//! The crate as people install it.

use std::path::Path;
use std::process::Command;

use crate::support::{BINARY, Folder, Runs, prepared, servers, source};

/// A repository of the files that git tracks here, as they are now.
pub fn copy_of_this_repository() -> Folder {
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
        .args(["package", "--workspace", "--locked", "--no-verify"])
        .ran()
        .exits(0);
    let [package, core, io] = ["mcp-cost", "mcp-cost-core", "mcp-cost-io"].map(|name| {
        let folder = format!("{name}-{}", env!("CARGO_PKG_VERSION"));
        let archive = target.join(format!("package/{folder}.crate"));
        outside
            .command("tar")
            .arg("-xf")
            .arg(archive)
            .ran()
            .exits(0);
        folder
    });
    // The libraries are on no registry, so the program's package is given their packages.
    outside.write(
        &format!("{package}/.cargo/config.toml"),
        format!("[patch.crates-io]\nmcp-cost-core.path = \"../{core}\"\nmcp-cost-io.path = \"../{io}\"\n"),
    );
    clean("cargo")
        .current_dir(outside.path(&package))
        .args(["update", "mcp-cost-core", "mcp-cost-io"])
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
            .args([
                "check",
                "--basis",
                "wire",
                "--command",
                &new,
                "--baseline-command",
                &old,
            ])
            .ran()
            .exits(1)
            .says("grew by 183 tokens");
    }
}

#[test]
#[ignore = "needs npm, uv, wheel and the npm servers"]
fn the_npm_package_and_the_wheel_gate_a_real_server_without_rust() {
    let outside = Folder::new();
    let tools = prepared("MCP_COST_TOOLS").join("python/bin");
    let own = format!("linux-{}", std::env::consts::ARCH);
    for asset in [
        "linux-x86_64",
        "linux-aarch64",
        "darwin-x86_64",
        "darwin-aarch64",
        "windows-x86_64.exe",
    ] {
        outside.write(&format!("assets/mcp-cost-{asset}"), "for another platform");
    }
    outside
        .command("strip")
        .args([BINARY, "-o", &format!("assets/mcp-cost-{own}")])
        .ran()
        .exits(0);
    outside
        .command(tools.join("python"))
        .arg(source("scripts/package.py"))
        .args(["--binaries", "assets", "--out", "packed"])
        .ran()
        .exits(0);

    let path = std::env::var("PATH").unwrap();
    let without_rust: Vec<_> = path
        .split(':')
        .filter(|folder| !Path::new(folder).join("cargo").exists())
        .collect();
    let shell = |line: &str| {
        outside
            .command("sh")
            .args(["-ec", line])
            .env("PATH", without_rust.join(":"))
            .ran()
    };
    shell("! command -v cargo && ! command -v mcp-cost").exits(0);
    let version = env!("CARGO_PKG_VERSION");
    let cpu = if own.ends_with("x86_64") {
        "x64"
    } else {
        "arm64"
    };
    outside.write("package.json", "{}");
    shell(&format!(
        "npm install --offline --no-audit ./packed/npm/mcp-cost-{version}.tgz"
    ))
    .exits(0);
    shell("npx --offline mcp-cost --version")
        .exits(2)
        .says("is not installed");
    shell(&format!(
        "npm install --offline --no-audit ./packed/npm-binaries/mcp-cost-linux-{cpu}-{version}.tgz"
    ))
    .exits(0);
    assert_eq!(
        outside
            .json("node_modules/mcp-cost/package.json")
            .get("scripts"),
        None
    );

    let uvx = format!(
        "{} --offline --no-index --python {}",
        tools.join("uvx").display(),
        tools.join("python").display()
    );
    let [old, new] = ["filesystem-2025-11-25", "filesystem-2026-7-10"].map(servers::real);
    for program in [
        "npx --offline mcp-cost".to_owned(),
        format!("{uvx} --find-links packed/wheels mcp-cost"),
    ] {
        shell(&format!(
            "{program} check --basis wire --command '{new}' --baseline-command '{old}'"
        ))
        .exits(1)
        .says("grew by 183 tokens");
    }

    shell(&format!("{uvx} --from ./packed/wheels/*-any.whl mcp-cost"))
        .exits(2)
        .says("build mcp-cost with cargo");
    let python = tools.join("python").display().to_string();
    shell(&format!(
        "{python} -m zipfile --list packed/wheels/*-win_amd64.whl"
    ))
    .exits(0)
    .says(".data/scripts/mcp-cost.exe");
    shell("tar -tf packed/npm-binaries/mcp-cost-win32-x64-*.tgz")
        .exits(0)
        .says("package/mcp-cost.exe");
}
