//! OpenCode 2 sends a catalogue in place of definitions, so its requests are read in another way.

use std::path::Path;
use std::sync::LazyLock;

use mcp_cost_core::clients::{Client, Counter, Listing};
use mcp_cost_core::json::Json;
use regex::Regex;
use serde_json::{Value, json};

use super::{capture, differences, items, ours, texts_in, tokens};
use crate::support::Folder;

pub const ID: &str = "opencode-2";

static BARE_INTRODUCTION_TOKENS: LazyLock<i64> =
    LazyLock::new(|| tokens(catalogue(&capture(ID, "default", &[]))[0]));

/// The catalogue's introduction, and then each namespace with its entries.
fn catalogue(request: &Value) -> Vec<&str> {
    let mut texts = Vec::new();
    texts_in(&request["system"], &mut texts);
    let text = texts.iter().find(|text| text.starts_with("# Code Mode"));
    let text = text.unwrap();
    let heading = Regex::new(r"\n- [\w-]+ \(\d+ tools?[,)]").unwrap();
    let starts: Vec<_> = heading.find_iter(text).map(|found| found.start()).collect();
    let last = *starts.last().unwrap();
    let mut parts = Vec::new();
    let mut from = 0;
    for end in starts
        .into_iter()
        .chain([last + text[last..].find("\n\n").unwrap()])
    {
        parts.push(&text[from..end]);
        from = end + 1;
    }
    parts
}

/// What its search gives for each tool of the server, as one text.
fn entries(server: &str, request: &Value) -> Vec<String> {
    let prefixes = [
        format!("tools.{server}."),
        format!("tools.{server}["),
        format!("tools[\"{server}\"]"),
    ];
    let mut found = Vec::new();
    for entry in items(&request["entries"]) {
        let [signature, description] =
            ["signature", "description"].map(|key| entry[key].as_str().unwrap());
        if prefixes.iter().any(|prefix| signature.starts_with(prefix)) {
            found.push(match description.trim() {
                "" => signature.to_owned(),
                description => format!("{signature} // {description}"),
            });
        }
    }
    found
}

pub fn differing_entries(server: &str, case: &Path, request: &Value) -> Vec<String> {
    let tools = items(&ours(&format!("view --client {ID}"), server, case)["tools"]);
    let theirs = entries(server, request);
    if tools.len() != theirs.len() {
        return vec![format!(
            "we send {} tools, and it sends {}",
            tools.len(),
            theirs.len()
        )];
    }
    let pairs = tools.iter().map(|tool| &tool["text"]).zip(theirs);
    pairs
        .filter(|(ours, theirs)| *ours != theirs)
        .map(|(ours, theirs)| format!("we send {ours}\n  and it sends {}", json!(theirs)))
        .collect()
}

/// The tokens of all that the request has because of its servers, or would have with every entry.
pub fn tokens_for_the_servers(request: &Value, with_every_entry: bool) -> i64 {
    let parts = catalogue(request);
    let mut sum = tokens(parts[0]) - *BARE_INTRODUCTION_TOKENS;
    for part in parts[1..]
        .iter()
        .filter(|part| !part.starts_with("- opencode ("))
    {
        let heading = part.lines().next().unwrap();
        let entries = entries(heading.split(' ').nth(1).unwrap(), request);
        let whole = format!("{heading}\n  - {}", entries.join("\n  - "));
        sum += tokens(if with_every_entry { &whole } else { part });
    }
    let instructions = Regex::new(r#"(?s)  <server name=".*?</server>"#).unwrap();
    let mut texts = Vec::new();
    texts_in(&request["system"], &mut texts);
    let blocks = texts.iter().flat_map(|text| instructions.find_iter(text));
    sum + blocks.map(|block| tokens(block.as_str())).sum::<i64>()
}

#[test]
#[ignore = "needs the clients, and root for a network namespace"]
fn short_set_servers_share_the_catalogue_as_we_say() {
    let folder = Folder::new();
    // Their names put OpenCode's own turn between theirs.
    let servers = [
        ("alpha", 30, 3),
        ("my-srv", 2, 40),
        ("weather", 12, 11),
        ("zeta", 1, 900),
    ];
    let lists = servers.map(|(name, count, words)| {
        let tool = |index: usize| {
            let parameter = json!({"type": "string", "description": "word ".repeat(words + index % 7)});
            json!({"name": format!("tool_{index}"), "inputSchema": {"type": "object", "properties": {"a": parameter}}})
        };
        let case = json!({"name": name, "tools": Vec::from_iter((0..count).map(tool))});
        folder.write(name, case.to_string());
        (name, Json::parse(&case.to_string()).unwrap())
    });
    let listings = lists
        .each_ref()
        .map(|(name, case)| Listing::from_tools(name, case.items("tools")));
    let views = listings
        .each_ref()
        .map(|listing| Client::Opencode2.view(listing));
    let pairs = Vec::from_iter(listings.iter().zip(&views));
    let ours = Client::Opencode2.figures(&pairs, Counter::O200k).unwrap();
    let request = capture(ID, "default", &servers.map(|(name, ..)| folder.path(name)));
    assert_eq!(
        [ours.up_front, ours.loaded],
        [false, true].map(|with_every_entry| tokens_for_the_servers(&request, with_every_entry))
    );
}

#[test]
#[ignore = "slow, and needs the clients and root"]
fn whole_set_of_lists_at_the_limit_on_pages() {
    let folder = Folder::new();
    for count in [64, 65] {
        let tool =
            |index| json!({"name": format!("tool_{index}"), "inputSchema": {"type": "object"}});
        let case = json!({"tools": Vec::from_iter((0..count).map(tool)), "pageSize": 1});
        folder.write("pages.json", case.to_string());
        assert_eq!(differences(ID, &folder.path("pages.json")), [""; 0]);
    }
}
