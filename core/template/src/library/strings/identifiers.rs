//! `camelcase`, `snakecase` and `kebabcase`, which split words as the xstrings library does.

use charthouse_value::format::write_rune;

use super::unicode::{LETTER, NUMBER, PUNCTUATION, UPPER, chars, first_char, to_lower, to_upper};

fn is_connector(c: char) -> bool {
    c == '-' || c == '_' || c.is_whitespace()
}

/// A letter that is not a CJK ideograph.
fn is_alphabetic(c: char) -> bool {
    !matches!(c, '\u{3400}'..='\u{4D85}' | '\u{4E00}'..='\u{9FCC}' | '\u{20000}'..='\u{2B81D}') && LETTER.has(c)
}

/// Capitalises each word and drops one connector between words. Connectors at either end stay.
pub fn camel(out: &mut Vec<u8>, text: &[u8]) {
    let mut chars = chars(text).peekable();
    let mut previous = None;
    let (mut has_begun, mut in_capitals) = (false, false);
    while let Some(c) = chars.next() {
        if is_connector(c) {
            if !has_begun || chars.peek().is_none_or(|&next| is_connector(next)) {
                write_rune(out, c);
            }
        } else if previous.is_none_or(is_connector) {
            (has_begun, in_capitals) = (true, UPPER.has(c));
            write_rune(out, to_upper(c));
        } else {
            in_capitals &= UPPER.has(c);
            write_rune(out, if in_capitals { to_lower(c) } else { c });
        }
        previous = Some(c);
    }
    // Helm repeats the last character of a text of nothing but connectors.
    if let (false, Some(last)) = (has_begun, previous) {
        write_rune(out, last);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Connectors,
    Punctuation,
    /// `Word`, or `HTTP` in `HTTPServer`.
    Capitalised,
    Lowercase,
    Number,
    Other,
    /// The end, or bytes that are not UTF-8 and reach to it.
    End,
}

/// The next character and the bytes up to its end. Bytes that are not UTF-8 go with the character after them.
fn next_valid(text: &[u8]) -> Option<(char, usize)> {
    let mut end = 0;
    loop {
        let (c, length) = first_char(&text[end..])?;
        end += length;
        if c != char::REPLACEMENT_CHARACTER {
            return Some((c, end));
        }
    }
}

/// Reads a text a word at a time.
#[derive(Clone, Copy)]
struct Word<'t> {
    kind: Kind,
    text: &'t [u8],
    rest: &'t [u8],
}

impl<'t> Word<'t> {
    fn first(text: &'t [u8]) -> Self {
        let Some((first, start)) = next_valid(text) else { return Self { kind: Kind::End, text, rest: b"" } };
        // The end of a run after the first character, and where the run's last character starts.
        let run = |belongs: fn(char) -> bool| {
            let (mut last, mut last_start, mut end) = (first, 0, start);
            while end < text.len() {
                // Bad bytes at the very end count as one more of the character before them.
                let (c, length) = next_valid(&text[end..]).unwrap_or((last, text.len() - end));
                if !belongs(c) {
                    break;
                }
                (last, last_start, end) = (c, end, end + length);
            }
            (last_start, end)
        };
        let is_lowercase = |c| is_alphabetic(c) && !UPPER.has(c);
        let (kind, end) = match first {
            c if is_connector(c) => (Kind::Connectors, run(is_connector).1),
            c if PUNCTUATION.has(c) => (Kind::Punctuation, run(|c| PUNCTUATION.has(c)).1),
            c if UPPER.has(c) => match run(|c| UPPER.has(c)) {
                (0, _) => (Kind::Capitalised, run(is_lowercase).1),
                (last, end) if next_valid(&text[end..]).is_some_and(|(c, _)| is_alphabetic(c)) => {
                    (Kind::Capitalised, last)
                }
                (_, end) => (Kind::Capitalised, end),
            },
            c if is_alphabetic(c) => (Kind::Lowercase, run(is_lowercase).1),
            c if NUMBER.has(c) => (Kind::Number, run(|c| NUMBER.has(c)).1),
            _ => {
                (Kind::Other, run(|c| !(is_connector(c) || is_alphabetic(c) || NUMBER.has(c) || PUNCTUATION.has(c))).1)
            }
        };
        Self { kind, text: &text[..end], rest: &text[end..] }
    }

    fn next(self) -> Self {
        Self::first(self.rest)
    }

    fn separates(self) -> bool {
        matches!(self.kind, Kind::Connectors | Kind::Punctuation)
    }

    fn write(self, out: &mut Vec<u8>, connector: u8) {
        if !matches!(self.kind, Kind::Capitalised | Kind::Connectors) {
            return out.extend_from_slice(self.text);
        }
        for c in chars(self.text) {
            match c {
                _ if is_connector(c) => out.push(connector),
                _ => write_rune(out, if UPPER.has(c) { to_lower(c) } else { c }),
            }
        }
    }
}

/// Writes the words in lower case with `connector` between them.
pub fn connect(out: &mut Vec<u8>, text: &[u8], connector: u8) {
    let mut word = Word::first(text);
    loop {
        word.write(out, connector);
        if word.rest.is_empty() {
            return;
        }
        let mut next = word.next();
        let needs_connector = match (word.kind, next.kind) {
            (Kind::Connectors | Kind::Punctuation, _) => false,
            // Digits take the lower-case letters and digits after them: `2xx`.
            (Kind::Number, _) => {
                while matches!(next.kind, Kind::Lowercase | Kind::Number) {
                    next.write(out, connector);
                    next = next.next();
                }
                next.kind != Kind::End && !next.separates()
            }
            (_, Kind::Number) if next.rest.is_empty() => false,
            // Digits that no lower-case letter follows stay with the word before: `http2_server`.
            (_, Kind::Number) if next.next().kind != Kind::Lowercase => {
                next.write(out, connector);
                next = next.next();
                !next.separates()
            }
            _ => !next.separates(),
        };
        if needs_connector {
            out.push(connector);
        }
        word = next;
    }
}
