//! The kinds that a version of Kubernetes serves unless it is told otherwise.

use super::{BUNDLE, Kind, Kubernetes, Minor};

/// From this version on, a new beta API is off by default.
const FIRST_WITHOUT_BETAS: Minor = 24;

pub struct ServedKind {
    pub api_version: String,
    pub name: String,
    pub is_namespaced: bool,
}

pub fn served_kinds(minor: Minor) -> Vec<ServedKind> {
    let kubernetes = Kubernetes::new(BUNDLE, &format!("v1.{minor}"));
    let is_on = |kind: &&Kind<'_>| {
        (kind.introduced..kind.removed.unwrap_or(Minor::MAX)).contains(&kubernetes.minor)
            && !kind.api_version.contains("alpha")
            && (!kind.api_version.contains("beta") || kind.introduced < FIRST_WITHOUT_BETAS)
    };
    // The bundle has no scope for an API that was removed long ago, but it has that of its namesake.
    let is_cluster_wide = |name: &str| {
        let namesake = kubernetes.kinds.iter().find(|other| other.name == name && other.shape.is_some());
        namesake.map(|other| other.is_cluster_wide).or((name == "PodSecurityPolicy").then_some(true))
    };
    let served = |kind: &Kind<'_>| {
        let is_namespaced = !is_cluster_wide(kind.name)?;
        Some(ServedKind { api_version: kind.api_version.into(), name: kind.name.into(), is_namespaced })
    };
    kubernetes.kinds.iter().filter(is_on).filter_map(served).collect()
}
