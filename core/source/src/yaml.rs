//! Writes YAML and JSON byte for byte as Helm does, for what is published, and reads the fields of untyped JSON.

use charthouse_model::{Error, ErrorCode, Limits, Result};
use charthouse_value::{Heap, Value, json, yaml};
use serde_json::Value as Json;

/// An index can be larger than the limits of a render allow.
pub fn heap(size: usize) -> Heap {
    let mut limits = Limits::default();
    let room = (size as u64).saturating_mul(64);
    limits.memory = limits.memory.max(room);
    limits.work = limits.work.max(room);
    limits.output_size = u64::from(u32::MAX);
    Heap::new(limits)
}

pub fn write(data: &Json) -> Result<Vec<u8>> {
    let heap = heap(usize::MAX);
    let mut text = Vec::new();
    yaml::write(&heap, &mut text, Value::from_json_object(&heap, data)?)?;
    Ok(text)
}

pub fn write_json(data: &Json) -> Result<Vec<u8>> {
    let heap = heap(usize::MAX);
    let mut text = Vec::new();
    json::write(&heap, &mut text, Value::from_json_object(&heap, data)?, json::Style::Indented)?;
    Ok(text)
}

/// A field that Go reads into a string, for which any scalar will do.
pub fn text(value: &Json) -> String {
    match value {
        Json::String(text) => text.clone(),
        Json::Number(_) | Json::Bool(_) => value.to_string(),
        _ => String::new(),
    }
}

pub fn items(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn malformed(name: &str, problem: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::InvalidRepository, format!("{name} is malformed: {problem}"))
}

pub fn now() -> String {
    jiff::Timestamp::now().to_string()
}
