//! Go's values as charts see them, and versions, YAML, JSON and TOML as Helm reads and writes them.
//!
//! A [`Value`] is `Copy` and lives in a [`Heap`], which frees everything at once, cycles included, and meters memory
//! and work. [`Frozen`] keeps a value between renders.

mod allowance;
mod dict;
mod fault;
mod frozen;
mod heap;
mod interop;
mod list;
mod record;
mod sort;
mod value;

pub mod format;
pub mod json;
pub mod semver;
pub mod toml;
pub mod yaml;

pub use allowance::Allowance;
pub use dict::{Dict, Key, Map, MapType};
pub use fault::{Fault, Outcome};
pub use frozen::Frozen;
pub use heap::{Depth, Heap};
pub use interop::{Plain, lossy};
pub use list::{List, ListType};
pub use record::{Field, Record, RecordType, Tag};

pub use value::{IntType, Package, Value};
