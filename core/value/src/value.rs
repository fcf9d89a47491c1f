use std::fmt;

use charthouse_model::Dialect;

use crate::{Depth, Dict, Heap, List, ListType, Map, MapType, Outcome, Record};

/// A Go value, with the distinctions that a chart can see.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    /// A nil `interface {}`.
    Nil,
    Bool(bool),
    /// An unsigned integer keeps its bits.
    Int(i64, IntType),
    Float(f64),
    Complex(f64, f64),
    /// Go's strings are bytes, and need not be UTF-8.
    Str(&'a [u8]),
    /// A `[]uint8`.
    Bytes(&'a [u8]),
    List(List<'a>),
    Map(Map<'a>),
    /// A struct, or a pointer to one.
    Record(Record<'a>),
}

const _: () = assert!(size_of::<Value<'_>>() <= 24);

/// The Go package of Helm's own types, which `typeOf` shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Package {
    Common,
    Chartutil,
}

impl Package {
    pub fn of(dialect: &Dialect) -> Self {
        if dialect.has_chartutil_types { Self::Chartutil } else { Self::Common }
    }
}

/// The Go type of an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntType {
    Int,
    Int64,
    Uint8,
    Uint64,
    Duration,
    Month,
    Weekday,
}

impl IntType {
    pub fn name(self) -> &'static str {
        match self {
            Self::Duration => "time.Duration",
            Self::Month => "time.Month",
            Self::Weekday => "time.Weekday",
            _ => self.kind(),
        }
    }

    pub fn kind(self) -> &'static str {
        match self {
            Self::Int | Self::Month | Self::Weekday => "int",
            Self::Int64 | Self::Duration => "int64",
            Self::Uint8 => "uint8",
            Self::Uint64 => "uint64",
        }
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::Uint8 | Self::Uint64)
    }
}

impl<'a> Value<'a> {
    pub const EMPTY: Self = Self::Str(b"");

    /// Go's `int`.
    #[inline]
    pub const fn int(number: i64) -> Self {
        Self::Int(number, IntType::Int)
    }

    #[inline]
    pub const fn int64(number: i64) -> Self {
        Self::Int(number, IntType::Int64)
    }

    /// A string that borrows `text`.
    #[inline]
    pub const fn str(text: &'a str) -> Self {
        Self::Str(text.as_bytes())
    }

    /// A string that holds a copy of `text`.
    #[inline]
    pub fn string(heap: &'a Heap, text: impl AsRef<[u8]>) -> Self {
        Self::Str(heap.bytes(text.as_ref()))
    }

    #[inline]
    pub fn is_nil(self) -> bool {
        matches!(self, Self::Nil)
    }

    #[inline]
    pub fn as_str(self) -> Option<&'a [u8]> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    /// The content of a `map[string]interface {}`, which is what Helm calls a table.
    #[inline]
    pub fn as_table(self) -> Option<&'a Dict<'a>> {
        match self {
            Self::Map(map) if map.ty == MapType::Any => Some(map.dict),
            _ => None,
        }
    }

    /// What Go's `%T` prints.
    pub fn type_name(self) -> &'static str {
        match self {
            Self::Nil => "<nil>",
            Self::Int(_, ty) => ty.name(),
            Self::Bytes(_) => "[]uint8",
            Self::List(list) => list.ty.name(),
            Self::Map(map) => map.ty.name(),
            Self::Record(record) => record.type_name(),
            _ => self.kind(),
        }
    }

    /// The name of Go's `reflect.Kind`.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Nil => "invalid",
            Self::Bool(_) => "bool",
            Self::Int(_, ty) => ty.kind(),
            Self::Float(_) => "float64",
            Self::Complex(..) => "complex128",
            Self::Str(_) => "string",
            Self::Bytes(_) | Self::List(_) => "slice",
            Self::Map(_) => "map",
            Self::Record(record) if record.is_pointer() => "ptr",
            Self::Record(_) => "struct",
        }
    }

    /// Whether `if` takes its first branch.
    #[inline]
    pub fn is_true(self) -> bool {
        match self {
            Self::Nil => false,
            Self::Bool(flag) => flag,
            Self::Int(number, _) => number != 0,
            Self::Float(number) => number != 0.0,
            Self::Complex(real, imaginary) => real != 0.0 || imaginary != 0.0,
            Self::Str(bytes) | Self::Bytes(bytes) => !bytes.is_empty(),
            Self::List(list) => !list.is_empty(),
            Self::Map(map) => !map.dict.is_empty(),
            Self::Record(_) => true,
        }
    }

    /// A copy that shares no map or list with the original. Types stay, and records are shared.
    pub fn deep_copy(self, heap: &'a Heap) -> Outcome<Self> {
        self.copy_within(heap.depth())
    }

    #[inline]
    pub(crate) fn copy_within(self, depth: Depth<'a>) -> Outcome<Self> {
        Ok(match self {
            Self::Map(map) => Self::Map(Map { dict: map.dict.copy_within(depth)?, ..map }),
            Self::List(list) if !list.is_empty() => Self::List(list.copy_within(depth)?),
            other => other,
        })
    }
}

impl From<bool> for Value<'_> {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl<'a> From<&'a Dict<'a>> for Value<'a> {
    fn from(dict: &'a Dict<'a>) -> Self {
        Self::Map(Map::new(dict, MapType::Any))
    }
}

impl<'a> From<List<'a>> for Value<'a> {
    fn from(list: List<'a>) -> Self {
        Self::List(list)
    }
}

/// Shows scalars, and only the type of the rest, which may be cyclic.
impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Int(number, ty) => write!(f, "{}({number})", ty.name()),
            Self::Float(number) => write!(f, "{number:?}"),
            Self::Str(text) => write!(f, "{:?}", String::from_utf8_lossy(text)),
            Self::List(List { ty: ListType::Any, is_nil: true, .. }) => f.write_str("[]interface {}(nil)"),
            other => f.write_str(other.type_name()),
        }
    }
}
