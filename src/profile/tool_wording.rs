//! One tool, by parameter.

use indexmap::IndexSet;
use mcp_cost_core::clients::Basis;
use mcp_cost_core::list::place::Place;
use mcp_cost_core::render::document::{Block, list, paragraph, table};
use mcp_cost_core::report::details::finding;
use mcp_cost_core::report::{cuts, figures, locations};
use mcp_cost_core::text::phrases::{plural, quoted, thousands};

use super::json::{Parameter, ToolProfile};

/// `tokens` are the tool's in the basis.
pub fn document(profile: &ToolProfile, basis: Basis, tokens: i64) -> Vec<Block> {
    let tool = &profile.tool;
    let heading = format!(
        "{}{} has {} {}",
        quoted(&tool.name),
        locations::at(tool.source.as_ref()),
        plural(tokens, "token"),
        figures::in_view(basis)
    );
    let [description, input, output, other] = [
        tool.description_tokens,
        tool.input_schema_tokens,
        tool.output_schema_tokens,
        tool.other_tokens,
    ]
    .map(thousands);
    let mut blocks = vec![
        Block::Heading(heading, None),
        paragraph(format!(
            "Of all that the server lists for it, the description takes {description}, the input schema {input}, the output schema {output}, and the other fields {other}. A parameter's tokens include those of the parameters within it."
        )),
    ];
    for (schema, title) in [
        ("/inputSchema/", "Parameter"),
        ("/outputSchema/", "Output field"),
    ] {
        let is_within = |parameter: &&Parameter| parameter.path.starts_with(schema);
        let rows = profile.parameters.iter().filter(is_within).map(row);
        let header = [title, ">Tokens", ">Description", "Written at"];
        blocks.extend(table(header, rows));
    }
    let advice: IndexSet<_> = profile
        .suggestions
        .iter()
        .map(|cut| format!("{}: {}", quoted(&cut.kind), cut.message))
        .collect();
    blocks.extend(cuts::each(&profile.suggestions));
    let findings = profile.findings.iter().map(finding);
    blocks.extend(list(advice.into_iter().chain(findings)));
    blocks
}

fn row(parameter: &Parameter) -> [String; 4] {
    [
        quoted(&Place::parse(&parameter.path).parameter),
        thousands(parameter.tokens),
        thousands(parameter.description_tokens),
        match &parameter.source {
            Some(location) => quoted(&locations::name(location)),
            None if parameter.description_tokens == 0 => String::new(),
            None => "not found".to_owned(),
        },
    ]
}
