//! What an upgrade changes, and what differs between two revisions.

use charthouse_check::diff::diff_objects;
use charthouse_model::release::{DiffRevisionRequest, DiffUpgradeRequest, DryRun, UpgradeRequest};
use charthouse_model::{Diagnostic, Diff, DiffOptions, Limits, ManifestDiffRequest, Result};

use super::Operation;
use crate::render::{Renderer, Sides, blocking, objects_in};
use crate::store::{Record, Store, not_found};
use crate::{Client, SharedChart, inspect};

/// Set on an operation that runs only for its diff.
#[derive(Clone, Copy, Default)]
pub(super) struct Preview {
    live: bool,
    options: DiffOptions,
}

pub async fn diff_upgrade(client: Client, chart: SharedChart, request: DiffUpgradeRequest) -> Result<Diff> {
    let (preview, install) = (Preview { live: request.live, options: request.options }, request.install);
    let mut upgrade = UpgradeRequest::from(request);
    upgrade.install = install;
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
    let (new, comparison) = (store.read(new).await?, comparison(&store, request.options, Limits::default()));
    let (old, new) = (objects_in(&old, comparison.limits).await?, objects_in(&new, comparison.limits).await?);
    blocking(move || diff_objects(&old, &new, None, &comparison)).await
}

impl Operation {
    /// Puts the diff in the outcome. A real upgrade goes on without one that cannot be made.
    pub(super) async fn report_diff(&self, old: Option<&Record>, new: &Record, renderer: &Renderer) -> Result<()> {
        match self.diff(old, new, renderer).await {
            Ok(diff) => self.report.outcome().diff = Some(diff),
            Err(error) if self.preview.is_some() => return Err(error),
            Err(error) => self.client.warn(Diagnostic::warning("no_diff", format!("the upgrade has no diff: {error}"))),
        }
        Ok(())
    }

    async fn diff(&self, old: Option<&Record>, new: &Record, renderer: &Renderer) -> Result<Diff> {
        let (Preview { live, options }, limits) = (self.preview.unwrap_or_default(), renderer.request.limits);
        if !live && old.is_some_and(|old| has_same_texts(old, new)) {
            return Ok(Diff::default());
        }
        let next = objects_in(new, limits).await?;
        let (mut stored, mut settled) = (Vec::new(), None);
        if let Some(record) = old {
            stored = objects_in(record, limits).await?;
            if stored != next {
                let sides = Sides { record, stored: &stored, new: &next, new_values: &new.config };
                settled = Some(renderer.settle(sides).await?);
            }
        }
        let old =
            if live { inspect::as_live(&self.client, stored, &next, &self.store.namespace).await? } else { stored };
        let comparison = comparison(&self.store, options, limits);
        blocking(move || diff_objects(&old, &next, settled.as_deref(), &comparison)).await
    }
}

fn comparison(store: &Store, options: DiffOptions, limits: Limits) -> ManifestDiffRequest {
    let mut request = ManifestDiffRequest::default();
    (request.namespace, request.options, request.limits) = (store.namespace.clone(), options, limits);
    request
}

fn has_same_texts(old: &Record, new: &Record) -> bool {
    let [old_hooks, new_hooks] = [old, new].map(|record| record.hooks.iter().map(|hook| &hook.manifest));
    old.manifest == new.manifest && old_hooks.eq(new_hooks)
}
