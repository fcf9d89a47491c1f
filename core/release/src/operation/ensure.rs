//! Deciding whether an upgrade would change anything, and repairing live objects if only they differ.

use std::collections::HashSet;

use charthouse_model::Result;
use charthouse_model::release::{DriftKind, Phase, Reason, Status, UpgradeRequest, WaitStrategy};

use super::Operation;
use super::draft::Draft;
use super::sameness::changes_nothing;
use crate::cluster::Target;
use crate::execute::{Ledger, Method};
use crate::manifest::Objects;
use crate::plan::{Step, served};
use crate::render::Fingerprint;
use crate::store::{History, Lease, Record};
use crate::{inspect, observe};

pub(super) struct Comparison {
    pub reason: Reason,
    /// The objects to restore. None if a new revision is needed.
    pub repairs: Option<Vec<Step>>,
}

impl Operation {
    /// Compares the latest revision with the one that would be made, then with the live objects.
    pub(super) async fn compare(&self, latest: Option<&Record>, next: &Draft) -> Result<Comparison> {
        let upgrade = |reason| Ok(Comparison { reason, repairs: None });
        let Some(latest) = latest else { return upgrade(Reason::Absent) };
        if latest.head.status() != Status::Deployed {
            return upgrade(Reason::Failed);
        }
        if latest.config != next.record.config {
            return upgrade(Reason::ValuesChanged);
        }
        let Some(stored) = Fingerprint::of(latest).filter(|stored| stored.digest == next.digest) else {
            return upgrade(Reason::ManifestChanged);
        };
        let mut renderer = next.renderer.clone();
        renderer.request.revision = stored.revision;
        renderer.request.is_upgrade = stored.is_upgrade;
        let phase = self.client.phase(Phase::Render);
        if !changes_nothing(latest, renderer).await? {
            return upgrade(Reason::ManifestChanged);
        }
        drop(phase);
        let _phase = self.client.phase(Phase::Plan);
        let Objects { mut targets, unserved } = observe::objects_of(&self.client, latest).await?;
        let drifts = inspect::differences(&self.client, &targets).await?;
        if drifts.is_empty() {
            // Objects whose kind is gone are missing, and nothing that is left to restore can bring it back.
            served(Objects { targets: Vec::new(), unserved })?;
        }
        let drifted: HashSet<_> = drifts.iter().map(|drift| &drift.object).collect();
        targets.retain(|target| drifted.contains(&target.id));
        let live = observe::live_metadata(&self.client, &targets).await?;
        let step = |target: Target| Step {
            earlier: vec![target.content.clone()],
            ..Step::outside_manifest(target.clone(), live.get(&target.key()).cloned())
        };
        let steps: Vec<Step> = targets.into_iter().map(step).collect();
        let reason = match drifts.iter().any(|drift| drift.kind == DriftKind::Missing) {
            true => Reason::ObjectsMissing,
            false if drifts.is_empty() => Reason::Unchanged,
            false => Reason::ObjectsDrifted,
        };
        Ok(Comparison { reason, repairs: Some(steps) })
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
        // Whoever changed a field now manages it, so there is no repair without force.
        let method =
            Method { server_side: record.is_server_side(), force_conflicts: true, repairs: true, ..Method::default() };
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

    pub(super) async fn await_release(&self, record: &Record, request: &UpgradeRequest) -> Result<()> {
        if request.wait == WaitStrategy::HookOnly {
            return Ok(());
        }
        let targets = observe::objects_of(&self.client, record).await?.targets;
        self.executor().await_ready(targets, request.wait, request.wait_for_jobs).await
    }
}
