//! Codex. By default it sends one line for a server, and the model finds the tools with a script.
//! To a model that it does not know, it sends every definition as JSON. The view has both forms.

mod plugin;
mod request;
mod schema;
mod search;
mod shrink;
mod typescript;

use std::collections::HashSet;

use indexmap::IndexMap;
pub use plugin::bytes_taken as plugin_bytes_taken;
pub use search::reads_alike;
use sha1::{Digest, Sha1};

use super::answers::{self, AnswerRules, Structured};
use super::listing::ListedTool;
use super::names::{self, Winner};
use super::{
    ClientRule, ClientSpec, Counting, Effect, Evidence, Listing, Problem, RequestText, SentTool,
    View, rust_sdk,
};
use crate::json::Json;
use crate::json::schema::{Node, UNIONS, walk_where};
use crate::text::phrases::{quoted, series, thousands};

pub const SPEC: ClientSpec = ClientSpec {
    id: "codex",
    title: "Codex",
    version: "0.177.3",
    evidence: Evidence::Captured,
    view,
    text: Some(RequestText {
        definition,
        figures: Counting::Together(request::figures),
        search: Some(&search::RULES),
    }),
    answers: AnswerRules {
        structured: Structured::Always,
        link: answers::whole_link,
        truncates: |texts, _| answers::bytes(texts) + ANSWER_FRAME_BYTES > 40_000,
    },
};

/// Of the namespace, `__` and the tool's name together.
const LONGEST_NAME: usize = 128;
const HASH_DIGITS: usize = 12;
/// What stands around one block of text when a script prints an answer.
const ANSWER_FRAME_BYTES: usize = 39;

fn view<'a>(listing: &'a Listing<'a>) -> View<'a> {
    let mut problems = rust_sdk::losses(listing);
    let listed = listing
        .tools
        .iter()
        .map(|tool| SentTool::new(tool, tool.name().to_owned(), Json::Null));
    let mut tools = names::one_of_each_name(listed.collect(), Winner::First, &mut problems);
    // A tool that is then hidden or dropped still takes part in the naming.
    rename(listing, &mut tools, &mut problems);
    tools.retain(|tool| !tool.listed.is_app_only());
    tools.retain_mut(|tool| match sent_schema(tool.listed, &mut problems) {
        Some(schema) => {
            tool.schema = schema;
            true
        }
        None => false,
    });
    if let Some(plugin) = &listing.installation.plugin {
        plugin::apply_limits(listing, plugin, &mut tools, &mut problems);
    }
    tools.sort_by(|one, other| one.name.cmp(&other.name));
    request::write_entries(listing, &mut tools);
    View { tools, problems }
}

/// `None` if the tool is dropped.
fn sent_schema(tool: &ListedTool, problems: &mut Vec<Problem>) -> Option<Json> {
    let mut rewritten = match schema::rewrite(tool.schema()) {
        Ok(rewritten) => rewritten,
        Err(path) => {
            let found = quoted(
                &tool
                    .schema()
                    .at(&path)
                    .map(Json::as_written)
                    .unwrap_or_default(),
            );
            let message = format!("{found} is not valid in that place.");
            problems.push(tool.problem(
                ClientRule::InvalidSchema,
                Effect::ToolDropped,
                &format!("/inputSchema{path}"),
                message,
            ));
            return None;
        }
    };
    problems.extend(properties_beside_unions(tool, &rewritten.schema));
    let bytes = rewritten.schema.as_written().len();
    if let Some(lost) = shrink::fit(&mut rewritten.schema) {
        let message = format!(
            "As Codex rewrites it, the input schema has {} bytes. Above 5,000 it loses {lost}.",
            thousands(bytes as i64)
        );
        problems.push(
            tool.problem(
                ClientRule::LargeSchema,
                Effect::TextLost,
                "/inputSchema",
                message,
            )
            .with_extent(bytes),
        );
    }
    for path in rewritten.lost_descriptions {
        let message = "The schema has a description but no `type`, so Codex sends it as `{}`.";
        problems.push(tool.problem(
            ClientRule::UntypedDescription,
            Effect::TextLost,
            &format!("/inputSchema{path}"),
            message,
        ));
    }
    Some(rewritten.schema)
}

