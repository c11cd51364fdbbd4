//! A server's tools as one client sends them.

use super::document::{Block, paragraph};
use crate::base::secrets::Secrets;
use crate::base::words::{plural, quoted, thousands};
use crate::clients::{Client, Listing, View};

pub fn document(client: Client, listing: &Listing, view: &View, secrets: &Secrets) -> Vec<Block> {
    let title = format!("{} {}", client.title(), client.description().version);
    let tools = plural(view.sent_tools().len(), "tool");
    let mut blocks = vec![Block::Heading(
        format!("{title} sends {tools} of {}", quoted(listing.server)),
        None,
    )];
    if let Some(figures) = client.figures(listing, view) {
        blocks.push(paragraph(format!(
            "With every tool loaded that is {}, and by default it sends {} up front. Both figures include the server's instructions.",
            plural(figures.loaded, "token"),
            thousands(figures.up_front)
        )));
    }
    for definition in view
        .sent_tools()
        .iter()
        .filter_map(|tool| client.definition(tool))
    {
        blocks.push(Block::Code(secrets.scrub_json(&definition).indented(0)));
    }
    blocks
}
