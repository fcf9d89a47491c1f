//! A CustomResourceDefinition.

use serde_json::Value;

use crate::json::{items, text};

#[derive(Clone, Copy)]
pub(crate) struct Crd<'j>(pub &'j Value);

pub(crate) struct CrdVersion<'j> {
    pub name: &'j str,
    pub is_served: bool,
    pub is_storage: bool,
    pub schema: &'j Value,
}

impl<'j> Crd<'j> {
    pub fn spec(self) -> &'j Value {
        &self.0["spec"]
    }

    /// Whether it defines this kind.
    pub fn defines(self, group: &str, kind: &str) -> bool {
        self.defined_group() == group && self.defined_kind() == kind
    }

    pub fn defined_group(self) -> &'j str {
        text(&self.spec()["group"])
    }

    pub fn defined_kind(self) -> &'j str {
        text(&self.spec()["names"]["kind"])
    }

    pub fn plural(self) -> &'j str {
        text(&self.spec()["names"]["plural"])
    }

    pub fn is_namespaced(self) -> bool {
        self.spec()["scope"] == "Namespaced"
    }

    pub fn versions(self) -> impl Iterator<Item = CrdVersion<'j>> {
        items(&self.spec()["versions"]).iter().map(|version| CrdVersion {
            name: text(&version["name"]),
            is_served: version["served"] == true,
            is_storage: version["storage"] == true,
            schema: &version["schema"],
        })
    }

    /// The versions in which objects may be stored.
    pub fn stored_versions(self) -> impl Iterator<Item = &'j str> {
        items(&self.0["status"]["storedVersions"]).iter().map(text)
    }
}
