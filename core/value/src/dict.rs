use std::cell::Cell;
use std::hash::Hasher;

use rustc_hash::FxHasher;

use crate::{Depth, Heap, Outcome, Package, Value};

/// Up to this many entries, comparing hashes one by one beats an index.
const LONGEST_SCAN: usize = 8;

/// A Go map: a shared [`Dict`] seen as some type.
#[derive(Clone, Copy)]
pub struct Map<'a> {
    pub dict: &'a Dict<'a>,
    pub ty: MapType,
    /// A nil map reads as empty, refuses writes, and is `null` in JSON and YAML.
    pub is_nil: bool,
}

/// The Go type of a map. Keys are always strings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapType {
    Any,
    Values(Package),
    Strings,
    Files,
}

impl MapType {
    pub fn name(self) -> &'static str {
        match self {
            Self::Any => "map[string]interface {}",
            Self::Values(Package::Common) => "common.Values",
            Self::Values(Package::Chartutil) => "chartutil.Values",
            Self::Strings => "map[string]string",
            Self::Files => "engine.files",
        }
    }

    /// What a missing key reads as.
    #[inline]
    pub fn zero<'a>(self) -> Value<'a> {
        match self {
            Self::Any | Self::Values(_) => Value::Nil,
            Self::Strings => Value::EMPTY,
            Self::Files => Value::Bytes(b""),
        }
    }
}

impl<'a> Map<'a> {
    #[inline]
    pub fn new(dict: &'a Dict<'a>, ty: MapType) -> Self {
        Self { dict, ty, is_nil: false }
    }

    pub fn nil(heap: &'a Heap, ty: MapType) -> Self {
        Self { dict: Dict::new(heap), ty, is_nil: true }
    }
}

/// A map key with its hash, which templates compute when they are compiled.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    pub text: &'a [u8],
    pub hash: u32,
}

impl<'a> From<&'a [u8]> for Key<'a> {
    #[inline]
    fn from(text: &'a [u8]) -> Self {
        let mut hasher = FxHasher::default();
        hasher.write(text);
        Self { text, hash: hasher.finish() as u32 }
    }
}

impl<'a> From<&'a str> for Key<'a> {
    #[inline]
    fn from(text: &'a str) -> Self {
        text.as_bytes().into()
    }
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    key: Key<'a>,
    value: Value<'a>,
}

impl Entry<'_> {
    const VACANT: Self = Self { key: Key { text: b"", hash: 0 }, value: Value::Nil };
}

/// A mutable map in insertion order. It may be changed while it is read, and may contain itself.
#[derive(Default)]
pub struct Dict<'a> {
    /// The entries, then spare room.
    slots: Cell<&'a [Cell<Entry<'a>>]>,
    len: Cell<usize>,
    /// An open-addressed table of entry numbers from 1; empty while there is room for few entries.
    index: Cell<&'a [Cell<u32>]>,
}

impl<'a> Dict<'a> {
    #[inline]
    pub fn new(heap: &'a Heap) -> &'a Self {
        heap.alloc(Self::default())
    }

    #[inline]
    pub fn with_capacity(heap: &'a Heap, capacity: usize) -> &'a Self {
        let dict = Self::new(heap);
        dict.grow(heap, capacity);
        dict
    }

    pub fn from_entries<K: Into<Key<'a>>>(
        heap: &'a Heap,
        entries: impl IntoIterator<Item = (K, Value<'a>)>,
    ) -> &'a Self {
        let entries = entries.into_iter();
        let dict = Self::with_capacity(heap, entries.size_hint().0);
        for (key, value) in entries {
            dict.insert(heap, key, value);
        }
        dict
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len.get()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get<'k>(&self, key: impl Into<Key<'k>>) -> Option<Value<'a>> {
        self.position(key.into()).map(|at| self.slots.get()[at].get().value)
    }

