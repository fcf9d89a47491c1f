//! Deleting a release.

use charthouse_model::release::{DryRun, Phase, Status, UninstallRequest, WaitStrategy};
use charthouse_model::{Error, ErrorCode, Result};

use super::additions::Additions;
use super::context::Operation;
use crate::cluster::Target;
use crate::execute::{HookOptions, Round};
use crate::failure::{all_of, is_interruption, is_outage, prefixed, summary};
use crate::method::Method;
use crate::observe::{self, Remains};
use crate::plan::course::owes_install;
use crate::plan::deletion::Removal;
use crate::plan::hooks::{HookStep, Stage, attempts, schedule};
use crate::store::{History, Lease, Record, not_found};
use crate::wait;

/// An uninstall that is ready to begin.
struct Teardown<'r> {
    request: &'r UninstallRequest,
    /// The records of the revisions whose objects may be in the cluster.
    earlier: Vec<Record>,
    removal: Removal,
    /// The namespaces of the release and its records, if they are among its objects. They go after the records.
    home: Removal,
}

/// What is left to do once the objects are deleted.
struct AfterDeletion {
    deleted: Vec<Target>,
    stage: Stage,
    steps: Vec<HookStep>,
    remains: Remains,
}

/// With `undoing`, acts only while that run's is the latest revision, and deletes only what it created.
pub(super) async fn uninstall(
    operation: &Operation,
    request: &UninstallRequest,
    undoing: Option<&Additions>,
) -> Result<()> {
    let is_dry_run = request.dry_run != DryRun::None;
    loop {
        let history = operation.turn_to_undo(undoing, request.recover, is_dry_run).await?;
        let Some(latest) = history.latest() else {
            let context = format!("uninstall: Release not loaded: {}", operation.store.name);
            return if request.ignore_not_found { Ok(()) } else { Err(prefixed(context, not_found())) };
        };
        let found = operation.client.cancellable(operation.store.find(latest.revision())).await?;
        if let Some(mut record) = found.filter(|found| found.head.resource_version == latest.resource_version) {
            operation.report.release(&record, false);
            if record.info.status == Status::Uninstalled && request.keep_history {
                let message = format!("the release named {:?} is already deleted", record.name);
                return if request.ignore_not_found {
                    Ok(())
                } else {
                    Err(Error::new(ErrorCode::ReleaseNotFound, message))
                };
            }
            let planned = plan_teardown(operation, request, &history, &record, undoing);
            let teardown = operation.client.cancellable(planned).await?;
            if is_dry_run {
                return operation.client.cancellable(foresee_teardown(operation, teardown)).await;
            }
            if let Some(lease) = Lease::take(&operation.store, &history, &mut record).await? {
                return remove(operation, &lease, record, teardown).await;
            }
        }
        operation.may_start_over()?;
    }
}

async fn plan_teardown<'r>(
    operation: &Operation,
    request: &'r UninstallRequest,
    history: &History,
    latest: &Record,
    undoing: Option<&Additions>,
) -> Result<Teardown<'r>> {
    let earlier = observe::live_records(&operation.store, history).await?;
    let mut objects = observe::earlier_objects(&operation.client, &earlier, Some(latest.version)).await?;
    let mut rules = operation.rules(request.force_delete);
    rules.is_uninstall = true;
    rules.keeps_records = request.keep_history;
    rules.cascade = request.cascade;
    rules.undoing = undoing.map(|additions| additions.created.clone());
    if objects.iter().any(|object| !object.is_in_base) {
        rules.shipped = observe::shipped_by(latest);
    }
    let homes = [&latest.namespace, &operation.store.home];
    let home =
        objects.extract_if(.., |object| object.target.key().is_namespace() && homes.contains(&&object.target.id.name));
    let home = Removal::new(home.collect(), rules.clone());
    Ok(Teardown { request, earlier, removal: Removal::new(objects, rules), home })
}

async fn foresee_teardown(operation: &Operation, Teardown { mut removal, home, .. }: Teardown<'_>) -> Result<()> {
    removal.objects.extend(home.objects);
    operation.report.foresee_removal(&removal, &observe::verdicts(&operation.client, &removal).await?);
    Ok(())
}

