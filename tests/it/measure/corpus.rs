//! Agreement with figures that other projects published. `MCP_COST_CORPUS` names their folder.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Folder, prepared, read_json};

/// Each published server's name and folder.
pub fn published() -> Vec<(String, PathBuf)> {
    let folders = std::fs::read_dir(prepared("MCP_COST_CORPUS").join("published"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir());
    let servers: Vec<_> = folders
        .map(|path| (path.file_name().unwrap().to_str().unwrap().to_owned(), path))
        .collect();
    assert_eq!(servers.len(), 33);
    servers
}

pub fn measured() -> Vec<(String, PathBuf)> {
    let all = published()
        .into_iter()
        .map(|(name, folder)| (name, folder.join("measurement.json")));
    let measured: Vec<_> = all
        .filter(|(_, file)| read_json(file)["totalTokens"].is_number())
        .collect();
    assert_eq!(measured.len(), 30);
    measured
}

fn profile(folder: &Folder, list: &std::path::Path) -> Value {
    folder
        .run(&format!(
            "profile --json --slim slim.json --from {}",
            list.display()
        ))
        .exits(0)
        .json()
}

#[test]
#[ignore = "needs the corpus"]
fn every_measurement_verifies_and_is_written_again_key_for_key() {
    let folder = Folder::new();
    for (name, file) in measured() {
        folder
            .run(&format!("verify {}", file.display()))
            .exits(0)
            .says("OK ");
        let theirs = read_json(&file);
        let ours = folder
            .run(&format!(
                "measure --json --name {name} --from {}",
                file.display()
            ))
            .json();
        for key in [
            "methodologyVersion",
            "provider",
            "encoding",
            "status",
            "totalTokens",
            "toolCount",
            "tools",
            "canonicalSha256",
            "rawToolsCapture",
            "serverName",
        ] {
            assert_eq!(ours[key], theirs[key], "{key} of {name}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_badge_comes_out_byte_for_byte() {
    let folder = Folder::new();
    let mut failing = String::from("servers:\n");
    for (name, path) in published() {
        if folder
            .run(&format!(
                "measure --name {name} --from {}/measurement.json",
                path.display()
            ))
            .code
            != Some(0)
        {
            failing += &format!("- {{name: {name}, command: 'false'}}\n");
        }
    }
    folder
        .write("servers.yaml", failing)
        .run("sweep servers.yaml")
        .exits(0);
    for (name, path) in published() {
        assert_eq!(
            folder.read(&format!("badges/{name}.json")),
            std::fs::read_to_string(path.join("badge.json")).unwrap(),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn loadlines_figures_are_reproduced() {
    for name in [
        "cloudflare",
        "context7",
        "filesystem",
        "github",
        "linear",
        "notion",
        "playwright",
    ] {
        let file =
            |kind: &str| prepared("MCP_COST_CORPUS").join(format!("loadline/{name}.{kind}.json"));
        let expected = read_json(file("expected"));
        let ours = profile(&Folder::new(), &file("response"));
        let numbers = |value: &Value| {
            value
                .as_object()
                .unwrap()
                .iter()
                .map(|(key, value)| (key.clone(), value.as_f64()))
                .collect::<std::collections::BTreeMap<_, _>>()
        };
        let per_tool: Value = ours["tools"]
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| {
                (
                    tool["name"].as_str().unwrap(),
                    tool["inlinedTokens"].clone(),
                )
            })
            .collect();
        assert_eq!(
            (&ours["views"]["inlined"], &per_tool),
            (&expected["inlinedTokens"], &expected["inlinedPerTool"]),
            "{name}"
        );
        assert_eq!(
            numbers(&ours["retrievability"]),
            numbers(&expected["retrievability"]),
            "{name}"
        );
        assert_eq!(
            numbers(&ours["hygiene"]["dimensions"]),
            numbers(&expected["hygiene"]["dimensions"]),
            "{name}"
        );
        assert_eq!(
            (numbers(&ours["hygiene"]), &ours["hygiene"]["grade"]),
            (numbers(&expected["hygiene"]), &expected["hygiene"]["grade"]),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_model_view_and_claudes_count_are_theirs() {
    let counts = read_json(prepared("MCP_COST_CORPUS").join("published/claude-counts.json"));
    let valid = measured().into_iter().filter(|(name, file)| {
        counts["servers"][name]["capturedSha256"] == read_json(file)["canonicalSha256"]
    });
    let checked = valid.inspect(|(name, file)| {
        let row = &counts["servers"][name];
        let ours = profile(&Folder::new(), file);
        assert_eq!(ours["views"]["model"], row["o200kMapped"], "{name}");
        assert_eq!(
            ours["estimates"]["claude"]["tokens"], row["claudeDelta"],
            "{name}"
        );
    });
    assert_eq!(
        checked.count(),
        counts["servers"].as_object().unwrap().len() - 1
    );
}

/// loadline sent Notion's list rewritten, so its count is of another list.
#[test]
#[ignore = "needs the corpus"]
fn claudes_count_is_loadlines() {
    const ITS_MESSAGE_TOKENS: i64 = 7;
    for name in [
        "cloudflare",
        "context7",
        "filesystem",
        "github",
        "linear",
        "playwright",
    ] {
        let file =
            |kind: &str| prepared("MCP_COST_CORPUS").join(format!("loadline/{name}.{kind}.json"));
        let theirs = read_json(file("expected"))["claude"]["asTools"]
            .as_i64()
            .unwrap();
        let ours = profile(&Folder::new(), &file("response"));
        assert_eq!(
            ours["estimates"]["claude"]["tokens"],
            theirs - ITS_MESSAGE_TOKENS,
            "{name}"
        );
    }
}

/// An instance that follows the schema most of the time, so that some are valid and some nearly so.
fn instance(schema: &Value, root: &Value, random: &mut fastrand::Rng, depth: usize) -> Value {
    let pick =
        |options: &Value, random: &mut fastrand::Rng| random.choice(options.as_array()?).cloned();
    if depth > 6 || random.u8(..12) == 0 {
        return pick(
            &json!([null, true, -1, 2.5, "", "text", [], [1], {}, {"extra": 1}]),
            random,
        )
        .unwrap();
    }
    let target = schema["$ref"]
        .as_str()
        .and_then(|reference| root.pointer(reference.strip_prefix('#')?))
        .cloned();
    if let Some(inner) = target.or_else(|| {
        ["anyOf", "oneOf", "allOf"]
            .iter()
            .find_map(|keyword| pick(&schema[keyword], random))
    }) {
        return instance(&inner, root, random, depth + 1);
    }
    let kind = pick(&schema["type"], random).unwrap_or(schema["type"].clone());
    pick(&schema["enum"], random)
        .or(schema.get("const").cloned())
        .unwrap_or_else(|| match kind.as_str() {
            Some("string") => "text".into(),
            Some("number" | "integer") => 3.into(),
            Some("boolean") => true.into(),
            Some("array") => json!([instance(&schema["items"], root, random, depth + 1)]),
            _ => {
                let mut members = serde_json::Map::new();
                for (name, property) in schema["properties"]
                    .as_object()
                    .into_iter()
                    .flatten()
                    .chain([(&"extra".to_owned(), &Value::Null)])
                {
                    if random.u8(..8) > if name == "extra" { 6 } else { 0 } {
                        members.insert(name.clone(), instance(property, root, random, depth + 1));
                    }
                }
                members.into()
            }
        })
}

#[test]
#[ignore = "needs the corpus"]
fn slimming_keeps_what_every_schema_accepts_and_is_done_after_once() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut verdicts = [0, 0];
    let loadline = [
        "cloudflare",
        "context7",
        "filesystem",
        "github",
        "linear",
        "notion",
        "playwright",
    ];
    let responses = loadline.map(|name| {
        (
            name.to_owned(),
            prepared("MCP_COST_CORPUS").join(format!("loadline/{name}.response.json")),
        )
    });
    for (name, file) in measured().into_iter().chain(responses) {
        let folder = Folder::new();
        let saved = profile(&folder, &file)["safeSavedTokens"].as_i64().unwrap();
        assert!(
            saved >= if name == "notion" { 12_211 } else { 0 },
            "{name}: {saved}"
        );
        let stored = read_json(&file);
        let slim = folder.json("slim.json");
        folder.write("once.json", folder.read("slim.json"));
        assert_eq!(
            (
                &profile(&folder, &folder.path("once.json"))["safeSavedTokens"],
                &folder.json("slim.json")
            ),
            (&json!(0), &slim),
            "{name}"
        );
        let tools = stored
            .get("rawToolsCapture")
            .unwrap_or(&stored["result"]["tools"])
            .as_array()
            .unwrap();
        let schemas = tools
            .iter()
            .zip(slim.as_array().unwrap())
            .flat_map(|(before, after)| {
                ["inputSchema", "outputSchema"].map(|key| (&before[key], &after[key]))
            });
        for (before, after) in schemas.filter(|(before, after)| before != after) {
            let validators = [before, after].map(|schema| {
                jsonschema::validator_for(schema).unwrap_or_else(|error| panic!("{name}: {error}"))
            });
            for _ in 0..60 {
                let instance = instance(before, before, &mut random, 0);
                let [was, is] = validators
                    .each_ref()
                    .map(|validator| validator.is_valid(&instance));
                assert_eq!(was, is, "{name}: {instance}");
                verdicts[usize::from(was)] += 1;
            }
        }
    }
    assert!(verdicts.iter().all(|count| *count > 5000), "{verdicts:?}");
}
