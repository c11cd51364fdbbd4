//! Files and folders for their owner alone. They may hold keys, logins or private code.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::platform;

const FOLDER_MODE: u32 = 0o700;
const FILE_MODE: u32 = 0o600;

/// Also makes the folders above it that are missing.
pub fn create_folder(path: &Path) -> std::io::Result<()> {
    let mut builder = DirBuilder::new();
    platform::set_folder_mode(&mut builder, FOLDER_MODE);
    builder.recursive(true).create(path)
}

/// Makes the file and its folder if they are missing.
pub fn open(path: &Path, options: &mut OpenOptions) -> std::io::Result<File> {
    if let Some(folder) = path.parent() {
        create_folder(folder)?;
    }
    platform::set_file_mode(options, FILE_MODE);
    options.create(true).open(path)
}

pub fn write(path: &Path, text: &str) -> std::io::Result<()> {
    open(path, File::options().write(true).truncate(true))?.write_all(text.as_bytes())
}

/// Does nothing if there is no `target`.
pub fn link(path: &Path, target: &Path) -> std::io::Result<()> {
    match path.parent() {
        Some(folder) if target.exists() => {
            create_folder(folder)?;
            platform::link(path, target)
        }
        _ => Ok(()),
    }
}

/// A folder that is removed when it is dropped, or when a signal ends us.
pub struct TemporaryFolder {
    /// Without symbolic links.
    pub path: PathBuf,
    _folder: tempfile::TempDir,
}

impl TemporaryFolder {
    pub fn new() -> std::io::Result<Self> {
        let _no_exit_meanwhile = platform::hold_signals();
        let mut builder = tempfile::Builder::new();
        platform::set_temporary_mode(&mut builder, FOLDER_MODE);
        let folder = builder.prefix("mcp-cost-").tempdir()?;
        let path = dunce::canonicalize(folder.path())?;
        platform::temporary_folders().push(path.clone());
        Ok(Self {
            path,
            _folder: folder,
        })
    }
}
