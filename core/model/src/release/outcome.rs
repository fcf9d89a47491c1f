use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Diagnostic, Diff, HookSchedule, Metadata};

/// Names an object in a cluster.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ObjectRef {
    /// Such as `apps/v1`.
    pub api_version: String,
    /// Such as `Deployment`.
    pub kind: String,
    /// Empty for a kind that has none.
    pub namespace: String,
    /// Its `metadata.name`.
    pub name: String,
}

impl ObjectRef {
    /// A reference from its parts.
    pub fn new(api_version: &str, kind: &str, namespace: &str, name: &str) -> Self {
        Self { api_version: api_version.into(), kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }
}

/// As `Deployment web/api`, or `ClusterRole reader`.
impl fmt::Display for ObjectRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slash = if self.namespace.is_empty() { "" } else { "/" };
        write!(f, "{} {}{slash}{}", self.kind, self.namespace, self.name)
    }
}

/// The state of a revision, in Helm's words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// It is in the cluster.
    Deployed,
    /// It was uninstalled, and its history kept.
    Uninstalled,
    /// A later revision replaced it.
    Superseded,
    /// Its operation failed.
    Failed,
    /// An uninstall has begun.
    Uninstalling,
    /// An install has begun.
    PendingInstall,
    /// An upgrade has begun.
    PendingUpgrade,
    /// A rollback has begun.
    PendingRollback,
    /// The record does not say.
    #[default]
    #[serde(other)]
    Unknown,
}

impl Status {
    /// The state as it appears in JSON, such as `pending-install`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Deployed => "deployed",
            Self::Uninstalled => "uninstalled",
            Self::Superseded => "superseded",
            Self::Failed => "failed",
            Self::Uninstalling => "uninstalling",
            Self::PendingInstall => "pending-install",
            Self::PendingUpgrade => "pending-upgrade",
            Self::PendingRollback => "pending-rollback",
            Self::Unknown => "unknown",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// How a revision was applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum ApplyMethod {
    /// By server-side apply.
    #[serde(rename = "ssa")]
    ServerSide,
    /// By three-way merge.
    #[serde(rename = "csa")]
    ClientSide,
}

/// One revision of a release. Times are in RFC 3339.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Release {
    /// The release's name.
    pub name: String,
    /// The release's namespace.
    pub namespace: String,
    /// Counted from 1.
    pub revision: u32,
    /// The revision's state.
    pub status: Status,
    /// Such as `Install complete`, or why it failed.
    pub description: String,
    /// The revision that this one was rolled back to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rollback_revision: Option<u32>,
    /// When the release was installed.
    #[cfg_attr(feature = "schema", schemars(extend("format" = "date-time")))]
    pub first_deployed: Option<String>,
    /// When this revision was begun.
    #[cfg_attr(feature = "schema", schemars(extend("format" = "date-time")))]
    pub last_deployed: Option<String>,
    /// When the release was uninstalled.
    #[cfg_attr(feature = "schema", schemars(extend("format" = "date-time")))]
    pub deleted: Option<String>,
    /// The chart's `Chart.yaml`.
    pub chart: Metadata,
    /// The user's labels on the record.
    pub labels: BTreeMap<String, String>,
    /// The labels that Helm itself puts on the record, such as `owner` and `modifiedAt`.
    pub system_labels: BTreeMap<String, String>,
    /// None if Helm 3 wrote the record, which means client-side.
    pub apply_method: Option<ApplyMethod>,
    /// The values that the user gave. In a list or a history, this and the fields below are empty.
    pub values: serde_json::Map<String, serde_json::Value>,
    /// The release's objects, without hooks and CRDs.
    pub manifest: String,
    /// The hooks, tests included.
    pub hooks: Vec<ReleaseHook>,
    /// The rendered `NOTES.txt`.
    pub notes: String,
    /// On request, the user's values over the chart's defaults.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub all_values: Option<serde_json::Map<String, serde_json::Value>>,
    /// On request, the JSON text of the whole record, as Helm stores it and prints it for `-o json`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<String>,
}

/// Shows no values and no manifest, which may be secret.
impl fmt::Debug for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Release")
            .field("name", &self.name)
            .field("namespace", &self.namespace)
            .field("revision", &self.revision)
            .field("status", &self.status)
            .finish_non_exhaustive()
    }
}

