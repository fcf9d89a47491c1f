//! The fields that Helm manages and no manifest of the release has. Another release, or an earlier life of this one,
//! has left them, and server-side apply removes them.

use serde_json::{Map, Value};

use crate::cluster::{FIELD_MANAGER, items};

/// The server sets it again at once.
const NAMESPACE_LABEL: &str = "kubernetes.io/metadata.name";

/// Those scalars of `live`, outside lists. None if there are none.
pub(crate) fn stray_fields(live: &Value, manifests: &[&Value]) -> Option<Value> {
    let entries = items(&live["metadata"]["managedFields"]).iter();
    let own = entries.filter(|entry| entry["manager"] == FIELD_MANAGER && entry["subresource"].is_null());
    let mut found = Map::new();
    for entry in own {
        let members = entry["fieldsV1"].as_object().into_iter().flatten();
        // A client-side write also manages the server's defaults, which come back.
        let is_text = |member: &str| ["f:metadata", "f:data", "f:binaryData"].contains(&member);
        let members =
            members.filter(|(member, _)| *member != "f:status" && (entry["operation"] == "Apply" || is_text(member)));
        collect(members, live, manifests, &mut found);
    }
    (!found.is_empty()).then(|| found.into())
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
