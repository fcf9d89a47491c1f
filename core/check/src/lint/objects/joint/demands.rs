//! The demands from which the rules are made: a field is required, forbidden, one of several, or unique in its list.

use std::hash::Hash;

use charthouse_value::Value;
use rustc_hash::FxHashSet;

use crate::lint::objects::flaw::{Walk, as_integer};
use crate::lint::objects::lookup::{get, text};
use crate::lint::objects::rules::is_absent;

pub fn integer(value: Value<'_>, path: &str) -> Option<i64> {
    as_integer(get(value, path))
}

/// An empty map is set, but an empty text or list is not.
pub fn is_set(value: Value<'_>, path: &str) -> bool {
    !is_absent(get(value, path))
}

/// `condition` is empty, or such as ` when the type is ExternalName`.
pub fn require<'r>(value: Value<'r>, path: &'r str, condition: &str, walk: &mut Walk<'r>) {
    if !is_set(value, path) {
        walk.refuse_at(path, "missing_field", &format!("is required{condition}"));
    }
}

/// `condition` is such as `when the type is Recreate`.
pub fn forbid<'r>(value: Value<'r>, path: &'r str, condition: &str, walk: &mut Walk<'r>) {
    if is_set(value, path) {
        walk.refuse_at(path, "invalid_field", &format!("cannot be set {condition}"));
    }
}

pub fn at_most_one<'r>(value: Value<'r>, keys: &[&'r str], walk: &mut Walk<'r>) {
    let mut set = keys.iter().filter(|key| is_set(value, key));
    if let (Some(first), Some(second)) = (set.next(), set.next()) {
        walk.refuse_at(second, "invalid_field", &format!("cannot be set beside `{first}`"));
    }
}

pub fn require_any(value: Value<'_>, keys: &[&str], walk: &mut Walk<'_>) {
    if let [others @ .., last] = keys
        && !keys.iter().any(|key| is_set(value, key))
    {
        walk.refuse("missing_field", &format!("needs one of {} and {last}", others.join(", ")));
    }
}

/// Exactly one.
pub fn require_one<'r>(value: Value<'r>, keys: &[&'r str], walk: &mut Walk<'r>) {
    require_any(value, keys, walk);
    at_most_one(value, keys, walk);
}

/// Refuses the field `key` of a list's item if an earlier item had the same identity.
pub fn claim<'r, T: Eq + Hash>(taken: &mut FxHashSet<T>, identity: T, key: &'r str, walk: &mut Walk<'r>) {
    if !taken.insert(identity) {
        walk.refuse_at(key, "invalid_field", "repeats that of an earlier item");
    }
}

/// As [`claim`], where the field's text is the identity.
pub fn claim_text<'r>(taken: &mut FxHashSet<&'r str>, item: Value<'r>, key: &'r str, walk: &mut Walk<'r>) {
    if !text(item, key).is_empty() {
        claim(taken, text(item, key), key, walk);
    }
}

pub fn protocol<'r>(port: Value<'r>) -> &'r str {
    Some(text(port, "protocol")).filter(|name| !name.is_empty()).unwrap_or("TCP")
}
