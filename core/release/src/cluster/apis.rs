//! The APIs that a cluster served at one time.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::version::Info;
use kube::core::GroupVersion;
use kube::core::discovery::v2::{APIGroupDiscovery, GroupVersionKind};
use tokio::time::Instant;

use super::resource::Resource;
use crate::view::group_of;

/// What the cluster served at one time.
pub(crate) struct Discovery {
    pub version: Info,
    /// `.Capabilities.APIVersions`: each `group/version` and `group/version/Kind`.
    pub api_versions: BTreeSet<String>,
    /// By kind, each group's preferred version first.
    resources: HashMap<String, Vec<Arc<Resource>>>,
    /// The versions of groups that exist, but whose kinds could not be read.
    pub(super) unavailable: BTreeSet<String>,
    pub(super) read_at: Instant,
}

impl Discovery {
    pub(super) fn empty(version: Info, read_at: Instant) -> Self {
        Self {
            version,
            api_versions: BTreeSet::new(),
            resources: HashMap::new(),
            unavailable: BTreeSet::new(),
            read_at,
        }
    }

    pub fn find(&self, api_version: &str, kind: &str) -> Option<Arc<Resource>> {
        self.resources.get(kind)?.iter().find(|resource| resource.api_version == api_version).cloned()
    }

    /// The kind in the version that the cluster prefers, for objects whose own version was removed.
    pub fn find_successor(&self, api_version: &str, kind: &str) -> Option<Arc<Resource>> {
        let group = match (group_of(api_version), kind) {
            ("extensions", "Ingress" | "NetworkPolicy") => "networking.k8s.io",
            ("extensions", "PodSecurityPolicy") => "policy",
            ("extensions", _) => "apps",
            (group, _) => group,
        };
        self.resources.get(kind)?.iter().find(|resource| resource.group() == group).cloned()
    }

    /// Each kind that lives in namespaces, in the version that the cluster prefers.
    pub fn namespaced(&self) -> Vec<Arc<Resource>> {
        let mut seen = HashSet::new();
        let all = self.resources.values().flatten().filter(|resource| resource.namespaced);
        all.filter(|resource| seen.insert((resource.group(), &resource.kind))).cloned().collect()
    }

    pub(super) fn add(&mut self, api_version: &str, kind: &str, plural: &str, namespaced: bool) {
        self.api_versions.insert(format!("{api_version}/{kind}"));
        if !plural.contains('/') {
            self.resources.entry(kind.into()).or_default().push(Resource::new(api_version, kind, plural, namespaced));
        }
    }

    pub(super) fn add_aggregated(&mut self, group: APIGroupDiscovery) {
        let name = group.metadata.and_then(|metadata| metadata.name).unwrap_or_default();
        let kind_of = |kind: Option<GroupVersionKind>| kind?.kind.filter(|kind| !kind.is_empty());
        for version in group.versions {
            let api_version = GroupVersion::gv(&name, &version.version.unwrap_or_default()).api_version();
            if version.freshness.as_deref() == Some("Stale") {
                self.unavailable.insert(api_version);
                continue;
            }
            for resource in version.resources {
                if let (Some(kind), Some(plural)) = (kind_of(resource.response_kind), resource.resource) {
                    self.add(&api_version, &kind, &plural, resource.scope.as_deref() == Some("Namespaced"));
                }
                // Helm lists the kinds of subresources too, such as `apps/v1/Scale`.
                let kinds =
                    resource.subresources.into_iter().filter_map(|subresource| kind_of(subresource.response_kind));
                self.api_versions.extend(kinds.map(|kind| format!("{api_version}/{kind}")));
            }
            self.api_versions.insert(api_version);
        }
    }
}
