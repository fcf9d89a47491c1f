//! How each field merges, from the server's OpenAPI v3 document of a group and version.

use serde_json::Value as Json;

use crate::json::{items, text};

/// A place in an object. Where the schema says nothing, maps merge and lists are replaced.
#[derive(Clone, Copy)]
pub struct Shape<'s> {
    definitions: &'s Json,
    schema: &'s Json,
}

impl<'s> Shape<'s> {
    pub const UNKNOWN: Self = Self { definitions: &Json::Null, schema: &Json::Null };

    pub fn of(document: &'s Json, kind: &str) -> Option<Self> {
        let definitions = &document["components"]["schemas"];
        let is_of_kind =
            |schema: &&Json| items(&schema["x-kubernetes-group-version-kind"]).iter().any(|own| own["kind"] == kind);
        Some(Self { definitions, schema: definitions.as_object()?.values().find(is_of_kind)? })
    }

    /// A field of this map, or of each map in this list.
    pub fn field(self, name: &str) -> Self {
        let own = self.schema.get("items").unwrap_or(self.schema);
        let reference = text(own.get("$ref").unwrap_or(&own["allOf"][0]["$ref"]));
        let definition = reference.rsplit_once('/').map_or(own, |(_, name)| &self.definitions[name]);
        Self { schema: &definition["properties"][name], ..self }
    }

    pub fn has_strategy(self, name: &str) -> bool {
        text(&self.schema["x-kubernetes-patch-strategy"]).split(',').any(|strategy| strategy == name)
    }

    pub fn merge_key(self) -> Option<&'s str> {
        self.schema["x-kubernetes-patch-merge-key"].as_str()
    }
}
