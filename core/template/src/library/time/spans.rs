//! Helm's own duration functions. They take a duration, its text, or a number of seconds.

use charthouse_value::format::parse_float;
use charthouse_value::{Fault, IntType, Outcome, Value};

use super::duration::{self, HOUR, MINUTE, in_units};
use super::instant::SECOND;
use crate::Runtime;
use crate::function::Param::Any;
use crate::function::{Args, Function};

pub static FUNCTIONS: &[Function] = &[
    Function::new("mustToDuration", &[Any], must_to_duration),
    Function::new("durationNanoseconds", &[Any], |runtime, args| whole(runtime, args, 1)),
    Function::new("durationMicroseconds", &[Any], |runtime, args| whole(runtime, args, 1000)),
    Function::new("durationMilliseconds", &[Any], |runtime, args| whole(runtime, args, 1_000_000)),
    Function::new("durationSeconds", &[Any], |runtime, args| fractional(runtime, args, SECOND).map(Value::Float)),
    Function::new("durationMinutes", &[Any], |runtime, args| fractional(runtime, args, MINUTE).map(Value::Float)),
    Function::new("durationHours", &[Any], |runtime, args| fractional(runtime, args, HOUR).map(Value::Float)),
    Function::new("durationDays", &[Any], |runtime, args| days(runtime, args).map(Value::Float)),
    Function::new("durationWeeks", &[Any], |runtime, args| Ok(Value::Float(days(runtime, args)? / 7.0))),
    Function::new("durationRoundTo", &[Any, Any], |runtime, args| to_multiple(runtime, args, duration::round)),
    Function::new("durationTruncateTo", &[Any, Any], |runtime, args| to_multiple(runtime, args, duration::truncate)),
];

/// None if the value is no duration, or too long a one.
fn nanoseconds(runtime: &Runtime<'_>, value: Value<'_>) -> Outcome<Option<i64>> {
    Ok(match value {
        Value::Int(nanos, IntType::Duration) => Some(nanos),
        Value::Int(..0, ty) if ty.is_unsigned() => None,
        Value::Int(seconds, _) => seconds.checked_mul(SECOND),
        Value::Float(seconds) => from_seconds(seconds),
        Value::Str(text) => {
            runtime.heap.spend(text.len())?;
            let text = str::from_utf8(text).unwrap_or_default().trim().as_bytes();
            duration::parse(text).or_else(|| from_seconds(parse_float(text)?))
        }
        _ => None,
    })
}

fn from_seconds(seconds: f64) -> Option<i64> {
    const BOUND: f64 = i64::MAX as f64;
    let nanos = seconds * SECOND as f64;
    // The bound itself passes Helm's check, and wraps around.
    (seconds.abs() <= BOUND / SECOND as f64 && nanos.abs() <= BOUND).then_some(if nanos == BOUND {
        i64::MIN
    } else {
        nanos as i64
    })
}

/// Only `mustToDuration` fails. For the others, what is no duration is zero.
fn argument(runtime: &Runtime<'_>, args: Args<'_, '_>, index: usize) -> Outcome<i64> {
    Ok(nanoseconds(runtime, args.any(index))?.unwrap_or(0))
}

fn must_to_duration<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let refusal = || Fault::new("invalid duration: give up to 292 years, as seconds or as text such as 1h30m");
    Ok(Value::Int(nanoseconds(runtime, args.any(0))?.ok_or_else(refusal)?, IntType::Duration))
}

fn whole<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>, unit: i64) -> Outcome<Value<'a>> {
    Ok(Value::int64(argument(runtime, args, 0)? / unit))
}

fn fractional(runtime: &Runtime<'_>, args: Args<'_, '_>, unit: i64) -> Outcome<f64> {
    Ok(in_units(argument(runtime, args, 0)?, unit))
}

fn days(runtime: &Runtime<'_>, args: Args<'_, '_>) -> Outcome<f64> {
    Ok(fractional(runtime, args, HOUR)? / 24.0)
}

fn to_multiple<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>, adjust: fn(i64, i64) -> i64) -> Outcome<Value<'a>> {
    Ok(Value::Int(adjust(argument(runtime, args, 0)?, argument(runtime, args, 1)?), IntType::Duration))
}
