//! A profile's first screen: the three figures, the largest cuts and the heaviest tools.

use mcp_cost_core::formats::advice::Saving;
use mcp_cost_core::render::document::{Block, Span, bar, paragraph, table};
use mcp_cost_core::render::screen::{Budget, Point, Screen};
use mcp_cost_core::report::figures::{self, Sizes};
use mcp_cost_core::report::{answers, clients, cuts, tasks};
use mcp_cost_core::rules::cuts::{REPEATED_SENTENCE, rule_named};
use mcp_cost_core::text::phrases::{capitalised, plural, quoted, series, thousands};

use super::overview::Overview;
use super::unprobed::probes_to_paste;

const CUTS_SHOWN: usize = 6;
const TOOLS_SHOWN: usize = 5;
const PROBES_SHOWN: usize = 2;

pub fn document(overview: &Overview) -> Vec<Block> {
    let screen = Screen {
        heading: format!(
            "{} has {} in {}",
            quoted(&overview.name),
            plural(overview.tokens, "token"),
            plural(overview.tools.len(), "tool")
        ),
        tone: None,
        opening: opening(overview),
        points: points(overview),
        tables: Box::new(|rows| {
            let tables = [
                cut_table(overview, rows.min(CUTS_SHOWN)),
                tool_table(overview, rows.min(TOOLS_SHOWN)),
            ];
            tables
                .into_iter()
                .flatten()
                .chain(unprobed(overview, (rows / 4).min(PROBES_SHOWN)))
                .collect()
        }),
        closing: next_steps(overview),
    };
    // `--all` has what did not fit.
    let mut blocks = screen.fit(Budget::PROFILE);
    blocks.retain(|block| !matches!(block, Block::Folded(..)));
    blocks
}

/// Follows the first screen, since only a user who wrote probes or asked for all gets it.
pub fn answers(overview: &Overview, with_all_unprobed: bool) -> Vec<Block> {
    let mut blocks = answers::sizes_and_cuts(&overview.probes);
    if with_all_unprobed && overview.unprobed.len() > 1 {
        blocks.extend(unprobed(overview, usize::MAX));
    }
    if !blocks.is_empty() {
        blocks.insert(0, Block::Subheading("Answers".to_owned(), None));
    }
    blocks
}

/// Names the tools, and has probes for the first `most` of them.
fn unprobed(overview: &Overview, most: usize) -> Vec<Block> {
    let tools = &overview.unprobed;
    if tools.is_empty() {
        return Vec::new();
    }
    let shown = &tools[..most.clamp(1, tools.len())];
    let names = series(tools.iter().map(|tool| quoted(&tool.name)), most.max(3));
    vec![
        paragraph(format!(
            "No probe measures the answers of the read-only {} {names}. Add to your config:",
            if tools.len() == 1 { "tool" } else { "tools" }
        )),
        Block::Snippet(probes_to_paste(shown)),
    ]
}

fn opening(overview: &Overview) -> Vec<Span> {
    let today = |after| Sizes {
        before: None,
        after,
    };
    let mut spans = figures::sentence(
        overview.basis,
        today(overview.tokens),
        Some(today(overview.claude_tokens)),
        "",
    );
    if overview.instruction_tokens > 0 {
        spans.push(Span::Plain(format!(
            " The instructions are {} of that.",
            share(overview.instruction_tokens, overview)
        )));
    }
    spans.extend(overview.claude_code_up_front.map(|tokens| {
        Span::Plain(format!(
            " Claude Code sends {} up front, in every request.",
            plural(tokens, "token")
        ))
    }));
    spans
}

