//! Where a server's files lie, in an output folder and on the data branch alike.

use crate::text::phrases::slug;

/// Marks a branch as one that we created, at whose root we may write.
pub const MARKER: &str = ".mcp-cost-branch";
pub const RESULTS: &str = "results";
pub const MEASUREMENT: &str = "measurement.json";

#[derive(Clone, Debug)]
pub struct Layout {
    pub slug: String,
}

impl Layout {
    pub fn for_server(name: &str) -> Self {
        Self { slug: slug(name) }
    }

    pub fn badge_json(&self) -> String {
        format!("badges/{}.json", self.slug)
    }

    pub fn badge_svg(&self) -> String {
        format!("badges/{}.svg", self.slug)
    }

    pub fn measurement(&self) -> String {
        self.result(MEASUREMENT)
    }

    pub fn history(&self) -> String {
        self.result("history.jsonl")
    }

    pub fn captures(&self) -> String {
        self.result("captures")
    }

    pub fn capture(&self, id: &str) -> String {
        format!("{}/{id}.json", self.captures())
    }

    pub fn page(&self) -> String {
        self.result("README.md")
    }

    pub fn trend(&self) -> String {
        self.result("trend.svg")
    }

    pub fn folder(&self) -> String {
        format!("{RESULTS}/{}", self.slug)
    }

    fn result(&self, file: &str) -> String {
        format!("{}/{file}", self.folder())
    }
}

/// One file to write, or to delete if it has no content.
#[derive(Clone, Debug)]
pub struct FileChange {
    pub path: String,
    pub content: Option<String>,
}

impl FileChange {
    pub fn write(path: String, content: String) -> Self {
        Self {
            path,
            content: Some(content),
        }
    }
}
