//! What a rule finds, why it matters and how to mend it, with a before and an after.
//!
//! Those two are JSON text for one part of a server's answers. In it, `«3 × text»` stands for the
//! text three times over, and `№` for the number of the copy. Readers are shown that short form.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Parameters,
    Schema,
    Tool,
    Tools,
    Pages,
    Capabilities,
}

impl Part {
    fn title(self) -> &'static str {
        match self {
            Self::Parameters => "the `properties` of an input schema",
            Self::Schema => "a tool's input schema",
            Self::Tool => "a tool, with its other fields left out",
            Self::Tools => "the list of tools",
            Self::Pages => "the answers to `tools/list`",
            Self::Capabilities => "the server's capabilities",
        }
    }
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
            (format!("Before, in {}:", self.part.title()), self.before),
            ("After:".to_owned(), self.after),
        ]
    }

    pub fn is_shortened(&self) -> bool {
        self.before.contains('«') || self.after.contains('«')
    }
}