fn points(overview: &Overview) -> Vec<Point> {
    let flaws = clients::flaws(&overview.clients, |problem| problem.effect.is_grave());
    let mut points = clients::points(&flaws, false);
    if !overview.tasks.is_empty() {
        let has_misses = overview.tasks.iter().any(|tasks| tasks.found < tasks.total);
        let hint = if has_misses {
            " `--all` says what to change for the others."
        } else {
            ""
        };
        points.push(Point::plain(tasks::totals(&overview.tasks) + hint));
    }
    let mut shown = overview.savings.iter().take(CUTS_SHOWN);
    let repeats = shown.find(|saving| &*saving.kind == REPEATED_SENTENCE);
    points.extend(
        repeats.map(|saving| Point::new("Some sentences stand in many tools.", &saving.advice)),
    );
    if overview.unchecked_passage_tokens * 20 > overview.tokens {
        points.push(Point::plain(format!(
            "{} ({}) are text that neither describes a parameter nor steers the model. `--passages` ranks it, and says how to check what can go.",
            plural(overview.unchecked_passage_tokens, "token"),
            share(overview.unchecked_passage_tokens, overview)
        )));
    }
    points
}

fn share(tokens: i64, overview: &Overview) -> String {
    match 100.0 * tokens as f64 / overview.tokens as f64 {
        percent if percent < 1.0 => "under 1%".to_owned(),
        percent => format!("{percent:.0}%"),
    }
}

fn cut_table(overview: &Overview, rows: usize) -> Option<Block> {
    let row = |saving: &Saving| {
        let action = rule_named(&saving.kind).map_or("", |rule| rule.action);
        [
            quoted(&saving.kind),
            format!(
                "{} in {}",
                capitalised(action),
                plural(saving.tools.len(), "tool")
            ),
            risk(saving, overview),
            thousands(saving.saved_tokens),
        ]
    };
    table(
        ["Cut", "What to do", "Risk", ">Saves"],
        overview.savings.iter().take(rows).map(row),
    )
}

fn risk(saving: &Saving, overview: &Overview) -> String {
    let cuts_guidance = overview
        .kinds_that_cut_guidance
        .iter()
        .any(|kind| *kind == *saving.kind);
    match saving.tasks_lost {
        _ if saving.safe => "safe".to_owned(),
        // Tasks test a search, and say nothing of what the model does with a tool that it found.
        Some(0) | None if cuts_guidance => "cuts guidance".to_owned(),
        Some(0) => "loses no task".to_owned(),
        Some(lost) => format!("loses {}", plural(lost, "task")),
        None => "your call".to_owned(),
    }
}

fn tool_table(overview: &Overview, rows: usize) -> Option<Block> {
    let row = |(name, tokens): &(String, i64)| {
        let of_the_heaviest = *tokens as f64 / overview.tools[0].1.max(1) as f64;
        [
            quoted(name),
            thousands(*tokens),
            share(*tokens, overview),
            bar(of_the_heaviest),
        ]
    };
    table(
        ["Heaviest tools", ">Tokens", ">Share", ""],
        overview.tools.iter().take(rows).map(row),
    )
}

fn next_steps(overview: &Overview) -> Vec<Vec<Span>> {
    let mut steps = Vec::new();
    steps.extend(
        overview
            .safe_saved_tokens
            .filter(|saved| *saved > 0)
            .map(|saved| {
                format!(
                    "The safe cuts change nothing for a model, and together save {} ({}).",
                    plural(saved, "token"),
                    share(saved, overview)
                )
            }),
    );
    steps.extend(cuts::hint_about_sdks(&overview.savings, overview.sdk));
    if overview.savings.iter().any(|saving| !saving.safe) {
        steps.push("Cuts overlap: `--apply CUT,CUT` adds up those that you choose, and `--slim FILE` writes the result.".to_owned());
    }
    let more = "See more with `--passages`, `--tool NAME` or `--all`. `mcp-cost explain CUT` explains a cut.";
    let paragraphs = [steps.join(" "), more.to_owned()]
        .into_iter()
        .filter(|text| !text.is_empty());
    paragraphs.map(|text| vec![Span::Plain(text)]).collect()
}
