//! What a client is given: a server's tools, under the name that the user gave the server.

use std::cell::OnceCell;

use super::meta_schema::{self, Flaw};
use super::tool_shape::{self, Misfit};
use super::{ClientRule, Effect, Problem};
use crate::json::Json;
use crate::list::capture::{Capture, description, is_app_only, tool_name};
use crate::list::installation::Installation;
use crate::list::observation::{Delivery, Observation};

pub struct Listing<'a> {
    pub server: &'a str,
    pub(super) tools: Vec<ListedTool<'a>>,
    /// Empty if there are none, or if the source does not say.
    pub(super) instructions: &'a str,
    pub delivery: Delivery,
    pub installation: Installation,
}

pub struct ListedTool<'a> {
    /// Its position in the list.
    pub index: usize,
    pub json: &'a Json,
    /// Several clients ask for this, and it is the slowest check.
    is_flawed: OnceCell<bool>,
    misfits: OnceCell<Vec<Misfit>>,
}

impl<'a> Listing<'a> {
    pub fn new(server: &'a str, capture: &'a Capture, delivery: Delivery) -> Self {
        let instructions = capture.instructions().unwrap_or_default();
        Self {
            instructions,
            delivery,
            ..Self::from_tools(server, capture.tools())
        }
    }

    pub fn observed(server: &'a str, Observation { counted, facts }: &'a Observation) -> Self {
        Self {
            installation: facts.installation.clone(),
            ..Self::new(server, &counted.capture, facts.delivery)
        }
    }

    pub fn with_instructions(self, instructions: &'a str) -> Self {
        Self {
            instructions,
            ..self
        }
    }

    /// The same server with other tools.
    pub fn with_tools<'b>(&'b self, tools: &'b [Json]) -> Listing<'b> {
        Listing {
            instructions: self.instructions,
            delivery: self.delivery,
            installation: self.installation.clone(),
            ..Listing::from_tools(self.server, tools)
        }
    }

    pub fn is_the_same_as(&self, other: &Listing) -> bool {
        // Equal values may still have their keys in another order, or their numbers in another spelling.
        let texts = |listing: &Listing| Vec::from_iter(listing.tools().map(Json::as_written));
        self.instructions == other.instructions
            && self.delivery == other.delivery
            && texts(self) == texts(other)
    }

    pub fn tools(&self) -> impl Iterator<Item = &'a Json> {
        self.tools.iter().map(|tool| tool.json)
    }

    pub fn instructions(&self) -> &'a str {
        self.instructions
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.tools().map(tool_name)
    }

    /// Whether the name repeats only because a saved folder has several variants of one tool.
    pub(super) fn has_variants_of(&self, name: &str) -> bool {
        self.delivery.holds_variants && self.names().filter(|other| *other == name).count() > 1
    }

    /// The tools alone, as if they had come on one page.
    pub fn from_tools(server: &'a str, tools: &'a [Json]) -> Self {
        let listed = |(index, json)| ListedTool {
            index,
            json,
            is_flawed: OnceCell::new(),
            misfits: OnceCell::new(),
        };
        Self {
            server,
            tools: tools.iter().enumerate().map(listed).collect(),
            instructions: "",
            delivery: Delivery::default(),
            installation: Installation::default(),
        }
    }
}

impl ListedTool<'_> {
    pub fn name(&self) -> &str {
        tool_name(self.json)
    }

    pub fn description(&self) -> &str {
        description(self.json)
    }

    pub fn schema(&self) -> &Json {
        self.json.get("inputSchema").unwrap_or(&Json::Null)
    }

    pub(super) fn is_app_only(&self) -> bool {
        is_app_only(self.json)
    }

    /// Where the schema that a client made of this tool's is not valid 2020-12. The client may
    /// have removed or rewritten a flawed part, but it adds none.
    pub(super) fn flaw_left_in(&self, sent: &Json) -> Option<Flaw> {
        let is_flawed = self
            .is_flawed
            .get_or_init(|| meta_schema::flaw_in_2020_12(self.schema()).is_some());
        is_flawed.then(|| meta_schema::flaw_in_2020_12(sent))?
    }

    /// A problem for each field that does not have MCP's shape, of those that the client checks.
    pub(super) fn malformed_fields(
        &self,
        effect: Effect,
        is_checked: impl Fn(&Misfit) -> bool,
    ) -> Vec<Problem> {
        let misfits = self.misfits.get_or_init(|| tool_shape::misfits(self.json));
        let checked = misfits.iter().filter(|misfit| is_checked(misfit));
        checked.map(|misfit| misfit.problem(self, effect)).collect()
    }

    /// `within` is a pointer within the tool.
    pub(super) fn problem(
        &self,
        rule: ClientRule,
        effect: Effect,
        within: &str,
        message: impl Into<String>,
    ) -> Problem {
        let path = format!("/tools/{}{within}", self.index);
        Problem {
            tool: Some(self.name().to_owned()),
            tool_index: Some(self.index),
            ..Problem::new(rule, effect, &path, message)
        }
    }
}

impl Flaw {
    pub fn problem(&self, tool: &ListedTool, effect: Effect) -> Problem {
        tool.problem(
            ClientRule::InvalidSchema,
            effect,
            &format!("/inputSchema{}", self.path),
            &self.message,
        )
    }
}

impl Misfit {
    pub fn problem(&self, tool: &ListedTool, effect: Effect) -> Problem {
        tool.problem(ClientRule::MalformedTool, effect, &self.path, &self.message)
    }
}
