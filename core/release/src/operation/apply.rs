//! Creating, changing and deleting objects.

use std::collections::HashSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use charthouse_model::release::{Action, Cascade, ObjectRef};
use charthouse_model::{Error, ErrorCode, Result};
use serde_json::Value;

use super::migrate::{leave_lost_versions, migrate};
use super::plan::{Earlier, Step};
use super::{Operation, all_of};
use crate::cluster::{LOST_VERSION, PatchKind, Target, WriteOptions, concurrently, text};
use crate::patch;

pub(super) const RESOURCE_POLICY: &str = "helm.sh/resource-policy";

/// How objects are written.
#[derive(Clone, Copy, Default)]
pub(super) struct Method {
    pub server_side: bool,
    pub force_conflicts: bool,
    pub force_replace: bool,
    /// Refuses unknown fields.
    pub strict: bool,
    /// Reverts drift in custom resources too, which Helm's client-side apply leaves.
    pub repairs: bool,
}

impl Method {
    fn options(self) -> WriteOptions {
        // Client-side, Helm lets the server drop unknown fields with a warning.
        WriteOptions { force: self.force_conflicts, strict: self.strict && self.server_side, ..Default::default() }
    }
}

/// Runs of one kind, whose objects can be written at once. An object that comes twice starts a new run.
fn batches<T>(items: &[T], target: impl Fn(&T) -> &Target) -> Vec<&[T]> {
    let mut seen = HashSet::new();
    let belongs = |before: &T, next: &T| {
        seen.insert(target(before).id.clone());
        target(before).id.kind == target(next).id.kind && !seen.contains(&target(next).id)
    };
    items.chunk_by(belongs).collect()
}

/// Puts a write in the outcome even if the operation ends while it is under way.
struct Unanswered<'o>(Option<(&'o Operation, &'o ObjectRef)>);

impl Unanswered<'_> {
    fn dismiss(mut self) {
        self.0 = None;
    }
}

impl Drop for Unanswered<'_> {
    fn drop(&mut self) {
        if let Some((operation, object)) = self.0 {
            let message = "the operation ended before the API server answered; the write may have taken effect";
            operation.note_failure(object, Error::new(ErrorCode::Cancelled, message));
        }
    }
}

impl Operation {
    /// Applies kind after kind. It goes on past an object that is refused, but not past a server that is down.
    pub(super) async fn apply_all(&self, steps: &[Step], method: Method) -> Result<()> {
        let mut results = Vec::new();
        for batch in batches(steps, |step| &step.target) {
            let writes: Vec<_> = batch.iter().map(|step| self.apply(step, method)).collect();
            results.extend(concurrently(writes).await.into_iter().map(|written| written.map(drop)));
            if results.iter().any(|result| result.as_ref().is_err_and(|error| error.retryable)) {
                break;
            }
        }
        all_of(results)
    }

    /// Writes one object and notes what happened. Returns its name, which the server may have generated.
    pub(super) async fn apply(&self, step: &Step, method: Method) -> Result<String> {
        let target = &step.target;
        let pending = Unanswered(Some((self, &target.id)));
        let written = if target.id.name.is_empty() {
            self.client.create(target, &target.content, method.options()).await.map(|new| (Action::Created, new))
        } else if method.server_side {
            self.apply_server_side(step, method).await
        } else {
            self.apply_client_side(step, method).await
        };
        pending.dismiss();
        let (action, object) = written.map_err(|error| self.note_failure(&target.id, masked(error, target)))?;
        let mut id = target.id.clone();
        id.name = text(&object["metadata"]["name"]).to_owned();
        self.note(&id, action);
        self.client.note_write(&target.resource).await;
        Ok(id.name)
    }

    async fn apply_server_side(&self, step: &Step, method: Method) -> Result<(Action, Value)> {
        let Step { target, live, .. } = step;
        if let Some(metadata) = live {
            migrate(&self.client, target, metadata).await?;
        }
        let send = || self.client.patch(target, PatchKind::Apply, &target.content, method.options());
        let object = match send().await {
            Err(error) if error.message.contains(LOST_VERSION) => {
                leave_lost_versions(&self.client, target).await?;
                send().await?
            }
            applied => applied?,
        };
        Ok((live.as_ref().map_or(Action::Created, |before| action_between(before, &object["metadata"])), object))
    }

