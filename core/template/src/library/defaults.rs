//! Choosing between values. Sprig's idea of empty is the one that `if` has.

use charthouse_value::Value;

use crate::function::Function;
use crate::function::Param::{Any, Bool};

pub static FUNCTIONS: &[Function] = &[
    Function::variadic("default", &[Any], Any, |_, args| {
        Ok(args.rest(1).first().copied().filter(|given| given.is_true()).unwrap_or(args.any(0)))
    }),
    Function::new("empty", &[Any], |_, args| Ok((!args.any(0).is_true()).into())),
    Function::variadic("coalesce", &[], Any, |_, args| {
        Ok(args.rest(0).iter().copied().find(|value| value.is_true()).unwrap_or(Value::Nil))
    }),
    Function::variadic("all", &[], Any, |_, args| Ok(args.rest(0).iter().all(|value| value.is_true()).into())),
    Function::variadic("any", &[], Any, |_, args| Ok(args.rest(0).iter().any(|value| value.is_true()).into())),
    Function::new("ternary", &[Any, Any, Bool], |_, args| Ok(args.any(if args.bool(2) { 0 } else { 1 }))),
];
