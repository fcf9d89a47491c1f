//! Copies values between a heap and minijinja.

use std::sync::Arc;

use charthouse_value::{Depth, Dict, Fault, Heap, List, ListType, MapType, Outcome, Record, Value};
use minijinja::Value as Owned;
use minijinja::value::ValueKind;
use rustc_hash::FxHashMap;

use super::node::{Handle, Keys, Names, Node, Observer, Shape};

/// Beyond this, a float64 no longer holds every integer.
const EXACT_INTEGERS: f64 = 9_007_199_254_740_992.0;

/// The values behind the handles of nodes.
#[derive(Default)]
pub struct Originals<'a> {
    values: Vec<Value<'a>>,
    /// The copies of `.Files` by address, as they are large and never change.
    files: FxHashMap<usize, Owned>,
}

impl<'a> Originals<'a> {
    pub fn get(&self, handle: Handle) -> Value<'a> {
        self.values[handle]
    }

    /// A copy whose maps and lists know their originals.
    pub fn copy(&mut self, heap: &'a Heap, observer: &Arc<Observer>, value: Value<'a>, names: Names) -> Outcome<Owned> {
        let address = match value {
            Value::Map(map) if map.ty == MapType::Files => Some(std::ptr::from_ref(map.dict).addr()),
            _ => None,
        };
        if let Some(known) = address.and_then(|address| self.files.get(&address)) {
            return Ok(known.clone());
        }
        let copy = Copier { observer, originals: Some(&mut self.values) }.copy(value, names, heap.depth())?;
        self.files.extend(address.map(|address| (address, copy.clone())));
        Ok(copy)
    }

    /// Stands for a value without showing it.
    pub fn refer_to(&mut self, observer: &Arc<Observer>, value: Value<'a>) -> Owned {
        Copier { observer, originals: Some(&mut self.values) }.node(value, Shape::Opaque, Vec::new())
    }

    /// A value for the engine, in which each node is its original again, with its Go types.
    pub fn restore(&self, heap: &'a Heap, value: &Owned) -> Outcome<Value<'a>> {
        to_heap(value, heap.depth(), &mut |node| node.handle.map(|handle| self.get(handle)))
    }
}

/// Copies what a function made on its own heap. None if it holds a struct, whose methods need the original.
pub fn copy_plain<'a>(heap: &'a Heap, observer: &Arc<Observer>, value: Value<'a>) -> Outcome<Option<Owned>> {
    if let Value::Record(_) = value {
        return Ok(None);
    }
    Copier { observer, originals: None }.copy(value, Names::Exact, heap.depth()).map(Some)
}

struct Copier<'c, 'a> {
    observer: &'c Arc<Observer>,
    originals: Option<&'c mut Vec<Value<'a>>>,
}

