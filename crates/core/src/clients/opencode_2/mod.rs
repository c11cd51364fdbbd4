//! OpenCode 2, whose model calls tools from a script. It sends no definitions, but a catalogue of
//! TypeScript signatures, and the model searches for the tools that do not fit in that.

mod catalogue;
mod comments;
#[cfg(test)]
mod tests;
mod typescript;

use self::typescript::{Failure, UNKNOWN};
use super::answers::{AnswerRules, Structured};
use super::anthropic_api::{NAME_PUNCTUATION, keyword_at_root, wrong_root_type};
use super::listing::ListedTool;
use super::names::{self, Winner};
use super::view::Entry;
use super::{
    ClientRule, ClientSpec, Counting, Effect, Evidence, Listing, Problem, RequestText, SentTool,
    View, opencode, typescript_sdk,
};
use crate::json::Json;

pub const SPEC: ClientSpec = ClientSpec {
    id: "opencode-2",
    title: "OpenCode 2",
    version: "2.2.5",
    evidence: Evidence::Captured,
    view,
    text: Some(RequestText {
        definition: |tool| tool.definition("input_schema"),
        figures: Counting::Together(catalogue::figures),
        search: None,
    }),
    answers: AnswerRules {
        structured: Structured::Always,
        link: |link| link.text("uri").map(str::to_owned),
        truncates: cuts_answer,
    },
};

const MOST_PAGES: usize = 64;
/// The order in which JavaScript's `localeCompare` puts them. Other characters come later.
const PUNCTUATION_IN_ORDER: &str = "\t\n\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";

fn view<'a>(listing: &'a Listing<'a>) -> View<'a> {
    let mut problems = typescript_sdk::losses_by_delivery(listing, &listing.tools);
    problems.extend(too_many_pages(listing));
    let mut kept = Vec::new();
    for tool in &listing.tools {
        match flaws(tool) {
            flaws if flaws.is_empty() => kept.push(tool),
            flaws => problems.extend(flaws),
        }
    }
    // Names that collide differ only in characters that are replaced, and the last in this order wins.
    kept.sort_by_cached_key(|tool| {
        let rank = |character| PUNCTUATION_IN_ORDER.find(character).ok_or(character);
        Vec::from_iter(tool.name().chars().map(rank))
    });
    let tools = kept
        .into_iter()
        .map(|tool| sent_tool(listing, tool, &mut problems))
        .collect();
    let mut tools = names::one_of_each_name(tools, Winner::Last, &mut problems);
    tools.sort_by(|one, other| one.name.cmp(&other.name));
    problems.sort_by_key(|problem| problem.tool_index);
    View { tools, problems }
}

/// We know only the first page's size, and take the others to be as large.
fn too_many_pages(listing: &Listing) -> Option<Problem> {
    let page_size = listing.delivery.first_page_size?.max(1);
    let pages = listing.tools.len().div_ceil(page_size);
    let message = format!("The list has {pages} pages, and the limit is {MOST_PAGES}.");
    (pages > MOST_PAGES).then(|| {
        Problem::new(
            ClientRule::SecondPage,
            Effect::ServerLost,
            "/nextCursor",
            message,
        )
    })
}

/// It checks each tool apart, and of an output schema only the outside.
fn flaws(tool: &ListedTool) -> Vec<Problem> {
    let effect = Effect::ToolDropped;
    let mut flaws = tool.malformed_fields(effect, |misfit| !misfit.is_within("/outputSchema/"));
    flaws.extend(wrong_root_type(tool, tool.schema(), effect));
    let malformed = |path, message| tool.problem(ClientRule::MalformedTool, effect, path, message);
    if tool.json.text("name") == Some("") {
        flaws.push(malformed("/name", "The tool has no name."));
    }
    let dialect = "/outputSchema/$schema";
    if tool
        .json
        .at(dialect)
        .is_some_and(|dialect| dialect.as_str().is_none())
    {
        flaws.push(malformed(
            dialect,
            "The output schema's `$schema` is not a string.",
        ));
    }
    flaws
}

