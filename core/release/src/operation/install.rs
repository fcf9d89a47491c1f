//! Install and upgrade, which differ only in what they make of the history.

use charthouse_chart::Output;
use charthouse_model::release::{
    Action, CrdPolicy, DryRun, InstallRequest, Phase, Reason, Status, UpgradeRequest, WaitStrategy,
};
use charthouse_model::{Diff, ErrorCode, Result};
use serde_json::json;

use super::Operation;
use super::deploy::{Cleanup, Deployment, Ended};
use super::draft::{Draft, Past};
use super::ensure::Comparison;
use super::resume::Resumption;
use crate::cluster::{Resource, Target, WriteOptions};
use crate::execute::{HookOptions, Ledger, Method};
use crate::failure::invalid_request;
use crate::plan::course::{self, Command, Course, Undo};
use crate::plan::crds::CrdPlan;
use crate::plan::deletion::Rules;
use crate::plan::hooks::Stage;
use crate::plan::{self, Adoption, Earlier, Plan, Step, Verb, served};
use crate::render::{Files, hide_secrets};
use crate::store::{History, Record, SYSTEM_LABELS};
use crate::{SharedChart, observe};

/// What the caller has asked for.
pub(super) struct Order {
    pub chart: SharedChart,
    pub request: UpgradeRequest,
    pub command: Command,
    pub files: Files,
}

/// What came of one look at the history.
enum Prepared {
    Deploy(Box<Deployment>, Option<Undo>),
    Repair(Box<Record>, Vec<Step>),
    Done,
}

impl Operation {
    pub(super) async fn install(&self, chart: SharedChart, request: InstallRequest) -> Result<()> {
        let command = Command::Install { replace: request.replace };
        self.carry_out(chart, request.into(), command).await
    }

    pub(super) async fn upgrade(&self, chart: SharedChart, request: UpgradeRequest) -> Result<()> {
        let command = Command::Upgrade { install: request.install };
        self.carry_out(chart, request, command).await
    }

    async fn carry_out(&self, chart: SharedChart, mut request: UpgradeRequest, command: Command) -> Result<()> {
        check(&request)?;
        if request.rollback_on_failure && request.wait == WaitStrategy::HookOnly {
            request.wait = WaitStrategy::Watcher;
        }
        let order = Order { chart, request, command, files: Files::default() };
        let request = &order.request;
        loop {
            let history = match (command, request.dry_run) {
                (Command::Install { .. }, DryRun::Client | DryRun::Server) => History::default(),
                (_, dry_run) => self.turn(request.recover, dry_run != DryRun::None).await?,
            };
            match self.client.cancellable(Box::pin(self.prepare(&order, &history))).await? {
                Prepared::Done => return Ok(()),
                Prepared::Repair(record, steps) => {
                    if self.repair(&history, *record, &steps, request).await? {
                        return Ok(());
                    }
                }
                Prepared::Deploy(deployment, undo) => match (self.deploy(&history, *deployment).await?, undo) {
                    (Some(Ended { result: Err(error), run }), Some(undo)) if error.code != ErrorCode::Superseded => {
                        return Err(Box::pin(self.afresh().undo(undo, request, run, error)).await);
                    }
                    (Some(ended), _) => return ended.result,
                    (None, _) => {}
                },
            }
            self.may_start_over()?;
        }
    }

    /// Observes, renders and plans. The chart may need its CRDs to render, so those are written on the way.
    async fn prepare(&self, order: &Order, history: &History) -> Result<Prepared> {
        let request = &order.request;
        let course = Course::of(order.command, history, &request.name)?;
        let records = observe::live_records(&self.store, history).await?;
        let past = Past { course, records, next_revision: history.next_revision() };
        let mut draft = self.draft(order, &past).await?;
        let is_offline = course == Course::Install && request.dry_run == DryRun::Client;
        let mut crds = CrdPlan::default();
        if !is_offline {
            crds = self.provide_crds(&draft, request).await?;
            draft.renderer.discover().await?;
        }
        let lacked_crds = crds.steps.iter().any(|step| step.verb == Verb::Create);
        if request.skip_unchanged
            && let Some(prepared) = self.skip_unchanged(request, &past, &draft, lacked_crds).await?
        {
            return Ok(prepared);
        }

        let base = course::base(order.command, history);
        let earlier = observe::earlier_objects(&self.client, &past.records, base).await?;
        let (output, resumption) = self.render(order.command, &past, &earlier, &mut draft).await?;
        let mut plan = None;
        if !is_offline {
            let _phase = self.client.phase(Phase::Plan);
            let mut objects = observe::objects_of(&self.client, &draft.record).await?;
            if request.dry_run != DryRun::None && lacked_crds {
                objects.unserved.clear();
            }
            let mut planned = self.plan(request, history, served(objects)?, earlier).await?;
            if !planned.dropped.objects.is_empty() {
                let files = draft.crds.iter().map(|file| (&*file.path, &*file.data));
                planned.dropped.rules.shipped = observe::shipped(&draft.record.hooks, files, &self.store.namespace);
                planned.dropped.rules.shipped.extend(resumption.left_alone.iter().cloned());
            }
            plan = Some(planned);
        }
        if matches!(order.command, Command::Upgrade { .. }) {
            self.report_diff(past.current(), &draft.record, &draft.renderer).await?;
        }
        let Some(plan) = plan.filter(|_| request.dry_run == DryRun::None) else {
            return self.report_dry_run(request, draft.record, output).map(|()| Prepared::Done);
        };
        draft.record = draft.renderer.add_account(draft.record).await?;
        if course != Course::Upgrade && request.create_namespace {
            self.create_namespace().await?;
        }
        let undo = request.rollback_on_failure.then(|| course.undo(history, resumption.has_remains));
        Ok(Prepared::Deploy(Box::new(deployment(request, past, draft, plan, &resumption, undo)), undo))
    }

