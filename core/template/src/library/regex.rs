use crate::function::Function;

pub static FUNCTIONS: &[Function] = &[];

/// The patterns that one render has compiled.
#[derive(Default)]
pub struct Cache {}
