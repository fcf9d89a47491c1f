//! Reading what a plan is made from: the records, the live objects, and what dead operations have left.

mod contents;
mod remnants;

use std::collections::{BTreeMap, HashMap, HashSet};

use charthouse_chart::File;
use charthouse_model::release::ObjectRef;
use charthouse_model::{ErrorCode, Result};
use serde_json::Value;

pub(crate) use self::remnants::{Remains, remains};
use crate::cluster::{Client, Key, Meta, Selector, Target, concurrently, text};
use crate::live::WORTH_A_LIST;
use crate::manifest::{self, Objects};
use crate::plan::deletion::{Judge, Removal, Sighting, Verdict};
use crate::plan::{self, Earlier};
use crate::store::{History, Hook, Record, Store};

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
    manifest::owned_objects(client, &record.manifest, &record.name, &record.namespace).await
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
    manifest::parse_readable(hooks.chain(crds)).iter().map(|document| key_of(document, namespace)).collect()
}

/// As [`shipped`], for a stored revision.
pub(crate) fn shipped_by(record: &Record) -> HashSet<Key> {
    let crds = record.crd_files();
    shipped(&record.hooks, crds.iter().map(|(path, data)| (&**path, &**data)), &record.namespace)
}

/// A document that names no namespace is put in `namespace`, whatever its kind.
pub(crate) fn key_of(document: &Value, namespace: &str) -> Key {
    let (api_version, kind, metadata) = (text(&document["apiVersion"]), text(&document["kind"]), &document["metadata"]);
    let own = Some(text(&metadata["namespace"])).filter(|own| !own.is_empty());
    Key::of(&ObjectRef::new(api_version, kind, own.unwrap_or(namespace), text(&metadata["name"])))
}

/// The objects in the files of `crds/`, each with the result of reading it.
pub(crate) async fn crds(
    client: &Client,
    files: &[File],
    namespace: &str,
) -> Result<Vec<(Target, Result<Option<Value>>)>> {
    let documents = manifest::parse_all(files.iter().map(|file| (&*file.path, &*file.data)))?;
    let mut targets = plan::served(manifest::resolve(client, documents, namespace).await?)?;
    // Of several subcharts with the same CRD, the first counts.
    let mut seen = HashSet::new();
    targets.retain(|target| seen.insert(target.id.clone()));
    let reads: Vec<_> = targets.iter().map(|target| client.get(target)).collect();
    let live = concurrently(reads).await;
    Ok(targets.into_iter().zip(live).collect())
}

/// The metadata of those targets that exist.
pub(crate) async fn live_metadata<'t>(
    client: &Client,
    targets: impl IntoIterator<Item = &'t Target>,
) -> Result<HashMap<Key, Meta>> {
    let targets: Vec<&Target> = targets.into_iter().collect();
    let mut live = HashMap::new();
    for (target, found) in targets.iter().zip(metadata(client, &targets).await) {
        live.extend(found?.map(|meta| (target.key(), meta)));
    }
    Ok(live)
}

/// The result for each target, with one list for many of a kind.
async fn metadata(client: &Client, targets: &[&Target]) -> Vec<Result<Option<Meta>>> {
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, Target { id, .. }) in targets.iter().enumerate() {
        groups.entry((&id.api_version, &id.kind, &id.namespace)).or_default().push(index);
    }
    let members = |group: &Vec<usize>| group.iter().map(|&index| targets[index]).collect();
    let reads: Vec<_> = groups.values().map(|group| metadata_of_kind(client, members(group))).collect();
    let mut results: Vec<_> = groups.values().flatten().zip(concurrently(reads).await.into_iter().flatten()).collect();
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

async fn metadata_of_kind(client: &Client, group: Vec<&Target>) -> Vec<Result<Option<Meta>>> {
    if group.len() >= WORTH_A_LIST {
        match client.list(&group[0].resource, &group[0].id.namespace, &Selector::metadata()).await {
            Ok(list) => {
                let live: HashMap<_, _> =
                    list.items.iter().map(|item| (text(&item["metadata"]["name"]), item)).collect();
                return group.iter().map(|target| Ok(live.get(&*target.id.name).map(|item| Meta::of(item)))).collect();
            }
            // A user may have the right to get but not to list, and a kind may just have gone.
            Err(error) if matches!(error.code, ErrorCode::Forbidden | ErrorCode::NotFound) => {}
            Err(error) => return vec![Err(error); group.len()],
        }
    }
    let reads: Vec<_> = group.iter().map(|target| client.get(target)).collect();
    concurrently(reads).await.into_iter().map(|found| Ok(found?.as_ref().map(Meta::of))).collect()
}

/// What is at the address of each object now.
pub(crate) async fn sightings(client: &Client, objects: &[&Earlier]) -> Result<Vec<Sighting>> {
    let targets: Vec<&Target> = objects.iter().map(|object| &object.target).collect();
    let mut reads = Vec::new();
    for (target, found) in targets.iter().zip(metadata(client, &targets).await) {
        reads.push(async move {
            Ok(match found {
                Ok(None) => Sighting::Absent,
                Ok(Some(live)) => Sighting::Present(Box::new(live), contents::of(client, target).await?),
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
    let (mut judge, mut verdicts) = (Judge::new(&removal.rules, HashSet::new()), Vec::new());
    for (object, sighting) in objects.iter().zip(sightings(client, &objects).await?) {
        let verdict = judge.decide(object, &sighting);
        if let Verdict::Delete(grant) = &verdict {
            judge.note_deleted(grant);
        }
        verdicts.push(verdict);
    }
    Ok(verdicts)
}
