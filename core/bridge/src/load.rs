//! Loads charts from memory.

use charthouse::{Chart, Error, ErrorCode, LoadOptions, Result};
use serde::Deserialize;

use crate::json::read_request;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FileIndex {
    files: Vec<FileEntry>,
    #[serde(default)]
    options: LoadOptions,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FileEntry {
    path: String,
    size: usize,
}

/// Loads a `.tgz`. `options` is the JSON of [`LoadOptions`].
pub fn from_archive(options: &[u8], archive: &[u8]) -> Result<Chart> {
    Chart::from_archive_with(archive, &read_request(options)?)
}

/// Loads files whose bytes follow one another in `contents`. `index` says where each ends, and may hold
/// [`LoadOptions`]: `{"files": [{"path": "Chart.yaml", "size": 27}], "options": {}}`.
pub fn from_files(index: &[u8], mut contents: &[u8]) -> Result<Chart> {
    let FileIndex { files, options } = read_request(index)?;
    let mismatch = || Error::new(ErrorCode::InvalidRequest, "the sizes of the files do not add up to their contents");
    let files = files.into_iter().map(|file| Ok((file.path, contents.split_off(..file.size).ok_or_else(mismatch)?)));
    let files = files.collect::<Result<Vec<_>>>()?;
    if contents.is_empty() { Chart::from_files_with(files, &options) } else { Err(mismatch()) }
}
