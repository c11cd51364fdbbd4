//! What Codex's default model reads: a line for each server up front, and a tool's entry once a
//! script of the model's prints it.

use std::rc::Rc;

use super::typescript::{self, UNKNOWN};
use crate::clients::view::Entry;
use crate::clients::{Counter, Figures, Listing, SentTool, View};

/// Of the instructions' first line, in characters.
const LONGEST_SUMMARY: usize = 250;
/// The lines of all servers share 4,096 bytes with a heading and two lines of Codex's own.
const BYTES_FOR_ALL_LINES: usize = 4096 - 121;
const ELLIPSIS: &str = "...";

pub fn name_in_scripts(namespace: &str, tool: &str) -> String {
    if namespace.ends_with('_') || tool.starts_with('_') {
        format!("{namespace}{tool}")
    } else {
        format!("{namespace}__{tool}")
    }
}

/// Every entry repeats the server's whole instructions.
pub fn write_entries(listing: &Listing, tools: &mut [SentTool]) {
    let namespace = super::namespace(listing);
    let shared: Rc<str> = match super::instructions(listing) {
        "" => "".into(),
        instructions => format!("{instructions}\n\n").into(),
    };
    for tool in tools {
        let arguments = typescript::type_of(&tool.schema);
        let result = match tool
            .listed
            .json
            .get("outputSchema")
            .map(typescript::type_of)
        {
            Some(output) if output != UNKNOWN => format!("CallToolResult<{output}>"),
            _ => "CallToolResult".to_owned(),
        };
        let function = format!(
            "{}(args: {arguments}): Promise<{result}>;",
            name_in_scripts(&namespace, &tool.name)
        );
        tool.text = Some(Entry {
            start: format!("{}\n\n", tool.description),
            shared: shared.clone(),
            end: format!(
                "exec tool declaration:\n```ts\ndeclare const tools: {{ {function} }};\n```"
            ),
        });
    }
}

pub fn figures(servers: &[(&Listing, &View)], counter: Counter) -> Figures {
    let mut listings = Vec::new();
    let mut loaded = 0;
    for (listing, view) in servers.iter().filter(|(_, view)| !view.tools.is_empty()) {
        listings.push(*listing);
        loaded += counter.count_entries(&view.tools);
    }
    Figures {
        up_front: server_lines(&listings)
            .iter()
            .map(|line| counter.count(line))
            .sum(),
        loaded,
    }
}

pub(super) fn server_lines(listings: &[&Listing]) -> Vec<String> {
    let mut servers: Vec<_> = listings
        .iter()
        .map(|listing| {
            let first_line = super::instructions(listing).lines().next();
            let summary = shorten(first_line.unwrap_or_default().trim(), LONGEST_SUMMARY);
            (super::namespace(listing), summary)
        })
        .collect();
    servers.sort();
    let lengths = share_bytes(&servers);
    let line = |((namespace, summary), length): (&(String, String), usize)| match length {
        0 => format!("- {namespace}"),
        _ => format!("- {namespace}: {}", shorten(summary, length)),
    };
    servers.iter().zip(lengths).map(line).collect()
}

/// How many characters each summary keeps. They take one in turn, for as long as there is room.
fn share_bytes(servers: &[(String, String)]) -> Vec<usize> {
    let mut bytes_left = BYTES_FOR_ALL_LINES;
    for (namespace, summary) in servers {
        let colon = if summary.is_empty() { "" } else { ": " };
        bytes_left = bytes_left.saturating_sub(format!("- {namespace}{colon}\n").len());
    }
    let mut unread: Vec<_> = servers.iter().map(|(_, summary)| summary.chars()).collect();
    let mut lengths = vec![0; servers.len()];
    for round in 0..LONGEST_SUMMARY {
        for (characters, length) in unread.iter_mut().zip(&mut lengths) {
            if let Some(next) = characters.next()
                && *length == round
                && next.len_utf8() <= bytes_left
            {
                bytes_left -= next.len_utf8();
                *length += 1;
            }
        }
    }
    lengths
}

fn shorten(text: &str, characters: usize) -> String {
    if text.chars().nth(characters).is_none() {
        return text.to_owned();
    }
    let kept = text.chars().take(characters.saturating_sub(ELLIPSIS.len()));
    kept.chain(ELLIPSIS.chars()).collect()
}
