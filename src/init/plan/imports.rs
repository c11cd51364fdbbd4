//! Following a program's imports to the code that opens an MCP transport.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::tree::{Tree, join};

const MOST_FILES_READ: usize = 2000;
const SCRIPT_ENDINGS: [&str; 8] = [
    "",
    ".ts",
    ".mts",
    ".tsx",
    ".js",
    ".mjs",
    "/index.ts",
    "/index.js",
];

/// What the SDKs call their server's transports, or the classes that open one by themselves.
const TRANSPORTS: [&str; 5] = [
    r"ServerTransport|serveStdio|createMcpHandler|McpAgent|McpModule|\bStdioTransport\b",
    r"\b(?:FastMCP|MCPServer|FastApiMCP)(?:\(|\.from_|\[|<)|\bstdio_server\(|StreamableHTTPSessionManager",
    r"ServeStdio\(|NewStdioServer|New(?:StreamableHTTP|SSE)(?:Server|Handler)",
    r"\bstdio\(\)|transport::(?:io::)?stdio|StreamableHttpService",
    // A server without an SDK matches on `tools/list`. A client would only send it.
    r#"(?:case|==) *["']tools/list["']|["']tools/list["']'?\)? *(?::|=>|\*\))"#,
];

static TRANSPORT: LazyLock<Regex> = LazyLock::new(|| pattern(&TRANSPORTS.join("|")));
static SCRIPT_IMPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\b(?:from|import|require)\s*\(?\s*["']([^"']+)["']"#));
static PYTHON_IMPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^\s*(?:from\s+(\.*)([\w.]*)\s+)?import\s+\(?\s*([\w., ]*)"));
static RUST_PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bmod (\w+);|\b(\w+)::"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// How many imports lie between the entry point and a transport. `None` if it reaches none.
pub fn steps_to_a_transport(tree: &Tree, package: &str, entry_point: &str) -> Option<usize> {
    let sources = SourceCode { tree, package };
    let mut files = Vec::from_iter(sources.source_of(&join(package, entry_point)));
    let mut seen: HashSet<_> = files.iter().cloned().collect();
    let mut steps = 0;
    while !files.is_empty() && seen.len() < MOST_FILES_READ {
        let mut next = Vec::new();
        for file in files {
            let code = without_comments(&tree.text(".", &file));
            if TRANSPORT.is_match(&code) {
                return Some(steps);
            }
            next.extend(sources.imported_by(&file, &code));
        }
        next.retain(|file| tree.has(".", file) && seen.insert(file.clone()));
        files = next;
        steps += 1;
    }
    None
}

fn without_comments(code: &str) -> String {
    let is_a_comment = |line: &str| {
        ["//", "/*", "* ", "# "]
            .iter()
            .any(|mark| line.trim_start().starts_with(mark))
    };
    Vec::from_iter(code.lines().filter(|line| !is_a_comment(line))).join("\n")
}

/// Paths are from the top of the repository.
struct SourceCode<'a> {
    tree: &'a Tree,
    package: &'a str,
}

impl SourceCode<'_> {
    /// The committed file itself, or the one that a build makes it from, as `src/cli.ts` for
    /// `dist/cli.js`.
    fn source_of(&self, path: &str) -> Option<String> {
        let stem = [".js", ".mjs", ".cjs"]
            .iter()
            .find_map(|ending| path.strip_suffix(ending));
        let mut stems = vec![path.to_owned(), stem.unwrap_or(path).to_owned()];
        let within = super::tree::relative(self.package, &stems[1]);
        let mut rest = within.as_str();
        while let Some((_, shorter)) = rest.split_once('/') {
            stems.extend(["src", "."].map(|folder| join(&join(self.package, folder), shorter)));
            rest = shorter;
        }
        let files = stems
            .iter()
            .flat_map(|stem| SCRIPT_ENDINGS.map(|ending| format!("{stem}{ending}")));
        files.into_iter().find(|file| self.tree.has(".", file))
    }

    /// Some of them may not exist.
    fn imported_by(&self, file: &str, code: &str) -> Vec<String> {
        let folder = join(file, "..");
        match file.rsplit('.').next() {
            Some("py") => self.python_imports(&folder, code),
            Some("go") => self.go_imports(&folder, code),
            Some("rs") => self.rust_imports(file, code),
            _ => self.script_imports(&folder, code),
        }
    }

    fn script_imports(&self, folder: &str, code: &str) -> Vec<String> {
        let path_of = |name: &str| match name.strip_prefix("@/").or(name.strip_prefix("~/")) {
            Some(aliased) => Some(join(self.package, &format!("src/{aliased}"))),
            None => name.starts_with('.').then(|| join(folder, name)),
        };
        let paths = SCRIPT_IMPORT
            .captures_iter(code)
            .filter_map(|found| path_of(&found[1]));
        paths.filter_map(|path| self.source_of(&path)).collect()
    }

    fn python_imports(&self, folder: &str, code: &str) -> Vec<String> {
        let mut files = Vec::new();
        for found in PYTHON_IMPORT.captures_iter(code) {
            let [dots, from, names] =
                [1, 2, 3].map(|group| found.get(group).map_or("", |part| part.as_str()));
            let roots = match dots.len() {
                0 => vec![
                    folder.to_owned(),
                    self.package.to_owned(),
                    join(self.package, "src"),
                ],
                levels => vec![join(folder, &"../".repeat(levels - 1))],
            };
            let names = names
                .split(',')
                .filter_map(|name| name.split_whitespace().next());
            let mut modules: Vec<_> = names.map(|name| format!("{from}.{name}")).collect();
            modules.extend(found.get(2).map(|_| from.to_owned()));
            for root in &roots {
                let paths = modules.iter().flat_map(|module| python_files(module));
                files.extend(paths.map(|path| join(root, &path)));
            }
        }
        files
    }

    /// The other files of its own package, and those of the module's packages that it imports.
    fn go_imports(&self, folder: &str, code: &str) -> Vec<String> {
        let is_imported = |file: &&str| {
            let package = join(file, "..");
            join(self.package, &package) == folder || code.contains(&format!("/{package}\""))
        };
        let files = self
            .tree
            .within(self.package)
            .filter(|file| file.ends_with(".go") && !file.ends_with("_test.go"));
        files
            .filter(is_imported)
            .map(|file| join(self.package, file))
            .collect()
    }

    /// Its modules, and the libraries of the repository's crates that it names.
    fn rust_imports(&self, file: &str, code: &str) -> Vec<String> {
        let mut files = Vec::new();
        let mut named = HashSet::new();
        for found in RUST_PATH.captures_iter(code) {
            if let Some(module) = found.get(1).map(|name| name.as_str()) {
                for folder in [&join(file, ".."), file.trim_end_matches(".rs")] {
                    files.extend(
                        [".rs", "/mod.rs"].map(|ending| join(folder, &format!("{module}{ending}"))),
                    );
                }
            }
            named.extend(found.get(2).map(|name| name.as_str()));
        }
        for folder in self.tree.folders_with(".", "Cargo.toml") {
            let manifest = self.tree.data(&folder, "Cargo.toml");
            let name = manifest["lib"]["name"]
                .as_str()
                .or(manifest["package"]["name"].as_str());
            if name.is_some_and(|name| named.contains(name.replace('-', "_").as_str())) {
                files.push(join(&folder, "src/lib.rs"));
            }
        }
        files
    }
}

/// The two files that may hold a module such as `weather.cli`.
pub fn python_files(module: &str) -> [String; 2] {
    let path = module.trim_matches('.').replace('.', "/");
    [format!("{path}.py"), join(&path, "__init__.py")]
}
