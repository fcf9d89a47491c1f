//! One request, with its deadline and its retries.

use std::fmt::Write;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use charthouse_model::release::{Cause, Event};
use charthouse_model::{Diagnostic, Error, ErrorCode, Result};
use http::{Method, Response, StatusCode, header};
use kube::client::Body;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::Instant;

use super::refusal::{Refusal, known_parts};
use super::transport::{Login, was_connected};
use super::{Client, Connection, Lane, without_nulls};

/// The longest pause that a server's `Retry-After` can ask for.
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
/// client-go repeats a request this often while the answers have a `Retry-After`. The policy's tries come on top.
const INVITED_RETRIES: u32 = 10;
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);

/// A request to the API server.
pub(crate) struct Call {
    method: Method,
    url: String,
    pub accept: &'static str,
    content_type: &'static str,
    body: Bytes,
    /// False if a second try could make a second object.
    pub may_repeat: bool,
    /// Whether it writes a Secret, which the answer may quote.
    pub is_secret: bool,
}

impl Call {
    pub fn new(method: Method, path: impl Into<String>) -> Self {
        let json = "application/json";
        let (url, body) = (path.into(), Bytes::new());
        Self { method, url, accept: json, content_type: json, body, may_repeat: true, is_secret: false }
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
    /// Whether an earlier try of the request may have taken effect.
    pub is_repeated: bool,
    body: Result<Bytes>,
}

enum Answer {
    Whole(Reply),
    Begun(Body),
}

/// A try that brought no answer to go by.
struct Failure {
    error: Error,
    may_have_acted: bool,
    retry_after: Option<Duration>,
}

impl Reply {
    pub fn success(self) -> Result<Bytes> {
        self.body
    }

    pub fn json(self) -> Result<Value> {
        serde_json::from_slice(&self.success()?)
            .map_err(|error| retryable(ErrorCode::Unavailable, format!("the server's answer is not JSON: {error}")))
    }

    pub fn typed<T: DeserializeOwned>(self) -> Result<T> {
        serde_json::from_value(without_nulls(self.json()?))
            .map_err(|error| retryable(ErrorCode::Unavailable, format!("the server's answer is malformed: {error}")))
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

    /// As [`Self::send`], for a body that is read as it comes. It is empty for 410, when a resource version is too old.
    pub(super) async fn stream(&self, call: &Call) -> Result<Body> {
        match self.persist(call, true).await? {
            Answer::Begun(body) => Ok(body),
            Answer::Whole(reply) if reply.status == StatusCode::GONE => Ok(Body::empty()),
            Answer::Whole(reply) => reply.success().map(Body::from),
        }
    }

    async fn persist(&self, call: &Call, streams: bool) -> Result<Answer> {
        let policy = self.options().retry;
        let (mut attempt, mut invited, mut first_failure, mut is_repeated) = (1, 0, None, false);
        loop {
            let Failure { error, may_have_acted, retry_after } = match self.try_logged_in(call, streams).await? {
                Ok(mut answer) => {
                    self.patience.iter().for_each(|patience| patience.note_answer());
                    if let Answer::Whole(reply) = &mut answer {
                        reply.is_repeated = is_repeated;
                    }
                    return Ok(answer);
                }
                Err(failure) => failure,
            };
            self.patience.iter().for_each(|patience| patience.note_failure());
            let first_failure = *first_failure.get_or_insert_with(Instant::now);
            is_repeated |= may_have_acted;
            let is_invited = retry_after.is_some() && invited < INVITED_RETRIES;
            if !error.retryable || (may_have_acted && !call.may_repeat) || (attempt >= policy.attempts && !is_invited) {
                return Err(error);
            }
            self.emit(Event::Retrying { attempt: attempt + invited, message: error.message });
            tokio::time::sleep(policy.interval.max(retry_after.unwrap_or_default())).await;
            if is_invited {
                invited += 1;
                continue;
            }
            attempt += 1;
            // The last try is not spent while the whole server is down.
            if attempt == policy.attempts && self.outlast_outage(first_failure).await {
                attempt = 1;
            }
        }
    }

    /// One try, and another with new credentials if the server refuses the old ones.
    async fn try_logged_in(&self, call: &Call, streams: bool) -> Result<Result<Answer, Failure>> {
        let Connection { transport, slots, background_slots, throttle, .. } = &*self.connection;
        // As in client-go, a watch does not count.
        if let Some(throttle) = throttle.as_ref().filter(|_| self.lane != Lane::Urgent && !streams) {
            throttle.wait().await;
        }
        let _slot = match self.lane {
            Lane::Common => slots.acquire().await.ok(),
            Lane::Background => background_slots.acquire().await.ok(),
            Lane::Urgent => None,
        };
        let login = self.login().await?;
        match self.try_once(&login, call, streams).await {
            Ok(Answer::Whole(reply)) if reply.status == StatusCode::UNAUTHORIZED && transport.discard(&login) => {
                Ok(self.try_once(&*self.login().await?, call, streams).await)
            }
            tried => Ok(tried),
        }
    }

    async fn login(&self) -> Result<Arc<Login>> {
        let report = |event| match event {
            Event::Warning(warning) => self.warn(warning),
            event => self.emit(event),
        };
        self.connection.transport.login(report).await
    }

    async fn try_once(&self, login: &Login, call: &Call, streams: bool) -> Result<Answer, Failure> {
        if let Some(fence) = self.fence.as_ref().filter(|_| call.method != Method::GET) {
            fence.pass().await;
        }
        let mut retry_after = None;
        let exchange = async {
            let response = self.start(login, call).await?;
            retry_after = asked_pause(&response);
            let (status, body) = (response.status(), response.into_body());
            if streams && status.is_success() {
                return Ok(Answer::Begun(body));
            }
            let body = body.collect_bytes().await.map_err(|error| self.connection.transport.unreachable(&error))?;
            let body = if status.is_success() { Ok(body) } else { Err(self.refusal(call, status, &body)) };
            Ok(Answer::Whole(Reply { status, is_repeated: false, body }))
        };
        let limit = self.options().request_timeout;
        let late = |_| {
            retryable(ErrorCode::Timeout, format!("the API server did not answer within {limit:?}"))
                .caused_by(Cause::Silence)
        };
        match tokio::time::timeout(limit, exchange).await.map_err(late).flatten() {
            Ok(Answer::Whole(Reply { status, body: Err(error), .. })) if error.retryable => {
                let may_have_acted = !matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::CONFLICT);
                Err(Failure { error, may_have_acted, retry_after })
            }
            Ok(answer) => Ok(answer),
            Err(error) => Err(Failure { error, may_have_acted: true, retry_after: None }),
        }
    }

