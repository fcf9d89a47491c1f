//! The maps, lists and structs of a render, as a template sees them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use minijinja::value::{Enumerator, Object, ObjectRepr};
use minijinja::{Error, ErrorKind, State, Value};

use super::calls::{self, Subject};

/// The number by which the render knows the original of a [`Node`].
pub type Handle = usize;

/// More reads than this in one run are not traced.
const MOST_EVENTS: usize = 200_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Names {
    Exact,
    /// Go's `IsUpgrade` answers to `is_upgrade` too.
    AnyCase,
}

#[derive(Clone)]
pub struct Keys {
    /// Sorted.
    pub all: Arc<[Value]>,
    pub names: Names,
}

pub enum Shape {
    List,
    Map(Keys),
    /// A Go struct, with what it prints as.
    Record(Keys, Option<String>),
    /// Only to be handed back to Go.
    Opaque,
}

pub struct Node {
    pub shape: Shape,
    pub items: Vec<Value>,
    /// None for what a function made on its own heap.
    pub handle: Option<Handle>,
    pub has_methods: bool,
    pub observer: Arc<Observer>,
}

/// What a run does with the nodes, for the trace and for suggestions.
pub struct Observer {
    pub is_traced: bool,
    seen: Mutex<Seen>,
}

#[derive(Default)]
pub struct Seen {
    pub events: Vec<Event>,
    /// The number of a file and one of its counters, for each time that it counted.
    pub ran: Vec<(usize, usize)>,
    /// The nodes of which every item was used.
    pub whole: BTreeSet<Handle>,
    /// The keys that were not found, each with those that were there.
    pub misses: BTreeMap<String, Keys>,
}

pub enum Event {
    Read {
        container: Handle,
        key: Value,
        is_leaf: bool,
    },
    /// An expression was printed, as text with this hash.
    Printed(u64),
}

impl Observer {
    pub fn new(is_traced: bool) -> Self {
        Self { is_traced, seen: Mutex::default() }
    }

    pub fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn note(&self, event: impl FnOnce() -> Event) {
        if self.is_traced && self.seen().events.len() < MOST_EVENTS {
            self.seen().events.push(event());
        }
    }
}

impl Keys {
    fn position(&self, name: &str) -> Option<usize> {
        let letters = |name: &'_ str| name.replace('_', "").to_ascii_lowercase();
        match self.names {
            Names::Exact => self.all.binary_search_by(|key| key.as_str().cmp(&Some(name))).ok(),
            Names::AnyCase => self.all.iter().position(|key| key.as_str().map(letters) == Some(letters(name))),
        }
    }
}

impl Node {
    pub fn keys(&self) -> Option<&Keys> {
        if let Shape::Map(keys) | Shape::Record(keys, _) = &self.shape { Some(keys) } else { None }
    }

    pub fn note_whole(&self) {
        if let Some(handle) = self.handle.filter(|_| self.observer.is_traced) {
            self.observer.seen().whole.insert(handle);
        }
    }

    fn note_miss(&self, name: &str, keys: &Keys) {
        const MOST_MISSES: usize = 256;
        let misses = &mut self.observer.seen().misses;
        if misses.len() >= MOST_MISSES {
            misses.clear();
        }
        misses.insert(name.to_owned(), keys.clone());
    }
}

impl Object for Node {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        match self.shape {
            Shape::List => ObjectRepr::Seq,
            Shape::Map(_) | Shape::Record(..) => ObjectRepr::Map,
            Shape::Opaque => ObjectRepr::Plain,
        }
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let position = match self.keys() {
            Some(keys) => keys.position(key.as_str()?).or_else(|| {
                self.note_miss(key.as_str()?, keys);
                None
            }),
            None => Some(key.as_usize()?),
        };
        let item = position.and_then(|position| self.items.get(position)).cloned();
        if let Some(container) = self.handle {
            let is_leaf = item.as_ref().is_none_or(|item| item.as_object().is_none());
            self.observer.note(|| Event::Read { container, key: key.clone(), is_leaf });
        }
        item
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        let Some(Keys { all, .. }) = self.keys().cloned() else { return Enumerator::Seq(self.items.len()) };
        self.note_whole();
        Enumerator::RevIter(Box::new((0..all.len()).map(move |index| all[index].clone())))
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        Some(self.items.len())
    }

    fn is_true(self: &Arc<Self>) -> bool {
        !self.items.is_empty() || matches!(self.shape, Shape::Record(..) | Shape::Opaque)
    }

    fn call_method(self: &Arc<Self>, state: &mut State<'_, '_>, name: &str, args: &[Value]) -> Result<Value, Error> {
        if !self.has_methods || matches!(name, "items" | "keys" | "values") {
            return Err(ErrorKind::UnknownMethod.into());
        }
        let receiver = Value::from_dyn_object(self.clone());
        calls::call(state, Subject::Method(name.to_owned()), [&[receiver], args].concat())
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.note_whole();
        fmt::Debug::fmt(self, f)
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.shape, self.keys()) {
            (Shape::Record(_, Some(text)), _) => f.write_str(text),
            (_, Some(keys)) => f.debug_map().entries(keys.all.iter().zip(&self.items)).finish(),
            (_, None) => f.debug_list().entries(&self.items).finish(),
        }
    }
}
