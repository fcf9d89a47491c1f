//! The whole grammar, over the scanner's tokens.

use rustc_hash::FxHashMap;

use super::cursor::Cursor;
use super::problem::{self, Problem};
use super::scanner::{Scanner, Token, TokenKind as T};
use super::source::Source;
use super::{Event, EventKind, Scalar, Sink, Step};
use crate::yaml::YamlError;
use crate::{Depth, Heap};

pub fn parse<'a>(heap: &'a Heap, source: &Source<'a>, sink: &mut dyn Sink<'a>) -> Step<()> {
    let mut parser = Parser { heap, scanner: Scanner::new(heap, Cursor::new(source)), sink, handles: <_>::default() };
    let outcome = parser.document();
    match source.flaw {
        Some(flaw) if parser.scanner.reach() >= flaw.noticed_at => Err(flaw.error()),
        _ => outcome,
    }
}

/// Where a node stands.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// The root, or an item of a block list.
    Block,
    /// A key or a value of a block map, where a list need not be indented.
    BlockKey,
    BlockValue,
    FlowKey,
    Flow,
}

impl Place {
    fn is_key(self) -> bool {
        matches!(self, Self::BlockKey | Self::FlowKey)
    }
}

struct Parser<'a, 's> {
    heap: &'a Heap,
    scanner: Scanner<'a>,
    sink: &'s mut dyn Sink<'a>,
    handles: FxHashMap<&'a [u8], &'a [u8]>,
}

