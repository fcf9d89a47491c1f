//! Creating and changing an object.

use http::StatusCode;
use serde_json::{Map, Value, json};

use crate::fields::Managers;
use crate::json::{map_at, now, set, text};
use crate::kinds::Kind;
use crate::refusal::Refusal;
use crate::store::{Address, in_version};
use crate::{State, admission, controllers};

/// The metadata that no client can change.
const SERVER_FIELDS: [&str; 5] = ["uid", "creationTimestamp", "deletionTimestamp", "generation", "resourceVersion"];
/// The built-in kinds that have a spec, but count no generations of it.
const WITHOUT_GENERATION: [&str; 5] = ["Namespace", "Node", "PersistentVolume", "PersistentVolumeClaim", "Service"];

pub enum Edit {
    Create(Value),
    Replace(Value),
    /// A JSON merge patch.
    Merge(Value),
    /// A JSON patch.
    Patch(Value),
    Apply {
        body: Value,
        force: bool,
    },
    /// Creates or replaces, and keeps a status that is new.
    Seed(Value),
}

pub struct Write<'w> {
    pub kind: &'w Kind,
    pub address: Address,
    pub manager: &'w str,
    pub is_dry_run: bool,
    pub edit: Edit,
}

impl State {
    pub fn write(
        &mut self,
        Write { kind, mut address, manager, is_dry_run, edit }: Write<'_>,
    ) -> Result<Value, Refusal> {
        let is_creation = matches!(edit, Edit::Create(_));
        let is_seed = matches!(edit, Edit::Seed(_));
        let is_applied = matches!(edit, Edit::Apply { .. });
        let old = self.store.get(&address).filter(|_| !is_creation).map(|old| in_version(&old, kind));
        let mut new = edited(kind, &address, old.as_ref(), manager, edit)?;
        let old = old.unwrap_or_default();
        let is_stale = |field: &&str| {
            let given = text(&new["metadata"][field]);
            !old.is_null() && !given.is_empty() && old["metadata"][field] != given
        };
        if !is_seed && ["resourceVersion", "uid"].iter().any(is_stale) {
            return Err(Refusal::stale(kind, &address.name));
        }
        let seeded_status =
            Some(new["status"].clone()).filter(|own| is_seed && !own.is_null() && *own != old["status"]);
        let serial = self.store.serial();
        self.identify(kind, &mut address, &old, &mut new, serial)?;
        admission::admit(kind, &old, &mut new, serial)?;
        if is_creation && self.store.get(&address).is_some() {
            return Err(Refusal::exists(kind, &address.name));
        }
        if !is_applied {
            let has_own = !is_seed && new["metadata"]["managedFields"].is_array();
            let mut managers = Managers::of(if has_own { &new } else { &old });
            managers.update(kind, manager, &old, &new);
            managers.store_in(&mut new);
        }
        count_generation(kind, &old, &mut new);
        if is_dry_run {
            return Ok(new);
        }
        match seeded_status {
            Some(status) => new["status"] = status,
            None => controllers::reconcile(kind, &address, &mut new, &mut self.faults),
        }
        if new == old {
            return Ok(new);
        }
        let written = self.store.put(&address, new);
        if old.is_null() && kind.builtin() == "Namespace" {
            self.furnish_namespace(&address.name)?;
        }
        self.finish_deletions();
        Ok((*written).clone())
    }

    /// Gives the object its name, and the fields that are the server's.
    fn identify(
        &self,
        kind: &Kind,
        address: &mut Address,
        old: &Value,
        new: &mut Value,
        serial: u64,
    ) -> Result<(), Refusal> {
        if address.name.is_empty() {
            let prefix = new["metadata"]["generateName"].as_str();
            let prefix = prefix.ok_or_else(|| Refusal::invalid(kind, "", "metadata.name", "Required value"))?;
            address.name = format!("{prefix}{serial:05}");
        }
        if old.is_null() && kind.is_namespaced {
            self.check_namespace(&address.namespace)?;
        }
        let fields = map_at(new, &[]);
        fields.extend([("apiVersion".into(), json!(kind.api_version)), ("kind".into(), json!(kind.name))]);
        set(fields, "status", old["status"].clone());
        let metadata = map_at(new, &["metadata"]);
        metadata.insert("name".into(), json!(address.name));
        set(metadata, "namespace", json!(kind.is_namespaced.then_some(&address.namespace)));
        SERVER_FIELDS.into_iter().for_each(|field| set(metadata, field, old["metadata"][field].clone()));
        if old.is_null() {
            metadata.insert("uid".into(), format!("00000000-0000-4000-8000-{serial:012}").into());
            metadata.insert("creationTimestamp".into(), now());
        }
        Ok(())
    }

    fn check_namespace(&self, name: &str) -> Result<(), Refusal> {
        let namespace =
            self.store.get(&Address::of_namespace(name)).ok_or_else(|| Refusal::not_found("namespaces", name))?;
        if namespace["metadata"]["deletionTimestamp"].is_null() {
            return Ok(());
        }
        let message = format!("unable to create new content in namespace {name} because it is being terminated");
        Err(Refusal::new(StatusCode::FORBIDDEN, "Forbidden", message))
    }
}

fn edited(kind: &Kind, address: &Address, old: Option<&Value>, manager: &str, edit: Edit) -> Result<Value, Refusal> {
    let mut object = old.cloned().unwrap_or_default();
    match (edit, old) {
        (Edit::Create(body) | Edit::Seed(body), _) | (Edit::Replace(body), Some(_)) => object = body,
        (Edit::Apply { mut body, force }, _) => {
            admission::drop_nulls(kind, &mut body);
            let mut managers = Managers::of(&object);
            object = managers.apply(kind, manager, &object, &body, force)?;
            managers.store_in(&mut object);
        }
        (_, None) => return Err(Refusal::not_found(&kind.plural, &address.name)),
        (Edit::Merge(patch), Some(_)) => json_patch::merge(&mut object, &patch),
        (Edit::Patch(patch), Some(_)) => {
            let patch: json_patch::Patch = serde_json::from_value(patch).map_err(Refusal::bad_request)?;
            json_patch::patch(&mut object, &patch).map_err(Refusal::bad_request)?;
        }
    }
    Ok(object)
}

fn count_generation(kind: &Kind, old: &Value, new: &mut Value) {
    if kind.is_builtin && (new["spec"].is_null() || WITHOUT_GENERATION.contains(&kind.builtin())) {
        return;
    }
    let names = [old, new].map(Value::as_object).into_iter().flatten().flat_map(Map::keys);
    let has_changed = names.filter(|name| *name != "metadata").any(|name| old[name] != new[name]);
    let generation = old["metadata"]["generation"].as_u64().unwrap_or(0) + u64::from(has_changed);
    map_at(new, &["metadata"]).insert("generation".into(), generation.into());
}
