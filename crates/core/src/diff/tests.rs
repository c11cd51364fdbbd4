use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::clients::Basis;
use crate::list::capture::Capture;
use crate::testing::{counted, seeded, shuffled, tool_list};

fn compared(old: &Value, new: &Value) -> Comparison {
    compare(
        &counted(&old.to_string()),
        &counted(&new.to_string()),
        Basis::Wire.for_server("s"),
        &Secrets::default(),
        &|_| false,
    )
}

fn causes(comparison: &Comparison) -> Vec<String> {
    let named = comparison
        .causes
        .iter()
        .filter(|cause| cause.path != Cause::OTHER);
    named
        .map(|cause| {
            format!(
                "{:?} {} {}",
                cause.change,
                cause.path,
                cause.tools.join("+")
            )
        })
        .collect()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn causes_add_up_to_the_delta(old in tool_list(), new in tool_list(), basis in prop::sample::select(vec![Basis::Wire, Basis::Model]), before in "[a-c ]{0,9}", after in "[a-c ]{0,9}") {
        let meter = basis.for_server("s");
let old = Counted::new(Capture::new(old, Some(before)).unwrap());
let new = Counted::new(Capture::new(new, Some(after)).unwrap());
        let comparison = compare(&old, &new, meter, &Secrets::default(), &|_| false);
        let size = |list: &Counted| meter.total(list) + list.instruction_tokens().unwrap();
        prop_assume!(!comparison.same_tools);
        prop_assert_eq!(comparison.delta, size(&new) - size(&old));
        prop_assert_eq!(comparison.causes.iter().map(|cause| cause.delta).sum::<i64>(), comparison.delta);
        // The check above would pass even if `other` absorbed the whole delta, so bound it too.
        let other = comparison.causes.iter().find(|cause| cause.path == Cause::OTHER).map_or(0, |cause| cause.delta);
        prop_assert!(other.abs() <= 3 * (old.tools.len() + new.tools.len()) as i64, "other is {}", other);
    }

    #[test]
    fn a_list_against_its_own_shuffle_has_no_delta(tools in tool_list(), seed in any::<u64>()) {
        let list = |tools| Counted::new(Capture::new(tools, None).unwrap());
        for other in [tools.clone(), shuffled(&tools, seed)] {
            let comparison = compare(&list(tools.clone()), &list(other), Basis::Wire.for_server("s"), &Secrets::default(), &|_| false);
            prop_assert_eq!((comparison.delta, comparison.causes.len(), comparison.tool_changes.len(), comparison.breaking.len()), (0, 0, 0, 0));
        }
    }
}

#[test]
fn the_same_edit_folds_and_a_tools_own_edits_merge() {
    let old = json!([
        {"name": "a", "description": "Reads a note.", "outputSchema": {"x": 1}},
        {"name": "b", "description": "Writes a note."},
        {"name": "c", "description": "Lists notes."},
    ]);
    let new = json!([
        {"name": "a", "description": "Reads a note. Needs a login first.", "outputSchema": {"x": "one two three four five six seven eight nine ten eleven twelve thirteen", "y": 2}, "title": "A"},
        {"name": "b", "description": "Writes a note. Needs a login first.", "title": "B"},
        {"name": "c", "description": "Lists all notes."},
    ]);
    let comparison = compared(&old, &new);
    assert_eq!(
        causes(&comparison),
        [
            "Modified /outputSchema a",
            "Modified /description a+b",
            "Added /title a+b",
            "Modified /description c"
        ]
    );
    let edit = comparison.text_edits.last().unwrap();
    assert_eq!(
        edit.words,
        [
            WordRun::Same("Lists ".into()),
            WordRun::Added("all ".into()),
            WordRun::Same("notes.".into())
        ]
    );
}

#[test]
fn a_rename_is_one_change_and_unlike_tools_are_none() {
    let old = json!([{"name": "run_code", "description": "Runs a snippet of code inside the open page."}, {"name": "get", "inputSchema": {"type": "object"}}]);
    let new = json!([{"name": "run_code_unsafe", "description": "Runs a snippet of code inside the open page. Unsafe."}, {"name": "wipe", "inputSchema": {"type": "object"}}]);
    let mut rows: Vec<_> = compared(&old, &new)
        .tool_changes
        .iter()
        .map(|row| format!("{} {:?}", row.name, row.change))
        .collect();
    rows.sort();
    assert_eq!(
        rows,
        ["get Removed", "run_code_unsafe Renamed", "wipe Added"]
    );
}

#[test]
fn moving_text_into_the_instructions_saves_nothing() {
    let text = "Always give dates in full and never guess a time zone";
    let old = json!({"instructions": "", "tools": [{"name": "a", "description": format!("Books {text}")}]});
    let new = json!({"instructions": text, "tools": [{"name": "a", "description": "Books"}]});
    assert_eq!(compared(&old, &new).delta, 0);
}

#[test]
fn instructions_that_one_side_does_not_record_are_no_growth() {
    let comparison = compared(
        &json!([{"name": "a"}]),
        &json!({"instructions": "Be brief.", "tools": [{"name": "a"}]}),
    );
    assert_eq!(comparison.delta, 0);
    assert_eq!(comparison.notes, [ComparisonNote::InstructionsOnOneSide]);
}

#[test]
fn lost_tools_and_emptied_schemas_are_damage() {
    let tool = |name: &str| json!({"name": name, "inputSchema": {"type": "object", "properties": {name: {}}}});
    let old = json!([tool("aa"), tool("bb"), tool("cc"), tool("dd")]);
    let damage =
        |last: Value| compared(&old, &json!([tool("aa"), tool("bb"), tool("cc"), last])).damage;
    assert_eq!(
        compared(&old, &json!([tool("aa"), tool("bb")])).damage[0].to_string(),
        "2 of 4 tools are gone."
    );
    assert!(
        compared(&old, &json!([tool("aa"), tool("bb"), tool("cc")]))
            .damage
            .is_empty()
    );
    assert!(
        damage(json!({"name": "dd", "inputSchema": {}}))[0]
            .to_string()
            .contains("1 tool is now empty (`dd`)")
    );
    assert!(damage(json!({"name": "dd", "inputSchema": {"type": "object"}})).is_empty());
}

#[test]
fn many_different_edits_at_one_place_are_one_cause() {
    let list = |count: usize, words: usize| {
        (0..count).map(|index| json!({"name": format!("t{index}"), "description": "a ".repeat(words * index + words + 1)})).collect::<Value>()
    };
    assert_eq!(causes(&compared(&list(60, 0), &list(60, 1))).len(), 60);
    assert_eq!(causes(&compared(&list(61, 0), &list(61, 1))).len(), 1);
}

#[test]
fn a_large_tool_is_recounted_only_as_often_as_the_limit_allows() {
    let tool = |text: &str| {
        let properties: serde_json::Map<_, _> = (0..9)
            .map(|index| {
                (
                    format!("p{index}"),
                    serde_json::json!({format!("x-{index}"): text}),
                )
            })
            .collect();
        crate::json::Json::parse(
            &serde_json::json!({"inputSchema": {"properties": properties}}).to_string(),
        )
        .unwrap()
    };
    let (old, new) = (tool("old"), tool("new"));
    let meter = crate::clients::Basis::Wire.for_server("s");
    let count = |mut bytes_left| {
        super::edits::priced(
            &super::edit_wording::Versions::new(&old, &new),
            meter,
            &mut bytes_left,
        )
        .len()
    };
    assert_eq!([count(super::edits::BYTES_TO_RECOUNT), count(0)], [9, 1]);
}
