//! Requests and answers as plain values.

use std::time::Duration;

use bytes::Bytes;
use charthouse_model::source::Access;
use charthouse_model::{Error, ErrorCode, Result};
use charthouse_net::{BasicAuth, Url};
use http::header::{self, HeaderName};
use http::{HeaderMap, Method, StatusCode};
use serde_json::Value as Json;

use crate::yaml::{items, text};

/// An `Authorization` header, and the server that it is for.
#[derive(Clone)]
pub struct Secret {
    pub header: String,
    owner: Url,
    goes_anywhere: bool,
}

impl Secret {
    pub fn new(header: String, owner: &Url, access: &Access) -> Self {
        Self { header, owner: owner.clone(), goes_anywhere: access.pass_credentials }
    }

    /// The credentials of `access`, else those in the URL itself.
    pub fn of(access: &Access, owner: &Url) -> Option<Self> {
        let [token, user] =
            [&access.token, &access.username].map(|field| field.as_ref().filter(|text| !text.is_empty()));
        let header = match (token, user, &owner.login) {
            (Some(token), ..) => format!("Bearer {token}"),
            (_, Some(user), _) => BasicAuth::new(user, access.password.as_deref().unwrap_or_default()).header(),
            (.., Some(login)) => login.header(),
            _ => return None,
        };
        Some(Self::new(header, owner, access))
    }

    pub fn may_go_to(&self, url: &Url) -> bool {
        self.goes_anywhere || self.owner.trusts(url)
    }
}

#[derive(Clone)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: Vec<(HeaderName, &'static str)>,
    pub body: Bytes,
    pub secret: Option<Secret>,
    /// Whether the body holds credentials, which must not follow a redirect to another server.
    pub has_secret_body: bool,
    /// Whether the download is reported as events.
    pub shows_progress: bool,
    /// Whether the caller has a cached answer, which is better than waiting for another try.
    pub has_fallback: bool,
}

impl Request {
    pub fn new(method: Method, url: Url) -> Self {
        let headers = Vec::new();
        let body = Bytes::new();
        Self {
            method,
            url,
            headers,
            body,
            secret: None,
            has_secret_body: false,
            shows_progress: false,
            has_fallback: false,
        }
    }

    pub fn download(url: Url, secret: Option<Secret>) -> Self {
        Self { secret, shows_progress: true, ..Self::new(Method::GET, url) }
    }

    pub fn with_header(mut self, name: HeaderName, value: &'static str) -> Self {
        self.headers.push((name, value));
        self
    }

    pub fn with_body(self, media_type: &'static str, body: Bytes) -> Self {
        Self { body, ..self.with_header(header::CONTENT_TYPE, media_type) }
    }
}

pub struct Response {
    /// Where the redirects ended.
    pub url: Url,
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub credentials: Credentials,
}

/// What became of a request's credentials.
#[derive(Clone, Copy)]
pub enum Credentials {
    None,
    Sent,
    Withheld,
}

impl Response {
    pub fn header(&self, name: impl header::AsHeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn is_passing_failure(&self) -> bool {
        matches!(self.status.as_u16(), 408 | 429 | 500 | 502..=504)
    }

    pub fn retry_after(&self) -> Option<Duration> {
        self.header(header::RETRY_AFTER)?.parse().ok().map(Duration::from_secs)
    }

    pub fn success(self) -> Result<Self> {
        if self.status.is_success() { Ok(self) } else { Err(self.error()) }
    }

    pub fn error(&self) -> Error {
        let (code, advice) = match (self.status.as_u16(), self.credentials) {
            (401 | 403, Credentials::Sent) => (ErrorCode::Forbidden, "; it refused the credentials"),
            (401 | 403, Credentials::None) => (ErrorCode::Forbidden, "; no credentials were sent"),
            (401 | 403, Credentials::Withheld) => {
                (ErrorCode::Forbidden, "; credentials go to another host only with --pass-credentials")
            }
            (407, _) => (ErrorCode::Forbidden, "; the proxy needs other credentials"),
            (404 | 410, _) => (ErrorCode::NotFound, ""),
            (408 | 429 | 500.., _) => (ErrorCode::Unavailable, ""),
            _ => (ErrorCode::InvalidRepository, ""),
        };
        let mut error = Error::new(code, format!("{} answered {}{}{advice}", self.url, self.status, self.reason()));
        error.retryable = self.is_passing_failure();
        error
    }

    /// What a registry says of its refusal.
    fn reason(&self) -> String {
        let answer: Json = serde_json::from_slice(&self.body).unwrap_or_default();
        let message = items(&answer["errors"]).first().map(|error| text(&error["message"])).unwrap_or_default();
        let message: String = message.chars().filter(|c| !c.is_control()).take(200).collect();
        if message.is_empty() { message } else { format!(" ({message})") }
    }
}
