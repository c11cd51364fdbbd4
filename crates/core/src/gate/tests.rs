use serde_json::{Value, json};

use super::*;
use crate::formats::limits::StoredLimits;
use crate::list::observation::{Facts, Observation};
use crate::secrets::Secrets;
use crate::testing::counted;
use crate::tokens::Counted;

/// One tool with a description of this many tokens.
fn list(words: usize) -> Counted {
    counted(&json!([{"name": "find", "description": vec!["word"; words].join(" ")}]).to_string())
}

fn limits(settings: Value) -> Limits {
    Limits::from(&serde_json::from_value::<StoredLimits>(settings).unwrap())
}

/// The rules that fail, and those that only warn.
fn rules(
    before: (usize, Value),
    now: (usize, Value),
    run_kind: RunKind,
) -> (Vec<String>, Vec<String>) {
    let origin = BaselineOrigin::History {
        branch: None,
        commit: None,
        limits: limits(before.1).into(),
    };
    let baseline = Baseline {
        notes: Vec::new(),
        counted: list(before.0),
        delivery: Default::default(),
        sdk: None,
        side_sizes: Default::default(),
        probes: Vec::new(),
        origin,
    };
    let observation = Observation {
        counted: list(now.0),
        facts: Facts::default(),
    };
    let limits = limits(now.1);
    let mut review = Review::new(
        "s",
        &observation,
        Some(&baseline),
        &limits,
        &Secrets::default(),
    );
    review.judge(run_kind);
    let names = |violations: &[Violation]| {
        violations
            .iter()
            .map(|violation| violation.rule.setting().to_owned())
            .collect()
    };
    (
        names(&review.judgement.violations),
        names(&review.judgement.inherited),
    )
}

#[test]
fn equal_passes_and_one_more_fails() {
    let size = list(50);
    for (rule, limit) in [
        ("max-tokens", size.wire),
        ("max-tool-tokens", size.tools[0].wire),
        ("max-description-tokens", 50),
        ("max-tools", 1),
        ("threshold-absolute", 10),
    ] {
        let failing = |limit: i64| {
            rules(
                (40, json!({})),
                (50, json!({rule: limit})),
                RunKind::Publishing,
            )
            .0
        };
        assert_eq!(failing(limit), [""; 0], "{rule}");
        assert_eq!(failing(limit - 1), [rule]);
    }
}

#[test]
fn a_percentage_is_judged_in_whole_tokens() {
    let over_by = |percent: f64, base, delta| {
        Growth {
            base,
            delta,
            harm: Default::default(),
        }
        .violations(&limits(json!({"threshold-percent": percent})))
        .first()
        .map(|over| over.over_by)
    };
    assert_eq!(over_by(5.0, 2640, 183), Some(51.0));
    assert_eq!(
        (over_by(0.7, 1000, 7), over_by(0.7, 1000, 8)),
        (None, Some(1.0))
    );
    assert_eq!(
        (over_by(0.0, 100_000, 0), over_by(0.0, 100_000, 1)),
        (None, Some(1.0))
    );
}

#[test]
fn a_change_answers_only_for_what_it_worsens_sets_or_tightens() {
    let budget = |limit: i64| json!({"max-description-tokens": limit});
    let rule = || vec!["max-description-tokens".to_owned()];
    let fails = (rule(), vec![]);
    let warns = (vec![], rule());
    assert_eq!(
        rules((50, budget(30)), (50, budget(30)), RunKind::Proposal),
        warns
    );
    assert_eq!(
        rules((50, budget(30)), (45, budget(40)), RunKind::MergeQueue),
        warns
    );
    assert_eq!(
        rules((50, budget(30)), (51, budget(30)), RunKind::Proposal),
        fails
    );
    assert_eq!(
        rules((50, budget(30)), (50, budget(29)), RunKind::Proposal),
        fails
    );
    assert_eq!(
        rules((50, json!({})), (50, budget(30)), RunKind::Proposal),
        fails
    );
    assert_eq!(
        rules((50, budget(30)), (50, budget(30)), RunKind::Publishing),
        fails
    );
}

#[test]
fn lint_and_grade_are_inherited_too() {
    let gates = json!({"fail-on-lint": "error", "min-grade": "A"});
    let both = ["fail-on-lint", "min-grade"];
    assert_eq!(
        rules((50, gates.clone()), (50, gates.clone()), RunKind::Proposal).1,
        both
    );
    assert_eq!(
        rules((50, json!({})), (50, gates.clone()), RunKind::Proposal).0,
        both
    );
    assert_eq!(
        rules((50, gates.clone()), (1, gates), RunKind::Proposal).0,
        ["min-grade"]
    );
    let ignoring = json!({"fail-on-lint": "error", "ignore": ["input-schema-missing:f*"]});
    assert_eq!(
        rules((50, json!({})), (50, ignoring), RunKind::Publishing).0,
        [""; 0]
    );
}

#[test]
fn a_merge_queue_judges_budgets_alone() {
    let settings = json!({"threshold-percent": 5.0, "max-tokens": 20});
    assert_eq!(
        rules((5, json!({})), (50, settings), RunKind::MergeQueue).0,
        ["max-tokens"]
    );
}

#[test]
fn the_exact_name_wins_then_the_longest_glob() {
    let limits = limits(
        json!({"max-tool-tokens": 1, "tool-budgets": {"ab": 2, "a*": 3, "ab*": 4, "*ab*": 5}}),
    );
    assert_eq!(
        ["x", "ab", "ax", "abc"].map(|name| limits.for_tool(Budget::ToolTokens, name).unwrap().1),
        [1, 2, 3, 5]
    );
    assert_eq!(
        limits
            .unmatched_exceptions(&[&counted(r#"[{"name":"abc"}]"#)])
            .len(),
        1
    );
}
