//! Helm's two ways to write YAML.

mod json_pass;
mod order;
mod text;
mod unicode;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

pub(super) use json_pass::replace_invalid;
pub use text::is_typed;

use crate::format::{write_duration, write_float, write_int, write_typed_int};
use crate::{Depth, Fault, Heap, IntType, Outcome, Record, Value};

/// Appends what `sigs.k8s.io/yaml`'s `Marshal` returns, final line break included.
pub fn write(heap: &Heap, out: &mut Vec<u8>, value: Value<'_>) -> Outcome<()> {
    Writer::document(heap, out, value, Dialect::ThroughJson, &[])
}

/// Appends what `go.yaml.in/yaml/v3` writes with an indentation of 2, final line break included.
///
/// It fails only where Go panics, or at a limit.
pub fn write_pretty(heap: &Heap, out: &mut Vec<u8>, value: Value<'_>) -> Outcome<()> {
    Writer::document(heap, out, value, Dialect::Pretty, &[])
}

/// As [`write_pretty`], for what a [`Value`] cannot hold: times, and keys that are not strings. The strings at the
/// ascending addresses of `typed` stand for those, and get no quotes.
pub fn write_pretty_with(heap: &Heap, out: &mut Vec<u8>, value: Value<'_>, typed: &[usize]) -> Outcome<()> {
    Writer::document(heap, out, value, Dialect::Pretty, typed)
}

