//! The requests and results of repositories, registries and dependencies. In JSON, fields are in camelCase, and
//! durations in seconds.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::release::{RetryPolicy, seconds};
use crate::{Dependency, Error, Limits, Metadata};

/// Where repositories, credentials and caches are kept, and how servers are reached. The default is Helm's setup.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct SourceOptions {
    /// Keeps in memory whatever has no path here, so that no file of Helm, Docker or GnuPG is read or written.
    pub in_memory: bool,
    /// The path of `repositories.yaml`.
    pub repository_config: Option<String>,
    /// The folder of the repositories' indexes.
    pub repository_cache: Option<String>,
    /// The path of the registries' credentials, in Docker's format.
    pub registry_config: Option<String>,
    /// The folder of downloaded charts.
    pub content_cache: Option<String>,
    /// More repositories, which win over stored ones of the same name and are never stored.
    pub repositories: Vec<Repository>,
    /// How to reach registries, by host, such as `ghcr.io` or `localhost:5000`.
    pub registries: BTreeMap<String, Access>,
    /// The URL of a proxy for all requests, or empty for none. By default `HTTPS_PROXY` and its kin decide.
    pub proxy: Option<String>,
    /// Sends no request, and fails on what is not cached.
    pub offline: bool,
    /// How often a request is sent. By default 3 times.
    pub retry: RetryPolicy,
    /// The limit of one try, with its download. By default 2 minutes.
    #[serde(with = "seconds")]
    pub request_timeout: Duration,
    /// The most bytes of one download. By default 256 MiB.
    pub max_download_size: u64,
    /// Bounds on the charts that are read.
    pub limits: Limits,
}

impl Default for SourceOptions {
    fn default() -> Self {
        Self {
            in_memory: false,
            repository_config: None,
            repository_cache: None,
            registry_config: None,
            content_cache: None,
            repositories: Vec::new(),
            registries: BTreeMap::new(),
            proxy: None,
            offline: false,
            retry: RetryPolicy { attempts: 3, ..RetryPolicy::default() },
            request_timeout: Duration::from_secs(120),
            max_download_size: 256 << 20,
            limits: Limits::default(),
        }
    }
}

/// Shows no URL, which may hold a password.
impl fmt::Debug for SourceOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("SourceOptions");
        fields.field("in_memory", &self.in_memory).field("offline", &self.offline).finish_non_exhaustive()
    }
}

/// The credentials and TLS settings for a server.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Access {
    /// The user of basic authentication.
    pub username: Option<String>,
    /// The password. For a registry and without a user, an identity token.
    pub password: Option<String>,
    /// A bearer token, sent in place of the user and password.
    pub token: Option<String>,
    /// A PEM file of the certificate authorities to trust in place of the system's.
    pub ca_file: Option<String>,
    /// The same as text.
    pub ca_pem: Option<String>,
    /// A PEM file with the client's certificate.
    pub cert_file: Option<String>,
    /// The same as text.
    pub cert_pem: Option<String>,
    /// A PEM file with the client's key.
    pub key_file: Option<String>,
    /// The same as text.
    pub key_pem: Option<String>,
    /// Accepts any certificate.
    pub insecure_skip_tls_verify: bool,
    /// Speaks to a registry without TLS.
    pub plain_http: bool,
    /// Sends the credentials also to other hosts that an index or a redirect names.
    pub pass_credentials: bool,
}

/// Shows no secret.
impl fmt::Debug for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Access").field("username", &self.username).finish_non_exhaustive()
    }
}

/// A server of an `index.yaml`, under a name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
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
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct AddRepositoryRequest {
    /// The repository. Helm's file has no place for a token or for PEM text.
    pub repository: Repository,
    /// Replaces one of the same name.
    pub force_update: bool,
}

/// How fetching a repository's index went.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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

/// Which registry to store credentials for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct LoginRequest {
    /// Such as `ghcr.io` or `localhost:5000`.
    pub host: String,
    /// The credentials. The TLS settings serve this one request.
    pub access: Access,
}

/// Which chart to get.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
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

/// OpenPGP keys, as `gpg --export` or `gpg --export-secret-keys` writes them.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Keyring {
    /// `pubring.gpg` in `GNUPGHOME`, else in `~/.gnupg`.
    #[default]
    Default,
    /// A file, binary or armoured.
    Path(String),
    /// Armoured text.
    Text(String),
}

/// Shows no key.
impl fmt::Debug for Keyring {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Default => f.write_str("Default"),
            Self::Path(path) => f.debug_tuple("Path").field(path).finish(),
            Self::Text(_) => f.debug_tuple("Text").finish_non_exhaustive(),
        }
    }
}

/// Which key signs a chart.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Signing {
    /// A part of the key's user ID.
    pub key: String,
    /// The secret keys.
    pub keyring: Keyring,
    /// What unlocks the key.
    pub passphrase: Option<String>,
}

/// Shows no passphrase.
impl fmt::Debug for Signing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Signing").field("key", &self.key).finish_non_exhaustive()
    }
}

/// Which archive on disk to check.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct VerifyRequest {
    /// The path of a `.tgz`, beside which is its `.prov`.
    pub path: String,
    /// The public keys to trust.
    pub keyring: Keyring,
}

/// Who signed a chart.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Signer {
    /// The key's user IDs.
    pub identities: Vec<String>,
    /// The primary key's fingerprint, in upper-case hexadecimal.
    pub fingerprint: String,
}

/// A packaged chart. Its JSON form leaves the bytes out.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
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
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct PushRequest {
    /// The path of a `.tgz`. A `.prov` beside it goes along.
    pub path: String,
    /// Such as `oci://ghcr.io/team`, to which the chart's name and version are added.
    pub remote: String,
    /// Wins over what is stored for the registry.
    pub access: Access,
}

/// Which folder to make an archive of.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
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
    pub destination: Option<String>,
}

/// Which folder of archives to write an `index.yaml` for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct IndexRequest {
    /// The folder.
    pub path: String,
    /// The URL at which it is served. Without it, the index has relative URLs.
    pub url: Option<String>,
    /// The path of an index whose other versions are kept.
    pub merge: Option<String>,
    /// Writes JSON, which is YAML too.
    pub json: bool,
}

/// What to look for in the repositories' indexes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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

/// Which chart's `charts/` to fill.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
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
}

/// What was put in `charts/`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DependencyUpdate {
    /// The name, version and repository of each dependency, as the lock has them.
    pub dependencies: Vec<Dependency>,
    /// The repositories whose indexes were fetched.
    pub repositories: Vec<RepositoryUpdate>,
}

/// What a chart has in `charts/`, against what it declares.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
