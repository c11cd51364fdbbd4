//! What changed between two lists, and why the number moved.

pub mod breaking;
mod causes;
mod cautions;
mod changes;
mod damage;
mod descriptions;
mod edit_wording;
mod edits;
mod effects;
mod pairing;
mod rewording;
mod same_calls;
mod text_edits;
mod whole_tools;
mod word_diff;

use std::collections::HashMap;

use indexmap::IndexSet;

pub use breaking::values;
pub use changes::{
    Breaking, Cause, Caution, CautionKind, Change, ComparisonNote, Damage, Gist, Movement,
    TextEdit, ToolChange, WordRun,
};
use pairing::Pairing;
pub use text_edits::MOST_TEXT_EDITS;

use crate::clients::Meter;
use crate::json::{Json, schema};
use crate::list::observation::SideSizes;
use crate::list::place::Place;
use crate::secrets::Secrets;
use crate::tokens::Counted;

pub struct Comparison {
    /// The change in tools and instructions together, so that moving text between them saves
    /// nothing.
    pub delta: i64,
    /// The baseline's sum of the two.
    pub base: i64,
    /// The tools in the `basis` view.
    pub tools: Movement,
    pub wire: Movement,
    pub model: Movement,
    pub claude: Movement,
    pub instructions: Option<Movement>,
    /// The tools differ in order at most.
    pub same_tools: bool,
    /// Input schemas were rewritten, and each is sure to accept the calls that it did and no others.
    pub accepts_the_same_calls: bool,
    pub tool_changes: Vec<ToolChange>,
    pub causes: Vec<Cause>,
    pub text_edits: Vec<TextEdit>,
    pub breaking: Vec<Breaking>,
    /// Narrowings for which no example was found. They do not fail the gate.
    pub may_break: Vec<Breaking>,
    /// The schemas whose comparison a limit on work stopped before it found a break.
    pub unfinished: Vec<Breaking>,
    pub cautions: Vec<Caution>,
    pub damage: Vec<Damage>,
    pub notes: Vec<ComparisonNote>,
}

impl Comparison {
    /// Whether the tools or the instructions differ, in size or not.
    pub fn has_edits(&self) -> bool {
        !(self.tool_changes.is_empty() && self.text_edits.is_empty())
    }

    /// Today's name of each tool that was renamed, by its earlier one.
    pub fn new_names(&self) -> HashMap<&str, &str> {
        let rows = self.tool_changes.iter();
        rows.filter_map(|row| Some((row.previous_name.as_deref()?, row.name.as_str())))
            .collect()
    }

    pub fn percent(&self) -> f64 {
        100.0 * self.delta as f64 / self.base as f64
    }
}

impl Movement {
    /// `None` if today's are not known.
    pub fn in_instructions(old: &Counted, new: &Counted, meter: Meter) -> Option<Self> {
        let (before, after) = (meter.instructions(old), meter.instructions(new)?);
        Some(Self {
            before,
            after,
            delta: before.map(|before| after - before),
        })
    }
}

