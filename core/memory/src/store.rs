//! The objects, their resource versions, and the watches of them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use http::StatusCode;
use serde_json::{Value, json};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::json::map_at;
use crate::kinds::Kind;
use crate::refusal::Refusal;
use crate::selector::Selector;

/// How many changes back a watch may start.
const REMEMBERED: usize = 256;

/// Names an object in whatever version.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub group: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

/// What a list or a watch asks for.
pub struct View {
    pub kind: Kind,
    /// Empty for all.
    pub namespace: String,
    pub selector: Selector,
    pub is_metadata_only: bool,
}

#[derive(Default)]
pub struct Store {
    objects: BTreeMap<Address, Arc<Value>>,
    version: u64,
    /// One for each of the latest versions.
    changes: VecDeque<Change>,
    watches: Vec<(View, UnboundedSender<Vec<u8>>)>,
    serial: u64,
}

struct Change {
    address: Address,
    before: Option<Arc<Value>>,
    after: Arc<Value>,
    is_deletion: bool,
}

impl Address {
    pub fn new(kind: &Kind, namespace: &str, name: &str) -> Self {
        let namespace = if kind.is_namespaced { namespace } else { "" };
        Self { group: kind.group().into(), kind: kind.name.clone(), namespace: namespace.into(), name: name.into() }
    }

    pub fn of_namespace(name: &str) -> Self {
        Self { kind: "Namespace".into(), name: name.into(), ..Self::default() }
    }
}

/// The versions of a kind differ only in their name.
pub fn in_version(object: &Value, kind: &Kind) -> Value {
    let mut object = object.clone();
    object["apiVersion"] = kind.api_version.as_str().into();
    object
}

impl View {
    fn has(&self, address: &Address, object: &Value) -> bool {
        (&*address.group, &address.kind) == (self.kind.group(), &self.kind.name)
            && (self.namespace.is_empty() || self.namespace == address.namespace)
            && self.selector.matches(object)
    }

    fn show(&self, object: &Value) -> Value {
        if self.is_metadata_only {
            json!({"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadata", "metadata": object["metadata"]})
        } else {
            in_version(object, &self.kind)
        }
    }

    fn event(&self, Change { address, before, after, is_deletion }: &Change) -> Option<Vec<u8>> {
        let was_seen = before.as_ref().is_some_and(|before| self.has(address, before));
        let event = match (was_seen, !is_deletion && self.has(address, after)) {
            (false, false) => return None,
            (false, true) => "ADDED",
            (true, true) => "MODIFIED",
            (true, false) => "DELETED",
        };
        Some(format!("{}\n", json!({"type": event, "object": self.show(after)})).into())
    }
}

impl Store {
    pub fn get(&self, address: &Address) -> Option<Arc<Value>> {
        self.objects.get(address).cloned()
    }

    pub fn all(&self) -> impl Iterator<Item = (&Address, &Value)> {
        self.objects.iter().map(|(address, object)| (address, &**object))
    }

    pub fn of_kind<'s>(&'s self, group: &'s str, kind: &'s str) -> impl Iterator<Item = (&'s Address, &'s Value)> {
        let first = Address { group: group.into(), kind: kind.into(), ..Address::default() };
        let from_first = self.objects.range(first..).map(|(address, object)| (address, &**object));
        from_first.take_while(move |(address, _)| address.group == group && address.kind == kind)
    }

    /// A number that no earlier call has given.
    pub fn serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    pub fn list(&self, view: &View) -> Value {
        let found =
            self.of_kind(view.kind.group(), &view.kind.name).filter(|(address, object)| view.has(address, object));
        json!({
            "apiVersion": view.kind.api_version,
            "kind": format!("{}List", view.kind.name),
            "metadata": {"resourceVersion": self.version.to_string()},
            "items": found.map(|(_, object)| view.show(object)).collect::<Vec<_>>(),
        })
    }

    /// The changes after a version, or without one all that there is and then its changes.
    pub fn watch(&mut self, view: View, since: Option<u64>) -> Result<UnboundedReceiver<Vec<u8>>, Refusal> {
        let past: Vec<_> = match since {
            Some(since) => {
                let missed = usize::try_from(self.version.saturating_sub(since)).unwrap_or(usize::MAX);
                let too_old = || Refusal::new(StatusCode::GONE, "Expired", "too old resource version");
                let first = self.changes.len().checked_sub(missed).ok_or_else(too_old)?;
                self.changes.range(first..).filter_map(|change| view.event(change)).collect()
            }
            None => {
                let creation = |(address, object): (&Address, &Arc<Value>)| Change {
                    address: address.clone(),
                    before: None,
                    after: object.clone(),
                    is_deletion: false,
                };
                self.objects.iter().filter_map(|entry| view.event(&creation(entry))).collect()
            }
        };
        let (sender, receiver) = mpsc::unbounded_channel();
        past.into_iter().for_each(|event| drop(sender.send(event)));
        self.watches.push((view, sender));
        Ok(receiver)
    }

    /// Returns the object with its new resource version.
    pub fn put(&mut self, address: &Address, object: Value) -> Arc<Value> {
        let after = self.stamped(object);
        let before = self.objects.insert(address.clone(), after.clone());
        self.publish(Change { address: address.clone(), before, after: after.clone(), is_deletion: false });
        after
    }

    pub fn erase(&mut self, address: &Address) {
        let Some(before) = self.objects.remove(address) else { return };
        let after = self.stamped((*before).clone());
        self.publish(Change { address: address.clone(), before: Some(before), after, is_deletion: true });
    }

    fn stamped(&mut self, mut object: Value) -> Arc<Value> {
        self.version += 1;
        map_at(&mut object, &["metadata"]).insert("resourceVersion".into(), self.version.to_string().into());
        Arc::new(object)
    }

    fn publish(&mut self, change: Change) {
        self.watches.retain(|(_, sender)| !sender.is_closed());
        for (view, sender) in &self.watches {
            view.event(&change).into_iter().for_each(|event| drop(sender.send(event)));
        }
        if self.changes.len() == REMEMBERED {
            self.changes.pop_front();
        }
        self.changes.push_back(change);
    }
}
