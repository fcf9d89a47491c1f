//! Which values and literals fit a parameter, by the rules of Go's `reflect`.

use charthouse_value::{Heap, IntType, List, ListType, Map, MapType, Value};

use crate::function::{Function, Param};

impl Param {
    pub fn type_name(self) -> &'static str {
        match self {
            Self::Any => "interface {}",
            Self::Bool => "bool",
            Self::Int(ty) => ty.name(),
            Self::Uint32 => "uint32",
            Self::Float => "float64",
            Self::Str => "string",
            Self::Map => MapType::Any.name(),
            Self::List(ty) => ty.name(),
            Self::Record(ty) => &ty.pointer_name[1..],
            Self::Pointer(ty) => ty.pointer_name,
        }
    }

    /// Whether no value at all fits, although a nil interface does not.
    pub fn is_nilable_type(self) -> bool {
        matches!(self, Self::Map | Self::List(_) | Self::Pointer(_))
    }

    /// Whether the value is the argument without any change, as most are.
    #[inline(always)]
    pub fn takes_as_is(&self, value: &Value<'_>) -> bool {
        match self {
            Self::Any => !matches!(value, Value::Record(_)),
            Self::Str => matches!(value, Value::Str(_)),
            _ => match (self, value) {
                (Self::Bool, Value::Bool(_)) | (Self::Float, Value::Float(_)) => true,
                (Self::Int(wanted), Value::Int(_, ty)) => wanted == ty,
                (Self::Map, Value::Map(map)) => map.ty == MapType::Any,
                _ => false,
            },
        }
    }

    /// The argument that a value becomes, if it fits. `None` is Go's invalid value.
    #[inline]
    pub fn accept<'a>(self, heap: &'a Heap, value: Option<Value<'a>>) -> Option<Value<'a>> {
        if value.as_ref().is_some_and(|value| self.takes_as_is(value)) { value } else { self.convert(heap, value) }
    }

    /// As [`Self::accept`], for a value that is not taken as it is.
    pub fn convert<'a>(self, heap: &'a Heap, value: Option<Value<'a>>) -> Option<Value<'a>> {
        match (self, value) {
            (Self::Any, Some(Value::Record(record))) => Some(Value::Record(record.with_address(false))),
            (Self::Any, None) => Some(Value::Nil),
            (Self::Map, Some(Value::Map(map))) if matches!(map.ty, MapType::Values(_)) => {
                Some(Value::Map(Map { ty: MapType::Any, ..map }))
            }
            (Self::Map, None) => Some(Value::Map(Map::nil(heap, MapType::Any))),
            (Self::Pointer(_), None) => Some(Value::Nil),
            (Self::List(ty), None) => Some(List::nil(ty).into()),
            (Self::List(ty), Some(Value::List(list)))
                if list.ty == ty || matches!((list.ty, ty), (ListType::VersionSet(_), ListType::Strings)) =>
            {
                Some(List { ty, ..list }.into())
            }
            (Self::Record(ty), Some(Value::Record(record))) if record.is(ty) => {
                Some(Value::Record(record.with_pointer(false)))
            }
            (Self::Pointer(ty), Some(Value::Record(record))) if record.is(ty) && record.is_pointer() => value,
            // This is what `adapt_number` makes of a literal.
            (Self::Uint32, Some(Value::Int(_, IntType::Uint64))) => value,
            _ => None,
        }
    }

    /// The number that a numeric literal becomes, if it fits. One too large for an `int` comes as a `uint64`.
    pub fn adapt_number<'a>(self, literal: Value<'a>) -> Option<Value<'a>> {
        let (real, whole) = match literal {
            Value::Int(number, IntType::Uint64) => (number as u64 as f64, Some(i128::from(number as u64))),
            Value::Int(number, _) => (number as f64, Some(number.into())),
            Value::Float(_) | Value::Complex(..) if matches!(self, Self::Any) => return Some(literal),
            Value::Float(real) | Value::Complex(real, 0.0) => (real, (real.fract() == 0.0).then_some(real as i128)),
            _ => return None,
        };
        match self {
            Self::Any => Some(Value::int(whole?.try_into().ok()?)),
            Self::Float => Some(Value::Float(real)),
            Self::Int(ty) if ty.is_unsigned() => Some(Value::Int(u64::try_from(whole?).ok()? as i64, ty)),
            Self::Int(ty) => Some(Value::Int(whole?.try_into().ok()?, ty)),
            Self::Uint32 => Some(Value::Int((u64::try_from(whole?).ok()? as u32).into(), IntType::Uint64)),
            _ => None,
        }
    }
}

impl Function {
    /// The type of argument `index`; any type will do for a surplus one, which is refused anyway.
    #[inline]
    pub fn param(&self, index: usize) -> &Param {
        self.params.get(index).or(self.rest.as_ref()).unwrap_or(&Param::Any)
    }

    /// Why `count` arguments will not do, if so.
    pub fn arity_complaint(&self, count: usize) -> Option<String> {
        let wanted = self.params.len();
        if count == wanted || (count > wanted && self.rest.is_some()) {
            return None;
        }
        let at_least = if self.rest.is_some() { "at least " } else { "" };
        let plural = if wanted == 1 { "" } else { "s" };
        Some(format!("{} wants {at_least}{wanted} argument{plural}, but got {count}", self.name))
    }

    /// Says that argument `index` has the wrong type.
    pub fn type_complaint(&self, index: usize, got: &str) -> String {
        format!("argument {} of {} must be {}, but is {got}", index + 1, self.name, self.param(index).type_name())
    }
}
