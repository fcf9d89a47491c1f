//! Keeps a template from assigning a value so deep, or so cyclic, that printing or freeing it overflows the stack.

use std::collections::BTreeMap;

use charthouse_value::Fault;
use minijinja::value::{ValueKind, ValueOrKwargs};
use minijinja::{Error, State, Value};

use super::failure::carry;
use super::node::Node;

/// The names of [`keep`] and [`keep_data`] in a guarded source.
pub const KEEP: &str = "__keep";
pub const KEEP_DATA: &str = "__keep_data";

const DEEPEST: u32 = 64;

/// For a variable. Lazy sequences become lists, as they hide their depth.
pub fn keep(state: &State<'_, '_>, value: &Value) -> Result<Value, Error> {
    copy(state, value, false, DEEPEST)
}

/// For an attribute of a namespace, which holds no other namespace but a map of its content, and so no cycle.
pub fn keep_data(state: &State<'_, '_>, value: &Value) -> Result<Value, Error> {
    copy(state, value, true, DEEPEST)
}

pub fn namespace(state: &State<'_, '_>, content: Option<ValueOrKwargs>) -> Result<Value, Error> {
    let content = content.map(|content| keep_data(state, &content.into_value())).transpose()?;
    Value::from_function(minijinja::functions::namespace).call(&mut state.env().empty_state(), content.as_slice())
}

fn copy(state: &State<'_, '_>, value: &Value, flattens: bool, depth: u32) -> Result<Value, Error> {
    let is_container = matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable | ValueKind::Map);
    if !is_container || value.downcast_object_ref::<Node>().is_some() {
        return Ok(value.clone());
    }
    let Some(depth) = depth.checked_sub(1) else {
        let message = format!("a value that Jinja assigns may be nested at most {DEEPEST} deep");
        return Err(carry(Fault::with_code(charthouse_model::ErrorCode::LimitExceeded, message)));
    };
    let inner = |item: &Value| state.consume_fuel(1).and_then(|()| copy(state, item, flattens, depth));
    let items = value.try_iter()?.checked();
    if value.kind() != ValueKind::Map {
        return Ok(items.map(|item| inner(&item?)).collect::<Result<Vec<_>, _>>()?.into());
    }
    let mut entries = BTreeMap::new();
    for key in items {
        let key = key?;
        entries.insert(inner(&key)?, inner(&value.get_item(&key)?)?);
    }
    let is_data = flattens || value.downcast_object_ref::<BTreeMap<Value, Value>>().is_some();
    Ok(if is_data { Value::from_object(entries) } else { value.clone() })
}
