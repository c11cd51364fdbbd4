//! Local files: bounded reads, and writes that leave the old file or the new one, never half of
//! one.

use std::io::{Read, Write};
use std::path::Path;

use mcp_cost_core::error::UsageError;
use mcp_cost_core::formats::history::HistoryFile;
use mcp_cost_core::formats::layout::FileChange;
use mcp_cost_core::size_limits;
use mcp_cost_core::size_limits::Exceeded;
use mcp_cost_core::text::encoding;
use mcp_cost_core::text::phrases::quoted;

use crate::platform;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{name} {problem}.")]
pub struct FileError {
    name: String,
    problem: String,
    pub is_too_large: bool,
}

impl FileError {
    /// `problem` completes a sentence that starts with the file's name.
    pub fn new(path: impl AsRef<Path>, problem: impl ToString) -> Self {
        let path = path.as_ref();
        let name = if path == "-" {
            "Standard input".to_owned()
        } else {
            quoted(&path.to_string_lossy())
        };
        Self {
            name,
            problem: problem.to_string(),
            is_too_large: false,
        }
    }
}

impl From<FileError> for UsageError {
    fn from(error: FileError) -> Self {
        Self::new(error.to_string())
    }
}

/// The name of a file that is still being written starts with this.
const UNFINISHED: &str = ".mcp-cost-unfinished-";

/// The text of a file, or of standard input for `-`.
pub fn read(path: &Path) -> Result<String, FileError> {
    read_up_to(path, size_limits::INPUT_BYTES, Exceeded::Bytes)
}

pub fn read_config(path: &Path) -> Result<String, FileError> {
    read_up_to(path, size_limits::CONFIG_BYTES, Exceeded::ConfigBytes)
}

/// A server that has no such file has an empty history.
pub fn read_history(path: &Path) -> Result<HistoryFile, FileError> {
    let text = if path.exists() {
        read(path)?
    } else {
        String::new()
    };
    HistoryFile::read(text).map_err(|problem| FileError::new(path, problem))
}

pub fn read_up_to(path: &Path, limit: usize, exceeded: Exceeded) -> Result<String, FileError> {
    let unreadable =
        |error| FileError::new(path, format!("cannot be read: {error}. Check the path"));
    if path.is_dir() {
        return Err(FileError::new(
            path,
            "is a folder. Give a file, such as `results/NAME/measurement.json`",
        ));
    }
    let source: Box<dyn Read> = if path == "-" {
        Box::new(std::io::stdin())
    } else {
        Box::new(std::fs::File::open(path).map_err(unreadable)?)
    };
    let mut bytes = Vec::new();
    source
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(unreadable)?;
    if bytes.len() > limit {
        return Err(FileError {
            is_too_large: true,
            ..FileError::new(path, exceeded)
        });
    }
    encoding::decode(&bytes).map_err(|problem| FileError::new(path, problem))
}

/// A file that is there keeps its permissions.
pub fn write(path: &Path, content: &str) -> Result<(), FileError> {
    replace(path, content.as_bytes()).map_err(|error| unwritable(path, &error))
}

/// For a file of the user's own, which also keeps its encoding.
pub fn write_edited(path: &Path, content: &str) -> Result<(), FileError> {
    let original = std::fs::read(path).unwrap_or_default();
    replace(path, &encoding::encode_like(&original, content))
        .map_err(|error| unwritable(path, &error))
}

fn replace(path: &Path, content: &[u8]) -> std::io::Result<()> {
    let existing = path.metadata().ok();
    // A device or a pipe must be written to and not replaced. `/dev/stdout` is one, even where it
    // leads to a file.
    let is_a_stream = path.starts_with("/dev/fd") || path.parent() == Some(Path::new("/dev"));
    if is_a_stream
        || existing
            .as_ref()
            .is_some_and(|existing| !existing.is_file())
    {
        return std::fs::File::options()
            .append(true)
            .open(path)?
            .write_all(content);
    }
    // The file that a link leads to is replaced, and the link stays.
    let path = &match path.read_link() {
        Ok(target) => dunce::canonicalize(path).unwrap_or_else(|_| path.with_file_name(target)),
        Err(_) => path.to_owned(),
    };
    let folder = path
        .parent()
        .filter(|parent| *parent != "")
        .unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let _no_exit_meanwhile = platform::hold_signals();
    let mut builder = tempfile::Builder::new();
    // What any new file gets before the umask. A temporary file would otherwise be private.
    platform::set_temporary_mode(&mut builder, 0o666);
    let mut file = builder.prefix(UNFINISHED).tempfile_in(folder)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(content)?;
    file.persist(path).map(drop).map_err(|failed| failed.error)
}

/// Whether `write` could make this file, found out without touching it.
pub fn check_writable(path: &Path) -> Result<(), FileError> {
    let nearest_folder = path
        .ancestors()
        .skip(1)
        .find(|folder| folder.exists())
        .unwrap_or(Path::new("."));
    let trial = if path.is_dir() {
        Err(std::io::ErrorKind::IsADirectory.into())
    } else {
        tempfile::tempfile_in(nearest_folder)
    };
    trial.map(drop).map_err(|error| unwritable(path, &error))
}

fn unwritable(path: &Path, error: &std::io::Error) -> FileError {
    FileError::new(
        path,
        format!("cannot be written: {error}. Check the folder and its permissions"),
    )
}

pub fn apply(root: &Path, changes: &[FileChange]) -> Result<(), FileError> {
    for change in changes {
        let path = root.join(&change.path);
        match &change.content {
            Some(content) => write(&path, content)?,
            None if path.exists() => std::fs::remove_file(&path)
                .map_err(|error| FileError::new(&path, format!("cannot be removed: {error}")))?,
            None => {}
        }
    }
    Ok(())
}

/// The names of the folders in `folder`, sorted.
pub fn folders_in(folder: &Path) -> Result<Vec<String>, FileError> {
    names_in(folder, Path::is_dir)
}

/// The names of all else in `folder`, sorted.
pub fn files_in(folder: &Path) -> Result<Vec<String>, FileError> {
    names_in(folder, |path| !path.is_dir())
}

fn names_in(folder: &Path, is_wanted: fn(&Path) -> bool) -> Result<Vec<String>, FileError> {
    let entries = std::fs::read_dir(folder).map_err(|error| {
        FileError::new(folder, format!("cannot be read: {error}. Check the path"))
    })?;
    let mut names: Vec<_> = entries
        .flatten()
        .filter(|entry| is_wanted(&entry.path()))
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .collect();
    names.sort();
    Ok(names)
}

/// Waits until no other run has the folder, and keeps it until the result is dropped.
pub fn lock_folder(folder: &Path) -> Result<std::fs::File, FileError> {
    let attempt = || {
        std::fs::create_dir_all(folder)?;
        let lock = platform::open_lock_of(folder)?;
        if let Err(std::fs::TryLockError::WouldBlock) = lock.try_lock() {
            crate::console::note("Another run is writing to that folder. Waiting for it to end.");
            lock.lock()?;
        }
        Ok(lock)
    };
    attempt().map_err(|error| unwritable(folder, &error))
}

/// Removes the unfinished files that a killed run left in the folder, at any depth.
pub fn remove_unfinished(folder: &Path) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            remove_unfinished(&entry.path());
        } else if entry.file_name().to_string_lossy().starts_with(UNFINISHED) {
            let _ = std::fs::remove_file(entry.path());
        }
    }
}
