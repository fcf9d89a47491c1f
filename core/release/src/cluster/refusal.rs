//! What a refusal of the API server means, and how to tell it without quoting a Secret.
//!
//! The server, its webhooks and its policies quote values in every form. So where a text may hold a secret, none of it
//! is used: the message is built from field paths, reasons and phrases that are known here.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use charthouse_model::release::Cause;
use charthouse_model::{Diagnostic, Error, ErrorCode};
use charthouse_net::retryable;
use http::StatusCode;
use kube::core::response::{Status, StatusCause, StatusDetails};
use serde_json::Value;

use crate::failure::{DENIED_BY_POLICY, DENIED_BY_WEBHOOK, FIELD_CONFLICT, INVALID_FIELD};

/// What server-side apply says of an object whose `managedFields` name a version that its CRD has dropped.
const LOST_VERSION: &str = "request to convert CR to an invalid group/version";
/// The causes that the server tells by its words alone. Nothing but this reads them.
const CAUSES: [(&str, Cause); 3] =
    [(LOST_VERSION, Cause::LostVersion), ("already allocated", Cause::AlreadyAllocated), ("dry run", Cause::NoDryRun)];
/// What admission says when several writes count against one quota at once. The write has had no effect.
const QUOTA_RACE: &str = "Operation cannot be fulfilled on resourcequotas";
/// Phrases of the server that explain much and quote nothing.
const KNOWN_PHRASES: [&str; 14] = [
    "already exists",
    "because it is being terminated",
    "cannot create resource",
    "cannot delete resource",
    "cannot patch resource",
    "cannot update resource",
    "duplicate entries",
    "exceeded quota",
    "failed calling webhook",
    "failed to find any PEM data",
    "field is immutable",
    "private key does not match public key",
    "the object has been modified",
    "unknown field",
];
/// What comes before the name of whoever objects.
const OBJECTORS: [&str; 3] = [WEBHOOK, POLICY, MANAGER];
const WEBHOOK: &str = "admission webhook";
const POLICY: &str = "ValidatingAdmissionPolicy";
const MANAGER: &str = "conflict with";
const SECRET_FIELDS: [&str; 7] = ["apiVersion", "kind", "metadata", "type", "immutable", "data", "stringData"];

/// The `Status` in the answer to a request that failed.
pub(crate) struct Refusal {
    status: StatusCode,
    pub message: String,
    details: Option<StatusDetails>,
}

impl Refusal {
    pub fn read(status: StatusCode, body: &[u8]) -> Self {
        let Status { message, details, .. } = serde_json::from_slice(body).unwrap_or_default();
        Self { status, message, details }
    }

    /// In the server's own words.
    pub fn quoted(&self) -> Error {
        if self.message.is_empty() {
            return self.error(format!("the API server answered {}", self.status));
        }
        self.error(self.message.clone())
    }

    /// In our words. `secret` is the Secret that was sent, or null.
    pub fn rebuilt(&self, secret: &Value) -> Error {
        if let Some(StatusDetails { kind, name, .. }) = &self.details
            && self.status == StatusCode::NOT_FOUND
            && kind == "namespaces"
        {
            return self.error(format!("namespaces {name:?} not found"));
        }
        let mut facts: Vec<String> = self.causes().filter_map(describe).collect();
        facts.extend(known_parts(&self.message));
        if matches!(self.classified(String::new()).code, ErrorCode::Rejected) {
            facts.extend(flaws(secret));
        }
        facts.push("its own words are withheld, as they may quote a Secret".into());
        let mut error = self.error(format!("the API server answered {}: {}", self.status, facts.join("; ")));
        error.diagnostics.retain(|each| each.code == FIELD_CONFLICT || each.field.as_deref().is_none_or(is_path));
        error
    }

    fn causes(&self) -> impl Iterator<Item = &StatusCause> {
        self.details.iter().flat_map(|details| &details.causes)
    }

    fn error(&self, message: String) -> Error {
        let mut error = self.classified(message);
        error.cause = CAUSES.iter().find(|(words, _)| self.message.contains(words)).map(|&(_, cause)| cause);
        let denial = |title, code| {
            let mut diagnostic = Diagnostic::error(code, format!("the {title} denies it"));
            diagnostic.manager = Some(name_after(title, &self.message)?.to_owned());
            Some(diagnostic)
        };
        error.diagnostics = match denial(WEBHOOK, DENIED_BY_WEBHOOK).or_else(|| denial(POLICY, DENIED_BY_POLICY)) {
            Some(denial) => vec![denial],
            None => self.causes().filter_map(diagnostic_of).collect(),
        };
        error
    }

    fn classified(&self, message: String) -> Error {
        let says = |words| self.message.contains(words);
        match self.status.as_u16() {
            401 => {
                Error::new(ErrorCode::Forbidden, format!("the API server does not accept the credentials: {message}"))
            }
            403 => Error::new(ErrorCode::Forbidden, message),
            404 => Error::new(ErrorCode::NotFound, message),
            409 if says(QUOTA_RACE) => retryable(ErrorCode::Unavailable, message),
            409 => Error::new(ErrorCode::Conflict, message),
            // Server-side apply answers 500 to an object that does not fit its schema.
            500 if says("failed to create typed") || says("illegal base64") || says(LOST_VERSION) => {
                Error::new(ErrorCode::Rejected, message)
            }
            408 | 429 | 500 | 502..=504 => retryable(ErrorCode::Unavailable, message),
            _ => Error::new(ErrorCode::Rejected, message),
        }
    }
}

