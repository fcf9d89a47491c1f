use serde::{Deserialize, Serialize};

use crate::{Coverage, Diagnostic, HelmVersion, Limits, Severity, Values};

/// Where a schema, or a file of CustomResourceDefinitions, comes from.
///
/// After a `#`, the name or path of a values schema may point to a part of the document:
/// `api.yaml#/components/schemas/Values`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub enum SchemaSource {
    /// A document that is already parsed.
    Map(serde_json::Map<String, serde_json::Value>),
    /// The text of a file.
    Yaml {
        /// YAML, or JSON.
        text: String,
        /// What diagnostics call the text.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        name: Option<String>,
    },
    /// The path of a file, which the host reads.
    File(String),
}

impl SchemaSource {
    /// The text of a file that needs no name.
    pub fn yaml(text: impl Into<String>) -> Self {
        Self::Yaml { text: text.into(), name: None }
    }
}

/// A kind of address that a cluster gives its Services.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum IpFamily {
    /// IPv4.
    Ipv4,
    /// IPv6.
    Ipv6,
}

/// How to lint a chart. The default is what `charthouse lint CHART` does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct LintRequest {
    /// The release's name; by default `test-release`, as in `helm lint`.
    pub name: String,
    /// The release's namespace.
    pub namespace: String,
    /// Layers over the chart's defaults. A later layer wins.
    pub values: Vec<Values>,
    /// The Helm to match: 3 or 4.
    pub helm_version: HelmVersion,
    /// The Kubernetes version that templates see and objects are checked for, such as `1.34.0`; by default Helm's.
    pub kube_version: Option<String>,
    /// Further entries of `.Capabilities.APIVersions`.
    pub api_versions: Vec<String>,
    /// The cluster's IP families. If they are given, a Service that asks for another is an error.
    pub ip_families: Vec<IpFamily>,
    /// Kubernetes objects, or lists of them, that `lookup` finds.
    pub lookup: Vec<serde_json::Value>,
    /// Further JSON or OpenAPI schemas that the values must meet.
    pub schemas: Vec<SchemaSource>,
    /// CustomResourceDefinitions to check custom resources against, beside the chart's own. A path may be a folder's.
    pub crds: Vec<SchemaSource>,
    /// Does not check the values against `values.schema.json`. [`Self::schemas`] still apply.
    pub skip_schema_validation: bool,
    /// Also lints each subchart as a chart of its own.
    pub with_subcharts: bool,
    /// Searches for values that reach each branch of the chart's templates, and lints what those render.
    pub all_branches: bool,
    /// The steps of work that the search of one chart may take, counted as for [`Limits::work`].
    pub branch_budget: u64,
    /// With [`Self::all_branches`], also gives the smallest values for each branch that the request's own do not take.
    pub branch_values: bool,
    /// Has the search aim only at these templates, such as `templates/a.yaml` or `charts/db/templates/b.yaml`. A
    /// subchart goes by its name, not by an alias. By default it aims at all of the chart's own.
    pub branch_templates: Vec<String>,
    /// Decides the order of the search, and what random functions give.
    pub seed: u64,
    /// Makes warnings fail too.
    pub strict: bool,
    /// The codes to switch off, such as `"duplicate_key"`.
    pub ignore: Vec<String>,
    /// Lints once with each of the chart's `ci/*-values.yaml`, beneath [`Self::values`].
    pub ci_values: bool,
    /// Disregards the chart's `.charthouse-lint.yaml`, and the comments that silence findings.
    pub isolated: bool,
    /// The chart's folder, where the paths of findings start. By default it is the one that the chart was loaded from.
    pub folder: Option<String>,
    /// The flags that a command was given, which count over the chart's settings even with their default values.
    #[doc(hidden)]
    #[serde(skip)]
    pub given: Option<Vec<String>>,
    /// Bounds on the render and the checks.
    pub limits: Limits,
}

impl LintRequest {
    /// A request for a release of this name, with defaults for the rest.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            namespace: "default".into(),
            values: Vec::new(),
            helm_version: HelmVersion::default(),
            kube_version: None,
            api_versions: Vec::new(),
            ip_families: Vec::new(),
            lookup: Vec::new(),
            schemas: Vec::new(),
            crds: Vec::new(),
            skip_schema_validation: false,
            with_subcharts: false,
            all_branches: false,
            branch_budget: 2_000_000_000,
            branch_values: false,
            branch_templates: Vec::new(),
            seed: 0,
            strict: false,
            ignore: Vec::new(),
            ci_values: false,
            isolated: false,
            folder: None,
            given: None,
            limits: Limits::default(),
        }
    }
}

impl Default for LintRequest {
    fn default() -> Self {
        Self::new("test-release")
    }
}

/// What lint found. `charthouse lint -o json` prints it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LintResult {
    /// Errors, then warnings, then notes, each by file and line.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether there is no error and, in a strict run, no warning.
    pub passed: bool,
    /// With `allBranches`, what ran in any render of the search.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
}

impl LintResult {
    /// The verdict on these findings.
    #[doc(hidden)]
    pub fn new(diagnostics: Vec<Diagnostic>, strict: bool) -> Self {
        let fails = |severity| severity == Severity::Error || (strict && severity == Severity::Warning);
        Self { passed: !diagnostics.iter().any(|diagnostic| fails(diagnostic.severity)), diagnostics, coverage: None }
    }
}
