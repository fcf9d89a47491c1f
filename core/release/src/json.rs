//! Reading JSON of any shape. What is absent or of another type counts as empty.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// The string in a JSON value, or an empty one.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items of a JSON array, or none.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Go writes an empty list or map as null, which a typed reader refuses where it would take an absent field.
pub(crate) fn without_nulls(value: Value) -> Value {
    match value {
        Value::Object(fields) => fields
            .into_iter()
            .filter(|(_, field)| !field.is_null())
            .map(|(name, field)| (name, without_nulls(field)))
            .collect(),
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        value => value,
    }
}

/// The keys of a JSON object, or none.
pub(crate) fn names(map: &Value) -> impl Iterator<Item = &String> {
    map.as_object().into_iter().flat_map(serde_json::Map::keys)
}

/// The default if the value has another shape than `T`.
pub(crate) fn typed<T: DeserializeOwned + Default>(value: &Value) -> T {
    serde_json::from_value(without_nulls(value.clone())).unwrap_or_default()
}

/// For `deserialize_with`: a field of another shape is left empty, and does not spoil the struct around it.
pub(crate) fn or_default<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(field: D) -> Result<T, D::Error> {
    Value::deserialize(field).map(|value| T::deserialize(value).unwrap_or_default())
}
