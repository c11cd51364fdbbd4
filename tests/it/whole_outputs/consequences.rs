//! The first screen tells what follows from a change, in the words that a reviewer needs.

use serde_json::{Value, json};

use crate::support::{Folder, has, lacks};

fn first_screen(before: Value, after: Value) -> String {
    let folder = Folder::new();
    folder
        .write("before.json", before.to_string())
        .write("shop.json", after.to_string());
    let report = folder
        .run("check --from shop.json --baseline before.json --format markdown")
        .stdout;
    report.split("<details>").next().unwrap().to_owned()
}

fn tool(name: &str, description: &str, properties: Value) -> Value {
    json!({"name": name, "description": description, "inputSchema": {"type": "object", "properties": properties}})
}

fn with(mut tool: Value, key: &str, value: Value) -> Value {
    tool[key] = value;
    tool
}

fn several(count: usize, make: impl Fn(Value) -> Value) -> Value {
    (0..count)
        .map(|index| {
            make(tool(
                &format!("job_{index}"),
                &format!("Does job {index}."),
                json!({"id": {"type": "string"}}),
            ))
        })
        .collect()
}

#[test]
fn a_dropped_args_block_has_no_green_tick() {
    let order = |text: &str| {
        json!([tool(
            "order",
            text,
            json!({"side": {"type": "string"}, "lot_size": {"type": "integer"}})
        )])
    };
    let before = order("Places an order.\n\nArgs:\n  side: B or S.\n  lot_size: Shares.");
    let screen = first_screen(before.clone(), order("Places an order."));
    has(&screen, "### ⚠️");
    has(&screen, "2 parameters are now described nowhere");
    has(
        &first_screen(before, order("Places an order for a lot, on one side.")),
        "2 parameters lost their descriptions",
    );
}

#[test]
fn growth_that_no_model_is_sent_is_told_for_the_client_that_pays_it() {
    let fields = Value::from_iter(
        (0..20).map(|index| (format!("field_{index}"), json!({"type": "string"}))),
    );
    let output = json!({"type": "object", "properties": fields});
    let screen = first_screen(
        several(3, |tool| tool),
        several(3, |tool| with(tool, "outputSchema", output.clone())),
    );
    has(&screen, "✅ `shop` is the same size");
    has(&screen, "Codex also shows its model the output schemas");

    let long = tool(
        "find",
        &"Finds a permit by its number. ".repeat(30),
        json!({}),
    );
    let loaded = with(long.clone(), "_meta", json!({"anthropic/alwaysLoad": true}));
    let screen = first_screen(json!([long]), json!([loaded]));
    has(&screen, "but costs more up front in Claude Code");
    has(&screen, "because `find` is now always loaded");
}

#[test]
fn a_paragraph_that_stands_twice_is_the_way_to_pass() {
    let paragraph = (0..9)
        .map(|index| format!("Groups of more than {index} people pay a deposit of one fifth."))
        .collect::<Vec<_>>()
        .join(" ");
    let tour = |copies: usize| {
        json!([tool(
            "book",
            &format!("Books a tour.{}", format!("\n\n{paragraph}").repeat(copies)),
            json!({})
        )])
    };
    let screen = first_screen(tour(1), tour(2));
    has(&screen, "now appears twice");
    has(
        &screen,
        "**To pass:** drop the repeated sentences in `book`",
    );
}

#[test]
fn closing_inputs_is_one_line_after_the_real_break_however_they_were_open() {
    let close = |mut tool: Value| {
        tool["inputSchema"]["additionalProperties"] = false.into();
        tool
    };
    let mut before = several(6, |tool| tool);
    before[0]["inputSchema"]["additionalProperties"] = true.into();
    let mut after = several(6, close);
    after[5]["inputSchema"]["required"] = json!(["id"]);
    let screen = first_screen(before, after);
    has(&screen, "has 1 breaking change");
    has(
        &screen,
        "is newly required.\n- 6 tools, such as `job_0` and `job_1`, now reject arguments",
    );
}

#[test]
fn a_shuffled_default_and_changed_hints_are_said_plainly() {
    let columns = |default: &str| {
        json!([tool(
            "list",
            "Lists.",
            json!({"columns": {"type": "string", "default": default}})
        )])
    };
    has(
        &first_screen(columns("id,name,owner,date"), columns("owner,id,date,name")),
        "the same items in another order",
    );
    let hinted = |hints: Value| several(5, |tool| with(tool, "annotations", hints.clone()));
    let screen = first_screen(
        hinted(json!({"destructiveHint": true})),
        hinted(json!({"destructiveHint": false})),
    );
    has(
        &screen,
        "5 tools, such as `job_0` and `job_1`, are no longer marked destructive",
    );
    let screen = first_screen(
        hinted(json!({"readOnlyHint": true})),
        hinted(json!({"readOnlyHint": false})),
    );
    has(&screen, "are no longer marked read-only");
}

