//! What `explain --json` prints.

use mcp_cost_core::copy_fields;
use mcp_cost_core::list::saved::FORMAT_VERSION;
use mcp_cost_core::rule_docs::Part;
use mcp_cost_core::rules::explanations::{Explanation, Family};
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ExplainedRules {
    format_version: i64,
    rules: Vec<ExplainedRule>,
}

#[derive(Serialize)]
struct ExplainedRule {
    rule: &'static str,
    family: Family,
    finds: &'static str,
    why: &'static str,
    fix: &'static str,
    note: String,
    part: Part,
    before: &'static str,
    after: &'static str,
}

copy_fields! { rule: Explanation => ExplainedRule {
    family, note,
    rule: rule.about.id, finds: rule.about.finds, why: rule.about.why, fix: rule.about.fix,
    part: rule.about.part, before: rule.about.before, after: rule.about.after,
}}

impl ExplainedRules {
    pub fn new(rules: &[Explanation]) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            rules: mcp_cost_core::formats::converted(rules),
        }
    }
}
