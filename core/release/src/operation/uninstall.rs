//! Deleting a release.

use std::cmp::Reverse;

use charthouse_chart::install_rank;
use charthouse_model::release::{Action, DryRun, Phase, Status, UninstallRequest, WaitStrategy};
use charthouse_model::{Error, ErrorCode, Result};

use super::apply::{Method, RESOURCE_POLICY};
use super::deploy::summary;
use super::hooks::Round;
use super::plan::Earlier;
use super::rollback::still_latest;
use super::{Operation, prefixed};
use crate::store::{History, INTERRUPTED, Lease, Record, not_found, now};
use crate::wait;

impl Operation {
    /// With `undoing`, acts only while that is the latest revision.
    pub(super) async fn uninstall(&self, request: &UninstallRequest, undoing: Option<u32>) -> Result<()> {
        let is_dry_run = request.dry_run != DryRun::None;
        loop {
            let history = self.turn(request.recover, is_dry_run).await?;
            still_latest(&history, undoing)?;
            let Some(latest) = history.latest() else {
                let context = format!("uninstall: Release not loaded: {}", self.store.name);
                return if request.ignore_not_found { Ok(()) } else { Err(prefixed(context, not_found())) };
            };
            let found = self.client.cancellable(self.store.find(latest.revision())).await?;
            if let Some(mut record) = found.filter(|found| found.head.resource_version == latest.resource_version) {
                self.report(&record, false);
                if record.info.status == Status::Uninstalled && request.keep_history && !request.ignore_not_found {
                    let message = format!("the release named {:?} is already deleted", record.name);
                    return Err(Error::new(ErrorCode::ReleaseNotFound, message));
                }
                if is_dry_run || (record.info.status == Status::Uninstalled && request.keep_history) {
                    return Ok(());
                }
                let earlier = self.client.cancellable(self.live_records(&history)).await?;
                if let Some(lease) = Lease::take(&self.store, &history, &mut record).await? {
                    return self.remove(&lease, record, &earlier, request).await;
                }
            }
            self.may_start_over()?;
        }
    }

    async fn remove(
        &self,
        lease: &Lease,
        mut record: Record,
        earlier: &[Record],
        request: &UninstallRequest,
    ) -> Result<()> {
        let fenced = self.under(lease);
        let mut result = Ok(());
        if record.info.status != Status::Uninstalled {
            record.head.annotations.remove(INTERRUPTED);
            result = fenced.holding(lease, fenced.tear_down(lease, &mut record, earlier, request)).await;
        }
        match &result {
            Ok(()) => {
                let description = request.description.as_deref().unwrap_or("Uninstallation complete");
                record.set_status(Status::Uninstalled, description);
            }
            // The records stay, as they alone name the objects that are left.
            Err(error) => record.info.description = format!("Uninstall {:?} failed: {}", record.name, summary(error)),
        }
        self.report(&record, false);
        if result.is_err() {
            return result.and(lease.release(&mut record).await);
        }
        let History(heads) = lease.confirm().await?;
        // The latest goes last, so that an uninstall that dies here can be run again.
        for head in &heads[..heads.len() - 1] {
            if !request.keep_history {
                self.store.delete(head).await?;
            } else if head.status() == Status::Deployed {
                let mut older = self.store.read(head.revision()).await?;
                older.info.status = Status::Superseded;
                self.store.write(&mut older).await?;
            }
        }
        if request.keep_history { lease.release(&mut record).await } else { lease.delete(&mut record).await }
    }

    async fn tear_down(
        &self,
        lease: &Lease,
        record: &mut Record,
        earlier: &[Record],
        request: &UninstallRequest,
    ) -> Result<()> {
        let mut objects = self.earlier_objects(earlier).await?;
        self.settle_hooks(earlier).await?;
        record.set_status(Status::Uninstalling, "Deletion in progress (or silently failed)");
        record.info.deleted = now();
        lease.save(record).await?;
        // Helm applies delete hooks server-side, whatever the release's method.
        let round = Round {
            event: "pre-delete",
            phase: Phase::PreHooks,
            method: Method { server_side: true, strict: true, ..Method::default() },
            wait: request.wait,
            is_wanted: &|_| !request.no_hooks,
            logs: false,
        };
        self.run_hooks(lease, record, round).await?;

        let phase = self.client.phase(Phase::Delete);
        // Here Helm reads the policy from the manifest, and any value keeps the object.
        let is_kept = |object: &mut Earlier| {
            object.contents.last().is_some_and(|content| !content["metadata"]["annotations"][RESOURCE_POLICY].is_null())
        };
        objects.extract_if(.., is_kept).for_each(|kept| self.note(&kept.target.id, Action::Kept));
        objects.sort_by_cached_key(|object| (uninstall_rank(&object.target.id.kind), object.target.id.kind.clone()));
        let deleted = self.delete_all(&objects, request.cascade, false).await;
        let deleted = deleted.map_err(|error| prefixed("could not delete every object", error))?;
        drop(phase);
        if request.wait != WaitStrategy::HookOnly {
            let _phase = self.client.phase(Phase::Wait);
            wait::until_deleted(&self.client, &deleted, self.timeout).await?;
        }
        self.run_hooks(lease, record, Round { event: "post-delete", phase: Phase::PostHooks, ..round }).await
    }
}

/// The order of installing, reversed; but Services go right after IngressClasses, and unknown kinds stay last.
fn uninstall_rank(kind: &str) -> (bool, Reverse<usize>, bool) {
    let rank = install_rank(if kind == "Service" { "IngressClass" } else { kind });
    (rank == install_rank(""), Reverse(rank), kind == "Service")
}
