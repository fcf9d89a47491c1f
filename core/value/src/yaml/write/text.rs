//! Chooses a string's style, and writes it.

use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::{After, Writer, json_pass};
use crate::Outcome;
use crate::format::parse_int;
use crate::yaml::resolve::{is_timestamp, resolve, without_underscores};
use crate::yaml::syntax::{break_length, find_break};

/// `toYaml` breaks a line at the first space after this column.
const WIDTH: usize = 80;

/// A key of more bytes than this is written after a `?`.
const LONGEST_SIMPLE_KEY: usize = 128;

const BINARY_TAG: &[u8] = b"!!binary ";
const BINARY_WIDTH: usize = 70;

/// The kinds of byte that a string holds.
#[derive(Clone, Copy)]
struct Traits(u8);

impl Traits {
    const SPACE: u8 = 1;
    /// A `:` or a `#`.
    const INDICATOR: u8 = 2;
    const NEWLINE: u8 = 4;
    const TAB: u8 = 8;
    /// A character that only an escape can stand for.
    const UNPRINTABLE: u8 = 16;
    /// DEL, or not ASCII.
    const HIGH: u8 = 32;
    /// A line break other than `\n`.
    const ODD_BREAK: u8 = 64;

    const OF_BYTE: [u8; 256] = {
        let (mut table, mut byte) = ([0; 256], 0);
        while byte < 256 {
            table[byte] = match byte as u8 {
                b' ' => Self::SPACE,
                b':' | b'#' => Self::INDICATOR,
                b'\n' => Self::NEWLINE,
                b'\t' => Self::TAB,
                b'\r' => Self::UNPRINTABLE | Self::ODD_BREAK,
                ..b' ' => Self::UNPRINTABLE,
                0x7f.. => Self::HIGH,
                _ => 0,
            };
            byte += 1;
        }
        table
    };

    #[inline]
    fn of_bytes(text: &[u8]) -> Self {
        Self(text.iter().fold(0, |traits, &byte| traits | Self::OF_BYTE[usize::from(byte)]))
    }

    fn of_characters(text: &str) -> Self {
        Self(text.chars().filter(|&character| character > '~').fold(
            Self::of_bytes(text.as_bytes()).0,
            |traits, high| {
                let is_break = matches!(high, '\u{85}' | '\u{2028}' | '\u{2029}');
                traits
                    | if is_printable(high) { 0 } else { Self::UNPRINTABLE }
                    | if is_break { Self::ODD_BREAK } else { 0 }
            },
        ))
    }

    #[inline]
    fn has(self, any: u8) -> bool {
        self.0 & any != 0
    }
}

/// Go's writers escape everything past U+FFFF, emoji included.
fn is_printable(character: char) -> bool {
    matches!(character, ' '..='~' | '\u{a0}'..='\u{fefe}' | '\u{ff00}'..='\u{fffd}')
}

/// Where a string stands.
#[derive(Clone, Copy)]
struct Place {
    /// The column of any further lines.
    indent: usize,
    may_fold: bool,
}

impl Writer<'_, '_> {
    #[inline]
    pub(super) fn string(&mut self, text: &[u8], indent: usize) -> Outcome<()> {
        let place = Place { indent, may_fold: !self.is_pretty() };
        self.prepare(text, |writer, text, traits, tag| {
            writer.push(tag);
            writer.styled(text, traits, place)
        })
    }

    /// Writes a key and its `:`.
    #[inline]
    pub(super) fn key(&mut self, key: &[u8], indent: usize) -> Outcome<After> {
        self.prepare(key, |writer, text, traits, tag| {
            let is_simple = text.len() + tag.trim_ascii_end().len() <= LONGEST_SIMPLE_KEY
                && !traits.has(Traits::NEWLINE | Traits::ODD_BREAK);
            if (!is_simple || traits.has(Traits::HIGH) || text.len() != key.len()) && !writer.is_pretty() {
                // `toYaml` goes on after a refusal, which has written nothing that would count.
                writer.heap.spend(key.len())?;
                json_pass::check_key(key)?;
            }
            if !is_simple {
                writer.push(b"? ");
            }
            writer.push(tag);
            writer.styled(text, traits, Place { indent: indent + 2, may_fold: !is_simple && !writer.is_pretty() })?;
            if !is_simple {
                writer.new_line(indent);
            }
            writer.out.push(b':');
            Ok(if is_simple { After::Key } else { After::Indicator })
        })
    }

