//! Finds each object in another render, although its name may be random.

use charthouse_model::Object;

use crate::diff::is_hook;
use crate::diff::pairs::{Queues, pair};

/// For each of `objects`, its namesake in `others`, or else the next one left of its template and kind.
pub fn counterparts<'o>(objects: &'o [Object], others: &'o [Object]) -> Vec<Option<&'o Object>> {
    let origin = |object: &'o Object| (&object.source, &object.kind, is_hook(object));
    let pairs = pair(others, objects, "");
    let (paired, left) = pairs.split_at(objects.len());
    let mut left = Queues::new(left.iter().filter_map(|pair| pair.old).enumerate(), origin);
    objects.iter().zip(paired).map(|(object, pair)| pair.old.or_else(|| left.take(&origin(object)))).collect()
}
