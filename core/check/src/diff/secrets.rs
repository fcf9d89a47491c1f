//! Hides the data of Secrets, but not whether it changes.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use charthouse_model::Object;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use crate::path::{Step, follow, follow_mut};
use crate::secrets::{Type, secret_places};

/// Where either side of one object is secret.
#[derive(Default)]
pub struct Mask<'o>(FxHashMap<Vec<Step<'o>>, Cover>);

#[derive(PartialEq)]
enum Cover {
    Whole,
    Part,
}

impl<'o> Mask<'o> {
    pub fn of(sides: [Option<&'o Object>; 2]) -> Self {
        let mut mask = Self::default();
        for object in sides.into_iter().flatten() {
            for place in secret_places(&object.content, Type { api_version: &object.api_version, kind: &object.kind }) {
                for length in 0..place.path.len() {
                    mask.0.entry(place.path[..length].to_vec()).or_insert(Cover::Part);
                }
                mask.0.insert(place.path, Cover::Whole);
            }
        }
        mask
    }

    /// Whether the field is secret, or has a part that is.
    pub fn covers(&self, path: &[Step<'o>]) -> bool {
        self.0.contains_key(path) || self.is_below_secret(path)
    }

    fn is_below_secret(&self, path: &[Step<'o>]) -> bool {
        (0..path.len()).any(|length| self.0.get(&path[..length]) == Some(&Cover::Whole))
    }

    /// Masks one side, in which a value that the other side has otherwise reads `changed`. Neither a length nor a
    /// digest is left.
    pub fn apply(&self, content: &'o Json, other: Option<&Json>, changed: &str) -> Cow<'o, Json> {
        let mut masked = Cow::Borrowed(content);
        for (path, _) in self.0.iter().filter(|(path, cover)| **cover == Cover::Whole && !self.is_below_secret(path)) {
            if let Some(data) = follow_mut(masked.to_mut(), path) {
                hide(data, other.and_then(|other| follow(other, path)), changed);
            }
        }
        masked
    }
}

/// A Secret with what is text in its `data` moved to `stringData`, where an entry that is there already wins.
pub fn decoded(content: Cow<'_, Json>) -> Cow<'_, Json> {
    let is_secret = content["kind"] == "Secret" && content["apiVersion"] == "v1";
    let Some(mut data) = content["data"].as_object().filter(|_| is_secret).cloned() else { return content };
    let mut texts = content["stringData"].as_object().cloned().unwrap_or_default();
    let text = |value: &Json| String::from_utf8(BASE64_STANDARD.decode(value.as_str()?).ok()?).ok();
    data.retain(|key, value| text(value).map(|text| texts.entry(key).or_insert(text.into())).is_none());
    let mut fields = content.as_object().cloned().unwrap_or_default();
    for (name, entries) in [("data", data), ("stringData", texts)] {
        if entries.is_empty() {
            fields.remove(name)
        } else {
            fields.insert(name.to_owned(), entries.into())
        };
    }
    Cow::Owned(fields.into())
}

fn hide(data: &mut Json, other: Option<&Json>, changed: &str) {
    let placeholder = |value: &Json, other: Option<&Json>| {
        Json::from(if other.is_some_and(|other| other != value) { changed } else { "(hidden)" })
    };
    match data {
        Json::Null => {}
        Json::Object(entries) => {
            for (key, value) in entries {
                *value = placeholder(value, other.and_then(|other| other.get(key)));
            }
        }
        _ => *data = placeholder(data, other),
    }
}
