//! `merge` and `mergeOverwrite`, as the mergo library behaves on the values that charts have.

use charthouse_value::{Depth, Dict, Fault, Heap, Map, MapType, Record, Value};

/// Which side wins where both have a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Winner {
    /// The target, unless its value is empty.
    Target,
    Source,
}

pub enum MergeError {
    /// mergo returns an error, which the plain functions turn into an empty string.
    Refused(Fault),
    /// mergo panics, or a limit is reached.
    Fatal(Fault),
}

/// Merges each source into `target`, in place. Nested maps that the target lacks are shared, not copied.
pub fn merge_all<'a>(
    heap: &'a Heap,
    mut target: Map<'a>,
    sources: impl Iterator<Item = Map<'a>>,
    winner: Winner,
) -> Result<Map<'a>, MergeError> {
    for source in sources.filter(|source| !source.is_nil) {
        if target.is_nil {
            target = Map::new(Dict::with_capacity(heap, source.dict.len()), MapType::Any);
        }
        merge_maps(target, source, winner, heap.depth())?;
    }
    Ok(target)
}

fn merge_maps<'a>(target: Map<'a>, source: Map<'a>, winner: Winner, depth: Depth<'a>) -> Result<(), MergeError> {
    let depth = depth.descend(source.dict.len() * 2).map_err(MergeError::Fatal)?;
    let overwrite = winner == Winner::Source;
    // Go checks the maps' types, not the value's, so even a string of a dict does not fit a `map[string]string`.
    let fits = target.ty == source.ty || matches!(target.ty, MapType::Any | MapType::Values(_));
    for (key, new) in source.dict.iter() {
        depth.heap().spend_bytes(key.text.len()).map_err(MergeError::Fatal)?;
        let old = target.dict.get(key);
        let replaces = match (old.unwrap_or(Value::Nil), new) {
            (_, Value::Nil) => overwrite,
            (Value::Map(old), Value::Map(new)) => {
                if !old.is_nil {
                    merge_maps(old, new, winner, depth)?;
                }
                old.dict.is_empty()
            }
            (_, Value::List(_) | Value::Bytes(_)) if target.ty == MapType::Strings => true,
            (old, new) => {
                check_struct_pairing(old, new, overwrite)?;
                // `false`, 0 and "" count as unset. A complex zero does not.
                overwrite || !(old.is_true() || matches!(old, Value::Complex(..)))
            }
        };
        match old {
            _ if !replaces => {}
            _ if !fits => return Err(MergeError::Fatal(mismatch(Value::Map(target), Value::Map(source)))),
            Some(_) => target.dict.insert(depth.heap(), key, new),
            None => target.dict.push(depth.heap(), key, new),
        }
    }
    Ok(())
}

/// Fails where mergo does when it tries to merge a struct with something else.
fn check_struct_pairing(old: Value<'_>, new: Value<'_>, overwrite: bool) -> Result<(), MergeError> {
    let has_fields = |record: Record<'_>| record.ty().fields.iter().any(|field| field.is_exported());
    let is_fatal = match (old, new) {
        (Value::Map(map), Value::Record(record)) => map.is_nil && !record.is_pointer(),
        (Value::Record(record), Value::Map(_)) if !record.is_pointer() => has_fields(record),
        (Value::Record(_), Value::Map(map)) if !map.is_nil && !overwrite => {
            return Err(MergeError::Refused(mismatch(old, new)));
        }
        (Value::Record(ours), Value::Record(theirs)) => match (ours.is_pointer(), theirs.is_pointer()) {
            (true, true) => !ours.is(theirs.ty()) && (overwrite || has_fields(ours)),
            (true, false) if !ours.is(theirs.ty()) && !overwrite => {
                return Err(MergeError::Refused(mismatch(old, new)));
            }
            (true, false) => false,
            (false, is_pointer) => {
                has_fields(ours) && (is_pointer || theirs.ty().fields.len() < ours.ty().fields.len())
            }
        },
        _ => false,
    };
    if is_fatal { Err(MergeError::Fatal(mismatch(old, new))) } else { Ok(()) }
}

#[cold]
fn mismatch(target: Value<'_>, source: Value<'_>) -> Fault {
    Fault::new(format!("cannot merge a {} into a {}", source.type_name(), target.type_name()))
}
