//! The `Status` with which the server refuses a request.

use charthouse_model::{Error, ErrorCode};
use http::StatusCode;
use serde_json::{Value, json};

use crate::kinds::Kind;

pub struct Refusal {
    pub code: StatusCode,
    reason: &'static str,
    message: String,
    details: Value,
}

impl Refusal {
    pub fn new(code: StatusCode, reason: &'static str, message: impl Into<String>) -> Self {
        Self { code, reason, message: message.into(), details: json!({}) }
    }

    pub fn bad_request(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "BadRequest", message.to_string())
    }

    pub fn unknown_path() -> Self {
        Self::new(StatusCode::NOT_FOUND, "NotFound", "the server could not find the requested resource")
    }

    pub fn not_found(plural: &str, name: &str) -> Self {
        let details = json!({"kind": plural, "name": name});
        Self { details, ..Self::new(StatusCode::NOT_FOUND, "NotFound", format!("{plural} {name:?} not found")) }
    }

    pub fn exists(kind: &Kind, name: &str) -> Self {
        Self::new(StatusCode::CONFLICT, "AlreadyExists", format!("{} {name:?} already exists", kind.plural))
    }

    pub fn stale(kind: &Kind, name: &str) -> Self {
        Self::new(StatusCode::CONFLICT, "Conflict", format!("{} {name:?}: the object has been modified", kind.plural))
    }

    pub fn invalid(kind: &Kind, name: &str, field: &str, why: &str) -> Self {
        let message = format!("{} {name:?} is invalid: {field}: {why}", kind.name);
        let details = json!({"causes": [{"reason": "FieldValueInvalid", "field": field, "message": why}]});
        Self { details, ..Self::new(StatusCode::UNPROCESSABLE_ENTITY, "Invalid", message) }
    }

    /// Each conflict is a manager and its field.
    pub fn conflicts(conflicts: &[(String, String)]) -> Self {
        let cause = |(manager, field): &(String, String)| json!({"reason": "FieldManagerConflict", "field": field, "message": format!("conflict with {manager:?}")});
        let words: Vec<_> =
            conflicts.iter().map(|(manager, field)| format!("conflict with {manager:?}: {field}")).collect();
        let details = json!({"causes": conflicts.iter().map(cause).collect::<Vec<_>>()});
        Self { details, ..Self::new(StatusCode::CONFLICT, "Conflict", format!("Apply failed: {}", words.join("; "))) }
    }

    pub fn to_json(&self) -> Value {
        json!({
            "apiVersion": "v1",
            "kind": "Status",
            "status": "Failure",
            "code": self.code.as_u16(),
            "reason": self.reason,
            "message": self.message,
            "details": self.details,
        })
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        let code = match refusal.code {
            StatusCode::NOT_FOUND => ErrorCode::NotFound,
            StatusCode::CONFLICT => ErrorCode::Conflict,
            StatusCode::BAD_REQUEST => ErrorCode::InvalidRequest,
            _ => ErrorCode::Rejected,
        };
        Self::new(code, refusal.message)
    }
}
