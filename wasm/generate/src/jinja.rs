//! Finds the functions that only a chart with Jinja templates runs.
//!
//! A wrong guess cannot change any output: calling a function that was moved out makes the package link the rest.

use std::collections::HashSet;

use walrus::{FunctionId, Module};

use crate::calls::{self, reach};

/// A render and its coverage enter Jinja through these alone.
const GATES: [&str; 3] = ["JinjaFiles::link", "JinjaFiles::render", "render::jinja::layout"];
/// The compiler merges equal functions under any one of their names, so a small one's name proves nothing.
pub const SMALL_INSTRUCTIONS: u64 = 40;

/// The core is what the exports reach without passing a gate, and all that is called through a pointer unless it leads
/// into Jinja's code. This returns the rest.
pub fn functions(module: &Module) -> Result<HashSet<FunctionId>, &'static str> {
    let (callees, callers) = calls::edges(module);
    let name = |id| calls::name(module, id);
    let is_gate = |id: FunctionId| GATES.iter().any(|gate| name(id).contains(gate));
    if !callees.keys().copied().any(is_gate) {
        return Err("the module has no function through which a render enters Jinja");
    }

    let large = module.funcs.iter_local().filter(|(_, function)| function.size() > SMALL_INSTRUCTIONS);
    let named = large.map(|(id, _)| id).filter(|&id| name(id).contains("jinja::"));
    // Every render drops its Jinja files, even if it has none.
    let leading_in = reach(&callers, named, |id| is_gate(id) || name(id).contains("drop_in_place"));
    let pointed_at = calls::pointed_at(module).filter(|id| !leading_in.contains(id));
    let core = reach(&callees, pointed_at.chain(calls::exported(module)), is_gate);
    Ok(callees.into_keys().filter(|id| !core.contains(id)).collect())
}
