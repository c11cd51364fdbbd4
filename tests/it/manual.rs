//! The README and the manual: their commands, configs, workflows and links.

use std::collections::HashSet;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::init::lint_workflow;
use crate::support::{BINARY, Folder, Ran, Runs, has, lacks, list_of, prepared, source};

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

/// With an empty `PATH`, no server that the manual names is started.
fn run_without_programs(folder: &Folder, line: &str) -> Ran {
    folder.mcp_cost(line).env("PATH", folder.path("bin")).ran()
}

#[test]
fn every_command_is_understood() {
    let scripts = blocks("sh").concat();
    let commands: HashSet<_> = scripts
        .lines()
        .filter_map(|line| {
            ["mcp-cost ", "npx mcp-cost ", "cargo run -- "]
                .iter()
                .find_map(|start| line.strip_prefix(start))
        })
        .map(|line| line.split(['#', '|', '>']).next().unwrap().trim())
        .collect();
    let refusal = "For more information, try '--help'";
    run_without_programs(&Folder::new(), "check --no-such-flag").says(refusal);
    for command in &commands {
        let ran = run_without_programs(&Folder::new(), command);
        assert!(matches!(ran.code, Some(0..=3)), "{command}: {}", ran.all());
        lacks(&format!("{command}: {}", ran.stderr), refusal);
    }
    println!("{} commands", commands.len());
    assert!(commands.len() >= 20);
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
            ("profile --from tools.json --tasks block.yml", 0)
        } else if document["servers"][0]["category"].is_string() {
            ("sweep block.yml --out board", 0)
        } else if document["servers"].is_array() {
            ("check --config block.yml", 3)
        } else {
            ("check --config block.yml --command absent", 3)
        };
        let ran = run_without_programs(&folder, line);
        assert_eq!(ran.code, Some(code), "{config}\n{}", ran.all());
    }
    println!("{} configs", configs.len());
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
    println!("{count} links");
    assert!(count >= 50 && broken.is_empty(), "{broken:#?}");
}

#[test]
#[ignore = "needs actionlint and zizmor"]
fn every_workflow_passes_the_linters() {
    let mut workflows = blocks("yaml");
    workflows.retain(|block| is_workflow(block));
    for workflow in &workflows {
        lint_workflow(workflow);
    }
    println!("{} workflows", workflows.len());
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
    has(&output, "passed");
}

#[test]
#[ignore = "needs the npm SDK"]
fn the_walk_through_for_node_goes_as_written() {
    let folder = Folder::new();
    let installed = source("tests/real/npm/node_modules");
    let npm = format!("#!/bin/sh\nln -sfn '{}' node_modules", installed.display());
    folder.write_program("bin/npm", &npm);
    walk_through("docs/first-day-node.md", &folder);
}

#[test]
#[ignore = "needs the Python SDK"]
fn the_walk_through_for_python_goes_as_written() {
    let folder = Folder::new();
    let installed = prepared("MCP_COST_VENVS").join("sdk1/bin/python");
    // `python3 -m venv .venv` gives an environment that has the SDK already.
    let python = format!(
        r#"#!/bin/sh
mkdir -p .venv/bin && cd .venv/bin
printf '#!/bin/sh\nexec "{}" "$@"\n' > python
echo '#!/bin/sh' > pip
chmod +x python pip"#,
        installed.display()
    );
    folder.write_program("bin/python3", &python);
    walk_through("docs/first-day-python.md", &folder);
}
