//! Creating and changing objects.

use std::collections::HashSet;
use std::sync::Mutex;

use charthouse_model::release::{Action, ApplyMethod, ServerSide};
use charthouse_model::{ErrorCode, Result};
use serde_json::Value;

use super::migrate::{leave_lost_versions, migrate};
use super::{Executor, batches};
use crate::cluster::{Applied, Key, LOST_VERSION, Meta, Target, WriteOptions, concurrently, locked};
use crate::failure::{all_of, invalid_request};
use crate::plan::deletion::Created;
use crate::plan::{Owner, Step, Verb};
use crate::store::Origin;
use crate::{patch, wait};

/// How objects are written.
#[derive(Clone, Copy, Default)]
pub(crate) struct Method {
    pub server_side: bool,
    pub force_conflicts: bool,
    pub force_replace: bool,
    /// Refuses unknown fields.
    pub strict: bool,
    /// Reverts drift in custom resources too, which Helm's client-side apply leaves.
    pub repairs: bool,
}

impl Method {
    /// `inherited` is what `auto` means.
    pub fn choose(choice: ServerSide, inherited: bool, force_conflicts: bool, force_replace: bool) -> Result<Self> {
        let server_side = choice == ServerSide::True || (choice == ServerSide::Auto && inherited);
        if force_replace && (server_side || force_conflicts) {
            return Err(invalid_request(
                "cannot use server-side apply and force replace together; add --server-side=false",
            ));
        }
        Ok(Self { server_side, force_conflicts, force_replace, strict: true, repairs: false })
    }

    pub fn recorded(self) -> ApplyMethod {
        if self.server_side { ApplyMethod::ServerSide } else { ApplyMethod::ClientSide }
    }

    fn options(self) -> WriteOptions {
        // Client-side, Helm lets the server drop unknown fields with a warning.
        WriteOptions { force: self.force_conflicts, strict: self.strict && self.server_side, ..Default::default() }
    }
}

/// What became of the objects that a run meant to create.
#[derive(Default)]
pub(crate) struct Ledger {
    created: Mutex<Created>,
    /// Those that someone else made between the plan and the write.
    found: Mutex<HashSet<Key>>,
}

impl Ledger {
    pub fn created(&self) -> Created {
        locked(&self.created).clone()
    }

    /// The origin that the plan gave an object, corrected by what happened.
    pub fn origin(&self, step: &Step) -> Origin {
        let key = step.target.key();
        if locked(&self.found).contains(&key) {
            Origin::Adopted
        } else if step.origin == Origin::Created
            && step.verb != Verb::Update
            && !locked(&self.created).contains_key(&key)
        {
            Origin::Unknown
        } else {
            step.origin
        }
    }

    /// A write whose answer never comes may have created the object.
    fn note_sent(&self, key: Key) {
        locked(&self.created).entry(key).or_default();
    }

    fn note_answer(&self, key: Key, action: Action, uid: &str) {
        let mut created = locked(&self.created);
        if action == Action::Created {
            created.insert(key, Some(uid.to_owned()));
        // A manifest may hold one object twice.
        } else if created.get(&key) == Some(&None) {
            created.remove(&key);
            locked(&self.found).insert(key);
        }
    }
}

impl Executor {
    /// Applies kind after kind. It goes on past an object that is refused, but not past a server that is down.
    pub async fn apply_all(&self, steps: &[Step], method: Method, ledger: &Ledger) -> Result<()> {
        let leaving = steps.iter().filter(|step| step.verb == Verb::Recreate);
        let leaving: Vec<Target> = leaving.map(|step| step.target.clone()).collect();
        wait::until_deleted(&self.client, &leaving, self.timeout).await?;
        let mut results = Vec::new();
        for batch in batches(steps, |step| &step.target) {
            let writes: Vec<_> = batch.iter().map(|step| self.apply(step, method, ledger)).collect();
            results.extend(concurrently(writes).await.into_iter().map(|written| written.map(drop)));
            if results.iter().any(|result| result.as_ref().is_err_and(|error| error.retryable)) {
                break;
            }
        }
        all_of(results)
    }

