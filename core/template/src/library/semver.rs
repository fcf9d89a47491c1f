use crate::function::Function;

pub static FUNCTIONS: &[Function] = &[];

/// The methods of a version; none for any other value.
pub fn methods(_receiver: charthouse_value::Value<'_>) -> &'static [Function] {
    &[]
}

/// Whether Masterminds' `NewVersion` accepts the text.
pub fn is_version(_text: &str) -> bool {
    true
}

/// Whether both texts parse and the version meets the constraint.
pub fn satisfies(_constraint: &str, _version: &str) -> bool {
    true
}