    /// Plans the files of `crds/`, and writes them unless this is a dry run.
    async fn provide_crds(&self, draft: &Draft, request: &UpgradeRequest) -> Result<CrdPlan> {
        if draft.crds.is_empty() || request.crds == CrdPolicy::Skip {
            return Ok(CrdPlan::default());
        }
        let crds =
            plan::crds::plan(observe::crds(&self.client, &draft.crds, &self.store.namespace).await?, request.crds)?;
        crds.warnings.iter().for_each(|warning| self.client.warn(warning.clone()));
        if request.dry_run == DryRun::None && !crds.steps.is_empty() {
            draft.clone().foresee_size().await?;
            self.executor().apply_crds(&crds.steps).await?;
        }
        Ok(crds)
    }

    /// None if a new revision is needed.
    async fn skip_unchanged(
        &self,
        request: &UpgradeRequest,
        past: &Past,
        draft: &Draft,
        lacked_crds: bool,
    ) -> Result<Option<Prepared>> {
        let Comparison { reason, repairs } = self.compare(past.latest(), draft).await?;
        self.report.outcome().reason =
            Some(if reason == Reason::Unchanged && lacked_crds { Reason::ObjectsMissing } else { reason });
        let (Some(steps), Some(latest)) = (repairs, past.latest()) else { return Ok(None) };
        self.report.release(latest, request.include_record);
        self.report.outcome().diff = Some(Diff::default());
        if request.dry_run != DryRun::None {
            return Ok(Some(Prepared::Done));
        }
        if !steps.is_empty() {
            return Ok(Some(Prepared::Repair(Box::new(latest.clone()), steps)));
        }
        self.await_release(latest, request).await.map(|()| Some(Prepared::Done))
    }

    async fn render(
        &self,
        command: Command,
        past: &Past,
        earlier: &[Earlier],
        draft: &mut Draft,
    ) -> Result<(Output, Resumption)> {
        let phase = self.client.phase(Phase::Render);
        // First, as a mistyped key may be why the render fails.
        draft.renderer.mistyped_values().await?.into_iter().for_each(|warning| self.client.warn(warning));
        let (output, resumption) = if past.course == Course::Resume {
            self.render_resumed(command, past, earlier, draft).await?
        } else {
            let resumption = Resumption { has_remains: !past.records.is_empty(), ..Resumption::default() };
            (draft.renderer.render().await?, resumption)
        };
        drop(phase);
        output.warnings.iter().for_each(|warning| self.client.warn(warning.clone()));
        draft.accept(&output).await?;
        Ok((output, resumption))
    }

    async fn plan(
        &self,
        request: &UpgradeRequest,
        history: &History,
        targets: Vec<Target>,
        earlier: Vec<Earlier>,
    ) -> Result<Plan> {
        let live = observe::live_metadata(&self.client, &targets).await?;
        let adoption = if request.take_ownership { Adoption::Take } else { Adoption::Refuse };
        let rules = Rules::new(self.owner(), request.force_delete);
        plan::plan(targets, earlier, &live, rules, adoption, course::follows_uninstall(history))
    }

    fn report_dry_run(&self, request: &UpgradeRequest, mut record: Record, output: Output) -> Result<()> {
        if request.hide_secret {
            hide_secrets(output, &mut record.manifest, &mut record.hooks)?;
        }
        record.info.description = request.description.clone().unwrap_or_else(|| "Dry run complete".into());
        self.report.release(&record, request.include_record);
        Ok(())
    }

    async fn create_namespace(&self) -> Result<()> {
        let name = &self.store.namespace;
        let mut target = Target::new(&Resource::new("v1", "Namespace", "namespaces", false), "", name);
        target.content =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": {"name": name}}});
        match self.client.get(&target).await {
            Ok(None) => {
                let (step, method) =
                    (Step::outside_manifest(target, None), Method { server_side: true, ..Method::default() });
                self.executor().apply(&step, method, &Ledger::default()).await.map(drop)
            }
            Ok(Some(_)) => Ok(()),
            // Whoever may neither read nor create it may still have rights within it.
            Err(error) if error.code == ErrorCode::Forbidden => {
                if self.client.create(&target, &target.content, WriteOptions::default()).await.is_ok() {
                    self.report.note(&target.id, Action::Created);
                }
                Ok(())
            }
            Err(error) => Err(error),
        }
    }
}

fn deployment(
    request: &UpgradeRequest,
    past: Past,
    draft: Draft,
    plan: Plan,
    resumption: &Resumption,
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
        stages: (!request.no_hooks).then(|| Stage::around(status, resumption.is_also_upgrade)),
        options: HookOptions { method: draft.method, wait: request.wait, logs: request.hook_logs },
        wait_for_jobs: request.wait_for_jobs,
        cleanup,
        history_max: request.history_max,
        include_record: request.include_record,
        success: request.description.clone().unwrap_or_else(|| success.into()),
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
