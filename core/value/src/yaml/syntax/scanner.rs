//! Splits text into tokens, and makes indentation and keys explicit.
//!
//! Which error Helm reports, and whether it sees one that follows the document, depends on how far it has scanned. So
//! this reads ahead exactly when Go does: while the next token may yet turn out to start a key.

use std::collections::VecDeque;

use super::cursor::{Cursor, Indent, is_blank};
use super::problem::{self, Problem};
use super::{Scalar, Step};
use crate::Heap;

/// The most characters between the start of a key that has no `?` and its `:`.
pub const LONGEST_KEY: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum TokenKind<'a> {
    Version { is_supported: bool },
    Handle { handle: &'a [u8], prefix: &'a [u8] },
    DocumentStart,
    DocumentEnd,
    StreamEnd,
    BlockList,
    BlockMap,
    BlockEnd,
    FlowList,
    FlowListEnd,
    FlowMap,
    FlowMapEnd,
    Comma,
    Item,
    Key,
    Value,
    Alias(&'a [u8]),
    Anchor(&'a [u8]),
    Tag { handle: &'a [u8], suffix: &'a [u8] },
    Scalar(Scalar<'a>),
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: TokenKind<'a>,
    /// One past the text's length stands for the line that Go adds to an unfinished last line.
    pub offset: usize,
    /// How many flow collections it is in.
    level: usize,
}

/// A token that starts a key if a `:` follows soon enough.
#[derive(Clone, Copy, Default)]
struct Candidate {
    is_open: bool,
    /// Whether it is at the indentation of a block collection, where only a key can be.
    is_required: bool,
    /// Whether the parser must wait for the outcome.
    holds_back: bool,
    /// How many tokens come before it.
    number: usize,
    offset: usize,
    column: Indent,
}

pub struct Scanner<'a> {
    heap: &'a Heap,
    pub cursor: Cursor<'a>,
    queue: VecDeque<Token<'a>>,
    taken: usize,
    is_ready: bool,
    indent: Indent,
    outer_indents: Vec<Indent>,
    candidate: Candidate,
    /// One for each flow collection that is open.
    outer_candidates: Vec<Candidate>,
    may_start_key: bool,
    last_token_start: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(heap: &'a Heap, cursor: Cursor<'a>) -> Self {
        Self {
            heap,
            cursor,
            queue: VecDeque::new(),
            taken: 0,
            is_ready: false,
            indent: -1,
            outer_indents: Vec::new(),
            candidate: Candidate::default(),
            outer_candidates: Vec::new(),
            may_start_key: true,
            last_token_start: 0,
        }
    }

    /// The last offset that Go would have looked at by now.
    pub fn reach(&self) -> usize {
        self.cursor.at.max(self.last_token_start + 3)
    }

    pub fn peek(&mut self) -> Step<Token<'a>> {
        while !self.is_ready {
            self.is_ready = !self.needs_more()?;
            if !self.is_ready {
                self.scan()?;
            }
        }
        Ok(self.queue[0])
    }

    /// Drops the token that [`Self::peek`] returned.
    pub fn skip(&mut self) {
        self.queue.pop_front();
        self.taken += 1;
        self.is_ready = false;
    }

    fn needs_more(&mut self) -> Step<bool> {
        let Some(next) = self.queue.front() else { return Ok(true) };
        if next.level > self.outer_candidates.len() {
            return Ok(false);
        }
        let candidate = self.outer_candidates.get_mut(next.level).unwrap_or(&mut self.candidate);
        Ok(candidate.holds_back && candidate.number == self.taken && candidate.is_alive(&self.cursor)?)
    }

    fn in_flow(&self) -> bool {
        !self.outer_candidates.is_empty()
    }

    fn scan(&mut self) -> Step<()> {
        if self.cursor.at > self.cursor.text.len() {
            return self.end_stream();
        }
        self.skip_space();
        let (offset, level, in_flow) = (self.cursor.at, self.outer_candidates.len(), self.in_flow());
        self.last_token_start = offset;
        let column = self.cursor.column();
        if !in_flow && self.may_start_key {
            self.close_blocks(column);
        } else if !in_flow && self.candidate.offset < self.cursor.line_start && column / 4 < self.indent {
            // The line began inside a scalar or a flow collection, so its bytes may not be its columns.
            self.close_blocks(self.cursor.characters_since(self.cursor.line_start) as Indent);
        }
        let before_gap = self.cursor.is_gap(offset + 1);
        let kind = match self.cursor.byte() {
            0 => return self.end_stream(),
            b'%' if column == 0 => {
                self.end_document()?;
                self.cursor.directive(self.heap)?
            }
            marker if self.cursor.at_document_marker() => {
                self.end_document()?;
                self.cursor.at += 3;
                if marker == b'-' { TokenKind::DocumentStart } else { TokenKind::DocumentEnd }
            }
            b'[' => self.open_flow(TokenKind::FlowList)?,
            b'{' => self.open_flow(TokenKind::FlowMap)?,
            b']' => self.close_flow(TokenKind::FlowListEnd)?,
            b'}' => self.close_flow(TokenKind::FlowMapEnd)?,
            b',' => self.indicator(TokenKind::Comma, true)?,
            b'-' if before_gap => {
                self.open_block_here(TokenKind::BlockList, problem::MISPLACED_ITEM)?;
                self.indicator(TokenKind::Item, true)?
            }
            b'?' if before_gap || in_flow => {
                self.open_block_here(TokenKind::BlockMap, problem::MISPLACED_KEY)?;
                self.indicator(TokenKind::Key, !in_flow)?
            }
            b':' if before_gap || in_flow => self.colon()?,
            b'|' | b'>' if !in_flow => {
                self.drop_candidate()?;
                self.may_start_key = true;
                TokenKind::Scalar(self.cursor.block(self.indent)?)
            }
            byte @ (b'*' | b'&' | b'!' | b'\'' | b'"') => {
                self.note_candidate()?;
                match byte {
                    b'*' => TokenKind::Alias(self.cursor.anchor_name()?),
                    b'&' => TokenKind::Anchor(self.cursor.anchor_name()?),
                    b'!' => self.cursor.tag(self.heap)?,
                    _ => TokenKind::Scalar(self.cursor.quoted()?),
                }
            }
            _ if self.cursor.at_plain() => {
                self.note_candidate()?;
                let scalar = self.cursor.plain(self.indent, in_flow)?;
                self.may_start_key = self.cursor.line_start > offset + scalar.raw().len();
                TokenKind::Scalar(scalar)
            }
            b'\t' => return Err(self.cursor.error(problem::STRAY_TAB, offset)),
            _ => return Err(self.cursor.error(problem::STRAY_CHARACTER, offset)),
        };
        self.queue.push_back(Token { kind, offset, level });
        Ok(())
    }

    fn skip_space(&mut self) {
        loop {
            self.cursor.skip_spaces();
            // Helm refuses a tab wherever a key could start, even on a line that holds nothing else.
            if self.in_flow() || !self.may_start_key {
                self.cursor.take_while(is_blank);
            }
            if self.cursor.byte() == b'#' {
                self.cursor.skip_line();
            }
            if !self.cursor.eat_break() {
                return;
            }
            self.may_start_key |= !self.in_flow();
        }
    }

    fn end_stream(&mut self) -> Step<()> {
        self.cursor.at += usize::from(self.cursor.column() > 0);
        self.cursor.line_start = self.cursor.at;
        self.end_document()?;
        self.insert(None, TokenKind::StreamEnd, self.cursor.at);
        Ok(())
    }

    fn end_document(&mut self) -> Step<()> {
        if !self.in_flow() {
            self.close_blocks(-1);
        }
        self.may_start_key = false;
        self.drop_candidate()
    }

    fn indicator(&mut self, kind: TokenKind<'a>, may_start_key: bool) -> Step<TokenKind<'a>> {
        self.drop_candidate()?;
        self.may_start_key = may_start_key;
        self.cursor.at += 1;
        Ok(kind)
    }

    fn open_flow(&mut self, kind: TokenKind<'a>) -> Step<TokenKind<'a>> {
        self.note_candidate()?;
        self.outer_candidates.push(self.candidate);
        self.candidate = Candidate { number: self.taken + self.queue.len(), ..Candidate::default() };
        self.indicator(kind, true)
    }

    fn close_flow(&mut self, kind: TokenKind<'a>) -> Step<TokenKind<'a>> {
        self.indicator(kind, false)?;
        if let Some(outer) = self.outer_candidates.pop() {
            // Go loses track of a collection that held no candidate, so `[]: x` is not an entry to it.
            self.candidate =
                Candidate { holds_back: outer.holds_back && outer.number != self.candidate.number, ..outer };
        }
        Ok(kind)
    }

    fn colon(&mut self) -> Step<TokenKind<'a>> {
        if !self.candidate.is_alive(&self.cursor)? {
            self.open_block_here(TokenKind::BlockMap, problem::MISPLACED_VALUE)?;
            return self.indicator(TokenKind::Value, !self.in_flow());
        }
        let Candidate { number, offset, column, .. } = self.candidate;
        self.candidate.is_open = false;
        let place = number.checked_sub(self.taken);
        self.insert(place, TokenKind::Key, offset);
        if self.deepen(column) {
            self.insert(place, TokenKind::BlockMap, offset);
        }
        self.indicator(TokenKind::Value, false)
    }

    /// Queues a token at `place`, or last.
    fn insert(&mut self, place: Option<usize>, kind: TokenKind<'a>, offset: usize) {
        let token = Token { kind, offset, level: self.outer_candidates.len() };
        self.queue.insert(place.unwrap_or(self.queue.len()), token);
    }

    fn open_block_here(&mut self, kind: TokenKind<'a>, misplaced: Problem) -> Step<()> {
        if !self.in_flow() && !self.may_start_key {
            return Err(self.cursor.error(misplaced, self.cursor.at));
        }
        if self.deepen(self.cursor.column()) {
            self.insert(None, kind, self.cursor.at);
        }
        Ok(())
    }

    /// Enters a block collection if `column` starts a new one.
    fn deepen(&mut self, column: Indent) -> bool {
        let is_deeper = !self.in_flow() && column > self.indent;
        if is_deeper {
            self.outer_indents.push(std::mem::replace(&mut self.indent, column));
        }
        is_deeper
    }

    fn close_blocks(&mut self, column: Indent) {
        while self.indent > column {
            self.insert(None, TokenKind::BlockEnd, self.cursor.at);
            self.indent = self.outer_indents.pop().unwrap_or(-1);
        }
    }

    fn note_candidate(&mut self) -> Step<()> {
        if std::mem::take(&mut self.may_start_key) {
            self.drop_candidate()?;
            let column = self.cursor.column();
            self.candidate = Candidate {
                is_open: true,
                is_required: !self.in_flow() && column == self.indent,
                holds_back: true,
                number: self.taken + self.queue.len(),
                offset: self.cursor.at,
                column,
            };
        }
        Ok(())
    }

    fn drop_candidate(&mut self) -> Step<()> {
        self.candidate.close(&self.cursor)
    }
}

impl Candidate {
    fn close(&mut self, cursor: &Cursor<'_>) -> Step<()> {
        if std::mem::take(&mut self.is_open) && self.is_required {
            // Go reports the line that it has reached, but the key is where the fault is.
            let mut error = cursor.error(problem::MISSING_COLON, usize::MAX);
            error.offset = self.offset;
            return Err(error);
        }
        Ok(())
    }

    /// Whether a `:` at the cursor would make it a key.
    fn is_alive(&mut self, cursor: &Cursor<'_>) -> Step<bool> {
        let is_far = || match cursor.at - self.offset {
            ..=LONGEST_KEY => false,
            // No character takes more than four bytes.
            bytes => bytes > 4 * LONGEST_KEY + 1 || cursor.characters_since(self.offset) > LONGEST_KEY,
        };
        if self.is_open && (self.offset < cursor.line_start || is_far()) {
            self.close(cursor)?;
        }
        Ok(self.is_open)
    }
}
