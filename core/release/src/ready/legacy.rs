//! The rules by which Helm 3 waits. Custom resources pass.

use serde_json::Value as Json;

use super::checks::{Readiness, Verdict, builtin_kind, condition, count, observed, reach, replicas, require};
use crate::json::{items, text};

pub fn check(object: &Json) -> Verdict {
    match builtin_kind(object) {
        "Pod" => require(condition(object, "Ready", "True").is_some(), "the pod is not ready"),
        "PersistentVolumeClaim" => require(object["status"]["phase"] == "Bound", "the claim is not bound"),
        "Service" => service(object),
        // Helm does not let a clash of names stop an install.
        "CustomResourceDefinition" => require(
            condition(object, "Established", "True").or(condition(object, "NamesAccepted", "False")).is_some(),
            "it is not established",
        ),
        "Deployment" => observed(object).and_then(|()| deployment(object)),
        "DaemonSet" => observed(object).and_then(|()| daemon_set(object)),
        "StatefulSet" => observed(object).and_then(|()| stateful_set(object)),
        "ReplicaSet" | "ReplicationController" => {
            observed(object).and_then(|()| reach(object, "readyReplicas", replicas(object), "ready"))
        }
        _ => Ok(()),
    }
}

fn service(object: &Json) -> Verdict {
    let spec = &object["spec"];
    require(spec["type"] == "ExternalName" || !text(&spec["clusterIP"]).is_empty(), "it has no cluster IP")?;
    let addresses = items(&spec["externalIPs"]).len() + items(&object["status"]["loadBalancer"]["ingress"]).len();
    require(spec["type"] != "LoadBalancer" || addresses > 0, "its load balancer has no address")
}

fn deployment(object: &Json) -> Verdict {
    let (rolling, all) = (&object["spec"]["strategy"]["rollingUpdate"], replicas(object));
    let spare = match (share(&rolling["maxUnavailable"], all, 0), share(&rolling["maxSurge"], all, 99)) {
        // A rollout with no room either way gets one pod's.
        (0, 0) if rolling.is_object() => 1,
        (unavailable, _) => unavailable,
    };
    // Helm counts the ready pods of the newest ReplicaSet. At least this many are, however ready the old ones be.
    let old = count(object, "replicas") - count(object, "updatedReplicas");
    match ((count(object, "readyReplicas") - old).max(0), all - spare) {
        (ready, wanted) if ready < wanted => Err(Readiness::Waiting(format!("{ready} of {wanted} new pods are ready"))),
        _ => Ok(()),
    }
}

fn daemon_set(object: &Json) -> Verdict {
    let (strategy, all) = (&object["spec"]["updateStrategy"], count(object, "desiredNumberScheduled"));
    if strategy["type"] != "RollingUpdate" {
        return Ok(());
    }
    reach(object, "updatedNumberScheduled", all, "updated")?;
    reach(object, "numberReady", all - share(&strategy["rollingUpdate"]["maxUnavailable"], all, 99), "ready")
}

fn stateful_set(object: &Json) -> Verdict {
    let (strategy, status, all) = (&object["spec"]["updateStrategy"], &object["status"], replicas(object));
    if strategy["type"] != "RollingUpdate" {
        return Ok(());
    }
    let partition = strategy["rollingUpdate"]["partition"].as_i64().unwrap_or(0);
    reach(object, "updatedReplicas", all - partition, "updated")?;
    reach(object, "readyReplicas", all, "ready")?;
    require(count(object, "readyReplicas") == all, "old pods are still to end")?;
    require(partition > 0 || status["currentRevision"] == status["updateRevision"], "the rollout has not finished")
}

/// A number, or a percentage of `all`; a `bias` of 99 rounds that up.
fn share(amount: &Json, all: i64, bias: i64) -> i64 {
    let percent = || text(amount).strip_suffix('%')?.parse::<i64>().ok();
    amount.as_i64().or_else(|| Some(percent()?.saturating_mul(all).saturating_add(bias) / 100)).unwrap_or(0)
}
