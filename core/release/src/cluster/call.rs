//! A request and its answer, as plain values.

use std::fmt::Write;

use bytes::Bytes;
use charthouse_model::{ErrorCode, Result};
use charthouse_net::retryable;
use http::{Method, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::json::without_nulls;

/// A request to the API server.
pub(crate) struct Call {
    pub(super) method: Method,
    pub(super) url: String,
    pub accept: &'static str,
    pub(super) content_type: &'static str,
    pub(super) body: Bytes,
    /// False if a second try could make a second object.
    pub may_repeat: bool,
    /// Whether it writes a Secret, which the answer may quote.
    pub is_secret: bool,
}

impl Call {
    pub fn new(method: Method, path: impl Into<String>) -> Self {
        let json = "application/json";
        let url = path.into();
        let body = Bytes::new();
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
    pub(super) body: Result<Bytes>,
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
