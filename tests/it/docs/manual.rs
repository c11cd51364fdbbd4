//! The README and the manual: their commands, configs, workflows and links.

use std::collections::HashSet;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::init::project_kinds::lint_workflow;
use crate::support::{BINARY, Folder, Runs, has, lacks, list_of, source};
use crate::whole_outputs::help;

const WALK_THROUGH: &str = "docs/first-day.md";

#[derive(Default)]
struct Page {
    path: PathBuf,
    blocks: Vec<Block>,
    links: Vec<String>,
    anchors: HashSet<String>,
}

struct Block {
    language: String,
    /// From a fence such as `js file=server.js`.
    file: Option<String>,
    text: String,
}

impl Page {
    fn read(path: &Path) -> Self {
        let markdown = std::fs::read_to_string(path).unwrap();
        let mut page = Self {
            path: path.to_owned(),
            ..Self::default()
        };
        let mut fence = String::new();
        let mut text = String::new();
        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                    fence = info.to_string();
                    text.clear();
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::Link { dest_url, .. }) => page.links.push(dest_url.to_string()),
                Event::Text(part) | Event::Code(part) => text += &part,
                Event::End(TagEnd::CodeBlock) => page.blocks.push(Block {
                    language: fence.split(' ').next().unwrap().to_owned(),
                    file: fence.split_once(" file=").map(|(_, file)| file.to_owned()),
                    text: text.clone(),
                }),
                Event::End(TagEnd::Heading(_)) => {
                    page.anchors.insert(anchor(&text));
                }
                _ => {}
            }
        }
        page
    }
}

/// As GitHub makes it from a heading.
fn anchor(heading: &str) -> String {
    heading
        .to_lowercase()
        .replace(' ', "-")
        .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
}

fn pages() -> Vec<Page> {
    let manual = std::fs::read_dir(source("docs")).unwrap();
    manual
        .map(|entry| entry.unwrap().path())
        .chain(["README.md", "upstream/README.md", "packaging/install.md"].map(source))
        .map(|path| Page::read(&path))
        .collect()
}

fn blocks(language: &str) -> Vec<String> {
    pages()
        .into_iter()
        .flat_map(|page| page.blocks)
        .filter(|block| block.language == language)
        .map(|block| block.text)
        .collect()
}

fn is_workflow(block: &str) -> bool {
    block.contains("\njobs:\n")
}

