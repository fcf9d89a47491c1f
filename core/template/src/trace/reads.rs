//! Follows values from `.Values` to where they are used.

use std::borrow::Cow;

use charthouse_value::{Depth, Dict, Heap, Outcome, Value, lossy};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Call;
use super::copies::{Serialized, items};
use super::places::{PackedPlace, Places};
use crate::program::Place;

/// A key of the values that a template read.
#[derive(Clone, Debug)]
pub struct Read<'a> {
    /// From the root chart's values. A list index is in decimal.
    pub path: Vec<String>,
    pub exists: bool,
    pub place: Place<'a>,
}

/// How a map or list of the values was used, beyond reading its keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Passing {
    /// Into a merge whose later uses are not all seen.
    Copied,
    /// All of it was used, as by `toYaml`.
    Whole,
}

/// How many of a template's own maps and lists are searched, in one call, for values that they hold.
const MOST_SEARCHED: usize = 256;

/// The work of looking something up in a table, or of copying a key.
const STEPS_OF_A_VISIT: usize = 4;

/// The number of a [`Flow`], from 1. Zero marks a value that owes nothing to the values.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Mark(u32);

#[derive(Clone, Copy)]
enum Flow<'a> {
    Read { entry: Entry<'a>, exists: bool, place: PackedPlace },
    Both(Mark, Mark),
}

/// A key or index in one of the values' maps and lists.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    /// Its address, which tells it from the others.
    pub container: usize,
    key: Value<'a>,
}

impl<'a> Entry<'a> {
    /// An index is in decimal.
    pub fn name(self) -> Cow<'a, str> {
        match self.key {
            Value::Int(index, _) => index.to_string().into(),
            key => lossy(key.as_str().unwrap_or_default()),
        }
    }
}

pub struct Reads<'a> {
    pub(super) heap: &'a Heap,
    /// The entry that leads to each map and list of the values, by address; none for the root.
    containers: FxHashMap<usize, Option<Entry<'a>>>,
    /// The marks of what templates put in dicts of their own.
    remembered: FxHashMap<(usize, &'a [u8]), Mark>,
    /// The maps and lists of the values that each copy or merge was made of, by its address.
    pub(super) originals: FxHashMap<usize, Vec<Value<'a>>>,
    pub(super) serialized: Vec<Serialized<'a>>,
    flows: Vec<Flow<'a>>,
    pub(super) places: Places<'a>,
    passed: FxHashMap<usize, Passing>,
    pub(super) notes_passing: bool,
}

pub fn address(container: Value<'_>) -> Option<usize> {
    match container {
        Value::Map(map) => Some(std::ptr::from_ref(map.dict).addr()),
        Value::List(list) if !list.is_empty() => Some(list.items.as_ptr().addr()),
        _ => None,
    }
}

pub fn child<'a>(container: Value<'a>, key: Value<'a>) -> Option<Value<'a>> {
    match (container, key) {
        (Value::Map(map), Value::Str(name)) => map.dict.get(name),
        (Value::List(list), Value::Int(index, _)) => list.get(index.try_into().ok()?),
        _ => None,
    }
}

impl<'a> Reads<'a> {
    pub fn new(heap: &'a Heap, values: &'a Dict<'a>) -> Outcome<Self> {
        let (containers, remembered, originals, serialized, flows, places, passed) = Default::default();
        let mut reads =
            Self { heap, containers, remembered, originals, serialized, flows, places, passed, notes_passing: false };
        reads.register(values.into(), None, heap.depth())?;
        Ok(reads)
    }

    fn register(&mut self, value: Value<'a>, entry: Option<Entry<'a>>, depth: Depth<'a>) -> Outcome<()> {
        let Some(container) = address(value).filter(|address| !self.containers.contains_key(address)) else {
            return Ok(());
        };
        self.containers.insert(container, entry);
        let depth = depth.descend(1)?;
        items(value, usize::MAX)
            .into_iter()
            .try_for_each(|(key, item)| self.register(item, Some(Entry { container, key }), depth))
    }

    /// Whether a map or list is one of the values themselves.
    pub(super) fn is_original(&self, container: usize) -> bool {
        self.containers.contains_key(&container)
    }

