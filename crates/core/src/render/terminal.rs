//! A document as text for a terminal or a log. Colours are dropped where they are not wanted.

use anstyle::{AnsiColor, Style};
use comfy_table::{CellAlignment, ContentArrangement, presets};

use super::document::{Block, Span, Table, Tone, omission};
use super::escape;
use crate::formats::changes::WordRun;

const BOLD: Style = Style::new().bold();
const DIMMED: Style = Style::new().dimmed();
const TABLE_WIDTH: u16 = 110;

/// Of each folded part, `folded_rows` are shown.
pub fn render(blocks: &[Block], folded_rows: usize) -> String {
    let mut text = String::new();
    for (index, block) in blocks.iter().enumerate() {
        if matches!(block, Block::LinkTargets(_)) {
            continue;
        }
        let follows_heading = index == 0
            || matches!(
                blocks[index - 1],
                Block::Heading(..) | Block::Subheading(..)
            );
        text += if follows_heading { "" } else { "\n" };
        for line in lines(block, usize::MAX, folded_rows) {
            text.extend([line.trim_end(), "\n"]);
        }
    }
    text
}

fn lines(block: &Block, rows: usize, folded_rows: usize) -> Vec<String> {
    let rest = |all: usize| omission(all, rows).map(|note| format!("  {note}"));
    match block {
        Block::Heading(text, tone) | Block::Subheading(text, tone) => {
            let heading = format!("{}{}", Tone::icon(*tone), escape::line(text));
            vec![styled(&heading, colour(*tone).bold())]
        }
        Block::Points(points) => {
            let point =
                |spans: &Vec<Span>| format!("  - {}", String::from_iter(spans.iter().map(span)));
            points
                .iter()
                .take(rows)
                .map(point)
                .chain(rest(points.len()))
                .collect()
        }
        Block::Paragraph(spans) => vec![spans.iter().map(span).collect()],
        Block::List(items) => {
            let item = |item: &String| format!("  - {}", escape::line(item));
            let shown = items.iter().take(rows).map(item);
            shown.chain(rest(items.len())).collect()
        }
        Block::Table(table) => table_lines(table, rows)
            .into_iter()
            .chain(rest(table.rows.len()))
            .collect(),
        Block::ServerLog(text) => {
            let mut log = vec!["The end of its stderr:".to_owned()];
            log.extend(lines(&Block::Code(text.clone()), rows, folded_rows));
            log
        }
        Block::Code(text) => escape::log_lines(text)
            .iter()
            .map(|line| format!("  | {line}"))
            .collect(),
        Block::Snippet(text) => text.lines().map(escape::line).collect(),
        Block::Edits(edits) => {
            let edit = |(title, words): &(String, Vec<WordRun>)| {
                format!("  - {}: {}", escape::line(title), word_diff(words))
            };
            let shown = edits.iter().take(rows).map(edit);
            shown.chain(rest(edits.len())).collect()
        }
        Block::LinkTargets(_) => Vec::new(),
        Block::Folded(title, blocks) => {
            let mut folded = vec![styled(&escape::line(title), BOLD)];
            for block in blocks {
                folded.extend(lines(block, folded_rows, folded_rows));
            }
            folded
        }
    }
}

fn styled(text: &str, style: Style) -> String {
    format!("{style}{text}{style:#}")
}

fn colour(tone: Option<Tone>) -> Style {
    match tone {
        Some(Tone::Passed) => AnsiColor::Green.on_default(),
        Some(Tone::Warning) => AnsiColor::Yellow.on_default(),
        Some(Tone::Failed) => AnsiColor::Red.on_default(),
        None => Style::new(),
    }
}

fn span(span: &Span) -> String {
    match span {
        Span::Plain(text) => escape::line(text),
        Span::Strong(text) => styled(&escape::line(text), BOLD),
        Span::Link { address, .. } => address.clone(),
        Span::PullRequest(number) => format!("#{number}"),
    }
}

/// Drops the backticks, but puts quotes around a phrase so that several do not run together.
fn plain_cell(cell: &str) -> String {
    let part = |(index, text): (usize, &str)| {
        let is_a_quoted_phrase = index % 2 == 1 && text.contains(' ');
        if is_a_quoted_phrase {
            format!("\"{text}\"")
        } else {
            text.to_owned()
        }
    };
    cell.split('`').enumerate().map(part).collect()
}

fn table_lines(table: &Table, rows: usize) -> Vec<String> {
    let mut grid = comfy_table::Table::new();
    grid.load_style(presets::NOTHING)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_width(TABLE_WIDTH);
    grid.set_header(table.columns().map(|(title, _)| title).collect::<Vec<_>>());
    for row in table.rows.iter().take(rows) {
        grid.add_row(row.iter().map(|cell| escape::line(&plain_cell(cell))));
    }
    for (column, (_, right)) in grid.column_iter_mut().zip(table.columns()) {
        if right {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    // Each line is escaped again, because wrapping can bring any part of a cell to the start of a
    // line.
    let line = |(index, line): (usize, String)| {
        let style = if index == 0 { DIMMED } else { Style::new() };
        styled(&escape::line(&format!(" {}", line.trim_end())), style)
    };
    grid.lines().enumerate().map(line).collect()
}

/// As `git diff --word-diff` marks it.
fn word_diff(words: &[WordRun]) -> String {
    let run = |run: &WordRun| match run {
        WordRun::Same(text) => text.clone(),
        WordRun::Removed(text) => format!("[-{text}-]"),
        WordRun::Added(text) => format!("{{+{text}+}}"),
    };
    escape::line(&words.iter().map(run).collect::<String>())
}
