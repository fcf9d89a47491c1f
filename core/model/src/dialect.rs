//! The versions of Helm, and each behaviour in which they differ.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Error, ErrorCode};

/// Which Helm to match: the newest release of a major version. In JSON it is the number 3 or 4.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HelmVersion {
    /// Helm 3.22.2.
    V3,
    /// Helm 4.3.3.
    #[default]
    V4,
}

/// What a version of Helm does. Code reads these fields, and never compares versions.
#[doc(hidden)]
#[derive(Debug)]
pub struct Dialect {
    /// The release that is matched, such as `4.3.3`.
    pub version: &'static str,
    /// The Go that `.Capabilities.HelmVersion` names.
    pub go_version: &'static str,
    /// The minor version of Kubernetes 1 that Helm's client is for, and that a render without a cluster assumes.
    pub kube_minor_version: u32,

    /// A chart's `apiVersion` must be `v1` or `v2`. Otherwise any text passes.
    pub checks_api_version: bool,
    /// A values file may hold several documents, which are merged. Otherwise only the first is read.
    pub merges_values_documents: bool,
    /// `--set-json` takes a whole object, beside `key=value`.
    pub sets_json_objects: bool,
    /// `--set` passes over a key that ends inside an index, such as `a[0`. Otherwise that is an error.
    pub skips_unclosed_index: bool,
    /// A null in a chart's defaults is no value. Otherwise templates see its key.
    pub drops_null_defaults: bool,
    /// Each alias of a subchart decides on that subchart's own dependencies. Otherwise they share one list.
    pub copies_aliased_dependencies: bool,

    /// The template functions that other versions have and this one lacks.
    pub missing_functions: &'static [&'static str],
    /// `.Chart` is a Go struct, whose JSON has the keys of `Chart.yaml`. Otherwise it is a map with the fields' names.
    pub chart_is_struct: bool,
    /// The types of `.Values` and `.Capabilities` are in the package `chartutil`, rather than `common`.
    pub has_chartutil_types: bool,
    /// `.Capabilities.KubeVersion` keeps what follows the numbers of a given version, such as `-gke.5`.
    pub keeps_kube_version_suffix: bool,
    /// `.Capabilities.HelmVersion` has a `KubeClientVersion`.
    pub names_kube_client: bool,

    /// A document loses the white space at its end, and a separator takes all the white space around it.
    pub trims_documents: bool,
    /// Webhook configurations are installed after the other known kinds. Otherwise they are among the unknown ones.
    pub orders_webhooks: bool,
    /// A post-renderer is given the hooks too.
    pub post_renders_hooks: bool,

    /// Lint warns of unknown keys and a loose version in `Chart.yaml`, and of a chart without templates.
    pub lints_layout_strictly: bool,
    /// Lint reads `crds/`, and the output of templates that end in `.yml`.
    pub lints_all_manifests: bool,
    /// Lint searches the text of templates for `.Release.Time` and the hook `crd-install`.
    pub lints_helm_2_remnants: bool,
    /// Lint checks the chart's own values against its schema even if it is told to skip that.
    pub always_lints_schema: bool,

    /// A new release is applied server-side. Otherwise by three-way merge.
    pub applies_server_side: bool,
    /// `list` shows releases in every state. Otherwise the deployed and the failed ones, unless it is given `--all`.
    pub lists_every_state: bool,
    /// `--wait` judges by the rules of kstatus. Otherwise by those that are called legacy.
    pub waits_by_kstatus: bool,
    /// A revision's summary has its description, and `status` its objects. Otherwise flags ask for them.
    pub summarises_in_full: bool,
    /// `get metadata` has the record's labels and the way of applying.
    pub names_apply_method: bool,
    /// `test` prints the notes.
    pub shows_notes_of_tests: bool,
    /// `test --logs` names the container beside the pod.
    pub names_logged_container: bool,
    /// `repo list` fails if there is no repository.
    pub needs_a_repository_to_list: bool,
    /// `repo update` fails if one repository does. Otherwise only with `--fail-on-repo-update-fail`.
    pub needs_every_index: bool,
    /// `pull`, `push` and `registry` say what they did on standard output. Otherwise on standard error.
    pub reports_registries_as_output: bool,
    /// Plugins have types, of which post-renderers are one, and are verified as they are installed.
    pub has_typed_plugins: bool,
}

