//! Checks a custom resource against the structural schema of its definition. One definition serves any number of
//! objects and values, so each look at a list or a text of it is metered.

use charthouse_model::{Diagnostic, Result, abridged};
use charthouse_template::Pattern;
use charthouse_value::yaml::coerce_to_string;
use charthouse_value::{Outcome, Value};
use rustc_hash::FxHashSet;

use super::flaw::{Part, Walk, as_integer, as_number};
use super::formats::{Verdict, judge};
use super::lookup::{entries, get, items, text, weight};
use super::object::Object;
use super::{junctors, repeats};
use crate::lint::basics::utf8;
use crate::lint::findings::suggest;
use crate::path::Step;

const MOST_LISTED: usize = 12;

/// Returns whether the definition has a schema for the object's version.
pub fn check<'r>(object: &Object<'_, 'r>, crd: Value<'r>, walk: &mut Walk<'r>) -> Result<bool> {
    // The schemas of v1beta1 need not list every field.
    if get(crd, "apiVersion").as_str() != Some(b"apiextensions.k8s.io/v1") {
        return Ok(false);
    }
    items(crd, "spec.versions").try_for_each(|version| walk.heap.spend(16 + weight(get(version, "name"))))?;
    let served = || items(crd, "spec.versions").filter(|&version| get(version, "served").is_true());
    let wanted = object.api_version.rsplit('/').next().unwrap_or_default();
    let Some(version) = served().find(|&version| text(version, "name") == wanted) else {
        let names: Vec<_> = served().map(|version| text(version, "name")).collect();
        walk.refuse_at(
            "apiVersion",
            "unknown_kind",
            &format!("is not served; the definition has {}", names.join(", ")),
        );
        return Ok(true);
    };
    if get(version, "deprecated").is_true() {
        walk.heap.spend(weight(get(version, "deprecationWarning")))?;
        let advice = Some(abridged(text(version, "deprecationWarning"))).filter(|advice| !advice.is_empty());
        let mut warning =
            Diagnostic::warning("deprecated_api", format!("{} {} is deprecated", object.api_version, object.kind));
        warning.help = advice.map(str::to_owned);
        walk.below("apiVersion", |walk| walk.add(Part::Value, warning));
    }
    let schema = get(version, "schema.openAPIV3Schema");
    CustomChecker::default().check_value(object.content, schema, walk)?;
    Ok(!schema.is_nil())
}

#[derive(Default)]
struct CustomChecker {
    /// Whether the schema in hand is within `anyOf` or the like, where it only adds demands and lists no fields.
    is_in_junctor: bool,
    /// Whether a value passed a check that is looser than the server's.
    is_unsure: bool,
}

