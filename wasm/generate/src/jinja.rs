//! Finds the functions that only a chart with Jinja templates runs.
//!
//! A wrong guess cannot change any output: calling a function that was moved out makes the package link the rest.

use std::collections::{HashMap, HashSet};

use walrus::ir::{Visitor, dfs_in_order};
use walrus::{ElementItems, ExportItem, FunctionId, Module};

/// A render enters Jinja through these alone.
const GATES: [&str; 2] = ["JinjaFiles::link", "JinjaFiles::render"];
/// The compiler merges equal functions under any one of their names, so a small one's name proves nothing.
const SMALL_INSTRUCTIONS: u64 = 40;

type Edges = HashMap<FunctionId, Vec<FunctionId>>;

#[derive(Default)]
struct Callees(Vec<FunctionId>);

impl Visitor<'_> for Callees {
    fn visit_function_id(&mut self, function: &FunctionId) {
        self.0.push(*function);
    }
}

/// The core is what the exports reach without passing a gate, and all that is called through a pointer unless it leads
/// into Jinja's code. This returns the rest.
pub fn functions(module: &Module) -> Result<HashSet<FunctionId>, &'static str> {
    let (mut callees, mut callers) = (Edges::new(), Edges::new());
    for (id, function) in module.funcs.iter_local() {
        let mut called = Callees::default();
        dfs_in_order(&mut called, function, function.entry_block());
        called.0.iter().for_each(|&callee| callers.entry(callee).or_default().push(id));
        callees.insert(id, called.0);
    }
    let name = |id: FunctionId| module.funcs.get(id).name.as_deref().unwrap_or_default();
    let is_gate = |id: FunctionId| GATES.iter().any(|gate| name(id).contains(gate));
    if !callees.keys().copied().any(is_gate) {
        return Err("the module has no function through which a render enters Jinja");
    }

    let large = module.funcs.iter_local().filter(|(_, function)| function.size() > SMALL_INSTRUCTIONS);
    let named = large.map(|(id, _)| id).filter(|&id| name(id).contains("jinja::"));
    // Every render drops its Jinja files, even if it has none.
    let leading_in = reach(&callers, named, |id| is_gate(id) || name(id).contains("drop_in_place"));
    let pointed_at = module.elements.iter().flat_map(|element| match &element.items {
        ElementItems::Functions(functions) => &functions[..],
        ElementItems::Expressions(..) => &[],
    });
    let exported = module.exports.iter().filter_map(|export| match export.item {
        ExportItem::Function(id) => Some(id),
        _ => None,
    });
    let core = reach(&callees, pointed_at.copied().filter(|id| !leading_in.contains(id)).chain(exported), is_gate);
    Ok(callees.into_keys().filter(|id| !core.contains(id)).collect())
}

fn reach(
    edges: &Edges,
    starts: impl Iterator<Item = FunctionId>,
    is_barred: impl Fn(FunctionId) -> bool,
) -> HashSet<FunctionId> {
    let (mut pending, mut reached) = (starts.collect::<Vec<_>>(), HashSet::new());
    while let Some(id) = pending.pop() {
        if !is_barred(id) && reached.insert(id) {
            pending.extend(edges.get(&id).into_iter().flatten());
        }
    }
    reached
}
