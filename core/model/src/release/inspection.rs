use serde::{Deserialize, Serialize};

use super::{ObjectRef, Release};

/// Whether an object does its job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ObjectState {
    /// It does.
    Ready,
    /// Not yet.
    Progressing,
    /// It gave up.
    Failed,
    /// It is being deleted.
    Terminating,
    /// It is not in the cluster.
    Missing,
}

/// The state of one object of a release.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ObjectStatus {
    /// The object.
    pub object: ObjectRef,
    /// Its state.
    pub state: ObjectState,
    /// Why it is not ready, or empty.
    pub message: String,
}

impl ObjectStatus {
    /// A status from its parts.
    #[doc(hidden)]
    pub fn new(object: ObjectRef, state: ObjectState, message: impl Into<String>) -> Self {
        Self { object, state, message: message.into() }
    }
}

/// A revision with the state of its objects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReleaseStatus {
    /// The revision.
    pub release: Release,
    /// Its objects, in the manifest's order.
    pub objects: Vec<ObjectStatus>,
}

/// How a live object differs from the manifest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DriftKind {
    /// It is not in the cluster.
    Missing,
    /// Fields that the manifest sets have other values.
    Changed,
    /// Others have added fields, and changed none.
    Added,
    /// It had drifted and matches again. Only a watch reports this.
    Restored,
}

/// A live object that differs from the manifest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Drift {
    /// The object.
    pub object: ObjectRef,
    /// How it differs.
    pub kind: DriftKind,
    /// The paths of the fields that differ, such as `spec.replicas`. Their values may be secret, and are left out.
    pub fields: Vec<String>,
    /// On request, the paths of the fields that others have added.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub added: Vec<String>,
}

impl Drift {
    /// A drift from its parts.
    #[doc(hidden)]
    pub fn new(object: ObjectRef, kind: DriftKind, fields: Vec<String>) -> Self {
        Self { object, kind, fields, added: Vec::new() }
    }
}

/// An address at which a release can be reached from outside the cluster.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Endpoint {
    /// The Service, Ingress or HTTPRoute.
    pub object: ObjectRef,
    /// A host name or an IP address. Empty while the cluster has assigned none.
    pub host: String,
    /// The port.
    pub port: u16,
    /// `TCP`, `UDP` or `SCTP`.
    pub protocol: String,
    /// The URL, where the scheme is known.
    pub url: Option<String>,
}
