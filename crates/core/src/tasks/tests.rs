use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::rules::cuts;
use crate::rules::ignore::IgnoreList;
use crate::testing::{parsed, seeded, shuffled};

fn read(document: Value) -> Result<(Vec<String>, usize), String> {
    let file = TaskFile::new(&document).map_err(|error| error.to_string())?;
    let line = |task: &Task| format!("{} > {}", task.ask, task.tools.join("|"));
    let listed = ["forecast", "find_city", "query", "send_message"];
    let (tasks, skipped) = file.tasks_for(&|name| listed.contains(&name));
    Ok((tasks.iter().map(line).collect(), skipped))
}

#[test]
fn each_form_gives_the_same_task() {
    for document in [
        json!([{"ask": " Any rain? ", "tool": "forecast", "id": 1, "arguments": {}, "answer": "No"}]),
        json!({"tasks": [{"ask": "Any rain?", "tool": ["forecast"]}]}),
        json!({"forecast": ["Any rain?"], "unused": []}),
        json!({"$schema": "x", "forecast": "Any rain?"}),
        json!({"version": 1, "testCases": [{"query": "Any rain?", "expectedTools": ["find_city", "forecast"]}]}),
        json!({"tests": [{"prompt": "Any rain?", "expected_tool": "forecast"}]}),
        json!({"test_cases": [{"input": "Any rain?", "expected_tools": ["forecast"]}]}),
        json!([{"question": "Any rain?", "expectedToolCalls": [{"toolName": "forecast", "arguments": {}}]}]),
        json!({"pairs": [{"tools": ["a", "b"], "tests": [{"prompt": "Any rain?", "tool": "forecast"}]}]}),
        json!({"rain": {"user_prompt": "Any rain?", "tools_triggered": "find_city, forecast"}}),
        json!([{"tool": "forecast", "utterances": ["Any rain?"]}]),
        json!([{"steps": [{"user": "Any rain?", "expectedState": "dry"}], "expectTools": ["forecast"]}]),
        json!([{"ask": "Any rain?", "expect": "mcp__weather__forecast"}]),
        json!([{"input": {"query": "Any rain?"}, "expected": {"calls": ["weather.forecast"]}}]),
        json!([{"turns": [{"user": "Hello there"}, {"user": "Any rain?"}], "must_call": "forecast"}]),
    ] {
        assert_eq!(
            read(document.clone()),
            Ok((vec!["Any rain? > forecast".to_owned()], 0)),
            "{document}"
        );
    }
}

#[test]
fn what_stands_around_a_request_and_its_tool_is_not_taken_for_them() {
    for other in [
        json!({"system_prompt": "Be brief", "prompt_type": "in words", "name": "On rain"}),
        json!({"category": "find_city", "tools": ["find_city"], "must_not_call": ["query"]}),
        json!({"expected_args": {"query": "rain in Lyon", "tool": "query"}}),
        json!({"expected_answer": "find_city", "max_tool_calls": "3"}),
        json!({"assert": [{"type": "not-tool-call", "tool": "query"}]}),
        json!({"prior_context": [{"tool": "find_city", "text": "Lyon is in France"}]}),
        json!({"files": [{"tool": "find_city", "content": "Lyon is in France"}]}),
    ] {
        let mut case = json!({"prompt": "Any rain?", "expected_tool": "forecast"});
        let members = case.as_object_mut().unwrap();
        members.extend(other.as_object().unwrap().clone());
        let suite = json!({"prompt": "You know the weather", "tools": ["query"], "cases": [case]});
        let tasks = vec!["Any rain? > forecast".to_owned()];
        assert_eq!(read(suite), Ok((tasks, 0)), "{other}");
    }
}

#[test]
fn the_list_tells_a_tool_from_another_word_unless_the_key_does() {
    let cases = json!([
        {"prompt": "a", "expected": ["forecast", "sunny"]},
        {"prompt": "b", "expected": "sunny"},
        {"prompt": "c", "expected_tools": ["find_city", "gone"]},
        {"prompt": "d", "expected_tool": "None"},
        {"prompt": "e", "expect_any_of": ["forecast", "query"], "then": [{"prompt": "f", "tool": "query"}]},
        {"prompt": "g", "tools": ["forecast"], "expected_tools": []},
        {"tool": "query", "input": {"query": "a direct call"}},
    ]);
    let tasks = [
        "a > forecast",
        "c > gone",
        "e > forecast|query",
        "f > query",
    ];
    assert_eq!(read(cases), Ok((tasks.map(str::to_owned).to_vec(), 4)));
}

