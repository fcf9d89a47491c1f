//! Label and field selectors.

use serde_json::Value;

use crate::json::text;
use crate::refusal::Refusal;

#[derive(Default)]
pub struct Selector(Vec<Term>);

struct Term {
    path: Vec<String>,
    /// None if any value will do.
    values: Option<Vec<String>>,
    is_negated: bool,
}

impl Selector {
    pub fn new(labels: &str, fields: &str) -> Result<Self, Refusal> {
        let as_label = |key: &str| ["metadata", "labels", key].map(str::to_owned).into();
        let as_field = |key: &str| key.split('.').map(str::to_owned).collect();
        let labels = terms(labels).into_iter().map(|term| Term::new(term, as_label));
        labels
            .chain(terms(fields).into_iter().map(|term| Term::new(term, as_field)))
            .collect::<Result<_, _>>()
            .map(Self)
    }

    pub fn matches(&self, object: &Value) -> bool {
        self.0.iter().all(|Term { path, values, is_negated }| {
            let found = path.iter().fold(object, |value, name| &value[name]);
            let has_it =
                found.is_string() && values.as_ref().is_none_or(|values| values.iter().any(|it| it == text(found)));
            has_it != *is_negated
        })
    }
}

/// A comma within brackets or after a backslash parts nothing.
fn terms(selector: &str) -> Vec<&str> {
    let mut is_in_set = false;
    let mut previous = ' ';
    let is_end = |letter: char| {
        is_in_set = letter == '(' || (is_in_set && letter != ')');
        std::mem::replace(&mut previous, letter) != '\\' && letter == ',' && !is_in_set
    };
    selector.split(is_end).map(str::trim).filter(|term| !term.is_empty()).collect()
}

impl Term {
    fn new(term: &str, path_of: impl Fn(&str) -> Vec<String>) -> Result<Self, Refusal> {
        let invalid = || Refusal::bad_request(format!("unable to parse the selector {term:?}"));
        let (key, values, is_negated) = if let Some((key, value)) = term.split_once('=') {
            let value = value.strip_prefix('=').unwrap_or(value).trim().replace('\\', "");
            (key.trim_end_matches('!'), Some(vec![value]), key.ends_with('!'))
        } else if let Some((head, set)) = term.split_once('(') {
            let values = set.strip_suffix(')').ok_or_else(invalid)?.split(',').map(|value| value.trim().to_owned());
            match head.split_whitespace().collect::<Vec<_>>()[..] {
                [key, operator @ ("in" | "notin")] => (key, Some(values.collect()), operator == "notin"),
                _ => return Err(invalid()),
            }
        } else {
            (term.trim_start_matches('!'), None, term.starts_with('!'))
        };
        let key = key.trim();
        if key.is_empty() || !key.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_./".contains(letter)) {
            return Err(invalid());
        }
        Ok(Self { path: path_of(key), values, is_negated })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_operator_selects() {
        let object = json!({"metadata": {"name": "a,b", "labels": {"app": "web", "a.b/c": "d"}}});
        let selects = |labels, fields| Selector::new(labels, fields).ok().map(|selector| selector.matches(&object));
        for labels in ["", "app", "!tier", "app=web,a.b/c==d", "tier!=db", "app in (db, web),tier notin (db)"] {
            assert_eq!(selects(labels, "metadata.name=a\\,b"), Some(true), "{labels}");
        }
        for labels in ["tier", "!app", "app!=web", "app=web,tier=db", "app notin (db,web)"] {
            assert_eq!(selects(labels, ""), Some(false), "{labels}");
        }
        assert_eq!([selects("app in (", ""), selects("a b", "")], [None, None]);
    }
}
