//! Install and upgrade, which differ only in what they make of the history.

use charthouse_chart::Basis;
use charthouse_model::release::{
    Action, ApplyMethod, DryRun, InstallRequest, Phase, Reason, RollbackRequest, ServerSide, Status, UninstallRequest,
    UpgradeRequest, WaitStrategy,
};
use charthouse_model::{Diff, Error, ErrorCode, RenderRequest, Result};
use serde_json::json;

use super::apply::Method;
use super::deploy::Deployment;
use super::ensure::{Fingerprint, Verdict};
use super::plan::{Step, served};
use super::render::{Files, LiveHost, Renderer, blocking, hooks_of, manifest_of};
use super::{Operation, invalid_request};
use crate::SharedChart;
use crate::cluster::{Resource, Target, WriteOptions, locked};
use crate::store::{self, History, Info, Labels, Record, SYSTEM_LABELS, internal};

/// Which command was given.
#[derive(Clone, Copy, PartialEq)]
enum Command {
    Install { replace: bool },
    Upgrade,
}

/// What came of one look at the history.
enum Prepared {
    Deploy(Box<Deployment>),
    Repair(Box<Record>, Vec<Step>),
    Done,
}

impl Operation {
    pub(super) async fn install(&self, chart: SharedChart, request: InstallRequest) -> Result<()> {
        // An upgrade request has every field of an install request but this one.
        let mut fields = serde_json::to_value(&request).map_err(internal)?;
        fields.as_object_mut().and_then(|fields| fields.remove("replace"));
        let mut upgrade: UpgradeRequest = serde_json::from_value(fields).map_err(internal)?;
        upgrade.values = request.values;
        self.install_or_upgrade(&chart, upgrade, Command::Install { replace: request.replace }).await
    }

    pub(super) async fn upgrade(&self, chart: SharedChart, request: UpgradeRequest) -> Result<()> {
        self.install_or_upgrade(&chart, request, Command::Upgrade).await
    }

    async fn install_or_upgrade(
        &self,
        chart: &SharedChart,
        mut request: UpgradeRequest,
        command: Command,
    ) -> Result<()> {
        check(&request)?;
        if request.rollback_on_failure && request.wait == WaitStrategy::HookOnly {
            request.wait = WaitStrategy::Watcher;
        }
        let files = Files::default();
        loop {
            let history = match (command, request.dry_run) {
                (Command::Install { .. }, DryRun::Client | DryRun::Server) => History::default(),
                (_, dry_run) => self.turn(request.recover, dry_run != DryRun::None).await?,
            };
            let prepared = Box::pin(self.prepare(chart, &request, command, &history, &files));
            match self.client.cancellable(prepared).await? {
                Prepared::Done => return Ok(()),
                Prepared::Repair(record, steps) => {
                    if self.repair(&history, *record, &steps, &request).await? {
                        return Ok(());
                    }
                }
                Prepared::Deploy(deployment) => {
                    let is_install = deployment.record.info.status == Status::PendingInstall;
                    match self.deploy(&history, *deployment).await? {
                        Some(Err(error)) if request.rollback_on_failure && error.code != ErrorCode::Superseded => {
                            return Err(Box::pin(self.afresh().undo(&request, &history, is_install, error)).await);
                        }
                        Some(result) => return result,
                        None => {}
                    }
                }
            }
            self.may_start_over()?;
        }
    }

