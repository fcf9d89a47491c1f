//! How far the rollout of a Deployment, StatefulSet, DaemonSet, ReplicaSet or ReplicationController has come.

use serde::Deserialize;
use serde_json::Value;

use crate::json::or_default;

/// The fields of all those kinds.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Workload {
    pub spec: WorkloadSpec,
    pub status: WorkloadStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct WorkloadSpec {
    #[serde(deserialize_with = "or_default")]
    replicas: Option<i64>,
    #[serde(deserialize_with = "or_default")]
    pub paused: bool,
    #[serde(deserialize_with = "or_default")]
    pub progress_deadline_seconds: Option<i64>,
    /// Of a Deployment.
    #[serde(deserialize_with = "or_default")]
    pub strategy: Strategy,
    /// Of a StatefulSet or a DaemonSet.
    #[serde(deserialize_with = "or_default")]
    pub update_strategy: Strategy,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Strategy {
    #[serde(rename = "type")]
    pub kind: String,
    pub rolling_update: Option<RollingUpdate>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct RollingUpdate {
    /// A number or a percentage, as is the next.
    pub max_unavailable: Value,
    pub max_surge: Value,
    #[serde(deserialize_with = "or_default")]
    pub partition: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct WorkloadStatus {
    pub replicas: i64,
    pub ready_replicas: i64,
    pub updated_replicas: i64,
    pub available_replicas: i64,
    pub current_replicas: i64,
    pub fully_labeled_replicas: i64,
    pub current_revision: String,
    pub update_revision: String,
    pub desired_number_scheduled: i64,
    pub current_number_scheduled: i64,
    pub updated_number_scheduled: i64,
    pub number_ready: i64,
    pub number_available: i64,
}

impl Workload {
    pub fn wanted_replicas(&self) -> i64 {
        self.spec.replicas.unwrap_or(1)
    }

    /// The ordinal from which a StatefulSet updates its pods.
    pub fn partition(&self) -> Option<i64> {
        self.spec.update_strategy.rolling_update.as_ref()?.partition
    }

    pub fn has_one_revision(&self) -> bool {
        self.status.current_revision == self.status.update_revision
    }
}
