//! A document as GitHub-flavoured Markdown, within a limit on size.

use super::document::{Block, LinkTargets, Span, Table, Tone, omission};
use super::escape;
use crate::formats::changes::WordRun;

/// GitHub refuses a comment over 65,536 characters; the rest is room for the marker.
pub const COMMENT_BYTES: usize = 62_000;
/// GitHub drops a summary over 1 MiB.
pub const SUMMARY_BYTES: usize = 1_000_000;
const LEFT_OUT: &str = "_Some details are left out to fit. The report's JSON has them all._\n";

/// The most rows of each list or table. With no rows, folded parts are left out whole.
#[derive(Clone, Copy)]
struct RowLimits {
    open: usize,
    folded: usize,
}

pub fn render(blocks: &[Block]) -> String {
    within(blocks, usize::MAX)
}

/// Gives up details first, then rows, then the last blocks, until it fits.
pub fn within(blocks: &[Block], bytes: usize) -> String {
    const ALL: usize = usize::MAX;
    let no_links = LinkTargets::new();
    let links = blocks
        .iter()
        .find_map(|block| match block {
            Block::LinkTargets(links) => Some(links),
            _ => None,
        })
        .unwrap_or(&no_links);
    let mut parts = Vec::new();
    for (open, folded) in [
        (ALL, ALL),
        (ALL, 1000),
        (ALL, 100),
        (100, 25),
        (25, 5),
        (10, 0),
        (3, 0),
    ] {
        parts = blocks
            .iter()
            .map(|block| write(block, RowLimits { open, folded }, links))
            .filter(|part| !part.is_empty())
            .collect();
        let mut text = parts.join("\n");
        if folded != ALL {
            text.extend(["\n", LEFT_OUT]);
        }
        if text.len() <= bytes {
            return text;
        }
    }
    let mut size = LEFT_OUT.len();
    let mut fitting = Vec::new();
    for part in parts {
        size += part.len() + 1;
        if size > bytes {
            break;
        }
        fitting.push(part);
    }
    fitting.push(LEFT_OUT.to_owned());
    fitting.join("\n")
}

fn write(block: &Block, row_limits: RowLimits, links: &LinkTargets) -> String {
    let rest = |rows: usize| {
        omission(rows, row_limits.open)
            .map(|note| format!("\n{note}\n"))
            .unwrap_or_default()
    };
    match block {
        // A server may have the name of one of its tools, so a heading has no links.
        Block::Heading(text, tone) => {
            format!(
                "### {}{}\n",
                Tone::icon(*tone),
                prose(text, false, &LinkTargets::new())
            )
        }
        Block::Subheading(text, tone) => {
            format!(
                "#### {}{}\n",
                Tone::icon(*tone),
                prose(text, false, &LinkTargets::new())
            )
        }
        Block::Paragraph(spans) => format!("{}\n", line(spans, links)),
        Block::Points(points) => {
            let point = |spans: &Vec<Span>| format!("- {}\n", line(spans, links));
            let shown: String = points.iter().take(row_limits.open).map(point).collect();
            shown + &rest(points.len())
        }
        Block::List(items) => {
            let item = |item: &String| format!("- {}\n", prose(item.trim(), false, links));
            let shown: String = items.iter().take(row_limits.open).map(item).collect();
            shown + &rest(items.len())
        }
        Block::Table(table) => write_table(table, row_limits.open, links) + &rest(table.rows.len()),
        Block::Code(text) | Block::Snippet(text) => {
            let code = escape::log_lines(text).join("\n").replace("```", "'''");
            format!("```text\n{code}\n```\n")
        }
        Block::ServerLog(_) | Block::LinkTargets(_) => String::new(),
        Block::Edits(edits) => {
            let edit = |(title, words): &(String, Vec<WordRun>)| {
                let title = prose(title.trim_start(), false, links);
                format!("{title}\n> {}\n", word_diff(words).trim_start())
            };
            let shown: Vec<_> = edits.iter().take(row_limits.open).map(edit).collect();
            shown.join("\n") + &rest(edits.len())
        }
        Block::Folded(..) if row_limits.folded == 0 => String::new(),
        Block::Folded(title, blocks) => {
            let limits = RowLimits {
                open: row_limits.folded,
                ..row_limits
            };
            let inner = blocks.iter().map(|block| write(block, limits, links));
            let inner = inner.collect::<Vec<_>>().join("\n");
            let title = escape::html(&title.replace('`', ""));
            format!("<details><summary>{title}</summary>\n\n{inner}\n</details>\n")
        }
    }
}

fn line(spans: &[Span], links: &LinkTargets) -> String {
    let text: String = spans.iter().map(|part| span(part, links)).collect();
    text.trim_start().to_owned()
}

