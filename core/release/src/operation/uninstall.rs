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
use super::{Operation, all_of, prefixed};
use crate::cluster::{Target, is_outage};
use crate::store::{History, INTERRUPTED, Lease, Record, not_found};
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
        let (mut result, mut aftermath) = (Ok(Vec::new()), Ok(()));
        if record.info.status != Status::Uninstalled {
            record.head.annotations.remove(INTERRUPTED);
            result = fenced.holding(lease, fenced.tear_down(lease, &mut record, earlier, request)).await;
            // As in Helm, once every object is deleted a slow finalizer or a failed hook does not keep the release.
            if let Ok(deleted) = &result {
                aftermath = fenced.holding(lease, fenced.see_off(lease, &mut record, deleted, request)).await;
            }
            match &aftermath {
                Err(error) if is_outage(error) || !matches!(error.code, ErrorCode::Timeout | ErrorCode::HookFailed) => {
                    result = Err(error.clone())
                }
                _ => {}
            }
        }
        match &result {
            Ok(_) => {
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
        let cleaner = self.afresh();
        cleaner.holding(lease, cleaner.retire_older(lease, request.keep_history)).await?;
        // The latest goes last, so that an uninstall that dies before can be run again.
        if request.keep_history {
            lease.release(&mut record).await?
        } else {
            lease.delete(&mut record).await?
        }
        aftermath.map_err(|error| prefixed("uninstallation completed with errors", error))
    }

    async fn retire_older(&self, lease: &Lease, keep_history: bool) -> Result<()> {
        let History(heads) = lease.confirm().await?;
        let mut older: Vec<_> = heads[..heads.len() - 1].iter().collect();
        if !keep_history {
            return self.store.delete_all(&older).await;
        }
        older.retain(|head| head.status() == Status::Deployed);
        for head in older {
            let mut record = self.store.read(head.revision()).await?;
            record.info.status = Status::Superseded;
            self.store.write(&mut record).await?;
        }
        Ok(())
    }

    /// Returns the objects that it deleted.
    async fn tear_down(
        &self,
        lease: &Lease,
        record: &mut Record,
        earlier: &[Record],
        request: &UninstallRequest,
    ) -> Result<Vec<Target>> {
        let mut objects = self.earlier_objects(earlier).await?;
        self.settle_hooks(earlier).await?;
        record.set_status(Status::Uninstalling, "Deletion in progress (or silently failed)");
        record.info.deleted = self.client.now();
        lease.save(record).await?;
        self.run_delete_hooks(lease, record, request, "pre-delete", Phase::PreHooks).await?;

        let _phase = self.client.phase(Phase::Delete);
        // Here Helm reads the policy from the manifest, and any value keeps the object.
        let is_kept = |object: &mut Earlier| {
            object.contents.last().is_some_and(|content| !content["metadata"]["annotations"][RESOURCE_POLICY].is_null())
        };
        objects.extract_if(.., is_kept).for_each(|kept| self.note(&kept.target.id, Action::Kept));
        objects.sort_by_cached_key(|object| (uninstall_rank(&object.target.id.kind), object.target.id.kind.clone()));
        let deleted = self.delete_all(&objects, request.cascade, false).await;
        deleted.map_err(|error| prefixed("could not delete every object", error))
    }

    async fn see_off(
        &self,
        lease: &Lease,
        record: &mut Record,
        deleted: &[Target],
        request: &UninstallRequest,
    ) -> Result<()> {
        let mut gone = Ok(());
        if request.wait != WaitStrategy::HookOnly {
            let _phase = self.client.phase(Phase::Wait);
            gone = wait::until_deleted(&self.client, deleted, self.timeout).await;
        }
        all_of([gone, self.run_delete_hooks(lease, record, request, "post-delete", Phase::PostHooks).await])
    }

    async fn run_delete_hooks(
        &self,
        lease: &Lease,
        record: &mut Record,
        request: &UninstallRequest,
        event: &str,
        phase: Phase,
    ) -> Result<()> {
        // Helm applies them server-side, whatever the release's method.
        let method = Method { server_side: true, strict: true, ..Method::default() };
        let round = Round { event, phase, method, wait: request.wait, is_wanted: &|_| !request.no_hooks, logs: false };
        self.run_hooks(lease, record, round).await
    }
}

/// The order of installing, reversed; but Services go right after IngressClasses, and unknown kinds stay last.
fn uninstall_rank(kind: &str) -> (bool, Reverse<usize>, bool) {
    let rank = install_rank(if kind == "Service" { "IngressClass" } else { kind });
    (rank == install_rank(""), Reverse(rank), kind == "Service")
}
