//! The documents of a render, and the objects in them.

use std::cell::Cell;
use std::ops::Range;

use charthouse_model::abridged;
use charthouse_value::Value;
use charthouse_value::yaml::Outline;

use super::lookup::{get, items, text};
use crate::lint::completeness::Completeness;

/// What Helm does with a document.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Installed,
    Hook,
    /// It names a hook event that Helm does not know.
    Dropped,
}

pub struct Document<'r> {
    /// The template that wrote it.
    pub source: &'r str,
    /// Where it is in the render's output.
    pub range: Range<usize>,
    pub text: &'r [u8],
    pub content: Value<'r>,
    pub outline: Outline<'r>,
    pub fate: Fate,
    pub completeness: Completeness,
    /// Whether `helm lint` reads it: it comes from a YAML file of the root chart.
    pub is_linted_by_helm: bool,
    /// Whether its `apiVersion` may depend on the APIs that a cluster says it has.
    pub asks_for_api_versions: bool,
    /// Whether a number in it may stand where text is meant.
    pub has_unvouched_numbers: Cell<bool>,
}

impl Document<'_> {
    pub fn is_list(&self) -> bool {
        let kind = text(self.content, "kind");
        kind == "List" || (kind.ends_with("List") && matches!(get(self.content, "items"), Value::List(_)))
    }
}

/// A document, or an item of one that is a list.
pub struct Object<'d, 'r> {
    pub document: &'d Document<'r>,
    /// Its index among the list's items.
    pub item: Option<usize>,
    pub content: Value<'r>,
    pub api_version: &'r str,
    pub kind: &'r str,
    pub name: &'r str,
}

impl<'d, 'r> Object<'d, 'r> {
    pub fn new(document: &'d Document<'r>, item: Option<usize>, content: Value<'r>) -> Self {
        let [api_version, kind, name] = ["apiVersion", "kind", "metadata.name"].map(|path| text(content, path));
        Self { document, item, content, api_version, kind, name }
    }

    pub fn all_in(document: &'d Document<'r>) -> Vec<Self> {
        if !document.is_list() {
            return vec![Self::new(document, None, document.content)];
        }
        items(document.content, "items")
            .enumerate()
            .map(|(index, item)| Self::new(document, Some(index), item))
            .collect()
    }

    /// Such as `Deployment web`.
    pub fn title(&self) -> String {
        let kind = if self.kind.is_empty() { "an object" } else { abridged(self.kind) };
        let title = format!("{kind} {}", abridged(self.name));
        title.trim_end().to_owned()
    }
}
