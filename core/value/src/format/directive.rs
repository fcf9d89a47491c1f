//! The format string of `printf`.

use super::printer::write_argument;
use super::spec::Spec;
use super::{decode_rune, write_rune, write_value};
use crate::{Heap, IntType, Outcome, Value};

/// The largest width or precision that Go takes from an argument.
const LARGEST_AMOUNT: usize = 1_000_000;

/// Appends what `fmt.Sprintf` returns.
pub fn write_formatted(heap: &Heap, out: &mut Vec<u8>, format: &[u8], args: &[Value<'_>]) -> Outcome<()> {
    heap.spend(format.len() / 4 + args.len())?;
    let mut reader = Reader { rest: format, args, next: 0, is_reordered: false, has_bad_index: false };
    while let Some(at) = reader.rest.iter().position(|&byte| byte == b'%') {
        out.extend_from_slice(&reader.rest[..at]);
        reader.rest = &reader.rest[at + 1..];
        match (reader.rest.first(), args.get(reader.next).copied()) {
            (Some(b's'), Some(value @ Value::Str(_)))
            | (Some(b'd'), Some(value @ Value::Int(_, IntType::Int | IntType::Int64)))
            | (Some(b'v'), Some(value)) => {
                write_value(heap, out, value)?;
                reader.rest = &reader.rest[1..];
                reader.next += 1;
            }
            _ => reader.directive(heap, out)?,
        }
    }
    out.extend_from_slice(reader.rest);
    if !reader.is_reordered && reader.next < args.len() {
        write_extra(heap, out, &args[reader.next..])?;
    }
    Ok(())
}

#[cold]
fn write_extra(heap: &Heap, out: &mut Vec<u8>, extra: &[Value<'_>]) -> Outcome<()> {
    for (index, &value) in extra.iter().enumerate() {
        out.extend_from_slice(if index == 0 { b"%!(EXTRA " } else { b", " });
        if !value.is_nil() {
            out.extend_from_slice(value.type_name().as_bytes());
            out.push(b'=');
        }
        write_value(heap, out, value)?;
    }
    out.push(b')');
    Ok(())
}

struct Reader<'f, 'a> {
    rest: &'f [u8],
    args: &'f [Value<'a>],
    next: usize,
    /// Whether any directive had an `[n]`. Go then does not report extra arguments.
    is_reordered: bool,
    has_bad_index: bool,
}

impl<'a> Reader<'_, 'a> {
    /// Reads and prints what follows a `%`.
    fn directive(&mut self, heap: &Heap, out: &mut Vec<u8>) -> Outcome<()> {
        self.has_bad_index = false;
        let mut spec = self.spec(heap, out)?;
        let (verb, length) = decode_rune(self.rest);
        self.rest = &self.rest[length..];
        if length == 0 {
            out.extend_from_slice(b"%!(NOVERB)");
        } else if verb == '%' {
            out.push(b'%');
        } else if self.has_bad_index {
            complain(out, verb, "(BADINDEX)");
        } else if let Some(value) = self.argument() {
            if matches!(verb, 'v' | 'w') {
                spec = Spec { go_syntax: spec.sharp, field_names: spec.plus, sharp: false, plus: false, ..spec };
            }
            write_argument(heap, out, spec, verb, value)?;
        } else {
            complain(out, verb, "(MISSING)");
        }
        heap.check_length(out.len())
    }

    fn spec(&mut self, heap: &Heap, out: &mut Vec<u8>) -> Outcome<Spec> {
        let mut spec = self.flags();
        let mut follows_index = self.index(heap)?;
        if self.eat(b'*') {
            match self.amount() {
                Some(width) => {
                    spec.width = width.unsigned_abs() as usize;
                    spec.minus |= width < 0;
                }
                None => out.extend_from_slice(b"%!(BADWIDTH)"),
            }
            follows_index = false;
        } else if let Some(width) = take_number(&mut self.rest) {
            spec.width = width;
            self.has_bad_index |= follows_index;
        }
        // A dot that ends the format is the verb.
        if self.rest.len() > 1 && self.eat(b'.') {
            self.has_bad_index |= follows_index;
            follows_index = self.index(heap)?;
            if self.eat(b'*') {
                spec.precision = self.amount().and_then(|precision| precision.try_into().ok());
                if spec.precision.is_none() {
                    out.extend_from_slice(b"%!(BADPREC)");
                }
                follows_index = false;
            } else {
                spec.precision = take_number(&mut self.rest).or(Some(0));
            }
        }
        if !follows_index {
            self.index(heap)?;
        }
        Ok(spec)
    }

    fn flags(&mut self) -> Spec {
        let mut spec = Spec::default();
        loop {
            match self.rest.first() {
                Some(b'+') => spec.plus = true,
                Some(b'-') => spec.minus = true,
                Some(b'#') => spec.sharp = true,
                Some(b' ') => spec.space = true,
                Some(b'0') => spec.zero = true,
                _ => return spec,
            }
            self.rest = &self.rest[1..];
        }
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.rest.first() == Some(&byte) && self.rest.split_off_first().is_some()
    }

    fn argument(&mut self) -> Option<Value<'a>> {
        let value = *self.args.get(self.next)?;
        self.next += 1;
        Some(value)
    }

    /// The argument of a `*`.
    fn amount(&mut self) -> Option<i64> {
        let Value::Int(number, ty) = self.argument()? else { return None };
        (number.unsigned_abs() <= LARGEST_AMOUNT as u64 && (number >= 0 || !ty.is_unsigned())).then_some(number)
    }

    /// Reads an `[n]`, and tells whether a well-formed one was there.
    fn index(&mut self, heap: &Heap) -> Outcome<bool> {
        let is_long_enough = self.rest.len() >= 3;
        if !self.eat(b'[') {
            return Ok(false);
        }
        self.is_reordered = true;
        let Some(close) = memchr::memchr(b']', self.rest).filter(|_| is_long_enough) else {
            self.has_bad_index = true;
            return heap.spend_bytes(self.rest.len()).map(|()| false);
        };
        let mut inside = &self.rest[..close];
        self.rest = &self.rest[close + 1..];
        let number = take_number(&mut inside).filter(|_| inside.is_empty());
        match number {
            Some(number) if (1..=self.args.len()).contains(&number) => self.next = number - 1,
            _ => self.has_bad_index = true,
        }
        Ok(number.is_some())
    }
}

/// Reads leading digits. After too many of them, Go skips all the rest of the text.
fn take_number(text: &mut &[u8]) -> Option<usize> {
    let mut number = None;
    while let [digit @ b'0'..=b'9', rest @ ..] = *text {
        if number > Some(LARGEST_AMOUNT) {
            *text = &[];
            return None;
        }
        number = Some(number.unwrap_or(0) * 10 + usize::from(digit - b'0'));
        *text = rest;
    }
    number
}

fn complain(out: &mut Vec<u8>, verb: char, problem: &str) {
    out.extend_from_slice(b"%!");
    write_rune(out, verb);
    out.extend_from_slice(problem.as_bytes());
}
