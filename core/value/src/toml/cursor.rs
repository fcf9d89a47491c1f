//! A place in a TOML text, and errors that name it.

use super::writer::write_path;
use crate::format::{decode_rune, quoted, write_quoted_rune};
use crate::{Fault, Outcome};

/// What [`Cursor::peek`] gives at the end. The text cannot hold it, and Helm's errors show the end as it.
pub const END: char = '\0';

pub struct Cursor<'a> {
    pub text: &'a [u8],
    pub at: usize,
    /// The keys of the table that is being filled.
    pub context: Vec<&'a [u8]>,
    /// The key whose value is being read.
    pub key: &'a [u8],
}

impl<'a> Cursor<'a> {
    /// The next character, unless it is one that TOML forbids everywhere.
    pub fn peek(&self) -> Outcome<char> {
        let rest = &self.text[self.at..];
        match (rest, decode_rune(rest)) {
            ([], _) => Ok(END),
            ([b'\t' | b'\n' | b' '..=b'~', ..] | [b'\r', b'\n', ..], (rune, _)) | (_, (rune, 2..)) => Ok(rune),
            ([byte @ 0x80..=0xff, ..], _) => Err(self.error(&format!("invalid UTF-8 byte: {byte:#04x}"))),
            ([byte, ..], _) => Err(self.error(&format!("TOML files cannot contain control characters: '{byte:#04x}'"))),
        }
    }

    pub fn take(&mut self) -> Outcome<char> {
        let rune = self.peek()?;
        self.at += if rune == END { 0 } else { rune.len_utf8() };
        Ok(rune)
    }

    pub fn eat(&mut self, wanted: char) -> Outcome<bool> {
        Ok(self.peek()? == wanted && self.take()? == wanted)
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> Outcome<&'a [u8]> {
        let start = self.at;
        while self.peek().map(|rune| rune != END && wanted(rune))? {
            self.take()?;
        }
        Ok(self.since(start))
    }

    pub fn since(&self, start: usize) -> &'a [u8] {
        &self.text[start..self.at]
    }

    /// Skips blanks, and shows what follows.
    pub fn next_on_line(&mut self) -> Outcome<char> {
        self.take_while(|rune| matches!(rune, ' ' | '\t'))?;
        self.peek()
    }

    /// Skips blanks, line breaks and comments, and shows what follows.
    pub fn next_token(&mut self) -> Outcome<char> {
        loop {
            self.take_while(|rune| matches!(rune, ' ' | '\t' | '\r' | '\n'))?;
            if !self.eat('#')? {
                return self.peek();
            }
            self.take_while(|rune| rune != '\n')?;
        }
    }

    /// An error on the current line.
    pub fn error(&self, message: &str) -> Fault {
        self.error_near(self.at, 0, message)
    }

    /// An error about the next character. Helm reads it first, so a line break counts, and so the last one does not.
    pub fn error_ahead(&self, message: &str) -> Fault {
        match self.text.get(self.at) {
            Some(_) => self.error_near(self.at + 1, 0, message),
            None => self.error_near(self.at.saturating_sub(1), 0, message),
        }
    }

    /// An error on the line of `offset`, or some lines before it.
    #[cold]
    pub fn error_near(&self, offset: usize, lines_back: usize, message: &str) -> Fault {
        let line = memchr::memchr_iter(b'\n', &self.text[..offset]).count() + 1 - lines_back;
        let mut last_key = Vec::new();
        write_path(&mut last_key, &self.context);
        if !last_key.is_empty() && !self.key.is_empty() {
            last_key.push(b'.');
        }
        last_key.extend_from_slice(self.key);
        let place = if last_key.is_empty() { String::new() } else { format!(" (last key {})", quoted(&last_key)) };
        Fault::new(format!("toml: line {line}{place}: {message}"))
    }
}

/// A character as Go's `%q` shows it.
pub fn shown(rune: char) -> String {
    let mut out = Vec::new();
    write_quoted_rune(&mut out, rune);
    String::from_utf8_lossy(&out).into_owned()
}
