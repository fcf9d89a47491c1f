//! The address of an object.

use std::sync::Arc;

use charthouse_check::secrets::holds_secret;
use charthouse_model::release::ObjectRef;
use serde_json::Value;

use super::Manager;
use super::resource::Resource;
use crate::view::group_of;

/// Names an object in whatever version.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub group: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

impl Key {
    pub fn of(id: &ObjectRef) -> Self {
        let group = group_of(&id.api_version).to_owned();
        Self { group, kind: id.kind.clone(), namespace: id.namespace.clone(), name: id.name.clone() }
    }

    pub fn is_crd(&self) -> bool {
        self.group == "apiextensions.k8s.io" && self.kind == "CustomResourceDefinition"
    }

    pub fn is_namespace(&self) -> bool {
        self.group.is_empty() && self.kind == "Namespace"
    }
}

/// An object that the cluster can address, with what a manifest wants it to be.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    pub resource: Arc<Resource>,
    pub id: ObjectRef,
    /// Null where only the address matters.
    pub content: Value,
    /// Its place among the objects of its manifest.
    pub position: usize,
    pub manager: Manager,
    /// The UIDs of the owners that the request has added to the content.
    pub owners: Vec<String>,
}

impl Target {
    pub fn new(resource: &Arc<Resource>, namespace: &str, name: &str) -> Self {
        let namespace = if resource.namespaced { namespace } else { "" };
        let id = ObjectRef::new(&resource.api_version, &resource.kind, namespace, name);
        let (manager, owners) = Default::default();
        Self { resource: resource.clone(), id, content: Value::Null, position: 0, manager, owners }
    }

    pub fn key(&self) -> Key {
        Key::of(&self.id)
    }

    /// Whether it is a Job or a Pod, which as a hook must end before the next one starts.
    pub fn runs(&self) -> bool {
        matches!((self.resource.group(), &*self.id.kind), ("batch", "Job") | ("", "Pod"))
    }

    /// A record holds the values and the manifest, even in a ConfigMap.
    pub(super) fn is_secret(&self) -> bool {
        self.id.kind == "Secret" || self.id.name.starts_with("sh.helm.release.") || holds_secret(&self.content)
    }

    /// Whether it is a Job that the cluster removes when it has run, and so is not missed.
    pub fn expires(&self) -> bool {
        self.id.kind == "Job" && self.content["spec"]["ttlSecondsAfterFinished"].is_number()
    }

    pub fn path(&self) -> String {
        self.resource.path(&self.id.namespace, &self.id.name)
    }
}
