//! Files that the commands write.

use std::path::Path;
use std::{fs, io};

use charthouse::{Error, ErrorCode, Result};

/// Makes the folder too. It writes in place, as the path may be a device such as `/dev/stdout`.
pub fn write(path: &Path, data: impl AsRef<[u8]>) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder).and_then(|()| fs::write(path, data)).map_err(|error| failure("write", path, &error))
}

pub fn failure(verb: &str, path: &Path, error: &io::Error) -> Error {
    Error::new(ErrorCode::Io, format!("cannot {verb} {}: {error}", path.display()))
}
