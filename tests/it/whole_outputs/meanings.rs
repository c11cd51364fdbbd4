//! What a report says of the kinds of changes that real servers make.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{weather, weather_with};
use crate::support::{Folder, has, lacks};

pub(super) fn report(before: &Value, after: &Value) -> String {
    let folder = Folder::new();
    folder
        .write("before.json", before.to_string())
        .write("shop.json", after.to_string());
    let line =
        "check --from shop.json --baseline before.json --threshold-percent off --format markdown";
    folder.run(line).exits(0).stdout
}

pub(super) fn tool(name: &str, properties: Value) -> Value {
    json!({"name": name, "description": "Works on one order of the shop.", "inputSchema": {"type": "object", "properties": properties}})
}

#[test]
fn two_files_for_one_tool_are_named_and_no_tool_is_removed() {
    let folder = Folder::new();
    let find = tool("find", json!({})).to_string();
    let flagged = tool("find", json!({"fields": {"type": "string"}})).to_string();
    let buy = json!({"name": "buy", "description": "Buys it.", "inputSchema": {"type": "object", "properties": {}}}).to_string();
    for (path, text) in [
        ("before/find.snap", &find),
        ("before/find_flag.snap", &flagged),
        ("before/buy.snap", &buy),
        ("shop/find.snap", &flagged),
        ("shop/buy.snap", &buy),
    ] {
        folder.write(path, text);
    }
    let ran =
        folder.run("check --from shop --baseline before --fail-on-breaking --format markdown");
    assert_snapshot!(ran.exits(0).stdout);

    // No client ever gets both, so a new variant is no collision.
    folder
        .run("check --from before --baseline shop")
        .exits(0)
        .never_says("name-collision");
}

#[test]
fn a_union_at_the_root_warns_in_the_headline_and_gets_the_blame() {
    let before = tool(
        "reply",
        json!({"id": {"type": "number"}, "body": {"type": "string"}, "mood": {"type": "string"}}),
    );
    let mut after = before.clone();
    after["inputSchema"]["properties"]["id"]["type"] = "integer".into();
    after["inputSchema"]["anyOf"] = json!([{"required": ["body"]}, {"required": ["mood"]}]);
    after["inputSchema"]["dependentSchemas"] = json!({"id": {"required": ["mood"]}});
    assert_snapshot!(report(&json!([before]), &json!([after])));
    assert_snapshot!(
        "a_mended_client_problem",
        report(&json!([after]), &json!([before]))
    );
}

#[test]
fn safe_cuts_are_no_loss() {
    let text = "The region of the shop that has the order, if it is known.";
    let region = json!({"anyOf": [{"type": "string", "description": text}, {"type": "null"}], "description": text});
    let mut tools = json!([
        tool("find", json!({"region": region})),
        tool("track", json!({"region": region}))
    ]);
    tools[0]["inputSchema"]["required"] = json!([]);
    tools[0]["inputSchema"]["$defs"] =
        json!({"page": {"type": "object", "properties": {"size": {"type": "integer"}}}});
    let folder = Folder::new();
    let profile = folder
        .write("shop.json", tools.to_string())
        .run("profile --from shop.json --slim slim.json");
    profile.exits(0).says("copied-description");
    assert_snapshot!(report(&tools, &folder.json("slim.json")));
}

#[test]
fn a_schema_is_said_to_accept_the_same_calls_only_if_it_does() {
    let inline = tool(
        "find",
        json!({"from": {"type": "string", "enum": ["a", "b"]}}),
    );
    let referring = |values: Value| {
        let mut tool = tool("find", json!({"from": {"$ref": "#/$defs/place"}}));
        tool["inputSchema"]["$defs"] = json!({"place": {"enum": values, "type": ["string"]}});
        report(&json!([inline]), &json!([tool]))
    };
    has(&referring(json!(["b", "a"])), "accept the same calls");
    let widened = referring(json!(["a", "b", "c"]));
    lacks(&widened, "accept the same calls");
    has(&widened, "`from` gains the value `c`");
}

