use crate::function::Function;

/// The methods of `.Files`.
pub static METHODS: &[Function] = &[];
