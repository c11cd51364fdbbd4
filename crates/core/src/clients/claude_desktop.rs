//! Claude Desktop and claude.ai. We cannot run them, so their rules rest on users' reports.

use super::answers::AnswerRules;
use super::listing::ListedTool;
use super::{ClientRule, ClientSpec, Effect, Evidence, Listing, Problem, View, names};

pub const SPEC: ClientSpec = ClientSpec {
    id: "claude-desktop",
    title: "Claude Desktop",
    version: "2026-12-30",
    evidence: Evidence::Reported,
    view,
    text: None,
    answers: AnswerRules::UNCUT,
};

const LONGEST_NAME: usize = 64;

fn view<'a>(listing: &'a Listing<'a>) -> View<'a> {
    let mut view = View::unchanged(listing);
    for tool in listing.tools.iter().filter(|tool| !tool.is_app_only()) {
        let name = tool.name();
        view.problems.extend(names::foreign_character(
            tool,
            name,
            "_-",
            Effect::ServerLost,
        ));
        view.problems.extend(names::too_long(
            tool,
            name,
            LONGEST_NAME,
            Effect::ServerLost,
        ));
        view.problems.extend(output_dialect(tool));
    }
    view
}

fn output_dialect(tool: &ListedTool) -> Option<Problem> {
    let within = "/outputSchema/$schema";
    let dialect = tool.json.at(within)?.as_str()?;
    let message = "The output schema declares draft-07, which users reported as refused in August and September 2026.";
    dialect.contains("/draft-07/").then(|| {
        tool.problem(
            ClientRule::OutputDialect,
            Effect::CallsFail,
            within,
            message,
        )
    })
}
