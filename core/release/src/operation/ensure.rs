//! Deciding whether an upgrade would change anything, and repairing live objects if only they differ.

use charthouse_model::release::{DryRun, Phase, Reason, Status, UpgradeRequest, WaitStrategy};
use charthouse_model::{Diagnostic, Result};

use super::Operation;
use super::draft::Draft;
use super::install::{Order, Prepared};
use super::sameness::changes_nothing;
use crate::execute::{Ledger, Method};
use crate::manifest::Objects;
use crate::owners::Owners;
use crate::plan::crds::CrdPlan;
use crate::plan::repair::{Force, Repair};
use crate::plan::sides::Sides;
use crate::plan::{Step, Verb, served};
use crate::render::Fingerprint;
use crate::store::{History, Lease, Record};
use crate::{inspect, live, observe};

impl Operation {
    /// None if a new revision is needed.
    pub(super) async fn skip_unchanged(
        &self,
        order: &Order,
        latest: Option<&Record>,
        draft: &Draft,
        crds: &CrdPlan,
    ) -> Result<Option<Prepared>> {
        let (request, reason) = (&order.request, self.reason_to_upgrade(latest, draft).await?);
        self.report.outcome().reason = reason;
        let Some(latest) = latest.filter(|_| reason.is_none()) else { return Ok(None) };
        let repair = self.plan_repair(order, latest).await?;
        let lacks_crds = crds.steps.iter().any(|step| step.verb == Verb::Create);
        self.report.outcome().reason = Some(if lacks_crds { Reason::ObjectsMissing } else { repair.reason() });
        self.report_record(request, latest.clone())?;
        let (old, new): (Vec<_>, _) = repair.steps.iter().map(Sides::of_step).unzip();
        let sides = Sides { old: old.into_iter().flatten().collect(), new, ..Sides::default() };
        self.report_diff(Ok(sides), crds, request.limits).await?;
        for drift in &repair.left {
            let (object, fields) = (&drift.object, drift.fields.join(", "));
            let message = format!(
                "{object} is left as another has set it: {fields}; --force-conflicts takes fields back, and --take-ownership objects"
            );
            self.client.warn(Diagnostic::warning("field_taken", message));
        }
        self.report.outcome().drift = repair.left;
        if request.dry_run != DryRun::None {
            self.report.foresee_steps(&crds.steps);
            self.report.foresee_steps(&repair.steps);
            return Ok(Some(Prepared::Done));
        }
        self.executor().apply_crds(&crds.steps).await?;
        if !repair.steps.is_empty() {
            return Ok(Some(Prepared::Repair(Box::new(latest.clone()), repair.steps)));
        }
        self.await_release(latest, request).await.map(|()| Some(Prepared::Done))
    }

    /// Compares the latest revision with the one that would be made.
    async fn reason_to_upgrade(&self, latest: Option<&Record>, next: &Draft) -> Result<Option<Reason>> {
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
        let _phase = self.client.phase(Phase::Render);
        Ok((!changes_nothing(latest, renderer).await?).then_some(Reason::ManifestChanged))
    }

    async fn plan_repair(&self, order: &Order, latest: &Record) -> Result<Repair> {
        let _phase = self.client.phase(Phase::Plan);
        let Objects { targets, unserved } = observe::objects_of(&self.client, latest).await?;
        let targets = inspect::distinct(&targets);
        let live = live::read(&self.client, &targets).await?;
        let objects = targets.into_iter().zip(live).collect();
        let force = Force { fields: order.request.force_conflicts, objects: order.request.take_ownership };
        let repair = Repair::plan(objects, &self.owner(), &order.ignored, force);
        if repair.steps.is_empty() {
            // Objects whose kind is gone are missing, and nothing that is left to restore can bring it back.
            served(Objects { targets: Vec::new(), unserved })?;
        }
        Ok(repair)
    }

    /// Restores objects from the stored manifest, so that passwords stay. False if another operation was quicker.
    pub(super) async fn repair(
        &self,
        history: &History,
        mut record: Record,
        steps: &[Step],
        request: &UpgradeRequest,
    ) -> Result<bool> {
        let Some(lease) = Lease::take(&self.store, history, &mut record).await? else { return Ok(false) };
        let (server_side, force_conflicts) = (record.is_server_side(), request.force_conflicts);
        let method = Method { server_side, force_conflicts, repairs: true, ..Method::default() };
        let fenced = self.under(&lease);
        let work = async {
            let phase = self.client.phase(Phase::Apply);
            fenced.executor().apply_all(steps, method, &Ledger::default()).await?;
            drop(phase);
            fenced.await_release(&record, request).await
        };
        let result = fenced.holding(&lease, work).await;
        result.and(lease.release(&mut record).await).map(|()| true)
    }

    async fn await_release(&self, record: &Record, request: &UpgradeRequest) -> Result<()> {
        if request.wait == WaitStrategy::HookOnly {
            return Ok(());
        }
        let targets = observe::objects_of(&self.client, record).await?.targets;
        self.executor().await_ready(targets, request.wait, request.wait_for_jobs).await
    }
}
