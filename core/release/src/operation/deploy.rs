//! Bringing a new revision into the cluster: what install, upgrade and rollback share.

use std::collections::HashSet;

use charthouse_model::release::{Phase, Status};
use charthouse_model::{Error, ErrorCode, Result};

use super::additions::Additions;
use super::context::Operation;
use crate::execute::{HookOptions, Ledger, Round};
use crate::failure::{is_interruption, summary};
use crate::observe::{self, Remains};
use crate::plan::course::Undo;
use crate::plan::hooks::{Stage, attempts, schedule};
use crate::plan::{Plan, Step};
use crate::store::{History, Journal, Lease, Origin, Record};
use crate::wait;

/// A revision that is ready to be written.
pub(super) struct Deployment {
    /// Pending.
    pub record: Record,
    pub plan: Plan,
    /// The records of the revisions whose objects may be in the cluster.
    pub earlier: Vec<Record>,
    /// None if no hook runs.
    pub stages: Option<[Stage; 2]>,
    /// Whether the render asked for entropy or the time.
    pub names_may_vary: bool,
    /// For the objects as for the hooks.
    pub options: HookOptions,
    pub wait_for_jobs: bool,
    pub recreates_pods: bool,
    pub cleanup: Option<Cleanup>,
    pub history_max: u32,
    pub include_record: bool,
    /// The description if all goes well.
    pub success: String,
}

/// Which of the objects that it created a revision deletes if it fails.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cleanup {
    /// As Helm's `--cleanup-on-fail`.
    Everything,
    /// Where Helm would delete nothing.
    SparingData,
}

pub(super) struct Ended {
    pub result: Result<()>,
    pub additions: Additions,
}

/// How far a revision got.
#[derive(Default)]
struct RolloutProgress {
    ledger: Ledger,
    /// No hook of an interrupted revision runs any more.
    has_begun: bool,
    has_dropped: bool,
}

/// Takes the release and deploys. None if another operation was quicker, and an error if nothing was written.
pub(super) async fn deploy(
    operation: &Operation,
    history: &History,
    mut deployment: Deployment,
) -> Result<Option<Ended>> {
    let origins = deployment.plan.steps.iter().map(|step| step.origin);
    deployment.record.head.edit_journal(|journal| journal.set_origins(origins));
    let Some(lease) = Lease::take(&operation.store, history, &mut deployment.record).await? else { return Ok(None) };
    let fenced = operation.fenced_by(&lease);
    let mut progress = RolloutProgress::default();
    let mut result = fenced.holding(&lease, roll_out(&fenced, &lease, &mut deployment, &mut progress)).await;
    let Deployment { mut record, plan, earlier, cleanup, success, history_max, include_record, .. } = deployment;
    let is_ours = !result.as_ref().is_err_and(|error| error.code == ErrorCode::Superseded);
    if let Some(cleanup) = cleanup.filter(|_| result.is_err() && is_ours) {
        let cleaner = fenced.for_cleanup();
        let removal = plan.reversal(progress.ledger.created(), cleanup == Cleanup::Everything);
        operation.client.warn_of(cleaner.holding(&lease, cleaner.executor().remove(&removal)).await);
    }
    let pending = record.info.status;
    if result.is_ok() {
        result = supersede(operation, &lease, pending).await;
    }
    let mut spared = HashSet::new();
    match &result {
        Ok(()) => {
            record.set_status(Status::Deployed, success);
            record.head.edit_journal(|journal| *journal = Journal::of_success());
        }
        Err(error) => {
            fail(&mut record, error, &plan, &progress);
            // Only their records name the objects that are yet to be deleted, and the hooks that have run.
            spared.extend(plan.dropped.objects.iter().filter(|_| !progress.has_dropped).map(|object| object.revision));
            spared.extend(attempts(&earlier).iter().map(|attempt| attempt.version));
        }
    }
    if is_ours {
        let cleaner = operation.for_cleanup();
        operation.client.warn_of(cleaner.holding(&lease, trim_history(&cleaner, history, history_max, spared)).await);
    }
    let recorded = lease.release(&mut record).await;
    if let Err(error) = &recorded
        && error.code != ErrorCode::Superseded
    {
        record.set_status(pending, "The operation could not record its end");
    }
    operation.report.release(&record, include_record);
    let additions = Additions { revision: record.version, created: progress.ledger.created() };
    Ok(Some(Ended { result: result.and(recorded), additions }))
}

