//! The live objects of many targets, with one list for many of a kind.

use std::collections::{BTreeMap, HashMap};

use charthouse_model::{ErrorCode, Result};
use serde_json::Value;

use crate::cluster::{Client, Key, Selector, Target};
use crate::live::{self, WORTH_A_LIST};
use crate::tasks::concurrently;
use crate::view::KubeObject;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Depth {
    /// The rest of an object may be missing.
    Metadata,
    Whole,
}

/// Those of the targets that exist.
pub(crate) async fn live_objects<'t>(
    client: &Client,
    targets: impl IntoIterator<Item = &'t Target>,
    depth: Depth,
) -> Result<HashMap<Key, Value>> {
    let targets: Vec<&Target> = targets.into_iter().collect();
    // A version that only a foreseen CRD has cannot be asked for yet.
    let discovery = client.discovery().await?;
    let address = |Target { id, resource, .. }: &Target| {
        let served =
            discovery.find(&id.api_version, &id.kind).or_else(|| discovery.find_successor(&id.api_version, &id.kind));
        Target::new(served.as_ref().unwrap_or(resource), &id.namespace, &id.name)
    };
    let addresses: Vec<Target> = targets.iter().map(|target| address(target)).collect();
    let mut live = HashMap::new();
    for (target, found) in targets.iter().zip(each(client, &addresses.iter().collect::<Vec<_>>(), depth).await) {
        live.extend(found?.map(|object| (target.key(), object)));
    }
    Ok(live)
}

/// The result for each target.
pub(super) async fn each(client: &Client, targets: &[&Target], depth: Depth) -> Vec<Result<Option<Value>>> {
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, Target { id, .. }) in targets.iter().enumerate() {
        groups.entry((&id.api_version, &id.kind, &id.namespace)).or_default().push(index);
    }
    let members = |group: &Vec<usize>| group.iter().map(|&index| targets[index]).collect();
    let reads: Vec<_> = groups.values().map(|group| of_kind(client, members(group), depth)).collect();
    let mut results: Vec<_> = groups.values().flatten().zip(concurrently(reads).await.into_iter().flatten()).collect();
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

async fn of_kind(client: &Client, group: Vec<&Target>, depth: Depth) -> Vec<Result<Option<Value>>> {
    if group.len() >= WORTH_A_LIST {
        match listed(client, &group, depth).await {
            Ok(objects) => return objects.into_iter().map(Ok).collect(),
            // A user may have the right to get but not to list, and a kind may just have gone.
            Err(error) if matches!(error.code, ErrorCode::Forbidden | ErrorCode::NotFound) => {}
            Err(error) => return vec![Err(error); group.len()],
        }
    }
    let reads: Vec<_> = group.iter().map(|target| client.get(target)).collect();
    concurrently(reads).await
}

/// Only the metadata of the whole namespace is read, as other objects there may be large.
async fn listed(client: &Client, group: &[&Target], depth: Depth) -> Result<Vec<Option<Value>>> {
    let list = client.list(&group[0].resource, &group[0].id.namespace, &Selector::metadata()).await?;
    let name = |object: &Value| object.name().to_owned();
    let mut found: HashMap<String, Value> = list.items.into_iter().map(|object| (name(&object), object)).collect();
    if depth == Depth::Whole {
        let existing = group.iter().filter(|target| found.contains_key(&target.id.name));
        let addresses: Vec<_> =
            existing.map(|target| Target::new(&target.resource, &target.id.namespace, &target.id.name)).collect();
        found =
            live::read(client, &addresses).await?.into_iter().flatten().map(|object| (name(&object), object)).collect();
    }
    Ok(group.iter().map(|target| found.get(&target.id.name).cloned()).collect())
}
