//! The three-way strategic merge patch: it sets what the new manifest says, removes what only the old one said, and
//! leaves alone what others added to the live object.

use serde_json::{Value as Json, json};

use super::schema::Shape;
use crate::json::{items, names};

type Map = serde_json::Map<String, Json>;

/// One place in the old manifest, the new one and the live object. What is absent is null.
#[derive(Clone, Copy)]
pub struct Versions<'j> {
    pub old: &'j Json,
    pub new: &'j Json,
    pub live: &'j Json,
}

impl Versions<'_> {
    fn field(self, name: &str) -> Self {
        Self { old: &self.old[name], new: &self.new[name], live: &self.live[name] }
    }
}

/// With an empty shape this is a three-way JSON merge patch.
pub fn patch_map(versions: Versions<'_>, shape: Shape<'_>) -> Map {
    let mut patch = Map::new();
    let dropped = names(versions.old).filter(|name| versions.new.get(name).is_none());
    for name in names(versions.new).chain(dropped) {
        let field = versions.field(name);
        let shape = shape.field(name);
        match (field.new, field.live) {
            (Json::Object(_), Json::Object(_)) if !shape.has_strategy("replace") => {
                let inner = patch_map(field, shape);
                patch.extend((!inner.is_empty()).then(|| (name.clone(), inner.into())));
            }
            (Json::Array(_), Json::Array(live)) if shape.has_strategy("merge") && !live.is_empty() => {
                match shape.merge_key() {
                    Some(key) => patch_keyed_list(&mut patch, name, key, field, shape),
                    None => patch_set(&mut patch, name, field),
                }
            }
            (new, live) if new != live => patch.extend([(name.clone(), new.clone())]),
            _ => {}
        }
    }
    // The fields of a union, such as a volume's source, exclude each other: the server drops those not named.
    let has_others = || names(versions.live).any(|name| versions.new.get(name).is_none());
    if shape.has_strategy("retainKeys") && (!patch.is_empty() || has_others()) {
        let kept: Vec<&String> = names(versions.new).filter(|name| !versions.new[name].is_null()).collect();
        patch.extend((!kept.is_empty()).then(|| ("$retainKeys".to_owned(), json!(kept))));
    }
    patch
}

/// A list of maps that are told apart by the field `key`. Items that share a key, as duplicate `env` names do, pair
/// up in order.
fn patch_keyed_list(patch: &mut Map, name: &str, key: &str, lists: Versions<'_>, shape: Shape<'_>) {
    let old = items(lists.old);
    let new = items(lists.new);
    let live = items(lists.live);
    if new.iter().any(|item| item[key].is_null()) {
        // Helm refuses an item without its key; replacing the list lets the server judge it.
        if new != live {
            patch.insert(name.to_owned(), new.iter().cloned().chain([json!({"$patch": "replace"})]).collect());
        }
        return;
    }
    let count = |list: &[Json], id: &Json| with_key(list, key, id).count();
    // As in Helm, dropping one of several items with a key deletes them all.
    let is_dropped = |id: &Json| count(old, id) > count(new, id) && count(live, id) > 0;
    let mut changes = Vec::new();
    for (index, item) in new.iter().enumerate().filter(|(_, item)| !is_dropped(&item[key])) {
        let counterpart = |list| with_key(list, key, &item[key]).nth(count(&new[..index], &item[key]));
        let Some(live) = counterpart(live) else {
            changes.push(item.clone());
            continue;
        };
        let mut change = patch_map(Versions { old: counterpart(old).unwrap_or(&Json::Null), new: item, live }, shape);
        if !change.is_empty() {
            change.insert(key.to_owned(), item[key].clone());
            changes.push(change.into());
        }
    }
    let dropped = old.iter().map(|item| &item[key]).filter(|id| !id.is_null() && is_dropped(id));
    changes.extend(dropped.map(|id| json!({key: id, "$patch": "delete"})));
    let is_reordered = !new.iter().map(|item| &item[key]).eq(live.iter().map(|item| &item[key]));
    if !changes.is_empty() || is_reordered {
        put_list(patch, format!("$setElementOrder/{name}"), new.iter().map(|item| json!({key: item[key]})));
    }
    put_list(patch, name.to_owned(), changes.into_iter());
}

/// A list of scalars that merges as a set, such as `finalizers`.
fn patch_set(patch: &mut Map, name: &str, lists: Versions<'_>) {
    let old = items(lists.old);
    let new = items(lists.new);
    let live = items(lists.live);
    if new != live {
        put_list(patch, name.to_owned(), new.iter().filter(|item| !live.contains(item)).cloned());
        let dropped = old.iter().filter(|item| !new.contains(item)).cloned();
        put_list(patch, format!("$deleteFromPrimitiveList/{name}"), dropped);
        put_list(patch, format!("$setElementOrder/{name}"), new.iter().cloned());
    }
}

fn put_list(patch: &mut Map, name: String, items: impl Iterator<Item = Json>) {
    let list: Vec<Json> = items.collect();
    patch.extend((!list.is_empty()).then(|| (name, list.into())));
}

fn with_key<'j>(list: &'j [Json], key: &str, id: &Json) -> impl Iterator<Item = &'j Json> {
    list.iter().filter(move |item| item[key] == *id)
}
