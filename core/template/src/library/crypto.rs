use crate::function::Function;

pub static FUNCTIONS: &[Function] = &[];

pub static RANDOM_FUNCTIONS: &[Function] = &[];

/// A bounded store of seeded private keys, which are slow to make. It is `Send + Sync`.
#[derive(Default)]
pub struct KeyCache {}
