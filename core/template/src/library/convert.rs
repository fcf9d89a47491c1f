use crate::function::Function;

pub static FUNCTIONS: &[Function] = &[];
