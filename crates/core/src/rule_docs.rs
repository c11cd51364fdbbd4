//! What a rule finds, why it matters and how to mend it, with a before and an after.
//!
//! Those two are JSON text for one part of a server's answers. In it, `«3 × text»` stands for the
//! text three times over, and `№` for the number of the copy. Readers are shown that short form.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    #[strum(to_string = "the `properties` of an input schema")]
    Parameters,
    #[strum(to_string = "a tool's input schema")]
    Schema,
    #[strum(to_string = "a tool, with its other fields left out")]
    Tool,
    #[strum(to_string = "a tool of a plugin's server, with its other fields left out")]
    #[serde(rename = "tool")]
    ToolInPlugin,
    #[strum(to_string = "the list of tools")]
    Tools,
    #[strum(to_string = "the answers to `tools/list`")]
    Pages,
    #[strum(to_string = "the server's capabilities")]
    Capabilities,
    #[strum(to_string = "the revisions of MCP that the server speaks")]
    Revisions,
    #[strum(to_string = "the result of a call")]
    Answer,
}

#[derive(Clone, Copy)]
pub struct About {
    pub id: &'static str,
    pub finds: &'static str,
    pub why: &'static str,
    pub fix: &'static str,
    pub part: Part,
    pub before: &'static str,
    pub after: &'static str,
}

impl About {
    /// The before and the after, each with the line that introduces it.
    pub fn captioned(&self) -> [(String, &str); 2] {
        [
            (format!("Before, in {}:", self.part), self.before),
            ("After:".to_owned(), self.after),
        ]
    }

    pub fn is_shortened(&self) -> bool {
        self.before.contains('«') || self.after.contains('«')
    }
}
