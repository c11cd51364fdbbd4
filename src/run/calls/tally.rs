//! Adding up the lines of a file of calls, for the servers that have their tools.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexMap;
use itertools::Itertools;
use mcp_cost_core::clients::Client;
use mcp_cost_core::formats::masking::masked;
use mcp_cost_core::formats::usage::{Spread, ToolUsage, Usage};
use mcp_cost_core::list::observation::Observation;
use mcp_cost_core::secrets::Secrets;
use mcp_cost_core::tokens::hashes;

use super::exchange::CallOutcome;
use super::line::CallLine;
use super::switch_off::{CLIENTS, ClientSettings};

pub struct CalledServer<'a> {
    pub name: &'a str,
    pub observation: &'a Observation,
    /// The tools that the client's config has turned off already.
    pub disabled: &'a [String],
}

pub struct Tally<'a> {
    servers: Vec<ServerTally<'a>>,
    /// For each tool's name, the servers that have it, each with its fingerprint there.
    owners: HashMap<&'a str, Vec<(usize, String)>>,
    skipped_lines: usize,
    unknown_calls: usize,
    /// Those that we know among the clients that made any call.
    clients: BTreeSet<Client>,
}

struct ServerTally<'a> {
    listed: CalledServer<'a>,
    /// By the tool's name and fingerprint.
    calls: IndexMap<(String, Option<String>), CallFigures>,
    shared_calls: usize,
    perhaps_called: HashSet<String>,
}

#[derive(Default)]
struct CallFigures {
    count: usize,
    errors: usize,
    unanswered: usize,
    first: Option<String>,
    last: Option<String>,
    milliseconds: Vec<i64>,
    answer_tokens: Vec<i64>,
    answer_bytes: Vec<i64>,
}

impl<'a> Tally<'a> {
    pub fn new(servers: impl IntoIterator<Item = CalledServer<'a>>) -> Self {
        let mut tally = Self {
            servers: Vec::new(),
            owners: HashMap::new(),
            skipped_lines: 0,
            unknown_calls: 0,
            clients: BTreeSet::new(),
        };
        for (position, listed) in servers.into_iter().enumerate() {
            let counted = &listed.observation.counted;
            let tools = counted.tools.iter().zip(counted.capture.tools());
            for (tool, definition) in tools.unique_by(|(tool, _)| &tool.name) {
                let owner = (position, hashes::fingerprint(definition));
                tally.owners.entry(&tool.name).or_default().push(owner);
            }
            tally.servers.push(ServerTally {
                listed,
                calls: IndexMap::new(),
                shared_calls: 0,
                perhaps_called: HashSet::new(),
            });
        }
        tally
    }

    /// `None` is a line that is no call.
    pub fn add(&mut self, line: Option<CallLine>) {
        let Some(line) = line else {
            self.skipped_lines += 1;
            return;
        };
        let is_the_caller =
            |known: &&ClientSettings| line.client.as_deref() == Some(known.own_name);
        self.clients
            .extend(CLIENTS.iter().find(is_the_caller).map(|known| known.client));
        match self.servers_of(&line)[..] {
            [] => self.unknown_calls += 1,
            [only] => self.servers[only].add(line),
            ref several => {
                for &server in several {
                    self.servers[server].shared_calls += 1;
                    self.servers[server]
                        .perhaps_called
                        .insert(line.tool.clone());
                }
            }
        }
    }

    /// If several servers have the tool, narrows them by server name and then by fingerprint.
    fn servers_of(&self, line: &CallLine) -> Vec<usize> {
        let mut owners = Vec::from_iter(self.owners.get(line.tool.as_str()).into_iter().flatten());
        let listed = |server: usize| &self.servers[server].listed;
        let mut prefer = |test: &dyn Fn(&(usize, String)) -> bool| {
            if owners.iter().any(|owner| test(owner)) {
                owners.retain(|owner| test(owner));
            }
        };
        if let Some(name) = &line.server {
            prefer(&|(server, _)| listed(*server).name == name);
            prefer(&|(server, _)| {
                listed(*server).observation.facts.server_name.as_ref() == Some(name)
            });
        }
        prefer(&|(_, fingerprint)| line.fingerprint.as_ref() == Some(fingerprint));
        owners.into_iter().map(|(server, _)| *server).collect()
    }

    /// Whether the file had lines, and none of them was a call.
    pub fn found_only_other_text(&self) -> bool {
        let is_empty = |server: &ServerTally| server.calls.is_empty() && server.shared_calls == 0;
        self.skipped_lines > 0 && self.unknown_calls == 0 && self.servers.iter().all(is_empty)
    }

