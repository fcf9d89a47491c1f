//! Waiting for the turn at a release, and taking it from an operation that died.

use std::time::Duration;

use charthouse_model::release::{Phase, Status};
use charthouse_model::{Diagnostic, Error, ErrorCode, Result};
use charthouse_net::retryable;
use tokio::time::Instant;

use super::{Head, History, Store, is_lost_race};

const POLL: Duration = Duration::from_millis(200);

/// How long the holder of a release has shown no sign of life, by our own clock.
#[derive(Default)]
struct Silence {
    /// The resource versions of the record and its pulse, and the time up to which they are known to have stood.
    last_look: Option<([String; 2], Instant)>,
    length: Duration,
    has_seen_life: bool,
}

impl Silence {
    /// A long gap between two looks does not count: the server may have been down, for the holder too.
    fn note(&mut self, versions: [String; 2], asked_at: Instant, lease: Duration) {
        let time = match self.last_look.take() {
            Some((before, time)) if before == versions => {
                self.length += asked_at.saturating_duration_since(time).min((lease / 8).max(POLL * 2));
                asked_at
            }
            before => {
                self.length = Duration::ZERO;
                self.has_seen_life = before.is_some();
                Instant::now()
            }
        };
        self.last_look = Some((versions, time));
    }
}

impl Store {
    /// The history, once no operation holds the release.
    ///
    /// A holder is dead when it has been silent for its lease. Helm has no heartbeat, so its pending record is taken
    /// only with `recover`.
    pub async fn turn(&self, recover: bool, deadline: Instant) -> Result<History> {
        let mut silence = Silence::default();
        let mut queue = None;
        loop {
            let asked_at = Instant::now();
            let history = History(self.heads().await?);
            let Some(latest) = history.latest() else { return Ok(history) };
            let promise = latest.promise();
            let is_ended_uninstall = latest.status() == Status::Uninstalling && promise.is_none();
            if is_ended_uninstall && (recover || latest.interrupted().is_some()) {
                self.take_over(latest).await?;
                continue;
            }
            if promise.is_none() && !latest.is_pending() {
                return Ok(history);
            }
            let has_pulse = promise.as_ref().is_some_and(|promise| promise.has_pulse);
            let lease = promise.as_ref().map_or(self.client.options().lease, |promise| promise.lease);
            let pulse = if has_pulse { self.read_pulse().await? } else { String::new() };
            silence.note([latest.resource_version.clone(), pulse], asked_at, lease);
            let is_silent = silence.length >= lease;
            let is_late = Instant::now() >= deadline;
            match promise {
                Some(_) if is_silent => self.take_over(latest).await?,
                None if recover => self.take_over(latest).await?,
                // A timeout that is shorter than the lease must not keep a dead holder in place for ever.
                Some(_) if is_late && silence.has_seen_life => return Err(busy(latest, "")),
                None if is_late || is_silent => {
                    return Err(busy(latest, "; Helm began it, so if Helm no longer runs, use --recover"));
                }
                _ => {
                    queue.get_or_insert_with(|| self.client.phase(Phase::Queue));
                    tokio::time::sleep(POLL).await;
                }
            }
        }
    }

    /// Frees the record and says what became of it, unless it has changed since `head` was read.
    async fn take_over(&self, head: &Head) -> Result<()> {
        let found = self.find(head.revision()).await?;
        let Some(mut record) = found.filter(|found| found.head.resource_version == head.resource_version) else {
            return Ok(());
        };
        let was = head.status();
        record.head.abandon(true);
        if record.head.status() != was {
            record.set_status(Status::Failed, format!("Interrupted while {was}"));
        }
        match self.write(&mut record).await {
            Err(error) if is_lost_race(&error) => return Ok(()),
            written => written?,
        }
        if head.promise().is_some_and(|promise| promise.has_pulse) {
            self.delete_pulse().await;
        }
        let message = format!("took over from an operation that left revision {} {was}", record.version);
        self.client.warn(Diagnostic::warning("taken_over", message));
        Ok(())
    }
}

fn busy(latest: &Head, advice: &str) -> Error {
    let revision = latest.revision();
    let status = latest.status();
    let message =
        format!("another operation (install/upgrade/rollback) is in progress: revision {revision} is {status}{advice}");
    retryable(ErrorCode::ReleaseBusy, message)
}
