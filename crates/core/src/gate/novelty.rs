//! Whether a lint finding or a client problem is new since the baseline.

use std::collections::HashMap;

use crate::clients::{Effect, Problem};
use crate::list::capture::within_tool;
use crate::rules::lint::Finding;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Novelty {
    New,
    /// The baseline has less of it.
    Worse,
    Known,
}

/// What makes two findings in two lists the same one, wherever their tool stands there.
#[derive(PartialEq, Eq, Hash)]
pub struct Identity<'a> {
    rule: &'a str,
    effect: Option<Effect>,
    tool: Option<&'a str>,
    pointer: &'a str,
}

pub trait Comparable {
    fn identity(&self) -> Identity<'_>;

    /// How much is wrong, for a finding that a change can make worse.
    fn extent(&self) -> usize {
        0
    }
}

impl Comparable for Finding {
    fn identity(&self) -> Identity<'_> {
        Identity {
            rule: &self.rule_id,
            effect: None,
            tool: self.tool.as_deref(),
            pointer: within_tool(&self.path),
        }
    }
}

impl Comparable for Problem {
    fn identity(&self) -> Identity<'_> {
        Identity {
            rule: self.rule.id(),
            effect: Some(self.effect),
            tool: self.tool.as_deref(),
            pointer: within_tool(&self.path),
        }
    }

    fn extent(&self) -> usize {
        self.extent
    }
}

/// The baseline's findings, each under the name that its tool has today.
pub struct EarlierFindings<'a>(HashMap<Identity<'a>, usize>);

impl<'a> EarlierFindings<'a> {
    pub fn new<F: Comparable + 'a>(
        findings: impl IntoIterator<Item = &'a F>,
        new_names: &HashMap<&str, &'a str>,
    ) -> Self {
        let mut extents = HashMap::new();
        for finding in findings {
            let mut identity = finding.identity();
            identity.tool = identity
                .tool
                .map(|tool| *new_names.get(tool).unwrap_or(&tool));
            extents.insert(identity, finding.extent());
        }
        Self(extents)
    }

    pub fn compare(&self, finding: &'a impl Comparable) -> Novelty {
        match self.0.get(&finding.identity()) {
            None => Novelty::New,
            Some(extent) if finding.extent() > *extent => Novelty::Worse,
            Some(_) => Novelty::Known,
        }
    }

    pub fn cover(&self, finding: &'a impl Comparable) -> bool {
        self.compare(finding) == Novelty::Known
    }
}
