//! Writing one object, or trying to.

mod leftovers;
mod migrate;

use std::borrow::Cow;

use charthouse_model::release::{Action, Cause};
use charthouse_model::{Error, ErrorCode, Result};
use serde_json::Value;

use self::leftovers::{dropped_keys, without_refused_nulls};
use self::migrate::{leave_lost_versions, migrate, needs_migration};
use crate::cluster::{Applied, Client, Meta, PatchKind, Target, WriteOptions};
use crate::failure::{FIELD_CONFLICT, INVALID_FIELD, has_diagnostic};
use crate::method::Method;
use crate::plan::{Owner, Step};
use crate::view::KubeObject;
use crate::{fields, patch};

/// How often an object with ignored fields is read again because it has changed meanwhile.
const MOST_READS: u32 = 10;

pub(crate) struct Writer<'c> {
    pub client: &'c Client,
    pub method: Method,
}

impl Writer<'_> {
    /// Says what became of the object, and returns its metadata.
    pub async fn write(&self, step: &Step) -> Result<(Action, Meta)> {
        let mut reads = 1;
        loop {
            let target = self.with_live_values(step).await?;
            match self.write_as(step, &target).await {
                Err(error) if matches!(target, Cow::Owned(_)) && is_stale(&error) && reads < MOST_READS => reads += 1,
                written => return written,
            }
        }
    }

    /// The target with the present values of the fields that are left to others.
    async fn with_live_values<'s>(&self, step: &'s Step) -> Result<Cow<'s, Target>> {
        let target = &step.target;
        let live = if step.left.is_empty() || step.live.is_none() { None } else { self.client.get(target).await? };
        let Some(live) = live else { return Ok(Cow::Borrowed(target)) };
        let mut content = fields::leave(&target.content, &live, &step.left);
        content["metadata"]["resourceVersion"] = live["metadata"]["resourceVersion"].clone();
        Ok(Cow::Owned(Target { content, ..target.clone() }))
    }

    async fn write_as(&self, step: &Step, target: &Target) -> Result<(Action, Meta)> {
        let options = self.method.options();
        let (is_new, mut object) = if target.id.name.is_empty() {
            (true, self.client.create(target, &target.content, options).await?)
        } else if self.method.server_side {
            let Applied { object, may_be_new } = self.apply_server_side(step, target).await?;
            (may_be_new && step.live.as_ref().is_none_or(|live| object.uid() != live.uid), object)
        } else {
            self.apply_client_side(step, target).await?
        };
        if let Some(patch) = dropped_keys(&step.earlier, target, &object) {
            object = self.client.patch(target, PatchKind::Merge, &patch, options).await?;
        }
        let after = Meta::of(&object);
        let action = match &step.live {
            _ if is_new => Action::Created,
            Some(before) => action_between(before, &after),
            None => Action::Updated,
        };
        Ok((action, after))
    }

    /// Where the server refuses what Helm 3 would get through, this does as Helm 3.
    async fn apply_server_side(&self, step: &Step, target: &Target) -> Result<Applied> {
        let mut target = Cow::Borrowed(target);
        let refusal = match self.apply_as_owner(step.live.as_ref(), &target).await {
            Err(error) if has_diagnostic(&error, INVALID_FIELD) => error,
            applied => return applied,
        };
        if let Some(content) = without_refused_nulls(&target.content, &refusal) {
            target.to_mut().content = content;
            match self.apply_as_owner(None, &target).await {
                Err(error) if has_diagnostic(&error, INVALID_FIELD) => {}
                applied => return applied,
            }
        }
        // A default that nobody manages stays, even where the manifest now rules it out, as `Recreate` does
        // `rollingUpdate`. A patch removes it. No field is another's, or the server would have said that first.
        let Some(live) = self.client.get(&target).await? else { return Err(refusal) };
        let object = match self.patch_client_side(step, &target, live.clone()).await {
            Ok(object) if object != live => object,
            Err(error) if error.code != ErrorCode::Rejected => return Err(error),
            _ => return Err(refusal),
        };
        if self.method.dry_run {
            return Ok(Applied { object, may_be_new: false });
        }
        self.apply_as_owner(Some(&Meta::of(&object)), &target).await
    }

    /// Applies, once what Helm has set client-side or in a lost version counts as ours.
    async fn apply_as_owner(&self, live: Option<&Meta>, target: &Target) -> Result<Applied> {
        let options = self.method.options();
        if self.method.dry_run {
            return self.try_as_owner(live, target).await;
        }
        if let Some(metadata) = live {
            migrate(self.client, target, metadata).await?;
        }
        match self.client.apply(target, options).await {
            Err(error) if error.cause == Some(Cause::LostVersion) => {
                leave_lost_versions(self.client, target).await?;
                self.client.apply(target, options).await
            }
            applied => applied,
        }
    }

    /// A dry run cannot rewrite `managedFields` as the real write does first. So it forces the conflicts with our own
    /// earlier writes, and passes an object whose entries name a lost version.
    async fn try_as_owner(&self, live: Option<&Meta>, target: &Target) -> Result<Applied> {
        let options = self.method.options();
        let manager = self.client.manager();
        match self.client.apply(target, options).await {
            Err(error) if error.cause == Some(Cause::LostVersion) => {
                Ok(Applied { object: Value::Null, may_be_new: false })
            }
            Err(mut error)
                if has_diagnostic(&error, FIELD_CONFLICT)
                    && live.is_some_and(|live| needs_migration(live, manager)) =>
            {
                error
                    .diagnostics
                    .retain(|conflict| !conflict.manager.as_deref().is_some_and(|name| manager.is_ours(name)));
                if !error.diagnostics.is_empty() {
                    return Err(error);
                }
                self.client.apply(target, WriteOptions { force: true, ..options }).await
            }
            applied => applied,
        }
    }

    /// Also says whether the object is new.
    async fn apply_client_side(&self, step: &Step, target: &Target) -> Result<(bool, Value)> {
        let found = if step.live.is_some() { self.client.get(target).await? } else { None };
        if let Some(live) = found {
            return Ok((false, self.patch_client_side(step, target, live).await?));
        }
        let live = match self.client.create(target, &target.content, self.method.options()).await {
            // An earlier try whose answer was lost has made it, or a hook has, or someone else.
            Err(error) if error.code == ErrorCode::Conflict => self.client.get(target).await?.ok_or(error)?,
            created => return Ok((true, created?)),
        };
        let is_own_creation = Owner::of(&Meta::of(&live)) == Owner::of(&Meta::of(&target.content));
        Ok((is_own_creation, self.patch_client_side(step, target, live).await?))
    }

    async fn patch_client_side(&self, step: &Step, target: &Target, mut live: Value) -> Result<Value> {
        let method = self.method;
        let options = self.method.options();
        if method.force_replace {
            let mut content = target.content.clone();
            content["metadata"]["resourceVersion"] = live["metadata"]["resourceVersion"].take();
            return self.client.replace(target, &content, options).await;
        }
        // After a failed revision the object may be as any of the earlier ones wanted it.
        let is_adopted = step.earlier.is_empty();
        let mut target = target.clone();
        target.content["metadata"].as_object_mut().and_then(|metadata| metadata.remove("resourceVersion"));
        for original in if is_adopted { std::slice::from_ref(&target.content) } else { &step.earlier } {
            let mut original = fields::leave(original, &live, &step.left);
            original["apiVersion"] = target.id.api_version.as_str().into();
            let three_way = is_adopted || method.repairs;
            if let Some((kind, patch)) = patch::client_side(self.client, &target, &original, &live, three_way).await? {
                live = self.client.patch(&target, kind, &patch, options).await?;
                // The next patch builds on this one, which a trial has not made.
                if method.dry_run {
                    break;
                }
            }
        }
        Ok(live)
    }
}

fn is_stale(error: &Error) -> bool {
    error.code == ErrorCode::Conflict && !has_diagnostic(error, FIELD_CONFLICT)
}

/// A controller's writes to `status` change the resource version, but not the generation.
fn action_between(before: &Meta, after: &Meta) -> Action {
    let is_same_spec = before.generation.is_some()
        && (before.generation, &before.labels, &before.annotations)
            == (after.generation, &after.labels, &after.annotations);
    if before.resource_version == after.resource_version || is_same_spec { Action::Unchanged } else { Action::Updated }
}
