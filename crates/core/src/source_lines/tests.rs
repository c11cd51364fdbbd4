use serde_json::{Value, json};

use super::*;
use crate::testing::counted;

/// A tool, with the description of each of its parameters.
fn tool(name: &str, description: &str, parameters: &[(&str, &str)]) -> Value {
    let described =
        |(name, text): &(&str, &str)| ((*name).to_owned(), json!({"description": text}));
    let properties: serde_json::Map<_, _> = parameters.iter().map(described).collect();
    json!({"name": name, "description": description, "inputSchema": {"properties": properties}})
}

fn search(tools: &[Value], files: &[(&str, &str)]) -> impl Fn(&str, &str) -> String + use<> {
    let list = counted(&json!(tools).to_string());
    let mut search = SourceSearch::new(&list.capture, "");
    for (path, source) in files {
        search.read(path, source);
    }
    let sources = search.finish();
    move |tool, parameter| {
        let pointer = if parameter.is_empty() {
            String::new()
        } else {
            format!("/inputSchema/properties/{parameter}/description")
        };
        sources
            .locate(tool, &pointer)
            .map_or("none".to_owned(), |found| {
                format!("{}:{}", found.file, found.line)
            })
    }
}

#[test]
fn a_text_is_found_however_its_string_is_written() {
    let tools = [tool(
        "find",
        "Finds the user's notes.\nIt \"never\" writes — at all, to any disk.",
        &[],
    )];
    for (path, source) in [
        (
            "a.ts",
            "x\nd: 'Finds the user\\'s ' +\n  'notes.\\nIt \"never\" writes \\u2014 at all, to any disk.',",
        ),
        (
            "a.ts",
            "x\r\nd: `Finds the user's notes.\r\nIt \"never\" writes — at all, ${where}.`,",
        ),
        (
            "a.py",
            "\"\"\"\n    Finds the user's notes.\n    It \"never\" writes — at all, to any disk.\n    \"\"\"",
        ),
        (
            "a.py",
            "(\n  f\"Finds the user's notes.\\n\"\n  f'It \"never\" writes — at all, to any disk.')",
        ),
        (
            "a.rs",
            "\n/// Finds the user's notes.\n/// It \"never\" writes — at all, to any disk.\nfn find()",
        ),
    ] {
        assert_eq!(
            search(&tools, &[(path, source)])("find", ""),
            format!("{path}:2"),
            "{source}"
        );
    }
}

#[test]
fn copies_outside_the_source_are_passed_over() {
    let tools = [tool("find", "Finds all of the notes", &[])];
    let copy = r#"name: "find", description: "Finds all of the notes""#;
    let others = [
        "tests/a.ts",
        "src/a.test.ts",
        "a_test.go",
        "test_a.py",
        "src/__snapshots__/a.js",
        "docs/a.js",
        "README.md",
        "dist/a.js",
        "results/notes/measurement.json",
    ];
    let mut files = Vec::from(others.map(|path| (path, copy)));
    assert_eq!(search(&tools, &files)("find", ""), "none");
    files.push(("src/tools.json", copy));
    assert_eq!(search(&tools, &files)("find", ""), "src/tools.json:1");
    files.push(("src/page-snapshot.ts", copy));
    assert_eq!(search(&tools, &files)("find", ""), "src/page-snapshot.ts:1");
    files.push(("src/old.ts", copy));
    assert_eq!(search(&tools, &files)("find", ""), "none");
}

#[test]
fn a_repeated_parameter_is_the_copy_in_its_own_tool() {
    let source = r#"const owner = z.string().describe("Repository owner");
export function register(server) {
  server.registerTool("a", {
    description: "Reads one issue of many",
    inputSchema: {
      title: z.string().describe("Title"),
      body: z.string(),
      owner: z.string().describe("Repository owner"),
    },
  });
  server.registerTool("b", {
    description: "Closes one issue of many",
    inputSchema: {
      other: z.string().describe("Repository owner, or an organisation"),
      body: z.string(),
      labels: z.string(),
      owner: z.string().describe("Repository owner"),
    },
  });
  server.registerTool("c", {
    description: `${verb} an issue`,
    inputSchema: { owner },
  });
  server.registerTool("unlisted", {
    inputSchema: {
      owner: z.string().describe("Repository owner"),
    },
  });
}"#;
    let owner = ("owner", "Repository owner");
    let tools = [
        tool("a", "Reads one issue of many", &[owner, ("title", "Title")]),
        tool("b", "Closes one issue of many", &[owner]),
        tool("c", "Locks an issue", &[owner]),
    ];
    let line = search(&tools, &[("a.ts", source)]);
    assert_eq!(
        [
            line("a", "owner"),
            line("a", "title"),
            line("b", "owner"),
            line("c", ""),
            line("c", "owner")
        ],
        ["a.ts:8", "a.ts:6", "a.ts:17", "a.ts:20", "none"]
    );
}

#[test]
fn python_parameters_stand_above_or_within_the_docstring() {
    let source = r#"@mcp.tool()
def a(
    path: Annotated[str, Field(description="The file")],
) -> str:
    """Reads one file whole."""

@mcp.tool()
def b(path: str) -> str:
    """Writes one file whole.

    Args:
        path: The file
    """
"#;
    let tools = [
        tool("a", "Reads one file whole.", &[("path", "The file")]),
        tool("b", "Writes one file whole.", &[("path", "The file")]),
    ];
    let line = search(&tools, &[("a.py", source)]);
    assert_eq!(
        [line("a", "path"), line("b", "path")],
        ["a.py:3", "a.py:12"]
    );
}

#[test]
fn a_python_tool_is_told_from_its_helper_and_its_fields_from_their_docstring() {
    let server = r#"@mcp.tool()
def read(
    limit: Annotated[
        int,
        Field(
            description="Most rows to give",
        ),
    ],
    path: Annotated[
        str,
        Field(
            description="The file that is to be read",
        ),
    ],
) -> str:
    """Reads one file whole.

    Args:
        limit: Most rows to give
    """
"#;
    let helper = "def read(limit):\n    \"\"\"Reads one file whole.\n\n    limit: Most rows to give\n    \"\"\"\n";
    let tools = [tool(
        "files_read",
        "Reads one file whole.",
        &[
            ("limit", "Most rows to give"),
            ("path", "The file that is to be read"),
        ],
    )];
    let line = search(&tools, &[("helper.py", helper), ("server.py", server)]);
    assert_eq!(
        [line("files_read", ""), line("files_read", "limit")],
        ["server.py:16", "server.py:6"]
    );
}
