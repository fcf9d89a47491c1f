//! A scalar as it is written, and the text that it stands for.

use super::cursor::{break_length, find_break, is_blank};
use super::problem::{self, Problem};
use crate::Heap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    /// A `|` block.
    Literal,
    /// A `>` block.
    Folded,
}

/// A scalar whose syntax has been checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar<'a> {
    raw: &'a [u8],
    /// The column of a block's text.
    indent: u32,
    style: Style,
    /// Whether there is nothing to fold or unescape.
    is_verbatim: bool,
}

impl<'a> Scalar<'a> {
    pub(super) const EMPTY: Self = Self::new(b"", Style::Plain, true);

    #[inline]
    pub(super) const fn new(raw: &'a [u8], style: Style, is_verbatim: bool) -> Self {
        Self { raw, indent: 0, style, is_verbatim }
    }

    pub(super) fn block(raw: &'a [u8], style: Style, indent: usize) -> Self {
        Self { raw, indent: u32::try_from(indent).unwrap_or(u32::MAX), style, is_verbatim: false }
    }

    /// As it is written, with its quotes or its block header.
    #[inline]
    pub fn raw(self) -> &'a [u8] {
        self.raw
    }

    #[inline]
    pub fn style(self) -> Style {
        self.style
    }

    /// The UTF-8 that it stands for: a part of the input where possible.
    #[inline]
    pub fn text(self, heap: &'a Heap) -> &'a [u8] {
        match self.style {
            _ if !self.is_verbatim => heap.bytes(&self.decode()),
            Style::Plain => self.raw,
            _ => self.unquoted(),
        }
    }

    #[inline]
    fn unquoted(self) -> &'a [u8] {
        &self.raw[1..self.raw.len() - 1]
    }

    fn decode(self) -> Vec<u8> {
        let mut out = Vec::with_capacity(self.raw.len());
        match self.style {
            Style::Plain => unfold(&mut out, self.raw, self.style),
            Style::SingleQuoted | Style::DoubleQuoted => unfold(&mut out, self.unquoted(), self.style),
            Style::Literal | Style::Folded => self.decode_block(&mut out),
        }
        out
    }

    fn decode_block(self, out: &mut Vec<u8>) {
        let (header, _, mut rest) = split_line(self.raw);
        let chomping = header.iter().take(3).take_while(|&&byte| byte > b'#').find(|byte| matches!(byte, b'+' | b'-'));
        // Where the last line of text ended, before and after its break, and whether a next line may fold into it.
        let (mut text_end, mut line_end, mut can_fold) = (0, 0, false);
        while !rest.is_empty() {
            let (line, line_break, after) = split_line(rest);
            rest = after;
            let Some(text @ [first, ..]) = line.get(self.indent as usize..) else {
                out.extend_from_slice(line_break);
                continue;
            };
            let is_foldable = self.style == Style::Folded && !is_blank(*first);
            if can_fold && is_foldable {
                fold(out, text_end);
            }
            out.extend_from_slice(text);
            text_end = out.len();
            out.extend_from_slice(line_break);
            (line_end, can_fold) = (out.len(), is_foldable);
        }
        match chomping {
            Some(b'-') => out.truncate(text_end),
            None => out.truncate(line_end),
            Some(_) => {}
        }
    }
}

/// LS and PS are kept; every other break reads as `\n`.
fn normal_break(line_break: &[u8]) -> &[u8] {
    if matches!(line_break.len(), 1 | 2) { b"\n" } else { line_break }
}

/// The first line, its break, and the rest.
fn split_line(text: &[u8]) -> (&[u8], &[u8], &[u8]) {
    let (line, rest) = text.split_at(find_break(text).unwrap_or(text.len()));
    let (line_break, rest) = rest.split_at(break_length(rest));
    (line, normal_break(line_break), rest)
}

/// Folds the breaks from `start` on: a single one becomes a space, and of several the first is dropped.
fn fold(out: &mut Vec<u8>, start: usize) {
    match &mut out[start..] {
        [only @ b'\n'] => *only = b' ',
        [b'\n', ..] => drop(out.remove(start)),
        _ => {}
    }
}

/// Decodes the inside of a plain or quoted scalar.
fn unfold(out: &mut Vec<u8>, mut rest: &[u8], style: Style) {
    // Blanks before a break are dropped, unless they are escaped.
    let mut kept = 0;
    while let Some(&byte) = rest.first() {
        match byte {
            b'\'' if style == Style::SingleQuoted => {
                out.push(byte);
                rest = &rest[2..];
            }
            b'\\' if style == Style::DoubleQuoted => {
                if let Ok(Escape::Character(character, length)) = escape(rest) {
                    out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                    rest = &rest[length..];
                } else {
                    rest = copy_breaks(out, &rest[1 + break_length(&rest[1..])..]);
                }
            }
            _ if break_length(rest) > 0 => {
                out.truncate(kept);
                rest = copy_breaks(out, rest);
                fold(out, kept);
            }
            _ => {
                out.push(byte);
                rest = &rest[1..];
                if is_blank(byte) {
                    continue;
                }
            }
        }
        kept = out.len();
    }
}

/// Copies the breaks of the white space that `rest` starts with, and returns what follows it.
fn copy_breaks<'t>(out: &mut Vec<u8>, mut rest: &'t [u8]) -> &'t [u8] {
    loop {
        let length = break_length(rest);
        if length == 0 && !rest.first().copied().is_some_and(is_blank) {
            return rest;
        }
        out.extend_from_slice(normal_break(&rest[..length]));
        rest = &rest[length.max(1)..];
    }
}

pub(super) enum Escape {
    /// What it stands for, and its length.
    Character(char, usize),
    /// A backslash that joins two lines.
    Break,
}

/// Reads the escape that `text` starts with.
pub(super) fn escape(text: &[u8]) -> Result<Escape, Problem> {
    let hexadecimal = |digits: usize| {
        let add = |code: u32, &digit: &u8| Some(code << 4 | char::from(digit).to_digit(16)?);
        let code = text.get(2..2 + digits).and_then(|digits| digits.iter().try_fold(0, add));
        let character = char::from_u32(code.ok_or(problem::SHORT_ESCAPE)?).ok_or(problem::BAD_CODE_POINT)?;
        Ok(Escape::Character(character, 2 + digits))
    };
    // Helm refuses JSON's `\/`, and accepts `\'`.
    let character = match text.get(1).copied().unwrap_or(0) {
        same @ (b' ' | b'\t' | b'"' | b'\'' | b'\\') => char::from(same),
        b'0' => '\0',
        b'a' => '\x07',
        b'b' => '\x08',
        b't' => '\t',
        b'n' => '\n',
        b'v' => '\x0b',
        b'f' => '\x0c',
        b'r' => '\r',
        b'e' => '\x1b',
        b'N' => '\u{85}',
        b'_' => '\u{a0}',
        b'L' => '\u{2028}',
        b'P' => '\u{2029}',
        b'x' => return hexadecimal(2),
        b'u' => return hexadecimal(4),
        b'U' => return hexadecimal(8),
        _ if break_length(&text[1..]) > 0 => return Ok(Escape::Break),
        _ => return Err(problem::UNKNOWN_ESCAPE),
    };
    Ok(Escape::Character(character, 2))
}
