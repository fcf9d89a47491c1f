//! The way to a field of a document.

use serde_json::Value as Json;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step<'j> {
    Key(&'j str),
    /// In a diff: in the new list, or in the old one for an item that is removed.
    Index(usize),
}

pub fn follow<'j>(document: &'j Json, path: &[Step<'_>]) -> Option<&'j Json> {
    path.iter().try_fold(document, |value, step| match *step {
        Step::Key(key) => value.get(key),
        Step::Index(index) => value.get(index),
    })
}

pub fn follow_mut<'j>(document: &'j mut Json, path: &[Step<'_>]) -> Option<&'j mut Json> {
    path.iter().try_fold(document, |value, step| match *step {
        Step::Key(key) => value.get_mut(key),
        Step::Index(index) => value.get_mut(index),
    })
}
