//! Sends requests: with retries, redirects, a time limit and a size limit.

mod getter;
mod message;
mod pools;

use std::fmt;
use std::io::Read;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use charthouse_model::release::Event;
use charthouse_model::source::{Access, SourceOptions};
use charthouse_model::{Error, ErrorCode, Result};
use charthouse_net::{BasicAuth, Fault, Handshake, Url, Web, is_getter_url, retryable};
use http::{HeaderValue, Method, StatusCode, header};

pub use self::getter::Getter;
pub use self::message::{Credentials, Request, Response, Secret};
pub use self::pools::Pools;
use crate::reporter::Reporter;
use crate::{invalid, without_login};

const USER_AGENT: &str = concat!("Helm/4.3.3 Charthouse/", env!("CARGO_PKG_VERSION"));
const MOST_REDIRECTS: usize = 10;
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// Of an answer that is not a success, only this much is read.
const LONGEST_REFUSAL: usize = 64 << 10;

/// Whether a cached answer may stand in for the one that did not come.
pub fn is_outage(error: &Error) -> bool {
    error.retryable
}

fn offline(url: impl fmt::Display) -> Error {
    retryable(ErrorCode::Unreachable, format!("{url} is not cached, and this is offline"))
}

/// Sends requests.
#[derive(Clone)]
pub struct Http {
    pub options: Arc<SourceOptions>,
    pub pools: Arc<Pools>,
    pub reporter: Reporter,
    pub getter: Option<Getter>,
}

impl Http {
    /// The content of a URL, such as a file of values or a schema.
    pub async fn fetch(&self, text: &str) -> Result<Vec<u8>> {
        // Such as `secrets://../a.yaml`, which would not survive being parsed.
        if is_getter_url(text) {
            return self.ask_getter(text, Access::default()).await;
        }
        let url = Url::parse(text)?;
        let access = Access::default();
        let secret = Secret::of(&access, &url);
        Ok(self.download(&Request::download(url, secret), &access).await?.into())
    }

    /// Says that a cached answer stands in, unless the caller chose to be offline.
    pub fn warn_of_outage(&self, error: &Error) {
        if !self.options.offline {
            self.reporter.warn("cache_used", format!("using what is cached: {error}"));
        }
    }

    /// The body of a successful answer.
    pub async fn download(&self, request: &Request, access: &Access) -> Result<Bytes> {
        if request.url.is_for_getter() {
            let is_trusted = request.secret.as_ref().is_some_and(|secret| secret.may_go_to(&request.url));
            let access = if is_trusted { access.clone() } else { without_login(access) };
            return Ok(self.ask_getter(request.url.exact().as_str(), access).await?.into());
        }
        Ok(self.send(request, access).await?.success()?.body)
    }

    /// The last answer, whatever its status.
    pub async fn send(&self, request: &Request, access: &Access) -> Result<Response> {
        let options = &self.options;
        if options.offline {
            return Err(offline(&request.url));
        }
        let web = self.pools.get(access, options.proxy.as_deref())?;
        let limit = options.request_timeout;
        let mut attempt = 1;
        loop {
            // A server that used up all its time once is not given as much again.
            let outcome = tokio::time::timeout(limit, self.follow(&web, request.clone())).await;
            let late = |_| retryable(ErrorCode::Timeout, format!("{} timed out after {limit:?}", request.url));
            let outcome = outcome.map_err(late)?;
            let (message, asked) = match &outcome {
                _ if attempt >= options.retry.attempts || request.has_fallback => return outcome,
                Ok(answer) if answer.is_passing_failure() => (answer.error().message, answer.retry_after()),
                Err(error) if error.retryable => (error.message.clone(), None),
                _ => return outcome,
            };
            self.reporter.emit(&Event::Retrying { attempt, message });
            tokio::time::sleep(asked.unwrap_or_default().min(LONGEST_PAUSE).max(options.retry.interval)).await;
            attempt += 1;
        }
    }

    async fn follow(&self, web: &Web, mut request: Request) -> Result<Response> {
        let first = request.url.clone();
        for _ in 0..=MOST_REDIRECTS {
            let response = self.exchange(web, &request, &first).await?;
            let location = response.header(header::LOCATION);
            let Some(location) = location.filter(|_| matches!(response.status.as_u16(), 301..=303 | 307 | 308)) else {
                return Ok(response);
            };
            let refusal = |what| Error::new(ErrorCode::InvalidRepository, format!("{first} redirects to {what}"));
            request.url = response.url.join(location).map_err(|_| refusal("something that is no HTTP URL"))?;
            if request.has_secret_body && !first.trusts(&request.url) {
                return Err(refusal("another host, which may not see the credentials"));
            }
            if response.status == StatusCode::SEE_OTHER && request.method != Method::HEAD {
                request.method = Method::GET;
                request.body = Bytes::new();
            }
        }
        Err(Error::new(ErrorCode::InvalidRepository, format!("{first} redirects more than {MOST_REDIRECTS} times")))
    }

