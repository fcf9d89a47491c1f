//! One release of a batch.

use std::fmt;

use charthouse::{RenderRequest, Values};

use crate::flags::reference::Reference;
use crate::flags::values::strength;

/// What a release has of its own. The flags give the rest.
pub struct Release {
    /// One of `--charts` has none until its chart is loaded.
    pub name: Option<String>,
    /// Where it was asked for, such as `releases.yaml, item 2`.
    pub origin: String,
    pub chart: Reference,
    pub namespace: Option<String>,
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
    pub values: Vec<Values>,
    /// Its folder within `--output-dir`.
    pub folder: Option<String>,
}

impl Release {
    pub fn of_chart(chart: Reference) -> Self {
        Self {
            name: None,
            origin: redacted_name(&chart),
            chart,
            namespace: None,
            kube_version: None,
            api_versions: Vec::new(),
            values: Vec::new(),
            folder: None,
        }
    }

    /// Its values count as if their flags stood before those of the command line.
    pub fn request(&self, shared: &RenderRequest) -> RenderRequest {
        let mut request = shared.clone();
        request.name = self.name.clone().unwrap_or(request.name);
        request.namespace = self.namespace.clone().unwrap_or(request.namespace);
        request.kube_version = self.kube_version.clone().or(request.kube_version);
        request.api_versions.splice(..0, self.api_versions.iter().cloned());
        request.values.splice(..0, self.values.iter().cloned());
        request.values.sort_by_key(strength);
        request
    }
}

/// A URL may hold a password.
fn redacted_name(chart: &Reference) -> String {
    #[cfg(feature = "native")]
    if !chart.is_local {
        return charthouse_net::redacted(&chart.name);
    }
    if chart.is_local { chart.name.clone() } else { "on a server".to_owned() }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "release {name} ({})", self.origin),
            None => write!(f, "chart {}", self.origin),
        }
    }
}
