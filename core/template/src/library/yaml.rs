//! Helm's functions that read and write YAML.

use charthouse_value::yaml::{self, YamlError};
use charthouse_value::{Dict, Heap, List, ListType, Outcome, Value};

use crate::Runtime;
use crate::function::{Args, Function, Param};

pub static FUNCTIONS: &[Function] = &[
    Function::new("toYaml", &[Param::Any], to_yaml),
    Function::new("mustToYaml", &[Param::Any], |runtime, args| marshal(runtime, args.any(0), yaml::write)),
    Function::new("toYamlPretty", &[Param::Any], |runtime, args| marshal(runtime, args.any(0), yaml::write_pretty)),
    Function::new("fromYaml", &[Param::Str], from_yaml),
    Function::new("fromYamlArray", &[Param::Str], from_yaml_array),
];

type Marshal = fn(&Heap, &mut Vec<u8>, Value<'_>) -> Outcome<()>;

fn marshal<'a>(runtime: &Runtime<'a>, value: Value<'a>, write: Marshal) -> Outcome<Value<'a>> {
    runtime.build_string(|out| {
        write(runtime.heap, out, value)?;
        out.pop_if(|last| *last == b'\n');
        Ok(())
    })
}

/// Helm returns an empty string for a value that it cannot write.
fn to_yaml<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    marshal(runtime, args.any(0), yaml::write)
        .or_else(|fault| if fault.is_limit() { Err(fault) } else { Ok(Value::EMPTY) })
}

/// Helm returns a map whose key `Error` holds the error's text.
fn from_yaml<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let heap = runtime.heap;
    Ok(match yaml::read_table(heap, args.str(0)) {
        Ok(table) => table.into(),
        Err(error) => Dict::from_entries(heap, [("Error", error_text(heap, error)?)]).into(),
    })
}

/// Helm returns a list whose one item is the error's text.
fn from_yaml_array<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let heap = runtime.heap;
    Ok(match yaml::read_list(heap, args.str(0)) {
        Ok(list) => list.into(),
        Err(error) => List::new(heap, ListType::Any, &[error_text(heap, error)?]).into(),
    })
}

fn error_text(heap: &Heap, error: YamlError) -> Outcome<Value<'_>> {
    if error.fault.is_limit() { Err(error.fault) } else { Ok(Value::string(heap, error.helm_message)) }
}
