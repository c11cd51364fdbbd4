//! A profile's cuts, problems and findings as sentences, which `profile` and the site both show.

use indexmap::IndexMap;

use super::clients;
use super::details::{finding, findings_beside};
use crate::formats::profile::Profile;
use crate::text::phrases::thousands;

fn grouped<'a, T>(items: Vec<&'a T>, key: impl Fn(&'a T) -> &'a str) -> Vec<Vec<&'a T>> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for item in items {
        groups.entry(key(item)).or_default().push(item);
    }
    groups.into_values().collect()
}

/// One sentence for each kind of saving, the safe ones first.
pub fn cuts_by_kind(profile: &Profile) -> Vec<String> {
    super::cuts::by_kind(&profile.savings, &profile.suggestions)
}

/// One sentence for each kind of problem, or for `each` one.
pub fn client_problems(profile: &Profile, each: bool) -> Vec<String> {
    let mut flaws = clients::flaws(&profile.clients, |_| true);
    flaws.retain(|flaw| each || !flaw.is_harmless());
    if each {
        clients::each(&flaws)
    } else {
        clients::folded(&flaws)
    }
}

/// One sentence for each rule that fires, or for `each` finding.
pub fn findings(profile: &Profile, each: bool) -> Vec<String> {
    let issues = &profile.lint.issues;
    if each {
        return issues.iter().map(finding).collect();
    }
    let sentence = |group: Vec<_>| match group.len() - 1 {
        0 => finding(group[0]),
        others => format!(
            "{} There {} {} more like it.",
            finding(group[0]),
            if others == 1 { "is" } else { "are" },
            thousands(others as i64)
        ),
    };
    grouped(findings_beside(issues, &profile.savings), |finding| {
        &finding.rule_id
    })
    .into_iter()
    .map(sentence)
    .collect()
}
