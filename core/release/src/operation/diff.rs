//! What an upgrade changes, and what differs between two revisions.

use charthouse_check::diff::{diff_objects, parse_manifest};
use charthouse_model::release::{DiffRevisionRequest, DiffUpgradeRequest, DryRun, UpgradeRequest};
use charthouse_model::{Diagnostic, Diff, DiffOptions, Limits, ManifestDiffRequest, Object, Result};

use super::Operation;
use super::sameness::CLOCK_SKEW;
use crate::render::{Renderer, blocking, hooks_of, manifest_of};
use crate::store::{Hook, Record, Store, not_found};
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
    blocking(move || {
        let [old, new] = [old, new].map(|record| parse(&text(&record.manifest, &record.hooks), comparison.limits));
        diff_objects(&old?, &new?, None, &comparison)
    })
    .await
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
        let old = old.map(|old| text(&old.manifest, &old.hooks)).unwrap_or_default();
        let new = text(&new.manifest, &new.hooks);
        if old == new && !live {
            return Ok(Diff::default());
        }
        let mut twin = None;
        if renderer.host.has_varied() && !old.is_empty() {
            let mut later = renderer.clone();
            later.host.skew = CLOCK_SKEW;
            // A chart may refuse a time that far ahead, and then has nothing set apart.
            if let Ok(output) = later.render().await {
                twin = Some(text(&manifest_of(&output), &hooks_of(&output)?));
            }
        }
        let (mut old, new) = blocking(move || Ok((parse(&old, limits)?, parse(&new, limits)?))).await?;
        if live {
            old = inspect::as_live(&self.client, old, &new, &self.store.namespace).await?;
        }
        let comparison = comparison(&self.store, options, limits);
        blocking(move || {
            let twin = twin.map(|twin| parse(&twin, limits)).transpose()?;
            diff_objects(&old, &new, twin.as_deref(), &comparison)
        })
        .await
    }
}

fn comparison(store: &Store, options: DiffOptions, limits: Limits) -> ManifestDiffRequest {
    let mut request = ManifestDiffRequest::default();
    (request.namespace, request.options, request.limits) = (store.namespace.clone(), options, limits);
    request
}

/// A revision's objects and hooks as one manifest.
fn text(manifest: &str, hooks: &[Hook]) -> String {
    let hooks = hooks.iter().map(|hook| format!("\n---\n# Source: {}\n{}", hook.path, hook.manifest));
    std::iter::once(manifest.to_owned()).chain(hooks).collect()
}

fn parse(text: &str, limits: Limits) -> Result<Vec<Object>> {
    parse_manifest("the release's manifest", text.as_bytes(), limits)
}
