//! What an upgrade changes, and what differs between two revisions.

use charthouse_check::diff::{Comparison, CrdPair, Kept, diff_objects};
use charthouse_model::release::{DiffRevisionRequest, DiffUpgradeRequest, DryRun, UpgradeRequest};
use charthouse_model::{Diagnostic, Diff, DiffOptions, Limits, ManifestDiffRequest, Result};

use super::Operation;
use super::draft::Draft;
use crate::cluster::FIELD_CONFLICT;
use crate::plan::Plan;
use crate::plan::crds::CrdPlan;
use crate::plan::deletion::Verdict;
use crate::plan::hooks::{Stage, clears_its_name, has_same_inputs};
use crate::plan::sides::{Sides, View};
use crate::render::{self, Renderer, blocking, objects_in};
use crate::store::{Hook, Record, Store, not_found};
use crate::write::Method;
use crate::{Client, SharedChart, observe};

/// Set on an operation that runs only for its diff.
#[derive(Clone, Default)]
pub(super) struct Preview {
    live: bool,
    options: DiffOptions,
    kube_version: Option<String>,
    api_versions: Vec<String>,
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

pub async fn diff_upgrade(client: Client, chart: SharedChart, request: DiffUpgradeRequest) -> Result<Diff> {
    let DiffUpgradeRequest { live, options, kube_version, api_versions, .. } = request.clone();
    let preview = Preview { live, options, kube_version, api_versions };
    let mut upgrade = UpgradeRequest::from(request);
    upgrade.dry_run = DryRun::Server;
    let mut operation = Operation::new(client, &upgrade.name, &upgrade.namespace, upgrade.timeout)?;
    operation.preview = Some(preview);
    let outcome = operation.clone().detach(async move { operation.upgrade(chart, upgrade).await }).await?;
    Ok(outcome.diff.unwrap_or_default())
}

pub async fn diff_revision(client: &Client, request: &DiffRevisionRequest) -> Result<Diff> {
    let store = Store::new(client, &request.name, client.namespace(&request.namespace))?;
    let latest = store.heads().await?.last().ok_or_else(not_found)?.revision();
    let new = request.new.unwrap_or(latest);
    let old = store.read(request.old.unwrap_or(new.saturating_sub(1))).await?;
    let (new, comparison) = (store.read(new).await?, comparison(&store, request.options.clone(), Limits::default()));
    let (old, new) = (objects_in(&old, comparison.limits).await?, objects_in(&new, comparison.limits).await?);
    blocking(move || diff_objects(&old, &new, None, &comparison)).await
}

/// What an upgrade is about to do.
pub(super) struct Outlook<'o> {
    pub current: Option<&'o Record>,
    pub draft: &'o Draft,
    /// None if no hook runs.
    pub stages: Option<[Stage; 2]>,
    /// With the verdict on each object that it drops. None if the cluster is not asked.
    pub plan: Option<(&'o Plan, &'o [Verdict])>,
}

impl Operation {
    /// Puts the diff in the outcome. A real upgrade goes on without one that cannot be made.
    pub(super) async fn report_diff(&self, sides: Result<Sides>, crds: &CrdPlan, limits: Limits) -> Result<()> {
        let request = comparison(
            &self.store,
            self.preview.as_ref().map(|preview| preview.options.clone()).unwrap_or_default(),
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
            Ok(diff) => self.report.outcome().diff = Some(diff),
            Err(error) if self.preview.is_some() => return Err(error),
            Err(error) => self.client.warn(Diagnostic::warning("no_diff", format!("the upgrade has no diff: {error}"))),
        }
        Ok(())
    }

    /// A diff has the server try nothing, but the live objects tell of conflicts too.
    pub(super) fn warn_of_conflicts(&self, plan: &Plan, method: Method) {
        for step in &plan.steps {
            let fields: Vec<String> = step.conflicts(method).iter().map(ToString::to_string).collect();
            if !fields.is_empty() {
                let (object, fields) = (&step.target.id, fields.join(", "));
                let message = format!(
                    "{object}: another manager has {fields}, so the upgrade needs --force-conflicts or --ignore"
                );
                self.client.warn(Diagnostic::warning(FIELD_CONFLICT, message));
            }
        }
    }

    pub(super) async fn sides(&self, outlook: &Outlook<'_>) -> Result<Sides> {
        let Draft { record: next, renderer, method, .. } = outlook.draft;
        let mut sides = Sides { new: objects_in(next, renderer.request.limits).await?, ..Sides::default() };
        if let Some(record) = outlook.current {
            sides.old = objects_in(record, renderer.request.limits).await?;
            if sides.old != sides.new {
                let has_same_inputs = has_same_inputs(record, next);
                let both = render::Sides {
                    record,
                    stored: &sides.old,
                    new: &sides.new,
                    new_values: &next.config,
                    has_same_inputs,
                };
                sides.settled = Some(renderer.settle(both).await?);
            }
        }
        let runs = |hook: &Hook| outlook.stages.iter().flatten().any(|stage| stage.has(hook));
        let clearing: Vec<Hook> =
            next.hooks.iter().filter(|hook| runs(hook) && clears_its_name(hook)).cloned().collect();
        let clearing_hooks = &observe::shipped(&clearing, std::iter::empty(), &next.namespace);
        let is_live = self.preview.as_ref().is_some_and(|preview| preview.live);
        Ok(match outlook.plan {
            Some((plan, verdicts)) => sides.follow(&View { plan, verdicts, clearing_hooks, method: *method, is_live }),
            None => sides,
        })
    }
}

fn comparison(store: &Store, options: DiffOptions, limits: Limits) -> ManifestDiffRequest {
    let mut request = ManifestDiffRequest::default();
    (request.namespace, request.options, request.limits) = (store.namespace.clone(), options, limits);
    request
}
