//! Bringing a new revision into the cluster: what install, upgrade and rollback share.

use std::collections::HashSet;

use charthouse_model::release::{Action, Cascade, Phase, ServerSide, Status, WaitStrategy};
use charthouse_model::{Error, ErrorCode, Result};

use super::apply::Method;
use super::hooks::Round;
use super::plan::Plan;
use super::{Operation, all_of, invalid_request};
use crate::cluster::{Target, is_outage, locked};
use crate::store::{History, INTERRUPTED, Lease, Record};
use crate::wait;

const LONGEST_DESCRIPTION: usize = 2000;

/// A revision that is ready to be written.
pub(super) struct Deployment {
    /// Pending.
    pub record: Record,
    pub plan: Plan,
    /// The records of the revisions whose objects may be in the cluster.
    pub earlier: Vec<Record>,
    pub method: Method,
    pub wait: WaitStrategy,
    pub wait_for_jobs: bool,
    pub no_hooks: bool,
    pub cleanup_on_fail: bool,
    pub history_max: u32,
    pub include_record: bool,
    /// The description if all goes well.
    pub success: String,
}

impl Method {
    /// `inherited` is what `auto` means.
    pub fn choose(choice: ServerSide, inherited: bool, force_conflicts: bool, force_replace: bool) -> Result<Self> {
        let server_side = choice == ServerSide::True || (choice == ServerSide::Auto && inherited);
        if force_replace && (server_side || force_conflicts) {
            return Err(invalid_request(
                "cannot use server-side apply and force replace together; add --server-side=false",
            ));
        }
        Ok(Self { server_side, force_conflicts, force_replace, strict: true, repairs: false })
    }
}

impl Operation {
    /// Takes the release and deploys. The outer result is None if another operation was quicker, and an error if
    /// nothing was written; the inner one is how the revision ended.
    pub(super) async fn deploy(&self, history: &History, mut deployment: Deployment) -> Result<Option<Result<()>>> {
        let Some(lease) = Lease::take(&self.store, history, &mut deployment.record).await? else { return Ok(None) };
        let fenced = self.under(&lease);
        let mut result = fenced.holding(&lease, fenced.roll_out(&lease, &mut deployment)).await;
        let is_ours = !result.as_ref().is_err_and(|error| error.code == ErrorCode::Superseded);
        if result.is_err() && is_ours && deployment.cleanup_on_fail {
            let cleaner = fenced.afresh();
            self.warn_of(cleaner.holding(&lease, cleaner.delete_created(&deployment.plan)).await);
        }
        let Deployment { mut record, plan, success, history_max, include_record, .. } = deployment;
        let pending = record.info.status;
        if result.is_ok() {
            result = self.supersede(&lease, pending).await;
        }
        match &result {
            Ok(()) => record.set_status(Status::Deployed, success),
            Err(error) => fail(&mut record, pending, error),
        }
        if is_ours {
            // After a failure, only their records name the objects that are yet to be deleted.
            let undeleted = plan.dropped.iter().filter(|_| result.is_err());
            let spared = undeleted.map(|earlier| earlier.revision).collect();
            let cleaner = self.afresh();
            self.warn_of(cleaner.holding(&lease, cleaner.trim_history(history, history_max, spared)).await);
        }
        let recorded = lease.release(&mut record).await;
        if let Err(error) = &recorded
            && error.code != ErrorCode::Superseded
        {
            record.set_status(pending, "The operation could not record its end");
        }
        self.report(&record, include_record);
        Ok(Some(result.and(recorded)))
    }

