//! What an annotation of a record says of its render. Nothing in it derives from a value.

use super::Renderer;
use crate::store::{DIGEST, Record};

const CONSTANT: &str = "constant";

pub(crate) struct Fingerprint {
    /// Of the chart and the options.
    pub digest: String,
    /// What the templates saw of `.Release`.
    pub revision: u32,
    pub is_upgrade: bool,
    /// The render is known to have asked for neither entropy nor the time.
    pub is_constant: bool,
}

impl Fingerprint {
    pub fn new(digest: String, renderer: &Renderer) -> Self {
        let Renderer { request, host, .. } = renderer;
        Self { digest, revision: request.revision, is_upgrade: request.is_upgrade, is_constant: !host.has_varied() }
    }

    pub fn store_in(&self, record: &mut Record) {
        let command = if self.is_upgrade { "upgrade" } else { "install" };
        let mut text = format!("{} {command} {}", self.digest, self.revision);
        if self.is_constant {
            text = format!("{text} {CONSTANT}");
        }
        record.head.annotations.insert(DIGEST.into(), text);
    }

    pub fn of(record: &Record) -> Option<Self> {
        let mut words = record.head.annotation(DIGEST)?.split(' ');
        Some(Self {
            digest: words.next()?.to_owned(),
            is_upgrade: words.next()? == "upgrade",
            revision: words.next()?.parse().ok()?,
            is_constant: words.next() == Some(CONSTANT),
        })
    }
}