/// A repository with the weather server, and every file that the manual's commands name. Its last
/// edit shortens a description and loses no task.
fn sample_project() -> Folder {
    let example =
        |name: &str| std::fs::read_to_string(source("examples/weather").join(name)).unwrap();
    let (earlier, tools) = (example("baseline.json"), example("tools.json"));
    let server = r#"{"mcpServers": {"weather": {"command": "node", "args": ["dist/index.js"]}}}"#;
    let call = r#"{"time":"2026-01-05T09:00:00Z","server":"weather","tool":"get_forecast","outcome":"ok"}"#;
    let folder = Folder::new();
    folder
        .write(".gitignore", "bin\nhome")
        .write("package.json", r#"{"name": "weather", "bin": "dist/index.js", "dependencies": {"@modelcontextprotocol/sdk": "1"}}"#)
        .write(".mcp-cost.yml", "command: node dist/index.js\nmax-tokens: 9000\ntasks: tasks.yml\nfail-on-task: true\n")
        .write("tasks.yml", "get_forecast: ['What is the forecast for Lyon?']")
        .write("old.json", &earlier)
        .write("new.json", &tools)
        .write("tools.json", &tools)
        .write(".mcp.json", server)
        .write("home/.claude/projects/calls.jsonl", call)
        .write("home/.codex/sessions/calls.jsonl", call)
        .write("home/.gemini/tmp/calls.jsonl", call)
        .write("servers.yaml", format!("servers: [{{name: weather, command: sh {}}}]", source("examples/weather/server.sh").display()));
    for place in ["dist", "servers/shop/dist"] {
        folder
            .write(&format!("{place}/index.js"), example("server.sh"))
            .write(&format!("{place}/tools.json"), &tools);
    }
    // The server is a shell script, so that the test needs no Node.
    folder
        .write_program("bin/node", "#!/bin/sh\nexec sh \"$@\"")
        .write_program("bin/npm", "#!/bin/sh")
        .write_program("bin/claude", "#!/bin/sh\necho '2.1.0 (Claude Code)'");
    symlink(BINARY, folder.path("bin/mcp-cost")).unwrap();
    for command in [
        "init -q -b main",
        "add .",
        "commit -q -m First",
        "tag v1.0.0",
    ] {
        folder.git(command);
    }
    folder
}

/// Runs the lines in one project, in order. Each must pass, unless it says otherwise.
fn run_in_a_sample_project(lines: &[&str]) {
    let folder = sample_project();
    for line in lines {
        // `init` does not replace a config.
        let without_config = line.starts_with("mcp-cost init").then(sample_project);
        if let Some(folder) = &without_config {
            std::fs::remove_file(folder.path(".mcp-cost.yml")).unwrap();
        }
        let folder = without_config.as_ref().unwrap_or(&folder);
        let ran = folder.command("sh").args(["-c", line]).ran();
        let code = i32::from(line.contains("# exits with 1"));
        assert_eq!(ran.code, Some(code), "{line}\n{}", ran.all());
        lacks(&format!("{line}\n{}", ran.stderr), "warning");
    }
}

fn commands_in(text: &str) -> Vec<&str> {
    let lines = text
        .lines()
        .map(|line| line.trim_start().trim_start_matches("npx "));
    lines.filter(|line| line.starts_with("mcp-cost ")).collect()
}

#[test]
fn every_command_of_the_manual_has_its_outcome() {
    let mut count = 0;
    for page in pages() {
        let scripts = page.blocks.iter().filter(|block| block.language == "sh");
        let scripts: String = scripts.map(|block| block.text.as_str()).collect();
        let commands = commands_in(&scripts);
        // The walk-through makes a project of its own.
        if !commands.is_empty() && !page.path.ends_with(WALK_THROUGH) {
            run_in_a_sample_project(&commands);
            count += commands.len();
        }
    }
    assert!(count >= 20, "{count}");
}

#[test]
fn every_example_of_the_help_passes() {
    let help_of = |command: String| Folder::new().run(&format!("{command} -h")).stdout;
    let helps: String = help::commands().into_iter().map(help_of).collect();
    let examples = commands_in(&helps);
    assert!(examples.len() >= 20, "{examples:?}");
    run_in_a_sample_project(&examples);
}

#[test]
fn the_manual_stays_short() {
    let words = |page: Page| -> usize {
        let text = std::fs::read_to_string(page.path).unwrap();
        let parts = text.split("<!-- end of generated lines -->");
        let written = parts.flat_map(|part| part.split("<!-- generated: ").next());
        written.map(|part| part.split_whitespace().count()).sum()
    };
    let count: usize = pages().into_iter().map(words).sum();
    assert!(count <= 16_000, "{count} words");
}

#[test]
fn every_config_is_read() {
    let mut configs = blocks("yaml");
    configs.retain(|block| !is_workflow(block));
    for config in &configs {
        let folder = Folder::new();
        folder
            .write("block.yml", config)
            .write("tools.json", list_of(100))
            .write("tasks.yml", "find: [Find my notes]")
            .write("servers/weather/package.json", "{}");
        let document: serde_json::Value = serde_yaml::from_str(config).unwrap();
        if let Some(hook) = document["repos"][0]["hooks"][0]["id"].as_str() {
            let hooks = std::fs::read_to_string(source(".pre-commit-hooks.yaml")).unwrap();
            has(&hooks, &format!("- id: {hook}\n"));
            continue;
        }
        // A config that cannot be read gives 2, and a server that cannot be started gives 3.
        let (line, code) = if document["models"].is_array() {
            ("profile --from tools.json --prices block.yml", 0)
        } else if document[0]["ask"].is_string() {
            folder.write(
                "tools.json",
                format!("[{}]", crate::support::tool("get_forecast", 3)),
            );
            ("profile --from tools.json --tasks block.yml", 0)
        } else if document["servers"][0]["category"].is_string() {
            ("sweep block.yml --out board", 0)
        } else if document["servers"].is_array() {
            ("check --config block.yml", 3)
        } else {
            ("check --config block.yml --command absent", 3)
        };
        // With an empty `PATH`, no server that the manual names is started.
        let ran = folder.mcp_cost(line).env("PATH", folder.path("bin")).ran();
        assert_eq!(ran.code, Some(code), "{config}\n{}", ran.all());
    }
    assert!(configs.len() >= 6);
}

#[test]
fn every_link_within_the_repository_resolves() {
    let mut count = 0;
    let mut broken = Vec::new();
    for page in pages() {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.path.clone(),
                _ => page.path.parent().unwrap().join(file),
            };
            let resolves = target.exists()
                && (anchor.is_empty() || Page::read(&target).anchors.contains(anchor));
            if !resolves {
                broken.push(format!("{}: {link}", page.path.display()));
            }
            count += 1;
        }
    }
    assert!(count >= 50 && broken.is_empty(), "{broken:#?}");
}

