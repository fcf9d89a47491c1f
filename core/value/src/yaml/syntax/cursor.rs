//! A position in the text, and how it moves over space and scalars.

use super::problem::{self, Problem};
use super::scalar::{Escape, escape};
use super::source::Source;
use super::{Scalar, Step, Style};
use crate::yaml::YamlError;

/// The column of the innermost block collection; -1 outside any.
pub type Indent = isize;

const ENDS_BLOCK_PLAIN: u8 = 1;
const ENDS_FLOW_PLAIN: u8 = 2;
const ENDS_QUOTED: u8 = 4;
const ENDS_ANY: u8 = ENDS_BLOCK_PLAIN | ENDS_FLOW_PLAIN | ENDS_QUOTED;

/// For each byte, the kinds of scalar that it may interrupt.
static STOPS: [u8; 256] = {
    const fn mark(mut table: [u8; 256], mut bytes: &[u8], stops: u8) -> [u8; 256] {
        while let [byte, rest @ ..] = bytes {
            table[*byte as usize] |= stops;
            bytes = rest;
        }
        table
    }
    let table = mark([0; 256], b"\n\r\xc2\xe2", ENDS_ANY);
    let table = mark(table, b":#", ENDS_BLOCK_PLAIN | ENDS_FLOW_PLAIN);
    mark(mark(table, b",?[]{}", ENDS_FLOW_PLAIN), b"'\"\\", ENDS_QUOTED)
};

/// The length of the line break that `text` starts with, or 0. YAML 1.1 has NEL, LS and PS too.
#[inline]
pub fn break_length(text: &[u8]) -> usize {
    match text {
        [b'\r', b'\n', ..] | [0xc2, 0x85, ..] => 2,
        [b'\n' | b'\r', ..] => 1,
        [0xe2, 0x80, 0xa8 | 0xa9, ..] => 3,
        _ => 0,
    }
}

/// The offset of the first line break.
#[inline]
pub fn find_break(text: &[u8]) -> Option<usize> {
    // Subtracting borrows from the high bit of a control character.
    let is_printable_ascii = |word: u64| (word.wrapping_sub(repeated(b' ')) | word) & repeated(0x80) == 0;
    let words = text.as_chunks().0.iter().take_while(|&&word| is_printable_ascii(u64::from_le_bytes(word)));
    let may_break = |at: &usize| STOPS[usize::from(text[*at])] == ENDS_ANY;
    (words.count() * 8..text.len()).filter(may_break).find(|&at| break_length(&text[at..]) > 0)
}

#[inline]
pub fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