    /// Calls `write` with the UTF-8 that stands for `text`, its traits, and the tag that it needs, if any.
    #[inline]
    fn prepare<T>(&mut self, text: &[u8], write: impl Fn(&mut Self, &[u8], Traits, &[u8]) -> Outcome<T>) -> Outcome<T> {
        let traits = Traits::of_bytes(text);
        if !traits.has(Traits::HIGH) {
            return write(self, text, traits, b"");
        }
        self.heap.spend(text.len() / 2)?;
        let (text, tag) = match str::from_utf8(text) {
            _ if !self.is_pretty() => (json_pass::round_trip(text)?, &b""[..]),
            Ok(text) => (text.into(), &b""[..]),
            Err(_) => (wrapped_base64(text).into(), BINARY_TAG),
        };
        write(self, text.as_bytes(), Traits::of_characters(&text), tag)
    }

    #[inline(always)]
    fn styled(&mut self, text: &[u8], traits: Traits, place: Place) -> Outcome<()> {
        // Most strings are one word.
        if traits.0 == 0 && text.first().is_some_and(u8::is_ascii_alphabetic) && resolve(text).is_none() {
            self.push(text);
            return Ok(());
        }
        self.styled_slowly(text, traits, place)
    }

    #[inline(never)]
    fn styled_slowly(&mut self, text: &[u8], traits: Traits, place: Place) -> Outcome<()> {
        self.heap.spend(text.len() / 4)?;
        let has_spaces = traits.has(Traits::SPACE);
        let has_breaks = traits.has(Traits::ODD_BREAK);
        let spaces = || (0..text.len()).filter(|&at| text[at] == b' ');
        let space_before_break =
            || has_pair(text, *b" \n") || (has_breaks && spaces().any(|at| break_length(&text[at + 1..]) > 0));
        let space_after_break = || spaces().any(|at| ending_break(&text[..at]) > 0);
        let escaped = |tab| traits.has(Traits::UNPRINTABLE | tab);
        if traits.has(Traits::NEWLINE) {
            // yaml v2 never leaves a tab bare, and yaml v3 does so only in a block.
            let tab = if self.is_pretty() { 0 } else { Traits::TAB };
            if escaped(tab) || text.ends_with(b" ") || space_before_break() {
                return self.double_quoted(text, place);
            }
            return self.literal(text, traits, place.indent);
        }
        if escaped(Traits::TAB)
            || (self.looks_typed(text) && self.typed.binary_search(&text.as_ptr().addr()).is_err())
            || (has_breaks && (space_before_break() || space_after_break()))
        {
            return self.double_quoted(text, place);
        }
        let is_plain = !has_breaks && may_be_plain(text, traits);
        let may_fold = place.may_fold && has_spaces && self.out.len() - self.line_start + text.len() * 2 > WIDTH;
        if is_plain && !may_fold {
            self.push(text);
            return Ok(());
        }
        if is_plain && !traits.has(Traits::HIGH) {
            return self.folded_ascii(text, place.indent);
        }
        self.folded(text, !is_plain, Place { may_fold, ..place })
    }

    /// Whether the bare text would read as something other than a string, here or in another YAML 1.1 reader.
    fn looks_typed(&self, text: &[u8]) -> bool {
        let is_signed_octal = || {
            let text = without_underscores(text);
            text.strip_prefix(b"0o").is_some_and(|digits| parse_int(digits, 8).is_some())
        };
        is_typed(text) || (self.is_pretty() && matches!(text[0], b'0'..=b'9' | b'+' | b'-') && is_signed_octal())
    }

