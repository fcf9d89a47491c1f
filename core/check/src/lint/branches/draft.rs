//! The changes to a request that the search tries.

use std::hash::{BuildHasher, Hash};

use charthouse_model::{Limits, RenderRequest, Scenario, Values};
use charthouse_value::{Heap, Value, yaml};
use rustc_hash::FxBuildHasher;
use serde_json::{Map, Value as Json};

/// What diagnostics call the layer of values that a draft adds.
pub const LAYER: &str = "<tried values>";

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Key {
    Name(String),
    Index(usize),
}

/// From the root chart's values.
pub type Path = Vec<Key>;

/// How far the content of an edit can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// A boolean of the defaults, turned the other way.
    Switch,
    /// From a file of `ci/`.
    Author,
    /// A constant that a condition compares with.
    Choice,
    Invented,
    Emptied,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Edit {
    Value(Path, Json, Origin),
    KubeVersion(String),
    ApiVersion(String),
    Upgrade,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Draft {
    /// A later edit may lie within an earlier one, but not the other way round.
    pub edits: Vec<Edit>,
}

pub fn fingerprint(item: impl Hash) -> u64 {
    FxBuildHasher.hash_one(item)
}

pub fn at<'j>(root: &'j Json, path: &[Key]) -> Option<&'j Json> {
    path.iter().try_fold(root, |value, key| match key {
        Key::Name(name) => value.get(name),
        Key::Index(index) => value.get(index),
    })
}

pub fn below(path: &[Key], name: &str) -> Path {
    [path, &[Key::Name(name.to_owned())]].concat()
}

/// The last key that is no index.
pub fn name_of(path: &[Key]) -> &str {
    path.iter().rev().find_map(|key| if let Key::Name(name) = key { Some(&name[..]) } else { None }).unwrap_or("")
}

/// As a template's `if` sees it.
pub fn is_true(value: &Json) -> bool {
    match value {
        Json::Null => false,
        Json::Bool(flag) => *flag,
        Json::Number(number) => number.as_f64() != Some(0.0),
        Json::String(text) => !text.is_empty(),
        Json::Array(items) => !items.is_empty(),
        Json::Object(entries) => !entries.is_empty(),
    }
}

pub fn is_container(value: &Json) -> bool {
    value.is_array() || value.is_object()
}

/// Splits values into an edit for each scalar, list and empty map.
pub fn flatten(value: &Json, path: &mut Path, origin: Origin, edits: &mut Vec<Edit>) {
    match value {
        Json::Object(entries) if path.is_empty() || !entries.is_empty() => {
            for (name, inner) in entries {
                path.push(Key::Name(name.clone()));
                flatten(inner, path, origin, edits);
                path.pop();
            }
        }
        _ => edits.push(Edit::Value(path.clone(), value.clone(), origin)),
    }
}

impl Draft {
    pub fn with(&self, edits: &[Edit]) -> Self {
        let mut draft = self.clone();
        for edit in edits {
            draft.edits.retain(|earlier| match (earlier, edit) {
                (Edit::Value(earlier, ..), Edit::Value(path, ..)) => !earlier.starts_with(path),
                (Edit::KubeVersion(_), Edit::KubeVersion(_)) => false,
                _ => earlier != edit,
            });
            draft.edits.push(edit.clone());
        }
        draft
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = (&Path, &Json, Origin)> {
        self.edits.iter().filter_map(|edit| match edit {
            Edit::Value(path, value, origin) => Some((path, value, *origin)),
            _ => None,
        })
    }

    /// The innermost edit that holds a path.
    pub fn holder(&self, path: &[Key]) -> Option<(&Path, &Json, Origin)> {
        self.values().rfind(|(edited, ..)| path.starts_with(edited))
    }

    /// A layer replaces a list whole, so one that is edited starts from `defaults`. Nothing comes from the caller's
    /// values, which may be secret.
    pub fn layer(&self, defaults: &Json) -> Json {
        let mut layer = Json::Object(Map::new());
        for (path, value, _) in self.values() {
            let mut place = &mut layer;
            for (depth, key) in path.iter().enumerate() {
                place = match key {
                    Key::Name(name) => {
                        if !place.is_object() {
                            *place = Json::Object(Map::new());
                        }
                        &mut place[name]
                    }
                    Key::Index(index) => {
                        let default = || at(defaults, &path[..depth])?.as_array().cloned();
                        let items = if let Json::Array(items) = place.take() { Some(items) } else { default() };
                        let mut items = items.unwrap_or_default();
                        let index = items.len().min(*index);
                        items.resize(items.len().max(index + 1), Json::Null);
                        *place = Json::Array(items);
                        &mut place[index]
                    }
                };
            }
            *place = value.clone();
        }
        layer
    }

    /// Gives the same layer, with an edit of its own for each list that is copied from `defaults`.
    pub fn with_lists(&self, defaults: &Json) -> Self {
        let mut lists = Self::default();
        for (path, ..) in self.values() {
            let list = &path[..path.iter().position(|key| matches!(key, Key::Index(_))).unwrap_or(0)];
            if let Some(items) = at(defaults, list).filter(|items| items.is_array() && self.holder(list).is_none()) {
                lists = lists.with(&[Edit::Value(list.to_vec(), items.clone(), Origin::Author)]);
            }
        }
        lists.with(&self.edits)
    }

    pub fn scenario(&self, layer: &Json) -> Scenario {
        let mut scenario = Scenario::default();
        if is_true(layer) {
            let heap = Heap::new(Limits::default());
            let mut text = Vec::new();
            let written = Value::from_json_object(&heap, layer).and_then(|value| yaml::write(&heap, &mut text, value));
            scenario.values = written.ok().and(String::from_utf8(text).ok()).unwrap_or_else(|| layer.to_string());
            scenario.values.extend((!scenario.values.ends_with('\n')).then_some('\n'));
        }
        for edit in &self.edits {
            match edit {
                Edit::KubeVersion(version) => scenario.kube_version = Some(version.clone()),
                Edit::ApiVersion(api) => scenario.api_versions.push(api.clone()),
                Edit::Upgrade => scenario.is_upgrade = true,
                Edit::Value(..) => {}
            }
        }
        scenario
    }
}

pub fn applied(request: &RenderRequest, scenario: Scenario) -> RenderRequest {
    let mut request = request.clone();
    if !scenario.values.is_empty() {
        request.values.push(Values::Yaml { text: scenario.values, name: Some(LAYER.to_owned()) });
    }
    request.kube_version = scenario.kube_version.or(request.kube_version);
    request.api_versions.extend(scenario.api_versions);
    request.is_upgrade |= scenario.is_upgrade;
    request
}
