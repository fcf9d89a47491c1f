//! Reading and writing objects.

use charthouse_model::release::Cascade;
use charthouse_model::{ErrorCode, Result};
use charthouse_net::retryable;
use http::{Method, StatusCode};
use serde::Serialize;
use serde_json::{Value, json};

use super::call::Call;
use super::client::Client;
use super::resource::Resource;
use super::target::Target;
use crate::json::text;
use crate::view::KubeObject;

const PAGE_SIZE: &str = "500";
const METADATA_ONLY: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

/// Which objects of a kind to list or watch. Empty parts match all.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selector {
    pub labels: String,
    pub fields: String,
    /// Lists only `metadata`.
    pub metadata_only: bool,
}

impl Selector {
    pub fn labels(labels: impl Into<String>) -> Self {
        Self { labels: labels.into(), ..Self::default() }
    }

    pub fn metadata() -> Self {
        Self { metadata_only: true, ..Self::default() }
    }

    /// One object. RBAC can allow a watch of it, if the request names it.
    pub fn named(name: &str) -> Self {
        Self::fields(format!("metadata.name={}", name.replace(',', "\\,").replace('=', "\\=")))
    }

    pub fn fields(fields: impl Into<String>) -> Self {
        Self { fields: fields.into(), ..Self::default() }
    }

    fn call(&self, resource: &Resource, namespace: &str) -> Call {
        Call::get(resource.path(namespace, ""))
            .query("labelSelector", &self.labels)
            .query("fieldSelector", &self.fields)
    }
}

/// Objects, each with its `apiVersion` and `kind`, and the version from which to watch them.
#[derive(Default)]
pub(crate) struct List {
    pub items: Vec<Value>,
    pub resource_version: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PatchKind {
    Strategic,
    Merge,
    Json,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WriteOptions {
    /// Takes conflicting fields, in server-side apply.
    pub force: bool,
    /// Refuses unknown fields.
    pub strict: bool,
    pub dry_run: bool,
}

impl WriteOptions {
    fn call(self, client: &Client, method: Method, target: &Target) -> Call {
        let name = if method == Method::POST { "" } else { &target.id.name };
        let mut call = Call::new(method, target.resource.path(&target.id.namespace, name));
        call.is_secret = target.is_secret();
        call.query("fieldManager", client.manager().name())
            .query("fieldValidation", if self.strict { "Strict" } else { "" })
            .query("dryRun", if self.dry_run { "All" } else { "" })
    }
}

/// The answer to a server-side apply.
pub(crate) struct Applied {
    pub object: Value,
    /// False if the object was there before. A try whose answer was lost leaves that open.
    pub may_be_new: bool,
}

/// What must hold of an object for it to be deleted.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Preconditions {
    pub uid: Option<String>,
    pub resource_version: Option<String>,
}

impl Client {
    pub(crate) async fn get(&self, target: &Target) -> Result<Option<Value>> {
        if target.id.name.is_empty() {
            return Ok(None);
        }
        self.send(&Call::get(target.path())).await?.optional_json()
    }

    /// Reads every page. An empty namespace means all.
    pub(crate) async fn list(&self, resource: &Resource, namespace: &str, selector: &Selector) -> Result<List> {
        let mut list = List::default();
        let mut next = String::new();
        let mut restarts = 0;
        loop {
            let mut call = selector.call(resource, namespace).query("limit", PAGE_SIZE).query("continue", &next);
            if selector.metadata_only {
                call.accept = METADATA_ONLY;
            }
            let reply = self.send(&call).await?;
            if reply.status == StatusCode::GONE {
                restarts += 1;
                if restarts >= self.options().retry.attempts {
                    let message = format!("the list of {} kept expiring between its pages", resource.plural);
                    return Err(retryable(ErrorCode::Unavailable, message));
                }
                list = List::default();
                next.clear();
                continue;
            }
            let mut page = reply.json()?;
            if let Some(Value::Array(items)) = page.get_mut("items").map(Value::take) {
                list.items.extend(items.into_iter().filter(Value::is_object).map(|mut item| {
                    item["apiVersion"] = resource.api_version.as_str().into();
                    item["kind"] = resource.kind.as_str().into();
                    item
                }));
            }
            next = text(&page["metadata"]["continue"]).to_owned();
            if next.is_empty() {
                list.resource_version = page.resource_version().to_owned();
                return Ok(list);
            }
        }
    }

    /// Fails with `conflict` if the object exists.
    pub(crate) async fn create(&self, target: &Target, content: &Value, options: WriteOptions) -> Result<Value> {
        let mut call = options.call(self, Method::POST, target);
        call.may_repeat = !target.id.name.is_empty();
        self.send(&call.body("application/json", content)).await?.json()
    }

    pub(crate) async fn replace(&self, target: &Target, content: &Value, options: WriteOptions) -> Result<Value> {
        self.send(&options.call(self, Method::PUT, target).body("application/json", content)).await?.json()
    }

    pub(crate) async fn patch(
        &self,
        target: &Target,
        kind: PatchKind,
        patch: &Value,
        options: WriteOptions,
    ) -> Result<Value> {
        let content_type = match kind {
            PatchKind::Strategic => "application/strategic-merge-patch+json",
            PatchKind::Merge => "application/merge-patch+json",
            PatchKind::Json => "application/json-patch+json",
        };
        self.send(&options.call(self, Method::PATCH, target).body(content_type, patch)).await?.json()
    }

    /// Applies the target's content server-side.
    pub(crate) async fn apply(&self, target: &Target, options: WriteOptions) -> Result<Applied> {
        let call = options.call(self, Method::PATCH, target).query("force", if options.force { "true" } else { "" });
        let reply = self.send(&call.body("application/apply-patch+yaml", &target.content)).await?;
        let may_be_new = reply.status == StatusCode::CREATED || reply.is_repeated;
        Ok(Applied { object: reply.json()?, may_be_new })
    }

    /// Whether the object was there. Fails with `conflict` if a precondition does not hold.
    pub(crate) async fn delete(&self, target: &Target, cascade: Cascade, only_if: &Preconditions) -> Result<bool> {
        // An object with `generateName` has no name, and its path would mean every object of its kind.
        if target.id.name.is_empty() {
            return Ok(false);
        }
        let policy = match cascade {
            Cascade::Foreground => "Foreground",
            Cascade::Orphan => "Orphan",
            _ => "Background",
        };
        let options = json!({"propagationPolicy": policy, "preconditions": only_if});
        let mut call = Call::new(Method::DELETE, target.path()).body("application/json", &options);
        call.is_secret = target.is_secret();
        Ok(self.send(&call).await?.optional_json()?.is_some())
    }

    /// A container's log.
    pub(crate) async fn logs(&self, namespace: &str, pod: &str, container: &str) -> Result<String> {
        let path = Resource::new("v1", "Pod", "pods", true).path(namespace, pod) + "/log";
        let call = Call::get(path).accept("*/*").query("container", container);
        Ok(String::from_utf8_lossy(&self.send(&call).await?.success()?).into_owned())
    }
}