    /// Writes one object and notes what happened. Returns its metadata, with the name that the server may have made.
    pub async fn apply(&self, step: &Step, method: Method, ledger: &Ledger) -> Result<Meta> {
        let target = &step.target;
        if step.live.is_none() {
            ledger.note_sent(target.key());
        }
        let written = self.report.guard(&target.id, self.write(step, method)).await;
        let (action, object) = written.map_err(|error| self.report.failure(&target.id, error))?;
        ledger.note_answer(target.key(), action, &object.uid);
        let mut id = target.id.clone();
        id.name.clone_from(&object.name);
        self.report.note(&id, action);
        self.client.note_write(&target.resource).await;
        Ok(object)
    }

    async fn write(&self, step: &Step, method: Method) -> Result<(Action, Meta)> {
        let target = &step.target;
        if target.id.name.is_empty() {
            Ok((Action::Created, Meta::of(&self.client.create(target, &target.content, method.options()).await?)))
        } else if method.server_side {
            self.apply_server_side(step, method).await
        } else {
            self.apply_client_side(step, method).await
        }
    }

    async fn apply_server_side(&self, step: &Step, method: Method) -> Result<(Action, Meta)> {
        let Step { target, live, .. } = step;
        if let Some(metadata) = live {
            migrate(&self.client, target, metadata).await?;
        }
        let Applied { object, may_be_new } = match self.client.apply(target, method.options()).await {
            Err(error) if error.message.contains(LOST_VERSION) => {
                leave_lost_versions(&self.client, target).await?;
                self.client.apply(target, method.options()).await?
            }
            applied => applied?,
        };
        let after = Meta::of(&object);
        let action = match live {
            Some(before) if before.uid == after.uid => action_between(before, &after),
            _ if may_be_new => Action::Created,
            _ => Action::Updated,
        };
        Ok((action, after))
    }

    async fn apply_client_side(&self, step: &Step, method: Method) -> Result<(Action, Meta)> {
        let (target, options) = (&step.target, method.options());
        let found = if step.live.is_some() { self.client.get(target).await? } else { None };
        let was_absent = found.is_none();
        let live = match found {
            Some(live) => live,
            None => match self.client.create(target, &target.content, options).await {
                // An earlier try whose answer was lost has made it, or a hook has, or someone else.
                Err(error) if error.code == ErrorCode::Conflict => self.client.get(target).await?.ok_or(error)?,
                created => return Ok((Action::Created, Meta::of(&created?))),
            },
        };
        let before = Meta::of(&live);
        let after = Meta::of(&self.update_client_side(step, live, method).await?);
        let is_own_creation = was_absent && Owner::of(&before) == Owner::of(&Meta::of(&target.content));
        Ok((if is_own_creation { Action::Created } else { action_between(&before, &after) }, after))
    }

    async fn update_client_side(&self, step: &Step, mut live: Value, method: Method) -> Result<Value> {
        let (target, options) = (&step.target, method.options());
        if method.force_replace {
            let mut content = target.content.clone();
            content["metadata"]["resourceVersion"] = live["metadata"]["resourceVersion"].take();
            return self.client.replace(target, &content, options).await;
        }
        // After a failed revision the object may be as any of the earlier ones wanted it.
        let is_adopted = step.earlier.is_empty();
        for original in if is_adopted { std::slice::from_ref(&target.content) } else { &step.earlier } {
            let mut original = original.clone();
            original["apiVersion"] = target.id.api_version.as_str().into();
            let three_way = is_adopted || method.repairs;
            if let Some((kind, patch)) = patch::client_side(&self.client, target, &original, &live, three_way).await? {
                live = self.client.patch(target, kind, &patch, options).await?;
            }
        }
        Ok(live)
    }
}

/// A controller's writes to `status` change the resource version, but not the generation.
fn action_between(before: &Meta, after: &Meta) -> Action {
    let is_same_spec = before.generation.is_some()
        && (before.generation, &before.labels, &before.annotations)
            == (after.generation, &after.labels, &after.annotations);
    if before.resource_version == after.resource_version || is_same_spec { Action::Unchanged } else { Action::Updated }
}
