//! Who manages which field, and server-side apply.

mod shape;
mod tree;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use self::tree::{Node, Path, Tree};
use crate::json::{items, map_at, set, text};
use crate::kinds::Kind;
use crate::refusal::Refusal;

const APPLY: &str = "Apply";
const UPDATE: &str = "Update";

/// An object's `managedFields`.
pub struct Managers(Vec<Entry>);

struct Entry {
    manager: String,
    operation: String,
    api_version: String,
    fields: BTreeSet<Path>,
}

impl Managers {
    pub fn of(object: &Value) -> Self {
        let entry = |entry: &Value| {
            let [manager, operation, api_version] =
                ["manager", "operation", "apiVersion"].map(|key| text(&entry[key]).into());
            let mut fields = BTreeSet::new();
            decode(&entry["fieldsV1"], &mut Path::new(), &mut fields);
            Entry { manager, operation, api_version, fields }
        };
        Self(items(&object["metadata"]["managedFields"]).iter().map(entry).collect())
    }

    pub fn store_in(&self, object: &mut Value) {
        let entry = |Entry { manager, operation, api_version, fields }: &Entry| json!({"manager": manager, "operation": operation, "apiVersion": api_version, "fieldsType": "FieldsV1", "fieldsV1": encode(fields)});
        let entries: Vec<_> = self.0.iter().filter(|entry| !entry.fields.is_empty()).map(entry).collect();
        set(
            map_at(object, &["metadata"]),
            "managedFields",
            if entries.is_empty() { Value::Null } else { entries.into() },
        );
    }

    /// Any write but an apply takes the fields that it changes.
    pub fn update(&mut self, kind: &Kind, manager: &str, old: &Value, new: &Value) {
        let old = Tree::of(kind, old);
        let new = Tree::of(kind, new);
        let changed: BTreeSet<Path> = new.changes_since(&old).cloned().collect();
        for entry in &mut self.0 {
            entry.fields.retain(|path| !changed.contains(path) && (new.has(path) || !old.has(path)));
        }
        if !changed.is_empty() {
            let own = self.place_of(kind, manager, UPDATE);
            self.0[own].fields.extend(changed);
        }
    }

    /// `live` with `wanted` over it, and without what the manager alone has applied before and wants no more.
    pub fn apply(
        &mut self,
        kind: &Kind,
        manager: &str,
        live: &Value,
        wanted: &Value,
        force: bool,
    ) -> Result<Value, Refusal> {
        let before = Tree::of(kind, live);
        let given = Tree::of(kind, wanted);
        if let Some(path) = &given.duplicate {
            return Err(Refusal::bad_request(format!("{}: duplicate entries for this key", tree::show(path))));
        }
        let own = self.place_of(kind, manager, APPLY);
        let dropped = std::mem::take(&mut self.0[own].fields);
        let changed: Vec<&Path> =
            given.changes_since(&before).filter(|path| matches!(given.nodes[*path], Node::Leaf(_))).collect();
        let mut conflicts = Vec::new();
        for entry in &mut self.0 {
            let taken = changed.iter().filter(|path| entry.fields.remove(**path));
            conflicts.extend(taken.map(|path| (entry.manager.clone(), tree::show(path))));
        }
        if !force && !conflicts.is_empty() {
            return Err(Refusal::conflicts(&conflicts));
        }
        self.0[own].fields = given.members().cloned().collect();
        let mut object = tree::merged(kind, live, wanted);
        // Those within come first, so that a map that they leave empty can go too.
        for path in dropped.iter().rev().filter(|path| !given.has(path)) {
            let is_map = matches!(before.nodes.get(path), Some(Node::Map { .. }));
            let holds = |other: &Path| other == path || (is_map && other.starts_with(path));
            if !self.0.iter().any(|entry| entry.fields.iter().any(holds)) {
                tree::remove(kind, &mut object, path, &|parent| given.has(parent));
                self.0.iter_mut().for_each(|entry| entry.fields.retain(|other| !other.starts_with(path)));
            }
        }
        Ok(object)
    }

    fn place_of(&mut self, kind: &Kind, manager: &str, operation: &str) -> usize {
        let found = self.0.iter().position(|entry| entry.manager == manager && entry.operation == operation);
        let place = found.unwrap_or_else(|| {
            let manager = manager.into();
            let operation = operation.into();
            self.0.push(Entry { manager, operation, api_version: String::new(), fields: BTreeSet::new() });
            self.0.len() - 1
        });
        self.0[place].api_version.clone_from(&kind.api_version);
        place
    }
}

/// In `fieldsV1`, `{}` is a member, and a member with others within it holds `"."`.
fn encode(fields: &BTreeSet<Path>) -> Value {
    let mut encoded = json!({});
    let mut paths = fields.iter().peekable();
    while let Some(path) = paths.next() {
        let member = map_at(&mut encoded, &path.iter().map(String::as_str).collect::<Vec<_>>());
        if paths.peek().is_some_and(|next| next.starts_with(path)) {
            member.insert(".".into(), json!({}));
        }
    }
    encoded
}

fn decode(encoded: &Value, path: &mut Path, fields: &mut BTreeSet<Path>) {
    let Some(members) = encoded.as_object() else { return };
    if !path.is_empty() && (members.is_empty() || members.contains_key(".")) {
        fields.insert(path.clone());
    }
    for (member, within) in members.iter().filter(|(member, _)| *member != ".") {
        path.push(member.clone());
        decode(within, path, fields);
        path.pop();
    }
}
