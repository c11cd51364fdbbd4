//! `mcp-cost explain trim`: the snippet that trims the tool list of one SDK.

use std::path::Path;

use mcp_cost_core::error::UsageError;
use mcp_cost_core::list::saved::FORMAT_VERSION;
use mcp_cost_core::rules::sdks::Sdk;
use mcp_cost_core::text::phrases::{quoted, series};
use mcp_cost_io::files;
use serde::Serialize;
use strum::IntoEnumIterator;

use crate::settings::{Resolved, Settings};

/// A project's file, and a text in it that names the SDK.
const MANIFESTS: [(&str, &str, Sdk); 8] = [
    ("package.json", "@modelcontextprotocol/", Sdk::TypeScript),
    ("pyproject.toml", "mcp", Sdk::Python),
    ("requirements.txt", "mcp", Sdk::Python),
    ("setup.py", "mcp", Sdk::Python),
    ("go.mod", "modelcontextprotocol/go-sdk", Sdk::Go),
    ("Cargo.toml", "rmcp", Sdk::Rust),
    ("Gemfile", "mcp", Sdk::Ruby),
    ("composer.json", "mcp/sdk", Sdk::Php),
];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Snippet {
    format_version: i64,
    sdk: &'static str,
    cuts: &'static [&'static str],
    /// A whole file, which opens with how to use it.
    pub text: &'static str,
}

impl Snippet {
    pub fn new(sdk: Sdk) -> Self {
        let text = match sdk {
            Sdk::TypeScript => include_str!("../../examples/trim/typescript/trim.ts"),
            Sdk::Python => include_str!("../../examples/trim/python/trim.py"),
            Sdk::Go => include_str!("../../examples/trim/go/trim.go"),
            Sdk::Rust => include_str!("../../examples/trim/trim.rs"),
            Sdk::Ruby => include_str!("../../examples/trim/ruby/trim.rb"),
            Sdk::Php => include_str!("../../examples/trim/php/TrimTools.php"),
        };
        Self {
            format_version: FORMAT_VERSION,
            sdk: sdk.id(),
            cuts: sdk.trimmed_cuts(),
            text,
        }
    }
}

fn sdk_names() -> String {
    series(Sdk::iter().map(|sdk| quoted(sdk.id())), usize::MAX)
}

/// By our name for it, or by its package's.
pub fn sdk_named(name: &str) -> Result<Sdk, UsageError> {
    let name = name.trim().to_lowercase();
    let known = Sdk::iter()
        .find(|sdk| sdk.id() == name)
        .or(Sdk::of_package(&name));
    known.ok_or_else(|| UsageError::new(format!("there are snippets for {}", sdk_names())))
}

/// By the files in the server's folder, or else by the script that its command names. Nothing is started.
pub fn find_sdk() -> Result<Sdk, UsageError> {
    let resolved = Resolved::load(&Settings::default())?;
    let launch = &resolved.each_server()[0].launch;
    let folder = Path::new(&launch.working_directory);
    let names_it = |(file, name, _): &(&str, &str, Sdk)| {
        files::read(&folder.join(file)).is_ok_and(|text| text.contains(name))
    };
    let by_script = || {
        launch
            .command
            .iter()
            .find_map(|word| match word.rsplit_once('.')?.1 {
                "js" | "mjs" | "cjs" | "ts" => Some(Sdk::TypeScript),
                "py" => Some(Sdk::Python),
                _ => None,
            })
    };
    let found = MANIFESTS
        .into_iter()
        .find(names_it)
        .map(|(.., sdk)| sdk)
        .or_else(by_script);
    found.ok_or_else(|| {
        UsageError::new(format!(
            "No file in this folder names an MCP SDK. Choose one of {} with `--sdk`.",
            sdk_names()
        ))
    })
}
