use crate::function::Function;

pub static FUNCTIONS: &[Function] = &[];

/// Spare room behind recently appended lists, so that a loop of `append` is not quadratic.
#[derive(Default)]
pub struct AppendBuffers<'a>(std::cell::Cell<Option<charthouse_value::List<'a>>>);
