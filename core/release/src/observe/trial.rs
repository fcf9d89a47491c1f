//! Asking the server whether it would take the writes of a plan.

use std::collections::HashSet;

use charthouse_model::release::Cause;
use charthouse_model::{Error, ErrorCode, Result};
use serde_json::Value;

use crate::cluster::{Client, Resource, Target, WriteOptions};
use crate::failure::{DENIED_BY_POLICY, DENIED_BY_WEBHOOK, INVALID_FIELD, all_of, has_diagnostic, refusal_of};
use crate::method::Method;
use crate::patch::is_builtin;
use crate::plan::trial::Refused;
use crate::plan::{Step, Verb};
use crate::tasks::concurrently;
use crate::write::Writer;

/// Tries the steps that change something. Of an object that comes twice, the second builds on the first.
pub(crate) async fn refusals(client: &Client, steps: &[Step], method: Method) -> Result<Vec<Refused>> {
    let mut seen = HashSet::new();
    let is_tried = |(_, step): &(usize, &Step)| {
        (seen.insert(step.target.key()) || step.target.id.name.is_empty())
            && matches!(step.verb, Verb::Create | Verb::Update)
    };
    let writer = &Writer { client, method: Method { dry_run: true, ..method } };
    let trials: Vec<_> =
        steps.iter().enumerate().filter(is_tried).map(|(index, step)| refusal(writer, index, step)).collect();
    concurrently(trials).await.into_iter().filter_map(Result::transpose).collect()
}

async fn refusal(writer: &Writer<'_>, index: usize, step: &Step) -> Result<Option<Refused>> {
    let error = match writer.write(step).await {
        Ok(_) => return Ok(None),
        Err(error) if error.code == ErrorCode::Unreachable => return Err(error),
        Err(error) => error,
    };
    let is_invalid = has_diagnostic(&error, INVALID_FIELD);
    let is_immutable = is_invalid && step.live.is_some() && is_valid_when_new(writer.client, &step.target).await;
    let policy = denying_policy(writer.client, &error).await;
    Ok(Some(Refused { step: index, error, is_immutable, policy }))
}

/// Fails if the server finds a hook invalid in itself. Whether it lets a hook in depends on all that comes before.
pub(crate) async fn check_hooks(client: &Client, hooks: &[Target], method: Method) -> Result<()> {
    let options = WriteOptions { dry_run: true, ..method.options() };
    let check = |hook: &'_ Target, tried: Result<Value>| match tried {
        Err(error) if error.code == ErrorCode::Rejected && !is_denied(&error) && hook.id.kind != "Service" => {
            Err(refusal_of(&hook.id, error))
        }
        _ => Ok(()),
    };
    let builtin: Vec<&Target> = hooks.iter().filter(|hook| is_builtin(hook.resource.group())).collect();
    let trials: Vec<_> = builtin.iter().map(|hook| client.create(hook, &hook.content, options)).collect();
    let tried = concurrently(trials).await;
    all_of(builtin.into_iter().zip(tried).map(|(hook, tried)| check(hook, tried)))
}

fn is_denied(error: &Error) -> bool {
    has_diagnostic(error, DENIED_BY_POLICY) || has_diagnostic(error, DENIED_BY_WEBHOOK)
}

/// The server checks an object before it finds that its name is taken. A Service's own ports are taken too.
async fn is_valid_when_new(client: &Client, target: &Target) -> bool {
    match client.create(target, &target.content, WriteOptions { dry_run: true, ..WriteOptions::default() }).await {
        Err(error) => error.code == ErrorCode::Conflict || error.cause == Some(Cause::AlreadyAllocated),
        Ok(_) => true,
    }
}

async fn denying_policy(client: &Client, error: &Error) -> Option<Value> {
    let name = error.diagnostics.iter().find(|diagnostic| diagnostic.code == DENIED_BY_POLICY)?.manager.as_ref()?;
    let version = "admissionregistration.k8s.io/v1";
    let policies = Resource::new(version, "ValidatingAdmissionPolicy", "validatingadmissionpolicies", false);
    client.get(&Target::new(&policies, "", name)).await.ok().flatten()
}
