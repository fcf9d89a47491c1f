//! The system's folders and programs, for unit tests.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use crate::system::io_error;
use crate::{Error, ErrorCode, FolderEntry, Limits, Result, Workspace};

/// The folders and programs of [`SystemHost`](crate::SystemHost).
#[derive(Clone, Copy, Debug)]
pub struct SystemWorkspace;

/// `None` if nothing is at the path.
fn if_present<T>(path: &str, outcome: io::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        outcome => outcome.map(Some).map_err(|error| io_error(path.as_ref(), &error)),
    }
}

impl Workspace for SystemWorkspace {
    fn list(&self, folder: &str) -> Result<Vec<FolderEntry>> {
        let entry = |entry: fs::DirEntry| {
            Ok(FolderEntry::new(entry.file_name().to_string_lossy(), entry.file_type()?.is_dir()))
        };
        let entries = fs::read_dir(folder).and_then(|entries| entries.map(|found| entry(found?)).collect());
        Ok(if_present(folder, entries)?.unwrap_or_default())
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let read = |found: fs::Metadata| {
            // A suite may name a device, or a pipe, which has no end.
            if !found.is_file() || found.len() > Limits::default().chart_size {
                return Err(io::Error::other("it is no plain file, or far too large"));
            }
            let mut bytes = Vec::with_capacity(found.len() as usize);
            File::open(path)?.take(u64::MAX).read_to_end(&mut bytes).map(|_| bytes)
        };
        if_present(path, fs::metadata(path).and_then(read))
    }

    fn write(&self, path: &str, text: &str) -> Result<()> {
        let write = || {
            charthouse_os::check_relative_path(&Path::new(path).file_name().unwrap_or_default().to_string_lossy())?;
            // A link stays one.
            let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
            let folder = target.parent().unwrap_or(Path::new(""));
            fs::create_dir_all(folder)?;
            let create = |draft: &Path| File::create_new(draft);
            let mut draft = tempfile::Builder::new().prefix(".").suffix(".tmp").make_in(folder, create)?;
            if let Ok(earlier) = fs::metadata(&target) {
                draft.as_file().set_permissions(earlier.permissions())?;
            }
            draft.write_all(text.as_bytes())?;
            draft.as_file().sync_all()?;
            draft.persist(&target).map(drop).map_err(io::Error::from)
        };
        write().map_err(|error| Error::new(ErrorCode::Io, format!("cannot write {path}: {error}")))
    }

    fn run(&self, program: &str, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let failed =
            |why: String| Error::new(ErrorCode::PostRendererFailed, format!("the post-renderer {program:?} {why}"));
        let output = charthouse_os::run_filter(charthouse_os::command(program).args(arguments), input);
        let output = output.map_err(|error| failed(format!("cannot run: {error}")))?;
        match output.status.success() {
            true => Ok(output.stdout),
            false => Err(failed(format!(
                "ended with {}: {}",
                output.status,
                String::from_utf8_lossy(output.stderr.trim_ascii())
            ))),
        }
    }
}
