//! The earlier list that a run compares with, and where it came from.

use std::sync::Arc;

use super::Limits;
use crate::clients::Listing;
use crate::list::observation::{Delivery, Observation, ProbeSize, SideSizes};
use crate::list::resolved::Package;
use crate::tokens::Counted;

/// The earlier list that a run compares with.
pub struct Baseline {
    pub counted: Counted,
    /// `None` if it is not on record. It is then taken to be unchanged.
    pub delivery: Option<Delivery>,
    pub sdk: Option<Package>,
    pub side_sizes: SideSizes,
    pub probes: Vec<ProbeSize>,
    pub origin: BaselineOrigin,
    /// What is to be said of the file that it was read from.
    pub notes: Vec<crate::list::saved::Note>,
}

pub enum BaselineOrigin {
    /// A file or a command, with the words that name it in a report.
    Given(String),
    /// The server as it was built from the commit that `against` names.
    Ref { name: String, commit: String },
    /// Only the history records the limits of its time.
    History {
        branch: Option<String>,
        commit: Option<String>,
        limits: Arc<Limits>,
    },
}

impl Baseline {
    pub fn given(Observation { counted, facts }: Observation, source: String) -> Self {
        Self {
            counted,
            delivery: Some(facts.delivery),
            sdk: facts.resolved.sdk.clone(),
            side_sizes: facts.side_sizes(),
            origin: BaselineOrigin::Given(source),
            notes: facts.saved_notes(),
            probes: facts.probes,
        }
    }

    /// The baseline as a client would receive it. Instructions or a delivery that only one side
    /// records are assumed unchanged.
    pub(super) fn listing_beside<'a>(&'a self, name: &'a str, now: &'a Observation) -> Listing<'a> {
        let capture = &self.counted.capture;
        let instructions = match (capture.instructions(), now.counted.capture.instructions()) {
            (Some(recorded), Some(_)) => recorded,
            (_, todays) => todays.unwrap_or_default(),
        };
        let mut listing = Listing::new(name, capture, self.delivery.unwrap_or(now.facts.delivery));
        listing.installation = now.facts.installation.clone();
        listing.with_instructions(instructions)
    }

    /// The commit of its entry in the history.
    pub fn commit(&self) -> Option<&str> {
        match &self.origin {
            BaselineOrigin::Given(_) | BaselineOrigin::Ref { .. } => None,
            BaselineOrigin::History { commit, .. } => commit.as_deref(),
        }
    }
}
