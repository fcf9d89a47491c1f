//! One request, with its deadline, its retries and the meaning of its status.

use std::fmt::Write;
use std::time::Duration;

use bytes::Bytes;
use charthouse_model::release::Event;
use charthouse_model::{Diagnostic, Error, ErrorCode, Result};
use http::{Method, Response, StatusCode, header};
use kube::client::Body;
use serde_json::Value;

use super::transport::Login;
use super::{Client, text};

/// The longest pause that a server's `Retry-After` can ask for.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// What server-side apply says of an object whose `managedFields` name a version that its CRD has dropped.
pub(crate) const LOST_VERSION: &str = "request to convert CR to an invalid group/version";
/// What admission says when several writes count against one quota at once. The write has had no effect.
const QUOTA_RACE: &str = "Operation cannot be fulfilled on resourcequotas";
const SILENCE: &str = "the API server did not answer within";

/// A request to the API server.
pub(crate) struct Call {
    method: Method,
    url: String,
    pub accept: &'static str,
    content_type: &'static str,
    body: Bytes,
    /// False if a second try could make a second object.
    pub may_repeat: bool,
}

impl Call {
    pub fn new(method: Method, path: impl Into<String>) -> Self {
        let json = "application/json";
        Self { method, url: path.into(), accept: json, content_type: json, body: Bytes::new(), may_repeat: true }
    }

    pub fn get(path: impl Into<String>) -> Self {
        Self::new(Method::GET, path)
    }

    /// Adds a parameter, unless its value is empty.
    pub fn query(mut self, name: &str, value: &str) -> Self {
        if !value.is_empty() {
            self.url.push(if self.url.contains('?') { '&' } else { '?' });
            self.url.push_str(name);
            self.url.push('=');
            self.url.extend(form_urlencoded::byte_serialize(value.as_bytes()));
        }
        self
    }

    pub fn accept(self, accept: &'static str) -> Self {
        Self { accept, ..self }
    }

    pub fn body(self, content_type: &'static str, body: &Value) -> Self {
        Self { content_type, body: as_yaml(body.to_string()).into(), ..self }
    }
}

