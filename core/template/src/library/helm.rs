//! The functions through which a chart refuses its values or asks the host.

use charthouse_model::{ErrorCode, LookupQuery};
use charthouse_value::{Dict, Fault, Outcome, Value};

use crate::Runtime;
use crate::function::Param::{Any, Str};
use crate::function::{Args, Function};

/// Asking the host is far slower than an instruction.
const HOST_CALL_STEPS: usize = 1000;

pub static FUNCTIONS: &[Function] = &[
    Function::new("fail", &[Str], |_, args| Err(refusal(args))),
    Function::new("required", &[Str, Any], |_, args| match args.any(1) {
        Value::Nil | Value::Str(b"") => Err(refusal(args)),
        value => Ok(value),
    }),
    Function::new("lookup", &[Str, Str, Str, Str], lookup),
    Function::new("getHostByName", &[Str], host_by_name),
];

fn refusal(args: Args<'_, '_>) -> Fault {
    Fault::with_code(ErrorCode::ChartRefused, args.text(0))
}

fn lookup<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    runtime.heap.spend(HOST_CALL_STEPS)?;
    (0..4).try_for_each(|index| runtime.heap.spend(args.str(index).len() / 2))?;
    let [api_version, kind, namespace, name] = [0, 1, 2, 3].map(|index| args.text(index));
    match runtime.settings.host.lookup(&LookupQuery::new(&api_version, &kind, &namespace, &name))? {
        Some(object) => Value::from_json_object(runtime.heap, &object),
        None => Ok(Dict::new(runtime.heap).into()),
    }
}

fn host_by_name<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    if !runtime.settings.enable_dns {
        return Ok(Value::EMPTY);
    }
    runtime.heap.spend(100 * HOST_CALL_STEPS)?;
    let name = args.text(0);
    match runtime.settings.host.resolve_name(&name).first() {
        Some(address) => Ok(Value::string(runtime.heap, address)),
        None => Err(Fault::new(format!("{name:?} has no address"))),
    }
}
