//! Helm 3's `--recreate-pods`.

use charthouse_model::Result;
use charthouse_model::release::{Action, Cascade};
use serde_json::Value;

use super::Executor;
use crate::cluster::{Meta, Preconditions, Resource, Target};
use crate::plan::Step;
use crate::ready::builtin_kind;
use crate::view::KubeObject;
use crate::wait::pods;

const WORKLOADS: [&str; 5] = ["DaemonSet", "Deployment", "ReplicaSet", "ReplicationController", "StatefulSet"];

impl Executor {
    /// Helm deletes every pod that a selector matches. Here only those go that their workload will make again.
    pub async fn recreate_pods(&self, steps: &[Step]) -> Result<()> {
        let resource = Resource::new("v1", "Pod", "pods", true);
        for workload in steps.iter().map(|step| &step.object).filter(|live| WORKLOADS.contains(&builtin_kind(live))) {
            for pod in pods::of(&self.client, workload).await?.iter().filter(|pod| controls(workload, pod)) {
                let id = pods::id(pod);
                let same = Preconditions { uid: Some(pod.uid().to_owned()), resource_version: None };
                self.client
                    .delete(&Target::new(&resource, &id.namespace, &id.name), Cascade::Background, &same)
                    .await?;
                self.report.note(&id, Action::Deleted);
            }
        }
        Ok(())
    }
}

fn controls(workload: &Value, pod: &Value) -> bool {
    // A Deployment owns its pods through a ReplicaSet of this name.
    let replica_set = format!("{}-{}", workload.name(), pod.label("pod-template-hash"));
    Meta::of(pod).owner_references.iter().any(|owner| {
        owner.uid == workload.uid()
            || (workload.kind() == "Deployment" && owner.kind == "ReplicaSet" && owner.name == replica_set)
    })
}
