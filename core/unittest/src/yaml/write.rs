//! From nodes to the YAML of snapshots, and to the JSON of values.

use charthouse_value::yaml::write_pretty_with;
use charthouse_value::{Dict, Heap, IntType, List, ListType, Outcome, Value};
use serde_json::Value as Json;

use super::{Data, Flaw, Node};

/// What the plugin stores of a value, which lacks the line breaks that strings start with.
pub fn to_yaml(heap: &Heap, node: Node<'_>) -> Outcome<String> {
    let mut typed = Vec::new();
    let mut text = Vec::new();
    let value = to_value(heap, node, true, &mut typed);
    typed.sort_unstable();
    write_pretty_with(heap, &mut text, value, &typed)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

fn to_value<'a>(heap: &'a Heap, node: Node<'a>, trims: bool, typed: &mut Vec<usize>) -> Value<'a> {
    match node.data {
        Data::Null => Value::Nil,
        Data::Bool(flag) => flag.into(),
        Data::Int(number) => Value::int(number),
        Data::Unsigned(number) => Value::Int(number as i64, IntType::Uint64),
        Data::Float(number) => Value::Float(number),
        Data::Str => Value::str(if trims { node.text.trim_start_matches('\n') } else { node.text }),
        Data::Time(text) => Value::str(bare(heap, text, typed)),
        Data::List(items) => {
            List::from_fn(heap, ListType::Any, items.len(), |at| to_value(heap, items[at], trims, typed)).into()
        }
        Data::Map(entries) => {
            let dict = Dict::with_capacity(heap, entries.len());
            let trims = trims && node.as_table().is_some();
            for &(key, value) in entries {
                let key = match key.data {
                    Data::Str => key.text,
                    Data::Null => bare(heap, "null", typed),
                    Data::Bool(flag) => bare(heap, &flag.to_string(), typed),
                    Data::Int(number) => bare(heap, &number.to_string(), typed),
                    Data::Time(text) => bare(heap, text, typed),
                    _ => bare(heap, key.text, typed),
                };
                dict.insert(heap, key, to_value(heap, value, trims, typed));
            }
            dict.into()
        }
    }
}

/// A copy that is written without quotes.
fn bare<'a>(heap: &'a Heap, text: &str, typed: &mut Vec<usize>) -> &'a str {
    let copy = heap.str(text);
    typed.push(copy.as_ptr().addr());
    copy
}

/// The plugin passes values to Helm through JSON, and fails on what that cannot hold.
pub fn to_json(node: Node<'_>) -> Result<Json, Flaw> {
    Ok(match node.data {
        Data::Null => Json::Null,
        Data::Bool(flag) => flag.into(),
        Data::Int(number) => number.into(),
        Data::Unsigned(number) => number.into(),
        Data::Float(number) if number.is_finite() => number.into(),
        Data::Float(_) => return Err(Flaw::new(node.offset, "a value cannot be infinite or NaN")),
        Data::Str => node.text.into(),
        Data::Time(text) => text.into(),
        Data::List(items) => Json::Array(items.iter().map(|&item| to_json(item)).collect::<Result<_, _>>()?),
        Data::Map(entries) => {
            let mut map = serde_json::Map::new();
            for &(key, value) in entries {
                let unfit = || Flaw::new(key.offset, format!("the key {} is {}; quote it", key.text, key.kind()));
                map.insert(key.as_str().ok_or_else(unfit)?.to_owned(), to_json(value)?);
            }
            Json::Object(map)
        }
    })
}
