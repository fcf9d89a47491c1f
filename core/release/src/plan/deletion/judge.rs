//! The verdict on each object of a removal.

use std::collections::{HashMap, HashSet};

use charthouse_check::diff;
use charthouse_model::release::KeepReason;
use serde_json::Value;

use super::contents::{Contents, ContentsCheck};
use super::removal::Rules;
use crate::cluster::{Key, Meta, Preconditions, is_control_plane};
use crate::plan::Earlier;
use crate::retention::{RESOURCE_POLICY, is_keep};
use crate::store::Origin;
use crate::view::{FieldsEntry, KubeObject};

/// What the cluster has at an object's address.
pub(crate) enum Sighting {
    Absent,
    /// The user may not read it.
    Forbidden(String),
    Present(Box<Meta>, Contents),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Verdict {
    Absent,
    Delete(Grant),
    Keep(KeepReason, String),
    /// The operation fails, for this reason.
    Refuse(String),
}

/// Permission to delete one object, as long as it is the one that was seen.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Grant {
    uid: String,
    /// Set for an object that holds data, so that a `keep` that comes at the last moment still counts.
    resource_version: Option<String>,
}

impl Grant {
    pub fn preconditions(&self) -> Preconditions {
        Preconditions { uid: Some(self.uid.clone()), resource_version: self.resource_version.clone() }
    }
}

/// Decides on the objects of one removal in their order, and remembers what became of the earlier ones.
pub(crate) struct Judge<'r> {
    rules: &'r Rules,
    /// The UID that each object had when its deletion was granted.
    granted: HashMap<Key, String>,
    /// The UIDs of the objects that were deleted.
    going: HashSet<String>,
    kept: HashSet<Key>,
}

impl<'r> Judge<'r> {
    /// `kept` is what the operation has spared so far.
    pub fn new(rules: &'r Rules, kept: HashSet<Key>) -> Self {
        Self { rules, granted: HashMap::new(), going: HashSet::new(), kept }
    }

    pub fn decide(&mut self, object: &Earlier, sighting: &Sighting) -> Verdict {
        let verdict = match sighting {
            Sighting::Absent => Verdict::Absent,
            // An uninstall that went on would delete the records, which are the only list of the objects that are left.
            Sighting::Forbidden(why) if self.rules.is_uninstall => Verdict::Refuse(why.clone()),
            Sighting::Forbidden(_) => Verdict::Keep(KeepReason::Unverified, "the user may not read it".into()),
            Sighting::Present(live, contents) => match self.objection(object, live, contents) {
                Some((reason, detail)) => Verdict::Keep(reason, detail),
                None => {
                    self.granted.insert(object.target.key(), live.uid.clone());
                    let is_guarded = holds_data(object) && !live.is_terminating();
                    let resource_version = is_guarded.then(|| live.resource_version.clone());
                    Verdict::Delete(Grant { uid: live.uid.clone(), resource_version })
                }
            },
        };
        if matches!(verdict, Verdict::Keep(..)) {
            self.kept.insert(object.target.key());
        }
        verdict
    }

    /// To be called once a deletion has been, or is taken to be, carried out.
    pub fn note_deleted(&mut self, grant: &Grant) {
        self.going.insert(grant.uid.clone());
    }

    fn objection(&self, object: &Earlier, live: &Meta, contents: &Contents) -> Option<(KeepReason, String)> {
        let rules = self.rules;
        let key = object.target.key();
        let keep = |reason, detail: &str| Some((reason, detail.to_owned()));
        // Helm's uninstall spares an object whose manifest has any policy at all.
        let asks_to_stay = |content: &Value| match content.annotation(RESOURCE_POLICY) {
            Some(policy) => rules.is_uninstall || is_keep(policy),
            None => false,
        };
        if is_keep(live.annotation(RESOURCE_POLICY)) || object.contents.iter().any(asks_to_stay) {
            return keep(KeepReason::ResourcePolicy, "its helm.sh/resource-policy says so");
        }
        let in_release_namespace = Key { namespace: rules.owner.namespace.clone(), ..key.clone() };
        let is_shipped = rules.shipped.contains(if key.namespace.is_empty() { &in_release_namespace } else { &key });
        if is_shipped && !(rules.is_uninstall && object.is_in_base) {
            return keep(KeepReason::StillShipped, "the chart still ships it outside its manifest");
        }
        if let Some(why) = rules.owner.why_foreign(live) {
            return Some((KeepReason::NotOwned, why));
        }
        let created = rules.undoing.as_ref().map(|created| created.get(&key));
        let known_uid = self.granted.get(&key).or(created.flatten().and_then(Option::as_ref));
        if known_uid.is_some_and(|uid| *uid != live.uid) {
            return keep(KeepReason::NotCreated, "another object has taken its name");
        }
        match (created, object.origin) {
            (Some(None), _) => return keep(KeepReason::NotCreated, "the run that failed did not create it"),
            (None, Origin::Adopted) => return keep(KeepReason::NotCreated, "a revision that failed adopted it"),
            (None, Origin::Unknown) if !object.is_in_base && !holds_data(object) && !shows_creation(object, live) => {
                return keep(KeepReason::NotCreated, "a revision that failed names it, and may not have created it");
            }
            _ => {}
        }
        if !object.is_in_base && holds_data(object) {
            return keep(KeepReason::HoldsData, "it may hold data, and Helm would leave it behind");
        }
        ContentsCheck { rules, going: &self.going, kept: &self.kept }.objection(&key, contents)
    }
}

/// Whether the live object is no older than the revision that names it, and nobody else has written it.
fn shows_creation(object: &Earlier, live: &Meta) -> bool {
    let mut managers = live.managed_fields.iter().map(|entry| FieldsEntry::of(entry).manager);
    object.named_at.is_some()
        && live.creation_timestamp >= object.named_at
        && managers.all(|manager| object.target.manager.is_ours(manager) || is_control_plane(manager))
}

fn holds_data(object: &Earlier) -> bool {
    let group = object.target.resource.group();
    let kind = &object.target.id.kind;
    object.contents.iter().any(|content| diff::holds_data(group, kind, content))
}
