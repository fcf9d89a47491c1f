//! The rules by which Helm 3 waits. Custom resources pass.

use serde_json::Value as Json;

use super::checks::{Check, Readiness, builtin_kind, observed, reach, require};
use crate::json::{text, typed};
use crate::view::{KubeObject, Service, Workload};

pub fn check(object: &Json) -> Check {
    match builtin_kind(object) {
        "Pod" => require(object.condition("Ready", "True").is_some(), "the pod is not ready"),
        "PersistentVolumeClaim" => require(object["status"]["phase"] == "Bound", "the claim is not bound"),
        "Service" => service(&typed(object)),
        // Helm does not let a clash of names stop an install.
        "CustomResourceDefinition" => require(
            object.condition("Established", "True").or(object.condition("NamesAccepted", "False")).is_some(),
            "it is not established",
        ),
        "Deployment" => observed(object).and_then(|()| deployment(&typed(object))),
        "DaemonSet" => observed(object).and_then(|()| daemon_set(&typed(object))),
        "StatefulSet" => observed(object).and_then(|()| stateful_set(&typed(object))),
        "ReplicaSet" | "ReplicationController" => {
            let workload: Workload = typed(object);
            observed(object).and_then(|()| reach(workload.status.ready_replicas, workload.wanted_replicas(), "ready"))
        }
        _ => Ok(()),
    }
}

fn service(service: &Service) -> Check {
    let spec = &service.spec;
    require(spec.kind == "ExternalName" || !spec.cluster_ip.is_empty(), "it has no cluster IP")?;
    require(
        spec.kind != "LoadBalancer" || service.outside_addresses().next().is_some(),
        "its load balancer has no address",
    )
}

fn deployment(workload: &Workload) -> Check {
    let all = workload.wanted_replicas();
    let rolling = workload.spec.strategy.rolling_update.as_ref();
    let spare = match rolling.map(|it| (share(&it.max_unavailable, all, 0), share(&it.max_surge, all, 99))) {
        None => 0,
        // A rollout with no room either way gets one pod's.
        Some((0, 0)) => 1,
        Some((unavailable, _)) => unavailable,
    };
    // Helm counts the ready pods of the newest ReplicaSet. At least this many are, however ready the old ones be.
    let old = workload.status.replicas - workload.status.updated_replicas;
    match ((workload.status.ready_replicas - old).max(0), all - spare) {
        (ready, wanted) if ready < wanted => Err(Readiness::Waiting(format!("{ready} of {wanted} new pods are ready"))),
        _ => Ok(()),
    }
}

fn daemon_set(workload: &Workload) -> Check {
    let strategy = &workload.spec.update_strategy;
    let all = workload.status.desired_number_scheduled;
    if strategy.kind != "RollingUpdate" {
        return Ok(());
    }
    reach(workload.status.updated_number_scheduled, all, "updated")?;
    let spare = strategy.rolling_update.as_ref().map_or(0, |rolling| share(&rolling.max_unavailable, all, 99));
    reach(workload.status.number_ready, all - spare, "ready")
}

fn stateful_set(workload: &Workload) -> Check {
    let all = workload.wanted_replicas();
    if workload.spec.update_strategy.kind != "RollingUpdate" {
        return Ok(());
    }
    let partition = workload.partition().unwrap_or(0);
    reach(workload.status.updated_replicas, all - partition, "updated")?;
    reach(workload.status.ready_replicas, all, "ready")?;
    require(workload.status.ready_replicas == all, "old pods are still to end")?;
    require(partition > 0 || workload.has_one_revision(), "the rollout has not finished")
}

/// A number, or a percentage of `all`; a `bias` of 99 rounds that up.
fn share(amount: &Json, all: i64, bias: i64) -> i64 {
    let percent = || text(amount).strip_suffix('%')?.parse::<i64>().ok();
    amount.as_i64().or_else(|| Some(percent()?.saturating_mul(all).saturating_add(bias) / 100)).unwrap_or(0)
}
