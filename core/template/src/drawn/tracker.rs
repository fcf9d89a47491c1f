//! Collects the random texts of a render as it runs.

use charthouse_value::format::write_value;
use charthouse_value::{Heap, Record, Value};
use memchr::memmem;
use rustc_hash::FxHashSet;

use super::{Drawn, Piece, Shape};
use crate::Tracer;
use crate::library::{Callee, find};
use crate::program::Place;
use crate::trace::Call;

/// A shorter piece may be in a text by chance, so it counts only where the mark says so too.
const SHORTEST_DISTINCT: usize = 4;
const BCRYPT_LENGTH: usize = 60;

/// Its mark says that a value is known to derive from entropy or the clock.
pub struct Tracker<'a> {
    heap: &'a Heap,
    drawn: Drawn,
    known: FxHashSet<Vec<u8>>,
    /// Those that were generated. Their fields are made only when they are read.
    certificates: Vec<Record<'a>>,
}

impl<'a> Tracker<'a> {
    pub fn new(heap: &'a Heap) -> Self {
        Self { heap, drawn: Drawn::default(), known: FxHashSet::default(), certificates: Vec::new() }
    }

    pub fn finish(self) -> Drawn {
        self.drawn
    }

    fn add(&mut self, text: &[u8], shape: Shape) {
        if !text.is_empty() && self.known.insert(text.to_vec()) {
            self.heap.account(size_of::<Piece>() + 3 * text.len());
            let is_pure = !matches!(shape, Shape::Bcrypt(_) | Shape::PemBody);
            self.drawn.pieces.push(Piece { text: text.to_vec(), shape, is_pure });
        }
    }

    fn add_pem(&mut self, pem: &[u8]) {
        self.add(pem.split(|&byte| byte == b'\n').nth(1).unwrap_or_default(), Shape::PemBody);
    }

    /// Notes the result of a random function.
    fn draw(&mut self, call: Call<'_, 'a>) {
        match (call.name, call.result, call.arguments) {
            ("genPrivateKey", Value::Str(pem), _) => self.add_pem(pem),
            ("bcrypt" | "htpasswd", Value::Str(text), [.., Value::Str(password)]) => {
                self.add(&text[text.len().saturating_sub(BCRYPT_LENGTH)..], Shape::Bcrypt(password.to_vec()));
            }
            (_, Value::Str(text), _) => self.add(text, Shape::SameLength),
            (_, Value::Record(certificate), _) => self.certificates.push(certificate),
            (_, number, _) => self.add_printed(number),
        }
    }

    fn add_printed(&mut self, value: Value<'a>) {
        let mut text = Vec::new();
        if write_value(self.heap, &mut text, value).is_ok() {
            let is_integer = text.iter().all(|byte| byte.is_ascii_digit() || *byte == b'-');
            self.add(&text, if is_integer { Shape::Integer } else { Shape::Free });
        }
    }

    /// Once the render is past its limit of work this finds nothing, and the render fails at its next step.
    fn holds_piece(&self, text: &[u8], shortest: usize) -> bool {
        self.heap.spend(self.drawn.pieces.len().saturating_mul(1 + text.len() / 64)).is_ok()
            && self.drawn.pieces.iter().any(|piece| piece.text.len() >= shortest && contains(text, &piece.text))
    }

    /// The texts beside a time only say how to write it.
    fn has_pure_arguments(&self, call: Call<'_, 'a>) -> bool {
        let is_pure = |text: &[u8]| {
            let pieces = &self.drawn.pieces;
            self.heap.spend(pieces.len()).is_ok() && pieces.iter().any(|piece| piece.is_pure && piece.text == text)
        };
        call.arguments.iter().any(is_time)
            || call.arguments.iter().filter_map(|value| value.as_str()).all(|text| text.is_empty() || is_pure(text))
    }

