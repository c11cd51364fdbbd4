//! `against` with real installers. Each project must show its true change, and the user's
//! environment must be as it was.

use crate::support::{Folder, Ran, Runs, source};

const SERVER: &str = r#"import json, sys
from shop.names import NAMES

def main():
    for line in sys.stdin:
        request = json.loads(line)
        tools = [{"name": name, "inputSchema": {"type": "object"}} for name in NAMES]
        result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "tools": tools}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"#;

/// A project in `clone/` with one commit, and beside it a virtual environment in `env/`.
struct Setup(Folder);

impl Setup {
    fn python(package: &str, backend: &str) -> Self {
        let folder = Folder::new();
        let library = backend
            .split('.')
            .next()
            .unwrap()
            .replace("poetry", "poetry-core");
        let manifest = format!(
            "[project]\nname = 'shop'\nversion = '1'\nrequires-python = '>=3.9'\nscripts = {{ shop = 'shop:main' }}\n[build-system]\nrequires = ['{library}']\nbuild-backend = '{backend}'\n"
        );
        folder
            .write("clone/pyproject.toml", manifest)
            .write(&format!("clone/{package}/__init__.py"), SERVER)
            .write(
                &format!("clone/{package}/__main__.py"),
                "import shop\nshop.main()",
            )
            .write(&format!("clone/{package}/names.py"), "NAMES = ['old']");
        let setup = Self::committed(folder);
        setup.0.write(
            &format!("clone/{package}/names.py"),
            "NAMES = ['old', 'added']",
        );
        setup.sh("python3 -m venv ../env").exits(0);
        setup
    }

    fn committed(folder: Folder) -> Self {
        folder.write("clone/.gitignore", ".venv\nnode_modules\n");
        for line in ["init -q -b main", "add .", "commit -qm first"] {
            folder.git(&format!("-C clone {line}"));
        }
        Self(folder)
    }

    /// The installers need this machine's settings for their registries.
    fn sh(&self, line: &str) -> Ran {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-ec", line]).current_dir(self.0.path("clone"));
        shell
            .env("MCP_COST", env!("CARGO_BIN_EXE_mcp-cost"))
            .env("PYTHONDONTWRITEBYTECODE", "1");
        shell
            .env("POETRY_VIRTUALENVS_PATH", self.0.path("poetry"))
            .env("POETRY_KEYRING_ENABLED", "false")
            .env("npm_config_prefix", self.0.path("global"));
        shell
            .env("XDG_CACHE_HOME", self.0.path("cache"))
            .env_remove("VIRTUAL_ENV")
            .ran()
    }

    fn state(&self) -> String {
        let files = "find .. -path ../cache -prune -o -name .git -prune -o -type f -exec cksum {} + -o -type l -exec readlink {} +";
        self.sh(&format!("{files} | sort")).exits(0).stdout
    }

    fn check(&self, activate: &str, flags: &str) -> Ran {
        // A launcher may prepare the working tree's own environment the first time.
        self.sh(&format!(
            "{activate}\n$MCP_COST view --client codex {flags}"
        ))
        .exits(0);
        let before = self.state();
        let ran = self.sh(&format!(
            "{activate}\n$MCP_COST check --against main --threshold-percent 5 {flags}"
        ));
        assert!(self.state() == before, "{flags} changed the user's files");
        ran
    }

    fn shows_the_change(&self, activate: &str, flags: &str) {
        self.check(activate, flags).exits(1).says("`added`");
    }
}

const ACTIVATE: &str = ". ../env/bin/activate";

