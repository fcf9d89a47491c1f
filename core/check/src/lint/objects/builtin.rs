//! Checks an object of a built-in kind against its type.

use charthouse_model::{Diagnostic, Severity, nearest};
use charthouse_value::{Dict, Outcome, Value};

use super::flaw::{Flaw, Part, Walk, as_integer, as_number};
use super::formats::is_base64;
use super::units::quantity;
use super::{joint, repeats, rules};
use crate::lint::basics::utf8;
use crate::lint::findings::{suggest, with_severity};
use crate::lint::kubernetes::{Field, Kubernetes};
use crate::path::Step;

/// Fields that Kubernetes dropped before the oldest version with schemas.
const FORGOTTEN_FIELDS: [&str; 3] = ["clusterName", "initializers", "topologyKeys"];

pub fn check<'r>(value: Value<'r>, shape: &str, kubernetes: &Kubernetes<'_>, walk: &mut Walk<'r>) -> Outcome<()> {
    let mut checker = BuiltinChecker { kubernetes, enclosing: Vec::new(), joint: Vec::new() };
    checker.check(value, shape, walk)?;
    // A field that is lost or misread would be reported a second time.
    if !walk.has("unknown_field") && !walk.has("wrong_type") {
        walk.flaws.append(&mut checker.joint);
    }
    Ok(())
}

struct BuiltinChecker<'k, 'b> {
    kubernetes: &'k Kubernetes<'b>,
    /// The fields of each map around the value in hand, with the length of its path.
    enclosing: Vec<(&'k [Field<'b>], usize)>,
    /// What is wrong with several fields together.
    joint: Vec<Flaw>,
}

