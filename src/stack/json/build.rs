//! From the gate's review of a stack to its report.

use itertools::Itertools;
use mcp_cost_core::clients::{Assessment, Basis, Client, Counter};
use mcp_cost_core::formats::clients::ClientReport;
use mcp_cost_core::formats::cost::Cost;
use mcp_cost_core::formats::estimate::Estimates;
use mcp_cost_core::formats::masking::masked;
use mcp_cost_core::formats::report::ServerReport;
use mcp_cost_core::formats::violations::{Acceptance, Violation};
use mcp_cost_core::formats::{converted, sentences};
use mcp_cost_core::gate::{Growth, Review};
use mcp_cost_core::list::saved::FORMAT_VERSION;
use mcp_cost_core::pricing::loading::Load;
use mcp_cost_core::pricing::prices::Prices;
use mcp_cost_core::rules::cuts;
use mcp_cost_core::secrets::{Secrets, Verbatim};
use mcp_cost_core::size_limits::INPUT_BYTES;
use mcp_cost_core::text::phrases::round;
use serde_json::value::RawValue;

use super::{Collision, HeavyTool, Member, StackReport};
use crate::stack::notable_tools;
use crate::stack::review::{MemberReview, StackReview};

/// The report must stay small enough to be read back as a baseline.
const CAPTURE_BYTES: usize = INPUT_BYTES / 2;

/// What a stack report says beside what the gate found.
pub struct StackDetails<'a> {
    pub name: &'a str,
    pub disabled_servers: &'a [String],
    pub unapproved_servers: &'a [String],
    pub unapproved_configs: &'a [String],
    pub owner: Option<Client>,
    pub config: Option<&'a str>,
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
            .filter_map(|part| Some((part.member.name.as_str(), part.member.counted()?)))
            .collect();
        let total_tokens = review.total_in(review.basis);
        let mut servers = Vec::new();
        let mut loads = Vec::new();
        for part in &review.members {
            let load = part.review.as_ref().ok().map(load);
            servers.push(Member::new(part, load.as_ref(), total_tokens));
            loads.extend(load);
        }
        let reviews = review.members.iter().flat_map(|part| &part.review);
        let whole = Load::together(&Vec::from_iter(reviews.map(Review::listing)), &loads);
        let estimates = Estimates::offline(
            review.total_in(Basis::Model),
            review.total_in(Basis::Claude),
        );
        let heavy = |tool: notable_tools::ServerTool| HeavyTool {
            server: tool.server.into(),
            name: tool.name.to_owned(),
            tokens: tool.tokens,
        };
        let collisions = notable_tools::collisions(&lists)
            .into_iter()
            .map(|(name, servers)| Collision {
                name: name.to_owned(),
                servers: servers.into_iter().map(Verbatim::from).collect(),
            });
        let claude_instructions = lists
            .iter()
            .filter_map(|(name, list)| Basis::Claude.for_server(name).instructions(list));
        let report = Self {
            claude_tokens: Some(review.total_in(Basis::Claude) + claude_instructions.sum::<i64>()),
            format_version: FORMAT_VERSION,
            name: details.name.into(),
            verdict: review.verdict(),
            total_tokens,
            is_floor: review.is_floor(),
            baseline_tokens: review.baseline_tokens,
            delta: review.growth.map(|growth| growth.delta),
            delta_percent: review.growth.map(Growth::percent),
            clients: client_totals(&servers, &whole),
            servers,
            removed_servers: names(&review.removed),
            disabled_servers: names(details.disabled_servers),
            unapproved_servers: names(details.unapproved_servers),
            unapproved_configs: details.unapproved_configs.to_vec(),
            client: details.owner,
            config: details.config.map(str::to_owned),
            heaviest_tools: notable_tools::heaviest_tools(&lists, review.basis)
                .into_iter()
                .map(heavy)
                .collect(),
            collisions: collisions.collect(),
            violations: Violation::in_stack(&review.judgement.violations),
            waived: Violation::in_stack(&review.judgement.waived),
            accepted_by: review.judgement.accepted_by.as_ref().map(Acceptance::from),
            cost: Cost::new(&whole, &loads, details.context, details.prices, &estimates),
            estimates: estimates.by_provider,
            warnings: sentences(&review.warnings),
            basis: review.basis,
            report_only: details.report_only,
            how_to_accept: Some(details.how_to_accept.to_owned()),
            limit_changes: Vec::new(),
            error: review.cannot_judge.as_ref().map(ToString::to_string),
        };
        masked(report, details.secrets)
    }

    /// Adds each list that holds no secret. Masking a list instead would change its count.
    pub fn with_captures(mut self, review: &StackReview, secrets: &Secrets) -> Self {
        let mut bytes_left = CAPTURE_BYTES;
        for (published, part) in self.servers.iter_mut().zip(&review.members) {
            let Some(counted) = part.member.counted() else {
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

fn load(review: &Review) -> Load {
    let changes = review.client_changes();
    let known: Vec<_> = changes.iter().map(|change| &change.assessment).collect();
    Load::measure(&review.listing(), &known)
}

/// For each client that the servers were assessed for.
fn client_totals(servers: &[Member], whole: &Load) -> Vec<ClientReport> {
    let assessed = servers.iter().flat_map(|server| &server.clients);
    let total = |client: Client| {
        let figures = |counter| whole.figures.get(&(client, counter)).copied();
        ClientReport::from(&Assessment {
            client,
            figures: figures(Counter::O200k),
            claude_figures: figures(Counter::Claude).filter(|_| client == Client::ClaudeCode),
            problems: Vec::new(),
        })
    };
    assessed
        .map(|report| report.id)
        .unique()
        .map(total)
        .collect()
}

impl Member {
    fn new(part: &MemberReview, load: Option<&Load>, stack_total: i64) -> Self {
        let name = part.member.name.as_str().into();
        let review = match &part.review {
            Ok(review) => review,
            Err(failure) => {
                return Self {
                    name,
                    status: Some(failure.status),
                    error: Some(failure.message.clone()),
                    ..Self::default()
                };
            }
        };
        let counted = &review.observation.counted;
        let alone = ServerReport::compared(review);
        let share = |total| round(100.0 * total as f64 / stack_total as f64, 1);
        Self {
            name,
            status: alone.status,
            total_tokens: alone.total_tokens,
            tool_count: alone.tool_count,
            share_percent: alone.total_tokens.map(share),
            delta: part.growth.map(|growth| growth.delta),
            sorted_sha256: Some(counted.sorted_hash().into()),
            load: load.map(Into::into),
            wire_tokens: Some(counted.wire),
            safe_saved_tokens: cuts::safe_saving(
                counted,
                review.basis.for_server(review.name),
                &review.limits.ignore,
            ),
            instruction_tokens: counted.instruction_tokens(),
            claude_instruction_tokens: alone
                .instructions
                .filter(|_| review.basis == Basis::Claude)
                .map(|tokens| tokens.after),
            tool_names: counted.tools.iter().map(|tool| tool.name.clone()).collect(),
            disabled_tools: part.member.disabled_tools.clone(),
            tool_changes: review.comparison().and(Some(alone.tool_changes)),
            breaking: alone.breaking,
            may_break: alone.may_break,
            cautions: alone.cautions,
            damage: alone.damage,
            findings: converted(&review.findings),
            clients: alone.clients,
            ..Self::default()
        }
    }
}