/// For its default model, Codex writes a schema as a TypeScript type. That of a union has only the branches.
fn properties_beside_unions(tool: &ListedTool, sent: &Json) -> Vec<Problem> {
    let union_of = |node: &Json| {
        UNIONS
            .into_iter()
            .find(|keyword| !node.items(keyword).is_empty())
    };
    let loss = |node: Node| {
        let keyword = union_of(node.schema)?;
        let branches = node.schema.items(keyword);
        let in_branches: HashSet<_> = branches
            .iter()
            .flat_map(|branch| branch.members("properties"))
            .map(|(name, _)| name)
            .collect();
        let mut lost = node
            .schema
            .members("properties")
            .map(|(name, _)| name)
            .filter(|name| !in_branches.contains(name))
            .peekable();
        lost.peek()?;
        let names = series(lost.map(quoted), 3);
        let message = format!(
            "`{keyword}` stands beside the `properties`, so Codex's default model is not shown {names}."
        );
        let rule = if node.path.is_empty() {
            ClientRule::RootUnion
        } else {
            ClientRule::UnionBesideProperties
        };
        Some(tool.problem(
            rule,
            Effect::TextLost,
            &format!("/inputSchema{}/{keyword}", node.path),
            message,
        ))
    };
    let nodes = walk_where(sent, |node| {
        node.get("properties").is_some() && union_of(node).is_some()
    });
    nodes.into_iter().filter_map(loss).collect()
}

/// Unlike the clients that are written in JavaScript, it puts one `_` for a whole character.
fn plain(name: &str) -> String {
    if name.is_empty() {
        return "_".to_owned();
    }
    name.replace(|character| !names::is_allowed(character, "_"), "_")
}

/// A plugin names its server itself.
fn server_name<'a>(listing: &'a Listing) -> &'a str {
    let plugin = listing.installation.plugin.as_ref();
    plugin.map_or(listing.server, |plugin| &plugin.server)
}

fn namespace(listing: &Listing) -> String {
    format!("mcp__{}", plain(server_name(listing)))
}

fn instructions<'a>(listing: &Listing<'a>) -> &'a str {
    let whole = listing.instructions.trim();
    match listing.installation.plugin {
        Some(_) => plugin::cut_text(whole),
        None => whole,
    }
}

/// A name that is too long, or that rewriting made the same as another, gets a hash at its end.
fn rename(listing: &Listing, tools: &mut [SentTool], problems: &mut Vec<Problem>) {
    let server = server_name(listing);
    let prefix = format!("{}__", namespace(listing));
    let mut by_plain_name: IndexMap<String, Vec<&ListedTool>> = IndexMap::new();
    for tool in tools.iter() {
        by_plain_name
            .entry(plain(&tool.name))
            .or_default()
            .push(tool.listed);
    }
    for tool in tools {
        let listed = tool.listed;
        tool.name = plain(listed.name());
        let other = by_plain_name[&tool.name]
            .iter()
            .find(|other| other.index != listed.index);
        let reason_to_hash = other
            .map(|other| names::collision(listed, other, Effect::Renamed))
            .or_else(|| {
                names::too_long(
                    listed,
                    &format!("{prefix}{}", tool.name),
                    LONGEST_NAME,
                    Effect::Renamed,
                )
            });
        problems.extend(names::foreign_character(
            listed,
            listed.name(),
            "_",
            Effect::Renamed,
        ));
        if let Some(reason) = reason_to_hash {
            problems.push(reason);
            let identity = [server, server, "", listed.name(), listed.name()].join("\0");
            let suffix = format!("_{}", &hex::encode(Sha1::digest(identity))[..HASH_DIGITS]);
            tool.name
                .truncate(LONGEST_NAME.saturating_sub(prefix.len() + suffix.len()));
            tool.name += &suffix;
        }
    }
}

fn definition(tool: &SentTool) -> Json {
    Json::object([
        ("type", "function".into()),
        ("name", tool.name.as_str().into()),
        ("description", tool.description.as_str().into()),
        ("strict", Json::Bool(false)),
        ("parameters", tool.schema.clone()),
    ])
}

#[cfg(test)]
mod tests;
