use serde::{Deserialize, Serialize};

use crate::Diagnostic;

/// All that a render gives, parsed. `charthouse template -o json` prints it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RenderResult {
    /// What `helm template` prints.
    pub manifest: String,
    /// The SHA-256 of the manifest, as `sha256:` and 64 hexadecimal digits.
    pub checksum: String,
    /// The release's objects, in install order. Hooks and CRDs are not among them.
    pub objects: Vec<Object>,
    /// The hooks, in the manifest's order.
    pub hooks: Vec<Hook>,
    /// The objects in `crds/` of the chart and its enabled subcharts.
    pub crds: Vec<Object>,
    /// The rendered `NOTES.txt`.
    pub notes: String,
    /// What Helm would have warned of.
    pub warnings: Vec<Diagnostic>,
}

/// A Kubernetes object that a chart rendered.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Object {
    /// The file that it comes from, as in its `# Source:` comment.
    pub source: String,
    /// Its `apiVersion`, or empty.
    pub api_version: String,
    /// Its `kind`, or empty.
    pub kind: String,
    /// Its `metadata.name`, or empty.
    pub name: String,
    /// Its `metadata.namespace`, or empty.
    pub namespace: String,
    /// The whole object.
    #[cfg_attr(feature = "schema", schemars(with = "serde_json::Map<String, serde_json::Value>"))]
    pub content: serde_json::Value,
    /// A diff has read it from the cluster, where a hook's annotation is only a leftover.
    #[doc(hidden)]
    #[serde(skip)]
    pub is_live: bool,
}

/// An object that Helm creates at some event, outside the release.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(extend("x-extends" = "Object")))]
#[non_exhaustive]
pub struct Hook {
    /// The object. In JSON its fields are the hook's own.
    #[serde(flatten)]
    pub object: Object,
    /// When it runs. In JSON its fields are the hook's own.
    #[serde(flatten)]
    pub schedule: HookSchedule,
}

/// What a hook's annotations say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HookSchedule {
    /// Such as `pre-install` or `test`.
    pub events: Vec<String>,
    /// Lighter hooks run first.
    pub weight: i64,
    /// Such as `hook-succeeded`. None means `before-hook-creation`.
    pub delete_policies: Vec<String>,
    /// When the logs of its pods are shown: `hook-failed` or `hook-succeeded`.
    pub output_log_policies: Vec<String>,
}

impl Hook {
    /// An object with its schedule.
    #[doc(hidden)]
    pub fn new(object: Object, schedule: HookSchedule) -> Self {
        Self { object, schedule }
    }
}

/// The text that one template wrote, which need not be YAML.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RenderedFile {
    /// The template, as in a `# Source:` comment.
    pub source: String,
    /// Its output.
    pub text: String,
}

impl RenderedFile {
    /// A template's output.
    #[doc(hidden)]
    pub fn new(source: impl Into<String>, text: impl Into<String>) -> Self {
        Self { source: source.into(), text: text.into() }
    }
}
