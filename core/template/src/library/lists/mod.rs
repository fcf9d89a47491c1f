//! Sprig's list functions. They take any slice, and all but `slice` and `chunk` return a `[]interface {}`.

mod append;

use std::cell::Cell;
use std::ops::Range;

use charthouse_value::{Fault, Heap, IntType, List, ListType, Outcome, Value};
use rustc_hash::FxHashSet;

pub use self::append::AppendBuffers;
use self::append::End;
use super::convert::{deep_equal, to_int};
use crate::Runtime;
use crate::function::Param::Any;
use crate::function::{Args, Function, Param};

// A plain form panics where its `must` form returns an error, and a template fails on both.
pub static FUNCTIONS: &[Function] = &[
    Function::variadic("list", &[], Any, list),
    Function::variadic("tuple", &[], Any, list),
    Function::new("append", &[Any, Any], append),
    Function::new("mustAppend", &[Any, Any], append),
    Function::new("push", &[Any, Any], append),
    Function::new("mustPush", &[Any, Any], append),
    Function::new("prepend", &[Any, Any], prepend),
    Function::new("mustPrepend", &[Any, Any], prepend),
    Function::variadic("concat", &[], Any, concat),
    Function::new("first", &[Any], first),
    Function::new("mustFirst", &[Any], first),
    Function::new("last", &[Any], last),
    Function::new("mustLast", &[Any], last),
    Function::new("rest", &[Any], rest),
    Function::new("mustRest", &[Any], rest),
    Function::new("initial", &[Any], initial),
    Function::new("mustInitial", &[Any], initial),
    Function::new("reverse", &[Any], reverse),
    Function::new("mustReverse", &[Any], reverse),
    Function::new("compact", &[Any], compact),
    Function::new("mustCompact", &[Any], compact),
    Function::new("uniq", &[Any], unique),
    Function::new("mustUniq", &[Any], unique),
    Function::variadic("without", &[Any], Any, without),
    Function::variadic("mustWithout", &[Any], Any, without),
    Function::new("has", &[Any, Any], has),
    Function::new("mustHas", &[Any, Any], has),
    Function::variadic("slice", &[Any], Any, slice),
    Function::variadic("mustSlice", &[Any], Any, slice),
    Function::new("chunk", &[Param::INT, Any], chunk),
    Function::new("mustChunk", &[Param::INT, Any], chunk),
];

#[cold]
fn not_a_list(value: Value<'_>) -> Fault {
    let found = if value.is_nil() { "nil" } else { value.type_name() };
    Fault::new(format!("expected a list, found {found}"))
}

fn as_list<'a>(heap: &'a Heap, value: Value<'a>) -> Outcome<List<'a>> {
    match value {
        Value::List(list) => Ok(list),
        Value::Bytes(bytes) => build(heap, bytes.len(), |at| Value::Int(bytes[at].into(), IntType::Uint8)),
        other => Err(not_a_list(other)),
    }
}

fn build<'a>(heap: &'a Heap, length: usize, item: impl FnMut(usize) -> Value<'a>) -> Outcome<List<'a>> {
    heap.reserve::<Value<'_>>(length)?;
    heap.spend(length)?;
    Ok(List::from_fn(heap, ListType::Any, length, item))
}

/// Some of a list's items as a `[]interface {}`.
fn part<'a>(heap: &'a Heap, list: List<'a>, range: Range<usize>) -> Outcome<List<'a>> {
    let items = &list.items[range];
    // Only a `[]string` can change, by `sortAlpha`, so the others are shared.
    if list.ty == ListType::Strings {
        return build(heap, items.len(), |at| items[at].get());
    }
    Ok(List { items, ..List::empty(ListType::Any) })
}

fn filter<'a>(heap: &'a Heap, list: Value<'a>, mut keep: impl FnMut(Value<'a>) -> Outcome<bool>) -> Outcome<Value<'a>> {
    let list = as_list(heap, list)?;
    heap.reserve::<Value<'_>>(list.len())?;
    heap.spend(list.len())?;
    let mut kept = Vec::with_capacity(list.len());
    for item in list.iter() {
        if keep(item)? {
            kept.push(item);
        }
    }
    Ok(List::new(heap, ListType::Any, &kept).into())
}

fn contains<'a>(heap: &'a Heap, items: impl IntoIterator<Item = Value<'a>>, wanted: Value<'a>) -> Outcome<bool> {
    for item in items {
        heap.spend(1)?;
        if deep_equal(heap, wanted, item)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn list<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    Ok(List::new(runtime.heap, ListType::Any, args.rest(0)).into())
}

fn add_item<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>, end: End) -> Outcome<Value<'a>> {
    let (heap, item) = (runtime.heap, List::new(runtime.heap, ListType::Any, args.rest(1)));
    runtime.appended.extend(heap, as_list(heap, args.any(0))?, end, item).map(Value::List)
}