    fn add(&mut self, flow: Flow<'a>) -> Mark {
        self.heap.account(size_of::<Flow<'_>>());
        self.flows.push(flow);
        Mark(self.flows.len() as u32)
    }

    pub fn join(&mut self, first: Mark, second: Mark) -> Mark {
        match (first, second) {
            (Mark(0), only) | (only, Mark(0)) => only,
            _ if first == second => first,
            _ => self.add(Flow::Both(first, second)),
        }
    }

    pub(super) fn add_read(&mut self, from: Value<'a>, key: Value<'a>, exists: bool, place: Place<'a>) -> Mark {
        self.add_read_of(Entry { container: address(from).unwrap_or(0), key }, exists, place)
    }

    fn add_read_of(&mut self, entry: Entry<'a>, exists: bool, place: Place<'a>) -> Mark {
        let place = self.places.pack(self.heap, place);
        self.add(Flow::Read { entry, exists, place })
    }

    /// The mark of one of the values' maps and lists, as if it were read here.
    pub(super) fn reread(&mut self, container: usize, place: Place<'a>) -> Mark {
        self.containers[&container].map_or(Mark(0), |entry| self.add_read_of(entry, true, place))
    }

    pub(super) fn recall(&self, dict: usize, key: &'a [u8]) -> Option<Mark> {
        self.remembered.get(&(dict, key)).copied()
    }

    pub(super) fn remember(&mut self, dict: usize, key: &'a [u8], mark: Mark) {
        self.heap.account(64);
        self.remembered.insert((dict, key), mark);
    }

    pub fn read(&mut self, from: Value<'a>, key: Value<'a>, mark: Mark, place: impl FnOnce() -> Place<'a>) -> Mark {
        let Some(container) = address(from) else { return mark };
        let (originals, is_original) = (self.originals.get(&container).cloned(), self.is_original(container));
        let remembered = key.as_str().filter(|_| !is_original).and_then(|key| self.recall(container, key));
        if !is_original && originals.is_none() {
            return remembered.unwrap_or(mark);
        }
        let place = place();
        let own = if is_original {
            self.add_read(from, key, child(from, key).is_some(), place)
        } else {
            remembered.unwrap_or_default()
        };
        let copied = originals.map_or(Mark(0), |originals| self.read_copy(from, &originals, key, place));
        Some(self.join(own, copied)).filter(|&joined| joined != Mark(0)).unwrap_or(mark)
    }

    pub fn call(&mut self, call: Call<'_, 'a>, marks: &[Mark], place: Place<'a>) -> Mark {
        let mut own = Mark::default();
        let is_about_text = |name: &str| name.contains("Yaml") || name.contains("Json");
        match (call.name, call.arguments) {
            ("index" | "get" | "hasKey", [container, keys @ ..]) => {
                return self.walk(*container, keys, marks[0], place);
            }
            ("dig", [keys @ .., _, container]) => {
                let found = self.walk(*container, keys, marks[keys.len() + 1], place);
                return self.join(found, marks[keys.len()]);
            }
            ("pick", [container, keys @ ..]) => {
                for &key in keys {
                    let mark = self.read(*container, key, marks[0], || place);
                    self.remember_pairs(call.result, &[key, Value::Nil], &[mark, mark]);
                    own = self.join(own, mark);
                }
            }
            ("pluck", [key, containers @ ..]) => {
                for (&container, &mark) in containers.iter().zip(&marks[1..]) {
                    let mark = self.read(container, *key, mark, || place);
                    own = self.join(own, mark);
                }
            }
            ("dict", arguments) => self.remember_pairs(call.result, arguments, marks),
            ("set", &[dict, _, item]) if address(dict).is_some_and(|dict| self.is_original(dict)) => {
                self.pass_on(item, Passing::Copied);
            }
            ("set", [_, pair @ ..]) => self.remember_pairs(call.result, pair, &marks[1..]),
            ("omit" | "deepCopy" | "mustDeepCopy", [source, ..]) => {
                self.mirror(call.result, *source, false, self.heap.depth())
            }
            (name, sources) if name.contains("erge") => {
                sources.iter().for_each(|&source| self.mirror(call.result, source, true, self.heap.depth()));
            }
            (name, &[Value::Str(text)]) if is_about_text(name) && name.contains("rom") => self.parse(call, text),
            (name, &[value @ (Value::Map(_) | Value::List(_))]) if is_about_text(name) => {
                own = self.serialize(value, call.result.as_str().unwrap_or_default(), place);
            }
            // These hand their arguments on as they are, or look only at their kind or size.
            ("and" | "or" | "not" | "default" | "coalesce" | "ternary" | "required" | "empty" | "len" | "trim", _) => {}
            ("list" | "tuple" | "append" | "kindIs" | "kindOf" | "typeIs" | "typeOf" | "unset" | "eq" | "ne", _) => {}
            ("first" | "last", _) => {}
            (_, arguments) => arguments.iter().for_each(|&argument| self.pass_on(argument, Passing::Whole)),
        }
        marks.iter().fold(own, |joined, &mark| self.join(joined, mark))
    }

    pub fn pass_on(&mut self, value: Value<'a>, passing: Passing) {
        if !self.notes_passing {
            return;
        }
        if let Value::Str(text) = value {
            self.use_text(text);
        } else if address(value).is_some() {
            for container in self.search(value, MOST_SEARCHED).0 {
                let known = self.passed.entry(container).or_insert(passing);
                *known = passing.max(*known);
            }
        }
    }

    /// The outermost maps and lists of the values that are in `value`, or were copied into it, and the marks of what
    /// else templates put there. It looks at no more than `most` maps and lists, and as many items of each.
    pub(super) fn search(&mut self, value: Value<'a>, most: usize) -> (Vec<usize>, Mark) {
        let (mut pending, mut found, mut mark) = (vec![(value, 0)], Vec::new(), Mark(0));
        for _ in 0..most {
            let Some((value, outer)) = pending.pop() else { break };
            let container = address(value).unwrap_or(0);
            let originals = |copy| self.originals.get(&copy).into_iter().flatten().filter_map(|&it| address(it));
            let is_outermost = |inner: &usize| {
                self.containers
                    .get(inner)
                    .is_some_and(|entry| entry.is_none_or(|entry| originals(outer).all(|it| it != entry.container)))
            };
            found.extend(originals(container).chain([container]).filter(is_outermost));
            if self.is_original(container) {
                continue;
            }
            let items = items(value, most);
            if !self.heap.affords(1 + items.len() / 4) {
                break;
            }
            for (key, item) in items {
                match key.as_str().and_then(|key| self.recall(container, key)) {
                    _ if address(item).is_some() => pending.push((item, container)),
                    Some(remembered) => mark = self.join(mark, remembered),
                    None => {}
                }
            }
        }
        (found, mark)
    }

    pub fn passed_on(&self) -> impl Iterator<Item = (Vec<String>, Passing)> {
        let mut passed = self.passed.clone();
        let serialized = self.serialized.iter().filter(|text| text.is_used()).flat_map(|text| &text.holds);
        passed.extend(serialized.map(|&container| (container, Passing::Whole)));
        passed.into_iter().map_while(|(container, passing)| Some((self.path(self.containers[&container])?, passing)))
    }

    fn walk(&mut self, mut container: Value<'a>, keys: &[Value<'a>], mut mark: Mark, place: Place<'a>) -> Mark {
        for &key in keys {
            mark = self.read(container, key, mark, || place);
            container = child(container, key).unwrap_or(Value::Nil);
        }
        mark
    }

