//! Sprig's dict functions. Where Go's order of keys is random, ours is the order of insertion.

mod copy;
mod merge;

use charthouse_value::{Dict, Fault, Heap, Key, List, ListType, Outcome, Value};

use self::merge::{MergeError, Winner, merge_all};
use super::convert::to_text;
use crate::Runtime;
use crate::function::Param::{Any, Map, Str};
use crate::function::{Args, Function};

pub static FUNCTIONS: &[Function] = &[
    Function::variadic("dict", &[], Any, dict),
    Function::new("get", &[Map, Str], |runtime, args| {
        Ok(args.map(0).dict.get(key(runtime.heap, args.str(1))?).unwrap_or(Value::EMPTY))
    }),
    Function::new("hasKey", &[Map, Str], |runtime, args| {
        Ok(args.map(0).dict.contains(key(runtime.heap, args.str(1))?).into())
    }),
    Function::new("set", &[Map, Str, Any], set),
    Function::new("unset", &[Map, Str], unset),
    Function::variadic("dig", &[], Any, dig),
    Function::variadic("pluck", &[Str], Map, pluck),
    Function::variadic("keys", &[], Map, keys),
    Function::new("values", &[Map], values),
    Function::variadic("pick", &[Map], Str, pick),
    Function::variadic("omit", &[Map], Str, omit),
    Function::variadic("merge", &[Map], Map, |runtime, args| leniently(merge(runtime, args, Winner::Target))),
    Function::variadic("mustMerge", &[Map], Map, |runtime, args| strictly(merge(runtime, args, Winner::Target))),
    Function::variadic("mergeOverwrite", &[Map], Map, |runtime, args| leniently(merge(runtime, args, Winner::Source))),
    Function::variadic("mustMergeOverwrite", &[Map], Map, |runtime, args| {
        strictly(merge(runtime, args, Winner::Source))
    }),
    Function::new("deepCopy", &[Any], deep_copy),
    Function::new("mustDeepCopy", &[Any], deep_copy),
];

/// Hashes a key, and meters that.
#[inline]
fn key<'a>(heap: &Heap, text: &'a [u8]) -> Outcome<Key<'a>> {
    heap.spend_bytes(text.len())?;
    Ok(text.into())
}

fn dicts_from<'a>(args: Args<'_, 'a>, start: usize) -> impl Iterator<Item = &'a Dict<'a>> + Clone {
    (start..args.0.len()).map(move |index| args.map(index).dict)
}

fn dict<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let (heap, pairs) = (runtime.heap, args.rest(0).chunks(2));
    let dict = Dict::with_capacity(heap, pairs.len());
    for pair in pairs {
        // A last key without a value gets an empty string.
        dict.insert(heap, key(heap, to_text(runtime, pair[0])?)?, pair.get(1).copied().unwrap_or(Value::EMPTY));
    }
    Ok(dict.into())
}

fn set<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    if args.map(0).is_nil {
        return Err(Fault::new("cannot set a key of a nil dict"));
    }
    args.map(0).dict.insert(runtime.heap, key(runtime.heap, args.str(1))?, args.any(2));
    Ok(args.any(0))
}

fn unset<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let (dict, key) = (args.map(0).dict, key(runtime.heap, args.str(1))?);
    if dict.contains(key) {
        runtime.heap.spend(dict.len())?;
        dict.remove(key);
    }
    Ok(args.any(0))
}

fn dig<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let (path, fallback, mut current) = match args.rest(0) {
        [path @ .., fallback, root] if !path.is_empty() => (path, *fallback, *root),
        _ => return Err(Fault::new("expected at least one key, a default and a dict")),
    };
    if let Some(other) = path.iter().find(|step| step.as_str().is_none()) {
        return Err(Fault::new(format!("expected a string as a key, found {}", other.type_name())));
    }
    for (index, step) in path.iter().filter_map(|step| step.as_str()).enumerate() {
        // Helm insists on the exact type here, so `.Values` itself is refused.
        let Some(dict) = current.as_table() else {
            let (number, found) = (index + 1, current.type_name());
            return Err(Fault::new(format!(
                "key {number} needs a map[string]interface {{}} to look in, found {found}"
            )));
        };
        let Some(next) = dict.get(key(runtime.heap, step)?) else { return Ok(fallback) };
        current = next;
    }
    Ok(current)
}

fn pluck<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let mut found = Vec::new();
    for dict in dicts_from(args, 1) {
        found.extend(dict.get(key(runtime.heap, args.str(0))?));
    }
    Ok(List::new(runtime.heap, ListType::Any, &found).into())
}

fn collect<'a>(
    heap: &'a Heap,
    ty: ListType,
    count: usize,
    mut items: impl Iterator<Item = Value<'a>>,
) -> Outcome<Value<'a>> {
    heap.reserve::<Value<'_>>(count)?;
    heap.spend(count)?;
    Ok(List::from_fn(heap, ty, count, |_| items.next().unwrap_or(Value::Nil)).into())
}

fn keys<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let count = dicts_from(args, 0).map(Dict::len).fold(0, usize::saturating_add);
    let keys = dicts_from(args, 0).flat_map(Dict::iter).map(|(key, _)| Value::Str(key.text));
    collect(runtime.heap, ListType::Strings, count, keys)
}

fn values<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let dict = args.map(0).dict;
    collect(runtime.heap, ListType::Any, dict.len(), dict.iter().map(|(_, value)| value))
}

fn pick<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let (heap, source) = (runtime.heap, args.map(0).dict);
    let picked = Dict::with_capacity(heap, args.rest(1).len().min(source.len()));
    for name in args.rest(1).iter().filter_map(|name| name.as_str()) {
        let key = key(heap, name)?;
        if let Some(value) = source.get(key) {
            picked.insert(heap, key, value);
        }
    }
    Ok(picked.into())
}

fn omit<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let (heap, source) = (runtime.heap, args.map(0).dict);
    let names = args.rest(1).iter().filter_map(|name| name.as_str());
    let omitted = names.map(|name| key(heap, name)).collect::<Outcome<Vec<_>>>()?;
    heap.spend(source.len().saturating_mul(omitted.len() / 8 + 1))?;
    let kept = source.shallow_copy(heap);
    kept.retain(|key, _| !omitted.iter().any(|other| other.hash == key.hash && other.text == key.text));
    Ok(kept.into())
}

fn merge<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>, winner: Winner) -> Result<Value<'a>, MergeError> {
    merge_all(runtime.heap, args.map(0), (1..args.0.len()).map(|index| args.map(index)), winner).map(Value::Map)
}

fn leniently(merged: Result<Value<'_>, MergeError>) -> Outcome<Value<'_>> {
    if let Err(MergeError::Refused(_)) = merged { Ok(Value::EMPTY) } else { strictly(merged) }
}

fn strictly(merged: Result<Value<'_>, MergeError>) -> Outcome<Value<'_>> {
    merged.map_err(|(MergeError::Refused(fault) | MergeError::Fatal(fault))| fault)
}

fn deep_copy<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    if args.any(0).is_nil() {
        return Err(Fault::new("cannot copy nil"));
    }
    copy::copy(args.any(0), runtime.heap.depth())
}