fn append<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    add_item(runtime, args, End::Back)
}

fn prepend<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    add_item(runtime, args, End::Front)
}

fn concat<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let heap = runtime.heap;
    // With no items at all, Helm returns a nil list.
    let mut joined = List::nil(ListType::Any);
    for &value in args.rest(0) {
        joined = match as_list(heap, value)? {
            list if list.is_empty() => joined,
            list if joined.is_empty() => part(heap, list, 0..list.len())?,
            list if list.len() > joined.len() => runtime.appended.extend(heap, list, End::Front, joined)?,
            list => runtime.appended.extend(heap, joined, End::Back, list)?,
        };
    }
    Ok(joined.into())
}

fn first<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    Ok(as_list(runtime.heap, args.any(0))?.items.first().map_or(Value::Nil, Cell::get))
}

fn last<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    Ok(as_list(runtime.heap, args.any(0))?.items.last().map_or(Value::Nil, Cell::get))
}

/// All items but one, from `start` on. An empty list gives a nil one.
fn all_but_one<'a>(heap: &'a Heap, list: Value<'a>, start: usize) -> Outcome<Value<'a>> {
    let list = as_list(heap, list)?;
    let Some(length) = list.len().checked_sub(1) else { return Ok(List::nil(ListType::Any).into()) };
    part(heap, list, start..start + length).map(Value::List)
}

fn rest<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    all_but_one(runtime.heap, args.any(0), 1)
}

fn initial<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    all_but_one(runtime.heap, args.any(0), 0)
}

fn reverse<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let items = as_list(runtime.heap, args.any(0))?.items;
    build(runtime.heap, items.len(), |at| items[items.len() - 1 - at].get()).map(Value::List)
}

fn compact<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    filter(runtime.heap, args.any(0), |item| Ok(item.is_true()))
}

fn unique<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let heap = runtime.heap;
    let (mut strings, mut others) = (FxHashSet::default(), Vec::new());
    filter(heap, args.any(0), |item| {
        if let Value::Str(text) = item {
            heap.spend(text.len() / 16 + 4)?;
            return Ok(strings.insert(text));
        }
        let is_new = !contains(heap, others.iter().copied(), item)?;
        others.extend(is_new.then_some(item));
        Ok(is_new)
    })
}

fn without<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    filter(runtime.heap, args.any(0), |item| Ok(!contains(runtime.heap, args.rest(1).iter().copied(), item)?))
}

fn has<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    if args.any(1).is_nil() {
        return Ok(false.into());
    }
    contains(runtime.heap, as_list(runtime.heap, args.any(1))?.iter(), args.any(0)).map(Value::Bool)
}

fn slice<'a>(_: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let bound = |index: usize, absent: usize| {
        args.rest(1).get(index).map_or(absent, |&bound| usize::try_from(to_int(bound)).unwrap_or(usize::MAX))
    };
    let range = |length| bound(0, 0)..bound(1, length);
    let (length, part) = match args.any(0) {
        Value::List(list) => (list.len(), list.slice(range(list.len())).map(Value::List)),
        Value::Bytes(bytes) => (bytes.len(), bytes.get(range(bytes.len())).map(Value::Bytes)),
        other => return Err(not_a_list(other)),
    };
    // Helm returns nil for an empty list, whatever the range.
    if length == 0 {
        return Ok(Value::Nil);
    }
    part.ok_or_else(|| Fault::new(format!("the range does not fit a list of {length} items")))
}

fn chunk<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let (heap, size) = (runtime.heap, args.int(0));
    let list = as_list(heap, args.any(1))?;
    let width = usize::try_from(size.unsigned_abs()).unwrap_or(usize::MAX);
    // Helm's arithmetic lets a negative size through for some short lists.
    let count = match list.len() {
        length if size > 0 => length.div_ceil(width),
        1 if size < -1 => 1,
        length @ 2.. if length - 1 <= width => 0,
        _ => return Err(Fault::new("the size of a chunk must be positive")),
    };
    let items = part(heap, list, 0..list.len())?;
    let mut chunks = items.items.chunks(width);
    let chunks = build(heap, count, |_| List { items: chunks.next().unwrap_or_default(), ..items }.into())?;
    Ok(List { ty: ListType::Lists, ..chunks }.into())
}