#[test]
fn a_client_that_loses_the_server_has_no_figure_and_no_price() {
    let list = weather_with(|tools| {
        tools.push(json!({"name": "who_am_i", "description": "Names the user.", "inputSchema": {}}))
    });
    let folder = Folder::new();
    let profile = folder
        .write("shop.json", list.to_string())
        .run("profile --from shop.json --format markdown")
        .exits(0)
        .stdout;
    let rows: Vec<_> = profile
        .lines()
        .filter(|line| {
            line.starts_with('|') && (line.contains("Gemini") || line.contains("OpenCode"))
        })
        .collect();
    assert_snapshot!(rows.join("\n"));
}

#[test]
fn a_renamed_tool_keeps_its_old_findings_and_its_old_name_is_looked_for() {
    let list = |name: &str| {
        weather_with(|tools| {
            tools[0]["description"] =
                "Gives the weather now. Call list_alerts() first, and see list_alerts for storms."
                    .into();
            tools[2]["name"] = name.into();
            tools[2]["inputSchema"]["properties"]["old style"] = json!({});
        })
    };
    assert_snapshot!(report(&list("list_alerts"), &list("list_warnings")));
}

#[test]
fn defaults_values_hints_and_a_destructive_tool_are_on_the_first_screen() {
    let after = weather_with(|tools| {
        tools[1]["inputSchema"]["properties"]["days"]["default"] = 7.into();
        tools[0]["inputSchema"]["properties"]["units"]["enum"] =
            json!(["metric", "imperial", "kelvin"]);
        tools[2]["annotations"]["openWorldHint"] = false.into();
        let mut added = tool("cancel_order", json!({}));
        added["annotations"] = json!({"destructiveHint": true});
        tools.push(added);
    });
    assert_snapshot!(report(&weather(), &after));

    let folder = Folder::new();
    folder
        .write("before.json", weather().to_string())
        .write("after.json", after.to_string());
    let short = folder
        .run("diff before.json after.json --max-tool-changes 3")
        .exits(0)
        .stdout;
    has(&short, "kelvin");
    has(&short, "default");
}

#[test]
fn hints_that_restate_the_defaults() {
    let mut after = tool("find", json!({}));
    after["annotations"] =
        json!({"readOnlyHint": false, "destructiveHint": true, "openWorldHint": true});
    assert_snapshot!(report(&json!([tool("find", json!({}))]), &json!([after])));
}

#[test]
fn an_edit_in_three_configurations_is_shown_once() {
    let folder = Folder::new();
    let write = |tools: Value| {
        let tools = tools.as_array().unwrap();
        for (name, count) in [("small", 1), ("usual", 2), ("full", 3)] {
            folder.write(&format!("{name}.json"), json!(tools[..count]).to_string());
        }
    };
    folder.write(".mcp-cost.yml", "servers: [{name: small, from: small.json}, {name: usual, from: usual.json}, {name: full, from: full.json}]");
    write(weather());
    for name in ["small", "usual", "full"] {
        folder
            .run(&format!("measure --name {name} --out before"))
            .exits(0);
    }
    write(weather_with(|tools| {
        tools[0]["inputSchema"]["properties"]["units"]["enum"] = json!(["metric"]);
        tools[2]["description"] = "Lists warnings.".into();
    }));
    assert_snapshot!(
        folder
            .run("check --baseline before --format markdown")
            .exits(0)
            .stdout
    );
}

#[test]
fn a_long_description_that_grows_by_a_word_gets_no_advice() {
    let list = |ending: &str| {
        weather_with(|tools| {
            tools[0]["description"] = format!(
                "Gives the weather.\n\n{}{ending}",
                "It has many details. ".repeat(70)
            )
            .into()
        })
    };
    lacks(&report(&list(""), &list("Really so")), "long-description");
}

