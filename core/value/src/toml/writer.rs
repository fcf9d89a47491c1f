//! Writes TOML.

use super::is_bare_key_byte;
use crate::format::{FLOAT_STEPS, write_duration, write_float, write_hex, write_typed_int};
use crate::{Depth, Fault, Heap, IntType, List, Map, Outcome, Record, Value};

/// Appends a record if it is a time, and tells whether it was.
pub type WriteTime = for<'a> fn(Record<'a>, &mut Vec<u8>) -> Outcome<bool>;

/// Appends a table as a document, and any other value as it would stand after `=`.
pub fn write(heap: &Heap, out: &mut Vec<u8>, value: Value<'_>, write_time: WriteTime) -> Outcome<()> {
    let mut writer = Writer { heap, start: out.len(), out, path: Vec::new(), write_time };
    let result = match (Shape::of(value), value) {
        (Shape::Table, _) => writer.table_body(value, heap.depth()),
        (Shape::Tables, _) => Err(Fault::new("toml: top-level values must be Go maps or structs")),
        (_, Value::Map(_)) => Ok(()),
        (_, Value::List(list)) => writer.array(list.iter(), heap.depth()),
        (_, Value::Complex(..)) => Err(Fault::new("unsupported type for key '': complex128")),
        _ => writer.inline(value, heap.depth()),
    };
    // A chart can ignore a failure and try again, so work that failed counts too.
    heap.spend((writer.out.len() - writer.start) / 4).and(result)
}

/// Appends a dotted key.
pub(super) fn write_path(out: &mut Vec<u8>, path: &[&[u8]]) {
    for (index, key) in path.iter().enumerate() {
        if index > 0 {
            out.push(b'.');
        }
        if !key.is_empty() && key.iter().copied().all(is_bare_key_byte) {
            out.extend_from_slice(key);
        } else {
            write_string(out, key);
        }
    }
}

fn write_string(out: &mut Vec<u8>, text: &[u8]) {
    out.push(b'"');
    for &byte in text {
        match byte {
            b'"' | b'\\' => out.extend_from_slice(&[b'\\', byte]),
            8..=10 | 12 | 13 => out.extend_from_slice(&[b'\\', b"btn.fr"[usize::from(byte - 8)]]),
            ..b' ' | 0x7f => {
                out.extend_from_slice(b"\\u00");
                write_hex(out, &[byte]);
            }
            _ => out.push(byte),
        }
    }
    out.push(b'"');
}

fn write_number(out: &mut Vec<u8>, number: f64) {
    if !number.is_finite() {
        out.extend(number.is_sign_negative().then_some(b'-'));
        return out.extend_from_slice(if number.is_nan() { b"nan" } else { b"inf" });
    }
    let start = out.len();
    write_float(out, number, b'g', None);
    if memchr::memchr2(b'.', b'e', &out[start..]).is_none() {
        out.extend_from_slice(b".0");
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// Left out of a table, and refused in an array.
    Nil,
    Inline,
    Table,
    /// An array of nothing but tables.
    Tables,
}

impl Shape {
    fn of(value: Value<'_>) -> Self {
        match value {
            Value::List(list) if !list.is_empty() && list.iter().all(|item| Self::of_item(item) == Self::Table) => {
                Self::Tables
            }
            _ => Self::of_item(value),
        }
    }

    fn of_item(value: Value<'_>) -> Self {
        match value {
            Value::Nil | Value::List(List { is_nil: true, .. }) | Value::Map(Map { is_nil: true, .. }) => Self::Nil,
            Value::Map(_) => Self::Table,
            Value::Record(record) if record.ty().marshal.is_none() => Self::Table,
            _ => Self::Inline,
        }
    }
}

struct Entry<'a> {
    key: &'a [u8],
    value: Value<'a>,
    shape: Shape,
}

