//! Go's `fmt` and `strconv`.

mod directive;
mod duration;
mod float;
mod parse;
mod printable;
mod printer;
mod quote;
mod runes;
mod spec;

pub use directive::write_formatted;
pub use duration::{MONTHS, WEEKDAYS, write_duration, write_named_int};
pub(crate) use float::FLOAT_STEPS;
pub use float::{shortest_decimal, write_float};
pub use parse::{parse_float, parse_int, parse_uint};
pub use printable::is_print;
pub use quote::{hex, quoted, write_hex, write_quoted, write_quoted_rune};
pub use runes::{count_runes, decode_last_rune, decode_rune, runes, write_rune};

use crate::{Heap, IntType, Outcome, Value};

/// Appends what `%v` prints.
#[inline]
pub fn write_value(heap: &Heap, out: &mut Vec<u8>, value: Value<'_>) -> Outcome<()> {
    match value {
        Value::Str(text) => {
            heap.check_length(out.len().saturating_add(text.len()))?;
            out.extend_from_slice(text);
        }
        Value::Bool(flag) => out.extend_from_slice(if flag { b"true" } else { b"false" }),
        Value::Int(number, IntType::Int | IntType::Int64) => write_int(out, number),
        Value::Float(number) => {
            heap.spend(FLOAT_STEPS)?;
            write_float(out, number, b'g', None);
        }
        _ => return printer::write_argument(heap, out, spec::Spec::default(), 'v', value),
    }
    Ok(())
}

/// Appends a number in decimal.
#[inline]
pub fn write_int(out: &mut Vec<u8>, number: i64) {
    if number < 0 {
        out.push(b'-');
    }
    write_uint(out, number.unsigned_abs());
}

/// Appends a number in decimal.
pub fn write_uint(out: &mut Vec<u8>, mut number: u64) {
    let mut digits = [0; 20];
    let mut start = digits.len();
    loop {
        start -= 1;
        digits[start] = b'0' + (number % 10) as u8;
        number /= 10;
        if number == 0 {
            break;
        }
    }
    out.extend_from_slice(&digits[start..]);
}

/// Appends the number that an integer holds, whatever its `String` method would say.
pub fn write_typed_int(out: &mut Vec<u8>, number: i64, ty: IntType) {
    if ty.is_unsigned() { write_uint(out, number as u64) } else { write_int(out, number) }
}

fn write_repeated(out: &mut Vec<u8>, byte: u8, count: usize) {
    out.resize(out.len() + count, byte);
}
