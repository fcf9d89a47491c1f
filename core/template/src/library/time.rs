use crate::function::Function;

pub static FUNCTIONS: &[Function] = &[];

/// The time zones that one render has loaded.
#[derive(Default)]
pub struct Zones {}

/// The methods of a time, a duration, a month or a weekday; none for any other value.
pub fn methods(_receiver: charthouse_value::Value<'_>) -> &'static [Function] {
    &[]
}
