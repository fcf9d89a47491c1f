use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, HelmVersion, Limits, RenderRequest, Values, ValuesReport};

/// How to show a difference.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct DiffOptions {
    /// Shows the data of Secrets, which is otherwise masked.
    pub show_secrets: bool,
    /// The unchanged lines around each change of the unified diff.
    pub context: u32,
    /// Makes the text one line for each object.
    pub summary: bool,
    /// Shows the objects in which only the chart's version labels change, which otherwise share one line of the text.
    pub show_version_labels: bool,
    /// Keeps only the objects of these kinds, in any case. In all filters `*` stands for any text.
    pub include_kinds: Vec<String>,
    /// Leaves out the objects of these kinds.
    pub exclude_kinds: Vec<String>,
    /// Keeps only the objects with these names.
    pub include_names: Vec<String>,
    /// Leaves out the objects with these names.
    pub exclude_names: Vec<String>,
    /// Keeps only the changes at or below these paths, such as `spec.template.spec.containers[*].image`.
    pub include_fields: Vec<String>,
    /// Leaves out the changes at or below these paths.
    pub exclude_fields: Vec<String>,
    /// Leaves out all hooks.
    pub exclude_hooks: bool,
    /// Leaves out the hooks that are tests.
    pub exclude_tests: bool,
    /// Names the changed objects of these kinds, but shows none of their fields.
    pub suppress_kinds: Vec<String>,
    /// Leaves the lines that match one of these regular expressions out of the text. Their changes still count.
    pub suppress_lines: Vec<String>,
    /// Shows the data of Secrets, decoded, as `stringData`.
    pub decode_secrets: bool,
    /// Shows a removed and an added object of one kind as one that is renamed, if less than this percentage of their
    /// lines differs.
    pub rename_percent: u32,
    /// Pairs objects by their templates, not by their names, as two releases of one chart need.
    pub pair_by_source: bool,
}

impl Default for DiffOptions {
    fn default() -> Self {
        Self {
            show_secrets: false,
            context: 3,
            summary: false,
            show_version_labels: false,
            include_kinds: Vec::new(),
            exclude_kinds: Vec::new(),
            include_names: Vec::new(),
            exclude_names: Vec::new(),
            include_fields: Vec::new(),
            exclude_fields: Vec::new(),
            exclude_hooks: false,
            exclude_tests: false,
            suppress_kinds: Vec::new(),
            suppress_lines: Vec::new(),
            decode_secrets: false,
            rename_percent: 0,
            pair_by_source: false,
        }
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
    /// Further layers of values for the old side alone.
    pub old_values: Vec<Values>,
    /// Further layers of values for the new side alone.
    pub new_values: Vec<Values>,
    /// The Helm that renders the new side, 3 or 4; by default that of the old side.
    pub new_helm_version: Option<HelmVersion>,
    /// How to show the difference.
    pub options: DiffOptions,
}

impl DiffRequest {
    /// The request that renders the old side.
    #[doc(hidden)]
    pub fn old_side(&self) -> RenderRequest {
        self.side_with(&self.old_values)
    }

    /// The request that renders the new side.
    #[doc(hidden)]
    pub fn new_side(&self) -> RenderRequest {
        let mut request = self.side_with(&self.new_values);
        request.helm_version = self.new_helm_version.unwrap_or(request.helm_version);
        request
    }

    /// A diff takes `crds/` apart from the manifest.
    fn side_with(&self, values: &[Values]) -> RenderRequest {
        let mut request = self.render.clone();
        request.seed.get_or_insert(0);
        request.include_crds = false;
        request.values.extend_from_slice(values);
        request
    }

    /// What compares the manifests of the two sides.
    #[doc(hidden)]
    pub fn of_manifests(&self) -> ManifestDiffRequest {
        let RenderRequest { namespace, limits, .. } = &self.render;
        ManifestDiffRequest { namespace: namespace.clone(), options: self.options.clone(), limits: *limits }
    }
}

/// One of the two things that a diff compares.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum DiffSide {
    Old,
    New,
}

impl DiffSide {
    /// Makes an error say that it is this side's. Both sides often have the same file names.
    pub fn blame(self, mut error: Error) -> Error {
        let prefix = match self {
            Self::Old => "on the old side: ",
            Self::New => "on the new side: ",
        };
        error.message.insert_str(0, prefix);
        error.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.message.insert_str(0, prefix));
        error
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
    /// How the new chart treats your values differently. It does not count as a change.
    pub values_report: ValuesReport,
    /// The objects that differ, in the order of the new side and then the removed ones. Empty if nothing changed.
    pub changes: Vec<ObjectDiff>,
    /// In the diff of an upgrade, the values that the chart makes anew each time. They do not count as changes.
    pub regenerated: Vec<ObjectDiff>,
    /// In the diff of an upgrade, the objects that leave the release but stay in the cluster.
    pub kept: Vec<SparedObject>,
    /// In the diff of an upgrade, what differs in `crds/` but is not applied. It does not count as a change.
    pub unapplied: Vec<ObjectDiff>,
    /// How many objects differ, but are left out by the filters.
    pub filtered: u32,
    /// All of it as a unified diff, with notes in lines that start with `#`.
    pub unified: String,
}

impl Diff {
    /// Whether any object is added, removed or modified, or leaves the release and is kept.
    pub fn has_changes(&self) -> bool {
        !self.changes.is_empty() || !self.kept.is_empty()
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
    /// Whether only the labels with the chart's version change, so that [`Diff::unified`] may fold it.
    pub only_version_labels: bool,
    /// Its old name, if `rename_percent` has paired it with an object that is deleted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub renamed_from: Option<String>,
    /// Whether `suppress_kinds` has taken its fields out.
    #[serde(default)]
    pub suppressed: bool,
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