/// Server-side apply reads JSON as YAML, which refuses some characters or takes them for line breaks.
fn as_yaml(json: String) -> String {
    let is_special =
        |letter| matches!(letter, '\x7f'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    if !json.contains(is_special) {
        return json;
    }
    json.chars().fold(String::new(), |mut text, letter| {
        let _ = if is_special(letter) { write!(text, "\\u{:04x}", u32::from(letter)) } else { text.write_char(letter) };
        text
    })
}

/// An answer that is not worth a retry.
pub(crate) struct Reply {
    pub status: StatusCode,
    pub body: Bytes,
}

enum Answer {
    Whole(Reply),
    Begun(Body),
}

impl Reply {
    pub fn success(self) -> Result<Bytes> {
        if self.status.is_success() { Ok(self.body) } else { Err(refusal(self.status, &self.body)) }
    }

    pub fn json(self) -> Result<Value> {
        serde_json::from_slice(&self.success()?)
            .map_err(|error| retryable(ErrorCode::Unavailable, format!("the server's answer is not JSON: {error}")))
    }

    /// None for 404.
    pub fn optional_json(self) -> Result<Option<Value>> {
        if self.status == StatusCode::NOT_FOUND { Ok(None) } else { self.json().map(Some) }
    }
}

impl Client {
    /// Sends a request by the retry policy. A write whose answer was lost may so take effect twice.
    pub(crate) async fn send(&self, call: &Call) -> Result<Reply> {
        Ok(match self.persist(call, false).await? {
            Answer::Whole(reply) => reply,
            Answer::Begun(_) => unreachable!("no stream was asked for"),
        })
    }

    /// As [`Self::send`], for a body that is read as it comes. None for 410, when a resource version is too old.
    pub(super) async fn stream(&self, call: &Call) -> Result<Option<Body>> {
        match self.persist(call, true).await? {
            Answer::Begun(body) => Ok(Some(body)),
            Answer::Whole(reply) if reply.status == StatusCode::GONE => Ok(None),
            Answer::Whole(reply) => Err(refusal(reply.status, &reply.body)),
        }
    }

    async fn persist(&self, call: &Call, streams: bool) -> Result<Answer> {
        let (policy, transport) = (self.options().retry, &self.connection.transport);
        let (mut attempt, mut may_log_in_again) = (1, true);
        loop {
            let slot = if self.is_urgent { None } else { self.connection.slots.acquire().await.ok() };
            let login = transport.login().await?;
            if let Some(fence) = self.fence.as_ref().filter(|_| call.method != Method::GET) {
                fence.pass().await;
            }
            let (mut asked_pause, mut may_repeat) = (Duration::ZERO, call.may_repeat);
            let exchange = async {
                let response = self.start(&login, call).await?;
                asked_pause = retry_after(&response);
                let (status, body) = (response.status(), response.into_body());
                if streams && status.is_success() {
                    return Ok(Answer::Begun(body));
                }
                let body = body.collect_bytes().await.map_err(|error| transport.unreachable(&error))?;
                Ok(Answer::Whole(Reply { status, body }))
            };
            let error = match self.in_time(exchange).await {
                Ok(Answer::Whole(reply)) if !reply.status.is_success() => {
                    if reply.status == StatusCode::UNAUTHORIZED && may_log_in_again && transport.discard(&login) {
                        may_log_in_again = false;
                        continue;
                    }
                    may_repeat |= matches!(reply.status, StatusCode::TOO_MANY_REQUESTS | StatusCode::CONFLICT);
                    match refusal(reply.status, &reply.body) {
                        error if error.retryable => error,
                        _ => return Ok(Answer::Whole(reply)),
                    }
                }
                Ok(answer) => return Ok(answer),
                Err(error) => error,
            };
            if !error.retryable || !may_repeat || attempt >= policy.attempts {
                return Err(error);
            }
            drop(slot);
            self.emit(Event::Retrying { attempt, message: error.message });
            attempt += 1;
            tokio::time::sleep(policy.interval.max(asked_pause)).await;
        }
    }

    async fn in_time<T>(&self, exchange: impl Future<Output = Result<T>>) -> Result<T> {
        let limit = self.options().request_timeout;
        let late = |_| retryable(ErrorCode::Timeout, format!("{SILENCE} {limit:?}"));
        tokio::time::timeout(limit, exchange).await.map_err(late)?
    }

    async fn start(&self, login: &Login, call: &Call) -> Result<Response<Body>> {
        let request = http::Request::builder()
            .method(call.method.clone())
            .uri(&call.url)
            .header(header::ACCEPT, call.accept)
            .header(header::CONTENT_TYPE, call.content_type)
            .header(header::USER_AGENT, concat!("charthouse/", env!("CARGO_PKG_VERSION")))
            .body(Body::from(call.body.clone()))
            .map_err(|error| Error::new(ErrorCode::InvalidRequest, format!("cannot form a request: {error}")))?;
        let response = self.connection.transport.send(login, request).await?;
        for warning in response.headers().get_all(header::WARNING) {
            // Such as `299 - "v1 Endpoints is deprecated"`.
            let quoted = warning.to_str().ok().and_then(|warning| warning.splitn(3, ' ').nth(2));
            if let Some(message) = quoted.and_then(|quoted| serde_json::from_str::<String>(quoted).ok()) {
                self.warn(Diagnostic::warning("api_server", message));
            }
        }
        Ok(response)
    }
}

fn retry_after(response: &Response<Body>) -> Duration {
    let seconds = response.headers().get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    Duration::from_secs(seconds.unwrap_or(0)).min(LONGEST_PAUSE)
}

pub(crate) fn retryable(code: ErrorCode, message: impl Into<String>) -> Error {
    let mut error = Error::new(code, message);
    error.retryable = true;
    error
}

/// Whether the network or the server is at fault. A wait that runs out has the code of a request that does, but is not.
pub(crate) fn is_outage(error: &Error) -> bool {
    matches!(error.code, ErrorCode::Unreachable | ErrorCode::Unavailable)
        || (error.code == ErrorCode::Timeout && error.message.contains(SILENCE))
}

fn refusal(status: StatusCode, body: &[u8]) -> Error {
    let details: Value = serde_json::from_slice(body).unwrap_or_default();
    let message = match text(&details["message"]) {
        "" => format!("the API server answered {status}"),
        message => message.to_owned(),
    };
    match status.as_u16() {
        401 => Error::new(ErrorCode::Forbidden, format!("the API server does not accept the credentials: {message}")),
        403 => Error::new(ErrorCode::Forbidden, message),
        404 => Error::new(ErrorCode::NotFound, message),
        409 if message.contains(QUOTA_RACE) => retryable(ErrorCode::Unavailable, message),
        409 => Error::new(ErrorCode::Conflict, message),
        // Server-side apply answers 500 to an object that does not fit its schema.
        500 if message.contains("failed to create typed") || message.contains(LOST_VERSION) => {
            Error::new(ErrorCode::Rejected, message)
        }
        408 | 429 | 500 | 502..=504 => retryable(ErrorCode::Unavailable, message),
        _ => Error::new(ErrorCode::Rejected, message),
    }
}
