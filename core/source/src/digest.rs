//! SHA-256 digests.

use std::fmt;

use charthouse_model::{Error, ErrorCode, Result};
use charthouse_value::format::hex;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Digest(String);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(hex(&<sha2::Sha256 as sha2::Digest>::digest(bytes)))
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
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sha256:{}", self.0)
    }
}
