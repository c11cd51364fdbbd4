//! GitHub Copilot CLI with a model of Anthropic's. It sends a few tools whole, and only the names of more.

mod schema;

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use super::answers::{self, AnswerRules, Structured};
use super::anthropic_api::{self, NAME_PUNCTUATION};
use super::listing::ListedTool;
use super::names::{self, Winner};
use super::view::utf16_length;
use super::{
    ClientRule, ClientSpec, Counter, Counting, Effect, Evidence, Figures, Listing, Problem,
    RequestText, SentTool, View, rust_sdk,
};
use crate::json::Json;
use crate::text::phrases::{quoted, series};

pub const SPEC: ClientSpec = ClientSpec {
    id: "copilot-cli",
    title: "Copilot CLI",
    version: "1.0.102",
    evidence: Evidence::Captured,
    view,
    text: Some(RequestText {
        definition,
        figures: Counting::Together(figures),
        search: None,
    }),
    answers: AnswerRules {
        structured: Structured::AfterTheText,
        link: |_| None,
        truncates: |texts, _| answers::bytes(texts) > 20 * 1024,
    },
};

const LONGEST_NAME: usize = 64;
/// Beside its own 17 tools, it loads this many up front, of all servers together.
pub const MOST_TOOLS_UP_FRONT: usize = 13;
/// What comes with the first tool that is not loaded: a tool to search with, and a paragraph on its use.
pub const SEARCH_TOKENS: i64 = 329;
/// Of the instructions' first paragraph, in UTF-16 units.
const LONGEST_SUMMARY: usize = 160;

fn view<'a>(listing: &'a Listing<'a>) -> View<'a> {
    let mut problems = Vec::from_iter(listing.tools.iter().filter_map(rust_sdk::broken_text));
    let prefix = format!("{}-", plain(listing.server));
    let mut listed: Vec<_> = listing
        .tools
        .iter()
        .filter(|tool| tool.json.as_object().is_some())
        .collect();
    listed.sort_by(|one, other| {
        let by_name = own_name(one).cmp(own_name(other));
        by_name.then_with(|| one.json.sorted().cmp(&other.json.sorted()))
    });
    let mut tools: Vec<_> = listed
        .into_iter()
        .map(|tool| sent_tool(&prefix, tool, &mut problems))
        .collect();
    shorten_names(&mut tools, &mut problems);
    let mut tools = names::one_of_each_name(tools, Winner::Last, &mut problems);
    tools.sort_by(|one, other| one.name.cmp(&other.name));
    let mut view = View { tools, problems };
    view.problems
        .extend(anthropic_api::refusals(view.sent_tools()));
    view
}

/// It checks nothing of a tool's shape, and sends even one that has no name.
fn own_name<'a>(tool: &'a ListedTool) -> &'a str {
    tool.json.text("name").unwrap_or_default()
}

fn sent_tool<'a>(
    prefix: &str,
    tool: &'a ListedTool<'a>,
    problems: &mut Vec<Problem>,
) -> SentTool<'a> {
    problems.extend(names::foreign_character(
        tool,
        own_name(tool),
        NAME_PUNCTUATION,
        Effect::Renamed,
    ));
    let lost = schema::parameters_lost_from_all_of(tool.schema());
    if !lost.is_empty() {
        let names = series(lost.into_iter().map(quoted), 3);
        let message =
            format!("The input schema has `allOf` at its root, and merging it loses {names}.");
        problems.push(tool.problem(
            ClientRule::RootUnion,
            Effect::TextLost,
            "/inputSchema/allOf",
            message,
        ));
    }
    SentTool::new(
        tool,
        prefix.to_owned() + &plain(own_name(tool)),
        schema::rewrite(tool.schema()),
    )
}

/// Encodes non-ASCII parts as Punycode, like a domain name, then replaces disallowed characters.
fn plain(name: &str) -> String {
    let in_ascii = |label: &str| match idna::punycode::encode_str(label) {
        Some(encoded) if !label.is_ascii() => format!("xn--{encoded}"),
        _ => label.to_owned(),
    };
    let name = name.split('.').map(in_ascii).join(".");
    name.replace(
        |character| !names::is_allowed(character, NAME_PUNCTUATION),
        "-",
    )
}

