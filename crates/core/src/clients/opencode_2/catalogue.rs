//! The catalogue in the system prompt, in which all servers share one budget.

use std::collections::VecDeque;

use itertools::Itertools;

use super::{namespace, trim};
use crate::clients::view::utf16_length;
use crate::clients::{Counter, Figures, Listing, SentTool, View};

/// In the units of `cost`.
const BUDGET: usize = 2000;
/// OpenCode's own tools take their turns like a server of this name.
const OWN_NAMESPACE: &str = "opencode";
/// Their heading, and the four that are always shown.
const OWN_FIXED_COST: usize = 44 + 292;
const OWN_OTHER_COSTS: [usize; 4] = [94, 140, 152, 496];
/// Of a description's first line, in UTF-16 units.
const LONGEST_SUMMARY: usize = 120;
/// What comes with the first tool that is left out: a paragraph on searching, and that function's signature.
const SEARCH_TOKENS: i64 = 177;
/// The sentence before a server's instructions, without the one word that stands for it below.
const INSTRUCTIONS_LEAD_TOKENS: i64 = 9;

/// OpenCode's own entries are not counted, nor is it a saving when a server pushes one out.
pub fn figures(servers: &[(&Listing, &View)], counter: Counter) -> Figures {
    let servers = Vec::from_iter(servers.iter().filter(|(_, view)| !view.tools.is_empty()));
    let mut groups = Vec::from_iter(servers.iter().map(|(listing, view)| {
        let costs = view.tools.iter().map(|tool| cost(&line(tool)));
        Group::new(namespace(listing), costs)
    }));
    let heading_cost = |group: &Group| cost(&heading(&group.namespace, group.waiting.len(), 0));
    let taken = OWN_FIXED_COST + groups.iter().map(heading_cost).sum::<usize>();
    groups.push(Group::new(OWN_NAMESPACE.to_owned(), OWN_OTHER_COSTS));
    take_turns(&mut groups, BUDGET.saturating_sub(taken));

    let is_partial = groups.iter().any(|group| !group.waiting.is_empty());
    let search = if is_partial { SEARCH_TOKENS } else { 0 };
    let mut figures = Figures {
        up_front: search,
        loaded: search,
    };
    for ((listing, view), group) in servers.into_iter().zip(&groups) {
        let heading = heading(&group.namespace, view.tools.len(), group.shown.len());
        let instructions = instructions_tokens(listing, counter);
        let shown = group
            .shown
            .iter()
            .sorted()
            .map(|&index| line(&view.tools[index]));
        let entries = view.tools.iter().flat_map(|tool| &tool.text);
        let all = entries.map(|entry| format!("\n  - {entry}")).join("");
        let shown = shown.map(|line| format!("\n{line}")).join("");
        figures.up_front += instructions + counter.count(&format!("{heading}{shown}"));
        figures.loaded += instructions + counter.count(&format!("{heading}{all}"));
    }
    figures
}

/// The tools of one namespace, by their positions.
struct Group {
    namespace: String,
    /// Each with its cost, the cheapest first.
    waiting: VecDeque<(usize, usize)>,
    shown: Vec<usize>,
}

impl Group {
    fn new(namespace: String, costs: impl IntoIterator<Item = usize>) -> Self {
        Self {
            namespace,
            waiting: costs.into_iter().zip(0..).sorted().collect(),
            shown: Vec::new(),
        }
    }
}

/// Each group in turn shows its cheapest tool, and drops out once that does not fit.
fn take_turns(groups: &mut [Group], mut budget: usize) {
    let mut turns = Vec::from_iter(groups);
    turns.sort_by(|one, other| one.namespace.cmp(&other.namespace));
    while !turns.is_empty() {
        turns.retain_mut(|group| match group.waiting.front() {
            Some(&(cost, index)) if cost <= budget => {
                budget -= cost;
                group.waiting.pop_front();
                group.shown.push(index);
                true
            }
            _ => false,
        });
    }
}

/// Its estimate of tokens: a quarter of the length, rounded.
fn cost(line: &str) -> usize {
    (utf16_length(line) + 2) / 4
}

fn heading(namespace: &str, count: usize, shown: usize) -> String {
    let tools = if count == 1 { "tool" } else { "tools" };
    match shown {
        0 => format!("- {namespace} ({count} {tools}, none shown)"),
        _ if shown == count => format!("- {namespace} ({count} {tools})"),
        _ => format!("- {namespace} ({count} {tools}, {shown} shown)"),
    }
}

fn line(tool: &SentTool) -> String {
    let signature = tool.text.as_ref().map_or("", |entry| &entry.start);
    format!("  - {signature}{}", remark(&summary(&tool.description)))
}

pub fn remark(text: &str) -> String {
    match text {
        "" => String::new(),
        _ => format!(" // {text}"),
    }
}

pub fn summary(description: &str) -> String {
    let first_line = trim(description.split('\n').next().unwrap_or_default());
    if utf16_length(first_line) <= LONGEST_SUMMARY {
        return first_line.to_owned();
    }
    let kept = Vec::from_iter(first_line.encode_utf16().take(LONGEST_SUMMARY - 3));
    String::from_utf16_lossy(&kept) + "..."
}

fn instructions_tokens(listing: &Listing, counter: Counter) -> i64 {
    let indented = trim(listing.instructions).replace('\n', "\n    ");
    if indented.is_empty() {
        return 0;
    }
    let (server, namespace) = (listing.server, namespace(listing));
    let lead = format!("See `tools[\"{namespace}\"]`.");
    let block = format!("  <server name=\"{server}\">\n    {lead}\n    {indented}\n  </server>");
    INSTRUCTIONS_LEAD_TOKENS + counter.count(&block)
}
