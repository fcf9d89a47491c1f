//! The watches that the operations of one connection share, and who follows each.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, Weak};

use charthouse_model::release::Event;
use charthouse_net::locked;
use tokio::sync::{Notify, SetOnce};
use tokio::task::AbortHandle;

use super::resource::Resource;
use super::transport::Impersonation;
use crate::control::Listener;

/// What a name stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Object,
    /// All the records of a release.
    Release,
}

pub(super) struct Inbox {
    pub changed: Mutex<BTreeSet<usize>>,
    pub bell: Notify,
    pub listener: Option<Listener>,
}

/// The shared watches of one connection. Users do not share them, as they may differ in their rights.
#[derive(Default)]
pub(super) struct Feeds(pub Mutex<HashMap<Topic, Weak<Feed>>>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Topic {
    pub impersonation: Option<Impersonation>,
    pub resource: Arc<Resource>,
    pub namespace: String,
    pub subject: Subject,
}

/// A watch, which ends with its last subscription.
pub(super) struct Feed {
    pub audience: Arc<Audience>,
    pub task: AbortHandle,
}

#[derive(Default)]
pub(super) struct Audience {
    /// Who follows each name, and by which number.
    pub followers: Mutex<HashMap<String, Vec<Follower>>>,
    /// Set once the watch has listed the objects, or has failed to.
    pub has_begun: SetOnce<()>,
}

type Follower = (Arc<Inbox>, usize);

impl Drop for Feed {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Audience {
    pub fn tell(&self, name: &str) {
        locked(&self.followers).get(name).into_iter().flatten().for_each(ring);
    }

    pub fn tell_all(&self) {
        locked(&self.followers).values().flatten().for_each(ring);
    }

    /// Retries, warnings and new tokens concern every operation that depends on the watch.
    pub fn pass_on(&self, event: &Event) {
        let inboxes: HashMap<_, _> =
            locked(&self.followers).values().flatten().map(|(inbox, _)| (Arc::as_ptr(inbox), inbox.clone())).collect();
        inboxes.values().filter_map(|inbox| inbox.listener.as_ref()).for_each(|listener| listener(event));
    }
}

fn ring((inbox, number): &Follower) {
    locked(&inbox.changed).insert(*number);
    inbox.bell.notify_one();
}
