//! Reading the fields of a rendered object. What is absent or of another type counts as empty.

use charthouse_value::Value;

use crate::lint::basics::utf8;

/// What keys with dots between them lead to, or nil.
pub fn get<'r>(value: Value<'r>, path: &str) -> Value<'r> {
    path.split('.').try_fold(value, |value, key| value.as_table()?.get(key)).unwrap_or(Value::Nil)
}

/// Empty for anything but a string.
pub fn text<'r>(value: Value<'r>, path: &str) -> &'r str {
    utf8(get(value, path).as_str().unwrap_or_default())
}

pub fn items<'r>(value: Value<'r>, path: &str) -> impl Iterator<Item = Value<'r>> + use<'r> {
    let list = if let Value::List(list) = get(value, path) { Some(list) } else { None };
    list.into_iter().flat_map(|list| list.iter())
}

pub fn entries<'r>(value: Value<'r>) -> impl Iterator<Item = (&'r str, Value<'r>)> + Clone {
    value.as_table().into_iter().flat_map(|table| table.iter()).map(|(key, value)| (utf8(key.text), value))
}

/// The steps that it takes to read a text, or the keys and texts directly in a list or a map.
pub fn weight(value: Value<'_>) -> usize {
    let own = |value: Value<'_>| 4 + value.as_str().map_or(0, <[u8]>::len) / 16;
    match value {
        Value::List(list) => list.iter().map(own).sum(),
        Value::Map(map) => map.dict.iter().map(|(key, item)| key.text.len() / 16 + own(item)).sum(),
        _ => own(value),
    }
}
