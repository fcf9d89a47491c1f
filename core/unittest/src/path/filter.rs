//! What stands in `[?(...)]`.

use std::cmp::Ordering;

use charthouse_template::Pattern;
use charthouse_value::{Heap, Outcome};

use super::{Step, walk};
use crate::yaml::{Data, Node};

pub enum Filter {
    Any(Vec<Filter>),
    All(Vec<Filter>),
    Not(Box<Filter>),
    /// A path that must lead somewhere, or a boolean.
    Term(Term),
    Compare(Term, Comparison, Term),
    Matches(Term, Pattern),
}

pub enum Term {
    Path { is_from_root: bool, steps: Vec<Step> },
    Text(String),
    Scalar(Data<'static>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Comparison {
    Equal,
    Unequal,
    AtMost,
    AtLeast,
    Less,
    Greater,
}

impl Filter {
    pub fn passes(&self, heap: &Heap, node: Node<'_>, root: Node<'_>) -> Outcome<bool> {
        heap.spend(2)?;
        Ok(match self {
            Self::Any(filters) | Self::All(filters) => {
                let decisive = matches!(self, Self::Any(_));
                for filter in filters {
                    if filter.passes(heap, node, root)? == decisive {
                        return Ok(decisive);
                    }
                }
                !decisive
            }
            Self::Not(filter) => !filter.passes(heap, node, root)?,
            Self::Term(term @ Term::Path { .. }) => !term.values(heap, node, root)?.is_empty(),
            Self::Term(term) => matches!(term, Term::Scalar(Data::Bool(true))),
            // Every pair must pass, and there must be one.
            Self::Compare(left, comparison, right) => {
                let left = left.values(heap, node, root)?;
                let right = right.values(heap, node, root)?;
                heap.spend(left.len().saturating_mul(right.len()))?;
                let all_hold = left.iter().all(|&left| right.iter().all(|&right| comparison.holds(order(left, right))));
                all_hold && !left.is_empty() && !right.is_empty()
            }
            Self::Matches(term, pattern) => {
                let values = term.values(heap, node, root)?;
                for value in &values {
                    if value.as_str().is_none() || !pattern.is_found_in(heap, value.text.as_bytes())? {
                        return Ok(false);
                    }
                }
                !values.is_empty()
            }
        })
    }
}

impl Term {
    fn values<'n>(&'n self, heap: &Heap, node: Node<'n>, root: Node<'n>) -> Outcome<Vec<Node<'n>>> {
        Ok(match self {
            Self::Path { is_from_root, steps } => {
                walk(heap, steps, if *is_from_root { root } else { node }, root)?.nodes
            }
            Self::Text(text) => vec![Node::str(text)],
            Self::Scalar(data) => vec![Node::new(*data)],
        })
    }
}

impl Comparison {
    fn holds(self, order: Option<Ordering>) -> bool {
        match self {
            Self::Equal => order.is_some_and(Ordering::is_eq),
            Self::Unequal => order.is_none_or(Ordering::is_ne),
            Self::AtMost => order.is_some_and(Ordering::is_le),
            Self::AtLeast => order.is_some_and(Ordering::is_ge),
            Self::Less => order.is_some_and(Ordering::is_lt),
            Self::Greater => order.is_some_and(Ordering::is_gt),
        }
    }
}

fn order(left: Node<'_>, right: Node<'_>) -> Option<Ordering> {
    let number = |node: Node<'_>| match node.data {
        Data::Int(number) => Some(number as f64),
        Data::Unsigned(number) => Some(number as f64),
        Data::Float(number) => Some(number),
        _ => None,
    };
    match (left.data, right.data) {
        (Data::Str, Data::Str) => Some(left.text.cmp(right.text)),
        (Data::Null | Data::Bool(_), _) => left.equals(right).then_some(Ordering::Equal),
        _ => number(left)?.partial_cmp(&number(right)?),
    }
}
