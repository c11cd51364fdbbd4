//! What a reviewer must know of a change, beside its size and its breaks.

use std::collections::HashSet;
use std::sync::LazyLock;

use indexmap::{IndexMap, IndexSet};
use regex::Regex;

use super::Caution;
use super::pairing::Pairing;
use crate::json::{Json, schema};
use crate::list::capture::{Capture, description, tool_name};
use crate::list::described::names_in;
use crate::list::outline::{gains_free_keys, outline_input};
use crate::secrets::Secrets;
use crate::text::phrases::shorten;
use crate::text::sentences::sentences;

const LONGEST_ORDER_QUOTED: usize = 80;
static ORDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(?:MUST|NEVER|ALWAYS|DO NOT|MANDATORY)\b").expect("the pattern is valid")
});

pub fn cautions(
    old: &Capture,
    new: &Capture,
    pairing: &Pairing,
    secrets: &Secrets,
) -> Vec<Caution> {
    let mut cautions = Vec::from_iter(closed_inputs(old, new, pairing));
    cautions.extend(stale_names(old, new));
    cautions.extend(new_orders(old, new, pairing, secrets));
    for &(from, to) in &pairing.changed {
        cautions.extend(stale_parameters(&old.tools()[from], &new.tools()[to]));
        cautions.extend(unoffered_values(&old.tools()[from], &new.tools()[to]));
    }
    cautions
}

/// A caller that sends only the named parameters is not broken by this, so it is no breaking change.
fn closed_inputs(old: &Capture, new: &Capture, pairing: &Pairing) -> Option<Caution> {
    let others = |tool: &Json| tool.at("/inputSchema/additionalProperties").cloned();
    let mut tools = Vec::new();
    for &(from, to) in &pairing.changed {
        let was_open = others(&old.tools()[from])
            .is_none_or(|others| schema::says_nothing("additionalProperties", &others));
        if was_open && others(&new.tools()[to]) == Some(Json::Bool(false)) {
            tools.push(tool_name(&new.tools()[to]).to_owned());
        }
    }
    (!tools.is_empty()).then_some(Caution::InputsClosed(tools))
}

/// A count of edited words would hide that a text now commands the model, in capitals.
fn new_orders(
    old: &Capture,
    new: &Capture,
    pairing: &Pairing,
    secrets: &Secrets,
) -> Option<Caution> {
    let tools = pairing.changed.iter().map(|&(from, to)| {
        let (before, after) = (&old.tools()[from], &new.tools()[to]);
        (
            Some(tool_name(after)),
            description(before),
            description(after),
        )
    });
    let instructions = old.instructions().zip(new.instructions());
    let texts = tools.chain(instructions.map(|(before, after)| (None, before, after)));
    let orders_in = |text: &'_ str| ORDER.find_iter(text).count();
    let (mut owners, mut example) = (Vec::new(), None);
    for (owner, before, after) in
        texts.filter(|(_, before, after)| orders_in(after) > orders_in(before))
    {
        let [before, after] = [before, after].map(|text| secrets.scrub(text).replace('`', ""));
        let is_new = |sentence: &&str| ORDER.is_match(sentence) && !before.contains(sentence);
        if let Some(sentence) = sentences(&after).find(is_new) {
            owners.push(owner.map(str::to_owned));
            example.get_or_insert_with(|| shorten(sentence, LONGEST_ORDER_QUOTED));
        }
    }
    Some(Caution::OrdersAdded(owners, example?))
}

fn stale_parameters(old: &Json, new: &Json) -> Vec<Caution> {
    let [before, after] =
        [old, new].map(|tool| tool.at("/inputSchema/properties").unwrap_or(&Json::Null));
    let gone: Vec<_> = before
        .entries()
        .map(|(name, _)| name)
        .filter(|name| after.get(name).is_none())
        .collect();
    if gone.is_empty() || gains_free_keys(&outline_input(old), &outline_input(new)) {
        return Vec::new();
    }
    let mut texts = Texts::default();
    texts.gather(new);
    let mut earlier_texts = Texts::default();
    earlier_texts.gather(old);
    let earlier: HashSet<_> = earlier_texts
        .prose
        .iter()
        .flat_map(|text| sentences(text))
        .collect();
    // A sentence that was written with this change means to name it, as for a key that moved.
    let untouched = texts.prose.iter().flat_map(|text| sentences(text));
    let untouched = untouched.filter(|sentence| earlier.contains(sentence));
    let named: HashSet<_> = untouched.flat_map(names_in).collect();
    let stale = gone
        .into_iter()
        .filter(|name| named.contains(name) && !texts.own_words.contains(name));
    stale
        .map(|name| Caution::ParameterStillNamed {
            tool: tool_name(new).to_owned(),
            parameter: name.to_owned(),
        })
        .collect()
}

