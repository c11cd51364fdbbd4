//! One edit often reaches several configurations of a server, and is then shown once.

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use crate::diff::Cause;
use crate::formats::report::{BaselineRef, ServerReport};
use crate::gate::Verdict;
use crate::list::capture::within_tool;

/// By the positions of the servers that share them.
type Shared = IndexMap<Vec<usize>, ServerReport>;

/// Gives each server with only what is its own, and the rest with the names of the servers that share it.
pub fn split<'a>(
    servers: &[&'a ServerReport],
) -> (Vec<ServerReport>, Vec<(Vec<&'a str>, ServerReport)>) {
    let mut own: Vec<_> = servers.iter().map(|server| (*server).clone()).collect();
    let mut shared = Shared::new();
    for server in own
        .iter_mut()
        .filter(|server| server.baseline.is_some() && server.verdict == Verdict::Pass)
    {
        // Only new and fixed problems are kept, so that equal ones merge across servers.
        server
            .clients
            .retain(|client| client.has_new_problems() || !client.mended.is_empty());
        for client in &mut server.clients {
            client.problems.retain(|problem| problem.is_new());
            (client.up_front_tokens, client.baseline_up_front_tokens) = (None, None);
            (
                client.claude_up_front_tokens,
                client.baseline_claude_up_front_tokens,
            ) = (None, None);
            (client.loaded_tokens, client.baseline_loaded_tokens) = (None, None);
            for problem in client
                .problems
                .iter_mut()
                .chain(&mut client.mended)
                .filter(|problem| problem.tool.is_some())
            {
                problem.path = format!("/tools/0{}", within_tool(&problem.path));
            }
        }
    }
    for server in own.iter_mut().filter(|server| server.causes.len() > 1) {
        server.causes.retain(|cause| cause.path != Cause::OTHER);
    }
    lift(&mut own, &mut shared, |server| &mut server.causes);
    lift(&mut own, &mut shared, |server| &mut server.clients);
    lift(&mut own, &mut shared, |server| &mut server.breaking);
    lift(&mut own, &mut shared, |server| &mut server.may_break);
    lift(&mut own, &mut shared, |server| &mut server.cautions);
    lift(&mut own, &mut shared, |server| &mut server.tool_changes);
    lift(&mut own, &mut shared, |server| &mut server.text_edits);
    let mut sections = Vec::new();
    for (positions, mut edits) in shared {
        let sharing = || positions.iter().map(|position| servers[*position]);
        edits.baseline = Some(BaselineRef::default());
        edits.accepts_the_same_calls = sharing().all(|server| server.accepts_the_same_calls);
        for position in positions.iter().filter(|_| edits.accepts_the_same_calls) {
            own[*position].accepts_the_same_calls = false;
        }
        // The advice on these edits is the same in each server that has no others.
        let has_no_others = |position: &&usize| {
            own[**position].tool_changes.is_empty() && own[**position].verdict == Verdict::Pass
        };
        for position in positions
            .iter()
            .filter(has_no_others)
            .copied()
            .collect_vec()
        {
            let server = &mut own[position];
            edits.findings = std::mem::take(&mut server.findings);
            edits.savings = std::mem::take(&mut server.savings);
            edits.suggestions = std::mem::take(&mut server.suggestions);
        }
        sections.push((
            sharing().map(|server| server.name.as_str()).collect(),
            edits,
        ));
    }
    (own, sections)
}

/// Moves the items of one list that several servers have.
fn lift<T: Serialize>(
    own: &mut [ServerReport],
    shared: &mut Shared,
    list: fn(&mut ServerReport) -> &mut Vec<T>,
) {
    let key = |item: &T| serde_json::to_string(item).unwrap_or_default();
    let mut owners: IndexMap<String, Vec<usize>> = IndexMap::new();
    for (position, server) in own
        .iter_mut()
        .enumerate()
        .filter(|(_, server)| server.baseline.is_some())
    {
        for item in list(server).iter() {
            let positions = owners.entry(key(item)).or_default();
            if positions.last() != Some(&position) {
                positions.push(position);
            }
        }
    }
    for (position, server) in own
        .iter_mut()
        .enumerate()
        .filter(|(_, server)| server.baseline.is_some())
    {
        for item in std::mem::take(list(server)) {
            match &owners[&key(&item)][..] {
                [_] => list(server).push(item),
                several if several[0] == position => {
                    list(shared.entry(several.to_vec()).or_default()).push(item)
                }
                _ => {}
            }
        }
    }
}
