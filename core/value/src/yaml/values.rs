//! Values files, which may hold several documents.

use std::ops::Range;

use memchr::memmem;

use super::build::key_text;
use super::resolve::resolve;
use super::syntax::{Step, Style};
use super::tape::{NodeKind, Tape};
use super::{YamlError, read_table};
use crate::{Depth, Dict, Heap, Outcome};

/// Reads a values file as Helm's `LoadValues` does: each document is a table, and they are merged.
pub fn read_values<'a>(heap: &'a Heap, text: &'a [u8]) -> Result<&'a Dict<'a>, YamlError> {
    let mut merged = None;
    for range in Documents::new(text) {
        let range = range.map_err(|error| *error)?;
        let table = read_table(heap, with_whole_lines(heap, &text[range.clone()]))
            .map_err(|error| error.map_offsets(|offset| (range.start + offset).min(range.end)))?;
        match merged {
            Some(base) => merge_tables(heap, base, table).map_err(|fault| *YamlError::limit(range.start, fault))?,
            None => merged = Some(table),
        }
    }
    Ok(merged.unwrap_or_else(|| Dict::new(heap)))
}

/// Helm's `MergeMaps`, in place: tables merge, and anything else in `over` replaces what `base` has.
pub fn merge_tables<'a>(heap: &'a Heap, base: &'a Dict<'a>, over: &'a Dict<'a>) -> Outcome<()> {
    merge_within(base, over, heap.depth())
}

fn merge_within<'a>(base: &'a Dict<'a>, over: &'a Dict<'a>, depth: Depth<'a>) -> Outcome<()> {
    let depth = depth.descend(over.len())?;
    for (key, value) in over.iter() {
        match (base.get(key).and_then(|old| old.as_table()), value.as_table()) {
            (Some(base), Some(over)) => merge_within(base, over, depth)?,
            _ => base.insert(depth.heap(), key, value),
        }
    }
    Ok(())
}

/// Splits a file at each line that starts with `---`, whatever the YAML around it says, as Helm does.
pub(super) struct Documents<'a> {
    text: &'a [u8],
    start: usize,
}

impl<'a> Documents<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        Self { text, start: 0 }
    }

    /// The end of the separator line at `start`.
    fn separator(&self, start: usize) -> Step<usize> {
        let end = memchr::memchr(b'\n', &self.text[start..]).map_or(self.text.len(), |length| start + length + 1);
        let rest = String::from_utf8_lossy(&self.text[start + 3..end]);
        let rest = rest.trim();
        if !rest.is_empty() && !rest.starts_with('#') {
            let mut error = YamlError::new(start, "in a values file, only a comment may follow `---` on its line", "");
            error.helm_message = format!("invalid Yaml document separator: {rest}");
            return Err(error);
        }
        Ok(end)
    }

    fn document(&mut self) -> Step<Range<usize>> {
        let start = std::mem::replace(&mut self.start, self.text.len());
        let rest = &self.text[start..];
        // A separator that has nothing before it stays in the document.
        if rest.starts_with(b"---") {
            self.separator(start)?;
        }
        let Some(length) = memmem::find(rest, b"\n---") else { return Ok(start..self.text.len()) };
        let end = start + length + 1;
        self.start = self.separator(end)?;
        Ok(start..end)
    }
}

impl Iterator for Documents<'_> {
    type Item = Step<Range<usize>>;

    fn next(&mut self) -> Option<Self::Item> {
        (self.start < self.text.len()).then(|| self.document())
    }
}

/// Helm reads a values file by lines, and ends each with `\n`. This copies only where that changes the meaning.
fn with_whole_lines<'a>(heap: &'a Heap, text: &'a [u8]) -> &'a [u8] {
    let has_return = memchr::memchr(b'\r', text).is_some();
    let loses_returns = has_return && (text[0] >= 0xfe || memmem::find(text, b"\r\r\n").is_some());
    if loses_returns {
        let mut copy = Vec::with_capacity(text.len() + 1);
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            copy.extend_from_slice(line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line));
            copy.push(b'\n');
        }
        heap.bytes(&copy)
    } else if text.ends_with(b"\n") {
        text
    } else {
        let copy = heap.fill_slice(text.len() + 1, |_| b'\n');
        copy[..text.len()].copy_from_slice(text);
        copy
    }
}

/// The byte offset of the key or list item at `path`, in the last document that has it. A list index is in decimal.
pub fn locate(heap: &Heap, text: &[u8], path: &[&str]) -> Option<usize> {
    let found = Documents::new(text).flatten().filter_map(|range| {
        let tape = Tape::read(heap, &text[range.clone()]).ok()?;
        Some((range.start + locate_in(heap, &tape, path)?).min(range.end))
    });
    found.last()
}

pub(super) fn locate_in<'a>(heap: &'a Heap, tape: &Tape<'a>, path: &[&str]) -> Option<usize> {
    let root = tape.nodes.first().map(|_| (0, 0))?;
    let (key, _) = path.iter().try_fold(root, |(_, parent), step| entry_in(heap, tape, tape.target(parent), step))?;
    Some(tape.nodes[key].offset)
}

/// The nodes of the key and of the value that `step` names in a map or a list. A list item is its own key.
pub(super) fn entry_in<'a>(heap: &'a Heap, tape: &Tape<'a>, parent: usize, step: &str) -> Option<(usize, usize)> {
    match tape.nodes[parent].kind {
        NodeKind::List { .. } => tape.children(parent).nth(step.parse().ok()?).map(|item| (item, item)),
        _ => find_key(tape, parent, step, heap.depth()).map(|key| (key, tape.after(key))),
    }
}

/// The key that gives `map` its entry `name`: the last one, merges included.
fn find_key<'a>(tape: &Tape<'a>, map: usize, name: &str, depth: Depth<'a>) -> Option<usize> {
    let NodeKind::Map { .. } = tape.nodes[map].kind else { return None };
    let keys: Vec<_> = tape.children(map).step_by(2).collect();
    let depth = depth.descend(keys.len()).ok()?;
    keys.into_iter().rev().find_map(|key| {
        if tape.is_merge(key) {
            let within = |source| find_key(tape, tape.target(source), name, depth);
            let value = tape.after(key);
            return match tape.nodes[value].kind {
                NodeKind::List { .. } => tape.children(value).find_map(within),
                _ => within(value),
            };
        }
        let (text, is_plain) = match tape.nodes[tape.target(key)].kind {
            NodeKind::Scalar(scalar) => (scalar.text(depth.heap()), scalar.style() == Style::Plain),
            NodeKind::Tagged(&(_, text)) => (text, false),
            _ => return None,
        };
        let is_match = match resolve(text).filter(|_| is_plain) {
            Some(value) => key_text(value)? == name,
            None => text == name.as_bytes(),
        };
        is_match.then_some(key)
    })
}
