//! Parses the YAML that people write, several times faster than the whole grammar: straight from text to events.
//!
//! It gives up at anything rare (tags, directives, `?` keys, tabs) and at any error. For what it accepts, its events
//! are those of the [`parser`](super::parser).

use super::cursor::{Cursor, Indent};
use super::scanner::LONGEST_KEY;
use super::source::Source;
use super::{Event, EventKind, Scalar, Sink, Style};
use crate::Heap;

/// The column that the end of the document is at.
const END: Indent = -1;

/// Deeper documents are left to the parser, whose frames are smaller.
const DEEPEST: u32 = 64;

/// `None` means that the sink must be dropped, and the text parsed again.
pub fn parse<'a>(heap: &Heap, source: &Source<'a>, sink: &mut impl Sink<'a>) -> Option<()> {
    require(source.flaw.is_none() && !source.has_odd_breaks)?;
    Shortcut { cursor: Cursor::new(source), sink, column: 0, depth_left: heap.limits().value_depth.min(DEEPEST) }
        .document()
}

#[inline]
fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

/// Between block nodes, the cursor is at the first token of a line.
struct Shortcut<'a, 's, S> {
    cursor: Cursor<'a>,
    sink: &'s mut S,
    /// The column of that token, or [`END`].
    column: Indent,
    depth_left: u32,
}

impl<'a, S: Sink<'a>> Shortcut<'a, '_, S> {
    #[inline(always)]
    fn emit(&mut self, kind: EventKind<'a>, offset: usize, is_key: bool) -> Option<()> {
        self.sink.event(Event { kind, offset, is_key }).ok()
    }

    #[inline(always)]
    fn scalar(&mut self, scalar: Scalar<'a>, offset: usize) -> Option<()> {
        self.emit(EventKind::Scalar(scalar), offset, false)
    }

    #[inline(always)]
    fn open(&mut self, kind: EventKind<'a>, offset: usize) -> Option<()> {
        self.depth_left = self.depth_left.checked_sub(1)?;
        self.emit(kind, offset, false)
    }

    #[inline(always)]
    fn close(&mut self, offset: usize) -> Option<()> {
        self.depth_left += 1;
        self.emit(EventKind::End, offset, false)
    }

    fn document(&mut self) -> Option<()> {
        self.next_token();
        if self.column == END {
            if self.cursor.byte() == 0 {
                return Some(());
            }
            require(self.cursor.byte() == b'-')?;
            self.cursor.at += 3;
            self.next_line()?;
            require(self.column != END)?;
        }
        self.node(END, true)?;
        require(self.column == END)
    }

    /// Moves over spaces, comments and line breaks. It stops at a tab, which nothing here accepts.
    #[inline]
    fn next_token(&mut self) {
        loop {
            self.cursor.skip_spaces();
            match self.cursor.byte() {
                b'#' => self.cursor.skip_line(),
                b'\n' | b'\r' => {}
                0 => break self.column = END,
                b'-' | b'.' if self.cursor.at_document_marker() => break self.column = END,
                _ => break self.column = self.cursor.column(),
            }
            self.cursor.eat_break();
        }
    }

    /// Requires that the rest of the line is empty, and moves to the next token.
    #[inline]
    fn next_line(&mut self) -> Option<()> {
        require(self.cursor.eat_break() || self.cursor.finish_line())?;
        self.next_token();
        Some(())
    }

    #[inline]
    fn at_item(&self) -> bool {
        self.cursor.byte() == b'-' && self.cursor.is_gap(self.cursor.at + 1)
    }

    #[inline]
    fn at_plain(&self) -> bool {
        self.cursor.at_plain()
            && !(matches!(self.cursor.byte(), b'-' | b'?' | b':') && self.cursor.is_gap(self.cursor.at + 1))
    }

    /// Whether the `:` of a key that began at `start` is here.
    #[inline]
    fn at_colon(&self, start: usize) -> bool {
        self.cursor.byte() == b':' && start >= self.cursor.line_start && self.cursor.at - start <= LONGEST_KEY
    }

    /// Reads a block node that starts here, inside the collection at column `parent`.
    #[inline(always)]
    fn node(&mut self, parent: Indent, may_be_block: bool) -> Option<()> {
        let start = self.cursor.at;
        if !self.at_plain() {
            return self.marked_node(parent, may_be_block);
        }
        let end = self.cursor.plain_line(false);
        if self.cursor.byte() == b':' {
            require(may_be_block)?;
            return self.map(Scalar::new(&self.cursor.text[start..end], Style::Plain, true), start);
        }
        let scalar = self.cursor.continue_plain(start, end, parent, false).ok()?;
        // A `:` that ends a later line of the scalar is an error.
        require(self.cursor.byte() != b':')?;
        self.scalar(scalar, start)?;
        self.next_token();
        Some(())
    }

    #[inline(never)]
    fn any_node(&mut self, parent: Indent, may_be_block: bool) -> Option<()> {
        self.node(parent, may_be_block)
    }

