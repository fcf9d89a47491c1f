//! An object as the paths that a manager can own.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::shape::{Items, is_atomic_map, items_at};
use crate::json::items;
use crate::kinds::Kind;

/// Members as `fieldsV1` writes them: `f:` and a field's name, `k:` and an item's keys, or `v:` and its value.
pub type Path = Vec<String>;

const OWNED_METADATA: [&str; 4] = ["labels", "annotations", "finalizers", "ownerReferences"];

pub enum Node<'v> {
    Leaf(&'v Value),
    /// An item of a list, whose fields have owners of their own.
    Item,
    /// A map, or a list whose items have owners of their own.
    Map {
        is_empty: bool,
    },
}

pub struct Tree<'v> {
    pub nodes: BTreeMap<Path, Node<'v>>,
    /// An item whose keys another has too.
    pub duplicate: Option<Path>,
}

impl<'v> Tree<'v> {
    pub fn of(kind: &Kind, object: &'v Value) -> Self {
        let mut tree = Self { nodes: BTreeMap::new(), duplicate: None };
        for (name, field) in object.as_object().into_iter().flatten() {
            match name.as_str() {
                "apiVersion" | "kind" | "status" => {}
                "metadata" => {
                    for (name, field) in OWNED_METADATA.iter().filter_map(|name| Some((name, field.get(name)?))) {
                        tree.add(kind, vec!["f:metadata".into(), format!("f:{name}")], field);
                    }
                }
                _ => tree.add(kind, vec![format!("f:{name}")], field),
            }
        }
        tree
    }

    fn add(&mut self, kind: &Kind, path: Path, value: &'v Value) {
        let within = |member: String| [&path[..], &[member]].concat();
        let node = match (value, items_at(kind, &path)) {
            (Value::Object(fields), _) if !is_atomic_map(kind, &path) => {
                fields.iter().for_each(|(name, field)| self.add(kind, within(format!("f:{name}")), field));
                let is_item = path.last().is_some_and(|member| member.starts_with("k:"));
                if is_item { Node::Item } else { Node::Map { is_empty: fields.is_empty() } }
            }
            (Value::Array(list), Some(keys)) => {
                list.iter().for_each(|item| self.add(kind, within(keys.member(item)), item));
                Node::Map { is_empty: list.is_empty() }
            }
            _ => Node::Leaf(value),
        };
        if self.nodes.insert(path.clone(), node).is_some() {
            self.duplicate = Some(path);
        }
    }

    pub fn has(&self, path: &[String]) -> bool {
        self.nodes.contains_key(path)
    }

    /// The paths that are new, or have another value.
    pub fn changes_since<'t>(&'t self, old: &'t Tree<'_>) -> impl Iterator<Item = &'t Path> {
        let has_changed = |(path, node): &(&Path, &Node<'_>)| match (old.nodes.get(*path), node) {
            (Some(Node::Leaf(before)), Node::Leaf(after)) => before != after,
            (None | Some(Node::Leaf(_)), _) | (_, Node::Leaf(_)) => true,
            _ => false,
        };
        self.nodes.iter().filter(has_changed).map(|(path, _)| path)
    }

    /// What applying the object lays claim to: not the maps that only lead to other fields.
    pub fn members(&self) -> impl Iterator<Item = &Path> {
        self.nodes.iter().filter(|(_, node)| !matches!(node, Node::Map { is_empty: false })).map(|(path, _)| path)
    }
}

pub fn merged(kind: &Kind, live: &Value, wanted: &Value) -> Value {
    merged_at(kind, &[], live, wanted)
}

fn merged_at(kind: &Kind, path: &[String], live: &Value, wanted: &Value) -> Value {
    let within = |member: String, live, wanted| merged_at(kind, &[path, &[member]].concat(), live, wanted);
    match (live, wanted, items_at(kind, path)) {
        (Value::Object(fields), Value::Object(given), _) if !is_atomic_map(kind, path) => {
            let given =
                given.iter().map(|(name, field)| (name.clone(), within(format!("f:{name}"), &live[name], field)));
            Value::Object(fields.clone().into_iter().chain(given).collect())
        }
        (Value::Array(list), Value::Array(given), Some(keys)) => {
            let own = given.iter().map(|item| {
                let member = keys.member(item);
                within(member.clone(), find(list, keys, &member).unwrap_or(&Value::Null), item)
            });
            own.chain(list.iter().filter(|item| find(given, keys, &keys.member(item)).is_none()).cloned()).collect()
        }
        _ => wanted.clone(),
    }
}

fn find<'v>(list: &'v [Value], keys: Items, member: &str) -> Option<&'v Value> {
    list.iter().find(|item| keys.member(item) == member)
}

/// Removes a member, and the maps and lists that this leaves empty, unless they are wanted.
pub fn remove(kind: &Kind, object: &mut Value, path: &[String], is_wanted: &dyn Fn(&[String]) -> bool) {
    remove_below(kind, object, path, 0, is_wanted);
}

fn remove_below(kind: &Kind, value: &mut Value, path: &[String], depth: usize, is_wanted: &dyn Fn(&[String]) -> bool) {
    let stays = |child: &mut Value| {
        if depth + 1 == path.len() {
            return false;
        }
        remove_below(kind, child, path, depth + 1, is_wanted);
        let is_empty = child.as_object().map_or(child.is_array() && items(child).is_empty(), Map::is_empty);
        !is_empty || is_wanted(&path[..=depth])
    };
    match (value, items_at(kind, &path[..depth])) {
        (Value::Object(fields), _) => {
            fields.retain(|name, field| path[depth].strip_prefix("f:") != Some(name) || stays(field));
        }
        (Value::Array(list), Some(keys)) => list.retain_mut(|item| keys.member(item) != path[depth] || stays(item)),
        _ => {}
    }
}

/// As the server names a field: `.spec.containers[name="web"].image`.
pub fn show(path: &[String]) -> String {
    let member = |member: &String| match member.split_at_checked(2).unwrap_or_default() {
        ("f:", name) => format!(".{name}"),
        ("k:", keys) => {
            let keys: Map<String, Value> = serde_json::from_str(keys).unwrap_or_default();
            format!("[{}]", keys.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(","))
        }
        (_, value) => format!("[={value}]"),
    };
    path.iter().map(member).collect()
}
