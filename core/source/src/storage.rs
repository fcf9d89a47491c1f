//! Caches and settings, on disk or in memory.

use std::collections::VecDeque;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use bytes::Bytes;
use charthouse_model::{Error, ErrorCode, Result};
use charthouse_net::locked;

use crate::files::{self, Kind};

/// What a cache in memory may hold, beyond its latest entry.
const MOST_IN_MEMORY: usize = 256 << 20;
const LOCK_PATIENCE: Duration = Duration::from_secs(30);

/// Named files that can be fetched again.
pub enum Cache {
    Folder(PathBuf),
    /// The oldest first.
    Memory(Mutex<VecDeque<(String, Bytes)>>),
}

impl Cache {
    pub fn new(folder: Option<PathBuf>) -> Self {
        folder.map_or_else(|| Self::Memory(Mutex::default()), Self::Folder)
    }

    pub fn has(&self, name: &str) -> bool {
        match self {
            Self::Folder(folder) => folder.join(name).is_file(),
            Self::Memory(_) => self.get(name).is_some(),
        }
    }

    /// What cannot be read is not cached.
    pub fn get(&self, name: &str) -> Option<Bytes> {
        match self {
            Self::Folder(folder) => files::read(&folder.join(name)).ok().map(Bytes::from),
            Self::Memory(all) => locked(all).iter().find(|(key, _)| key == name).map(|(_, bytes)| bytes.clone()),
        }
    }

    pub fn put(&self, name: &str, bytes: &Bytes) -> Result<()> {
        let mut all = match self {
            Self::Folder(folder) => return files::write(&folder.join(name), bytes, Kind::Ordinary),
            Self::Memory(all) => locked(all),
        };
        all.retain(|(key, _)| key != name);
        let mut size: usize = all.iter().map(|(_, bytes)| bytes.len()).sum();
        while size > MOST_IN_MEMORY {
            size -= all.pop_front().map_or(size, |(_, bytes)| bytes.len());
        }
        all.push_back((name.to_owned(), bytes.clone()));
        Ok(())
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        match self {
            Self::Folder(folder) => return files::remove_if_present(&folder.join(name)),
            Self::Memory(all) => locked(all).retain(|(key, _)| key != name),
        }
        Ok(())
    }
}

/// A file that several processes edit.
pub enum Settings {
    File(PathBuf),
    Memory(Mutex<Vec<u8>>),
}

impl Settings {
    pub fn new(path: Option<PathBuf>) -> Self {
        path.map_or_else(|| Self::Memory(Mutex::default()), Self::File)
    }

    /// What errors call it.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Memory(_) => "the settings in memory".to_owned(),
        }
    }

    /// Empty if there is no such file.
    pub fn read(&self) -> Result<Vec<u8>> {
        match self {
            Self::File(path) => Ok(files::read_if_present(path)?.unwrap_or_default()),
            Self::Memory(text) => Ok(locked(text).clone()),
        }
    }

    /// Replaces the text with what `change` makes of it, and lets no other edit come between. It may block.
    pub fn edit(&self, change: impl FnOnce(&[u8]) -> Result<Vec<u8>>) -> Result<()> {
        match self {
            Self::File(path) => {
                let _held = lock(&path.with_extension("lock"))?;
                files::write(path, &change(&self.read()?)?, Kind::Settings)
            }
            Self::Memory(text) => {
                let mut text = locked(text);
                *text = change(&text)?;
                Ok(())
            }
        }
    }
}

/// The lock that `helm repo add` takes.
fn lock(path: &Path) -> Result<File> {
    files::create_parent(path)?;
    // Windows locks no file that is open only for appending.
    let file = File::options().read(true).append(true).create(true).open(path);
    let file = file.map_err(|error| files::failure("lock", path, &error))?;
    wait_for_lock(&file, path).map(|()| file)
}

/// The lock lasts until `file` is closed.
pub fn wait_for_lock(file: &File, path: &Path) -> Result<()> {
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(files::failure("lock", path, &error)),
            Err(TryLockError::WouldBlock) if start.elapsed() > LOCK_PATIENCE => {
                return Err(Error::new(ErrorCode::Timeout, format!("another process holds {}", path.display())));
            }
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(10)),
        }
    }
}
