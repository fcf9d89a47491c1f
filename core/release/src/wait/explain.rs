//! Why a wait failed: the objects, the state of their pods and warning events. A log may hold secrets, and is left out.

use std::cmp::Reverse;
use std::time::Duration;

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::Value;

use super::pods;
use crate::cluster::{Client, Resource, Selector, Target};
use crate::json::typed;
use crate::ready::Readiness;
use crate::view::{ContainerStatus, KubeObject, PodStatus};

// The account goes into the release's record, and must stay short enough to read.
const NAMED_OBJECTS: usize = 20;
const DETAILED_OBJECTS: usize = 5;
const PODS: usize = 2;
const EVENTS: usize = 3;
const LINE_LENGTH: usize = 300;
/// Details are a courtesy: the error does not wait long for them, and does not depend on them.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Obstacle<'t> {
    pub target: &'t Target,
    pub readiness: Readiness,
    /// As it was last seen, or null.
    pub object: Value,
}

impl Obstacle<'_> {
    pub fn is_waiting(&self) -> bool {
        matches!(self.readiness, Readiness::Waiting(_))
    }
}

/// A line for each object, with its details indented beneath.
pub async fn describe(client: &Client, obstacles: &[Obstacle<'_>], state: &str) -> String {
    let mut inquiries = Vec::new();
    for obstacle in obstacles.iter().take(DETAILED_OBJECTS) {
        inquiries.push(async move {
            let mut lines = Vec::new();
            let _ = tokio::time::timeout(PATIENCE, inquire(client, &obstacle.object, &mut lines)).await;
            lines
        });
    }
    let mut details = join_all(inquiries).await.into_iter();
    let mut lines = Vec::new();
    for Obstacle { target, readiness, .. } in obstacles.iter().take(NAMED_OBJECTS) {
        match readiness {
            Readiness::Failed(why) => lines.push(format!("{} failed: {why}", target.id)),
            Readiness::Waiting(why) => lines.push(format!("{} is {state}: {why}", target.id)),
            Readiness::Ready => {}
        }
        lines.extend(details.next().into_iter().flatten().map(|line| format!("  {}", client.unless_secret(line))));
    }
    if obstacles.len() > NAMED_OBJECTS {
        lines.push(format!("and {} more objects", obstacles.len() - NAMED_OBJECTS));
    }
    let tidy = |line: &String| line.trim_end().replace(char::is_control, " ").chars().take(LINE_LENGTH).collect();
    lines.iter().map(tidy).collect::<Vec<String>>().join("\n")
}

async fn inquire(client: &Client, object: &Value, lines: &mut Vec<String>) {
    if object.is_null() {
        return;
    }
    let mut pods = pods::of(client, object).await.unwrap_or_default();
    pods.retain(|pod| trouble(pod).is_some());
    pods.truncate(PODS);
    lines.extend(pods.iter().filter_map(|pod| Some(format!("pod {}: {}", pods::id(pod).name, trouble(pod)?))));
    lines.extend(warnings(client, object, &pods).await);
}

/// What is wrong with a pod, unless it is ready or has succeeded.
fn trouble(pod: &Value) -> Option<String> {
    let status = PodStatus::of(pod);
    let runs_for_ever = pod["spec"]["restartPolicy"] == "Always";
    if status.phase == "Succeeded" || (runs_for_ever && pod.condition("Ready", "True").is_some()) {
        return None;
    }
    let scheduled = pod.conditions().find(|condition| condition.kind == "PodScheduled").unwrap_or_default();
    let mut facts = vec![
        status.phase.clone(),
        joined(&status.reason, &status.message),
        joined(scheduled.reason, scheduled.message),
    ];
    for ContainerStatus { name, ready, state, last_state } in status.containers() {
        if let Some(waiting) = &state.waiting {
            facts.push(format!("container {name} is waiting ({})", joined(&waiting.reason, &waiting.message)));
        } else if state.running.is_some() && !ready {
            facts.push(format!("container {name} runs but is not ready"));
        }
        let end = state.terminated.as_ref().or(last_state.terminated.as_ref());
        if let Some(end) = end.filter(|end| end.exit_code != 0) {
            facts.push(format!("container {name} exited with code {} ({})", end.exit_code, end.reason));
        }
    }
    facts.retain(|fact| !fact.is_empty());
    Some(facts.join(", "))
}

fn joined(reason: &str, message: &str) -> String {
    [reason, message].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ClusterEvent {
    involved_object: InvolvedObject,
    reason: String,
    message: String,
    last_timestamp: Option<String>,
    event_time: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct InvolvedObject {
    kind: String,
    name: String,
    uid: String,
}

/// The latest warning events of an object and its pods.
async fn warnings(client: &Client, object: &Value, pods: &[Value]) -> Vec<String> {
    // The events of an object that has no namespace are in `default`.
    let namespace = if object.namespace().is_empty() { "default" } else { object.namespace() };
    let resource = Resource::new("v1", "Event", "events", true);
    let list = client.list(&resource, namespace, &Selector::fields("type=Warning")).await.unwrap_or_default();
    let mut events: Vec<ClusterEvent> = list.items.iter().map(typed).collect();
    // A quota or a missing account stops a Deployment's pods at its ReplicaSet, which is named after it.
    let is_its_replica_set = |subject: &InvolvedObject| {
        let owner = subject.name.rsplit_once('-').map(|(owner, _)| owner);
        object.kind() == "Deployment" && subject.kind == "ReplicaSet" && owner == Some(object.name())
    };
    events.retain(|ClusterEvent { involved_object: subject, .. }| {
        pods.iter().chain([object]).any(|own| own.uid() == subject.uid) || is_its_replica_set(subject)
    });
    events.sort_by_cached_key(|event| Reverse(event.last_timestamp.as_ref().unwrap_or(&event.event_time).clone()));
    let mut lines: Vec<String> =
        events.iter().map(|event| format!("event {}: {}", event.reason, event.message)).collect();
    lines.dedup();
    lines.truncate(EVENTS);
    lines
}