    /// Reads a block node that starts with an indicator.
    fn marked_node(&mut self, parent: Indent, may_be_block: bool) -> Option<()> {
        let start = self.cursor.at;
        match self.cursor.byte() {
            b'-' if may_be_block => return self.list(),
            b'"' | b'\'' => {
                let scalar = self.cursor.quoted().ok()?;
                if may_be_block && self.cursor.byte() == b':' {
                    return self.map(scalar, start);
                }
                self.scalar(scalar, start)?;
            }
            b'|' | b'>' => {
                let scalar = self.cursor.block(parent).ok()?;
                self.next_token();
                return self.scalar(scalar, start);
            }
            b'[' | b'{' => self.flow_node(parent)?,
            b'*' => self.alias()?,
            _ => return None,
        }
        self.next_line()
    }

    fn alias(&mut self) -> Option<()> {
        let start = self.cursor.at;
        let name = self.cursor.anchor_name().ok()?;
        self.emit(EventKind::Alias(name), start, false)
    }

    /// Reads the node after the `:` or `-` at the cursor, in the collection at `column`.
    #[inline(always)]
    fn value(&mut self, column: Indent, in_map: bool) -> Option<()> {
        let indicator = self.cursor.at;
        self.cursor.at += 1;
        require(self.cursor.is_gap(self.cursor.at))?;
        self.cursor.skip_spaces();
        match self.cursor.byte() {
            b'\n' | b'\r' | b'#' | 0 => {
                self.next_token();
                self.value_below(column, in_map, indicator)
            }
            b'&' => self.anchored_value(column, in_map),
            _ if in_map => self.node(column, false),
            _ => self.any_node(column, true),
        }
    }

    /// Reads a node that starts on a later line than the token at `offset`, or is left out.
    fn value_below(&mut self, column: Indent, in_map: bool, offset: usize) -> Option<()> {
        if self.column > column {
            self.any_node(column, true)
        } else if in_map && self.column == column && self.at_item() {
            self.list()
        } else {
            self.scalar(Scalar::EMPTY, offset)
        }
    }

    #[cold]
    fn anchored_value(&mut self, column: Indent, in_map: bool) -> Option<()> {
        let start = self.cursor.at;
        let name = self.cursor.anchor_name().ok()?;
        self.emit(EventKind::Anchor(name), start, false)?;
        self.next_token();
        require(self.cursor.byte() != b'*')?;
        if self.cursor.line_start > start || self.column == END {
            self.value_below(column, in_map, start)
        } else {
            self.any_node(column, false)
        }
    }

    /// Reads a block map, from the `:` of its first key.
    fn map(&mut self, mut key: Scalar<'a>, start: usize) -> Option<()> {
        let (mut key_start, column) = (start, start.checked_sub(self.cursor.line_start)? as Indent);
        self.open(EventKind::Map, start)?;
        loop {
            require(self.at_colon(key_start))?;
            self.emit(EventKind::Scalar(key), key_start, true)?;
            self.value(column, true)?;
            if self.column != column {
                require(self.column < column)?;
                return self.close(start);
            }
            key_start = self.cursor.at;
            key = if self.at_plain() {
                let end = self.cursor.plain_line(false);
                Scalar::new(&self.cursor.text[key_start..end], Style::Plain, true)
            } else {
                require(matches!(self.cursor.byte(), b'"' | b'\''))?;
                self.cursor.quoted().ok()?
            };
        }
    }

    fn list(&mut self) -> Option<()> {
        let (start, column) = (self.cursor.at, self.cursor.column());
        self.open(EventKind::List, start)?;
        loop {
            self.value(column, false)?;
            if self.column != column || !self.at_item() {
                require(self.column <= column)?;
                return self.close(start);
            }
        }
    }

    fn next_in_flow(&mut self) -> Option<u8> {
        self.next_token();
        require(self.column != END)?;
        Some(self.cursor.byte())
    }

    fn flow_node(&mut self, parent: Indent) -> Option<()> {
        let start = self.cursor.at;
        let (kind, closer) = match self.cursor.byte() {
            b'[' => (EventKind::List, b']'),
            b'{' => (EventKind::Map, b'}'),
            b'*' => return self.alias(),
            _ => return self.flow_scalar(parent, false),
        };
        self.open(kind, start)?;
        self.cursor.at += 1;
        while self.next_in_flow()? != closer {
            if closer == b'}' {
                self.flow_scalar(parent, true)?;
                self.next_in_flow()?;
            }
            self.flow_node(parent)?;
            require(self.next_in_flow()? == closer || self.cursor.eat(b','))?;
        }
        self.cursor.at += 1;
        self.close(start)
    }

    /// Reads a scalar in a flow collection, and its `:` if it is a key.
    fn flow_scalar(&mut self, parent: Indent, is_key: bool) -> Option<()> {
        let start = self.cursor.at;
        let scalar = match self.cursor.byte() {
            b'"' | b'\'' => self.cursor.quoted().ok()?,
            b'?' | b':' => return None,
            _ => require(self.at_plain()).and_then(|()| self.cursor.plain(parent, true).ok())?,
        };
        if is_key {
            require(self.at_colon(start))?;
            self.cursor.at += 1;
        }
        self.emit(EventKind::Scalar(scalar), start, is_key)
    }
}