#[test]
fn a_tool_may_be_named_like_the_key_of_a_request() {
    let by_tool = json!({"query": ["Count the rows"], "send_message": "Tell Ann", "list_tools": ["Hello, list them"]});
    let tasks = [
        "Count the rows > query",
        "Tell Ann > send_message",
        "Hello, list them > list_tools",
    ];
    assert_eq!(read(by_tool).unwrap().0, tasks);
    let one_case = json!({"query": "Any rain?", "expected": ["forecast"]});
    assert_eq!(read(one_case).unwrap().0, ["Any rain? > forecast"]);
}

#[test]
fn a_case_without_a_tool_is_counted_and_a_mistake_is_named() {
    let good = json!({"ask": "Rain?", "tool": ["a", "b"]});
    let skipped =
        json!([good, {"query": "Hello", "expectedTools": []}, {"ask": "Hi", "tool": null}]);
    assert_eq!(read(skipped), Ok((vec!["Rain? > a|b".to_owned()], 2)));
    for (task, message) in [
        (
            json!({"ask": "a", "tools": ["b"]}),
            "task 2: `tools` is not a key of a task; the nearest is `tool`",
        ),
        (json!({"aks": "a", "tool": "b"}), "the nearest is `ask`"),
        (
            json!({"ask": "a", "tool": "b", "serach": "c"}),
            "the nearest is `search`",
        ),
        (json!({"ask": "a"}), "`tool` is missing"),
        (json!({"ask": " ", "tool": "b"}), "`ask` is missing"),
        (
            json!({"ask": {"Note": "this"}, "tool": "b"}),
            "Put quotes around",
        ),
        (
            json!({"ask": "a".repeat(10_001), "tool": "b"}),
            "limit of 10,000",
        ),
    ] {
        let error = read(json!([good, task])).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
    for other in [
        json!(null),
        json!([]),
        json!(["a b"]),
        json!({"name": "x", "about": "a b"}),
        json!({"tests": [{"id": 1}]}),
        json!([{"query": "Any rain?", "tools": ["forecast"], "failTools": ["query"]}]),
    ] {
        assert!(read(other).unwrap_err().contains("- {ask:"));
    }
}

fn tool(name: &str, description: &str) -> Json {
    parsed(&json!({"name": name, "description": description, "inputSchema": {"type": "object"}}))
}

fn with_meta(name: &str, meta: Value) -> Json {
    parsed(&json!({"name": name, "inputSchema": {"type": "object"}, "_meta": meta}))
}

fn review<'a>(tasks: Value, tools: &'a [Json], before: Option<&[Json]>) -> TaskReview<'a> {
    let earlier = before.map(|tools| Earlier {
        listing: Listing::from_tools("s", tools),
        new_names: HashMap::from([("old_name", "new_name")]),
        changed_tools: Vec::new(),
    });
    let listing = Listing::from_tools("s", tools);
    let file = TaskFile::new(&tasks).unwrap();
    TaskReview::new(
        &file,
        &ClientSet::default(),
        listing,
        earlier.as_ref(),
        &Secrets::default(),
    )
}

/// Of the first task, in Claude Code and in Codex.
fn ranks(review: &TaskReview) -> Vec<Option<usize>> {
    review
        .clients
        .iter()
        .map(|client| client.results[0].rank)
        .collect()
}

#[test]
fn a_tie_counts_only_where_the_tool_is_sure_to_be_returned() {
    let alike = |count| Vec::from_iter((0..count).map(|index| tool(&format!("t{index}"), "Rain.")));
    let task = |tools: &[&str]| json!([{"ask": "rain", "tool": tools}]);
    assert_eq!(
        ranks(&review(task(&["t0"]), &alike(8), None)),
        [Some(1), Some(8)]
    );
    assert_eq!(
        ranks(&review(task(&["t0"]), &alike(9), None)),
        [Some(1), None]
    );
    assert_eq!(
        ranks(&review(task(&["t7", "t8"]), &alike(9), None)),
        [None, Some(8)]
    );
}

