//! Finds the functions that only lint and unit tests run. The package links those before it calls either.

use std::collections::HashSet;

use walrus::{FunctionId, Module};

use crate::calls::{self, reach};
use crate::jinja::SMALL_INSTRUCTIONS;

const LINT_GATE: &str = "charthouse_check::lint::lint";
const UNIT_TEST_GATE: &str = "charthouse_bridge::unit_test";

/// Only the runner makes values of these modules' types, so only it can come to a pointer to one of their methods.
const UNIT_TEST_TYPES: [&str; 5] = [
    "<charthouse_unittest::",
    "<charthouse_model::unittest::",
    "<lcov::",
    "<quick_xml::",
    "charthouse_wasm::workspace::",
];

/// Those of lint, with what it shares with unit tests, and those of unit tests alone.
pub fn functions(module: &Module) -> Result<[HashSet<FunctionId>; 2], String> {
    let (callees, _) = calls::edges(module);
    let path = |id| {
        let name = calls::name(module, id);
        name.rsplit_once("::h").map_or(name, |(path, _)| path)
    };
    let is_of_unit_tests = |id| {
        let is_large = module.funcs.iter_local().any(|(own, it)| own == id && it.size() > SMALL_INSTRUCTIONS);
        UNIT_TEST_TYPES.iter().any(|start| path(id).starts_with(start)) && is_large
    };
    // What neither an export nor a pointer reaches without passing a gate. No other call can come to it.
    let behind = |gates: &[&str]| {
        if let Some(gate) = gates.iter().find(|&&gate| callees.keys().all(|&id| path(id) != gate)) {
            return Err(format!("the module has no function {gate}"));
        }
        let starts = calls::pointed_at(module).filter(|&id| !is_of_unit_tests(id)).chain(calls::exported(module));
        let others = reach(&callees, starts, |id| gates.contains(&path(id)));
        Ok(callees.keys().copied().filter(|id| !others.contains(id)).collect::<HashSet<_>>())
    };
    let of_unit_tests = behind(&[UNIT_TEST_GATE])?;
    Ok([&behind(&[LINT_GATE, UNIT_TEST_GATE])? - &of_unit_tests, of_unit_tests])
}
