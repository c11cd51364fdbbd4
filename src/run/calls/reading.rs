//! Reading what `--calls` names: files that `record` wrote, transcripts, and folders of either.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use mcp_cost_core::size_limits::{INPUT_BYTES, MIB};
use mcp_cost_core::text::encoding::decode_lossy;
use mcp_cost_core::text::phrases::thousands;
use mcp_cost_io::console;
use mcp_cost_io::files::FileError;
use walkdir::WalkDir;

use super::tally::Tally;
use super::transcripts::{self, Transcripts};

const NEXT_STEP: &str = "Give a file that `mcp-cost record` wrote, a transcript of Claude Code, Codex or Gemini CLI, or a folder of them";
const TIME_BETWEEN_NOTES: Duration = Duration::from_secs(2);

pub fn read_into(tally: &mut Tally, paths: &[PathBuf]) -> Result<(), FileError> {
    let groups = paths
        .iter()
        .map(|path| files_at(path))
        .collect::<Result<Vec<_>, _>>()?;
    let sizes = groups
        .iter()
        .flatten()
        .filter_map(|file| file.metadata().ok());
    let is_listed = tally.knows_tool();
    let mut reader = Reader {
        tally,
        transcripts: Transcripts::new(&is_listed),
        all_bytes: sizes.map(|file| file.len() as usize).sum(),
        bytes_read: 0,
        last_note: Instant::now(),
    };
    for (path, files) in paths.iter().zip(groups) {
        let (mut understood, mut skipped) = (0, 0);
        for file in &files {
            let unreadable =
                |error| FileError::new(file, format!("cannot be read: {error}. {NEXT_STEP}"));
            let lines = reader.read_file(file).map_err(unreadable)?;
            understood += lines.understood;
            skipped += lines.skipped;
        }
        if understood == 0 && skipped > 0 {
            return Err(FileError::new(
                path,
                format!(
                    "has no line that is a call or part of a transcript. {NEXT_STEP}, in UTF-8"
                ),
            ));
        }
        reader.tally.skipped_lines += skipped;
    }
    Ok(())
}

fn files_at(path: &Path) -> Result<Vec<PathBuf>, FileError> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name() {
        let entry =
            entry.map_err(|error| FileError::new(path, format!("cannot be read: {error}")))?;
        if entry
            .path()
            .extension()
            .is_some_and(|extension| extension == "jsonl")
            && entry.path().is_file()
        {
            files.push(entry.into_path());
        }
    }
    if files.is_empty() {
        return Err(FileError::new(
            path,
            format!("has no `.jsonl` file. {NEXT_STEP}"),
        ));
    }
    Ok(files)
}

struct Reader<'r, 'a> {
    tally: &'r mut Tally<'a>,
    transcripts: Transcripts<'r>,
    all_bytes: usize,
    bytes_read: usize,
    last_note: Instant,
}

#[derive(Default)]
struct LineCounts {
    understood: usize,
    skipped: usize,
}

impl Reader<'_, '_> {
    fn read_file(&mut self, path: &Path) -> std::io::Result<LineCounts> {
        let mut file = BufReader::with_capacity(MIB, File::open(path)?);
        let mut counts = LineCounts::default();
        let mut line = Vec::new();
        while file
            .by_ref()
            .take(INPUT_BYTES as u64)
            .read_until(b'\n', &mut line)?
            > 0
        {
            self.advance(line.len());
            if line.len() == INPUT_BYTES && !line.ends_with(b"\n") {
                self.advance(file.skip_until(b'\n')?);
                counts.skipped += 1;
            } else {
                match decode_lossy(&line).trim_ascii() {
                    "" => {}
                    text if self.read_line(text) => counts.understood += 1,
                    _ => counts.skipped += 1,
                }
            }
            line.clear();
        }
        for call in self.transcripts.unanswered() {
            self.tally.add_from_a_transcript(call);
        }
        Ok(counts)
    }

    /// False if it is not understood.
    fn read_line(&mut self, text: &str) -> bool {
        if let Some(line) = transcripts::Line::parse(text) {
            for call in self.transcripts.read(&line) {
                self.tally.add_from_a_transcript(call);
            }
            return true;
        }
        serde_json::from_str(text)
            .map(|call| self.tally.add(call))
            .is_ok()
    }

    fn advance(&mut self, bytes: usize) {
        let has_passed_a_mebibyte = (self.bytes_read + bytes) / MIB > self.bytes_read / MIB;
        self.bytes_read += bytes;
        if has_passed_a_mebibyte && self.last_note.elapsed() > TIME_BETWEEN_NOTES {
            let [read, all] = [self.bytes_read, self.all_bytes.max(self.bytes_read)]
                .map(|bytes| thousands((bytes / MIB) as i64));
            console::note(&format!("Read {read} of {all} MiB of calls."));
            self.last_note = Instant::now();
        }
    }
}
