//! Plain data to and from `serde_json`, the form in which callers give and get it.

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
        to_json(self, heap.depth())
    }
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

fn to_json(value: Value<'_>, depth: Depth<'_>) -> Outcome<Json> {
    let text = |bytes: &[u8]| {
        // Aliases can repeat one long string many times.
        depth.heap().account(bytes.len());
        depth.heap().spend(1).map(|()| String::from_utf8_lossy(bytes).into_owned())
    };
    Ok(match value {
        Value::Nil => Json::Null,
        Value::Bool(flag) => Json::Bool(flag),
        Value::Int(number, ty) if ty.is_unsigned() => (number as u64).into(),
        Value::Int(number, _) => number.into(),
        Value::Float(number) if number.fract() == 0.0 && number.abs() <= EXACT_INTEGERS => (number as i64).into(),
        Value::Float(number) => number.into(),
        Value::Str(bytes) => Json::String(text(bytes)?),
        Value::List(list) => {
            depth.heap().account(list.len() * size_of::<Json>());
            let depth = depth.descend(list.len())?;
            Json::Array(list.iter().map(|item| to_json(item, depth)).collect::<Outcome<_>>()?)
        }
        Value::Map(map) => {
            depth.heap().account(map.dict.len().div_ceil(ENTRIES_OF_A_NODE) * NODE_SIZE);
            let depth = depth.descend(map.dict.len())?;
            let entries = map.dict.sorted().into_iter().map(|(key, item)| Ok((text(key)?, to_json(item, depth)?)));
            Json::Object(entries.collect::<Outcome<_>>()?)
        }
        other => return Err(Fault::new(format!("a {} is not plain data", other.type_name()))),
    })
}
