//! Reads YAML into typed fields as Go's `sigs.k8s.io/yaml` does: keys match in any case, a scalar of any type fills a
//! string, a null leaves the field alone, and unknown keys are ignored.

use std::collections::BTreeMap;

use charthouse_value::yaml::coerce_to_string;
use charthouse_value::{Dict, Value};

/// What is wrong with a field, and the keys that lead to it.
pub struct FieldError {
    pub path: Vec<String>,
    pub message: String,
}

pub type Decoded<T> = Result<T, FieldError>;

impl FieldError {
    pub fn new(path: &[&str], message: impl Into<String>) -> Self {
        Self { path: path.iter().map(|&key| key.to_owned()).collect(), message: message.into() }
    }

    pub fn below(mut self, key: impl ToString) -> Self {
        self.path.insert(0, key.to_string());
        self
    }
}

fn wanted(what: &str) -> FieldError {
    FieldError::new(&[], format!("must be {what}"))
}

#[derive(Clone, Copy)]
pub struct Record<'a>(&'a Dict<'a>);

impl<'a> Record<'a> {
    pub fn new(value: Value<'a>) -> Decoded<Self> {
        value.as_table().map(Self).ok_or_else(|| wanted("a map"))
    }

    /// Sets `field` from the key `name`, and returns whether that is there.
    pub fn fill<T>(self, name: &str, field: &mut T, decode: impl Fn(Value<'a>) -> Decoded<T>) -> Decoded<bool> {
        let mut is_there = false;
        for (key, value) in
            self.0.iter().filter(|(key, value)| key.text.eq_ignore_ascii_case(name.as_bytes()) && !value.is_nil())
        {
            *field = decode(value).map_err(|error| error.below(String::from_utf8_lossy(key.text)))?;
            is_there = true;
        }
        Ok(is_there)
    }

    pub fn fill_strings<const N: usize>(self, fields: [(&str, &mut String); N]) -> Decoded<()> {
        fields.into_iter().try_for_each(|(name, field)| self.fill(name, field, string).map(drop))
    }
}

pub fn string(value: Value<'_>) -> Decoded<String> {
    match value {
        Value::Nil => Ok(String::new()),
        Value::Str(text) => Ok(String::from_utf8_lossy(text).into_owned()),
        _ => coerce_to_string(value).ok_or_else(|| wanted("a string")),
    }
}

pub fn boolean(value: Value<'_>) -> Decoded<bool> {
    if let Value::Bool(flag) = value { Ok(flag) } else { Err(wanted("true or false")) }
}

pub fn list_of<'a, T>(item: impl Fn(Value<'a>) -> Decoded<T>) -> impl Fn(Value<'a>) -> Decoded<Vec<T>> {
    move |value| {
        let Value::List(list) = value else { return Err(wanted("a list")) };
        list.iter().enumerate().map(|(index, value)| item(value).map_err(|error| error.below(index))).collect()
    }
}

pub fn string_map(value: Value<'_>) -> Decoded<BTreeMap<String, String>> {
    let entries = Record::new(value)?.0.iter().map(|(key, value)| (String::from_utf8_lossy(key.text), value));
    entries.map(|(key, value)| Ok((key.to_string(), string(value).map_err(|error| error.below(key))?))).collect()
}
