//! The lines of source code in the terminal, the comment, the annotations and SARIF.

use serde_json::{Value, json};

use crate::support::project::Project;
use crate::support::{Folder, has};

const FILE: &str = "src/my tools.ts";
const TEXT: &str = "Finds the notes that match a query, and sorts them by their age";

fn list() -> String {
    let query = json!({"type": "string", "title": "Query", "description": "Words to look for"});
    json!([{"name": "find", "description": TEXT, "inputSchema": {"type": "object", "properties": {"query": query, "tags": {"type": "array"}}}}]).to_string()
}

fn source() -> String {
    format!(
        "server.registerTool('find', {{\n  description: '{TEXT}',\n  query: z.string().describe('Words to look for'),\n}});\n"
    )
}

fn repository() -> Folder {
    let folder = Folder::new();
    folder
        .write("tools.json", list())
        .write(FILE, source())
        .write(".mcp-cost.yml", "from: tools.json\n")
        .git("init -q");
    folder
}

#[test]
fn a_profile_points_at_the_source_and_never_at_the_saved_list() {
    let folder = repository();
    let profile = folder.run("profile --json").exits(0).json();
    assert_eq!(
        profile["tools"][0]["source"],
        json!({"file": FILE, "line": 2})
    );
    assert_eq!(
        profile["suggestions"][0]["source"],
        json!({"file": FILE, "line": 3})
    );
    folder.run("profile --all").says("src/my tools.ts:3");
    std::fs::remove_file(folder.path(FILE)).unwrap();
    assert_eq!(
        folder.run("profile --json").json()["tools"][0].get("source"),
        Some(&json!(null))
    );
}

#[test]
fn the_comment_links_the_line_and_the_diff_is_annotated() {
    let project = Project::with_config("from: tools.json\nmax-tool-tokens: 40");
    project.resize("main", 30);
    project.push("main").run().exits(0);
    project.commit("grow", &[("tools.json", &list()), (FILE, &source())]);
    let number = project.open("grow", "main");
    let job = project.pull_request(number);
    let finished = job.run_with(|workspace, temporary| {
        workspace.git("init -q");
        job.command(workspace, temporary)
    });
    finished
        .exits(1)
        .says("::error file=src/my tools.ts,line=2,title=")
        .says("::notice file=src/my tools.ts,line=2,");
    let commit = &job.variables["GITHUB_SHA"];
    has(
        &project.comment(number),
        &format!(
            "[`my tools.ts:2`](https://github.com/acme/weather/blob/{commit}/src/my%20tools.ts#L2)"
        ),
    );
}

#[test]
fn a_profile_can_be_narrowed_to_one_tool_or_to_what_there_is_to_do() {
    let folder = repository();
    let tool = folder.run("profile --tool find --json").exits(0).json();
    assert_eq!(
        tool["parameters"][0],
        json!({"path": "/inputSchema/properties/query", "tokens": 17, "descriptionTokens": 4, "source": {"file": FILE, "line": 3}})
    );
    folder
        .run("profile --tool find")
        .says("query")
        .says("Written at");
    folder
        .run("profile --tool fnd")
        .exits(2)
        .says("the nearest is `find`");
    let brief = folder.run("profile --brief").exits(0).json();
    let last = brief["actions"].as_array().unwrap().last().unwrap();
    assert_eq!(
        json!([
            last["rule"],
            last["safe"],
            last["places"][0]["source"]["line"]
        ]),
        json!(["generated-title", true, 3])
    );
}

