//! One request, with its deadline, its retries and the meaning of its status.

use std::error::Error as _;
use std::time::Duration;

use bytes::Bytes;
use charthouse_model::release::Event;
use charthouse_model::{Diagnostic, Error, ErrorCode, Result};
use http::{Method, Response, StatusCode, header};
use kube::client::Body;
use serde_json::Value;

use super::{Client, config, text};

/// The longest pause that a server's `Retry-After` can ask for.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// A request to the API server.
pub(crate) struct Call {
    method: Method,
    url: String,
    pub accept: &'static str,
    content_type: &'static str,
    body: Bytes,
}

impl Call {
    pub fn new(method: Method, path: impl Into<String>) -> Self {
        let json = "application/json";
        Self { method, url: path.into(), accept: json, content_type: json, body: Bytes::new() }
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
        Self { content_type, body: body.to_string().into(), ..self }
    }
}

/// An answer that is not worth a retry.
pub(crate) struct Reply {
    pub status: StatusCode,
    pub body: Bytes,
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
        let read = async |response: Response<Body>| {
            let status = response.status();
            Ok(Reply { status, body: collect(response).await? })
        };
        let mut attempt = 1;
        loop {
            if let Some(fence) = self.fence.as_ref().filter(|_| call.method != Method::GET) {
                fence.pass().await;
            }
            let mut asked_pause = Duration::ZERO;
            let exchange = async {
                let response = self.start(call).await?;
                asked_pause = retry_after(&response);
                read(response).await
            };
            let error = match self.in_time(exchange).await {
                Ok(reply) if reply.status.is_success() => return Ok(reply),
                Ok(reply) => match refusal(reply.status, &reply.body) {
                    error if error.retryable => error,
                    _ => return Ok(reply),
                },
                Err(error) => error,
            };
            self.pause_or_give_up(error, &mut attempt, asked_pause).await?;
        }
    }

    /// As [`Self::send`], for a body that is read as it comes. None for 410, when a resource version is too old.
    pub(super) async fn stream(&self, call: &Call) -> Result<Option<Body>> {
        let mut attempt = 1;
        loop {
            let exchange = async {
                let response = self.start(call).await?;
                match response.status() {
                    StatusCode::GONE => Ok(None),
                    status if status.is_success() => Ok(Some(response.into_body())),
                    status => Err(refusal(status, &collect(response).await?)),
                }
            };
            match self.in_time(exchange).await {
                Ok(body) => return Ok(body),
                Err(error) => self.pause_or_give_up(error, &mut attempt, Duration::ZERO).await?,
            }
        }
    }

    async fn pause_or_give_up(&self, error: Error, attempt: &mut u32, asked_pause: Duration) -> Result<()> {
        let policy = self.options().retry;
        if !error.retryable || *attempt >= policy.attempts {
            return Err(error);
        }
        self.emit(Event::Retrying { attempt: *attempt, message: error.message });
        *attempt += 1;
        tokio::time::sleep(policy.interval.max(asked_pause)).await;
        Ok(())
    }

    async fn in_time<T>(&self, exchange: impl Future<Output = Result<T>>) -> Result<T> {
        let limit = self.options().request_timeout;
        let late = |_| retryable(ErrorCode::Timeout, format!("the API server did not answer within {limit:?}"));
        tokio::time::timeout(limit, exchange).await.map_err(late)?
    }

    async fn start(&self, call: &Call) -> Result<Response<Body>> {
        let request = http::Request::builder()
            .method(call.method.clone())
            .uri(&call.url)
            .header(header::ACCEPT, call.accept)
            .header(header::CONTENT_TYPE, call.content_type)
            .header(header::USER_AGENT, concat!("charthouse/", env!("CARGO_PKG_VERSION")))
            .body(Body::from(call.body.clone()))
            .map_err(|error| Error::new(ErrorCode::InvalidRequest, format!("cannot form a request: {error}")))?;
        let response = self.connection.http.send(request).await.map_err(|error| unreachable(&error))?;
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

async fn collect(response: Response<Body>) -> Result<Bytes> {
    response.into_body().collect_bytes().await.map_err(|error| unreachable(&error))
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

fn unreachable(error: &kube::Error) -> Error {
    if matches!(error, kube::Error::Auth(_)) {
        return config::unusable(error);
    }
    let root = std::iter::successors(error.source(), |cause| (*cause).source()).last();
    let cause = root.map_or_else(|| error.to_string(), ToString::to_string);
    let mut error = Error::new(ErrorCode::Unreachable, format!("Kubernetes cluster unreachable: {cause}"));
    error.retryable = !cause.contains("certificate");
    error
}

fn refusal(status: StatusCode, body: &[u8]) -> Error {
    let details: Value = serde_json::from_slice(body).unwrap_or_default();
    let message = match text(&details["message"]) {
        "" => format!("the API server answered {status}"),
        message => message.to_owned(),
    };
    match status.as_u16() {
        401 | 403 => Error::new(ErrorCode::Forbidden, message),
        404 => Error::new(ErrorCode::NotFound, message),
        409 => Error::new(ErrorCode::Conflict, message),
        // Server-side apply answers 500 to an object that does not fit its schema.
        500 if message.contains("failed to create typed") => Error::new(ErrorCode::Rejected, message),
        408 | 429 | 500 | 502..=504 => retryable(ErrorCode::Unavailable, message),
        _ => Error::new(ErrorCode::Rejected, message),
    }
}
