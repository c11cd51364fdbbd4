//! Moving a site that was built aside into its folder, where only our own files are replaced.

use std::collections::BTreeSet;
use std::path::{Component, Path};

use mcp_cost_core::formats::layout::FileChange;
use mcp_cost_core::tokens::hashes;
use mcp_cost_io::files;
use mcp_cost_io::files::FileError;

/// Each of its lines has the hash and the path of a file that a build wrote.
const RECORD: &str = ".mcp-cost-site";
const OUR_FOOTER: &str = "<footer>Counted with mcp-cost";

/// `paths` are those of the files in `built`. Nothing is written if one would replace a file of
/// the user's.
pub fn install(built: &Path, paths: &[String], out: &Path) -> Result<(), FileError> {
    let record = files::read(&out.join(RECORD)).ok();
    let earlier: BTreeSet<_> = record
        .iter()
        .flat_map(|text| text.lines())
        .map(str::to_owned)
        .collect();
    let has_no_record_yet = record.is_none() && is_our_page(&out.join("index.html"));
    let mut lines = BTreeSet::new();
    let mut own_paths = Vec::new();
    for path in paths {
        let line = line_for(built, path)?;
        if out.join(path).exists() {
            let present = line_for(out, path)?;
            let is_ours =
                earlier.contains(&present) || (has_no_record_yet && !is_an_original(out, path));
            match (is_ours, present == line) {
                (true, _) => {}
                // The user's file is identical. Leave it unrecorded, so no later build removes it.
                (false, true) => continue,
                (false, false) => {
                    return Err(FileError::new(
                        out.join(path),
                        "is not as `site` wrote it, so nothing was written. Move it away, or give `--out` another folder",
                    ));
                }
            }
        }
        own_paths.push(path);
        lines.insert(line);
    }

    // Both builds are on record while the files change, so that an interrupted one can be repeated.
    write_record(out, earlier.union(&lines))?;
    for path in own_paths {
        files::write(&out.join(path), &files::read(&built.join(path))?)?;
    }
    let mut removals = Vec::new();
    for line in earlier.difference(&lines) {
        if let Some((_, path)) = line.split_once("  ")
            && Path::new(path)
                .components()
                .all(|part| matches!(part, Component::Normal(_)))
            && line_for(out, path).is_ok_and(|present| present == *line)
        {
            removals.push(FileChange {
                path: path.to_owned(),
                content: None,
            });
        }
    }
    files::apply(out, &removals)?;
    write_record(out, lines.iter())
}

/// Git may change the line ends of a site that is committed.
fn line_for(root: &Path, path: &str) -> Result<String, FileError> {
    let text = files::read(&root.join(path))?.replace('\r', "");
    Ok(format!("{}  {path}", hashes::sha256(&text)))
}

fn write_record<'a>(out: &Path, lines: impl Iterator<Item = &'a String>) -> Result<(), FileError> {
    let text: String = lines.map(|line| format!("{line}\n")).collect();
    files::write(&out.join(RECORD), &text)
}

fn is_our_page(path: &Path) -> bool {
    files::read(path).is_ok_and(|page| page.contains(OUR_FOOTER))
}

/// A site has copies of measurements, but never the history that a sweep keeps beside them.
fn is_an_original(out: &Path, path: &str) -> bool {
    out.join(path).with_file_name("history.jsonl").exists()
}
