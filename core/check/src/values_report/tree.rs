//! Paths in trees of values.

use serde_json::Value as Json;

use crate::diff::fields;
use crate::path::Step;

pub fn at<'j>(tree: &'j Json, path: &[String]) -> Option<&'j Json> {
    path.iter().try_fold(tree, |value, key| value.get(key))
}

/// How many keys of the path the tree has, and what they lead to.
pub fn follow<'j>(tree: &'j Json, path: &[String]) -> (usize, &'j Json) {
    let mut value = tree;
    for (length, key) in path.iter().enumerate() {
        let Some(below) = value.get(key) else { return (length, value) };
        value = below;
    }
    (path.len(), value)
}

/// The map at a path, which is made if it is not there.
pub fn make<'j>(tree: &'j mut Json, path: &[impl AsRef<str>]) -> &'j mut Json {
    path.iter().fold(tree, |value, key| {
        if !value.is_object() {
            *value = Json::Null;
        }
        &mut value[key.as_ref()]
    })
}

/// Adds to `tree` what only `beneath` has.
pub fn fill(tree: &mut Json, beneath: Json) {
    match (tree, beneath) {
        (Json::Object(map), Json::Object(beneath)) => {
            beneath.into_iter().for_each(|(key, value)| fill(map.entry(key).or_insert(Json::Null), value));
        }
        (tree @ Json::Null, beneath) => *tree = beneath,
        _ => {}
    }
}

pub fn is_leaf(value: &Json) -> bool {
    value.as_object().is_none_or(serde_json::Map::is_empty)
}

/// Visits each key, outer ones first, until `visit` gives None. The depth of values is limited as they are read.
pub fn walk(tree: &Json, path: &mut Vec<String>, visit: &mut dyn FnMut(&[String], &Json) -> Option<()>) -> Option<()> {
    for (key, value) in tree.as_object().into_iter().flatten() {
        path.push(key.clone());
        visit(path, value)?;
        walk(value, path, visit)?;
        path.pop();
    }
    Some(())
}

/// The length of the key that declares a path: the path itself, or a default such as `{}` that leaves the keys below
/// it to the user.
pub fn declared_length(defaults: &Json, path: &[String]) -> Option<usize> {
    let (length, default) = follow(defaults, path);
    (length == path.len() || (length > 0 && is_leaf(default))).then_some(length)
}

/// A global is the same value whichever chart reads it.
pub fn shared(path: &[String]) -> &[String] {
    &path[path.iter().position(|key| key == "global").unwrap_or(0)..]
}

/// The steps that it takes to copy a path.
pub fn weight(path: &[String]) -> usize {
    path.iter().map(|key| 8 + key.len() / 2).sum()
}

pub fn spell(path: &[String]) -> String {
    fields::spell(&path.iter().map(|key| Step::Key(key)).collect::<Vec<_>>())
}