async fn roll_out(
    operation: &Operation,
    lease: &Lease,
    deployment: &mut Deployment,
    progress: &mut RolloutProgress,
) -> Result<()> {
    let Deployment { record, plan, earlier, stages, names_may_vary, options, wait_for_jobs, recreates_pods, .. } =
        deployment;
    let executor = operation.executor();
    let options = *options;
    let has_applied = plan.steps.iter().any(|step| step.origin == Origin::Unknown);
    let remains: &Remains =
        &observe::remains(&operation.client, attempts(earlier), record, has_applied, operation.timeout).await?;
    progress.has_begun = true;
    executor.apply_crds(&plan.crds).await?;
    let scheduled = stages
        .map(|stages| stages.map(|stage| (stage, schedule(&record.hooks, stage, &remains.remnants, *names_may_vary))));
    executor.clear_remains(remains, scheduled.iter().flatten().flat_map(|(_, steps)| steps)).await?;

    if let Some([(stage, steps), _]) = &scheduled
        && !steps.is_empty()
    {
        executor
            .run_hooks(lease, record, Round { stage: *stage, phase: Phase::PreHooks, steps, remains, options })
            .await?;
        lease.confirm().await?;
    }
    {
        let _phase = operation.client.phase(Phase::Apply);
        wait::until_deleted(&operation.client, &executor.remove(&plan.replaced).await?, operation.timeout).await?;
        executor.apply_all(&plan.steps, options.method, &progress.ledger).await?;
    }
    if !plan.dropped.objects.is_empty() {
        lease.confirm().await?;
        let _phase = operation.client.phase(Phase::Delete);
        executor.remove(&plan.dropped).await?;
    }
    progress.has_dropped = true;
    if *recreates_pods {
        // As in Helm, pods that stay are no reason to fail a revision that is applied.
        operation.client.warn_of(executor.recreate_pods(&plan.steps).await);
    }
    let targets = plan.steps.iter().map(|step| step.target.clone()).collect();
    executor.await_ready(targets, options.wait, *wait_for_jobs).await?;
    if let Some([_, (stage, steps)]) = &scheduled {
        executor
            .run_hooks(lease, record, Round { stage: *stage, phase: Phase::PostHooks, steps, remains, options })
            .await?;
    }
    Ok(())
}

/// As in Helm, the predecessor is superseded just before the new revision is deployed.
async fn supersede(operation: &Operation, lease: &Lease, pending: Status) -> Result<()> {
    for (age, head) in lease.confirm().await?.0.into_iter().rev().enumerate() {
        let is_replaced = age == 1 && pending == Status::PendingInstall && head.status() == Status::Uninstalled;
        if head.status() != Status::Deployed && !is_replaced {
            continue;
        }
        let Some(mut record) = operation.store.find(head.revision()).await? else { continue };
        record.info.status = Status::Superseded;
        if is_replaced {
            record.info.description = "superseded by new release".into();
        }
        if let Err(error) = operation.store.write(&mut record).await {
            // The write may have been made by a try whose answer was lost.
            let found = operation.store.find(head.revision()).await?;
            if found.is_some_and(|record| record.info.status == Status::Deployed) {
                return Err(error);
            }
        }
    }
    Ok(())
}

/// Helm trims before it deploys. Trimming afterwards keeps the records of objects that are yet to be deleted.
async fn trim_history(operation: &Operation, history: &History, max: u32, mut spared: HashSet<u32>) -> Result<()> {
    let excess = if max == 0 { 0 } else { (history.0.len() + 1).saturating_sub(max as usize) };
    spared.extend(history.last_succeeded().map(|head| head.revision()));
    let oldest: Vec<_> = history.0.iter().filter(|head| !spared.contains(&head.revision())).take(excess).collect();
    // One that was superseded just now goes the next time.
    operation
        .store
        .delete_all(&oldest)
        .await
        .or_else(|error| if error.code == ErrorCode::Conflict { Ok(()) } else { Err(error) })
}

fn fail(record: &mut Record, error: &Error, plan: &Plan, progress: &RolloutProgress) {
    let pending = record.info.status;
    let noun = match pending {
        Status::PendingInstall => "Release",
        Status::PendingUpgrade => "Upgrade",
        _ => "Rollback",
    };
    record.set_status(Status::Failed, format!("{noun} {:?} failed: {}", record.name, summary(error)));
    record.head.edit_journal(|journal| journal.set_origins(plan.steps.iter().map(|step| progress.ledger.origin(step))));
    // If a dead operation's hook outlasted this one, the next has to wait for it too.
    if is_interruption(error) || !progress.has_begun {
        record.head.set_interrupted(Some(pending));
    }
}

/// What came of one look at the history.
pub(super) enum Prepared {
    Deploy(Box<Deployment>, Option<Undo>),
    Repair(Box<Record>, Vec<Step>),
    Done,
}
