//! Finds each object on the other side.

use std::collections::VecDeque;
use std::hash::Hash;

use charthouse_model::{DiffOptions, Object, abridged};
use rustc_hash::FxHashMap;

pub struct Pair<'o> {
    pub old: Option<&'o Object>,
    pub new: Option<&'o Object>,
}

pub fn is_hook(object: &Object) -> bool {
    !object.is_live && object.content["metadata"]["annotations"].get("helm.sh/hook").is_some()
}

/// Whether the options take this hook out of the comparison.
pub fn is_excluded_hook(object: &Object, options: &DiffOptions) -> bool {
    let events = object.content["metadata"]["annotations"]["helm.sh/hook"].as_str().unwrap_or_default();
    let is_test = |event: &str| ["test", "test-success"].iter().any(|name| event.trim().eq_ignore_ascii_case(name));
    // A hook that also runs at an upgrade is more than a test.
    is_hook(object) && (options.exclude_hooks || (options.exclude_tests && events.split(',').all(is_test)))
}

/// The API group, which is empty for the core group. It is asked for each field, so only a plausible length is read.
pub fn group(object: &Object) -> &str {
    abridged(&object.api_version).rsplit_once('/').map_or("", |(group, _)| group)
}

/// In the order of `new`, and then what is left of `old`. Objects that share an identity pair up in their order.
pub fn pair<'o>(old: &'o [Object], new: &'o [Object], namespace: &'o str) -> Vec<Pair<'o>> {
    pair_by(old, new, |object| (group(object), &object.kind, address(object, namespace), is_hook(object)))
}

/// The namespace and the name, or what stands in for them.
pub fn address<'o>(object: &'o Object, namespace: &'o str) -> [&'o str; 2] {
    let namespace = [&object.namespace, namespace].into_iter().find(|name| !name.is_empty()).unwrap_or("default");
    [namespace, if object.name.is_empty() { &object.source } else { &object.name }]
}

/// As [`pair`], for objects whose names hold that of their release.
pub fn pair_by_source<'o>(old: &'o [Object], new: &'o [Object]) -> Vec<Pair<'o>> {
    pair_by(old, new, |object| (group(object), &object.kind, &object.source, is_hook(object)))
}

fn pair_by<'o, K: Hash + Eq>(
    old: &'o [Object],
    new: &'o [Object],
    identity: impl Fn(&'o Object) -> K + Copy,
) -> Vec<Pair<'o>> {
    let mut unpaired = Queues::new(old.iter().enumerate(), identity);
    let mut pairs: Vec<_> = new.iter().map(|new| Pair { old: unpaired.take(&identity(new)), new: Some(new) }).collect();
    pairs.extend(unpaired.rest().map(|(_, old)| Pair { old: Some(old), new: None }));
    pairs
}

/// Objects with their positions, by some key.
pub struct Queues<'o, K>(FxHashMap<K, VecDeque<(usize, &'o Object)>>);

impl<'o, K: Hash + Eq> Queues<'o, K> {
    pub fn new(objects: impl Iterator<Item = (usize, &'o Object)>, key: impl Fn(&'o Object) -> K) -> Self {
        let mut queues = FxHashMap::<K, VecDeque<_>>::default();
        objects.for_each(|entry| queues.entry(key(entry.1)).or_default().push_back(entry));
        Self(queues)
    }

    pub fn take(&mut self, key: &K) -> Option<&'o Object> {
        Some(self.0.get_mut(key)?.pop_front()?.1)
    }

    fn rest(self) -> impl Iterator<Item = (usize, &'o Object)> {
        let mut rest: Vec<_> = self.0.into_values().flatten().collect();
        rest.sort_by_cached_key(|entry| entry.0);
        rest.into_iter()
    }
}
