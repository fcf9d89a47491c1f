//! CRDs that an operation is about to write. It renders and plans as if they were there.

use std::sync::Arc;

use charthouse_net::locked;
use serde_json::Value;

use super::client::Client;
use super::resource::Resource;
use crate::view::{Crd, KubeObject};

impl Client {
    /// Of `documents`, only the CRDs count.
    pub(crate) fn foresee<'d>(&self, documents: impl Iterator<Item = &'d Value>) {
        *locked(&self.foreseen) = documents.filter(|each| each.kind() == "CustomResourceDefinition").cloned().collect();
    }

    pub(crate) fn foreseen_crd(&self, name: &str) -> Option<Value> {
        locked(&self.foreseen).iter().find(|crd| crd.name() == name).cloned()
    }

    pub(crate) fn foreseen_resources(&self) -> Vec<Arc<Resource>> {
        locked(&self.foreseen).iter().flat_map(resources_of).collect()
    }
}

/// The kind that a CRD defines, in each version that it serves, the stored one first.
pub(crate) fn resources_of(crd: &Value) -> Vec<Arc<Resource>> {
    let crd = Crd(crd);
    let mut served: Vec<_> = crd.versions().filter(|version| version.is_served).collect();
    served.sort_by_key(|version| !version.is_storage);
    let resource = |version: &str| {
        let api_version = format!("{}/{version}", crd.defined_group());
        Resource::new(&api_version, crd.defined_kind(), crd.plural(), crd.is_namespaced())
    };
    served.iter().map(|version| resource(version.name)).collect()
}
