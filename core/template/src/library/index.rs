//! Finds functions and methods by name.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use charthouse_model::nearest;
use charthouse_value::{Fault, ListType, MapType, Outcome, Value};
use rustc_hash::FxBuildHasher;

use super::{FAMILIES, RANDOM_FAMILIES, capabilities, files, semver, time, values};
use crate::Runtime;
use crate::function::{Args, Function, Param};

/// What a function's name stands for.
#[derive(Clone, Copy)]
pub enum Callee {
    Plain(&'static Function),
    Random(&'static Function),
    /// `and` stops on false, `or` on true.
    Logic {
        stop_on: bool,
    },
    Include,
    Tpl,
}

static AND: Function = Function::variadic("and", &[Param::Any], Param::Any, run_by_the_engine);
static OR: Function = Function::variadic("or", &[Param::Any], Param::Any, run_by_the_engine);
static INCLUDE: Function = Function::new("include", &[Param::Str, Param::Any], run_by_the_engine);
static TPL: Function = Function::new("tpl", &[Param::Str, Param::Any], run_by_the_engine);

fn run_by_the_engine<'a>(_: &Runtime<'a>, _: Args<'_, 'a>) -> Outcome<Value<'a>> {
    Err(Fault::new("only a Go template can call this function"))
}

impl Callee {
    /// Its name and parameters.
    pub fn function(self) -> &'static Function {
        match self {
            Self::Plain(function) | Self::Random(function) => function,
            Self::Logic { stop_on: false } => &AND,
            Self::Logic { stop_on: true } => &OR,
            Self::Include => &INCLUDE,
            Self::Tpl => &TPL,
        }
    }
}

/// About twice the number of functions.
const SLOTS: usize = 512;

/// A table with open addressing. Valgrind would report a static `HashMap` to C programs as a possible leak.
static BY_NAME: LazyLock<[Option<Callee>; SLOTS]> = LazyLock::new(|| {
    let plain = FAMILIES.iter().copied().flatten().map(Callee::Plain);
    let random = RANDOM_FAMILIES.iter().copied().flatten().map(Callee::Random);
    let special = [Callee::Logic { stop_on: false }, Callee::Logic { stop_on: true }, Callee::Include, Callee::Tpl];
    let mut by_name = [None; SLOTS];
    for callee in plain.chain(random).chain(special) {
        by_name[slot_of(&by_name, callee.function().name.as_bytes())] = Some(callee);
    }
    by_name
});

/// The slot that holds a name, or else the free one where it belongs.
fn slot_of(table: &[Option<Callee>; SLOTS], name: &[u8]) -> usize {
    let mut slot = FxBuildHasher.hash_one(name) as usize % SLOTS;
    while table[slot].is_some_and(|callee| callee.function().name.as_bytes() != name) {
        slot = (slot + 1) % SLOTS;
    }
    slot
}

pub fn find(name: &[u8]) -> Option<Callee> {
    BY_NAME[slot_of(&BY_NAME, name)]
}

#[cfg(feature = "jinja")]
pub fn all() -> impl Iterator<Item = Callee> {
    BY_NAME.iter().flatten().copied()
}

/// The function that a mistyped name most likely means.
pub fn nearest_name(name: &str) -> Option<&'static str> {
    nearest(name, BY_NAME.iter().flatten().map(|callee| callee.function().name))
}

pub fn find_method(receiver: Value<'_>, name: &[u8]) -> Option<&'static Function> {
    let find = |methods: &'static [Function]| methods.iter().find(|method| method.name.as_bytes() == name);
    match receiver {
        Value::Map(map) if matches!(map.ty, MapType::Values(_)) => find(values::METHODS),
        Value::Map(map) if map.ty == MapType::Files => find(files::METHODS),
        Value::List(list) if matches!(list.ty, ListType::VersionSet(_)) => find(capabilities::VERSION_SET_METHODS),
        Value::Map(_) => None,
        _ => [capabilities::methods, semver::methods, time::methods].into_iter().find_map(|of| find(of(receiver))),
    }
}
