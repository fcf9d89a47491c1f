//! What differs between two sets of objects, by object and field.

pub mod align;
mod comparison;
mod crds;
mod effects;
mod field_pattern;
pub(crate) mod fields;
mod filter;
mod long_lines;
mod manifest;
mod notes;
pub(crate) mod pairs;
mod renames;
mod report;
mod secrets;

mod unified;

pub use self::comparison::{Comparison, Kept, diff_manifests, diff_objects};
pub use self::crds::CrdPair;
pub use self::effects::holds_data;
pub use self::manifest::parse_manifest;
pub(crate) use self::notes::printable;
pub use self::pairs::is_hook;
