//! The status of a pod.

use serde::Deserialize;
use serde_json::Value;

use crate::json::typed;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct PodStatus {
    pub phase: String,
    pub reason: String,
    pub message: String,
    pub init_container_statuses: Vec<ContainerStatus>,
    pub container_statuses: Vec<ContainerStatus>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ContainerStatus {
    pub name: String,
    pub ready: bool,
    pub state: ContainerState,
    pub last_state: ContainerState,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ContainerState {
    pub waiting: Option<StateDetails>,
    pub running: Option<StateDetails>,
    pub terminated: Option<StateDetails>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct StateDetails {
    pub reason: String,
    pub message: String,
    pub exit_code: i64,
}

impl PodStatus {
    pub fn of(pod: &Value) -> Self {
        typed(&pod["status"])
    }

    pub fn has_ended(&self) -> bool {
        matches!(&*self.phase, "Succeeded" | "Failed")
    }

    /// Init containers come first.
    pub fn containers(&self) -> impl Iterator<Item = &ContainerStatus> {
        self.init_container_statuses.iter().chain(&self.container_statuses)
    }
}

impl ContainerStatus {
    /// None unless it waits.
    pub fn waits_for(&self) -> Option<&str> {
        self.state.waiting.as_ref().map(|waiting| &*waiting.reason)
    }

    pub fn keeps_crashing(&self) -> bool {
        self.waits_for() == Some("CrashLoopBackOff")
    }
}