    /// Renders and plans. Of all that it writes, CRDs and the namespace, nothing belongs to the release.
    async fn prepare(
        &self,
        chart: &SharedChart,
        request: &UpgradeRequest,
        command: Command,
        history: &History,
        files: &Files,
    ) -> Result<Prepared> {
        let is_install = is_install(request, command, history)?;
        let is_dry_run = request.dry_run != DryRun::None;
        let is_offline = is_install && request.dry_run == DryRun::Client;
        let earlier = self.live_records(history).await?;
        // Helm upgrades from the last deployed revision, or else from the latest.
        let deployed = earlier.iter().rfind(|record| record.info.status == Status::Deployed);
        let (current, latest) = if is_install { (None, None) } else { (deployed.or(earlier.last()), earlier.last()) };
        let inherited = latest.is_none_or(Record::is_server_side);
        // A new release has nothing to replace, so Helm lets the flag pass beside server-side apply.
        let force_replace = request.force_replace && (!is_install || request.server_side == ServerSide::False);
        let mut method = Method::choose(request.server_side, inherited, request.force_conflicts, force_replace)?;
        method.strict = !request.disable_openapi_validation;

        let mut renderer = self.renderer(chart, request, current, files)?;
        if !is_install {
            (renderer.request.revision, renderer.request.is_upgrade) = (history.next_revision(), true);
        }
        let resolved = renderer.resolve().await?;
        renderer.check_schemas(&request.schemas).await?;
        let mut record = self.pending_record(request, history, current, latest, method);
        record.chart = Some(store::stored_chart((**chart).as_ref(), &resolved)?);
        record.config = resolved.values;
        let options = json!([record.head.labels, method.server_side, request.crds]);
        let fingerprint = Fingerprint::new(store::digest((**chart).as_ref(), &options), &renderer.request);
        fingerprint.store_in(&mut record);

        let mut lacked_crds = false;
        if !is_offline {
            let crds = self.plan_crds(&resolved.crds, request.crds).await?;
            lacked_crds = crds.iter().any(|step| step.live.is_none());
            if !is_dry_run && !crds.is_empty() {
                foresee_size(record.clone(), renderer.clone()).await?;
                self.apply_crds(crds).await?;
            }
            renderer.discover().await?;
        }
        if request.skip_unchanged {
            let verdict = self.compare(latest, &record, &fingerprint, &renderer).await?;
            let reason = match verdict.reason {
                Reason::Unchanged if lacked_crds => Reason::ObjectsMissing,
                reason => reason,
            };
            locked(&self.outcome).reason = Some(reason);
            if let (Verdict { repairs: Some(steps), .. }, Some(latest)) = (verdict, latest) {
                self.report(latest, request.include_record);
                locked(&self.outcome).diff = Some(Diff::default());
                if is_dry_run {
                    return Ok(Prepared::Done);
                }
                if !steps.is_empty() {
                    return Ok(Prepared::Repair(Box::new(latest.clone()), steps));
                }
                return self.await_release(latest, request).await.map(|()| Prepared::Done);
            }
        }

        let output = {
            let _phase = self.client.phase(Phase::Render);
            // First, as a mistyped key may be why the render fails.
            renderer.mistyped_values().await?.into_iter().for_each(|warning| self.client.warn(warning));
            renderer.render().await?
        };
        output.warnings.iter().for_each(|warning| self.client.warn(warning.clone()));
        (record.manifest, record.hooks) = (manifest_of(&output, false), hooks_of(&output)?);
        record.info.notes.clone_from(&output.notes);
        let mut record = checked_size(record, chart).await?;
        let mut plan = None;
        if !is_offline {
            let _phase = self.client.phase(Phase::Plan);
            let mut objects = self.objects_of(&record).await?;
            if is_dry_run && lacked_crds {
                objects.unserved.clear();
            }
            plan = Some(self.plan(served(objects)?, &earlier, request.take_ownership).await?);
        }
        if command == Command::Upgrade {
            self.report_diff(current, &record, &renderer).await?;
        }
        let Some(plan) = plan.filter(|_| !is_dry_run) else {
            record.manifest = manifest_of(&output, request.hide_secret);
            record.info.description = request.description.clone().unwrap_or_else(|| "Dry run complete".into());
            self.report(&record, request.include_record);
            return Ok(Prepared::Done);
        };
        if is_install && request.create_namespace {
            self.create_namespace().await?;
        }
        let success = if is_install { "Install complete" } else { "Upgrade complete" };
        Ok(Prepared::Deploy(Box::new(Deployment {
            record,
            plan,
            earlier,
            method,
            wait: request.wait,
            wait_for_jobs: request.wait_for_jobs,
            no_hooks: request.no_hooks,
            cleanup_on_fail: request.cleanup_on_fail && !is_install,
            history_max: request.history_max,
            include_record: request.include_record,
            success: request.description.clone().unwrap_or_else(|| success.into()),
        })))
    }

