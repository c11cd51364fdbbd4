//! Test cases as other projects keep them, read as tasks.

use serde_json::{Value, json};

use crate::measure::users_files::case;
use crate::support::{Folder, Ran, column};

fn profile(folder: &Folder, file: &str) -> Ran {
    let list = case("files/bikes.json");
    folder.run(&format!("profile --json --from {list} --tasks {file}"))
}

/// The requests, their tools, and the number of skipped cases.
fn read(folder: &Folder, file: &str) -> Value {
    let profile = profile(folder, file).exits(0).json();
    let results = &profile["tasks"][0]["results"];
    let skipped = &profile["taskCoverage"]["skipped"];
    json!([column(results, "ask"), column(results, "tools"), skipped])
}

#[test]
fn each_layout_gives_its_requests_and_their_tools() {
    let find_and_book = json!([["find_bike"], ["book_bike"]]);
    let find_and_report = json!([["find_bike"], ["report_damage"]]);
    for (file, expected) in [
        (
            "mcp-eval.yml",
            json!([
                [
                    "Is there a free bike on Mill Lane?",
                    "Book me a bike on Mill Lane"
                ],
                find_and_book,
                0
            ]),
        ),
        (
            "server-tester.yaml",
            json!([
                ["Find a bike near Quay Street", "Bike B7 has a flat tyre"],
                find_and_report,
                1
            ]),
        ),
        (
            "list-key.yaml",
            json!([
                ["Find a bike near the station", "Book bike B2 for me"],
                find_and_book,
                0
            ]),
        ),
        (
            "expected-key.json",
            json!([
                ["any free bike around here?", "book B4 for Sam"],
                find_and_book,
                0
            ]),
        ),
        (
            "promptfoo.yaml",
            json!([
                ["Find a bike near the pier", "Book bike B9"],
                find_and_book,
                0
            ]),
        ),
        (
            "lines.jsonl",
            json!([
                ["Find a bike on Dock Road", "The chain has damage"],
                find_and_report,
                0
            ]),
        ),
        (
            "table.csv",
            json!([
                ["Is a bike free on Park Row?", "Book B3, please"],
                find_and_book,
                1
            ]),
        ),
        (
            "keys-as-tools.json",
            json!([["Report a flat tyre on bike B1"], [["report_damage"]], 0]),
        ),
    ] {
        let path = case(&format!("files/tasks/{file}"));
        assert_eq!(read(&Folder::new(), &path), expected, "{file}");
    }
}

#[test]
fn a_table_or_lines_read_alike_however_they_were_saved() {
    let folder = Folder::new();
    let expected = json!([
        ["Find a bike", "Book B3, please"],
        [["find_bike"], ["book_bike"]],
        0
    ]);
    let find = r#"{"prompt": "Find a bike", "tool": "find_bike"}"#;
    let book = r#"{"prompt": "Book B3, please", "tool": "book_bike"}"#;
    for (file, text) in [
        (
            "excel.csv",
            "\u{feff}sep=;\r\nQuestion;Expected Tool;\r\nFind a bike;find_bike;\r\nBook B3, please;book_bike;\r\n;;\r\n",
        ),
        (
            "titled.CSV",
            "Questions for our tools,\n\nquestion,tool\nFind a bike , find_bike\nquestion,tool\n\"Book B3, please\",mcp__city__book_bike",
        ),
        (
            "tabs.tsv",
            "tool\task\nfind_bike\tFind a bike\nbook_bike\tBook B3, please\n",
        ),
        (
            "windows.jsonl",
            &format!("\u{feff}{find}\r\n\r\n{book}\r\n"),
        ),
    ] {
        assert_eq!(read(folder.write(file, text), file), expected, "{file}");
    }
}

#[test]
fn a_file_that_cannot_be_read_for_sure_is_refused_with_its_cause() {
    let folder = Folder::new();
    for (file, text, cause) in [
        (
            "comma.csv",
            "question,tool\nBook B3, please,book_bike",
            "more cells in line 2",
        ),
        (
            "bare.csv",
            "Find a bike,find_bike",
            "no row that names a column",
        ),
        (
            "twice.csv",
            "question,tool,tool\nFind a bike,find_bike,book_bike",
            "two columns named `tool`",
        ),
        (
            "comma.jsonl",
            "{}\n{\"tool\": \"find_bike\",}",
            "trailing comma at line 2",
        ),
    ] {
        profile(folder.write(file, text), file).exits(2).says(cause);
    }
    profile(&folder, &case("files/tasks/questions.xml"))
        .exits(2)
        .says("is XML")
        .says("names no tools");
}

#[test]
fn tasks_must_name_a_tool_of_the_list_or_of_its_baseline() {
    let folder = Folder::new();
    let list = case("files/bikes.json");
    folder
        .write("other.yml", "get_forecast: [Will it rain?]")
        .write("own.yml", "- {prompt: Find a bike, expected: find_bike}")
        .write("other.json", r#"[{"name": "ring", "inputSchema": {}}]"#);
    for command in ["check --from", "profile --from", &format!("diff {list}")] {
        folder
            .run(&format!("{command} {list} --tasks other.yml"))
            .exits(2)
            .says("names a tool that the server lists");
    }
    folder
        .run(&format!(
            "check --from other.json --baseline {list} --tasks own.yml --fail-on-task"
        ))
        .exits(1)
        .says("the tool is gone");
}