    /// In the order of the servers. The settings are for `owner`, or else for each client that made a call.
    pub fn finish(self, owner: Option<Client>, secrets: &Secrets) -> Vec<Usage> {
        let is_wanted =
            |client: Client| owner.map_or(self.clients.contains(&client), |owner| owner == client);
        let mut all = Vec::new();
        for (position, server) in self.servers.into_iter().enumerate() {
            // A server that was not recorded looks just like one that nobody used.
            let has_data = !server.calls.is_empty();
            let mut never_called = server.never_called();
            never_called.retain(|_| has_data);
            let names: Vec<_> = never_called
                .iter()
                .map(|(name, _)| (*name).to_owned())
                .collect();
            let switch_off = CLIENTS
                .iter()
                .filter(|known| is_wanted(known.client) && !names.is_empty())
                .map(|known| known.switch_off(server.listed.name, server.listed.disabled, &names))
                .collect();
            let tools = server
                .calls
                .into_iter()
                .map(|((name, fingerprint), calls)| {
                    let todays = self.owners[name.as_str()]
                        .iter()
                        .find(|(owner, _)| *owner == position);
                    let is_current = fingerprint
                        .as_ref()
                        .zip(todays)
                        .map(|(called, (_, todays))| called == todays);
                    calls.into_usage(name, fingerprint, is_current)
                });
            let tools = heaviest_first(tools.collect());
            let usage = Usage {
                calls: tools.iter().map(|tool| tool.calls).sum(),
                tools,
                never_called_tokens: has_data
                    .then(|| never_called.iter().map(|(_, tokens)| tokens).sum()),
                never_called: names,
                switch_off,
                skipped_lines: self.skipped_lines,
                unknown_calls: self.unknown_calls,
                shared_calls: server.shared_calls,
            };
            all.push(masked(usage, secrets));
        }
        all
    }
}

impl<'a> ServerTally<'a> {
    fn add(&mut self, line: CallLine) {
        let calls = self.calls.entry((line.tool, line.fingerprint)).or_default();
        calls.count += 1;
        match line.outcome {
            CallOutcome::Ok => {}
            CallOutcome::ToolError | CallOutcome::ProtocolError => calls.errors += 1,
            CallOutcome::Unanswered => calls.unanswered += 1,
        }
        if line.outcome != CallOutcome::Unanswered {
            calls.milliseconds.extend(
                line.milliseconds
                    .and_then(|time| time.as_f64())
                    .map(|time| time.round() as i64),
            );
            calls.answer_tokens.extend(line.answer_tokens);
            calls
                .answer_bytes
                .extend(line.answer_bytes.map(|bytes| bytes as i64));
        }
        if line.time.is_some() && (calls.first.is_none() || line.time < calls.first) {
            calls.first.clone_from(&line.time);
        }
        calls.last = calls.last.take().max(line.time);
    }

    /// Each with its tokens, the costliest first.
    fn never_called(&self) -> Vec<(&'a str, i64)> {
        let called: HashSet<_> = self
            .calls
            .keys()
            .map(|(name, _)| name)
            .chain(&self.perhaps_called)
            .collect();
        let tools = self.listed.observation.counted.tools.iter();
        let unused = tools
            .filter(|tool| !called.contains(&tool.name))
            .map(|tool| (tool.name.as_str(), tool.wire));
        unused
            .sorted_by_key(|(_, tokens)| Reverse(*tokens))
            .collect()
    }
}

impl CallFigures {
    fn into_usage(
        self,
        name: String,
        fingerprint: Option<String>,
        is_current: Option<bool>,
    ) -> ToolUsage {
        ToolUsage {
            name,
            fingerprint: fingerprint.map(Into::into),
            is_current,
            calls: self.count,
            errors: self.errors,
            unanswered: self.unanswered,
            first_call: self.first,
            last_call: self.last,
            milliseconds: spread(self.milliseconds),
            answer_tokens: spread(self.answer_tokens),
            answer_bytes: spread(self.answer_bytes),
        }
    }
}

fn spread(mut values: Vec<i64>) -> Option<Spread> {
    values.sort_unstable();
    Some(Spread {
        most: *values.last()?,
        median: values[(values.len() - 1) / 2].midpoint(values[values.len() / 2]),
        total: values.iter().copied().fold(0, i64::saturating_add),
    })
}

/// A tool's definitions stay together, the oldest first.
fn heaviest_first(mut tools: Vec<ToolUsage>) -> Vec<ToolUsage> {
    let mut totals: HashMap<String, i64> = HashMap::new();
    for tool in &tools {
        let total = totals.entry(tool.name.clone()).or_default();
        *total = total.saturating_add(tool.answer_tokens.map_or(0, |tokens| tokens.total));
    }
    tools.sort_by_cached_key(|tool| {
        (
            Reverse(totals[&tool.name]),
            tool.name.clone(),
            tool.first_call.clone(),
        )
    });
    tools
}
