//! Reads the words and delimiters of a template.

use super::{Parsed, SyntaxError};

pub struct Cursor<'s> {
    pub source: &'s [u8],
    pub at: usize,
}

#[inline]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Word,
    /// May follow a word.
    Terminator,
    Other,
}

static CLASSES: [Class; 256] = {
    let mut table = [Class::Other; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => Class::Word,
            b' ' | b'\t' | b'\r' | b'\n' | b'.' | b',' | b'|' | b':' | b')' | b'(' => Class::Terminator,
            _ => Class::Other,
        };
        byte += 1;
    }
    table
};

#[inline]
fn class(byte: u8) -> Class {
    CLASSES[usize::from(byte)]
}

impl<'s> Cursor<'s> {
    #[inline]
    pub fn rest(&self) -> &'s [u8] {
        &self.source[self.at..]
    }

    #[inline]
    pub fn peek(&self) -> Option<u8> {
        self.source.get(self.at).copied()
    }

    #[inline]
    pub fn eat(&mut self, text: &[u8]) -> bool {
        let found = self.rest().starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    /// Returns whether there was any space.
    #[inline]
    pub fn skip_space(&mut self) -> bool {
        let start = self.at;
        while self.peek().is_some_and(is_space) {
            self.at += 1;
        }
        self.at > start
    }

    /// The offset of the next `{{`.
    pub fn find_open(&self) -> Option<usize> {
        let mut from = self.at;
        loop {
            from += memchr::memchr(b'{', &self.source[from..])? + 1;
            if self.source.get(from) == Some(&b'{') {
                return Some(from - 1);
            }
        }
    }

    /// Whether the action ends here, once space has been skipped.
    #[inline]
    pub fn at_close(&self) -> bool {
        match self.rest() {
            [b'}', b'}', ..] => true,
            [b'-', b'}', b'}', ..] => is_space(self.source[self.at - 1]),
            _ => false,
        }
    }

    /// Passes the end of the action, and the space that it trims.
    #[inline]
    pub fn close(&mut self) -> Parsed<()> {
        self.skip_space();
        if !self.at_close() {
            return Err(self.unexpected());
        }
        let trims = self.eat(b"-");
        self.at += 2;
        if trims {
            self.skip_space();
        }
        Ok(())
    }

    /// Passes a comment, from its `/*` to the end of its action.
    pub fn comment(&mut self) -> Parsed<()> {
        let start = self.at;
        let mut slashes = memchr::memchr_iter(b'/', &self.rest()[2..]).map(|at| start + 2 + at);
        let end = slashes.find(|&at| at > start + 2 && self.source[at - 1] == b'*');
        self.at = end.ok_or_else(|| SyntaxError::new(start, "the comment is never closed"))? + 1;
        match self.rest() {
            [b'}', b'}', ..] => self.close(),
            [space, b'-', b'}', b'}', ..] if is_space(*space) => self.close(),
            _ => Err(SyntaxError::new(self.at, "a comment must end right before `}}` or ` -}}`")),
        }
    }

    /// The length of the letter, digit or underscore at the cursor, or 0.
    #[inline]
    pub fn word_character(&self) -> usize {
        match self.peek() {
            Some(byte) if byte < 0x80 => (class(byte) == Class::Word).into(),
            _ => self.character().filter(|c| c.is_alphanumeric()).map_or(0, char::len_utf8),
        }
    }

    #[cold]
    pub fn character(&self) -> Option<char> {
        let rest = self.rest();
        rest[..rest.len().min(4)].utf8_chunks().next()?.valid().chars().next()
    }

    /// Whether a dot and a name come next, rather than a lone dot or a number.
    #[inline]
    pub fn at_field(&self) -> bool {
        match *self.rest() {
            [b'.', 0x80..=0xFF, ..] => Self { at: self.at + 1, ..*self }.word_character() > 0,
            [b'.', next, ..] => class(next) == Class::Word && !next.is_ascii_digit(),
            _ => false,
        }
    }

    /// Reads a name, which may be empty, up to something that can follow one.
    #[inline(always)]
    pub fn word(&mut self) -> Parsed<&'s [u8]> {
        let rest = self.rest();
        match rest.iter().position(|&byte| class(byte) != Class::Word) {
            Some(length) if class(rest[length]) == Class::Terminator => self.at += length,
            _ => self.skip_uncommon_word()?,
        }
        Ok(&rest[..rest.len() - self.rest().len()])
    }

    fn skip_uncommon_word(&mut self) -> Parsed<()> {
        while let length @ 1.. = self.word_character() {
            self.at += length;
        }
        match *self.rest() {
            [] | [b'}', b'}', ..] => Ok(()),
            [next, ..] if class(next) == Class::Terminator => Ok(()),
            [b'-', next, ..] if class(next) == Class::Word => {
                Err(SyntaxError::new(self.at, "a name cannot hold `-`; reach such a key with `index`"))
            }
            _ => Err(self.unexpected()),
        }
    }

    /// Reads the next word if it is `keyword`.
    pub fn eat_keyword(&mut self, keyword: &[u8]) -> bool {
        let start = self.at;
        let found = self.word().is_ok_and(|word| word == keyword);
        if !found {
            self.at = start;
        }
        found
    }

    #[cold]
    pub fn unexpected(&self) -> Box<SyntaxError> {
        let message = match (self.peek(), self.character()) {
            (None, _) => "the action is never closed with `}}`".to_owned(),
            (_, Some(character)) => format!("unexpected {character:?}"),
            (Some(byte), None) => format!("unexpected byte {byte:#04x}"),
        };
        SyntaxError::new(self.at, message)
    }
}