async fn remove(operation: &Operation, lease: &Lease, mut record: Record, teardown: Teardown<'_>) -> Result<()> {
    let fenced = operation.fenced_by(lease);
    let request = teardown.request;
    let mut result = Ok(());
    let mut aftermath = Ok(());
    if record.info.status != Status::Uninstalled {
        match fenced.holding(lease, tear_down(&fenced, lease, &mut record, &teardown)).await {
            Ok(rest) => {
                aftermath = fenced.holding(lease, run_after_deletion(&fenced, lease, &mut record, rest, request)).await
            }
            Err(error) => result = Err(error),
        }
    }
    // As in Helm, once every object is deleted a slow finalizer or a failed hook does not keep the release.
    let is_fatal =
        |error: &Error| is_outage(error) || !matches!(error.code, ErrorCode::Timeout | ErrorCode::HookFailed);
    if let Some(error) = result.err().or_else(|| aftermath.clone().err().filter(is_fatal)) {
        // The records stay, as they alone name the objects that are left.
        record.info.description = format!("Uninstall {:?} failed: {}", record.name, summary(&error));
        if is_interruption(&error) && record.info.status == Status::Uninstalling {
            record.head.set_interrupted(Some(Status::Uninstalling));
        }
        operation.report.release(&record, false);
        operation.client.warn_of(lease.release(&mut record).await);
        return Err(error);
    }
    record.set_status(Status::Uninstalled, request.description.as_deref().unwrap_or("Uninstallation complete"));
    operation.report.release(&record, false);
    let cleaner = operation.for_cleanup();
    cleaner.holding(lease, retire_older(&cleaner, lease, request.keep_history)).await?;
    // The latest goes last, so that an uninstall that dies before can be run again.
    if request.keep_history {
        lease.release(&mut record).await?
    } else {
        lease.delete(&mut record).await?
    }
    let left_home =
        async { await_deleted(operation, &operation.executor().remove(&teardown.home).await?, request).await };
    let left_home =
        if teardown.home.objects.is_empty() { Ok(()) } else { operation.client.cancellable(left_home).await };
    all_of([aftermath, left_home]).map_err(|error| prefixed("uninstallation completed with errors", error))
}

async fn retire_older(operation: &Operation, lease: &Lease, keep_history: bool) -> Result<()> {
    let History(heads) = lease.confirm().await?;
    let mut older: Vec<_> = heads[..heads.len() - 1].iter().collect();
    if !keep_history {
        return operation.store.delete_all(&older).await;
    }
    older.retain(|head| head.status() == Status::Deployed);
    for head in older {
        let mut record = operation.store.read(head.revision()).await?;
        record.info.status = Status::Superseded;
        operation.store.write(&mut record).await?;
    }
    Ok(())
}

async fn tear_down(
    operation: &Operation,
    lease: &Lease,
    record: &mut Record,
    teardown: &Teardown<'_>,
) -> Result<AfterDeletion> {
    let executor = operation.executor();
    let request = teardown.request;
    let remains =
        observe::remains(&operation.client, attempts(&teardown.earlier), record, false, operation.timeout).await?;
    let stages = Stage::around(Status::Uninstalling, false);
    let [before, after] = stages.map(|stage| match request.no_hooks {
        true => Vec::new(),
        false => schedule(&record.hooks, stage, &remains.remnants, false),
    });
    executor.clear_remains(&remains, before.iter().chain(&after)).await?;
    begin_uninstall(record, stages, operation.client.now());
    lease.save(record).await?;
    let options = hook_options(request);
    let round = Round { stage: stages[0], phase: Phase::PreHooks, steps: &before, remains: &remains, options };
    executor.run_hooks(lease, record, round).await?;

    let _phase = operation.client.phase(Phase::Delete);
    let deleted = executor.remove(&teardown.removal).await;
    let deleted = deleted.map_err(|error| prefixed("could not delete every object", error))?;
    Ok(AfterDeletion { deleted, stage: stages[1], steps: after, remains })
}

async fn run_after_deletion(
    operation: &Operation,
    lease: &Lease,
    record: &mut Record,
    rest: AfterDeletion,
    request: &UninstallRequest,
) -> Result<()> {
    let AfterDeletion { deleted, stage, steps, remains } = &rest;
    let gone = await_deleted(operation, deleted, request).await;
    let round = Round { stage: *stage, phase: Phase::PostHooks, steps, remains, options: hook_options(request) };
    all_of([gone, operation.executor().run_hooks(lease, record, round).await])
}

async fn await_deleted(operation: &Operation, deleted: &[Target], request: &UninstallRequest) -> Result<()> {
    if request.wait == WaitStrategy::HookOnly {
        return Ok(());
    }
    let _phase = operation.client.phase(Phase::Wait);
    wait::until_deleted(&operation.client, deleted, operation.timeout).await
}

/// The status is overwritten, so the journal keeps what it said.
fn begin_uninstall(record: &mut Record, stages: [Stage; 2], time: String) {
    let was_deployed = record.info.status == Status::Deployed;
    let was_owing = owes_install(&record.head);
    let is_resumed = record.head.interrupted() == Some(Status::Uninstalling);
    record.head.edit_journal(|journal| {
        journal.succeeded |= was_deployed;
        journal.owes_install = was_owing;
        journal.hooks.retain(|event, _| is_resumed || stages.iter().all(|stage| stage.event != event));
    });
    record.head.set_interrupted(None);
    record.set_status(Status::Uninstalling, "Deletion in progress (or silently failed)");
    record.info.deleted = time;
}

fn hook_options(request: &UninstallRequest) -> HookOptions {
    // Helm applies them server-side, whatever the release's method.
    let method = Method { server_side: true, strict: true, ..Method::default() };
    HookOptions { method, wait: request.wait, logs: request.hook_logs }
}
