//! The snippets that `explain trim` prints, and the example servers that hold them.

use serde_json::{Value, json};

use crate::support::{Folder, Runs, column, has, lacks, prepared, source};

/// A copy of an example, in which a test can change an option.
struct Example {
    folder: Folder,
    command: String,
}

impl Example {
    fn new(language: &str, command: String) -> Self {
        let folder = Folder::new();
        for entry in source("examples/trim").join(language).read_dir().unwrap() {
            let entry = entry.unwrap();
            if entry.path().is_file() {
                let name = entry.file_name();
                std::fs::copy(entry.path(), folder.path(name.to_str().unwrap())).unwrap();
            }
        }
        Self { folder, command }
    }

    fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.folder.read(file);
        has(&text, old);
        self.folder.write(file, text.replace(old, new));
    }

    /// Measures the server, and stores its list under `name`.
    fn measure(&self, name: &str, flags: &str) -> Value {
        self.folder
            .run(&format!(
                "measure --launches 1 --name {name} {flags} -- {}",
                self.command
            ))
            .exits(0);
        self.folder
            .json(&format!("results/{name}/measurement.json"))
    }

    fn breaking(&self, name: &str) -> Value {
        let line =
            format!("diff --json results/off/measurement.json results/{name}/measurement.json");
        column(
            &self.folder.run(&line).exits(0).json()["servers"][0]["breaking"],
            "message",
        )
    }

    fn is_safe_as_it_comes(&self) {
        let trimmed = self.measure("default", "");
        has(&tool(&trimmed).to_string(), "The title as it was stored.");
        assert_eq!(self.breaking("default"), json!([]));
        let profile = self
            .folder
            .run("profile --json --from results/default/measurement.json");
        assert_eq!(profile.json()["safeSavedTokens"], 0);
    }

    /// Measures the trimmed server and calls its tool in the same launch. A call that fails is an error.
    fn measure_and_call(&self, flags: &str, arguments: &Value) -> Value {
        let probe = json!({"tool": "create_event", "arguments": arguments});
        self.folder
            .write("probe.yml", json!({"probes": [probe]}).to_string());
        self.measure("on", &format!("--config probe.yml {flags}"))
    }
}

fn tool(measurement: &Value) -> &Value {
    &measurement["rawToolsCapture"][0]
}

fn is_trimmed(off: &Value, on: &Value, waste: &[&str]) {
    for text in waste.iter().chain(&["The title as it was stored."]) {
        has(&tool(off).to_string(), text);
        lacks(&tool(on).to_string(), text);
    }
    assert!(on["totalTokens"].as_u64().unwrap() < off["totalTokens"].as_u64().unwrap());
    // Names that are also keywords survive, and so does what the author wrote.
    let input = &tool(on)["inputSchema"];
    assert_eq!(
        json!([
            input["properties"]["title"],
            input["properties"]["description"]
        ]),
        json!([{"type": "string", "description": "What the event is called."}, {"type": "string", "description": "The agenda."}])
    );
    has(&input.to_string(), "^[A-Z]$");
    let output = &tool(on)["outputSchema"]["properties"];
    assert_eq!(output["title"], json!({"type": "string"}));
    has(&output["description"].to_string(), "\"null\"");
}

#[test]
#[ignore = "needs the npm SDKs"]
fn the_typescript_snippet_trims_both_sdks() {
    for (script, protocol) in [("sdk1.js", ""), ("sdk2.js", "--protocol modern")] {
        let example = Example::new("typescript", format!("node {script}"));
        let modules = source("tests/real/npm/node_modules");
        std::os::unix::fs::symlink(modules, example.folder.path("node_modules")).unwrap();
        // The snippet's own types must fit the server of this SDK.
        let server = example.folder.read(script);
        let import = server
            .lines()
            .find(|line| line.contains("{ McpServer }"))
            .unwrap();
        let call = r#"import { trimTools } from "./trim.js"; trimTools(new McpServer({ name: "a", version: "1" }));"#;
        example
            .folder
            .write("typed.ts", format!("{import}\n{call}"));
        let mut build = example.folder.command("npm");
        build
            .args(["run", "build", "--", "typed.ts"])
            .ran()
            .exits(0);
        let off = example.measure("off", "--env TRIM=off");
        example.is_safe_as_it_comes();
        let with_option = "trimTools(server, { dropOutputDescriptions: true })";
        example.edit("calendar.js", "trimTools(server)", with_option);
        let on = example.measure_and_call(
            protocol,
            &json!({"title": "Lunch", "guests": ["ada@example.com"]}),
        );
        is_trimmed(
            &off,
            &on,
            &["$schema", "9007199254740991", "[2468]", "A-Za-z0-9"],
        );
        assert_eq!(
            tool(&on)["inputSchema"]["properties"]["minutes"],
            json!({"type": "integer", "minimum": 5})
        );
        assert_eq!(example.breaking("on"), json!([]));
    }
}

