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
        first.command.join(" "),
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
        ("apps/shop/main.js", "new FastMCP()"),
    ]);
    let install = "cd ../.. && npx --yes pnpm@8 install --frozen-lockfile";
    assert_eq!(tried, ["apps/shop", install, "node main.js"]);
}

#[test]
fn a_python_script_is_started_by_uv_and_an_example_is_passed_over() {
    let manifest = "[project]\ndependencies = ['mcp']\nscripts = { shop-mcp-wizard = 'shop.wizard:main', shop = 'shop.cli:main' }";
    let tried = first_try(&[
        ("examples/pyproject.toml", manifest),
        ("py/pyproject.toml", manifest),
        ("py/src/shop/wizard.py", "from shop.keys import save"),
        ("py/src/shop/cli.py", "from . import (app)"),
        ("py/src/shop/app.py", "app = FastMCP('shop')"),
    ]);
    assert_eq!(tried, ["py", "", "uv run shop"]);
}

#[test]
fn a_worker_without_a_start_script_is_started_by_wrangler() {
    let tried = first_try(&[
        ("package.json", "{}"),
        (
            "wrangler.jsonc",
            "{\"main\": \"src/index.js\", // The entry.\n}",
        ),
        ("src/index.js", "case 'tools/list':"),
    ]);
    assert_eq!(tried[2], "npx --yes wrangler dev");
}

#[test]
fn a_package_that_names_no_program_is_started_by_its_usual_entry_after_the_usual_install() {
    let workflow = "jobs:\n  lint: {steps: [run: npm ci --ignore-scripts]}\n  test: {steps: [run: npm ci --no-audit]}";
    let tried = first_try(&[
        ("package.json", r#"{"dependencies": {"fastmcp": "1"}}"#),
        (".github/workflows/ci.yml", workflow),
        ("src/index.ts", "new FastMCP()"),
    ]);
    assert_eq!(
        tried,
        [".", "npm ci --no-audit", "npx --yes tsx src/index.ts"]
    );
}

#[test]
fn the_older_python_sdk_is_asked_for_where_the_project_is_installed() {
    let pinned = |manifest: (&'static str, &'static str)| {
        let files = HashMap::from([manifest, ("server.py", "app = FastMCP('shop')\napp.run()")]);
        let paths = files.keys().map(|path| path.to_string()).collect();
        let first = candidates(&Tree::new(Box::new(files), paths, ".")).remove(0);
        first.with_the_older_python_sdk().unwrap()
    };
    let under_uv = pinned(("pyproject.toml", "[project]\ndependencies = ['mcp']"));
    assert_eq!(under_uv.command[..4], ["uv", "run", "--with", "mcp<2"]);
    let install = pinned(("requirements.txt", "mcp")).project.unwrap().install;
    assert_eq!(
        install[1].command,
        ".venv/bin/pip install -r requirements.txt 'mcp<2'"
    );
}

const THREE_PROGRAMS: (&str, &str) = (
    "package.json",
    r#"{"name": "@acme/shop", "bin": {"mcp-server": "dist/setup-server.js", "shop": "dist/cli.js", "s": "dist/bin/s.js"}}"#,
);

#[test]
fn each_kind_of_evidence_picks_its_program() {
    for (evidence, command) in [
        (
            (
                "server.json",
                r#"{"packages": [{"identifier": "@acme/shop"}]}"#,
            ),
            "node dist/cli.js",
        ),
        (
            (
                "README.md",
                r#""command": "npx", "args": ["-y", "@acme/shop@latest", "serve", "KEY"]"#,
            ),
            "node dist/cli.js serve",
        ),
        (
            (
                "README.md",
                r#""command": "node", "args": ["/path/to/shop/dist/bin/s.js"]"#,
            ),
            "node dist/bin/s.js",
        ),
        (
            ("src/bin/s.ts", "await import('../transport.js')"),
            "node dist/bin/s.js",
        ),
    ] {
        let files = [
            THREE_PROGRAMS,
            (
                "src/setup-server.ts",
                "import { VERSION } from './transport.js'",
            ),
            ("src/transport.ts", "new StdioServerTransport()"),
            evidence,
        ];
        assert_eq!(first_try(&files)[2], command);
    }
}

#[test]
fn a_name_a_comment_or_a_clients_request_is_no_evidence() {
    let files = HashMap::from([
        THREE_PROGRAMS,
        (
            "src/cli.ts",
            "// Sets up a StdioServerTransport.\nsend({method: 'tools/list'})",
        ),
        ("README.md", "Run `npx @acme/shop`."),
    ]);
    let paths = files.keys().map(|path| path.to_string()).collect();
    assert!(candidates(&Tree::new(Box::new(files), paths, ".")).is_empty());
}

#[test]
fn a_compiled_program_is_followed_into_its_library() {
    let go = first_try(&[
        ("go.mod", "module example.com/shop"),
        ("cmd/mcp-lint/main.go", "\nfunc main("),
        (
            "cmd/shop/main.go",
            "import \"example.com/shop/internal/app\"\nfunc main(",
        ),
        ("internal/app/app.go", "server.ServeStdio(s)"),
    ]);
    assert_eq!(go[2], "go run ./cmd/shop");
    let cargo = first_try(&[
        ("Cargo.toml", "[package]\nname = 'my-shop'"),
        ("src/bin/mcp-server-setup.rs", ""),
        ("src/main.rs", "my_shop::run()"),
        ("src/lib.rs", "pub mod app;"),
        ("src/app/mod.rs", "shop.serve(stdio())"),
    ]);
    assert_eq!(cargo[2], "cargo run --quiet --bin my-shop");
}

#[test]
fn a_program_that_became_typescript_is_started_where_it_is_built() {
    let tried = first_try(&[
        (
            "package.json",
            r#"{"bin": "src/index.js", "mcpName": "a/b", "name": "b"}"#,
        ),
        (
            "tsconfig.json",
            r#"{"compilerOptions": {"outDir": "./build"}}"#,
        ),
        ("src/index.ts", "new StdioServerTransport()"),
    ]);
    assert_eq!(tried[2], "node build/index.js");
}

#[test]
fn loose_python_modules_are_not_installed_as_a_package() {
    let tried = first_try(&[
        ("pyproject.toml", "[project]\nname = 'shop'"),
        ("requirements.txt", "mcp"),
        ("server.py", "FastMCP('shop').run()"),
        ("search.py", ""),
    ]);
    assert!(
        tried[1].ends_with("pip install -r requirements.txt"),
        "{tried:?}"
    );
}

#[test]
fn a_script_of_setup_py_is_found() {
    let tried = first_try(&[
        (
            "setup.py",
            r#"setup(entry_points={"console_scripts": ["shop = shop.cli:main"]})"#,
        ),
        ("shop/cli.py", "FastMCP('shop').run()"),
    ]);
    assert_eq!(tried[2], ".venv/bin/shop");
}
