//! The budgets. Each is a ceiling on one figure of a list, or of each of its tools.

use super::Unit;
use crate::clients::Meter;
use crate::list::capture::description;
use crate::list::count::Counted;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, strum::EnumIter)]
pub enum Budget {
    #[default]
    Tokens,
    Tools,
    InstructionTokens,
    ToolTokens,
    DescriptionTokens,
    TotalTokens,
    Bytes,
    ToolBytes,
    DescriptionChars,
}

pub struct Definition {
    /// The setting that gives the ceiling.
    pub setting: &'static str,
    pub unit: Unit,
    /// The figure is a count in the `basis` view, which the order of tools and keys can move.
    pub follows_basis: bool,
    pub figure: Figure,
}

pub enum Figure {
    /// `None` if a saved list does not record it. In a stack, the servers' figures are added up.
    OfList(fn(&Counted, Meter) -> Option<i64>),
    /// One for each tool, in the list's order.
    OfTool(fn(&Counted, Meter) -> Vec<i64>),
}

impl Budget {
    pub fn definition(self) -> Definition {
        match self {
            Self::Tokens => Definition {
                setting: "max-tokens",
                unit: Unit::Tokens,
                follows_basis: true,
                figure: Figure::OfList(|list, meter| Some(meter.total(list))),
            },
            Self::Tools => Definition {
                setting: "max-tools",
                unit: Unit::Tools,
                follows_basis: false,
                figure: Figure::OfList(|list, _| Some(list.tools.len() as i64)),
            },
            Self::InstructionTokens => Definition {
                setting: "max-instruction-tokens",
                unit: Unit::Tokens,
                follows_basis: false,
                figure: Figure::OfList(|list, _| list.instruction_tokens()),
            },
            Self::ToolTokens => Definition {
                setting: "max-tool-tokens",
                unit: Unit::Tokens,
                follows_basis: true,
                figure: Figure::OfTool(|list, meter| meter.each_tool(list)),
            },
            Self::DescriptionTokens => Definition {
                setting: "max-description-tokens",
                unit: Unit::Tokens,
                follows_basis: false,
                figure: Figure::OfTool(|list, _| {
                    list.tools.iter().map(|tool| tool.description).collect()
                }),
            },
            Self::TotalTokens => Definition {
                setting: "max-total-tokens",
                unit: Unit::Tokens,
                follows_basis: true,
                figure: Figure::OfList(|list, meter| {
                    Some(meter.total(list) + list.instruction_tokens()?)
                }),
            },
            Self::Bytes => Definition {
                setting: "max-bytes",
                unit: Unit::Bytes,
                follows_basis: false,
                figure: Figure::OfList(|list, _| Some(list.capture.canonical().len() as i64)),
            },
            Self::ToolBytes => Definition {
                setting: "max-tool-bytes",
                unit: Unit::Bytes,
                follows_basis: false,
                figure: Figure::OfTool(|list, _| {
                    list.capture
                        .tools()
                        .iter()
                        .map(|tool| tool.canonical().len() as i64)
                        .collect()
                }),
            },
            Self::DescriptionChars => Definition {
                setting: "max-description-chars",
                unit: Unit::Characters,
                follows_basis: false,
                figure: Figure::OfTool(|list, _| {
                    let length = |tool| description(tool).encode_utf16().count() as i64;
                    list.capture.tools().iter().map(length).collect()
                }),
            },
        }
    }
}
