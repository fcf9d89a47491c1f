//! A compiled schema.

use std::cmp::Ordering;

use charthouse_template::Pattern;
use rustc_hash::FxHashMap;

use super::data::Types;
use super::dialect::Draft;
use super::formats::Format;
use super::keywords::Shape;
use super::number::Number;

pub type NodeId = usize;
pub type Name = Box<[u8]>;

/// The schemas `true` and `false`.
pub const ANYTHING: NodeId = 0;
pub const NOTHING: NodeId = 1;

pub struct Program {
    pub root: NodeId,
    pub nodes: Vec<Node>,
    /// Each with its source.
    pub patterns: Vec<(Pattern, Name)>,
    /// By the number of the resource.
    pub anchors: Vec<Anchors>,
}

/// Where the dynamic references of inner schemas can land in one resource.
#[derive(Default)]
pub struct Anchors {
    pub dynamic: FxHashMap<Name, NodeId>,
    pub is_recursive: bool,
}

#[derive(Default)]
pub struct Node {
    pub resource: usize,
    pub types: Option<Types>,
    /// Rules about what is unevaluated come last.
    pub rules: Vec<Rule>,
}

pub enum Rule {
    /// `enum` and `const`, as canonical JSON.
    OneOfValues(Vec<Vec<u8>>),
    Format(&'static Format),
    Pattern(usize),
    /// A number must not lie on this side of the bound.
    Bound {
        bound: Number,
        side: Ordering,
        is_exclusive: bool,
    },
    MultipleOf(Number),
    /// A size must not lie on this side of the bound.
    Size {
        of: Measure,
        bound: usize,
        side: Ordering,
    },
    UniqueItems,
    Items {
        first: Vec<NodeId>,
        rest: Option<NodeId>,
    },
    Contains {
        node: NodeId,
        fewest: usize,
        most: usize,
        evaluates: bool,
    },
    Properties(Box<Properties>),
    PropertyNames(NodeId),
    /// With `when`, only in a map that has that property.
    Required {
        names: Vec<Name>,
        when: Option<Name>,
    },
    Dependent {
        node: NodeId,
        when: Name,
    },
    /// `$ref`.
    Also(NodeId),
    /// One schema of `allOf`.
    PartOfAll(NodeId),
    DynamicRef {
        fallback: NodeId,
        anchor: Name,
    },
    RecursiveRef(NodeId),
    /// A reference to a metaschema.
    Shape(Shape, Draft),
    AnyOf(Vec<NodeId>),
    OneOf(Vec<NodeId>),
    Not(NodeId),
    If {
        condition: NodeId,
        then: NodeId,
        otherwise: NodeId,
    },
    UnevaluatedItems(NodeId),
    UnevaluatedProperties(NodeId),
}

#[derive(Clone, Copy)]
pub enum Measure {
    Characters,
    Items,
    Properties,
}

#[derive(Default)]
pub struct Properties {
    pub named: FxHashMap<Name, NodeId>,
    pub matching: Vec<(usize, NodeId)>,
    pub others: Option<NodeId>,
}
