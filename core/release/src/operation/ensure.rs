//! Deciding whether an upgrade would change anything, and repairing live objects if only they differ.

use charthouse_model::release::{DryRun, Phase, Reason, Status, UpgradeRequest, WaitStrategy};
use charthouse_model::{Diagnostic, Result};

use super::context::Operation;
use super::deploy::Prepared;
use super::diff::{report_diff, report_record};
use super::draft::Draft;
use super::order::Order;
use super::sameness::changes_nothing;
use crate::execute::Ledger;
use crate::manifest::Objects;
use crate::method::Method;
use crate::owners::Owners;
use crate::plan::crds::CrdPlan;
use crate::plan::repair::{Force, Repair};
use crate::plan::sides::Sides;
use crate::plan::{Step, Verb, served};
use crate::render::Fingerprint;
use crate::store::{History, Lease, Record};
use crate::{inspect, live, observe};

/// None if a new revision is needed.
pub(super) async fn skip_unchanged(
    operation: &Operation,
    order: &Order,
    latest: Option<&Record>,
    draft: &Draft,
    crds: &CrdPlan,
) -> Result<Option<Prepared>> {
    let request = &order.request;
    let reason = reason_to_upgrade(operation, latest, draft).await?;
    operation.report.outcome().reason = reason;
    let Some(latest) = latest.filter(|_| reason.is_none()) else { return Ok(None) };
    let repair = plan_repair(operation, order, latest).await?;
    let lacks_crds = crds.steps.iter().any(|step| step.verb == Verb::Create);
    operation.report.outcome().reason = Some(if lacks_crds { Reason::ObjectsMissing } else { repair.reason() });
    report_record(operation, request, latest.clone())?;
    let (old, new): (Vec<_>, _) = repair.steps.iter().map(Sides::of_step).unzip();
    let sides = Sides { old: old.into_iter().flatten().collect(), new, ..Sides::default() };
    report_diff(operation, Ok(sides), crds, request.limits).await?;
    for drift in &repair.left {
        let object = &drift.object;
        let fields = drift.fields.join(", ");
        let message = format!(
            "{object} is left as another has set it: {fields}; --force-conflicts takes fields back, and --take-ownership objects"
        );
        operation.client.warn(Diagnostic::warning("field_taken", message));
    }
    operation.report.outcome().drift = repair.left;
    if request.dry_run != DryRun::None {
        operation.report.foresee_steps(&crds.steps);
        operation.report.foresee_steps(&repair.steps);
        return Ok(Some(Prepared::Done));
    }
    operation.executor().apply_crds(&crds.steps).await?;
    if !repair.steps.is_empty() {
        return Ok(Some(Prepared::Repair(Box::new(latest.clone()), repair.steps)));
    }
    await_release(operation, latest, request).await.map(|()| Some(Prepared::Done))
}

/// Compares the latest revision with the one that would be made.
async fn reason_to_upgrade(operation: &Operation, latest: Option<&Record>, next: &Draft) -> Result<Option<Reason>> {
    let Some(latest) = latest else { return Ok(Some(Reason::Absent)) };
    if latest.head.status() != Status::Deployed {
        return Ok(Some(Reason::Failed));
    }
    if latest.config != next.record.config {
        return Ok(Some(Reason::ValuesChanged));
    }
    if Owners::of(&latest.head) != Owners::of(&next.record.head) {
        return Ok(Some(Reason::ManifestChanged));
    }
    let Some(stored) = Fingerprint::of(latest).filter(|stored| stored.digest == next.digest) else {
        return Ok(Some(Reason::ManifestChanged));
    };
    let mut renderer = next.renderer.clone();
    renderer.request.revision = stored.revision;
    renderer.request.is_upgrade = stored.is_upgrade;
    let _phase = operation.client.phase(Phase::Render);
    Ok((!changes_nothing(latest, renderer).await?).then_some(Reason::ManifestChanged))
}

async fn plan_repair(operation: &Operation, order: &Order, latest: &Record) -> Result<Repair> {
    let _phase = operation.client.phase(Phase::Plan);
    let Objects { targets, unserved } = observe::objects_of(&operation.client, latest).await?;
    let targets = inspect::distinct(&targets);
    let live = live::read(&operation.client, &targets).await?;
    let objects = targets.into_iter().zip(live).collect();
    let force = Force { fields: order.request.force_conflicts, objects: order.request.take_ownership };
    let repair = Repair::plan(objects, &operation.owner(), &order.ignored, force);
    if repair.steps.is_empty() {
        // Objects whose kind is gone are missing, and nothing that is left to restore can bring it back.
        served(Objects { targets: Vec::new(), unserved })?;
    }
    Ok(repair)
}

/// Restores objects from the stored manifest, so that passwords stay. False if another operation was quicker.
pub(super) async fn repair(
    operation: &Operation,
    history: &History,
    mut record: Record,
    steps: &[Step],
    request: &UpgradeRequest,
) -> Result<bool> {
    let Some(lease) = Lease::take(&operation.store, history, &mut record).await? else { return Ok(false) };
    let server_side = record.is_server_side();
    let force_conflicts = request.force_conflicts;
    let method = Method { server_side, force_conflicts, repairs: true, ..Method::default() };
    let fenced = operation.fenced_by(&lease);
    let work = async {
        let phase = operation.client.phase(Phase::Apply);
        fenced.executor().apply_all(steps, method, &Ledger::default()).await?;
        drop(phase);
        await_release(&fenced, &record, request).await
    };
    let result = fenced.holding(&lease, work).await;
    result.and(lease.release(&mut record).await).map(|()| true)
}

async fn await_release(operation: &Operation, record: &Record, request: &UpgradeRequest) -> Result<()> {
    if request.wait == WaitStrategy::HookOnly {
        return Ok(());
    }
    let targets = observe::objects_of(&operation.client, record).await?.targets;
    operation.executor().await_ready(targets, request.wait, request.wait_for_jobs).await
}
