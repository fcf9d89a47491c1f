//! The pods of a workload, and their logs.

use charthouse_model::Result;
use charthouse_model::release::{Event, ObjectRef};
use serde_json::Value;

use crate::cluster::{Client, Resource, Selector, Target};
use crate::json::text;
use crate::ready::builtin_kind;
use crate::view::{ContainerStatus, KubeObject, PodStatus};

/// The pods that a live object selects, newest first; or the object, if it is a pod.
pub async fn of(client: &Client, object: &Value) -> Result<Vec<Value>> {
    let selector = &object["spec"]["selector"];
    let labels = match builtin_kind(object) {
        "Pod" => return Ok(vec![object.clone()]),
        "ReplicationController" => selector,
        "Service" | "PersistentVolumeClaim" => &Value::Null,
        _ => &selector["matchLabels"],
    };
    let terms: Vec<String> =
        labels.as_object().into_iter().flatten().map(|(name, value)| format!("{name}={}", text(value))).collect();
    if terms.is_empty() {
        return Ok(Vec::new());
    }
    let pods = Resource::new("v1", "Pod", "pods", true);
    let namespace = object.namespace();
    let mut pods = client.list(&pods, namespace, &Selector::labels(terms.join(","))).await?.items;
    pods.sort_by(|a, b| b.created_at().cmp(a.created_at()));
    Ok(pods)
}

/// Whether a container has run, and so has a log.
fn has_log(container: &ContainerStatus) -> bool {
    container.waits_for().is_none() || container.keeps_crashing()
}

/// Whether nothing runs in a pod, and nothing will until someone mends it.
pub fn cannot_start(pod: &Value) -> bool {
    const DEAD_ENDS: [&str; 8] = [
        "CrashLoopBackOff",
        "CreateContainerConfigError",
        "CreateContainerError",
        "ErrImageNeverPull",
        "ErrImagePull",
        "ImagePullBackOff",
        "InvalidImageName",
        "RunContainerError",
    ];
    let status = PodStatus::of(pod);
    let is_unschedulable = pod.conditions().any(|condition| condition.reason == "Unschedulable");
    let is_stuck = status.containers().filter_map(ContainerStatus::waits_for).any(|reason| DEAD_ENDS.contains(&reason));
    (is_unschedulable || is_stuck) && status.containers().all(|container| container.state.running.is_none())
}

pub fn id(pod: &Value) -> ObjectRef {
    ObjectRef::new("v1", "Pod", pod.namespace(), pod.name())
}

/// Emits the logs of a hook's pods as `Log` events.
pub(crate) async fn emit_logs(client: &Client, hook: &Target) -> Result<()> {
    let Some(object) = client.get(hook).await? else { return Ok(()) };
    for pod in of(client, &object).await? {
        for container in PodStatus::of(&pod).containers() {
            if has_log(container) {
                let object = id(&pod);
                let container = container.name.clone();
                let text = client.logs(&object.namespace, &object.name, &container).await?;
                client.emit(Event::Log { object, container, text });
            }
        }
    }
    Ok(())
}
