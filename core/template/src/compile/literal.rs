//! Go's literals: strings, characters and numbers.

use charthouse_value::format::{parse_float, parse_int, parse_uint};
use charthouse_value::{IntType, Value};

use super::cursor::Cursor;
use super::{Parsed, SyntaxError};
use crate::program::Text;

enum Unit {
    Byte(u8),
    Character(char),
}

impl<'s> Cursor<'s> {
    /// Reads a quoted or raw string. One that differs from its source text goes in the pool.
    pub fn string(&mut self, pool: &mut Vec<u8>) -> Parsed<Text> {
        let open = self.at;
        let is_raw = self.peek() == Some(b'`');
        self.at += 1;
        let rest = self.rest();
        let plain = if is_raw {
            memchr::memchr2(b'`', b'\r', rest)
        } else {
            // Go replaces what is not UTF-8, so such a string is read character by character.
            memchr::memchr3(b'"', b'\\', b'\n', rest).map(|length| if rest[..length].is_ascii() { length } else { 0 })
        };
        let unclosed = || SyntaxError::new(open, "the string is never closed");
        self.at += plain.ok_or_else(unclosed)?;
        let quote = self.source[open];
        if self.eat(&[quote]) {
            return Ok(Text::in_source(open + 1, self.at - 1));
        }
        let start = pool.len();
        pool.extend_from_slice(&self.source[open + 1..self.at]);
        while !self.eat(&[quote]) {
            match self.peek().ok_or_else(unclosed)? {
                byte if is_raw => {
                    pool.extend((byte != b'\r').then_some(byte));
                    self.at += 1;
                }
                b'\n' => return Err(unclosed()),
                _ => match self.unit(quote)? {
                    Unit::Byte(byte) => pool.push(byte),
                    Unit::Character(c) => pool.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
                },
            }
        }
        Ok(Text::in_pool(start, pool.len()))
    }

    /// Reads a constant such as `'a'`, which is an integer.
    pub fn character_constant(&mut self) -> Parsed<Value<'static>> {
        let malformed = SyntaxError::new(self.at, "single quotes hold one character; a string takes double quotes");
        self.at += 1;
        if matches!(self.peek(), None | Some(b'\'' | b'\n')) {
            return Err(malformed);
        }
        let code = match self.unit(b'\'')? {
            Unit::Byte(byte) => byte.into(),
            Unit::Character(character) => u32::from(character),
        };
        if self.eat(b"'") { Ok(Value::int(code.into())) } else { Err(malformed) }
    }

    /// Reads one character or escape between quotes.
    fn unit(&mut self, quote: u8) -> Parsed<Unit> {
        let start = self.at;
        if !self.eat(b"\\") {
            let character = self.character();
            self.at += character.map_or(1, char::len_utf8);
            return Ok(Unit::Character(character.unwrap_or(char::REPLACEMENT_CHARACTER)));
        }
        self.escape(quote).ok_or_else(|| SyntaxError::new(start, "invalid escape; write `\\\\` for a backslash"))
    }

    fn escape(&mut self, quote: u8) -> Option<Unit> {
        let letter = self.peek()?;
        self.at += usize::from(!letter.is_ascii_digit());
        let byte = match letter {
            b'a' => 7,
            b'b' => 8,
            b'f' => 12,
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            b'v' => 11,
            b'\\' => letter,
            b'x' => self.digits(2, 16)? as u8,
            b'0'..=b'7' => self.digits(3, 8)?.try_into().ok()?,
            b'u' => return char::from_u32(self.digits(4, 16)?).map(Unit::Character),
            b'U' => return char::from_u32(self.digits(8, 16)?).map(Unit::Character),
            _ => (letter == quote).then_some(quote)?,
        };
        Some(Unit::Byte(byte))
    }

    fn digits(&mut self, count: usize, radix: u32) -> Option<u32> {
        let digits = self.rest().get(..count)?;
        self.at += count;
        digits.iter().try_fold(0, |sum, &digit| Some(sum * radix + char::from(digit).to_digit(radix)?))
    }

    /// Reads a number as the value that it has where any type will do.
    pub fn number(&mut self) -> Parsed<Value<'static>> {
        let start = self.at;
        let first = self.number_text();
        let second = matches!(self.peek(), Some(b'+' | b'-')).then(|| self.number_text());
        let value = match second {
            _ if self.word_character() > 0 => None,
            Some(second) => complex(first, second),
            None if first.ends_with(b"i") => complex(b"0", first),
            None => real(first),
        };
        value.ok_or_else(|| SyntaxError::new(start, "invalid number"))
    }

    fn number_text(&mut self) -> &'s [u8] {
        let start = self.at;
        self.eat_one_of(b"+-");
        let radix = match self.rest() {
            [b'0', b'x' | b'X', ..] => 16,
            [b'0', b'o' | b'O', ..] => 8,
            [b'0', b'b' | b'B', ..] => 2,
            _ => 10,
        };
        self.at += if radix == 10 { 0 } else { 2 };
        self.skip_digits(radix);
        if self.eat(b".") {
            self.skip_digits(radix);
        }
        if (radix == 10 && self.eat_one_of(b"eE")) || (radix == 16 && self.eat_one_of(b"pP")) {
            self.eat_one_of(b"+-");
            self.skip_digits(10);
        }
        self.eat(b"i");
        &self.source[start..self.at]
    }

    fn eat_one_of(&mut self, bytes: &[u8]) -> bool {
        bytes.iter().any(|&byte| self.eat(&[byte]))
    }

    fn skip_digits(&mut self, radix: u32) {
        self.at += self.rest().iter().take_while(|&&byte| byte == b'_' || char::from(byte).is_digit(radix)).count();
    }
}

fn complex(real: &[u8], imaginary: &[u8]) -> Option<Value<'static>> {
    Some(Value::Complex(parse_float(real)?, parse_float(imaginary.strip_suffix(b"i")?)?))
}

fn real(text: &[u8]) -> Option<Value<'static>> {
    let looks_like_float = text.iter().any(|byte| b".eEpP".contains(byte));
    let is_unsigned_hex = matches!(text, [b'0', b'x' | b'X', ..]);
    match parse_int(text, 0) {
        // Go takes the `e` of a signed hexadecimal integer for an exponent.
        Some(whole) if looks_like_float && !is_unsigned_hex => Some(Value::Float(whole as f64)),
        Some(whole) => Some(Value::int(whole)),
        None => match parse_uint(text, 0) {
            Some(large) => Some(Value::Int(large as i64, IntType::Uint64)),
            None => parse_float(text).filter(|_| looks_like_float).map(Value::Float),
        },
    }
}
