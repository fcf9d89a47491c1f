//! Follows values from `.Values` to where they are used.

use charthouse_value::{Depth, Dict, Heap, Outcome, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Call;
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
    /// Into a copy or a merge, whose later reads are not seen.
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
    Read { step: Step<'a>, exists: bool, place: Place<'a> },
    Both(Mark, Mark),
}

/// A key or index in the container at an address.
#[derive(Clone, Copy)]
struct Step<'a> {
    container: usize,
    key: Value<'a>,
}

pub struct Reads<'a> {
    heap: &'a Heap,
    /// The step that leads to each map and list of the values, by address; none for the root.
    containers: FxHashMap<usize, Option<Step<'a>>>,
    /// The marks of what templates put in dicts of their own.
    entries: FxHashMap<(usize, &'a [u8]), Mark>,
    flows: Vec<Flow<'a>>,
    passed: FxHashMap<usize, Passing>,
}

fn address(container: Value<'_>) -> Option<usize> {
    match container {
        Value::Map(map) => Some(std::ptr::from_ref(map.dict).addr()),
        Value::List(list) if !list.is_empty() => Some(list.items.as_ptr().addr()),
        _ => None,
    }
}

fn child<'a>(container: Value<'a>, key: Value<'a>) -> Option<Value<'a>> {
    match (container, key) {
        (Value::Map(map), Value::Str(name)) => map.dict.get(name),
        (Value::List(list), Value::Int(index, _)) => list.get(index.try_into().ok()?),
        _ => None,
    }
}

impl<'a> Reads<'a> {
    pub fn new(heap: &'a Heap, values: &'a Dict<'a>) -> Outcome<Self> {
        let (containers, entries, flows, passed) = Default::default();
        let mut reads = Self { heap, containers, entries, flows, passed };
        reads.register(values.into(), None, heap.depth())?;
        Ok(reads)
    }

    fn register(&mut self, value: Value<'a>, step: Option<Step<'a>>, depth: Depth<'a>) -> Outcome<()> {
        let Some(container) = address(value).filter(|address| !self.containers.contains_key(address)) else {
            return Ok(());
        };
        self.containers.insert(container, step);
        let depth = depth.descend(1)?;
        let mut visit = |key, item| self.register(item, Some(Step { container, key }), depth);
        match value {
            Value::Map(map) => map.dict.iter().try_for_each(|(key, item)| visit(Value::Str(key.text), item)),
            Value::List(list) => (0..).zip(list.iter()).try_for_each(|(index, item)| visit(Value::int(index), item)),
            _ => Ok(()),
        }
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

    pub fn read(&mut self, from: Value<'a>, key: Value<'a>, mark: Mark, place: impl FnOnce() -> Place<'a>) -> Mark {
        let Some(container) = address(from) else { return mark };
        if self.containers.contains_key(&container) {
            return self.add(Flow::Read {
                step: Step { container, key },
                exists: child(from, key).is_some(),
                place: place(),
            });
        }
        key.as_str().and_then(|key| self.entries.get(&(container, key))).copied().unwrap_or(mark)
    }

    pub fn call(&mut self, call: Call<'_, 'a>, marks: &[Mark], place: Place<'a>) -> Mark {
        match (call.name, call.arguments) {
            ("index" | "get" | "hasKey", [container, keys @ ..]) => {
                return self.walk(*container, keys, marks[0], place);
            }
            ("dig", [keys @ .., _, container]) => {
                let found = self.walk(*container, keys, marks[keys.len() + 1], place);
                return self.join(found, marks[keys.len()]);
            }
            ("dict", arguments) => self.remember_entries(call.result, arguments, marks),
            ("set", [_, entry @ ..]) => self.remember_entries(call.result, entry, &marks[1..]),
            // These hand their arguments on as they are, or look only at their kind or size.
            ("and" | "or" | "not" | "default" | "coalesce" | "ternary" | "required" | "empty" | "len", _) => {}
            ("list" | "tuple" | "append" | "kindIs" | "kindOf" | "typeIs" | "typeOf" | "unset" | "eq" | "ne", _) => {}
            (name, arguments) => {
                let copies =
                    name.contains("erge") || name.ends_with("Copy") || matches!(name, "omit" | "pick" | "pluck");
                let passing = if copies { Passing::Copied } else { Passing::Whole };
                arguments.iter().for_each(|&argument| self.pass_on(argument, passing));
            }
        }
        marks.iter().fold(Mark::default(), |joined, &mark| self.join(joined, mark))
    }

    pub fn pass_on(&mut self, value: Value<'a>, passing: Passing) {
        if address(value).is_none() {
            return;
        }
        let mut pending = vec![value];
        for _ in 0..MOST_SEARCHED {
            let Some((value, container)) = pending.pop().and_then(|value| Some((value, address(value)?))) else {
                return;
            };
            let width = if let Value::List(list) = value { list.len() } else { value.as_table().map_or(0, Dict::len) };
            if !self.heap.affords(1 + width.min(MOST_SEARCHED) / 4) {
                return;
            }
            let is_container = |item: &Value<'a>| address(*item).is_some();
            match value {
                _ if self.containers.contains_key(&container) => {
                    let known = self.passed.entry(container).or_insert(passing);
                    *known = passing.max(*known);
                }
                Value::Map(map) => {
                    pending.extend(map.dict.iter().take(MOST_SEARCHED).map(|(_, item)| item).filter(is_container));
                }
                Value::List(list) => pending.extend(list.iter().take(MOST_SEARCHED).filter(is_container)),
                _ => {}
            }
        }
    }

    pub fn passed_on(&self) -> impl Iterator<Item = (Vec<String>, Passing)> {
        self.passed.iter().map_while(|(container, &passing)| Some((self.path(self.containers[container])?, passing)))
    }

    fn walk(&mut self, mut container: Value<'a>, keys: &[Value<'a>], mut mark: Mark, place: Place<'a>) -> Mark {
        for &key in keys {
            mark = self.read(container, key, mark, || place);
            container = child(container, key).unwrap_or(Value::Nil);
        }
        mark
    }

