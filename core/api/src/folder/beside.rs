//! Files that lint reads beside a loaded chart.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::links::Bounds;
use super::read_at_most;
use crate::system::io_error;
use crate::{Error, ErrorCode, Limits, Result};

/// The chart chooses `path`, so it may lead only where a link of the chart may. None for a folder, or for nothing.
pub fn read(folder: &Path, path: &str) -> Result<Option<Vec<u8>>> {
    let location = folder.join(path);
    let failed = |error: io::Error| io_error(&location, &error);
    let target = match location.canonicalize() {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        outcome => outcome.map_err(failed)?,
    };
    let refusal = |cause| Err(Error::new(ErrorCode::InvalidChart, format!("{} {cause}", location.display())));
    if Bounds::of(folder).map_err(failed)?.check(&location, &target).is_err() {
        return refusal("leads out of the chart and its Git work tree");
    }
    let metadata = fs::metadata(&target).map_err(failed)?;
    match metadata.len() {
        _ if !metadata.is_file() => Ok(None),
        length if length > Limits::default().file_size => refusal("is too large"),
        length => read_at_most(&target, length, length).map(Some).map_err(failed),
    }
}

/// The files below a folder, with `/` between names. Hidden folders and links to folders are left out.
pub fn list(root: &Path) -> Option<Vec<String>> {
    let (mut files, mut unread): (_, Vec<(PathBuf, String)>) = (Vec::new(), vec![(root.to_owned(), String::new())]);
    while let Some((folder, prefix)) = unread.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if entry.path().is_file() {
                files.push(format!("{prefix}{name}"));
            } else if !name.starts_with('.') && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                unread.push((entry.path(), format!("{prefix}{name}/")));
            }
        }
    }
    root.is_dir().then_some(files)
}
