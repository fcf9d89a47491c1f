//! Whom a live object belongs to.

use crate::cluster::Meta;
use crate::manifest::{MANAGED_BY, RELEASE_NAME, RELEASE_NAMESPACE};

/// A release.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Owner {
    pub name: String,
    pub namespace: String,
}

impl Owner {
    /// The release that an object's annotations name.
    pub fn of(object: &Meta) -> Option<Self> {
        let [name, namespace] = [RELEASE_NAME, RELEASE_NAMESPACE].map(|key| object.annotation(key).to_owned());
        (!name.is_empty() && !namespace.is_empty()).then_some(Self { name, namespace })
    }

    pub fn owns(&self, object: &Meta) -> bool {
        self.why_foreign(object).is_none()
    }

    /// None if the object is this release's.
    pub fn why_foreign(&self, object: &Meta) -> Option<String> {
        match Self::of(object) {
            None => Some("it belongs to no release".to_owned()),
            Some(Self { name, namespace }) if name != self.name || namespace != self.namespace => {
                Some(format!("it belongs to release {name:?} in namespace {namespace:?}"))
            }
            Some(_) if object.label(MANAGED_BY) != "Helm" => Some(format!("its label {MANAGED_BY} is not \"Helm\"")),
            Some(_) => None,
        }
    }
}
