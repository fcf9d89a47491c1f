//! The metadata of the object that holds a record, with what Charthouse adds to it.

use std::collections::BTreeMap;
use std::time::Duration;

use charthouse_model::release::Status;
use serde::Deserialize;
use serde_json::Value;

use super::Journal;

pub(crate) type Labels = BTreeMap<String, String>;

/// The labels that Helm keeps for itself.
pub(crate) const SYSTEM_LABELS: [&str; 6] = ["name", "owner", "status", "version", "createdAt", "modifiedAt"];

// These are annotations, as Helm would copy a label into later revisions.

/// The milliseconds within which the record will change, and the time of its last beat, which is for people to read.
/// A third word, if there is one, is the milliseconds within which the record or its pulse will.
pub(super) const HEARTBEAT: &str = "charthouse/heartbeat";
/// The operation that wrote the record last. It tells a write whose answer was lost from another's write.
pub(super) const HOLDER: &str = "charthouse/holder";
/// On a revision that was cut short through no fault of its own: the status that it had.
const INTERRUPTED: &str = "charthouse/interrupted";
const JOURNAL: &str = "charthouse/journal";
/// The release's namespace, on a record that is kept in another.
pub(super) const NAMESPACE: &str = "charthouse/namespace";
/// The digest of the chart and the options, then what the templates saw of `.Release`.
pub(crate) const DIGEST: &str = "charthouse/digest";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Head {
    pub namespace: String,
    pub labels: Labels,
    pub annotations: Labels,
    pub resource_version: String,
    pub uid: String,
    pub creation_timestamp: Option<String>,
}

/// What the holder of a record has promised.
pub(super) struct Promise {
    /// How long it may stay silent.
    pub lease: Duration,
    pub has_pulse: bool,
}

impl Head {
    pub fn of(object: &Value) -> Self {
        Self::deserialize(&object["metadata"]).unwrap_or_default()
    }

    pub fn label(&self, name: &str) -> &str {
        self.labels.get(name).map_or("", String::as_str)
    }

    pub fn annotation(&self, name: &str) -> Option<&str> {
        self.annotations.get(name).map(String::as_str)
    }

    pub fn revision(&self) -> u32 {
        self.label("version").parse().unwrap_or(0)
    }

    pub fn status(&self) -> Status {
        status_of(self.label("status"))
    }

    pub fn user_labels(&self) -> Labels {
        let mut labels = self.labels.clone();
        labels.retain(|name, _| !SYSTEM_LABELS.contains(&name.as_str()));
        labels
    }

    /// Of the chart and the options.
    pub fn digest(&self) -> Option<&str> {
        self.annotation(DIGEST)?.split(' ').next()
    }

    pub fn journal(&self) -> Option<Journal> {
        serde_json::from_str(self.annotation(JOURNAL)?).ok()
    }

    pub fn edit_journal(&mut self, edit: impl FnOnce(&mut Journal)) {
        let mut journal = self.journal().unwrap_or_default();
        edit(&mut journal);
        self.annotations.insert(JOURNAL.into(), serde_json::to_string(&journal).unwrap_or_default());
    }

    /// The status in which the revision was cut short.
    pub fn interrupted(&self) -> Option<Status> {
        self.annotation(INTERRUPTED).map(status_of)
    }

    pub fn set_interrupted(&mut self, status: Option<Status>) {
        match status {
            Some(status) => self.annotations.insert(INTERRUPTED.into(), status.to_string()),
            None => self.annotations.remove(INTERRUPTED),
        };
    }

    /// Whether another operation had to end it. Helm would have left it as it was, and refused to upgrade.
    pub fn is_abandoned(&self) -> bool {
        self.interrupted().is_some() && self.annotation(HOLDER).is_none()
    }

    pub(super) fn is_pending(&self) -> bool {
        matches!(self.status(), Status::PendingInstall | Status::PendingUpgrade | Status::PendingRollback)
    }

    /// Takes it from its holder. A revision that was under way has then failed, and with `recover` any uninstall.
    pub(super) fn abandon(&mut self, recover: bool) {
        let was = self.status();
        let is_cut_off_uninstall =
            was == Status::Uninstalling && (recover || self.promise().is_some() || self.interrupted().is_some());
        let was_under_way = self.is_pending() || is_cut_off_uninstall;
        if was_under_way {
            self.set_interrupted(Some(was));
            self.labels.insert("status".into(), Status::Failed.to_string());
        }
        if self.annotations.remove(HEARTBEAT).is_some() || was_under_way {
            self.annotations.remove(HOLDER);
        }
    }

    /// None if nobody holds the record.
    pub(super) fn promise(&self) -> Option<Promise> {
        let words: Vec<&str> = self.annotation(HEARTBEAT)?.split(' ').collect();
        let lease = Duration::from_millis(words.get(2).or(words.first())?.parse().ok()?);
        Some(Promise { lease, has_pulse: words.len() > 2 })
    }
}

fn status_of(word: &str) -> Status {
    serde_json::from_value(word.into()).unwrap_or_default()
}
