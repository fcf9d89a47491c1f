//! Changing releases.
//!
//! An operation waits for its turn, decides what to do from the history, and takes the release by writing a record. If
//! another was quicker it starts over. It then works under a heartbeat, and records how it ended.

mod apply;
mod crds;
mod deploy;
mod diff;
mod ensure;
mod hooks;
mod install;
mod migrate;
mod plan;
pub mod preview;
mod render;
mod rollback;
mod test;
mod uninstall;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use charthouse_model::release::{
    Action, Change, Event, InstallRequest, ObjectRef, Outcome, RollbackRequest, TestRequest, UninstallRequest,
    UpgradeRequest,
};
use charthouse_model::{Error, ErrorCode, Result};
use tokio::time::Instant;

use self::diff::Preview;
pub use self::diff::{diff_revision, diff_upgrade};
use crate::cluster::{locked, retryable};
use crate::store::{History, Lease, Record, Store, internal};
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
    outcome: Arc<Mutex<Outcome>>,
    preview: Option<Preview>,
}

impl Operation {
    fn new(mut client: Client, name: &str, namespace: &Option<String>, timeout: Duration) -> Result<Self> {
        client.control.cancellation = client.control.cancellation.child_token();
        let store = Store::new(&client, name, client.namespace(namespace))?;
        let timeout = timeout.min(LONGEST_TIMEOUT);
        Ok(Self { client, store, timeout, deadline: Instant::now() + timeout, outcome: Arc::default(), preview: None })
    }

    /// Runs `work` as a task of its own, so that it can still record its end if the caller drops the future.
    async fn detach(self, work: impl Future<Output = Result<()>> + Send + 'static) -> Result<Outcome> {
        let _cancel_on_drop = self.client.control.cancellation.clone().drop_guard();
        let result = tokio::spawn(Box::pin(work)).await.map_err(internal).flatten();
        let mut outcome = std::mem::take(&mut *locked(&self.outcome));
        outcome.warnings = self.client.warnings();
        match result {
            Ok(()) => Ok(outcome),
            Err(mut error) => {
                error.outcome = Some(Box::new(outcome));
                Err(error)
            }
        }
    }

    /// The history once the release is free. A dry run takes it as it is.
    async fn turn(&self, recover: bool, is_dry_run: bool) -> Result<History> {
        if is_dry_run {
            self.client.cancellable(self.store.heads()).await.map(History)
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

    fn report(&self, record: &Record, include_record: bool) {
        let mut release = record.release(include_record);
        release.all_values = include_record.then(|| record.all_values().ok()).flatten();
        locked(&self.outcome).release = Some(release);
    }

    fn note(&self, object: &ObjectRef, action: Action) {
        self.note_change(Change::new(object.clone(), action));
    }

    /// Notes a failure, and names the object in its message.
    fn note_failure(&self, object: &ObjectRef, error: Error) -> Error {
        let mut change = Change::new(object.clone(), Action::Failed);
        change.error = Some(error.message.clone());
        self.note_change(change);
        prefixed(object, error)
    }

    fn note_change(&self, change: Change) {
        locked(&self.outcome).changes.push(change.clone());
        self.client.emit(Event::Change(change));
    }
}

fn prefixed(context: impl std::fmt::Display, mut error: Error) -> Error {
    error.message = format!("{context}: {}", error.message);
    error
}

/// One error for several, with the code of the first. It is retryable if all are.
fn all_of(results: impl IntoIterator<Item = Result<()>>) -> Result<()> {
    const MOST_NAMED: usize = 20;
    let errors: Vec<Error> = results.into_iter().filter_map(Result::err).collect();
    let Some(mut joined) = errors.first().cloned() else { return Ok(()) };
    joined.retryable = errors.iter().all(|error| error.retryable);
    joined.message = errors.iter().take(MOST_NAMED).map(|error| error.message.as_str()).collect::<Vec<_>>().join("; ");
    if errors.len() > MOST_NAMED {
        joined.message += &format!("; and {} more", errors.len() - MOST_NAMED);
    }
    Err(joined)
}

fn invalid_request(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidRequest, message)
}
