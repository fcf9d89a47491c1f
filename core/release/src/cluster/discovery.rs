//! Asking the cluster which kinds it serves.
//!
//! The documents are read into kube's types. Its `Discovery` fails as a whole if one group's server is down, or else
//! takes that group for empty, which would orphan the group's objects.

use std::sync::Arc;

use charthouse_model::{ErrorCode, Result};
use charthouse_net::{locked, retryable};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIResourceList};
use k8s_openapi::apimachinery::pkg::version::Info;
use kube::core::discovery::v2::{ACCEPT_AGGREGATED_DISCOVERY_V2, APIGroupDiscovery};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::Instant;

use super::apis::Discovery;
use super::call::Call;
use super::client::Client;
use super::resource::{Resource, root_of};
use crate::tasks::concurrently;

/// What `/api` and `/apis` answer. Newer servers give every group's kinds at once, and older ones only its versions.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Listing {
    items: Vec<APIGroupDiscovery>,
    /// Those of the core group.
    versions: Vec<String>,
    groups: Vec<APIGroup>,
}

impl Client {
    /// The cached list of APIs, read anew if it is too old.
    pub(crate) async fn discovery(&self) -> Result<Arc<Discovery>> {
        self.discovery_unless(|known| known.read_at.elapsed() > self.options().discovery_max_age).await
    }

    /// The list of APIs as it is now, such as after a CRD was created.
    pub(crate) async fn rediscover(&self) -> Result<Arc<Discovery>> {
        let asked_at = Instant::now();
        self.discovery_unless(|known| known.read_at < asked_at).await
    }

    /// Has the next use read the list of APIs anew, if objects of this kind change it.
    pub(crate) fn note_write(&self, resource: &Resource) {
        if matches!(resource.group(), "apiextensions.k8s.io" | "apiregistration.k8s.io") {
            self.connection.forget_apis();
        }
    }

    /// A kind, or None if a fresh look does not find it either.
    pub(crate) async fn resource(&self, api_version: &str, kind: &str) -> Result<Option<Arc<Resource>>> {
        let mut known = self.discovery().await?;
        if known.find(api_version, kind).is_none() && known.read_at < self.started_at {
            known = self.rediscover().await?;
        }
        // To take its objects for absent would orphan them.
        if known.unavailable.contains(api_version) {
            return Err(retryable(ErrorCode::Unavailable, format!("the cluster's API {api_version} is not available")));
        }
        let is_it = |resource: &Arc<Resource>| resource.api_version == api_version && resource.kind == kind;
        Ok(known.find(api_version, kind).or_else(|| self.foreseen_resources().into_iter().find(is_it)))
    }

    /// A JSON document that changes only with the cluster's APIs, such as an OpenAPI schema. None for 404.
    pub(crate) async fn cached_document(&self, path: &str) -> Result<Option<Arc<Value>>> {
        let mut documents = self.connection.documents.lock().await;
        if let Some(document) = documents.get(path) {
            return Ok(document.clone());
        }
        let document = self.send(&Call::get(path)).await?.optional_json()?.map(Arc::new);
        documents.insert(path.to_owned(), document.clone());
        Ok(document)
    }

    async fn discovery_unless(&self, is_stale: impl Fn(&Discovery) -> bool) -> Result<Arc<Discovery>> {
        let mut cached = self.connection.discovery.lock().await;
        let changed_at = *locked(&self.connection.apis_changed_at);
        if let Some(known) = cached.as_ref().filter(|known| !is_stale(known) && Some(known.read_at) >= changed_at) {
            return Ok(known.clone());
        }
        let fresh = Arc::new(self.discover().await?);
        if cached.replace(fresh.clone()).is_none_or(|old| old.version != fresh.version) {
            self.connection.documents.lock().await.clear();
        }
        Ok(fresh)
    }

    async fn discover(&self) -> Result<Discovery> {
        let read_at = Instant::now();
        let (version, core, groups) = tokio::try_join!(
            self.document::<Info>(Call::get("/version")),
            self.document::<Listing>(Call::get("/api").accept(ACCEPT_AGGREGATED_DISCOVERY_V2)),
            self.document::<Listing>(Call::get("/apis").accept(ACCEPT_AGGREGATED_DISCOVERY_V2)),
        )?;
        let mut found = Discovery::empty(version, read_at);
        core.items.into_iter().chain(groups.items).for_each(|group| found.add_aggregated(group));
        let mut unlisted = core.versions;
        unlisted
            .extend(groups.groups.into_iter().flat_map(|group| group.versions).map(|version| version.group_version));
        let reads: Vec<_> =
            unlisted.iter().map(|name| self.document::<APIResourceList>(Call::get(root_of(name)))).collect();
        let lists = concurrently(reads).await;
        // As in Helm, a group whose own server is down is left out.
        for (api_version, list) in unlisted.into_iter().zip(lists) {
            let Ok(list) = list else {
                found.unavailable.insert(api_version);
                continue;
            };
            for resource in list.resources {
                found.add(&api_version, &resource.kind, &resource.name, resource.namespaced);
            }
            found.api_versions.insert(api_version);
        }
        Ok(found)
    }

    async fn document<T: DeserializeOwned>(&self, call: Call) -> Result<T> {
        self.send(&call).await?.typed()
    }
}
