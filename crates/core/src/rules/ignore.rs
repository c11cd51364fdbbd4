//! The lint rules, savings and client rules that a user has silenced.

use wildmatch::WildMatch;

use crate::clients::{Assessment, Problem};

/// Each entry is `rule` or `rule:tool-glob`.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct IgnoreList(pub Vec<String>);

impl IgnoreList {
    /// The name under which a tool's breaking changes are ignored.
    pub const BREAKING: &str = "breaking";

    pub fn covers_breaking_changes(&self, tool: &str) -> bool {
        self.covers(Self::BREAKING, Some(tool))
    }

    pub fn covers_problem(&self, problem: &Problem) -> bool {
        self.covers(problem.rule.id(), problem.tool.as_deref())
    }

    /// The assessments, without the problems that are silenced.
    pub fn applied_to(&self, mut assessments: Vec<Assessment>) -> Vec<Assessment> {
        for assessment in &mut assessments {
            assessment
                .problems
                .retain(|problem| !self.covers_problem(problem));
        }
        assessments
    }

    /// `tool` is `None` for something about the whole server, which no glob matches.
    pub fn covers(&self, rule: &str, tool: Option<&str>) -> bool {
        self.0.iter().any(|entry| match entry.split_once(':') {
            Some((ignored, glob)) => {
                ignored == rule && tool.is_some_and(|tool| WildMatch::new(glob).matches(tool))
            }
            None => entry == rule,
        })
    }
}
