//! One cut: the edits that make it, and what they save.

use crate::json::Json;
use crate::tokens::Tokenizer;

/// Replaces, or removes, the value at a pointer within a tool.
type Edit = (String, Option<Json>);

/// Edits that are made and priced together.
#[derive(Clone, Debug)]
pub struct Cut {
    /// The value that holds them all.
    pub scope: String,
    /// The place that a reader is pointed to.
    pub subject: String,
    edits: Vec<Edit>,
}

impl Cut {
    /// `None` if there are no edits.
    pub fn from_edits(scope: String, edits: Vec<Edit>) -> Option<Self> {
        let subject = match &edits[..] {
            [] => return None,
            [(only, _)] => only.clone(),
            _ => scope.clone(),
        };
        Some(Self {
            scope,
            subject,
            edits,
        })
    }

    pub fn single(path: String, replacement: Option<Json>) -> Self {
        Self {
            scope: path.clone(),
            subject: path.clone(),
            edits: vec![(path, replacement)],
        }
    }

    pub fn rewrite(path: String, text: &str) -> Self {
        Self::single(path, Some(text.into()))
    }

    /// Applies the edits to `value`, which stands at `origin` within the tool.
    pub fn apply(&self, value: &mut Json, origin: &str) {
        for (path, replacement) in &self.edits {
            let path = &path[origin.len()..];
            match (replacement, value.at_mut(path)) {
                (Some(replacement), Some(target)) => *target = replacement.clone(),
                _ => value.remove_at(path),
            }
        }
    }

    /// What becomes of `value`, which stands at `origin`. `None` if it is removed.
    pub fn applied_at(&self, value: &Json, origin: &str) -> Option<Json> {
        let removes_it = |(path, replacement): &Edit| path == origin && replacement.is_none();
        if self.edits.iter().any(removes_it) {
            return None;
        }
        let mut after = value.clone();
        self.apply(&mut after, origin);
        Some(after)
    }

    /// The tokens of the value at `origin` once it is cut.
    pub fn tokens_after(&self, value: &Json, origin: &str, tokenizer: Tokenizer) -> i64 {
        let after = self.applied_at(value, origin);
        after.map_or(0, |after| tokenizer.count(&after.canonical()))
    }
}
