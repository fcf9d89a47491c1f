//! The HTTP client of a cluster, with credentials that are current.

use std::error::Error as _;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use charthouse_model::release::ClusterOptions;
use charthouse_model::{Error, ErrorCode, Result};
use http::{Request, Response, header};
use hyper_util::client::legacy;
use jiff::Timestamp;
use kube::Config;
use kube::client::Body;
use tokio::sync::Mutex;

use super::config;
use super::credentials::{Credentials, Source};
use super::kubeconfig::invalid;
use crate::store::internal;

pub(super) struct Transport {
    config: Config,
    source: Option<Source>,
    patience: Duration,
    login: Mutex<Arc<Login>>,
}

/// A client and the credentials that go with it.
pub(super) struct Login {
    http: kube::Client,
    credentials: Credentials,
    is_spent: AtomicBool,
}

impl Transport {
    pub async fn open(options: &ClusterOptions) -> Result<Self> {
        let options = options.clone();
        let open = move || {
            let (config, source) = config::load(&options)?;
            let (http, is_spent) = (client(config.clone())?, source.is_some().into());
            let login = Mutex::new(Arc::new(Login { http, credentials: Credentials::default(), is_spent }));
            Ok(Self { config, source, patience: options.request_timeout, login })
        };
        // A kubeconfig can be a pipe.
        tokio::task::spawn_blocking(open).await.map_err(internal)?
    }

    pub fn namespace(&self) -> &str {
        &self.config.default_namespace
    }

    /// Fetches credentials if there are none yet, they have expired, or the server has refused them.
    pub async fn login(&self) -> Result<Arc<Login>> {
        let mut login = self.login.lock().await;
        let has_expired = login.credentials.expiry.is_some_and(|expiry| expiry <= Timestamp::now());
        if let Some(source) = self.source.as_ref().filter(|_| has_expired || login.is_spent.load(Ordering::Relaxed)) {
            let credentials = source.fetch(self.patience).await?;
            let mut http = login.http.clone();
            if credentials.identity != login.credentials.identity {
                let mut config = self.config.clone();
                if let Some([certificate, key]) = &credentials.identity {
                    config.auth_info.client_certificate_data = Some(BASE64_STANDARD.encode(certificate));
                    config.auth_info.client_key_data = Some(BASE64_STANDARD.encode(key).into());
                }
                http = client(config)?;
            }
            *login = Arc::new(Login { http, credentials, is_spent: false.into() });
        }
        Ok(login.clone())
    }

    /// Notes that the server refused a login, and says whether there may be a better one.
    pub fn discard(&self, login: &Login) -> bool {
        login.is_spent.store(true, Ordering::Relaxed);
        self.source.is_some()
    }

    pub async fn send(&self, login: &Login, mut request: Request<Body>) -> kube::Result<Response<Body>> {
        request
            .headers_mut()
            .extend(login.credentials.authorization.clone().map(|value| (header::AUTHORIZATION, value)));
        login.http.send(request).await
    }

    pub fn unreachable(&self, error: &kube::Error) -> Error {
        let root = std::iter::successors(error.source(), |cause| (*cause).source()).last();
        let cause = root.map_or_else(|| error.to_string(), ToString::to_string);
        let server = self.config.cluster_url.authority().and_then(|address| address.as_str().rsplit('@').next());
        let route = if self.config.proxy_url.is_some() { " through a proxy" } else { "" };
        let message = format!("kubernetes cluster unreachable: {}{route}: {cause}", server.unwrap_or_default());
        let mut error = Error::new(ErrorCode::Unreachable, message);
        error.retryable = !cause.to_lowercase().contains("certificate");
        error
    }
}

/// Whether a request failed after the server had taken its connection.
pub(super) fn was_connected(error: &kube::Error) -> bool {
    let mut causes = std::iter::successors(error.source(), |cause| (*cause).source());
    causes.find_map(|cause| cause.downcast_ref::<legacy::Error>()).is_some_and(|error| !error.is_connect())
}

fn client(config: Config) -> Result<kube::Client> {
    kube::Client::try_from(config).map_err(|error| match error {
        // kube's message shows the output of a provider's command, which can hold credentials.
        kube::Error::Auth(kube::client::AuthError::AuthExecRun { cmd, out }) => {
            invalid(format!("the kubeconfig's auth provider {cmd} failed: {}", out.status))
        }
        error => invalid(format!("cannot use the kubeconfig: {error}")),
    })
}
