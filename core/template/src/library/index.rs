//! Finds functions and methods by name.

use std::sync::LazyLock;

use charthouse_model::nearest;
use charthouse_value::{Fault, ListType, MapType, Outcome, Value};
use rustc_hash::FxHashMap;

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

static BY_NAME: LazyLock<FxHashMap<&[u8], Callee>> = LazyLock::new(|| {
    let plain = FAMILIES.iter().copied().flatten().map(Callee::Plain);
    let random = RANDOM_FAMILIES.iter().copied().flatten().map(Callee::Random);
    let special = [Callee::Logic { stop_on: false }, Callee::Logic { stop_on: true }, Callee::Include, Callee::Tpl];
    let mut by_name = FxHashMap::with_capacity_and_hasher(256, Default::default());
    by_name.extend(plain.chain(random).chain(special).map(|callee| (callee.function().name.as_bytes(), callee)));
    by_name
});

pub fn find(name: &[u8]) -> Option<Callee> {
    BY_NAME.get(name).copied()
}

#[cfg(feature = "jinja")]
pub fn all() -> impl Iterator<Item = Callee> {
    BY_NAME.values().copied()
}

/// The function that a mistyped name most likely means.
pub fn nearest_name(name: &str) -> Option<&'static str> {
    nearest(name, BY_NAME.values().map(|callee| callee.function().name))
}

pub fn find_method(receiver: Value<'_>, name: &[u8]) -> Option<&'static Function> {
    let find = |methods: &'static [Function]| methods.iter().find(|method| method.name.as_bytes() == name);
    match receiver {
        Value::Map(map) if map.ty == MapType::Values => find(values::METHODS),
        Value::Map(map) if map.ty == MapType::Files => find(files::METHODS),
        Value::List(list) if list.ty == ListType::VersionSet => find(capabilities::VERSION_SET_METHODS),
        Value::Map(_) => None,
        _ => [capabilities::methods, semver::methods, time::methods].into_iter().find_map(|of| find(of(receiver))),
    }
}
