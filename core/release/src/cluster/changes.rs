//! Hearing that objects have changed, through one watch for each kind and namespace that all operations share.
//!
//! A shared watch may lag behind what an operation has read, so it only says which objects to read again.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use charthouse_net::locked;
use serde_json::Value;
use tokio::sync::Notify;

use super::client::Client;
use super::feeds::{Audience, Feed, Inbox, Subject, Topic};
use super::resource::Resource;
use super::{Selector, Watch, WatchEvent};
use crate::control::Control;
use crate::view::KubeObject;

const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// The changes that one operation follows, each by a number of its choice.
pub(crate) struct Changes {
    client: Client,
    inbox: Arc<Inbox>,
    subscriptions: Vec<(Arc<Feed>, String)>,
}

impl Changes {
    pub fn new(client: &Client) -> Self {
        let inbox = Inbox { changed: Mutex::default(), bell: Notify::new(), listener: client.control.listener.clone() };
        Self { client: client.clone(), inbox: Arc::new(inbox), subscriptions: Vec::new() }
    }

    pub fn follow(&mut self, resource: &Arc<Resource>, namespace: &str, subject: Subject, name: &str, number: usize) {
        let impersonation = self.client.impersonation.clone();
        let topic = Topic { impersonation, resource: resource.clone(), namespace: namespace.to_owned(), subject };
        let mut feeds = locked(&self.client.connection.feeds.0);
        let feed = feeds.get(&topic).and_then(Weak::upgrade).unwrap_or_else(|| {
            let feed = Arc::new(start_feed(&self.client, &topic));
            feeds.retain(|_, other| other.strong_count() > 0);
            feeds.insert(topic, Arc::downgrade(&feed));
            feed
        });
        locked(&feed.audience.followers).entry(name.to_owned()).or_default().push((self.inbox.clone(), number));
        self.subscriptions.push((feed, name.to_owned()));
    }

    /// No change after this has returned is missed.
    pub async fn begin(&self) {
        for (feed, _) in &self.subscriptions {
            feed.audience.has_begun.wait().await;
        }
    }

    /// The numbers of what may have changed since the last call. Dropping the future loses none.
    pub async fn next(&self) -> BTreeSet<usize> {
        loop {
            let changed = std::mem::take(&mut *locked(&self.inbox.changed));
            if !changed.is_empty() {
                return changed;
            }
            self.inbox.bell.notified().await;
        }
    }
}

impl Drop for Changes {
    fn drop(&mut self) {
        for (feed, name) in &self.subscriptions {
            let mut audience = locked(&feed.audience.followers);
            let mut followers = audience.remove(name).unwrap_or_default();
            followers.retain(|(inbox, _)| !Arc::ptr_eq(inbox, &self.inbox));
            audience.extend((!followers.is_empty()).then(|| (name.clone(), followers)));
        }
    }
}

fn start_feed(first: &Client, topic: &Topic) -> Feed {
    let audience = Arc::new(Audience::default());
    let listeners = audience.clone();
    let control = Control::new().on_event(move |event| listeners.pass_on(event));
    let mut client = Client::new(&first.connection, &control);
    client.impersonation.clone_from(&topic.impersonation);
    let labels = if topic.subject == Subject::Release { "owner=helm" } else { "" };
    let selector = Selector { metadata_only: true, ..Selector::labels(labels) };
    let watch = client.in_background().watch(&topic.resource, &topic.namespace, selector);
    Feed { task: tokio::spawn(relay(watch, topic.subject, audience.clone())).abort_handle(), audience }
}

/// An object's resource version, and the name by which it is followed.
#[derive(PartialEq)]
struct Seen {
    version: String,
    followed_as: String,
}

async fn relay(mut watch: Watch, subject: Subject, audience: Arc<Audience>) {
    let read = |object: &Value| {
        let followed_as = if subject == Subject::Release { object.label("name") } else { object.name() };
        (object.name().to_owned(), Seen { version: object.resource_version().into(), followed_as: followed_as.into() })
    };
    // None while changes may have gone unseen.
    let mut known: Option<HashMap<String, Seen>> = None;
    loop {
        match watch.next().await {
            Ok(WatchEvent::Listed(objects)) => {
                let listed: HashMap<_, _> = objects.iter().map(read).collect();
                match &known {
                    None if !audience.has_begun.initialized() => {}
                    None => audience.tell_all(),
                    Some(before) => {
                        let differs = |(name, _): &(&String, _)| before.get(*name) != listed.get(*name);
                        let changed = before.iter().chain(&listed).filter(differs);
                        changed.for_each(|(_, seen)| audience.tell(&seen.followed_as));
                    }
                }
                known = Some(listed);
                let _ = audience.has_begun.set(());
            }
            Ok(WatchEvent::Changed(object)) => {
                let (name, seen) = read(&object);
                audience.tell(&seen.followed_as);
                known.get_or_insert_default().insert(name, seen);
            }
            Ok(WatchEvent::Deleted(object)) => {
                let (name, seen) = read(&object);
                audience.tell(&seen.followed_as);
                known.get_or_insert_default().remove(&name);
            }
            Err(error) => {
                // The kind is gone or cannot be watched, or the user may only get its objects. So they are polled.
                if !error.retryable {
                    known = None;
                    audience.tell_all();
                }
                let _ = audience.has_begun.set(());
                tokio::time::sleep(POLL_INTERVAL).await;
            }
        }
    }
}