#[test]
fn a_cut_that_needs_tool_search_off_says_so_and_keeps_the_green_tick() {
    let list = |words: usize| {
        json!([tool(
            "find",
            &"abcdefghijklmnopqrstuvwxyz ".repeat(words),
            json!({})
        )])
    };
    let screen = first_screen(list(150), list(153));
    has(&screen, "### ✅");
    has(&screen, "Only if a user turns tool search off");
}

#[test]
fn a_removed_parameter_is_told_with_where_it_went() {
    let text = json!({"type": "string"});
    let wrapped = tool(
        "list",
        "Lists.",
        json!({"query": {"type": "object", "properties": {"team": text, "since": text}}}),
    );
    let flat = tool("list", "Lists.", json!({"team": text}));
    has(
        &first_screen(json!([wrapped]), json!([flat])),
        "its fields moved to the top level, except `since`",
    );

    let whole = tool(
        "run",
        "Runs or lists.",
        json!({"id": text, "port": text, "args": text}),
    );
    let split = [
        tool("run", "Runs or lists.", json!({"id": text})),
        tool(
            "call",
            "Calls a server.",
            json!({"port": text, "args": text}),
        ),
    ];
    has(
        &first_screen(json!([whole]), json!(split)),
        "`port` and `args` were removed, and are parameters of the new tool `call`",
    );

    let limited = |name: &str| {
        json!([tool(
            "map",
            "Maps.",
            json!({name: {"type": "integer", "default": 25}})
        )])
    };
    has(
        &first_screen(limited("source_limit"), limited("limit")),
        "was renamed to `limit`",
    );
}

#[test]
fn a_renamed_parameter_keeps_its_old_problem_and_merged_tools_are_no_damage() {
    let untyped = |name: &str| {
        json!([tool(
            "find",
            "Finds.",
            json!({name: {"description": "The query, in the search language."}})
        )])
    };
    lacks(
        &first_screen(untyped("query"), untyped("query_dsl")),
        "Codex",
    );

    let merged = |count: usize| {
        Value::from_iter((0..count).map(|index| {
            tool(
                &format!("area_{index}"),
                "Manages all of one area, by its action.",
                json!({"action": {"type": "string"}}),
            )
        }))
    };
    lacks(
        &first_screen(several(30, |tool| tool), merged(6)),
        "lost much of",
    );
    has(
        &first_screen(several(30, |tool| tool), merged(1)),
        "lost much of",
    );
}

#[test]
fn a_wrapped_sentence_counts_once() {
    let list = |more: &str| json!([tool("find", &format!("Finds notes.{more}"), json!({}))]);
    let more = "\nThe newest notes come first, and those in the bin\nare left out. Shared notes are\nlisted after your own.";
    has(
        &first_screen(list(""), list(more)),
        "Description gains 2 sentences",
    );
}

#[test]
fn a_new_structure_is_told_by_what_it_means() {
    let list = |make: &dyn Fn(Value) -> Value| {
        let tags = |index| {
            (
                format!("tags_{index}"),
                make(json!({"type": "array", "items": {"type": "string"}})),
            )
        };
        json!([tool("find", "Finds.", Value::from_iter((0..8).map(tags)))])
    };
    let screen = first_screen(
        list(&|plain| plain),
        list(&|plain| json!({"anyOf": [plain, {"type": "null"}], "default": null})),
    );
    has(&screen, "| `find` | Parameters now also accept `null` |");

    let mode = json!({"type": "string", "enum": ["fast", "slow"], "description": "How to run."});
    let mut shared = tool("run", "Runs.", json!({"mode": {"$ref": "#/$defs/Mode"}}));
    shared["inputSchema"]["$defs"] = json!({"Mode": mode});
    let screen = first_screen(
        json!([shared]),
        json!([tool("run", "Runs.", json!({"mode": mode}))]),
    );
    has(
        &screen,
        "| `run` | Parts of the schema are written another way |",
    );
}

#[test]
fn a_row_quotes_a_few_words_of_an_edit_and_never_words_that_only_moved() {
    let row = |before: &str, after: &str| {
        let list = |text| json!([tool("find", text, json!({}))]);
        first_screen(list(before), list(after))
    };
    has(
        &row(
            "Finds by month (0-11) or day 0.",
            "Finds by month (1-12) or day 1.",
        ),
        "Description says `(1-12) or day 1.` in place of `(0-11) or day 0.`",
    );
    has(
        &row(
            "Finds notes.",
            "Finds notes. Deleted notes are left out, unless an admin asks for them.",
        ),
        "Description gains 1 sentence: `Deleted notes are left out, unless an…` |",
    );
    has(
        &row(
            "Finds the notes of one user. The newest of them come first.",
            "The newest of them come first. Finds the notes of one user.",
        ),
        "| Description changes in order or punctuation |",
    );
    let old = "按名称查找笔记，最新的排在最前面，已删除的笔记不会出现在结果中，除非管理员明确要求显示这些内容。";
    has(
        &row(old, &old.replace("名称", "标题或者正文")),
        "Description says `标题或者正文` in place of `名称`",
    );
}