#[test]
#[ignore = "needs actionlint and zizmor"]
fn every_workflow_passes_the_linters() {
    let mut workflows = blocks("yaml");
    workflows.retain(|block| is_workflow(block));
    // A recipe shows only the lines in which it differs from the page's workflow.
    let mut recipes = Page::read(&source("docs/recipes.md")).blocks;
    let whole = recipes.remove(0).text;
    for recipe in recipes.iter().filter(|block| block.language == "diff") {
        let side = |other| -> String {
            let lines = recipe.text.lines().filter(|line| !line.starts_with(other));
            lines.map(|line| format!("{}\n", &line[1..])).collect()
        };
        has(&whole, &side('+'));
        workflows.push(whole.replace(&side('+'), &side('-')));
    }
    for example in source("examples/workflows").read_dir().unwrap() {
        workflows.push(std::fs::read_to_string(example.unwrap().path()).unwrap());
    }
    for workflow in &workflows {
        lint_workflow(workflow);
    }
    assert!(workflows.len() >= 6);
}

/// Does what a page says, block by block. A `text` block quotes lines of the last output, and a
/// `yaml` block shows a file that a command wrote.
fn walk_through(page: &str, folder: &Folder) {
    symlink(BINARY, folder.path("bin/mcp-cost")).unwrap();
    folder.write(
        "home/.gitconfig",
        "[user]\nname = test\nemail = test@example.com\n",
    );
    let mut output = String::new();
    for block in Page::read(&source(page)).blocks {
        let file = format!("notes/{}", block.file.unwrap_or_default());
        match block.language.as_str() {
            "sh" => {
                let mut shell = folder.command("sh");
                shell
                    .current_dir(folder.path("notes"))
                    .args(["-ec", &block.text]);
                let fails = block.text.contains("# exits with 1");
                output = shell.ran().exits(i32::from(fails)).all();
            }
            "text" => block.text.lines().for_each(|line| has(&output, line)),
            "yaml" => assert_eq!(folder.read(&file), block.text),
            "diff" => {
                let line = |sign| block.text.lines().find_map(|line| line.strip_prefix(sign));
                let (old, new) = (line('-').unwrap(), line('+').unwrap());
                let text = folder.read(&file);
                has(&text, old);
                folder.write(&file, text.replace(old, new));
            }
            _ => {
                folder.write(&file, block.text);
            }
        }
    }
    has(&output, "✅");
}

#[test]
#[ignore = "needs the npm SDK"]
fn the_walk_through_goes_as_written() {
    let folder = Folder::new();
    let installed = source("tests/real/npm/node_modules");
    let npm = format!("#!/bin/sh\nln -sfn '{}' node_modules", installed.display());
    folder.write_program("bin/npm", &npm);
    walk_through(WALK_THROUGH, &folder);
}
