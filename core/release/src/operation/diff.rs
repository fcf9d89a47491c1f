//! What an upgrade changes, and what differs between two revisions.

use charthouse_check::diff::{Comparison, CrdPair, Kept, diff_objects};
use charthouse_model::release::{DiffRevisionRequest, UpgradeRequest};
use charthouse_model::{Diagnostic, Diff, DiffOptions, Limits, ManifestDiffRequest, Result};
use charthouse_net::blocking;

use super::context::Operation;
use super::draft::Draft;
use crate::cluster::Client;
use crate::failure::FIELD_CONFLICT;
use crate::method::Method;
use crate::observe;
use crate::plan::Plan;
use crate::plan::crds::CrdPlan;
use crate::plan::deletion::Verdict;
use crate::plan::hooks::{Stage, clears_its_name, has_same_inputs};
use crate::plan::sides::{Sides, View};
use crate::render::{self, hide_secrets, objects_in};
use crate::store::{Hook, Record, Store, not_found};

pub async fn diff_revision(client: &Client, request: &DiffRevisionRequest) -> Result<Diff> {
    let store = Store::new(client, &request.name, client.namespace(&request.namespace))?;
    let latest = store.heads().await?.last().ok_or_else(not_found)?.revision();
    let new = request.new.unwrap_or(latest);
    let old = store.read(request.old.unwrap_or(new.saturating_sub(1))).await?;
    let new = store.read(new).await?;
    let comparison = comparison(&store, request.options.clone(), Limits::default());
    let old = objects_in(&old, comparison.limits).await?;
    let new = objects_in(&new, comparison.limits).await?;
    blocking(move || diff_objects(&old, &new, None, &comparison)).await
}

/// What an upgrade is about to do.
pub(super) struct PlannedUpgrade<'o> {
    pub current: Option<&'o Record>,
    pub draft: &'o Draft,
    /// None if no hook runs.
    pub stages: Option<[Stage; 2]>,
    /// With the verdict on each object that it drops. None if the cluster is not asked.
    pub plan: Option<(&'o Plan, &'o [Verdict])>,
}

/// Puts the diff in the outcome. A real upgrade goes on without one that cannot be made.
pub(super) async fn report_diff(
    operation: &Operation,
    sides: Result<Sides>,
    crds: &CrdPlan,
    limits: Limits,
) -> Result<()> {
    let request = comparison(
        &operation.store,
        operation.preview.as_ref().map(|preview| preview.options.clone()).unwrap_or_default(),
        limits,
    );
    let applied = crds.steps.iter().map(|step| (Sides::of_step(step), true));
    let crds: Vec<_> = applied.chain(crds.unapplied.iter().map(|step| (Sides::of_step(step), false))).collect();
    let diff = blocking(move || {
        let Sides { old, new, settled, kept } = &sides?;
        let crds = crds
            .iter()
            .map(|((old, new), applied)| CrdPair { old: old.as_ref(), new: Some(new), applied: *applied })
            .collect();
        let kept = kept.iter().map(|(object, reason)| Kept { object, reason: reason.clone() }).collect();
        Comparison { old, new, settled: settled.as_deref(), crds, kept, ..Comparison::default() }.diff(&request)
    });
    match diff.await {
        Ok(diff) => operation.report.outcome().diff = Some(diff),
        Err(error) if operation.preview.is_some() => return Err(error),
        Err(error) => {
            operation.client.warn(Diagnostic::warning("no_diff", format!("the upgrade has no diff: {error}")))
        }
    }
    Ok(())
}

/// A diff has the server try nothing, but the live objects tell of conflicts too.
pub(super) fn warn_of_conflicts(operation: &Operation, plan: &Plan, method: Method) {
    for step in &plan.steps {
        let fields: Vec<String> = step.conflicts(method).iter().map(ToString::to_string).collect();
        if !fields.is_empty() {
            let object = &step.target.id;
            let fields = fields.join(", ");
            let message =
                format!("{object}: another manager has {fields}, so the upgrade needs --force-conflicts or --ignore");
            operation.client.warn(Diagnostic::warning(FIELD_CONFLICT, message));
        }
    }
}

pub(super) async fn diff_sides(operation: &Operation, upgrade: &PlannedUpgrade<'_>) -> Result<Sides> {
    let Draft { record: next, renderer, method, .. } = upgrade.draft;
    let mut sides = Sides { new: objects_in(next, renderer.request.limits).await?, ..Sides::default() };
    if let Some(record) = upgrade.current {
        sides.old = objects_in(record, renderer.request.limits).await?;
        if sides.old != sides.new {
            let has_same_inputs = has_same_inputs(record, next);
            let both = render::StoredAndNew {
                record,
                stored: &sides.old,
                new: &sides.new,
                new_values: &next.config,
                has_same_inputs,
            };
            sides.settled = Some(renderer.settle(both).await?);
        }
    }
    let runs = |hook: &Hook| upgrade.stages.iter().flatten().any(|stage| stage.has(hook));
    let clearing: Vec<Hook> = next.hooks.iter().filter(|hook| runs(hook) && clears_its_name(hook)).cloned().collect();
    let clearing_hooks = &observe::shipped(&clearing, std::iter::empty(), &next.namespace);
    let is_live = operation.preview.as_ref().is_some_and(|preview| preview.live);
    Ok(match upgrade.plan {
        Some((plan, verdicts)) => sides.follow(&View { plan, verdicts, clearing_hooks, method: *method, is_live }),
        None => sides,
    })
}

fn comparison(store: &Store, options: DiffOptions, limits: Limits) -> ManifestDiffRequest {
    let mut request = ManifestDiffRequest::default();
    request.namespace = store.namespace.clone();
    request.options = options;
    request.limits = limits;
    request
}

pub(super) fn report_record(operation: &Operation, request: &UpgradeRequest, mut record: Record) -> Result<()> {
    if request.hide_secret {
        hide_secrets(&mut record)?;
    }
    operation.report.release(&record, request.include_record);
    Ok(())
}
