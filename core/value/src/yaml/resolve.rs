//! What an unquoted scalar means in Helm's dialect of YAML 1.1.

use std::borrow::Cow;

use crate::format::{parse_float, parse_int, parse_uint};
use crate::{IntType, Value};

/// The null, boolean or number that `text` spells, or `None` for a string. Integers are int64, or else uint64.
#[inline]
pub fn resolve<'a>(text: &[u8]) -> Option<Value<'a>> {
    match text.first() {
        None => Some(Value::Nil),
        Some(b'0'..=b'9' | b'+' | b'-' | b'.') => number(text),
        _ if text.len() > 5 => None,
        _ => word(text),
    }
}

fn word<'a>(text: &[u8]) -> Option<Value<'a>> {
    match text {
        b"~" | b"null" | b"Null" | b"NULL" => Some(Value::Nil),
        b"y" | b"Y" | b"yes" | b"Yes" | b"YES" | b"true" | b"True" | b"TRUE" | b"on" | b"On" | b"ON" => {
            Some(true.into())
        }
        b"n" | b"N" | b"no" | b"No" | b"NO" | b"false" | b"False" | b"FALSE" | b"off" | b"Off" | b"OFF" => {
            Some(false.into())
        }
        _ => None,
    }
}

fn number<'a>(text: &[u8]) -> Option<Value<'a>> {
    if text.len() <= 18 && (text[0] != b'0' || text.len() == 1) && text.iter().all(u8::is_ascii_digit) {
        return Some(Value::int64(text.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'))));
    }
    match text {
        b".nan" | b".NaN" | b".NAN" => return Some(Value::Float(f64::NAN)),
        b".inf" | b".Inf" | b".INF" | b"+.inf" | b"+.Inf" | b"+.INF" => return Some(Value::Float(f64::INFINITY)),
        b"-.inf" | b"-.Inf" | b"-.INF" => return Some(Value::Float(f64::NEG_INFINITY)),
        _ if !text.iter().all(|byte| byte.is_ascii_hexdigit() || b"+-._xXoO".contains(byte)) => return None,
        [b'.', ..] => return parse_float(text).map(Value::Float),
        _ => {}
    }
    let text = &*without_underscores(text);
    let is_decimal = || text.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E'));
    parse_int(text, 0)
        .map(Value::int64)
        .or_else(|| parse_uint(text, 0).map(|number| Value::Int(number as i64, IntType::Uint64)))
        .or_else(|| is_decimal().then(|| parse_float(text))?.map(Value::Float))
        // Helm lets a sign follow the prefix: `0b-11` is -3.
        .or_else(|| parse_int(text.strip_prefix(b"0b")?, 2).map(Value::int64))
}

/// Helm drops underscores from a number wherever they are.
pub fn without_underscores(text: &[u8]) -> Cow<'_, [u8]> {
    if text.contains(&b'_') { text.iter().copied().filter(|&byte| byte != b'_').collect() } else { text.into() }
}

/// Whether `text` is a date, or a date and a time. Helm reads those as strings, but quotes them when it writes.
pub fn is_timestamp(text: &[u8]) -> bool {
    text.get(4) == Some(&b'-') && Digits(text).timestamp().is_some()
}

struct Digits<'t>(&'t [u8]);

impl Digits<'_> {
    fn timestamp(&mut self) -> Option<()> {
        let year = self.number(4, 4, 9999)?;
        let month = self.after(b"-")?.number(1, 2, 12).filter(|&month| month > 0)?;
        let days = match month {
            2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        self.after(b"-")?.number(1, 2, days).filter(|&day| day > 0)?;
        if self.0.is_empty() {
            return Some(());
        }
        let has_zone = self.after(b"Tt").is_some();
        if !has_zone {
            self.after(b" ")?;
            while self.after(b" ").is_some() {}
        }
        self.number(1, 2, 23)?;
        self.after(b":")?.number(1, 2, 59)?;
        self.after(b":")?.number(1, 2, 59)?;
        if self.after(b".,").is_some() {
            self.number(1, 1, 9)?;
            while self.number(1, 1, 9).is_some() {}
        }
        if has_zone && self.after(b"Z").is_none() {
            self.after(b"+-")?.number(2, 2, 24)?;
            self.after(b":")?.number(2, 2, 60)?;
        }
        self.0.is_empty().then_some(())
    }

    /// Takes one of `bytes`.
    fn after(&mut self, bytes: &[u8]) -> Option<&mut Self> {
        self.0 = self.0.split_first().filter(|(first, _)| bytes.contains(first))?.1;
        Some(self)
    }

    fn number(&mut self, shortest: usize, longest: usize, largest: u32) -> Option<u32> {
        let length = self.0.iter().take(longest).take_while(|byte| byte.is_ascii_digit()).count();
        let number = self.0[..length].iter().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'));
        self.0 = &self.0[length..];
        (length >= shortest && number <= largest).then_some(number)
    }
}
