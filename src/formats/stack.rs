//! The stack report, format version 1: what several servers cost together.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::analysis::cost::{Cost, Load, Prices};
use crate::analysis::estimate::Estimates;
use crate::base::json::Json;
use crate::base::words::round;
use crate::formats::cost;
use crate::formats::cost::Estimate;
use crate::formats::violations::{Acceptance, Violation};
use crate::gate::{self, Budget, Growth, Limits, Rule, Unit, Verdict};
use crate::list::count::{Basis, Counted};
use crate::list::observation::Status;
use crate::list::saved::{self, FORMAT_VERSION};

const HEAVIEST_KEPT: usize = 10;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stack {
    format_version: i64,
    pub name: String,
    pub verdict: Verdict,
    /// The sum of the servers' totals.
    pub total_tokens: i64,
    /// Some server could not be measured, so the true total is higher.
    pub is_floor: bool,
    pub baseline_tokens: Option<i64>,
    /// Unknown for a floor: a server that fails is never a saving.
    pub delta: Option<i64>,
    pub delta_percent: Option<f64>,
    /// The costliest first.
    pub servers: Vec<Member>,
    pub removed_servers: Vec<String>,
    pub disabled_servers: Vec<String>,
    pub heaviest_tools: Vec<HeavyTool>,
    pub collisions: Vec<Collision>,
    pub violations: Vec<Violation>,
    pub waived: Vec<Violation>,
    pub accepted_by: Option<Acceptance>,
    pub cost: cost::Cost,
    pub estimates: IndexMap<String, Estimate>,
    pub warnings: Vec<String>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub name: String,
    pub status: Option<Status>,
    pub total_tokens: Option<i64>,
    pub tool_count: Option<i64>,
    pub share_percent: Option<f64>,
    pub delta: Option<i64>,
    pub sorted_sha256: Option<String>,
    pub load: Option<cost::Load>,
    pub error: Option<String>,
    #[serde(skip)]
    model_tokens: i64,
    #[serde(skip)]
    tools: Vec<(String, i64)>,
}

#[derive(Serialize)]
pub struct HeavyTool {
    pub server: String,
    pub name: String,
    pub tokens: i64,
}

/// A tool name that several servers use.
#[derive(Serialize)]
pub struct Collision {
    pub name: String,
    pub servers: Vec<String>,
}

/// What is read back from a saved stack report.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StackBaseline {
    total_tokens: i64,
    is_floor: bool,
    servers: Vec<EarlierMember>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EarlierMember {
    name: String,
    total_tokens: Option<i64>,
    sorted_sha256: Option<String>,
}

impl StackBaseline {
    /// The error reads on from the file's name.
    pub fn read(text: &str) -> Result<Self, String> {
        saved::check_version(&Json::parse(text).map_err(|error| error.to_string())?)
            .map_err(|error| error.to_string())?;
        let baseline: Self = serde_json::from_str(text).map_err(|error| {
            format!("is not a stack report: {error}. Save one with `mcp-cost stack --output FILE`")
        })?;
        if baseline.is_floor {
            return Err(
                "is of a run in which a server could not be measured. Save it again from a whole run"
                    .to_owned(),
            );
        }
        Ok(baseline)
    }
}

impl Member {
    /// `shown` makes a tool's name fit to show.
    pub fn measured(name: String, status: Status, counted: &Counted, shown: impl Fn(&str) -> String) -> Self {
        Self {
            name,
            status: Some(status),
            total_tokens: Some(counted.wire),
            tool_count: Some(counted.tools.len() as i64),
            sorted_sha256: Some(counted.sorted_hash().to_owned()),
            load: Some(Load::of(counted.capture.tools()).into()),
            model_tokens: counted.total(Basis::Model),
            tools: counted.tools.iter().map(|tool| (shown(&tool.name), tool.wire)).collect(),
            ..Self::default()
        }
    }

    pub fn failed(name: String, status: Status, error: String) -> Self {
        Self { name, status: Some(status), error: Some(error), ..Self::default() }
    }
}

