//! An HTTP client with these proxies and this trust.

use std::time::Duration;

use charthouse_model::Result;
use reqwest::{Method, RequestBuilder, redirect};

use crate::{Fault, Proxies, Tls, Url, invalid};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

/// Clones share their connections, which belong to the runtime that opened them.
#[derive(Clone)]
pub struct Web {
    client: reqwest::Client,
    proxies: Proxies,
}

impl Web {
    pub fn new(tls: &Tls, proxies: Proxies, redirects: redirect::Policy) -> Result<Self> {
        let rules = proxies.clone();
        let client = reqwest::Client::builder()
            .tls_backend_preconfigured(tls.config()?)
            .proxy(reqwest::Proxy::custom(move |url| rules.choose(url).ok().flatten().map(|proxy| proxy.0)))
            .redirect(redirects)
            .referer(false)
            .connect_timeout(CONNECT_TIMEOUT)
            // Some servers call a `.tgz` gzip-encoded, and another crate of the program may have switched these on.
            .no_gzip()
            .no_brotli()
            .no_zstd()
            .no_deflate()
            .build();
        let client = client.map_err(|error| invalid(format!("cannot make an HTTP client: {}", Fault::of(&error))))?;
        Ok(Self { client, proxies })
    }

    pub fn has_proxy_for(&self, url: &Url) -> bool {
        matches!(self.proxies.of(url), Ok(Some(_)))
    }

    /// It has no credentials yet, not even the URL's own.
    pub fn request(&self, method: Method, url: &Url) -> Result<RequestBuilder> {
        // The client would go round a proxy that is malformed.
        self.proxies.of(url)?;
        Ok(self.client.request(method, url.exact().clone()))
    }
}