    fn renderer(
        &self,
        chart: &SharedChart,
        request: &UpgradeRequest,
        current: Option<&Record>,
        files: &Files,
    ) -> Result<Renderer> {
        let mut render = RenderRequest::new(&self.store.name);
        render.namespace.clone_from(&self.store.namespace);
        render.values.clone_from(&request.values);
        render.common_labels.clone_from(&request.common_labels);
        render.common_annotations.clone_from(&request.common_annotations);
        render.common_labels_in_selectors = request.common_labels_in_selectors;
        render.skip_schema_validation = request.skip_schema_validation;
        render.render_subchart_notes = request.render_subchart_notes;
        render.enable_dns = request.enable_dns;
        render.limits = request.limits;
        let mut basis = Basis::default();
        if let Some(current) = current.filter(|_| !request.reset_values) {
            basis.earlier.clone_from(&current.config);
            basis.merges_earlier = request.reuse_values || request.reset_then_reuse_values;
            basis.defaults = request.reuse_values.then(|| current.all_values()).transpose()?;
        }
        let host = LiveHost::new(&self.client, files, request.dry_run != DryRun::Client);
        Ok(Renderer { chart: chart.clone(), request: render, basis, program: request.post_renderer.clone(), host })
    }

    fn pending_record(
        &self,
        request: &UpgradeRequest,
        history: &History,
        current: Option<&Record>,
        latest: Option<&Record>,
        method: Method,
    ) -> Record {
        let time = self.client.now();
        let first_deployed = current.map_or(&time, |current| &current.info.first_deployed).clone();
        let mut record = Record {
            name: self.store.name.clone(),
            namespace: self.store.namespace.clone(),
            version: history.next_revision(),
            info: Info { first_deployed, last_deployed: time, ..Info::default() },
            apply_method: Some(if method.server_side { ApplyMethod::ServerSide } else { ApplyMethod::ClientSide }),
            ..Record::default()
        };
        match current {
            None => record.set_status(Status::PendingInstall, "Initial install underway"),
            Some(_) => record.set_status(Status::PendingUpgrade, "Preparing upgrade"),
        }
        let mut labels: Labels = latest.map(|latest| latest.head.user_labels()).unwrap_or_default();
        labels.extend(request.labels.clone());
        labels.retain(|_, value| value != "null");
        record.head.labels = labels;
        record
    }

    async fn create_namespace(&self) -> Result<()> {
        let name = &self.store.namespace;
        let mut target = Target::new(&Resource::new("v1", "Namespace", "namespaces", false), "", name);
        target.content =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": {"name": name}}});
        match self.client.get(&target).await {
            Ok(None) => {
                let step = Step { target, earlier: Vec::new(), live: None };
                self.apply(&step, Method { server_side: true, ..Method::default() }).await.map(drop)
            }
            Ok(Some(_)) => Ok(()),
            // Whoever may neither read nor create it may still have rights within it.
            Err(error) if error.code == ErrorCode::Forbidden => {
                if self.client.create(&target, &target.content, WriteOptions::default()).await.is_ok() {
                    self.note(&target.id, Action::Created);
                }
                Ok(())
            }
            Err(error) => Err(error),
        }
    }

