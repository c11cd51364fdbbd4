//! What `profile --all` shows below the first screen.

use mcp_cost_core::formats::profile::Profile;
use mcp_cost_core::render::document::{Block, bar, list, paragraph, table};
use mcp_cost_core::report::profile_advice::{client_problems, cuts_by_kind, findings};
use mcp_cost_core::report::side_lists::side_lists;
use mcp_cost_core::report::{clients, cost, cuts, tasks};
use mcp_cost_core::text::phrases::{plural, quoted, series, thousands};

pub fn document(profile: &Profile) -> Vec<Block> {
    let coverage = profile.task_coverage.iter();
    let sections = [
        (
            "Client problems",
            Vec::from_iter(list(client_problems(profile, true))),
        ),
        (
            "Tasks",
            coverage
                .flat_map(|coverage| tasks::misses(&profile.tasks, coverage))
                .collect(),
        ),
        (
            "What to cut, counted in the whole tool list",
            list(cuts_by_kind(profile))
                .into_iter()
                .chain(cuts::each(&profile.suggestions))
                .collect(),
        ),
        ("Lint", Vec::from_iter(list(findings(profile, true)))),
        (
            "What clients send, with the instructions",
            Vec::from_iter(clients::figures(&profile.clients)),
        ),
        (
            "Where the tokens of the whole tool list go",
            breakdown(profile),
        ),
        ("Scores for how the tools are written", quality(profile)),
        (
            "Cost of 1,000 requests",
            cost::by_model(&profile.cost, !profile.tools.is_empty())
                .into_iter()
                .chain(list(estimates(profile)))
                .collect(),
        ),
    ];
    let mut blocks = Vec::new();
    for (title, section) in sections {
        if !section.is_empty() {
            blocks.push(Block::Subheading(title.to_owned(), None));
            blocks.extend(section);
        }
    }
    blocks
}

fn breakdown(profile: &Profile) -> Vec<Block> {
    let tools = profile.heaviest();
    let views = &profile.views;
    let shown = tools.iter().map(|tool| {
        let [tokens, name, description, input, output, other] = [
            tool.tokens,
            tool.name_tokens,
            tool.description_tokens,
            tool.input_schema_tokens,
            tool.output_schema_tokens,
            tool.other_tokens,
        ]
        .map(thousands);
        let share = format!("{:.1}%", 100.0 * tool.tokens as f64 / views.wire as f64);
        [
            quoted(&tool.name),
            tokens,
            share,
            bar(tool.tokens as f64 / tools[0].tokens as f64),
            name,
            description,
            input,
            output,
            other,
        ]
    });
    let mut blocks = vec![paragraph(part_totals(profile))];
    blocks.extend(table(
        [
            "Tool", ">Tokens", ">Share", "", ">Name", ">Text", ">Input", ">Output", ">Other",
        ],
        shown,
    ));
    let [wire, model] = [views.wire, views.model].map(thousands);
    let mut notes = vec![format!(
        "In {}: {wire} for the whole tool list, of which {model} are the names, descriptions and input schemas that a model can be sent.",
        quoted(&profile.tokenizer)
    )];
    notes.extend(
        profile
            .instruction_tokens
            .filter(|tokens| *tokens > 0)
            .map(|tokens| format!("The server's instructions add {}.", plural(tokens, "token"))),
    );
    if views.inlined.is_none() {
        notes.push("With its references inlined the list would grow by over 4 MiB, so that view is unavailable, and quality is scored on the schemas as they are.".to_owned());
    }
    if !profile.not_inlined.is_empty() {
        notes.push(format!(
            "Left out of the quality scores, for a reference that cannot be followed: {}.",
            series(profile.not_inlined.iter().map(|name| quoted(name)), 5)
        ));
    }
    notes.extend(side_lists(&profile.other_lists));
    blocks.extend(list(notes));
    blocks
}

fn part_totals(profile: &Profile) -> String {
    let parts = &profile.parts;
    let mut named = [
        (parts.name_tokens, "names"),
        (parts.description_tokens, "descriptions"),
        (parts.input_schema_tokens, "input schemas"),
        (parts.output_schema_tokens, "output schemas"),
        (parts.other_tokens, "other fields"),
    ];
    named.sort_by_key(|(tokens, _)| -tokens);
    let share = |(tokens, name): &(i64, &str)| {
        format!(
            "{} in {name} ({:.0}%)",
            thousands(*tokens),
            100.0 * *tokens as f64 / profile.views.wire as f64
        )
    };
    let shares: Vec<_> = named
        .iter()
        .filter(|(tokens, _)| *tokens > 0)
        .map(share)
        .collect();
    if shares.is_empty() {
        "The list is empty.".to_owned()
    } else {
        format!("In all tools together: {}.", series(shares, usize::MAX))
    }
}

fn quality(profile: &Profile) -> Vec<Block> {
    let hygiene = profile.hygiene.as_ref().map(|hygiene| {
        let dimensions: Vec<_> = hygiene
            .dimensions
            .iter()
            .map(|(name, score)| format!("{} {score:.0}", name.replace('_', " ")))
            .collect();
        format!(
            "Hygiene {} ({}): {}. It cannot see whether a text is true, or has the words that users ask with.",
            hygiene.grade,
            hygiene.score,
            dimensions.join(", ")
        )
    });
    let retrievability = profile.retrievability.map(|found| {
        format!(
            "A search by its own words finds {:.0}% of the tools in the top three (mean reciprocal rank {}). That stays high even if each tool has another's description, so it cannot show whether a cut does harm. `tasks` can.",
            100.0 * found.top3_fraction,
            found.mrr
        )
    });
    let too_much_work = || {
        "The search score is unavailable, because too many tools share the same words.".to_owned()
    };
    let retrievability = retrievability.or(profile.hygiene.as_ref().map(|_| too_much_work()));
    list(hygiene.into_iter().chain(retrievability))
        .into_iter()
        .collect()
}

fn estimates(profile: &Profile) -> impl Iterator<Item = String> {
    let standing = &profile.standing;
    let census = format!(
        "Among {} {} servers, whose median is {}, what this one sends a model is {}.",
        thousands(standing.servers),
        standing.population,
        thousands(standing.median),
        standing.band
    );
    profile
        .estimates
        .values()
        .map(cost::estimate)
        .chain([census])
}