impl CustomChecker {
    /// Recurses no deeper than the document and the schema, whose depth their reader has limited.
    fn check_value<'r>(&mut self, value: Value<'r>, schema: Value<'r>, walk: &mut Walk<'r>) -> Outcome<()> {
        walk.heap.spend(20 + weight(get(schema, "type")))?;
        let is_integer = as_integer(value).is_some();
        let earlier = walk.flaws.len();
        let (fits, wanted) = match text(schema, "type") {
            // The server drops a null that the schema does not allow.
            _ if value.is_nil() => {
                self.is_unsure = true;
                return Ok(());
            }
            _ if get(schema, "x-kubernetes-int-or-string").is_true() => {
                (is_integer || value.as_str().is_some(), "an integer or a string")
            }
            "object" => (value.as_table().is_some(), "a map"),
            "array" => (matches!(value, Value::List(_)), "a list"),
            "string" => (value.as_str().is_some(), "a string"),
            "boolean" => (matches!(value, Value::Bool(_)), "a boolean"),
            "integer" => (is_integer, "an integer"),
            "number" => (as_number(value).is_some(), "a number"),
            _ => (true, ""),
        };
        match value {
            _ if !fits => walk.wrong_type(wanted, value),
            Value::Map(_) => self.check_map(value, schema, walk)?,
            Value::List(list) => {
                check_bounds(list.len() as f64, schema, ["minItems", "maxItems"], " items", walk);
                repeats::check_custom(value, schema, walk);
                for (index, item) in list.iter().enumerate() {
                    walk.within(Step::Index(index), |walk| self.check_value(item, get(schema, "items"), walk))?;
                }
            }
            _ => self.check_scalar(value, schema, walk)?,
        }
        // A value that is already at fault would be reported a second time.
        if walk.flaws.len() == earlier && junctors::has_any(schema) {
            let value = if self.is_in_junctor { value } else { junctors::as_validated(value, schema, walk.heap)? };
            self.is_unsure |= junctors::check(value, schema, check_in_junctor, walk)?;
        }
        Ok(())
    }

    fn check_map<'r>(&mut self, map: Value<'r>, schema: Value<'r>, walk: &mut Walk<'r>) -> Outcome<()> {
        let properties = get(schema, "properties");
        let others = get(schema, "additionalProperties");
        let property = |key: &str| properties.as_table()?.get(key);
        let is_root = walk.path.is_empty();
        let is_resource = is_root || get(schema, "x-kubernetes-embedded-resource").is_true();
        let is_open =
            self.is_in_junctor || schema.is_nil() || get(schema, "x-kubernetes-preserve-unknown-fields").is_true();
        self.is_unsure |= !get(schema, "enum").is_nil();
        let mut misspelt = FxHashSet::default();
        for (key, value) in entries(map) {
            match (key, property(key).or(others.as_table().map(|_| others))) {
                ("apiVersion" | "kind" | "metadata", own) if is_resource => self.is_unsure |= own.is_some(),
                ("status", own) if is_root => self.is_unsure |= own.is_some(),
                (_, Some(own)) => walk.within(Step::Key(key), |walk| self.check_value(value, own, walk))?,
                _ if is_open || others.is_true() => {}
                _ => {
                    walk.heap.spend(100 + weight(properties))?;
                    let near = walk.heap.speller.nearest(key, entries(properties).map(|(name, _)| name));
                    misspelt.extend(near);
                    walk.within(Step::Key(key), |walk| {
                        let error = Diagnostic::error("unknown_field", format!("unknown field {}", walk.subject()));
                        walk.add(
                            if near.is_some() { Part::MisspeltKey } else { Part::StrangeKey },
                            suggest(error, near),
                        );
                    });
                }
            }
        }
        walk.heap.spend(weight(get(schema, "required")))?;
        for key in items(schema, "required").filter_map(Value::as_str).map(utf8).filter(|key| !misspelt.contains(key)) {
            let own = property(key).unwrap_or(Value::Nil);
            let may_be_null = self.is_in_junctor || get(own, "nullable").is_true();
            let is_given = map.as_table().and_then(|map| map.get(key)).is_some_and(|it| !it.is_nil() || may_be_null);
            if !is_given && get(own, "default").is_nil() {
                walk.within(Step::Key(key), |walk| walk.refuse("missing_field", "is required"));
            }
        }
        let keywords = ["minProperties", "maxProperties"];
        if keywords.iter().any(|keyword| !get(schema, keyword).is_nil()) {
            let count = entries(junctors::as_validated(map, schema, walk.heap)?).count();
            check_bounds(count as f64, schema, keywords, " keys", walk);
        }
        Ok(())
    }

    fn check_scalar<'r>(&mut self, value: Value<'r>, schema: Value<'r>, walk: &mut Walk<'r>) -> Outcome<()> {
        walk.heap.spend(4 * weight(get(schema, "enum")))?;
        let choices: Vec<String> = items(schema, "enum").filter_map(coerce_to_string).collect();
        if !choices.is_empty() && coerce_to_string(value).is_some_and(|own| !choices.contains(&own)) {
            let more = if choices.len() > MOST_LISTED { ", ..." } else { "" };
            let listed = choices[..choices.len().min(MOST_LISTED)].join(", ");
            walk.refuse("invalid_field", &format!("must be one of {listed}{more}"));
        }
        if let Some(number) = as_number(value) {
            self.check_number(number, schema, walk);
        }
        let Some(own) = value.as_str() else { return Ok(()) };
        walk.heap.spend(weight(value) + weight(get(schema, "format")))?;
        check_bounds(utf8(own).chars().count() as f64, schema, ["minLength", "maxLength"], " characters", walk);
        let format = text(schema, "format");
        let source = text(schema, "pattern");
        match judge(format, utf8(own)) {
            Verdict::Fits => {}
            Verdict::MayFit => self.is_unsure = true,
            Verdict::Misfits => walk.refuse("invalid_field", &format!("must have the format {}", abridged(format))),
        }
        if !source.is_empty()
            && let Ok(pattern) = Pattern::new(walk.heap, source.as_bytes())
            && !pattern.is_found_in(walk.heap, own)?
        {
            walk.refuse("invalid_field", &format!("must match the pattern {source}"));
        }
        Ok(())
    }

    fn check_number(&mut self, number: f64, schema: Value<'_>, walk: &mut Walk<'_>) {
        check_bounds(number, schema, ["minimum", "maximum"], "", walk);
        for (bound, flag, side) in [("minimum", "exclusiveMinimum", "above"), ("maximum", "exclusiveMaximum", "below")]
        {
            if get(schema, flag).is_true() && as_number(get(schema, bound)) == Some(number) {
                walk.refuse("invalid_field", &format!("must be {side} {number}"));
            }
        }
        match as_number(get(schema, "multipleOf")) {
            Some(factor) if factor.fract() != 0.0 || number.fract() != 0.0 => self.is_unsure = true,
            Some(factor) if number % factor != 0.0 => {
                walk.refuse("invalid_field", &format!("must be a multiple of {factor}"))
            }
            _ => {}
        }
    }
}

fn check_in_junctor<'r>(value: Value<'r>, schema: Value<'r>, walk: &mut Walk<'r>) -> Outcome<bool> {
    let mut checker = CustomChecker { is_in_junctor: true, is_unsure: false };
    checker.check_value(value, schema, walk).map(|()| checker.is_unsure)
}

fn check_bounds(amount: f64, schema: Value<'_>, keywords: [&str; 2], unit: &str, walk: &mut Walk<'_>) {
    let verb = if unit.is_empty() { "be" } else { "have" };
    match keywords.map(|keyword| as_number(get(schema, keyword))) {
        [Some(least), _] if amount < least => {
            walk.refuse("invalid_field", &format!("must {verb} at least {least}{unit}"))
        }
        [_, Some(most)] if amount > most => walk.refuse("invalid_field", &format!("must {verb} at most {most}{unit}")),
        _ => {}
    }
}
