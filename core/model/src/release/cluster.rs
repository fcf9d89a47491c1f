use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Seconds;

/// Where the address of a cluster and the credentials for it come from.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kubeconfig {
    /// The files in `KUBECONFIG`, else `~/.kube/config`, else the pod's service account.
    #[default]
    Default,
    /// A file.
    Path(String),
    /// The text of a file. Like a file, it can name programs to run and files to read, so it must be trusted.
    Text(String),
    /// The pod's service account.
    InCluster,
}

/// Shows no text, which holds credentials.
impl fmt::Debug for Kubeconfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Default => f.write_str("Default"),
            Self::Path(path) => f.debug_tuple("Path").field(path).finish(),
            Self::Text(_) => f.write_str("Text(..)"),
            Self::InCluster => f.write_str("InCluster"),
        }
    }
}

/// The tokens that a kubeconfig's OIDC provider last gave. Many providers take each refresh token only once.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RefreshedTokens {
    /// The user's new `id-token`.
    pub id_token: String,
    /// The user's new `refresh-token`.
    pub refresh_token: String,
    /// A kubeconfig that was given as text, with these tokens in it. Keep it in place of the old text.
    pub kubeconfig: Option<String>,
}

impl RefreshedTokens {
    #[doc(hidden)]
    pub fn new(id_token: String, refresh_token: String, kubeconfig: Option<String>) -> Self {
        Self { id_token, refresh_token, kubeconfig }
    }
}

/// Shows no credentials.
impl fmt::Debug for RefreshedTokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RefreshedTokens").finish_non_exhaustive()
    }
}

/// The kind of object that holds a release's records: Helm's `HELM_DRIVER`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Driver {
    /// Secrets.
    #[default]
    Secret,
    /// ConfigMaps.
    ConfigMap,
}

/// How often one request is sent when it times out, its connection fails, or the server answers 429 or 5xx.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct RetryPolicy {
    /// The most tries, the first included. By default 5.
    pub attempts: u32,
    /// The pause between two tries, unless the server asks for a longer one. By default half a second.
    #[serde(with = "Seconds")]
    pub interval: Duration,
}

impl Default for RetryPolicy {
    fn default() -> Self {
        Self { attempts: 5, interval: Duration::from_millis(500) }
    }
}

/// How to reach a cluster.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct ClusterOptions {
    /// The address and the credentials.
    pub kubeconfig: Kubeconfig,
    /// A context other than the current one.
    pub context: Option<String>,
    /// The namespace of requests that name none; by default the context's.
    pub namespace: Option<String>,
    /// The API server's URL, in place of the context's.
    pub api_server: Option<String>,
    /// A bearer token, in place of the context's. The context's client certificate is still presented.
    pub token: Option<String>,
    /// A file of certificate authorities, in place of the context's.
    #[cfg_attr(feature = "schema", schemars(extend("format" = "path")))]
    pub ca_file: Option<String>,
    /// The same as text. If `api_server` is set together with this or `cert_pem`, the default kubeconfig is not read.
    pub ca_pem: Option<String>,
    /// A client certificate as text, in place of the context's.
    pub cert_pem: Option<String>,
    /// Its key.
    pub key_pem: Option<String>,
    /// The name that the server's certificate must bear.
    pub tls_server_name: Option<String>,
    /// Accepts any certificate.
    pub insecure_skip_tls_verify: bool,
    /// An `http`, `https` or `socks5` proxy, in place of the context's or that of `HTTPS_PROXY`.
    pub proxy: Option<String>,
    /// The user to impersonate.
    pub as_user: Option<String>,
    /// The groups to impersonate.
    pub as_groups: Vec<String>,
    /// Where records are kept.
    pub driver: Driver,
    /// The namespace of the records of requests that name none; by default each release's own.
    pub storage_namespace: Option<String>,
    /// The name under which fields are written. By default `helm`. Any other name takes over the fields that `helm`
    /// owns.
    pub field_manager: Option<String>,
    /// The most requests in a second, once the burst is spent. By default, or if it is negative, there is no limit.
    pub qps: f64,
    /// How many requests may go at once. By default 100. If you change it and give no `qps`, then `qps` is 5, as in
    /// Helm. A negative number lifts the limit.
    pub burst_limit: i32,
    /// What happens when a request fails.
    pub retry: RetryPolicy,
    /// How long one try of one request may take. By default 60 seconds.
    #[serde(with = "Seconds")]
    pub request_timeout: Duration,
    /// How long the list of the cluster's APIs is kept. A kind that it lacks refreshes it sooner. By default 60 seconds.
    #[serde(with = "Seconds")]
    pub discovery_max_age: Duration,
    /// How long after its last heartbeat an operation counts as dead, so that another may take the release over. By
    /// default 15 seconds.
    #[serde(with = "Seconds")]
    pub lease: Duration,
}

/// A `qps` that is not a number is refused.
impl Eq for ClusterOptions {}

impl Default for ClusterOptions {
    fn default() -> Self {
        Self {
            kubeconfig: Kubeconfig::Default,
            context: None,
            namespace: None,
            api_server: None,
            token: None,
            ca_file: None,
            ca_pem: None,
            cert_pem: None,
            key_pem: None,
            tls_server_name: None,
            insecure_skip_tls_verify: false,
            proxy: None,
            as_user: None,
            as_groups: Vec::new(),
            driver: Driver::Secret,
            storage_namespace: None,
            field_manager: None,
            qps: 0.0,
            burst_limit: 100,
            retry: RetryPolicy::default(),
            request_timeout: Duration::from_secs(60),
            discovery_max_age: Duration::from_secs(60),
            lease: Duration::from_secs(15),
        }
    }
}

/// Shows no credentials.
impl fmt::Debug for ClusterOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClusterOptions")
            .field("kubeconfig", &self.kubeconfig)
            .field("context", &self.context)
            .field("namespace", &self.namespace)
            .finish_non_exhaustive()
    }
}