    fn column(&self) -> usize {
        self.out[self.line_start..].iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
    }

    fn continue_line(&mut self, indent: usize) -> Outcome<usize> {
        self.new_line(indent);
        self.heap.check_length(self.out.len())?;
        Ok(indent)
    }

    /// Writes a plain string whose bytes are columns, a line at a time.
    fn folded_ascii(&mut self, mut text: &[u8], indent: usize) -> Outcome<()> {
        let mut column = self.column();
        loop {
            let is_lone_space = |&at: &usize| text[at] == b' ' && text[at - 1] != b' ' && text[at + 1] != b' ';
            let Some(at) = ((WIDTH + 1).saturating_sub(column)..text.len()).find(is_lone_space) else {
                self.push(text);
                return Ok(());
            };
            self.push(&text[..at]);
            (column, text) = (self.continue_line(indent)?, &text[at + 1..]);
        }
    }

    /// Writes a plain or single-quoted string.
    fn folded(&mut self, text: &[u8], is_quoted: bool, place: Place) -> Outcome<()> {
        let quote: &[u8] = if is_quoted { b"'" } else { b"" };
        self.push(quote);
        let (mut column, mut at) = (if place.may_fold { self.column() } else { 0 }, 0);
        while let Some(&byte) = text.get(at) {
            let is_lone_space = || at > 0 && text[at - 1] != b' ' && text.get(at + 1).is_some_and(|&next| next != b' ');
            if byte == b' ' && column > WIDTH && place.may_fold && is_lone_space() {
                column = self.continue_line(place.indent)?;
            } else if byte == 0xe2 && break_length(&text[at..]) > 0 {
                self.push(&text[at..at + 3]);
                (self.line_start, column, at) = (self.out.len(), 0, at + 2);
                if at + 1 < text.len() && break_length(&text[at + 1..]) == 0 {
                    column = self.continue_line(place.indent)?;
                }
            } else {
                if byte == b'\'' && is_quoted {
                    self.out.push(byte);
                    column += 1;
                }
                self.out.push(byte);
                column += usize::from(byte & 0xc0 != 0x80);
            }
            at += 1;
        }
        self.push(quote);
        Ok(())
    }

    fn double_quoted(&mut self, bytes: &[u8], place: Place) -> Outcome<()> {
        let text = String::from_utf8_lossy(bytes);
        // Go escapes every character of a string that starts with a byte order mark.
        let escapes_all = text.starts_with('\u{feff}');
        self.out.push(b'"');
        let mut column = if place.may_fold { self.column() } else { 0 };
        for (at, character) in text.char_indices() {
            if escapes_all || !is_printable(character) || matches!(character, '"' | '\\' | '\u{2028}' | '\u{2029}') {
                let start = self.out.len();
                write_escape(self.out, character);
                column += self.out.len() - start;
                self.heap.check_length(self.out.len())?;
            } else if character == ' ' && column > WIDTH && place.may_fold && may_break_at(bytes, at) {
                column = self.continue_line(place.indent)?;
                if bytes[at + 1] == b' ' {
                    self.out.push(b'\\');
                    column += 1;
                }
            } else {
                self.push(&bytes[at..at + character.len_utf8()]);
                column += 1;
            }
        }
        self.out.push(b'"');
        Ok(())
    }

    fn literal(&mut self, text: &[u8], traits: Traits, indent: usize) -> Outcome<()> {
        self.out.push(b'|');
        if text[0] == b' ' || break_length(text) > 0 {
            self.out.push(b'2');
        }
        match text.split_at(text.len() - ending_break(text)) {
            (_, []) => self.out.push(b'-'),
            (before, _) if before.is_empty() || ending_break(before) > 0 => self.out.push(b'+'),
            _ => {}
        }
        self.new_line(0);
        let mut rest = text;
        while !rest.is_empty() {
            let length = if traits.has(Traits::ODD_BREAK) { find_break(rest) } else { memchr::memchr(b'\n', rest) };
            if length != Some(0) {
                self.continue_line(indent)?;
            }
            let (line, after) = rest.split_at(length.map_or(rest.len(), |at| at + break_length(&rest[at..])));
            self.push(line);
            if length.is_some() {
                self.line_start = self.out.len();
            }
            rest = after;
        }
        Ok(())
    }
}