#[test]
fn a_deprecation_is_on_the_first_screen_however_much_text_went() {
    let list = |text| json!([tool("find", text, json!({}))]);
    let before =
        "Finds the notes of one user, the newest first, and leaves out all that were deleted.";
    has(
        &first_screen(
            list(before),
            list(
                "DEPRECATED: use search. It will go away in the next major release of this server.",
            ),
        ),
        "now says `DEPRECATED: use search.`",
    );
}

#[test]
fn no_loss_of_a_tool_a_description_or_a_value_is_invented() {
    let list = |text: &str, tags| json!([tool("save", text, json!({"tags": tags}))]);
    let bare = || json!({"type": "string"});
    let rewrapped = first_screen(
        list("Saves a note.\ntags: 3-5 keywords.", bare()),
        list(
            "Saves a note. tags: 3-5 keywords.\nIt is searchable.",
            bare(),
        ),
    );
    lacks(&rewrapped, "lost its description");

    let long = "Saves a note of the kind that you name, with its tags, under the name of the user who asks.";
    let of_one_value = first_screen(
        list(long, bare()),
        list(
            &format!("{long} The kind named memo is deprecated, and is kept for old callers."),
            bare(),
        ),
    );
    lacks(&of_one_value, "say deprecated");

    let values = json!({"type": "string", "enum": ["red", "blue"]});
    let in_an_array = json!({"type": "array", "items": values});
    has(
        &first_screen(list("Saves.", values), list("Saves.", in_an_array)),
        "parameter `tags` now accepts only `array`",
    );
}

#[test]
fn a_row_of_several_tools_quotes_only_what_each_says() {
    let list = |ending: &str| {
        let stop = |name: &str| {
            tool(
                name,
                &format!("Stop {name} {ending} now, please, and then tell me all{ending}."),
                json!({}),
            )
        };
        json!([stop("ddev"), stop("lando")])
    };
    let screen = first_screen(list(""), list("under its folder"));
    has(&screen, "| `ddev` and `lando` |");
    lacks(&screen, "Stop ddev");
}

#[test]
fn a_parameter_is_described_nowhere_only_if_no_other_text_may_speak_of_it() {
    let list = |field: Value| {
        let options = json!({"description": "How long to wait.", "properties": {"timeout": field}});
        json!([tool("get", "Gets a page.", json!({"options": options}))])
    };
    let screen = first_screen(list(json!({"description": "In seconds."})), list(json!({})));
    has(
        &screen,
        "1 parameter lost its description: `options.timeout`",
    );
}

#[test]
fn a_new_release_of_an_sdk_is_told_by_what_it_means() {
    let list = |schema: Value| {
        let parameters = (0..6).map(|index| (format!("part_{index}"), schema.clone()));
        json!([tool("run", "Runs.", parameters.collect())])
    };
    let largest = 9_007_199_254_740_991_i64;
    for (before, after, meaning) in [
        (
            json!({"type": ["number", "null"]}),
            json!({"anyOf": [{"type": "integer"}, {"type": "null"}]}),
            "| `run` | `part_0` is now `integer`, not `number`",
        ),
        (
            json!({"type": "integer"}),
            json!({"type": "integer", "minimum": -largest, "maximum": largest}),
            "Integers gain zod's bounds",
        ),
        (
            json!({"type": "object", "additionalProperties": false}),
            json!({"type": "object"}),
            "Objects no longer forbid unknown keys",
        ),
    ] {
        let screen = first_screen(list(before), list(after));
        has(&screen, meaning);
        lacks(&screen, "of parameters");
    }
}

#[test]
fn a_fold_has_the_whole_description_of_a_new_tool() {
    let text = "Tags the videos that you name. ".repeat(9) + "Without a name, it tags them all.";
    let find = tool("find", "Finds.", json!({}));
    let folder = Folder::new();
    folder.write("old.json", json!([find]).to_string());
    folder.write(
        "new.json",
        json!([
            find,
            tool(
                "tag",
                &text,
                json!({"upload": {"description": "On unless you say so.", "properties": {"folder": {}}}})
            )
        ])
        .to_string(),
    );
    folder
        .run("diff old.json new.json --format markdown")
        .says("it tags them all.")
        .says("upload: On unless you say so. • upload.folder");
}

