//! The plugin's dialect of JSONPath: `spec.ports[?(@.name == 'web')].port`.

mod filter;
mod parse;

use charthouse_value::yaml::sort_as_pretty;
use charthouse_value::{Heap, Outcome, Value};

use self::filter::Filter;
use crate::yaml::{Data, Entry, Node};

pub struct Path<'a> {
    pub text: &'a str,
    /// A path that does not parse fails only the assertions that have a document to apply it to.
    steps: Result<Vec<Step>, String>,
}

enum Step {
    /// The values of these keys.
    Keys(Vec<String>),
    /// `~`: the keys themselves; with `None`, all of them.
    Names(Option<Vec<String>>),
    /// `*`.
    Children,
    Slices(Vec<Slice>),
    /// `..`: all within the node, then itself.
    Descendants,
    /// The items of a list that pass, or else the node if it does.
    Filter(Filter),
    /// A filter after `..` does not look into lists, whose items come by themselves.
    Test(Filter),
}

#[derive(Clone, Copy)]
enum Slice {
    One(i64),
    Range { from: Option<i64>, to: Option<i64>, step: i64 },
}

/// What a path leads to.
pub struct Found<'n> {
    pub nodes: Vec<Node<'n>>,
    /// If there are none: the last node on the way, and the key that it lacks.
    pub dead_end: Option<(Node<'n>, Option<String>)>,
}

impl<'a> Path<'a> {
    pub fn new(heap: &Heap, text: &'a str) -> Self {
        Self { text, steps: parse::path(heap, text) }
    }

    pub fn find<'n>(&self, heap: &Heap, root: Node<'n>) -> Result<Found<'n>, String> {
        let steps = self.steps.as_ref().map_err(|cause| format!("The path does not parse: {cause}"))?;
        walk(heap, steps, root, root).map_err(|fault| fault.message().to_owned())
    }
}

fn walk<'n>(heap: &Heap, steps: &[Step], start: Node<'n>, root: Node<'n>) -> Outcome<Found<'n>> {
    let mut nodes = vec![start];
    for step in steps {
        let mut next = Vec::new();
        for &node in &nodes {
            heap.spend(2 + node.entries().len() + node.items().len())?;
            step.take(heap, node, root, &mut next)?;
            heap.reserve::<[Node<'_>; 2]>(next.len())?;
        }
        if next.is_empty() {
            let key = if let Step::Keys(keys) = step { keys.first().cloned() } else { None };
            return Ok(Found { nodes: next, dead_end: Some((nodes[0], key)) });
        }
        nodes = next;
    }
    Ok(Found { nodes, dead_end: None })
}

impl Step {
    fn take<'n>(&self, heap: &Heap, node: Node<'n>, root: Node<'n>, found: &mut Vec<Node<'n>>) -> Outcome<()> {
        let entry = |name: &String| node.entries().iter().find(|(key, _)| key.text == name);
        match self {
            Self::Keys(names) => found.extend(names.iter().filter_map(entry).map(|&(_, value)| value)),
            Self::Names(Some(names)) => found.extend(names.iter().filter_map(entry).map(|&(key, _)| key)),
            Self::Names(None) => found.extend(sorted(node).map(|(key, _)| key)),
            Self::Children => found.extend(sorted(node).map(|(_, value)| value).chain(node.items().iter().copied())),
            Self::Slices(slices) => slices.iter().for_each(|slice| slice.take(node.items(), found)),
            Self::Descendants => {
                heap.spend(2)?;
                let within = sorted(node).flat_map(|(key, value)| [key, value]).chain(node.items().iter().copied());
                within.into_iter().try_for_each(|child| self.take(heap, child, root, found))?;
                found.push(node);
            }
            Self::Filter(filter) if let Data::List(items) = node.data => {
                for &item in items {
                    found.extend(filter.passes(heap, item, root)?.then_some(item));
                }
            }
            Self::Filter(filter) | Self::Test(filter) => found.extend(filter.passes(heap, node, root)?.then_some(node)),
        }
        Ok(())
    }
}

/// A map's entries in the order in which YAML is written, which numbers the snapshots of a wildcard.
fn sorted(node: Node<'_>) -> impl Iterator<Item = Entry<'_>> {
    let entries = node.entries();
    let mut keys: Vec<_> = (0..).zip(entries).map(|(at, (key, _))| (key.text.as_bytes(), Value::int(at))).collect();
    sort_as_pretty(&mut keys);
    keys.into_iter().filter_map(|(_, at)| if let Value::Int(at, _) = at { Some(entries[at as usize]) } else { None })
}

impl Slice {
    fn take<'n>(self, items: &[Node<'n>], found: &mut Vec<Node<'n>>) {
        let length = items.len() as i64;
        let place = |index: i64| if index < 0 { index + length } else { index };
        let item = |index: i64| items.get(usize::try_from(index).ok()?);
        match self {
            Self::One(index) => found.extend(item(place(index))),
            Self::Range { from, to, step } if step > 0 => {
                let range = from.map_or(0, place).max(0)..to.map_or(length, place).min(length);
                found.extend(range.step_by(step.min(length + 1) as usize).filter_map(item));
            }
            Self::Range { from, to, step } => {
                let range = to.map_or(-1, place).clamp(-1, length) + 1..=from.map_or(length - 1, place).min(length);
                found.extend(range.rev().step_by(-step.max(-length - 1) as usize).filter_map(item));
            }
        }
    }
}
