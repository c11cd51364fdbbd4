//! The figures under the heading, and the others, which are folded.

use super::{clients, cost, heading, side_lists};
use crate::clients::Basis;
use crate::diff::Change;
use crate::formats::changes::Movement;
use crate::formats::report::{BaselineRef, ServerReport};
use crate::formats::sizes::ProviderCount;
use crate::render::document::{Block, Span, paragraph};
use crate::text::phrases::{capitalised, plural, quoted, thousands};

/// The tools and the instructions together. A percentage is always worked out from these two.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub before: Option<i64>,
    pub after: i64,
}

impl Sizes {
    /// Instructions that only one side records are left out of both figures.
    fn new(
        tools: Option<i64>,
        today: i64,
        delta: Option<i64>,
        instructions: Option<Movement>,
    ) -> Self {
        match tools.zip(delta) {
            Some((tools, delta)) => {
                let before =
                    tools.saturating_add(instructions.and_then(|moved| moved.before).unwrap_or(0));
                Self {
                    before: Some(before),
                    after: before.saturating_add(delta),
                }
            }
            None => Self {
                before: None,
                after: today.saturating_add(instructions.map_or(0, |moved| moved.after)),
            },
        }
    }

    pub fn in_the_basis(server: &ServerReport) -> Option<Self> {
        Some(Self::new(
            server.baseline_tokens,
            server.total_tokens?,
            server.delta,
            server.instructions,
        ))
    }

    fn in_claude(server: &ServerReport) -> Option<Self> {
        let (tools, instructions) = (server.claude?, server.claude_instructions);
        let in_instructions = instructions.and_then(|moved| moved.delta).unwrap_or(0);
        let delta = tools
            .delta
            .map(|delta| delta.saturating_add(in_instructions));
        Some(Self::new(tools.before, tools.after, delta, instructions))
    }

    pub fn delta(self) -> Option<i64> {
        Some(self.after.saturating_sub(self.before?))
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            before: self
                .before
                .zip(other.before)
                .map(|(one, other)| one.saturating_add(other)),
            after: self.after.saturating_add(other.after),
        }
    }

    /// "4,423 → ", if it moved.
    fn arrow(self) -> String {
        let before = self.before.filter(|before| *before != self.after);
        before.map_or(String::new(), |before| format!("{} → ", thousands(before)))
    }
}

impl std::fmt::Display for Sizes {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}{}", self.arrow(), thousands(self.after))
    }
}

/// Follows a number of tokens, to say what they are.
pub fn in_view(basis: Basis) -> String {
    match basis {
        Basis::Wire => "in all that the server lists".to_owned(),
        Basis::Model => "that a model is sent".to_owned(),
        Basis::Claude => "as Claude counts them".to_owned(),
        Basis::Client(client) => format!("that {} sends with every tool loaded", client.title()),
    }
}

/// The first two of the three figures, in the same words for a comment, a profile and a stack.
/// `aside` stands after the word "tokens".
pub fn sentence(basis: Basis, sizes: Sizes, in_claude: Option<Sizes>, aside: &str) -> Vec<Span> {
    let noun = if sizes.after == 1 { "token" } else { "tokens" };
    let in_claude = match (basis, in_claude) {
        (Basis::Claude, _) | (_, None) => String::new(),
        (Basis::Model, Some(sizes)) => format!(", or {sizes} as Claude counts them"),
        (_, Some(sizes)) => format!(". Claude counts {sizes} for what a model is sent"),
    };
    vec![
        Span::Plain(sizes.arrow()),
        Span::Strong(thousands(sizes.after)),
        Span::Plain(format!(" {noun}{aside} {}{in_claude}.", in_view(basis))),
    ]
}

pub(super) fn opening(server: &ServerReport) -> Vec<Span> {
    let Some(sizes) = Sizes::in_the_basis(server) else {
        return Vec::new();
    };
    let percentage = if heading::has_the_size(server) {
        String::new()
    } else {
        heading::percentage(sizes)
    };
    let mut spans = sentence(server.basis, sizes, Sizes::in_claude(server), &percentage);
    let tools = plural(server.tool_count.unwrap_or(0), "tool");
    let rest = match &server.baseline {
        None if server.nothing_judged => format!(
            "{tools}. There is no baseline and no budget. To check a change, give `--against` a git branch."
        ),
        None if server.only_budgets_judged => {
            format!("{tools}. Only the budgets were checked.")
        }
        None => {
            format!("{tools}. This is the first measurement, so only the budgets were checked.")
        }
        Some(_) => counts(server),
    };
    spans.push(Span::Plain(format!(" {rest}").trim_end().to_owned()));
    spans
}

/// Such as "1 tool added, 2 changed."
fn counts(server: &ServerReport) -> String {
    let mut parts = Vec::new();
    for change in [
        Change::Added,
        Change::Removed,
        Change::Renamed,
        Change::Modified,
    ] {
        match server
            .tool_changes
            .iter()
            .filter(|row| row.change == change)
            .count()
        {
            0 => {}
            count if parts.is_empty() => {
                parts.push(format!("{} {}", plural(count, "tool"), change.name()))
            }
            count => parts.push(format!("{} {}", thousands(count as i64), change.name())),
        }
    }
    if parts.is_empty() {
        String::new()
    } else {
        capitalised(&parts.join(", ")) + "."
    }
}

/// `with_clients` adds what each client sends.
pub(super) fn others(server: &ServerReport, with_clients: bool) -> Vec<Block> {
    let tools = plural(server.tool_count.unwrap_or(0), "tool");
    let mut sentences = vec![match &server.baseline {
        Some(baseline) => format!("Measured {tools}, against {}.", baseline_name(baseline)),
        None => format!("Measured {tools}."),
    }];
    let other_view = match server.basis {
        Basis::Wire => ("The part that a model is sent", server.model),
        _ => ("The whole tool list, which the badge shows", server.wire),
    };
    let instructions = server
        .instructions
        .filter(|moved| moved.after > 0 || moved.before > Some(0));
    for (name, moved) in [other_view, ("Instructions", instructions)] {
        sentences.extend(moved.map(
            |Movement {
                 before,
                 after,
                 delta,
             }| {
                let before = before.filter(|_| delta != Some(0));
                format!("{name}: {}.", Sizes { before, after })
            },
        ));
    }
    sentences.extend(server.provider_counts.iter().map(provider_count));
    // A change in these is on the first screen.
    sentences
        .extend(side_lists::side_lists(&server.other_lists).filter(|_| server.baseline.is_none()));
    let mut blocks = vec![paragraph(sentences.join(" "))];
    blocks.extend(clients::figures(&server.clients).filter(|_| with_clients));
    blocks
}

fn baseline_name(baseline: &BaselineRef) -> String {
    let name = baseline.source.as_ref().or(baseline.branch.as_ref());
    let commit = baseline
        .commit
        .as_ref()
        .map(|commit| format!(" at {commit:.7}"));
    quoted(name.map_or("", String::as_str)) + &commit.unwrap_or_default()
}

fn provider_count(count: &ProviderCount) -> String {
    match count.tokens {
        Some(tokens) => format!(
            "Measured by {}: {}.{}",
            quoted(&count.model),
            thousands(tokens),
            cost::refused_tools(&count.rewritten, &count.left_out)
        ),
        None => format!(
            "The count by {} is unavailable: {}.",
            quoted(&count.model),
            count.unavailable.as_deref().unwrap_or("no answer")
        ),
    }
}
