//! Deleting an object, with its finalizers, what it holds and what it owns.

use serde_json::Value;

use crate::State;
use crate::json::{items, map_at, now, set, text};
use crate::kinds::{CRD, Kind};
use crate::refusal::Refusal;
use crate::store::{Address, in_version};

impl State {
    /// `options` are `DeleteOptions`. The foreground is as the background, since nothing takes time.
    pub fn delete_as_asked(&mut self, kind: &Kind, address: &Address, options: &Value) -> Result<Value, Refusal> {
        let object = self.store.get(address).ok_or_else(|| Refusal::not_found(&kind.plural, &address.name))?;
        let is_unmet = |field: &&str| {
            let wanted = &options["preconditions"][field];
            !wanted.is_null() && *wanted != object["metadata"][field]
        };
        if ["uid", "resourceVersion"].iter().any(is_unmet) {
            return Err(Refusal::stale(kind, &address.name));
        }
        if options["propagationPolicy"] == "Orphan" {
            for dependent in self.dependents(&object) {
                self.drop_owner(&dependent, &object);
            }
        }
        self.delete(address);
        self.finish_deletions();
        Ok(in_version(&object, kind))
    }

    pub fn delete(&mut self, address: &Address) {
        let Some(object) = self.store.get(address).filter(|object| !is_terminating(object)) else { return };
        let members = self.members(address, &object);
        if members.is_empty() && !has_finalizers(&object) {
            return self.erase(address, &object);
        }
        let mut marked = (*object).clone();
        map_at(&mut marked, &["metadata"]).insert("deletionTimestamp".into(), now());
        self.store.put(address, marked);
        members.iter().for_each(|member| self.delete(member));
    }

    /// Erases what was being deleted, and is no longer held back.
    pub fn finish_deletions(&mut self) {
        loop {
            let is_free = |(address, object): &(&Address, &Value)| {
                is_terminating(object) && !has_finalizers(object) && self.members(address, object).is_empty()
            };
            let free = self.store.all().find(is_free).map(|(address, object)| (address.clone(), object.clone()));
            let Some((address, object)) = free else { return };
            self.erase(&address, &object);
        }
    }

    fn erase(&mut self, address: &Address, object: &Value) {
        self.store.erase(address);
        for dependent in self.dependents(object) {
            let Some(owned) = self.store.get(&dependent) else { continue };
            let has_owner = self.store.all().any(|(_, other)| is_owned_by(&owned, other));
            if has_owner { self.drop_owner(&dependent, object) } else { self.delete(&dependent) }
        }
    }

    /// The objects in a namespace, or the resources of a CRD.
    fn members(&self, address: &Address, object: &Value) -> Vec<Address> {
        let addresses = |(address, _): (&Address, _)| address.clone();
        match (&*address.group, &*address.kind) {
            ("", "Namespace") => {
                self.store.all().filter(|(member, _)| member.namespace == address.name).map(addresses).collect()
            }
            ("apiextensions.k8s.io", CRD) => {
                let spec = &object["spec"];
                self.store.of_kind(text(&spec["group"]), text(&spec["names"]["kind"])).map(addresses).collect()
            }
            _ => Vec::new(),
        }
    }

    fn dependents(&self, owner: &Value) -> Vec<Address> {
        self.store.all().filter(|(_, object)| is_owned_by(object, owner)).map(|(address, _)| address.clone()).collect()
    }

    fn drop_owner(&mut self, dependent: &Address, owner: &Value) {
        let Some(mut object) = self.store.get(dependent).as_deref().cloned() else { return };
        let mut others = items(&object["metadata"]["ownerReferences"]).to_vec();
        others.retain(|reference| reference["uid"] != owner["metadata"]["uid"]);
        let others = if others.is_empty() { Value::Null } else { others.into() };
        set(map_at(&mut object, &["metadata"]), "ownerReferences", others);
        self.store.put(dependent, object);
    }
}

fn is_terminating(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

fn has_finalizers(object: &Value) -> bool {
    !items(&object["metadata"]["finalizers"]).is_empty()
}

fn is_owned_by(object: &Value, owner: &Value) -> bool {
    items(&object["metadata"]["ownerReferences"]).iter().any(|reference| reference["uid"] == owner["metadata"]["uid"])
}
