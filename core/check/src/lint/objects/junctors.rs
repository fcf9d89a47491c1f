//! `allOf`, `anyOf`, `oneOf` and `not` in the schema of a custom resource.

use charthouse_model::abridged;
use charthouse_value::{Dict, Heap, List, ListType, Outcome, Value};

use super::flaw::Walk;
use super::lookup::{entries, get, items, weight};
use crate::lint::basics::utf8;

const MOST_EXPLAINED: usize = 4;

enum Fit {
    Sure,
    /// No check failed, but one is looser than the server's.
    Likely,
    /// With the first reason.
    Not(String),
}

/// Checks a value against one schema of a junctor. Returns whether a check was looser than the server's.
pub type CheckPart = for<'r> fn(Value<'r>, Value<'r>, &mut Walk<'r>) -> Outcome<bool>;

pub fn has_any(schema: Value<'_>) -> bool {
    ["allOf", "anyOf", "oneOf", "not"].iter().any(|keyword| !get(schema, keyword).is_nil())
}

/// `value` is [`as_validated`]. Returns whether a check was looser than the server's.
pub fn check<'r>(value: Value<'r>, schema: Value<'r>, check_part: CheckPart, walk: &mut Walk<'r>) -> Outcome<bool> {
    let mut is_unsure = false;
    for part in items(schema, "allOf") {
        is_unsure |= check_part(value, part, walk)?;
    }
    for keyword in ["anyOf", "oneOf"] {
        let fits =
            items(schema, keyword).map(|choice| fit(value, choice, check_part, walk)).collect::<Outcome<Vec<_>>>()?;
        let reasons: Vec<&str> =
            fits.iter().filter_map(|fit| if let Fit::Not(why) = fit { Some(abridged(why)) } else { None }).collect();
        if !fits.is_empty() && reasons.len() == fits.len() {
            let reasons = reasons[..reasons.len().min(MOST_EXPLAINED)].join(", or ");
            walk.refuse("invalid_field", &format!("meets none of the choices of its `{keyword}`: {reasons}"));
        } else if keyword == "oneOf" && fits.iter().filter(|fit| matches!(fit, Fit::Sure)).count() > 1 {
            walk.refuse(
                "invalid_field",
                &format!("meets more than one of the choices of its `oneOf`{}", demands(schema)),
            );
        }
        is_unsure |= fits.iter().any(|fit| matches!(fit, Fit::Likely));
    }
    if let forbidden @ Value::Map(_) = get(schema, "not") {
        match fit(value, forbidden, check_part, walk)? {
            Fit::Sure => walk.refuse("invalid_field", "is what the `not` of its schema forbids"),
            Fit::Likely => is_unsure = true,
            Fit::Not(_) => {}
        }
    }
    Ok(is_unsure)
}

fn fit<'r>(value: Value<'r>, choice: Value<'r>, check_part: CheckPart, walk: &Walk<'r>) -> Outcome<Fit> {
    walk.heap.spend(walk.path.len())?;

    let mut trial = Walk { path: walk.path.clone(), ..Walk::new(walk.heap) };
    let is_unsure = check_part(value, choice, &mut trial)?;
    Ok(match trial.flaws.into_iter().next() {
        Some(flaw) => Fit::Not(flaw.diagnostic.message),
        None if is_unsure => Fit::Likely,
        None => Fit::Sure,
    })
}

/// Most choices only require a field.
fn demands(schema: Value<'_>) -> String {
    let required = items(schema, "oneOf").filter_map(|choice| items(choice, "required").next()?.as_str());
    let names: Vec<_> = required.take(MOST_EXPLAINED).map(|name| abridged(utf8(name))).collect();
    if names.len() > 1 { format!("; set only one of {}", names.join(", ")) } else { String::new() }
}

/// The value as the server validates it: with the schema's defaults, and without the nulls that it does not allow.
pub fn as_validated<'r>(value: Value<'r>, schema: Value<'r>, heap: &'r Heap) -> Outcome<Value<'r>> {
    let properties = get(schema, "properties");
    heap.spend(weight(value) + weight(properties))?;
    match value {
        Value::List(list) => {
            let items = list.iter().map(|item| as_validated(item, get(schema, "items"), heap));
            Ok(List::new(heap, ListType::Any, &items.collect::<Outcome<Vec<_>>>()?).into())
        }
        Value::Map(_) => {
            let complete = Dict::new(heap);
            for (key, item) in entries(value) {
                let own =
                    properties.as_table().and_then(|all| all.get(key)).unwrap_or(get(schema, "additionalProperties"));
                if !item.is_nil() || own.as_table().is_none() || get(own, "nullable").is_true() {
                    complete.insert(heap, key, as_validated(item, own, heap)?);
                }
            }
            for (key, own) in entries(properties).filter(|(_, own)| !get(*own, "default").is_nil()) {
                if !complete.contains(key) {
                    complete.insert(heap, key, as_validated(get(own, "default"), own, heap)?);
                }
            }
            Ok(complete.into())
        }
        _ => Ok(value),
    }
}