/// These come from the server's own checks, which put no value into a path but the key of a list's item.
fn diagnostic_of(cause: &StatusCause) -> Option<Diagnostic> {
    let field = Some(cause.field.trim_start_matches('.')).filter(|field| !field.is_empty())?;
    let mut diagnostic = Diagnostic::error(INVALID_FIELD, format!("{field} is invalid"));
    if cause.reason == "FieldManagerConflict" {
        let manager = cause.message.split('"').nth(1).unwrap_or_default();
        diagnostic = Diagnostic::error(FIELD_CONFLICT, format!("conflict with {manager:?} over {field}"));
        diagnostic.manager = Some(manager.to_owned());
    }
    diagnostic.field = Some(field.to_owned());
    Some(diagnostic)
}

/// A webhook can write anything into a cause, so only a path into an object and a known reason pass.
fn describe(cause: &StatusCause) -> Option<String> {
    let path = cause.field.trim_start_matches('.');
    let reason = match &*cause.reason {
        "FieldValueRequired" => "is required",
        "FieldValueDuplicate" => "is a duplicate",
        "FieldValueNotSupported" => "is not supported",
        "FieldValueForbidden" => "is forbidden",
        "FieldValueTooLong" | "FieldValueTooMany" => "is too large",
        "FieldValueTypeInvalid" => "has the wrong type",
        "FieldManagerConflict" => "has another manager",
        _ => "is invalid",
    };
    is_path(path).then(|| format!("{path} {reason}"))
}

fn is_path(text: &str) -> bool {
    let root = text.split(['.', '[']).next().unwrap_or_default();
    (SECRET_FIELDS.contains(&root) || root == "spec")
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-/[]".contains(letter))
}

/// What can be repeated of a text that may quote a secret.
pub(super) fn known_parts(text: &str) -> Vec<String> {
    let objector = |title: &&str| Some(format!("{title} {:?}", name_after(title, text)?));
    let phrases = KNOWN_PHRASES.iter().filter(|phrase| text.contains(**phrase)).map(|phrase| (*phrase).to_owned());
    OBJECTORS.iter().find_map(objector).into_iter().chain(phrases).collect()
}

fn name_after<'t>(title: &str, text: &'t str) -> Option<&'t str> {
    let (_, rest) = text.split_once(title)?;
    let (name, _) = rest.strip_prefix(' ')?.strip_prefix(['"', '\''])?.split_once(['"', '\''])?;
    name.chars().all(|letter| letter.is_ascii_alphanumeric() || ".-".contains(letter)).then_some(name)
}

/// What is wrong with the shape of a Secret or of a patch to one. The server gives no path for these.
fn flaws(secret: &Value) -> Vec<String> {
    let mut flaws = Vec::new();
    for (field, content) in secret.as_object().into_iter().flatten() {
        if !SECRET_FIELDS.contains(&field.as_str()) && !field.starts_with('$') {
            flaws.push(format!("a Secret has no field {field}"));
        }
        if field != "data" && field != "stringData" {
            continue;
        }
        if !content.is_object() && !content.is_null() {
            flaws.push(format!("{field} must be a map"));
        }
        for (key, value) in content.as_object().into_iter().flatten() {
            let is_base64 = |text: &str| BASE64_STANDARD.decode(text.replace(['\n', '\r'], "")).is_ok();
            match value {
                Value::String(text) if field == "data" && !is_base64(text) => {
                    flaws.push(format!("data.{key} is not base64; stringData takes plain text"));
                }
                Value::String(_) | Value::Null => {}
                _ => flaws.push(format!("{field}.{key} must be a string; quote it")),
            }
        }
    }
    flaws
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn rebuilt(status: u16, answer: Value, secret: Value) -> String {
        let refusal = Refusal::read(StatusCode::from_u16(status).unwrap(), answer.to_string().as_bytes());
        refusal.rebuilt(&secret).message
    }

    #[test]
    fn nothing_that_the_server_wrote_freely_is_repeated() {
        let causes = json!([
            {"reason": "FieldValueInvalid", "field": "data[pin]", "message": "hunter2"},
            {"reason": "hunter2", "field": "hunter2"},
            {"reason": "FieldValueInvalid", "field": "data.pin=hunter2"},
        ]);
        let answer = json!({
            "reason": "hunter2",
            "message": "admission webhook \"guard.example\" denied the request: hunter2: field is immutable",
            "details": {"name": "hunter2", "causes": causes},
        });
        let message = rebuilt(422, answer, Value::Null);
        assert!(!message.contains("hunter2"), "{message}");
        assert!(message.contains("data[pin] is invalid; admission webhook \"guard.example\"; field is immutable"));
    }

    #[test]
    fn a_misshapen_secret_is_explained_by_its_keys() {
        for (secret, expected) in [
            (json!({"stringData": {"pin": 1234}}), "stringData.pin must be a string"),
            (json!({"stringData": ["1234"]}), "stringData must be a map"),
            (json!({"data": {"pin": "1234!"}}), "data.pin is not base64"),
            (json!({"stringdata": {"pin": "1234"}}), "a Secret has no field stringdata"),
        ] {
            let message = rebuilt(400, json!({"message": "1234"}), secret);
            assert!(message.contains(expected) && !message.contains("1234"), "{message}");
        }
    }
}
