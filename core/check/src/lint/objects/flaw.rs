//! What is wrong with one object, before it has a place in a file.

use charthouse_model::{Diagnostic, abridged};
use charthouse_value::{Heap, Value};

use super::lookup::items;
use crate::path::Step;

/// An object with more is broken through and through.
const MOST_FLAWS: usize = 200;

/// Which part of an entry is wrong, and so who may have to mend it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Value,
    /// A value that the template should have quoted.
    Unquoted,
    Key,
    /// A near miss of a known key.
    MisspeltKey,
    /// A key that is no near miss of a known one, so its depth may be what is wrong.
    StrangeKey,
    /// A key that belongs at another depth.
    MisplacedKey,
}

pub struct Flaw {
    pub diagnostic: Diagnostic,
    /// Keys, and indices in decimal. It may lead past what the object has.
    pub path: Vec<String>,
    pub part: Part,
}

/// A place within an object, and the flaws that were found so far.
pub struct Walk<'r> {
    pub heap: &'r Heap,
    pub path: Vec<Step<'r>>,
    pub flaws: Vec<Flaw>,
}

impl<'r> Walk<'r> {
    pub fn new(heap: &'r Heap) -> Self {
        Self { heap, path: Vec::new(), flaws: Vec::new() }
    }

    pub fn within<T>(&mut self, step: Step<'r>, visit: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(step);
        let result = visit(self);
        self.path.pop();
        result
    }

    /// Visits what keys with dots between them lead to.
    pub fn below<T>(&mut self, keys: &'r str, visit: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.path.len();
        self.path.extend(keys.split('.').map(Step::Key));
        let result = visit(self);
        self.path.truncate(depth);
        result
    }

    /// Such as `spec.containers[0].env`.
    pub fn subject(&self) -> String {
        let steps = self.path.iter().map(|step| match *step {
            Step::Key(key) => match abridged(key) {
                key if key.is_empty() || key.contains(['.', ' ']) => format!("[{key:?}]"),
                key => format!(".{key}"),
            },
            Step::Index(index) => format!("[{index}]"),
        });
        format!("`{}`", steps.collect::<String>().trim_start_matches('.'))
    }

    pub fn add(&mut self, part: Part, diagnostic: Diagnostic) {
        let step = |step: &Step<'_>| match step {
            Step::Key(key) => (*key).to_owned(),
            Step::Index(index) => index.to_string(),
        };
        let keys: usize = self.path.iter().map(|step| if let Step::Key(key) = step { key.len() } else { 0 }).sum();
        // Flaws are kept, so this bounds their memory too.
        if self.heap.affords((keys + diagnostic.message.len()) / 4) && self.flaws.len() < MOST_FLAWS {
            self.flaws.push(Flaw { diagnostic, path: self.path.iter().map(step).collect(), part });
        }
    }

    /// An error that says `predicate` of the value in hand.
    pub fn refuse(&mut self, code: &str, predicate: &str) {
        self.add(Part::Value, Diagnostic::error(code, format!("{} {predicate}", self.subject())));
    }

    pub fn refuse_at(&mut self, keys: &'r str, code: &str, predicate: &str) {
        self.below(keys, |walk| walk.refuse(code, predicate));
    }

    /// As [`Self::refuse`], for what the server accepts.
    pub fn warn(&mut self, code: &str, predicate: &str) {
        self.add(Part::Value, Diagnostic::warning(code, format!("{} {predicate}", self.subject())));
    }

    /// Visits each item of the list that keys with dots between them lead to.
    pub fn each(&mut self, value: Value<'r>, keys: &'r str, mut visit: impl FnMut(Value<'r>, &mut Self)) {
        for (index, item) in items(value, keys).enumerate() {
            self.below(keys, |walk| walk.within(Step::Index(index), |walk| visit(item, walk)));
        }
    }

    /// `wanted` is such as `an integer`.
    pub fn wrong_type(&mut self, wanted: &str, found: Value<'_>) {
        let is = match found {
            Value::Nil => "null",
            Value::Bool(_) => "a boolean",
            Value::Int(..) => "an integer",
            Value::Float(_) => "a number",
            Value::Str(_) => "a string",
            Value::List(_) => "a list",
            _ => "a map",
        };
        let error = Diagnostic::error("wrong_type", format!("{} wants {wanted}, but is {is}", self.subject()));
        match found {
            Value::Bool(_) | Value::Int(..) | Value::Float(_) if wanted == "a string" => {
                self.add(Part::Unquoted, error.with_help("quote it; in a template, pipe it through `quote`"));
            }
            _ => self.add(Part::Value, error),
        }
    }

    pub fn has(&self, code: &str) -> bool {
        self.flaws.iter().any(|flaw| flaw.diagnostic.code == code)
    }
}

/// Helm passes objects through JSON, where `1.0` and `1e3` become integers.
pub fn as_integer(value: Value<'_>) -> Option<i64> {
    match value {
        Value::Int(number, ty) if number >= 0 || !ty.is_unsigned() => Some(number),
        Value::Float(number) if number.fract() == 0.0 && number.abs() < i64::MAX as f64 => Some(number as i64),
        _ => None,
    }
}

pub fn as_number(value: Value<'_>) -> Option<f64> {
    match value {
        Value::Int(number, ty) => Some(if ty.is_unsigned() { number as u64 as f64 } else { number as f64 }),
        Value::Float(number) => Some(number),
        _ => None,
    }
}