#[test]
fn a_request_loses_its_stop_words_and_marks_but_a_search_is_taken_as_it_is() {
    let tools = [tool("forecast", "Tells of rain."), tool("admin_panel", "")];
    let hits = |task| {
        review(json!([task]), &tools, None).clients[0].results[0]
            .hits
            .clone()
    };
    assert_eq!(
        hits(json!({"ask": "Am I in for rain?", "tool": "forecast"})),
        ["forecast"]
    );
    assert_eq!(
        hits(json!({"ask": "x", "search": "rain?", "tool": "forecast"})),
        [""; 0]
    );
    let second_finds_it = json!([{"ask": "x", "search": ["snow", "rain"], "tool": "forecast"}]);
    assert_eq!(ranks(&review(second_finds_it, &tools, None)), [Some(1); 2]);
}

#[test]
fn a_tool_that_is_always_loaded_needs_no_search_and_a_hidden_one_is_never_found() {
    let task = json!({"forecast": ["Any snow?"]});
    let always = [with_meta("forecast", json!({"anthropic/alwaysLoad": true}))];
    assert_eq!(ranks(&review(task.clone(), &always, None)), [Some(0), None]);
    let hidden = [with_meta(
        "forecast",
        json!({"ui": {"visibility": ["app"]}}),
    )];
    let review = review(task, &hidden, Some(&always));
    assert_eq!(review.clients[0].results[0].miss, Some(Miss::NotLoaded));
    assert_eq!(review.lost(), 1);
}

#[test]
fn a_rename_is_followed_under_either_name_and_a_removed_tool_is_lost() {
    let before = [tool("old_name", "Tells of rain."), tool("gone", "")];
    let after = [tool("new_name", "Tells of rain.")];
    let tasks =
        json!({"old_name": ["rain"], "new_name": ["rain"], "gone": ["snow"], "never": ["hail"]});
    let review = review(tasks, &after, Some(&before));
    for client in &review.clients {
        let outcomes: Vec<_> = client
            .results
            .iter()
            .map(|task| (task.baseline_rank, task.rank, task.change))
            .collect();
        let kept = (Some(1), Some(1), None);
        assert_eq!(
            outcomes,
            [
                kept,
                kept,
                (None, None, Some(TaskChange::Lost)),
                (None, None, None)
            ]
        );
    }
    assert_eq!(review.coverage.unlisted, ["gone", "never"]);
    assert_eq!(review.coverage.renamed["old_name"], "new_name");
}

#[test]
fn the_tool_that_took_its_place_is_the_one_that_passed_it() {
    let rivals = |count| (0..count).map(|index| tool(&format!("rain_{index}"), ""));
    let before: Vec<_> = rivals(4).chain([tool("forecast", "Rain.")]).collect();
    let after: Vec<_> = before
        .iter()
        .cloned()
        .chain([tool("a_rain", "Rain.")])
        .collect();
    let review = review(json!({"forecast": ["rain"]}), &after, Some(&before));
    let lost = &review.clients[0].results[0];
    assert_eq!(
        (lost.baseline_rank, lost.replaced_by.as_deref()),
        (Some(5), Some("a_rain"))
    );
    assert!(lost.lost_words.is_empty());
    assert!(
        lost.advice
            .as_ref()
            .unwrap()
            .contains("`a_rain` comes first, because it matches `rain`. Put the telling words")
    );
}

#[test]
fn codex_needs_the_words_of_a_name_in_the_description() {
    let tools = [tool("create_issue", "Opens a ticket.")];
    let review = review(json!({"create_issue": ["File two issues"]}), &tools, None);
    assert_eq!(
        review.clients[1].results[0].advice.as_deref().unwrap(),
        "This search does not split `create_issue` into words, so its description must hold `issues`. Nothing in the tool matches `File` and `two`. Add the words that fit it to its description."
    );
}

fn words() -> impl Strategy<Value = String> {
    let pieces = vec![
        "rain ", "snow.", "hail", "\n    ", "\n    ", "— ", "é", "wind ", "\t",
    ];
    prop::collection::vec(prop::sample::select(pieces), 0..12).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn neither_order_nor_a_safe_cut_changes_a_task(texts in prop::collection::vec(words(), 1..12), seed: u64) {
        let named = |(index, text): (usize, &String)| tool(&format!("t{index}"), &format!("\n    {text}\n    "));
        let tools: Vec<_> = texts.iter().enumerate().map(named).collect();
        let review = review(json!({"t0": ["rain", "snow", "hail", "wind hail"]}), &tools, None);
        let unchanged = EffectOnTasks { total: 4, ..EffectOnTasks::default() };
        prop_assert_eq!(review.effect_of(&shuffled(&tools, seed)), unchanged.clone());
        prop_assert_eq!(review.effect_of(&cuts::edited(&tools, &[], &IgnoreList::default(), None)), unchanged);
    }
}
