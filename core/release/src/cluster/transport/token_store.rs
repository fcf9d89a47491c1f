//! The place in a kubeconfig where a user's OIDC tokens are kept.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Seek, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use charthouse_model::{Error, ErrorCode, Limits, Result};
use charthouse_net::retryable;
use charthouse_value::{Heap, yaml};
use serde::Deserialize;
use serde_json::Value;

use super::kubeconfig_text::{KubeconfigOrigin, invalid, parse};
use crate::json::without_nulls;

const ID: &str = "id-token";
const REFRESH: &str = "refresh-token";
/// More than new tokens add to a file.
const ROOM: usize = 8 << 10;
const PAUSE: Duration = Duration::from_millis(20);

#[derive(Clone, PartialEq)]
pub(crate) struct Tokens {
    pub id: String,
    pub refresh: String,
}

impl Tokens {
    pub fn of(config: &HashMap<String, String>) -> Self {
        let [id, refresh] = [ID, REFRESH].map(|name| config.get(name).cloned().unwrap_or_default());
        Self { id, refresh }
    }
}

pub(crate) struct TokenStore {
    pub origin: KubeconfigOrigin,
    pub user: String,
}

impl TokenStore {
    /// Makes sure that new tokens can be saved before the old ones are spent, and keeps other processes from spending
    /// them until the result is dropped.
    pub async fn reserve(&self, patience: Duration) -> Result<Option<File>> {
        let KubeconfigOrigin::File(path) = &self.origin else { return Ok(None) };
        let unwritable = |error| {
            invalid(format!("the id-token has expired, and {} cannot take new tokens: {error}", path.display()))
        };
        let mut file = File::options().write(true).open(path).map_err(unwritable)?;
        let lock = charthouse_os::lockable(path).and_then(|path| File::options().write(true).open(path));
        let lock = lock.map_err(unwritable)?;
        let began = Instant::now();
        // Where a file system has no locks, go on as Helm does.
        while matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
            if began.elapsed() > patience {
                return Err(retryable(ErrorCode::Timeout, format!("another process holds {}", path.display())));
            }
            tokio::time::sleep(PAUSE).await;
        }
        grow(&mut file, ROOM).and_then(|length| file.set_len(length)).map_err(unwritable)?;
        Ok(Some(lock))
    }

    /// What the file has now. None if there is no file, or it has lost the user.
    pub fn read(&self) -> Option<Tokens> {
        let KubeconfigOrigin::File(path) = &self.origin else { return None };
        self.tokens_in(&mut parse(&fs::read(path).ok()?).ok()?)
    }

    /// Text is left to the caller, who gets it from [`Self::text_with`].
    pub fn write(&self, tokens: &Tokens) -> Result<()> {
        let failed =
            |why: String| Error::new(ErrorCode::Io, format!("cannot save new tokens in the kubeconfig: {why}"));
        let path = match &self.origin {
            KubeconfigOrigin::File(path) => path,
            KubeconfigOrigin::Pipe => return Err(failed("it is a pipe".into())),
            KubeconfigOrigin::Text(_) => return Ok(()),
        };
        let old = fs::read(path).map_err(|error| failed(error.to_string()))?;
        let new =
            self.edited(&old, tokens).ok_or_else(|| failed(format!("it no longer has the user {}", self.user)))?;
        overwrite(path, old.len(), new.into_bytes()).map_err(|error| failed(error.to_string()))
    }

    /// The kubeconfig that was given as text, with these tokens.
    pub fn text_with(&self, tokens: &Tokens) -> Option<String> {
        if let KubeconfigOrigin::Text(text) = &self.origin { self.edited(text.as_bytes(), tokens) } else { None }
    }

    /// Swaps the tokens within the text, which keeps its comments. Where that gives another result than it should, as
    /// when there was no token yet, the whole is written anew, as Helm always does.
    fn edited(&self, bytes: &[u8], new: &Tokens) -> Option<String> {
        let mut content = parse(bytes).ok()?;
        let old = self.tokens_in(&mut content)?;
        let config = self.config_in(&mut content)?;
        config[ID] = new.id.as_str().into();
        config[REFRESH] = new.refresh.as_str().into();
        let swapped = str::from_utf8(bytes).ok().filter(|_| !old.id.is_empty() && !old.refresh.is_empty());
        let swapped = swapped.map(|text| text.replace(&old.id, &new.id).replace(&old.refresh, &new.refresh));
        swapped.filter(|text| parse(text.as_bytes()).is_ok_and(|read| read == content)).or_else(|| as_yaml(&content))
    }

    fn tokens_in(&self, content: &mut Value) -> Option<Tokens> {
        HashMap::deserialize(without_nulls(self.config_in(content)?.clone())).ok().map(|config| Tokens::of(&config))
    }

    fn config_in<'c>(&self, content: &'c mut Value) -> Option<&'c mut Value> {
        let user = content.get_mut("users")?.as_array_mut()?.iter_mut().find(|user| user["name"] == self.user)?;
        user.pointer_mut("/user/auth-provider/config").filter(|config| config.is_object())
    }
}

fn as_yaml(content: &Value) -> Option<String> {
    let heap = Heap::new(Limits::default());
    let mut text = Vec::new();
    yaml::write(&heap, &mut text, charthouse_value::Value::from_json_map(&heap, content.as_object()?).ok()?).ok()?;
    Some(format!("{}\n", String::from_utf8(text).ok()?.trim_end_matches('\n')))
}

/// Writes in place, which keeps the file's links, owner, mode and lock. The file is whole after each step: it first
/// grows by blank lines, so that a full disk shows before a byte of it is changed.
fn overwrite(path: &Path, old_length: usize, mut bytes: Vec<u8>) -> io::Result<()> {
    let length = bytes.len();
    bytes.resize(length.max(old_length), b'\n');
    let mut file = File::options().write(true).open(path)?;
    grow(&mut file, bytes.len() - old_length)?;
    file.rewind()?;
    file.write_all(&bytes)?;
    file.set_len(length as u64)?;
    file.sync_data()
}

/// Adds blank lines, all or none, and gives the length that the file had.
fn grow(file: &mut File, count: usize) -> io::Result<u64> {
    let length = file.seek(io::SeekFrom::End(0))?;
    file.write_all(&b"\n".repeat(count)).or_else(|error| file.set_len(length).and(Err(error)))?;
    Ok(length)
}
