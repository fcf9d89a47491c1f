//! Running hooks.

use charthouse_model::release::{Action, Cascade, Event, Phase, WaitStrategy};
use charthouse_model::{Diagnostic, ErrorCode, Result};
use tokio::time::Instant;

use super::apply::Method;
use super::plan::{Step, served};
use super::{Operation, prefixed};
use crate::cluster::Target;
use crate::store::{Hook, INTERRUPTED, Lease, Record, Run};
use crate::{manifest, wait};

const BEFORE_CREATION: &str = "before-hook-creation";
const SUCCEEDED: &str = "hook-succeeded";
const FAILED: &str = "hook-failed";
const RUNNING: &str = "Running";

/// Which hooks run, and how.
#[derive(Clone, Copy)]
pub(super) struct Round<'a> {
    /// Such as `pre-install`.
    pub event: &'a str,
    pub phase: Phase,
    pub method: Method,
    pub wait: WaitStrategy,
    pub is_wanted: &'a (dyn Fn(&Hook) -> bool + Sync),
    /// Reports logs whatever the hooks' own policies say.
    pub logs: bool,
}

fn has(policies: &[String], policy: &str) -> bool {
    policies.iter().any(|own| own == policy)
}

impl Operation {
    /// Runs the hooks of an event one by one, and notes their runs in the record.
    pub(super) async fn run_hooks(&self, lease: &Lease, record: &mut Record, round: Round<'_>) -> Result<()> {
        let mut order: Vec<usize> = (0..record.hooks.len()).collect();
        order.retain(|&index| has(&record.hooks[index].events, round.event) && (round.is_wanted)(&record.hooks[index]));
        order.sort_by_key(|&index| (record.hooks[index].weight, record.hooks[index].name.clone()));
        let _phase = (!order.is_empty()).then(|| self.client.phase(round.phase));
        let (mut passed, mut result) = (Vec::new(), Ok(()));
        for index in order {
            let hook = &mut record.hooks[index];
            if hook.delete_policies.is_empty() {
                hook.delete_policies.push(BEFORE_CREATION.into());
            }
            let mut targets = served(self.hook_objects(hook).await?)?;
            self.delete_by_policy(hook, &targets, BEFORE_CREATION, true).await?;
            hook.last_run = Run { started_at: self.client.now(), phase: RUNNING.into(), ..Run::default() };
            // Whoever takes over must know that this hook may be running.
            lease.save(record).await?;
            result = self.run_hook(&mut targets, round).await;
            let hook = &mut record.hooks[index];
            hook.last_run.completed_at = self.client.now();
            hook.last_run.phase = if result.is_ok() { "Succeeded" } else { "Failed" }.into();
            if round.logs || has(&hook.output_log_policies, if result.is_ok() { SUCCEEDED } else { FAILED }) {
                for target in &targets {
                    self.warn_of(wait::emit_logs(&self.client, target).await);
                }
            }
            if let Err(error) = result {
                self.warn_of(self.delete_by_policy(hook, &targets, FAILED, round.wait != WaitStrategy::HookOnly).await);
                result = Err(prefixed(format!("{} hook {} failed", round.event, hook.path), error));
                break;
            }
            passed.push((index, targets));
        }
        // Hooks that succeeded stay until the last has ended, as later ones may need them.
        for (index, targets) in passed.iter().rev() {
            let awaits = round.wait != WaitStrategy::HookOnly;
            result = result.and(self.delete_by_policy(&record.hooks[*index], targets, SUCCEEDED, awaits).await);
        }
        result
    }

    async fn hook_objects(&self, hook: &Hook) -> Result<manifest::Objects> {
        let documents = manifest::parse(&hook.path, hook.manifest.as_bytes())?;
        manifest::resolve(&self.client, documents, &self.store.namespace).await
    }

    async fn run_hook(&self, targets: &mut [Target], round: Round<'_>) -> Result<()> {
        let (began, event) = (Instant::now(), round.event.to_owned());
        let method = Method { force_conflicts: false, force_replace: false, ..round.method };
        for target in targets {
            self.client.emit(Event::HookStarted { object: target.id.clone(), event: event.clone() });
            let step = Step { target: target.clone(), earlier: Vec::new(), live: None };
            let result = async {
                target.id.name = self.apply(&step, method).await?;
                wait::until_hook_ends(&self.client, target, self.timeout).await
            };
            let result = result.await;
            let (object, succeeded, duration) = (target.id.clone(), result.is_ok(), began.elapsed());
            self.client.emit(Event::HookEnded { object, event: event.clone(), succeeded, duration });
            result?;
        }
        Ok(())
    }

    async fn delete_by_policy(&self, hook: &Hook, targets: &[Target], policy: &str, awaits: bool) -> Result<()> {
        // Helm never deletes a CRD, which would take its objects along.
        if !has(&hook.delete_policies, policy) || hook.kind == "CustomResourceDefinition" {
            return Ok(());
        }
        let mut deleted = Vec::new();
        for target in targets {
            let was_there = self.client.delete(target, Cascade::Background, None).await;
            if was_there.map_err(|error| self.note_failure(&target.id, error))? {
                self.note(&target.id, Action::Deleted);
                deleted.push(target.clone());
            }
        }
        if awaits && !deleted.is_empty() {
            wait::until_deleted(&self.client, &deleted, self.timeout).await
        } else {
            Ok(())
        }
    }

    /// Lets the hooks of interrupted revisions end, so that none runs twice at once, and deletes those that their own
    /// operation would have deleted.
    pub(super) async fn settle_hooks(&self, earlier: &[Record]) -> Result<()> {
        let interrupted = earlier.iter().rev().take_while(|record| record.head.annotation(INTERRUPTED).is_some());
        let hooks: Vec<&Hook> = interrupted.flat_map(|record| &record.hooks).collect();
        for hook in hooks {
            if hook.last_run.started_at.is_empty() {
                continue;
            }
            let (targets, mut policy) = (self.hook_objects(hook).await?.targets, SUCCEEDED);
            for target in &targets {
                if hook.last_run.phase == RUNNING && self.client.get(target).await?.is_some() {
                    match wait::until_hook_ends(&self.client, target, self.timeout).await {
                        Err(error) if error.code == ErrorCode::HookFailed => policy = FAILED,
                        ended => {
                            ended.map_err(|error| prefixed("a hook of an interrupted revision still runs", error))?
                        }
                    }
                }
            }
            self.delete_by_policy(hook, &targets, policy, true).await?;
        }
        Ok(())
    }

    pub(super) fn warn_of(&self, result: Result<()>) {
        if let Err(error) = result {
            self.client.warn(Diagnostic::warning(error.code.as_str(), error.message));
        }
    }
}
