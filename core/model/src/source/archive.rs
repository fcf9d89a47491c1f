//! Packaged charts: making, getting and publishing them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Access, Keyring, Signer, Signing};
use crate::Metadata;

/// Which chart to get.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "schema", schemars(extend("required" = ["chart"])))]
#[non_exhaustive]
pub struct PullRequest {
    /// `repository/name`, the URL of an archive, `oci://host/path` with any `:tag` or `@sha256:…`, or a name in
    /// [`Self::repo`].
    pub chart: String,
    /// The URL of a repository that need not have been added.
    pub repo: Option<String>,
    /// A version, or a range such as `^1.2`. By default the latest that is no prerelease.
    pub version: Option<String>,
    /// Without a version, considers prereleases too.
    pub devel: bool,
    /// Wins over what is stored for the repository or registry.
    pub access: Access,
    /// Gets the provenance file too, if there is one.
    pub provenance: bool,
    /// Fails unless a key of [`Self::keyring`] signed the chart.
    pub verify: bool,
    /// The public keys to trust.
    pub keyring: Keyring,
    /// A folder to write the archive to, with any provenance file.
    #[cfg_attr(feature = "schema", schemars(extend("format" = "path")))]
    pub destination: Option<String>,
    /// Writes the chart's folder there, in place of the archive.
    pub untar: bool,
}

impl PullRequest {
    /// A request for the latest version of a chart.
    pub fn new(chart: impl Into<String>) -> Self {
        Self { chart: chart.into(), ..Self::default() }
    }
}

/// A packaged chart. Its JSON form leaves the bytes out.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Archive {
    /// What its `Chart.yaml` says.
    pub metadata: Metadata,
    /// Such as `app-1.2.3.tgz`.
    pub file_name: String,
    /// `sha256:` and the digest of the bytes.
    pub digest: String,
    /// Where it is on disk.
    pub path: Option<String>,
    /// Where it is in a registry.
    pub oci: Option<OciLocation>,
    /// The text of its provenance file, if that was asked for.
    pub provenance: Option<String>,
    /// Who signed it, if it was verified.
    pub signer: Option<Signer>,
    /// The `.tgz`.
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

impl fmt::Debug for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Archive");
        fields.field("file_name", &self.file_name).field("digest", &self.digest).finish_non_exhaustive()
    }
}

/// A chart's place in a registry.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct OciLocation {
    /// Such as `ghcr.io/team/app:1.2.3`.
    pub reference: String,
    /// The manifest's digest, which pins the chart after an `@`.
    pub digest: String,
}

/// Which archive to put in which registry.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "schema", schemars(extend("required" = ["path", "remote"])))]
#[non_exhaustive]
pub struct PushRequest {
    /// The path of a `.tgz`. A `.prov` file beside it is pushed too.
    pub path: String,
    /// Such as `oci://ghcr.io/team`, to which the chart's name and version are added.
    pub remote: String,
    /// Wins over what is stored for the registry.
    pub access: Access,
}

/// Which folder to make an archive of.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "schema", schemars(extend("required" = ["path"])))]
#[non_exhaustive]
pub struct PackageRequest {
    /// The chart's folder.
    pub path: String,
    /// Replaces the chart's version.
    pub version: Option<String>,
    /// Replaces the chart's `appVersion`.
    pub app_version: Option<String>,
    /// Makes a provenance file too.
    pub sign: Option<Signing>,
    /// A folder to write the archive to, with any provenance file.
    #[cfg_attr(feature = "schema", schemars(extend("format" = "path")))]
    pub destination: Option<String>,
    /// The time of the files in an archive that is made, in seconds since 1970. By default the start of 2000.
    pub source_date_epoch: Option<u64>,
}
