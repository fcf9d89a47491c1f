//! The syntax of YAML: text in, [`Event`]s out.
//!
//! It accepts what `go.yaml.in/yaml/v2` accepts. Like Helm it reads only the first document, and looks one token past
//! it. Scalars are checked and measured but not decoded, so a sink pays only for those that it reads.

mod cursor;
mod parser;
mod problem;
mod properties;
mod scalar;
mod scanner;
mod shortcut;
mod source;

pub use super::error::Step;
pub(super) use cursor::{break_length, find_break};
pub use scalar::{Scalar, Style};
pub(super) use scanner::LONGEST_KEY;

use super::YamlError;
use crate::Heap;
use source::Source;

// What the slowest texts cost.
const STEPS_PER_PARSE: usize = 24;
const SHORTCUT_BYTES_PER_STEP: usize = 3;
const PARSER_BYTES_PER_STEP: usize = 2;

/// One step through a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event<'a> {
    pub kind: EventKind<'a>,
    /// The byte offset where it starts. UTF-16 counts as the UTF-8 that it converts to.
    pub offset: usize,
    /// Whether the node is the key of a map entry. Never set on [`EventKind::End`].
    pub is_key: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind<'a> {
    /// Names the next node.
    Anchor(&'a [u8]),
    /// The tag of the next node, in full: `!!str` is `tag:yaml.org,2002:str`.
    Tag(&'a [u8]),
    /// A node that repeats an anchored one. That the anchor exists is for the sink to check.
    Alias(&'a [u8]),
    /// A node that is left out is an empty plain scalar.
    Scalar(Scalar<'a>),
    /// Items follow, then [`Self::End`].
    List,
    /// Keys and values follow in turn, then [`Self::End`].
    Map,
    /// Its offset is that of the collection that it ends.
    End,
}

/// Receives the events of a document. An error ends the parse.
pub trait Sink<'a> {
    fn event(&mut self, event: Event<'a>) -> Step<()>;
}

impl<'a> Sink<'a> for Vec<Event<'a>> {
    fn event(&mut self, event: Event<'a>) -> Step<()> {
        self.push(event);
        Ok(())
    }
}

/// Feeds the first document of `text` to a new sink. A text without a document has no events.
///
/// A parse may start over with another sink, so a sink should change nothing but itself.
pub fn parse<'a, S: Sink<'a>>(heap: &'a Heap, text: &'a [u8], new_sink: impl Fn() -> S) -> Step<S> {
    let spend = |steps| heap.spend(steps).map_err(|fault| YamlError::limit(0, fault));
    spend(STEPS_PER_PARSE + text.len() / SHORTCUT_BYTES_PER_STEP)?;
    let source = Source::new(heap, text);
    let mut sink = new_sink();
    if shortcut::parse(heap, &source, &mut sink).is_none() {
        spend(STEPS_PER_PARSE + text.len() / PARSER_BYTES_PER_STEP)?;
        sink = new_sink();
        parser::parse(heap, &source, &mut sink)?;
    }
    Ok(sink)
}
