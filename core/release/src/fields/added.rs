//! The fields that others have added to an object.

use std::collections::BTreeSet;

use charthouse_check::field_path::{Segment, plain};
use serde_json::Value;

use super::FieldPath;
use crate::cluster::{Manager, is_control_plane};
use crate::json::items;
use crate::view::KubeObject;

/// By the live object's `managedFields`. The server's defaults have no manager.
pub(crate) fn added_fields(wanted: &Value, live: &Value, own: &Manager) -> Vec<String> {
    let mut wanted = wanted.clone();
    let mut added = BTreeSet::new();
    let plain_keys: Vec<String> =
        wanted["stringData"].as_object().into_iter().flatten().map(|(key, _)| key.clone()).collect();
    if wanted.kind() == "Secret" && !wanted["data"].is_array() && !wanted["data"].is_string() {
        plain_keys.into_iter().for_each(|key| wanted["data"][key] = "".into());
    }
    for entry in live.managed_fields() {
        if !own.wrote(&entry) && !is_control_plane(entry.manager) && entry.subresource != Some("status") {
            collect(entry.fields, &wanted, &FieldPath::default(), &mut added);
        }
    }
    added.into_iter().collect()
}

fn collect(owned: &Value, wanted: &Value, path: &FieldPath, added: &mut BTreeSet<String>) {
    for (member, below) in owned.as_object().into_iter().flatten() {
        let Some((sort, name)) = member.split_once(':') else { continue };
        let value: Value = serde_json::from_str(name).unwrap_or_default();
        let (segment, own) = match (sort, &value) {
            ("f", _) if path.0.is_empty() && name == "status" => continue,
            ("f", _) => (Segment::key(name), wanted.get(name).filter(|own| !own.is_null())),
            ("k", Value::Object(keys)) => {
                // A key that the manifest leaves out, such as a port's protocol, has a default.
                let is_it = |item: &&Value| keys.iter().all(|(key, value)| item[key].is_null() || item[key] == *value);
                let segment = Segment::Item(keys.iter().map(|(key, value)| (key.clone(), plain(value))).collect());
                (segment, items(wanted).iter().find(is_it))
            }
            _ => (Segment::Key(plain(&value)), items(wanted).iter().find(|item| **item == value)),
        };
        let has_keys = below.as_object().is_some_and(|members| members.keys().any(|member| member.starts_with("f:")));
        match own {
            Some(own) => collect(below, own, &path.join(segment), added),
            // A map may hold defaults too, so only its keys are named.
            None if sort == "f" && has_keys => collect(below, &Value::Null, &path.join(segment), added),
            None => drop(added.insert(path.join(segment).to_string())),
        }
    }
}
