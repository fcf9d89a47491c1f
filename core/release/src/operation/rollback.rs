//! Making an earlier revision the latest, without rendering.

use charthouse_model::release::{ApplyMethod, DryRun, Phase, RollbackRequest, Status};
use charthouse_model::{Error, ErrorCode, Result};

use super::Operation;
use super::apply::Method;
use super::deploy::Deployment;
use super::ensure::DIGEST;
use super::plan::{ADOPTION_HINT, served};
use crate::store::{Head, History, INTERRUPTED, Info, Run, not_found};

impl Operation {
    /// With `undoing`, acts only while that is the latest revision.
    pub(super) async fn rollback(&self, request: &RollbackRequest, undoing: Option<u32>) -> Result<()> {
        let is_dry_run = request.dry_run != DryRun::None;
        loop {
            let history = self.turn(request.recover, is_dry_run).await?;
            still_latest(&history, undoing)?;
            let deployment = self.client.cancellable(self.prepare_rollback(request, &history)).await?;
            if is_dry_run {
                self.report(&deployment.record, request.include_record);
                return Ok(());
            }
            match self.deploy(&history, deployment).await? {
                Some(result) => return result,
                None => self.may_start_over()?,
            }
        }
    }

    async fn prepare_rollback(&self, request: &RollbackRequest, history: &History) -> Result<Deployment> {
        let _phase = self.client.phase(Phase::Plan);
        // A rollback that was cut short does not count, so that the same command goes to the same revision again.
        let counts = |head: &&Head| head.annotation(INTERRUPTED) != Some(Status::PendingRollback.as_str());
        let latest = history.0.iter().rfind(counts).or(history.latest()).ok_or_else(not_found)?;
        let revision = request.revision.filter(|&revision| revision > 0).unwrap_or(latest.revision() - 1);
        let missing = || Error::new(ErrorCode::ReleaseNotFound, format!("release has no {revision} version"));
        let mut record = self.store.find(revision).await?.ok_or_else(missing)?;
        let earlier = self.live_records(history).await?;
        let method = Method::choose(
            request.server_side,
            record.is_server_side(),
            request.force_conflicts,
            request.force_replace,
        )?;

        let mut annotations = std::mem::take(&mut record.head.annotations);
        annotations.retain(|name, _| name == DIGEST);
        record.head = Head { labels: record.head.user_labels(), annotations, ..Head::default() };
        record.version = history.next_revision();
        record.apply_method = Some(if method.server_side { ApplyMethod::ServerSide } else { ApplyMethod::ClientSide });
        record.hooks.iter_mut().for_each(|hook| hook.last_run = Run::default());
        let first_deployed = earlier.last().unwrap_or(&record).info.first_deployed.clone();
        record.info = Info { first_deployed, last_deployed: self.client.now(), deleted: String::new(), ..record.info };
        record.set_status(Status::PendingRollback, format!("Rollback to {revision}"));

        let plan = self.plan(served(self.objects_of(&record).await?)?, &earlier, false).await;
        let plan = plan.map_err(|mut error| {
            error.message = error.message.replace(ADOPTION_HINT, "");
            error
        })?;
        Ok(Deployment {
            success: request.description.clone().unwrap_or_else(|| record.info.description.clone()),
            record,
            plan,
            earlier,
            method,
            wait: request.wait,
            wait_for_jobs: request.wait_for_jobs,
            no_hooks: request.no_hooks,
            cleanup_on_fail: request.cleanup_on_fail,
            history_max: request.history_max,
            include_record: request.include_record,
        })
    }
}

/// Undoing a failed revision must not undo what another operation has done since.
pub(super) fn still_latest(history: &History, revision: Option<u32>) -> Result<()> {
    if revision.is_none() || revision == history.latest().map(Head::revision) {
        return Ok(());
    }
    Err(Error::new(ErrorCode::Superseded, "another operation has changed the release since"))
}