    #[inline]
    pub fn contains<'k>(&self, key: impl Into<Key<'k>>) -> bool {
        self.position(key.into()).is_some()
    }

    /// Sets a key. One that is already there keeps its place.
    #[inline]
    pub fn insert(&self, heap: &'a Heap, key: impl Into<Key<'a>>, value: Value<'a>) {
        let key = key.into();
        match self.position(key) {
            Some(at) => self.slots.get()[at].set(Entry { key, value }),
            None => self.push(heap, key, value),
        }
    }

    /// Adds a key that is known to be absent.
    #[inline]
    pub fn push(&self, heap: &'a Heap, key: Key<'a>, value: Value<'a>) {
        let at = self.len();
        if at == self.slots.get().len() {
            self.grow(heap, (at * 2).max(4));
        }
        self.slots.get()[at].set(Entry { key, value });
        self.len.set(at + 1);
        self.add_to_index(key.hash, at);
    }

    /// Makes room for `more` entries at once.
    pub fn reserve(&self, heap: &'a Heap, more: usize) {
        if self.len() + more > self.slots.get().len() {
            self.grow(heap, self.len() + more);
        }
    }

    /// Takes time in proportion to the dict's size; [`Self::retain`] removes many keys in one pass.
    pub fn remove<'k>(&self, key: impl Into<Key<'k>>) {
        let key = key.into();
        if self.contains(key) {
            self.retain(|other, _| other.text != key.text);
        }
    }

    pub fn retain(&self, mut keep: impl FnMut(Key<'a>, Value<'a>) -> bool) {
        let slots = self.used();
        let mut keeps = |entry: &Entry<'a>| keep(entry.key, entry.value);
        let Some(mut kept) = slots.iter().position(|slot| !keeps(&slot.get())) else { return };
        for entry in slots[kept + 1..].iter().map(Cell::get).filter(keeps) {
            slots[kept].set(entry);
            kept += 1;
        }
        self.len.set(kept);
        self.reindex();
    }

    /// The entries in insertion order. Keys added meanwhile are not visited; remove none meanwhile.
    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Key<'a>, Value<'a>)> + ExactSizeIterator + Clone + use<'a> {
        self.used().iter().map(Cell::get).map(|entry| (entry.key, entry.value))
    }

    /// The entries in the byte order of their keys, as `range`, `%v` and JSON have them.
    pub fn sorted(&self) -> Vec<(&'a [u8], Value<'a>)> {
        let mut entries: Vec<_> = self.iter().map(|(key, value)| (key.text, value)).collect();
        entries.sort_unstable_by_key(|&(key, _)| key);
        entries
    }

    /// A new dict with the same entries.
    pub fn shallow_copy(&self, heap: &'a Heap) -> &'a Self {
        let (slots, index) = (self.used(), self.index.get());
        let slots = Cell::from_mut(heap.fill_slice(slots.len(), |at| slots[at].get())).as_slice_of_cells();
        let index = Cell::from_mut(heap.fill_slice(index.len(), |at| index[at].get())).as_slice_of_cells();
        heap.alloc(Self { slots: Cell::new(slots), len: self.len.clone(), index: Cell::new(index) })
    }

    pub fn deep_copy(&self, heap: &'a Heap) -> Outcome<&'a Self> {
        self.copy_within(heap.depth())
    }

    pub(crate) fn copy_within(&self, depth: Depth<'a>) -> Outcome<&'a Self> {
        self.copy_with(depth, Value::copy_within)
    }

    /// A new dict in which each map, list and record is what `copy_value` makes of it.
    pub fn copy_with(
        &self,
        depth: Depth<'a>,
        copy_value: impl Fn(Value<'a>, Depth<'a>) -> Outcome<Value<'a>>,
    ) -> Outcome<&'a Self> {
        let depth = depth.descend(self.len())?;
        let copy = self.shallow_copy(depth.heap());
        for slot in copy.used() {
            let Entry { key, value } = slot.get();
            if matches!(value, Value::Map(_) | Value::List(_) | Value::Record(_)) {
                slot.set(Entry { key, value: copy_value(value, depth)? });
            }
        }
        Ok(copy)
    }

    #[inline]
    fn used(&self) -> &'a [Cell<Entry<'a>>] {
        &self.slots.get()[..self.len()]
    }

    #[inline]
    fn position(&self, key: Key<'_>) -> Option<usize> {
        let (slots, index) = (self.used(), self.index.get());
        let matches = |slot: &Cell<Entry<'a>>| slot.get().key.hash == key.hash && slot.get().key.text == key.text;
        if index.is_empty() {
            return slots.iter().position(matches);
        }
        let mask = index.len() - 1;
        let mut probe = key.hash as usize & mask;
        loop {
            let at = index[probe].get().checked_sub(1)? as usize;
            if matches(&slots[at]) {
                return Some(at);
            }
            probe = (probe + 1) & mask;
        }
    }

    fn grow(&self, heap: &'a Heap, capacity: usize) {
        let old = self.used();
        let slots = heap.fill_slice(capacity, |_| Entry::VACANT);
        slots.iter_mut().zip(old).for_each(|(slot, entry)| *slot = entry.get());
        self.slots.set(Cell::from_mut(slots).as_slice_of_cells());
        let index_size = if capacity > LONGEST_SCAN { (capacity * 2).next_power_of_two() } else { 0 };
        if index_size > 0 || !self.index.get().is_empty() {
            self.index.set(Cell::from_mut(heap.fill_slice(index_size, |_| 0)).as_slice_of_cells());
            self.reindex();
        }
    }

    fn reindex(&self) {
        self.index.get().iter().for_each(|cell| cell.set(0));
        for (at, slot) in self.used().iter().enumerate() {
            self.add_to_index(slot.get().key.hash, at);
        }
    }

    #[inline]
    fn add_to_index(&self, hash: u32, at: usize) {
        let index = self.index.get();
        let Some(mask) = index.len().checked_sub(1) else { return };
        let mut probe = hash as usize & mask;
        while index[probe].get() != 0 {
            probe = (probe + 1) & mask;
        }
        index[probe].set(at as u32 + 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn behaves_as_an_ordered_map_through_growth_removal_and_copying() {
        let heap = Heap::default();
        let (mut dict, mut model) = (Dict::new(&heap), Vec::<(Vec<u8>, i64)>::new());
        let mut state = 1_u64;
        for step in 0..5000 {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            let key = heap.bytes(format!("k{}", (state >> 33) % 60).as_bytes());
            let known = model.iter().position(|(other, _)| other == key);
            match ((state >> 20) % 8, known) {
                (0, _) => dict = dict.shallow_copy(&heap),
                (1..4, _) => {
                    dict.remove(key);
                    model.retain(|(other, _)| other != key);
                }
                (_, known) => {
                    dict.insert(&heap, key, Value::int(step));
                    match known {
                        Some(at) => model[at].1 = step,
                        None => model.push((key.to_vec(), step)),
                    }
                }
            }
            assert!(dict.iter().map(|(key, _)| key.text).eq(model.iter().map(|(key, _)| &key[..])));
            assert!(model.iter().all(|(key, n)| matches!(dict.get(&key[..]), Some(Value::Int(m, _)) if m == *n)));
        }
    }

    #[test]
    fn copying_a_dict_that_contains_itself_fails() {
        let heap = Heap::default();
        let dict = Dict::new(&heap);
        dict.insert(&heap, "self", dict.into());
        assert!(dict.deep_copy(&heap).is_err_and(|fault| fault.is_limit()));
    }
}