    async fn exchange(&self, web: &Web, request: &Request, first: &Url) -> Result<Response> {
        let url = request.url.clone();
        let mut builder = web.request(request.method.clone(), &url)?.header(header::USER_AGENT, USER_AGENT);
        for (name, value) in &request.headers {
            builder = builder.header(name, *value);
        }
        if matches!(request.method, Method::POST | Method::PUT) {
            builder = builder.header(header::CONTENT_LENGTH, request.body.len()).body(request.body.clone());
        }
        let secret = request.secret.as_ref().filter(|secret| secret.may_go_to(&url));
        let header = secret.map(|secret| secret.header.clone());
        let header = header.or_else(|| url.login.as_ref().map(BasicAuth::header));
        let credentials = match (&header, &request.secret) {
            (Some(_), _) => Credentials::Sent,
            (None, Some(_)) => Credentials::Withheld,
            (None, None) => Credentials::None,
        };
        if let Some(header) = header {
            let value = HeaderValue::try_from(header).map_err(|_| invalid("the token holds a control character"))?;
            builder = builder.header(header::AUTHORIZATION, value);
        }
        let answer = builder.send().await.map_err(|error| no_answer(web, &url, &Fault::of(&error)))?;
        let status = answer.status();
        let headers = answer.headers().clone();
        let mut response = Response { url, status, headers, body: Bytes::new(), credentials };
        if !status.is_success() {
            return Ok(Response { body: beginning_of(answer).await, ..response });
        }
        response.body = self.receive(answer, first, request.shows_progress).await?;
        // Some servers call a `.tgz` gzip-encoded too, so this is undone only where it was asked for.
        let has_asked = request.headers.iter().any(|(name, _)| name == header::ACCEPT_ENCODING);
        if has_asked && response.header(header::CONTENT_ENCODING) == Some("gzip") {
            response.body = self.inflate(&response.body, first)?;
        }
        Ok(response)
    }

    async fn receive(&self, mut answer: reqwest::Response, url: &Url, shows_progress: bool) -> Result<Bytes> {
        let total = answer.content_length();
        self.check_size(total.unwrap_or(0), url)?;
        let report = |received: usize, total| {
            if shows_progress {
                self.reporter.emit(&Event::Download { url: url.to_string(), received: received as u64, total });
            }
        };
        let mut bytes = Vec::new();
        let mut reported = Instant::now();
        let _ = bytes.try_reserve_exact(total.unwrap_or(0) as usize);
        while let Some(chunk) = answer.chunk().await.transpose() {
            let chunk = chunk.map_err(|_| {
                let whole = total.map(|total| format!(" of {total}")).unwrap_or_default();
                retryable(ErrorCode::Unreachable, format!("{url} was truncated after {}{whole} bytes", bytes.len()))
            })?;
            bytes.extend_from_slice(&chunk);
            self.check_size(bytes.len() as u64, url)?;
            if reported.elapsed() > PROGRESS_INTERVAL && total != Some(bytes.len() as u64) {
                report(bytes.len(), total);
                reported = Instant::now();
            }
        }
        report(bytes.len(), Some(bytes.len() as u64));
        Ok(bytes.into())
    }

    fn inflate(&self, packed: &[u8], url: &Url) -> Result<Bytes> {
        let mut bytes = Vec::new();
        let longest = self.options.max_download_size.saturating_add(1);
        let outcome = flate2::bufread::MultiGzDecoder::new(packed).take(longest).read_to_end(&mut bytes);
        let size =
            outcome.map_err(|error| retryable(ErrorCode::Unreachable, format!("{url} came damaged: {error}")))?;
        self.check_size(size as u64, url).map(|()| bytes.into())
    }

    fn check_size(&self, size: u64, url: &Url) -> Result<()> {
        let limit = self.options.max_download_size;
        if size <= limit {
            return Ok(());
        }
        Err(Error::new(ErrorCode::LimitExceeded, format!("{url} is larger than the limit of {limit} bytes")))
    }
}

async fn beginning_of(mut refusal: reqwest::Response) -> Bytes {
    let mut bytes = Vec::new();
    while bytes.len() < LONGEST_REFUSAL
        && let Ok(Some(chunk)) = refusal.chunk().await
    {
        bytes.extend_from_slice(&chunk);
    }
    bytes.into()
}

fn no_answer(web: &Web, url: &Url, fault: &Fault<'_>) -> Error {
    let route = if web.has_proxy_for(url) { " through a proxy" } else { "" };
    let advice = match fault.handshake() {
        None => return retryable(ErrorCode::Unreachable, format!("cannot reach {url}{route}: {fault}")),
        Some(Handshake::UntrustedServer) => "; name its certificate authority with --ca-file",
        Some(Handshake::UntrustedClient) => "; it may want a client certificate",
        Some(Handshake::NotTls) => "; a registry that has no TLS needs --plain-http",
        Some(Handshake::Other) => "",
    };
    Error::new(ErrorCode::Unreachable, format!("the TLS handshake with {url}{route} failed: {fault}{advice}"))
}
