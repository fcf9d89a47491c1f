//! Changing releases.
//!
//! An operation waits for its turn, decides what to do from the history, and takes the release by writing a record. If
//! another was quicker it starts over. It then works under a heartbeat, and records how it ended.

mod deploy;
mod diff;
mod draft;
mod ensure;
mod install;
mod prepare;
pub mod preview;
mod resume;
mod rollback;
mod sameness;
mod test;
mod trial;
mod undo;
mod uninstall;
mod values_report;

use std::time::Duration;

use charthouse_model::release::{
    InstallRequest, Outcome, RollbackRequest, TestRequest, UninstallRequest, UpgradeRequest,
};
use charthouse_model::{ErrorCode, Result};
use tokio::time::Instant;

use self::diff::Preview;
pub use self::diff::{diff_revision, diff_upgrade};
use crate::cluster::retryable;
use crate::execute::{Executor, Report};
use crate::plan::Owner;
use crate::plan::deletion::Rules;
use crate::store::{History, Lease, Store, internal};
use crate::{Client, SharedChart};

/// Longer timeouts are cut to this, which no clock overflows on.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

pub async fn install(client: Client, chart: SharedChart, request: InstallRequest) -> Result<Outcome> {
    let operation = Operation::new(client, &request.name, &request.namespace, request.timeout)?;
    operation.clone().detach(async move { operation.install(chart, request).await }).await
}

pub async fn upgrade(client: Client, chart: SharedChart, request: UpgradeRequest) -> Result<Outcome> {
    let operation = Operation::new(client, &request.name, &request.namespace, request.timeout)?;
    operation.clone().detach(async move { operation.upgrade(chart, request).await }).await
}

pub async fn rollback(client: Client, request: RollbackRequest) -> Result<Outcome> {
    let operation = Operation::new(client, &request.name, &request.namespace, request.timeout)?;
    operation.clone().detach(async move { operation.rollback(&request, None).await }).await
}

pub async fn uninstall(client: Client, request: UninstallRequest) -> Result<Outcome> {
    let operation = Operation::new(client, &request.name, &request.namespace, request.timeout)?;
    operation.clone().detach(async move { operation.uninstall(&request, None).await }).await
}

pub async fn test(client: Client, request: TestRequest) -> Result<Outcome> {
    let operation = Operation::new(client, &request.name, &request.namespace, request.timeout)?;
    operation.clone().detach(async move { operation.test(&request).await }).await
}

/// What every step of an operation on one release needs.
#[derive(Clone)]
struct Operation {
    client: Client,
    store: Store,
    timeout: Duration,
    /// When to give up waiting for the turn.
    deadline: Instant,
    report: Report,
    preview: Option<Preview>,
}

impl Operation {
    fn new(mut client: Client, name: &str, namespace: &Option<String>, timeout: Duration) -> Result<Self> {
        client.control.cancellation = client.control.cancellation.child_token();
        let timeout = timeout.min(LONGEST_TIMEOUT);
        let client = client.patient(timeout);
        let store = Store::new(&client, name, client.namespace(namespace))?;
        let report = Report::new(&client);
        Ok(Self { client, store, timeout, deadline: Instant::now() + timeout, report, preview: None })
    }

    fn executor(&self) -> Executor {
        Executor { client: self.client.clone(), report: self.report.clone(), timeout: self.timeout }
    }

    fn owner(&self) -> Owner {
        Owner { name: self.store.name.clone(), namespace: self.store.namespace.clone() }
    }

    fn rules(&self, force_delete: bool) -> Rules {
        Rules { home: self.store.home.clone(), ..Rules::new(self.owner(), force_delete) }
    }

    /// Runs `work` as a task of its own, so that it can still record its end if the caller drops the future.
    async fn detach(self, work: impl Future<Output = Result<()>> + Send + 'static) -> Result<Outcome> {
        let _cancel_on_drop = self.client.control.cancellation.clone().drop_guard();
        let result = tokio::spawn(Box::pin(work)).await.map_err(internal).flatten();
        let mut outcome = std::mem::take(&mut *self.report.outcome());
        outcome.warnings = self.client.warnings();
        match result {
            Ok(()) => Ok(outcome),
            Err(mut error) => {
                error.outcome = Some(Box::new(self.without_secrets(outcome)));
                Err(error)
            }
        }
    }

    /// Errors end up in logs, so the outcome in one has no text of the release's that may hold a secret.
    fn without_secrets(&self, mut outcome: Outcome) -> Outcome {
        outcome.diff.take_if(|diff| self.client.reveals_secret(&diff.unified));
        if let Some(release) = &mut outcome.release {
            release.values.clear();
            release.manifest.clear();
            release.notes.clear();
            release.hooks.iter_mut().for_each(|hook| hook.manifest.clear());
            release.all_values = None;
            release.record = None;
        }
        outcome
    }

    /// The history once the release is free. A dry run does not wait, and takes whoever holds it for dead.
    async fn turn(&self, recover: bool, is_dry_run: bool) -> Result<History> {
        if is_dry_run {
            self.client.cancellable(self.store.heads()).await.map(|heads| History(heads).after_takeover(recover))
        } else {
            self.client.cancellable(self.store.turn(recover, self.deadline)).await
        }
    }

    /// To be called when another operation was quicker, before starting over.
    fn may_start_over(&self) -> Result<()> {
        if Instant::now() < self.deadline {
            return Ok(());
        }
        Err(retryable(ErrorCode::ReleaseBusy, "another operation (install/upgrade/rollback) is in progress"))
    }

    /// The same operation, whose writes wait while the lease is in doubt.
    fn under(&self, lease: &Lease) -> Self {
        Self { client: self.client.fenced(lease.fence.clone()), ..self.clone() }
    }

    /// The same operation, for cleaning up after it failed or was cancelled.
    fn afresh(&self) -> Self {
        let mut fresh = Self { deadline: Instant::now() + self.timeout, ..self.clone() };
        if fresh.client.control.is_cancelled() {
            fresh.client = fresh.client.impatient();
            fresh.client.control.cancellation = Default::default();
        }
        fresh
    }

    /// Runs `work` until it ends, the caller cancels or the lease is lost.
    async fn holding<T>(&self, lease: &Lease, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            lost = lease.keep() => Err(lost),
            result = self.client.cancellable(Box::pin(work)) => result,
        }
    }
}
