//! Plain data to and from `serde_json`, the form in which callers give and get it.

use std::borrow::Cow;

use serde::{Serialize, Serializer};
use serde_json::{Map as JsonMap, Value as Json};

use crate::{Depth, Dict, Fault, Heap, List, ListType, Outcome, Value};

/// Beyond this, a float64 no longer holds every integer.
const EXACT_INTEGERS: f64 = 9_007_199_254_740_992.0;
/// A JSON map is a B-tree, so even the smallest takes a whole node.
const ENTRIES_OF_A_NODE: usize = 11;
const NODE_SIZE: usize = ENTRIES_OF_A_NODE * size_of::<(String, Json)>();

impl<'a> Value<'a> {
    /// As Helm reads a values file: every number is a float64.
    pub fn from_json_map(heap: &'a Heap, entries: &JsonMap<String, Json>) -> Outcome<Self> {
        convert_map(entries, false, heap.depth())
    }

    /// As a Kubernetes client reads an object: whole numbers are int64.
    pub fn from_json_object(heap: &'a Heap, json: &Json) -> Outcome<Self> {
        convert(json, true, heap.depth())
    }

    /// Whole floats become integers, as in the JSON that Go writes.
    pub fn to_json(self, heap: &Heap) -> Outcome<Json> {
        Ok(self.to_plain(heap)?.to_json())
    }

    /// Counts the memory of the value's JSON tree, which the reader of its JSON text builds too.
    pub fn to_plain(self, heap: &Heap) -> Outcome<Plain<'a>> {
        check_plain(self, heap.depth()).map(|()| Plain(self))
    }
}

/// A value that is known to be plain data within the limits, so that writing it cannot fail.
#[derive(Clone, Copy)]
pub struct Plain<'a>(Value<'a>);

impl Plain<'_> {
    pub fn to_json(self) -> Json {
        serde_json::to_value(self).expect("every key is a string")
    }
}

impl Serialize for Plain<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Bool(flag) => out.serialize_bool(flag),
            Value::Int(number, ty) if ty.is_unsigned() => out.serialize_u64(number as u64),
            Value::Int(number, _) => out.serialize_i64(number),
            Value::Float(number) if number.fract() == 0.0 && number.abs() <= EXACT_INTEGERS => {
                out.serialize_i64(number as i64)
            }
            Value::Float(number) if number.is_finite() => out.serialize_f64(number),
            Value::Str(bytes) => out.serialize_str(&lossy(bytes)),
            Value::List(list) => out.collect_seq(list.iter().map(Plain)),
            Value::Map(map) => out.collect_map(map.dict.sorted().into_iter().map(|(key, it)| (lossy(key), Plain(it)))),
            _ => out.serialize_unit(),
        }
    }
}

/// `String::from_utf8_lossy` alone is several times slower on a text that is valid.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

fn convert<'a>(json: &Json, keep_integers: bool, depth: Depth<'a>) -> Outcome<Value<'a>> {
    let heap = depth.heap();
    Ok(match json {
        Json::Null => Value::Nil,
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Number(number) => match number.as_i64() {
            Some(whole) if keep_integers => Value::int64(whole),
            _ => number.as_f64().map_or(Value::Nil, Value::Float),
        },
        Json::String(text) => Value::string(heap, text),
        Json::Array(items) => {
            let depth = depth.descend(items.len())?;
            let items = items.iter().map(|item| convert(item, keep_integers, depth)).collect::<Outcome<Vec<_>>>()?;
            List::new(heap, ListType::Any, &items).into()
        }
        Json::Object(entries) => convert_map(entries, keep_integers, depth)?,
    })
}

fn convert_map<'a>(entries: &JsonMap<String, Json>, keep_integers: bool, depth: Depth<'a>) -> Outcome<Value<'a>> {
    let (heap, depth) = (depth.heap(), depth.descend(entries.len())?);
    // The order must not depend on whether another crate turns on serde_json's `preserve_order`.
    let mut entries: Vec<_> = entries.iter().collect();
    entries.sort_by_cached_key(|&(key, _)| key.as_str());
    let dict = Dict::with_capacity(heap, entries.len());
    for (key, item) in entries {
        dict.push(heap, heap.bytes(key.as_bytes()).into(), convert(item, keep_integers, depth)?);
    }
    Ok(dict.into())
}

fn check_plain(value: Value<'_>, depth: Depth<'_>) -> Outcome<()> {
    let heap = depth.heap();
    match value {
        Value::Nil | Value::Bool(_) | Value::Int(..) | Value::Float(_) => Ok(()),
        Value::Str(bytes) => {
            // Aliases can repeat one long string many times.
            heap.account(bytes.len());
            heap.spend(1)
        }
        Value::List(list) => {
            heap.account(list.len() * size_of::<Json>());
            let depth = depth.descend(list.len())?;
            list.iter().try_for_each(|item| check_plain(item, depth))
        }
        Value::Map(map) => {
            heap.account(map.dict.len().div_ceil(ENTRIES_OF_A_NODE) * NODE_SIZE);
            let depth = depth.descend(map.dict.len())?;
            let mut parts = map.dict.iter().flat_map(|(key, item)| [Value::Str(key.text), item]);
            parts.try_for_each(|part| check_plain(part, depth))
        }
        other => Err(Fault::new(format!("a {} is not plain data", other.type_name()))),
    }
}
