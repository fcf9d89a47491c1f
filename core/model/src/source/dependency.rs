//! A chart's dependencies.

use serde::{Deserialize, Serialize};

use super::{Access, Keyring, RepositoryUpdate};
use crate::Dependency;

/// Which chart's `charts/` to fill.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "schema", schemars(extend("required" = ["path"])))]
#[non_exhaustive]
pub struct DependencyRequest {
    /// The chart's folder.
    pub path: String,
    /// Uses the indexes that are cached.
    pub skip_refresh: bool,
    /// As in Helm, its credentials go to registries only: a repository has its own.
    pub access: Access,
    /// Fails unless a key of [`Self::keyring`] signed each download.
    pub verify: bool,
    /// The public keys to trust.
    pub keyring: Keyring,
    /// The time of the files in an archive that is made, in seconds since 1970. By default the start of 2000.
    pub source_date_epoch: Option<u64>,
}

/// What was put in `charts/`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DependencyUpdate {
    /// The name, version and repository of each dependency, as the lock has them.
    pub dependencies: Vec<Dependency>,
    /// The repositories whose indexes were fetched.
    pub repositories: Vec<RepositoryUpdate>,
    /// The paths of the archives that were deleted: other versions, and dependencies that only the old lock had.
    pub deleted: Vec<String>,
}

/// What a chart has in `charts/`, against what it declares.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DependencyList {
    /// The declared dependencies.
    pub dependencies: Vec<ListedDependency>,
    /// The paths of subcharts that are not declared.
    pub undeclared: Vec<String>,
}

/// A declared dependency.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ListedDependency {
    /// The declaration.
    pub dependency: Dependency,
    /// Whether `charts/` meets it.
    pub status: DependencyStatus,
}

/// Whether `charts/` meets a dependency.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DependencyStatus {
    /// An archive meets it.
    Ok,
    /// A folder meets it.
    Unpacked,
    /// No subchart has its name.
    #[default]
    Missing,
    /// The subchart's version is out of the range.
    WrongVersion,
    /// The range is malformed.
    InvalidVersion,
    /// The archive of its name holds another chart.
    Misnamed,
    /// Several archives have its name.
    TooManyMatches,
}
