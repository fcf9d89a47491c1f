//! Follows the values into the maps that templates make of them: copies, merges, and round trips through text.

use charthouse_value::{Depth, Value};

use super::Call;
use super::reads::{Mark, Passing, Reads, address, child};
use crate::program::Place;

/// How many maps of the values one map of a template's can stand for.
const MOST_ORIGINALS: usize = 16;

/// How many of the latest texts are searched for one that is used or parsed.
const MOST_RECENT: usize = 32;

/// A map or list as YAML or JSON. All of it counts as used, unless the text is only parsed again.
pub struct Serialized<'a> {
    value: Value<'a>,
    text: &'a [u8],
    /// The addresses of the maps and lists of the values that are in it.
    pub holds: Vec<usize>,
    /// How often the text was printed or given to a function, less what it took to bring it to a parser.
    uses: isize,
    is_parsed: bool,
}

impl Serialized<'_> {
    pub fn is_used(&self) -> bool {
        !self.is_parsed || self.uses > 0
    }

    /// Perhaps trimmed. A shorter part of it is a string that a parser has taken out.
    fn is_text(&self, text: &[u8]) -> bool {
        self.text.as_ptr_range().contains(&text.as_ptr()) && text.len() >= self.text.trim_ascii().len()
    }
}

/// Whether a copy's item may be the original's. A round trip changes the type of a number.
fn is_alike(first: Value<'_>, second: Value<'_>) -> bool {
    first.as_str() == second.as_str() && first.is_true() == second.is_true()
}

impl<'a> Reads<'a> {
    /// Notes that `copy` has what `source` has, to any depth. A merge takes a list whole or not at all.
    pub(super) fn mirror(&mut self, copy: Value<'a>, source: Value<'a>, is_merge: bool, depth: Depth<'a>) {
        let (Some(to), Some(from)) = (address(copy), address(source)) else { return };
        if to == from {
            return;
        }
        let mut originals = self.originals.get(&from).cloned().unwrap_or_default();
        originals.extend(self.is_original(from).then_some(source));
        let mut is_followed = !self.is_original(to);
        for original in originals {
            let known = self.originals.entry(to).or_default();
            self.heap.account(64);
            if known.len() == MOST_ORIGINALS {
                is_followed = false;
            } else if known.iter().chain([&copy]).all(|&other| address(other) != address(original)) {
                known.push(original);
            }
        }
        let items = items(source, usize::MAX);
        let depth = depth.descend(items.len()).ok();
        if !is_followed || depth.is_none() {
            self.pass_on(source, Passing::Copied);
        }
        for (key, item) in items {
            let (Some(own), Some(depth)) = (child(copy, key), depth) else { continue };
            if let Some((name, mark)) = key.as_str().and_then(|name| Some((name, self.recall(from, name)?)))
                && is_alike(own, item)
            {
                self.remember(to, name, mark);
            }
            if !is_merge || (own.as_table().is_some() && item.as_table().is_some()) {
                self.mirror(own, item, is_merge, depth);
            }
        }
    }

    /// The key counts as read in each original, but only those that gave the item mark it.
    pub(super) fn read_copy(
        &mut self,
        copy: Value<'a>,
        originals: &[Value<'a>],
        key: Value<'a>,
        place: Place<'a>,
    ) -> Mark {
        let (found, mut mark) = (child(copy, key), Mark::default());
        self.heap.charge(originals.len() * (1 + found.and_then(Value::as_str).map_or(0, <[u8]>::len) / 64));
        for &original in originals {
            let own = child(original, key);
            // The copy has left the key out.
            if found.is_none() && own.is_some() {
                continue;
            }
            let read = self.add_read(original, key, found.is_some(), place);
            if found.is_none_or(|found| own.is_some_and(|own| is_alike(own, found))) {
                mark = self.join(mark, read);
            }
        }
        mark
    }

    /// Returns the mark of what a template has put into the value, which its own mark may lack.
    pub(super) fn serialize(&mut self, value: Value<'a>, text: &'a [u8], place: Place<'a>) -> Mark {
        if address(value).is_none() {
            return Mark::default();
        }
        // The text is longer than its value has items.
        let (holds, mut mark) = self.search(value, text.len());
        for &container in holds.iter().filter(|&&container| Some(container) != address(value)) {
            let read = self.reread(container, place);
            mark = self.join(mark, read);
        }
        self.heap.account(size_of::<Serialized<'_>>() + size_of_val(&holds[..]));
        self.serialized.push(Serialized { value, text, holds, uses: 0, is_parsed: false });
        mark
    }

    pub(super) fn parse(&mut self, call: Call<'_, 'a>, text: &[u8]) {
        self.heap.charge(MOST_RECENT + text.len() / 8);
        let mut recent = self.serialized.iter_mut().rev().take(MOST_RECENT);
        let Some(known) = recent.find(|known| known.text.trim_ascii() == text.trim_ascii()) else { return };
        // A helper has printed it, to hand it to its caller.
        known.uses -= isize::from(!known.is_text(text) && !known.is_parsed);
        known.is_parsed = true;
        let source = known.value;
        self.mirror(call.result, source, false, self.heap.depth());
    }

    pub(super) fn use_text(&mut self, text: &[u8]) {
        if let Some(known) = self.serialized.iter_mut().rev().take(MOST_RECENT).find(|known| known.is_text(text)) {
            known.uses += 1;
        }
    }
}

/// The first `most` of a map or a list, each with its key.
pub fn items(container: Value<'_>, most: usize) -> Vec<(Value<'_>, Value<'_>)> {
    match container {
        Value::Map(map) => map.dict.iter().take(most).map(|(key, item)| (Value::Str(key.text), item)).collect(),
        Value::List(list) => (0..).zip(list.iter().take(most)).map(|(index, item)| (Value::int(index), item)).collect(),
        _ => Vec::new(),
    }
}
