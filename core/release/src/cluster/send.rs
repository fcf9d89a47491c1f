//! One request, with its deadline and its retries.

use std::sync::Arc;
use std::time::Duration;

use charthouse_model::release::{Cause, Event};
use charthouse_model::{Diagnostic, Error, ErrorCode, Result};
use charthouse_net::retryable;
use http::{Method, Response, StatusCode, header};
use kube::client::Body;
use serde_json::Value;
use tokio::time::Instant;

use super::call::{Call, Reply};
use super::client::{Client, Lane};
use super::connection::Connection;
use super::refusal::{Refusal, known_parts};
use super::transport::{Login, was_connected};

/// The longest pause that a server's `Retry-After` can ask for.
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
/// client-go repeats a request this often while the answers have a `Retry-After`. The policy's tries come on top.
const INVITED_RETRIES: u32 = 10;
const PROBE_INTERVAL: Duration = Duration::from_millis(500);
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);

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
        let mut attempt = 1;
        let mut invited = 0;
        let mut first_failure = None;
        let mut is_repeated = false;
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
            let status = response.status();
            let body = response.into_body();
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

    /// Waits while the server is down. True if it was down and is back, so that a request's failures were not its own.
    async fn outlast_outage(&self, first_failure: Instant) -> bool {
        let Some(patience) = self.patience.as_ref().filter(|_| !self.is_impatient) else { return false };
        let mut was_down = false;
        while patience.remains(first_failure) && !self.control.is_cancelled() {
            if self.is_serving().await {
                return was_down;
            }
            was_down = true;
            patience.note_failure();
            tokio::time::sleep(PROBE_INTERVAL).await;
        }
        false
    }

    /// Whether the server is up, with its storage. Any user may ask, and even a refusal shows that it is.
    async fn is_serving(&self) -> bool {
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
