//! The functions of Go, Sprig and Helm, by family, and the methods of the objects that charts meet.

pub mod builtins;
pub mod capabilities;
pub mod convert;
pub mod crypto;
pub mod defaults;
pub mod dicts;
pub mod encoding;
pub mod files;
pub mod helm;
pub mod lists;
pub mod math;
pub mod paths;
pub mod random;
pub mod regex;
pub mod semver;
pub mod serialize;
pub mod strings;
pub mod time;
pub mod values;
pub mod yaml;

mod index;

#[cfg(feature = "jinja")]
pub use index::all;
pub use index::{Callee, find, find_method, nearest_name};

use crate::function::Function;

/// Functions whose result depends only on their arguments, the time and the host.
static FAMILIES: &[&[Function]] = &[
    builtins::FUNCTIONS,
    convert::FUNCTIONS,
    crypto::FUNCTIONS,
    defaults::FUNCTIONS,
    dicts::FUNCTIONS,
    encoding::FUNCTIONS,
    helm::FUNCTIONS,
    lists::FUNCTIONS,
    math::FUNCTIONS,
    paths::FUNCTIONS,
    regex::FUNCTIONS,
    semver::FUNCTIONS,
    serialize::FUNCTIONS,
    strings::FUNCTIONS,
    time::FUNCTIONS,
    time::spans::FUNCTIONS,
    yaml::FUNCTIONS,
];

/// Functions that read [`Runtime::call_seed`](crate::Runtime).
static RANDOM_FAMILIES: &[&[Function]] = &[random::FUNCTIONS, crypto::RANDOM_FUNCTIONS];
