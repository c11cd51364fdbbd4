//! One rule explained, or the list of all rules.

use mcp_cost_core::render::document::{Block, led, list, paragraph};
use mcp_cost_core::rules::explanations::{Explanation, Family};
use mcp_cost_core::text::phrases::quoted;
use strum::IntoEnumIterator;

pub fn document(rule: &Explanation) -> Vec<Block> {
    let mut blocks = vec![
        Block::Heading(quoted(rule.about.id), None),
        led("What it finds:", rule.about.finds),
        led("Why it matters:", rule.about.why),
        led("Fix:", rule.about.fix),
        paragraph(&rule.note),
    ];
    for (caption, json) in rule.about.captioned() {
        blocks.push(paragraph(caption));
        blocks.push(Block::Code(json.to_owned()));
    }
    if rule.about.is_shortened() {
        blocks.push(paragraph("`«3 × text»` stands for the text three times over, and `№` for the number of the copy."));
    }
    blocks
}

pub fn index(rules: &[Explanation]) -> Vec<Block> {
    let mut blocks = Vec::new();
    for family in Family::iter() {
        let title = match family {
            Family::Cut => "Cuts",
            Family::Lint => "Lint rules",
            Family::Client => "Client rules",
            Family::Breaking => "Breaking changes",
        };
        blocks.push(Block::Subheading(title.to_owned(), None));
        let members = rules.iter().filter(|rule| rule.family == family);
        blocks.extend(list(members.map(|rule| {
            format!("{}: {}", quoted(rule.about.id), rule.about.finds)
        })));
    }
    blocks.push(paragraph(
        "`mcp-cost explain RULE` says why a rule matters and shows its fix. `mcp-cost explain trim` prints a snippet that trims what your SDK adds.",
    ));
    blocks
}
