//! `profile --passages`: the passages of all descriptions, the costliest first, each with what needs it.

use itertools::Itertools;
use mcp_cost_core::list::place::Place;
use mcp_cost_core::list::saved::FORMAT_VERSION;
use mcp_cost_core::render::document::{Block, list, omission, paragraph};
use mcp_cost_core::report::locations;
use mcp_cost_core::rules::cuts::{self, UNNEEDED_PASSAGE};
use mcp_cost_core::source_lines::Location;
use mcp_cost_core::tasks::TaskReview;
use mcp_cost_core::text::phrases::{plural, quoted, series, shorten};
use serde::Serialize;

use crate::run::Measured;
use crate::run::exit::Error;

const QUOTED_CHARACTERS: usize = 90;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RankedPassages {
    format_version: i64,
    passages: Vec<Passage>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Passage {
    tool: String,
    path: String,
    source: Option<Location>,
    text: String,
    tokens: i64,
    describes_a_parameter: bool,
    steers: bool,
    /// The requests of the tasks that would be lost without it. `None` if that was not tried.
    needed_by: Option<Vec<String>>,
}

impl RankedPassages {
    pub fn new(measured: &Measured, tasks: Option<&TaskReview>) -> Result<Self, Error> {
        let secrets = &measured.server.secrets;
        let meter = measured
            .server
            .settings
            .limits
            .basis
            .for_server(&measured.name);
        let ask = |task: &usize| tasks.map(|tasks| secrets.scrub(&tasks.tasks[*task].ask));
        let published = |passage: cuts::Passage| Passage {
            tool: secrets.scrub(passage.tool),
            path: secrets.scrub(&passage.path),
            source: measured.sources().locate(passage.tool, &passage.path),
            text: secrets.scrub(passage.text),
            tokens: meter.text(passage.text),
            describes_a_parameter: passage.describes_a_parameter,
            steers: passage.steers,
            needed_by: passage
                .needed_by
                .map(|tasks| tasks.iter().filter_map(ask).collect()),
        };
        let tools = measured.observation()?.counted.capture.tools();
        let mut passages = cuts::find_passages(tools, tasks)
            .into_iter()
            .map(published)
            .collect_vec();
        passages.sort_by_key(|passage| -passage.tokens);
        Ok(Self {
            format_version: FORMAT_VERSION,
            passages,
        })
    }

    /// With at most `rows` of each group.
    pub fn document(&self, rows: usize) -> Vec<Block> {
        let characters = if rows == usize::MAX {
            usize::MAX
        } else {
            QUOTED_CHARACTERS
        };
        let by_need = self
            .passages
            .iter()
            .into_group_map_by(|passage| passage.need());
        let mut blocks = vec![Block::Heading(
            "The passages of the descriptions, the costliest first".to_owned(),
            None,
        )];
        for (need, group) in by_need.into_iter().sorted_by_key(|(need, _)| *need) {
            let tokens: i64 = group.iter().map(|passage| passage.tokens).sum();
            blocks.push(Block::Subheading(
                format!(
                    "{}: {} in {}",
                    need.title(),
                    plural(tokens, "token"),
                    plural(group.len(), "passage")
                ),
                None,
            ));
            blocks.extend(list(
                group
                    .iter()
                    .take(rows)
                    .map(|passage| passage.line(characters)),
            ));
            blocks.extend(omission(group.len(), rows).map(|note| {
                paragraph(format!(
                    "{note} `--all` lists them all, and `--json` has their whole text."
                ))
            }));
            blocks.push(paragraph(need.advice()));
        }
        if self.passages.is_empty() {
            blocks.push(paragraph("There are none: each tool has one sentence at most, and no parameter has a description."));
        }
        blocks
    }
}

/// From the easiest to cut to the hardest.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Need {
    Nothing,
    Unknown,
    Steering,
    Task,
    Parameter,
}

impl Need {
    fn title(self) -> &'static str {
        match self {
            Self::Nothing => "Nothing needs these",
            Self::Unknown => "Unchecked, because no task names their tool",
            Self::Steering => "These steer the model",
            Self::Task => "A task needs these",
            Self::Parameter => "These describe a parameter",
        }
    }

    fn advice(self) -> String {
        match self {
            Self::Nothing => format!("Every task is still found without them. That is evidence, and `mcp-cost trial` is the proof, so read each one first. `--apply {UNNEEDED_PASSAGE} --slim FILE` writes the list without them. After you edit, `mcp-cost check --against main` shows what changed."),
            Self::Unknown => "They describe no parameter and do not steer the model. To see which can go, write a few requests for each tool, as in `- {ask: Will it rain?, tool: get_forecast}`, and give that file with `--tasks`.".to_owned(),
            Self::Steering => "They say what to do or not to do, or name another tool. Shorten them by hand, and keep the rule that each one states.".to_owned(),
            Self::Task => "A search finds the tool by their words, or they state a value to pass. Keep those words if you shorten them.".to_owned(),
            Self::Parameter => "Shorten them by hand, and keep the values and formats that they state.".to_owned(),
        }
    }
}

impl Passage {
    fn need(&self) -> Need {
        match self.needed_by.as_deref() {
            _ if self.describes_a_parameter => Need::Parameter,
            _ if self.steers => Need::Steering,
            None => Need::Unknown,
            Some([]) => Need::Nothing,
            Some(_) => Need::Task,
        }
    }

    fn line(&self, characters: usize) -> String {
        let parameter = Place::parse(&self.path).parameter;
        let within = if parameter.is_empty() {
            String::new()
        } else {
            format!("{} of ", quoted(&parameter))
        };
        let start = shorten(&self.text.split_whitespace().join(" "), characters);
        let mut line = format!(
            "{} in {within}{}{}: {}",
            plural(self.tokens, "token"),
            quoted(&self.tool),
            locations::at(self.source.as_ref()),
            quoted(&start)
        );
        if let Some(asks @ [_, ..]) = self.needed_by.as_deref() {
            line += &format!(
                " Needed for {}.",
                series(asks.iter().map(|ask| quoted(ask)), 2)
            );
        }
        line
    }
}