#[test]
fn moved_text_stale_parameters_other_fields_and_new_forms_are_told_truly() {
    let mut before = json!([
        tool(
            "find",
            json!({"after": {"type": "string"}, "tags": {"type": "array", "items": {"type": "string"}}})
        ),
        tool("track", json!({}))
    ]);
    before[0]["description"] =
        "Finds orders.\nPass the cursor as 'after'.\nExample: find(tags)\nIt is slow at night."
            .into();
    before[0]["scopes"] = json!(["read"]);
    before[0]["title"] = "Find the orders.".into();
    before[1]["title"] = "Track some of the open orders.".into();
    let mut after = before.clone();
    after[0]["description"] =
        "Finds orders.\nExample: find(tags)\nPass the cursor as 'after'.".into();
    after[0]["scopes"] = json!(["read", "admin"]);
    after[0]["title"] = "Find the orders".into();
    after[1]["title"] = "Track some of the open orders".into();
    let tag =
        json!({"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]});
    after[0]["inputSchema"]["properties"] =
        json!({"tags": {"type": "array", "items": {"anyOf": [{"type": "string"}, tag]}}});
    assert_snapshot!(report(&before, &after));
}

#[test]
fn a_value_beside_a_pattern_a_tuple_and_a_null_schema_are_told_truly() {
    let pair = json!({"type": "array", "items": [{"type": "string"}, {"type": "string"}]});
    let mut before = json!([
        tool(
            "assign",
            json!({"owner": {"type": "string"}, "pair": pair, "labels": {"type": "object"}})
        ),
        tool("who", json!({}))
    ]);
    let mut after = before.clone();
    before[1]["inputSchema"] = Value::Null;
    let properties = &mut after[0]["inputSchema"]["properties"];
    properties["owner"] =
        json!({"anyOf": [{"type": "string", "pattern": "^user:"}, {"const": ""}]});
    properties["labels"]["properties"] = json!({});
    assert_snapshot!(report(&before, &after));
}

#[test]
fn an_old_problem_that_grows_is_not_called_new_and_an_icon_is_not_replaced() {
    let list = |words: usize, icon: Value| {
        let mut tool = tool(
            "find",
            json!({"query": {"type": "string", "description": "word ".repeat(words)}}),
        );
        tool["icons"] = json!([icon]);
        json!([tool])
    };
    let source = "https://example.com/find.png";
    let text = report(
        &list(1100, json!({"src": source, "sizes": ["24x24"]})),
        &list(1120, json!({"src": source})),
    );
    has(text.lines().next().unwrap(), "✅");
    has(
        &text,
        "The baseline has this problem too, and this change adds to it.",
    );
    has(&text, "`find`: `icons[].sizes` removed");
}

#[test]
fn a_value_that_only_a_text_offered_and_a_client_that_failed_already() {
    let list = |text: &str| {
        vec![
            tool(
                "manage",
                json!({"action": {"type": "string", "description": text}}),
            ),
            json!({"name": "old", "description": "Is old.", "inputSchema": {"type": "object"}}),
        ]
    };
    let mut after = list("What to do: create, or delete");
    after.push(
        json!({"name": "new", "description": "Is recent.", "inputSchema": {"type": "object"}}),
    );
    let text = report(
        &json!(list("What to do: list, get, create, or delete")),
        &json!(after),
    );
    has(
        &text,
        "`action` in `manage` no longer offers `list` and `get`",
    );
    has(
        &text,
        "already failed before this change, because of `root-without-properties` in `old`",
    );
}

#[test]
fn each_of_a_few_rewordings_is_shown_and_a_kept_sentence_is_not() {
    let list = |ending: &str| {
        let parameters = (0..7).map(|index| {
            let text = format!("Part {index} of the order{ending} 'all' gives each part.");
            (format!("part{index}"), json!({"description": text}))
        });
        json!([tool("find", Value::Object(parameters.collect()))])
    };
    let text = report(&list("."), &list(", or a piece of it."));
    has(&text, "<ins>order, or a piece of it.</ins>");
    lacks(&text, "each part.</ins>");
}

#[test]
fn new_tools_parameters_and_answers_say_what_they_hold() {
    let before = tool("find", json!({}));
    let form = json!({"format": "uri", "description": "Shows a form. Without it, the order is placed at once."});
    let mut after = tool("find", json!({"form": form}));
    after["outputSchema"] =
        json!({"type": "object", "properties": {"order": {"properties": {"id": {}, "total": {}}}}});
    let mut invite = tool(
        "invite",
        json!({"shop": {"enum": ["east", "west"]}, "role": {}}),
    );
    invite["inputSchema"]["required"] = json!(["shop"]);
    let text = report(&json!([before]), &json!([after, invite]));
    has(&text, "with the format `uri`");
    has(&text, "Without it, the order is placed at once.");
    has(&text, "`order` (which holds `id` and `total`)");
    has(
        &text,
        "needs `shop` (one of `east` and `west`); may take `role`",
    );
}

#[test]
fn a_new_order_is_told_beside_other_edits() {
    let [buy, find, pay] = ["buy", "find", "pay"].map(|name| tool(name, json!({})));
    let before = json!([find, buy]);
    has(&report(&before, &json!([buy, find, pay])), "another order");
    lacks(&report(&before, &json!([find, pay, buy])), "another order");
}

#[test]
fn a_schema_that_is_only_written_anew_is_named() {
    let levels = json!({"type": "string", "enum": ["low", "high"]});
    let before = tool("rate", json!({"level": {"anyOf": [levels]}}));
    let after = tool("rate", json!({"level": levels}));
    let told = report(&json!([before]), &json!([after]));
    has(&told, "written another way (`");
    has(&told, "` of `level`)");
}

#[test]
fn passing_the_tools_that_copilot_sends_whole_is_told() {
    let list = |count| Value::from_iter((0..count).map(|n| tool(&format!("t{n}"), json!({}))));
    has(
        &report(&list(13), &list(14)),
        "Copilot CLI now sends only their names",
    );
    has(
        &report(&list(14), &list(13)),
        "Copilot CLI now sends them whole",
    );
    lacks(&report(&list(14), &list(15)), "Copilot CLI now");
}

#[test]
fn a_parameter_that_moves_into_an_object_or_out_of_one_is_compared_with_itself() {
    let limit = |default| json!({"limit": {"type": "integer", "default": default}});
    let wrapped = json!([tool(
        "find",
        json!({"query": {"type": "object", "properties": limit(20)}})
    )]);
    let flat = json!([tool("find", limit(100))]);
    let unwrapping = report(&wrapped, &flat);
    has(&unwrapping, "`limit` moved to the top level");
    has(&unwrapping, "`limit` now defaults to `100`, not `20`");
    let wrapping = report(&flat, &wrapped);
    has(&wrapping, "`limit` was moved into `query`");
    has(&wrapping, "`query.limit` now defaults to `20`, not `100`");
}

#[test]
fn an_enum_that_moves_to_the_items_of_a_list_is_neither_lost_nor_new() {
    let kind = json!({"type": "string", "enum": ["pod", "cluster"]});
    let one = json!([tool("find", json!({"kind": kind}))]);
    let many = json!([tool(
        "find",
        json!({"kind": {"type": "array", "items": kind}})
    )]);
    let to_a_list = report(&one, &many);
    has(&to_a_list, "`kind` is now `array`, not `string`");
    lacks(&to_a_list, "no longer has an `enum`");
    lacks(&report(&many, &one), "now lists its values");
}

#[test]
fn a_wrapped_output_that_also_changes_says_how() {
    let answering = |schema: Value| {
        let mut tool = tool("logs", json!({}));
        tool["outputSchema"] = schema;
        json!([tool])
    };
    let wrapped = |result: Value| {
        answering(
            json!({"type": "object", "properties": {"result": result}, "required": ["result"]}),
        )
    };
    let plain = answering(json!({"type": "object", "properties": {"lines": {}, "next": {}}}));
    has(
        &report(&plain, &wrapped(json!({"type": "string"}))),
        "now wrapped in `result`, and is `string` in place of `object`",
    );
    has(
        &report(
            &plain,
            &wrapped(json!({"type": "object", "properties": {"lines": {}}})),
        ),
        "now wrapped in `result`, and no longer lists `next`",
    );
}

#[test]
fn advice_points_at_the_schema_that_makes_the_saving() {
    let titled = |count| {
        let field = |n| (format!("field_{n}"), json!({"title": format!("Field {n}")}));
        Value::from_iter((0..count).map(field))
    };
    let mut added = tool("list", titled(10));
    added["outputSchema"] = json!({"type": "object", "properties": titled(30)});
    let find = tool("find", json!({}));
    let told = report(&json!([find]), &json!([find, added]));
    has(&told, "`generated-title` (safe), in `list`, input schema");
}

#[test]
fn a_removed_parameter_is_said_to_have_been_required() {
    let mut before = tool("wipe", json!({"confirm": {}, "id": {}}));
    before["inputSchema"]["required"] = json!(["confirm"]);
    let told = report(&json!([before]), &json!([tool("wipe", json!({"id": {}}))]));
    has(&told, "Required parameter `confirm` removed");
}

#[test]
fn a_replaced_word_that_comes_back_elsewhere_is_no_pure_gain() {
    let list = |description: &str| json!([{"name": "find", "description": description, "inputSchema": {"type": "object"}}]);
    let told = report(
        &list("Finds hosts. The filters are exact matches."),
        &list(
            "Finds hosts. The filters are substring matches. Behind a gateway each address has a port, so exact ones find nothing.",
        ),
    );
    has(&told, "description edited (+13 words)");
    lacks(&told, " gains ");
}

#[test]
fn a_field_of_a_new_alternative_is_not_called_required() {
    let form = |name: &str| json!({"type": "object", "properties": {name: {"type": "string"}}, "required": [name]});
    let list = |forms: &[&str]| {
        let forms = Value::from_iter(forms.iter().map(|name| form(name)));
        json!([tool("edit", json!({"step": {"oneOf": forms}}))])
    };
    let told = report(&list(&["text", "row"]), &list(&["text", "row", "email"]));
    has(&told, "Parameter `step.email` added");
    lacks(&told, "equired parameter");
}

#[test]
fn a_constant_that_is_replaced_in_an_output_is_not_only_joined() {
    let list = |version: &str| {
        let mut tool = tool("build", json!({}));
        tool["outputSchema"] = json!({"type": "object", "properties": {"v": {"const": version}}});
        json!([tool])
    };
    has(
        &report(&list("2"), &list("3")),
        r#"`v` is now `"3"`, not `"2"`"#,
    );
}

#[test]
fn two_clients_that_cut_a_text_in_their_own_ways_are_told_apart() {
    let find = tool("find", json!({}));
    let mut long = tool("report", json!({}));
    long["description"] = format!("\nReports. {}", "And more. ".repeat(500)).into();
    let told = report(&json!([find]), &json!([find, long]));
    has(&told, "If OpenCode 2 has room to list the tool up front");
    has(&told, "### ✅");
    lacks(&told, "Claude Code and OpenCode 2");
}

#[test]
fn the_fold_introduces_a_new_nested_object_beside_many_other_edits() {
    let list = |extra: Value| {
        let limited =
            json!({"type": "string", "minLength": extra.as_object().map(|_| 1).unwrap_or(0)});
        let mut fields = Value::from_iter((0..8).map(|at| (format!("field{at}"), limited.clone())));
        if !extra.is_null() {
            fields["build"] = extra;
        }
        json!([tool(
            "deploy",
            json!({"image": {"type": "object", "properties": fields}})
        )])
    };
    let build = json!({"type": "object", "properties": {"password": {"type": "string"}}});
    has(
        &report(&list(Value::Null), &list(build)),
        "`image.build` added (object; holds `password`)",
    );
}

#[test]
fn a_hint_that_is_dropped_is_not_said_to_be_set() {
    let after = tool("find", json!({}));
    let mut before = after.clone();
    before["annotations"] = json!({"openWorldHint": false});
    has(
        &report(&json!([before]), &json!([after])),
        "`openWorldHint` is gone, and so counts as `true`",
    );
}

#[test]
fn an_output_value_that_gives_way_to_another_is_named() {
    let list = |version: &str| {
        let mut tool = tool("build", json!({}));
        tool["outputSchema"] =
            json!({"type": "object", "properties": {"v": {"enum": ["1", version]}}});
        json!([tool])
    };
    has(
        &report(&list("2"), &list("3")),
        r#"`v` may now be `"3"`, and no longer `"2"`"#,
    );
}

#[test]
fn a_default_that_flips_may_break_callers() {
    let list = |is_on: bool| {
        json!([tool(
            "save",
            json!({"dry_run": {"type": "boolean", "default": is_on}})
        )])
    };
    has(
        &report(&list(false), &list(true)),
        "**May break callers:** in `save`, parameter `dry_run` is now `true` by default, not `false`.",
    );
}

#[test]
fn a_new_tool_is_not_said_to_write_for_want_of_a_hint() {
    let find = tool("find", json!({}));
    let mut count = tool("count", json!({}));
    count["annotations"] = json!({"destructiveHint": false});
    let told = report(&json!([find]), &json!([find, count]));
    has(&told, "; marked as not destructive)");
    lacks(&told, "writes");
}

#[test]
fn a_new_tool_with_one_wrapping_parameter_is_introduced_by_its_fields() {
    let find = tool("find", json!({}));
    let fields = json!({"id": {"type": "string"}, "mode": {"enum": ["fast", "full"]}});
    let mut audit = tool(
        "audit",
        json!({"params": {"type": "object", "properties": fields, "required": ["id"]}}),
    );
    audit["inputSchema"]["required"] = json!(["params"]);
    has(
        &report(&json!([find]), &json!([find, audit])),
        "needs `params.id`; may take `params.mode` (one of `fast` and `full`)",
    );
}

#[test]
fn a_new_tool_is_not_blamed_alone_for_what_the_others_have() {
    let [find, track, buy] = ["find", "track", "buy"].map(|name| {
        let mut tool = tool(name, json!({}));
        tool["description"] = format!("\nDoes {name}.").into();
        tool
    });
    let told = report(&json!([find, track]), &json!([find, track, buy]));
    has(&told, "The list already had this in 2 other places.");
}

#[test]
fn no_edit_hides_behind_another_in_the_same_schema() {
    let form =
        |name: &str| json!({"type": "object", "description": name, "properties": {name: {}}});
    let mut before = tool("fetch", json!({"url": {"type": "string"}}));
    before["outputSchema"] = json!({"oneOf": [form("page"), form("error")]});
    let url = json!({"type": "string", "description": "Where.", "examples": ["a"]});
    let mut after = tool("fetch", json!({"url": url}));
    after["outputSchema"] = form("page");
    let told = report(&json!([before]), &json!([after]));
    has(
        &told,
        "description of `url` added; `examples` of `url` added",
    );
    has(&told, "`type` of the output schema added");
    has(&told, "`oneOf` of the output schema removed");
    lacks(&told, "description of the output");
}

#[test]
fn instructions_that_are_cut_further_are_on_the_first_screen() {
    let list = |sentences: usize| json!({"tools": [tool("find", json!({}))], "instructions": "Ask first. ".repeat(sentences)});
    let told = report(&list(400), &list(450));
    let (screen, _) = told.split_once("<details>").unwrap();
    has(screen, "loses some of its text in Claude Code");
    has(screen, "this change adds to it");
}

#[test]
fn a_new_tool_that_shows_an_app_says_so() {
    let find = tool("find", json!({}));
    let mut chart = tool("chart", json!({}));
    chart["_meta"] = json!({"ui": {"resourceUri": "ui://shop/chart.html"}});
    has(
        &report(&json!([find]), &json!([find, chart])),
        "shows the app `ui://shop/chart.html`",
    );
}

#[test]
fn a_lost_null_branch_and_a_rewording_are_each_said_once() {
    let list = |branches: Value, text: &str| {
        let mut stage = json!({"anyOf": branches, "description": text});
        stage["anyOf"][0]["description"] = text.into();
        json!([tool("find", json!({"stage": stage}))])
    };
    let before = list(
        json!([{"type": "string"}, {"type": "null"}]),
        "The stage of the order.",
    );
    let after = list(
        json!([{"type": "string"}, {"type": "array", "items": {"type": "string"}}]),
        "The stage of the order. Leave it out for all.",
    );
    assert_snapshot!(report(&before, &after));
}

#[test]
fn many_new_values_leave_room_for_the_other_edits_in_a_row() {
    let kinds = [
        "bar",
        "stacked_area",
        "weekly_heatmap",
        "sales_by_region",
        "returns_over_time",
    ];
    let before = json!([tool("chart", json!({"chart_type": {"enum": kinds[..1]}}))]);
    let after = json!([tool(
        "chart",
        json!({"chart_type": {"enum": kinds}, "tilt": {}})
    )]);
    has(
        &report(&before, &after),
        "| `chart_type` gains 4 values; parameter `tilt` added |",
    );
}