/// Puts entries in the order in which [`write_pretty`] writes them.
pub fn sort_as_pretty(entries: &mut [(&[u8], Value<'_>)]) {
    let is_ascii = entries.iter().all(|(key, _)| key.is_ascii());
    order::sort(entries, Dialect::Pretty, is_ascii);
}

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    /// `toYaml`: the value is written as JSON, read back, and written by yaml v2.
    ThroughJson,
    /// `toYamlPretty`: yaml v3.
    Pretty,
}

/// What comes before a node on its line.
#[derive(Clone, Copy, PartialEq)]
enum After {
    Nothing,
    /// `key:`, so a collection starts on the next line.
    Key,
    /// `-`, or the `:` of a long key, so a collection starts on this line.
    Indicator,
}

struct Writer<'a, 'w> {
    heap: &'w Heap,
    out: &'w mut Vec<u8>,
    dialect: Dialect,
    typed: &'w [usize],
    line_start: usize,
    /// The entries of the unfinished maps.
    entries: Vec<(&'a [u8], Value<'a>)>,
}

impl<'a, 'w> Writer<'a, 'w> {
    fn document(
        heap: &'w Heap,
        out: &'w mut Vec<u8>,
        value: Value<'a>,
        dialect: Dialect,
        typed: &'w [usize],
    ) -> Outcome<()> {
        let start = out.len();
        let mut writer = Writer { heap, out, dialect, typed, line_start: start, entries: Vec::new() };
        let outcome = writer.node(value, After::Nothing, 0, heap.depth());
        writer.new_line(0);
        heap.spend((out.len() - start) / 8 + 2)?;
        if outcome.is_err() {
            out.truncate(start);
        }
        outcome.and_then(|()| heap.check_length(out.len()))
    }

    fn is_pretty(&self) -> bool {
        self.dialect == Dialect::Pretty
    }

    #[inline]
    fn push(&mut self, bytes: &[u8]) {
        self.out.extend_from_slice(bytes);
    }

    /// Ends the line unless it is empty, and indents the next.
    #[inline]
    fn new_line(&mut self, indent: usize) {
        if self.out.len() > self.line_start {
            self.out.push(b'\n');
            self.line_start = self.out.len();
        }
        self.out.resize(self.line_start + indent, b' ');
    }

    #[inline]
    fn start_entry(&mut self, is_first: bool, after: After, indent: usize) -> Outcome<()> {
        if is_first && after == After::Indicator {
            self.out.push(b' ')
        } else {
            self.new_line(indent)
        }
        self.heap.check_length(self.out.len())
    }

    /// `indent` is the column of the node's entries, if it has any.
    fn node(&mut self, value: Value<'a>, after: After, indent: usize, depth: Depth<'_>) -> Outcome<()> {
        match value {
            Value::Map(map) if !map.dict.is_empty() => {
                let first = self.entries.len();
                self.entries.extend(map.dict.iter().map(|(key, value)| (key.text, value)));
                self.map(first, after, indent, depth)
            }
            Value::List(list) if !list.is_empty() => {
                self.list(list.len(), &|at| list.items[at].get(), after, indent, depth)
            }
            Value::Bytes(bytes @ [_, ..]) if self.is_pretty() => {
                self.list(bytes.len(), &|at| Value::int(bytes[at].into()), after, indent, depth)
            }
            Value::Record(record) if record.ty().marshal.is_none() => self.record(record, after, indent, depth),
            _ => self.scalar(value, after, indent),
        }
    }

    fn list(
        &mut self,
        length: usize,
        item: &dyn Fn(usize) -> Value<'a>,
        after: After,
        indent: usize,
        depth: Depth<'_>,
    ) -> Outcome<()> {
        let depth = depth.descend(length * 4)?;
        let indent = if after == After::Key && !self.is_pretty() { indent - 2 } else { indent };
        for at in 0..length {
            self.start_entry(at == 0, after, indent)?;
            self.out.push(b'-');
            self.node(item(at), After::Indicator, indent + 2, depth)?;
        }
        Ok(())
    }

    /// Writes the entries from `first` on, and drops them.
    fn map(&mut self, first: usize, after: After, indent: usize, depth: Depth<'_>) -> Outcome<()> {
        let depth = depth.descend((self.entries.len() - first) * 4)?;
        self.sort_entries(first)?;
        for at in first..self.entries.len() {
            let (key, value) = self.entries[at];
            self.start_entry(at == first, after, indent)?;
            let after = self.key(key, indent)?;
            self.node(value, after, indent + 2, depth)?;
        }
        self.entries.truncate(first);
        Ok(())
    }

    #[inline(never)]
    fn sort_entries(&mut self, first: usize) -> Outcome<()> {
        let (count, entries) = (self.entries.len() - first, &self.entries[first..]);
        if count < 2 {
            return Ok(());
        }
        let bytes = entries.iter().fold(0_usize, |sum, (key, _)| sum.saturating_add(key.len()));
        self.heap.check_length(bytes)?;
        self.heap.spend((count + bytes / 16).saturating_mul(count.ilog2() as usize))?;
        let is_ascii = entries.iter().all(|(key, _)| key.is_ascii());
        if !is_ascii && !self.is_pretty() {
            json_pass::drop_colliding_keys(&mut self.entries, first);
        }
        order::sort(&mut self.entries[first..], self.dialect, is_ascii);
        Ok(())
    }

    #[cold]
    fn record(&mut self, record: Record<'a>, after: After, indent: usize, depth: Depth<'_>) -> Outcome<()> {
        let first = self.entries.len();
        for (field, value) in record.exported_fields(!self.is_pretty())? {
            let tag = if self.is_pretty() { field.yaml } else { field.json };
            self.entries.extend(field.key(tag, value).map(|key| (key, value)));
        }
        if self.entries.len() == first {
            self.push(if after == After::Nothing { b"{}" } else { b" {}" });
            return Ok(());
        }
        if !self.is_pretty() {
            return self.map(first, after, indent, depth);
        }
        // yaml v3 keeps the order of the fields, and lower-cases their names.
        let depth = depth.descend(self.entries.len() - first)?;
        for (at, (name, value)) in self.entries.split_off(first).into_iter().enumerate() {
            self.start_entry(at == 0, after, indent)?;
            let after = self.key(&name.to_ascii_lowercase(), indent)?;
            self.node(value, after, indent + 2, depth)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn scalar(&mut self, value: Value<'a>, after: After, indent: usize) -> Outcome<()> {
        if after != After::Nothing {
            self.out.push(b' ');
        }
        let (indent, is_pretty) = (indent.max(2), self.is_pretty());
        match value {
            Value::Str(text) => return self.string(text, indent),
            Value::Nil => self.push(b"null"),
            Value::Bool(flag) => self.push(if flag { b"true" } else { b"false" }),
            Value::Int(number, IntType::Duration) if is_pretty => write_duration(self.out, number),
            Value::Int(number, ty) => write_typed_int(self.out, number, ty),
            Value::Float(number) if is_pretty => self.float(number),
            Value::Float(number) => self.json_number(number)?,
            Value::Complex(..) => return Err(Fault::new("YAML cannot hold a complex number")),
            // JSON tells nil from empty, and yaml v3 does not.
            Value::Map(map) => self.push(if map.is_nil && !is_pretty { b"null" } else { b"{}" }),
            Value::List(list) => self.push(if list.is_nil && !is_pretty { b"null" } else { b"[]" }),
            Value::Bytes(_) if is_pretty => self.push(b"[]"),
            Value::Bytes(bytes) => return self.string(BASE64_STANDARD.encode(bytes).as_bytes(), indent),
            Value::Record(record) => {
                let mut text = Vec::new();
                record.ty().marshal.map_or(Ok(()), |marshal| marshal(record, &mut text))?;
                if !is_pretty || record.ty().pointer_name != "*time.Time" {
                    return self.string(&text, indent);
                }
                self.push(&text);
            }
        }
        Ok(())
    }

    fn float(&mut self, number: f64) {
        match number {
            f64::INFINITY => self.push(b".inf"),
            f64::NEG_INFINITY => self.push(b"-.inf"),
            _ if number.is_nan() => self.push(b".nan"),
            _ => write_float(self.out, number, b'g', None),
        }
    }

    /// JSON writes a whole number without a point, so it comes back as an integer if it fits 64 bits.
    fn json_number(&mut self, number: f64) -> Outcome<()> {
        if !number.is_finite() {
            return Err(Fault::new("YAML goes through JSON in Helm, which cannot hold infinity or NaN"));
        }
        if number.abs() < 9e15 {
            if number as i64 as f64 == number {
                write_int(self.out, number as i64)
            } else {
                self.float(number)
            }
            return Ok(());
        }
        let digits = format!("{number}");
        if digits.parse::<i64>().is_ok() || digits.parse::<u64>().is_ok() {
            self.push(digits.as_bytes());
        } else {
            self.float(number);
        }
        Ok(())
    }
}
