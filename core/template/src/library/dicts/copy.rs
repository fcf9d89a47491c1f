//! `deepCopy`, as the copystructure library behaves.

use charthouse_value::{Depth, List, Map, Outcome, Record, Value};

pub fn copy<'a>(value: Value<'a>, depth: Depth<'a>) -> Outcome<Value<'a>> {
    Ok(match value {
        Value::Map(map) => Value::Map(Map { dict: map.dict.copy_with(depth, copy)?, ..map }),
        Value::List(list) if !list.is_empty() => {
            let depth = depth.descend(list.len())?;
            let items = List::from_fn(depth.heap(), list.ty, list.len(), |at| list.items[at].get());
            items.items.iter().try_for_each(|item| copy(item.get(), depth).map(|value| item.set(value)))?;
            items.into()
        }
        Value::Record(record) => Value::Record(copy_record(record, depth)?),
        other => other,
    })
}

/// Helm's copy loses unexported fields, so a version becomes 0.0.0. Only times are spared.
#[inline(never)]
fn copy_record<'a>(record: Record<'a>, depth: Depth<'a>) -> Outcome<Record<'a>> {
    let fields = record.ty().fields;
    let is_plain = !record.is_pointer() && fields.iter().all(|field| field.is_exported());
    if is_plain || record.ty().pointer_name.starts_with("*time.") {
        return Ok(record);
    }
    let depth = depth.descend(fields.len())?;
    let copy_field = |index: usize| match record.field(index)? {
        value if fields[index].is_exported() => copy(value, depth),
        Value::Int(_, ty) => Ok(Value::Int(0, ty)),
        Value::Str(_) => Ok(Value::EMPTY),
        other => Ok(other),
    };
    let values = (0..fields.len()).map(copy_field).collect::<Outcome<Vec<_>>>()?;
    Ok(Record::new(depth.heap(), record.ty(), &values).with_pointer(record.is_pointer()))
}
