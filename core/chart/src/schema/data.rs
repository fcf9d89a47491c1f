//! Values as JSON Schema sees them: their types, equality and numbers.

use std::io::Write;

use charthouse_value::{Depth, Heap, List, Outcome, Value};
use rustc_hash::FxHashMap;

use super::number::Number;

/// A set of JSON types.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Types(u8);

/// Each type's name in a schema, and in a message.
const NAMES: [(&str, &str); 7] = [
    ("string", "a string"),
    ("number", "a number"),
    ("integer", "an integer"),
    ("boolean", "a boolean"),
    ("object", "a map"),
    ("array", "a list"),
    ("null", "null"),
];

impl Types {
    pub fn named(name: Value<'_>) -> Option<Self> {
        let name = name.as_str()?;
        NAMES.iter().position(|known| known.0.as_bytes() == name).map(|index| Self(1 << index))
    }

    /// A whole number has two types.
    pub fn of(value: Value<'_>) -> Self {
        Self(match value {
            Value::Str(_) => 1,
            Value::Float(number) if number.fract() != 0.0 => 2,
            Value::Float(_) | Value::Int(..) => 2 | 4,
            Value::Bool(_) => 8,
            Value::Map(_) => 16,
            Value::List(_) => 32,
            Value::Nil => 64,
            _ => 0,
        })
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// In the order in which Helm lists them.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        [6, 3, 1, 2, 0, 5, 4].into_iter().filter(move |index| self.0 >> index & 1 != 0).map(|index| NAMES[index].0)
    }

    pub fn phrases(self) -> impl Iterator<Item = &'static str> {
        NAMES.iter().enumerate().filter(move |(index, _)| self.0 >> index & 1 != 0).map(|(_, names)| names.1)
    }
}

/// JSON text that is the same for two values exactly when a schema takes them for equal.
pub fn canonical(heap: &Heap, value: Value<'_>) -> Outcome<Vec<u8>> {
    let mut out = Vec::new();
    write_canonical(&mut out, value, heap.depth())?;
    Ok(out)
}

fn write_canonical(out: &mut Vec<u8>, value: Value<'_>, depth: Depth<'_>) -> Outcome<()> {
    let start = out.len();
    depth.heap().check_length(start)?;
    match value {
        Value::List(list) => {
            let depth = depth.descend(list.len())?;
            out.push(b'[');
            for (index, item) in list.iter().enumerate() {
                out.extend(if index == 0 { "" } else { ", " }.bytes());
                write_canonical(out, item, depth)?;
            }
            out.push(b']');
            return Ok(());
        }
        Value::Map(map) => {
            let depth = depth.descend(map.dict.len() * 8)?;
            out.push(b'{');
            for (index, (key, item)) in map.dict.sorted().into_iter().enumerate() {
                out.extend(if index == 0 { "" } else { ", " }.bytes());
                write_canonical(out, Value::Str(key), depth)?;
                out.extend(b": ");
                write_canonical(out, item, depth)?;
            }
            out.push(b'}');
            return Ok(());
        }
        Value::Str(text) => {
            out.reserve(text.len() + 2);
            out.push(b'"');
            for &byte in text {
                match byte {
                    b'"' | b'\\' => out.extend([b'\\', byte]),
                    0..0x20 => _ = write!(out, "\\u{byte:04x}"),
                    _ => out.push(byte),
                }
            }
            out.push(b'"');
        }
        Value::Bool(flag) => _ = write!(out, "{flag}"),
        Value::Int(number, _) => _ = write!(out, "{number}"),
        // Adding zero turns -0 into 0.
        Value::Float(number) => _ = write!(out, "{}", number + 0.0),
        Value::Bytes(_) if let Some(number) = Number::of(value) => _ = write!(out, "{number}"),
        _ => out.extend(b"null"),
    }
    depth.heap().spend((out.len() - start) / 4 + 4)
}

/// The indices of the first two items that are equal.
pub fn find_duplicate(heap: &Heap, list: List<'_>) -> Outcome<Option<(usize, usize)>> {
    let (mut seen, mut bytes) = (FxHashMap::default(), 0);
    for (index, item) in list.iter().enumerate().filter(|_| list.len() > 1) {
        let text = canonical(heap, item)?;
        bytes += text.len() + 64;
        heap.reserve::<u8>(bytes)?;
        if let Some(first) = seen.insert(text, index) {
            return Ok(Some((first, index)));
        }
    }
    Ok(None)
}

pub fn as_number(value: Value<'_>) -> Option<f64> {
    match value {
        Value::Float(number) => Some(number),
        Value::Int(number, _) => Some(number as f64),
        _ => Number::of(value).map(|number| number.nearest),
    }
}
