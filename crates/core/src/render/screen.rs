//! The first screen of a report. It is cut to a budget here, so that no change can make it long.

use super::document::{Block, Span, Tone};
use super::markdown;
use crate::text::phrases::plural;

/// With room for the escapes that Markdown needs, a cell stays within 120.
pub const CELL_CHARACTERS: usize = 112;
const HEADING_WORDS: usize = 30;
const USUAL_ROWS: usize = 10;

/// What may stand before the first fold, as it is counted in Markdown.
#[derive(Clone, Copy)]
pub struct Budget {
    /// Those that are not empty.
    lines: usize,
    words: usize,
    rows: usize,
    /// Where a reader finds the points that do not fit.
    rest: &'static str,
}

impl Budget {
    /// With the hidden line by which the action finds its comment, that is 18 lines and 220 words.
    pub const COMMENT: Self = Self {
        lines: 17,
        words: 212,
        rows: USUAL_ROWS,
        rest: "below",
    };
    pub const PROFILE: Self = Self {
        lines: 32,
        words: 340,
        rows: USUAL_ROWS,
        rest: "with `--all`",
    };

    /// A user who asks for more rows than usual gets the room for them.
    pub fn with_rows(self, rows: usize) -> Self {
        let more = rows.saturating_sub(USUAL_ROWS);
        Self {
            lines: self.lines.saturating_add(more),
            words: self.words.saturating_add(more.saturating_mul(30)),
            rows,
            ..self
        }
    }

    fn holds(self, blocks: &[Block]) -> bool {
        let text = markdown::render(blocks);
        let lines = text.lines().filter(|line| !line.is_empty());
        lines.count() <= self.lines && text.split_whitespace().count() <= self.words
    }
}

/// A sentence or two, after a few words in bold.
#[derive(Clone)]
pub struct Point {
    /// It may be empty.
    pub lead: String,
    pub text: String,
    /// It is the last to be folded away.
    pub is_pinned: bool,
}

impl Point {
    pub fn new(lead: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            lead: lead.into(),
            text: text.into(),
            is_pinned: false,
        }
    }

    pub fn plain(text: impl Into<String>) -> Self {
        Self::new("", text)
    }

    pub fn pinned_if(self, is_pinned: bool) -> Self {
        Self { is_pinned, ..self }
    }

    pub fn spans(&self) -> Vec<Span> {
        if self.lead.is_empty() {
            return vec![Span::Plain(self.text.clone())];
        }
        vec![
            Span::Strong(self.lead.clone()),
            Span::Plain(format!(" {}", self.text)),
        ]
    }
}

pub struct Screen<'a> {
    pub heading: String,
    pub tone: Option<Tone>,
    pub opening: Vec<Span>,
    /// The gravest first.
    pub points: Vec<Point>,
    /// The tables, each with at most this many rows.
    pub tables: Box<dyn Fn(usize) -> Vec<Block> + 'a>,
    /// Paragraphs, which are never folded away.
    pub closing: Vec<Vec<Span>>,
}

/// How much of a screen is shown.
#[derive(Clone, Copy)]
struct Extent {
    rows: usize,
    points: usize,
    /// Of each point and paragraph.
    words: usize,
}