    /// Uninstalls or rolls back after `error`, and says in it how that went.
    async fn undo(self, request: &UpgradeRequest, history: &History, is_install: bool, mut error: Error) -> Error {
        let _phase = self.client.phase(Phase::Undo);
        let failed = Some(history.next_revision());
        let succeeded = history.0.iter().rfind(|head| matches!(head.status(), Status::Deployed | Status::Superseded));
        let (undone, participle) = if is_install {
            let mut uninstall = UninstallRequest::new(&request.name);
            (uninstall.no_hooks, uninstall.wait) = (request.no_hooks, request.wait);
            (self.uninstall(&uninstall, failed).await, "uninstalled")
        } else if let Some(succeeded) = succeeded {
            let mut rollback = RollbackRequest::new(&request.name);
            rollback.revision = Some(succeeded.revision());
            (rollback.no_hooks, rollback.wait, rollback.wait_for_jobs) =
                (request.no_hooks, request.wait, request.wait_for_jobs);
            (rollback.force_conflicts, rollback.force_replace) = (request.force_conflicts, request.force_replace);
            (rollback.history_max, rollback.include_record) = (request.history_max, request.include_record);
            (self.rollback(&rollback, failed).await, "rolled back")
        } else {
            (Err(Error::new(ErrorCode::InvalidRelease, "no earlier revision succeeded")), "rolled back")
        };
        locked(&self.outcome).rolled_back = undone.is_ok();
        let (name, cause) = (&request.name, &error.message);
        error.message = match undone {
            Ok(()) => format!(
                "release {name} failed, and has been {participle} due to rollback-on-failure being set: {cause}"
            ),
            Err(second) => format!("release {name} failed: {cause}\nand it could not be {participle}: {second}"),
        };
        error
    }
}

fn check(request: &UpgradeRequest) -> Result<()> {
    if request.hide_secret && request.dry_run == DryRun::None {
        return Err(invalid_request("hiding Kubernetes secrets requires a dry-run mode"));
    }
    match request.labels.keys().find(|name| SYSTEM_LABELS.contains(&name.as_str())) {
        Some(name) => Err(invalid_request(format!("the label {name:?} is reserved for Helm's own use"))),
        None => Ok(()),
    }
}

/// Whether the new revision is an install, or why there can be none.
fn is_install(request: &UpgradeRequest, command: Command, history: &History) -> Result<bool> {
    let status = history.latest().map(|head| head.status());
    let is_absent = matches!(status, None | Some(Status::Uninstalled)) || history.is_half_installed();
    match command {
        Command::Install { replace } => {
            let is_replaceable = replace && matches!(status, Some(Status::Failed | Status::Uninstalled));
            if status.is_none() || history.is_half_installed() || is_replaceable {
                return Ok(true);
            }
            Err(Error::new(ErrorCode::ReleaseExists, "cannot reuse a name that is still in use"))
        }
        Command::Upgrade if is_absent && request.install => Ok(true),
        Command::Upgrade => match status {
            None | Some(Status::Uninstalled) => {
                Err(Error::new(ErrorCode::ReleaseNotFound, format!("{:?} has no deployed releases", request.name)))
            }
            Some(Status::Uninstalling) => {
                let message = format!("{:?} is partly uninstalled; uninstall it again, or use --recover", request.name);
                Err(Error::new(ErrorCode::InvalidRelease, message))
            }
            Some(_) => Ok(false),
        },
    }
}

/// CRDs are written before the render that counts, so a trial must show that the record will fit.
async fn foresee_size(mut record: Record, mut renderer: Renderer) -> Result<()> {
    renderer.host = renderer.host.apart();
    renderer.discover().await?;
    // The trial may fail for want of those CRDs, and a post-renderer may not expect one.
    if !renderer.has_post_renderer()
        && let Ok(output) = renderer.render().await
    {
        (record.manifest, record.hooks) = (manifest_of(&output, false), hooks_of(&output)?);
    }
    checked_size(record, &renderer.chart).await.map(drop)
}

async fn checked_size(record: Record, chart: &SharedChart) -> Result<Record> {
    let chart = chart.clone();
    blocking(move || store::check_size(&record, (*chart).as_ref()).map(|()| record)).await
}
