//! A tracer that keeps how each value of a render was computed from the chart's values, and what was decided by it.

use std::ops::Range;

use charthouse_template::{Call, Counts, Misuse, Place, Tracer};
use charthouse_value::{Dict, Heap, Value};
use rustc_hash::FxHashMap;

/// The number of a [`Term`], from 1. Zero marks a value that the request cannot change.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Mark(u32);

#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub mark: Mark,
    pub value: Value<'a>,
}

pub enum Term<'a> {
    /// The root chart's `.Values`.
    Values,
    /// `key` is a name or an index.
    Entry {
        of: Mark,
        key: Value<'a>,
    },
    Call {
        name: &'static str,
        arguments: Range<usize>,
    },
    /// What a template wrote, with the decisions that it took and the values that it printed.
    Text {
        decisions: Range<usize>,
        prints: Range<usize>,
    },
    KubeVersion,
    HasApi(&'a [u8]),
    /// `.Release.IsUpgrade` or `.Release.IsInstall`.
    Action,
}

pub struct Decision<'a> {
    pub place: Place<'a>,
    pub holds: bool,
    pub mark: Mark,
    /// The template that was being rendered.
    pub template: &'a str,
}

pub struct Print<'a> {
    pub place: Place<'a>,
    pub operand: Operand<'a>,
}

/// How a template ended early.
pub struct Stop<'a> {
    pub template: &'a str,
    pub misuses: Vec<(Misuse<'a>, Mark)>,
    /// How many decisions came before it.
    pub decisions: usize,
}

