//! Finds the functions and constants that only Jinja, lint or unit tests use.

use std::collections::HashSet;
use std::ops::Range;

use walrus::Module;
use wasm_encoder::{ConstExpr, DataSection, Section};

use crate::path_of;
use crate::references::{Item, References};

/// The ends of the paths of the functions through which alone each part is entered.
const JINJA_GATES: [&str; 3] = ["JinjaFiles::link", "JinjaFiles::render", "render::jinja::layout"];
const LINT_GATES: [&str; 1] = ["charthouse_check::lint::lint"];
const UNIT_TEST_GATES: [&str; 2] = ["charthouse_bridge::unit_test", "Host>::workspace"];
/// A segment of its own costs about as many bytes.
const LONGEST_GAP: usize = 8;

pub struct Part {
    pub name: &'static str,
    items: HashSet<Item>,
}

/// The parts, and the items that stay in the core. Lint's part has what it shares with unit tests.
pub fn divide(module: &Module, references: &References) -> Result<([Part; 3], HashSet<Item>), String> {
    let all = references.reach_without(&[]);
    let behind = |paths: &[&str]| {
        let gates = paths.iter().map(|path| functions(module, path)).collect::<Result<Vec<_>, _>>()?;
        Ok::<_, String>(&all - &references.reach_without(&gates.concat()))
    };
    let of_jinja = behind(&JINJA_GATES)?;
    let of_unit_tests = &behind(&UNIT_TEST_GATES)? - &of_jinja;
    let of_lint = &(&behind(&[&LINT_GATES[..], &UNIT_TEST_GATES].concat())? - &of_unit_tests) - &of_jinja;
    let parts = [("jinja", of_jinja), ("lint", of_lint), ("unittest", of_unit_tests)];
    let core = all.iter().copied().filter(|item| parts.iter().all(|(_, items)| !items.contains(item))).collect();
    Ok((parts.map(|(name, items)| Part { name, items }), core))
}

/// The functions of a module that was just read are in the order of their indices.
fn functions(module: &Module, path: &str) -> Result<Vec<Item>, String> {
    let named = module.funcs.iter().filter(|function| path_of(function).ends_with(path));
    let items: Vec<_> = named.map(|function| Item::Function(function.id().index() as u32)).collect();
    if items.is_empty() { Err(format!("the module has no function {path}")) } else { Ok(items) }
}

/// Where those of the items that are constants lie in the file.
fn constants(items: &HashSet<Item>, references: &References) -> Vec<Range<usize>> {
    let is_constant = |item: &&Item| match item {
        Item::Data { segment, .. } => references.segments.get(*segment as usize).is_some_and(|it| it.is_constant),
        Item::Function(_) => false,
    };
    items.iter().filter(is_constant).map(|&item| references.place(item)).collect()
}

/// The file with zeros in place of the parts' constants. The linker may have let one overlap a constant of the core.
pub fn without_constants(file: &[u8], parts: &[Part], core: &HashSet<Item>, references: &References) -> Vec<u8> {
    let mut emptied = file.to_vec();
    for place in parts.iter().flat_map(|part| constants(&part.items, references)) {
        emptied[place].fill(0);
    }
    for place in constants(core, references) {
        emptied[place.clone()].copy_from_slice(&file[place]);
    }
    emptied
}

impl Part {
    pub fn has_function(&self, index: usize) -> bool {
        self.items.contains(&Item::Function(index as u32))
    }

    /// The last section of the part's module, which writes its constants into the core's memory.
    pub fn data_section(&self, file: &[u8], references: &References) -> Vec<u8> {
        let mut places = constants(&self.items, references);
        places.sort_by_key(|place| place.start);
        places.dedup_by(|next, run| {
            let is_near = next.start <= run.end + LONGEST_GAP;
            if is_near {
                run.end = run.end.max(next.end);
            }
            is_near
        });
        let mut section = DataSection::new();
        for segment in &references.segments {
            for run in places.iter().filter(|run| segment.place.contains(&run.start)) {
                let address = segment.address + (run.start - segment.place.start) as i32;
                section.active(0, &ConstExpr::i32_const(address), file[run.clone()].iter().copied());
            }
        }
        let mut bytes = Vec::new();
        section.append_to(&mut bytes);
        bytes
    }
}
