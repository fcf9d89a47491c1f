//! Floats as `strconv.AppendFloat` writes them.

use std::io::Write;

use super::{write_hex, write_int, write_repeated, write_uint};

/// The work of finding a float's shortest digits.
pub(crate) const FLOAT_STEPS: usize = 12;

/// No float has a digit other than zero past this many places.
const EXACT_PLACES: usize = 1100;

const FRACTION_BITS: u32 = 52;

/// Appends what `strconv.AppendFloat` does for a verb (`e`, `f`, `g`, ...) and 64 bits; no precision means the shortest.
pub fn write_float(out: &mut Vec<u8>, number: f64, verb: u8, precision: Option<usize>) {
    if !number.is_finite() {
        let name = if number.is_nan() {
            "NaN"
        } else if number > 0.0 {
            "+Inf"
        } else {
            "-Inf"
        };
        return out.extend_from_slice(name.as_bytes());
    }
    if number.is_sign_negative() {
        out.push(b'-');
    }
    let (number, start) = (number.abs(), out.len());
    match (verb.to_ascii_lowercase(), precision) {
        (b'g' | b'f', None) if number < 1e6 && f64::from(number as u32) == number => write_uint(out, number as u64),
        (b'b', _) => write_binary(out, number),
        (b'x', _) => write_hexadecimal(out, number, precision),
        (b'f', Some(places)) => {
            let exact = places.min(EXACT_PLACES);
            write_std(out, format_args!("{number:.exact$}"));
            write_repeated(out, b'0', places - exact);
        }
        (verb, _) => write_decimal(out, number, verb, precision),
    }
    if verb.is_ascii_uppercase() {
        out[start..].make_ascii_uppercase();
    }
}

/// The shortest decimal that reads back as the magnitude of a finite number: its digits and their power of ten.
pub fn shortest_decimal(number: f64) -> (u64, i32) {
    let mut digits = Vec::with_capacity(24);
    let exponent = write_shortest_digits(&mut digits, number.abs());
    (digits.iter().fold(0, |sum, digit| sum * 10 + u64::from(digit - b'0')), exponent + 1 - digits.len() as i32)
}

fn write_std(out: &mut Vec<u8>, text: std::fmt::Arguments<'_>) {
    out.write_fmt(text).expect("a vector takes any write");
}

fn write_decimal(out: &mut Vec<u8>, number: f64, verb: u8, precision: Option<usize>) {
    let start = out.len();
    let significant = precision.map(|precision| if verb == b'e' { precision + 1 } else { precision.max(1) });
    let exponent = match significant {
        Some(count) => write_rounded_digits(out, number, count),
        None => write_shortest_digits(out, number),
    };
    while verb == b'g' && out.len() > start + 1 && out.ends_with(b"0") {
        out.pop();
    }
    let count = out.len() - start;
    let is_extreme = exponent < -4 || i64::from(exponent) >= significant.unwrap_or(6) as i64;
    if verb == b'e' || (verb == b'g' && is_extreme) {
        if count > 1 {
            out.insert(start + 1, b'.');
        }
        write_exponent(out, b'e', exponent, true);
    } else if exponent < 0 {
        write_repeated(out, b'0', exponent.unsigned_abs() as usize + 1);
        out[start..].rotate_left(count);
        out[start + 1] = b'.';
    } else {
        let whole = exponent as usize + 1;
        if count > whole { out.insert(start + whole, b'.') } else { write_repeated(out, b'0', whole - count) }
    }
}

/// Appends bare digits and returns the power of ten of the first.
fn write_shortest_digits(out: &mut Vec<u8>, number: f64) -> i32 {
    let start = out.len();
    write_std(out, format_args!("{number:e}"));
    let exponent = strip_notation(out, start);
    let count = out.len() - start;
    // Between two candidates that are equally near, which takes 16 digits, Go picks the even one and Rust the larger.
    if count >= 16 && out[out.len() - 1] % 2 == 1 {
        let nearest = format!("{number:.*e}", count - 1);
        if nearest.parse() == Ok(number) {
            out.truncate(start);
            out.extend_from_slice(nearest.as_bytes());
            return strip_notation(out, start);
        }
    }
    exponent
}

/// Appends `count` bare digits and returns the power of ten of the first.
fn write_rounded_digits(out: &mut Vec<u8>, number: f64, count: usize) -> i32 {
    let (start, exact) = (out.len(), count.min(EXACT_PLACES));
    write_std(out, format_args!("{number:.*e}", exact - 1));
    let exponent = strip_notation(out, start);
    write_repeated(out, b'0', count - exact);
    exponent
}

/// Reduces Rust's `1.25e-3` at `start` to `125`, and returns the exponent.
fn strip_notation(out: &mut Vec<u8>, start: usize) -> i32 {
    let marker = out.iter().rposition(|&byte| byte == b'e').unwrap_or(start);
    let exponent = super::parse_int(&out[marker + 1..], 10).unwrap_or(0);
    out.truncate(marker);
    if out.len() > start + 1 {
        out.remove(start + 1);
    }
    exponent as i32
}

fn write_exponent(out: &mut Vec<u8>, letter: u8, exponent: i32, two_digits: bool) {
    out.extend_from_slice(&[letter, if exponent < 0 { b'-' } else { b'+' }]);
    if two_digits && exponent.abs() < 10 {
        out.push(b'0');
    }
    write_int(out, exponent.abs().into());
}

/// The integer and the power of two whose product is `number`.
fn decompose(number: f64) -> (u64, i32) {
    let (bits, implied) = (number.to_bits(), 1 << FRACTION_BITS);
    match (bits >> FRACTION_BITS) as i32 {
        0 => (bits, -1074),
        biased => ((bits % implied) | implied, biased - 1075),
    }
}

fn write_binary(out: &mut Vec<u8>, number: f64) {
    let (integer, exponent) = decompose(number);
    write_uint(out, integer);
    write_exponent(out, b'p', exponent, false);
}

fn write_hexadecimal(out: &mut Vec<u8>, number: f64, precision: Option<usize>) {
    let (mut integer, mut exponent) = decompose(number);
    if let Some(top) = integer.checked_ilog2() {
        integer <<= FRACTION_BITS - top;
        exponent += top as i32;
    } else {
        exponent = 0;
    }
    if let Some(places @ ..13) = precision {
        let unit = 1 << (FRACTION_BITS as usize - 4 * places);
        let is_odd = integer & unit != 0;
        integer = (integer + unit / 2 - u64::from(!is_odd)) / unit * unit;
        if integer >> FRACTION_BITS > 1 {
            integer >>= 1;
            exponent += 1;
        }
    }
    out.extend_from_slice(if integer == 0 { b"0x0" } else { b"0x1" });
    let fraction = integer << (64 - FRACTION_BITS);
    let places = precision.unwrap_or((64 - fraction.trailing_zeros()).div_ceil(4) as usize);
    if places > 0 {
        out.push(b'.');
        let end = out.len() + places;
        write_hex(out, &fraction.to_be_bytes());
        out.resize(end, b'0');
    }
    write_exponent(out, b'p', exponent, true);
}
