//! Reading what a plan is made from: the records, the live objects, and what dead operations have left.

mod contents;
mod objects;
mod remnants;
mod trial;

use std::collections::HashSet;

use charthouse_chart::File;
use charthouse_model::{ErrorCode, Result};
use serde_json::Value;

pub(crate) use self::objects::{Depth, live_objects};
pub(crate) use self::remnants::{Remains, remains};
pub(crate) use self::trial::{check_hooks, refusals};
use crate::cluster::{Client, Key, Meta, Target};
use crate::documents;
use crate::manifest::{self, Objects, key_of};
use crate::owners::Owners;
use crate::plan::deletion::{Judge, Removal, Sighting, Verdict};
use crate::plan::{self, Earlier};
use crate::store::{History, Hook, Record, Store, StoredChart};
use crate::tasks::concurrently;

/// The records of [`History::live`], in the state that `history` gives them.
pub(crate) async fn live_records(store: &Store, history: &History) -> Result<Vec<Record>> {
    let reads: Vec<_> = history.live().iter().map(|head| store.find(head.revision())).collect();
    let mut records = Vec::new();
    for (head, found) in history.live().iter().zip(concurrently(reads).await) {
        records.extend(found?.map(|mut record| {
            if record.head.resource_version == head.resource_version {
                record.head = head.clone();
            }
            record
        }));
    }
    Ok(records)
}

pub(crate) async fn objects_of(client: &Client, record: &Record) -> Result<Objects> {
    let mut objects = manifest::owned_objects(client, &record.manifest, &record.name, &record.namespace).await?;
    let owners = Owners::of(&record.head);
    objects.targets.iter_mut().for_each(|target| owners.mark(target));
    Ok(objects)
}

/// Every object of `records`, once.
pub(crate) async fn earlier_objects(client: &Client, records: &[Record], base: Option<u32>) -> Result<Vec<Earlier>> {
    let mut revisions = Vec::new();
    for record in records {
        revisions.push((&record.head, objects_of(client, record).await?.targets));
    }
    Ok(plan::earlier_objects(revisions, base))
}

/// What a chart has beside its manifest. A file that cannot be read fails the operation only if it is to be applied.
pub(crate) fn shipped<'f>(
    hooks: &'f [Hook],
    crds: impl Iterator<Item = (&'f str, &'f [u8])>,
    namespace: &str,
) -> HashSet<Key> {
    let hooks = hooks.iter().map(|hook| (&*hook.path, hook.manifest.as_bytes()));
    documents::parse_readable(hooks.chain(crds)).iter().map(|document| key_of(document, namespace)).collect()
}

/// As [`shipped`], for a stored revision.
pub(crate) fn shipped_by(record: &Record) -> HashSet<Key> {
    let files = StoredChart::read(record.chart.as_deref()).and_then(|chart| chart.files()).unwrap_or_default();
    let crds = files.iter().filter(|file| file.path.starts_with("crds/"));
    shipped(&record.hooks, crds.map(|file| (&*file.path, &*file.data)), &record.namespace)
}

/// The objects in the files of `crds/`, each with the result of reading it.
pub(crate) async fn crds(
    client: &Client,
    files: &[File],
    namespace: &str,
) -> Result<Vec<(Target, Result<Option<Value>>)>> {
    let documents = documents::parse_all(files.iter().map(|file| (&*file.path, &*file.data)))?;
    let mut targets = plan::served(manifest::resolve(client, documents, namespace).await?)?;
    // Of several subcharts with the same CRD, the first counts.
    let mut seen = HashSet::new();
    targets.retain(|target| seen.insert(target.id.clone()));
    let reads: Vec<_> = targets.iter().map(|target| client.get(target)).collect();
    let live = concurrently(reads).await;
    Ok(targets.into_iter().zip(live).collect())
}

/// What is at the address of each object now.
pub(crate) async fn sightings(client: &Client, objects: &[&Earlier]) -> Result<Vec<Sighting>> {
    let targets: Vec<&Target> = objects.iter().map(|object| &object.target).collect();
    let mut reads = Vec::new();
    for (target, found) in targets.iter().zip(objects::each(client, &targets, Depth::Metadata).await) {
        reads.push(async move {
            Ok(match found {
                Ok(None) => Sighting::Absent,
                Ok(Some(live)) => Sighting::Present(Box::new(Meta::of(&live)), contents::of(client, target).await?),
                Err(error) if error.code == ErrorCode::Forbidden => Sighting::Forbidden(error.message),
                Err(error) => return Err(error),
            })
        });
    }
    concurrently(reads).await.into_iter().collect()
}

/// The verdict on each object of a removal, if it were carried out now.
pub(crate) async fn verdicts(client: &Client, removal: &Removal) -> Result<Vec<Verdict>> {
    let objects: Vec<&Earlier> = removal.objects.iter().collect();
    let mut judge = Judge::new(&removal.rules, HashSet::new());
    let mut verdicts = Vec::new();
    for (object, sighting) in objects.iter().zip(sightings(client, &objects).await?) {
        let verdict = judge.decide(object, &sighting);
        if let Verdict::Delete(grant) = &verdict {
            judge.note_deleted(grant);
        }
        verdicts.push(verdict);
    }
    Ok(verdicts)
}
