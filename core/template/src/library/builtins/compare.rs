//! Go's `eq` and `lt`.

use charthouse_value::{Fault, Heap, IntType, List, Map, Outcome, Record, Value};

use crate::Runtime;
use crate::function::Args;
use crate::library::convert::deep_equal;

/// Whether the first argument equals any other. Those after a match are not checked.
pub fn eq<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    if args.rest(1).is_empty() {
        return Err(Fault::new("there is nothing to compare with"));
    }
    for &other in args.rest(1) {
        if equal(runtime.heap, args.any(0), other)? {
            return Ok(true.into());
        }
    }
    Ok(false.into())
}

/// `eq` for two values.
#[inline]
pub fn equal<'a>(heap: &Heap, left: Value<'a>, right: Value<'a>) -> Outcome<bool> {
    match (left, right) {
        (Value::Str(left), Value::Str(right)) => {
            heap.spend_bytes(left.len().min(right.len()))?;
            Ok(left == right)
        }
        (Value::Bool(left), Value::Bool(right)) => Ok(left == right),
        (Value::Int(left, left_ty), Value::Int(right, right_ty)) => Ok(widen(left, left_ty) == widen(right, right_ty)),
        (Value::Float(left), Value::Float(right)) => Ok(left == right),
        _ => equal_others(heap, left, right),
    }
}

fn equal_others<'a>(heap: &Heap, left: Value<'a>, right: Value<'a>) -> Outcome<bool> {
    let is_nil = |value| {
        matches!(value, Value::Nil | Value::List(List { is_nil: true, .. }) | Value::Map(Map { is_nil: true, .. }))
    };
    if !left.is_nil() && !right.is_nil() && left.kind() != right.kind() {
        return Err(incompatible(left, right));
    }
    match (left, right) {
        _ if is_nil(left) || is_nil(right) => Ok(is_nil(left) == is_nil(right)),
        (Value::Complex(..), _) => deep_equal(heap, left, right),
        (Value::Record(left), Value::Record(right)) if left.is_pointer() => Ok(left.is_same(right)),
        (_, Value::Record(record)) if is_comparable(record)? => deep_equal(heap, left, right),
        _ => Err(Fault::new(format!("{} cannot be compared; deepEqual can", right.type_name()))),
    }
}

fn is_comparable(record: Record<'_>) -> Outcome<bool> {
    (0..record.ty().fields.len()).try_fold(true, |so_far, index| {
        Ok(so_far
            && match record.field(index)? {
                Value::List(_) | Value::Map(_) => false,
                Value::Record(inner) if !inner.is_pointer() => is_comparable(inner)?,
                _ => true,
            })
    })
}

/// `lt`.
#[inline]
pub fn less(heap: &Heap, left: Value<'_>, right: Value<'_>) -> Outcome<bool> {
    match (left, right) {
        (Value::Int(left, left_ty), Value::Int(right, right_ty)) => Ok(widen(left, left_ty) < widen(right, right_ty)),
        (Value::Float(left), Value::Float(right)) => Ok(left < right),
        (Value::Str(left), Value::Str(right)) => {
            heap.spend_bytes(left.len().min(right.len()))?;
            Ok(left < right)
        }
        _ if left.kind() == right.kind() => Err(Fault::new(format!("{} has no order", left.type_name()))),
        _ => Err(incompatible(left, right)),
    }
}

fn widen(number: i64, ty: IntType) -> i128 {
    if ty.is_unsigned() { (number as u64).into() } else { number.into() }
}

#[cold]
fn incompatible(left: Value<'_>, right: Value<'_>) -> Fault {
    Fault::new(format!("incompatible types for comparison: {} and {}", left.type_name(), right.type_name()))
}