    fn remember_pairs(&mut self, dict: Value<'a>, pairs: &[Value<'a>], marks: &[Mark]) {
        for (pair, marks) in pairs.chunks_exact(2).zip(marks.chunks_exact(2)) {
            if let (Some(dict), Value::Str(key)) = (address(dict), pair[0]) {
                self.remember(dict, key, marks[1]);
            }
        }
    }

    /// Every read of the render, in order, but only once for each key and place.
    pub fn all(&self) -> impl Iterator<Item = Read<'a>> {
        let mut seen = FxHashSet::default();
        let is_new = move |flow: &&Flow<'a>| {
            let &&Flow::Read { entry, place, .. } = flow else { return false };
            let Place { source, offset, .. } = self.places.unpack(place);
            self.heap.affords(entry.key.as_str().map_or(0, <[u8]>::len) / 16)
                && seen.insert((entry.container, entry.key.as_str(), source.as_ptr().addr() + offset))
        };
        self.flows.iter().filter(is_new).map_while(|&flow| self.describe(flow))
    }

    /// The reads that a marked value was made from.
    pub fn behind(&self, mark: Mark) -> Vec<Read<'a>> {
        self.flows_behind(mark).filter_map(|flow| self.describe(flow)).collect()
    }

    /// As [`Self::behind`], without spelling out their paths.
    pub fn entries_behind(&self, mark: Mark) -> impl Iterator<Item = Entry<'a>> {
        self.flows_behind(mark).filter_map(|flow| if let Flow::Read { entry, .. } = flow { Some(entry) } else { None })
    }

    fn flows_behind(&self, mark: Mark) -> impl Iterator<Item = Flow<'a>> {
        // Most marks are one read or none, and then nothing is allocated.
        let (mut next, mut pending, mut seen) = (Some(mark), Vec::new(), FxHashSet::default());
        std::iter::from_fn(move || {
            loop {
                let current = next.take().or_else(|| pending.pop()).filter(|&it| it != Mark(0))?;
                match self.flows[current.0 as usize - 1] {
                    _ if !self.heap.affords(STEPS_OF_A_VISIT) => return None,
                    _ if current != mark && !seen.insert(current) => {}
                    Flow::Both(first, second) => pending.extend([second, first]),
                    read => return Some(read),
                }
            }
        })
    }

    /// The entry that holds a map or list of the values; none for the root.
    pub fn holder(&self, container: usize) -> Option<Entry<'a>> {
        self.containers.get(&container).copied().flatten()
    }

    fn describe(&self, flow: Flow<'a>) -> Option<Read<'a>> {
        let Flow::Read { entry, exists, place } = flow else { return None };
        Some(Read { path: self.path(Some(entry))?, exists, place: self.places.unpack(place) })
    }

    fn path(&self, last: Option<Entry<'a>>) -> Option<Vec<String>> {
        let entries = std::iter::successors(last, |entry| self.holder(entry.container));
        let copy = |entry: Entry<'a>| {
            let text = entry.key.as_str().unwrap_or_default();
            // Paths are kept, so this bounds their memory too.
            self.heap.affords(2 * STEPS_OF_A_VISIT + text.len() / 2).then(|| entry.name().into_owned())
        };
        let mut path = entries.map(copy).collect::<Option<Vec<_>>>()?;
        path.reverse();
        Some(path)
    }
}
