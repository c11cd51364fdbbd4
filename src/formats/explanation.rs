//! What `explain --json` prints.

use serde::Serialize;

use crate::analysis::explanations::{Explanation, Family};
use crate::list::about::Part;
use crate::list::saved::FORMAT_VERSION;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ExplainedRules<'a> {
    format_version: i64,
    rules: Vec<ExplainedRule<'a>>,
}

#[derive(Serialize)]
struct ExplainedRule<'a> {
    rule: &'a str,
    family: Family,
    finds: &'a str,
    why: &'a str,
    fix: &'a str,
    note: &'a str,
    part: Part,
    before: &'a str,
    after: &'a str,
}

impl<'a> ExplainedRules<'a> {
    pub fn new(rules: &'a [Explanation]) -> Self {
        let published = |rule: &'a Explanation| ExplainedRule {
            rule: rule.id,
            family: rule.family,
            finds: rule.about.finds,
            why: rule.about.why,
            fix: rule.fix,
            note: &rule.note,
            part: rule.about.part,
            before: rule.about.before,
            after: rule.about.after,
        };
        Self {
            format_version: FORMAT_VERSION,
            rules: rules.iter().map(published).collect(),
        }
    }
}
