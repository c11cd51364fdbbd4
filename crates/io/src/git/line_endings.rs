//! Git may write a file with CRLF that it stores with LF, and an editor may save it either way. A
//! server that reads its descriptions from such a file would then seem to have changed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::commits::git;
use super::{output_of, path_of};

/// Gives each file of `checkout` the line endings that it has in the working tree at `top`.
pub fn match_line_endings(checkout: &Path, top: &Path) -> std::io::Result<()> {
    // Where git converts nothing, other line endings are a real change.
    let autocrlf = output_of(git().current_dir(top).args(["config", "core.autocrlf"]));
    let converts = autocrlf.is_ok_and(|value| !value.starts_with(b"false"));
    if !converts && !top.join(".gitattributes").exists() {
        return Ok(());
    }
    let wanted = files_stored_with_lf(top);
    for (path, has_crlf) in files_stored_with_lf(checkout) {
        if wanted.get(&path) == Some(&!has_crlf) {
            let file = checkout.join(path);
            let Ok(text) = std::fs::read_to_string(&file) else {
                continue;
            };
            let (old, new) = if has_crlf {
                ("\r\n", "\n")
            } else {
                ("\n", "\r\n")
            };
            std::fs::write(file, text.replace(old, new))?;
        }
    }
    Ok(())
}

/// Each with whether it has CRLF in the folder.
fn files_stored_with_lf(folder: &Path) -> HashMap<PathBuf, bool> {
    let listed = output_of(git().current_dir(folder).args(["ls-files", "--eol", "-z"]));
    let file = |line: &[u8]| {
        let tab = line.iter().position(|byte| *byte == b'\t')?;
        let endings: Vec<_> = str::from_utf8(&line[..tab])
            .ok()?
            .split_whitespace()
            .collect();
        match endings[..] {
            ["i/lf", here @ ("w/lf" | "w/crlf"), ..] => {
                Some((path_of(&line[tab + 1..]), here == "w/crlf"))
            }
            _ => None,
        }
    };
    listed
        .unwrap_or_default()
        .split(|byte| *byte == 0)
        .filter_map(file)
        .collect()
}
