//! Reads TOML's four kinds of string.

use super::cursor::{Cursor, END};
use crate::format::{parse_uint, quoted, write_rune};
use crate::{Heap, Outcome};

/// Reads a string from its opening quote on. A key cannot be a string of many lines.
pub fn read<'a>(heap: &'a Heap, cursor: &mut Cursor<'a>, is_key: bool) -> Outcome<&'a [u8]> {
    let quote = cursor.take()?;
    let is_long = !is_key && cursor.text[cursor.at..].starts_with(&[quote as u8; 2]);
    cursor.at += if is_long { 2 } else { 0 };
    let mut string = Quoted { quote, is_long, start: cursor.at, cursor, content: Vec::new(), late_error: None };
    string.read()?;
    match string.late_error {
        Some(message) => Err(string.cursor.error(&message)),
        None => Ok(heap.bytes(&string.content)),
    }
}

struct Quoted<'c, 'a> {
    cursor: &'c mut Cursor<'a>,
    quote: char,
    is_long: bool,
    start: usize,
    content: Vec<u8>,
    /// A bad escape that Helm reports only once it has found the end of the string.
    late_error: Option<String>,
}

impl Quoted<'_, '_> {
    fn read(&mut self) -> Outcome<()> {
        if self.is_long {
            self.cursor.eat('\r')?;
            self.cursor.eat('\n')?;
        }
        loop {
            match self.cursor.peek()? {
                END => return Err(self.cursor.error_ahead(&format!("unexpected EOF; expected {}", self.shown(3)))),
                '\r' | '\n' if !self.is_long => {
                    return Err(self.cursor.error_near(self.cursor.at + 1, 1, "strings cannot contain newlines"));
                }
                '\\' if self.quote == '"' => self.escape()?,
                rune if rune == self.quote => {
                    if self.quotes()? {
                        return Ok(());
                    }
                }
                _ => write_rune(&mut self.content, self.cursor.take()?),
            }
        }
    }

    /// The delimiter as errors show it: `count` quotes of a long string, or one of a short one.
    fn shown(&self, count: usize) -> String {
        let other = if self.quote == '"' { '\'' } else { '"' };
        format!("{other}{}{other}", self.quote.to_string().repeat(if self.is_long { count } else { 1 }))
    }

    /// Reads a run of quotes, and tells whether it ends the string.
    fn quotes(&mut self) -> Outcome<bool> {
        if !self.is_long {
            return self.cursor.eat(self.quote);
        }
        let run = self.cursor.take_while(|rune| rune == self.quote)?;
        if run.len() > 5 {
            return Err(self.cursor.error(&format!("unexpected {}", self.shown(6))));
        }
        self.content.extend_from_slice(run.get(3..).unwrap_or(run));
        Ok(run.len() >= 3)
    }

    fn escape(&mut self) -> Outcome<()> {
        self.cursor.take()?;
        let letter = self.cursor.peek()?;
        if self.is_long && matches!(self.cursor.next_on_line()?, '\r' | '\n') {
            return self.cursor.take_while(|rune| matches!(rune, ' ' | '\t' | '\r' | '\n')).map(drop);
        }
        if matches!(letter, ' ' | '\t') {
            self.late_error.get_or_insert(format!("invalid escape: '\\{letter}'"));
            return Ok(());
        }
        let rune = match self.cursor.take()? {
            '"' | '\\' => letter,
            'b' => '\u{8}',
            'e' => '\u{1b}',
            'f' => '\u{c}',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'x' => self.code_point(letter, 2, "two")?,
            'u' => self.code_point(letter, 4, "four")?,
            'U' => self.code_point(letter, 8, "eight")?,
            _ => {
                let message = format!("invalid escape in string '\\{letter}'");
                return Err(self.cursor.error_near(self.cursor.at, (letter == END).into(), &message));
            }
        };
        write_rune(&mut self.content, rune);
        Ok(())
    }

    fn code_point(&mut self, letter: char, length: usize, spelled: &str) -> Outcome<char> {
        let start = self.cursor.at;
        for _ in 0..length {
            if !self.cursor.take()?.is_ascii_hexdigit() {
                let found = quoted(self.cursor.since(self.start));
                let message =
                    format!("expected {spelled} hexadecimal digits after '\\{letter}', but got {found} instead");
                return Err(self.cursor.error(&message));
            }
        }
        let digits = self.cursor.since(start);
        Ok(parse_uint(digits, 16).and_then(|code| char::from_u32(code as u32)).unwrap_or_else(|| {
            let digits = String::from_utf8_lossy(digits);
            self.late_error.get_or_insert(format!("Escaped character '\\u{digits}' is not valid UTF-8."));
            char::REPLACEMENT_CHARACTER
        }))
    }
}
