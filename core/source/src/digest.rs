//! SHA-256 digests, and the cache that is kept by them. Its layout is Helm's, so each finds what the other fetched.

use std::fmt;

use bytes::Bytes;
use charthouse_model::{Error, ErrorCode, Result};

use crate::Client;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Digest(String);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(hex(ring::digest::digest(&ring::digest::SHA256, bytes).as_ref()))
    }

    /// With or without `sha256:`.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix("sha256:").unwrap_or(text);
        let is_sound = digits.len() == 64 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_sound.then(|| Self(digits.to_ascii_lowercase()))
    }

    pub fn digits(&self) -> &str {
        &self.0
    }

    /// `promiser` is what gave this digest for the download from `place`.
    pub fn check(&self, bytes: &[u8], place: impl fmt::Display, promiser: &str) -> Result<()> {
        let actual = Self::of(bytes);
        if actual == *self {
            return Ok(());
        }
        let message = format!("{place} has the digest {actual}, but {promiser} says {self}");
        Err(Error::new(ErrorCode::DigestMismatch, message))
    }

    pub fn cache_name(&self, extension: &str) -> String {
        format!("{}/{}.{extension}", &self.0[..2], self.0)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sha256:{}", self.0)
    }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Client {
    /// A damaged entry counts as none, and the next download replaces it.
    pub(crate) fn cached(&self, digest: &Digest, extension: &str) -> Option<Bytes> {
        self.store.contents.get(&digest.cache_name(extension)).filter(|bytes| Digest::of(bytes) == *digest)
    }

    /// A cache that cannot be written is no reason to fail.
    pub(crate) fn keep(&self, key: &Digest, extension: &str, bytes: &Bytes) {
        if let Err(error) = self.store.contents.put(&key.cache_name(extension), bytes) {
            self.warn("cache_not_written", error.message);
        }
    }
}
