//! Finds the functions that only lint runs.

use std::collections::HashSet;

use walrus::{FunctionId, Module};

use crate::calls::{self, reach};

const GATE: &str = "charthouse_check::lint::lint";

/// Those that neither an export nor a pointer reaches without passing the gate. No other call can come to them.
pub fn functions(module: &Module) -> Result<HashSet<FunctionId>, &'static str> {
    let (callees, _) = calls::edges(module);
    let is_gate = |id| {
        let name = calls::name(module, id);
        name.rsplit_once("::h").map_or(name, |(path, _)| path) == GATE
    };
    if !callees.keys().copied().any(is_gate) {
        return Err("the module has no function through which lint starts");
    }
    let others = reach(&callees, calls::pointed_at(module).chain(calls::exported(module)), is_gate);
    Ok(callees.into_keys().filter(|id| !others.contains(id)).collect())
}