impl<'a> Parser<'a, '_> {
    fn error(&self, offset: usize, problem: Problem, context: usize) -> Box<YamlError> {
        self.scanner.cursor.error_at(offset, 0, problem, context)
    }

    fn emit(&mut self, kind: EventKind<'a>, offset: usize, is_key: bool) -> Step<()> {
        self.sink.event(Event { kind, offset: offset.min(self.scanner.cursor.text.len()), is_key })
    }

    fn offset(&mut self) -> Step<usize> {
        Ok(self.scanner.peek()?.offset)
    }

    fn next_is(&mut self, kinds: &[T<'_>]) -> Step<bool> {
        Ok(kinds.contains(&self.scanner.peek()?.kind))
    }

    /// Takes the next token if it is of this kind, and returns its offset.
    fn eat(&mut self, kind: T<'_>) -> Step<Option<usize>> {
        let token = self.scanner.peek()?;
        Ok((token.kind == kind).then(|| {
            self.scanner.skip();
            token.offset
        }))
    }

    fn expect(&mut self, kind: T<'_>, problem: Problem, context: usize) -> Step<usize> {
        let offset = self.offset()?;
        self.eat(kind)?.ok_or_else(|| self.error(offset, problem, context))
    }

    fn document(&mut self) -> Step<()> {
        match self.scanner.peek()?.kind {
            T::StreamEnd => return Ok(()),
            T::Version { .. } | T::Handle { .. } | T::DocumentStart => {
                self.directives()?;
                let offset = self.expect(T::DocumentStart, problem::MISSING_DOCUMENT, usize::MAX)?;
                match self.scanner.peek()?.kind {
                    T::Version { .. } | T::Handle { .. } | T::DocumentStart | T::DocumentEnd | T::StreamEnd => {
                        self.empty(offset, Place::Block)?;
                    }
                    _ => self.node(Place::Block, self.heap.depth())?,
                }
            }
            _ => self.node(Place::Block, self.heap.depth())?,
        }
        // Helm scans the token after the root, but does not care what it is.
        self.offset().map(drop)
    }

    fn directives(&mut self) -> Step<()> {
        let mut has_version = false;
        loop {
            let Token { kind, offset, .. } = self.scanner.peek()?;
            let problem = match kind {
                T::Version { .. } if std::mem::replace(&mut has_version, true) => Some(problem::SECOND_VERSION),
                T::Version { is_supported } => (!is_supported).then_some(problem::OTHER_VERSION),
                T::Handle { handle, prefix } => self.handles.insert(handle, prefix).map(|_| problem::SECOND_HANDLE),
                _ => return Ok(()),
            };
            if let Some(problem) = problem {
                return Err(self.error(offset, problem, offset));
            }
            self.scanner.skip();
        }
    }

    fn empty(&mut self, offset: usize, place: Place) -> Step<()> {
        self.emit(EventKind::Scalar(Scalar::EMPTY), offset, place.is_key())
    }

    /// Reads the node after the indicator at `offset`, which is left out if one of `closers` comes first.
    fn optional(&mut self, offset: usize, closers: &[T<'_>], place: Place, depth: Depth<'_>) -> Step<()> {
        if self.next_is(closers)? { self.empty(offset, place) } else { self.node(place, depth) }
    }

    fn node(&mut self, place: Place, depth: Depth<'_>) -> Step<()> {
        let Some((collection, offset)) = self.start_node(place)? else { return Ok(()) };
        let depth = depth.descend(0).map_err(|fault| YamlError::limit(offset, fault))?;
        collection(self, offset, depth)?;
        self.emit(EventKind::End, offset, false)
    }

    /// Reads a scalar or an alias, or starts a collection and returns what reads its content. Apart from
    /// [`Self::node`] to keep the recursion's frames small.
    #[inline(never)]
    #[expect(clippy::type_complexity, reason = "an alias could not name `Self`")]
    fn start_node(&mut self, place: Place) -> Step<Option<(fn(&mut Self, usize, Depth<'_>) -> Step<()>, usize)>> {
        let start = self.offset()?;
        let has_properties = self.properties(place.is_key())?;
        let Token { kind, offset, .. } = self.scanner.peek()?;
        let in_block = !matches!(place, Place::Flow | Place::FlowKey);
        let (event, content): (_, Option<fn(&mut Self, usize, Depth<'_>) -> Step<()>>) = match kind {
            T::Scalar(scalar) => (EventKind::Scalar(scalar), None),
            T::Alias(name) if !has_properties => (EventKind::Alias(name), None),
            T::Item if matches!(place, Place::BlockKey | Place::BlockValue) => {
                (EventKind::List, Some(Self::flush_list))
            }
            T::BlockList if in_block => (EventKind::List, Some(Self::block_list)),
            T::BlockMap if in_block => (EventKind::Map, Some(Self::block_map)),
            T::FlowList => (EventKind::List, Some(Self::flow_list)),
            T::FlowMap => (EventKind::Map, Some(Self::flow_map)),
            _ if has_properties => return self.empty(start, place).map(|()| None),
            _ => return Err(self.error(offset, problem::MISSING_NODE, start)),
        };
        if kind != T::Item {
            self.scanner.skip();
        }
        self.emit(event, offset, place.is_key())?;
        Ok(content.map(|content| (content, offset)))
    }

    /// Reads an anchor and a tag, in either order, and tells whether there was one.
    fn properties(&mut self, is_key: bool) -> Step<bool> {
        let (mut anchor, mut tag) = (None, None);
        loop {
            let Token { kind, offset, .. } = self.scanner.peek()?;
            match kind {
                T::Anchor(name) if anchor.is_none() => anchor = Some((name, offset)),
                T::Tag { handle, suffix } if tag.is_none() => tag = Some((handle, suffix, offset)),
                _ => break,
            }
            self.scanner.skip();
        }
        if let Some((name, offset)) = anchor {
            self.emit(EventKind::Anchor(name), offset, is_key)?;
        }
        if let Some((handle, suffix, offset)) = tag {
            let prefix: &[u8] = match (self.handles.get(handle), handle) {
                (Some(prefix), _) => prefix,
                (None, b"" | b"!") => handle,
                (None, b"!!") => b"tag:yaml.org,2002:",
                _ => return Err(self.error(offset, problem::UNKNOWN_HANDLE, offset)),
            };
            self.heap.spend_bytes(prefix.len()).map_err(|fault| YamlError::limit(offset, fault))?;
            self.emit(EventKind::Tag(self.heap.bytes(&[prefix, suffix].concat())), offset, is_key)?;
        }
        Ok(anchor.is_some() || tag.is_some())
    }

    fn block_list(&mut self, start: usize, depth: Depth<'_>) -> Step<()> {
        while let Some(offset) = self.eat(T::Item)? {
            self.optional(offset, &[T::Item, T::BlockEnd], Place::Block, depth)?;
        }
        self.expect(T::BlockEnd, problem::MISSING_ITEM, start).map(drop)
    }

    /// A list at the indentation of the map that holds it.
    fn flush_list(&mut self, _start: usize, depth: Depth<'_>) -> Step<()> {
        while let Some(offset) = self.eat(T::Item)? {
            self.optional(offset, &[T::Item, T::Key, T::Value, T::BlockEnd], Place::Block, depth)?;
        }
        Ok(())
    }

    fn block_map(&mut self, start: usize, depth: Depth<'_>) -> Step<()> {
        const CLOSERS: &[T<'_>] = &[T::Key, T::Value, T::BlockEnd];
        while let Some(key) = self.eat(T::Key)? {
            self.optional(key, CLOSERS, Place::BlockKey, depth)?;
            self.value(key, CLOSERS, Place::BlockValue, depth)?;
        }
        self.expect(T::BlockEnd, problem::MISSING_KEY, start).map(drop)
    }

    /// Reads the `:` and the value of the key at `key`; both may be left out.
    fn value(&mut self, key: usize, closers: &[T<'_>], place: Place, depth: Depth<'_>) -> Step<()> {
        match self.eat(T::Value)? {
            Some(colon) => self.optional(colon, closers, place, depth),
            None => self.empty(key, place),
        }
    }

    /// Moves to the next entry of the flow collection that began at `start`, or past its `closer`.
    fn has_entry(&mut self, is_first: bool, closer: T<'_>, problem: Problem, start: usize) -> Step<bool> {
        if !is_first && !self.next_is(&[closer])? {
            self.expect(T::Comma, problem, start)?;
        }
        Ok(self.eat(closer)?.is_none())
    }

    fn flow_list(&mut self, start: usize, depth: Depth<'_>) -> Step<()> {
        let mut is_first = true;
        while self.has_entry(std::mem::take(&mut is_first), T::FlowListEnd, problem::OPEN_LIST, start)? {
            match self.eat(T::Key)? {
                Some(key) => self.pair(key, depth)?,
                None => self.node(Place::Flow, depth)?,
            }
        }
        Ok(())
    }

    /// The map of one entry in `[key: value]`.
    fn pair(&mut self, key: usize, depth: Depth<'_>) -> Step<()> {
        let depth = depth.descend(0).map_err(|fault| YamlError::limit(key, fault))?;
        self.emit(EventKind::Map, key, false)?;
        if self.next_is(&[T::Value, T::Comma, T::FlowListEnd])? {
            // Go swallows the token that shows the key to be empty.
            self.scanner.skip();
            self.empty(key, Place::FlowKey)?;
        } else {
            self.node(Place::FlowKey, depth)?;
        }
        self.value(key, &[T::Comma, T::FlowListEnd], Place::Flow, depth)?;
        self.emit(EventKind::End, key, false)
    }

    fn flow_map(&mut self, start: usize, depth: Depth<'_>) -> Step<()> {
        let mut is_first = true;
        while self.has_entry(std::mem::take(&mut is_first), T::FlowMapEnd, problem::OPEN_MAP, start)? {
            let key = self.offset()?;
            if self.eat(T::Key)?.is_some() {
                self.optional(key, &[T::Value, T::Comma, T::FlowMapEnd], Place::FlowKey, depth)?;
                self.value(key, &[T::Comma, T::FlowMapEnd], Place::Flow, depth)?;
            } else {
                self.node(Place::FlowKey, depth)?;
                self.empty(key, Place::Flow)?;
            }
        }
        Ok(())
    }
}
