//! Holding a release, by a heartbeat on its latest record. It needs only the verbs that Helm does.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use charthouse_model::{Error, ErrorCode, Result};
use charthouse_net::retryable;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout};

use super::head::{HEARTBEAT, HOLDER};
use super::{Head, History, Record, Store, is_lost_race};
use crate::cluster::{Fence, WriteOptions};

/// The heartbeats of a record with more JSON than this go to a small object beside it, the pulse. To write a smaller
/// record costs little more than to write a pulse.
const LARGEST_WITHOUT_PULSE: usize = 8 << 10;
/// How often a record with a pulse is written all the same, for whoever watches the record alone.
const RECORD_INTERVAL: Duration = Duration::from_secs(600);

/// One operation's hold on a release.
pub(crate) struct Lease {
    store: Store,
    holder: String,
    revision: u32,
    is_large: bool,
    has_pulsed: AtomicBool,
    /// Locking it keeps heartbeats and other writes apart.
    last_write: Mutex<LastWrite>,
    pub fence: Fence,
}

struct LastWrite {
    head: Head,
    time: Instant,
}

impl Lease {
    /// Writes `record`, which is new or the latest of `history`. None if the history has moved on since it was read.
    pub async fn take(store: &Store, history: &History, record: &mut Record) -> Result<Option<Self>> {
        let mut random = [0; 8];
        store.client.host().fill_random(&mut random)?;
        let is_large = record.to_json()?.len() > LARGEST_WITHOUT_PULSE;
        let began = Instant::now();
        let is_new = record.head.resource_version.is_empty();
        let lease = Self {
            store: Store { client: store.client.urgent(), ..store.clone() },
            holder: format!("{:016x}", u64::from_le_bytes(random)),
            revision: record.version,
            is_large,
            has_pulsed: false.into(),
            last_write: Mutex::new(LastWrite { head: record.head.clone(), time: began }),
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
        let lease = self.duration().as_millis();
        let now = jiff::Timestamp::now();
        if self.is_large {
            format!("{} {now} {lease}", lease + RECORD_INTERVAL.as_millis())
        } else {
            format!("{lease} {now}")
        }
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
        self.write(record).await?;
        self.stop_pulse().await;
        Ok(())
    }

    /// Deletes the record.
    pub async fn delete(&self, record: &mut Record) -> Result<()> {
        self.save(record).await?;
        self.store.delete(&record.head).await?;
        self.stop_pulse().await;
        Ok(())
    }

    async fn stop_pulse(&self) {
        if self.has_pulsed.load(Ordering::Relaxed) {
            self.store.delete_pulse().await;
        }
    }

    async fn write(&self, record: &mut Record) -> Result<()> {
        let mut last = self.last_write.lock().await;
        let time = Instant::now();
        record.head.annotations.insert(HOLDER.into(), self.holder.clone());
        record.head.resource_version.clone_from(&last.head.resource_version);
        while let Err(error) = self.store.write(record).await {
            // A new record's `not_found` is about its namespace.
            if !is_lost_race(&error) || (error.code == ErrorCode::NotFound && record.head.resource_version.is_empty()) {
                return Err(error);
            }
            record.head.resource_version = Head::of(&self.own_object(&self.store).await?).resource_version;
        }
        *last = LastWrite { head: record.head.clone(), time };
        Ok(())
    }

    /// The object that holds the record, if that is still ours.
    async fn own_object(&self, store: &Store) -> Result<serde_json::Value> {
        let object = store.client.get(&store.target(self.revision)).await?;
        let own = object.filter(|object| Head::of(object).annotation(HOLDER) == Some(&self.holder));
        own.ok_or_else(|| superseded("another operation took the release over"))
    }

    /// The history, if ours is still its latest revision. Helm's rollback and uninstall do not wait for their turn.
    pub async fn confirm(&self) -> Result<History> {
        self.confirm_in(&self.store).await
    }

    async fn confirm_in(&self, store: &Store) -> Result<History> {
        let history = History(store.heads().await?);
        match history.latest() {
            Some(latest) if latest.annotation(HOLDER) == Some(&self.holder) => Ok(history),
            Some(latest) if latest.revision() > self.revision => {
                Err(superseded(format!("another operation took the release over with revision {}", latest.revision())))
            }
            _ => Err(superseded("another operation took the release over")),
        }
    }

    /// Beats until the lease is lost, and says how. It goes on through an outage, while the fence holds writes back.
    pub async fn keep(&self) -> Error {
        let store = Store { client: self.store.client.impatient(), ..self.store.clone() };
        let patience = self.store.client.patience().max(self.duration());
        let mut failing_since: Option<Instant> = None;
        loop {
            sleep(self.duration() / 8).await;
            let began = Instant::now();
            let late = |_| retryable(ErrorCode::Unreachable, "the API server did not answer a heartbeat in time");
            match timeout(self.duration(), self.beat(&store)).await.map_err(late).flatten() {
                Ok(()) => {
                    failing_since = None;
                    self.extend_from(began);
                }
                // Counted from the failure, so that a process that was paused gets a second try.
                Err(error)
                    if error.retryable && failing_since.get_or_insert_with(Instant::now).elapsed() < patience => {}
                Err(error) => return error,
            }
        }
    }

    async fn beat(&self, store: &Store) -> Result<()> {
        let mut last = self.last_write.lock().await;
        if !self.beat_on_pulse(store, &last).await? {
            *last = self.beat_on_record(store).await?;
        }
        drop(last);
        self.confirm_in(store).await.map(drop)
    }

    /// False if that is not enough. Once the fence has closed another may be taking over, and only a write of the
    /// record itself settles who has it.
    async fn beat_on_pulse(&self, store: &Store, last: &LastWrite) -> Result<bool> {
        if !self.is_large || last.time.elapsed() >= RECORD_INTERVAL || !self.fence.is_open() {
            return Ok(false);
        }
        self.has_pulsed.store(true, Ordering::Relaxed);
        match store.write_pulse(&last.head, self.beat_text()).await {
            Ok(()) => Ok(self.fence.is_open()),
            Err(error) if error.retryable => Err(error),
            // A quota or a policy may allow the record and nothing beside it.
            Err(_) => Ok(false),
        }
    }

    async fn beat_on_record(&self, store: &Store) -> Result<LastWrite> {
        loop {
            let time = Instant::now();
            let mut object = self.own_object(store).await?;
            object["metadata"]["annotations"][HEARTBEAT] = self.beat_text().into();
            match store.client.replace(&store.target(self.revision), &object, WriteOptions::default()).await {
                Err(error) if is_lost_race(&error) => {}
                written => return Ok(LastWrite { head: Head::of(&written?), time }),
            }
        }
    }
}

fn superseded(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::Superseded, message)
}
