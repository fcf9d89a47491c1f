//! The cache that is kept by digests. Its layout is Helm's, so each finds what the other fetched.

use std::sync::Arc;

use bytes::Bytes;

use crate::digest::Digest;
use crate::reporter::Reporter;
use crate::storage::Cache;

#[derive(Clone)]
pub struct Contents {
    pub cache: Arc<Cache>,
    pub reporter: Reporter,
}

impl Contents {
    /// A damaged entry counts as none, and the next download replaces it.
    pub fn get(&self, digest: &Digest, extension: &str) -> Option<Bytes> {
        self.get_unchecked(digest, extension).filter(|bytes| Digest::of(bytes) == *digest)
    }

    /// What is filed under the digest of something else.
    pub fn get_unchecked(&self, key: &Digest, extension: &str) -> Option<Bytes> {
        self.cache.get(&file_name(key, extension))
    }

    /// A cache that cannot be written is no reason to fail.
    pub fn keep(&self, key: &Digest, extension: &str, bytes: &Bytes) {
        if let Err(error) = self.cache.put(&file_name(key, extension), bytes) {
            self.reporter.warn("cache_not_written", error.message);
        }
    }
}

fn file_name(key: &Digest, extension: &str) -> String {
    format!("{}/{}.{extension}", &key.digits()[..2], key.digits())
}
