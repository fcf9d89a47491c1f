//! Arithmetic and ranges of numbers. Integers wrap around, as Go's do.

mod decimal;

use charthouse_value::format::write_int;
use charthouse_value::{Fault, List, ListType, Outcome, Value};

use self::decimal::Decimal;
use super::convert::{metered_float, metered_int};
use crate::Runtime;
use crate::function::Param::{Any, Float};
use crate::function::{Args, Function, Param};

const INT: Param = Param::INT;

pub static FUNCTIONS: &[Function] = &[
    Function::variadic("add", &[], Any, |runtime, args| fold_ints(runtime, args.0, i64::wrapping_add)),
    Function::new("add1", &[Any], |runtime, args| fold_ints(runtime, &[args.any(0), Value::int(1)], i64::wrapping_add)),
    Function::new("sub", &[Any, Any], |runtime, args| fold_ints(runtime, args.0, i64::wrapping_sub)),
    Function::variadic("mul", &[Any], Any, |runtime, args| fold_ints(runtime, args.0, i64::wrapping_mul)),
    Function::new("div", &[Any, Any], |runtime, args| divide(runtime, args, i64::wrapping_div)),
    Function::new("mod", &[Any, Any], |runtime, args| divide(runtime, args, i64::wrapping_rem)),
    Function::variadic("max", &[Any], Any, |runtime, args| fold_ints(runtime, args.0, i64::max)),
    Function::variadic("biggest", &[Any], Any, |runtime, args| fold_ints(runtime, args.0, i64::max)),
    Function::variadic("min", &[Any], Any, |runtime, args| fold_ints(runtime, args.0, i64::min)),
    Function::variadic("maxf", &[Any], Any, |runtime, args| fold_floats(runtime, args, larger)),
    Function::variadic("minf", &[Any], Any, |runtime, args| fold_floats(runtime, args, smaller)),
    Function::variadic("addf", &[], Any, |runtime, args| fold_decimals(runtime, args.0, Decimal::add)),
    Function::new("add1f", &[Any], |runtime, args| fold_decimals(runtime, &[args.any(0), Value::int(1)], Decimal::add)),
    Function::variadic("subf", &[Any], Any, |runtime, args| fold_decimals(runtime, args.0, |sum, x| sum.add(-x))),
    Function::variadic("mulf", &[Any], Any, |runtime, args| fold_decimals(runtime, args.0, Decimal::multiply)),
    Function::variadic("divf", &[Any], Any, |runtime, args| fold_decimals(runtime, args.0, Decimal::divide)),
    Function::new("ceil", &[Any], |runtime, args| Ok(Value::Float(metered_float(runtime.heap, args.any(0))?.ceil()))),
    Function::new("floor", &[Any], |runtime, args| Ok(Value::Float(metered_float(runtime.heap, args.any(0))?.floor()))),
    Function::variadic("round", &[Any, INT], Float, round),
    Function::new("until", &[INT], |runtime, args| until_step(runtime, 0, args.int(0), args.int(0).signum())),
    Function::new("untilStep", &[INT; 3], |runtime, args| until_step(runtime, args.int(0), args.int(1), args.int(2))),
    Function::variadic("seq", &[], INT, seq),
];

fn fold_ints<'a>(runtime: &Runtime<'a>, values: &[Value<'a>], combine: fn(i64, i64) -> i64) -> Outcome<Value<'a>> {
    let mut numbers = values.iter().map(|&value| metered_int(runtime.heap, value));
    let first = numbers.next().unwrap_or(Ok(0))?;
    numbers.try_fold(first, |result, number| Ok(combine(result, number?))).map(Value::int64)
}

fn divide<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>, combine: fn(i64, i64) -> i64) -> Outcome<Value<'a>> {
    match metered_int(runtime.heap, args.any(1))? {
        0 => Err(division_by_zero()),
        divisor => Ok(Value::int64(combine(metered_int(runtime.heap, args.any(0))?, divisor))),
    }
}

fn division_by_zero() -> Fault {
    Fault::new("division by zero")
}

