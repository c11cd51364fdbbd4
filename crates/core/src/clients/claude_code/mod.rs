//! Claude Code. By default it sends only the tools' names, and loads a definition when the model
//! searches for it.

mod search;
mod text;
mod unions;

use std::collections::HashMap;

pub use text::describe_excess;
pub use unions::flatten;

use super::answers::{self, AnswerRules, Structured};
use super::anthropic_api::{self, LONGEST_NAME, NAME_PUNCTUATION};
use super::listing::ListedTool;
use super::names::{self, Winner};
use super::view::known_keys_first;
use super::{
    ClientRule, ClientSpec, Counter, Counting, Effect, Evidence, Figures, Listing, Problem,
    RequestText, SentTool, View, typescript_sdk,
};
use crate::json::Json;
use crate::list::capture::{self, within_tool};
use crate::list::observation::Delivery;
use crate::tokens::count_tokens;

pub const SPEC: ClientSpec = ClientSpec {
    id: "claude-code",
    title: "Claude Code",
    version: "2.1.358",
    evidence: Evidence::Captured,
    view,
    text: Some(RequestText {
        definition,
        figures: Counting::Apart(figures),
        search: Some(&search::RULES),
    }),
    answers: AnswerRules {
        structured: Structured::Always,
        link: link_text,
        truncates: cuts_answer,
    },
};

/// Opens the message of a loss that does not happen with the default settings.
pub const ONLY_WITHOUT_SEARCH: &str = "Only if a user turns tool search off,";

/// It tells the model which tools it dropped for their schemas: one paragraph, and a line for each.
const DROP_NOTICE_TOKENS: i64 = 79;
/// The typical size of one line of that notice, without the tool's name, the server's name and the
/// schema path.
const KEY_LINE_TOKENS: i64 = 29;
const SCHEMA_LINE_TOKENS: i64 = 15;

fn view<'a>(listing: &'a Listing<'a>) -> View<'a> {
    let prefix = prefix(listing.server);
    let mut tools = Vec::new();
    let mut problems = Vec::new();
    if listing.delivery.lacks_tools_capability && !listing.tools.is_empty() {
        problems.push(typescript_sdk::no_tools_capability());
    }
    for tool in listing.tools.iter().filter(|tool| !is_hidden(tool)) {
        match sent_tool(&prefix, tool, listing.delivery) {
            Ok((sent, losses)) => {
                tools.push(sent);
                problems.extend(losses);
            }
            Err(reasons) => problems.extend(reasons),
        }
    }
    let mut tools = names::one_of_each_name(tools, Winner::First, &mut problems);
    names::sort_as_javascript(&mut tools);
    problems.extend(anthropic_api::refusals(&tools));
    if let Some(cut) = text::cut(listing.instructions, 0) {
        let problem = Problem::new(
            ClientRule::TextCut,
            Effect::TextLost,
            "/instructions",
            cut.sentence(),
        );
        problems.push(problem.with_extent(cut.lost));
    }
    View { tools, problems }
}

/// Unlike Codex, it also hides a tool whose `visibility` is no list.
fn is_hidden(tool: &ListedTool) -> bool {
    let visibility = tool.json.at("/_meta/ui/visibility");
    tool.is_app_only()
        || visibility.is_some_and(|readers| !matches!(readers, Json::Null | Json::Array(_)))
}

/// What stands before the name of each of the server's tools.
fn prefix(server: &str) -> String {
    format!(
        "mcp__{}__",
        names::replace_disallowed_characters(server, NAME_PUNCTUATION)
    )
}

/// The tool with what it loses, or the reasons why it is dropped.
fn sent_tool<'a>(
    prefix: &str,
    tool: &'a ListedTool<'a>,
    delivery: Delivery,
) -> Result<(SentTool<'a>, Vec<Problem>), Vec<Problem>> {
    let own_name = text::normalized(tool.name());
    let name =
        prefix.to_owned() + &names::replace_disallowed_characters(&own_name, NAME_PUNCTUATION);
    let mut losses = Vec::from_iter(names::foreign_character(
        tool,
        tool.name(),
        NAME_PUNCTUATION,
        Effect::Renamed,
    ));
    let mut members = known_keys_first(tool.schema());
    if delivery.refuses_initialize {
        // For the newest MCP revision, the client's parser puts `$schema` and `type` first, and
        // leaves `properties` and `required` in their listed order.
        let listed = tool.schema().as_object();
        members.sort_by_key(|key, _| {
            (
                key.as_str() != "$schema",
                key.as_str() != "type",
                listed.and_then(|listed| listed.get_index_of(key)),
            )
        });
    }
    members.retain(|_, value| *value != Json::Null);
    let mut schema = Json::from(members);
    text::normalize_strings(&mut schema);
    losses.extend(text::changed_values(tool));
    let flattened = flatten(&schema);
    if let Some(flattened) = &flattened {
        schema = flattened.schema.clone();
        losses.extend(flattened.losses(tool));
    }

    let reasons = reasons_to_drop(tool, &name, &schema, delivery);
    if !reasons.is_empty() {
        return Err(reasons);
    }
    let mut sent = SentTool::new(tool, name, schema);
    let note = flattened.map(|flattened| flattened.note);
    if let Some((cut, lost)) = text::describe(&mut sent, note) {
        let message = if is_always_loaded(&sent) {
            cut
        } else if lost <= text::LONGEST_AFTER_A_SEARCH - text::LONGEST_TEXT {
            format!("{ONLY_WITHOUT_SEARCH} {cut}")
        } else {
            format!("With tool search off, {cut} With it on, it keeps the first 16,384 characters.")
        };
        losses.push(
            tool.problem(
                ClientRule::TextCut,
                Effect::TextLost,
                "/description",
                message,
            )
            .with_extent(lost),
        );
    }
    Ok((sent, losses))
}

