//! OpenCode with Anthropic's provider, which sends every tool in each request.

pub mod output_schemas;

use super::answers::{self, AnswerRules, Structured};
use super::anthropic_api::{self, NAME_PUNCTUATION};
use super::listing::ListedTool;
use super::names::{self, Winner};
use super::view::known_keys_first;
use super::{
    ClientRule, ClientSpec, Counter, Counting, Effect, Evidence, Figures, Listing, Problem,
    RequestText, SentTool, View, typescript_sdk,
};
use crate::json::Json;

pub const SPEC: ClientSpec = ClientSpec {
    id: "opencode",
    title: "OpenCode",
    version: "1.19.5",
    evidence: Evidence::Captured,
    view,
    text: Some(RequestText {
        definition,
        figures: Counting::Apart(figures),
        search: None,
    }),
    answers: AnswerRules {
        structured: Structured::IfThereIsNoText,
        link: |_| None,
        truncates: cuts_answer,
    },
};

/// The tags around the instructions, without the server's name.
const INSTRUCTIONS_FRAME_TOKENS: i64 = 10;

fn view<'a>(listing: &'a Listing<'a>) -> View<'a> {
    let mut problems = typescript_sdk::losses(listing, &listing.tools);
    problems.extend(output_schemas::loss(listing));
    let tools = listing
        .tools
        .iter()
        .map(|tool| sent_tool(listing.server, tool, &mut problems))
        .collect();
    let mut tools = names::one_of_each_name(tools, Winner::Last, &mut problems);
    names::sort_as_javascript(&mut tools);
    let mut view = View { tools, problems };
    view.problems
        .extend(anthropic_api::refusals(view.sent_tools()));
    view
}

fn sent_tool<'a>(
    server: &str,
    tool: &'a ListedTool<'a>,
    problems: &mut Vec<Problem>,
) -> SentTool<'a> {
    let name = names::replace_disallowed_characters(
        &format!("{server}_{}", tool.name()),
        NAME_PUNCTUATION,
    );
    problems.extend(names::foreign_character(
        tool,
        tool.name(),
        NAME_PUNCTUATION,
        Effect::Renamed,
    ));
    if takes_only_free_form_arguments(tool.schema()) {
        let message =
            "The tool takes only arguments that it does not name, and the client forbids those.";
        problems.push(tool.problem(
            ClientRule::OpenRoot,
            Effect::TextLost,
            "/inputSchema/additionalProperties",
            message,
        ));
    }
    let mut schema = known_keys_first(tool.schema());
    schema
        .entry("properties".into())
        .or_insert_with(|| Json::object([]));
    schema.insert("additionalProperties".into(), Json::Bool(false));
    SentTool::new(tool, name, schema.into())
}

/// Generators write `true` or `{}` for tools without parameters, so only a real schema counts.
fn takes_only_free_form_arguments(schema: &Json) -> bool {
    schema.members("properties").next().is_none()
        && schema.members("additionalProperties").next().is_some()
}

fn definition(tool: &SentTool) -> Json {
    let mut definition = tool.definition("input_schema");
    if let Some(members) = definition.as_object_mut() {
        members.insert("eager_input_streaming".into(), Json::Bool(true));
    }
    definition
}

fn figures(listing: &Listing, view: &View, counter: Counter) -> Figures {
    let mut loaded = counter.count_definitions(&view.tools, definition);
    if !listing.instructions.is_empty() {
        let indented = format!(
            "    {}",
            listing.instructions.trim().replace('\n', "\n    ")
        );
        loaded +=
            INSTRUCTIONS_FRAME_TOKENS + counter.count(listing.server) + counter.count(&indented);
    }
    Figures {
        up_front: loaded,
        loaded,
    }
}

pub fn cuts_answer(texts: &[&str], _: &Json) -> bool {
    answers::bytes(texts) > 50 * 1024 || texts.iter().flat_map(|text| text.lines()).count() > 2000
}
