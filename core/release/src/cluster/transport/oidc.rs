//! A kubeconfig's `auth-provider: oidc`: an ID token, and a refresh token that buys the next one.
//!
//! Many providers take a refresh token only once, so the new one must never be lost. kube does not save it, and knows
//! neither `idp-certificate-authority` nor a client without a secret.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use charthouse_model::release::{ClusterOptions, Event, RefreshedTokens};
use charthouse_model::{Diagnostic, Error, ErrorCode, Result};
use charthouse_net::{BasicAuth, Fault, Proxies, Tls, Url, Web, locked, retryable};
use http::{Method, StatusCode, header};
use jiff::Timestamp;
use reqwest::{RequestBuilder, redirect};
use serde::Deserialize;

use super::kubeconfig_text::invalid;
use super::pem::Pem;
use super::token_store::{TokenStore, Tokens};
use crate::failure::internal;

/// A token counts as expired this long before it is, as clocks differ.
const MARGIN: Duration = Duration::from_secs(10);
const LAST_MOMENT: Duration = Duration::from_secs(5);

pub(super) struct Provider {
    issuer: Url,
    client: BasicAuth,
    authorities: Option<Pem>,
    proxies: Proxies,
    store: TokenStore,
    state: Mutex<State>,
    /// Held through a refresh, which goes on when its caller is dropped.
    turn: tokio::sync::Mutex<()>,
}

struct State {
    current: Tokens,
    /// What the kubeconfig had when it was last read or written. It lags if it cannot be written.
    stored: Tokens,
    has_refreshed: bool,
}

/// The fields that matter here, of the provider's description and of its answer to a refresh.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ProviderAnswer {
    token_endpoint: Option<String>,
    id_token: Option<String>,
    refresh_token: Option<String>,
    error: Option<String>,
}

impl Provider {
    pub fn new(config: HashMap<String, String>, store: TokenStore, options: &ClusterOptions) -> Result<Self> {
        let field = |name: &str| config.get(name).map(String::as_str);
        let needed = |name| field(name).ok_or_else(|| invalid(format!("the kubeconfig's auth-provider has no {name}")));
        let authority = "idp-certificate-authority";
        let tokens = Tokens::of(&config);
        Ok(Self {
            issuer: Url::parse(needed("idp-issuer-url")?)
                .map_err(|error| invalid(format!("idp-issuer-url: {error}")))?,
            client: BasicAuth::new(needed("client-id")?, field("client-secret").unwrap_or_default()),
            authorities: Pem::of(authority, field("idp-certificate-authority-data"), field(authority))?,
            // A context's `proxy-url` is for its API server alone.
            proxies: Proxies::new(options.proxy.as_deref().filter(|proxy| !proxy.is_empty())),
            store,
            state: Mutex::new(State { current: tokens.clone(), stored: tokens, has_refreshed: false }),
            turn: Default::default(),
        })
    }

    pub fn refreshed_tokens(&self) -> Option<RefreshedTokens> {
        let state = locked(&self.state);
        let Tokens { id, refresh } = state.has_refreshed.then(|| state.current.clone())?;
        Some(RefreshedTokens::new(id, refresh, self.store.text_with(&state.current)))
    }

    /// An ID token, and when the next one is due.
    pub async fn id_token(
        self: &Arc<Self>,
        patience: Duration,
        report: impl Fn(Event),
    ) -> Result<(String, Option<Timestamp>)> {
        let provider = self.clone();
        // As a task, so that a cancelled operation still saves the tokens that it has asked for.
        let renewal = tokio::spawn(async move { provider.renew_if_due(patience).await });
        renewal.await.map_err(internal)??.into_iter().for_each(report);
        let token = locked(&self.state).current.id.clone();
        let expiry = expiry_of(&token);
        Ok((token, expiry))
    }

    /// Gives a refresh that has begun a moment to end, before a cancelled command takes its runtime away.
    pub async fn finish_refresh(&self) {
        let _ = tokio::time::timeout(LAST_MOMENT, self.turn.lock()).await;
    }

    async fn renew_if_due(&self, patience: Duration) -> Result<Vec<Event>> {
        let _turn = self.turn.lock().await;
        if self.tokens_if_due()?.is_none() {
            return Ok(Vec::new());
        }
        let _reservation = self.store.reserve(patience).await?;
        // Another process may have refreshed them while this one waited.
        let Some(old) = self.tokens_if_due()? else { return Ok(Vec::new()) };
        let answer = self.refresh(&old.refresh, patience).await?;
        let refresh = answer.refresh_token.filter(|token| !token.is_empty()).unwrap_or_else(|| old.refresh.clone());
        let id = answer.id_token.filter(|token| !token.is_empty());
        let events = self.keep(Tokens { id: id.clone().unwrap_or(old.id), refresh });
        let lack = || invalid(format!("{} gave no id_token; log in again, with the scope openid", self.issuer));
        id.map(|_| events).ok_or_else(lack)
    }