fn reasons_to_drop(
    tool: &ListedTool,
    name: &str,
    schema: &Json,
    delivery: Delivery,
) -> Vec<Problem> {
    let mut reasons = tool.malformed_fields(Effect::ToolDropped, |misfit| {
        // The newest revision has no `execution`.
        let is_unknown = delivery.refuses_initialize && misfit.is_within("/execution");
        !misfit.is_null && !misfit.is_within("/outputSchema/") && !is_unknown
    });
    reasons.extend(anthropic_api::wrong_root_type(
        tool,
        tool.schema(),
        Effect::ToolDropped,
    ));
    reasons.extend(names::too_long(
        tool,
        name,
        LONGEST_NAME,
        Effect::ToolDropped,
    ));
    reasons.extend(anthropic_api::wrong_keys(tool, schema, Effect::ToolDropped));
    if unions::is_checked(schema) && reasons.is_empty() {
        reasons.extend(
            tool.flaw_left_in(schema)
                .map(|flaw| flaw.problem(tool, Effect::ToolDropped)),
        );
    }
    reasons
}

fn definition(tool: &SentTool) -> Json {
    tool.definition("input_schema")
}

fn is_always_loaded(tool: &SentTool) -> bool {
    capture::is_always_loaded(tool.listed.json)
}

fn figures(listing: &Listing, view: &View, counter: Counter) -> Figures {
    let notices = notice_tokens(listing, view, counter);
    Figures {
        up_front: tool_tokens_up_front(listing, view, counter) + notices,
        loaded: counter.count_definitions(&view.tools, definition) + notices,
    }
}

pub fn up_front_tokens(listing: &Listing, view: &View, counter: Counter) -> i64 {
    tool_tokens_up_front(listing, view, counter) + notice_tokens(listing, view, counter)
}

fn tool_tokens_up_front(listing: &Listing, view: &View, counter: Counter) -> i64 {
    let (always_loaded, deferred): (Vec<_>, Vec<_>) = view
        .tools
        .iter()
        .partition(|tool| listing.installation.is_always_loaded || is_always_loaded(tool));
    let names: String = deferred
        .iter()
        .map(|tool| format!("{}\n", tool.name))
        .collect();
    counter.count(names.trim_end()) + counter.count_definitions(always_loaded, definition)
}

fn notice_tokens(listing: &Listing, view: &View, counter: Counter) -> i64 {
    instruction_tokens(listing, counter) + drop_notice_tokens(listing, view)
}

fn instruction_tokens(listing: &Listing, counter: Counter) -> i64 {
    if listing.instructions.is_empty() {
        return 0;
    }
    let under_heading = |text: &str| counter.count(&format!("## {}\n{text}", listing.server));
    match text::cut(listing.instructions, 0) {
        Some(cut) => under_heading(cut.kept) + text::CUT_MARK.tokens,
        None => under_heading(listing.instructions),
    }
}

fn drop_notice_tokens(listing: &Listing, view: &View) -> i64 {
    let mut lines = HashMap::new();
    for problem in view
        .problems
        .iter()
        .filter(|problem| problem.effect == Effect::ToolDropped)
    {
        let place = within_tool(&problem.path).trim_start_matches("/inputSchema");
        let reason = match problem.rule {
            ClientRule::PropertyKey => {
                KEY_LINE_TOKENS + count_tokens(place.trim_start_matches("/properties/"))
            }
            ClientRule::InvalidSchema => SCHEMA_LINE_TOKENS + count_tokens(place),
            _ => continue,
        };
        let name = problem.tool.as_deref().unwrap_or_default();
        lines
            .entry(name)
            .or_insert(reason + count_tokens(name) + count_tokens(listing.server));
    }
    if lines.is_empty() {
        0
    } else {
        DROP_NOTICE_TOKENS + lines.into_values().sum::<i64>()
    }
}

fn link_text(link: &Json) -> Option<String> {
    let named = format!(
        "[Resource link: {}] {}",
        link.text("name")?,
        link.text("uri")?
    );
    Some(match link.text("description") {
        Some(description) => format!("{named} ({description})"),
        None => named,
    })
}

/// A tool can set its own limit.
fn cuts_answer(texts: &[&str], tool: &Json) -> bool {
    let own_limit = tool
        .get("_meta")
        .and_then(|meta| meta.get("anthropic/maxResultSizeChars"))
        .and_then(Json::as_integer);
    answers::characters(texts) as i64 > own_limit.unwrap_or(50_000)
}
