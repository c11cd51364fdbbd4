//! What a change does to the gate itself.

use std::collections::BTreeSet;

use itertools::Itertools;
use strum::IntoEnumIterator;

use super::{Budget, Limits, Rule};
use crate::clients::ClientSet;
use crate::rules::lint::Level;
use crate::text::phrases::{quoted, thousands};

/// How one server's gate differs from the one that the base's files set up.
#[derive(Default)]
pub struct GateChanges {
    pub settings: Vec<LimitChange>,
    /// Set only for the run's first server, so that each removal is reported once.
    pub removed_servers: Vec<String>,
}

/// A setting that was set, changed or removed. A value that is not shown is an empty text.
#[derive(Clone, Debug)]
pub struct LimitChange {
    pub name: String,
    pub before: Option<String>,
    pub after: Option<String>,
    /// Something may pass now that failed before.
    pub is_looser: bool,
}

impl LimitChange {
    /// `None` if the two values are the same.
    pub fn new(name: &str, [before, after]: [Option<String>; 2], is_looser: bool) -> Option<Self> {
        (before != after).then(|| Self {
            name: name.to_owned(),
            before,
            after,
            is_looser,
        })
    }

    /// An edit whose values may hold a secret, or are too long to show.
    pub fn unshown(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            before: Some(String::new()),
            after: Some(String::new()),
            is_looser: true,
        }
    }

    pub fn removal(name: &str) -> Self {
        Self {
            after: None,
            ..Self::unshown(name)
        }
    }

    fn compare_counts(name: &str, counts: [Option<i64>; 2]) -> Option<Self> {
        Self::new(
            name,
            counts.map(|count| count.map(thousands)),
            has_risen(counts),
        )
    }

    fn compare_percents(name: &str, percents: [Option<f64>; 2]) -> Option<Self> {
        let shown = percents.map(|percent| Some(format!("{}%", percent?)));
        Self::new(name, shown, has_risen(percents))
    }

    /// Whether this only reflects a new default. Older history entries record the earlier defaults,
    /// which would otherwise be reported as changed settings.
    pub(super) fn is_to_a_default(&self) -> bool {
        matches!(
            (
                self.name.as_str(),
                self.before.as_deref(),
                self.after.as_deref()
            ),
            ("basis", Some("wire"), Some("model")) | ("fail-on-client", Some("false"), None)
        )
    }
}

/// Whether a ceiling was raised or removed.
fn has_risen<T: PartialOrd>([before, after]: [Option<T>; 2]) -> bool {
    before.is_some() && (after.is_none() || after > before)
}

impl Limits {
    /// An entry of a map is named `setting: key`.
    pub fn changes_since(&self, earlier: &Self) -> Vec<LimitChange> {
        let both = [earlier, self];
        let mut changes = vec![
            LimitChange::new(
                "basis",
                both.map(|side| Some(side.basis.name().to_owned())),
                true,
            ),
            LimitChange::compare_percents(
                "threshold-percent",
                both.map(|side| side.threshold_percent),
            ),
            LimitChange::compare_counts(
                "threshold-absolute",
                both.map(|side| side.threshold_absolute),
            ),
        ];
        changes.extend(changed_checks(both));
        for budget in Budget::iter() {
            let ceilings = both.map(|side| side.budgets.get(&budget).copied());
            changes.push(LimitChange::compare_counts(
                budget.definition().setting,
                ceilings,
            ));
        }
        for probe in BTreeSet::from_iter(both.iter().flat_map(|side| side.probes.keys())) {
            let budgets = both.map(|side| side.probes.get(probe).copied().unwrap_or_default());
            let name = |key| format!("probes: {probe}: {key}");
            changes.extend([
                LimitChange::compare_counts(
                    &name("max-tokens"),
                    budgets.map(|side| side.max_tokens),
                ),
                LimitChange::compare_counts(&name("max-bytes"), budgets.map(|side| side.max_bytes)),
                LimitChange::compare_percents(
                    &name("threshold-percent"),
                    budgets.map(|side| side.threshold_percent),
                ),
            ]);
        }
        for glob in BTreeSet::from_iter(both.iter().flat_map(|side| side.tool_budgets.keys())) {
            let shown = both.map(|side| side.tool_budgets.get(glob).copied().map(thousands));
            let in_force = both.map(|side| Some(side.for_tool(Budget::ToolTokens, glob)?.1));
            changes.push(LimitChange::new(
                &format!("tool-budgets: {glob}"),
                shown,
                has_risen(in_force),
            ));
        }
        changes.into_iter().flatten().collect()
    }
}

fn changed_checks(both: [&Limits; 2]) -> Vec<Option<LimitChange>> {
    let [before, after] = both;
    let has_dropped = |rule| before.is_on(rule) && !after.is_on(rule);
    let switch = |rule: Rule, is_looser| {
        let shown = both.map(|side| side.is_on(rule).then(|| "true".to_owned()));
        LimitChange::new(rule.setting(), shown, is_looser)
    };
    let fail_on_client = both.map(|side| {
        (!side.is_on(Rule::LossInClient)).then(|| side.is_on(Rule::FailOnClient).to_string())
    });
    let lint = both.map(|side| {
        let rules = side.fail_on_rules.iter().map(String::as_str);
        let text = side
            .fail_on_lint
            .map(Level::name)
            .into_iter()
            .chain(rules)
            .join(", ");
        Some(text).filter(|text| !text.is_empty())
    });
    let clients = both.map(|side| {
        let mut ids = side.clients.members.iter().map(|client| client.id());
        (side.clients != ClientSet::default()).then(|| ids.join(", "))
    });
    let ignored = both.map(|side| {
        let mut entries = side.ignore.0.iter().sorted().map(|entry| quoted(entry));
        Some(entries.join(", ")).filter(|text| !text.is_empty())
    });
    let lowest_scores = both.map(|side| side.min_grade.map(|grade| grade.floor()));
    vec![
        switch(Rule::FailOnBreaking, has_dropped(Rule::FailOnBreaking)),
        switch(Rule::FailOnTask, has_dropped(Rule::FailOnTask)),
        switch(Rule::AllowEmpty, after.is_on(Rule::AllowEmpty)),
        LimitChange::new(
            "fail-on-client",
            fail_on_client,
            !after.is_on(Rule::FailOnClient)
                && (has_dropped(Rule::FailOnClient) || has_dropped(Rule::LossInClient)),
        ),
        LimitChange::new(
            "fail-on-lint",
            lint,
            has_risen(both.map(|side| side.fail_on_lint))
                || !before.fail_on_rules.is_subset(&after.fail_on_rules),
        ),
        LimitChange::new(
            "min-grade",
            both.map(|side| side.min_grade.map(|grade| grade.to_string())),
            lowest_scores[1] < lowest_scores[0],
        ),
        LimitChange::new(
            "clients",
            clients,
            !before.clients.members.is_subset(&after.clients.members),
        ),
        LimitChange::new(
            "ignore",
            ignored,
            after
                .ignore
                .0
                .iter()
                .any(|entry| !before.ignore.0.contains(entry)),
        ),
    ]
}
