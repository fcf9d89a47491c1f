//! What objects of every kind have.

use serde_json::Value;

use crate::json::{items, text};

/// A text that is absent, or of another type, is empty.
pub(crate) trait KubeObject {
    fn json(&self) -> &Value;

    fn api_version(&self) -> &str {
        text(&self.json()["apiVersion"])
    }

    fn group(&self) -> &str {
        group_of(self.api_version())
    }

    fn kind(&self) -> &str {
        text(&self.json()["kind"])
    }

    fn metadata(&self) -> &Value {
        &self.json()["metadata"]
    }

    fn name(&self) -> &str {
        text(&self.metadata()["name"])
    }

    /// An object with only a `generateName` has no name, not an empty one.
    fn is_named(&self, kind: &str, name: &str) -> bool {
        self.kind() == kind && self.metadata()["name"] == name
    }

    fn namespace(&self) -> &str {
        text(&self.metadata()["namespace"])
    }

    fn uid(&self) -> &str {
        text(&self.metadata()["uid"])
    }

    fn resource_version(&self) -> &str {
        text(&self.metadata()["resourceVersion"])
    }

    fn created_at(&self) -> &str {
        text(&self.metadata()["creationTimestamp"])
    }

    fn is_terminating(&self) -> bool {
        !self.metadata()["deletionTimestamp"].is_null()
    }

    fn label(&self, name: &str) -> &str {
        text(&self.metadata()["labels"][name])
    }

    fn annotation(&self, name: &str) -> Option<&str> {
        self.metadata()["annotations"][name].as_str()
    }

    /// Of a Secret or a ConfigMap.
    fn data(&self) -> &Value {
        &self.json()["data"]
    }

    /// Of a Secret's manifest. The server folds it into `data`.
    fn string_data(&self) -> &Value {
        &self.json()["stringData"]
    }

    fn managed_fields(&self) -> impl Iterator<Item = FieldsEntry<'_>> {
        items(&self.metadata()["managedFields"]).iter().map(FieldsEntry::of)
    }

    fn conditions(&self) -> impl Iterator<Item = Condition<'_>> {
        items(&self.json()["status"]["conditions"]).iter().map(Condition::of)
    }

    /// The condition of a type, if it has this status.
    fn condition(&self, kind: &str, status: &str) -> Option<Condition<'_>> {
        self.conditions().find(|condition| condition.kind == kind && condition.status == status)
    }
}

impl KubeObject for Value {
    fn json(&self) -> &Value {
        self
    }
}

/// Empty for the core group.
pub(crate) fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

/// An entry of `managedFields`.
pub(crate) struct FieldsEntry<'j> {
    pub manager: &'j str,
    /// Whether its operation is server-side apply.
    pub is_apply: bool,
    pub subresource: Option<&'j str>,
    /// The set of its fields, with keys such as `f:data`.
    pub fields: &'j Value,
}

impl<'j> FieldsEntry<'j> {
    pub fn of(entry: &'j Value) -> Self {
        Self {
            manager: text(&entry["manager"]),
            is_apply: entry["operation"] == "Apply",
            subresource: entry["subresource"].as_str(),
            fields: &entry["fieldsV1"],
        }
    }
}

/// An entry of `status.conditions`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Condition<'j> {
    /// Its `type`.
    pub kind: &'j str,
    pub status: &'j str,
    pub reason: &'j str,
    pub message: &'j str,
}

impl<'j> Condition<'j> {
    fn of(entry: &'j Value) -> Self {
        Self {
            kind: text(&entry["type"]),
            status: text(&entry["status"]),
            reason: text(&entry["reason"]),
            message: text(&entry["message"]),
        }
    }
}
