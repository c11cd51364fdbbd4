//! Bounds the time and the memory of a comparison, by counting its steps.
//!
//! A step is about one JSON value looked at. Counting, unlike a clock, gives every machine the same
//! verdict.

use std::cell::Cell;

use crate::json::Json;

/// Each task has this many steps for each value of its schemas, whatever the others have used.
const OWN_STEPS: usize = 20;
/// All the tasks of one comparison share these, and one may take a third of them.
const SHARED_STEPS: usize = 30_000_000;
/// A copy also takes memory, which is scarcer than time.
const STEPS_TO_COPY: usize = 8;

pub struct Work {
    shared: Cell<usize>,
    /// What is left for the current task: `own` of its own steps, `left` with the shared ones too.
    own: Cell<usize>,
    left: Cell<usize>,
}

impl Work {
    pub fn new() -> Self {
        Self {
            shared: SHARED_STEPS.into(),
            own: 0.into(),
            left: 0.into(),
        }
    }

    /// Starts a task on these two schemas.
    pub fn start(&self, old: &Json, new: &Json) {
        self.own.set(OWN_STEPS * (weight(old) + weight(new)));
        self.left
            .set(self.own.get() + self.shared.get().min(SHARED_STEPS / 3));
    }

    /// Says whether the task may go on.
    pub fn spend(&self, steps: usize) -> bool {
        let steps = steps.min(self.left.get());
        let own = steps.min(self.own.get());
        self.own.set(self.own.get() - own);
        self.shared.set(self.shared.get() - (steps - own));
        self.left.set(self.left.get() - steps);
        !self.is_exhausted()
    }

    pub fn spend_on_copies(&self, value: &Json, copies: usize) -> bool {
        !self.is_exhausted() && self.spend(copies.saturating_mul(STEPS_TO_COPY * weight(value)))
    }

    /// Stops the task when it hits some other limit, such as the one on depth.
    pub fn give_up(&self) {
        self.left.set(0);
    }

    pub fn is_exhausted(&self) -> bool {
        self.left.get() == 0
    }
}

/// The steps that it takes to look at all of a value.
pub fn weight(value: &Json) -> usize {
    let of_text = |text: &str| 1 + text.len() / 32;
    match value {
        Json::String(text) => of_text(text.as_str()),
        Json::Array(items) => 1 + items.iter().map(weight).sum::<usize>(),
        Json::Object(members) => {
            1 + members
                .iter()
                .map(|(key, member)| of_text(key.as_str()) + weight(member))
                .sum::<usize>()
        }
        Json::Null | Json::Bool(_) | Json::Number(..) => 1,
    }
}
