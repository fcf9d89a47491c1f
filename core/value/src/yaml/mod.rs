//! YAML as Helm reads and writes it.
//!
//! Helm reads with `sigs.k8s.io/yaml`, which parses YAML 1.1 and passes the result through JSON. [`syntax`] turns text
//! into events; the functions here give them Helm's meaning.

mod build;
mod error;
mod head;
mod outline;
mod refusal;
mod resolve;
mod tape;
mod values;
mod write;

pub mod syntax;

pub use build::{coerce_to_string, read, read_list, read_object, read_table};
pub use error::YamlError;
pub use head::{Head, read_head};
pub use outline::{Outline, RepeatedKey, Spot};
pub use resolve::{is_timestamp, resolve};
pub use tape::{NodeKind, Tape};
pub use values::{locate, merge_tables, read_values};
pub use write::{is_typed, sort_as_pretty, write, write_pretty, write_pretty_with};
