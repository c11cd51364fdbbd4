//! Reading a saved list from a file or a folder.

use std::path::Path;

use crate::io::files::{self, FileError};
use crate::list::observation::{ErrorKind, Failure, Observation};
use crate::list::saved::{self, SavedError};

pub fn read_saved(path: &Path) -> Result<Observation, Failure> {
    let failure = |kind, error: FileError| Failure::new(kind, error.to_string());
    let unreadable = |error: FileError| {
        if error.is_too_large {
            failure(ErrorKind::TooLarge, error)
        } else {
            failure(ErrorKind::InvalidInput, error)
        }
    };
    if path.is_dir() {
        return super::tool_folder::read(path).map_err(unreadable);
    }
    let text = files::read(path).map_err(unreadable)?;
    saved::read(&text).map_err(|error| match error {
        SavedError::Exceeded(_) => failure(ErrorKind::TooLarge, FileError::new(path, error)),
        SavedError::Partial => failure(ErrorKind::PartialSurface, FileError::new(path, error)),
        _ => failure(ErrorKind::InvalidInput, FileError::new(path, error)),
    })
}

pub fn name_of_file(path: &Path) -> String {
    path.file_stem()
        .filter(|stem| *stem != "-")
        .map_or("server".to_owned(), |stem| {
            stem.to_string_lossy().into_owned()
        })
}