fn trims_python(venv: &str, script: &str, waste: &[&str]) -> Example {
    let python = prepared("MCP_COST_VENVS").join(venv).join("bin/python");
    let example = Example::new("python", format!("{} {script}", python.display()));
    let off = example.measure("off", "--env TRIM=off");
    example.is_safe_as_it_comes();
    example.edit(
        script,
        "trim_tools(server)",
        "trim_tools(server, drop_nulls=True, drop_output_descriptions=True)",
    );
    let nulls =
        json!({"title": "Lunch", "description": null, "room": {"building": "A", "floor": null}});
    let on = example.measure_and_call("", &nulls);
    is_trimmed(&off, &on, waste);
    let input = &tool(&on)["inputSchema"];
    has(&tool(&off)["inputSchema"].to_string(), "\"default\":null");
    lacks(&input.to_string(), "\"default\":null");
    has(
        &input["properties"]["reminder_minutes"].to_string(),
        "\"null\"",
    );
    assert_eq!(
        tool(&on)["description"],
        "Creates a calendar event.\n\nEach guest is sent an invitation.\nA null reminder turns the reminder off."
    );
    // The list no longer offers null, but the server still takes it.
    for message in example.breaking("on").as_array().unwrap() {
        has(message.as_str().unwrap(), "no longer accepts `null`");
    }
    example
}

#[test]
#[ignore = "needs the Python SDKs"]
fn the_python_snippet_trims_sdk_1() {
    let example = trims_python(
        "sdk1",
        "sdk1.py",
        &["Arguments", "Reminder Minutes", r#""title":"Room""#],
    );

    // A handler of the server's own may hide tools, and must stay in force.
    let hiding = "@server._mcp_server.list_tools()\nasync def all_but_one():\n    return (await server.list_tools())[:1]\nserver.add_tool(create_event, name='hidden')\nif os.environ";
    example.edit("sdk1.py", "if os.environ", hiding);
    assert_eq!(example.measure("hiding", "")["toolCount"], 1);

    // Without `| None`, pydantic writes the default but no branch for null.
    example.edit("events.py", "list[str] | None", "list[str]");
    assert_eq!(
        tool(&example.measure("bare", ""))["inputSchema"]["properties"]["guests"],
        json!({"type": "array", "items": {"type": "string"}})
    );
    example.edit("events.py", "list[str]", "list[str] | None");

    // For a `dict`, pydantic says that it may have any keys, which holds without saying.
    example.edit("events.py", "list[str] | None", "dict | None");
    let guests = |list: &Value| tool(list)["inputSchema"]["properties"]["guests"].to_string();
    has(
        &guests(&example.measure("open", "--env TRIM=off")),
        "additionalProperties",
    );
    assert_eq!(
        guests(&example.measure("closed", "")),
        r#"{"type":"object"}"#
    );
}

#[test]
#[ignore = "needs the Python SDKs"]
fn the_python_snippet_trims_sdk_2() {
    trims_python(
        "sdk2",
        "sdk2.py",
        &[r#""title":"Event""#, r#""title":"Room""#],
    );
}

#[test]
#[ignore = "needs FastMCP"]
fn the_middleware_trims_fastmcp() {
    trims_python("fastmcp", "with_fastmcp.py", &[]);
}
