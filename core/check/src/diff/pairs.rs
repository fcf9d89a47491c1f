//! Finds each object on the other side.

use std::collections::VecDeque;
use std::hash::Hash;

use charthouse_model::{Object, abridged};
use charthouse_value::sort_by_key;
use rustc_hash::FxHashMap;

pub struct Pair<'o> {
    pub old: Option<&'o Object>,
    pub new: Option<&'o Object>,
}

pub fn is_hook(object: &Object) -> bool {
    !object.is_live && object.content["metadata"]["annotations"].get("helm.sh/hook").is_some()
}

/// The API group, which is empty for the core group. It is asked for each field, so only a plausible length is read.
pub fn group(object: &Object) -> &str {
    abridged(&object.api_version).rsplit_once('/').map_or("", |(group, _)| group)
}

/// In the order of `new`, and then what is left of `old`. Objects that share an identity pair up in their order.
pub fn pair<'o>(old: &'o [Object], new: &'o [Object], namespace: &'o str) -> Vec<Pair<'o>> {
    let namespace = if namespace.is_empty() { "default" } else { namespace };
    let identity = |object: &'o Object| {
        let namespace = if object.namespace.is_empty() { namespace } else { &object.namespace };
        let name = if object.name.is_empty() { &object.source } else { &object.name };
        (group(object), &object.kind, namespace, name, is_hook(object))
    };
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
        sort_by_key(&mut rest, |entry| entry.0);
        rest.into_iter()
    }
}
