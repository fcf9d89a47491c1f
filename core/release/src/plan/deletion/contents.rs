//! Deleting a CRD or a namespace deletes all that it holds.

use std::collections::{HashMap, HashSet};

use charthouse_model::release::{Cascade, KeepReason, ObjectRef};

use super::removal::Rules;
use crate::cluster::{Key, Meta};
use crate::plan::Owner;
use crate::retention::{RESOURCE_POLICY, is_keep, kind_holds_data};

/// Owner references can form a cycle.
const LONGEST_CHAIN_OF_OWNERS: u32 = 8;

/// What would go with an object.
pub(crate) enum Contents {
    Nothing,
    /// The resources of a CRD, whose group and kind come first.
    Resources([String; 2], Vec<Member>),
    /// The objects in a namespace.
    Objects(Vec<Member>),
    /// Why they could not be listed.
    Unknown(String),
}

pub(crate) struct Member {
    pub id: ObjectRef,
    pub meta: Meta,
}

impl Contents {
    pub fn members(&self) -> &[Member] {
        match self {
            Self::Resources(_, members) | Self::Objects(members) => members,
            Self::Nothing | Self::Unknown(_) => &[],
        }
    }
}

/// What the judge has decided so far, by which a container's members will go or stay.
pub(super) struct ContentsCheck<'c> {
    pub rules: &'c Rules,
    /// The UIDs of the objects that were deleted.
    pub going: &'c HashSet<String>,
    pub kept: &'c HashSet<Key>,
}

impl ContentsCheck<'_> {
    pub fn objection(&self, container: &Key, contents: &Contents) -> Option<(KeepReason, String)> {
        let rules = self.rules;
        if container.is_namespace() && container.name == rules.home && rules.keeps_records {
            return Some((KeepReason::InUse, "it holds the release's records".into()));
        }
        let holds = |key: &&Key| match contents {
            Contents::Resources([group, kind], _) => key.group == *group && key.kind == *kind,
            _ => container.is_namespace() && key.namespace == container.name,
        };
        if let Some(key) = rules.staying.iter().filter(holds).min_by_key(|key| (&key.kind, &key.name)) {
            return Some((KeepReason::InUse, format!("it holds {} {} of the release", key.kind, key.name)));
        }
        if rules.force {
            return None;
        }
        let hint = "--force-delete deletes it all the same";
        if let Contents::Unknown(why) = contents {
            return Some((KeepReason::Unverified, format!("what it holds is not known: {why}; {hint}")));
        }
        let by_uid = contents.members().iter().map(|member| (&*member.meta.uid, &member.meta)).collect();
        let mut remaining = contents.members().iter().filter(|member| !self.is_going(&member.meta, &by_uid, 0));
        let held = match contents {
            Contents::Objects(_) => remaining.find_map(|member| self.reason_to_stay(member)),
            _ => remaining.next().map(|member| member.id.to_string()),
        };
        held.map(|held| (KeepReason::InUse, format!("it holds {held}; {hint}")))
    }

    /// Whether it is being deleted, or will be with its owners.
    fn is_going(&self, object: &Meta, neighbours: &HashMap<&str, &Meta>, depth: u32) -> bool {
        let owner_is_going = |uid: &str| {
            self.going.contains(uid)
                || neighbours.get(uid).is_some_and(|owner| self.is_going(owner, neighbours, depth + 1))
        };
        let goes_with_owners = || {
            self.rules.cascade != Cascade::Orphan
                && depth < LONGEST_CHAIN_OF_OWNERS
                && !object.owner_references.is_empty()
                && object.owner_references.iter().all(|owner| owner_is_going(&owner.uid))
        };
        object.is_terminating() || self.going.contains(&object.uid) || goes_with_owners()
    }

    /// What a member of a namespace is, if it is kept or is another release's.
    fn reason_to_stay(&self, Member { id, meta }: &Member) -> Option<String> {
        let owner = &self.rules.owner;
        let key = Key::of(id);
        if meta.label("owner") == "helm" && meta.name.starts_with("sh.helm.release.") {
            let is_own = meta.label("name") == owner.name && meta.namespace == self.rules.home;
            return (!is_own).then(|| format!("the release {:?}", meta.label("name")));
        }
        // A ReplicaSet only copies the annotations of its Deployment.
        if !meta.owner_references.is_empty() && !kind_holds_data(&key.group, &key.kind) {
            return None;
        }
        match Owner::of(meta) {
            Some(other) if other != *owner => Some(format!("{id} of release {:?}", other.name)),
            // What still names this release was spared, now or by an earlier operation.
            named if named.is_some() || self.kept.contains(&key) || is_keep(meta.annotation(RESOURCE_POLICY)) => {
                Some(format!("{id}, which is kept"))
            }
            _ => None,
        }
    }
}
