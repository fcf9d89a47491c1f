//! Values to and from JSON and TOML.

use charthouse_value::json::{self, Style};
use charthouse_value::{Dict, Fault, Heap, List, ListType, Map, MapType, Outcome, Value, toml};

use super::time;
use crate::Runtime;
use crate::function::Param::{Any, Str};
use crate::function::{Args, Function};

pub static FUNCTIONS: &[Function] = &[
    Function::new("toJson", &[Any], |runtime, args| or_empty(to_json(runtime, args, Style::Compact))),
    Function::new("mustToJson", &[Any], |runtime, args| to_json(runtime, args, Style::Compact)),
    Function::new("toPrettyJson", &[Any], |runtime, args| or_empty(to_json(runtime, args, Style::Indented))),
    Function::new("mustToPrettyJson", &[Any], |runtime, args| to_json(runtime, args, Style::Indented)),
    // Unlike its siblings, toRawJson fails.
    Function::new("toRawJson", &[Any], |runtime, args| to_json(runtime, args, Style::Raw)),
    Function::new("mustToRawJson", &[Any], |runtime, args| to_json(runtime, args, Style::Raw)),
    Function::new("fromJson", &[Str], from_json),
    Function::new("fromJsonArray", &[Str], from_json_array),
    Function::new("mustFromJson", &[Str], |runtime, args| json::read(runtime.heap, args.str(0))),
    Function::new("toToml", &[Any], to_toml),
    Function::new("mustToToml", &[Any], must_to_toml),
    Function::new("fromToml", &[Str], from_toml),
];

fn to_json<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>, style: Style) -> Outcome<Value<'a>> {
    runtime.build_string(|out| json::write(runtime.heap, out, args.any(0), style))
}

fn or_empty(result: Outcome<Value<'_>>) -> Outcome<Value<'_>> {
    result.or_else(|fault| if fault.is_limit() { Err(fault) } else { Ok(Value::EMPTY) })
}

/// The text of an error, which Helm hands to the chart.
fn error_text(heap: &Heap, fault: Fault) -> Outcome<Value<'_>> {
    if fault.is_limit() { Err(fault) } else { Ok(Value::string(heap, fault.message())) }
}

fn with_error<'a>(heap: &'a Heap, dict: &'a Dict<'a>, fault: Fault) -> Outcome<Value<'a>> {
    dict.insert(heap, "Error", error_text(heap, fault)?);
    Ok(dict.into())
}

fn from_json<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let heap = runtime.heap;
    match json::read_document(heap, args.str(0)) {
        Ok(json::Document { value: Value::Nil, overflow: None }) => Ok(Value::Map(Map::nil(heap, MapType::Any))),
        Ok(json::Document { value: value @ Value::Map(_), overflow: None }) => Ok(value),
        Ok(json::Document { value: Value::Map(map), overflow: Some(number) }) => {
            with_error(heap, map.dict, overflow(number))
        }
        Ok(other) => with_error(heap, Dict::new(heap), mismatch(other.value, MapType::Any.name())),
        Err(fault) => with_error(heap, Dict::new(heap), fault),
    }
}

fn from_json_array<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let fault = match json::read_document(runtime.heap, args.str(0)) {
        Ok(json::Document { value: Value::Nil, overflow: None }) => return Ok(List::nil(ListType::Any).into()),
        Ok(json::Document { value: value @ Value::List(_), overflow: None }) => return Ok(value),
        Ok(json::Document { value: Value::List(_), overflow: Some(number) }) => overflow(number),
        Ok(other) => mismatch(other.value, ListType::Any.name()),
        Err(fault) => fault,
    };
    Ok(List::new(runtime.heap, ListType::Any, &[error_text(runtime.heap, fault)?]).into())
}

fn overflow(number: &[u8]) -> Fault {
    cannot_unmarshal(&format!("number {}", String::from_utf8_lossy(number)), "float64")
}

fn mismatch(found: Value<'_>, wanted: &str) -> Fault {
    let found = match found {
        Value::Map(_) => "object",
        Value::List(_) => "array",
        Value::Str(_) => "string",
        Value::Bool(_) => "bool",
        _ => "number",
    };
    cannot_unmarshal(found, wanted)
}

fn cannot_unmarshal(found: &str, wanted: &str) -> Fault {
    Fault::new(format!("json: cannot unmarshal {found} into Go value of type {wanted}"))
}

/// Helm returns an error's text as the result, except for nil.
fn to_toml<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    match must_to_toml(runtime, args) {
        Err(fault) if !args.any(0).is_nil() => error_text(runtime.heap, fault),
        result => result,
    }
}

fn must_to_toml<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    if args.any(0).is_nil() {
        return Err(Fault::new("TOML cannot hold nil"));
    }
    runtime.build_string(|out| toml::write(runtime.heap, out, args.any(0), time::toml::write))
}

fn from_toml<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    match toml::read(runtime.heap, args.str(0), &|text| time::toml::read(runtime, text)) {
        Ok(dict) => Ok(dict.into()),
        Err(fault) => with_error(runtime.heap, Dict::new(runtime.heap), fault),
    }
}
