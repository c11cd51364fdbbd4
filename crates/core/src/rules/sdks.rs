//! The SDKs for which we have a snippet that trims a tool list, and the cuts that each snippet makes.

use strum::{EnumIter, IntoStaticStr};

#[derive(
    Clone, Copy, Debug, PartialEq, EnumIter, IntoStaticStr, serde::Serialize, serde::Deserialize,
)]
#[strum(serialize_all = "lowercase")]
pub enum Sdk {
    TypeScript,
    Python,
    Go,
    Rust,
    Ruby,
    Php,
}

impl Sdk {
    pub fn id(self) -> &'static str {
        self.into()
    }

    /// By the name of the package that a running server was loaded from.
    pub fn of_package(name: &str) -> Option<Self> {
        match name {
            "@modelcontextprotocol/sdk" | "@modelcontextprotocol/server" => Some(Self::TypeScript),
            "mcp" | "fastmcp" => Some(Self::Python),
            "github.com/modelcontextprotocol/go-sdk" => Some(Self::Go),
            "rmcp" => Some(Self::Rust),
            _ => None,
        }
    }

    /// Those that are not safe have an option in the snippet.
    pub fn trimmed_cuts(self) -> &'static [&'static str] {
        match self {
            Self::TypeScript => &[
                "needless-dialect",
                "redundant-schema-keyword",
                "docstring-indent",
                "generated-pattern",
                "generated-bounds",
                "vendor-keyword",
                "output-descriptions",
            ],
            Self::Python => &[
                "generated-title",
                "redundant-schema-keyword",
                "docstring-indent",
                "nullable-optional",
                "vendor-keyword",
                "output-descriptions",
            ],
            Self::Go | Self::Rust | Self::Ruby | Self::Php => &["output-descriptions"],
        }
    }

    /// Whether this waste is the mark of this SDK.
    pub fn leaves(self, cut: &str) -> bool {
        match self {
            Self::TypeScript => {
                ["needless-dialect", "generated-pattern", "generated-bounds"].contains(&cut)
            }
            Self::Python => ["generated-title", "nullable-optional"].contains(&cut),
            _ => false,
        }
    }
}
