//! Writes JSON.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::format::{FLOAT_STEPS, decode_rune, write_float, write_hex, write_typed_int};
use crate::{Depth, Dict, Fault, Heap, List, Map, Outcome, Record, Value};

/// Real values are shallower, and so pay nothing for the search for cycles.
const FIRST_WATCHED_LEVEL: usize = 32;

/// Which of Go's ways to write JSON.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// `json.Marshal`, which escapes `<`, `>` and `&`.
    Compact,
    /// `json.MarshalIndent` with two spaces.
    Indented,
    /// Compact, with `<`, `>` and `&` as they are.
    Raw,
}

/// Appends a value. Floats that are not finite, complex numbers and cycles are ordinary faults, as in Go.
pub fn write(heap: &Heap, out: &mut Vec<u8>, value: Value<'_>, style: Style) -> Outcome<()> {
    let start = out.len();
    let result = Writer { heap, out, style, level: 0, watched: Vec::new() }.value(value, heap.depth());
    // A chart can ignore a failure and try again, so work that failed counts too.
    heap.spend((out.len() - start) / 4).and(result)
}

/// Appends a finite float as JSON has it.
fn write_number(out: &mut Vec<u8>, number: f64) {
    if number == 0.0 || (1e-6..1e21).contains(&number.abs()) {
        return write_float(out, number, b'f', None);
    }
    write_float(out, number, b'e', None);
    if let [.., b'e', b'-', b'0', _] = out[..] {
        out.remove(out.len() - 2);
    }
}

/// Appends padded base64, which is how JSON holds a `[]byte`.
pub fn write_base64(out: &mut Vec<u8>, bytes: &[u8]) {
    let start = out.len();
    out.resize(start + bytes.len().div_ceil(3) * 4, 0);
    STANDARD.encode_slice(bytes, &mut out[start..]).expect("room was made for the text");
}

struct Writer<'w, 'a> {
    heap: &'w Heap,
    out: &'w mut Vec<u8>,
    style: Style,
    level: usize,
    /// The open dicts from [`FIRST_WATCHED_LEVEL`] down.
    watched: Vec<&'a Dict<'a>>,
}

impl<'w, 'a> Writer<'w, 'a> {
    fn value(&mut self, value: Value<'a>, depth: Depth<'w>) -> Outcome<()> {
        match value {
            Value::Nil | Value::List(List { is_nil: true, .. }) | Value::Map(Map { is_nil: true, .. }) => {
                self.out.extend_from_slice(b"null");
            }
            Value::Bool(flag) => self.out.extend_from_slice(if flag { b"true" } else { b"false" }),
            Value::Int(number, ty) => write_typed_int(self.out, number, ty),
            Value::Float(number) if number.is_finite() => {
                self.heap.spend(FLOAT_STEPS)?;
                write_number(self.out, number);
            }
            Value::Float(_) => return Err(Fault::new("JSON cannot hold a number that is infinite or NaN")),
            Value::Complex(..) => return Err(Fault::new("JSON cannot hold a complex number")),
            Value::Str(text) => self.string(text)?,
            Value::Bytes(bytes) => {
                self.out.push(b'"');
                write_base64(self.out, bytes);
                self.out.push(b'"');
            }
            Value::List(list) => self.array(list, depth)?,
            Value::Map(map) => self.dict(map.dict, depth)?,
            Value::Record(record) => self.record(record, depth)?,
        }
        self.heap.check_length(self.out.len())
    }

    fn new_line(&mut self) {
        if self.style == Style::Indented {
            self.out.push(b'\n');
            self.out.resize(self.out.len() + 2 * self.level, b' ');
        }
    }

    fn open(&mut self, bracket: u8) {
        self.out.push(bracket);
        self.level += 1;
    }

    fn begin_item(&mut self, index: usize) {
        if index > 0 {
            self.out.push(b',');
        }
        self.new_line();
    }

    fn close(&mut self, bracket: u8, is_empty: bool) {
        self.level -= 1;
        if !is_empty {
            self.new_line();
        }
        self.out.push(bracket);
    }

    fn array(&mut self, list: List<'a>, depth: Depth<'w>) -> Outcome<()> {
        let depth = depth.descend(list.len())?;
        self.open(b'[');
        for (index, item) in list.iter().enumerate() {
            self.begin_item(index);
            self.value(item, depth)?;
        }
        self.close(b']', list.is_empty());
        Ok(())
    }

    fn dict(&mut self, dict: &'a Dict<'a>, depth: Depth<'w>) -> Outcome<()> {
        if self.level >= FIRST_WATCHED_LEVEL {
            self.heap.spend_bytes(self.watched.len())?;
            if self.watched.iter().any(|&open| std::ptr::eq(open, dict)) {
                return Err(Fault::new("JSON cannot hold a dict that contains itself"));
            }
            self.watched.push(dict);
        }
        self.object(&dict.sorted(), depth)?;
        self.watched.pop();
        Ok(())
    }

    fn object(&mut self, entries: &[(&[u8], Value<'a>)], depth: Depth<'w>) -> Outcome<()> {
        let depth = depth.descend(entries.len() * 4)?;
        self.open(b'{');
        for (index, &(key, item)) in entries.iter().enumerate() {
            self.begin_item(index);
            self.string(key)?;
            self.out.extend_from_slice(if self.style == Style::Indented { b": " } else { b":" });
            self.value(item, depth)?;
        }
        self.close(b'}', entries.is_empty());
        Ok(())
    }

    #[inline(never)]
    fn record(&mut self, record: Record<'a>, depth: Depth<'w>) -> Outcome<()> {
        if let Some(marshal) = record.ty().marshal {
            let mut text = Vec::new();
            marshal(record, &mut text)?;
            return self.string(&text);
        }
        let mut entries = Vec::new();
        for (field, value) in record.exported_fields(true)? {
            entries.extend(field.key(field.json, value).map(|key| (key, value)));
        }
        self.object(&entries, depth)
    }

    #[inline(never)]
    fn string(&mut self, mut text: &[u8]) -> Outcome<()> {
        let escapes_html = self.style != Style::Raw;
        let is_special = |&byte: &u8| {
            matches!(byte, ..b' ' | b'"' | b'\\' | 0x80..) || (escapes_html && matches!(byte, b'<' | b'>' | b'&'))
        };
        self.out.push(b'"');
        while let Some(at) = text.iter().position(is_special) {
            self.out.extend_from_slice(&text[..at]);
            let (rune, length) = decode_rune(&text[at..]);
            match rune {
                '"' | '\\' => self.out.extend_from_slice(&[b'\\', text[at]]),
                '\u{8}'..='\n' | '\u{c}' | '\r' => {
                    self.out.extend_from_slice(&[b'\\', b"btn.fr"[usize::from(text[at] - 8)]]);
                }
                _ if length == 1 || matches!(rune, '\u{2028}' | '\u{2029}') => {
                    self.out.extend_from_slice(b"\\u");
                    write_hex(self.out, &(rune as u16).to_be_bytes());
                }
                _ => self.out.extend_from_slice(&text[at..at + length]),
            }
            text = &text[at + length..];
            self.heap.check_length(self.out.len())?;
        }
        self.out.extend_from_slice(text);
        self.out.push(b'"');
        Ok(())
    }
}
