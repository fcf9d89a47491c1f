//! What a revision created, adopted and ran. It is written with the record, before or as that happens, so that it
//! outlives a kill. Helm drops it when it rewrites a record.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Journal {
    /// The revision was deployed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub succeeded: bool,
    /// An interrupted install is yet to be finished.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub owes_install: bool,
    /// A letter for each object of the manifest.
    #[serde(skip_serializing_if = "String::is_empty")]
    origins: String,
    /// The hooks that have succeeded, by their place in the record, under their stage, such as `pre-install`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub hooks: BTreeMap<String, Vec<usize>>,
    /// The stage of the hook that began last.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stage: String,
}

/// How an object came to be the release's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// A revision that succeeded had it.
    Released,
    /// A revision that has not succeeded created it.
    Created,
    /// It was there before the revision that took it, which has not succeeded.
    Adopted,
    /// A revision that has not succeeded names it, and has no journal.
    Unknown,
}

const LETTERS: [(Origin, char); 4] =
    [(Origin::Released, 'r'), (Origin::Created, 'c'), (Origin::Adopted, 'a'), (Origin::Unknown, 'u')];

impl Journal {
    /// Of a revision that was deployed.
    pub fn of_success() -> Self {
        Self { succeeded: true, ..Self::default() }
    }

    /// Of the object at a position in the manifest.
    pub fn origin(&self, position: usize) -> Option<Origin> {
        if self.succeeded {
            return Some(Origin::Released);
        }
        let letter = char::from(*self.origins.as_bytes().get(position)?);
        LETTERS.iter().find(|(_, own)| *own == letter).map(|&(origin, _)| origin)
    }

    pub fn note_hook(&mut self, stage: &str, index: usize) {
        let succeeded = self.hooks.entry(stage.to_owned()).or_default();
        if !succeeded.contains(&index) {
            succeeded.push(index);
        }
    }

    /// In the order of the manifest.
    pub fn set_origins(&mut self, origins: impl IntoIterator<Item = Origin>) {
        let letter = |origin| LETTERS.iter().find(|(own, _)| *own == origin).map(|&(_, letter)| letter);
        self.origins = origins.into_iter().filter_map(letter).collect();
    }
}
