//! Deleting a release.

use charthouse_model::release::{DryRun, Phase, Status, UninstallRequest, WaitStrategy};
use charthouse_model::{Error, ErrorCode, Result};

use super::Operation;
use super::undo::Run;
use crate::cluster::{Target, is_outage};
use crate::execute::{HookOptions, Method, Round};
use crate::failure::{all_of, is_interruption, prefixed, summary};
use crate::observe::{self, Remains};
use crate::plan::course::owes_install;
use crate::plan::deletion::Removal;
use crate::plan::hooks::{HookStep, Stage, attempts, schedule};
use crate::store::{History, Lease, Record, not_found};
use crate::wait;

/// An uninstall that is ready to begin.
struct Teardown<'r> {
    request: &'r UninstallRequest,
    /// The records of the revisions whose objects may be in the cluster.
    earlier: Vec<Record>,
    removal: Removal,
    /// The namespaces of the release and its records, if they are among its objects. They go after the records.
    home: Removal,
}

/// What is left to do once the objects are deleted.
struct Farewell {
    deleted: Vec<Target>,
    stage: Stage,
    steps: Vec<HookStep>,
    remains: Remains,
}

impl Operation {
    /// With `undoing`, acts only while that run's is the latest revision, and deletes only what it created.
    pub(super) async fn uninstall(&self, request: &UninstallRequest, undoing: Option<&Run>) -> Result<()> {
        let is_dry_run = request.dry_run != DryRun::None;
        loop {
            let history = self.turn(request.recover, is_dry_run).await?;
            undoing.map_or(Ok(()), |run| run.check_is_latest(&history))?;
            let Some(latest) = history.latest() else {
                let context = format!("uninstall: Release not loaded: {}", self.store.name);
                return if request.ignore_not_found { Ok(()) } else { Err(prefixed(context, not_found())) };
            };
            let found = self.client.cancellable(self.store.find(latest.revision())).await?;
            if let Some(mut record) = found.filter(|found| found.head.resource_version == latest.resource_version) {
                self.report.release(&record, false);
                if record.info.status == Status::Uninstalled && request.keep_history {
                    let message = format!("the release named {:?} is already deleted", record.name);
                    return if request.ignore_not_found {
                        Ok(())
                    } else {
                        Err(Error::new(ErrorCode::ReleaseNotFound, message))
                    };
                }
                let planned = self.plan_teardown(request, &history, &record, undoing);
                let teardown = self.client.cancellable(planned).await?;
                if is_dry_run {
                    return self.client.cancellable(self.foresee_teardown(teardown)).await;
                }
                if let Some(lease) = Lease::take(&self.store, &history, &mut record).await? {
                    return self.remove(&lease, record, teardown).await;
                }
            }
            self.may_start_over()?;
        }
    }