    /// Whether the server is up, with its storage. Any user may ask, and even a refusal shows that it is.
    pub(super) async fn is_serving(&self) -> bool {
        let Ok(login) = self.login().await else { return true };
        let call = Call::get("/readyz").accept("*/*");
        let Ok(Ok(response)) = tokio::time::timeout(PROBE_TIMEOUT, self.start(&login, &call)).await else {
            return false;
        };
        !response.status().is_server_error() && response.status() != StatusCode::TOO_MANY_REQUESTS
    }

    fn refusal(&self, call: &Call, status: StatusCode, body: &[u8]) -> Error {
        let refusal = Refusal::read(status, body);
        if call.is_secret {
            let sent = (call.method != Method::DELETE).then(|| serde_json::from_slice(&call.body).ok());
            refusal.rebuilt(&sent.flatten().unwrap_or_default())
        } else if self.reveals_secret(&refusal.message) {
            refusal.rebuilt(&Value::Null)
        } else {
            refusal.quoted()
        }
    }

    async fn start(&self, login: &Login, call: &Call) -> Result<Response<Body>> {
        let mut request = http::Request::builder()
            .method(call.method.clone())
            .uri(&call.url)
            .header(header::ACCEPT, call.accept)
            .header(header::CONTENT_TYPE, call.content_type)
            .header(header::USER_AGENT, concat!("charthouse/", env!("CARGO_PKG_VERSION")))
            .body(Body::from(call.body.clone()))
            .map_err(|error| Error::new(ErrorCode::InvalidRequest, format!("cannot form a request: {error}")))?;
        if let Some(impersonation) = &self.impersonation {
            request.extensions_mut().insert(impersonation.clone());
        }
        let sent = self.connection.transport.send(login, request).await;
        if sent.as_ref().err().is_none_or(was_connected) {
            self.patience.iter().for_each(|patience| patience.note_connection());
        }
        let response = sent.map_err(|error| self.connection.transport.unreachable(&error))?;
        for warning in response.headers().get_all(header::WARNING) {
            // Such as `299 - "v1 Endpoints is deprecated"`.
            let quoted = warning.to_str().ok().and_then(|warning| warning.splitn(3, ' ').nth(2));
            let Some(mut message) = quoted.and_then(|quoted| serde_json::from_str::<String>(quoted).ok()) else {
                continue;
            };
            if call.is_secret || self.reveals_secret(&message) {
                let path = call.url.split('?').next().unwrap_or_default();
                let known: String = known_parts(&message).iter().map(|part| format!("{part}; ")).collect();
                message = format!("a warning on {path}: {known}its words are withheld, as they may quote a Secret");
            }
            self.warn(Diagnostic::warning("api_server", message));
        }
        Ok(response)
    }
}

fn asked_pause(response: &Response<Body>) -> Option<Duration> {
    let seconds = response.headers().get(header::RETRY_AFTER)?.to_str().ok()?.parse().ok()?;
    Some(Duration::from_secs(seconds).min(LONGEST_PAUSE))
}

pub(crate) fn retryable(code: ErrorCode, message: impl Into<String>) -> Error {
    let mut error = Error::new(code, message);
    error.retryable = true;
    error
}

/// Whether the network or the server is at fault. A wait that runs out has the code of a request that does, but is not.
pub(crate) fn is_outage(error: &Error) -> bool {
    matches!(error.code, ErrorCode::Unreachable | ErrorCode::Unavailable) || error.cause == Some(Cause::Silence)
}
