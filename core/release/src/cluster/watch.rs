//! Following objects through dropped connections and expired versions.

use std::sync::Arc;
use std::time::Duration;

use charthouse_model::Result;
use http_body_util::BodyExt;
use kube::client::Body;
use serde_json::Value;

use super::{Client, Resource, Selector, text};

/// The server ends each watch after this long, so a silence that is longer means a dead connection.
const SERVER_SECONDS: u64 = 50;
const LONGEST_SILENCE: Duration = Duration::from_secs(SERVER_SECONDS + 10);
const RECONNECT_PAUSE: Duration = Duration::from_millis(250);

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
    body: Option<Body>,
    unread: Vec<u8>,
    /// Whether the present connection has brought anything.
    has_spoken: bool,
}

impl Client {
    pub(crate) fn watch(&self, resource: &Arc<Resource>, namespace: &str, selector: Selector) -> Watch {
        let (client, resource, namespace) = (self.clone(), resource.clone(), namespace.to_owned());
        Watch {
            client,
            resource,
            namespace,
            selector,
            version: None,
            body: None,
            unread: Vec::new(),
            has_spoken: false,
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
            let Some(body) = &mut self.body else {
                let call = self.selector.call(&self.resource, &self.namespace).query("watch", "true");
                let call = call.query("resourceVersion", version).query("allowWatchBookmarks", "true");
                (self.unread, self.has_spoken) = (Vec::new(), false);
                match self.client.stream(&call.query("timeoutSeconds", &SERVER_SECONDS.to_string())).await {
                    Ok(Some(body)) => self.body = Some(body),
                    Ok(None) => self.start_over().await,
                    Err(error) => {
                        self.version = None;
                        return Err(error);
                    }
                }
                continue;
            };
            let Some(end) = self.unread.iter().position(|&byte| byte == b'\n') else {
                match tokio::time::timeout(LONGEST_SILENCE, body.frame()).await {
                    Ok(Some(Ok(frame))) => self.unread.extend(frame.into_data().unwrap_or_default()),
                    // Where a proxy lets no watch through, lists still make progress.
                    _ if !self.has_spoken => self.start_over().await,
                    _ => {
                        self.body = None;
                        tokio::time::sleep(RECONNECT_PAUSE).await;
                    }
                }
                continue;
            };
            let mut event: Value = serde_json::from_slice(&self.unread[..end]).unwrap_or_default();
            self.unread.drain(..=end);
            self.has_spoken = true;
            let object = event.get_mut("object").map(Value::take).unwrap_or_default();
            self.version = Some(text(&object["metadata"]["resourceVersion"]).to_owned());
            match text(&event["type"]) {
                "ADDED" | "MODIFIED" => return Ok(WatchEvent::Changed(object)),
                "DELETED" => return Ok(WatchEvent::Deleted(object)),
                "BOOKMARK" => {}
                _ => self.start_over().await,
            }
        }
    }

    async fn start_over(&mut self) {
        (self.version, self.body) = (None, None);
        tokio::time::sleep(RECONNECT_PAUSE).await;
    }
}
