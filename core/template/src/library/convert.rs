//! Conversions between types, and questions about types.

use charthouse_value::format::{parse_float, parse_int, parse_uint, write_value};
use charthouse_value::{Depth, Heap, IntType, List, ListType, Outcome, Record, Value};

use crate::Runtime;
use crate::function::Param::{Any, Str};
use crate::function::{Args, Function};

pub static FUNCTIONS: &[Function] = &[
    Function::new("toString", &[Any], |runtime, args| to_text(runtime, args.any(0)).map(Value::Str)),
    Function::new("toStrings", &[Any], |runtime, args| to_strings(runtime, args.any(0)).map(Value::List)),
    Function::new("atoi", &[Str], atoi),
    Function::new("int", &[Any], |runtime, args| metered_int(runtime.heap, args.any(0)).map(Value::int)),
    Function::new("int64", &[Any], |runtime, args| metered_int(runtime.heap, args.any(0)).map(Value::int64)),
    Function::new("float64", &[Any], |runtime, args| metered_float(runtime.heap, args.any(0)).map(Value::Float)),
    Function::new("toDecimal", &[Any], to_decimal),
    Function::new("typeOf", &[Any], |_, args| Ok(Value::str(args.any(0).type_name()))),
    Function::new("typeIs", &[Str, Any], |_, args| Ok((args.str(0) == args.any(1).type_name().as_bytes()).into())),
    Function::new("typeIsLike", &[Str, Any], type_is_like),
    Function::new("kindOf", &[Any], |_, args| Ok(Value::str(args.any(0).kind()))),
    Function::new("kindIs", &[Str, Any], |_, args| Ok((args.str(0) == args.any(1).kind().as_bytes()).into())),
    Function::new("deepEqual", &[Any, Any], |runtime, args| {
        deep_equal(runtime.heap, args.any(0), args.any(1)).map(Value::Bool)
    }),
];

/// Sprig's `strval`: what `%v` prints, except that bytes are text.
#[inline]
pub fn to_text<'a>(runtime: &Runtime<'a>, value: Value<'a>) -> Outcome<&'a [u8]> {
    match value {
        Value::Str(text) | Value::Bytes(text) => Ok(text),
        _ => Ok(runtime.build_string(|out| write_value(runtime.heap, out, value))?.as_str().unwrap_or_default()),
    }
}

/// Sprig's `strslice`: nils are dropped, a lone value becomes a list, and a `[]string` is not copied.
pub fn to_strings<'a>(runtime: &Runtime<'a>, value: Value<'a>) -> Outcome<List<'a>> {
    let heap = runtime.heap;
    let list = match value {
        Value::List(list) if list.ty == ListType::Strings => return Ok(list),
        Value::List(list) => list,
        Value::Nil => List::empty(ListType::Any),
        Value::Bytes(bytes) => {
            heap.reserve::<Value<'_>>(bytes.len())?;
            List::from_fn(heap, ListType::Any, bytes.len(), |at| Value::Int(bytes[at].into(), IntType::Uint8))
        }
        _ => List::new(heap, ListType::Any, &[value]),
    };
    heap.spend(list.len())?;
    let present = list.iter().filter(|item| !item.is_nil());
    let texts = List::from_fn(heap, ListType::Strings, present.clone().count(), |_| Value::EMPTY);
    for (text, item) in texts.items.iter().zip(present) {
        text.set(Value::Str(to_text(runtime, item)?));
    }
    Ok(texts)
}

/// `cast.ToInt64`: whatever does not convert is 0, a duration too.
#[inline]
pub fn to_int(value: Value<'_>) -> i64 {
    match value {
        Value::Int(number, ty) if ty != IntType::Duration => number,
        Value::Float(number) if number.abs() < -(i64::MIN as f64) => number as i64,
        // What Go makes of a float out of range on x86-64.
        Value::Float(_) => i64::MIN,
        Value::Bool(flag) => flag.into(),
        Value::Str(text) => parse_int(without_zero_fraction(text), 0).unwrap_or(0),
        _ => 0,
    }
}

/// [`to_int`], counting the work of reading a string.
#[inline]
pub fn metered_int(heap: &Heap, value: Value<'_>) -> Outcome<i64> {
    if let Value::Str(text) = value {
        heap.spend(text.len() / 4)?;
    }
    Ok(to_int(value))
}

/// `cast.ToFloat64`: whatever does not convert is 0, a duration too.
pub fn metered_float(heap: &Heap, value: Value<'_>) -> Outcome<f64> {
    Ok(match value {
        Value::Float(number) => number,
        Value::Int(number, IntType::Uint64) => number as u64 as f64,
        Value::Str(text) => {
            heap.spend(text.len() / 4)?;
            parse_float(text).unwrap_or(0.0)
        }
        _ => to_int(value) as f64,
    })
}

