//! Adding up the lines of a file of calls, for the servers that have their tools.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexMap;
use itertools::Itertools;
use mcp_cost_core::clients::Client;
use mcp_cost_core::formats::masking::masked;
use mcp_cost_core::formats::usage::{ToolUsage, Usage};
use mcp_cost_core::list::observation::Observation;
use mcp_cost_core::secrets::Secrets;
use mcp_cost_core::tokens::hashes;

use super::figures::CallFigures;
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
    /// The calls in transcripts, by the names that the user's configs give their servers, and by tool.
    /// Whose they are shows only at the end.
    in_transcripts: IndexMap<String, IndexMap<String, CallFigures>>,
    pub skipped_lines: usize,
    unknown_calls: usize,
    /// Those that we know among the clients that made any call.
    clients: BTreeSet<Client>,
}

struct ServerTally<'a> {
    listed: CalledServer<'a>,
    /// By the tool's name and fingerprint.
    calls: IndexMap<(String, Option<String>), CallFigures>,
    /// Its names in the transcripts.
    called_as: Vec<String>,
    shared_calls: usize,
    perhaps_called: HashSet<String>,
}

impl<'a> Tally<'a> {
    pub fn new(servers: impl IntoIterator<Item = CalledServer<'a>>) -> Self {
        let mut tally = Self {
            servers: Vec::new(),
            owners: HashMap::new(),
            in_transcripts: IndexMap::new(),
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
                called_as: Vec::new(),
                shared_calls: 0,
                perhaps_called: HashSet::new(),
            });
        }
        tally
    }

    /// Whether some server has this tool, under any client's spelling of its name.
    pub fn knows_tool(&self) -> impl Fn(&str) -> bool + use<> {
        let names: HashSet<_> = self.owners.keys().map(|name| plain(name)).collect();
        move |name| names.contains(&plain(name))
    }

    fn note_client(&mut self, line: &CallLine) {
        let is_the_caller =
            |known: &&ClientSettings| line.client.as_deref() == Some(known.own_name);
        self.clients
            .extend(CLIENTS.iter().find(is_the_caller).map(|known| known.client));
    }

    pub fn add_from_a_transcript(&mut self, line: CallLine) {
        self.note_client(&line);
        let tools = self
            .in_transcripts
            .entry(line.server.clone().unwrap_or_default())
            .or_default();
        tools.entry(line.tool.clone()).or_default().add(line);
    }

    /// A transcript has the calls of all the user's servers, so a tool's name alone does not say
    /// whose it is. A server is known by its name, or else by having most of the tools that were called.
    fn assign_transcripts(&mut self) {
        let in_transcripts = std::mem::take(&mut self.in_transcripts);
        let goes_by = |server: &ServerTally, name: &str| {
            let own = server.listed.observation.facts.server_name.as_deref();
            own.into_iter()
                .chain([server.listed.name])
                .any(|known| plain(known) == plain(name))
        };
        let tools_of: Vec<HashMap<_, _>> = self
            .servers
            .iter()
            .map(|server| {
                server
                    .listed
                    .observation
                    .counted
                    .tools
                    .iter()
                    .map(|tool| (plain(&tool.name), &tool.name))
                    .collect()
            })
            .collect();
        let is_named: Vec<_> = self
            .servers
            .iter()
            .map(|server| in_transcripts.keys().any(|name| goes_by(server, name)))
            .collect();
        for (name, calls) in in_transcripts {
            let has_most = |server: &usize| {
                2 * calls
                    .keys()
                    .filter(|tool| tools_of[*server].contains_key(&plain(tool)))
                    .count()
                    > calls.len()
            };
            let by_tools = (0..self.servers.len())
                .filter(|server| !is_named[*server])
                .filter(has_most);
            let by_name = self
                .servers
                .iter()
                .position(|server| plain(server.listed.name) == plain(&name))
                .or(self
                    .servers
                    .iter()
                    .position(|server| goes_by(server, &name)));
            let owner = by_name.or(by_tools.exactly_one().ok());
            if let Some(owner) = owner {
                self.servers[owner].called_as.push(name);
            }
            for (tool, figures) in calls {
                match owner.and_then(|owner| Some((owner, *tools_of[owner].get(&plain(&tool))?))) {
                    Some((owner, tool)) => self.servers[owner]
                        .calls
                        .entry((tool.clone(), None))
                        .or_default()
                        .absorb(figures),
                    None => self.unknown_calls += figures.count,
                }
            }
        }
    }

    pub fn add(&mut self, line: CallLine) {
        self.note_client(&line);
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

    /// In the order of the servers. The settings are for `owner`, or else for each client that made a call.
    pub fn finish(mut self, owner: Option<Client>, secrets: &Secrets) -> Vec<Usage> {
        self.assign_transcripts();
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
            let name_in_the_config = server
                .called_as
                .first()
                .filter(|_| owner.is_none())
                .map_or(server.listed.name, String::as_str);
            let switch_off = CLIENTS
                .iter()
                .filter(|known| is_wanted(known.client) && !names.is_empty())
                .map(|known| known.switch_off(name_in_the_config, server.listed.disabled, &names))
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
                called_as: server.called_as,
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
        let key = (line.tool.clone(), line.fingerprint.clone());
        self.calls.entry(key).or_default().add(line);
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

/// Clients write `_` for the characters that they do not allow.
fn plain(name: &str) -> String {
    name.replace(|character: char| !character.is_alphanumeric(), "_")
        .to_lowercase()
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