const fn repeated(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub text: &'a [u8],
    pub at: usize,
    pub line_start: usize,
    has_odd_breaks: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &Source<'a>) -> Self {
        Self { text: source.text, at: source.start, line_start: source.start, has_odd_breaks: source.has_odd_breaks }
    }

    /// The byte at `offset`, or 0, which the text cannot hold, past the end.
    #[inline]
    pub fn byte_at(&self, offset: usize) -> u8 {
        self.text.get(offset).copied().unwrap_or(0)
    }

    #[inline]
    pub fn byte(&self) -> u8 {
        self.byte_at(self.at)
    }

    /// In bytes, which is right wherever only indentation and indicators come before.
    #[inline]
    pub fn column(&self) -> Indent {
        (self.at - self.line_start) as Indent
    }

    /// The characters between `start` and here.
    pub fn characters_since(&self, start: usize) -> usize {
        self.text[start..self.at.min(self.text.len())].iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
    }

    #[inline]
    fn break_at(&self, offset: usize) -> usize {
        match self.byte_at(offset) {
            b'\n' => 1,
            b'\r' | 0xc2 | 0xe2 => break_length(&self.text[offset..]),
            _ => 0,
        }
    }

    /// Whether a blank, a line break or the end is at `offset`.
    #[inline]
    pub fn is_gap(&self, offset: usize) -> bool {
        self.byte_at(offset) <= b' ' || (self.has_odd_breaks && self.break_at(offset) > 0)
    }

    /// Whether `---` or `...` is here.
    #[inline]
    pub fn at_document_marker(&self) -> bool {
        self.at == self.line_start
            && matches!(self.text.get(self.at..self.at + 3), Some(b"---" | b"..."))
            && self.is_gap(self.at + 3)
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.byte() == byte;
        self.at += usize::from(found);
        found
    }

    #[inline]
    pub fn eat_break(&mut self) -> bool {
        let length = self.break_at(self.at);
        if length > 0 {
            self.at += length;
            self.line_start = self.at;
        }
        length > 0
    }

    #[inline]
    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = &self.text[self.at..];
        let length = rest.iter().position(|&byte| !wanted(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// The next eight bytes, the first lowest.
    #[inline(always)]
    fn word(&self) -> Option<u64> {
        Some(u64::from_le_bytes(*self.text.get(self.at..)?.first_chunk()?))
    }

    #[inline(always)]
    pub fn skip_spaces(&mut self) {
        while let Some(word) = self.word() {
            let others = word ^ repeated(b' ');
            if others != 0 {
                self.at += others.trailing_zeros() as usize / 8;
                return;
            }
            self.at += 8;
        }
        self.take_while(|byte| byte == b' ');
    }

    /// Moves to the next byte that has one of the bits of `stops`, or to the end.
    #[inline]
    fn skip_to(&mut self, stops: u8) {
        self.take_while(|byte| STOPS[usize::from(byte)] & stops == 0);
    }

    /// Moves eight bytes at a time, and tells whether it found a `:`, a `#`, a tab, `\r` or `\n` before the last few.
    #[inline(always)]
    fn skip_block_plain_words(&mut self) -> bool {
        while let Some(word) = self.word() {
            // Subtracting borrows from the high bit of the first byte that is equal, or is smaller.
            let equal = |byte: u8| (word ^ repeated(byte)).wrapping_sub(repeated(1));
            let found = (equal(b':') | equal(b'#') | word.wrapping_sub(repeated(b' '))) & !word & repeated(0x80);
            if found != 0 {
                self.at += found.trailing_zeros() as usize / 8;
                return true;
            }
            self.at += 8;
        }
        false
    }

    /// Moves to the line's break, or to the end.
    #[inline]
    pub fn skip_line(&mut self) {
        if self.has_odd_breaks {
            while self.at < self.text.len() && self.break_at(self.at) == 0 {
                self.at += 1;
            }
        } else {
            // Stopping inside `\r\n` is harmless.
            self.at = memchr::memchr(b'\n', &self.text[self.at..]).map_or(self.text.len(), |length| self.at + length);
        }
    }

    /// Moves over blanks, a comment and a line break, and tells whether the line had nothing else.
    pub fn finish_line(&mut self) -> bool {
        self.take_while(is_blank);
        if self.byte() == b'#' {
            self.skip_line();
        }
        self.eat_break() || self.byte() == 0
    }

    /// Whether a plain scalar starts here, given that `-`, `?` and `:` are not indicators here.
    #[inline]
    pub fn at_plain(&self) -> bool {
        !matches!(self.byte(), 0..=b'#' | b'%'..=b'\'' | b'*' | b',' | b'>' | b'@' | b'[' | b']' | b'`' | b'{'..=b'}')
    }

    /// Moves over one line's share of a plain scalar, and returns where its text ends.
    #[inline(always)]
    pub fn plain_line(&mut self, in_flow: bool) -> usize {
        let start = self.at;
        loop {
            if in_flow || self.has_odd_breaks || !self.skip_block_plain_words() {
                self.skip_to(if in_flow { ENDS_FLOW_PLAIN } else { ENDS_BLOCK_PLAIN });
            }
            let stops = match self.byte() {
                b':' => self.is_gap(self.at + 1),
                b'#' => self.at == start || is_blank(self.text[self.at - 1]),
                0xc2 | 0xe2 => self.break_at(self.at) > 0,
                byte => byte != b'\t',
            };
            if stops {
                break;
            }
            self.at += 1;
        }
        let mut end = self.at;
        while end > start && is_blank(self.text[end - 1]) {
            end -= 1;
        }
        end
    }

    /// Reads a plain scalar, and the space after it, which may reach into a later line.
    #[inline]
    pub fn plain(&mut self, parent: Indent, in_flow: bool) -> Step<Scalar<'a>> {
        let start = self.at;
        let end = self.plain_line(in_flow);
        self.continue_plain(start, end, parent, in_flow)
    }

    /// Reads the rest of a plain scalar whose first line ran from `start` to `first_end`.
    #[inline(always)]
    pub fn continue_plain(
        &mut self,
        start: usize,
        first_end: usize,
        parent: Indent,
        in_flow: bool,
    ) -> Step<Scalar<'a>> {
        let mut end = first_end;
        while self.eat_break() {
            self.skip_spaces();
            if self.byte() == b'\t' {
                if self.column() <= parent {
                    return Err(self.error(problem::TAB_IN_PLAIN, start));
                }
                self.take_while(is_blank);
            }
            if self.break_at(self.at) > 0 {
                continue;
            }
            if (!in_flow && self.column() <= parent) || self.at_document_marker() {
                break;
            }
            let line = self.at;
            end = Some(self.plain_line(in_flow)).filter(|&line_end| line_end > line).unwrap_or(end);
        }
        Ok(Scalar::new(&self.text[start..end], Style::Plain, end == first_end))
    }

    /// Reads a scalar that starts with `'` or `"`.
    pub fn quoted(&mut self) -> Step<Scalar<'a>> {
        let (start, quote) = (self.at, self.byte());
        let style = if quote == b'"' { Style::DoubleQuoted } else { Style::SingleQuoted };
        let mut is_verbatim = true;
        self.at += 1;
        loop {
            self.skip_to(ENDS_QUOTED);
            match self.byte() {
                0 => return Err(self.error(problem::OPEN_QUOTES, start)),
                byte if byte == quote => {
                    self.at += 1;
                    if style == Style::DoubleQuoted || !self.eat(quote) {
                        return Ok(Scalar::new(&self.text[start..self.at], style, is_verbatim));
                    }
                }
                b'\\' if style == Style::DoubleQuoted => match escape(&self.text[self.at..]) {
                    Ok(Escape::Character(_, length)) => self.at += length,
                    Ok(Escape::Break) => self.at += 1,
                    Err(problem) => return Err(self.error(problem, start)),
                },
                _ if !self.eat_break() => {
                    self.at += 1;
                    continue;
                }
                _ if self.at_document_marker() => return Err(self.error(problem::MARKER_IN_QUOTES, start)),
                _ => {}
            }
            is_verbatim = false;
        }
    }

    /// Reads a scalar that starts with `|` or `>`, and some of the next line's indentation.
    pub fn block(&mut self, parent: Indent) -> Step<Scalar<'a>> {
        let start = self.at;
        let style = if self.byte() == b'|' { Style::Literal } else { Style::Folded };
        self.at += 1;
        let has_chomping = self.eat(b'+') || self.eat(b'-');
        let stated = match self.byte() {
            b'0' => return Err(self.error(problem::ZERO_INDENT, start)),
            digit @ b'1'..=b'9' => Some(parent.max(0) + Indent::from(digit - b'0')),
            _ => None,
        };
        self.at += usize::from(stated.is_some());
        if !has_chomping && matches!(self.byte(), b'+' | b'-') {
            self.at += 1;
        }
        if !self.finish_line() {
            return Err(self.error(problem::BAD_BLOCK_HEADER, start));
        }
        let mut end = self.at;
        let deepest = self.skip_empty_lines(stated.unwrap_or(Indent::MAX), start)?;
        let indent = stated.unwrap_or(deepest.max(parent + 1).max(1));
        while self.column() == indent && self.byte() != 0 {
            self.skip_line();
            end = self.at;
            self.eat_break();
            self.skip_empty_lines(indent, start)?;
        }
        Ok(Scalar::block(&self.text[start..end.max(self.line_start)], style, indent as usize))
    }

    /// Moves to column `indent` of the next line that is not empty, or to its text if that comes sooner. Returns the
    /// deepest column on the way.
    #[inline]
    fn skip_empty_lines(&mut self, indent: Indent, scalar_start: usize) -> Step<Indent> {
        let mut deepest = 0;
        loop {
            let from = self.at;
            self.skip_spaces();
            self.at = self.at.min(self.line_start.saturating_add(indent as usize)).max(from);
            deepest = deepest.max(self.column());
            if self.column() < indent && self.byte() == b'\t' {
                return Err(self.error(problem::TAB_IN_BLOCK, scalar_start));
            }
            if !self.eat_break() {
                return Ok(deepest);
            }
        }
    }

    /// An error here, in the token that began at `context`.
    #[cold]
    pub fn error(&self, problem: Problem, context: usize) -> Box<YamlError> {
        self.error_at(self.at, 1, problem, context)
    }

    /// Go's scanner counts lines from 1 and its parser from 0; neither names the first line.
    #[cold]
    pub fn error_at(&self, offset: usize, first_line: usize, problem: Problem, context: usize) -> Box<YamlError> {
        let end = offset.min(self.text.len());
        let (mut at, mut breaks) = (0, usize::from(offset > end));
        while at < end {
            let length = self.break_at(at);
            breaks += usize::from(length > 0);
            at += length.max(1);
        }
        let line = if breaks == 0 { String::new() } else { format!("line {}: ", breaks + first_line) };
        let mut error = YamlError::new(end, problem.ours, format_args!("yaml: {line}{}", problem.helm));
        error.context_offset = (context < end).then_some(context);
        error
    }
}