/// Breaking changes are not looked for in a tool that `is_exempt`.
pub fn compare(
    old: &Counted,
    new: &Counted,
    meter: Meter,
    secrets: &Secrets,
    is_exempt: &dyn Fn(&str) -> bool,
) -> Comparison {
    let same_order = old.capture.canonical() == new.capture.canonical();
    let same_tools = same_order || old.sorted_hash() == new.sorted_hash();
    let movement = |before, after| Movement {
        before: Some(before),
        after,
        delta: Some(if same_tools { 0 } else { after - before }),
    };
    let mut tools = movement(meter.total(old), meter.total(new));
    let instructions = Movement::in_instructions(old, new, meter);

    let pairing = if same_tools {
        Pairing::default()
    } else {
        pairing::pair(old.capture.tools(), new.capture.tools())
    };
    let mut tool_changes = tool_changes(old, new, &pairing, meter);
    let mut notes = Vec::new();
    let mut priced = pairing.clone();
    if let Some(client) = meter.basis.client()
        && !same_tools
    {
        let lost = lost_by_the_client(old, new, &pairing, meter);
        priced
            .changed
            .retain(|(_, to)| !lost.contains_key(new.tools[*to].name.as_str()));
        for row in tool_changes
            .iter_mut()
            .filter(|row| lost.contains_key(row.name.as_str()))
        {
            row.delta = 0;
        }
        tools.delta = tools.delta.map(|delta| delta + lost.values().sum::<i64>());
        notes.extend(
            (!lost.is_empty()).then_some(ComparisonNote::LostTools(client.title(), lost.len())),
        );
    }
    let delta = tools.delta.unwrap_or(0) + instructions.and_then(|moved| moved.delta).unwrap_or(0);
    let explained = causes::explain(
        &Sides {
            old,
            new,
            meter,
            secrets,
        },
        &priced,
        &tool_changes,
        delta,
    );
    let breaking::Findings {
        breaking,
        may_break,
        unfinished,
    } = breaking::find(
        old.capture.tools(),
        new.capture.tools(),
        &pairing,
        is_exempt,
    );
    let [old_tools, new_tools] = [old, new].map(|list| list.capture.tools());
    let mut cautions = descriptions::cautions(old_tools, new_tools, &pairing);
    cautions.extend(effects::cautions(old_tools, new_tools, &pairing));
    cautions.extend(cautions::cautions(
        &old.capture,
        &new.capture,
        &pairing,
        secrets,
    ));
    if same_tools && !same_order {
        notes.push(ComparisonNote::OnlyReordered);
    } else if is_reordered(old, new) {
        notes.push(ComparisonNote::AlsoReordered);
    }
    if let (None, Some(1..)) | (Some(1..), None) =
        (old.instruction_tokens(), new.instruction_tokens())
    {
        notes.push(ComparisonNote::InstructionsOnOneSide);
    }
    Comparison {
        delta,
        base: tools.before.unwrap_or(0) + instructions.and_then(|moved| moved.before).unwrap_or(0),
        tools,
        wire: movement(old.wire, new.wire),
        model: movement(old.model(), new.model()),
        claude: movement(
            if same_tools {
                new.claude()
            } else {
                old.claude()
            },
            new.claude(),
        ),
        instructions,
        same_tools,
        accepts_the_same_calls: accepts_the_same_calls(old, new, &pairing, &explained.causes),
        tool_changes,
        causes: explained.causes,
        text_edits: explained.text_edits,
        breaking,
        may_break,
        unfinished,
        cautions,
        damage: damage::signs(old.capture.tools(), new.capture.tools(), &pairing),
        notes,
    }
}

/// Whether the tools that both lists have stand in another order.
fn is_reordered(old: &Counted, new: &Counted) -> bool {
    let [before, after] =
        [old, new].map(|list| IndexSet::<_>::from_iter(list.tools.iter().map(|tool| &tool.name)));
    !before.intersection(&after).eq(after.intersection(&before))
}

/// The tools that the server still lists and that the client no longer sends, each by its name with
/// its earlier size.
fn lost_by_the_client<'a>(
    old: &Counted,
    new: &'a Counted,
    pairing: &Pairing,
    meter: Meter,
) -> HashMap<&'a str, i64> {
    let old_sizes = meter.each_tool(old);
    let mut earlier: HashMap<_, _> = old
        .tools
        .iter()
        .map(|tool| &tool.name)
        .zip(&old_sizes)
        .collect();
    earlier.extend(
        pairing
            .changed
            .iter()
            .map(|&(from, to)| (&new.tools[to].name, &old_sizes[from])),
    );
    let mut sizes = HashMap::new();
    for (tool, size) in new.tools.iter().zip(meter.each_tool(new)) {
        *sizes.entry(&tool.name).or_insert(0) += size;
    }
    let unsent = sizes.into_iter().filter(|(_, size)| *size == 0);
    let with_size = unsent.filter_map(|(name, _)| Some((name.as_str(), **earlier.get(name)?)));
    with_size.filter(|(_, size)| *size > 0).collect()
}

