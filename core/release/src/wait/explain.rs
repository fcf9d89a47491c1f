//! Why a wait failed: the objects, the state of their pods and warning events. A log may hold secrets, and is left out.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::Value;

use super::pods;
use crate::cluster::{Client, Resource, Selector, Target};
use crate::json::{items, text};
use crate::ready::Readiness;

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
        lines.extend(details.next().into_iter().flatten().map(|line| format!("  {}", client.discreet(line))));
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
    let (phase, conditions) = (text(&pod["status"]["phase"]), items(&pod["status"]["conditions"]));
    let condition = |kind: &str| conditions.iter().find(|entry| entry["type"] == kind).unwrap_or(&Value::Null);
    let runs_for_ever = pod["spec"]["restartPolicy"] == "Always";
    if phase == "Succeeded" || (runs_for_ever && condition("Ready")["status"] == "True") {
        return None;
    }
    let words = |entry: &Value| {
        let parts = [text(&entry["reason"]), text(&entry["message"])];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
    };
    let mut facts = vec![phase.to_owned(), words(&pod["status"]), words(condition("PodScheduled"))];
    for container in pods::containers(pod) {
        let (name, state) = (text(&container["name"]), &container["state"]);
        if state["waiting"].is_object() {
            facts.push(format!("container {name} is waiting ({})", words(&state["waiting"])));
        } else if state["running"].is_object() && container["ready"] != true {
            facts.push(format!("container {name} runs but is not ready"));
        }
        let end = state.get("terminated").unwrap_or(&container["lastState"]["terminated"]);
        if let Some(code) = end["exitCode"].as_i64().filter(|&code| code != 0) {
            facts.push(format!("container {name} exited with code {code} ({})", text(&end["reason"])));
        }
    }
    facts.retain(|fact| !fact.is_empty());
    Some(facts.join(", "))
}

/// The latest warning events of an object and its pods.
async fn warnings(client: &Client, object: &Value, pods: &[Value]) -> Vec<String> {
    // The events of an object that has no namespace are in `default`.
    let namespace = object["metadata"]["namespace"].as_str().unwrap_or("default");
    let resource = Resource::new("v1", "Event", "events", true);
    let mut events =
        client.list(&resource, namespace, &Selector::fields("type=Warning")).await.unwrap_or_default().items;
    // A quota or a missing account stops a Deployment's pods at its ReplicaSet, which is named after it.
    let is_its_replica_set = |subject: &Value| {
        let owner = text(&subject["name"]).rsplit_once('-').map(|(owner, _)| owner);
        object["kind"] == "Deployment"
            && subject["kind"] == "ReplicaSet"
            && owner == object["metadata"]["name"].as_str()
    };
    events.retain(|event| {
        let subject = &event["involvedObject"];
        pods.iter().chain([object]).any(|own| own["metadata"]["uid"] == subject["uid"]) || is_its_replica_set(subject)
    });
    let time = |event: &Value| {
        text(event.get("lastTimestamp").filter(|time| time.is_string()).unwrap_or(&event["eventTime"])).to_owned()
    };
    events.sort_by_cached_key(|event| std::cmp::Reverse(time(event)));
    let mut lines: Vec<String> =
        events.iter().map(|event| format!("event {}: {}", text(&event["reason"]), text(&event["message"]))).collect();
    lines.dedup();
    lines.truncate(EVENTS);
    lines
}