fn fold_floats<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>, combine: fn(f64, f64) -> f64) -> Outcome<Value<'a>> {
    let mut numbers = args.0.iter().map(|&value| metered_float(runtime.heap, value));
    let first = numbers.next().unwrap_or(Ok(0.0))?;
    numbers.try_fold(first, |result, number| Ok(combine(result, number?))).map(Value::Float)
}

/// `math.Max`: infinity beats NaN, which beats all else.
fn larger(left: f64, right: f64) -> f64 {
    if (left.is_nan() || right.is_nan()) && left.max(right) != f64::INFINITY {
        return f64::NAN;
    }
    if left == right { std::cmp::max_by(left, right, f64::total_cmp) } else { left.max(right) }
}

/// `math.Min`. TOML shows the sign of NaN.
fn smaller(left: f64, right: f64) -> f64 {
    Some(-larger(-left, -right)).filter(|result| !result.is_nan()).unwrap_or(f64::NAN)
}

fn fold_decimals<'a>(
    runtime: &Runtime<'a>,
    values: &[Value<'a>],
    combine: fn(&mut Decimal, f64) -> Outcome<()>,
) -> Outcome<Value<'a>> {
    let mut result = Decimal::default();
    for (index, &value) in values.iter().enumerate() {
        let number = metered_float(runtime.heap, value)?;
        if !number.is_finite() {
            return Err(Fault::new(format!("argument {} is infinite or NaN", index + 1)));
        }
        if index == 0 { result.add(number) } else { combine(&mut result, number) }?;
        runtime.heap.spend(result.length() + 32)?;
    }
    Ok(Value::Float(result.to_float()))
}

/// Sprig compares the signed fraction with the threshold, so negative numbers round down.
fn round<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let threshold = if args.rest(2).is_empty() { 0.5 } else { args.float(2) };
    let scale = power_of_ten(args.int(1));
    let scaled = metered_float(runtime.heap, args.any(0))? * scale;
    Ok(Value::Float(if scaled.fract() >= threshold { scaled.ceil() } else { scaled.floor() } / scale))
}

/// `math.Pow(10, exponent)`, with the rounding errors of Go's repeated squaring.
fn power_of_ten(exponent: i64) -> f64 {
    // Beyond this the result is 0 or infinite anyway; within it, no power of five overflows.
    let size = exponent.unsigned_abs().min(400);
    let squares = std::iter::successors(Some(5.0_f64), |square| Some(square * square));
    let fives: f64 = squares.zip(0..9).filter(|(_, bit)| size >> bit & 1 == 1).map(|(square, _)| square).product();
    let twos = f64::from_bits((1023 + size) << 52);
    if exponent < 0 { 1.0 / fives / twos } else { fives * twos }
}

/// How many steps from `start` stay short of `stop`.
fn count_steps(start: i64, stop: i64, step: i64) -> usize {
    if step == 0 || (stop < start) != (step < 0) {
        return 0;
    }
    stop.abs_diff(start).div_ceil(step.unsigned_abs()).try_into().unwrap_or(usize::MAX)
}

fn nth_step(start: i64, step: i64, index: usize) -> i64 {
    start.wrapping_add(step.wrapping_mul(index as i64))
}

fn until_step<'a>(runtime: &Runtime<'a>, start: i64, stop: i64, step: i64) -> Outcome<Value<'a>> {
    let count = count_steps(start, stop, step);
    runtime.heap.reserve::<Value<'_>>(count)?;
    runtime.heap.spend(count)?;
    Ok(List::from_fn(runtime.heap, ListType::Ints, count, |index| Value::int(nth_step(start, step, index))).into())
}

fn seq<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let (start, step, end) = match args.0.len() {
        1 => (1, None, args.int(0)),
        2 => (args.int(0), None, args.int(1)),
        3 => (args.int(0), Some(args.int(1)), args.int(2)),
        _ => return Ok(Value::EMPTY),
    };
    let direction = if end < start { -1 } else { 1 };
    let step = step.unwrap_or(direction);
    let count = if end < start && step > 0 { 0 } else { count_steps(start, end.wrapping_add(direction), step) };
    runtime.heap.spend(count)?;
    runtime.build_string(|out| {
        for index in 0..count {
            runtime.heap.check_length(out.len())?;
            write_int(out, nth_step(start, step, index));
            out.push(b' ');
        }
        out.pop();
        Ok(())
    })
}
