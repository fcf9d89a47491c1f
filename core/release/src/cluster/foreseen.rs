//! CRDs that an operation is about to write. It renders and plans as if they were there.

use std::sync::Arc;

use serde_json::Value;

use super::client::Client;
use super::resource::Resource;
use crate::json::{items, text};
use crate::tasks::locked;

impl Client {
    /// Of `documents`, only the CRDs count.
    pub(crate) fn foresee<'d>(&self, documents: impl Iterator<Item = &'d Value>) {
        *locked(&self.foreseen) =
            documents.filter(|each| each["kind"] == "CustomResourceDefinition").cloned().collect();
    }

    pub(crate) fn foreseen_crd(&self, name: &str) -> Option<Value> {
        locked(&self.foreseen).iter().find(|crd| crd["metadata"]["name"] == name).cloned()
    }

    pub(crate) fn foreseen_resources(&self) -> Vec<Arc<Resource>> {
        locked(&self.foreseen).iter().flat_map(resources_of).collect()
    }
}

/// The kind that a CRD defines, in each version that it serves, the stored one first.
pub(crate) fn resources_of(crd: &Value) -> Vec<Arc<Resource>> {
    let (spec, names) = (&crd["spec"], &crd["spec"]["names"]);
    let mut served: Vec<&Value> = items(&spec["versions"]).iter().filter(|version| version["served"] == true).collect();
    served.sort_by_key(|version| version["storage"] != true);
    let resource = |version: &Value| {
        let api_version = format!("{}/{}", text(&spec["group"]), text(&version["name"]));
        Resource::new(&api_version, text(&names["kind"]), text(&names["plural"]), spec["scope"] == "Namespaced")
    };
    served.into_iter().map(resource).collect()
}
