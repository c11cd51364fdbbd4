//! `mcp-cost tighten`: lowers the config's budgets to today's figures, with some headroom.

mod written_budgets;

use mcp_cost_core::error::UsageError;
use mcp_cost_core::gate::{Unit, with_headroom};
use mcp_cost_core::render;
use mcp_cost_core::render::document::{paragraph, table};
use mcp_cost_core::text::phrases::{plural, quoted, thousands};
use mcp_cost_io::{console, files};
use written_budgets::{Ceiling, WrittenBudget};

use crate::run::exit::{Error, Exit};
use crate::run::{Builds, Measured};
use crate::settings::{Resolved, Settings};

#[derive(clap::Args)]
pub struct Arguments {
    /// Show the new budgets, but leave the config as it is
    #[arg(long)]
    dry_run: bool,
}

pub async fn run(arguments: Arguments, given: &Settings) -> Result<Exit, Error> {
    let resolved = Resolved::load(given)?.without_sizing_probes();
    let path = resolved.config_file.clone().ok_or(UsageError::new(
        "There is no `.mcp-cost.yml` in this folder. Run `mcp-cost init` to write one, or name yours with `--config`.",
    ))?;
    let mut text = files::read_config(path.as_ref())?;
    let budgets = written_budgets::find(&text);
    if budgets.is_empty() {
        return Err(UsageError::new(format!(
            "{} has no budget to lower. Add one, such as `max-tokens: 100000`, and run this again.",
            quoted(&path)
        ))
        .into());
    }
    let measured = measure(&resolved).await?;
    let in_config = written_budgets::servers_in(&text).unwrap_or_default();
    let measurement_of = |server: usize| {
        let name = &in_config[server].name;
        measured
            .iter()
            .find(|measured| name.is_none() || measured.server.settings.name == *name)
    };
    let mut rows = Vec::new();
    let mut skipped = 0;
    // From the end, so that an edit moves no number that is still to be edited.
    for budget in budgets.iter().rev() {
        let Some(figure) = largest_figure(budget, measurement_of) else {
            skipped += 1;
            continue;
        };
        let unit = match budget.uses[0].1 {
            Ceiling::Budget(budget) => budget.definition().unit,
            Ceiling::Exception(_) => Unit::Tokens,
        };
        let lowered = with_headroom(figure, unit);
        if lowered < budget.value {
            text.replace_range(budget.span.clone(), &lowered.to_string());
            let (server, ceiling) = &budget.uses[0];
            let is_one_of_several = in_config.len() > 1 && budget.uses.len() == 1;
            let owner = in_config[*server]
                .name
                .as_deref()
                .filter(|_| is_one_of_several);
            rows.insert(
                0,
                [
                    name_of(ceiling, owner),
                    thousands(figure),
                    thousands(budget.value),
                    thousands(lowered),
                ],
            );
        }
    }
    let outcome = match (rows.is_empty(), arguments.dry_run) {
        (true, _) if skipped > 0 => format!(
            "{} in {} could not be checked, for want of a figure. No other has room to spare, so nothing was changed.",
            plural(skipped, "budget"),
            quoted(&path)
        ),
        (true, _) => format!(
            "No budget in {} has room to spare, so nothing was changed.",
            quoted(&path)
        ),
        (false, true) => format!(
            "{} is left as it was, because of `--dry-run`.",
            quoted(&path)
        ),
        (false, false) => {
            files::write_edited(path.as_ref(), &text)?;
            format!("Wrote {}. Commit it to keep the saving.", quoted(&path))
        }
    };
    let blocks: Vec<_> = table(["Budget", ">Used", ">Old limit", ">New limit"], rows)
        .into_iter()
        .chain([paragraph(outcome)])
        .collect();
    console::print(&render::terminal::render(&blocks, usize::MAX))?;
    Ok(Exit::Passed)
}

async fn measure(resolved: &Resolved) -> Result<Vec<Measured>, Error> {
    let mut builds = Builds::default();
    let mut all = Vec::new();
    for server in resolved.servers()? {
        let measured = builds.measure(server, None).await;
        if measured.observation()?.counted.tools.is_empty() {
            return Err(UsageError::new(format!("{} lists no tools, so there is nothing to set a budget by. Check its command and its `env`.", quoted(&measured.name))).into());
        }
        all.push(measured);
    }
    Ok(all)
}

/// `None` if the budget also holds for a server that was not measured, or for an unknown figure.
fn largest_figure<'a>(
    budget: &WrittenBudget,
    measurement_of: impl Fn(usize) -> Option<&'a Measured>,
) -> Option<i64> {
    let mut figures = Vec::new();
    for (server, ceiling) in &budget.uses {
        let measured = measurement_of(*server)?;
        let observation = measured.outcome.as_ref().ok()?;
        let limits = &measured.server.settings.limits;
        let name = &measured.name;
        let list = &observation.counted;
        match ceiling {
            Ceiling::Budget(budget) => figures.push(limits.figure_under(*budget, name, list)?),
            Ceiling::Exception(glob) => {
                figures.extend(limits.figure_under_exception(glob, name, list))
            }
        }
    }
    figures.into_iter().max()
}

fn name_of(ceiling: &Ceiling, server: Option<&str>) -> String {
    let setting = match ceiling {
        Ceiling::Budget(budget) => budget.definition().setting.to_owned(),
        Ceiling::Exception(glob) => format!("tool-budgets: {glob}"),
    };
    match server {
        Some(server) => format!("{} of {}", quoted(&setting), quoted(server)),
        None => quoted(&setting),
    }
}
