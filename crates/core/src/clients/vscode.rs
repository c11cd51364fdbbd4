//! VS Code with Copilot. Its rules are read in its source, so there is no text to count.

use super::answers::{self, AnswerRules, Structured};
use super::anthropic_api::keyword_at_root;
use super::names::{self, Winner};
use super::openai_api::array_without_items;
use super::{ClientSpec, Effect, Evidence, Listing, SentTool, View, meta_schema};
use crate::json::schema;
use crate::json::schema::DEFINITIONS;

pub const SPEC: ClientSpec = ClientSpec {
    id: "vscode",
    title: "VS Code",
    version: "0052d689",
    evidence: Evidence::Read,
    view,
    text: None,
    answers: AnswerRules {
        structured: Structured::IfThereIsNoText,
        link: answers::whole_link,
        truncates: |texts, _| answers::bytes(texts) > 8 * 1024,
    },
};

const NAME_PUNCTUATION: &str = "_-";
const LONGEST_SERVER_NAME: usize = 13;
const LONGEST_NAME: usize = 64;
/// These are deleted from the root, with any parameters in them.
const DELETED_AT_ROOT: [&str; 7] = ["anyOf", "oneOf", "allOf", "not", "if", "then", "else"];

fn view<'a>(listing: &'a Listing<'a>) -> View<'a> {
    let mut server =
        names::replace_disallowed_characters(&listing.server.to_lowercase(), NAME_PUNCTUATION);
    server.truncate(LONGEST_SERVER_NAME);
    let mut tools = Vec::new();
    let mut problems = Vec::new();
    for tool in listing.tools.iter().filter(|tool| !tool.is_app_only()) {
        if let Some(flaw) = meta_schema::flaw_in_draft_7(tool.schema()) {
            problems.push(flaw.problem(tool, Effect::ToolDropped));
            continue;
        }
        let mut name = format!(
            "mcp_{server}_{}",
            names::replace_disallowed_characters(tool.name(), NAME_PUNCTUATION)
        );
        problems.extend(names::foreign_character(
            tool,
            tool.name(),
            NAME_PUNCTUATION,
            Effect::Renamed,
        ));
        problems.extend(names::too_long(tool, &name, LONGEST_NAME, Effect::Renamed));
        name.truncate(LONGEST_NAME);
        problems.extend(keyword_at_root(
            tool,
            tool.schema(),
            &DELETED_AT_ROOT,
            Effect::TextLost,
        ));
        for node in schema::walk_where(tool.schema(), super::openai_api::lacks_items) {
            let is_inspected = !node
                .route
                .iter()
                .any(|keyword| DEFINITIONS.contains(keyword));
            if is_inspected && node.schema.text("type") == Some("array") {
                problems.push(array_without_items(tool, &node));
            }
        }
        tools.push(SentTool::new(tool, name, tool.schema().clone()));
    }
    let tools = names::one_of_each_name(tools, Winner::First, &mut problems);
    View { tools, problems }
}
