//! `mcp-cost explain`.

mod json;
mod wording;

use json::ExplainedRules;
use mcp_cost_core::error::UsageError;
use mcp_cost_core::rules::explanations;
use mcp_cost_core::rules::explanations::Explanation;
use mcp_cost_core::text::phrases::{nearest, quoted};
use wording::{document, index};

use crate::run::exit::{Error, Exit};
use crate::run::printing::Output;
use crate::settings::catalog;

#[derive(clap::Args)]
pub struct Arguments {
    /// A lint rule, a kind of cut, a client rule or `breaking`. Without it, all are listed
    rule: Option<String>,
    #[command(flatten)]
    output: Output,
}

pub fn run(Arguments { rule, output }: &Arguments) -> Result<Exit, Error> {
    let rules = explanations::all();
    match rule {
        Some(name) => {
            let rule = find(&rules, name)?;
            let published = ExplainedRules::new(std::slice::from_ref(rule));
            output.print(&published, usize::MAX, || document(rule))?;
        }
        None => output.print(&ExplainedRules::new(&rules), usize::MAX, || index(&rules))?,
    }
    Ok(Exit::Passed)
}

fn find<'a>(rules: &'a [Explanation], name: &str) -> Result<&'a Explanation, UsageError> {
    if let Some(rule) = rules.iter().find(|rule| rule.about.id == name) {
        return Ok(rule);
    }
    // Reports name a broken limit by its setting, so people ask about those too.
    if catalog::find(name).is_some() {
        return Err(UsageError::new(format!(
            "{} is a setting, not a rule. The manual describes it in `docs/settings.md`, and says what to do about a broken limit in `docs/red-pull-request.md`.",
            quoted(name)
        )));
    }
    let meant = nearest(name, rules.iter().map(|rule| rule.about.id)).unwrap_or_default();
    Err(UsageError::new(format!(
        "There is no rule {}; the nearest is {}. `mcp-cost explain` lists them all.",
        quoted(name),
        quoted(meant)
    )))
}