const HELM_4: Dialect = Dialect {
    version: "4.3.3",
    go_version: "go1.26.8",
    kube_minor_version: 37,
    checks_api_version: true,
    merges_values_documents: true,
    sets_json_objects: true,
    skips_unclosed_index: true,
    drops_null_defaults: true,
    copies_aliased_dependencies: true,
    missing_functions: &[],
    chart_is_struct: false,
    has_chartutil_types: false,
    keeps_kube_version_suffix: true,
    names_kube_client: true,
    trims_documents: false,
    orders_webhooks: true,
    post_renders_hooks: true,
    lints_layout_strictly: true,
    lints_all_manifests: true,
    lints_helm_2_remnants: false,
    always_lints_schema: false,
    applies_server_side: true,
    lists_every_state: true,
    waits_by_kstatus: true,
    summarises_in_full: true,
    names_apply_method: true,
    shows_notes_of_tests: false,
    names_logged_container: true,
    needs_a_repository_to_list: false,
    needs_every_index: true,
    reports_registries_as_output: true,
    has_typed_plugins: true,
};

const HELM_3: Dialect = Dialect {
    version: "3.22.2",
    go_version: "go1.26.8",
    kube_minor_version: 37,
    checks_api_version: false,
    merges_values_documents: false,
    sets_json_objects: false,
    skips_unclosed_index: false,
    drops_null_defaults: false,
    copies_aliased_dependencies: false,
    missing_functions: &[
        "durationDays",
        "durationHours",
        "durationMicroseconds",
        "durationMilliseconds",
        "durationMinutes",
        "durationNanoseconds",
        "durationRoundTo",
        "durationSeconds",
        "durationTruncateTo",
        "durationWeeks",
        "mustToDuration",
        "mustToToml",
        "mustToYaml",
    ],
    chart_is_struct: true,
    has_chartutil_types: true,
    keeps_kube_version_suffix: false,
    names_kube_client: false,
    trims_documents: true,
    orders_webhooks: false,
    post_renders_hooks: false,
    lints_layout_strictly: false,
    lints_all_manifests: false,
    lints_helm_2_remnants: true,
    always_lints_schema: true,
    applies_server_side: false,
    lists_every_state: false,
    waits_by_kstatus: false,
    summarises_in_full: false,
    names_apply_method: false,
    shows_notes_of_tests: true,
    names_logged_container: false,
    needs_a_repository_to_list: true,
    needs_every_index: false,
    reports_registries_as_output: false,
    has_typed_plugins: false,
};

impl HelmVersion {
    /// Every version, oldest first.
    #[doc(hidden)]
    pub const ALL: [Self; 2] = [Self::V3, Self::V4];

    /// The release that is matched, such as `4.3.3`.
    pub const fn release(self) -> &'static str {
        self.dialect().version
    }

    /// 3 or 4.
    pub const fn major(self) -> u32 {
        match self {
            Self::V3 => 3,
            Self::V4 => 4,
        }
    }

    /// What this version does.
    #[doc(hidden)]
    pub const fn dialect(self) -> &'static Dialect {
        match self {
            Self::V3 => &HELM_3,
            Self::V4 => &HELM_4,
        }
    }
}

/// Reads `3`, `v3`, `3.22` or `3.22.2`. Another release is refused, as its output would not be matched.
impl FromStr for HelmVersion {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let numbers = text.trim().trim_start_matches(['v', 'V']);
        let is_meant = |version: &Self| {
            version.release().strip_prefix(numbers).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        Self::ALL.into_iter().find(is_meant).ok_or_else(|| {
            let (three, four) = (HELM_3.version, HELM_4.version);
            let message = format!("the Helm version {text:?} is not known: give 3 for {three}, or 4 for {four}");
            Error::new(ErrorCode::InvalidRequest, message)
        })
    }
}

impl Serialize for HelmVersion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(self.major())
    }
}

impl<'de> Deserialize<'de> for HelmVersion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberOrText)
    }
}

struct NumberOrText;

impl de::Visitor<'_> for NumberOrText {
    type Value = HelmVersion;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the Helm version 3 or 4")
    }

    fn visit_u64<E: de::Error>(self, major: u64) -> Result<HelmVersion, E> {
        self.visit_str(&major.to_string())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<HelmVersion, E> {
        text.parse().map_err(|error: Error| E::custom(error.message))
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for HelmVersion {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        "HelmVersion".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "integer", "format": "uint32", "minimum": 3, "maximum": 4 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_its_major_number_or_the_start_of_its_release() {
        for text in ["3", "\"3\"", "\"v3\"", "\" 3.22\"", "\"v3.22.2\""] {
            assert_eq!(serde_json::from_str::<HelmVersion>(text).unwrap(), HelmVersion::V3, "{text}");
        }
        for text in ["2", "0", "-3", "3.5", "true", "\"\"", "\"3.2\"", "\"3.\"", "\"3.19\"", "\"4.2.0\""] {
            assert!(serde_json::from_str::<HelmVersion>(text).is_err(), "{text}");
        }
        assert_eq!(serde_json::to_string(&HelmVersion::default()).unwrap(), "4");
    }
}
