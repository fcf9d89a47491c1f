//! What can be said of a chart without a cluster: its mistakes, and what a change to it will do.

pub mod chart_diff;
pub mod diff;
pub mod field_path;
mod lint;
pub mod path;
pub mod randomness;
pub mod secrets;
pub mod values_report;

pub use lint::branches::reach;
pub use lint::kubernetes::served::{ServedKind, served_kinds};
pub use lint::lint;
pub use lint::release::{check_schemas, mistyped_values};