impl Stack {
    pub fn new(name: String, mut servers: Vec<Member>, context: i64, prices: &Prices) -> Self {
        servers.sort_by_key(|server| std::cmp::Reverse(server.total_tokens));
        let total_tokens: i64 = servers.iter().filter_map(|server| server.total_tokens).sum();
        let is_floor = servers.iter().any(|server| server.total_tokens.is_none());
        servers.iter_mut().for_each(|server| {
            server.share_percent =
                server.total_tokens.map(|tokens| round(100.0 * tokens as f64 / total_tokens as f64, 1))
        });
        let mut tools: Vec<_> = servers
            .iter()
            .flat_map(|server| server.tools.iter().map(move |(name, tokens)| (&server.name, name, *tokens)))
            .collect();
        let mut holders: IndexMap<&String, indexmap::IndexSet<&String>> = IndexMap::new();
        tools.iter().for_each(|(server, name, _)| _ = holders.entry(name).or_default().insert(server));
        let shared = holders.into_iter().filter(|(_, servers)| servers.len() > 1);
        let collisions = shared
            .map(|(name, servers)| Collision {
                name: name.clone(),
                servers: servers.into_iter().cloned().collect(),
            })
            .collect();
        tools.sort_by_key(|(.., tokens)| -tokens);
        let heavy = |(server, name, tokens): (&String, &String, i64)| HeavyTool {
            server: server.clone(),
            name: name.clone(),
            tokens,
        };
        Self {
            format_version: FORMAT_VERSION,
            name,
            verdict: if is_floor { Verdict::Error } else { Verdict::Pass },
            total_tokens,
            is_floor,
            baseline_tokens: None,
            delta: None,
            delta_percent: None,
            removed_servers: Vec::new(),
            disabled_servers: Vec::new(),
            heaviest_tools: tools.into_iter().take(HEAVIEST_KEPT).map(heavy).collect(),
            collisions,
            violations: Vec::new(),
            waived: Vec::new(),
            accepted_by: None,
            cost: cost::Cost::from(&Cost::of(
                &servers
                    .iter()
                    .filter_map(|server| server.load)
                    .map(|load| Load { full: load.full, mean_tool: load.mean_tool, tools: load.tools })
                    .collect::<Vec<_>>(),
                context,
                prices,
            )),
            estimates: cost::by_provider(&Estimates::modeled(
                servers.iter().map(|server| server.model_tokens).sum(),
            )),
            warnings: Vec::new(),
            servers,
        }
    }

    pub fn judge(&mut self, limits: &Limits, baseline: Option<&StackBaseline>) {
        if let Some(baseline) = baseline {
            self.compare(baseline);
        }
        let growth = self.delta.zip(baseline).map(|(delta, baseline)| Growth {
            base: baseline.total_tokens,
            delta,
            breaking_changes: 0,
        });
        let mut broken = growth.map(|growth| growth.violations(limits)).unwrap_or_default();
        let ceiling = limits.budgets.get(&Budget::Tokens).copied();
        broken.extend(gate::Violation::if_over(
            Rule::Budget(Budget::Tokens),
            self.total_tokens,
            ceiling,
            Unit::Tokens,
        ));
        self.violations = super::converted(&broken);
        self.verdict =
            self.verdict.max(if self.violations.is_empty() { Verdict::Pass } else { Verdict::Fail });
    }

    fn compare(&mut self, baseline: &StackBaseline) {
        for server in &mut self.servers {
            let earlier = baseline.servers.iter().find(|earlier| earlier.name == server.name);
            // A list that was only reordered has not grown.
            let is_same = earlier.is_some_and(|earlier| earlier.sorted_sha256 == server.sorted_sha256);
            server.delta = server.total_tokens.map(|now| {
                if is_same { 0 } else { now - earlier.and_then(|earlier| earlier.total_tokens).unwrap_or(0) }
            });
        }
        let removed: Vec<_> = baseline
            .servers
            .iter()
            .filter(|earlier| self.servers.iter().all(|server| server.name != earlier.name))
            .collect();
        let saved: i64 = removed.iter().filter_map(|earlier| earlier.total_tokens).sum();
        self.removed_servers = removed.iter().map(|earlier| earlier.name.clone()).collect();
        self.baseline_tokens = Some(baseline.total_tokens);
        self.delta =
            self.servers.iter().map(|server| server.delta).sum::<Option<i64>>().map(|delta| delta - saved);
        self.delta_percent =
            self.delta.map(|delta| round(100.0 * delta as f64 / baseline.total_tokens.max(1) as f64, 2));
    }

    pub fn needs_acceptance(&self) -> bool {
        self.violations.iter().any(|over| over.rule.is_waivable())
    }

    pub fn accept(&mut self, by: gate::Acceptance) {
        self.waived.extend(self.violations.extract_if(.., |over| over.rule.is_waivable()));
        self.accepted_by = Some(Acceptance::from(&by));
        if self.violations.is_empty() && self.verdict == Verdict::Fail {
            self.verdict = Verdict::Pass;
        }
    }

    pub fn has_news(&self) -> bool {
        self.verdict != Verdict::Pass
            || !self.removed_servers.is_empty()
            || self.servers.iter().any(|server| server.delta != Some(0))
    }
}
