//! From the caller's layers and the charts' defaults to the values that templates see.

mod coalesce;
mod defaults;
mod folders;
mod imports;
mod layers;
mod origin;
mod reuse;
mod set;
pub mod slips;
mod tree;
mod validate;
mod yaml_error;

use charthouse_value::{Dict, Value};

pub use self::coalesce::Merger;
pub use self::defaults::Defaults;
pub use self::imports::import_paths;
pub use self::layers::Layers;
pub use self::origin::{Origins, Source, Supplier, value_at};
pub use self::reuse::reuse;
pub use self::tree::{Node, installed_name};
pub use self::validate::{validate, validate_against, violated_paths};
pub use self::yaml_error::yaml_error;

/// What a dotted path leads to, through tables only.
fn find<'a>(table: &'a Dict<'a>, path: &str) -> Option<Value<'a>> {
    path.split('.').try_fold(table.into(), |value: Value<'a>, key| value.as_table()?.get(key))
}
