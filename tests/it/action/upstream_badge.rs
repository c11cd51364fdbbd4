//! `upstream/badge.sh`.

use serde_json::json;

use crate::support::http::{Response, Server};
use crate::support::{Folder, Ran, Runs, list_of, source};

fn badge(folder: &Folder, variables: &[(&str, &str)]) -> Ran {
    let mut script = folder.command("bash");
    script.arg(source("upstream/badge.sh")).envs([
        ("PASSED", "true"),
        ("TOOL_TOKENS", "1667"),
        ("BADGE_PATH", "out/badge.json"),
    ]);
    script
        .env("GITHUB_OUTPUT", folder.path("output"))
        .envs(variables.iter().copied())
        .ran()
}

#[test]
#[ignore = "needs jq"]
fn it_matches_the_binary_at_each_bands_edges() {
    let folder = Folder::new();
    let labels = ["context cost", r#"the "cost" \ it's $(x) é"#]
        .iter()
        .cycle();
    for (tokens, label) in [
        999, 1000, 4999, 5000, 14_999, 15_000, 29_999, 30_000, 1_234_567,
    ]
    .into_iter()
    .zip(labels)
    {
        folder
            .write("list.json", list_of(tokens))
            .mcp_cost("measure --from list.json --badge-label")
            .arg(label)
            .ran()
            .exits(0);
        badge(
            &folder,
            &[("TOOL_TOKENS", &tokens.to_string()), ("BADGE_LABEL", label)],
        )
        .exits(0);
        assert_eq!(
            folder.read("out/badge.json"),
            folder.read("badges/list.json")
        );
    }
}

#[test]
#[ignore = "needs jq"]
fn it_writes_nothing_without_a_number_and_a_pass() {
    let folder = Folder::new();
    for count in [
        "",
        "null",
        "-1",
        "1.5",
        "12 tokens",
        "1\n2",
        "a[$(touch out)]",
    ] {
        badge(&folder, &[("TOOL_TOKENS", count)])
            .exits(2)
            .says("not a whole number");
    }
    badge(&folder, &[("PASSED", "false")])
        .exits(0)
        .says("stays as it is");
    badge(&folder, &[("PASSED", "")]).exits(2);
    badge(&folder, &[("BADGE_GIST_ID", "abc")])
        .exits(2)
        .says("gist-token");
    assert!(!folder.path("out").exists() && !folder.path("output").exists());
}

#[test]
#[ignore = "needs jq and curl"]
fn it_publishes_to_a_gist() {
    let gists = Server::start(|request| {
        match (
            request.method.as_str(),
            request.path.as_str(),
            request.header("authorization"),
        ) {
            ("PATCH", "/gists/abc123", "Bearer gist-secret") => Response::json(
                if request.body["files"].is_object() {
                    200
                } else {
                    422
                },
                &json!({}),
            ),
            _ => Response::json(404, &json!({"message": "Not Found"})),
        }
    });
    let folder = Folder::new();
    let publish = |token| {
        badge(
            &folder,
            &[
                ("GITHUB_API_URL", &gists.url),
                ("BADGE_GIST_ID", "abc123"),
                ("GIST_TOKEN", token),
            ],
        )
        .never_says("secret")
    };
    publish("gist-secret\n").exits(0);
    assert_eq!(
        gists.requests()[0].body,
        json!({"files": {"badge.json": {"content": folder.read("out/badge.json")}}})
    );
    publish("wrong-secret").exits(3).says("gist scope");
}
