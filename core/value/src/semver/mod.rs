//! Versions and ranges, as Helm's library Masterminds/semver reads them.

mod constraints;
mod version;

pub use self::constraints::Constraints;
pub use self::version::{SemverError, Version};
use crate::Fault;

/// Whether Masterminds' `NewVersion` accepts the text.
pub fn is_version(text: &str) -> bool {
    Version::parse(text).is_ok()
}

/// Whether both texts parse and the version meets the constraint.
pub fn satisfies(constraint: &str, version: &str) -> bool {
    matches!((Constraints::parse(constraint), Version::parse(version)), (Ok(set), Ok(version)) if set.admits(&version))
}

impl From<SemverError> for Fault {
    fn from(error: SemverError) -> Self {
        Self::new(error.0).in_go(if error == SemverError::NO_VERSION { "invalid semantic version" } else { error.0 })
    }
}
