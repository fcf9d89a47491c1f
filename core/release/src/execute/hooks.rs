//! Running hooks, and deleting them by their own policies.

use std::time::Duration;

use charthouse_model::release::{Action, Cascade, Event, Phase, WaitStrategy};
use charthouse_model::{Diagnostic, Error, ErrorCode, Result};
use tokio::time::Instant;

use super::{Executor, Ledger};
use crate::cluster::{Preconditions, Target};
use crate::failure::{is_outage, prefixed};
use crate::method::Method;
use crate::observe::Remains;
use crate::owners::Owners;
use crate::plan::hooks::{BEFORE_CREATION, Ending, HookStep, ON_FAILURE, ON_SUCCESS, Stage, has_policy};
use crate::plan::{Step, served};
use crate::store::{Hook, LastRun, Lease, Record};
use crate::{documents, manifest, wait};

/// How long a kind that was just registered may take to be listed. With several API servers that is five seconds.
const REGISTRATION_TIME: Duration = Duration::from_secs(8);
const REGISTRATION_POLL: Duration = Duration::from_millis(200);

/// How the hooks of an operation run.
#[derive(Clone, Copy)]
pub(crate) struct HookOptions {
    pub method: Method,
    pub wait: WaitStrategy,
    /// Reports logs whatever the hooks' own policies say.
    pub logs: bool,
}

/// The hooks of one stage.
pub(crate) struct Round<'r> {
    pub stage: Stage,
    pub phase: Phase,
    pub steps: &'r [HookStep],
    pub remains: &'r Remains,
    pub options: HookOptions,
}

/// An object to delete, and its UID if only that very object is meant.
type HookObject = (Target, Option<String>);

impl Executor {
    /// Runs the hooks one by one, and notes their runs in the record.
    pub async fn run_hooks(&self, lease: &Lease, record: &mut Record, round: Round<'_>) -> Result<()> {
        let _phase = (!round.steps.is_empty()).then(|| self.client.phase(round.phase));
        let mut passed = Vec::new();
        let mut result = Ok(());
        for step in round.steps {
            let hook = &mut record.hooks[step.index];
            if hook.delete_policies.is_empty() {
                hook.delete_policies.push(BEFORE_CREATION.into());
            }
            let objects = match step.done_by {
                Some(remnant) => self.skip_hook(hook, round.remains, remnant),
                None => match self.run_hook(lease, record, step, &round).await? {
                    Ok(objects) => objects,
                    Err(error) => {
                        result = Err(error);
                        break;
                    }
                },
            };
            record.head.edit_journal(|journal| journal.note_hook(round.stage.event, step.index));
            passed.push((step.index, objects));
        }
        // Once a hook is deleted, only the record can say that it succeeded.
        if result.is_ok() && !passed.is_empty() {
            lease.save(record).await?;
        }
        // Hooks that succeeded stay until the last has ended, as later ones may need them.
        for (index, objects) in passed.iter().rev() {
            let awaits = round.options.wait != WaitStrategy::HookOnly;
            result = result.and(self.delete_by_policy(&record.hooks[*index], objects, ON_SUCCESS, awaits).await);
        }
        result
    }

    fn skip_hook(&self, hook: &mut Hook, remains: &Remains, index: usize) -> Vec<HookObject> {
        let remnant = &remains.remnants[index];
        hook.last_run = LastRun { phase: LastRun::SUCCEEDED.into(), ..remnant.hook.last_run.clone() };
        if !remnant.has_same_inputs && !remnant.hook.has_text_of(hook) {
            let message = format!(
                "the hook {} {} has changed, but does not run again: it succeeded in the interrupted install",
                hook.kind, hook.name
            );
            self.client.warn(Diagnostic::warning("hook_skipped", message));
        }
        pinned(&remains.objects[index])
    }

    /// The inner result is the hook's own.
    async fn run_hook(
        &self,
        lease: &Lease,
        record: &mut Record,
        step: &HookStep,
        round: &Round<'_>,
    ) -> Result<Result<Vec<HookObject>>> {
        let hook = &mut record.hooks[step.index];
        let mut targets = self.hook_objects(hook, &record.namespace).await?;
        let owners = Owners::of(&record.head);
        targets.iter_mut().for_each(|target| owners.mark_hook(target, round.stage.event));
        self.delete_by_policy(hook, &by_name(&targets), BEFORE_CREATION, true).await?;
        self.delete_hook_objects(&stuck_namesakes(round.remains, &targets), true).await?;
        hook.last_run = LastRun { started_at: self.client.now(), phase: LastRun::RUNNING.into(), ..LastRun::default() };
        record.head.edit_journal(|journal| journal.stage = round.stage.event.into());
        // Whoever takes over must know that this hook may be running.
        lease.save(record).await?;

        let result = match self.create_and_await(&mut targets, step.event, round.options.method).await {
            Err(error) if is_outage(&error) => return Err(error),
            result => result,
        };
        let hook = &mut record.hooks[step.index];
        hook.last_run.completed_at = self.client.now();
        hook.last_run.phase = if result.is_ok() { LastRun::SUCCEEDED } else { LastRun::FAILED }.into();
        let ending = if result.is_ok() { ON_SUCCESS } else { ON_FAILURE };
        let shows_logs = round.options.logs || has_policy(&hook.output_log_policies, ending);
        for target in targets.iter().filter(|target| shows_logs && target.runs()) {
            self.client.warn_of(wait::emit_logs(&self.client, target).await);
        }
        let Err(mut error) = result else { return Ok(Ok(by_name(&targets))) };
        if !shows_logs {
            add_way_to_log(&mut error, hook, &targets, round.stage);
        }
        let awaits = round.options.wait != WaitStrategy::HookOnly;
        self.client.warn_of(self.delete_by_policy(hook, &by_name(&targets), ON_FAILURE, awaits).await);
        Ok(Err(prefixed(format!("{} hook {} failed", step.event, hook.path), error)))
    }