fn namespace(listing: &Listing) -> String {
    names::replace_disallowed_characters(listing.server, NAME_PUNCTUATION)
}

fn sent_tool<'a>(
    listing: &Listing,
    tool: &'a ListedTool<'a>,
    problems: &mut Vec<Problem>,
) -> SentTool<'a> {
    let name = names::replace_disallowed_characters(tool.name(), NAME_PUNCTUATION);
    let namespace = namespace(listing);
    let mut schema = tool.schema().clone();
    if let Some(parameters) = schema.at_mut("/properties") {
        remove_prototype_keys(parameters);
    }
    let input = typescript::type_of(&schema);
    let output = tool.json.get("outputSchema");

    problems.extend(names::foreign_character(
        tool,
        tool.name(),
        NAME_PUNCTUATION,
        Effect::Renamed,
    ));
    problems.extend(hidden_parameters(tool, &input));
    problems.extend(hidden_description(tool));
    problems.extend(opencode::output_schemas::failing_calls(tool));

    let signature = format!(
        "tools{}{}({}): Promise<{}>",
        typescript::member_access(&namespace),
        typescript::member_access(&name),
        match input.as_deref() {
            Ok("{}") => "",
            input => input.unwrap_or(UNKNOWN),
        },
        output
            .and_then(|output| typescript::type_of(output).ok())
            .as_deref()
            .unwrap_or(UNKNOWN)
    );
    // A search gives the whole description, of which the catalogue has only the start.
    let entry = Entry {
        start: signature,
        end: catalogue::remark(trim(tool.description())),
        ..Entry::default()
    };
    SentTool {
        text: Some(entry),
        ..SentTool::new(tool, format!("{namespace}.{name}"), schema)
    }
}

/// The SDK's parser copies the parameters at every depth, and cannot hold this key.
fn remove_prototype_keys(value: &mut Json) {
    if value.any(&|inner| inner.get("__proto__").is_some()) {
        value.take("__proto__");
        value
            .children_mut()
            .into_iter()
            .for_each(remove_prototype_keys);
    }
}

fn hidden_parameters(tool: &ListedTool, input: &Result<String, Failure>) -> Option<Problem> {
    let effect = Effect::TextLost;
    let union = match input.as_deref() {
        Ok(UNKNOWN) => keyword_at_root(tool, tool.schema(), &["anyOf", "oneOf", "allOf"], effect),
        Err(Failure::Unreadable) => None,
        _ => return None,
    };
    let message = "The client cannot write the input schema as a type, so it shows no parameters.";
    union.or_else(|| Some(tool.problem(ClientRule::InvalidSchema, effect, "/inputSchema", message)))
}

/// A tool that is not in the catalogue is found by a search, which gives its whole description.
pub const ONLY_WITH_ROOM: &str = "If OpenCode 2 has room to list the tool up front,";

/// Nearly every description is cut, so only one of which nothing is left counts as a problem.
fn hidden_description(tool: &ListedTool) -> Option<Problem> {
    let description = tool.description();
    let message = format!(
        "{ONLY_WITH_ROOM} it shows the first line of the description, which is empty. Remove the line break at its start."
    );
    (catalogue::summary(description).is_empty() && !trim(description).is_empty()).then(|| {
        tool.problem(
            ClientRule::TextCut,
            Effect::TextLost,
            "/description",
            message,
        )
    })
}

/// For a script that returns the answer as it is. JSON is then indented, which counts towards the
/// cut, but not towards the size that we report.
fn cuts_answer(texts: &[&str], tool: &Json) -> bool {
    let text = texts.join("\n");
    let printed = match text.starts_with(['{', '[']).then(|| Json::parse(&text)) {
        Some(Ok(value)) => value.indented(0),
        _ => text,
    };
    opencode::cuts_answer(&[&printed], tool)
}

/// As JavaScript has it.
fn is_space(character: char) -> bool {
    character == '\u{feff}' || character.is_whitespace() && character != '\u{85}'
}

fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}
