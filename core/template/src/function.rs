//! How a template function or method is declared and called.

use std::borrow::Cow;

use charthouse_value::{IntType, List, ListType, Map, Outcome, Record, RecordType, Value};

use crate::Runtime;

/// The Go type of a parameter.
#[derive(Clone, Copy)]
pub enum Param {
    /// `interface {}`.
    Any,
    Bool,
    Int(IntType),
    /// `uint32`: no value has this type, so only a literal fits.
    Uint32,
    Float,
    Str,
    /// `map[string]interface {}`, which `common.Values` and nil fit too.
    Map,
    /// A slice of this type, or nil.
    List(ListType),
    /// A struct of this type; a pointer to one is followed.
    Record(&'static RecordType),
    /// A pointer to a struct of this type.
    Pointer(&'static RecordType),
}

impl Param {
    pub const INT: Self = Self::Int(IntType::Int);
}

/// The body of a function. Its arguments already have the declared types.
pub type Body = for<'a> fn(&Runtime<'a>, Args<'_, 'a>) -> Outcome<Value<'a>>;

/// A function, or a method, whose receiver is argument 0 and is not among `params`.
pub struct Function {
    pub name: &'static str,
    pub params: &'static [Param],
    /// The type of any further arguments.
    pub rest: Option<Param>,
    pub body: Body,
}

impl Function {
    pub const fn new(name: &'static str, params: &'static [Param], body: Body) -> Self {
        Self { name, params, rest: None, body }
    }

    pub const fn variadic(name: &'static str, params: &'static [Param], rest: Param, body: Body) -> Self {
        Self { name, params, rest: Some(rest), body }
    }
}

/// The arguments of a call. Each accessor is for a parameter declared with its type.
#[derive(Clone, Copy)]
pub struct Args<'s, 'a>(pub &'s [Value<'a>]);

impl<'s, 'a> Args<'s, 'a> {
    #[inline]
    pub fn any(self, index: usize) -> Value<'a> {
        self.0[index]
    }

    /// The arguments from `index` on.
    #[inline]
    pub fn rest(self, index: usize) -> &'s [Value<'a>] {
        &self.0[index..]
    }

    #[inline]
    pub fn bool(self, index: usize) -> bool {
        matches!(self.0[index], Value::Bool(true))
    }

    #[inline]
    pub fn int(self, index: usize) -> i64 {
        let Value::Int(number, _) = self.0[index] else { undeclared() };
        number
    }

    #[inline]
    pub fn float(self, index: usize) -> f64 {
        let Value::Float(number) = self.0[index] else { undeclared() };
        number
    }

    #[inline]
    pub fn str(self, index: usize) -> &'a [u8] {
        let Value::Str(text) = self.0[index] else { undeclared() };
        text
    }

    /// A string as UTF-8, with U+FFFD for bytes that are not.
    #[inline]
    pub fn text(self, index: usize) -> Cow<'a, str> {
        String::from_utf8_lossy(self.str(index))
    }

    /// A [`Param::Map`] has the type `MapType::Any`, and may be nil.
    #[inline]
    pub fn map(self, index: usize) -> Map<'a> {
        let Value::Map(map) = self.0[index] else { undeclared() };
        map
    }

    #[inline]
    pub fn list(self, index: usize) -> List<'a> {
        let Value::List(list) = self.0[index] else { undeclared() };
        list
    }

    #[inline]
    pub fn record(self, index: usize) -> Record<'a> {
        let Value::Record(record) = self.0[index] else { undeclared() };
        record
    }
}

#[cold]
fn undeclared() -> ! {
    unreachable!("a function reads an argument as a type that it did not declare")
}
