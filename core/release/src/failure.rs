//! Making errors, putting them together, and telling their kinds apart.

use std::fmt::Display;

use charthouse_model::release::{Cause, ObjectRef};
use charthouse_model::{Error, ErrorCode, Result};

/// The codes of the diagnostics that say why a write was refused.
pub(crate) const FIELD_CONFLICT: &str = "field_conflict";
pub(crate) const INVALID_FIELD: &str = "invalid_field";
pub(crate) const DENIED_BY_POLICY: &str = "denied_by_policy";
pub(crate) const DENIED_BY_WEBHOOK: &str = "denied_by_webhook";

const MOST_NAMED: usize = 20;
const LONGEST_SUMMARY: usize = 2000;

pub(crate) fn prefixed(context: impl Display, mut error: Error) -> Error {
    error.message = format!("{context}: {}", error.message);
    error
}

/// Names the object in the refusal of a write, and the ways out of a conflict.
pub(crate) fn refusal_of(object: &ObjectRef, mut error: Error) -> Error {
    let mut conflicts = Vec::new();
    for diagnostic in &mut error.diagnostics {
        diagnostic.object = Some(object.clone());
        if let (FIELD_CONFLICT, Some(field)) = (&*diagnostic.code, &diagnostic.field) {
            conflicts.push(diagnostic.message.clone());
            let rule = format!("{}/{}:{field}", object.kind, object.name);
            diagnostic.help =
                Some(format!("--force-conflicts takes the field, and --ignore '{rule}' leaves it to its manager"));
        }
        diagnostic.message = format!("{object}: {}", diagnostic.message);
    }
    if let Some(help) = error.diagnostics.iter().find_map(|diagnostic| diagnostic.help.as_ref()) {
        error.message = format!("{} ({help}; or make the chart's values agree)", conflicts.join(", "));
    }
    prefixed(object, error)
}

/// One error for several, with the code of the first. It is retryable if all are.
pub(crate) fn all_of(results: impl IntoIterator<Item = Result<()>>) -> Result<()> {
    let errors: Vec<Error> = results.into_iter().filter_map(Result::err).collect();
    let Some(mut joined) = errors.first().cloned() else { return Ok(()) };
    joined.retryable = errors.iter().all(|error| error.retryable);
    joined.diagnostics = errors.iter().flat_map(|error| error.diagnostics.clone()).collect();
    joined.message = errors.iter().take(MOST_NAMED).map(|error| error.message.as_str()).collect::<Vec<_>>().join("; ");
    if errors.len() > MOST_NAMED {
        joined.message += &format!("; and {} more", errors.len() - MOST_NAMED);
    }
    Err(joined)
}

pub(crate) fn invalid_request(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidRequest, message)
}

/// Whether an operation ended through no fault of the release's, so that the next one takes its work up.
pub(crate) fn is_interruption(error: &Error) -> bool {
    error.code == ErrorCode::Cancelled || is_outage(error)
}

/// The first line of a message, for a revision's description.
pub(crate) fn summary(error: &Error) -> &str {
    let line = error.message.lines().next().unwrap_or_default();
    &line[..line.floor_char_boundary(LONGEST_SUMMARY)]
}

pub(crate) fn internal(error: impl ToString) -> Error {
    Error::new(ErrorCode::Internal, error.to_string())
}

/// Whether the network or the server is at fault. The code `timeout` does not tell, as a wait that runs out has it too.
pub(crate) fn is_outage(error: &Error) -> bool {
    matches!(error.code, ErrorCode::Unreachable | ErrorCode::Unavailable) || error.cause == Some(Cause::Silence)
}

pub(crate) fn has_diagnostic(error: &Error, code: &str) -> bool {
    error.diagnostics.iter().any(|diagnostic| diagnostic.code == code)
}
