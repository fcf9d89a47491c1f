//! Reads requests and writes replies.

use charthouse::{Error, ErrorCode, Limits, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The deepest values, and the few levels of the request around them.
const MAX_REQUEST_DEPTH: u32 = Limits::MAX_VALUE_DEPTH + 8;

/// Reads a request, where no bytes stand for `{}`. An error names the field at fault, but not its value.
pub fn read_request<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    if nests_too_deep(json) {
        let message = format!("the request nests more than {} levels deep", Limits::MAX_VALUE_DEPTH);
        return Err(Error::new(ErrorCode::LimitExceeded, message));
    }
    read_object(json)
}

/// As [`read_request`], for a type whose reading does not recurse.
pub fn read_object<'j, T: Deserialize<'j>>(json: &'j [u8]) -> Result<T> {
    let json = if json.is_empty() { b"{}" } else { json };
    // Serde would fill a struct from a list, by position.
    if !json.trim_ascii_start().starts_with(b"{") {
        return Err(invalid("", "it is not a JSON object"));
    }
    let mut reader = serde_json::Deserializer::from_slice(json);
    reader.disable_recursion_limit();
    let request = serde_path_to_error::deserialize(&mut reader)
        .map_err(|error| invalid(&error.path().to_string(), &without_value(&error.inner().to_string())))?;
    reader.end().map_err(|error| invalid("", &error.to_string()))?;
    Ok(request)
}

/// The JSON of a reply or an [`Error`].
pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the keys of every reply are strings")
}

fn invalid(field: &str, cause: &str) -> Error {
    let place = if matches!(field, "" | "." | "?") { String::new() } else { format!(" at {field}") };
    Error::new(ErrorCode::InvalidRequest, format!("invalid request{place}: {cause}"))
}

/// Serde quotes what it did not expect, which may be a secret: `invalid type: string "x", expected a map`.
fn without_value(message: &str) -> String {
    let quoting = ["invalid type", "invalid value", "unknown variant"].iter().any(|start| message.starts_with(start));
    match (message.find(['"', '`']), message.rfind(", expected ")) {
        (Some(start), Some(end)) if quoting && start < end => [message[..start].trim_end(), &message[end..]].concat(),
        _ => message.to_owned(),
    }
}

fn nests_too_deep(json: &[u8]) -> bool {
    let (mut depth, mut in_string, mut bytes) = (0_u32, false, json.iter());
    while let Some(byte) = bytes.next() {
        match (byte, in_string) {
            (b'"', _) => in_string = !in_string,
            (b'\\', true) => _ = bytes.next(),
            (b'[' | b'{', false) if depth == MAX_REQUEST_DEPTH => return true,
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    false
}
