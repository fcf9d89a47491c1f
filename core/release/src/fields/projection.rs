//! A live object cut down to the fields that a release speaks of, so that it has no default and no status.

use std::collections::BTreeSet;

use serde_json::{Map, Value as Json};

use super::compare::{TEXT_MAPS, decode, differences, is_stored_as};
use super::leave;
use crate::cluster::Manager;
use crate::json::{items, names, text};
use crate::patch::is_builtin;
use crate::view::KubeObject;

/// `live` as a manifest would write it, with the fields of the `earlier` manifests and of the `next`. It equals `next`
/// if applying that changes nothing.
pub(crate) fn as_manifest(live: &Json, earlier: &[Json], next: &Json, manager: &Manager) -> Json {
    let filled = differences(next, live, manager).into_iter().filter(|difference| difference.is_placeholder);
    let filled: Vec<_> = filled.map(|difference| difference.path).collect();
    let mut live = live.clone();
    // The server folds `stringData` into `data`.
    if next.kind() == "Secret" && next.api_version() == "v1" {
        let plain = |key: &String| Some((key.clone(), String::from_utf8_lossy(&decode(&live.data()[key])?).into()));
        live["stringData"] = names(live.data()).filter_map(plain).collect::<Map<_, _>>().into();
        // A key that has moved from one to the other is not in both.
        for (field, other) in [("data", "stringData"), ("stringData", "data")] {
            let has_moved = |key: &str| next[field][key].is_null() && !next[other][key].is_null();
            live[field].as_object_mut().into_iter().for_each(|entries| entries.retain(|key, _| !has_moved(key)));
        }
    }
    // It answers in the version that was asked for, drops the namespace of a kind that has none, and owns the status.
    for field in ["apiVersion", "kind", "status"] {
        live[field] = next[field].clone();
    }
    for field in ["namespace", "creationTimestamp"] {
        live["metadata"][field] = next["metadata"][field].clone();
    }
    let kind = is_builtin(next.group()).then(|| next.kind());
    let stored = earlier.iter().cloned().reduce(united);
    leave(&project(&live, stored.as_ref(), Some(next), kind, ["", ""]).unwrap_or_default(), &live, &filled)
}

/// All the fields of two manifests. Only where they are counts, not what they hold.
fn united(older: Json, newer: Json) -> Json {
    match (older, newer) {
        (Json::Object(mut fields), Json::Object(newer)) => {
            for (name, field) in newer {
                let older = fields.remove(&name).unwrap_or_default();
                fields.insert(name, united(older, field));
            }
            fields.into()
        }
        (Json::Array(older), Json::Array(newer)) => {
            let unite = |(index, item): (usize, &Json)| {
                united(counterpart(&older, item, index).cloned().unwrap_or_default(), item.clone())
            };
            let lost = older.iter().enumerate().filter(|(index, item)| counterpart(&newer, item, *index).is_none());
            newer.iter().enumerate().map(unite).chain(lost.map(|(_, item)| item.clone())).collect()
        }
        (older, Json::Null) => older,
        (_, newer) => newer,
    }
}

/// None where the live object lacks the field. `place` is the name of the field's parent, and its own.
fn project(
    live: &Json,
    stored: Option<&Json>,
    next: Option<&Json>,
    kind: Option<&str>,
    place: [&str; 2],
) -> Option<Json> {
    let is_blank = |value: &Json| {
        value.is_null()
            || (names(value).next().is_none() && items(value).is_empty() && (value.is_object() || value.is_array()))
    };
    // A new empty map can mean something, as `emptyDir: {}` does.
    let may_switch_on =
        |next: &Json| next.is_object() && live.is_null() && stored.is_none() && !TEXT_MAPS.contains(&place[1]);
    match (live, next) {
        // What leaves a field blank leaves it to the server.
        (_, Some(next))
            if is_blank(next) && !may_switch_on(next) && (live.is_null() || stored.is_none_or(is_blank)) =>
        {
            Some(next.clone())
        }
        (Json::Object(_), _) | (Json::Null, Some(Json::Object(_))) => {
            let keys: BTreeSet<&String> = stored.into_iter().chain(next).flat_map(names).collect();
            let fields: Map<_, _> = (keys.into_iter())
                .filter_map(|key| {
                    let [stored, next] = [stored, next].map(|side| side?.get(key));
                    Some((key.clone(), project(&live[key], stored, next, kind, [place[1], key])?))
                })
                .collect();
            ((live.is_object() && next.is_some()) || !fields.is_empty()).then(|| fields.into())
        }
        (Json::Array(list), _) => {
            let projected = list.iter().enumerate().filter_map(|(index, item)| {
                let [stored, next] = [stored, next].map(|side| counterpart(items(side?), item, index));
                match stored.or(next) {
                    Some(_) => project(item, stored, next, kind, place),
                    // Someone else's, such as an injected container.
                    None => item["name"].is_null().then(|| item.clone()),
                }
            });
            Some(projected.collect())
        }
        // The server drops or defaults some zero values but not others, so only one that was applied before is known to
        // be among them.
        (_, Some(next)) if is_stored_as(next, live, kind, place) && (!is_zero(next) || stored == Some(next)) => {
            Some(next.clone())
        }
        _ => (!live.is_null()).then(|| live.clone()),
    }
}

fn is_zero(value: &Json) -> bool {
    value == "" || value == false || value.as_f64() == Some(0.0)
}

/// The item of a manifest's list that a live item stands for: the one at its index, unless that has another name.
fn counterpart<'j>(list: &'j [Json], item: &Json, index: usize) -> Option<&'j Json> {
    let has_its_name = |other: &&Json| text(&other["name"]) == text(&item["name"]);
    list.get(index).filter(has_its_name).or_else(|| list.iter().filter(|_| item["name"].is_string()).find(has_its_name))
}
