//! Objects as JSON. A test may seed any shape, so nothing here panics on one.

use serde_json::{Map, Value};

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The map at a path, which is made where it is missing or is something else.
pub fn map_at<'v>(value: &'v mut Value, path: &[&str]) -> &'v mut Map<String, Value> {
    if !value.is_object() {
        *value = Map::new().into();
    }
    let Value::Object(map) = value else { unreachable!("it was just made one") };
    match path {
        [] => map,
        [first, rest @ ..] => map_at(map.entry(*first).or_insert(Value::Null), rest),
    }
}

/// Sets a field, or removes it for null.
pub fn set(map: &mut Map<String, Value>, name: &str, value: Value) {
    match value {
        Value::Null => map.remove(name),
        value => map.insert(name.to_owned(), value),
    };
}

pub fn now() -> Value {
    jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string().into()
}
