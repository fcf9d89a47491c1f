//! The order in which kinds are installed.

use charthouse_model::Dialect;

const INSTALL_ORDER: [&str; 38] = [
    "PriorityClass",
    "Namespace",
    "NetworkPolicy",
    "ResourceQuota",
    "LimitRange",
    "PodSecurityPolicy",
    "PodDisruptionBudget",
    "ServiceAccount",
    "Secret",
    "SecretList",
    "ConfigMap",
    "StorageClass",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "CustomResourceDefinition",
    "ClusterRole",
    "ClusterRoleList",
    "ClusterRoleBinding",
    "ClusterRoleBindingList",
    "Role",
    "RoleList",
    "RoleBinding",
    "RoleBindingList",
    "Service",
    "DaemonSet",
    "Pod",
    "ReplicationController",
    "ReplicaSet",
    "Deployment",
    "HorizontalPodAutoscaler",
    "StatefulSet",
    "Job",
    "CronJob",
    "IngressClass",
    "Ingress",
    "APIService",
    "MutatingWebhookConfiguration",
    "ValidatingWebhookConfiguration",
];

/// Kinds sort by this, then by name: those that Helm does not know come last.
pub fn install_rank(kind: &str) -> usize {
    INSTALL_ORDER.iter().position(|&known| known == kind).unwrap_or(INSTALL_ORDER.len())
}

/// As [`install_rank`], for the Helm that renders.
pub fn install_rank_in(kind: &str, dialect: &Dialect) -> usize {
    let is_unknown = !dialect.orders_webhooks && kind.ends_with("WebhookConfiguration");
    if is_unknown { INSTALL_ORDER.len() } else { install_rank(kind) }
}
