//! The host as one request changes it.

use charthouse_model::{Host, LookupQuery, RenderRequest, Result};
use serde_json::{Value as Json, json};

/// Answers `lookup` from the request's objects before it asks the real host.
pub struct RequestHost<'r> {
    host: &'r dyn Host,
    objects: Vec<&'r Json>,
    is_seeded: bool,
}

impl<'r> RequestHost<'r> {
    pub fn new(request: &'r RenderRequest, host: &'r dyn Host) -> Self {
        let objects = request.lookup.iter().flat_map(|object| match &object["items"] {
            Json::Array(items) if object["kind"].as_str().is_some_and(|kind| kind.ends_with("List")) => &items[..],
            _ => std::slice::from_ref(object),
        });
        Self { host, objects: objects.collect(), is_seeded: request.seed.is_some() }
    }
}

impl Host for RequestHost<'_> {
    fn lookup(&self, query: &LookupQuery<'_>) -> Result<Option<Json>> {
        let of_kind = self
            .objects
            .iter()
            .filter(|object| object["apiVersion"] == query.api_version && object["kind"] == query.kind);
        if of_kind.clone().next().is_none() {
            return self.host.lookup(query);
        }
        // An object without a namespace is found in any, as one of a cluster-wide kind is.
        let mut in_scope = of_kind.filter(|object| match object["metadata"]["namespace"].as_str() {
            None | Some("") => true,
            Some(namespace) => namespace == query.namespace || (query.namespace.is_empty() && query.name.is_empty()),
        });
        if !query.name.is_empty() {
            return Ok(in_scope.find(|object| object["metadata"]["name"] == query.name).map(|&object| object.clone()));
        }
        let mut items: Vec<Json> = in_scope.map(|&object| object.clone()).collect();
        items.sort_by_cached_key(|item| {
            ["namespace", "name"].map(|key| item["metadata"][key].as_str().map(str::to_owned))
        });
        let kind = format!("{}List", query.kind);
        Ok(Some(
            json!({"apiVersion": query.api_version, "kind": kind, "metadata": {"resourceVersion": ""}, "items": items}),
        ))
    }

    /// A seeded render is the same on every machine.
    fn local_time_zone(&self) -> Option<Vec<u8>> {
        if self.is_seeded { None } else { self.host.local_time_zone() }
    }

    fn now(&self) -> i128 {
        self.host.now()
    }

    fn fill_random(&self, bytes: &mut [u8]) -> Result<()> {
        self.host.fill_random(bytes)
    }

    fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        self.host.read_file(path)
    }

    fn share_work(&self, work: &(dyn Fn() + Sync)) {
        self.host.share_work(work);
    }

    fn resolve_name(&self, name: &str) -> Vec<String> {
        self.host.resolve_name(name)
    }

    fn time_zone(&self, name: &str) -> Option<Vec<u8>> {
        self.host.time_zone(name)
    }

    fn fetch_schema(&self, url: &str) -> Result<Option<Vec<u8>>> {
        self.host.fetch_schema(url)
    }

    fn fetch_chart_schema(&self, url: &str) -> Result<Option<Vec<u8>>> {
        self.host.fetch_chart_schema(url)
    }
}
