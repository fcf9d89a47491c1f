//! From one look at the history to a revision that is ready to be written: observe, render, plan.

use charthouse_model::release::{CrdPolicy, DryRun, Phase, Reason, Status, UpgradeRequest};
use charthouse_model::{Diagnostic, Result};

use super::context::Operation;
use super::deploy::{Cleanup, Deployment, Prepared};
use super::diff::{PlannedUpgrade, diff_sides, report_diff, report_record, warn_of_conflicts};
use super::draft::{Draft, start_draft};
use super::ensure::skip_unchanged;
use super::order::{Order, Past};
use super::resume::{Resumption, render_resumed};
use super::trial::{Purpose, Trial, try_plan};
use super::values_report::report_values;
use crate::execute::{HookOptions, namespace_object};
use crate::observe::{self, Depth};
use crate::plan::course::{self, Command, Course, Undo};
use crate::plan::crds::CrdPlan;
use crate::plan::hooks::Stage;
use crate::plan::{self, Adoption, Earlier, Plan, Policy, served};
use crate::render::objects_in;
use crate::store::{History, Record};

pub(super) async fn prepare(operation: &Operation, order: &Order, history: &History) -> Result<Prepared> {
    let request = &order.request;
    let course = Course::of(order.command, history, &request.name)?;
    let records = observe::live_records(&operation.store, history).await?;
    let past = Past { course, records, next_revision: history.next_revision() };
    let mut draft = start_draft(operation, order, &past).await?;
    if course == Course::Install && request.dry_run == DryRun::Client {
        return dry_run_offline(operation, order, &past, draft).await.map(|()| Prepared::Done);
    }
    // As in Helm, the chart of a new release finds its CRDs in the cluster.
    let writes_crds_first = course == Course::Install && request.dry_run == DryRun::None;
    let crds = plan_crds(operation, &draft, request.crds, writes_crds_first).await?;
    draft.renderer.discover().await?;
    if let Some(preview) = &operation.preview {
        preview.adjust_capabilities(&mut draft.renderer);
    }
    // A volume may have outlasted the Secret with its password.
    if let Some(latest) = past.latest().filter(|_| course::follows_uninstall(history)) {
        draft.renderer.host.assume_restored(&objects_in(latest, request.limits).await?, &operation.store.namespace);
    }
    if request.skip_unchanged
        && let Some(prepared) = skip_unchanged(operation, order, past.latest(), &draft, &crds).await?
    {
        return Ok(prepared);
    }

    let earlier =
        observe::earlier_objects(&operation.client, &past.records, course::base(order.command, history)).await?;
    let resumption = render(operation, order.command, &past, &earlier, &mut draft).await?;
    let stages = (!request.no_hooks).then(|| Stage::around(draft.record.info.status, resumption.is_also_upgrade));
    let phase = operation.client.phase(Phase::Plan);
    let mut plan = plan_objects(operation, order, history, &draft, earlier).await?;
    plan.dropped.rules.shipped.extend(resumption.left_alone);
    if !writes_crds_first {
        plan.crds.clone_from(&crds.steps);
    }
    let creates_namespace = course != Course::Upgrade && request.create_namespace;
    if let Some(purpose) = purpose_of_trial(operation, request, course) {
        let namespace = creates_namespace.then(|| namespace_object(&operation.store.namespace));
        let method = draft.method;
        let hooks = &draft.record.hooks;
        let recreates = request.recreate_immutable;
        try_plan(operation, &mut plan, Trial { method, hooks, stages, namespace, recreates, purpose }).await?;
    }
    announce(operation, order, &past, &draft, stages, &plan, &crds).await?;
    drop(phase);
    if request.dry_run != DryRun::None {
        return report_dry_run(operation, request, draft.record).map(|()| Prepared::Done);
    }

    draft.record = draft.renderer.add_account(draft.record).await?;
    if creates_namespace {
        operation.executor().create_namespace(&operation.store.namespace).await?;
    }
    let undo = request.rollback_on_failure.then(|| course.undo(history));
    Ok(Prepared::Deploy(Box::new(deployment(request, past, draft, plan, stages, undo)), undo))
}

async fn dry_run_offline(operation: &Operation, order: &Order, past: &Past, mut draft: Draft) -> Result<()> {
    if order.request.skip_unchanged {
        operation.report.outcome().reason = Some(Reason::Absent);
    }
    render(operation, order.command, past, &[], &mut draft).await?;
    if matches!(order.command, Command::Upgrade { .. }) {
        let sides =
            diff_sides(operation, &PlannedUpgrade { current: None, draft: &draft, stages: None, plan: None }).await;
        report_diff(operation, sides, &CrdPlan::default(), order.request.limits).await?;
    }
    report_dry_run(operation, &order.request, draft.record)
}

/// Plans the files of `crds/`, and either writes them or has the rest of the planning take them as written.
async fn plan_crds(operation: &Operation, draft: &Draft, policy: CrdPolicy, writes: bool) -> Result<CrdPlan> {
    if draft.crds.is_empty() || policy == CrdPolicy::Skip {
        return Ok(CrdPlan::default());
    }
    let crds =
        plan::crds::plan(observe::crds(&operation.client, &draft.crds, &operation.store.namespace).await?, policy)?;
    crds.warnings.iter().for_each(|warning| operation.client.warn(warning.clone()));
    if writes && !crds.steps.is_empty() {
        draft.clone().foresee_size().await?;
        operation.executor().apply_crds(&crds.steps).await?;
    } else {
        operation.client.foresee(crds.steps.iter().map(|step| &step.target.content));
    }
    Ok(crds)
}

