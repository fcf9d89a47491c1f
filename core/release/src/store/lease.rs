//! Holding a release: a heartbeat in an annotation of its latest record. Helm would copy a label into later revisions.

use std::time::Duration;

use charthouse_model::{Error, ErrorCode, Result};
use serde_json::json;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout};

use super::{Head, History, Record, Store, head_of, is_lost_race};
use crate::cluster::{Fence, PatchKind, WriteOptions, retryable};

/// The lease in milliseconds and the time of the last beat, which is only for people to read.
pub(super) const HEARTBEAT: &str = "charthouse/heartbeat";
/// The operation that wrote the record last. It tells a write whose answer was lost from another's write.
pub(super) const HOLDER: &str = "charthouse/holder";

/// How long the holder of a record may stay silent. None if there is no holder.
pub(super) fn lease_of(head: &Head) -> Option<Duration> {
    head.annotation(HEARTBEAT)?.split(' ').next()?.parse().ok().map(Duration::from_millis)
}

/// One operation's hold on a release.
pub(crate) struct Lease {
    store: Store,
    holder: String,
    revision: u32,
    /// The record's resource version. Locking it keeps heartbeats and other writes apart.
    version: Mutex<String>,
    pub fence: Fence,
}

impl Lease {
    /// Writes `record`, which is new or the latest of `history`. None if the history has moved on since it was read.
    pub async fn take(store: &Store, history: &History, record: &mut Record) -> Result<Option<Self>> {
        let mut random = [0; 8];
        store.client.host().fill_random(&mut random)?;
        let (began, is_new) = (Instant::now(), record.head.resource_version.is_empty());
        let lease = Self {
            store: Store { client: store.client.urgent(), ..store.clone() },
            holder: format!("{:016x}", u64::from_le_bytes(random)),
            revision: record.version,
            version: Mutex::new(record.head.resource_version.clone()),
            fence: Fence::new(began),
        };
        match lease.save(record).await {
            Err(error) if error.code == ErrorCode::Superseded => return Ok(None),
            saved => saved?,
        }
        // One operation can create a revision while another takes the one before. Each looks for the other.
        let heads = lease.store.heads().await?;
        let before = heads.iter().rfind(|head| head.revision() < lease.revision);
        let version = |head: Option<&Head>| head.map(|head| head.resource_version.clone());
        let is_stale = is_new && version(before) != version(history.latest());
        if !is_stale && heads.last().is_some_and(|head| head.revision() == lease.revision) {
            lease.extend_from(began);
            return Ok(Some(lease));
        }
        match if is_new { store.delete(&record.head).await } else { lease.release(record).await } {
            // While this process was paused, another took the record over.
            Err(error) if !is_lost_race(&error) && error.code != ErrorCode::Superseded => Err(error),
            _ => Ok(None),
        }
    }

    fn duration(&self) -> Duration {
        self.store.client.options().lease
    }

    fn beat_text(&self) -> String {
        format!("{} {}", self.duration().as_millis(), jiff::Timestamp::now())
    }

    /// Writes stop a third of the lease before anyone may take over, which leaves time for those under way.
    fn extend_from(&self, renewal: Instant) {
        self.fence.extend(renewal + self.duration() * 2 / 3);
    }

    /// Writes the record and keeps holding it.
    pub async fn save(&self, record: &mut Record) -> Result<()> {
        record.head.annotations.insert(HEARTBEAT.into(), self.beat_text());
        self.write(record).await
    }

    /// Writes the record and lets others have their turn.
    pub async fn release(&self, record: &mut Record) -> Result<()> {
        record.head.annotations.remove(HEARTBEAT);
        self.write(record).await
    }

    /// Deletes the record.
    pub async fn delete(&self, record: &mut Record) -> Result<()> {
        self.save(record).await?;
        self.store.delete(&record.head).await
    }

    async fn write(&self, record: &mut Record) -> Result<()> {
        let mut version = self.version.lock().await;
        record.head.annotations.insert(HOLDER.into(), self.holder.clone());
        loop {
            record.head.resource_version.clone_from(&version);
            match self.store.write(record).await {
                Ok(()) => break,
                // A new record's `not_found` is about its namespace.
                Err(error) if error.code == ErrorCode::NotFound && version.is_empty() => return Err(error),
                Err(error) if is_lost_race(&error) => *version = self.own_version().await?,
                Err(error) => return Err(error),
            }
        }
        version.clone_from(&record.head.resource_version);
        Ok(())
    }

    /// The record's present version, if it is still ours.
    async fn own_version(&self) -> Result<String> {
        let head = self.store.client.get(&self.store.target(self.revision)).await?.as_ref().map(head_of);
        let own = head.filter(|head| head.annotation(HOLDER) == Some(&self.holder));
        own.map(|head| head.resource_version).ok_or_else(|| superseded("another operation took the release over"))
    }

    /// The history, if ours is still its latest revision. Helm's rollback and uninstall do not wait for their turn.
    pub async fn confirm(&self) -> Result<History> {
        let history = History(self.store.heads().await?);
        match history.latest() {
            Some(latest) if latest.annotation(HOLDER) == Some(&self.holder) => Ok(history),
            Some(latest) if latest.revision() > self.revision => {
                Err(superseded(format!("another operation took the release over with revision {}", latest.revision())))
            }
            _ => Err(superseded("another operation took the release over")),
        }
    }

    /// Beats until the lease is lost, and says how.
    pub async fn keep(&self) -> Error {
        let mut renewed = Instant::now();
        let mut failures = 0;
        loop {
            sleep(self.duration() / 8).await;
            let began = Instant::now();
            let late = |_| retryable(ErrorCode::Unreachable, "the API server did not answer a heartbeat in time");
            match timeout(self.duration(), self.beat()).await.map_err(late).flatten() {
                Ok(()) => {
                    (renewed, failures) = (began, 0);
                    self.extend_from(began);
                }
                // A process that was paused gets a second try, as its first may have timed out meanwhile.
                Err(error) if error.retryable && (failures == 0 || renewed.elapsed() < self.duration()) => {
                    failures += 1
                }
                Err(error) => return error,
            }
        }
    }

    async fn beat(&self) -> Result<()> {
        let (target, mut version) = (self.store.target(self.revision), self.version.lock().await);
        loop {
            let patch =
                json!({"metadata": {"resourceVersion": *version, "annotations": {HEARTBEAT: self.beat_text()}}});
            match self.store.client.patch(&target, PatchKind::Merge, &patch, WriteOptions::default()).await {
                Ok(object) => break *version = head_of(&object).resource_version,
                Err(error) if is_lost_race(&error) => *version = self.own_version().await?,
                Err(error) => return Err(error),
            }
        }
        drop(version);
        self.confirm().await.map(drop)
    }
}

fn superseded(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::Superseded, message)
}
