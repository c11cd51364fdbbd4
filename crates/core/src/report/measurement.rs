//! One measurement, for a person.

use super::answers::sizes_and_cuts;
use super::figures::{self, Sizes};
use super::side_lists::side_lists;
use crate::clients::Basis;
use crate::formats::converted;
use crate::list::observation::Observation;
use crate::list::resolved::PackageVersions;
use crate::render::document::{Block, bar, omission, paragraph, table};
use crate::secrets::Secrets;
use crate::text::phrases::{plural, quoted, thousands};
use crate::tokens::Counted;

const HEAVIEST_SHOWN: usize = 10;

pub fn document(
    name: &str,
    Observation { counted, facts }: &Observation,
    secrets: &Secrets,
) -> Vec<Block> {
    let heading = format!(
        "Context cost of {}: {} in {}",
        quoted(name),
        plural(counted.wire, "token"),
        plural(counted.tools.len(), "tool")
    );
    let in_view = |basis: Basis| Sizes {
        before: None,
        after: basis.for_server(name).whole(counted),
    };
    let mut blocks = vec![
        Block::Heading(heading, None),
        paragraph("That is the whole tool list in `o200k_base`, which the badge shows."),
        Block::Paragraph(figures::sentence(
            Basis::Model,
            in_view(Basis::Model),
            Some(in_view(Basis::Claude)),
            "",
        )),
    ];
    blocks.extend(resolved(&facts.resolved).map(paragraph));
    blocks.extend(heaviest(counted, secrets));
    blocks.extend(side_lists(&facts.side_lists).map(paragraph));
    blocks.extend(sizes_and_cuts(&converted(&facts.probes)));
    blocks
}

pub fn resolved(PackageVersions { package, sdk }: &PackageVersions) -> Option<String> {
    match (package, sdk) {
        (Some(package), Some(sdk)) => Some(format!("The server is {package}, on the SDK {sdk}.")),
        (Some(package), None) => Some(format!("The server is {package}.")),
        (None, Some(sdk)) => Some(format!("The server runs on the SDK {sdk}.")),
        (None, None) => None,
    }
}

pub fn other_figures(counted: &Counted) -> String {
    let instructions = counted
        .instruction_tokens()
        .filter(|tokens| *tokens > 0)
        .map(|tokens| format!(" Instructions, counted apart: {}.", thousands(tokens)));
    format!(
        "Measured with `o200k_base`. The part that a model is sent: {}.{}",
        thousands(counted.model()),
        instructions.unwrap_or_default()
    )
}

pub fn heaviest(counted: &Counted, secrets: &Secrets) -> Vec<Block> {
    let tools = counted.heaviest();
    let rows = tools.iter().take(HEAVIEST_SHOWN).map(|tool| {
        let share = format!("{:.1}%", 100.0 * tool.wire as f64 / counted.wire as f64);
        [
            quoted(&secrets.scrub(&tool.name)),
            thousands(tool.wire),
            share,
            bar(tool.wire as f64 / tools[0].wire as f64),
        ]
    });
    table(["Heaviest tools", ">Tokens", ">Share", ""], rows)
        .into_iter()
        .chain(omission(tools.len(), HEAVIEST_SHOWN).map(paragraph))
        .collect()
}