    /// Notes what a function made of a random value, unless that value is still to be seen in it.
    fn derive(&mut self, call: Call<'_, 'a>, marked: &[Value<'a>]) {
        let (is_pure, earlier) = (self.has_pure_arguments(call), self.drawn.pieces.len());
        match (call.name, call.result, call.arguments) {
            ("b64enc", Value::Str(text), [Value::Str(plain)]) => self.add(text, Shape::Base64(plain.to_vec())),
            (name, Value::Str(text), _) => {
                let copies = matches!(name, "print" | "printf" | "println" | "cat" | "quote" | "squote" | "toString")
                    && marked.iter().all(|value| matches!(value, Value::Str(_) | Value::Int(..)));
                // A word that is built of random bits, digit by digit, is one piece.
                let is_empty = |value: &&Value<'a>| matches!(value, Value::Str(b""));
                let is_built = text.iter().all(u8::is_ascii_alphanumeric)
                    && marked.len() + call.arguments.iter().filter(is_empty).count() == call.arguments.len();
                if is_built || !self.holds_piece(text, if copies { 1 } else { SHORTEST_DISTINCT }) {
                    self.add(text, Shape::Free);
                }
            }
            (_, number @ (Value::Int(..) | Value::Float(_)), _) => self.add_printed(number),
            _ => {}
        }
        self.drawn.pieces[earlier..].iter_mut().for_each(|piece| piece.is_pure = is_pure);
    }

    /// `marked` are the arguments whose mark is set. Returns the mark of the result.
    fn follow(&mut self, call: Call<'_, 'a>, marked: &[Value<'a>]) -> bool {
        if matches!(find(call.name.as_bytes()), Some(Callee::Random(_))) {
            self.draw(call);
            return true;
        }
        // Both keep their arguments' text, and `read` takes the mark off an item.
        if matches!(call.name, "list" | "join") {
            return !marked.is_empty();
        }
        // `default` and its kin pick an argument, and `dig` picks an item: what they pass over leaves no trace.
        let is_result = |value: &Value<'a>| is_identical(*value, call.result);
        let is_container = |value: &Value<'a>| matches!(value, Value::Map(_) | Value::List(_));
        if call.arguments.iter().any(is_result) || call.arguments.iter().any(is_container) {
            return marked.iter().any(is_result);
        }
        let holds_piece = |value: &Value<'a>| value.as_str().is_some_and(|it| self.holds_piece(it, SHORTEST_DISTINCT));
        let is_random = call.name == "now" || !marked.is_empty() || call.arguments.iter().any(holds_piece);
        if is_random {
            self.derive(call, marked);
        }
        is_random && !is_container(&call.result)
    }
}

impl<'a> Tracer<'a> for Tracker<'a> {
    // It needs no places, so the engine may take its short cuts.
    const IS_ACTIVE: bool = false;
    const SEES_EVERY_CALL: bool = true;
    type Mark = bool;

    fn read(&mut self, container: Value<'a>, key: Value<'a>, mark: bool, _: impl FnOnce() -> Place<'a>) -> bool {
        if let Value::Record(record) = container
            && self.heap.spend(self.certificates.len() / 8).is_ok()
            && self.certificates.iter().any(|certificate| certificate.is_same(record))
            && let Some(index) = record.ty().fields.iter().position(|it| key.as_str() == Some(it.name.as_bytes()))
            && let Ok(Value::Str(pem)) = record.field(index)
        {
            self.add_pem(pem);
        }
        mark && !matches!(container, Value::List(_))
    }

    fn call(&mut self, call: Call<'_, 'a>, marks: impl Iterator<Item = bool>, _: impl FnOnce() -> Place<'a>) -> bool {
        let marked: Vec<_> = call.arguments.iter().zip(marks).filter_map(|(&it, mark)| mark.then_some(it)).collect();
        self.follow(call, &marked)
    }

    fn method_returned(&mut self, call: Call<'_, 'a>, receiver: bool) -> bool {
        if receiver {
            self.derive(call, &call.arguments[..1]);
        }
        receiver
    }

    /// Marks do not cross into another language, so there every time counts as the clock's.
    fn guest_called(&mut self, call: Call<'_, 'a>) {
        let times: Vec<_> = call.arguments.iter().copied().filter(is_time).collect();
        self.follow(call, &times);
        // The other language copies a certificate whole.
        if let Value::Record(record) = call.result {
            for field in record.ty().fields {
                self.read(call.result, Value::str(field.name), false, || Place { file: None, source: b"", offset: 0 });
            }
        }
    }

    fn printed(&mut self, value: Value<'a>, _: usize, mark: bool, _: impl FnOnce() -> Place<'a>) {
        if mark && matches!(value, Value::Record(_)) {
            self.add_printed(value);
        }
    }
}

fn is_time(value: &Value<'_>) -> bool {
    matches!(value, Value::Record(it) if it.is(&crate::library::time::TIME))
}

fn contains(text: &[u8], piece: &[u8]) -> bool {
    piece.len() <= text.len() && memmem::find(text, piece).is_some()
}

fn is_identical<'a>(one: Value<'a>, other: Value<'a>) -> bool {
    match (one, other) {
        (Value::Str(one), Value::Str(other)) => std::ptr::eq(one, other),
        (Value::Record(one), Value::Record(other)) => one.is_same(other),
        _ => false,
    }
}
