//! The status that the cluster's controllers and nodes would give an object, at once.

use charthouse_model::release::FaultPoint;
use serde_json::{Value, json};

use crate::State;
use crate::faults::{Faults, Trouble};
use crate::json::{items, map_at, set, text};
use crate::kinds::{CRD, Kind};
use crate::store::Address;

/// Of the node and of every load balancer, from a range that is kept for examples.
pub const EXTERNAL_ADDRESS: &str = "192.0.2.1";
/// The reason in a condition that a fault has caused.
const FAULT: &str = "Fault";
const AWAITED: [&str; 8] = [
    "DaemonSet",
    "Deployment",
    "Job",
    "PersistentVolumeClaim",
    "Pod",
    "ReplicaSet",
    "ReplicationController",
    "StatefulSet",
];

pub fn reconcile(kind: &Kind, address: &Address, object: &mut Value, faults: &mut Faults) {
    if has_ended(kind, &object["status"]) {
        return;
    }
    let is_awaited = !kind.is_builtin || AWAITED.contains(&kind.builtin());
    let mut status = match is_awaited.then(|| faults.trouble(address, object)).flatten() {
        Some(trouble) => troubled(kind, object, &trouble),
        None => healthy(kind, object),
    };
    if kind.builtin() == "Pod" && status["phase"] != "Pending" {
        let containers = items(&object["spec"]["containers"]).iter();
        status["containerStatuses"] = containers.map(|container| json!({"name": container["name"]})).collect();
    }
    set(map_at(object, &[]), "status", status);
}

fn has_ended(kind: &Kind, status: &Value) -> bool {
    let is_end = |condition: &Value| matches!(text(&condition["type"]), "Complete" | "Failed");
    match kind.builtin() {
        "Job" => items(&status["conditions"]).iter().any(is_end),
        "Pod" => matches!(text(&status["phase"]), "Succeeded" | "Failed"),
        _ => false,
    }
}

fn conditions(types: &[&str]) -> Value {
    types.iter().map(|name| json!({"type": name, "status": "True"})).collect()
}

fn healthy(kind: &Kind, object: &Value) -> Value {
    let spec = &object["spec"];
    let generation = &object["metadata"]["generation"];
    let counts = |names: &[&str], count: &Value| -> Value {
        let counts = names.iter().map(|name| (*name, count.clone()));
        counts.chain([("observedGeneration", generation.clone())]).collect()
    };
    let replicas = |more: &[&str]| {
        counts(&[&["replicas", "readyReplicas", "availableReplicas"], more].concat(), &spec["replicas"])
    };
    match kind.builtin() {
        "Deployment" => {
            let mut status = replicas(&["updatedReplicas"]);
            status["conditions"] = conditions(&["Available", "Progressing"]);
            status["conditions"][1]["reason"] = "NewReplicaSetAvailable".into();
            status
        }
        "StatefulSet" => replicas(&["currentReplicas", "updatedReplicas"]),
        "ReplicaSet" | "ReplicationController" => replicas(&["fullyLabeledReplicas"]),
        "DaemonSet" => {
            let scheduled = ["desiredNumberScheduled", "currentNumberScheduled", "updatedNumberScheduled"];
            counts(&[&scheduled[..], &["numberReady", "numberAvailable"]].concat(), &1.into())
        }
        "Job" => {
            json!({"startTime": object["metadata"]["creationTimestamp"], "succeeded": 1, "conditions": conditions(&["Complete"])})
        }
        "Pod" if matches!(text(&spec["restartPolicy"]), "Never" | "OnFailure") => json!({"phase": "Succeeded"}),
        "Pod" => json!({"phase": "Running", "conditions": conditions(&["Ready"])}),
        "PersistentVolumeClaim" => json!({"phase": "Bound"}),
        "Service" if spec["type"] == "LoadBalancer" => json!({"loadBalancer": {"ingress": [{"ip": EXTERNAL_ADDRESS}]}}),
        "Service" => json!({"loadBalancer": {}}),
        "Namespace" => json!({"phase": "Active"}),
        CRD => {
            let mut stored = items(&object["status"]["storedVersions"]).to_vec();
            for version in items(&spec["versions"]).iter().filter(|version| version["storage"] == true) {
                stored.extend((!stored.contains(&version["name"])).then(|| version["name"].clone()));
            }
            json!({"conditions": conditions(&["NamesAccepted", "Established"]), "storedVersions": stored})
        }
        _ if is_troubled(object) => Value::Null,
        _ => object["status"].clone(),
    }
}

fn is_troubled(object: &Value) -> bool {
    object["status"]["conditions"][0]["reason"] == FAULT
}

fn troubled(kind: &Kind, object: &Value, Trouble { at, message }: &Trouble) -> Value {
    let condition = match (at, kind.builtin()) {
        (FaultPoint::Hang, _) => "Reconciling",
        (_, "Job") => "Failed",
        _ => "Stalled",
    };
    let mut status =
        json!({"conditions": [{"type": condition, "status": "True", "reason": FAULT, "message": message}]});
    match kind.builtin() {
        "Pod" if *at == FaultPoint::Hook => status = json!({"phase": "Failed", "reason": FAULT, "message": message}),
        "Pod" | "PersistentVolumeClaim" => status["phase"] = "Pending".into(),
        "DaemonSet" => status["desiredNumberScheduled"] = 1.into(),
        _ => {}
    }
    set(map_at(&mut status, &[]), "observedGeneration", object["metadata"]["generation"].clone());
    status
}

impl State {
    /// Brings the objects that are there into line with the faults that last. Any other keeps its status.
    pub fn review_statuses(&mut self) {
        let mut lasting = self.faults.lasting();
        let objects: Vec<_> = self.store.all().map(|(address, object)| (address.clone(), object.clone())).collect();
        for (address, before) in objects {
            let kind = self.find_kind(|kind| kind.group() == address.group && kind.name == address.kind);
            let (Some(kind), mut object) = (kind, before.clone()) else { continue };
            let is_concerned =
                lasting.trouble(&address, &object).is_some() || (is_troubled(&object) && self.faults.is_empty());
            if is_concerned {
                reconcile(&kind, &address, &mut object, &mut lasting);
            }
            if object != before {
                self.store.put(&address, object);
            }
        }
    }
}
