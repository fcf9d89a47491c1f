//! The HTTP client of a cluster, with credentials that are current.

mod connector;
mod credentials;
mod impersonation;
mod kubeconfig;
mod kubeconfig_text;
mod memory;
mod oidc;
mod pem;
mod plugin;
mod settings;
mod token_store;

use std::error::Error as _;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use charthouse_memory::Server;
use charthouse_model::release::{ClusterOptions, Event, RefreshedTokens};
use charthouse_model::{Error, ErrorCode, Result};
use charthouse_net::{Fault, Handshake, Tls, blocking, locked};
use http::{Request, Response, header};
use hyper_util::client::legacy;
use jiff::Timestamp;
use kube::client::Body;
use tokio::sync::Mutex;

use self::credentials::{Credentials, FILE_LIFE, Source, bearer};
pub(super) use self::impersonation::Impersonation;
pub(crate) use self::kubeconfig::KubeconfigFiles;
use self::settings::Settings;
pub(crate) use self::token_store::Tokens;
use crate::failure::invalid_request;

pub(super) struct Transport {
    settings: Settings,
    patience: Duration,
    login: Mutex<Arc<Login>>,
    /// The token that the caller has given since, in place of the settings' credentials.
    given: std::sync::Mutex<Option<Credentials>>,
}

/// A client and the credentials that go with it.
pub(super) struct Login {
    http: kube::Client,
    tls: Tls,
    credentials: Credentials,
    made_at: Instant,
    is_spent: AtomicBool,
}

impl Transport {
    pub async fn open(options: &ClusterOptions) -> Result<Self> {
        let options = options.clone();
        let open = move || {
            let settings = Settings::load(&options)?;
            let tls = settings.tls.read()?;
            let http = connector::client(&settings, &tls)?;
            Ok(Self::new(settings, &options, http, tls))
        };
        // A kubeconfig can be a pipe.
        blocking(open).await
    }

    pub fn in_memory(server: &Server, options: &ClusterOptions) -> Result<Self> {
        let settings = Settings::serverless(options, Source::Fixed(None))?;
        Ok(Self::new(settings, options, memory::client(server), Tls::default()))
    }

    fn new(settings: Settings, options: &ClusterOptions, http: kube::Client, tls: Tls) -> Self {
        let credentials = Credentials::default();
        let first = Login { http, tls, credentials, made_at: Instant::now(), is_spent: true.into() };
        Self { settings, patience: options.request_timeout, login: Mutex::new(Arc::new(first)), given: None.into() }
    }

    pub fn set_token(&self, token: &str) -> Result<()> {
        let authorization = bearer(token)?.ok_or_else(|| invalid_request("the token is empty"))?;
        if !self.settings.takes_credentials {
            return Err(invalid_request("a token is sent only over TLS, or to this machine"));
        }
        *locked(&self.given) = Some(Credentials { authorization: Some(authorization), ..Credentials::default() });
        Ok(())
    }

    pub fn namespace(&self) -> &str {
        &self.settings.namespace
    }

    pub fn refreshed_tokens(&self) -> Option<RefreshedTokens> {
        if let Source::Oidc(provider) = &self.settings.source { provider.refreshed_tokens() } else { None }
    }

    pub async fn finish_refresh(&self) {
        if let Source::Oidc(provider) = &self.settings.source {
            provider.finish_refresh().await;
        }
    }

    /// Fetches credentials if there are none yet, they have expired, or the server has refused them.
    pub async fn login(&self, report: impl Fn(Event)) -> Result<Arc<Login>> {
        let mut login = self.login.lock().await;
        let has_expired = login.credentials.expiry.is_some_and(|expiry| expiry <= Timestamp::now());
        let given = locked(&self.given).clone();
        if let Some(given) = given {
            if given.authorization != login.credentials.authorization || login.made_at.elapsed() > FILE_LIFE {
                *login = self.renewed(&login, given)?;
            }
        } else if has_expired || login.is_spent.load(Ordering::Relaxed) {
            let credentials = self.settings.source.fetch(self.patience, report).await?;
            *login = self.renewed(&login, credentials)?;
        } else if login.made_at.elapsed() > FILE_LIFE {
            *login = self.renewed(&login, login.credentials.clone())?;
        }
        Ok(login.clone())
    }

    /// Reads the files of certificates again, as they can be rotated. While they are half written, the old ones serve.
    fn renewed(&self, old: &Login, credentials: Credentials) -> Result<Arc<Login>> {
        let rotated = self.settings.tls.read().ok().filter(|tls| *tls == old.tls || tls.config().is_ok());
        let mut tls = rotated.unwrap_or_else(|| old.tls.clone());
        if let Some([certificate, key]) = credentials.identity.clone() {
            tls.certificate = Some(certificate.into());
            tls.key = Some(key.into());
        }
        let http = if tls == old.tls { old.http.clone() } else { connector::client(&self.settings, &tls)? };
        Ok(Arc::new(Login { http, tls, credentials, made_at: Instant::now(), is_spent: false.into() }))
    }

    /// Notes that the server refused a login, and says whether there may be a better one.
    pub fn discard(&self, login: &Login) -> bool {
        login.is_spent.store(true, Ordering::Relaxed);
        match &*locked(&self.given) {
            Some(given) => given.authorization != login.credentials.authorization,
            None => !matches!(self.settings.source, Source::Fixed(_)),
        }
    }

    pub async fn send(&self, login: &Login, mut request: Request<Body>) -> kube::Result<Response<Body>> {
        request
            .headers_mut()
            .extend(login.credentials.authorization.clone().map(|value| (header::AUTHORIZATION, value)));
        login.http.send(request).await
    }

    pub fn unreachable(&self, error: &kube::Error) -> Error {
        let fault = Fault::of(error);
        let route = if self.settings.proxy.is_some() { " through a proxy" } else { "" };
        let message = format!("kubernetes cluster unreachable: {}{route}: {fault}", self.settings.server.authority());
        let mut error = Error::new(ErrorCode::Unreachable, message);
        error.retryable = !matches!(fault.handshake(), Some(Handshake::UntrustedServer | Handshake::UntrustedClient));
        error
    }
}

/// Whether a request failed after the server had taken its connection.
pub(super) fn was_connected(error: &kube::Error) -> bool {
    let mut causes = std::iter::successors(error.source(), |cause| (*cause).source());
    causes.find_map(|cause| cause.downcast_ref::<legacy::Error>()).is_some_and(|error| !error.is_connect())
}
