use serde::{Deserialize, Serialize};

/// An object that owns a release's objects, such as an operator's custom resource. The cluster deletes them with it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(extend("required" = ["apiVersion", "kind", "name"])))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct OwnerReference {
    /// Such as `example.com/v1`.
    pub api_version: String,
    /// The owner's kind.
    pub kind: String,
    /// The owner's name.
    pub name: String,
    /// The owner's namespace, if its kind has one; by default the release's.
    pub namespace: Option<String>,
    /// The UID that the owner must have; by default it is looked up.
    pub uid: Option<String>,
    /// Marks the owner as the one controller of each object.
    pub controller: bool,
    /// Makes a foreground deletion of the owner wait for each object.
    pub block_owner_deletion: bool,
}

impl OwnerReference {
    /// A reference to the object of this name.
    pub fn new(api_version: &str, kind: &str, name: &str) -> Self {
        Self { api_version: api_version.into(), kind: kind.into(), name: name.into(), ..Self::default() }
    }
}
