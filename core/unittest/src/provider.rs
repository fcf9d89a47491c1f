//! `kubernetesProvider`: what `lookup` finds in a test, by the rules of client-go's fake cluster.

use charthouse_model::{Error, ErrorCode, Host, LookupQuery, Result};
use serde_json::Value as Json;

use crate::suite::{Kind, Setup};
use crate::yaml::{Flaw, to_json};

/// The host of one test, which has no other cluster.
pub struct Provider<'p> {
    host: &'p dyn Host,
    kinds: Vec<&'p Kind<'p>>,
    /// Each with its group, its version and the plural of its kind.
    objects: Vec<([String; 3], Json)>,
}

impl<'p> Provider<'p> {
    /// For a kind that both describe, the suite wins.
    pub fn new(host: &'p dyn Host, suite: &'p Setup<'p>, test: &'p Setup<'p>) -> Result<Self, Flaw> {
        let mut objects = Vec::new();
        for &node in test.objects.iter().chain(suite.objects) {
            let [api_version, kind] = ["apiVersion", "kind"].map(|key| node.get(key).map_or("", |node| node.text));
            let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
            objects.push(([group.into(), version.into(), plural(kind)], to_json(node)?));
        }
        Ok(Self { host, kinds: suite.kinds.iter().chain(&test.kinds).collect(), objects })
    }
}

/// The fake cluster guesses it.
fn plural(kind: &str) -> String {
    let name = kind.to_ascii_lowercase();
    match name.strip_suffix('y') {
        Some(stem) => [stem, "ies"].concat(),
        None if name.ends_with("endpoints") => name,
        None if name.ends_with('s') => name + "es",
        None => name + "s",
    }
}

fn metadata<'j>(object: &'j Json, key: &str) -> &'j str {
    object["metadata"][key].as_str().unwrap_or_default()
}

impl Host for Provider<'_> {
    fn lookup(&self, query: &LookupQuery<'_>) -> Result<Option<Json>> {
        if self.objects.is_empty() {
            return Ok(None);
        }
        let name = [query.api_version, "/", query.kind].concat();
        let kind = self.kinds.iter().find(|kind| kind.name == name.trim_start_matches('/'));
        let namespace = if kind.is_some_and(|kind| kind.is_namespaced) { query.namespace } else { "" };
        let of_kind = self.objects.iter().filter(|(resource, _)| kind.is_some_and(|kind| *resource == kind.resource));
        let mut of_kind = of_kind.map(|(_, object)| object).peekable();
        if !query.name.is_empty() {
            return Ok(of_kind
                .find(|it| metadata(it, "name") == query.name && metadata(it, "namespace") == namespace)
                .cloned());
        }
        let Some(&first) = of_kind.peek() else {
            let message = format!("to list {name}, `kubernetesProvider` needs it in its `scheme`, and an object of it");
            return Err(Error::new(ErrorCode::TemplateExecution, message));
        };
        let version = (of_kind.clone().count() + 1).to_string();
        let mut items: Vec<&Json> =
            of_kind.filter(|it| namespace.is_empty() || metadata(it, "namespace") == namespace).collect();
        items.sort_by_cached_key(|&item| (metadata(item, "namespace"), metadata(item, "name")));
        let kind = [first["kind"].as_str().unwrap_or_default(), "List"].concat();
        let mut list = Json::Null;
        list["kind"] = kind.into();
        list["metadata"]["continue"] = "".into();
        list["metadata"]["resourceVersion"] = version.into();
        list["apiVersion"] = first["apiVersion"].clone();
        list["items"] = Json::Array(items.into_iter().cloned().collect());
        Ok(Some(list))
    }

    fn now(&self) -> i128 {
        self.host.now()
    }

    fn fill_random(&self, bytes: &mut [u8]) -> Result<()> {
        self.host.fill_random(bytes)
    }

    fn time_zone(&self, name: &str) -> Option<Vec<u8>> {
        self.host.time_zone(name)
    }

    fn local_time_zone(&self) -> Option<Vec<u8>> {
        self.host.local_time_zone()
    }

    fn fetch_chart_schema(&self, url: &str) -> Result<Option<Vec<u8>>> {
        self.host.fetch_chart_schema(url)
    }

    fn share_work(&self, work: &(dyn Fn() + Sync)) {
        self.host.share_work(work);
    }
}