#[test]
#[ignore = "needs Python and PyPI"]
fn under_pip_with_an_editable_install() {
    for package in ["src/shop", "shop"] {
        let setup = Setup::python(package, "setuptools.build_meta");
        setup.sh("../env/bin/pip install -q -e .").exits(0);
        let env = setup.0.path("env").display().to_string();
        setup.shows_the_change(ACTIVATE, "-- python -m shop");
        setup.shows_the_change(ACTIVATE, "-- shop");
        setup.shows_the_change(ACTIVATE, "--install 'pip install -e .' -- shop");
        setup.shows_the_change(
            "",
            &format!("--install '{env}/bin/pip install .' -- {env}/bin/python -I -m shop"),
        );
    }
}

#[test]
#[ignore = "needs Python and PyPI"]
fn an_installed_copy_that_both_sides_would_run_is_refused() {
    let setup = Setup::python("src/shop", "setuptools.build_meta");
    setup.sh("../env/bin/pip install -q .").exits(0);
    setup
        .check(ACTIVATE, "-- shop")
        .exits(3)
        .says("an installed or published copy");
    setup.shows_the_change(ACTIVATE, "--install 'pip install .' -- shop");
}

#[test]
#[ignore = "needs uv and PyPI"]
fn under_uv() {
    let setup = Setup::python("src/shop", "hatchling.build");
    setup.sh("uv sync -q").exits(0);
    setup.shows_the_change("", "-- uv run shop");
    setup.shows_the_change(". .venv/bin/activate", "-- shop");
    setup.shows_the_change(
        ". .venv/bin/activate",
        "--install 'uv pip install -e .' -- shop",
    );
    setup.shows_the_change("", "--install 'uv sync' -- .venv/bin/shop");
    setup.shows_the_change(
        "export UV_PROJECT_ENVIRONMENT=$PWD/../env",
        "-- uv run shop",
    );
}

#[test]
#[ignore = "needs Poetry and PyPI"]
fn under_poetry() {
    let setup = Setup::python("src/shop", "poetry.core.masonry.api");
    for activate in ["", ACTIVATE] {
        setup.sh(&format!("{activate}\npoetry install -q")).exits(0);
        setup.shows_the_change(activate, "--install 'poetry install' -- poetry run shop");
    }
}

#[test]
#[ignore = "needs Node and the npm servers"]
fn in_a_node_workspace_with_linked_packages() {
    let sdk = source("tests/real/npm/node_modules/@modelcontextprotocol/sdk/dist/cjs/server");
    let server = format!(
        "#!/usr/bin/env node\nconst server = new (require({0:?}).McpServer)({{name: 'shop', version: '1'}});\nfor (const name of require('@shop/names')) server.tool(name, () => ({{content: []}}));\nserver.connect(new (require({1:?}).StdioServerTransport)());",
        sdk.join("mcp.js"),
        sdk.join("stdio.js")
    );
    let folder = Folder::new();
    folder
        .write(
            "clone/package.json",
            r#"{"workspaces": ["names", "server"]}"#,
        )
        .write(
            "clone/names/package.json",
            r#"{"name": "@shop/names", "version": "1.0.0"}"#,
        )
        .write("clone/names/index.js", "module.exports = ['old'];")
        .write(
            "clone/server/package.json",
            r#"{"name": "shop", "version": "1.0.0", "bin": "main.js"}"#,
        )
        .write_program("clone/server/main.js", &server);
    let setup = Setup::committed(folder);
    setup
        .0
        .write("clone/names/index.js", "module.exports = ['old', 'added'];");
    setup
        .sh("npm install --offline && cd server && npm link --offline")
        .exits(0);
    setup.shows_the_change(
        "",
        "--install 'npm install --offline' -- node server/main.js",
    );
    setup.shows_the_change(
        "",
        "--install 'npm install --offline' -- npx --offline shop",
    );
    setup.shows_the_change(
        "PATH=$PWD/../global/bin:$PATH",
        "--install 'npm install --offline && cd server && npm link --offline' -- shop",
    );
    setup
        .check(
            "export NODE_PATH=$PWD/node_modules",
            "-- node server/main.js",
        )
        .exits(3)
        .says("`@shop/names` is a link into the working tree");
}