fn accepts_the_same_calls(
    old: &Counted,
    new: &Counted,
    pairing: &Pairing,
    causes: &[Cause],
) -> bool {
    // "Accepts the same calls" is claimed only for a structural rewrite. It is obvious after a
    // rewording, and misleading beside a notable change such as a new default.
    let is_a_rewrite = |cause: &Cause| {
        let keyword = cause
            .keyword
            .clone()
            .or(Place::parse(&cause.path).rest.pop());
        let is_a_rewording =
            keyword.is_some_and(|keyword| keyword == "description") || cause.is_a_rewording;
        cause.path.starts_with("/inputSchema") && !is_a_rewording && !cause.is_only_whitespace
    };
    let is_kept = |&(from, to): &(usize, usize)| {
        let [before, after] = [&old.capture.tools()[from], &new.capture.tools()[to]];
        let [was, is] = [before, after].map(|tool| tool.get("inputSchema").unwrap_or(&Json::Null));
        let [was, is] = &schema::in_one_dialect([was, is]);
        before.get("name") == after.get("name") && same_calls::accept_the_same(was, is)
    };
    causes.iter().any(is_a_rewrite)
        && !causes.iter().any(|cause| cause.is_notable)
        && pairing.removed.is_empty()
        && pairing.changed.iter().all(is_kept)
}

pub fn changed_side_lists(old: &SideSizes, new: &SideSizes) -> Vec<Caution> {
    let mut cautions = Vec::new();
    for (key, kind) in [
        ("prompts", "prompts"),
        ("resources", "resources"),
        ("resourceTemplates", "resource templates"),
    ] {
        if let (Some(&before), Some(&after)) = (old.get(key), new.get(key))
            && after.differs_from(before)
        {
            cautions.push(Caution::SideListChanged {
                kind,
                before,
                after,
            });
        }
    }
    cautions
}

/// The largest change first.
fn tool_changes(old: &Counted, new: &Counted, pairing: &Pairing, meter: Meter) -> Vec<ToolChange> {
    let old_sizes = meter.each_tool(old);
    let new_sizes = meter.each_tool(new);
    let row = |from: Option<usize>, to: Option<usize>| {
        let before = from.map(|index| old_sizes[index]);
        let after = to.map(|index| new_sizes[index]);
        let (change, name, previous_name) = match (
            from.map(|index| &old.tools[index].name),
            to.map(|index| &new.tools[index].name),
        ) {
            (Some(was), Some(is)) if was != is => (Change::Renamed, is.clone(), Some(was.clone())),
            (Some(_), Some(is)) => (Change::Modified, is.clone(), None),
            (Some(was), None) => (Change::Removed, was.clone(), None),
            (None, is) => (Change::Added, is.cloned().unwrap_or_default(), None),
        };
        ToolChange {
            name,
            change,
            before,
            after,
            delta: after.unwrap_or(0) - before.unwrap_or(0),
            previous_name,
        }
    };
    let mut rows: Vec<_> = pairing
        .changed
        .iter()
        .map(|&(from, to)| row(Some(from), Some(to)))
        .collect();
    rows.extend(pairing.added.iter().map(|&to| row(None, Some(to))));
    rows.extend(pairing.removed.iter().map(|&from| row(Some(from), None)));
    rows.sort_by_key(|row| -row.delta.abs());
    rows
}

pub struct Sides<'a> {
    pub old: &'a Counted,
    pub new: &'a Counted,
    pub meter: Meter<'a>,
    pub secrets: &'a Secrets,
}

#[cfg(test)]
mod tests;
