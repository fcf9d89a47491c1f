//! What each verb does to each kind of value.

use super::spec::Spec;
use super::{write_named_int, write_rune};
use crate::{Depth, Heap, IntType, List, Map, Outcome, Record, Value};

/// Stands for any pointer. Go prints real addresses, which differ from run to run.
const ADDRESS: u64 = 0xc0_0000_0000;

/// The work of one digit of a float, at worst.
const STEPS_PER_DIGIT: usize = 2;

/// Appends one argument of `printf`.
pub(super) fn write_argument(heap: &Heap, out: &mut Vec<u8>, spec: Spec, verb: char, value: Value<'_>) -> Outcome<()> {
    let start = out.len();
    Printer { heap, out, spec, verb, calls_methods: true }.argument(value)?;
    heap.spend((out.len() - start) / 2)
}

struct Printer<'p> {
    heap: &'p Heap,
    out: &'p mut Vec<u8>,
    spec: Spec,
    verb: char,
    /// Go calls no `String` method inside an unexported field, or while it reports a wrong verb.
    calls_methods: bool,
}

impl<'p> Printer<'p> {
    fn write(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    fn argument(&mut self, value: Value<'_>) -> Outcome<()> {
        match (self.verb, value) {
            ('v' | 'T', Value::Nil) => self.spec.word(self.out, b"<nil>"),
            ('T', _) => self.spec.string(self.out, value.type_name().as_bytes()),
            ('p', Value::List(List { is_nil, .. }) | Value::Map(Map { is_nil, .. })) => self.address(is_nil),
            ('p', Value::Bytes(_)) => self.address(false),
            ('p', Value::Record(record)) if record.is_pointer() => self.address(false),
            ('p' | 'w', _) | (_, Value::Nil) => self.wrong_verb(value)?,
            (_, Value::Bytes(bytes)) => self.bytes(bytes, "[]byte")?,
            (_, Value::Record(record)) => self.record(record, self.heap.depth(), true)?,
            _ => self.item(value, self.heap.depth())?,
        }
        self.heap.check_length(self.out.len())
    }

    /// A value that may be inside another.
    fn item(&mut self, value: Value<'_>, depth: Depth<'p>) -> Outcome<()> {
        match value {
            Value::List(list) => self.list(list, depth),
            Value::Map(map) => self.map(map, depth),
            Value::Record(record) => self.record(record, depth, false),
            _ => self.leaf(value),
        }?;
        self.heap.check_length(self.out.len())
    }

    #[inline(never)]
    fn leaf(&mut self, value: Value<'_>) -> Outcome<()> {
        let (spec, verb) = (self.spec, self.verb);
        let float_verb = match verb {
            'v' => Some(b'g'),
            'F' => Some(b'f'),
            'b' | 'e' | 'E' | 'f' | 'g' | 'G' | 'x' | 'X' => Some(verb as u8),
            _ => None,
        };
        match (value, float_verb) {
            (Value::Nil, _) => self.write(if spec.go_syntax { "interface {}(nil)" } else { "<nil>" }),
            (Value::Bool(flag), _) if matches!(verb, 'v' | 't') => {
                spec.word(self.out, if flag { b"true" } else { b"false" });
            }
            (Value::Int(number, ty), _) => self.integer(number, ty)?,
            (Value::Float(number), Some(verb)) => self.float(spec, number, verb)?,
            (Value::Complex(real, imaginary), Some(verb)) => {
                self.write("(");
                self.float(spec, real, verb)?;
                self.float(Spec { plus: true, ..spec }, imaginary, verb)?;
                self.write("i)");
            }
            (Value::Str(text), _) if self.has_string_verb() => self.string(text),
            (Value::Bytes(bytes), _) => self.bytes(bytes, "[]uint8")?,
            _ => self.wrong_verb(value)?,
        }
        Ok(())
    }

    fn has_string_verb(&self) -> bool {
        matches!(self.verb, 'v' | 's' | 'q' | 'x' | 'X')
    }

    fn wants_stringer(&self) -> bool {
        self.calls_methods && !self.spec.go_syntax && self.has_string_verb()
    }

    fn string(&mut self, text: &[u8]) {
        match self.verb {
            'x' | 'X' => self.spec.hex_string(self.out, text, self.verb == 'X'),
            _ if self.verb == 'q' || self.spec.go_syntax => self.spec.quoted(self.out, text),
            _ => self.spec.string(self.out, text),
        }
    }

    fn float(&mut self, spec: Spec, number: f64, verb: u8) -> Outcome<()> {
        let start = self.out.len();
        spec.float(self.out, number, verb);
        self.heap.spend((self.out.len() - start + spec.precision.unwrap_or(0)).min(1100) * STEPS_PER_DIGIT)
    }

    fn integer(&mut self, number: i64, ty: IntType) -> Outcome<()> {
        let mut name = Vec::new();
        if self.wants_stringer() && write_named_int(&mut name, number, ty) {
            self.string(&name);
            return Ok(());
        }
        let (spec, verb, bits) = (self.spec, self.verb, number as u64);
        match verb {
            'v' if spec.go_syntax && ty.is_unsigned() => {
                Spec { sharp: true, ..spec }.integer(self.out, false, bits, 'x')
            }
            'v' | 'd' | 'b' | 'o' | 'O' | 'x' | 'X' => {
                let is_negative = number < 0 && !ty.is_unsigned();
                spec.integer(self.out, is_negative, if is_negative { number.unsigned_abs() } else { bits }, verb);
            }
            'c' | 'q' => spec.character(self.out, bits, verb == 'q'),
            'U' => spec.code_point(self.out, bits),
            _ => return self.wrong_verb(Value::Int(number, ty)),
        }
        Ok(())
    }

    fn address(&mut self, is_nil: bool) {
        let sharp = !self.spec.sharp;
        Spec { sharp, ..self.spec }.integer(self.out, false, if is_nil { 0 } else { ADDRESS }, 'x');
    }

    /// Writes `%!d(string=text)`.
    #[cold]
    fn wrong_verb(&mut self, value: Value<'_>) -> Outcome<()> {
        self.write("%!");
        write_rune(self.out, self.verb);
        self.write("(");
        self.write(value.type_name());
        if !value.is_nil() {
            self.write("=");
            Printer { out: self.out, verb: 'v', calls_methods: false, ..*self }.argument(value)?;
        }
        self.write(")");
        Ok(())
    }

    /// Opens a list or a map, and tells whether its content follows.
    fn open(&mut self, type_name: &str, is_nil: bool, plain: &str) -> bool {
        if !self.spec.go_syntax {
            self.write(plain);
            return true;
        }
        self.write(type_name);
        self.write(if is_nil { "(nil)" } else { "{" });
        !is_nil
    }

    fn separate(&mut self, index: usize) {
        if index > 0 {
            self.write(if self.spec.go_syntax { ", " } else { " " });
        }
    }

    fn close(&mut self) {
        self.write(if self.spec.go_syntax { "}" } else { "]" });
    }

    fn bytes(&mut self, bytes: &[u8], type_name: &str) -> Outcome<()> {
        if self.verb != 'v' && self.has_string_verb() {
            self.string(bytes);
            return Ok(());
        }
        self.heap.spend(bytes.len())?;
        self.open(type_name, false, "[");
        for (index, &byte) in bytes.iter().enumerate() {
            self.separate(index);
            self.integer(byte.into(), IntType::Uint8)?;
            self.heap.check_length(self.out.len())?;
        }
        self.close();
        Ok(())
    }

    fn list(&mut self, list: List<'_>, depth: Depth<'p>) -> Outcome<()> {
        let depth = depth.descend(list.len())?;
        if self.open(list.ty.name(), list.is_nil, "[") {
            for (index, item) in list.iter().enumerate() {
                self.separate(index);
                self.item(item, depth)?;
            }
            self.close();
        }
        Ok(())
    }

    fn map(&mut self, map: Map<'_>, depth: Depth<'p>) -> Outcome<()> {
        let depth = depth.descend(map.dict.len() * 4)?;
        if self.open(map.ty.name(), map.is_nil, "map[") {
            for (index, (key, item)) in map.dict.sorted().into_iter().enumerate() {
                self.separate(index);
                self.leaf(Value::Str(key))?;
                self.write(":");
                self.item(item, depth)?;
            }
            self.close();
        }
        Ok(())
    }

    #[inline(never)]
    fn record(&mut self, record: Record<'_>, depth: Depth<'p>, is_argument: bool) -> Outcome<()> {
        let depth = depth.descend(record.ty().fields.len())?;
        if let Some(stringer) = record.stringer().filter(|_| self.wants_stringer()) {
            let mut text = Vec::new();
            stringer(record, &mut text)?;
            self.string(&text);
            return self.heap.spend_bytes(text.len());
        }
        if let Some(write) = record.ty().go_syntax.filter(|_| self.calls_methods && self.spec.go_syntax) {
            let mut text = Vec::new();
            write(record, &mut text)?;
            self.spec.string(self.out, &text);
            return self.heap.spend_bytes(text.len());
        }
        if record.is_pointer() {
            if !is_argument {
                return self.inner_pointer(record);
            }
            self.write("&");
        }
        if self.spec.go_syntax {
            self.write(record.with_pointer(false).type_name());
        }
        self.write("{");
        for (index, field) in record.ty().fields.iter().enumerate() {
            self.separate(index);
            if self.spec.go_syntax || self.spec.field_names {
                self.write(field.name);
                self.write(":");
            }
            let calls_methods = self.calls_methods && field.is_exported();
            Printer { out: self.out, calls_methods, ..*self }.item(record.field(index)?, depth)?;
        }
        self.write("}");
        Ok(())
    }

    /// Go follows only the outermost pointer, and shows any other as an address.
    fn inner_pointer(&mut self, record: Record<'_>) -> Outcome<()> {
        match self.verb {
            'v' if self.spec.go_syntax => self.write(&format!("({})({ADDRESS:#x})", record.type_name())),
            'v' => self.address(false),
            'b' | 'o' | 'd' | 'x' | 'X' => self.spec.integer(self.out, false, ADDRESS, self.verb),
            _ => return self.wrong_verb(Value::Record(record)),
        }
        Ok(())
    }
}