    fn remember_entries(&mut self, dict: Value<'a>, pairs: &[Value<'a>], marks: &[Mark]) {
        for (pair, marks) in pairs.chunks_exact(2).zip(marks.chunks_exact(2)) {
            if let (Some(dict), Value::Str(key)) = (address(dict), pair[0]) {
                self.heap.account(64);
                self.entries.insert((dict, key), marks[1]);
            }
        }
    }

    /// Every read of the render, in order, but only once for each key and place.
    pub fn all(&self) -> impl Iterator<Item = Read<'a>> {
        let mut seen = FxHashSet::default();
        let is_new = move |flow: &&Flow<'a>| {
            matches!(flow, Flow::Read { step, place, .. }
                if self.heap.affords(step.key.as_str().map_or(0, <[u8]>::len) / 16)
                    && seen.insert((step.container, step.key.as_str(), place.source.as_ptr().addr() + place.offset)))
        };
        self.flows.iter().filter(is_new).map_while(|&flow| self.describe(flow))
    }

    /// The reads that a marked value was made from.
    pub fn behind(&self, mark: Mark) -> Vec<Read<'a>> {
        let (mut pending, mut seen, mut reads) = (vec![mark], FxHashSet::default(), Vec::new());
        while let Some(mark) = pending.pop().filter(|_| self.heap.affords(STEPS_OF_A_VISIT)) {
            match mark.0.checked_sub(1).filter(|_| seen.insert(mark)).map(|index| self.flows[index as usize]) {
                Some(Flow::Both(first, second)) => pending.extend([second, first]),
                Some(flow) => reads.extend(self.describe(flow)),
                None => {}
            }
        }
        reads
    }

    fn describe(&self, flow: Flow<'a>) -> Option<Read<'a>> {
        let Flow::Read { step, exists, place } = flow else { return None };
        Some(Read { path: self.path(Some(step))?, exists, place })
    }

    fn path(&self, last: Option<Step<'a>>) -> Option<Vec<String>> {
        let steps = std::iter::successors(last, |step| self.containers.get(&step.container).copied().flatten());
        let copy = |step: Step<'a>| {
            let text = step.key.as_str().unwrap_or_default();
            // Paths are kept, so this bounds their memory too.
            self.heap.affords(2 * STEPS_OF_A_VISIT + text.len() / 2).then(|| match step.key {
                Value::Int(index, _) => index.to_string(),
                _ => String::from_utf8_lossy(text).into_owned(),
            })
        };
        let mut path = steps.map(copy).collect::<Option<Vec<_>>>()?;
        path.reverse();
        Some(path)
    }
}