impl<'a> Copier<'_, 'a> {
    fn copy(&mut self, value: Value<'a>, names: Names, depth: Depth<'a>) -> Outcome<Owned> {
        Ok(match value {
            Value::Nil | Value::Complex(..) => ().into(),
            Value::Bool(flag) => flag.into(),
            Value::Int(number, ty) if ty.is_unsigned() => (number as u64).into(),
            Value::Int(number, _) => number.into(),
            // Helm reads every number of a values file as a float, which Jinja would print as `3.0`.
            Value::Float(number) if number.fract() == 0.0 && number.abs() <= EXACT_INTEGERS => (number as i64).into(),
            Value::Float(number) => number.into(),
            Value::Str(bytes) | Value::Bytes(bytes) => text(depth.heap(), bytes)?,
            Value::List(list) => {
                let items = self.items(list.iter(), names, depth)?;
                self.node(value, Shape::List, items)
            }
            Value::Map(map) => {
                let names = if matches!(map.ty, MapType::Strings | MapType::Files) { Names::Exact } else { names };
                let (keys, items) = self.entries(map.dict.sorted(), names, depth)?;
                self.node(value, Shape::Map(keys), items)
            }
            Value::Record(record) => self.record(record, depth)?,
        })
    }

    fn record(&mut self, record: Record<'a>, depth: Depth<'a>) -> Outcome<Owned> {
        let fields = record.exported_fields(true)?.into_iter().map(|(field, value)| (field.name.as_bytes(), value));
        let (keys, items) = self.entries(fields.collect(), Names::AnyCase, depth)?;
        let mut printed = Vec::new();
        let prints = record.ty().display.map(|display| display(record, &mut printed)).transpose()?;
        let printed = prints.map(|()| String::from_utf8_lossy(&printed).into_owned());
        Ok(self.node(Value::Record(record), Shape::Record(keys, printed), items))
    }

    fn entries(
        &mut self,
        entries: Vec<(&[u8], Value<'a>)>,
        names: Names,
        depth: Depth<'a>,
    ) -> Outcome<(Keys, Vec<Owned>)> {
        let all = entries.iter().map(|entry| text(depth.heap(), entry.0)).collect::<Outcome<_>>()?;
        Ok((Keys { all, names }, self.items(entries.iter().map(|entry| entry.1), names, depth)?))
    }

    fn items(
        &mut self,
        items: impl ExactSizeIterator<Item = Value<'a>>,
        names: Names,
        depth: Depth<'a>,
    ) -> Outcome<Vec<Owned>> {
        depth.heap().account(size_of::<Node>() + items.len() * size_of::<[Owned; 2]>());
        let depth = depth.descend(items.len())?;
        items.map(|item| self.copy(item, names, depth)).collect()
    }

    fn node(&mut self, original: Value<'a>, shape: Shape, items: Vec<Owned>) -> Owned {
        let handle = self.originals.as_mut().map(|originals| {
            originals.push(original);
            originals.len() - 1
        });
        let has_methods = match original {
            Value::Map(map) => map.ty == MapType::Files,
            Value::List(list) => matches!(list.ty, ListType::VersionSet(_)),
            _ => true,
        };
        Owned::from_object(Node { shape, items, handle, has_methods, observer: self.observer.clone() })
    }
}

fn text(heap: &Heap, bytes: &[u8]) -> Outcome<Owned> {
    heap.account(bytes.len());
    heap.spend_bytes(bytes.len())?;
    Ok(str::from_utf8(bytes).map_or_else(|_| Owned::from_bytes(bytes.to_vec()), Owned::from))
}

/// Copies a value to a heap. `original` may give what a node stands for.
pub fn to_heap<'a>(
    value: &Owned,
    depth: Depth<'a>,
    original: &mut dyn FnMut(&Node) -> Option<Value<'a>>,
) -> Outcome<Value<'a>> {
    let heap = depth.heap();
    let node = value.downcast_object_ref::<Node>();
    if let Some(original) = node.and_then(&mut *original) {
        return Ok(original);
    }
    heap.spend_bytes(value.as_bytes().map_or(0, <[u8]>::len))?;
    let failed = |error: minijinja::Error| Fault::new(error.kind().to_string());
    Ok(match value.kind() {
        ValueKind::None => Value::Nil,
        ValueKind::Bool => value.is_true().into(),
        ValueKind::Number => match value.as_i64().filter(|_| value.is_integer()) {
            Some(number) => Value::int(number),
            None => Value::Float(f64::try_from(value.clone()).map_err(failed)?),
        },
        ValueKind::String | ValueKind::Bytes => Value::string(heap, value.as_bytes().unwrap_or_default()),
        ValueKind::Seq | ValueKind::Iterable => {
            let (depth, mut items) = (depth.descend(0)?, Vec::new());
            let list = node.map_or_else(|| value.clone(), |node| node.items.clone().into());
            for item in list.try_iter().map_err(failed)? {
                heap.account(size_of::<Value<'_>>());
                items.push(to_heap(&item, depth, original)?);
            }
            List::new(heap, ListType::Any, &items).into()
        }
        ValueKind::Map => {
            let (depth, dict) = (depth.descend(0)?, Dict::new(heap));
            for (index, key) in value.try_iter().map_err(failed)?.enumerate() {
                // Going around a node's own lookup keeps each key from being traced as a read.
                let item = node.map_or_else(|| value.get_item(&key), |node| Ok(node.items[index].clone()));
                let item = to_heap(&item.map_err(failed)?, depth, original)?;
                dict.insert(heap, heap.bytes(key.to_string().as_bytes()), item);
            }
            dict.into()
        }
        ValueKind::Undefined => return Err(Fault::new("a list or map holds an undefined value")),
        _ => return Err(Fault::new("a function or a macro is not data")),
    })
}