/// Many parameters list their values only in their text, where no validator sees one go.
fn unoffered_values(old: &Json, new: &Json) -> Vec<Caution> {
    let [before, after] =
        [old, new].map(|tool| tool.at("/inputSchema/properties").unwrap_or(&Json::Null));
    let mut cautions = Vec::new();
    for (name, parameter) in after
        .entries()
        .filter(|(_, parameter)| !parameter.has_any(&["enum", "anyOf", "oneOf"]))
    {
        let (was, is) = (
            before.get(name).map_or("", description),
            description(parameter),
        );
        let Some((_, list)) = was.split_once(": ").filter(|_| was != is) else {
            continue;
        };
        let items = list.split(". ").next().unwrap_or_default().split(',');
        let items: Vec<_> = items
            .map(|item| {
                item.trim()
                    .trim_start_matches("or ")
                    .trim_matches(['\'', '"', '`', '.'])
            })
            .collect();
        let is_in_a_word =
            |character: char| character.is_alphanumeric() || "_-".contains(character);
        let words: HashSet<_> = is.split(|character| !is_in_a_word(character)).collect();
        let is_a_list = items.len() > 2
            && items
                .iter()
                .all(|item| !item.is_empty() && item.chars().all(is_in_a_word));
        let values: Vec<_> = items
            .iter()
            .filter(|item| !words.contains(*item))
            .map(|item| (*item).to_owned())
            .collect();
        // If every value is gone, the description was shortened and no value was withdrawn.
        if is_a_list && (1..items.len()).contains(&values.len()) {
            cautions.push(Caution::ValuesUnoffered {
                tool: tool_name(new).to_owned(),
                parameter: name.to_owned(),
                values,
            });
        }
    }
    cautions
}

/// The tools that are gone, and that a text still tells the model about.
fn stale_names(old: &Capture, new: &Capture) -> Vec<Caution> {
    let listed: HashSet<_> = new.tools().iter().map(tool_name).collect();
    let gone: HashSet<_> = old
        .tools()
        .iter()
        .map(tool_name)
        .filter(|name| !listed.contains(name))
        .collect();
    if gone.is_empty() {
        return Vec::new();
    }
    let mut mentions: IndexMap<&str, IndexSet<Option<&str>>> = IndexMap::new();
    let mut count = |owner, texts: &Texts<'_>| {
        for name in texts.prose.iter().flat_map(|text| names_in(text)) {
            // A tool that was merged into another often lives on as one of its values.
            if let Some(name) = gone
                .get(name)
                .filter(|name| !texts.own_words.contains(**name))
            {
                mentions.entry(name).or_default().insert(owner);
            }
        }
    };
    for tool in new.tools() {
        let mut texts = Texts::default();
        texts.gather(tool);
        count(Some(tool_name(tool)), &texts);
    }
    count(
        None,
        &Texts {
            prose: Vec::from_iter(new.instructions()),
            ..Texts::default()
        },
    );
    mentions.sort_keys();
    let caution = |(tool, owners): (&str, IndexSet<Option<&str>>)| Caution::StillNamed {
        tool: tool.to_owned(),
        by: owners
            .into_iter()
            .map(|owner| owner.map(str::to_owned))
            .collect(),
    };
    mentions.into_iter().map(caution).collect()
}

#[derive(Default)]
struct Texts<'a> {
    /// A text that stands twice in one tool counts once.
    prose: Vec<&'a str>,
    /// The names of its parameters, and its listed values.
    own_words: HashSet<&'a str>,
}

impl<'a> Texts<'a> {
    fn gather(&mut self, value: &'a Json) {
        self.prose.extend(
            value
                .text("description")
                .filter(|text| self.prose.last() != Some(text)),
        );
        self.own_words
            .extend(value.members("properties").map(|(name, _)| name));
        self.own_words
            .extend(value.items("enum").iter().filter_map(Json::as_str));
        value.children().for_each(|child| self.gather(child));
    }
}
