//! Following objects through dropped connections and expired versions.
//!
//! kube makes the request and reads the events. Its `watcher` cannot start from a given version, and where a proxy
//! lets no watch through it never lists again.

use std::sync::Arc;
use std::time::Duration;

use charthouse_model::{Error, Result};
use futures_util::stream::{BoxStream, StreamExt};
use http::{Request, Response};
use kube::api::{WatchEvent as Sent, WatchParams};
use kube::client::Body;
use serde_json::Value;

use super::Selector;
use super::call::Call;
use super::client::Client;
use super::resource::Resource;
use crate::failure::internal;
use crate::view::KubeObject;

/// The server ends each watch after this long, so a silence that is longer means a dead connection.
const SERVER_SECONDS: u32 = 50;
const LONGEST_SILENCE: Duration = Duration::from_secs(SERVER_SECONDS as u64 + 10);
const METADATA_ONLY: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
const RECONNECT_PAUSE: Duration = Duration::from_millis(250);

type Events = BoxStream<'static, kube::Result<Sent<Value>>>;

pub(crate) enum WatchEvent {
    /// All that match now: the first event, and again whenever the watch lost its place.
    Listed(Vec<Value>),
    /// An object was added or changed.
    Changed(Value),
    /// An object was deleted, or no longer matches.
    Deleted(Value),
}

/// A watch that never ends by itself.
pub(crate) struct Watch {
    client: Client,
    resource: Arc<Resource>,
    namespace: String,
    selector: Selector,
    /// None until the objects are listed.
    version: Option<String>,
    events: Option<Events>,
    /// Whether the present connection has brought anything.
    has_spoken: bool,
}

impl Client {
    pub(crate) fn watch(&self, resource: &Arc<Resource>, namespace: &str, selector: Selector) -> Watch {
        let client = self.clone();
        let resource = resource.clone();
        let namespace = namespace.to_owned();
        Watch { client, resource, namespace, selector, version: None, events: None, has_spoken: false }
    }

    /// The events of one request, which is sent by the retry policy.
    async fn events(&self, path: String, selector: &Selector, version: &str) -> Result<Events> {
        let mut parameters = WatchParams::default().timeout(SERVER_SECONDS);
        parameters.label_selector = Some(selector.labels.clone()).filter(|labels| !labels.is_empty());
        parameters.field_selector = Some(selector.fields.clone()).filter(|fields| !fields.is_empty());
        let request = kube::core::Request::new(path).watch(&parameters, version).map_err(internal)?;
        let client = self.clone();
        let accept = if selector.metadata_only { METADATA_ONLY } else { "application/json" };
        let send = tower::service_fn(move |request: Request<Body>| {
            let client = client.clone();
            async move { client.stream(&Call::get(request.uri().to_string()).accept(accept)).await.map(Response::new) }
        });
        match kube::Client::new(send, "").request_events(request).await {
            Ok(events) => Ok(events.boxed()),
            Err(kube::Error::Service(error)) => Err(error.downcast::<Error>().map_or_else(internal, |error| *error)),
            Err(error) => Err(internal(error)),
        }
    }
}

impl Watch {
    /// Starts after an earlier resource version, with no list, if the server still remembers that far back.
    pub fn since(self, version: &str) -> Self {
        Self { version: Some(version.to_owned()), ..self }
    }

    /// The next event. Dropping the future loses none. It fails when the retry policy gives up, and can go on after.
    pub async fn next(&mut self) -> Result<WatchEvent> {
        loop {
            let Some(version) = &self.version else {
                let list = self.client.list(&self.resource, &self.namespace, &self.selector).await?;
                self.version = Some(list.resource_version);
                return Ok(WatchEvent::Listed(list.items));
            };
            let Some(events) = &mut self.events else {
                let opened = self.client.events(self.resource.path(&self.namespace, ""), &self.selector, version).await;
                self.events = Some(opened.inspect_err(|_| self.version = None)?);
                self.has_spoken = false;
                continue;
            };
            let event = match tokio::time::timeout(LONGEST_SILENCE, events.next()).await {
                Ok(Some(Ok(event))) => event,
                // The connection has ended or dropped, so the next one goes on from here.
                Ok(None | Some(Err(kube::Error::ReadEvents(_)))) | Err(_) if self.has_spoken => {
                    self.events = None;
                    tokio::time::sleep(RECONNECT_PAUSE).await;
                    continue;
                }
                // Where a proxy lets no watch through, lists still make progress.
                _ => {
                    self.start_over().await;
                    continue;
                }
            };
            self.has_spoken = true;
            match event {
                Sent::Added(object) | Sent::Modified(object) => return Ok(WatchEvent::Changed(self.seen(object))),
                Sent::Deleted(object) => return Ok(WatchEvent::Deleted(self.seen(object))),
                Sent::Bookmark(bookmark) => self.version = Some(bookmark.metadata.resource_version),
                Sent::Error(_) => self.start_over().await,
            }
        }
    }

    fn seen(&mut self, object: Value) -> Value {
        self.version = Some(object.resource_version().to_owned());
        object
    }

    async fn start_over(&mut self) {
        self.version = None;
        self.events = None;
        tokio::time::sleep(RECONNECT_PAUSE).await;
    }
}
