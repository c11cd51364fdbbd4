//! The view in which budgets and changes are counted.

use serde::{Deserialize, Serialize};

use super::{Client, Counter, Listing};
use crate::json::{Json, canonical_array};
use crate::list::capture::Capture;
use crate::secrets::Verbatim;
use crate::tokens::{Counted, claude, count_tokens, views};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Verbatim", into = "Verbatim")]
pub enum Basis {
    /// A stored file that names no basis has this one. The setting's default is `Model`.
    #[default]
    Wire,
    Model,
    /// The `model` view, as Anthropic's API counts it.
    Claude,
    /// One whose requests we can count.
    Client(Client),
}

/// Counts the tools of one server in one view. A client puts the server's name before each tool's.
///
/// In a client's view, the tools are counted as if all of them had arrived, so that losing the
/// server or a page is never a saving.
#[derive(Clone, Copy)]
pub struct Meter<'a> {
    pub basis: Basis,
    server: &'a str,
}

impl Basis {
    pub fn all() -> impl Iterator<Item = Self> {
        let of_clients = Client::counted().map(Self::Client);
        [Self::Wire, Self::Model, Self::Claude]
            .into_iter()
            .chain(of_clients)
    }

    pub fn client(self) -> Option<Client> {
        match self {
            Self::Wire | Self::Model | Self::Claude => None,
            Self::Client(client) => Some(client),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Wire => "wire",
            Self::Model => "model",
            Self::Claude => "claude",
            Self::Client(client) => client.id(),
        }
    }

    /// What is counted more than once when these servers' totals are added up.
    pub fn overlap(self, totals: impl IntoIterator<Item = i64>) -> i64 {
        if self == Self::Claude {
            claude::repeated_frames(totals)
        } else {
            0
        }
    }

    pub fn for_server(self, server: &str) -> Meter<'_> {
        Meter {
            basis: self,
            server,
        }
    }
}

impl From<Basis> for Verbatim {
    fn from(basis: Basis) -> Self {
        basis.name().into()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("this release has no basis named `{0}`")]
pub struct UnknownBasis(String);

impl TryFrom<Verbatim> for Basis {
    type Error = UnknownBasis;

    fn try_from(name: Verbatim) -> Result<Self, UnknownBasis> {
        let known = Self::all().find(|basis| basis.name() == &*name);
        known.ok_or_else(|| UnknownBasis(name.to_string()))
    }
}

impl Meter<'_> {
    /// The tools together, without the instructions.
    pub fn total(self, list: &Counted) -> i64 {
        match self.basis {
            Basis::Wire => list.wire,
            Basis::Model => list.model(),
            Basis::Claude => list.claude(),
            Basis::Client(_) => self.count_together(list.capture.tools()),
        }
    }

    fn count_together(self, tools: &[Json]) -> i64 {
        let client = match self.basis {
            Basis::Wire => return count_tokens(&canonical_array(tools)),
            Basis::Model => return count_tokens(&views::model(tools)),
            Basis::Claude => return claude::count_tools(tools),
            Basis::Client(client) => client,
        };
        let listing = Listing::from_tools(self.server, tools);
        let mut view = client.view(&listing);
        view.problems.clear();
        let figures = client.figures(&[(&listing, &view)], Counter::O200k);
        figures.unwrap_or_default().loaded
    }

    /// The tools and the instructions.
    pub fn whole(self, list: &Counted) -> i64 {
        self.total(list) + self.instructions(list).unwrap_or(0)
    }

    /// By how much the list would shrink if it had these tools. `None` if they are no valid list.
    pub fn saving(self, list: &Counted, edited: &[Json]) -> Option<i64> {
        if edited == list.capture.tools() {
            return Some(0);
        }
        let edited = Capture::new(edited.to_vec(), None).ok()?;
        Some(self.total(list) - self.count_together(edited.tools()))
    }

    /// `None` if the list's source does not say whether there are any.
    pub fn instructions(self, list: &Counted) -> Option<i64> {
        list.capture.instructions().map(|text| self.text(text))
    }

    pub fn text(self, text: &str) -> i64 {
        if self.basis == Basis::Claude {
            claude::count_text(text)
        } else {
            count_tokens(text)
        }
    }

    /// Each tool, in the list's order.
    pub fn each_tool(self, list: &Counted) -> Vec<i64> {
        if self.basis == Basis::Wire {
            return list.tools.iter().map(|tool| tool.wire).collect();
        }
        self.sizes(list.capture.tools())
    }

    /// One tool, as if it were the only one.
    pub fn tool(self, tool: &Json) -> i64 {
        self.sizes(std::slice::from_ref(tool))[0]
    }

    /// A tool that is not sent counts as nothing.
    pub fn sizes(self, tools: &[Json]) -> Vec<i64> {
        let size = |value: &Json| count_tokens(&value.canonical());
        let in_model_view = |count: &dyn Fn(&Json) -> i64| {
            let sent = tools.iter().map(views::model_tool);
            sent.map(|tool| tool.as_ref().map_or(0, count)).collect()
        };
        let client = match self.basis {
            Basis::Wire => return tools.iter().map(size).collect(),
            Basis::Model => return in_model_view(&size),
            Basis::Claude => return in_model_view(&claude::count_tool),
            Basis::Client(client) => client,
        };
        let listing = Listing::from_tools(self.server, tools);
        let mut sizes = vec![0; tools.len()];
        for tool in &client.view(&listing).tools {
            let text = match &tool.text {
                Some(entry) => entry.to_string(),
                None => client
                    .definition(tool)
                    .map(|sent| sent.as_written())
                    .unwrap_or_default(),
            };
            sizes[tool.listed.index] = count_tokens(&text) + tool.placeholder_correction;
        }
        sizes
    }
}
