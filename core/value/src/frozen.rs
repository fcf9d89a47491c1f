use std::ops::Range;

use crate::{Depth, Dict, Fault, Heap, IntType, Key, List, ListType, Outcome, Value};

/// A table of plain data that outlives its heap and can be shared between threads: a chart's default values.
#[derive(Clone, Debug, Default)]
pub struct Frozen {
    /// The tree in depth-first order; a key precedes each entry of a map.
    nodes: Vec<Node>,
    text: Vec<u8>,
}

#[derive(Clone, Debug)]
enum Node {
    Nil,
    Bool(bool),
    Int(i64, IntType),
    Float(f64),
    Str(Range<u32>),
    Key(Range<u32>, u32),
    List(u32),
    Map(u32),
}

impl Frozen {
    pub fn new<'a>(heap: &'a Heap, table: &'a Dict<'a>) -> Outcome<Self> {
        let mut frozen = Self::default();
        frozen.add(table.into(), heap.depth())?;
        Ok(frozen)
    }

    fn add(&mut self, value: Value<'_>, depth: Depth<'_>) -> Outcome<()> {
        let node = match value {
            Value::Nil => Node::Nil,
            Value::Bool(flag) => Node::Bool(flag),
            Value::Int(number, ty) => Node::Int(number, ty),
            Value::Float(number) => Node::Float(number),
            Value::Str(text) => Node::Str(self.add_text(text, depth)?),
            Value::List(list) => {
                let depth = depth.descend(list.len())?;
                self.nodes.push(Node::List(list.len() as u32));
                return list.iter().try_for_each(|item| self.add(item, depth));
            }
            Value::Map(map) => {
                let depth = depth.descend(map.dict.len())?;
                self.nodes.push(Node::Map(map.dict.len() as u32));
                return map.dict.iter().try_for_each(|(key, item)| {
                    let text = self.add_text(key.text, depth)?;
                    self.nodes.push(Node::Key(text, key.hash));
                    self.add(item, depth)
                });
            }
            other => return Err(Fault::new(format!("a {} is not plain data", other.type_name()))),
        };
        self.nodes.push(node);
        Ok(())
    }

    fn add_text(&mut self, text: &[u8], depth: Depth<'_>) -> Outcome<Range<u32>> {
        let start = self.text.len();
        // Aliases can repeat one long string many times.
        depth.heap().check_length(start + text.len())?;
        let end = u32::try_from(start + text.len()).map_err(|_| Fault::new("the values exceed 4 GiB"))?;
        self.text.extend_from_slice(text);
        Ok(start as u32..end)
    }

    /// The bytes that it holds.
    pub fn size(&self) -> usize {
        size_of_val(&self.nodes[..]) + self.text.len()
    }

    /// A fresh, mutable copy that borrows its strings from `self`.
    pub fn thaw<'a>(&'a self, heap: &'a Heap) -> &'a Dict<'a> {
        self.read(heap, &mut self.nodes.iter()).as_table().unwrap_or_else(|| Dict::new(heap))
    }

    fn read<'a>(&'a self, heap: &'a Heap, nodes: &mut std::slice::Iter<'a, Node>) -> Value<'a> {
        let text = |range: &Range<u32>| &self.text[range.start as usize..range.end as usize];
        match nodes.next() {
            None | Some(Node::Nil | Node::Key(..)) => Value::Nil,
            Some(&Node::Bool(flag)) => Value::Bool(flag),
            Some(&Node::Int(number, ty)) => Value::Int(number, ty),
            Some(&Node::Float(number)) => Value::Float(number),
            Some(Node::Str(range)) => Value::Str(text(range)),
            Some(&Node::List(length)) => {
                List::from_fn(heap, ListType::Any, length as usize, |_| self.read(heap, nodes)).into()
            }
            Some(&Node::Map(length)) => {
                let dict = Dict::with_capacity(heap, length as usize);
                for _ in 0..length {
                    if let Some(Node::Key(range, hash)) = nodes.next() {
                        dict.push(heap, Key { text: text(range), hash: *hash }, self.read(heap, nodes));
                    }
                }
                dict.into()
            }
        }
    }
}
