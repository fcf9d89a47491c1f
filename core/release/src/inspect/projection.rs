//! Live objects cut down to the fields that a release speaks of, so that a diff shows no default and no status.

use std::collections::{BTreeSet, HashMap};

use charthouse_check::diff::is_hook;
use charthouse_model::{Object, Result};
use serde_json::{Map, Value as Json};

use super::compare::{decode, is_stored_as};
use crate::cluster::{Client, Target, items, text};
use crate::patch::{is_builtin, names};
use crate::{live, manifest};

/// The old side of a diff against the cluster: what is there now of the objects in `stored` and `next`. Hooks and
/// objects without a name cannot be found there, and stay as they were stored.
pub(crate) async fn as_live(
    client: &Client,
    stored: Vec<Object>,
    next: &[Object],
    namespace: &str,
) -> Result<Vec<Object>> {
    let is_addressable = |object: &Object| !is_hook(object) && !object.name.is_empty();
    let (mut targets, mut sides, mut known) = (Vec::<Target>::new(), Vec::new(), HashMap::new());
    for (side, objects) in [&stored[..], next].into_iter().enumerate() {
        for object in objects.iter().filter(|object| is_addressable(object)) {
            for target in manifest::resolve(client, vec![object.content.clone()], namespace).await?.targets {
                let id = &target.id;
                let key = (group(&id.api_version).to_owned(), id.kind.clone(), id.namespace.clone(), id.name.clone());
                let index = *known.entry(key).or_insert(targets.len());
                if index == targets.len() {
                    targets.push(target);
                    sides.push([None; 2]);
                }
                sides[index][side] = Some(object);
            }
        }
    }
    let found = live::read(client, &targets).await?.into_iter().zip(sides);
    let present = found.filter_map(|(live, [stored, next])| Some(project_object(live?, stored, next.or(stored)?)));
    Ok(present.chain(stored.iter().filter(|object| !is_addressable(object)).cloned()).collect())
}

fn group(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

fn project_object(mut live: Json, stored: Option<&Object>, next: &Object) -> Object {
    // The server folds `stringData` into `data`.
    if next.kind == "Secret" && next.api_version == "v1" {
        let plain = |key: &String| Some((key.clone(), String::from_utf8_lossy(&decode(&live["data"][key])?).into()));
        live["stringData"] = names(&live["data"]).filter_map(plain).collect::<Map<_, _>>().into();
    }
    // It answers in the version that was asked for, drops the namespace of a kind that has none, and owns the status.
    live["apiVersion"] = stored.unwrap_or(next).api_version.as_str().into();
    live["kind"] = next.kind.as_str().into();
    live["metadata"]["namespace"] = next.content["metadata"]["namespace"].clone();
    live["status"] = next.content["status"].clone();
    let kind = is_builtin(group(&next.api_version)).then_some(&*next.kind);
    let mut object = next.clone();
    let projected = project(&live, stored.map(|stored| &stored.content), Some(&next.content), kind, ["", ""]);
    object.content = projected.unwrap_or_default();
    object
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
    match (live, next) {
        // What leaves a field blank leaves it to the server.
        (_, Some(next)) if is_blank(next) && (live.is_null() || stored.is_none_or(is_blank)) => Some(next.clone()),
        (Json::Object(_), _) | (Json::Null, Some(Json::Object(_))) => {
            let keys: BTreeSet<&String> = stored.into_iter().chain(next).flat_map(names).collect();
            let fields: Map<_, _> = (keys.into_iter())
                .filter_map(|key| {
                    let [stored, next] = [stored, next].map(|side| side?.get(key));
                    Some((key.clone(), project(&live[key], stored, next, kind, [place[1], key])?))
                })
                .collect();
            (live.is_object() || !fields.is_empty()).then(|| fields.into())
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
        (_, Some(next)) if is_stored_as(next, live, kind, place) => Some(next.clone()),
        _ => (!live.is_null()).then(|| live.clone()),
    }
}

/// The item of a manifest's list that a live item stands for: the one at its index, unless that has another name.
fn counterpart<'j>(list: &'j [Json], item: &Json, index: usize) -> Option<&'j Json> {
    let has_its_name = |other: &&Json| text(&other["name"]) == text(&item["name"]);
    list.get(index).filter(has_its_name).or_else(|| list.iter().filter(|_| item["name"].is_string()).find(has_its_name))
}
