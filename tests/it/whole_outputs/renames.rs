//! What a report calls renamed, and what it says where it cannot tell.

use serde_json::{Value, json};

use super::meanings::{report, tool};
use crate::support::{Folder, has, lacks};

fn described(name: &str, description: &str) -> Value {
    json!({"name": name, "description": description, "inputSchema": {"type": "object"}})
}

#[test]
fn a_parameter_that_loses_a_prefix_is_renamed() {
    let list = |name: &str| json!([tool("create", json!({name: {"type": "string"}}))]);
    has(
        &report(&list("hnsw_space"), &list("space")),
        "`hnsw_space` was renamed to `space`",
    );
}

#[test]
fn a_tool_whose_words_change_places_is_renamed() {
    let list = |name, description| json!([described(name, description)]);
    let told = report(
        &list("list_projects", "Lists them."),
        &list("project_list", "Gives each one that you can see."),
    );
    has(&told, "`list_projects` was renamed to `project_list`");
    has(&told, "| `project_list`: renamed from `list_projects` |");
}

#[test]
fn a_tool_that_keeps_its_first_sentence_is_renamed_unless_others_share_it() {
    let first = "Gives the storage that a table takes.";
    let before = described("table_details", &format!("{first} Slow on big clusters."));
    let after = described(
        "get_size",
        &format!("{first} Compare reported with estimated bytes before adding replicas or disks."),
    );
    has(
        &report(&json!([before]), &json!([after])),
        "`table_details` was renamed to `get_size`",
    );
    let other = described("usage", &format!("{first} Per tenant."));
    lacks(
        &report(&json!([before, other]), &json!([after, other])),
        "renamed",
    );
}

#[test]
fn a_like_name_is_no_rename_where_the_meaning_differs() {
    let list = |name: &str, text: &str| {
        json!([tool(
            "read",
            json!({name: {"type": "string", "description": text}})
        )])
    };
    for (before, after) in [
        (
            list("path", "The page of the manual."),
            list("project_path", "Your folder."),
        ),
        (
            list("include_tags", "Keep these."),
            list("exclude_tags", "Drop those."),
        ),
        (list("min_count", ""), list("max_count", "")),
    ] {
        lacks(&report(&before, &after), "renamed");
    }
}

#[test]
fn a_parameter_that_goes_as_another_comes_may_be_replaced() {
    let before = json!([tool(
        "build",
        json!({"job": {}, "params": {"type": "object"}})
    )]);
    let with_another = json!([tool(
        "build",
        json!({"job": {}, "data": {"type": "string"}})
    )]);
    has(
        &report(&before, &with_another),
        "parameter `params` was removed or replaced.",
    );
    let with_the_map = |map: Value| json!([tool("build", json!({"params": map}))]);
    let same_map = with_the_map(json!({"type": "object"}));
    has(&report(&before, &same_map), "`job` was removed.");
    let edited_map = with_the_map(json!({"type": "object", "description": "Has `job`."}));
    has(
        &report(&before, &edited_map),
        "`job` was removed or replaced.",
    );
    let without = json!([tool("build", json!({"job": {}}))]);
    has(
        &report(&before, &without),
        "parameter `params` was removed.",
    );
}

#[test]
fn a_tool_that_goes_may_be_replaced_by_one_for_the_same_thing() {
    let before = json!([described("get_page_thumbnail", "Gives a link.")]);
    let for_pages = json!([described("render_pages", "Draws pictures.")]);
    has(
        &report(&before, &for_pages),
        "`get_page_thumbnail` was removed or replaced.",
    );
    let for_users = json!([described("get_user", "Finds a person.")]);
    has(
        &report(&before, &for_users),
        "`get_page_thumbnail` was removed.",
    );
}

#[test]
fn a_renamed_parameter_has_not_moved_to_its_namesake_in_a_new_object() {
    let name = json!({"type": "string", "description": "Which table."});
    let config = json!({"type": "object", "properties": {"tableName": {"type": "string"}}});
    let told = report(
        &json!([tool("update", json!({"tableName": name}))]),
        &json!([tool(
            "update",
            json!({"table_name": name, "config": config})
        )]),
    );
    has(&told, "`tableName` was renamed to `table_name`");
    lacks(&told, "`config.tableName`");
}

#[test]
fn the_tools_that_are_gone_are_not_set_off_against_a_new_one() {
    let before =
        Value::from_iter(["buy", "sell", "hold", "swap"].map(|name| described(name, name)));
    let folder = Folder::new();
    folder
        .write("before.json", before.to_string())
        .write(
            "shop.json",
            json!([described("login", "Signs in.")]).to_string(),
        )
        .run("check --from shop.json --baseline before.json")
        .exits(1)
        .says("4 of 4 tools are gone");
}
