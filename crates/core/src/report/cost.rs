//! What the tools cost on each model.

use crate::formats::cost::{Cost, Dollars};
use crate::formats::estimate::{Certainty, Estimate};
use crate::render::document::{Block, paragraph, table};
use crate::text::phrases::{plural, quoted, round, series, thousands};

/// Each model with its own client: what that sends by default, and with every tool loaded.
pub fn by_model(cost: &Cost, has_tools: bool) -> Vec<Block> {
    let mut rows = Vec::new();
    for (index, loaded) in cost.full_load.dollars.iter().enumerate() {
        if let (Some(client), Some(0), true) = (loaded.client, loaded.tokens, has_tools) {
            let cells = [
                &loaded.model,
                client.title(),
                "loses the server",
                "",
                "",
                "",
            ];
            rows.push(cells.map(str::to_owned));
            continue;
        }
        if let Some(mode) = &cost.up_front
            && let Some(up_front) = mode.dollars.get(index)
            && up_front.tokens != loaded.tokens
        {
            rows.push(row(up_front, "up front", cost.context));
        }
        rows.push(row(loaded, "every tool", cost.context));
    }
    let caption = format!(
        "The dollars are modeled, for 1,000 requests at the prices of {}. The window holds {} tokens. Claude's tokenizer makes more tokens of the same text, so its rows are in its own count.",
        cost.prices_as_of,
        thousands(cost.context)
    );
    let header = [
        "Model",
        "Client",
        ">Its tokens",
        ">Of the window",
        ">Cold cache",
        ">Cached",
    ];
    let table = table(header, rows);
    table.into_iter().chain([paragraph(caption)]).collect()
}

fn row(dollars: &Dollars, sent: &str, context: i64) -> [String; 6] {
    [
        dollars.model.clone(),
        dollars.client.map_or(sent.to_owned(), |client| {
            format!("{}, {sent}", client.title())
        }),
        dollars.tokens.map(thousands).unwrap_or_default(),
        // `window_percent` is rounded already, and rounding it again can be a tenth off.
        dollars
            .tokens
            .map(|tokens| format!("{:.1}%", round(100.0 * tokens as f64 / context as f64, 1)))
            .unwrap_or_default(),
        format!("${:.2}", dollars.cold),
        if dollars.caches {
            format!("${:.2}", dollars.cached)
        } else {
            "too short to cache".to_owned()
        },
    ]
}

pub fn estimate(estimate: &Estimate) -> String {
    let figure = match (estimate.tokens, estimate.kind) {
        (Some(tokens), Some(Certainty::Measured)) => {
            format!("{} (measured)", plural(tokens, "token"))
        }
        (Some(tokens), Some(Certainty::Counted)) => plural(tokens, "token"),
        (Some(tokens), _) => format!("about {} (modeled)", plural(tokens, "token")),
        (None, _) => "unavailable".to_owned(),
    };
    let as_text = estimate
        .inlined_text_tokens
        .map(|tokens| format!("; {} for the inlined view as text", thousands(tokens)))
        .unwrap_or_default();
    let gap = estimate
        .unavailable
        .as_ref()
        .map(|cause| format!(" The API's count is unavailable: {cause}."))
        .unwrap_or_default();
    format!(
        "Passed straight to {}, with no client: {figure}{as_text}.{gap}{}",
        quoted(&estimate.model),
        refused_tools(&estimate.rewritten, &estimate.left_out)
    )
}

/// Follows a provider's count, to name the tools that it would have refused. Empty if there are none.
pub fn refused_tools(rewritten: &[String], left_out: &[String]) -> String {
    let mut text = String::new();
    for (names, what) in [(rewritten, "Rewritten"), (left_out, "Left out")] {
        if !names.is_empty() {
            let names = series(names.iter().map(|name| quoted(name)), 5);
            text += &format!(" {what}, since the API would refuse them: {names}.");
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_of_the_window_is_rounded_once() {
        let dollars = Dollars {
            model: "Any".to_owned(),
            client: None,
            tokens: Some(2697),
            window_percent: Some(1.35),
            cold: 0.0,
            cached: 0.0,
            caches: true,
            kind: Certainty::Modeled,
        };
        assert_eq!(row(&dollars, "every tool", 200_000)[3], "1.3%");
    }
}
