//! From the gate's review of a stack to its report.

use serde_json::value::RawValue;

use super::{Collision, HeavyTool, Member, StackReport};
use crate::analysis::cost::{Cost, Load};
use crate::analysis::estimate::Estimates;
use crate::analysis::prices::Prices;
use crate::analysis::stack;
use crate::base::secrets::{Secrets, Verbatim};
use crate::base::size_limits::INPUT_BYTES;
use crate::base::words::round;
use crate::clients::{Basis, Client, Listing};
use crate::formats::masking::masked;
use crate::formats::violations::{Acceptance, Violation};
use crate::formats::{converted, cost, sentences};
use crate::gate::Growth;
use crate::gate::stack::StackReview;
use crate::list::observation::Observation;
use crate::list::saved::FORMAT_VERSION;

/// The report must stay small enough to be read back as a baseline.
const CAPTURE_BYTES: usize = INPUT_BYTES / 2;

/// What a stack report says beside what the gate found.
pub struct StackDetails<'a> {
    pub name: &'a str,
    pub disabled_servers: &'a [String],
    pub unapproved_servers: &'a [String],
    pub owner: Option<Client>,
    pub context: i64,
    pub prices: &'a Prices,
    pub report_only: bool,
    pub how_to_accept: &'a str,
    pub secrets: &'a Secrets,
}

impl StackReport {
    pub fn new(review: &StackReview, details: &StackDetails) -> Self {
        let lists: Vec<_> = review
            .members
            .iter()
            .filter_map(|member| Some((member.name.as_str(), member.counted()?)))
            .collect();
        let total_in = |basis: Basis| {
            lists
                .iter()
                .map(|(name, list)| basis.for_server(name).total(list))
                .sum()
        };
        let total_tokens = total_in(review.basis);
        let loads: Vec<_> = (0..review.members.len())
            .map(|index| load(review, index))
            .collect();
        let members = loads
            .iter()
            .enumerate()
            .map(|(index, load)| member(review, index, load.as_ref(), total_tokens));
        let known_loads: Vec<_> = loads.iter().flatten().cloned().collect();
        let estimates = Estimates::modeled(total_in(Basis::Model));
        let heavy = |tool: stack::ServerTool| HeavyTool {
            server: tool.server.into(),
            name: tool.name.to_owned(),
            tokens: tool.tokens,
        };
        let collisions = stack::collisions(&lists)
            .into_iter()
            .map(|(name, servers)| Collision {
                name: name.to_owned(),
                servers: servers.into_iter().map(Verbatim::from).collect(),
            });
        let change = review.change.as_ref();
        let growth = change.and_then(|change| change.growth);
        let report = Self {
            format_version: FORMAT_VERSION,
            name: details.name.into(),
            verdict: review.verdict(),
            total_tokens,
            is_floor: review.is_floor(),
            baseline_tokens: change.and_then(|change| change.baseline_tokens),
            delta: growth.map(|growth| growth.delta),
            delta_percent: growth.map(Growth::percent),
            servers: members.collect(),
            removed_servers: change
                .map(|change| names(&change.removed))
                .unwrap_or_default(),
            disabled_servers: names(details.disabled_servers),
            unapproved_servers: names(details.unapproved_servers),
            client: details.owner,
            heaviest_tools: stack::heaviest_tools(&lists, review.basis)
                .into_iter()
                .map(heavy)
                .collect(),
            collisions: collisions.collect(),
            violations: review
                .judgement
                .violations
                .iter()
                .map(Violation::in_stack)
                .collect(),
            waived: review
                .judgement
                .waived
                .iter()
                .map(Violation::in_stack)
                .collect(),
            accepted_by: review.judgement.accepted_by.as_ref().map(Acceptance::from),
            cost: (&Cost::of(&known_loads, details.context, details.prices, &estimates)).into(),
            estimates: cost::by_provider(&estimates),
            warnings: sentences(&review.warnings),
            basis: review.basis,
            report_only: details.report_only,
            how_to_accept: Some(details.how_to_accept.to_owned()),
            error: review.cannot_judge.as_ref().map(ToString::to_string),
        };
        masked(report, details.secrets)
    }

    /// Adds each list that holds no secret. Masking a list instead would change its count.
    pub fn with_captures(mut self, review: &StackReview, secrets: &Secrets) -> Self {
        let mut bytes_left = CAPTURE_BYTES;
        for (published, member) in self.servers.iter_mut().zip(review.members) {
            let Some(counted) = member.counted() else {
                continue;
            };
            let text = counted.capture.stored();
            if text.len() <= bytes_left && !secrets.appear_in(&text) {
                bytes_left -= text.len();
                published.capture = RawValue::from_string(text).ok();
            }
        }
        self
    }
}

fn names(names: &[String]) -> Vec<Verbatim> {
    names.iter().map(|name| name.as_str().into()).collect()
}

fn load(review: &StackReview, index: usize) -> Option<Load> {
    let member = &review.members[index];
    let Observation { counted, facts } = member.outcome.as_ref().ok()?;
    let known: Vec<_> = review.clients[index]
        .iter()
        .map(|change| &change.assessment)
        .collect();
    Some(Load::of(
        &Listing::new(&member.name, &counted.capture, facts.delivery),
        counted.tools.len(),
        &known,
    ))
}

fn member(review: &StackReview, index: usize, load: Option<&Load>, stack_total: i64) -> Member {
    let member = &review.members[index];
    let name = member.name.as_str().into();
    let observation = match &member.outcome {
        Ok(observation) => observation,
        Err(failure) => {
            return Member {
                name,
                status: Some(failure.status),
                error: Some(failure.message.clone()),
                ..Member::default()
            };
        }
    };
    let counted = &observation.counted;
    let total = review.basis.for_server(&member.name).total(counted);
    let change = review
        .change
        .as_ref()
        .and_then(|change| change.members[index].as_ref());
    let mut published = Member {
        name,
        status: Some(observation.facts.status()),
        total_tokens: Some(total),
        tool_count: Some(counted.tools.len() as i64),
        tool_names: counted.tools.iter().map(|tool| tool.name.clone()).collect(),
        disabled_tools: member.disabled_tools.clone(),
        share_percent: Some(round(100.0 * total as f64 / stack_total as f64, 1)),
        delta: change.map(|change| change.growth.delta),
        sorted_sha256: Some(counted.sorted_hash().into()),
        load: load.map(Into::into),
        wire_tokens: Some(counted.wire),
        instruction_tokens: counted.instruction_tokens(),
        findings: converted(&review.findings[index]),
        clients: converted(&review.clients[index]),
        ..Member::default()
    };
    if let Some(comparison) = change.and_then(|change| change.comparison.as_ref()) {
        published.tool_changes = Some(converted(&comparison.tool_changes));
        published.breaking = converted(&comparison.breaking);
        published.may_break = converted(&comparison.may_break);
        published.cautions = sentences(&comparison.cautions);
        published.damage = sentences(&comparison.damage);
    }
    published
}
