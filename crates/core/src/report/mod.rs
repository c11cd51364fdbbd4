//! The gate's report. Its first screen has the verdict, the figures, what follows from the change,
//! where the tokens went, and how to pass. The folds hold the rest.

pub mod answers;
pub mod badge_page;
pub mod breaking;
pub mod causes;
pub mod clients;
pub mod cost;
pub mod cuts;
pub mod details;
pub mod figures;
pub mod gate_changes;
pub mod heading;
pub mod locations;
pub mod measurement;
pub mod points;
pub mod profile_advice;
mod rows;
pub mod side_lists;
pub mod tasks;
pub mod violations;

use crate::formats::report::{Report, ServerReport};
use crate::gate::Verdict;
use crate::render::document::{Block, Span, Tone, table};
use crate::render::screen::{Budget, Point, Screen};
use crate::text::phrases::{quoted, signed, thousands};

/// At most `rows` of a table are shown unfolded.
pub fn document(report: &Report, rows: usize) -> Vec<Block> {
    let budget = Budget::COMMENT.with_rows(rows);
    let unpublished = report
        .error
        .as_ref()
        .map(|error| Point::new("Not published:", error).pinned_if(true));
    if let [server] = &report.servers[..] {
        let mut screen = screen_of(server);
        if report.error.is_some() {
            screen.tone = Some(Tone::Failed);
        }
        screen.points.splice(..0, unpublished);
        return with_details(&screen, server, budget);
    }
    let mut servers: Vec<_> = report.servers.iter().collect();
    servers.sort_by_key(|server| std::cmp::Reverse(heading::tone_of(server)));
    let mut blocks = vec![heading::for_several(report)];
    blocks.extend(unpublished.map(|point| Block::Paragraph(point.spans())));
    let header = ["Server", "Result", ">Tokens", ">Change"];
    blocks.extend(table(
        header,
        servers.iter().map(|server| summary_row(server)),
    ));
    servers.retain(|server| {
        server.has_news()
            || !server.warnings.is_empty()
            || !server.inherited.is_empty()
            || server.accepted_by.is_some()
    });
    for (position, server) in servers.into_iter().enumerate() {
        let screen = screen_of(server);
        let mut section = with_details(&screen, server, budget);
        let heading = section.remove(0);
        // One edit often reaches several configurations of a server, and is read once.
        if position > 0 && server.verdict == Verdict::Pass {
            blocks.push(Block::Folded(screen.heading, section));
        } else if let Block::Heading(text, tone) = heading {
            blocks.push(Block::Subheading(text, tone));
            blocks.extend(section);
        }
    }
    blocks
}

fn screen_of(server: &ServerReport) -> Screen<'_> {
    let rows = rows::Rows::new(&server.causes);
    Screen {
        heading: heading::for_server(server),
        tone: heading::tone_of(server),
        opening: match &server.error {
            Some(error) => vec![Span::Plain(error.message.clone())],
            None => figures::opening(server),
        },
        points: points::by_consequence(server),
        tables: Box::new(move |most| Vec::from_iter(rows.table(most))),
        closing: violations::closing(&server.judgement()),
    }
}

fn with_details(screen: &Screen, server: &ServerReport, budget: Budget) -> Vec<Block> {
    let mut blocks = screen.fit(budget);
    match &server.error {
        Some(error) if error.stderr.is_empty() => {}
        Some(error) => blocks.push(Block::ServerLog(error.stderr.clone())),
        None => blocks.extend(details::folds(server)),
    }
    blocks
}

fn summary_row(server: &ServerReport) -> [String; 4] {
    let sizes = figures::Sizes::in_the_basis(server);
    let first = sizes.map(|_| "first".to_owned());
    let unknown = || "unknown".to_owned();
    [
        quoted(&server.name),
        heading::result_of(server),
        sizes.map_or_else(unknown, |sizes| thousands(sizes.after)),
        server.delta.map(signed).or(first).unwrap_or_else(unknown),
    ]
}
