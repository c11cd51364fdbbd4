//! Launching a server several times, and choosing the list that counts.

use std::time::Duration;

use mcp_cost_core::list::capture::Capture;
use mcp_cost_core::list::observation::{Failure, Observation};
use mcp_cost_core::list::unstable;
use mcp_cost_core::list::warning::ListWarning;
use mcp_cost_core::tokens::Counted;
use tokio::sync::{Mutex, mpsc};

use super::listing::{LaunchPlan, LaunchResult, USUAL_SETTLE};
use super::live::LiveCall;
use super::session::MODERN_VERSION;
use super::{Protocol, Target, launch};

/// How long to listen to a server that announced tools after we had stopped listening.
const PATIENT_SETTLE: Duration = Duration::from_secs(2);

/// Lists the server once for each launch, and keeps the largest list.
pub async fn observe(target: &Target) -> Result<Observation, Failure> {
    let mut plan = LaunchPlan {
        first: true,
        settle: target.options.settle,
        discover_wait: None,
        calls: None,
    };
    let mut first = launch(target, plan).await?;
    if first.changed_late && plan.settle.is_none() {
        plan.settle = Some(PATIENT_SETTLE);
        first = launch(target, plan).await?;
    }
    // Later launches wait only if the first one had reason to.
    plan.first = false;
    plan.settle = first.changed.then(|| plan.settle.unwrap_or(USUAL_SETTLE));
    let (others, modern) = later_launches(target, plan, &first).await?;
    Ok(largest_of(first, others, modern))
}

/// The lists that differ from the first one, and the list in the newest revision if that differs.
async fn later_launches(
    target: &Target,
    plan: LaunchPlan<'_>,
    first: &LaunchResult,
) -> Result<(Vec<Capture>, Option<Capture>), Failure> {
    let mut launches_left = target.options.launches - 1;
    let mut captures = Vec::new();
    let mut modern = None;
    if launches_left > 0 && target.options.protocol == Protocol::Auto && !is_modern(first) {
        let newest_revision_first = LaunchPlan {
            discover_wait: Some(first.time_to_open * 2 + Duration::from_millis(500)),
            ..plan
        };
        match launch(target, newest_revision_first).await {
            Ok(listing) if !is_modern(&listing) => {
                launches_left -= 1;
                captures.push(listing.capture);
            }
            // An SDK may order keys by revision, which says nothing of whether the list is stable.
            Ok(listing) if has_the_same_content(&listing.capture, &first.capture) => {
                launches_left -= 1;
            }
            // The next launch shows whether the revision is the cause.
            Ok(listing) => modern = Some(listing.capture),
            // Some older servers ignore `server/discover`, or crash on it.
            Err(_) => {}
        }
    }
    for _ in 0..launches_left {
        captures.push(launch(target, plan).await?.capture);
    }
    captures.retain(|capture| *capture != first.capture);
    Ok((captures, modern))
}

fn is_modern(listing: &LaunchResult) -> bool {
    listing.facts.protocol_version.as_deref() == Some(MODERN_VERSION)
}

fn has_the_same_content(one: &Capture, other: &Capture) -> bool {
    one.tools() == other.tools() && one.instructions() == other.instructions()
}

fn largest_of(first: LaunchResult, others: Vec<Capture>, modern: Option<Capture>) -> Observation {
    let mut facts = first.facts;
    let mut counted = Counted::new(first.capture);
    let others: Vec<_> = others.into_iter().map(Counted::new).collect();
    let instructions = |list: &Counted| list.instruction_tokens().unwrap_or(0);
    let whole_size = |list: &Counted| list.wire + instructions(list);
    facts.dynamic = !others.is_empty();
    for other in &others {
        facts
            .unstable
            .extend(unstable::find_places(&counted.capture, &other.capture));
    }
    let has_other_content = |other: &Counted| {
        let reordered =
            unstable::in_todays_order(&other.capture, &counted.capture, &facts.unstable)
                .map(Counted::new);
        reordered.as_ref().unwrap_or(other).sorted_hash() != counted.sorted_hash()
            || other.capture.instructions() != counted.capture.instructions()
    };
    if others.iter().any(has_other_content) {
        let smallest = others
            .iter()
            .map(whole_size)
            .fold(whole_size(&counted), i64::min);
        facts
            .warnings
            .push(ListWarning::LaunchesDiffer { smallest });
    } else if facts.dynamic {
        facts.warnings.push(ListWarning::OrderChanges);
    }
    let size = |list: &Counted| (list.model() + instructions(list), list.wire);
    for other in others {
        if size(&other) > size(&counted) {
            counted = other;
        }
    }
    if let Some(modern) = modern.map(Counted::new) {
        if !facts.dynamic {
            facts.warnings.push(ListWarning::RevisionsDiffer {
                modern_tokens: modern.wire,
            });
        }
        if size(&modern) > size(&counted) {
            facts.protocol_version = Some(MODERN_VERSION.to_owned());
            counted = modern;
        }
    }
    Observation { counted, facts }
}

/// Starts the server, and makes each call that comes, until the sender is dropped.
pub async fn serve_calls(
    target: &Target,
    calls: mpsc::UnboundedReceiver<LiveCall>,
) -> Result<(), Failure> {
    let plan = LaunchPlan {
        first: false,
        settle: target.options.settle,
        discover_wait: None,
        calls: Some(&Mutex::new(calls)),
    };
    launch(target, plan).await.map(drop)
}
