//! What recorded calls say of a server's tools.

use itertools::Itertools;
use mcp_cost_core::formats::usage::{Spread, ToolUsage, Usage};
use mcp_cost_core::render::document::{Block, list, omission, paragraph, table};
use mcp_cost_core::text::phrases::{day, plural, quoted, series, thousands};

/// `rows` of the table and of the tools that were never called are shown.
pub fn blocks(usage: &Usage, rows: usize) -> Vec<Block> {
    let mut blocks = vec![paragraph(span(usage))];
    let definitions = usage.tools.iter().counts_by(|tool| &tool.name);
    let is_older = |tool: &ToolUsage| definitions[&tool.name] > 1 || tool.is_current == Some(false);
    let has_older = usage.tools.iter().any(is_older);
    let has_unanswered = usage.tools.iter().any(|tool| tool.unanswered > 0);
    let header = [
        "Tool",
        if has_older { "Definition" } else { "" },
        ">Calls",
        ">Errors",
        if has_unanswered { ">Unanswered" } else { "" },
        ">Median ms",
        ">Median answer",
        ">Largest",
        ">All answers",
    ];
    let row = |tool: &ToolUsage| {
        let figure = |spread: Option<Spread>, part: fn(Spread) -> i64| {
            spread.map(part).map_or("unknown".to_owned(), thousands)
        };
        [
            quoted(&tool.name),
            if is_older(tool) {
                definition(tool)
            } else {
                String::new()
            },
            thousands(tool.calls as i64),
            thousands(tool.errors as i64),
            if has_unanswered {
                thousands(tool.unanswered as i64)
            } else {
                String::new()
            },
            figure(tool.milliseconds, |time| time.median),
            figure(tool.answer_tokens, |tokens| tokens.median),
            figure(tool.answer_tokens, |tokens| tokens.most),
            figure(tool.answer_tokens, |tokens| tokens.total),
        ]
    };
    blocks.extend(table(header, usage.tools.iter().take(rows).map(row)));
    blocks.extend(omission(usage.tools.len(), rows).map(paragraph));
    blocks.extend(list(
        usage
            .tools
            .iter()
            .tuple_windows()
            .filter_map(more_errors)
            .take(rows),
    ));
    blocks.extend(never_called(usage, rows));
    blocks
}

fn span(usage: &Usage) -> String {
    let first = usage
        .tools
        .iter()
        .filter_map(|tool| tool.first_call.as_deref())
        .min();
    let last = usage
        .tools
        .iter()
        .filter_map(|tool| tool.last_call.as_deref())
        .max();
    let days = first
        .zip(last)
        .map(|(first, last)| format!(", from {} to {}", day(first), day(last)));
    let mut text = match usage.calls {
        0 => "No data: no call of this server was found. Either it was not used, or it is in no transcript that was given, or it does not run under `mcp-cost record`.".to_owned(),
        calls => format!("Found {} of this server{}. Answers are in tokens.", plural(calls, "call"), days.unwrap_or_default()),
    };
    if !usage.called_as.is_empty() {
        text += &format!(
            " The transcripts call it {}.",
            series(usage.called_as.iter().map(|name| quoted(name)), 3)
        );
    }
    if usage.shared_calls > 0 {
        text += &format!(
            " Left out: {} that may be another server's. Give `record` the flag `--name` to tell them apart.",
            plural(usage.shared_calls, "call")
        );
    }
    text
}

/// What holds for the whole file, and so is said once.
pub fn leftovers(usage: &Usage) -> Option<Block> {
    let parts = [
        (usage.skipped_lines > 0).then(|| {
            format!(
                "{} that cannot be read",
                plural(usage.skipped_lines, "line")
            )
        }),
        (usage.unknown_calls > 0).then(|| {
            format!(
                "{} of other servers or tools",
                plural(usage.unknown_calls, "call")
            )
        }),
    ];
    let parts = series(parts.into_iter().flatten(), 2);
    (!parts.is_empty()).then(|| paragraph(format!("Skipped: {parts}.")))
}

fn definition(tool: &ToolUsage) -> String {
    match (tool.is_current, &tool.last_call) {
        (Some(true), _) => "today's".to_owned(),
        (Some(false), Some(last)) => format!("until {}", day(last)),
        (Some(false), None) => "earlier".to_owned(),
        (None, _) => "unknown".to_owned(),
    }
}

fn more_errors((before, after): (&ToolUsage, &ToolUsage)) -> Option<String> {
    let is_reworded =
        before.name == after.name && before.fingerprint.is_some() && after.is_current == Some(true);
    let has_risen = after.errors * before.calls > before.errors * after.calls;
    let share = |tool: &ToolUsage| {
        format!(
            "{} of {}",
            thousands(tool.errors as i64),
            plural(tool.calls, "call")
        )
    };
    (is_reworded && has_risen).then(|| {
        format!(
            "{} failed in {} with today's definition, and in {} with the one before.",
            quoted(&after.name),
            share(after),
            share(before)
        )
    })
}

fn never_called(usage: &Usage, rows: usize) -> Vec<Block> {
    let Some(tokens) = usage.never_called_tokens else {
        return Vec::new();
    };
    if usage.never_called.is_empty() {
        return vec![paragraph("Every tool was called.")];
    }
    let mut blocks = vec![paragraph(format!(
        "Never called: {}, with {} of definitions. {} {}.",
        plural(usage.never_called.len(), "tool"),
        plural(tokens, "token"),
        if usage.never_called.len() == 1 {
            "It is"
        } else {
            "They are"
        },
        series(usage.never_called.iter().map(|name| quoted(name)), rows)
    ))];
    for settings in &usage.switch_off {
        blocks.push(paragraph(format!(
            "To switch those off in {}, merge this into {}:",
            settings.client.title(),
            quoted(&settings.file)
        )));
        blocks.push(Block::Snippet(settings.lines.clone()));
    }
    blocks
}
