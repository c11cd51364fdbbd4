//! Gemini CLI, which sends every tool of the first page in each request.

use super::answers::{self, AnswerRules, Structured};
use super::gemini_api::{self, NAME_PUNCTUATION};
use super::listing::ListedTool;
use super::names::{self, Winner};
use super::view::{ClientText, known_keys_first};
use super::{
    ClientRule, ClientSpec, Counter, Counting, Effect, Evidence, Figures, Listing, Problem,
    RequestText, SentTool, View, typescript_sdk,
};
use crate::json::Json;
use crate::text::phrases::{plural, quoted, series};

pub const SPEC: ClientSpec = ClientSpec {
    id: "gemini-cli",
    title: "Gemini CLI",
    version: "0.72.0",
    evidence: Evidence::Captured,
    view,
    text: Some(RequestText {
        definition,
        figures: Counting::Apart(figures),
        search: None,
    }),
    answers: AnswerRules {
        structured: Structured::Never,
        link: link_text,
        truncates: cuts_answer,
    },
};

const LONGEST_NAME: usize = 63;
/// Of a longer name, this much is kept at each end.
const NAME_END_KEPT: usize = 30;
/// The parameter that it adds to every tool.
const ADDED_PARAMETER: &str = "wait_for_previous";
const ADDED_DESCRIPTION: ClientText = ClientText {
    placeholder: "Placeholder for the client's description.",
    words: "",
    tokens: 43,
    length: 204,
};
/// The lines around the instructions, without the server's name.
const INSTRUCTIONS_FRAME_TOKENS: i64 = 28;

fn view<'a>(listing: &'a Listing<'a>) -> View<'a> {
    let page_size = listing
        .delivery
        .first_page_size
        .unwrap_or(usize::MAX)
        .min(listing.tools.len());
    let (first_page, unread) = listing.tools.split_at(page_size);
    let mut problems = typescript_sdk::losses(listing, first_page);
    problems.extend(
        first_page
            .iter()
            .flat_map(typescript_sdk::losses_by_output_schema),
    );
    problems.extend(first_page.iter().flat_map(constructor_keys));
    problems.extend(unread_tools(unread));
    let (unnamed, named): (Vec<_>, Vec<_>) =
        first_page.iter().partition(|tool| tool.name().is_empty());
    problems.extend(unnamed.iter().map(|tool| {
        tool.problem(
            ClientRule::MalformedTool,
            Effect::ToolDropped,
            "/name",
            "The tool has no name.",
        )
    }));
    let tools = named
        .into_iter()
        .map(|tool| sent_tool(listing.server, tool, &mut problems))
        .collect();
    let tools = names::one_of_each_name(tools, Winner::Last, &mut problems);
    let mut view = View { tools, problems };
    view.problems
        .extend(gemini_api::refusals(listing, view.sent_tools()));
    view
}

/// The client's version of zod mistakes an object with a `constructor` key for a class instance.
fn constructor_keys(tool: &ListedTool) -> Vec<Problem> {
    let records = [
        "/inputSchema/properties",
        "/outputSchema/properties",
        "/_meta",
    ];
    let paths = records
        .into_iter()
        .map(|record| format!("{record}/constructor"));
    let message = "The client cannot read a list in which this has the name `constructor`.";
    paths
        .filter(|path| tool.json.at(path).is_some())
        .map(|path| {
            tool.problem(
                ClientRule::ReservedParameter,
                Effect::ServerLost,
                &path,
                message,
            )
        })
        .collect()
}

fn unread_tools(unread: &[ListedTool]) -> Option<Problem> {
    if unread.is_empty() {
        return None;
    }
    let names = series(unread.iter().map(|tool| quoted(tool.name())), 3);
    let message = format!(
        "The list has {} after its first page: {names}.",
        plural(unread.len(), "tool")
    );
    Some(
        Problem::new(
            ClientRule::SecondPage,
            Effect::ToolDropped,
            "/nextCursor",
            message,
        )
        .with_extent(unread.len()),
    )
}

fn sent_tool<'a>(
    server: &str,
    tool: &'a ListedTool<'a>,
    problems: &mut Vec<Problem>,
) -> SentTool<'a> {
    let joined = format!("{server}_{}", tool.name());
    let prefix = if joined.starts_with("mcp_") {
        ""
    } else {
        "mcp_"
    };
    let mut name =
        names::replace_disallowed_characters(&format!("{prefix}{joined}"), NAME_PUNCTUATION);
    problems.extend(names::foreign_character(
        tool,
        tool.name(),
        NAME_PUNCTUATION,
        Effect::Renamed,
    ));
    if let Some(problem) = names::too_long(tool, &name, LONGEST_NAME, Effect::Renamed) {
        problems.push(problem);
        name.replace_range(NAME_END_KEPT..name.len() - NAME_END_KEPT, "...");
    }

    let mut schema = known_keys_first(tool.schema());
    let properties = schema
        .entry("properties".into())
        .or_insert_with(|| Json::object([]));
    let added = Json::object([
        ("type", "boolean".into()),
        ("description", ADDED_DESCRIPTION.placeholder.into()),
    ]);
    let replaced = properties
        .as_object_mut()
        .and_then(|properties| properties.insert(ADDED_PARAMETER.into(), added));
    if replaced.is_some() {
        let within = format!("/inputSchema/properties/{ADDED_PARAMETER}");
        let message = "The client replaces this parameter by one of its own.";
        problems.push(tool.problem(
            ClientRule::ReservedParameter,
            Effect::TextLost,
            &within,
            message,
        ));
    }
    let mut schema = Json::from(schema);
    mark_nullable(&mut schema);
    SentTool {
        placeholder_correction: ADDED_DESCRIPTION.correction(),
        ..SentTool::new(tool, name, schema)
    }
}

/// The client does this to every object, even to one in a `default`.
fn mark_nullable(value: &mut Json) {
    let other_type = match value.items("type") {
        [null, other @ Json::String(_)] | [other @ Json::String(_), null]
            if null.as_str() == Some("null") =>
        {
            Some(other.clone())
        }
        _ => None,
    };
    if let (Some(other_type), Some(members)) = (other_type, value.as_object_mut()) {
        members.insert("type".into(), other_type);
        members.insert("nullable".into(), Json::Bool(true));
    }
    for child in value.children_mut() {
        mark_nullable(child);
    }
}

fn definition(tool: &SentTool) -> Json {
    tool.definition("parametersJsonSchema")
}

fn figures(listing: &Listing, view: &View, counter: Counter) -> Figures {
    let mut loaded = counter.count_definitions(&view.tools, definition);
    if !listing.instructions.is_empty() {
        loaded += INSTRUCTIONS_FRAME_TOKENS
            + counter.count(listing.server)
            + counter.count(listing.instructions);
    }
    Figures {
        up_front: loaded,
        loaded,
    }
}

fn link_text(link: &Json) -> Option<String> {
    let title = link.text("title").or(link.text("name"))?;
    Some(format!("Resource Link: {title} at {}", link.text("uri")?))
}

fn cuts_answer(texts: &[&str], _: &Json) -> bool {
    /// It puts this many characters around each block of text.
    const WRAPPER: usize = 41;
    if texts.len() == 1 {
        answers::characters(texts) + WRAPPER > 40_000
    } else {
        answers::bytes(texts) + WRAPPER * texts.len() > 64 * 1024
    }
}
