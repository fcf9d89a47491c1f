//! Deleting what the judge grants.

use charthouse_model::release::{Action, Cascade};
use charthouse_model::{Error, ErrorCode, Result};

use super::{Executor, batches};
use crate::cluster::Target;
use crate::failure::all_of;
use crate::plan::Earlier;
use crate::plan::deletion::{Grant, Judge, Removal, Sighting, Verdict};
use crate::tasks::concurrently;
use crate::{observe, owners};

/// How often an object that keeps changing is looked at again.
const MOST_LOOKS: u32 = 10;

/// How far a removal has come.
#[derive(Default)]
struct RemovalProgress {
    deleted: Vec<Target>,
    failures: Vec<Result<()>>,
}

impl Executor {
    /// Tries every object, and returns those that it deleted. Hooks may have run for minutes since the plan was made, so
    /// the judge decides on each object as it is just before.
    pub async fn remove(&self, removal: &Removal) -> Result<Vec<Target>> {
        let mut judge = Judge::new(&removal.rules, self.report.kept_objects());
        let mut progress = RemovalProgress::default();
        for wave in removal.waves() {
            let mut pending: Vec<&Earlier> = wave.iter().collect();
            for _ in 0..MOST_LOOKS {
                if !pending.is_empty() {
                    pending = self.remove_once(&pending, &mut judge, removal.rules.cascade, &mut progress).await?;
                }
            }
            for object in pending {
                let error = Error::new(ErrorCode::Conflict, "it kept changing while it was to be deleted");
                progress.failures.push(Err(self.report.failure(&object.target.id, error)));
            }
        }
        all_of(progress.failures).map(|()| progress.deleted)
    }

    /// Returns the objects that changed between the look and the request.
    async fn remove_once<'o>(
        &self,
        objects: &[&'o Earlier],
        judge: &mut Judge<'_>,
        cascade: Cascade,
        progress: &mut RemovalProgress,
    ) -> Result<Vec<&'o Earlier>> {
        let mut granted = Vec::new();
        for (&object, sighting) in objects.iter().zip(observe::sightings(&self.client, objects).await?) {
            let id = &object.target.id;
            match judge.decide(object, &sighting) {
                Verdict::Absent => {}
                Verdict::Delete(grant) => granted.push((object, grant, sighting)),
                Verdict::Keep(reason, detail) => {
                    self.report.kept(id, reason, detail);
                    if let Sighting::Present(live, _) = &sighting {
                        let disowned = owners::disown(&self.client, &object.target, live).await;
                        progress.failures.push(disowned.map_err(|error| self.report.failure(id, error)));
                    }
                }
                Verdict::Refuse(why) => {
                    progress.failures.push(Err(self.report.failure(id, Error::new(ErrorCode::Forbidden, why))));
                }
            }
        }
        let mut changed = Vec::new();
        for batch in batches(&granted, |(object, ..)| &object.target) {
            let deletions: Vec<_> =
                batch.iter().map(|(object, grant, _)| self.delete(&object.target, grant, cascade)).collect();
            for ((object, grant, sighting), result) in batch.iter().zip(concurrently(deletions).await) {
                match result {
                    Ok(true) => {
                        judge.note_deleted(grant);
                        progress.deleted.push(object.target.clone());
                        if let Sighting::Present(_, contents) = sighting {
                            contents.members().iter().for_each(|member| self.report.lost(&member.id));
                        }
                    }
                    Ok(false) => changed.push(*object),
                    Err(error) => progress.failures.push(Err(error)),
                }
            }
        }
        Ok(changed)
    }

    /// False if the object is no longer as it was seen.
    async fn delete(&self, target: &Target, grant: &Grant, cascade: Cascade) -> Result<bool> {
        match self.report.guard(&target.id, self.client.delete(target, cascade, &grant.preconditions())).await {
            Err(error) if error.code == ErrorCode::Conflict => return Ok(false),
            deleted => deleted.map_err(|error| self.report.failure(&target.id, error))?,
        };
        self.report.note(&target.id, Action::Deleted);
        self.client.note_write(&target.resource);
        Ok(true)
    }
}
