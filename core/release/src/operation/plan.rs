//! What a revision has to create, change and delete.

use std::collections::{BTreeMap, HashMap};

use charthouse_model::release::{ObjectRef, Status};
use charthouse_model::{Error, ErrorCode, Result};
use serde_json::Value;

use super::{Operation, all_of};
use crate::cluster::{Selector, Target, concurrently, text};
use crate::live::WORTH_A_LIST;
use crate::manifest::{self, MANAGED_BY, Objects, RELEASE_NAME, RELEASE_NAMESPACE};
use crate::store::{History, Record};

pub(super) const ADOPTION_HINT: &str = " (--take-ownership adopts it)";

/// An object whatever its version: group, kind, namespace and name.
type Key = [String; 4];

fn key(target: &Target) -> Key {
    [target.resource.group(), &target.id.kind, &target.id.namespace, &target.id.name].map(str::to_owned)
}

/// An object that earlier revisions may have left in the cluster.
pub(super) struct Earlier {
    pub target: Target,
    /// What those revisions wanted it to be, oldest first.
    pub contents: Vec<Value>,
    /// The latest revision that names it.
    pub revision: u32,
    /// False if no deployed revision names it, so that an object of its name may be another's.
    pub is_certain: bool,
}

/// An object of the new revision.
pub(super) struct Step {
    pub target: Target,
    pub earlier: Vec<Value>,
    /// The live object's metadata.
    pub live: Option<Value>,
}

pub(super) struct Plan {
    pub steps: Vec<Step>,
    pub dropped: Vec<Earlier>,
}

impl Operation {
    /// The records of [`History::live`].
    pub(super) async fn live_records(&self, history: &History) -> Result<Vec<Record>> {
        let reads: Vec<_> = history.live().iter().map(|head| self.store.find(head.revision())).collect();
        concurrently(reads).await.into_iter().filter_map(Result::transpose).collect()
    }

    pub(super) async fn objects_of(&self, record: &Record) -> Result<Objects> {
        manifest::owned_objects(&self.client, &record.manifest, &record.name, &record.namespace).await
    }

    /// Every object of `records`, once.
    pub(super) async fn earlier_objects(&self, records: &[Record]) -> Result<Vec<Earlier>> {
        let (mut all, mut places) = (Vec::new(), HashMap::new());
        for record in records {
            for mut target in self.objects_of(record).await?.targets {
                let content = target.content.take();
                let place = *places.entry(key(&target)).or_insert_with(|| {
                    all.push(Earlier { target, contents: Vec::new(), revision: 0, is_certain: false });
                    all.len() - 1
                });
                let earlier = &mut all[place];
                earlier.is_certain |= record.info.status == Status::Deployed;
                earlier.revision = record.version;
                earlier.contents.retain(|older| *older != content);
                earlier.contents.push(content);
            }
        }
        Ok(all)
    }

    /// Compares the new objects with the earlier ones, and refuses those that exist and belong to another.
    pub(super) async fn plan(&self, targets: Vec<Target>, earlier: &[Record], take_ownership: bool) -> Result<Plan> {
        let mut dropped = self.earlier_objects(earlier).await?;
        let live = self.live_metadata(&targets).await?;
        let known: HashMap<Key, &Earlier> = dropped.iter().map(|earlier| (key(&earlier.target), earlier)).collect();
        let (mut steps, mut checks) = (Vec::new(), Vec::new());
        for target in targets {
            let (earlier, live) = (known.get(&key(&target)), live.get(&target.id).cloned());
            if !take_ownership && !earlier.is_some_and(|earlier| earlier.is_certain) {
                checks.extend(live.as_ref().map(|metadata| self.check_owner(&target.id, metadata)));
            }
            steps.push(Step {
                target,
                earlier: earlier.map(|earlier| earlier.contents.clone()).unwrap_or_default(),
                live,
            });
        }
        all_of(checks)?;
        let kept: std::collections::HashSet<Key> = steps.iter().map(|step| key(&step.target)).collect();
        dropped.retain(|earlier| !kept.contains(&key(&earlier.target)));
        Ok(Plan { steps, dropped })
    }

    pub(super) fn check_owner(&self, object: &ObjectRef, metadata: &Value) -> Result<()> {
        let manager = text(&metadata["labels"][MANAGED_BY]);
        let [name, namespace] = [RELEASE_NAME, RELEASE_NAMESPACE].map(|key| text(&metadata["annotations"][key]));
        let owner = if name.is_empty() || namespace.is_empty() {
            "it belongs to no release".to_owned()
        } else if name != self.store.name || namespace != self.store.namespace {
            format!("it belongs to release {name:?} in namespace {namespace:?}")
        } else if manager != "Helm" {
            format!("its label {MANAGED_BY} is not \"Helm\"")
        } else {
            return Ok(());
        };
        let message = format!(
            "{object} exists and cannot be imported into the current release: invalid ownership metadata: {owner}{ADOPTION_HINT}"
        );
        Err(Error::new(ErrorCode::NotOwned, message))
    }

    /// The metadata of those targets that exist.
    pub(super) async fn live_metadata(&self, targets: &[Target]) -> Result<HashMap<ObjectRef, Value>> {
        let mut groups: BTreeMap<_, Vec<&Target>> = BTreeMap::new();
        for target in targets {
            groups.entry((&target.id.api_version, &target.id.kind, &target.id.namespace)).or_default().push(target);
        }
        let reads: Vec<_> = groups.values().map(|group| self.metadata_of_kind(group)).collect();
        let groups: Result<Vec<_>> = concurrently(reads).await.into_iter().collect();
        Ok(groups?.into_iter().flatten().collect())
    }

    async fn metadata_of_kind(&self, group: &[&Target]) -> Result<Vec<(ObjectRef, Value)>> {
        let Target { resource, id, .. } = group[0];
        let mut objects = None;
        if group.len() >= WORTH_A_LIST {
            let selector = Selector { metadata_only: true, ..Selector::default() };
            match self.client.list(resource, &id.namespace, &selector).await {
                // A user may have the right to get but not to list.
                Err(error) if error.code == ErrorCode::Forbidden => {}
                list => objects = Some(list?.items),
            }
        }
        let objects = match objects {
            Some(objects) => objects,
            None => {
                let reads: Vec<_> = group.iter().map(|target| self.client.get(target)).collect();
                concurrently(reads).await.into_iter().filter_map(Result::transpose).collect::<Result<_>>()?
            }
        };
        let entry = |mut object: Value| {
            let name = text(&object["metadata"]["name"]);
            (ObjectRef::new(&id.api_version, &id.kind, &id.namespace, name), object["metadata"].take())
        };
        Ok(objects.into_iter().map(entry).collect())
    }
}

/// The objects, if the cluster serves each in the version in which it is written.
pub(super) fn served(objects: Objects) -> Result<Vec<Target>> {
    let outdated = objects.targets.iter().filter(|target| target.content["apiVersion"] != target.id.api_version);
    let outdated = outdated.map(|target| (&target.id, text(&target.content["apiVersion"])));
    let unknown = objects.unserved.iter().map(|id| (id, id.api_version.as_str()));
    all_of(outdated.chain(unknown).map(|(id, version)| {
        let message =
            format!("{id}: no matches for kind {:?} in version {version:?}; ensure CRDs are installed first", id.kind);
        Err(Error::new(ErrorCode::NotFound, message))
    }))?;
    Ok(objects.targets)
}
