//! What every step of an operation on one release needs.

use std::time::Duration;

use charthouse_model::release::Outcome;
use charthouse_model::{DiffOptions, ErrorCode, Result};
use charthouse_net::retryable;
use tokio::time::Instant;

use super::additions::Additions;
use crate::cluster::Client;
use crate::execute::{Executor, Report};
use crate::failure::internal;
use crate::plan::Owner;
use crate::plan::deletion::Rules;
use crate::render::Renderer;
use crate::store::{History, Lease, Store};

/// Set on an operation that runs only for its diff.
#[derive(Clone, Default)]
pub(super) struct Preview {
    pub live: bool,
    pub options: DiffOptions,
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
}

impl Preview {
    /// Puts the caller's capabilities over the cluster's.
    pub fn adjust_capabilities(&self, Renderer { request, basis, .. }: &mut Renderer) {
        // helmfile passes the cluster's own version, and the upgrade will see all of it, such as a `-gke.5`.
        let is_clusters = |given: &&String| {
            let found = request.kube_version.as_deref().unwrap_or_default().trim_start_matches('v');
            let rest = found.strip_prefix(given.trim_start_matches('v'));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '+']))
        };
        if let Some(given) = self.kube_version.as_ref().filter(|given| !given.is_empty() && !is_clusters(given)) {
            let mut numbers = given.trim_start_matches('v').split(|letter: char| !letter.is_ascii_digit());
            basis.discovered = Some(std::array::from_fn(|_| numbers.next().unwrap_or_default().to_owned()));
            request.kube_version = Some(given.clone());
        }
        request.api_versions.extend_from_slice(&self.api_versions);
    }
}

/// Longer timeouts are cut to this, which no clock overflows on.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(Clone)]
pub(super) struct Operation {
    pub client: Client,
    pub store: Store,
    pub timeout: Duration,
    /// When to give up waiting for the turn.
    deadline: Instant,
    pub report: Report,
    pub preview: Option<Preview>,
}

impl Operation {
    pub fn new(mut client: Client, name: &str, namespace: &Option<String>, timeout: Duration) -> Result<Self> {
        client.control.cancellation = client.control.cancellation.child_token();
        let timeout = timeout.min(LONGEST_TIMEOUT);
        let client = client.patient(timeout);
        let store = Store::new(&client, name, client.namespace(namespace))?;
        let report = Report::new(&client);
        Ok(Self { client, store, timeout, deadline: Instant::now() + timeout, report, preview: None })
    }

    pub fn executor(&self) -> Executor {
        Executor { client: self.client.clone(), report: self.report.clone(), timeout: self.timeout }
    }

    pub fn owner(&self) -> Owner {
        Owner { name: self.store.name.clone(), namespace: self.store.namespace.clone() }
    }

    pub fn rules(&self, force_delete: bool) -> Rules {
        Rules { home: self.store.home.clone(), ..Rules::new(self.owner(), force_delete) }
    }

    /// Runs `work` as a task of its own, so that it can still record its end if the caller drops the future.
    pub async fn detach(self, work: impl Future<Output = Result<()>> + Send + 'static) -> Result<Outcome> {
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
    pub async fn turn(&self, recover: bool, is_dry_run: bool) -> Result<History> {
        if is_dry_run {
            self.client.cancellable(self.store.heads()).await.map(|heads| History(heads).after_takeover(recover))
        } else {
            self.client.cancellable(self.store.turn(recover, self.deadline)).await
        }
    }

    /// As [`Self::turn`], for an operation that may be the undoing of a failed one.
    pub async fn turn_to_undo(&self, undoing: Option<&Additions>, recover: bool, is_dry_run: bool) -> Result<History> {
        let history = self.turn(recover, is_dry_run).await?;
        undoing.map_or(Ok(()), |additions| additions.check_is_latest(&history))?;
        Ok(history)
    }

    /// To be called when another operation was quicker, before starting over.
    pub fn may_start_over(&self) -> Result<()> {
        if Instant::now() < self.deadline {
            return Ok(());
        }
        Err(retryable(ErrorCode::ReleaseBusy, "another operation (install/upgrade/rollback) is in progress"))
    }

    /// The same operation, whose writes wait while the lease is in doubt.
    pub fn fenced_by(&self, lease: &Lease) -> Self {
        Self { client: self.client.fenced(lease.fence.clone()), ..self.clone() }
    }

    /// The same operation, for cleaning up after it failed or was cancelled.
    pub fn for_cleanup(&self) -> Self {
        let mut fresh = Self { deadline: Instant::now() + self.timeout, ..self.clone() };
        if fresh.client.control.is_cancelled() {
            fresh.client = fresh.client.impatient();
            fresh.client.control.cancellation = Default::default();
        }
        fresh
    }

    /// Runs `work` until it ends, the caller cancels or the lease is lost.
    pub async fn holding<T>(&self, lease: &Lease, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            lost = lease.keep() => Err(lost),
            result = self.client.cancellable(Box::pin(work)) => result,
        }
    }
}
