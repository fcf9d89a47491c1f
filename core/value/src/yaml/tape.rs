//! A document's nodes in one flat list, so that an alias can replay what it names.

use rustc_hash::FxHashMap;

use super::YamlError;
use super::syntax::{self, Event, EventKind, Scalar, Sink, Step, Style};
use crate::Heap;

/// The nodes between two checks of the limits.
const NODES_PER_CHECK: usize = 256;

/// Reading a node and building its value take about this many steps.
const STEPS_PER_NODE: usize = 8;

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub kind: NodeKind<'a>,
    pub offset: usize,
}

#[derive(Clone, Copy)]
pub enum NodeKind<'a> {
    Scalar(Scalar<'a>),
    /// A scalar's tag and text. Helm ignores the tags of collections.
    Tagged(&'a (&'a [u8], &'a [u8])),
    /// The name, and the index of the node that has it.
    Alias(&'a (&'a [u8], usize)),
    /// Its children follow it, up to the index `end`.
    List {
        end: usize,
    },
    Map {
        end: usize,
    },
}

/// The root has index 0. A text without a document has no nodes.
pub struct Tape<'a> {
    heap: &'a Heap,
    pub nodes: Vec<Node<'a>>,
    open: Vec<usize>,
    anchors: FxHashMap<&'a [u8], usize>,
    tag: Option<&'a [u8]>,
}

impl<'a> Tape<'a> {
    pub fn read(heap: &'a Heap, text: &'a [u8]) -> Step<Self> {
        syntax::parse(heap, text, || Self {
            heap,
            nodes: Vec::with_capacity((text.len() / 16).min(2048) + 4),
            open: Vec::new(),
            anchors: FxHashMap::default(),
            tag: None,
        })
    }

    /// The index after a node and all that it holds.
    #[inline]
    pub fn after(&self, index: usize) -> usize {
        match self.nodes[index].kind {
            NodeKind::List { end } | NodeKind::Map { end } => end,
            _ => index + 1,
        }
    }

    /// The items of a list, or the keys and values of a map.
    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        let end = self.after(index);
        let within = move |child: usize| (child < end).then_some(child);
        std::iter::successors(within(index + 1), move |&child| within(self.after(child)))
    }

    /// The node itself, or the one that it is an alias of.
    pub fn target(&self, index: usize) -> usize {
        if let NodeKind::Alias(&(_, target)) = self.nodes[index].kind { target } else { index }
    }

    /// Whether the node is the key `<<`.
    #[inline]
    pub fn is_merge(&self, index: usize) -> bool {
        match self.nodes[index].kind {
            NodeKind::Scalar(scalar) => scalar.raw() == b"<<" && scalar.style() == Style::Plain,
            NodeKind::Tagged(tagged) => matches!(tagged, (b"!" | b"tag:yaml.org,2002:merge", b"<<")),
            _ => false,
        }
    }

    #[cold]
    fn check_limits(&self, offset: usize) -> Step<()> {
        // The list may double, and is copied when it does.
        let fits = self.heap.reserve::<Node<'_>>(self.nodes.len() * 2);
        fits.and_then(|()| self.heap.spend(NODES_PER_CHECK * STEPS_PER_NODE))
            .map_err(|fault| YamlError::limit(offset, fault))
    }

    fn alias(&self, name: &'a [u8], offset: usize) -> Step<NodeKind<'a>> {
        let Some(&target) = self.anchors.get(name) else {
            let message = "this alias names no earlier anchor; quote text that starts with `*`";
            let name = name.escape_ascii();
            return Err(YamlError::new(offset, message, format_args!("yaml: unknown anchor '{name}' referenced")));
        };
        Ok(NodeKind::Alias(self.heap.alloc((name, target))))
    }
}

impl<'a> Sink<'a> for Tape<'a> {
    #[inline(always)]
    fn event(&mut self, Event { kind, offset, .. }: Event<'a>) -> Step<()> {
        let index = self.nodes.len();
        let kind = match kind {
            EventKind::Scalar(scalar) => match self.tag.take() {
                None => NodeKind::Scalar(scalar),
                Some(tag) => NodeKind::Tagged(self.heap.alloc((tag, scalar.text(self.heap)))),
            },
            EventKind::List | EventKind::Map => {
                self.tag = None;
                self.open.push(index);
                if matches!(kind, EventKind::List) { NodeKind::List { end: 0 } } else { NodeKind::Map { end: 0 } }
            }
            EventKind::Alias(name) => self.alias(name, offset)?,
            EventKind::End => {
                let opener = self.open.pop().map(|opener| &mut self.nodes[opener].kind);
                if let Some(NodeKind::List { end } | NodeKind::Map { end }) = opener {
                    *end = index;
                }
                return Ok(());
            }
            EventKind::Anchor(name) => {
                self.anchors.insert(name, index);
                return Ok(());
            }
            EventKind::Tag(tag) => {
                self.tag = Some(tag);
                return Ok(());
            }
        };
        self.nodes.push(Node { kind, offset });
        if index % NODES_PER_CHECK == NODES_PER_CHECK - 1 { self.check_limits(offset) } else { Ok(()) }
    }
}