impl<'k, 'b> BuiltinChecker<'k, 'b> {
    /// Recurses no deeper than the document, whose depth its reader has limited.
    fn check<'r>(&mut self, value: Value<'r>, shape: &str, walk: &mut Walk<'r>) -> Outcome<()> {
        walk.heap.spend(1)?;
        match (shape.as_bytes().first(), value) {
            // The server reads a null as if it were not there.
            (_, Value::Nil) | (Some(b'*') | None, _) => {}
            (Some(b'['), Value::List(list)) => {
                for (index, item) in list.iter().enumerate() {
                    walk.within(Step::Index(index), |walk| self.check(item, &shape[1..], walk))?;
                }
            }
            (Some(b'{'), Value::Map(map)) => {
                for (key, item) in map.dict.iter() {
                    walk.within(Step::Key(utf8(key.text)), |walk| self.check(item, &shape[1..], walk))?;
                }
            }
            (Some(b'['), _) => walk.wrong_type("a list", value),
            _ if shape.len() == 1 => check_scalar(value, shape, walk),
            (_, Value::Map(map)) => self.check_fields(map.dict, shape, walk)?,
            _ => walk.wrong_type("a map", value),
        }
        Ok(())
    }

    fn check_fields<'r>(&mut self, map: &'r Dict<'r>, shape: &str, walk: &mut Walk<'r>) -> Outcome<()> {
        let Some(fields) = self.kubernetes.fields(shape) else { return Ok(()) };
        self.enclosing.push((fields, walk.path.len()));
        let mut misspelt = Vec::new();
        for (key, value) in map.iter().map(|(key, value)| (utf8(key.text), value)) {
            match fields.iter().find(|field| field.name == key) {
                Some(field) if self.kubernetes.has(field) => walk.within(Step::Key(key), |walk| {
                    rules::check(field.rules, value, walk);
                    repeats::check_built_in(value, shape, key, walk);
                    self.check(value, field.shape, walk)
                })?,
                Some(field) => walk.within(Step::Key(key), |walk| self.report_other_version(field, walk)),
                None => {
                    walk.heap.spend(100)?;
                    misspelt.extend(walk.within(Step::Key(key), |walk| self.report_unknown(key, map, fields, walk)));
                }
            }
        }
        for field in fields.iter().filter(|field| rules::is_required(field.rules) && !misspelt.contains(&field.name)) {
            if map.get(field.name).is_none_or(rules::is_absent) {
                walk.refuse_at(walk.heap.str(field.name), "missing_field", "is required");
            }
        }
        self.enclosing.pop();
        std::mem::swap(&mut walk.flaws, &mut self.joint);
        joint::check(shape, map.into(), self.kubernetes.minor, walk);
        std::mem::swap(&mut walk.flaws, &mut self.joint);
        Ok(())
    }

    fn report_other_version(&self, field: &Field<'_>, walk: &mut Walk<'_>) {
        let message = match field.versions {
            (first, _) if first > self.kubernetes.minor => format!("{} needs Kubernetes 1.{first}", walk.subject()),
            (_, last) => format!("{} was removed in Kubernetes 1.{}", walk.subject(), last + 1),
        };
        walk.add(Part::Key, Diagnostic::error("unknown_field", message));
    }

    /// Returns the field that was probably meant.
    fn report_unknown(&self, key: &str, map: &Dict<'_>, fields: &[Field<'b>], walk: &mut Walk<'_>) -> Option<&'b str> {
        let kubernetes = self.kubernetes;
        let mut error = Diagnostic::error("unknown_field", format!("unknown field {}", walk.subject()));
        if kubernetes.minor > kubernetes.newest
            || (kubernetes.minor < kubernetes.oldest && FORGOTTEN_FIELDS.contains(&key))
        {
            error = with_severity(error, Severity::Warning);
        }
        let near = nearest(key, fields.iter().map(|field| field.name).filter(|&name| !map.contains(name)));
        match (near, self.home_of(key, map, fields, walk)) {
            (None, Some(home)) => {
                walk.add(
                    Part::MisplacedKey,
                    error.with_help(format!("it is a field of {home}; check the indentation")),
                );
            }
            (None, None) => walk.add(Part::StrangeKey, error),
            (Some(_), _) => walk.add(Part::MisspeltKey, suggest(error, near)),
        }
        near
    }

    /// A neighbour or an enclosing map that has a field of this name.
    fn home_of(&self, key: &str, map: &Dict<'_>, fields: &[Field<'b>], walk: &Walk<'_>) -> Option<String> {
        let has_key = |fields: &[Field<'_>]| fields.iter().any(|field| field.name == key);
        let holds =
            |field: &&Field<'_>| self.kubernetes.fields(field.shape.trim_start_matches('[')).is_some_and(has_key);
        let neighbours = fields.iter().filter(holds).filter_map(|field| Some((field.name, map.get(field.name)?)));
        if let Some((name, _)) = neighbours.max_by_key(|(_, value)| value.is_nil()) {
            return Some(format!("`{name}`"));
        }
        let (_, depth) = self.enclosing.iter().rev().find(|(fields, _)| has_key(fields))?;
        let home =
            walk.path[..*depth].iter().rev().find_map(|step| if let Step::Key(key) = step { Some(key) } else { None });
        Some(home.map_or("the object itself".to_owned(), |key| format!("`{key}`")))
    }
}

fn check_scalar(value: Value<'_>, shape: &str, walk: &mut Walk<'_>) {
    let integer = as_integer(value);
    let overflows = integer.is_some_and(|number| i32::try_from(number).is_err());
    match (shape, value) {
        ("s", Value::Str(_)) | ("b", Value::Bool(_)) | ("x", Value::Str(_)) | ("y", Value::List(_)) => {}
        ("i" | "x", _) if overflows => walk.refuse("invalid_field", "does not fit 32 bits"),
        ("i" | "l" | "x", _) if integer.is_some() => {}
        ("f" | "q", _) if as_number(value).is_some() => {}
        ("q", Value::Str(_)) if quantity(value).is_some() => {}
        ("q", Value::Str(_)) => walk.refuse("invalid_field", "is not a quantity, such as 500m, 2 or 128Mi"),
        ("y", Value::Str(text)) if is_base64(text) => {}
        ("y", Value::Str(_)) => walk.refuse("invalid_field", "is not base64"),
        ("s" | "y", _) => walk.wrong_type("a string", value),
        ("b", _) => walk.wrong_type("a boolean", value),
        ("i" | "l", _) => walk.wrong_type("an integer", value),
        ("x", _) => walk.wrong_type("an integer or a string", value),
        ("q", _) => walk.wrong_type("a quantity", value),
        _ => walk.wrong_type("a number", value),
    }
}
