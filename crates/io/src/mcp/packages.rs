//! Which package and which MCP SDK a running server was loaded from.
//!
//! A command such as `npx` or `uvx` says nothing of that, so the processes that it started are asked.
//! Only Linux tells, in `/proc`.

use std::fs;
use std::path::{Path, PathBuf};

use mcp_cost_core::list::resolved::{Package, PackageVersions};
use regex::bytes::Regex;
use serde_json::Value;

use crate::files;

const NODE_SDKS: [&str; 2] = ["@modelcontextprotocol/server", "@modelcontextprotocol/sdk"];
/// FastMCP comes first: it wraps the official SDK, and generates the schemas if it is installed.
const PYTHON_SDKS: [&str; 2] = ["fastmcp", "mcp"];
/// Go writes its modules into a program, and Rust the paths of its crates' files.
const COMPILED_SDK: &str = r"(?-u)\ndep\t(github\.com/(?:modelcontextprotocol/go-sdk|mark3labs/mcp-go))\t(\S+)|/(rmcp|rust-mcp-sdk)-(\d[\w.+-]*)/src/";
const GO_MODULE: &str = r"(?-u)\nmod\t(\S+)\t(v\S+)";
const LARGEST_PROGRAM: u64 = 200 << 20;
const SCRIPT_ENDINGS: [&str; 6] = ["js", "mjs", "cjs", "ts", "mts", "tsx"];
/// These start a server, and are not one.
const LAUNCHERS: [&str; 14] = [
    "npm", "pnpm", "yarn", "corepack", "tsx", "ts-node", "uv", "uvx", "go", "cargo", "docker",
    "podman", "java", "dotnet",
];

/// A launcher starts the server, so the processes are asked from the last one to the first.
pub fn identify_processes(processes: &[PathBuf]) -> PackageVersions {
    let mut found = PackageVersions::default();
    for process in processes.iter().rev() {
        let resolved = identify_process(process).unwrap_or_default();
        if resolved.sdk.is_some() {
            return resolved;
        }
        found.package = found.package.or(resolved.package);
    }
    found
}

fn identify_process(process: &Path) -> Option<PackageVersions> {
    let program = fs::read_link(process.join("exe")).ok()?;
    let line = fs::read_to_string(process.join("cmdline")).ok()?;
    let arguments: Vec<_> = line.split('\0').skip(1).collect();
    match program.file_stem()?.to_str()? {
        "node" | "nodejs" | "bun" | "deno" => {
            identify_node_package(&process.join("cwd"), &arguments)
        }
        name if name.starts_with("python") => identify_python_package(process, &arguments),
        name if LAUNCHERS.contains(&name) => None,
        _ => identify_compiled_program(&process.join("exe")),
    }
}

fn identify_node_package(folder: &Path, arguments: &[&str]) -> Option<PackageVersions> {
    let is_script = |path: &PathBuf| {
        let has_its_ending = path
            .extension()
            .is_none_or(|ending| SCRIPT_ENDINGS.iter().any(|known| ending == *known));
        has_its_ending && path.is_file()
    };
    // Scripts that are loaded beforehand, as with `--require`, stand before the server's own.
    let mut files = arguments
        .iter()
        .filter_map(|word| dunce::canonicalize(folder.join(word)).ok());
    let script = files.rfind(is_script)?;
    let manifests: Vec<_> = script.ancestors().filter_map(manifest_in).collect();
    let package = manifests.iter().find_map(node_package);
    if package
        .as_ref()
        .is_some_and(|package| LAUNCHERS.contains(&package.name.as_str()))
    {
        return None;
    }
    // Both SDKs may be installed, for other packages. The one that the server depends on comes first.
    let mut sdks = NODE_SDKS;
    let depends_on = |manifest: &Value, sdk| {
        ["dependencies", "devDependencies"]
            .iter()
            .any(|kind| manifest[kind][sdk].is_string())
    };
    sdks.sort_by_key(|sdk| {
        manifests
            .iter()
            .position(|manifest| depends_on(manifest, *sdk))
            .unwrap_or(usize::MAX)
    });
    let installed = |sdk| {
        script
            .ancestors()
            .find_map(|folder| manifest_in(&folder.join("node_modules").join(sdk)))
    };
    let sdk = sdks
        .into_iter()
        .find_map(installed)
        .as_ref()
        .and_then(node_package);
    Some(PackageVersions { package, sdk })
}

fn manifest_in(folder: &Path) -> Option<Value> {
    serde_json::from_str(&files::read(&folder.join("package.json")).ok()?).ok()
}

fn node_package(manifest: &Value) -> Option<Package> {
    Package::new(manifest["name"].as_str()?, manifest["version"].as_str()?)
}

fn identify_python_package(process: &Path, arguments: &[&str]) -> Option<PackageVersions> {
    // The SDK loads pydantic's compiled core, which shows the environment that is in use.
    let loaded = fs::read_to_string(process.join("maps")).ok()?;
    let site = loaded
        .lines()
        .find_map(|line| Some(&line[line.find('/')?..line.find("/pydantic_core/")?]))?;
    let installed: Vec<_> = fs::read_dir(site)
        .ok()?
        .flatten()
        .filter_map(|entry| distribution(entry.path()))
        .collect();
    let named = |name: &str| {
        installed
            .iter()
            .map(|(package, _)| package)
            .find(|package| package.name == name.replace('_', "-"))
            .cloned()
    };
    let package = match arguments {
        ["-m", module, ..] => named(module.split('.').next()?),
        _ => {
            let command = Path::new(arguments.first()?).file_name()?.to_str()?;
            let provider = installed
                .iter()
                .find(|(_, folder)| has_command(folder, command));
            provider.map(|(package, _)| package.clone())
        }
    };
    Some(PackageVersions {
        package,
        sdk: PYTHON_SDKS.into_iter().find_map(named),
    })
}

/// From a folder such as `mcp_server_git-1.2.0.dist-info`.
fn distribution(folder: PathBuf) -> Option<(Package, PathBuf)> {
    let (name, version) = folder
        .file_name()?
        .to_str()?
        .strip_suffix(".dist-info")?
        .split_once('-')?;
    Some((
        Package::new(&name.replace('_', "-").to_lowercase(), version)?,
        folder,
    ))
}

fn has_command(distribution: &Path, command: &str) -> bool {
    let commands = files::read(&distribution.join("entry_points.txt")).unwrap_or_default();
    commands
        .lines()
        .any(|line| line.split('=').next().map(str::trim) == Some(command))
}

fn identify_compiled_program(program: &Path) -> Option<PackageVersions> {
    fs::metadata(program)
        .ok()
        .filter(|file| file.len() <= LARGEST_PROGRAM)?;
    let bytes = fs::read(program).ok()?;
    let first = |pattern| {
        let found = Regex::new(pattern).ok()?.captures(&bytes)?;
        let mut groups = found
            .iter()
            .skip(1)
            .flatten()
            .map(|group| String::from_utf8_lossy(group.as_bytes()));
        Package::new(&groups.next()?, &groups.next()?)
    };
    let sdk = first(COMPILED_SDK)?;
    Some(PackageVersions {
        package: first(GO_MODULE),
        sdk: Some(sdk),
    })
}