    /// The manifest, an earlier hook or an operator may have registered a hook's kind a moment ago.
    async fn hook_objects(&self, hook: &Hook, namespace: &str) -> Result<Vec<Target>> {
        let documents = documents::parse(&hook.path, hook.manifest.as_bytes())?;
        let deadline = Instant::now() + REGISTRATION_TIME.min(self.timeout);
        let mut has_looked_again = false;
        loop {
            match served(manifest::resolve(&self.client, documents.clone(), namespace).await?) {
                Err(_) if !has_looked_again => has_looked_again = true,
                Err(_) if Instant::now() < deadline => tokio::time::sleep(REGISTRATION_POLL).await,
                targets => return targets,
            }
            self.client.rediscover().await?;
        }
    }

    async fn create_and_await(&self, targets: &mut [Target], event: &str, method: Method) -> Result<()> {
        let began = Instant::now();
        let event = event.to_owned();
        let method = Method { force_conflicts: false, force_replace: false, ..method };
        for target in targets {
            self.client.emit(Event::HookStarted { object: target.id.clone(), event: event.clone() });
            let step = Step::outside_manifest(target.clone(), None);
            let result = async {
                let created = self.apply(&step, method, &Ledger::default()).await?;
                target.id.name.clone_from(&created.name);
                wait::until_hook_ends(&self.client, target, &created, self.timeout).await
            };
            let result = result.await;
            let object = target.id.clone();
            let succeeded = result.is_ok();
            let duration = began.elapsed();
            self.client.emit(Event::HookEnded { object, event: event.clone(), succeeded, duration });
            result?;
        }
        Ok(())
    }

    /// Deletes the hooks that interrupted operations would have deleted, but for those that stand for one of `steps`.
    pub async fn clear_remains<'s>(&self, remains: &Remains, steps: impl Iterator<Item = &'s HookStep>) -> Result<()> {
        let standing_in: Vec<&(Target, String)> =
            steps.filter_map(|step| step.done_by).flat_map(|index| &remains.objects[index]).collect();
        for (remnant, objects) in remains.remnants.iter().zip(&remains.objects) {
            if !objects.iter().any(|(_, uid)| standing_in.iter().any(|(_, other)| other == uid)) {
                let policy = if remnant.ending == Ending::Succeeded { ON_SUCCESS } else { ON_FAILURE };
                self.delete_by_policy(&remnant.hook, &pinned(objects), policy, true).await?;
            }
        }
        Ok(())
    }

    async fn delete_by_policy(&self, hook: &Hook, objects: &[HookObject], policy: &str, awaits: bool) -> Result<()> {
        // Helm never deletes a CRD, which would take its objects along.
        if !has_policy(&hook.delete_policies, policy) || hook.kind == "CustomResourceDefinition" {
            return Ok(());
        }
        self.delete_hook_objects(objects, awaits).await
    }

    async fn delete_hook_objects(&self, objects: &[HookObject], awaits: bool) -> Result<()> {
        let mut deleted = Vec::new();
        for (target, uid) in objects {
            let only_if = Preconditions { uid: uid.clone(), resource_version: None };
            match self.client.delete(target, Cascade::Background, &only_if).await {
                Ok(true) => {
                    self.report.note(&target.id, Action::Deleted);
                    deleted.push(target.clone());
                }
                Err(error) if error.code != ErrorCode::Conflict => return Err(self.report.failure(&target.id, error)),
                _ => {}
            }
        }
        if awaits { wait::until_deleted(&self.client, &deleted, self.timeout).await } else { Ok(()) }
    }
}

fn by_name(targets: &[Target]) -> Vec<HookObject> {
    targets.iter().map(|target| (target.clone(), None)).collect()
}

fn pinned(objects: &[(Target, String)]) -> Vec<HookObject> {
    objects.iter().map(|(target, uid)| (target.clone(), Some(uid.clone()))).collect()
}

/// A Job or a Pod cannot be changed, so one that could not start has to make way, whatever its policy.
fn stuck_namesakes(remains: &Remains, targets: &[Target]) -> Vec<HookObject> {
    let stuck =
        remains.remnants.iter().zip(&remains.objects).filter(|(remnant, _)| remnant.ending == Ending::CannotStart);
    let mut objects: Vec<HookObject> = stuck.flat_map(|(_, objects)| pinned(objects)).collect();
    objects.retain(|(old, _)| old.runs() && targets.iter().any(|new| new.key() == old.key()));
    objects
}

fn add_way_to_log(error: &mut Error, hook: &Hook, targets: &[Target], stage: Stage) {
    let has_run = matches!(error.code, ErrorCode::HookFailed | ErrorCode::Timeout);
    let Some(Target { id, .. }) = targets.iter().find(|target| has_run && target.runs()) else { return };
    let flag = if stage == Stage::TEST { "--logs" } else { "--hook-logs" };
    let mut ways = format!("{flag}, or the annotation helm.sh/hook-output-log-policy: {ON_FAILURE}");
    if !has_policy(&hook.delete_policies, ON_FAILURE) {
        ways = format!("`kubectl logs -n {} {}/{}`, {ways}", id.namespace, id.kind.to_lowercase(), id.name);
    }
    error.message += &format!("\n  its log may hold secrets, and is shown by {ways}");
}
