//! What server-side apply removes. It goes by who manages a field, and not by the earlier manifest.

use serde_json::{Map, Value};

use crate::cluster::Manager;
use crate::view::{FieldsEntry, KubeObject};

/// The server sets it again at once.
const NAMESPACE_LABEL: &str = "kubernetes.io/metadata.name";

/// The scalars of `live`, outside lists, that Helm manages and no manifest of the release has. Another release, or an
/// earlier life of this one, has left them. None if there are none.
pub(crate) fn stray_fields(live: &Value, manifests: &[&Value], manager: &Manager) -> Option<Value> {
    let own = live.managed_fields().filter(|entry| manager.wrote(entry) && entry.subresource.is_none());
    let mut found = Map::new();
    for entry in own {
        let members = entry.fields.as_object().into_iter().flatten();
        // A client-side write also manages the server's defaults, which come back.
        let is_text = |member: &str| ["f:metadata", "f:data", "f:binaryData"].contains(&member);
        let members = members.filter(|(member, _)| *member != "f:status" && (is_applied(&entry) || is_text(member)));
        collect(members, live, manifests, &mut found);
    }
    (!found.is_empty()).then(|| found.into())
}

/// An entry that was only just migrated is called an apply too. It still has the maps themselves, as no apply does.
fn is_applied(entry: &FieldsEntry<'_>) -> bool {
    let has_map = |map: &str| entry.fields["f:metadata"][map].get(".").is_some();
    entry.is_apply && !has_map("f:labels") && !has_map("f:annotations")
}

/// Takes out of `old` the scalars, outside lists, that `new` drops and that stay since another manager has them too.
pub(crate) fn forget_shared_fields(old: &mut Value, new: &Value, live: &Value, manager: &Manager) {
    for entry in live.managed_fields().filter(|entry| !manager.wrote(entry)) {
        forget(old, new, entry.fields);
    }
}

fn forget(old: &mut Value, new: &Value, managed: &Value) {
    let Some(fields) = old.as_object_mut() else { return };
    fields.retain(|name, field| {
        let Some(below) = managed.get(format!("f:{name}")) else { return true };
        let is_empty = |field: &Value| field.as_object().is_some_and(Map::is_empty);
        let was_empty = is_empty(field);
        forget(field, &new[name], below);
        new.get(name).is_some() || !(is_scalar(field) || (is_empty(field) && !was_empty))
    });
}

fn collect<'s>(
    members: impl Iterator<Item = (&'s String, &'s Value)>,
    live: &Value,
    manifests: &[&Value],
    found: &mut Map<String, Value>,
) {
    for (name, below) in members.filter_map(|(member, below)| Some((member.strip_prefix("f:")?, below.as_object()?))) {
        // The server folds `stringData` into `data`.
        let names = if name == "data" { &["data", "stringData"][..] } else { &[name] };
        let wanted: Vec<&Value> =
            manifests.iter().flat_map(|each| names.iter().filter_map(|name| each.get(name))).collect();
        if live[name].is_object() && !below.is_empty() {
            let mut inner = found.remove(name).and_then(|inner| inner.as_object().cloned()).unwrap_or_default();
            collect(below.iter(), &live[name], &wanted, &mut inner);
            found.extend((!inner.is_empty()).then(|| (name.to_owned(), inner.into())));
        } else if wanted.is_empty() && is_scalar(&live[name]) && name != NAMESPACE_LABEL {
            found.insert(name.to_owned(), live[name].clone());
        }
    }
}

fn is_scalar(value: &Value) -> bool {
    matches!(value, Value::Bool(_) | Value::Number(_) | Value::String(_))
}
