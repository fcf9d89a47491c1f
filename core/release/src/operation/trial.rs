//! Refusing a plan before anything is written.

use charthouse_model::{Diagnostic, Error, ErrorCode, Result};
use serde_json::Value;

use super::context::Operation;
use crate::failure::{all_of, refusal_of};
use crate::method::Method;
use crate::plan::Plan;
use crate::plan::deletion::Verdict;
use crate::plan::hooks::Stage;
use crate::plan::trial::{WrittenFirst, may_become_valid};
use crate::store::Hook;
use crate::{documents, manifest, observe};

pub(super) struct Trial<'t> {
    pub method: Method,
    pub hooks: &'t [Hook],
    /// None if no hook runs.
    pub stages: Option<[Stage; 2]>,
    /// The namespace, if the operation is to create it.
    pub namespace: Option<Value>,
    pub recreates: bool,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Run,
    DryRun,
    /// Finds what to recreate, and refuses nothing: an undo that partly fails is better than none.
    Undo,
}

/// Fails if the server will refuse an object or a hook, and marks the steps that have to recreate theirs.
pub(super) async fn try_plan(operation: &Operation, plan: &mut Plan, trial: Trial<'_>) -> Result<()> {
    if trial.purpose == Purpose::Undo && !trial.recreates {
        return Ok(());
    }
    let [before, after] =
        [0, 1].map(|index| trial.stages.map(|stages| documents_of(trial.hooks, stages[index])).unwrap_or_default());
    let crds = plan.crds.iter().map(|step| step.target.content.clone());
    let first = WrittenFirst { documents: crds.chain(trial.namespace).chain(before.iter().cloned()).collect() };
    let mut verdicts = Vec::new();
    for refused in observe::refusals(&operation.client, &plan.steps, trial.method).await? {
        let id = plan.steps[refused.step].target.id.clone();
        if refused.is_immutable && trial.recreates {
            plan.replace(refused.step);
        } else if !may_become_valid(&refused, plan, &first) {
            let hint =
                if refused.is_immutable { " (--recreate-immutable deletes it and creates it again)" } else { "" };
            let mut error = refusal_of(&id, refused.error);
            error.message += hint;
            verdicts.push(Err(error));
        } else if trial.purpose == Purpose::DryRun && refused.error.code != ErrorCode::NotFound {
            let message = format!("{id} may be refused, unless what comes before it helps: {}", refused.error);
            operation.client.warn(Diagnostic::warning("may_be_refused", message));
        }
    }
    if trial.purpose == Purpose::Undo {
        return Ok(());
    }
    verdicts.push(check_replacements(operation, plan).await);
    let hooks =
        manifest::resolve(&operation.client, [before, after].concat(), &operation.store.namespace).await?.targets;
    verdicts.push(observe::check_hooks(&operation.client, &hooks, trial.method).await);
    all_of(verdicts)
}

async fn check_replacements(operation: &Operation, plan: &Plan) -> Result<()> {
    let verdicts = observe::verdicts(&operation.client, &plan.replaced).await?;
    all_of(plan.replaced.objects.iter().zip(verdicts).map(|(object, verdict)| {
        let Verdict::Keep(_, why) = verdict else { return Ok(()) };
        let hint = if plan.replaced.rules.force { "" } else { "; one that holds data also needs --force-delete" };
        let message = format!("{} has an immutable change, and cannot be recreated: {why}{hint}", object.target.id);
        Err(Error::new(ErrorCode::Rejected, message))
    }))
}

fn documents_of(hooks: &[Hook], stage: Stage) -> Vec<Value> {
    let running = hooks.iter().filter(|hook| stage.has(hook));
    documents::parse_readable(running.map(|hook| (&*hook.path, hook.manifest.as_bytes())))
}