pub struct Watcher<'a, 'c> {
    pub heap: &'a Heap,
    pub counts: &'c mut Counts,
    terms: Vec<Term<'a>>,
    pub arguments: Vec<Operand<'a>>,
    pub decisions: Vec<Decision<'a>>,
    pub prints: Vec<Print<'a>>,
    pub stops: Vec<Stop<'a>>,
    /// The reads of keys that are not there.
    pub misses: Vec<(Mark, Place<'a>)>,
    /// The maps and lists of the values that were met, by address.
    containers: FxHashMap<usize, Mark>,
    /// What templates put in maps and lists of their own: by address, and by name or index.
    entries: FxHashMap<(usize, &'a [u8], i64), Mark>,
    /// For each running call, the decisions and prints before it.
    calls: Vec<(usize, usize)>,
    returned: (usize, usize),
    misuses: Vec<(Misuse<'a>, Mark)>,
    template: &'a str,
}

impl Mark {
    pub fn is_constant(self) -> bool {
        self.0 == 0
    }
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

fn slot<'a>(container: Value<'a>, key: Value<'a>) -> Option<(usize, &'a [u8], i64)> {
    let index = if let Value::Int(index, _) = key { index } else { -1 };
    Some((address(container)?, key.as_str().unwrap_or_default(), index))
}

impl<'a, 'c> Watcher<'a, 'c> {
    pub fn new(heap: &'a Heap, values: &'a Dict<'a>, counts: &'c mut Counts) -> Self {
        let (terms, arguments, decisions, prints, stops, misses, containers, entries, calls, misuses) =
            Default::default();
        let mut watcher = Self {
            heap,
            counts,
            terms,
            arguments,
            decisions,
            prints,
            stops,
            misses,
            containers,
            entries,
            calls,
            returned: (0, 0),
            misuses,
            template: "",
        };
        let root = watcher.add(Term::Values);
        watcher.containers.extend(address(values.into()).map(|address| (address, root)));
        // The values of subcharts are reached without a read.
        for (key, value) in values.iter().filter(|(_, value)| matches!(value, Value::Map(_))) {
            let mark = watcher.add(Term::Entry { of: root, key: Value::Str(key.text) });
            watcher.containers.extend(address(value).map(|address| (address, mark)));
        }
        watcher
    }

    pub fn term(&self, mark: Mark) -> Option<&Term<'a>> {
        self.terms.get(mark.0.checked_sub(1)? as usize)
    }

    pub fn is_text(&self, mark: Mark) -> bool {
        matches!(self.term(mark), Some(Term::Text { .. }))
    }

    /// Whether a value is laid out as lines of YAML, rather than put into one.
    pub fn is_block(&self, mark: Mark) -> bool {
        matches!(self.term(mark), Some(Term::Call { name: "indent" | "nindent" | "toYaml" | "tpl", .. }))
    }

    fn add(&mut self, term: Term<'a>) -> Mark {
        self.heap.account(size_of::<Term<'_>>());
        self.terms.push(term);
        Mark(self.terms.len() as u32)
    }

    fn note(&mut self, place: Place<'a>) -> Place<'a> {
        if self.calls.is_empty() {
            self.template = place.file.unwrap_or(self.template);
        }
        place
    }

    fn entry(&mut self, container: Value<'a>, key: Value<'a>, mark: Mark) -> Mark {
        let found = child(container, key);
        if let Some(&known) = slot(container, key).and_then(|slot| self.entries.get(&slot)) {
            return known;
        }
        if let Some(&known) = found.and_then(address).and_then(|address| self.containers.get(&address)) {
            return known;
        }
        let own = address(container).and_then(|address| self.containers.get(&address)).copied();
        let of = own.unwrap_or(mark);
        match (container, key.as_str()) {
            (Value::Record(record), Some(b"KubeVersion")) if record.ty().pointer_name.ends_with("Capabilities") => {
                return self.add(Term::KubeVersion);
            }
            (Value::Record(_), _) => return mark,
            (_, Some(b"IsUpgrade" | b"IsInstall")) if of.is_constant() => return self.add(Term::Action),
            _ if of.is_constant() => return of,
            _ => {}
        }
        let entry = self.add(Term::Entry { of, key });
        self.containers.extend(own.and(found).and_then(address).map(|address| (address, entry)));
        entry
    }

    fn walk(&mut self, start: Operand<'a>, keys: &[Operand<'a>]) -> Mark {
        let step = |from: Operand<'a>, key: &Operand<'a>| {
            let found = child(from.value, key.value);
            // A key that was made of a value may be a secret, which must not become part of a path.
            let is_safe = found.is_some() || key.mark.is_constant();
            let mark = if is_safe { self.entry(from.value, key.value, from.mark) } else { Mark::default() };
            Operand { mark, value: found.unwrap_or(Value::Nil) }
        };
        keys.iter().fold(start, step).mark
    }

    fn remember(&mut self, container: Value<'a>, key: Value<'a>, mark: Mark) {
        self.heap.account(64);
        self.entries.extend(slot(container, key).map(|slot| (slot, mark)));
    }

    fn call_of(&mut self, name: &'static str, operands: &[Operand<'a>]) -> Mark {
        // What `lookup` finds is no constant, although no values change it.
        if name != "lookup" && operands.iter().all(|operand| operand.mark.is_constant()) {
            return Mark::default();
        }
        let start = self.arguments.len();
        self.heap.account(size_of_val(operands));
        self.arguments.extend(operands);
        self.add(Term::Call { name, arguments: start..self.arguments.len() })
    }

    fn add_print(&mut self, operand: Operand<'a>, place: Place<'a>) {
        if !operand.mark.is_constant() {
            self.heap.account(size_of::<Print<'_>>());
            self.prints.push(Print { place, operand });
        }
    }
}

impl<'a> Tracer<'a> for Watcher<'a, '_> {
    const IS_ACTIVE: bool = true;
    const COUNTS: bool = true;
    type Mark = Mark;

    fn first_counter(&mut self, source: &[u8], counters: usize) -> usize {
        self.counts.first_counter(source, counters)
    }

    #[inline]
    fn count(&mut self, counter: usize) {
        self.counts.count(counter);
    }

    fn misused(&mut self, misuse: Misuse<'a>, mark: Mark) {
        self.misuses.push((misuse, mark));
    }

    fn decided(&mut self, holds: bool, mark: Mark, place: impl FnOnce() -> Place<'a>) {
        let place = self.note(place());
        self.heap.account(size_of::<Decision<'_>>());
        self.decisions.push(Decision { place, holds, mark, template: self.template });
    }

    fn read(&mut self, container: Value<'a>, key: Value<'a>, mark: Mark, place: impl FnOnce() -> Place<'a>) -> Mark {
        let place = self.note(place());
        let entry = self.entry(container, key, mark);
        if matches!(container, Value::Map(_)) && !entry.is_constant() && child(container, key).is_none() {
            self.heap.account(size_of::<(Mark, Place<'_>)>());
            self.misses.push((entry, place));
        }
        entry
    }

    fn call(
        &mut self,
        call: Call<'_, 'a>,
        marks: impl Iterator<Item = Mark>,
        place: impl FnOnce() -> Place<'a>,
    ) -> Mark {
        self.note(place());
        let operands: Vec<_> = marks.zip(call.arguments).map(|(mark, &value)| Operand { mark, value }).collect();
        let first = Operand { mark: Mark::default(), value: Value::int(0) };
        match (call.name, &operands[..]) {
            ("index" | "get", [container, keys @ ..]) if !container.mark.is_constant() || keys.len() == 1 => {
                let found = self.walk(*container, keys);
                if !found.is_constant() {
                    return found;
                }
            }
            ("first" | "mustFirst", [list]) => return self.walk(*list, &[first]),
            ("dig", [keys @ .., fallback, container]) => {
                let found = Operand { mark: self.walk(*container, keys), value: call.result };
                return self.call_of("default", &[*fallback, found]);
            }
            ("hasKey", [container, key]) => {
                let found = Operand { mark: self.walk(*container, &[*key]), value: call.result };
                return self.call_of("hasKey", &[found]);
            }
            ("dict", pairs) | ("set", [_, pairs @ ..]) => {
                pairs.chunks_exact(2).for_each(|pair| self.remember(call.result, pair[0].value, pair[1].mark));
            }
            ("list" | "tuple", items) => {
                (0..).zip(items).for_each(|(index, item)| self.remember(call.result, Value::int(index), item.mark));
            }
            _ => {}
        }
        self.call_of(call.name, &operands)
    }

    fn method_returned(&mut self, call: Call<'_, 'a>, receiver: Mark) -> Mark {
        match (call.name, call.arguments) {
            ("Has", &[_, Value::Str(api)]) => self.add(Term::HasApi(api)),
            _ => receiver,
        }
    }

    fn enter(&mut self, _: &'a [u8], place: impl FnOnce() -> Place<'a>) {
        self.note(place());
        self.calls.push((self.decisions.len(), self.prints.len()));
    }

    fn derive_from(&mut self, mark: Mark) {
        self.add_print(Operand { mark, value: Value::EMPTY }, Place { file: None, source: b"", offset: 0 });
    }

    fn leave(&mut self) {
        self.returned = self.calls.pop().unwrap_or_default();
    }

    fn wrote_text(&mut self, _: &[u8], place: impl FnOnce() -> Place<'a>) {
        self.note(place());
    }

    fn printed(&mut self, value: Value<'a>, _: usize, mark: Mark, place: impl FnOnce() -> Place<'a>) {
        let place = self.note(place());
        self.add_print(Operand { mark, value }, place);
    }

    fn captured(&mut self, _: &'a [u8]) -> Mark {
        let decisions = self.returned.0..self.decisions.len();
        let prints = self.returned.1..self.prints.len();
        if decisions.is_empty() && prints.is_empty() {
            Mark::default()
        } else {
            self.add(Term::Text { decisions, prints })
        }
    }

    fn discarded(&mut self, _: usize) {
        let misuses = std::mem::take(&mut self.misuses);
        self.stops.push(Stop { template: self.template, misuses, decisions: self.decisions.len() });
    }
}
