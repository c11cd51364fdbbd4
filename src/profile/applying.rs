//! `profile --apply` and `--slim`: making the chosen cuts, and saying what came of them.

use mcp_cost_core::clients::Basis;
use mcp_cost_core::formats::advice::Suggestion;
use mcp_cost_core::json::{Json, canonical_array};
use mcp_cost_core::render::document::omission;
use mcp_cost_core::report;
use mcp_cost_core::rules::cuts;
use mcp_cost_core::tasks::TaskReview;
use mcp_cost_core::text::phrases::{signed_percent, thousands};
use mcp_cost_core::tokens::Tokenizer;
use mcp_cost_io::{console, files};

use super::Arguments;
use crate::run::Measured;
use crate::run::exit::Error;

pub fn apply_cuts(
    arguments: &Arguments,
    measured: &Measured,
    tasks: Option<&TaskReview>,
) -> Result<(), Error> {
    let counted = &measured.observation()?.counted;
    let tools = counted.capture.tools();
    let limits = &measured.server.settings.limits;
    let chosen = cuts::suggest(tools, Tokenizer::O200k, tasks, |rule, tool| {
        arguments.apply.iter().any(|kind| kind == rule.about.id)
            && !limits.ignore.covers(rule.about.id, Some(tool))
    });
    let warnings = report::cuts::warnings(
        &Suggestion::each(&chosen, &measured.server.secrets),
        &arguments.apply,
    );
    for warning in warnings.iter().take(arguments.rows()) {
        console::warn(&measured.server.secrets.scrub(warning));
    }
    if let Some(rest) = omission(warnings.len(), arguments.rows()) {
        console::warn(&format!("{rest} `--all` shows each such sentence."));
    }
    let edited = cuts::edited(tools, &arguments.apply, &limits.ignore, tasks);
    let meter = limits.basis.for_server(&measured.name);
    if let Some(saved) = meter
        .saving(counted, &edited)
        .filter(|_| !arguments.apply.is_empty())
    {
        let before = meter.whole(counted);
        console::note(&format!(
            "With these cuts and the safe ones, the tokens {} go from {} to {} ({}).",
            report::figures::in_view(limits.basis),
            thousands(before),
            thousands(before - saved),
            signed_percent(-100.0 * saved as f64 / before.max(1) as f64)
        ));
        if limits.basis != Basis::Wire {
            let whole_list = Tokenizer::O200k.count(&canonical_array(&edited));
            console::note(&format!(
                "The whole tool list, which the badge shows, goes from {} to {} tokens.",
                thousands(counted.wire),
                thousands(whole_list)
            ));
        }
    }
    let searched = tasks.filter(|tasks| !tasks.clients.is_empty());
    match searched.map(|tasks| tasks.effect_of(&edited)) {
        Some(effect) if !effect.lost.is_empty() => {
            console::warn(&format!("The edited list {effect}."))
        }
        Some(effect) => console::note(&format!("The edited list {effect}.")),
        None if chosen.iter().any(|cut| cut.removes_words) => console::warn(
            "These cuts change words, and are unchecked. Set `tasks` to see whether a search still finds each tool.",
        ),
        None => {}
    }
    if let Some(path) = &arguments.slim {
        files::write(path, &(Json::Array(edited).indented(0) + "\n"))?;
        console::note(&format!("Wrote {}.", path.display()));
    }
    Ok(())
}
