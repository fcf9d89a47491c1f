use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Limits, RenderRequest, Values};

/// How to show a difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct DiffOptions {
    /// Shows the data of Secrets, which is otherwise masked.
    pub show_secrets: bool,
    /// The unchanged lines around each change of the unified diff.
    pub context: u32,
}

impl Default for DiffOptions {
    fn default() -> Self {
        Self { show_secrets: false, context: 3 }
    }
}

/// How to compare two renders.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct DiffRequest {
    /// How both sides are rendered. They always share a seed, so that randomness is not a change.
    pub render: RenderRequest,
    /// Further layers of values for the new side alone.
    pub new_values: Vec<Values>,
    /// How to show the difference.
    pub options: DiffOptions,
}

impl DiffRequest {
    /// The request that renders the old side.
    #[doc(hidden)]
    pub fn old_side(&self) -> RenderRequest {
        RenderRequest { seed: self.render.seed.or(Some(0)), include_crds: false, ..self.render.clone() }
    }

    /// The request that renders the new side.
    #[doc(hidden)]
    pub fn new_side(&self) -> RenderRequest {
        let mut request = self.old_side();
        request.values.extend(self.new_values.iter().cloned());
        request
    }

    /// What compares the manifests of the two sides.
    #[doc(hidden)]
    pub fn of_manifests(&self) -> ManifestDiffRequest {
        let RenderRequest { namespace, limits, .. } = &self.render;
        ManifestDiffRequest { namespace: namespace.clone(), options: self.options, limits: *limits }
    }
}

/// How to compare two manifests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct ManifestDiffRequest {
    /// The namespace of objects that name none.
    pub namespace: String,
    /// How to show the difference.
    pub options: DiffOptions,
    /// Bounds on the documents and on the result.
    pub limits: Limits,
}

impl Default for ManifestDiffRequest {
    fn default() -> Self {
        DiffRequest::default().of_manifests()
    }
}

/// What differs between two sets of objects. It displays as [`Self::unified`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Diff {
    /// The objects that differ, in the order of the new side and then the removed ones. Empty if nothing changed.
    pub changes: Vec<ObjectDiff>,
    /// In the diff of an upgrade, the values that the chart makes anew each time. They do not count as changes.
    pub regenerated: Vec<ObjectDiff>,
    /// In the diff of an upgrade, the objects that leave the release but stay in the cluster. They do not count as
    /// changes.
    pub kept: Vec<SparedObject>,
    /// In the diff of an upgrade, what differs in `crds/` but is not applied. It does not count as a change.
    pub unapplied: Vec<ObjectDiff>,
    /// All of it as a unified diff, with notes in lines that start with `#`.
    pub unified: String,
}

impl Diff {
    /// Whether any object is added, removed or modified.
    pub fn has_changes(&self) -> bool {
        !self.changes.is_empty()
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.unified)
    }
}

/// What happens to an object or a field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DiffAction {
    /// Only the new side has it.
    Added,
    /// Only the old side has it.
    Removed,
    /// Both have it, and differ.
    #[default]
    Modified,
}

/// One object that differs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ObjectDiff {
    /// What happens to it.
    pub action: DiffAction,
    /// The file that it comes from, as in its `# Source:` comment, or empty.
    pub source: String,
    /// Its `apiVersion`.
    pub api_version: String,
    /// Its `kind`.
    pub kind: String,
    /// Its `metadata.name`.
    pub name: String,
    /// Its `metadata.namespace`, or empty.
    pub namespace: String,
    /// Whether it is a hook.
    pub hook: bool,
    /// The fields that differ, if the object is modified.
    pub fields: Vec<FieldDiff>,
    /// Whether the change replaces or restarts running pods.
    pub restarts_pods: bool,
    /// Whether it is removed and data goes with it: a claim, a volume, a namespace, a Secret, a CRD or a custom
    /// resource.
    pub holds_data: bool,
    /// Whether it comes from a file of `crds/`.
    pub in_crds: bool,
    /// Whether an upgrade leaves this change of `crds/` out.
    pub unapplied: bool,
    /// This object's part of [`Diff::unified`].
    pub unified: String,
}

/// An object that an upgrade drops from the release, but does not delete.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SparedObject {
    /// Its `apiVersion`.
    pub api_version: String,
    /// Its `kind`.
    pub kind: String,
    /// Its `metadata.name`.
    pub name: String,
    /// Its `metadata.namespace`, or empty.
    pub namespace: String,
    /// Why it stays, in words.
    pub reason: String,
}

/// One field that differs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FieldDiff {
    /// Such as `spec.ports[0].port` or `metadata.labels["app.kubernetes.io/name"]`.
    pub path: String,
    /// What happens to it.
    pub action: DiffAction,
    /// The old value; null if the field is added.
    pub old: serde_json::Value,
    /// The new value; null if the field is removed.
    pub new: serde_json::Value,
    /// Whether the values are placeholders for the data of a Secret.
    pub masked: bool,
    /// Whether Kubernetes refuses to change this field of an existing object.
    pub immutable: bool,
}