/// A hook as a release stores it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReleaseHook {
    /// Its `metadata.name`.
    pub name: String,
    /// Its `kind`.
    pub kind: String,
    /// The file that it comes from.
    pub source: String,
    /// Its YAML.
    pub manifest: String,
    /// When it runs. In JSON its fields are the hook's own.
    #[serde(flatten)]
    pub schedule: HookSchedule,
    /// None if it never ran.
    pub last_run: Option<HookRun>,
}

/// One run of a hook.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HookRun {
    /// When it began.
    #[cfg_attr(feature = "schema", schemars(extend("format" = "date-time")))]
    pub started_at: Option<String>,
    /// When it ended.
    #[cfg_attr(feature = "schema", schemars(extend("format" = "date-time")))]
    pub completed_at: Option<String>,
    /// How it went.
    pub phase: HookPhase,
}

/// How a hook's run went, in Helm's words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum HookPhase {
    /// It has not ended.
    Running,
    /// It ended well.
    Succeeded,
    /// It failed or timed out.
    Failed,
    /// The record does not say.
    #[default]
    #[serde(other)]
    Unknown,
}

/// What happened to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// It did not exist.
    Created,
    /// It existed and changed.
    Updated,
    /// It was already as wanted.
    Unchanged,
    /// It was deleted.
    Deleted,
    /// The release no longer has it, but it was spared. The change has the reason.
    Kept,
    /// The API server refused the change, or did not answer.
    Failed,
}

/// Why an object was spared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum KeepReason {
    /// It, or its manifest, has the annotation `helm.sh/resource-policy: keep`.
    ResourcePolicy,
    /// It belongs to another release, or to none.
    NotOwned,
    /// The failed revision that names it did not create it, or is not known to have.
    NotCreated,
    /// Helm would leave it behind, and it may hold data.
    HoldsData,
    /// The chart now ships it as a hook, or in `crds/`.
    StillShipped,
    /// It is a CRD or a namespace, and holds objects that are to stay.
    InUse,
    /// It, or what it holds, could not be read.
    Unverified,
}

/// What an operation did to one object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Change {
    /// The object.
    pub object: ObjectRef,
    /// What happened to it.
    pub action: Action,
    /// Why it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Why it was kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<KeepReason>,
    /// The reason in words, such as `it belongs to release "web" in namespace "shop"`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

impl Change {
    /// A change with no error.
    #[doc(hidden)]
    pub fn new(object: ObjectRef, action: Action) -> Self {
        Self { object, action, error: None, reason: None, detail: None }
    }
}

/// Why an upgrade with `skip_unchanged` acted, or that it did not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// Nothing was written, as nothing differed, except perhaps fields that other managers own.
    Unchanged,
    /// There was no release.
    Absent,
    /// The latest revision had failed or was interrupted.
    Failed,
    /// The values differed.
    ValuesChanged,
    /// The chart, an option or the rendered manifest differed, or the record has no digest to compare.
    ManifestChanged,
    /// Live objects were missing. They were restored from the stored manifest, with no new revision.
    ObjectsMissing,
    /// Fields of live objects were gone, or taken back by force. They were restored from the stored manifest, with no
    /// new revision.
    ObjectsDrifted,
}

/// What an operation on a release did. A failed one has it in [`Error::outcome`](crate::Error::outcome).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Outcome {
    /// The revision as the operation left it. None if there is none, as after `ignore_not_found`.
    pub release: Option<Release>,
    /// What happened to each object, hooks and CRDs included, in order. In a dry run what would, without hooks.
    pub changes: Vec<Change>,
    /// Set by an upgrade with `skip_unchanged`.
    pub reason: Option<Reason>,
    /// Set by an upgrade with `skip_unchanged`: the fields that it left as they are, because another manager has them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub drift: Vec<super::Drift>,
    /// Set by an upgrade: how its manifest differs from the last deployed one, with the data of Secrets masked.
    pub diff: Option<Diff>,
    /// Whether a failure was undone, by `rollback_on_failure`.
    pub rolled_back: bool,
    /// What the render, the API server and the operation warned of.
    pub warnings: Vec<Diagnostic>,
}
