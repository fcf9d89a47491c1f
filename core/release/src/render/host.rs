//! The system's host, with a cluster behind `lookup`.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use charthouse_model::{Error, ErrorCode, Host, LookupQuery, Object, Result};
use charthouse_net::locked;
use serde_json::{Value, json};
use tokio::runtime::Handle;

use super::overlay::{Address, Overlay, address_of};
use crate::cluster::{Client, Selector, Target};
use crate::control::SharedHost;

/// The files that a request names. Each is read once, as it may be a pipe.
pub(crate) type Files = Arc<Mutex<HashMap<String, Vec<u8>>>>;

/// What `lookup` has found, by API version, kind, namespace and name.
type Found = Arc<Mutex<HashMap<Address, Option<Value>>>>;

#[derive(Clone)]
pub(crate) struct LiveHost {
    pub(super) client: Client,
    system: SharedHost,
    runtime: Handle,
    files: Files,
    /// None in a dry run without the server.
    found: Option<Found>,
    overlay: Arc<Overlay>,
    varied: Arc<AtomicBool>,
}

impl LiveHost {
    pub fn new(client: &Client, files: &Files, looks_up: bool) -> Self {
        Self {
            client: client.clone(),
            system: client.host(),
            runtime: Handle::current(),
            files: files.clone(),
            found: looks_up.then(Arc::default),
            overlay: Arc::default(),
            varied: Arc::default(),
        }
    }

    /// The same host, with a memory of its own for what `lookup` finds.
    pub fn apart(&self) -> Self {
        Self { found: self.found.as_ref().map(|_| Arc::default()), ..self.clone() }
    }

    /// Whether a render has asked for the time or for entropy.
    pub fn has_varied(&self) -> bool {
        self.varied.load(Ordering::Relaxed)
    }

    /// Whether `lookup` was asked for the object, or for a list that would hold it.
    pub(super) fn was_asked_for(&self, object: &Object, namespace: &str) -> bool {
        let Some(found) = &self.found else { return false };
        let [api_version, kind, namespace, name] = address_of(object, namespace);
        let scopes = [[&*namespace, &name], [&namespace, ""], ["", ""]];
        let asked = |[namespace, name]: [&str; 2]| [&*api_version, &kind, namespace, name].map(str::to_owned);
        scopes.into_iter().any(|scope| locked(found).contains_key(&asked(scope)))
    }

    /// Whether `lookup` was asked for nothing but these objects.
    pub(super) fn was_asked_only_for(&self, objects: &[Object], namespace: &str) -> bool {
        let own: HashSet<Address> = objects.iter().map(|object| address_of(object, namespace)).collect();
        self.found.iter().all(|found| locked(found).keys().all(|asked| own.contains(asked)))
    }

    /// From now on `lookup` does not find these objects.
    pub(super) fn hide(&mut self, objects: &[&Object], namespace: &str) {
        Arc::make_mut(&mut self.overlay).hide(objects, namespace);
    }

    /// From now on `lookup` finds a missing Secret or ConfigMap as it is `stored`, so that a kept password stays.
    pub fn assume_restored(&mut self, stored: &[Object], namespace: &str) {
        Arc::make_mut(&mut self.overlay).restore(stored, namespace);
    }

    async fn ask(&self, query: &LookupQuery<'_>) -> Result<Option<Value>> {
        let LookupQuery { api_version, kind, namespace, name, .. } = *query;
        let Some(resource) = self.client.resource(api_version, kind).await? else {
            // Helm finds nothing of a kind that its group lacks, but fails if the cluster lacks the group's version.
            let is_foreseen =
                self.client.foreseen_resources().iter().any(|resource| resource.api_version == api_version);
            if is_foreseen || self.client.discovery().await?.api_versions.contains(api_version) {
                return Ok(None);
            }
            return Err(Error::new(ErrorCode::NotFound, format!("the cluster does not serve {kind} in {api_version}")));
        };
        if !name.is_empty() {
            let foreseen = || self.client.foreseen_crd(name).filter(|_| kind == "CustomResourceDefinition");
            return Ok(self.client.get(&Target::new(&resource, namespace, name)).await?.or_else(foreseen));
        }
        let list = match self.client.list(&resource, namespace, &Selector::default()).await {
            Err(error) if error.code == ErrorCode::NotFound && self.client.foreseen_resources().contains(&resource) => {
                Default::default()
            }
            list => list?,
        };
        let kind = format!("{kind}List");
        let metadata = json!({"resourceVersion": list.resource_version});
        Ok(Some(json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "items": list.items})))
    }
}

impl Host for LiveHost {
    fn lookup(&self, query: &LookupQuery<'_>) -> Result<Option<Value>> {
        let Some(found) = &self.found else { return Ok(None) };
        let key = [query.api_version, query.kind, query.namespace, query.name].map(str::to_owned);
        let mut found = locked(found);
        if !found.contains_key(&key) {
            found.insert(key.clone(), self.runtime.block_on(self.client.cancellable(self.ask(query)))?);
        }
        Ok(self.overlay.apply(query, found[&key].clone()))
    }

    fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        let mut files = locked(&self.files);
        if !files.contains_key(path) {
            files.insert(path.to_owned(), self.system.read_file(path)?);
        }
        Ok(files[path].clone())
    }

    fn now(&self) -> i128 {
        self.varied.store(true, Ordering::Relaxed);
        self.system.now()
    }

    fn fill_random(&self, bytes: &mut [u8]) -> Result<()> {
        self.varied.store(true, Ordering::Relaxed);
        self.system.fill_random(bytes)
    }

    fn share_work(&self, work: &(dyn Fn() + Sync)) {
        self.system.share_work(work);
    }

    fn resolve_name(&self, name: &str) -> Vec<String> {
        self.system.resolve_name(name)
    }

    fn time_zone(&self, name: &str) -> Option<Vec<u8>> {
        self.system.time_zone(name)
    }

    fn local_time_zone(&self) -> Option<Vec<u8>> {
        self.system.local_time_zone()
    }

    fn fetch_schema(&self, url: &str) -> Result<Option<Vec<u8>>> {
        self.system.fetch_schema(url)
    }

    fn fetch_chart_schema(&self, url: &str) -> Result<Option<Vec<u8>>> {
        self.system.fetch_chart_schema(url)
    }
}