/// Makes `12` of `12.00`.
fn without_zero_fraction(text: &[u8]) -> &[u8] {
    let tail = text.iter().rposition(|&byte| byte != b'0' && byte != b'.').map_or(0, |last| last + 1);
    text[tail..].windows(2).rposition(|pair| pair == b".0").map_or(text, |point| &text[..tail + point])
}

/// Sprig ignores the error, so a number out of range is the nearest `int`.
fn atoi<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let text = args.str(0);
    runtime.heap.spend(text.len() / 4)?;
    let unsigned = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
    let digits = &unsigned[..unsigned.iter().take_while(|byte| byte.is_ascii_digit()).count()];
    // Go stops at the digit that overflows 64 bits, and never sees what follows it.
    let is_number = !digits.is_empty() && (digits.len() == unsigned.len() || parse_uint(digits, 10).is_none());
    let nearest = if text.starts_with(b"-") { i64::MIN } else { i64::MAX };
    Ok(Value::int(if is_number { parse_int(text, 10).unwrap_or(nearest) } else { 0 }))
}

fn to_decimal<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let mut text = Vec::new();
    write_value(runtime.heap, &mut text, args.any(0))?;
    runtime.heap.spend(text.len() / 4)?;
    Ok(Value::int64(parse_int(&text, 8).unwrap_or(0)))
}

fn type_is_like<'a>(_: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let (wanted, name) = (args.str(0), args.any(1).type_name().as_bytes());
    Ok((name == wanted || name.strip_prefix(b"*") == Some(wanted)).into())
}

/// `reflect.DeepEqual`: types must be the same, and nil differs from empty.
#[inline]
pub fn deep_equal<'a>(heap: &Heap, left: Value<'a>, right: Value<'a>) -> Outcome<bool> {
    equal_within(heap.depth(), left, right)
}

fn equal_within<'a>(depth: Depth<'_>, left: Value<'a>, right: Value<'a>) -> Outcome<bool> {
    Ok(match (left, right) {
        (Value::Nil, Value::Nil) => true,
        (Value::Bool(left), Value::Bool(right)) => left == right,
        (Value::Int(left, left_ty), Value::Int(right, right_ty)) => (left, left_ty) == (right, right_ty),
        (Value::Float(left), Value::Float(right)) => left == right,
        (Value::Complex(a, b), Value::Complex(c, d)) => (a, b) == (c, d),
        (Value::Str(left), Value::Str(right)) | (Value::Bytes(left), Value::Bytes(right)) => {
            depth.heap().spend_bytes(left.len().min(right.len()))?;
            left == right
        }
        (Value::List(left), Value::List(right)) => {
            (left.ty, left.is_nil, left.len()) == (right.ty, right.is_nil, right.len())
                && (std::ptr::eq(left.items, right.items)
                    || all_equal(depth.descend(left.len())?, left.iter().zip(right.iter().map(Some)))?)
        }
        (Value::Map(left), Value::Map(right)) => {
            let pairs = left.dict.iter().map(|(key, item)| (item, right.dict.get(key)));
            let steps = left.dict.iter().map(|(key, _)| key.text.len() / 64 + 1);
            (left.ty, left.is_nil, left.dict.len()) == (right.ty, right.is_nil, right.dict.len())
                && (std::ptr::eq(left.dict, right.dict) || all_equal(depth.descend(steps.sum())?, pairs)?)
        }
        (Value::Record(left), Value::Record(right)) => records_equal(depth, left, right)?,
        _ => false,
    })
}

fn all_equal<'a>(depth: Depth<'_>, pairs: impl Iterator<Item = (Value<'a>, Option<Value<'a>>)>) -> Outcome<bool> {
    for (left, right) in pairs {
        if !right.map_or(Ok(false), |right| equal_within(depth, left, right))? {
            return Ok(false);
        }
    }
    Ok(true)
}

#[inline(never)]
fn records_equal<'a>(depth: Depth<'_>, left: Record<'a>, right: Record<'a>) -> Outcome<bool> {
    if !left.is(right.ty()) || left.is_pointer() != right.is_pointer() {
        return Ok(false);
    }
    let count = if left.is_same(right) { 0 } else { left.ty().fields.len() };
    let depth = depth.descend(count)?;
    (0..count).try_fold(true, |so_far, at| Ok(so_far && equal_within(depth, left.field(at)?, right.field(at)?)?))
}
