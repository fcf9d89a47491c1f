//! Where things stand in a YAML text, for diagnostics.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::build::key_text;
use super::resolve::resolve;
use super::syntax::Style;
use super::tape::{NodeKind, Tape};
use super::values::{Documents, entry_in};
use crate::{Heap, Value};

/// A text that is parsed once and can then be asked for many places. What does not parse has none.
pub struct Outline<'a> {
    heap: &'a Heap,
    /// Each with the offset of its start.
    documents: Vec<(usize, Tape<'a>)>,
    /// Those of wide maps and lists, by their document's start and their node.
    indexes: RefCell<FxHashMap<(usize, usize), Option<Index<'a>>>>,
}

/// The nodes of each key and its value.
type Index<'a> = FxHashMap<&'a [u8], (usize, usize)>;

/// A map or list with more nodes is indexed, so that finding all its entries takes linear time.
const WIDEST_SEARCHED: usize = 64;

/// The place of a map's entry or a list's item.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    /// The offset of the key, or of the item.
    pub key: usize,
    pub value: usize,
    /// The text of a value that is a scalar without quotes.
    pub plain: Option<&'a [u8]>,
}

/// A key that its map already has.
pub struct RepeatedKey {
    pub name: String,
    pub earlier: usize,
    pub offset: usize,
}

impl<'a> Outline<'a> {
    /// Of a values file, whose documents are merged.
    pub fn of_values(heap: &'a Heap, text: &'a [u8]) -> Self {
        let documents = Documents::new(text).flatten();
        let tapes = documents.filter_map(|range| Some((range.start, Tape::read(heap, &text[range]).ok()?)));
        Self { heap, documents: tapes.collect(), indexes: RefCell::default() }
    }

    /// Of a text's first document.
    pub fn of_document(heap: &'a Heap, text: &'a [u8]) -> Self {
        let documents = Tape::read(heap, text).into_iter().map(|tape| (0, tape)).collect();
        Self { heap, documents, indexes: RefCell::default() }
    }

    /// What a path leads to, in the last document that has it. A list index is in decimal.
    pub fn find(&self, path: &[&str]) -> Option<Spot<'a>> {
        self.documents.iter().rev().find_map(|(start, tape)| {
            let root = tape.nodes.first().map(|_| (0, 0))?;
            let (key, value) =
                path.iter().try_fold(root, |(_, parent), step| self.entry(*start, tape, tape.target(parent), step))?;
            let offset = |index: usize| start + tape.nodes[index].offset;
            Some(Spot { key: offset(key), value: offset(value), plain: plain(tape, tape.target(value)) })
        })
    }

    fn entry(&self, start: usize, tape: &Tape<'a>, parent: usize, step: &str) -> Option<(usize, usize)> {
        let mut indexes = self.indexes.borrow_mut();
        let is_wide = indexes.contains_key(&(start, parent)) || tape.children(parent).nth(WIDEST_SEARCHED).is_some();
        match is_wide.then(|| indexes.entry((start, parent)).or_insert_with(|| self.index(tape, parent))) {
            Some(Some(index)) => index.get(step.as_bytes()).copied(),
            _ => entry_in(self.heap, tape, parent, step),
        }
    }

    /// None for a map with merged or tagged keys.
    fn index(&self, tape: &Tape<'a>, parent: usize) -> Option<Index<'a>> {
        let children = tape.children(parent);
        if let NodeKind::List { .. } = tape.nodes[parent].kind {
            let numbered = |(number, item): (usize, _)| (self.heap.bytes(number.to_string().as_bytes()), (item, item));
            return Some(children.enumerate().map(numbered).collect());
        }
        let named = |key| Some((self.name_of(tape, key).filter(|_| !tape.is_merge(key))?, (key, tape.after(key))));
        children.step_by(2).map(named).collect()
    }

    /// Whether a number starts at this offset, rather than text that holds one.
    pub fn is_number_at(&self, offset: usize) -> bool {
        self.documents.iter().any(|(start, tape)| {
            let after = tape.nodes.partition_point(|node| start + node.offset <= offset);
            let node = after.checked_sub(1).filter(|&index| start + tape.nodes[index].offset == offset);
            matches!(node.and_then(|index| resolve(plain(tape, index)?)), Some(Value::Int(..) | Value::Float(_)))
        })
    }

    /// Keys that are written twice in one map. One that overrides a merged key is not among them.
    pub fn repeated_keys(&self) -> Vec<RepeatedKey> {
        let mut repeated = Vec::new();
        for (start, tape) in &self.documents {
            let maps = (0..tape.nodes.len()).filter(|&index| matches!(tape.nodes[index].kind, NodeKind::Map { .. }));
            for map in maps.filter(|&map| tape.children(map).nth(2).is_some()) {
                let mut seen = FxHashMap::default();
                for key in tape.children(map).step_by(2).filter(|&key| !tape.is_merge(key)) {
                    let (Some(name), offset) = (self.name_of(tape, key), start + tape.nodes[key].offset) else {
                        continue;
                    };
                    if let Some(earlier) = seen.insert(name, offset) {
                        repeated.push(RepeatedKey { name: String::from_utf8_lossy(name).into(), earlier, offset });
                    }
                }
            }
        }
        repeated
    }

    fn name_of(&self, tape: &Tape<'a>, key: usize) -> Option<&'a [u8]> {
        let NodeKind::Scalar(scalar) = tape.nodes[tape.target(key)].kind else { return None };
        let text = scalar.text(self.heap);
        match resolve(text).filter(|_| scalar.style() == Style::Plain) {
            Some(value) => Some(self.heap.bytes(key_text(value)?.as_bytes())),
            None => Some(text),
        }
    }
}

fn plain<'a>(tape: &Tape<'a>, index: usize) -> Option<&'a [u8]> {
    match tape.nodes[index].kind {
        NodeKind::Scalar(scalar) if scalar.style() == Style::Plain => Some(scalar.raw()),
        _ => None,
    }
}