impl Screen<'_> {
    /// The screen, and after it a fold with the whole text of all that had to be cut.
    pub fn fit(&self, budget: Budget) -> Vec<Block> {
        let pinned = self.points.iter().filter(|point| point.is_pinned).count();
        let mut extent = Extent {
            rows: budget.rows,
            points: self.points.len().min(budget.lines),
            words: 90,
        };
        // Each stage gives up rows, then points, then words, down to these numbers.
        let stages = [
            (5, usize::MAX, 60),
            (3, 5, 45),
            (2, pinned.max(3), 35),
            (1, pinned.max(1), 20),
            (1, 1, 4),
        ];
        for (rows, points, words) in stages {
            while !budget.holds(&self.lay_out(extent, budget).0) {
                if extent.rows > rows {
                    extent.rows = extent.rows.min(budget.lines) - 1;
                } else if extent.points > points {
                    extent.points -= 1;
                } else if extent.words > words {
                    extent.words = words.max(extent.words.saturating_sub(10));
                } else {
                    break;
                }
            }
        }
        let (mut blocks, cut) = self.lay_out(extent, budget);
        if !cut.is_empty() {
            blocks.push(Block::Folded(
                "More to look at".to_owned(),
                vec![Block::Points(cut)],
            ));
        }
        blocks
    }

    /// Also gives what it left out or shortened.
    fn lay_out(&self, extent: Extent, budget: Budget) -> (Vec<Block>, Vec<Vec<Span>>) {
        let mut cut = Vec::new();
        let mut shorten = |spans: &[Span]| {
            let short = clip_spans(spans, extent.words);
            if short != spans {
                cut.push(spans.to_vec());
            }
            short
        };
        let mut blocks = vec![Block::Heading(
            clip(&self.heading, HEADING_WORDS, 400),
            self.tone,
        )];
        if !self.opening.is_empty() {
            blocks.push(Block::Paragraph(shorten(&self.opening)));
        }
        let mut order: Vec<_> = (0..self.points.len()).collect();
        order.sort_by_key(|index| !self.points[*index].is_pinned);
        let (shown, folded) = order.split_at_mut(extent.points);
        shown.sort();
        folded.sort();
        let mut points: Vec<_> = shown
            .iter()
            .map(|index| shorten(&self.points[*index].spans()))
            .collect();
        if !folded.is_empty() {
            let rest = plural(folded.len(), "more point");
            points.push(vec![Span::Plain(format!("… and {rest} {}.", budget.rest))]);
        }
        blocks.extend((!points.is_empty()).then_some(Block::Points(points)));
        blocks.extend((self.tables)(extent.rows).into_iter().map(clip_cells));
        blocks.extend(
            self.closing
                .iter()
                .map(|spans| Block::Paragraph(shorten(spans))),
        );
        cut.extend(folded.iter().map(|index| self.points[*index].spans()));
        (blocks, cut)
    }
}

fn clip_cells(mut block: Block) -> Block {
    if let Block::Table(table) = &mut block {
        for cell in table.rows.iter_mut().flatten() {
            *cell = clip(cell, 24, CELL_CHARACTERS);
        }
    }
    block
}

fn clip_spans(spans: &[Span], words: usize) -> Vec<Span> {
    let mut words_left = words;
    let mut kept = Vec::new();
    for span in spans {
        let mut span = span.clone();
        if let Span::Plain(text) | Span::Strong(text) = &mut span {
            let own = text.split_whitespace().count();
            *text = clip(text, words_left, 20 * words);
            words_left = words_left.saturating_sub(own);
        }
        kept.push(span);
        if words_left == 0 {
            break;
        }
    }
    kept
}

/// Cuts after a whole word where it can, and closes a code span that it cuts into.
fn clip(text: &str, words: usize, characters: usize) -> String {
    let pieces = text.split_inclusive(char::is_whitespace);
    let mut words_seen = 0;
    let within_the_words = pieces.take_while(|piece| {
        words_seen += usize::from(!piece.trim().is_empty());
        words_seen <= words
    });
    let end: usize = within_the_words.map(str::len).sum();
    if end == text.len() && text.chars().count() <= characters {
        return text.to_owned();
    }
    let mut kept: String = text[..end]
        .chars()
        .take(characters.saturating_sub(2))
        .collect();
    if let Some(space) = kept
        .rfind(' ')
        .filter(|space| kept.len() < end && 2 * space > kept.len())
    {
        kept.truncate(space);
    }
    let closing = if kept.matches('`').count() % 2 == 1 {
        "`"
    } else {
        ""
    };
    format!("{}…{closing}", kept.trim_end())
}
