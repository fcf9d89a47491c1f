//! The conventions of kstatus, by which Helm 4 waits.

use serde_json::Value as Json;

use super::checks::{Check, Readiness, builtin_kind, observed, reach, refuse, require};
use crate::json::typed;
use crate::view::{KubeObject, PodStatus, Service, Workload};

/// How long a pod may find no node before that counts as a failure.
const SCHEDULING_SECONDS: i64 = 15;

pub fn check(object: &Json, now: i64) -> Check {
    require(!object.is_terminating(), "it is being deleted")?;
    if object["status"]["observedGeneration"].is_i64() && object["metadata"]["generation"].is_i64() {
        observed(object)?;
    }
    refuse(object.condition("Stalled", "True"), Readiness::Failed)?;
    refuse(object.condition("Reconciling", "True"), Readiness::Waiting)?;
    match builtin_kind(object) {
        "Deployment" => deployment(object, &typed(object)),
        "StatefulSet" => stateful_set(&typed(object)),
        "DaemonSet" => daemon_set(object, &typed(object)),
        "ReplicaSet" => replica_set(object, &typed(object)),
        "Pod" => pod(object, now),
        "Job" => {
            refuse(object.condition("Failed", "True"), Readiness::Failed)?;
            let has_started = object["status"]["startTime"].is_string();
            require(has_started || object.condition("Complete", "True").is_some(), "the job has not started")
        }
        "PersistentVolumeClaim" => require(object["status"]["phase"] == "Bound", "the claim is not bound"),
        // Unlike Helm 3, Helm 4 does not wait for a load balancer's address.
        "Service"
            if let Service { spec, .. } = typed(object)
                && spec.kind == "LoadBalancer" =>
        {
            require(!spec.cluster_ip.is_empty(), "it has no cluster IP")
        }
        "CustomResourceDefinition" => {
            refuse(object.condition("NamesAccepted", "False"), Readiness::Failed)?;
            let refusal = object.condition("Established", "False").filter(|entry| entry.reason != "Installing");
            refuse(refusal, Readiness::Failed)?;
            require(object.condition("Established", "True").is_some(), "it is not established")
        }
        _ => refuse(object.condition("Ready", "False").or(object.condition("Ready", "Unknown")), Readiness::Waiting),
    }
}

fn no_surplus(workload: &Workload) -> Check {
    require(workload.status.replicas <= workload.wanted_replicas(), "old pods are still to end")
}

fn deployment(object: &Json, workload: &Workload) -> Check {
    let stall = object.condition("Progressing", "False").filter(|entry| entry.reason == "ProgressDeadlineExceeded");
    refuse(stall, Readiness::Failed)?;
    let wanted = workload.wanted_replicas();
    reach(workload.status.replicas, wanted, "created")?;
    reach(workload.status.updated_replicas, wanted, "updated")?;
    no_surplus(workload)?;
    reach(workload.status.ready_replicas, wanted, "ready")?;
    reach(workload.status.available_replicas, workload.status.updated_replicas, "available")?;
    // The controller reports no progress for a Deployment whose deadline is the largest int32.
    let has_deadline = workload.spec.progress_deadline_seconds.is_some_and(|time| time < i32::MAX.into());
    let progress = object.condition("Progressing", "True").filter(|entry| entry.reason == "NewReplicaSetAvailable");
    require(!has_deadline || progress.is_some(), "the rollout has not finished")?;
    require(object.condition("Available", "True").is_some(), "it is not available")
}

fn stateful_set(workload: &Workload) -> Check {
    let wanted = workload.wanted_replicas();
    if workload.spec.update_strategy.kind == "OnDelete" {
        return Ok(());
    }
    reach(workload.status.ready_replicas, wanted, "ready")?;
    no_surplus(workload)?;
    if let Some(partition) = workload.partition() {
        return reach(workload.status.updated_replicas, wanted - partition, "updated");
    }
    reach(workload.status.current_replicas, wanted, "updated")?;
    require(workload.has_one_revision(), "the rollout has not finished")
}

fn daemon_set(object: &Json, workload: &Workload) -> Check {
    observed(object)?;
    let wanted = workload.status.desired_number_scheduled;
    reach(workload.status.current_number_scheduled, wanted, "scheduled")?;
    reach(workload.status.updated_number_scheduled, wanted, "updated")?;
    reach(workload.status.number_ready, wanted, "ready")?;
    reach(workload.status.number_available, wanted, "available")
}

fn replica_set(object: &Json, workload: &Workload) -> Check {
    refuse(object.condition("ReplicaFailure", "True"), Readiness::Waiting)?;
    reach(workload.status.fully_labeled_replicas, workload.wanted_replicas(), "created")?;
    reach(workload.status.ready_replicas, workload.wanted_replicas(), "ready")?;
    reach(workload.status.available_replicas, workload.wanted_replicas(), "available")?;
    no_surplus(workload)
}

fn pod(object: &Json, now: i64) -> Check {
    let status = PodStatus::of(object);
    // A pod that has ended has nothing more to wait for, even if it failed.
    if status.has_ended() {
        return Ok(());
    }
    if let Some(container) = status.container_statuses.iter().find(|container| container.keeps_crashing()) {
        return Err(Readiness::Failed(format!("container {} keeps crashing", container.name)));
    }
    let created = object.created_at().parse::<jiff::Timestamp>();
    let is_old = created.is_ok_and(|created| now - created.as_second() > SCHEDULING_SECONDS);
    let unplaced = object.condition("PodScheduled", "False").filter(|entry| entry.reason == "Unschedulable");
    refuse(unplaced, if is_old { Readiness::Failed } else { Readiness::Waiting })?;
    require(object.condition("Ready", "True").is_some(), "the pod is not ready")
}
