//! The Go template language, with the functions of Sprig and Helm.
#![allow(dead_code)]

mod function;
mod library;
mod runtime;

pub use library::crypto::KeyCache;
pub use library::paths::is_url;
pub use library::regex::Pattern;
pub use library::semver::{is_version, satisfies};
pub use runtime::{Runtime, Settings};
