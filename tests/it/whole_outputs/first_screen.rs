//! However large a change is, what stands before the first fold keeps its budget and adds up.

use mcp_cost_core::clients::Basis;
use mcp_cost_core::formats::report::{Report, RunDetails, ServerReport};
use mcp_cost_core::gate::{Baseline, Budget, Limits, Review, Rule, RunKind};
use mcp_cost_core::list::observation::Observation;
use mcp_cost_core::list::saved;
use mcp_cost_core::render::markdown;
use mcp_cost_core::report;
use mcp_cost_core::secrets::Secrets;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use regex::Regex;
use serde_json::{Value, json};

use crate::measure::corpus::measured;
use crate::support::Folder;

fn first_screen(before: &Observation, after: &Observation, limits: &Limits) -> String {
    let secrets = Secrets::default();
    let baseline = Baseline::given(before.clone(), "main".to_owned());
    let mut review = Review::new("shop", after, Some(&baseline), limits, &secrets);
    review.judge(RunKind::Proposal);
    let run = RunDetails {
        name: "shop",
        basis: limits.basis,
        report_only: false,
        how_to_accept: "add the label `mcp-cost: accept`",
        provider_counts: &[],
        changed_settings: &[],
        secrets: &secrets,
    };
    let report = Report::new(vec![ServerReport::judged(&review, &run)]);
    let comment = markdown::render(&report::document(&report, 10));
    comment.split("<details>").next().unwrap().to_owned()
}

fn limits(basis: Basis, is_strict: bool) -> Limits {
    let mut limits = Limits {
        basis,
        threshold_percent: Some(5.0),
        ..Limits::default()
    };
    if is_strict {
        limits.budgets = [(Budget::ToolTokens, 30)].into();
        limits.switches = [Rule::FailOnBreaking, Rule::FailOnClient].into();
    }
    limits
}

fn number(text: &str) -> i64 {
    text.replace(',', "").parse().unwrap()
}

#[track_caller]
fn assert_fits_and_adds_up(screen: &str) {
    let lines: Vec<_> = screen.lines().filter(|line| !line.is_empty()).collect();
    assert!(
        lines.len() <= 18 && screen.split_whitespace().count() <= 220,
        "{screen}"
    );
    let rows = lines.iter().filter(|line| line.starts_with('|')).skip(2);
    let rows: Vec<Vec<_>> = rows
        .map(|row| row.trim_matches(['|', ' ']).split(" | ").collect())
        .collect();
    assert!(
        rows.iter()
            .flatten()
            .all(|cell| cell.chars().count() <= 120),
        "{screen}"
    );

    let figures = Regex::new(r"^(?:([\d,]+) → )?\*\*([\d,]+)\*\*")
        .unwrap()
        .captures(lines[1])
        .unwrap();
    let after = number(&figures[2]);
    let before = figures
        .get(1)
        .map_or(after, |before| number(before.as_str()));
    let sum: i64 = rows.iter().map(|cells| number(cells[2])).sum();
    assert_eq!(sum, after - before, "{screen}");
    let opening = lines[..2].join(" ");
    if let Some(change) = Regex::new(r"(?:grew|shrank) by ([\d,]+) token")
        .unwrap()
        .captures(lines[0])
    {
        assert_eq!(number(&change[1]), (after - before).abs(), "{screen}");
    }
    if let Some(percent) = Regex::new(r"\(([+-][\d.]+)%\)").unwrap().captures(&opening) {
        let exact = 100.0 * (after - before) as f64 / before as f64;
        assert!(
            (percent[1].parse::<f64>().unwrap() - exact).abs() <= 0.051,
            "{screen}"
        );
    }
}

/// Drawn from few names, so that two lists overlap. Some names and texts are very long.
fn lists() -> impl Strategy<Value = Observation> {
    let text = || "((Reads|writes|the|order|`id`|never|now\\.|a\\|b|<b>|名前|\n- side:) ){0,40}";
    let name = || "(get|put|drop)_(file|note|user|order)(_of_the_shop_that_is_open_today){0,3}";
    let parameter = (
        "string|integer|array",
        text(),
        prop::collection::vec("[a-e] [a-e]", 0..3),
    )
        .prop_map(|(kind, text, values)| {
            let mut parameter = json!({"type": kind, "description": text});
            if !values.is_empty() {
                parameter["enum"] = json!(values);
            }
            parameter
        });
    let parameters = prop::collection::btree_map("side|id|query|an id|[a-f]{40}", parameter, 0..5);
    let tool = (text(), parameters, any::<[bool; 3]>()).prop_map(|(text, parameters, [is_read_only, is_closed, requires_all])| {
        let required = Vec::from_iter(parameters.keys().filter(|_| requires_all));
        let schema = json!({"type": "object", "properties": parameters, "required": required, "additionalProperties": !is_closed});
        json!({"description": text, "inputSchema": schema, "annotations": {"readOnlyHint": is_read_only}})
    });
    (prop::collection::btree_map(name(), tool, 1..30), text()).prop_map(|(tools, instructions)| {
        let named = |(name, mut tool): (String, Value)| {
            tool["name"] = name.into();
            tool
        };
        let list = json!({"tools": Value::from_iter(tools.into_iter().map(named)), "instructions": instructions});
        saved::read(&list.to_string()).unwrap()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 120, rng_seed: RngSeed::Fixed(36), failure_persistence: None, max_shrink_iters: 50, ..ProptestConfig::default() })]

    #[test]
    fn any_change_fits_and_adds_up(before in lists(), after in lists(), basis in prop::sample::select(Vec::from_iter(Basis::all())), is_strict in any::<bool>()) {
        assert_fits_and_adds_up(&first_screen(&before, &after, &limits(basis, is_strict)));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_pair_of_the_corpus_fits_and_adds_up() {
    let read = |(_, file)| saved::read(&std::fs::read_to_string(file).unwrap()).unwrap();
    let lists: Vec<_> = measured().into_iter().map(read).collect();
    for (row, before) in lists.iter().enumerate() {
        for (column, after) in lists.iter().enumerate() {
            assert_fits_and_adds_up(&first_screen(
                before,
                after,
                &limits(Basis::Model, row < column),
            ));
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_profile_of_each_list_of_the_corpus_fits_on_a_screen() {
    for (_, file) in measured() {
        let profile = Folder::new()
            .run(&format!("profile --from {}", file.display()))
            .exits(0)
            .stdout;
        assert!(
            profile.lines().count() <= 40 && profile.split_whitespace().count() <= 350,
            "{profile}"
        );
    }
}
