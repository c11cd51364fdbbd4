//! A baseline that began as a saved list, which may not be what its server sends.

use super::{Baseline, Warning};
use crate::list::observation::Observation;
use crate::list::saved::{self, Note};

impl Baseline {
    /// Release 1 stored a saved list without converting it. If today's list was converted, so is
    /// this copy in memory, and upgrading shows no change.
    pub fn convert_like(&mut self, now: &Observation) {
        if now.facts.unconverted_hash.is_some()
            && let Ok(Some((counted, _))) = saved::converted(&self.counted.capture)
        {
            self.counted = counted;
        }
    }

    pub(super) fn warnings_beside(&self, now: &Observation) -> Vec<Warning> {
        let mut notes = self.notes.clone();
        // A baseline from the history or a measurement has lost its notes, so look for null padding
        // again.
        if notes.is_empty() && Note::detect_nulls(now.counted.capture.tools()).is_none() {
            notes.extend(Note::detect_nulls(self.counted.capture.tools()));
        }
        // Today's list has a warning of its own about the same files.
        let todays = now.facts.saved_notes();
        notes.retain(|note| !matches!(note, Note::SameName { .. }) || !todays.contains(note));
        notes.into_iter().map(Warning::SavedBaseline).collect()
    }
}
