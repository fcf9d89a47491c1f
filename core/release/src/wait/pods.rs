//! The pods of a workload, and their logs.

use charthouse_model::Result;
use charthouse_model::release::{Event, ObjectRef};
use serde_json::Value;

use crate::cluster::{Client, Resource, Selector, Target};
use crate::json::{items, text};
use crate::ready::builtin_kind;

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
    let (pods, namespace) = (Resource::new("v1", "Pod", "pods", true), text(&object["metadata"]["namespace"]));
    let mut pods = client.list(&pods, namespace, &Selector::labels(terms.join(","))).await?.items;
    pods.sort_by(|a, b| text(&b["metadata"]["creationTimestamp"]).cmp(text(&a["metadata"]["creationTimestamp"])));
    Ok(pods)
}

/// The status of each container, init containers first.
pub fn containers(pod: &Value) -> Vec<&Value> {
    items(&pod["status"]["initContainerStatuses"]).iter().chain(items(&pod["status"]["containerStatuses"])).collect()
}

/// Whether a container has run, and so has a log.
fn has_log(container: &Value) -> bool {
    let waiting = &container["state"]["waiting"];
    waiting.is_null() || waiting["reason"] == "CrashLoopBackOff"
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
    let states: Vec<&Value> = containers(pod).into_iter().map(|container| &container["state"]).collect();
    let is_unschedulable = items(&pod["status"]["conditions"]).iter().any(|entry| entry["reason"] == "Unschedulable");
    !states.iter().any(|state| state["running"].is_object())
        && (is_unschedulable || states.iter().any(|state| DEAD_ENDS.contains(&text(&state["waiting"]["reason"]))))
}

pub fn id(pod: &Value) -> ObjectRef {
    ObjectRef::new("v1", "Pod", text(&pod["metadata"]["namespace"]), text(&pod["metadata"]["name"]))
}

/// Emits the logs of a hook's pods as `Log` events.
pub(crate) async fn emit_logs(client: &Client, hook: &Target) -> Result<()> {
    let Some(object) = client.get(hook).await? else { return Ok(()) };
    for pod in of(client, &object).await? {
        for container in containers(&pod) {
            if has_log(container) {
                let (object, container) = (id(&pod), text(&container["name"]).to_owned());
                let text = client.logs(&object.namespace, &object.name, &container).await?;
                client.emit(Event::Log { object, container, text });
            }
        }
    }
    Ok(())
}