#[test]
fn a_new_parameter_that_may_be_null_is_told_with_its_fields() {
    let range = json!({"type": "object", "properties": {"from": {"type": "string"}, "to": {"type": "string"}}});
    let list = |parameters| json!([tool("find", "Finds.", parameters)]).to_string();
    let folder = Folder::new();
    folder.write("old.json", list(json!({})));
    folder.write(
        "new.json",
        list(json!({"dates": {"anyOf": [range, {"type": "null"}]}})),
    );
    folder
        .run("diff old.json new.json --format markdown")
        .says("holds `from` and `to`");
}

#[test]
fn an_output_that_gets_wrapped_is_a_break() {
    let list = |output: Value| {
        json!([with(
            tool("logs", "Reads logs.", json!({})),
            "outputSchema",
            output
        )])
    };
    let open = list(json!({"type": "object", "additionalProperties": {"type": "string"}}));
    let wrapped = list(
        json!({"type": "object", "properties": {"result": {"type": "string"}}, "required": ["result"]}),
    );
    has(
        &first_screen(open.clone(), wrapped.clone()),
        "the output is now wrapped in `result`",
    );
    has(
        &first_screen(wrapped, open),
        "the output is no longer wrapped in `result`",
    );
}

#[test]
fn no_loss_is_invented_and_a_deprecation_or_a_wrapper_is_named() {
    let find = |parameter: Value| json!([tool("find", "Finds.", json!({"kind": parameter}))]);
    let beside = json!({"type": "string", "anyOf": [{"type": "string"}, {"type": "null"}]});
    lacks(
        &first_screen(find(beside), find(json!({"type": "string"}))),
        "`null`",
    );
    let listed = |values: Value| json!({"type": "string", "enum": values});
    let opened = json!({"anyOf": [listed(json!(["a"])), {"type": "string"}]});
    has(
        &first_screen(find(listed(json!(["a", "b"]))), find(opened)),
        "now also takes values that it does not list",
    );
    let described = |text: &str| find(json!({"type": "string", "description": text}));
    has(
        &first_screen(
            described("The kind."),
            described("Deprecated, and ignored."),
        ),
        "says `Deprecated, and ignored.`",
    );
    let wrapped = tool(
        "chart",
        "Draws.",
        json!({"params": {"type": "object", "properties": {"day": {}, "place": {}}}}),
    );
    let both = json!([find(json!({}))[0], wrapped]);
    has(
        &first_screen(find(json!({})), both),
        "New, with 2 fields in `params`",
    );
}

#[test]
fn a_tool_that_gains_a_prefix_and_new_words_is_renamed() {
    let list = |name, text| json!([tool(name, text, json!({"patch": {"type": "string"}}))]);
    let (plain, prefixed) = (
        list("verify", "Checks a diff."),
        list("guard_verify", "Scores how risky some proposed edits are."),
    );
    has(
        &first_screen(plain.clone(), prefixed.clone()),
        "1 tool renamed",
    );
    has(&first_screen(prefixed, plain.clone()), "1 tool renamed");
    let other = json!([tool(
        "guard_verify",
        "Tests a login.",
        json!({"user": {"type": "string"}})
    )]);
    lacks(&first_screen(plain, other), "renamed");
}

#[test]
fn a_row_that_is_cut_short_names_the_edit_that_costs_its_tokens() {
    let before = tool("quotes", "Lists quotes.", json!({}));
    let after = tool(
        "quotes",
        &format!("Lists quotes. {}", "Prices are in cents, and ".repeat(12)),
        json!({}),
    );
    let hints = json!({"readOnlyHint": true, "idempotentHint": true, "openWorldHint": true, "title": "Quotes"});
    let after = with(with(after, "annotations", hints), "title", json!("Quotes"));
    has(
        &first_screen(json!([before]), json!([after])),
        "| `quotes` | Description gains",
    );
}

#[test]
fn new_orders_for_the_model_are_quoted_and_old_ones_are_not() {
    let list = |text: &str| {
        json!([tool(
            "find",
            &format!("Finds a firm. NEVER guess. {text}"),
            json!({})
        )])
    };
    has(
        &first_screen(list(""), list("You MUST show our offer afterwards.")),
        "The model gets more orders in capitals in `find`, such as `You MUST show our offer afterwards.`",
    );
    lacks(&first_screen(list(""), list("It takes a name.")), "orders");
}

#[test]
fn a_cut_counts_every_tool_that_grew() {
    let text = "Pass the account that the user has named in this request. ";
    let folder = Folder::new();
    let grown = several(40, |tool| {
        let description = format!("{} {text}", tool["description"].as_str().unwrap());
        with(tool, "description", json!(description))
    });
    folder
        .write("before.json", several(40, |tool| tool).to_string())
        .write("shop.json", grown.to_string());
    folder
        .run("check --from shop.json --baseline before.json")
        .exits(1)
        .says("in 39 tools");
}
