//! What Kubernetes does about a changed field.

use charthouse_model::{FieldDiff, Object};

use super::fields::is_within;
use super::pairs::{group, is_hook};
use crate::path::Step;

const POD_IMAGES: &str = "spec.containers.*.image spec.initContainers.*.image";

/// The paths that cannot change, and the exceptions within them.
fn frozen_fields(object: &Object) -> (&'static str, &'static str) {
    let is_sealed = object.content["immutable"] == true;
    match (group(object), object.kind.as_str()) {
        ("", "ConfigMap") if is_sealed => ("data binaryData immutable", ""),
        ("", "Secret") if is_sealed => ("type data stringData immutable", ""),
        ("", "Secret") => ("type", ""),
        ("", "Service") => ("spec.clusterIP spec.clusterIPs.* spec.loadBalancerClass", ""),
        ("", "PersistentVolumeClaim") => ("spec", "spec.resources spec.volumeAttributesClassName"),
        ("", "PersistentVolume") => ("spec.csi spec.hostPath spec.local spec.nfs spec.volumeMode", ""),
        ("", "Pod") => (
            "spec",
            "spec.containers.*.image spec.initContainers.*.image spec.activeDeadlineSeconds spec.tolerations \
             spec.schedulingGates",
        ),
        ("apps", "Deployment" | "DaemonSet" | "ReplicaSet") => ("spec.selector", ""),
        ("apps", "StatefulSet") => {
            ("spec.selector spec.serviceName spec.volumeClaimTemplates spec.podManagementPolicy", "")
        }
        ("batch", "Job") => (
            "spec.selector spec.template spec.completions spec.completionMode spec.podFailurePolicy \
             spec.successPolicy spec.backoffLimitPerIndex spec.managedBy",
            "",
        ),
        ("rbac.authorization.k8s.io", "RoleBinding" | "ClusterRoleBinding") => ("roleRef", ""),
        ("storage.k8s.io", "StorageClass") => ("provisioner parameters reclaimPolicy volumeBindingMode", ""),
        ("storage.k8s.io", "CSIDriver") => ("spec.attachRequired spec.volumeLifecycleModes", ""),
        ("scheduling.k8s.io", "PriorityClass") => ("value preemptionPolicy", ""),
        ("networking.k8s.io", "IngressClass") => ("spec.controller", ""),
        ("node.k8s.io", "RuntimeClass") => ("handler", ""),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => ("spec.scope spec.names.kind", ""),
        _ => ("", ""),
    }
}

fn is_within_any(path: &[Step<'_>], patterns: &str) -> bool {
    patterns.split_whitespace().any(|pattern| is_within(path, pattern))
}

pub fn is_immutable(old: &Object, path: &[Step<'_>], field: &FieldDiff) -> bool {
    let (frozen, exceptions) = frozen_fields(old);
    is_within_any(path, frozen) && !is_within_any(path, exceptions) && !only_spells_out_default(path, field)
}

/// Whether one side leaves out what the server would fill in as the other side has it.
fn only_spells_out_default(path: &[Step<'_>], field: &FieldDiff) -> bool {
    let is_blank = |value: &serde_json::Value| value.is_null() || value == "";
    let given = match (is_blank(&field.old), is_blank(&field.new)) {
        (true, _) => &field.new,
        (_, true) => &field.old,
        _ => return false,
    };
    let default = match path.last() {
        // The server keeps an address that it has allocated.
        Some(Step::Key("clusterIP")) => return is_blank(&field.new),
        Some(Step::Key("type")) => "Opaque",
        Some(Step::Key("podManagementPolicy")) => "OrderedReady",
        Some(Step::Key("volumeMode")) => "Filesystem",
        Some(Step::Key("completionMode")) => "NonIndexed",
        Some(Step::Key("reclaimPolicy")) => "Delete",
        Some(Step::Key("volumeBindingMode")) => "Immediate",
        Some(Step::Key("preemptionPolicy")) => "PreemptLowerPriority",
        Some(Step::Key("apiGroup")) => "rbac.authorization.k8s.io",
        _ => "",
    };
    is_blank(given) || given == default
}

pub fn restarts_pods(new: &Object, path: &[Step<'_>]) -> bool {
    let spec = &new.content["spec"];
    match (group(new), new.kind.as_str()) {
        ("", "Pod") => is_within_any(path, POD_IMAGES),
        ("apps", "Deployment" | "StatefulSet" | "DaemonSet")
        | ("argoproj.io", "Rollout")
        | ("apps.openshift.io", "DeploymentConfig") => {
            let rolls = spec["updateStrategy"]["type"] != "OnDelete" && spec["paused"] != true && spec["replicas"] != 0;
            rolls && is_within(path, "spec.template")
        }
        _ => false,
    }
}

/// The built-in API groups that have a dot. Any other with one is a custom resource's, even if it ends in `k8s.io`.
const DOTTED_GROUPS: &str = "admissionregistration apiextensions apiregistration authentication authorization \
    certificates coordination discovery events flowcontrol.apiserver internal.apiserver networking node \
    rbac.authorization resource scheduling storage storagemigration";

/// Whether deleting an object may destroy what no manifest can bring back. Diffs and the rules of deletion share it.
pub fn holds_data(group: &str, kind: &str, content: &serde_json::Value) -> bool {
    match (group, kind) {
        ("", "PersistentVolumeClaim" | "PersistentVolume" | "Namespace" | "Secret") => true,
        ("apiextensions.k8s.io", "CustomResourceDefinition") => true,
        // Such a StatefulSet takes its claims along.
        ("apps", "StatefulSet") => content["spec"]["persistentVolumeClaimRetentionPolicy"]["whenDeleted"] == "Delete",
        (group, _) => {
            let name = group.strip_suffix(".k8s.io");
            group.contains('.') && !DOTTED_GROUPS.split(' ').any(|built_in| Some(built_in) == name)
        }
    }
}

/// Whether data is lost when an upgrade drops the object. No upgrade deletes a hook, or what asks to be kept.
pub fn loses_data(object: &Object) -> bool {
    let policy = object.content["metadata"]["annotations"]["helm.sh/resource-policy"].as_str().unwrap_or_default();
    holds_data(group(object), &object.kind, &object.content)
        && !is_hook(object)
        && !policy.trim().eq_ignore_ascii_case("keep")
}
