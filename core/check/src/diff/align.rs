//! Finds which lines, or which items of a list, stand for each other.

use std::cell::Cell;

use serde_json::Value as Json;
use similar::algorithms::{Capture, Replace, myers};
use similar::{DiffOp, DiffTag};

/// The search takes more than linear time in the lines that differ, so one diff searches this many at most.
const MOST_SEARCHED: usize = 40_000;
/// Each level of a value pairs its items anew, so only this much of an item tells it from others.
const LONGEST_KEY: usize = 2048;

#[derive(Default)]
pub struct Aligner {
    searched: Cell<usize>,
}

impl Aligner {
    /// Past the bound, all between the first and the last difference counts as replaced.
    pub fn edits(&self, old: &[&str], new: &[&str]) -> Vec<DiffOp> {
        let head = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(old, new)| old == new).count();
        let old_len = old.len() - head - tail;
        let new_len = new.len() - head - tail;
        if old_len.min(new_len) > MOST_SEARCHED.saturating_sub(self.searched.get()) {
            let edits = [
                DiffOp::Equal { old_index: 0, new_index: 0, len: head },
                DiffOp::Replace { old_index: head, old_len, new_index: head, new_len },
                DiffOp::Equal { old_index: head + old_len, new_index: head + new_len, len: tail },
            ];
            return edits.into_iter().filter(|edit| !edit.old_range().is_empty()).collect();
        }
        // This names the one algorithm, so that no other is linked.
        let mut hook = Replace::new(Capture::new());
        let Ok(()) = myers::diff(&mut hook, old, 0..old.len(), new, 0..new.len());
        let edits = hook.into_inner().into_ops();
        let kept: usize = edits.iter().filter(|it| it.tag() == DiffTag::Equal).map(|it| it.old_range().len()).sum();
        self.searched.update(|searched| searched + old.len().min(new.len()) - kept);
        edits
    }

    /// The positions of the items that stand for each other, so that one insertion does not change all that follows.
    /// Items with a `name` go by it.
    pub fn items(&self, old: &[Json], new: &[Json]) -> Vec<(Option<usize>, Option<usize>)> {
        let key = |item: &Json| {
            let mut key = String::new();
            write_key(item.get("name").unwrap_or(item), &mut key);
            key
        };
        let [old, new]: [Vec<String>; 2] = [old, new].map(|items| items.iter().map(key).collect());
        let [old, new]: [Vec<&str>; 2] = [&old, &new].map(|keys| keys.iter().map(String::as_str).collect());
        let mut aligned = Vec::new();
        for edit in self.edits(&old, &new) {
            let mut from = edit.old_range();
            let mut to = edit.new_range();
            aligned.extend(std::iter::from_fn(|| Some((from.next(), to.next())).filter(|pair| *pair != (None, None))));
        }
        aligned
    }
}

/// None once the key is long enough.
fn write_key(value: &Json, key: &mut String) -> Option<()> {
    match value {
        Json::String(text) => write_text(text, key)?,
        Json::Array(items) => items.iter().try_for_each(|item| write_key(item, key))?,
        Json::Object(map) => {
            map.iter().try_for_each(|(name, item)| write_text(name, key).and_then(|()| write_key(item, key)))?;
        }
        scalar => *key += &scalar.to_string(),
    }
    key.push(',');
    (key.len() < LONGEST_KEY).then_some(())
}

fn write_text(text: &str, key: &mut String) -> Option<()> {
    *key += &text[..text.floor_char_boundary(LONGEST_KEY)];
    key.push('"');
    (key.len() < LONGEST_KEY).then_some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_bound_the_middle_is_replaced() {
        let old = ["a", "b", "c", "d", "e"];
        let new = ["a", "x", "c", "y", "z", "e"];
        let spans = |aligner: &Aligner| -> Vec<_> {
            aligner.edits(&old, &new).iter().map(|edit| (edit.old_range().len(), edit.new_range().len())).collect()
        };
        let aligner = Aligner { searched: Cell::new(MOST_SEARCHED - 3) };
        assert_eq!(spans(&aligner), [(1, 1), (1, 1), (1, 1), (1, 2), (1, 1)]);
        assert_eq!(spans(&aligner), [(1, 1), (3, 4), (1, 1)]);
    }
}
