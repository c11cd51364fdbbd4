use std::collections::HashMap;

use super::project::script;
use super::search::candidates;
use super::tree::{Machine, Tree};

/// A machine that has these files, and no toolchain but `uv`.
impl Machine for HashMap<&str, &str> {
    fn text(&self, path: &str) -> String {
        self.get(path).copied().unwrap_or_default().to_owned()
    }

    fn exists(&self, path: &str) -> bool {
        self.contains_key(path)
    }

    fn has_program(&self, name: &str) -> bool {
        name == "uv"
    }
}

/// The folder, the install script and the command of the likeliest server.
fn first_try(files: &[(&'static str, &'static str)]) -> [String; 3] {
    let paths = files.iter().map(|(path, _)| path.to_string()).collect();
    let machine: HashMap<_, _> = files.iter().copied().collect();
    let first = candidates(&Tree::new(Box::new(machine), paths, ".")).remove(0);
    let install = script(&first.project.unwrap().install, &first.folder);
    [
        first.folder,
        install.unwrap_or_default(),
        first.commands[0].join(" "),
    ]
}

#[test]
fn a_workspaces_member_is_installed_from_the_top_by_a_manager_that_is_fetched() {
    let tried = first_try(&[
        ("package.json", "{}"),
        ("pnpm-workspace.yaml", "packages: [apps/*]"),
        ("pnpm-lock.yaml", "lockfileVersion: '6.0'"),
        (
            "apps/shop/package.json",
            r#"{"bin": "main.js", "dependencies": {"fastmcp": "1"}}"#,
        ),
    ]);
    let install = "cd ../.. && npx --yes pnpm@8 install --frozen-lockfile";
    assert_eq!(tried, ["apps/shop", install, "node main.js"]);
}

#[test]
fn a_python_script_is_started_by_uv_and_an_example_is_passed_over() {
    let manifest =
        "[project]\ndependencies = ['mcp']\nscripts = { shop = 'a:b', shop-mcp = 'a:c' }";
    let tried = first_try(&[
        ("examples/pyproject.toml", manifest),
        ("py/pyproject.toml", manifest),
    ]);
    assert_eq!(tried, ["py", "", "uv run shop-mcp"]);
}

#[test]
fn a_worker_without_a_start_script_is_started_by_wrangler() {
    let tried = first_try(&[("package.json", "{}"), ("wrangler.toml", "")]);
    assert_eq!(tried[2], "npx --yes wrangler dev");
}
