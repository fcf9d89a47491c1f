//! What can be said of a chart without a cluster: its mistakes, and what a change to it will do.

pub mod diff;
mod lint;
pub mod path;
pub mod randomness;
pub mod secrets;

pub use lint::lint;
pub use lint::release::{check_schemas, mistyped_values};
