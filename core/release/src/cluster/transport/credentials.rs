//! Where a user's credentials come from.
//!
//! kube would send the line break at the end of a token file, prefer `token` to it, and keep a token that the server
//! has refused.

use std::sync::Arc;
use std::time::Duration;

use charthouse_model::release::{ClusterOptions, Event};
use charthouse_model::{Error, Result};
use charthouse_net::BasicAuth;
use http::HeaderValue;
use jiff::Timestamp;
use kube::config::{AuthInfo, Cluster};
use secrecy::{ExposeSecret, SecretString};

use super::kubeconfig_text::invalid;
use super::oidc::Provider;
use super::plugin::Plugin;
use super::token_store::TokenStore;

/// The kubelet rotates a pod's token and its authority long before they expire.
pub(super) const FILE_LIFE: Duration = Duration::from_secs(60);

pub(super) enum Source {
    Fixed(Option<HeaderValue>),
    /// As in Helm, the user's `token` serves while the file cannot be read.
    TokenFile {
        path: String,
        fallback: Option<SecretString>,
    },
    Plugin(Box<Plugin>),
    Oidc(Arc<Provider>),
    /// There is no kubeconfig. As in Helm, that fails only what sends a request.
    Missing(Error),
}

#[derive(Clone, Default)]
pub(super) struct Credentials {
    pub authorization: Option<HeaderValue>,
    /// A certificate and its key, as PEM.
    pub identity: Option<[String; 2]>,
    pub expiry: Option<Timestamp>,
}

impl Source {
    /// The first that the user has, in Helm's order.
    pub fn of(user: AuthInfo, cluster: &Cluster, store: Option<TokenStore>, options: &ClusterOptions) -> Result<Self> {
        let has_certificate = user.client_certificate.is_some() || user.client_certificate_data.is_some();
        Ok(match (user, store) {
            (AuthInfo { token_file: Some(path), token, .. }, _) => Self::TokenFile { path, fallback: token },
            (AuthInfo { token: Some(token), .. }, _) => Self::Fixed(bearer(token.expose_secret())?),
            (AuthInfo { username: Some(user), password, .. }, _) => {
                let password = password.as_ref().map_or("", ExposeSecret::expose_secret);
                Self::Fixed(Some(header(BasicAuth::new(&user, password).header())?))
            }
            (AuthInfo { auth_provider: Some(provider), .. }, Some(store)) if provider.name == "oidc" => {
                Self::Oidc(Arc::new(Provider::new(provider.config, store, options)?))
            }
            (AuthInfo { auth_provider: Some(provider), .. }, _) => {
                let name = provider.name;
                return Err(invalid(format!("Kubernetes has no auth-provider {name:?} any more; use its exec plugin")));
            }
            (AuthInfo { exec: Some(exec), .. }, _) if !has_certificate => {
                Self::Plugin(Plugin::new(exec, cluster)?.into())
            }
            _ => Self::Fixed(None),
        })
    }

    /// `patience` limits a plugin that has no terminal, and each request to a provider.
    pub async fn fetch(&self, patience: Duration, report: impl Fn(Event)) -> Result<Credentials> {
        let (authorization, identity, expiry) = match self {
            Self::Fixed(authorization) => (authorization.clone(), None, None),
            Self::Missing(error) => return Err(error.clone()),
            Self::TokenFile { path, fallback } => {
                let authorization = match (std::fs::read_to_string(path), fallback) {
                    (Ok(token), _) if !token.trim().is_empty() => bearer(&token)?,
                    (_, Some(token)) => bearer(token.expose_secret())?,
                    (Ok(_), None) => return Err(invalid(format!("the token file {path} is empty"))),
                    (Err(error), None) => return Err(invalid(format!("cannot read the token file {path}: {error}"))),
                };
                (authorization, None, Some(Timestamp::now() + FILE_LIFE))
            }
            Self::Plugin(plugin) => {
                let answer = plugin.run(patience).await?;
                (bearer(&answer.token)?, answer.identity(), answer.expiration_timestamp.parse().ok())
            }
            Self::Oidc(provider) => {
                let (token, expiry) = provider.id_token(patience, report).await?;
                (bearer(&token)?, None, expiry)
            }
        };
        Ok(Credentials { authorization, identity, expiry })
    }
}

pub(super) fn bearer(token: &str) -> Result<Option<HeaderValue>> {
    let token = token.trim_start_matches('\u{feff}').trim();
    (!token.is_empty()).then(|| header(format!("Bearer {token}"))).transpose()
}

fn header(text: String) -> Result<HeaderValue> {
    let mut header =
        HeaderValue::try_from(text).map_err(|_| invalid("the token has characters that a header cannot hold"))?;
    header.set_sensitive(true);
    Ok(header)
}
