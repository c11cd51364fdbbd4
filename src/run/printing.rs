//! The flags `--format` and `--json`, and printing a result as they say.

use mcp_cost_core::error::RunError;
use mcp_cost_core::render;
use mcp_cost_core::render::document::Block;
use mcp_cost_io::console;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

#[derive(clap::Args)]
pub struct Output {
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Short for `--format json`
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

impl Output {
    pub fn is_json(&self) -> bool {
        self.json || self.format == Format::Json
    }

    /// In a terminal, `rows` of each folded part are shown.
    pub fn print(
        &self,
        value: &impl serde::Serialize,
        rows: usize,
        document: impl FnOnce() -> Vec<Block>,
    ) -> Result<(), RunError> {
        self.print_either(|| render::json(value), document, rows)
    }

    pub fn print_either(
        &self,
        json: impl FnOnce() -> String,
        document: impl FnOnce() -> Vec<Block>,
        rows: usize,
    ) -> Result<(), RunError> {
        let format = if self.json { Format::Json } else { self.format };
        console::print(&match format {
            Format::Text => render::terminal::render(&document(), rows),
            Format::Json => json(),
            Format::Markdown => {
                let blocks = document();
                for block in &blocks {
                    if let Block::ServerLog(log) = block {
                        console::error("The end of the server's stderr:", log);
                    }
                }
                render::markdown::render(&blocks)
            }
        })
    }
}
