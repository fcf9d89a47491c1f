//! `allOf`, `anyOf`, `oneOf` and `not` in the schema of a custom resource.

use charthouse_model::abridged;
use charthouse_value::{Dict, Heap, List, ListType, Outcome, Value};

use super::custom::Checker;
use super::flaw::Walk;
use super::{entries, get, items, weight};

const MOST_EXPLAINED: usize = 4;

enum Fit {
    Sure,
    /// No check failed, but one is looser than the server's.
    Likely,
    /// With the first reason.
    Not(String),
}

pub fn check<'r>(checker: &mut Checker, value: Value<'r>, schema: Value<'r>, walk: &mut Walk<'r>) -> Outcome<()> {
    if ["allOf", "anyOf", "oneOf", "not"].iter().all(|keyword| get(schema, keyword).is_nil()) {
        return Ok(());
    }
    let value = if checker.is_in_junctor { value } else { as_validated(value, schema, walk.heap)? };
    let mut inner = Checker { is_in_junctor: true, is_unsure: false };
    for part in items(schema, "allOf") {
        inner.check_value(value, part, walk)?;
    }
    for keyword in ["anyOf", "oneOf"] {
        let fits = items(schema, keyword).map(|choice| fit(value, choice, walk)).collect::<Outcome<Vec<_>>>()?;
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
        inner.is_unsure |= fits.iter().any(|fit| matches!(fit, Fit::Likely));
    }
    if let forbidden @ Value::Map(_) = get(schema, "not") {
        match fit(value, forbidden, walk)? {
            Fit::Sure => walk.refuse("invalid_field", "is what the `not` of its schema forbids"),
            Fit::Likely => inner.is_unsure = true,
            Fit::Not(_) => {}
        }
    }
    checker.is_unsure |= inner.is_unsure;
    Ok(())
}

fn fit<'r>(value: Value<'r>, choice: Value<'r>, walk: &Walk<'r>) -> Outcome<Fit> {
    walk.heap.spend(walk.path.len())?;
    let mut inner = Checker { is_in_junctor: true, is_unsure: false };
    let mut trial = Walk { path: walk.path.clone(), ..Walk::new(walk.heap) };
    inner.check_value(value, choice, &mut trial)?;
    Ok(match trial.flaws.into_iter().next() {
        Some(flaw) => Fit::Not(flaw.diagnostic.message),
        None if inner.is_unsure => Fit::Likely,
        None => Fit::Sure,
    })
}

/// Most choices only require a field.
fn demands(schema: Value<'_>) -> String {
    let required = items(schema, "oneOf").filter_map(|choice| items(choice, "required").next()?.as_str());
    let names: Vec<_> = required.take(MOST_EXPLAINED).map(|name| abridged(crate::lint::utf8(name))).collect();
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
