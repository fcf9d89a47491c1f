//! Waiting for the turn at a release, and taking it from an operation that died.

use std::time::Duration;

use charthouse_model::release::{Phase, Status};
use charthouse_model::{Diagnostic, ErrorCode, Result};
use tokio::time::Instant;

use super::lease::{HEARTBEAT, HOLDER, lease_of};
use super::{Head, Store, is_lost_race};
use crate::cluster::retryable;

/// Marks a failed revision that was cut short through no fault of its own. The value is the status that it had.
pub(crate) const INTERRUPTED: &str = "charthouse/interrupted";
const POLL: Duration = Duration::from_millis(200);

/// The metadata of a release's revisions, oldest first.
#[derive(Default)]
pub(crate) struct History(pub Vec<Head>);

impl History {
    pub fn latest(&self) -> Option<&Head> {
        self.0.last()
    }

    pub fn next_revision(&self) -> u32 {
        self.latest().map_or(1, |head| head.revision().saturating_add(1))
    }

    pub fn last_deployed(&self) -> Option<&Head> {
        self.0.iter().rfind(|head| head.status() == Status::Deployed)
    }

    /// The revisions whose objects may be in the cluster: the last that succeeded, and all since.
    pub fn live(&self) -> &[Head] {
        let since_uninstall = self.0.rsplit(|head| head.status() == Status::Uninstalled).next().unwrap_or_default();
        let last = |status| since_uninstall.iter().rposition(|head| head.status() == status);
        &since_uninstall[last(Status::Deployed).or_else(|| last(Status::Superseded)).unwrap_or(0)..]
    }

    /// Whether an install or an uninstall was cut short, so that an install may start over.
    pub fn is_half_installed(&self) -> bool {
        let interrupted = self.latest().and_then(|head| head.annotation(INTERRUPTED));
        interrupted.is_some_and(|was| was == Status::PendingInstall.as_str() || was == Status::Uninstalling.as_str())
    }
}

fn is_pending(status: Status) -> bool {
    matches!(status, Status::PendingInstall | Status::PendingUpgrade | Status::PendingRollback)
}

impl Store {
    /// The history, once no operation holds the release.
    ///
    /// A holder is dead when its record has not changed for its lease, by our own clock. Helm has no heartbeat, so its
    /// pending record is taken only with `recover`.
    pub async fn turn(&self, recover: bool, deadline: Instant) -> Result<History> {
        let (mut watched, mut since, mut queue, mut is_alive) = (String::new(), Instant::now(), None, false);
        loop {
            let asked_at = Instant::now();
            let history = History(self.heads().await?);
            let Some(latest) = history.latest() else { return Ok(history) };
            let (lease, status) = (lease_of(latest), latest.status());
            if lease.is_none() && !is_pending(status) && !(recover && status == Status::Uninstalling) {
                return Ok(history);
            }
            if watched != latest.resource_version {
                is_alive = !watched.is_empty();
                (watched, since) = (latest.resource_version.clone(), Instant::now());
            }
            let silence = asked_at.saturating_duration_since(since);
            if lease.map_or(recover, |lease| silence >= lease) {
                self.take_over(latest).await?;
                continue;
            }
            // A timeout that is shorter than the lease must not keep a dead holder in place for ever.
            let is_late = Instant::now() >= deadline && (is_alive || lease.is_none());
            if is_late || (lease.is_none() && silence >= self.client.options().lease) {
                let advice =
                    if lease.is_none() { "; Helm began it, so if Helm no longer runs, use --recover" } else { "" };
                let revision = latest.revision();
                let message = format!(
                    "another operation (install/upgrade/rollback) is in progress: revision {revision} is {status}{advice}"
                );
                return Err(retryable(ErrorCode::ReleaseBusy, message));
            }
            queue.get_or_insert_with(|| self.client.phase(Phase::Queue));
            tokio::time::sleep(POLL).await;
        }
    }

    /// Frees the record and says what became of it, unless it has changed since `head` was read.
    async fn take_over(&self, head: &Head) -> Result<()> {
        let found = self.find(head.revision()).await?;
        let Some(mut record) = found.filter(|found| found.head.resource_version == head.resource_version) else {
            return Ok(());
        };
        record.head.annotations.retain(|name, _| name != HEARTBEAT && name != HOLDER);
        let was = head.status();
        if is_pending(was) || was == Status::Uninstalling {
            record.head.annotations.insert(INTERRUPTED.into(), was.to_string());
            record.set_status(Status::Failed, format!("Interrupted while {was}"));
        }
        match self.write(&mut record).await {
            Ok(()) => {
                let message = format!("took over from an operation that left revision {} {was}", record.version);
                self.client.warn(Diagnostic::warning("taken_over", message));
                Ok(())
            }
            Err(error) if is_lost_race(&error) => Ok(()),
            Err(error) => Err(error),
        }
    }
}
