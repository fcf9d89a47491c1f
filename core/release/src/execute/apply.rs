//! Creating and changing objects.

use std::collections::HashSet;
use std::sync::Mutex;

use charthouse_model::Result;
use charthouse_model::release::Action;
use charthouse_net::locked;

use super::{Executor, batches};
use crate::cluster::{Key, Meta, Target};
use crate::failure::all_of;
use crate::method::Method;
use crate::plan::deletion::Created;
use crate::plan::{Step, Verb};
use crate::store::Origin;
use crate::tasks::concurrently;
use crate::wait;
use crate::write::Writer;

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
        } else if step.origin == Origin::Created && step.live.is_none() && !locked(&self.created).contains_key(&key) {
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
        let writer = Writer { client: &self.client, method };
        let written = self.report.guard(&target.id, writer.write(step)).await;
        let (action, object) = written.map_err(|error| self.report.failure(&target.id, error))?;
        ledger.note_answer(target.key(), action, &object.uid);
        let mut id = target.id.clone();
        id.name.clone_from(&object.name);
        self.report.note(&id, action);
        self.client.note_write(&target.resource);
        Ok(object)
    }
}
