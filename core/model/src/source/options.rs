//! Where settings are kept, and how servers are reached.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Repository;
use crate::Limits;
use crate::release::{RetryPolicy, Seconds};

/// Where repositories, credentials and caches are kept, and how servers are reached. The default is Helm's setup.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct SourceOptions {
    /// Keeps settings and caches in memory, unless a field here gives their path, so that no file of Helm, Docker or
    /// GnuPG is read or written.
    pub in_memory: bool,
    /// The path of `repositories.yaml`.
    #[cfg_attr(feature = "schema", schemars(extend("format" = "path")))]
    pub repository_config: Option<String>,
    /// The folder of the repositories' indexes.
    #[cfg_attr(feature = "schema", schemars(extend("format" = "path")))]
    pub repository_cache: Option<String>,
    /// The path of the registries' credentials, in Docker's format.
    #[cfg_attr(feature = "schema", schemars(extend("format" = "path")))]
    pub registry_config: Option<String>,
    /// The folder of downloaded charts.
    #[cfg_attr(feature = "schema", schemars(extend("format" = "path")))]
    pub content_cache: Option<String>,
    /// More repositories, which win over stored ones of the same name and are never stored.
    pub repositories: Vec<Repository>,
    /// How to reach registries, by host, such as `ghcr.io` or `localhost:5000`.
    pub registries: BTreeMap<String, Access>,
    /// The URL of a proxy for all requests, or empty for none. By default `HTTPS_PROXY` and the like decide.
    pub proxy: Option<String>,
    /// Sends no request, and fails on what is not cached.
    pub offline: bool,
    /// How often a request is sent. By default 3 times.
    pub retry: RetryPolicy,
    /// The limit of one try, with its download. By default 2 minutes.
    #[serde(with = "Seconds")]
    pub request_timeout: Duration,
    /// The most bytes of one download. By default 256 MiB.
    pub max_download_size: u64,
    /// Bounds on the charts that are read.
    pub limits: Limits,
    /// Lets a link in a chart's folder lead anywhere, as in Helm. By default it must stay in that folder or in the Git
    /// work tree that holds it, and out of `.git`.
    pub allow_outside_links: bool,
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
            allow_outside_links: false,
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
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
    #[cfg_attr(feature = "schema", schemars(extend("format" = "path")))]
    pub ca_file: Option<String>,
    /// The same as text.
    pub ca_pem: Option<String>,
    /// A PEM file with the client's certificate.
    #[cfg_attr(feature = "schema", schemars(extend("format" = "path")))]
    pub cert_file: Option<String>,
    /// The same as text.
    pub cert_pem: Option<String>,
    /// A PEM file with the client's key.
    #[cfg_attr(feature = "schema", schemars(extend("format" = "path")))]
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

/// Which registry to store credentials for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "schema", schemars(extend("required" = ["host"])))]
#[non_exhaustive]
pub struct LoginRequest {
    /// Such as `ghcr.io` or `localhost:5000`.
    pub host: String,
    /// The credentials. The TLS settings serve this one request.
    pub access: Access,
}
