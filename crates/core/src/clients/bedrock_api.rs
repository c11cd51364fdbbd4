//! What the Converse API of Amazon Bedrock refuses. One such tool fails the whole request.

use super::answers::AnswerRules;
use super::{ClientRule, ClientSpec, Effect, Evidence, Listing, View, names};

pub const SPEC: ClientSpec = ClientSpec {
    id: "bedrock-api",
    title: "Bedrock's API",
    version: "2026-12-30",
    evidence: Evidence::Reported,
    view,
    text: None,
    answers: AnswerRules::UNCUT,
};

const LONGEST_NAME: usize = 64;

fn view<'a>(listing: &'a Listing<'a>) -> View<'a> {
    let mut view = View::unchanged(listing);
    view.problems = names::refusals(&view.tools, "_-", LONGEST_NAME);
    for tool in listing
        .tools
        .iter()
        .filter(|tool| tool.json.text("description") == Some(""))
    {
        let message = "The description is the empty string.";
        view.problems.push(tool.problem(
            ClientRule::EmptyDescription,
            Effect::RequestFails,
            "/description",
            message,
        ));
    }
    view
}
