//! Making an earlier revision the latest, without rendering.

use charthouse_model::release::{DryRun, Phase, RollbackRequest, Status};
use charthouse_model::{Error, ErrorCode, Result};

use super::additions::Additions;
use super::context::Operation;
use super::deploy::{Cleanup, Deployment, deploy};
use super::trial::{Purpose, Trial, try_plan};
use crate::execute::HookOptions;
use crate::fields::Ignored;
use crate::method::Method;
use crate::observe::{self, Depth};
use crate::owners::Owners;
use crate::plan::course::follows_uninstall;
use crate::plan::hooks::Stage;
use crate::plan::{self, Adoption, Policy, served};
use crate::store::{DIGEST, Head, History, Info, Record, not_found};

/// With `undoing`, acts only while that run's is the latest revision, and deletes only what it created.
pub(super) async fn rollback(
    operation: &Operation,
    request: &RollbackRequest,
    undoing: Option<&Additions>,
) -> Result<()> {
    let is_dry_run = request.dry_run != DryRun::None;
    loop {
        let history = operation.turn_to_undo(undoing, request.recover, is_dry_run).await?;
        let deployment = operation.client.cancellable(prepare_rollback(operation, request, &history, undoing)).await?;
        if is_dry_run {
            operation.report.release(&deployment.record, request.include_record);
            return Ok(());
        }
        match deploy(operation, &history, deployment).await? {
            Some(ended) => return ended.result,
            None => operation.may_start_over()?,
        }
    }
}

async fn prepare_rollback(
    operation: &Operation,
    request: &RollbackRequest,
    history: &History,
    undoing: Option<&Additions>,
) -> Result<Deployment> {
    let _phase = operation.client.phase(Phase::Plan);
    // A rollback that was cut short does not count, so that the same command goes to the same revision again.
    let counts = |head: &&Head| head.interrupted() != Some(Status::PendingRollback);
    let latest = history.0.iter().rfind(counts).or(history.latest()).ok_or_else(not_found)?;
    let revision = request.revision.filter(|&revision| revision > 0).unwrap_or(latest.revision() - 1);
    let missing = || Error::new(ErrorCode::ReleaseNotFound, format!("release has no {revision} version"));
    let wanted = operation.store.find(revision).await?.ok_or_else(missing)?;
    let records = observe::live_records(&operation.store, history).await?;
    let inherited = wanted.is_server_side();
    let method = Method::choose(request.server_side, inherited, request.force_conflicts, request.force_replace)?;
    let mut record = copy_of(operation, wanted, history.next_revision(), records.last(), method);
    // Owners belong to the release, not to one of its revisions.
    Owners::of(latest).surviving(&operation.client).await?.store_in(&mut record.head);

    let targets = served(observe::objects_of(&operation.client, &record).await?)?;
    // Helm's rollback compares with the latest revision.
    let earlier = observe::earlier_objects(&operation.client, &records, history.latest().map(Head::revision)).await?;
    let live = observe::live_objects(&operation.client, &targets, Depth::Whole).await?;
    let mut rules = operation.rules(request.force_delete);
    rules.shipped = observe::shipped_by(&record);
    rules.undoing = undoing.map(|additions| additions.created.clone());
    let ignored = &Ignored::new(&request.ignore)?;
    let policy = Policy { adoption: Adoption::Never, method, ignored, follows_uninstall: follows_uninstall(history) };
    let mut plan = plan::plan(targets, earlier, &live, rules, &policy)?;
    let stages = (!request.no_hooks).then(|| Stage::around(Status::PendingRollback, false));
    let purpose = match request.dry_run {
        DryRun::None if undoing.is_some() => Some(Purpose::Undo),
        DryRun::None => Some(Purpose::Run),
        DryRun::Server => Some(Purpose::DryRun),
        _ => None,
    };
    if let Some(purpose) = purpose {
        let recreates = request.recreate_immutable;
        try_plan(
            operation,
            &mut plan,
            Trial { method, hooks: &record.hooks, stages, namespace: None, recreates, purpose },
        )
        .await?;
    }
    if request.dry_run != DryRun::None {
        operation.report.foresee_steps(&plan.steps);
        operation.report.foresee_removal(&plan.dropped, &observe::verdicts(&operation.client, &plan.dropped).await?);
    }
    Ok(Deployment {
        plan,
        success: request.description.clone().unwrap_or_else(|| record.info.description.clone()),
        record,
        earlier: records,
        stages,
        names_may_vary: false,
        options: HookOptions { method, wait: request.wait, logs: request.hook_logs },
        wait_for_jobs: request.wait_for_jobs,
        recreates_pods: request.recreate_pods,
        cleanup: request.cleanup_on_fail.then_some(Cleanup::Everything),
        history_max: request.history_max,
        include_record: request.include_record,
    })
}

/// The pending record of a rollback to `record`.
fn copy_of(
    operation: &Operation,
    mut record: Record,
    revision: u32,
    latest: Option<&Record>,
    method: Method,
) -> Record {
    let mut annotations = std::mem::take(&mut record.head.annotations);
    annotations.retain(|name, _| name == DIGEST);
    record.head = Head { labels: record.head.user_labels(), annotations, ..Head::default() };
    record.apply_method = Some(method.recorded());
    record.hooks.iter_mut().for_each(|hook| hook.last_run = Default::default());
    let first_deployed = latest.unwrap_or(&record).info.first_deployed.clone();
    record.info = Info { first_deployed, last_deployed: operation.client.now(), deleted: String::new(), ..record.info };
    record.info.rollback_revision = Some(record.version);
    record.set_status(Status::PendingRollback, format!("Rollback to {}", record.version));
    Record { version: revision, ..record }
}
