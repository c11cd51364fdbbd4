//! Where a config's text gives each budget, so that one can be changed and all else left as it is.
//!
//! Each number in the text is replaced in turn, and the config is read again to see what changes.
//! So comments, anchors and every style of YAML are understood by the one parser that we have.

use std::ops::Range;
use std::sync::LazyLock;

use mcp_cost_core::gate::Budget;
use regex::Regex;

use crate::settings::{ServerSettings, config, values};

/// No real budget has this value.
const MARKER: i64 = 987_654_321_987;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"[:=]\s*(?:&\S+\s+)?["']?(\d[\d_]*(?:[, \u{a0}\u{202f}]\d{3})*(?:\.\d+)?(?: ?[kK]\b)?)"#,
    )
    .expect("the pattern is valid")
});

/// One number of the text, and all that it sets.
pub struct WrittenBudget {
    pub span: Range<usize>,
    pub value: i64,
    /// Each with the position of its server in the config.
    pub uses: Vec<(usize, Ceiling)>,
}

#[derive(PartialEq)]
pub enum Ceiling {
    Budget(Budget),
    /// An entry of `tool-budgets`.
    Exception(String),
}

/// The settings of each server that the text describes.
pub fn servers_in(text: &str) -> Option<Vec<ServerSettings>> {
    let servers = config::read(text).ok()?.each_server();
    Some(servers.iter().map(ServerSettings::from).collect())
}

pub fn find(text: &str) -> Vec<WrittenBudget> {
    let numbers = NUMBER.captures_iter(text).filter_map(|found| found.get(1));
    numbers
        .filter_map(|number| written_at(text, number.range()))
        .collect()
}

/// `None` if the number sets no budget, or something else as well.
fn written_at(text: &str, span: Range<usize>) -> Option<WrittenBudget> {
    let value = values::count(&text[span.clone()]).ok()?;
    let mut marked = servers_in(&format!(
        "{}{MARKER}{}",
        &text[..span.start],
        &text[span.end..]
    ))?;
    let mut uses = Vec::new();
    for (server, settings) in marked.iter_mut().enumerate() {
        let limits = &mut settings.limits;
        let budgets = limits
            .budgets
            .iter_mut()
            .map(|(budget, count)| (Ceiling::Budget(*budget), count));
        let exceptions = limits
            .tool_budgets
            .iter_mut()
            .map(|(glob, count)| (Ceiling::Exception(glob.clone()), count));
        for (ceiling, count) in budgets.chain(exceptions) {
            if *count == MARKER {
                *count = value;
                uses.push((server, ceiling));
            }
        }
    }
    (!uses.is_empty() && Some(marked) == servers_in(text)).then_some(WrittenBudget {
        span,
        value,
        uses,
    })
}
