//! The next revision of an install or an upgrade, from its values to its render.

use charthouse_chart::{Basis, File, Output};
use charthouse_model::release::{DryRun, ServerSide, Status, UpgradeRequest};
use charthouse_model::{RenderRequest, Result};
use charthouse_net::blocking;
use serde_json::json;

use super::context::Operation;
use super::order::{Order, Past};
use crate::method::Method;
use crate::plan::course::{Command, Course};
use crate::render::{Fingerprint, LiveHost, Renderer, hooks_of, manifest_of};
use crate::store::{self, Info, Labels, Record};

#[derive(Clone)]
pub(super) struct Draft {
    /// Pending. It has no manifest until [`Self::accept`].
    pub record: Record,
    pub renderer: Renderer,
    pub method: Method,
    /// Of the chart and the options.
    pub digest: String,
    pub crds: Vec<File>,
}

/// Merges the values. It sends no request.
pub(super) async fn start_draft(operation: &Operation, order: &Order, past: &Past) -> Result<Draft> {
    let Order { chart, request, owners, .. } = order;
    let inherited = past.latest().map_or(request.helm_version.dialect().applies_server_side, Record::is_server_side);
    // A new release has nothing to replace, so Helm lets the flag pass beside server-side apply.
    let is_replacing = past.course == Course::Upgrade || request.server_side == ServerSide::False;
    let force_replace = request.force_replace && is_replacing;
    let mut method = Method::choose(request.server_side, inherited, request.force_conflicts, force_replace)?;
    method.strict = !request.disable_openapi_validation;

    let renderer = renderer_for(operation, order, past)?;
    let resolved = renderer.resolve().await?;
    renderer.check_schemas(&request.schemas).await?;
    let mut record = pending_record(operation, request, past, method);
    record.chart = Some(store::stored_chart((**chart).as_ref(), &resolved)?);
    record.config = resolved.values;
    owners.store_in(&mut record.head);
    let digest = store::digest((**chart).as_ref(), &json!([record.head.labels, method.server_side, request.crds]));
    Fingerprint::new(digest.clone(), &renderer).store_in(&mut record);
    Ok(Draft { record, renderer, method, digest, crds: resolved.crds })
}

fn renderer_for(operation: &Operation, order: &Order, past: &Past) -> Result<Renderer> {
    let Order { chart, request, command, files, .. } = order;
    let mut render = RenderRequest::new(&operation.store.name);
    render.namespace.clone_from(&operation.store.namespace);
    render.values.clone_from(&request.values);
    render.helm_version = request.helm_version;
    render.common_labels.clone_from(&request.common_labels);
    render.common_annotations.clone_from(&request.common_annotations);
    render.common_labels_in_selectors = request.common_labels_in_selectors;
    render.skip_schema_validation = request.skip_schema_validation;
    render.render_subchart_notes = request.render_subchart_notes;
    render.enable_dns = request.enable_dns;
    render.limits = request.limits;
    render.is_upgrade = past.course == Course::Upgrade;
    if past.course != Course::Install {
        render.revision = past.next_revision;
    }
    let mut basis = Basis::default();
    let merges = request.reuse_values || request.reset_then_reuse_values;
    // Helm takes empty values for none. To a reconciler they mean that the last one was removed.
    let is_exact = request.reset_values || (request.skip_unchanged && !request.values.is_empty() && !merges);
    let may_reuse = matches!(command, Command::Upgrade { .. }) && !is_exact;
    if let Some(current) = past.current().filter(|_| may_reuse) {
        basis.earlier.clone_from(&current.config);
        basis.merges_earlier = merges;
        basis.defaults = request.reuse_values.then(|| current.all_values_in(request.helm_version)).transpose()?;
    }
    let host = LiveHost::new(&operation.client, files, request.dry_run != DryRun::Client);
    Ok(Renderer::new(chart.clone(), render, basis, request.post_renderer.clone(), host))
}

fn pending_record(operation: &Operation, request: &UpgradeRequest, past: &Past, method: Method) -> Record {
    let time = operation.client.now();
    let first_deployed = past.current().map_or(&time, |current| &current.info.first_deployed).clone();
    let mut record = Record {
        name: operation.store.name.clone(),
        namespace: operation.store.namespace.clone(),
        version: past.next_revision,
        info: Info { first_deployed, last_deployed: time, ..Info::default() },
        apply_method: Some(method.recorded()),
        ..Record::default()
    };
    match past.course {
        Course::Install | Course::Resume => record.set_status(Status::PendingInstall, "Initial install underway"),
        Course::Upgrade => record.set_status(Status::PendingUpgrade, "Preparing upgrade"),
    }
    record.head.edit_journal(|journal| journal.owes_install = past.course == Course::Resume);
    let mut labels: Labels = past.latest().map(|latest| latest.head.user_labels()).unwrap_or_default();
    labels.extend(request.labels.clone());
    labels.retain(|_, value| value != "null");
    record.head.labels = labels;
    record
}

impl Draft {
    /// Puts a render into the record, if it fits there.
    pub async fn accept(&mut self, output: &Output) -> Result<()> {
        self.record.manifest = manifest_of(output);
        self.record.hooks = hooks_of(output)?;
        self.record.info.notes.clone_from(&output.notes);
        Fingerprint::new(self.digest.clone(), &self.renderer).store_in(&mut self.record);
        self.check_size().await
    }

    /// An install's CRDs are written before the render that counts, so a trial must show that the record will fit.
    pub async fn foresee_size(mut self) -> Result<()> {
        self.renderer.host = self.renderer.host.apart();
        self.renderer.discover().await?;
        // The trial may fail for want of those CRDs, and a post-renderer may not expect one.
        if !self.renderer.has_post_renderer()
            && let Ok(output) = self.renderer.render().await
        {
            return self.accept(&output).await;
        }
        self.check_size().await
    }

    async fn check_size(&mut self) -> Result<()> {
        let record = std::mem::take(&mut self.record);
        let chart = self.renderer.chart.clone();
        self.record = blocking(move || store::check_size(&record, (*chart).as_ref()).map(|()| record)).await?;
        Ok(())
    }
}
