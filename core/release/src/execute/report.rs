//! The outcome of an operation as it grows, and the events that tell of it.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard};

use charthouse_model::release::{Action, Change, Event, KeepReason, ObjectRef, Outcome};
use charthouse_model::{Error, ErrorCode, Result};
use charthouse_net::locked;

use crate::cluster::{Client, Key};
use crate::failure::refusal_of;
use crate::plan::deletion::{Removal, Verdict};
use crate::plan::{Step, Verb};
use crate::store::Record;

/// Clones share the outcome.
#[derive(Clone)]
pub(crate) struct Report {
    client: Client,
    outcome: Arc<Mutex<Outcome>>,
}

impl Report {
    pub fn new(client: &Client) -> Self {
        Self { client: client.clone(), outcome: Arc::default() }
    }

    pub fn outcome(&self) -> MutexGuard<'_, Outcome> {
        locked(&self.outcome)
    }

    pub fn release(&self, record: &Record, include_record: bool) {
        let mut release = record.release(include_record);
        release.all_values = include_record.then(|| record.all_values().ok()).flatten();
        self.outcome().release = Some(release);
    }

    pub fn note(&self, object: &ObjectRef, action: Action) {
        self.change(Change::new(object.clone(), action));
    }

    /// An undo may spare what the run before it has spared.
    pub fn kept(&self, object: &ObjectRef, reason: KeepReason, detail: String) {
        let change = kept(object, reason, detail);
        if !self.outcome().changes.contains(&change) {
            self.change(change);
        }
    }

    /// Notes what a dry run would write.
    pub fn foresee_steps(&self, steps: &[Step]) {
        let actions = |verb| match verb {
            Verb::Create | Verb::Recreate => &[Action::Created][..],
            Verb::Update => &[Action::Updated],
            Verb::Leave => &[Action::Unchanged],
            Verb::Replace => &[Action::Deleted, Action::Created],
        };
        for step in steps {
            self.outcome()
                .changes
                .extend(actions(step.verb).iter().map(|&action| Change::new(step.target.id.clone(), action)));
        }
    }

    /// Notes what a dry run would delete and keep. Nothing happens, so there is no event.
    pub fn foresee_removal(&self, removal: &Removal, verdicts: &[Verdict]) {
        let changes = removal.objects.iter().zip(verdicts).filter_map(|(object, verdict)| match verdict {
            Verdict::Absent => None,
            Verdict::Delete(_) => Some(Change::new(object.target.id.clone(), Action::Deleted)),
            Verdict::Keep(reason, detail) => Some(kept(&object.target.id, *reason, detail.clone())),
            Verdict::Refuse(why) => Some(failed(&object.target.id, why)),
        });
        self.outcome().changes.extend(changes);
    }

    pub(super) fn kept_objects(&self) -> HashSet<Key> {
        let outcome = self.outcome();
        let kept = outcome.changes.iter().filter(|change| change.action == Action::Kept);
        kept.map(|change| Key::of(&change.object)).collect()
    }

    /// Takes back that an object is kept, as its CRD or its namespace was deleted by force.
    pub fn lost(&self, object: &ObjectRef) {
        let is_it = |change: &mut Change| change.action == Action::Kept && Key::of(&change.object) == Key::of(object);
        let was_kept = self.outcome().changes.extract_if(.., is_it).count() > 0;
        if was_kept {
            self.note(object, Action::Deleted);
        }
    }

    /// Notes a failure, and names the object in its message.
    pub fn failure(&self, object: &ObjectRef, error: Error) -> Error {
        self.change(failed(object, &error.message));
        refusal_of(object, error)
    }

    /// Runs a write, which is in the outcome even if the operation ends while it is under way.
    pub(super) async fn guard<T>(&self, object: &ObjectRef, write: impl Future<Output = Result<T>>) -> Result<T> {
        let mut unanswered = Unanswered(Some((self, object)));
        let result = write.await;
        unanswered.0 = None;
        result
    }

    fn change(&self, change: Change) {
        self.outcome().changes.push(change.clone());
        self.client.emit(Event::Change(change));
    }
}

fn kept(object: &ObjectRef, reason: KeepReason, detail: String) -> Change {
    let mut change = Change::new(object.clone(), Action::Kept);
    change.reason = Some(reason);
    change.detail = Some(detail);
    change
}

fn failed(object: &ObjectRef, why: &str) -> Change {
    let mut change = Change::new(object.clone(), Action::Failed);
    change.error = Some(why.to_owned());
    change
}

struct Unanswered<'r>(Option<(&'r Report, &'r ObjectRef)>);

impl Drop for Unanswered<'_> {
    fn drop(&mut self) {
        if let Some((report, object)) = self.0 {
            let message = "the operation ended before the API server answered; the write may have taken effect";
            report.failure(object, Error::new(ErrorCode::Cancelled, message));
        }
    }
}