/// The entries of a map or struct, with the tables last.
#[inline(never)]
fn entries(table: Value<'_>) -> Outcome<Vec<Entry<'_>>> {
    let pairs = match table {
        Value::Map(map) => map.dict.sorted(),
        Value::Record(record) => {
            record.exported_fields(true)?.into_iter().map(|(field, value)| (field.name.as_bytes(), value)).collect()
        }
        _ => Vec::new(),
    };
    let entries = pairs.into_iter().map(|(key, value)| Entry { key, value, shape: Shape::of(value) });
    let (mut plain, tables): (Vec<_>, _) = entries.partition(|entry| matches!(entry.shape, Shape::Nil | Shape::Inline));
    plain.extend(tables);
    Ok(plain)
}

struct Writer<'w, 'a> {
    heap: &'w Heap,
    out: &'w mut Vec<u8>,
    /// Where the document begins in `out`.
    start: usize,
    /// The keys of the open tables.
    path: Vec<&'a [u8]>,
    write_time: WriteTime,
}

impl<'w, 'a> Writer<'w, 'a> {
    fn indent(&mut self, levels: usize) {
        self.out.resize(self.out.len() + 2 * levels, b' ');
    }

    /// An item of an array of tables, and a table of the first level, follow a blank line.
    #[inline(never)]
    fn header(&mut self, is_array_item: bool) -> Outcome<()> {
        if self.out.len() > self.start && (is_array_item || self.path.len() == 1) {
            self.out.push(b'\n');
        }
        self.indent(self.path.len() - 1);
        self.out.extend_from_slice(if is_array_item { b"[[" } else { b"[" });
        write_path(self.out, &self.path);
        self.out.extend_from_slice(if is_array_item { b"]]\n" } else { b"]\n" });
        self.heap.check_length(self.out.len())
    }

    fn table_body(&mut self, table: Value<'a>, depth: Depth<'w>) -> Outcome<()> {
        let entries = entries(table)?;
        let depth = depth.descend(entries.len() * 8)?;
        for entry in entries.iter().filter(|entry| entry.shape != Shape::Nil) {
            if entry.shape == Shape::Inline {
                self.indent(self.path.len());
                self.pair(entry, depth)?;
                self.out.push(b'\n');
                continue;
            }
            self.path.push(entry.key);
            if let Value::List(tables) = entry.value {
                let depth = depth.descend(tables.len())?;
                for table in tables.iter() {
                    self.header(true)?;
                    self.table_body(table, depth)?;
                }
            } else {
                self.header(false)?;
                self.table_body(entry.value, depth)?;
            }
            self.path.pop();
        }
        Ok(())
    }

    fn pair(&mut self, entry: &Entry<'a>, depth: Depth<'w>) -> Outcome<()> {
        write_path(self.out, &[entry.key]);
        self.out.extend_from_slice(b" = ");
        self.inline(entry.value, depth)
    }

    fn inline(&mut self, value: Value<'a>, depth: Depth<'w>) -> Outcome<()> {
        match (Shape::of_item(value), value) {
            (Shape::Nil, _) => Err(Fault::new("toml: cannot encode array with nil element")),
            (Shape::Table, _) => self.inline_table(value, depth),
            (_, Value::List(list)) => self.array(list.iter(), depth),
            (_, Value::Bytes(bytes)) => {
                self.array(bytes.iter().map(|&byte| Value::Int(byte.into(), IntType::Uint8)), depth)
            }
            _ => self.scalar(value),
        }?;
        self.heap.check_length(self.out.len())
    }

    #[inline(never)]
    fn scalar(&mut self, value: Value<'a>) -> Outcome<()> {
        let mut text = Vec::new();
        match value {
            Value::Bool(flag) => self.out.extend_from_slice(if flag { b"true" } else { b"false" }),
            Value::Int(number, IntType::Duration) => {
                write_duration(&mut text, number);
                write_string(self.out, &text);
            }
            Value::Int(number, ty) => write_typed_int(self.out, number, ty),
            Value::Float(number) => write_number(self.out, number),
            Value::Str(text) => write_string(self.out, text),
            Value::Record(record) => {
                if let (false, Some(marshal)) = ((self.write_time)(record, self.out)?, record.ty().marshal) {
                    marshal(record, &mut text)?;
                    write_string(self.out, &text);
                }
            }
            _ => return Err(Fault::new(format!("unsupported type: {}", value.kind()))),
        }
        self.heap.spend(FLOAT_STEPS)
    }

    fn array(&mut self, items: impl ExactSizeIterator<Item = Value<'a>>, depth: Depth<'w>) -> Outcome<()> {
        let depth = depth.descend(items.len())?;
        self.out.push(b'[');
        for (index, item) in items.enumerate() {
            if index > 0 {
                self.out.extend_from_slice(b", ");
            }
            self.inline(item, depth)?;
        }
        self.out.push(b']');
        Ok(())
    }

    fn inline_table(&mut self, table: Value<'a>, depth: Depth<'w>) -> Outcome<()> {
        let entries = entries(table)?;
        let depth = depth.descend(entries.len() * 8)?;
        self.out.push(b'{');
        for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| entry.shape != Shape::Nil) {
            self.pair(entry, depth)?;
            // Helm writes the comma even when only nils follow.
            if index + 1 < entries.len() {
                self.out.extend_from_slice(b", ");
            }
        }
        self.out.push(b'}');
        Ok(())
    }
}
