//! `mcp-cost explain`.

mod json;
mod trim;
mod wording;

use json::ExplainedRules;
use mcp_cost_core::error::UsageError;
use mcp_cost_core::render;
use mcp_cost_core::rules::explanations;
use mcp_cost_core::rules::explanations::Explanation;
use mcp_cost_core::rules::sdks::Sdk;
use mcp_cost_core::text::phrases::{nearest, quoted};
use mcp_cost_io::console;
use wording::{document, index};

use crate::run::exit::{Error, Exit};
use crate::run::printing::Output;
use crate::settings::catalog;

#[derive(clap::Args)]
pub struct Arguments {
    /// A lint rule, a kind of cut, a client rule or `breaking`. Without it, all are listed. `trim` prints a snippet that trims what your SDK adds
    rule: Option<String>,
    /// For `trim`: typescript, python, go, rust, ruby or php. By default, the SDK of the server in this folder
    #[arg(long, value_name = "NAME", requires = "rule", value_parser = trim::sdk_named)]
    sdk: Option<Sdk>,
    #[command(flatten)]
    output: Output,
}

pub fn run(Arguments { rule, sdk, output }: &Arguments) -> Result<Exit, Error> {
    let rules = explanations::all();
    match rule {
        Some(name) if name == "trim" => {
            let snippet = trim::Snippet::new(sdk.map_or_else(trim::find_sdk, Ok)?);
            console::print(&if output.is_json() {
                render::json(&snippet)
            } else {
                snippet.text.to_owned()
            })?;
        }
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
