//! Findings against the MCP specification, and against what clients really do.

mod checks;
mod rules;

use std::collections::HashSet;

pub use rules::RULES;
use serde::{Deserialize, Serialize};

use super::cuts::Suggestion;
use super::{Schema, located};
use crate::json::Json;
use crate::list::capture::Capture;
use crate::rule_docs::About;
use crate::text::phrases::plural;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Info,
    Warning,
    Error,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule_id: String,
    pub severity: Level,
    /// `None` for the server's instructions.
    pub tool: Option<String>,
    pub path: String,
    pub message: String,
    pub fix: String,
    pub source: String,
}

/// A cut is a finding where `fail-on-lint` names its kind.
impl From<&Suggestion> for Finding {
    fn from(cut: &Suggestion) -> Self {
        Self {
            rule_id: cut.kind.clone(),
            severity: Level::Info,
            tool: Some(cut.tool.clone()),
            path: cut.path.clone(),
            message: format!("This costs {}.", plural(cut.saved_tokens, "token")),
            fix: cut.message.clone(),
            source: "Named under `fail-on-lint`".to_owned(),
        }
    }
}

pub struct LintRule {
    pub about: About,
    pub level: Level,

    /// A heading of the specification, or a client's bug report.
    pub source: &'static str,
    check: fn(&Tool) -> Vec<LintHit>,
}

/// What a rule looks at.
struct Tool<'a> {
    json: &'a Json,
    schemas: Vec<Schema<'a>>,
    /// An earlier tool has the same name.
    repeats_a_name: bool,
    server: &'a str,
}

/// A pointer within the tool, and what is wrong there.
type LintHit = (String, String);

/// The gravest first.
pub fn check(server: &str, capture: &Capture) -> Vec<Finding> {
    let finding = |rule: &LintRule, tool: Option<&str>, path, message| Finding {
        rule_id: rule.about.id.to_owned(),
        severity: rule.level,
        tool: tool.map(str::to_owned),
        path,
        message,
        fix: rule.about.fix.to_owned(),
        source: rule.source.to_owned(),
    };
    let mut findings = Vec::new();
    let mut names = HashSet::new();
    for (json, name, path) in located(capture.tools()) {
        let repeats_a_name = json.text("name").is_some_and(|name| names.contains(name));
        names.extend(json.text("name"));
        let tool = Tool {
            json,
            schemas: Schema::walk_both(json),
            repeats_a_name,
            server,
        };
        // An entry that is not an object would break every other rule too, so only the first rule
        // runs.
        let is_object = json.as_object().is_some();
        let rules = if is_object { RULES } else { &RULES[..1] };
        for rule in rules {
            for (within, message) in (rule.check)(&tool) {
                let path = format!("{path}{within}");
                findings.push(finding(rule, Some(name), path, message));
            }
        }
    }
    let cut = capture
        .instructions()
        .and_then(crate::clients::describe_excess);
    findings.extend(
        cut.map(|message| finding(&rules::TEXT_CUT, None, "/instructions".to_owned(), message)),
    );
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    findings
}

#[cfg(test)]
mod tests;
