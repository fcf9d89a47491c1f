//! Repositories and their indexes.

use serde::{Deserialize, Serialize};

use super::Access;
use crate::Error;

/// A server of an `index.yaml`, under a name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "schema", schemars(extend("required" = ["name", "url"])))]
#[non_exhaustive]
pub struct Repository {
    /// What comes before the slash in `name/chart`.
    pub name: String,
    /// The URL of the folder that holds `index.yaml`.
    pub url: String,
    /// How to reach it.
    pub access: Access,
}

impl Repository {
    /// A repository that needs no credentials.
    pub fn new(name: impl Into<String>, url: impl Into<String>) -> Self {
        Self { name: name.into(), url: url.into(), access: Access::default() }
    }
}

/// Which repository to store.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "schema", schemars(extend("required" = ["repository"])))]
#[non_exhaustive]
pub struct AddRepositoryRequest {
    /// The repository. Helm's file has no place for a token or for PEM text.
    pub repository: Repository,
    /// Replaces one of the same name.
    pub force_update: bool,
}

/// How fetching a repository's index went.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RepositoryUpdate {
    /// Empty for one that only a dependency names.
    pub name: String,
    /// Its URL, without credentials or query.
    pub url: String,
    /// Why it failed, if it did. The index from before is then still cached.
    pub error: Option<Error>,
}

/// Which folder of archives to write an `index.yaml` for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "schema", schemars(extend("required" = ["path"])))]
#[non_exhaustive]
pub struct IndexRequest {
    /// The folder.
    pub path: String,
    /// The URL at which it is served. Without it, the index has relative URLs.
    pub url: Option<String>,
    /// The path of an index whose other versions are kept.
    #[cfg_attr(feature = "schema", schemars(extend("format" = "path")))]
    pub merge: Option<String>,
    /// Writes JSON, which is YAML too.
    pub json: bool,
}

/// What to look for in the repositories' indexes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct SearchRequest {
    /// Text in a chart's name, description or keywords, in any case. Empty finds all.
    pub query: String,
    /// Reads the query as a regular expression.
    pub regexp: bool,
    /// A range of versions.
    pub version: Option<String>,
    /// Without a range, considers prereleases too.
    pub devel: bool,
    /// Lists every version, rather than the latest.
    pub versions: bool,
}

/// A version of a chart in a repository.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SearchResult {
    /// `repository/name`.
    pub name: String,
    /// The chart's version.
    pub version: String,
    /// The version of the packaged application.
    pub app_version: String,
    /// One sentence about the chart.
    pub description: String,
}
