//! The functions that Go's templates have of their own, except `and` and `or`, which the engine evaluates lazily.

mod compare;
mod print;

use charthouse_value::{Fault, Heap, IntType, Outcome, Value};

use self::compare::{equal, less};
use crate::Runtime;
use crate::function::Param::{Any, Str};
use crate::function::{Args, Function};

pub static FUNCTIONS: &[Function] = &[
    Function::new("not", &[Any], |_, args| Ok((!args.any(0).is_true()).into())),
    Function::new("len", &[Any], len),
    Function::variadic("index", &[Any], Any, index),
    Function::variadic("call", &[Any], Any, call),
    Function::variadic("eq", &[Any], Any, compare::eq),
    Function::new("ne", &[Any, Any], |runtime, args| Ok((!equal(runtime.heap, args.any(0), args.any(1))?).into())),
    Function::new("lt", &[Any, Any], |runtime, args| Ok(less(runtime.heap, args.any(0), args.any(1))?.into())),
    Function::new("le", &[Any, Any], |runtime, args| Ok(at_most(runtime.heap, args)?.into())),
    // Go negates le and lt, so NaN is greater than everything.
    Function::new("gt", &[Any, Any], |runtime, args| Ok((!at_most(runtime.heap, args)?).into())),
    Function::new("ge", &[Any, Any], |runtime, args| Ok((!less(runtime.heap, args.any(0), args.any(1))?).into())),
    Function::variadic("print", &[], Any, print::print),
    Function::variadic("printf", &[Str], Any, print::printf),
    Function::variadic("println", &[], Any, print::println),
    Function::variadic("html", &[], Any, print::html),
    Function::variadic("js", &[], Any, print::js),
    Function::variadic("urlquery", &[], Any, print::urlquery),
];

fn at_most(heap: &Heap, args: Args<'_, '_>) -> Outcome<bool> {
    Ok(less(heap, args.any(0), args.any(1))? || equal(heap, args.any(0), args.any(1))?)
}

fn len<'a>(_: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let length = match args.any(0) {
        Value::Str(bytes) | Value::Bytes(bytes) => bytes.len(),
        Value::List(list) => list.len(),
        Value::Map(map) => map.dict.len(),
        other => {
            let wording =
                if other.is_nil() { "len of nil pointer".into() } else { format!("len of type {}", other.type_name()) };
            return Err(Fault::new(format!("{} has no length", other.type_name())).in_go(wording));
        }
    };
    Ok(Value::int(length as i64))
}

fn index<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    if args.any(0).is_nil() {
        return Err(Fault::new("cannot index nil").in_go("index of untyped nil"));
    }
    args.rest(1).iter().try_fold(args.any(0), |container, &key| item_of(runtime.heap, container, key))
}

/// One step of `index`.
fn item_of<'a>(heap: &Heap, container: Value<'a>, key: Value<'a>) -> Outcome<Value<'a>> {
    let out_of_range = |length| {
        Fault::new(format!("the index is out of range for a length of {length}")).in_go(match key {
            Value::Int(index, _) if index != length as i64 => format!("index out of range: {index}"),
            _ => "reflect: slice index out of range".into(),
        })
    };
    match (container, key) {
        (Value::Map(map), Value::Str(key)) => {
            heap.spend_bytes(key.len())?;
            Ok(map.dict.get(key).unwrap_or(map.ty.zero()))
        }
        (Value::List(list), Value::Int(at, _)) => {
            at.try_into().ok().and_then(|at| list.get(at)).ok_or_else(|| out_of_range(list.len()))
        }
        (Value::Str(bytes) | Value::Bytes(bytes), Value::Int(at, _)) => {
            let byte = usize::try_from(at).ok().and_then(|at| bytes.get(at));
            byte.map(|&byte| Value::Int(byte.into(), IntType::Uint8)).ok_or_else(|| out_of_range(bytes.len()))
        }
        (Value::Nil, _) => Err(Fault::new("cannot index nil").in_go("index of nil pointer")),
        _ => Err(Fault::new(format!("cannot index {} with {}", container.type_name(), key.type_name()))),
    }
}

/// No value that a chart can reach is a function.
fn call<'a>(_: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    Err(Fault::new(format!("{} is not a function", args.any(0).type_name())))
}
