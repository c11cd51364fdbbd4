//! The lines of source code in the terminal, the comment, the annotations and SARIF.

use serde_json::json;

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

pub fn repository() -> Folder {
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
    folder.run("profile").says("src/my tools.ts:3");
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
