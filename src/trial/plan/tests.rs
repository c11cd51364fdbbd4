use mcp_cost_core::gate::{Baseline, Limits};
use mcp_cost_core::list::observation::Observation;
use mcp_cost_core::list::saved;
use serde_json::{Value, json};

use super::chance::{self, Group};
use super::*;
use crate::trial::clients::Transcript;

fn run(task: usize, repeat: usize, side: Side, passes: bool) -> Run {
    let call = RunCall {
        is_right_tool: passes,
        ..RunCall::default()
    };
    Run {
        slot: Slot {
            task,
            repeat,
            side,
            is_rerun: false,
        },
        calls: vec![call],
        transcript: Transcript::default(),
        seconds: 1.0,
    }
}

/// How many of 200 trials of 30 tasks end as worse. The model errs at a rate of its own on each
/// task, and always on the first `lost` tasks with today's list.
fn trials_that_fail(repeats: usize, most_errors: f64, lost: usize) -> usize {
    let fails = |seed: &u64| {
        let mut random = fastrand::Rng::with_seed(*seed);
        let mut runs = Vec::new();
        for task in 0..30 {
            let errors = random.f64() * most_errors;
            for repeat in 0..repeats {
                runs.push(run(task, repeat, Side::Baseline, random.f64() > errors));
                runs.push(run(
                    task,
                    repeat,
                    Side::Current,
                    random.f64() > errors && task >= lost,
                ));
            }
        }
        Summary::new(&runs, &[true; 30]).verdict == TrialVerdict::Worse
    };
    (0..200).filter(fails).count()
}

#[test]
fn equal_lists_fail_in_at_most_one_trial_of_twenty() {
    for (repeats, most_errors) in [(1, 0.4), (3, 0.1), (3, 0.4), (3, 1.0), (10, 0.6)] {
        let failed = trials_that_fail(repeats, most_errors, 0);
        println!("{repeats} repeats, errors up to {most_errors}: {failed} of 200");
        assert!(failed <= 10);
    }
}

#[test]
fn a_list_that_loses_ten_of_thirty_tasks_nearly_always_fails() {
    for most_errors in [0.1, 0.4] {
        let failed = trials_that_fail(3, most_errors, 10);
        println!("errors up to {most_errors}: {failed} of 200");
        assert!(failed >= 195);
    }
}

#[test]
fn the_chance_is_that_of_fishers_test_for_one_task_and_of_the_sign_test_for_single_runs() {
    let group = |runs, wins, other_wins| Group {
        runs,
        wins,
        other_wins,
    };
    let is_near = |chance: f64, exact: f64| (chance - exact).abs() < 1e-12;
    assert!(is_near(
        chance::chance_of_so_few_wins([group(3, 0, 3)]),
        1.0 / 20.0
    ));
    assert!(is_near(
        chance::chance_of_so_few_wins([group(4, 1, 3)]),
        17.0 / 70.0
    ));
    let pairs = [group(1, 0, 1); 5]
        .into_iter()
        .chain([group(1, 1, 0), group(1, 1, 1)]);
    assert!(is_near(chance::chance_of_so_few_wins(pairs), 7.0 / 64.0));
    assert!(chance::chance_of_so_few_wins([group(100, 50, 50)]) > 0.5);
}

#[test]
fn a_clients_error_takes_its_pair_out_and_without_any_pair_there_is_no_verdict() {
    let mut runs: Vec<_> = (0..2)
        .flat_map(|repeat| [Side::Baseline, Side::Current].map(|side| run(0, repeat, side, true)))
        .collect();
    runs[1].transcript.failure = Some("It crashed".to_owned());
    let passed = &Summary::new(&runs, &[true]).figures[0];
    assert_eq!(
        (passed.runs, passed.baseline, passed.current),
        (1, Some(1.0), 1.0)
    );
    runs[3].transcript.failure = Some("It crashed".to_owned());
    assert_eq!(Summary::new(&runs, &[true]).verdict, TrialVerdict::Unknown);
}

#[test]
fn a_sum_is_beyond_chance_only_if_most_pairs_agree_with_it() {
    let turns = |today: [i64; 8]| {
        let mut runs = Vec::new();
        for (task, turns) in today.into_iter().enumerate() {
            for (side, turns) in [(Side::Baseline, 3), (Side::Current, turns)] {
                runs.push(run(task, 0, side, true));
                runs.last_mut().unwrap().transcript.turns = Some(turns);
            }
        }
        let figures = Summary::new(&runs, &[true; 8]).figures;
        assert!(
            figures
                .iter()
                .all(|figure| figure.measure != Measure::InputTokens)
        );
        figures[1].is_beyond_chance
    };
    assert!(turns([4; 8]) && turns([2; 8]));
    assert!(!turns([3; 8]) && !turns([2, 2, 2, 2, 2, 2, 2, 40]));
}

fn listed(tools: &Value) -> Observation {
    saved::read(&tools.to_string()).unwrap()
}