async fn render(
    operation: &Operation,
    command: Command,
    past: &Past,
    earlier: &[Earlier],
    draft: &mut Draft,
) -> Result<Resumption> {
    let phase = operation.client.phase(Phase::Render);
    let mut mistyped = draft.renderer.mistyped_values().await?;
    let rendered = if past.course == Course::Resume {
        render_resumed(operation, command, past, earlier, draft).await
    } else {
        draft.renderer.render().await.map(|output| (output, Resumption::default()))
    };
    // A mistyped key may be why the render fails, so it is reported unless the error names its line already.
    for blamed in rendered.as_ref().err().into_iter().flat_map(|error| &error.diagnostics) {
        mistyped
            .retain(|warning| warning.line.is_none() || (&warning.file, warning.line) != (&blamed.file, blamed.line));
    }
    mistyped.into_iter().for_each(|warning| operation.client.warn(warning));
    let (output, resumption) = rendered?;
    drop(phase);
    output.warnings.iter().for_each(|warning| operation.client.warn(warning.clone()));
    draft.accept(&output).await?;
    Ok(resumption)
}

async fn plan_objects(
    operation: &Operation,
    order: &Order,
    history: &History,
    draft: &Draft,
    earlier: Vec<Earlier>,
) -> Result<Plan> {
    let Order { request, ignored, .. } = order;
    let mut objects = observe::objects_of(&operation.client, &draft.record).await?;
    // A diff is often made before the release that brings the CRDs is installed.
    for id in objects.unserved.extract_if(.., |_| operation.preview.is_some()) {
        let message = format!(
            "the cluster does not serve {} in {} yet: its CRD must be installed first",
            id.kind, id.api_version
        );
        operation.client.warn(Diagnostic::warning("crd_missing", message));
    }
    let targets = served(objects)?;
    let live = observe::live_objects(&operation.client, &targets, Depth::Whole).await?;
    let adoption = if request.take_ownership { Adoption::Take } else { Adoption::Refuse };
    let policy =
        Policy { adoption, method: draft.method, ignored, follows_uninstall: course::follows_uninstall(history) };
    let mut plan = plan::plan(targets, earlier, &live, operation.rules(request.force_delete), &policy)?;
    if !plan.dropped.objects.is_empty() {
        let files = draft.crds.iter().map(|file| (&*file.path, &*file.data));
        plan.dropped.rules.shipped = observe::shipped(&draft.record.hooks, files, &operation.store.namespace);
    }
    Ok(plan)
}

/// A diff needs only the right to read, and a new release has nothing to lose.
fn purpose_of_trial(operation: &Operation, request: &UpgradeRequest, course: Course) -> Option<Purpose> {
    match request.dry_run {
        DryRun::None if course != Course::Install => Some(Purpose::Run),
        DryRun::Server if operation.preview.is_none() => Some(Purpose::DryRun),
        _ => None,
    }
}

/// Puts the plan in the outcome: as an upgrade's diff, and as a dry run's changes.
async fn announce(
    operation: &Operation,
    order: &Order,
    past: &Past,
    draft: &Draft,
    stages: Option<[Stage; 2]>,
    plan: &Plan,
    crds: &CrdPlan,
) -> Result<()> {
    let verdicts = observe::verdicts(&operation.client, &plan.dropped).await?;
    if order.request.dry_run != DryRun::None {
        operation.report.foresee_steps(&plan.crds);
        operation.report.foresee_steps(&plan.steps);
        operation.report.foresee_removal(&plan.dropped, &verdicts);
    }
    if operation.preview.is_some() {
        warn_of_conflicts(operation, plan, draft.method);
    }
    if matches!(order.command, Command::Upgrade { .. }) {
        let sides = diff_sides(
            operation,
            &PlannedUpgrade { current: past.current(), draft, stages, plan: Some((plan, &verdicts)) },
        )
        .await;
        report_diff(operation, sides, crds, order.request.limits).await?;
        report_values(operation, past.current(), &draft.record, &draft.renderer).await?;
    }
    Ok(())
}

fn report_dry_run(operation: &Operation, request: &UpgradeRequest, mut record: Record) -> Result<()> {
    record.info.description = request.description.clone().unwrap_or_else(|| "Dry run complete".into());
    report_record(operation, request, record)
}

fn deployment(
    request: &UpgradeRequest,
    past: Past,
    draft: Draft,
    plan: Plan,
    stages: Option<[Stage; 2]>,
    undo: Option<Undo>,
) -> Deployment {
    let status = draft.record.info.status;
    let success = if status == Status::PendingInstall { "Install complete" } else { "Upgrade complete" };
    let cleanup = match undo {
        _ if request.cleanup_on_fail && past.course != Course::Install => Some(Cleanup::Everything),
        Some(Undo::CleanUp) => Some(Cleanup::SparingData),
        _ => None,
    };
    Deployment {
        names_may_vary: draft.renderer.host.has_varied(),
        record: draft.record,
        plan,
        earlier: past.records,
        stages,
        options: HookOptions { method: draft.method, wait: request.wait, logs: request.hook_logs },
        wait_for_jobs: request.wait_for_jobs,
        recreates_pods: request.recreate_pods,
        cleanup,
        history_max: request.history_max,
        include_record: request.include_record,
        success: request.description.clone().unwrap_or_else(|| success.into()),
    }
}