    async fn plan_teardown<'r>(
        &self,
        request: &'r UninstallRequest,
        history: &History,
        latest: &Record,
        undoing: Option<&Run>,
    ) -> Result<Teardown<'r>> {
        let earlier = observe::live_records(&self.store, history).await?;
        let mut objects = observe::earlier_objects(&self.client, &earlier, Some(latest.version)).await?;
        let mut rules = self.rules(request.force_delete);
        rules.is_uninstall = true;
        rules.keeps_records = request.keep_history;
        rules.cascade = request.cascade;
        rules.undoing = undoing.map(|run| run.created.clone());
        if objects.iter().any(|object| !object.is_in_base) {
            rules.shipped = observe::shipped_by(latest);
        }
        let homes = [&latest.namespace, &self.store.home];
        let home = objects
            .extract_if(.., |object| object.target.key().is_namespace() && homes.contains(&&object.target.id.name));
        let home = Removal::new(home.collect(), rules.clone());
        Ok(Teardown { request, earlier, removal: Removal::new(objects, rules), home })
    }

    async fn foresee_teardown(&self, Teardown { mut removal, home, .. }: Teardown<'_>) -> Result<()> {
        removal.objects.extend(home.objects);
        self.report.foresee_removal(&removal, &observe::verdicts(&self.client, &removal).await?);
        Ok(())
    }

    async fn remove(&self, lease: &Lease, mut record: Record, teardown: Teardown<'_>) -> Result<()> {
        let (fenced, request) = (self.under(lease), teardown.request);
        let (mut result, mut aftermath) = (Ok(()), Ok(()));
        if record.info.status != Status::Uninstalled {
            match fenced.holding(lease, fenced.tear_down(lease, &mut record, &teardown)).await {
                Ok(farewell) => {
                    aftermath = fenced.holding(lease, fenced.see_off(lease, &mut record, farewell, request)).await
                }
                Err(error) => result = Err(error),
            }
        }
        // As in Helm, once every object is deleted a slow finalizer or a failed hook does not keep the release.
        let is_fatal =
            |error: &Error| is_outage(error) || !matches!(error.code, ErrorCode::Timeout | ErrorCode::HookFailed);
        if let Some(error) = result.err().or_else(|| aftermath.clone().err().filter(is_fatal)) {
            // The records stay, as they alone name the objects that are left.
            record.info.description = format!("Uninstall {:?} failed: {}", record.name, summary(&error));
            if is_interruption(&error) && record.info.status == Status::Uninstalling {
                record.head.set_interrupted(Some(Status::Uninstalling));
            }
            self.report.release(&record, false);
            self.client.warn_of(lease.release(&mut record).await);
            return Err(error);
        }
        record.set_status(Status::Uninstalled, request.description.as_deref().unwrap_or("Uninstallation complete"));
        self.report.release(&record, false);
        let cleaner = self.afresh();
        cleaner.holding(lease, cleaner.retire_older(lease, request.keep_history)).await?;
        // The latest goes last, so that an uninstall that dies before can be run again.
        if request.keep_history {
            lease.release(&mut record).await?
        } else {
            lease.delete(&mut record).await?
        }
        let left_home = async { self.await_deleted(&self.executor().remove(&teardown.home).await?, request).await };
        let left_home =
            if teardown.home.objects.is_empty() { Ok(()) } else { self.client.cancellable(left_home).await };
        all_of([aftermath, left_home]).map_err(|error| prefixed("uninstallation completed with errors", error))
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

    async fn tear_down(&self, lease: &Lease, record: &mut Record, teardown: &Teardown<'_>) -> Result<Farewell> {
        let (executor, request) = (self.executor(), teardown.request);
        let remains = observe::remains(&self.client, attempts(&teardown.earlier), record, false, self.timeout).await?;
        let stages = Stage::around(Status::Uninstalling, false);
        let [before, after] = stages.map(|stage| match request.no_hooks {
            true => Vec::new(),
            false => schedule(&record.hooks, stage, &remains.remnants, false),
        });
        executor.clear_remains(&remains, before.iter().chain(&after)).await?;
        begin_uninstall(record, stages, self.client.now());
        lease.save(record).await?;
        let options = hook_options(request);
        let round = Round { stage: stages[0], phase: Phase::PreHooks, steps: &before, remains: &remains, options };
        executor.run_hooks(lease, record, round).await?;

        let _phase = self.client.phase(Phase::Delete);
        let deleted = executor.remove(&teardown.removal).await;
        let deleted = deleted.map_err(|error| prefixed("could not delete every object", error))?;
        Ok(Farewell { deleted, stage: stages[1], steps: after, remains })
    }

    async fn see_off(
        &self,
        lease: &Lease,
        record: &mut Record,
        farewell: Farewell,
        request: &UninstallRequest,
    ) -> Result<()> {
        let Farewell { deleted, stage, steps, remains } = &farewell;
        let gone = self.await_deleted(deleted, request).await;
        let round = Round { stage: *stage, phase: Phase::PostHooks, steps, remains, options: hook_options(request) };
        all_of([gone, self.executor().run_hooks(lease, record, round).await])
    }

    async fn await_deleted(&self, deleted: &[Target], request: &UninstallRequest) -> Result<()> {
        if request.wait == WaitStrategy::HookOnly {
            return Ok(());
        }
        let _phase = self.client.phase(Phase::Wait);
        wait::until_deleted(&self.client, deleted, self.timeout).await
    }
}

/// The status is overwritten, so the journal keeps what it said.
fn begin_uninstall(record: &mut Record, stages: [Stage; 2], time: String) {
    let (was_deployed, was_owing) = (record.info.status == Status::Deployed, owes_install(&record.head));
    let is_resumed = record.head.interrupted() == Some(Status::Uninstalling);
    record.head.edit_journal(|journal| {
        journal.succeeded |= was_deployed;
        journal.owes_install = was_owing;
        journal.hooks.retain(|event, _| is_resumed || stages.iter().all(|stage| stage.event != event));
    });
    record.head.set_interrupted(None);
    record.set_status(Status::Uninstalling, "Deletion in progress (or silently failed)");
    record.info.deleted = time;
}

fn hook_options(request: &UninstallRequest) -> HookOptions {
    // Helm applies them server-side, whatever the release's method.
    let method = Method { server_side: true, strict: true, ..Method::default() };
    HookOptions { method, wait: request.wait, logs: request.hook_logs }
}
