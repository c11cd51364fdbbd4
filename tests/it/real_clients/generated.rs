//! Searches for differences from the real clients, with the lists that `generate.py` writes.

use std::path::PathBuf;
use std::process::Command;

use super::{assert_no_differences, capture, differing_definitions, parsed, script};
use crate::support::{Folder, Runs};

/// A client takes longer to start than to open this many servers.
const SERVERS_IN_ONE_RUN: usize = 60;

/// `scripts/clients.sh` sets another seed on each day.
pub fn todays_seed() -> String {
    std::env::var("MCP_COST_SEED").unwrap_or_else(|_| "2".to_owned())
}

pub fn generate(folder: &Folder, seed: &str, count: usize) -> Vec<PathBuf> {
    let mut generate = Command::new("python3");
    generate.arg(script("generate.py")).arg(folder.path(""));
    generate.args([seed, &count.to_string()]).ran().exits(0);
    (0..count)
        .map(|number| folder.path(&format!("s{number:03}.json")))
        .collect()
}

fn assert_no_list_differs(seed: &str, count: usize) {
    let folder = Folder::new();
    let cases = generate(&folder, seed, count);
    assert_no_differences(|client| {
        let mut found = Vec::new();
        for cases in cases.chunks(SERVERS_IN_ONE_RUN) {
            let request = capture(client, "loaded", cases);
            for path in cases {
                let case = parsed(&std::fs::read_to_string(path).unwrap());
                let (server, slip) = (case["name"].as_str().unwrap(), &case["slip"]);
                let differences = differing_definitions(client, server, path, &request);
                let first = differences.into_iter().next();
                found.extend(first.map(|first| {
                    format!("{client} on {server} of seed {seed}, with the slip {slip}: {first}")
                }));
            }
        }
        found
    });
}

#[test]
#[ignore = "needs the clients, and root for a network namespace"]
fn short_set() {
    assert_no_list_differs("1", 24);
}

#[test]
#[ignore = "slow, and needs the clients and root"]
fn whole_set() {
    assert_no_list_differs(&todays_seed(), 300);
}
