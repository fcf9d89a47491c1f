//! Reads the TOML values that begin with a digit or a sign: integers, floats, dates and times.

use super::ReadTime;
use super::cursor::{Cursor, shown};
use crate::format::{parse_float, parse_int, quoted};
use crate::{Outcome, Value};

pub const LEADING_POINT: &str = "floats must start with a digit, not '.'";
const STRAY_UNDERSCORE: &str = "underscores must be surrounded by digits";
const LEADING_ZERO: &str = "cannot have leading zeroes";

pub fn read<'a>(cursor: &mut Cursor<'a>, read_time: ReadTime<'_, 'a>) -> Outcome<Value<'a>> {
    let start = cursor.at;
    let is_signed = cursor.eat('+')? || cursor.eat('-')?;
    match cursor.peek()? {
        '0'..='9' => {}
        'i' => return named_float(cursor, start, "inf", f64::INFINITY),
        'n' => return named_float(cursor, start, "nan", f64::NAN),
        '.' => return Err(cursor.error(LEADING_POINT)),
        other => return Err(cursor.error_ahead(&format!("expected a digit but got {}", shown(other)))),
    }
    let digits = cursor.take_while(|rune| rune.is_ascii_digit())?;
    match (digits, cursor.peek()?) {
        (b"0", letter @ ('b' | 'o' | 'x')) => {
            cursor.take()?;
            if is_signed {
                let message = format!("cannot use sign with non-decimal numbers: '{}'", text_since(cursor, start));
                return Err(cursor.error(&message));
            }
            prefixed_digits(cursor, letter)?;
        }
        (_, '-' | ':') if !is_signed && digits != b"0" => return time(cursor, start, read_time),
        _ => {
            cursor.take_while(|rune| matches!(rune, '0'..='9' | '_'))?;
            if matches!(cursor.peek()?, '.' | 'e' | 'E') {
                cursor.take_while(|rune| matches!(rune, '0'..='9' | '_' | '.' | '+' | '-' | 'e' | 'E'))?;
                return float(&text_since(cursor, start)).map(Value::Float).map_err(|message| cursor.error(&message));
            }
        }
    }
    integer(&text_since(cursor, start)).map(Value::int64).map_err(|message| cursor.error(&message))
}

fn text_since(cursor: &Cursor<'_>, start: usize) -> String {
    String::from_utf8_lossy(cursor.since(start)).into_owned()
}

fn named_float<'a>(cursor: &mut Cursor<'a>, start: usize, name: &str, number: f64) -> Outcome<Value<'a>> {
    for letter in name.chars() {
        if !cursor.eat(letter)? {
            return Err(cursor.error(&format!("invalid float: '{}'", text_since(cursor, start))));
        }
    }
    Ok(Value::Float(if cursor.text[start] == b'-' { -number } else { number }))
}

fn prefixed_digits(cursor: &mut Cursor<'_>, letter: char) -> Outcome<()> {
    let (radix, name) = match letter {
        'b' => (2, "a binary"),
        'o' => (8, "an octal"),
        _ => (16, "a hexadecimal"),
    };
    match cursor.peek()? {
        first if first.is_digit(radix) => cursor.take_while(|rune| rune.is_digit(radix) || rune == '_').map(drop),
        other => Err(cursor.error(&format!("not {name} number: '0{letter}{other}'"))),
    }
}

fn time<'a>(cursor: &mut Cursor<'a>, start: usize, read_time: ReadTime<'_, 'a>) -> Outcome<Value<'a>> {
    cursor.take_while(|rune| rune.is_ascii_digit() || "-:. +TtZz".contains(rune))?;
    let text = text_since(cursor, start).trim_end().replace(' ', "T").to_ascii_uppercase();
    read_time(&text)?.ok_or_else(|| cursor.error(&format!("invalid datetime: {}", quoted(text.as_bytes()))))
}

/// Helm also takes a lone sign for a stray underscore.
fn has_stray_underscore(digits: &str) -> bool {
    digits.split('_').any(|group| !group.ends_with(|last: char| last.is_ascii_hexdigit()))
}

fn has_leading_zero(digits: &str) -> bool {
    matches!(digits.trim_start_matches(['+', '-']).as_bytes(), [b'0', b'0'..=b'9' | b'_', ..])
}

fn integer(text: &str) -> Result<i64, String> {
    if has_stray_underscore(text) {
        return Err(format!("Invalid integer \"{text}\": {STRAY_UNDERSCORE}"));
    }
    if has_leading_zero(text) {
        return Err(format!("Invalid integer \"{text}\": {LEADING_ZERO}"));
    }
    parse_int(text.as_bytes(), 0).ok_or_else(|| format!("{text} is out of range for int64"))
}

fn float(text: &str) -> Result<f64, String> {
    let mut parts = text.split(['.', 'e', 'E']).filter(|part| !part.is_empty());
    let problem = if parts.clone().any(has_stray_underscore) {
        STRAY_UNDERSCORE
    } else if parts.next().is_some_and(has_leading_zero) {
        LEADING_ZERO
    } else if text.split('.').skip(1).any(|fraction| !fraction.starts_with(|first: char| first.is_ascii_digit())) {
        "'.' must be followed by one or more digits"
    } else {
        let plain = text.replace('_', "");
        return parse_float(plain.as_bytes()).ok_or_else(|| match plain.parse::<f64>() {
            Ok(_) => format!("{text} is out of range for float64"),
            Err(_) => format!("Invalid float value: \"{text}\""),
        });
    };
    Err(format!("Invalid float \"{text}\": {problem}"))
}