    async fn roll_out(&self, lease: &Lease, deployment: &mut Deployment) -> Result<()> {
        let Deployment { record, plan, earlier, method, wait, wait_for_jobs, no_hooks, .. } = deployment;
        let (before, after) = match record.info.status {
            Status::PendingInstall => ("pre-install", "post-install"),
            Status::PendingUpgrade => ("pre-upgrade", "post-upgrade"),
            _ => ("pre-rollback", "post-rollback"),
        };
        let (method, wait, runs_hooks) = (*method, *wait, !*no_hooks);
        let round =
            Round { event: before, phase: Phase::PreHooks, method, wait, is_wanted: &|_| runs_hooks, logs: false };
        self.settle_hooks(earlier).await?;
        self.run_hooks(lease, record, round).await?;
        if record.hooks.iter().any(|hook| !hook.last_run.started_at.is_empty()) {
            lease.confirm().await?;
        }
        {
            let _phase = self.client.phase(Phase::Apply);
            self.apply_all(&plan.steps, method).await?;
        }
        if !plan.dropped.is_empty() {
            lease.confirm().await?;
            let _phase = self.client.phase(Phase::Delete);
            self.delete_all(&plan.dropped, Cascade::Background, true).await?;
            plan.dropped.clear();
        }
        self.await_ready(plan.steps.iter().map(|step| step.target.clone()).collect(), wait, *wait_for_jobs).await?;
        self.run_hooks(lease, record, Round { event: after, phase: Phase::PostHooks, ..round }).await
    }

    pub(super) async fn await_ready(&self, mut targets: Vec<Target>, wait: WaitStrategy, for_jobs: bool) -> Result<()> {
        if wait == WaitStrategy::HookOnly {
            return Ok(());
        }
        targets.retain(|target| !target.id.name.is_empty());
        let _phase = self.client.phase(Phase::Wait);
        wait::until_ready(&self.client, &targets, wait, for_jobs, self.timeout).await
    }

    async fn delete_created(&self, plan: &Plan) -> Result<()> {
        let changes = locked(&self.outcome).changes.clone();
        let created = changes.iter().filter(|change| change.action == Action::Created);
        let created: HashSet<_> = created.map(|change| &change.object).collect();
        let mut results = Vec::new();
        for step in plan.steps.iter().rev() {
            if created.contains(&step.target.id) {
                results.push(self.delete(&step.target, Cascade::Background).await);
            }
        }
        all_of(results)
    }

    /// As in Helm, the predecessor is superseded just before the new revision is deployed.
    async fn supersede(&self, lease: &Lease, pending: Status) -> Result<()> {
        for (age, head) in lease.confirm().await?.0.into_iter().rev().enumerate() {
            let is_replaced = age == 1 && pending == Status::PendingInstall && head.status() == Status::Uninstalled;
            if head.status() != Status::Deployed && !is_replaced {
                continue;
            }
            let Some(mut record) = self.store.find(head.revision()).await? else { continue };
            record.info.status = Status::Superseded;
            if is_replaced {
                record.info.description = "superseded by new release".into();
            }
            if let Err(error) = self.store.write(&mut record).await {
                // The write may have been made by a try whose answer was lost.
                let found = self.store.find(head.revision()).await?;
                if found.is_some_and(|record| record.info.status == Status::Deployed) {
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    /// Helm trims before it deploys. Trimming afterwards keeps the records of objects that are yet to be deleted.
    async fn trim_history(&self, history: &History, max: u32, mut spared: HashSet<u32>) -> Result<()> {
        let excess = if max == 0 { 0 } else { (history.0.len() + 1).saturating_sub(max as usize) };
        spared.extend(history.last_deployed().map(|head| head.revision()));
        let oldest: Vec<_> = history.0.iter().filter(|head| !spared.contains(&head.revision())).take(excess).collect();
        // One that was superseded just now goes the next time.
        self.store
            .delete_all(&oldest)
            .await
            .or_else(|error| if error.code == ErrorCode::Conflict { Ok(()) } else { Err(error) })
    }
}

fn fail(record: &mut Record, pending: Status, error: &Error) {
    let noun = match pending {
        Status::PendingInstall => "Release",
        Status::PendingUpgrade => "Upgrade",
        _ => "Rollback",
    };
    record.set_status(Status::Failed, format!("{noun} {:?} failed: {}", record.name, summary(error)));
    if error.code == ErrorCode::Cancelled || is_outage(error) {
        record.head.annotations.insert(INTERRUPTED.into(), pending.to_string());
    }
}

/// The first line of a message. The others can hold a hook's log, which has no place in `helm history`.
pub(super) fn summary(error: &Error) -> &str {
    let line = error.message.lines().next().unwrap_or_default();
    &line[..line.floor_char_boundary(LONGEST_DESCRIPTION)]
}
