//! Reading files, and writing them so that no reader ever sees half of one.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use charthouse_model::{Error, ErrorCode, Result};

/// Settings hold passwords, and cannot be fetched again after a crash.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Ordinary,
    Settings,
}

pub fn failure(verb: &str, path: &Path, error: &io::Error) -> Error {
    Error::new(ErrorCode::Io, format!("cannot {verb} {}: {error}", path.display()))
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|error| failure("read", path, &error))
}

pub fn read_at_most(path: &Path, longest: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let outcome = File::open(path).and_then(|file| file.take(longest.saturating_add(1)).read_to_end(&mut bytes));
    if outcome.map_err(|error| failure("read", path, &error))? as u64 > longest {
        return Err(Error::new(ErrorCode::LimitExceeded, format!("{} is larger than {longest} bytes", path.display())));
    }
    Ok(bytes)
}

pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        outcome => outcome.map(Some).map_err(|error| failure("read", path, &error)),
    }
}

pub fn holds(path: &Path, bytes: &[u8]) -> bool {
    path.is_file() && read_at_most(path, bytes.len() as u64).is_ok_and(|found| found == bytes)
}

pub fn remove_if_present(path: &Path) -> Result<()> {
    check_removal(path, fs::remove_file(path))
}

/// It follows no link.
pub fn remove_folder_if_present(path: &Path) -> Result<()> {
    // On Windows, a folder that was deleted still shows until the last reader has closed it, so it may yet be missing.
    if path.symlink_metadata().is_ok() { check_removal(path, fs::remove_dir_all(path)) } else { Ok(()) }
}

fn check_removal(path: &Path, removal: io::Result<()>) -> Result<()> {
    match removal {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(failure("delete", path, &error)),
        _ => Ok(()),
    }
}

/// The entries of a folder by name; none if there is no such folder.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|error| failure("read", folder, &error))?;
    paths.sort();
    Ok(paths)
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "tgz") && path.is_file()
}

pub fn create_parent(path: &Path) -> Result<()> {
    let parent = parent_of(path);
    fs::create_dir_all(parent).map_err(|error| failure("create", parent, &error))
}

/// Makes names that no other writer has. Their dot hides them from a chart's `charts/`.
fn drafts(#[cfg_attr(not(unix), expect(unused_variables))] mode: u32) -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    builder.prefix(".").suffix(".tmp");
    builder
}

fn parent_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// Makes the folder `path` of what `fill` puts into a draft, whole or not at all.
pub fn write_folder(path: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
    create_parent(path)?;
    let write = || {
        let draft = drafts(0o777).tempdir_in(parent_of(path))?;
        fill(draft.path()).and_then(|()| fs::rename(draft.path(), path)).map(|()| drop(draft.keep()))
    };
    write().map_err(|error| failure("write", path, &error))
}

pub fn write(path: &Path, bytes: &[u8], kind: Kind) -> Result<()> {
    // People link their settings into a repository of dotfiles.
    let target = if kind == Kind::Settings { path.canonicalize().ok() } else { None };
    let target = target.as_deref().unwrap_or(path);
    create_parent(target)?;
    let write = || {
        let mut draft = drafts(if kind == Kind::Settings { 0o600 } else { 0o644 }).tempfile_in(parent_of(target))?;
        draft.as_file_mut().write_all(bytes)?;
        if kind == Kind::Settings {
            draft.as_file().sync_all()?;
        }
        // On Windows, `persist` could not replace a file that another process is reading.
        let (_, draft) = draft.keep()?;
        fs::rename(&draft, target).inspect_err(|_| drop(fs::remove_file(&draft)))
    };
    write().map_err(|error| failure("write", path, &error))
}