    /// The newest tokens, of the kubeconfig as it is now or of our own, unless their ID token still serves.
    fn tokens_if_due(&self) -> Result<Option<Tokens>> {
        let mut state = locked(&self.state);
        if let Some(stored) = self.store.read().filter(|stored| *stored != state.stored) {
            state.current = stored.clone();
            state.stored = stored;
        }
        if expiry_of(&state.current.id).is_some_and(|expiry| Timestamp::now() < expiry) {
            return Ok(None);
        }
        if state.current.refresh.is_empty() {
            return Err(invalid("the kubeconfig has neither a valid id-token nor a refresh-token; log in again"));
        }
        Ok(Some(state.current.clone()))
    }

    fn keep(&self, tokens: Tokens) -> Vec<Event> {
        let mut events = vec![Event::TokensRefreshed {}];
        let mut state = locked(&self.state);
        match self.store.write(&tokens) {
            Ok(()) => state.stored = tokens.clone(),
            Err(error) if tokens.refresh != state.stored.refresh => {
                let message = format!("{error}; its refresh-token is spent, so the next run needs a new login");
                events.push(Event::Warning(Diagnostic::warning("tokens_not_saved", message)));
            }
            // The old refresh token still works.
            Err(_) => {}
        }
        state.current = tokens;
        state.has_refreshed = true;
        events
    }

    async fn refresh(&self, token: &str, patience: Duration) -> Result<ProviderAnswer> {
        let tls = Tls { authorities: self.authorities.as_ref().map(Pem::read).transpose()?, ..Tls::default() };
        let web = |redirects| Web::new(&tls, self.proxies.clone(), redirects).map_err(|error| invalid(error.message));
        let description = self.issuer.file(".well-known/openid-configuration")?;
        let request = web(redirect::Policy::default())?.request(Method::GET, &description)?;
        let (status, described) = exchange(request, &description, patience).await?;
        let lack = || refusal(status, format!("{description} answered {status}, with no token_endpoint"));
        let endpoint = described
            .token_endpoint
            .filter(|_| status.is_success())
            .and_then(|text| Url::parse(&text).ok())
            .ok_or_else(lack)?;

        // A redirect must not take the token elsewhere.
        let web = web(redirect::Policy::none())?;
        let post = |more: &[(&str, &str)]| {
            let mut form = form_urlencoded::Serializer::new(String::new());
            form.extend_pairs([("grant_type", "refresh_token"), ("refresh_token", token)]);
            let form = form.extend_pairs(more.iter().filter(|(_, value)| !value.is_empty())).finish();
            let request = web.request(Method::POST, &endpoint);
            request.map(|request| request.header(header::CONTENT_TYPE, "application/x-www-form-urlencoded").body(form))
        };
        // Providers want the client named either in the header or in the form, so Helm tries them in this order.
        let BasicAuth { user: id, password: secret } = &self.client;
        let [escaped_id, escaped_secret] =
            [id, secret].map(|text| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>());
        let in_header = post(&[])?.basic_auth(escaped_id, Some(escaped_secret));
        let (mut status, mut answer) = exchange(in_header, &endpoint, patience).await?;
        if status.is_client_error() {
            let in_form = post(&[("client_id", id), ("client_secret", secret)])?;
            let second = exchange(in_form, &endpoint, patience).await?;
            // If only the header names the client, the first refusal is the one that says why.
            if second.1.error.as_deref() != Some("invalid_client") {
                (status, answer) = second;
            }
        }
        if status.is_success() && answer.error.is_none() {
            return Ok(answer);
        }
        // Only the error's code is shown, as its description may quote the token.
        let code = answer
            .error
            .filter(|code| code.len() < 32 && code.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'));
        let code = code.map(|code| format!(" ({code})")).unwrap_or_default();
        let advice = if status.is_server_error() { "" } else { "; log in again" };
        Err(refusal(status, format!("cannot refresh the id-token: {endpoint} answered {status}{code}{advice}")))
    }
}

async fn exchange(request: RequestBuilder, url: &Url, patience: Duration) -> Result<(StatusCode, ProviderAnswer)> {
    let unreachable = |error: reqwest::Error| {
        let fault = Fault::of(&error);
        let mut error = Error::new(ErrorCode::Unreachable, format!("cannot reach the OIDC provider at {url}: {fault}"));
        error.retryable = fault.handshake().is_none();
        error
    };
    let response = request.timeout(patience).send().await.map_err(unreachable)?;
    let status = response.status();
    Ok((status, serde_json::from_slice(&response.bytes().await.map_err(unreachable)?).unwrap_or_default()))
}

fn refusal(status: StatusCode, message: String) -> Error {
    if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
        return retryable(ErrorCode::Unavailable, message);
    }
    invalid(message)
}

/// When to replace a token. Its signature is the API server's to check.
fn expiry_of(token: &str) -> Option<Timestamp> {
    #[derive(Deserialize)]
    struct Claims {
        exp: f64,
    }
    let payload = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?.trim_end_matches('=')).ok()?;
    let Claims { exp } = serde_json::from_slice(&payload).ok()?;
    Timestamp::from_second(exp as i64).ok()?.checked_sub(MARGIN).ok()
}
