//! Takes out of a draft all that it can do without.

use serde_json::{Value as Json, json};

use super::draft::{Draft, Edit, Key, Origin, Path, is_container};
use super::words::WORD;

/// `holds` says whether a smaller draft will do, or nothing once the budget is spent.
pub fn shrink(draft: Draft, defaults: &Json, holds: &mut impl FnMut(&Draft) -> Option<bool>) -> Draft {
    let draft = simplify(drop_edits(draft, holds), holds);
    prune(draft.with_lists(defaults), holds)
}

/// Leaves a draft of which no edit can go.
fn drop_edits(mut draft: Draft, holds: &mut impl FnMut(&Draft) -> Option<bool>) -> Draft {
    let mut size = draft.edits.len().div_ceil(2).max(1);
    loop {
        let mut start = 0;
        let mut has_shrunk = false;
        while start < draft.edits.len() {
            let mut smaller = draft.clone();
            smaller.edits.drain(start..draft.edits.len().min(start + size));
            match holds(&smaller) {
                Some(true) => (draft, has_shrunk) = (smaller, true),
                Some(false) => start += size,
                None => return draft,
            }
        }
        if size == 1 && !(has_shrunk && draft.edits.len() > 1) {
            return draft;
        }
        size = size.div_ceil(2);
    }
}

/// Puts the plainest map or list in the place of a longer one that was invented.
fn simplify(mut draft: Draft, holds: &mut impl FnMut(&Draft) -> Option<bool>) -> Draft {
    for number in 0..draft.edits.len() {
        let Edit::Value(path, value, Origin::Invented) = &draft.edits[number] else { continue };
        let plain = if value.is_array() { json!([WORD]) } else { json!({ WORD: WORD }) };
        if is_container(value) && plain.to_string().len() < value.to_string().len() {
            let mut simpler = draft.clone();
            simpler.edits[number] = Edit::Value(path.clone(), plain, Origin::Invented);
            if holds(&simpler) == Some(true) {
                draft = simpler;
            }
        }
    }
    draft
}

/// Then takes keys and items out of the maps and lists that are left, as long as none becomes empty.
fn prune(mut draft: Draft, holds: &mut impl FnMut(&Draft) -> Option<bool>) -> Draft {
    for number in 0..draft.edits.len() {
        let mut pending = vec![Path::new()];
        while let Some(path) = pending.pop() {
            // The last first, so that the indices of the others stay.
            for key in keys_at(&draft.edits[number], &path).into_iter().rev() {
                let mut smaller = draft.clone();
                if remove(&mut smaller.edits[number], &path, &key) {
                    match holds(&smaller) {
                        Some(true) => draft = smaller,
                        Some(false) => {}
                        None => return draft,
                    }
                }
            }
            pending.extend(keys_at(&draft.edits[number], &path).into_iter().map(|key| [&path[..], &[key]].concat()));
        }
    }
    draft
}

fn keys_at(edit: &Edit, path: &[Key]) -> Vec<Key> {
    let Edit::Value(_, value, Origin::Invented | Origin::Author) = edit else { return Vec::new() };
    match super::draft::at(value, path).filter(|value| is_container(value)) {
        Some(Json::Object(entries)) => entries.keys().cloned().map(Key::Name).collect(),
        Some(Json::Array(items)) => (0..items.len()).map(Key::Index).collect(),
        _ => Vec::new(),
    }
}

fn remove(edit: &mut Edit, path: &[Key], key: &Key) -> bool {
    let Edit::Value(_, value, _) = edit else { return false };
    let holder = path.iter().try_fold(value, |value, key| match key {
        Key::Name(name) => value.get_mut(name),
        Key::Index(index) => value.get_mut(index),
    });
    match (holder, key) {
        (Some(Json::Object(entries)), Key::Name(name)) if entries.len() > 1 => entries.remove(name).is_some(),
        (Some(Json::Array(items)), &Key::Index(index)) if items.len() > 1 && index < items.len() => {
            items.remove(index);
            true
        }
        _ => false,
    }
}
