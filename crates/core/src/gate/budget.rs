//! The budgets. Each is a ceiling on one figure of a list, or of each of its tools.

use super::Unit;
use super::remedy::{Broken, RemedyWording, Title};
use crate::clients::Meter;
use crate::list::capture::description;
use crate::tokens::{Counted, count_description};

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

pub struct BudgetDefinition {
    /// The setting that gives the ceiling.
    pub setting: &'static str,
    pub title: Title,
    pub step: RemedyWording,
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
    pub fn definition(self) -> BudgetDefinition {
        match self {
            Self::Tokens => BudgetDefinition {
                setting: "max-tokens",
                title: |_| "All tools".to_owned(),
                step: cut_or_raise,
                unit: Unit::Tokens,
                follows_basis: true,
                figure: Figure::OfList(|list, meter| Some(meter.total(list))),
            },
            Self::Tools => BudgetDefinition {
                setting: "max-tools",
                title: |_| "Number of tools".to_owned(),
                step: cut_or_raise,
                unit: Unit::Tools,
                follows_basis: false,
                figure: Figure::OfList(|list, _| Some(list.tools.len() as i64)),
            },
            Self::InstructionTokens => BudgetDefinition {
                setting: "max-instruction-tokens",
                title: |_| "Instructions".to_owned(),
                step: cut_or_raise,
                unit: Unit::Tokens,
                follows_basis: false,
                figure: Figure::OfList(|list, _| list.instruction_tokens()),
            },
            Self::ToolTokens => BudgetDefinition {
                setting: "max-tool-tokens",
                title: str::to_owned,
                step: |broken| {
                    format!(
                        "shorten {} or raise {} under `tool-budgets`",
                        broken.names, broken.pronoun
                    )
                },
                unit: Unit::Tokens,
                follows_basis: true,
                figure: Figure::OfTool(|list, meter| meter.each_tool(list)),
            },
            Self::DescriptionTokens => BudgetDefinition {
                setting: "max-description-tokens",
                title: |tool| format!("Description of {tool}"),
                step: shorten_descriptions,
                unit: Unit::Tokens,
                follows_basis: false,
                figure: Figure::OfTool(description_tokens),
            },
            Self::TotalTokens => BudgetDefinition {
                setting: "max-total-tokens",
                title: |_| "Tools and instructions".to_owned(),
                step: cut_or_raise,
                unit: Unit::Tokens,
                follows_basis: true,
                figure: Figure::OfList(tools_and_instructions),
            },
            Self::Bytes => BudgetDefinition {
                setting: "max-bytes",
                title: |_| "All tools, in bytes".to_owned(),
                step: cut_or_raise,
                unit: Unit::Bytes,
                follows_basis: false,
                figure: Figure::OfList(|list, _| Some(list.capture.canonical().len() as i64)),
            },
            Self::ToolBytes => BudgetDefinition {
                setting: "max-tool-bytes",
                title: |tool| format!("{tool}, in bytes"),
                step: |broken| format!("shorten {} or raise `{}`", broken.names, broken.setting),
                unit: Unit::Bytes,
                follows_basis: false,
                figure: Figure::OfTool(tool_bytes),
            },
            Self::DescriptionChars => BudgetDefinition {
                setting: "max-description-chars",
                title: |tool| format!("Description of {tool}, in characters"),
                step: shorten_descriptions,
                unit: Unit::Characters,
                follows_basis: false,
                figure: Figure::OfTool(description_characters),
            },
        }
    }
}

fn tools_and_instructions(list: &Counted, meter: Meter) -> Option<i64> {
    Some(meter.total(list) + meter.instructions(list)?)
}

fn description_tokens(list: &Counted, _: Meter) -> Vec<i64> {
    list.capture.tools().iter().map(count_description).collect()
}

fn tool_bytes(list: &Counted, _: Meter) -> Vec<i64> {
    let tools = list.capture.tools().iter();
    tools.map(|tool| tool.canonical().len() as i64).collect()
}

fn description_characters(list: &Counted, _: Meter) -> Vec<i64> {
    let descriptions = list.capture.tools().iter().map(description);
    descriptions
        .map(|text| text.encode_utf16().count() as i64)
        .collect()
}

fn cut_or_raise(broken: &Broken) -> String {
    let Broken {
        cut, setting, now, ..
    } = broken;
    format!("{cut} or raise `{setting}` to {now}")
}

fn shorten_descriptions(Broken { names, setting, .. }: &Broken) -> String {
    format!("shorten the description of {names} or raise `{setting}`")
}
