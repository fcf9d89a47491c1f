use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{HelmVersion, Limits, Metadata};

/// How to load a chart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct LoadOptions {
    /// The metadata of a chart that has no `Chart.yaml`. If such a chart has no `templates/` either, all its files
    /// but `values.yaml`, `values.schema.json` and those in `charts/` and `crds/` are templates.
    pub metadata: Option<Metadata>,
    /// Bounds on the chart's size and on its YAML files.
    pub limits: Limits,
    /// Lets a link in a chart's folder lead anywhere, as in Helm. By default it must stay in that folder or in the Git
    /// work tree that holds it, and out of `.git`.
    pub allow_outside_links: bool,
}

/// One layer of values. Later layers win.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub enum Values {
    /// A map, which behaves as a values file would: every number is a float, and a null deletes a default.
    Map(serde_json::Map<String, serde_json::Value>),
    /// The text of a values file.
    Yaml {
        /// YAML, or JSON.
        text: String,
        /// What diagnostics call the text.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        name: Option<String>,
    },
    /// `--values`: the path of a values file, which the host reads.
    File(String),
    /// `--set`: `a.b=1,list={x,y}`.
    Set(String),
    /// `--set-string`: as `--set`, but every value is a string.
    SetString(String),
    /// `--set-json`: `a.b=[1,2]`, or a whole JSON object.
    SetJson(String),
    /// `--set-file`: `key=path`, where the host reads the path.
    SetFile(String),
    /// `--set-literal`: one `key=value`, with no escapes in the value.
    SetLiteral(String),
}

impl Values {
    /// The text of a values file that needs no name.
    pub fn yaml(text: impl Into<String>) -> Self {
        Self::Yaml { text: text.into(), name: None }
    }
}

/// How to render a chart. The default is what `helm template CHART` does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct RenderRequest {
    /// The release's name.
    pub name: String,
    /// The release's namespace.
    pub namespace: String,
    /// `.Release.Revision`.
    pub revision: u32,
    /// Sets `.Release.IsUpgrade` instead of `.Release.IsInstall`.
    pub is_upgrade: bool,
    /// Layers over the chart's defaults. A later layer wins.
    pub values: Vec<Values>,
    /// The Helm to match: 3 or 4.
    pub helm_version: HelmVersion,
    /// The Kubernetes version, such as `1.34.0`; by default Helm's.
    pub kube_version: Option<String>,
    /// Further entries of `.Capabilities.APIVersions`.
    pub api_versions: Vec<String>,
    /// Kubernetes objects, or lists of them, that `lookup` finds.
    pub lookup: Vec<serde_json::Value>,
    /// Makes random values repeatable, and so predictable: for previews and diffs, never for an install. It also
    /// fixes the time, unless [`Self::now`] does, and makes local time UTC.
    pub seed: Option<u64>,
    /// The time that templates see, in RFC 3339.
    #[cfg_attr(feature = "schema", schemars(extend("format" = "date-time")))]
    pub now: Option<String>,
    /// Puts the files of `crds/` at the start of the manifest.
    pub include_crds: bool,
    /// Leaves hooks out.
    pub no_hooks: bool,
    /// Leaves test hooks out.
    pub skip_tests: bool,
    /// Keeps only what comes from files that match these patterns, such as `templates/*.yaml`.
    pub show_only: Vec<String>,
    /// Does not check the values against `values.schema.json`.
    pub skip_schema_validation: bool,
    /// Adds the notes of subcharts to those of the chart.
    pub render_subchart_notes: bool,
    /// Lets `getHostByName` ask the host.
    pub enable_dns: bool,
    /// Labels for every object, with hooks, `crds/` and pod templates. The objects' YAML is then written anew.
    pub common_labels: BTreeMap<String, String>,
    /// Annotations for the same places as [`Self::common_labels`].
    pub common_annotations: BTreeMap<String, String>,
    /// Adds the common labels to selectors too, as kustomize's `commonLabels` does. A workload's selector cannot
    /// change once it is installed.
    pub common_labels_in_selectors: bool,
    /// Bounds on the render.
    pub limits: Limits,
}

impl RenderRequest {
    /// A request for a release of this name, with defaults for the rest.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            namespace: "default".into(),
            revision: 1,
            is_upgrade: false,
            values: Vec::new(),
            helm_version: HelmVersion::default(),
            kube_version: None,
            api_versions: Vec::new(),
            lookup: Vec::new(),
            seed: None,
            now: None,
            include_crds: false,
            no_hooks: false,
            skip_tests: false,
            show_only: Vec::new(),
            skip_schema_validation: false,
            render_subchart_notes: false,
            enable_dns: false,
            common_labels: BTreeMap::new(),
            common_annotations: BTreeMap::new(),
            common_labels_in_selectors: false,
            limits: Limits::default(),
        }
    }
}

impl Default for RenderRequest {
    fn default() -> Self {
        Self::new("release-name")
    }
}