/// Has no early exit, so that it compiles to vector instructions.
fn has_pair(text: &[u8], [first, second]: [u8; 2]) -> bool {
    text.iter().zip(&text[1..]).fold(false, |found, (&left, &right)| found | ((left == first) & (right == second)))
}

/// Whether the space at `at` is the first of a run, and at neither end.
fn may_break_at(text: &[u8], at: usize) -> bool {
    at > 0 && text[at - 1] != b' ' && at + 1 < text.len()
}

/// The length of the printable line break that `text` ends with, or 0.
fn ending_break(text: &[u8]) -> usize {
    match text {
        [.., b'\n'] => 1,
        [.., 0xe2, 0x80, 0xa8 | 0xa9] => 3,
        _ => 0,
    }
}

/// Whether one line of printable text holds nothing that YAML would read as syntax.
fn may_be_plain(text: &[u8], traits: Traits) -> bool {
    match text {
        [b'-' | b'?']
        | [b'-' | b'?', b' ', ..]
        | [b'-', b'-', b'-', ..]
        | [b'.', b'.', b'.', ..]
        | [.., b' ' | b':'] => false,
        [first, ..] if b" #,[]{}&*!|>'\"%@`".contains(first) => false,
        _ => !(traits.has(Traits::INDICATOR) && (has_pair(text, *b": ") || has_pair(text, *b" #"))),
    }
}

/// Whether `text` is a number in base 60, such as `1:30`.
fn is_sexagesimal(text: &[u8]) -> bool {
    let is_digits = |part: &[u8]| part.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'_'));
    let text = if let [b'+' | b'-', rest @ ..] = text { rest } else { text };
    let (whole, fraction) = text.split_at(text.iter().position(|&byte| byte == b'.').unwrap_or(text.len()));
    let mut parts = whole.split(|&byte| byte == b':');
    whole.contains(&b':')
        && is_digits(fraction.get(1..).unwrap_or_default())
        && parts.next().is_some_and(|first| matches!(first, [b'0'..=b'9', rest @ ..] if is_digits(rest)))
        && parts.all(|part| matches!(part, [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']))
}

fn write_escape(out: &mut Vec<u8>, character: char) {
    let letter = match character {
        '\0' => b'0',
        '\x07'..='\r' => b"abtnvfr"[character as usize - 7],
        '\x1b' => b'e',
        '"' | '\\' => character as u8,
        '\u{85}' => b'N',
        '\u{a0}' => b'_',
        '\u{2028}' => b'L',
        '\u{2029}' => b'P',
        ..='\u{ff}' => return drop(write!(out, "\\x{:02X}", character as u32)),
        ..='\u{ffff}' => return drop(write!(out, "\\u{:04X}", character as u32)),
        _ => return drop(write!(out, "\\U{:08X}", character as u32)),
    };
    out.extend_from_slice(&[b'\\', letter]);
}

/// Base64 that is in lines, each with its break, once it fills one.
fn wrapped_base64(bytes: &[u8]) -> String {
    let digits = BASE64_STANDARD.encode(bytes);
    if digits.len() < BINARY_WIDTH {
        return digits;
    }
    digits.as_bytes().chunks(BINARY_WIDTH).flat_map(|line| line.iter().chain(b"\n")).copied().map(char::from).collect()
}

/// Whether the bare text would read as a null, a boolean, a number or a time in YAML 1.1.
#[inline]
pub fn is_typed(text: &[u8]) -> bool {
    resolve(text).is_some()
        || (matches!(text[0], b'0'..=b'9' | b'+' | b'-') && (is_timestamp(text) || is_sexagesimal(text)))
}
