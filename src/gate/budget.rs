//! The budgets. Each is a ceiling on one figure of a list, or of each of its tools.

use super::Unit;
use crate::clients::Meter;
use crate::list::count::Counted;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, strum::EnumIter)]
pub enum Budget {
    #[default]
    Tokens,
    Tools,
    InstructionTokens,
    ToolTokens,
    DescriptionTokens,
}

pub struct Definition {
    /// The setting that gives the ceiling.
    pub setting: &'static str,
    pub help: &'static str,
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
                help: "The budget for all tools together.",
                unit: Unit::Tokens,
                follows_basis: true,
                figure: Figure::OfList(|list, meter| Some(meter.total(list))),
            },
            Self::Tools => Definition {
                setting: "max-tools",
                help: "The budget for the number of tools.",
                unit: Unit::Tools,
                follows_basis: false,
                figure: Figure::OfList(|list, _| Some(list.tools.len() as i64)),
            },
            Self::InstructionTokens => Definition {
                setting: "max-instruction-tokens",
                help: "The budget for the server's instructions.",
                unit: Unit::Tokens,
                follows_basis: false,
                figure: Figure::OfList(|list, _| list.instruction_tokens()),
            },
            Self::ToolTokens => Definition {
                setting: "max-tool-tokens",
                help: "The budget for each tool.",
                unit: Unit::Tokens,
                follows_basis: true,
                figure: Figure::OfTool(|list, meter| meter.each_tool(list)),
            },
            Self::DescriptionTokens => Definition {
                setting: "max-description-tokens",
                help: "The budget for each tool's description.",
                unit: Unit::Tokens,
                follows_basis: false,
                figure: Figure::OfTool(|list, _| {
                    list.tools.iter().map(|tool| tool.description).collect()
                }),
            },
        }
    }
}