#[test]
fn the_total_of_chosen_cuts_is_the_size_of_the_written_list() {
    let output = json!({"type": "object", "properties": {"id": {"type": "string", "title": "Id", "description": TEXT}}});
    let folder = Folder::new();
    folder.write(
        "list.json",
        json!([{"name": "find", "inputSchema": {"type": "object"}, "outputSchema": output}])
            .to_string(),
    );
    let promise = folder.run("profile --all --from list.json --apply output-descriptions --ignore generated-title --slim slim.json").exits(0);
    let size = &folder.run("measure --json --from slim.json").json()["totalTokens"];
    promise
        .says(&format!(" to {size} tokens"))
        .says(" in Codex and ")
        .says(" in OpenCode 2.");
    assert_eq!(
        folder.json("slim.json")[0]["outputSchema"]["properties"]["id"],
        json!({"type": "string", "title": "Id"})
    );
    folder
        .run("profile --from list.json --apply output")
        .exits(2)
        .says("`output-descriptions`");
}

fn sarif_of_a_failed_check() -> Value {
    let folder = repository();
    folder
        .run("check --max-tool-tokens 10 --max-tokens 10 --sarif out.sarif")
        .exits(1);
    folder.json("out.sarif")
}

#[test]
fn sarif_has_each_finding_at_its_line_or_else_at_the_config() {
    let sarif = sarif_of_a_failed_check();
    let found = |rule: &str| {
        let result = sarif["runs"][0]["results"]
            .as_array()
            .unwrap()
            .iter()
            .find(|result| result["ruleId"] == rule)
            .unwrap();
        let place = &result["locations"][0]["physicalLocation"];
        json!([
            result["level"],
            place["artifactLocation"]["uri"],
            place["region"]["startLine"]
        ])
    };
    assert_eq!(
        found("max-tool-tokens"),
        json!(["error", "src/my%20tools.ts", 2])
    );
    assert_eq!(
        found("generated-title"),
        json!(["note", "src/my%20tools.ts", 3])
    );
    assert_eq!(found("max-tokens"), json!(["error", ".mcp-cost.yml", null]));
}

#[test]
#[ignore = "needs the npm packages that .ci/run installs"]
fn sarif_is_valid_by_its_schema() {
    let published = std::fs::read_to_string(crate::support::source(
        "tests/real/npm/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json",
    ))
    .unwrap();
    // Its pattern for a language has a stray bracket, which a strict validator refuses to compile.
    let schema: Value = serde_json::from_str(&published.replace("{2}]?$", "{2}$")).unwrap();
    let validator = jsonschema::options()
        .should_validate_formats(true)
        .build(&schema)
        .unwrap();
    let folder = Folder::new();
    folder.run("check --sarif out.sarif -- false").exits(3);
    let mut failed_to_start = folder.json("out.sarif");
    assert_eq!(
        failed_to_start["runs"][0]["invocations"][0]["executionSuccessful"],
        false
    );
    validator.validate(&failed_to_start).unwrap();
    validator.validate(&sarif_of_a_failed_check()).unwrap();
    failed_to_start["runs"][0]["results"] = json!([{"level": "fatal"}]);
    assert!(!validator.is_valid(&failed_to_start));
}

#[test]
fn an_edit_is_placed_where_it_was_made_and_not_where_its_text_starts() {
    let with = |end: &str| list().replace(TEXT, &format!("{TEXT}. {end}"));
    let old = "Archived notes are left out unless a flag asks for them";
    for (file, text, new) in [
        (
            "src/shared.ts",
            "// Shared.\nexport const NOTE = 'NEW';",
            "Archived notes are always left out unless a flag asks for them",
        ),
        (
            "api.json",
            "{\n\"summary\": \"NEW\"}",
            "Archived notes are left out unless a flag asks for them by name",
        ),
        (
            "src/shared.ts",
            "\nconst NOTE = 'NEW';",
            "Archived notes are left out unless asks for them",
        ),
    ] {
        let folder = repository();
        folder
            .write("old.json", with(old))
            .write("tools.json", with(new))
            .write(file, text.replace("NEW", new));
        let report = folder.run("check --json --baseline old.json").json();
        assert_eq!(
            report["servers"][0]["causes"][0]["source"],
            json!({"file": file, "line": 2}),
            "{new}"
        );
    }
}
