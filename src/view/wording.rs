//! A server's tools as one client sends them, or as its search returns them.

use mcp_cost_core::clients::{Client, Counter, Listing, View};
use mcp_cost_core::render::document::{Block, list, paragraph};
use mcp_cost_core::secrets::Secrets;
use mcp_cost_core::text::phrases::{plural, quoted, series, thousands};

use super::search_json::Found;

pub fn document(client: Client, listing: &Listing, view: &View, secrets: &Secrets) -> Vec<Block> {
    let title = format!("{} {}", client.title(), client.spec().version);
    let tools = plural(view.sent_tools().len(), "tool");
    let mut blocks = vec![Block::Heading(
        format!("{title} sends {tools} of {}", quoted(listing.server)),
        None,
    )];
    if let Some(figures) = client.figures(&[(listing, view)], Counter::O200k) {
        blocks.push(paragraph(format!(
            "With every tool loaded that is {}, and by default it sends {} up front. Both figures include the server's instructions.",
            plural(figures.loaded, "token"),
            thousands(figures.up_front)
        )));
    }
    for tool in view.sent_tools() {
        let shown = match &tool.text {
            Some(entry) => Some(secrets.scrub(&entry.to_string())),
            None => client
                .definition(tool)
                .map(|definition| secrets.scrub_json(&definition).indented(0)),
        };
        blocks.extend(shown.map(Block::Code));
    }
    blocks
}

pub fn search(found: &Found) -> Vec<Block> {
    let heading = format!(
        "{} returns {} for {}",
        found.client.search_title(),
        plural(found.hits.len(), "tool"),
        quoted(&found.query)
    );
    let mut blocks = vec![Block::Heading(heading, None)];
    for (index, (name, score)) in found.hits.iter().zip(&found.scores).enumerate() {
        let outcome = match score.total {
            Some(total) => format!("{} scores {total}", quoted(name)),
            None => format!("{} is named by the query", quoted(name)),
        };
        blocks.push(Block::Subheading(
            format!("Hit {}: {outcome}", index + 1),
            None,
        ));
        blocks.extend(list(score.words.iter().map(|word| {
            format!(
                "{} scores {}, {}.",
                quoted(&word.word),
                word.points,
                word.reason
            )
        })));
    }
    if !found.tied.is_empty() {
        blocks.push(paragraph(format!(
            "Ties fall at random, so the last place may go to {} instead.",
            series(found.tied.iter().map(|name| quoted(name)), 5)
        )));
    }
    blocks
}
