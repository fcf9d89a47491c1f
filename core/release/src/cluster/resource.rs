//! The kinds of a cluster, and their paths.

use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::view::group_of;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b':');

/// A kind in one version.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Resource {
    pub api_version: String,
    pub kind: String,
    pub plural: String,
    pub namespaced: bool,
}

impl Resource {
    /// For kinds that every cluster has; [`Client::resource`] finds the others.
    pub fn new(api_version: &str, kind: &str, plural: &str, namespaced: bool) -> Arc<Self> {
        Arc::new(Self { api_version: api_version.into(), kind: kind.into(), plural: plural.into(), namespaced })
    }

    /// Empty for the core group.
    pub fn group(&self) -> &str {
        group_of(&self.api_version)
    }

    /// The path of an object, or with an empty name of its collection. An empty namespace means all.
    pub fn path(&self, namespace: &str, name: &str) -> String {
        let mut path = root_of(&self.api_version);
        if self.namespaced && !namespace.is_empty() {
            path += "/namespaces/";
            path.extend(utf8_percent_encode(namespace, ESCAPED));
        }
        path.extend(["/", &self.plural]);
        if !name.is_empty() {
            path.push('/');
            path.extend(utf8_percent_encode(name, ESCAPED));
        }
        path
    }
}

pub(super) fn root_of(api_version: &str) -> String {
    format!("/{}/{api_version}", if api_version.contains('/') { "apis" } else { "api" })
}