/// A long name is cut, and ends in a number if another tool has that name.
fn shorten_names(tools: &mut [SentTool], problems: &mut Vec<Problem>) {
    let mut taken: HashSet<_> = tools.iter().map(|tool| tool.name.clone()).collect();
    let mut next_numbers = BTreeMap::new();
    for tool in tools {
        let Some(problem) = names::too_long(tool.listed, &tool.name, LONGEST_NAME, Effect::Renamed)
        else {
            continue;
        };
        problems.push(problem);
        tool.name.truncate(LONGEST_NAME);
        let number = next_numbers.entry(tool.name.clone()).or_insert(2_usize);
        while !taken.insert(tool.name.clone()) {
            let suffix = number.to_string();
            tool.name
                .replace_range(LONGEST_NAME - suffix.len().., &suffix);
            *number += 1;
        }
    }
}

fn definition(tool: &SentTool) -> Json {
    tool.definition("input_schema")
}

fn figures(servers: &[(&Listing, &View)], counter: Counter) -> Figures {
    let tools: usize = servers.iter().map(|(_, view)| view.tools.len()).sum();
    if tools <= MOST_TOOLS_UP_FRONT {
        let definitions = servers
            .iter()
            .map(|(_, view)| counter.count_definitions(&view.tools, definition))
            .sum();
        return Figures {
            up_front: definitions,
            loaded: definitions,
        };
    }
    let search = Figures {
        up_front: SEARCH_TOKENS,
        loaded: SEARCH_TOKENS,
    };
    let servers = servers
        .iter()
        .map(|(listing, view)| held_back(listing, view, counter));
    servers.chain([search]).sum()
}

/// One server's part, once there are too many tools to send up front.
pub fn held_back(listing: &Listing, view: &View, counter: Counter) -> Figures {
    let names = counter.count(&list_of_names(listing, view.sent_tools()));
    Figures {
        up_front: names,
        loaded: names + counter.count_definitions(view.sent_tools(), definition),
    }
}

/// A name with a slash counts as that of another server, and gets a heading of its own.
fn list_of_names(listing: &Listing, tools: &[SentTool]) -> String {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for tool in tools {
        let folder = tool
            .listed
            .name()
            .rsplit_once('/')
            .map(|(folder, _)| folder);
        groups.entry(folder).or_default().push(tool);
    }
    let prefix = format!("{}-", listing.server);
    let heading = match summary(listing.instructions) {
        summary if summary.is_empty() => format!("{} MCP server.", listing.server),
        summary => format!("{} MCP server - {summary}.", listing.server),
    };
    let paragraph = |tools: &Vec<&SentTool>| {
        let keeps_its_name =
            |tool: &&SentTool| tool.name.strip_prefix(&prefix) == Some(tool.listed.name());
        if tools.iter().all(keeps_its_name) {
            let names = tools.iter().map(|tool| tool.listed.name()).join("\n- ");
            format!("{heading} Tools prefixed with `{prefix}`:\n- {names}")
        } else {
            let names = tools.iter().map(|tool| &tool.name).join("\n- ");
            format!("{heading} Tools:\n- {names}")
        }
    };
    groups.values().map(paragraph).join("\n\n")
}

/// This is all that the model is sent of the instructions.
fn summary(instructions: &str) -> String {
    let lines = instructions
        .trim()
        .lines()
        .take_while(|line| !line.trim().is_empty());
    let paragraph = lines.flat_map(str::split_whitespace).join(" ");
    if utf16_length(&paragraph) <= LONGEST_SUMMARY {
        return paragraph;
    }
    let mut length = 0;
    let fits = |character: &char| {
        length += character.len_utf16();
        length <= LONGEST_SUMMARY - 3
    };
    let kept: String = paragraph.chars().take_while(fits).collect();
    format!("{}...", kept.trim_end())
}
