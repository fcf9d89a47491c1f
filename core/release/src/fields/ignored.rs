//! Fields that are set when an object is created, and then left to others.

use charthouse_check::field_path::Segment;
use charthouse_model::Result;
use charthouse_model::release::{IgnoreRule, ObjectRef};
use regex::Regex;
use serde_json::{Value, json};

use super::FieldPath;
use crate::failure::invalid_request;
use crate::view::KubeObject;

#[derive(Clone, Default)]
pub(crate) struct Ignored(Vec<Rule>);

#[derive(Clone)]
struct Rule {
    kind: Regex,
    name: Regex,
    fields: Vec<FieldPath>,
}

impl Ignored {
    pub fn new(rules: &[IgnoreRule]) -> Result<Self> {
        rules.iter().map(Rule::new).collect::<Result<_>>().map(Self)
    }

    pub fn paths(&self, object: &ObjectRef) -> Vec<FieldPath> {
        let kind = object.kind.to_lowercase();
        let rules = self.0.iter().filter(|rule| rule.kind.is_match(&kind) && rule.name.is_match(&object.name));
        rules.flat_map(|rule| rule.fields.iter().cloned()).collect()
    }
}

impl Rule {
    fn new(rule: &IgnoreRule) -> Result<Self> {
        let pattern = |glob: &str| {
            let parts: Vec<String> = if glob.is_empty() { "*" } else { glob }.split('*').map(regex::escape).collect();
            Regex::new(&format!("^{}$", parts.join(".*"))).map_err(|error| invalid_request(error.to_string()))
        };
        let field = |text: &String| {
            text.parse().map_err(|why| invalid_request(format!("the ignored field {text:?} is not a path: {why}")))
        };
        if rule.fields.is_empty() {
            return Err(invalid_request(format!("the ignore rule for {:?} names no field", rule.kind)));
        }
        Ok(Self {
            kind: pattern(&rule.kind.trim().to_lowercase())?,
            name: pattern(rule.name.trim())?,
            fields: rule.fields.iter().map(field).collect::<Result<_>>()?,
        })
    }
}

/// `wanted`, with what `live` has at each path in place of its own. Leaving a field out would not do: server-side apply
/// would then remove it, unless another manager had it already.
pub(crate) fn leave(wanted: &Value, live: &Value, paths: &[FieldPath]) -> Value {
    let mut content = wanted.clone();
    for FieldPath(path) in paths {
        match &path[..] {
            // The server folds `stringData` into `data`, over what that has.
            [Segment::Key(field), below @ ..]
                if wanted.kind() == "Secret" && (field == "data" || field == "stringData") =>
            {
                let live = json!({"data": live.data().as_object().cloned().unwrap_or_default(), "stringData": {}});
                for field in ["data", "stringData"] {
                    copy(&mut content, &live, &[&[Segment::key(field)], below].concat());
                }
            }
            path => copy(&mut content, live, path),
        }
    }
    if !paths.is_empty() {
        // They say whose it is, even where all labels or annotations are left to others.
        for (map, prefix) in [("annotations", "meta.helm.sh/"), ("labels", "app.kubernetes.io/managed-by")] {
            let own =
                wanted["metadata"][map].as_object().into_iter().flatten().filter(|(key, _)| key.starts_with(prefix));
            own.for_each(|(key, value)| content["metadata"][map][key] = value.clone());
        }
    }
    content
}

fn copy(content: &mut Value, live: &Value, path: &[Segment]) {
    let [first, rest @ ..] = path else { return };
    match (content, live) {
        (Value::Array(items), Value::Array(live)) => {
            let mut index = 0;
            items.retain_mut(|item| {
                index += 1;
                if !first.selects(index - 1, item) {
                    return true;
                }
                match (counterpart(live, first, index - 1, item), rest) {
                    (None, _) => return !rest.is_empty(),
                    (Some(live), []) => item.clone_from(live),
                    (Some(live), _) => copy(item, live, rest),
                }
                true
            });
        }
        (Value::Object(fields), Value::Object(live)) => {
            let mut names: Vec<String> = fields.keys().chain(live.keys()).cloned().collect();
            names.sort();
            names.dedup();
            for name in names {
                match (after_key(path, &name), live.get(&name)) {
                    (None, _) => {}
                    (Some([]), Some(live)) => drop(fields.insert(name, live.clone())),
                    (Some([]), None) => drop(fields.remove(&name)),
                    (Some(rest), Some(live)) => {
                        let mut field = fields.get(&name).filter(|own| !own.is_null()).cloned().unwrap_or(json!({}));
                        copy(&mut field, live, rest);
                        fields.extend((field != json!({})).then_some((name, field)));
                    }
                    // What holds the field is yet to be created.
                    (Some(_), None) => {}
                }
            }
        }
        _ => {}
    }
}

/// The rest of a path that starts with a key. The server writes a key with dots as if it were several.
fn after_key<'p>(path: &'p [Segment], name: &str) -> Option<&'p [Segment]> {
    match path {
        [Segment::Any, rest @ ..] => Some(rest),
        [Segment::Key(key), rest @ ..] => match name.strip_prefix(key)? {
            "" => Some(rest),
            more => after_key(rest, more.strip_prefix('.')?).filter(|_| rest[0] != Segment::Any),
        },
        _ => None,
    }
}

/// Others may have put items before it.
fn counterpart<'l>(live: &'l [Value], segment: &Segment, index: usize, item: &Value) -> Option<&'l Value> {
    match segment {
        Segment::Item(_) => live.iter().find(|other| segment.selects(index, other)),
        _ if item["name"].is_string() => live.iter().find(|other| other["name"] == item["name"]),
        _ => live.get(index),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ignored_field_is_as_the_live_object_has_it() {
        let hook = |name: &str, bundle: &str| json!({"name": name, "ca": bundle});
        for (path, wanted, live, expected) in [
            ("a.b", json!({"a": {"b": 1, "c": 1}}), json!({"a": {"b": 5, "c": 5}}), json!({"a": {"b": 5, "c": 1}})),
            ("a.b", json!({"a": {"b": 1, "c": 1}}), json!({"a": {"c": 5}}), json!({"a": {"c": 1}})),
            ("a.b", json!({}), json!({"a": {"b": 5, "c": 5}}), json!({"a": {"b": 5}})),
            ("a.b", json!({"a": {"b": 1}}), json!({}), json!({"a": {"b": 1}})),
            ("a.x.io/y", json!({"a": {"x.io/y": 1}}), json!({"a": {"x.io/y": 5}}), json!({"a": {"x.io/y": 5}})),
            (
                "a[*].ca",
                json!({"a": [hook("old", ""), hook("new", "")]}),
                json!({"a": [hook("theirs", "T"), hook("old", "CA")]}),
                json!({"a": [hook("old", "CA"), hook("new", "")]}),
            ),
            (
                "stringData.pin",
                json!({"kind": "Secret", "stringData": {"pin": "1", "user": "a"}}),
                json!({"data": {"pin": "Mg==", "user": "Yg=="}}),
                json!({"kind": "Secret", "stringData": {"user": "a"}, "data": {"pin": "Mg=="}}),
            ),
        ] {
            assert_eq!(leave(&wanted, &live, &[path.parse().unwrap()]), expected, "{path} of {wanted}");
        }
    }
}
