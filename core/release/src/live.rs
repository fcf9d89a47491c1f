//! The live objects of many targets, read once or followed, with one list or watch for each kind and namespace.

use std::collections::HashMap;
use std::time::Duration;

use charthouse_model::{ErrorCode, Result};
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt, TryStreamExt};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use crate::cluster::{Client, Selector, Target, Watch, WatchEvent};
use crate::manifest::MANAGED_BY_HELM;
use crate::tasks::CONCURRENCY;
use crate::view::KubeObject;

/// From this many objects of one kind in one namespace, a list is cheaper than a request for each.
pub(crate) const WORTH_A_LIST: usize = 4;
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// A target's index, and its object unless that is absent.
pub(crate) type Observed = (usize, Option<Value>);

/// The targets of one kind and namespace, with their indices.
struct Group {
    client: Client,
    /// In order of name.
    members: Vec<(usize, Target)>,
}

fn groups(client: &Client, targets: &[Target]) -> Vec<Group> {
    let mut groups: HashMap<_, Vec<_>> = HashMap::new();
    for (index, target) in targets.iter().enumerate() {
        let address = Target::new(&target.resource, &target.id.namespace, &target.id.name);
        groups.entry((&target.resource, &target.id.namespace)).or_default().push((index, address));
    }
    groups.values_mut().for_each(|members| members.sort_by(|(_, a), (_, b)| a.id.name.cmp(&b.id.name)));
    groups.into_values().map(|members| Group { client: client.clone(), members }).collect()
}

/// The object of each target, which must have a name.
pub(crate) async fn read(client: &Client, targets: &[Target]) -> Result<Vec<Option<Value>>> {
    let reads: Vec<_> = groups(client, targets).into_iter().map(|group| group.read().boxed()).collect();
    let mut sightings: Vec<Observed> = stream::iter(reads).buffer_unordered(CONCURRENCY).try_concat().await?;
    sightings.sort_by_key(|&(index, _)| index);
    Ok(sightings.into_iter().map(|(_, object)| object).collect())
}

/// Each target as it is now, then whenever it changes. The stream never ends, and outlasts an outage of the server.
pub(crate) fn follow(client: &Client, targets: &[Target]) -> BoxStream<'static, Result<Vec<Observed>>> {
    let (sender, receiver) = mpsc::channel(CONCURRENCY);
    let mut tasks = JoinSet::new();
    for group in groups(client, targets) {
        let first = &group.members[0].1;
        let selector = match group.members.len() {
            1 => Selector::named(&first.id.name),
            _ => Selector::default(),
        };
        let mut watch = Some(client.watch(&first.resource, &first.id.namespace, selector));
        let sender = sender.clone();
        // As a task, a request goes on while the reader of the stream is busy. Dropping the stream aborts the task.
        tasks.spawn(async move { while sender.send(group.next(&mut watch).await).await.is_ok() {} });
    }
    let next =
        |(mut receiver, tasks): (mpsc::Receiver<_>, _)| async { Some((receiver.recv().await?, (receiver, tasks))) };
    stream::unfold((receiver, tasks), next).chain(stream::pending()).boxed()
}

impl Group {
    async fn read(self) -> Result<Vec<Observed>> {
        let first = &self.members[0].1;
        let mut listed = Vec::new();
        if self.members.len() >= WORTH_A_LIST {
            match self.client.list(&first.resource, &first.id.namespace, &Selector::labels(MANAGED_BY_HELM)).await {
                Ok(list) => listed = list.items,
                Err(error) if matches!(error.code, ErrorCode::Forbidden | ErrorCode::NotFound) => {}
                Err(error) => return Err(error),
            }
        }
        // What the list lacks may only have lost its label.
        self.complete(self.sightings(listed)).await
    }

    /// Asks singly for each member that has no object yet.
    async fn complete(&self, sightings: Vec<Observed>) -> Result<Vec<Observed>> {
        let mut reads = Vec::new();
        for ((index, object), (_, target)) in sightings.into_iter().zip(&self.members) {
            reads.push(
                async move { Ok((index, if object.is_some() { object } else { self.client.get(target).await? })) }
                    .boxed(),
            );
        }
        stream::iter(reads).buffered(CONCURRENCY).try_collect().await
    }

    /// Without a watch, polls.
    async fn next(&self, watch: &mut Option<Watch>) -> Result<Vec<Observed>> {
        loop {
            let outcome = match watch {
                Some(watch) => watch.next().await.map(|event| self.interpret(event)),
                None => self.complete(self.sightings(Vec::new())).await,
            };
            match outcome {
                Ok(sightings) if watch.is_some() => return Ok(sightings),
                Ok(sightings) => return tokio::time::sleep(POLL_INTERVAL).map(|()| Ok(sightings)).await,
                Err(error) if error.retryable => tokio::time::sleep(POLL_INTERVAL).await,
                // The kind is gone or cannot be watched, or the user may only get its objects.
                Err(_) if watch.is_some() => *watch = None,
                Err(error) => return Err(error),
            }
        }
    }

    fn interpret(&self, event: WatchEvent) -> Vec<Observed> {
        let (object, exists) = match event {
            WatchEvent::Listed(objects) => return self.sightings(objects),
            WatchEvent::Changed(object) => (object, true),
            WatchEvent::Deleted(object) => (object, false),
        };
        let name = object.name();
        let first = self.members.partition_point(|(_, target)| *target.id.name < *name);
        let named = self.members[first..].iter().take_while(|(_, target)| target.id.name == name);
        named.map(|&(index, _)| (index, exists.then(|| object.clone()))).collect()
    }

    /// A manifest may hold one object twice.
    fn sightings(&self, objects: Vec<Value>) -> Vec<Observed> {
        let by_name: HashMap<_, _> = objects.iter().map(|object| (object.name(), object)).collect();
        let find = |target: &Target| by_name.get(&*target.id.name).copied().cloned();
        self.members.iter().map(|(index, target)| (*index, find(target))).collect()
    }
}
