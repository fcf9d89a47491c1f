//! The conventions of kstatus, by which Helm 4 waits.

use serde_json::Value as Json;

use super::checks::{Readiness, Verdict, builtin_kind, condition, count, observed, reach, refuse, replicas, require};
use crate::json::{items, text};

/// How long a pod may find no node before that counts as a failure.
const SCHEDULING_SECONDS: i64 = 15;

pub fn check(object: &Json, now: i64) -> Verdict {
    require(object["metadata"]["deletionTimestamp"].is_null(), "it is being deleted")?;
    if object["status"]["observedGeneration"].is_i64() && object["metadata"]["generation"].is_i64() {
        observed(object)?;
    }
    refuse(condition(object, "Stalled", "True"), Readiness::Failed)?;
    refuse(condition(object, "Reconciling", "True"), Readiness::Waiting)?;
    match builtin_kind(object) {
        "Deployment" => deployment(object),
        "StatefulSet" => stateful_set(object),
        "DaemonSet" => daemon_set(object),
        "ReplicaSet" => replica_set(object),
        "Pod" => pod(object, now),
        "Job" => {
            refuse(condition(object, "Failed", "True"), Readiness::Failed)?;
            let has_started = object["status"]["startTime"].is_string();
            require(has_started || condition(object, "Complete", "True").is_some(), "the job has not started")
        }
        "PersistentVolumeClaim" => require(object["status"]["phase"] == "Bound", "the claim is not bound"),
        // Unlike Helm 3, Helm 4 does not wait for a load balancer's address.
        "Service" if object["spec"]["type"] == "LoadBalancer" => {
            require(!text(&object["spec"]["clusterIP"]).is_empty(), "it has no cluster IP")
        }
        "CustomResourceDefinition" => {
            refuse(condition(object, "NamesAccepted", "False"), Readiness::Failed)?;
            let refusal = condition(object, "Established", "False").filter(|entry| entry["reason"] != "Installing");
            refuse(refusal, Readiness::Failed)?;
            require(condition(object, "Established", "True").is_some(), "it is not established")
        }
        _ => refuse(condition(object, "Ready", "False").or(condition(object, "Ready", "Unknown")), Readiness::Waiting),
    }
}

fn no_surplus(object: &Json) -> Verdict {
    require(count(object, "replicas") <= replicas(object), "old pods are still to end")
}

fn deployment(object: &Json) -> Verdict {
    let stall = condition(object, "Progressing", "False").filter(|entry| entry["reason"] == "ProgressDeadlineExceeded");
    refuse(stall, Readiness::Failed)?;
    let wanted = replicas(object);
    reach(object, "replicas", wanted, "created")?;
    reach(object, "updatedReplicas", wanted, "updated")?;
    no_surplus(object)?;
    reach(object, "readyReplicas", wanted, "ready")?;
    reach(object, "availableReplicas", count(object, "updatedReplicas"), "available")?;
    // The controller reports no progress for a Deployment whose deadline is the largest int32.
    let has_deadline = object["spec"]["progressDeadlineSeconds"].as_i64().is_some_and(|time| time < i32::MAX.into());
    let progress = condition(object, "Progressing", "True").filter(|entry| entry["reason"] == "NewReplicaSetAvailable");
    require(!has_deadline || progress.is_some(), "the rollout has not finished")?;
    require(condition(object, "Available", "True").is_some(), "it is not available")
}

fn stateful_set(object: &Json) -> Verdict {
    let (strategy, wanted) = (&object["spec"]["updateStrategy"], replicas(object));
    if strategy["type"] == "OnDelete" {
        return Ok(());
    }
    reach(object, "readyReplicas", wanted, "ready")?;
    no_surplus(object)?;
    if let Some(partition) = strategy["rollingUpdate"]["partition"].as_i64() {
        return reach(object, "updatedReplicas", wanted - partition, "updated");
    }
    reach(object, "currentReplicas", wanted, "updated")?;
    require(object["status"]["currentRevision"] == object["status"]["updateRevision"], "the rollout has not finished")
}

fn daemon_set(object: &Json) -> Verdict {
    observed(object)?;
    let wanted = count(object, "desiredNumberScheduled");
    reach(object, "currentNumberScheduled", wanted, "scheduled")?;
    reach(object, "updatedNumberScheduled", wanted, "updated")?;
    reach(object, "numberReady", wanted, "ready")?;
    reach(object, "numberAvailable", wanted, "available")
}

fn replica_set(object: &Json) -> Verdict {
    refuse(condition(object, "ReplicaFailure", "True"), Readiness::Waiting)?;
    reach(object, "fullyLabeledReplicas", replicas(object), "created")?;
    reach(object, "readyReplicas", replicas(object), "ready")?;
    reach(object, "availableReplicas", replicas(object), "available")?;
    no_surplus(object)
}

fn pod(object: &Json, now: i64) -> Verdict {
    // A pod that has ended has nothing more to wait for, even if it failed.
    if matches!(text(&object["status"]["phase"]), "Succeeded" | "Failed") {
        return Ok(());
    }
    let mut containers = items(&object["status"]["containerStatuses"]).iter();
    if let Some(container) = containers.find(|entry| entry["state"]["waiting"]["reason"] == "CrashLoopBackOff") {
        return Err(Readiness::Failed(format!("container {} keeps crashing", text(&container["name"]))));
    }
    let created = text(&object["metadata"]["creationTimestamp"]).parse::<jiff::Timestamp>();
    let is_old = created.is_ok_and(|created| now - created.as_second() > SCHEDULING_SECONDS);
    let unplaced = condition(object, "PodScheduled", "False").filter(|entry| entry["reason"] == "Unschedulable");
    refuse(unplaced, if is_old { Readiness::Failed } else { Readiness::Waiting })?;
    require(condition(object, "Ready", "True").is_some(), "the pod is not ready")
}