    async fn apply_client_side(&self, step: &Step, method: Method) -> Result<(Action, Value)> {
        let (target, options) = (&step.target, method.options());
        let found = if step.live.is_some() { self.client.get(target).await? } else { None };
        let mut live = match found {
            Some(live) => live,
            None => match self.client.create(target, &target.content, options).await {
                // An earlier try whose answer was lost, or a hook, has made it.
                Err(error) if error.code == ErrorCode::Conflict => self.client.get(target).await?.ok_or(error)?,
                created => return Ok((Action::Created, created?)),
            },
        };
        let before = live["metadata"].clone();
        if method.force_replace {
            let mut content = target.content.clone();
            content["metadata"]["resourceVersion"] = before["resourceVersion"].clone();
            live = self.client.replace(target, &content, options).await?;
        } else {
            // After a failed revision the object may be as any of the earlier ones wanted it.
            let is_adopted = step.earlier.is_empty();
            for original in if is_adopted { std::slice::from_ref(&target.content) } else { &step.earlier } {
                let mut original = original.clone();
                original["apiVersion"] = target.id.api_version.as_str().into();
                let three_way = is_adopted || method.repairs;
                if let Some((kind, patch)) =
                    patch::client_side(&self.client, target, &original, &live, three_way).await?
                {
                    live = self.client.patch(target, kind, &patch, options).await?;
                }
            }
        }
        Ok((if step.live.is_some() { action_between(&before, &live["metadata"]) } else { Action::Created }, live))
    }

    pub(super) async fn delete(&self, target: &Target, cascade: Cascade) -> Result<()> {
        let pending = Unanswered(Some((self, &target.id)));
        let deleted = self.client.delete(target, cascade, None).await;
        pending.dismiss();
        deleted.map_err(|error| self.note_failure(&target.id, error))?;
        self.note(&target.id, Action::Deleted);
        self.client.note_write(&target.resource).await;
        Ok(())
    }

    /// Tries every object, and returns those that it deleted. An upgrade reads the resource policy from the live
    /// object, as Helm does; an uninstall has already read it from the manifest of the deployed revision.
    pub(super) async fn delete_all(
        &self,
        objects: &[Earlier],
        cascade: Cascade,
        by_live_policy: bool,
    ) -> Result<Vec<Target>> {
        let (mut deleted, mut results) = (Vec::new(), Vec::new());
        for batch in batches(objects, |earlier| &earlier.target) {
            let deletions: Vec<_> =
                batch.iter().map(|earlier| self.delete_own(earlier, cascade, by_live_policy)).collect();
            for (earlier, result) in batch.iter().zip(concurrently(deletions).await) {
                deleted.extend(matches!(result, Ok(true)).then(|| earlier.target.clone()));
                results.push(result.map(drop));
            }
        }
        all_of(results).map(|()| deleted)
    }

    async fn delete_own(&self, earlier: &Earlier, cascade: Cascade, by_live_policy: bool) -> Result<bool> {
        let target = &earlier.target;
        if by_live_policy || !earlier.is_certain {
            let live = self.client.get(target).await.map_err(|error| self.note_failure(&target.id, error))?;
            let Some(metadata) = live.as_ref().map(|live| &live["metadata"]) else { return Ok(false) };
            if !earlier.is_certain && self.check_owner(&target.id, metadata).is_err() {
                return Ok(false);
            }
            if metadata["annotations"][RESOURCE_POLICY] == "keep" {
                self.note(&target.id, Action::Kept);
                return Ok(false);
            }
        }
        self.delete(target, cascade).await.map(|()| true)
    }
}

/// A controller's writes to `status` change the resource version, but not the generation.
fn action_between(before: &Value, after: &Value) -> Action {
    let same = |field: &str| before[field] == after[field];
    let is_same_spec = !before["generation"].is_null() && ["generation", "labels", "annotations"].into_iter().all(same);
    match (same("uid"), same("resourceVersion") || is_same_spec) {
        (false, _) => Action::Created,
        (true, true) => Action::Unchanged,
        (true, false) => Action::Updated,
    }
}

/// The API server quotes what it refuses, which for a Secret must not reach logs or the record's description.
fn masked(mut error: Error, target: &Target) -> Error {
    if target.id.kind != "Secret" || error.code != ErrorCode::Rejected {
        return error;
    }
    // A refused patch is quoted with the whole live object.
    if let (Some(start), Some(end)) = (error.message.find('{'), error.message.rfind('}'))
        && start < end
    {
        error.message.replace_range(start..=end, "{...}");
    }
    let fields = ["data", "stringData"].map(|field| target.content[field].as_object());
    for value in fields.into_iter().flatten().flat_map(|entries| entries.values()) {
        let secret = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        if secret.len() > 3 {
            error.message = error.message.replace(&BASE64_STANDARD.encode(&secret), "***").replace(&secret, "***");
        }
    }
    error
}