fn span(span: &Span, links: &LinkTargets) -> String {
    match span {
        Span::Plain(text) => prose(text, false, links),
        Span::Strong(text) => format!("**{}**", prose(text, false, links)),
        Span::Link { text, address } => format!("[{text}]({address})"),
        Span::PullRequest(number) => format!("#{number}"),
    }
}

fn prose(text: &str, in_table: bool, links: &LinkTargets) -> String {
    // Two spans that touch would make one run of backticks, which closes neither.
    let part = |(index, part): (usize, &str)| match (index % 2, part) {
        (1, _) => match links.get(part) {
            Some(link) => format!("[{}]({})", escape::code(&link.text, in_table), link.address),
            None => escape::code(part, in_table),
        },
        (_, "") if index > 0 && text.contains("``") => " ".to_owned(),
        _ => escape::markdown(part),
    };
    text.split('`').enumerate().map(part).collect()
}

fn write_table(table: &Table, rows: usize, links: &LinkTargets) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let alignment = |(_, right)| if right { "--:" } else { "---" }.to_owned();
    let mut text = line(table.columns().map(|(title, _)| title.to_owned()).collect());
    text += &line(table.columns().map(alignment).collect());
    for row in table.rows.iter().take(rows) {
        text += &line(row.iter().map(|cell| prose(cell, true, links)).collect());
    }
    text
}

fn word_diff(words: &[WordRun]) -> String {
    // The break keeps two runs from joining into a link.
    let run = |run: &WordRun| match run {
        WordRun::Same(text) => format!("{}\u{200b}", escape::markdown(text)),
        WordRun::Removed(text) => format!("<del>{}</del>", escape::markdown(text)),
        WordRun::Added(text) => format!("<ins>{}</ins>", escape::markdown(text)),
    };
    words.iter().map(run).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;
    use crate::render::document::{led, list, paragraph, table};

    /// The structure of the Markdown, and the text outside its code.
    fn parsed(text: &str) -> (Vec<String>, String) {
        let blocks = [
            Some(Block::Heading(format!("Cost of {text}"), None)),
            Some(paragraph(format!("{text} x"))),
            Some(led("To pass:", text)),
            list([format!("{text} x")]),
            table(["A", ">B"], [[text.to_owned(), "1".to_owned()]]),
            Some(Block::Code(text.to_owned())),
            Some(Block::Edits(vec![(
                format!("{text} x"),
                vec![
                    WordRun::Same(format!("{text}x")),
                    WordRun::Added(text.to_owned()),
                ],
            )])),
        ];
        let markdown = render(&blocks.into_iter().flatten().collect::<Vec<_>>());
        assert!(
            !markdown.contains("##[")
                && markdown
                    .lines()
                    .all(|line| !line.trim_start().starts_with("::")),
            "{markdown}"
        );
        let mut structure = Vec::new();
        let mut prose = String::new();
        let mut in_log = false;
        for event in Parser::new_ext(
            &markdown,
            Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH,
        ) {
            match event {
                Event::Text(text) if !in_log => prose += &text,
                Event::Text(_) | Event::Code(_) => prose.push(' '),
                other => {
                    in_log = matches!(other, Event::Start(Tag::CodeBlock(_)));
                    structure.push(format!("{other:?}"));
                    prose.push(' ');
                }
            }
        }
        (structure, prose)
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(1500))]

        #[test]
        fn untrusted_text_stays_text(
            text in r"(@me|#1|https://a\.b|www\.a\.b|<b>|<!--|\[a\]\(b\)|!|`|```|\||\\|\*|_|~~|\$|&#64;|\n|\r|    |- |1\. |> |===|::|##\[|\x1b\[31m|a){1,6}"
        ) {
            let (structure, prose) = parsed(&text);
            prop_assert_eq!(structure, parsed("plain").0);
            prop_assert!(!["@me", "#1", "://", "www.", "\x1b"].iter().any(|live| prose.contains(live)), "{}", prose);
        }
    }

    #[test]
    fn details_go_first_and_the_loss_is_said() {
        let rows = || list((0..5000).map(|row| format!("row {row}")));
        let blocks = [
            paragraph("verdict"),
            Block::Folded("Details".to_owned(), rows().into_iter().collect()),
            paragraph("to pass"),
        ];
        assert!(!render(&blocks).contains("left out"));
        let fitted = within(&blocks, 2000);
        assert!(
            fitted.len() <= 2000
                && ["verdict", "to pass", "4,900 more", "left out"]
                    .iter()
                    .all(|part| fitted.contains(part))
        );
        assert_eq!(within(&blocks, 85), format!("verdict\n\n{LEFT_OUT}"));
    }
}
