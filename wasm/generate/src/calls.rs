//! Which function calls which.

use std::collections::{HashMap, HashSet};

use walrus::ir::{Visitor, dfs_in_order};
use walrus::{ElementItems, ExportItem, FunctionId, Module};

pub type Edges = HashMap<FunctionId, Vec<FunctionId>>;

#[derive(Default)]
struct Callees(Vec<FunctionId>);

impl Visitor<'_> for Callees {
    fn visit_function_id(&mut self, function: &FunctionId) {
        self.0.push(*function);
    }
}

/// The callees of each function, and its callers.
pub fn edges(module: &Module) -> (Edges, Edges) {
    let (mut callees, mut callers) = (Edges::new(), Edges::new());
    for (id, function) in module.funcs.iter_local() {
        let mut called = Callees::default();
        dfs_in_order(&mut called, function, function.entry_block());
        called.0.iter().for_each(|&callee| callers.entry(callee).or_default().push(id));
        callees.insert(id, called.0);
    }
    (callees, callers)
}

pub fn name(module: &Module, id: FunctionId) -> &str {
    module.funcs.get(id).name.as_deref().unwrap_or_default()
}

/// The functions that can be called through a pointer.
pub fn pointed_at(module: &Module) -> impl Iterator<Item = FunctionId> {
    let lists = module.elements.iter().map(|element| match &element.items {
        ElementItems::Functions(functions) => &functions[..],
        ElementItems::Expressions(..) => &[],
    });
    lists.flatten().copied()
}

pub fn exported(module: &Module) -> impl Iterator<Item = FunctionId> {
    module.exports.iter().filter_map(|export| match export.item {
        ExportItem::Function(id) => Some(id),
        _ => None,
    })
}

pub fn reach(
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