fn with_plan<T>(before: &Value, today: &Value, tasks: &Value, test: impl Fn(&Plan) -> T) -> T {
    let baseline = Baseline::given(listed(before), String::new());
    let (today, limits, secrets) = (listed(today), Limits::default(), Secrets::default());
    let review = Review::new("shop", &today, Some(&baseline), &limits, &secrets);
    test(&Plan::new(
        &review,
        &TaskFile::new(tasks).unwrap(),
        None,
        false,
        &secrets,
    ))
}

#[test]
fn only_tasks_that_a_change_touches_are_run_and_a_new_tools_only_today() {
    let tool =
        |name, text| json!({"name": name, "description": text, "inputSchema": {"type": "object"}});
    let before = json!([
        tool("aa", "zebra"),
        tool("bb", "quince"),
        tool("cc", "walrus"),
        tool("gone", "yak fur")
    ]);
    let today = json!([
        tool("aa", "zebra"),
        tool("bb", "quince"),
        tool("cc", "walrus quince"),
        tool("new", "ibex")
    ]);
    let tasks = json!({"aa": ["zebra"], "bb": ["quince"], "cc": ["walrus"], "gone": ["yak"], "new": ["ibex"], "typo": ["emu"]});
    with_plan(&before, &today, &tasks, |plan| {
        let slots = plan
            .slots(1)
            .into_iter()
            .map(|slot| format!("{} {}", plan.tasks[slot.task].ask, slot.side));
        let expected = "quince baseline, quince current, walrus current, walrus baseline, yak baseline, yak current, ibex current";
        assert_eq!(slots.format(", ").to_string(), expected);
        assert_eq!(
            (plan.unchanged, &plan.unlisted[..]),
            (1, &["typo".to_owned()][..])
        );
    });
    let instructed = json!({"tools": before, "instructions": "Ask first."});
    let plain = json!({"tools": before, "instructions": ""});
    assert_eq!(
        with_plan(&plain, &instructed, &tasks, |plan| plan.unchanged),
        0
    );
}

/// The outcome of a run with this one call, and the stand-in's answer.
fn called(tool: &Value, task: &Value, arguments: &Value) -> (RunOutcome, Value) {
    with_plan(&json!([]), &json!([tool]), &json!([task]), |plan| {
        let slot = plan.slots(1)[0];
        let mut stand_in = StandIn::new(plan, slot, None);
        let call = json!({"id": 1, "method": "tools/call", "params": {"name": "t", "arguments": arguments}});
        let reply = stand_in
            .reply_to(&Json::parse(&call.to_string()).unwrap())
            .unwrap();
        let answer: Value = serde_json::from_str(&stand_in.send(reply)).unwrap();
        let run = Run {
            calls: stand_in.calls,
            ..run(0, 0, slot.side, true)
        };
        (run.outcome(), answer["result"].clone())
    })
}

#[test]
fn a_call_passes_if_it_is_valid_and_holds_the_tasks_arguments() {
    let tool = json!({"name": "t", "inputSchema": {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}});
    let task =
        json!({"ask": "a", "tool": "t", "arguments": {"id": 12, "at": {"x": 1.0}, "tags": ["a"]}});
    let outcome = |arguments| called(&tool, &task, &arguments).0;
    assert_eq!(
        outcome(json!({"id": "12", "at": {"x": 1, "y": 2}, "tags": ["a"], "more": 1})),
        RunOutcome::Passed
    );
    for wrong in [
        json!({"id": 12, "at": {"x": 1}, "tags": ["a"]}),
        json!({"id": "13", "at": {"x": 1}, "tags": ["a"]}),
        json!({"id": "12", "at": {}, "tags": ["a"]}),
        json!({"id": "12", "at": {"x": 1}, "tags": ["a", "b"]}),
        json!("12"),
    ] {
        assert_eq!(outcome(wrong.clone()), RunOutcome::BadArguments, "{wrong}");
    }
    let (_, answer) = called(&tool, &task, &json!({}));
    assert_eq!(answer["isError"], true);
    assert_eq!(
        answer["content"][0]["text"],
        "Invalid arguments: \"id\" is a required property"
    );
}

#[test]
fn an_answer_fits_the_output_schema() {
    let output = json!({"type": "object", "properties": {"count": {"type": "integer", "minimum": 3}, "text": {"type": "string"}}, "required": ["count"]});
    let tool = json!({"name": "t", "inputSchema": {"type": "object"}, "outputSchema": output});
    let structured = |answer: Value| {
        called(
            &tool,
            &json!({"ask": "a", "tool": "t", "answer": answer}),
            &json!({}),
        )
        .1["structuredContent"]
            .take()
    };
    assert_eq!(structured(json!({"count": 7})), json!({"count": 7}));
    assert_eq!(
        structured(json!("Rain")),
        json!({"count": 3, "text": "Rain"})
    );
}
