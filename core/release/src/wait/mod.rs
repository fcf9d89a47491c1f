//! Waiting for objects and hooks. Callers cancel by dropping the future.

mod explain;
mod hook;
pub(crate) mod pods;

use std::time::Duration;

use charthouse_model::release::{Event, WaitStrategy};
use charthouse_model::{Error, ErrorCode, Result};
use charthouse_net::retryable;
use futures_util::StreamExt;
use serde_json::Value;

use self::explain::Obstacle;
pub(crate) use self::hook::{until_hook_ends, until_hook_rests};
pub(crate) use self::pods::emit_logs;
use crate::cluster::{Client, Target};
use crate::json::{items, text};
use crate::live;
use crate::patch::is_builtin;
use crate::ready::{Readiness, ReadinessRules};

/// Helm's, for a timeout of zero.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// The built-in kinds that have something to wait for. The others are ready once they are applied.
const SLOW_KINDS: [&str; 11] = [
    "CustomResourceDefinition",
    "DaemonSet",
    "Deployment",
    "HorizontalPodAutoscaler",
    "Job",
    "PersistentVolumeClaim",
    "Pod",
    "ReplicaSet",
    "ReplicationController",
    "Service",
    "StatefulSet",
];

/// Waits until every object is ready, and emits `Waiting` and `Ready`. Fails with `not_ready` or `timeout`, and says why.
pub(crate) async fn until_ready(
    client: &Client,
    targets: &[Target],
    strategy: WaitStrategy,
    for_jobs: bool,
    timeout: Duration,
) -> Result<()> {
    let Some(rules) = ReadinessRules::of(strategy, for_jobs) else { return Ok(()) };
    let is_slow = |target: &Target| match is_builtin(target.resource.group()) {
        true => SLOW_KINDS.contains(&&*target.id.kind),
        false => strategy == WaitStrategy::Watcher,
    };
    let named = targets.iter().filter(|target| !target.id.name.is_empty());
    let (slow, instant): (Vec<_>, Vec<_>) = named.cloned().partition(is_slow);
    instant.into_iter().for_each(|target| client.emit(Event::Ready { object: target.id }));
    until_all_pass(client, &slow, rules, timeout).await
}

/// As [`until_ready`], for objects that may also be missing.
pub(crate) async fn until_all_pass(
    client: &Client,
    targets: &[Target],
    rules: ReadinessRules,
    timeout: Duration,
) -> Result<()> {
    let judge = |target: &Target, object: Option<&Value>| match object {
        Some(object) => rules.judge(object, jiff::Timestamp::now().as_second()),
        None if target.expires() => Readiness::Ready,
        None => Readiness::Waiting("it does not exist".to_owned()),
    };
    let report = |target: &Target, readiness: &Readiness| {
        let object = target.id.clone();
        client.emit(match readiness {
            Readiness::Ready => Event::Ready { object },
            Readiness::Waiting(why) | Readiness::Failed(why) => Event::Waiting { object, message: why.clone() },
        });
    };
    let obstacles = settle(client, targets, timeout, judge, report).await?;
    conclude(client, &obstacles, ErrorCode::NotReady, "not ready").await
}

/// Waits until every object is gone.
pub(crate) async fn until_deleted(client: &Client, targets: &[Target], timeout: Duration) -> Result<()> {
    let judge = |_: &Target, object: Option<&Value>| {
        let Some(object) = object else { return Readiness::Ready };
        let finalizers: Vec<&str> = items(&object["metadata"]["finalizers"]).iter().map(text).collect();
        Readiness::Waiting(match finalizers.is_empty() {
            true => "it still exists".to_owned(),
            false => format!("it is held by the finalizers {}", finalizers.join(", ")),
        })
    };
    let report = |target: &Target, readiness: &Readiness| {
        if let Readiness::Waiting(message) = readiness {
            client.emit(Event::Waiting { object: target.id.clone(), message: message.clone() });
        }
    };
    let named: Vec<Target> = targets.iter().filter(|target| !target.id.name.is_empty()).cloned().collect();
    let obstacles = settle(client, &named, timeout, judge, report).await?;
    conclude(client, &obstacles, ErrorCode::NotReady, "not deleted").await
}

/// Follows the targets until none is waiting or time is up, and returns those that are not ready. As in Helm, one that
/// has failed may recover while others are awaited.
async fn settle<'t>(
    client: &Client,
    targets: &'t [Target],
    timeout: Duration,
    judge: impl Fn(&Target, Option<&Value>) -> Readiness,
    report: impl Fn(&Target, &Readiness),
) -> Result<Vec<Obstacle<'t>>> {
    let unseen = Readiness::Waiting("the API server did not say how it is".to_owned());
    let mut states: Vec<Obstacle<'t>> =
        targets.iter().map(|target| Obstacle { target, readiness: unseen.clone(), object: Value::Null }).collect();
    let mut changes = live::follow(client, targets);
    let mut deadline = std::pin::pin!(tokio::time::sleep(if timeout.is_zero() { DEFAULT_TIMEOUT } else { timeout }));
    let mut waiting = states.len();
    while waiting > 0 {
        let sightings = tokio::select! {
            Some(sightings) = changes.next() => sightings?,
            () = &mut deadline => break,
        };
        for (index, object) in sightings {
            let state = &mut states[index];
            let readiness = match judge(&targets[index], object.as_ref()) {
                Readiness::Ready => Readiness::Ready,
                Readiness::Waiting(why) => Readiness::Waiting(client.unless_secret(why)),
                Readiness::Failed(why) => Readiness::Failed(client.unless_secret(why)),
            };
            if readiness != state.readiness {
                report(state.target, &readiness);
            }
            waiting -= usize::from(state.is_waiting());
            state.readiness = readiness;
            state.object = object.unwrap_or_default();
            waiting += usize::from(state.is_waiting());
        }
    }
    states.retain(|state| state.readiness != Readiness::Ready);
    Ok(states)
}

async fn conclude(client: &Client, obstacles: &[Obstacle<'_>], failure: ErrorCode, state: &str) -> Result<()> {
    if obstacles.is_empty() {
        return Ok(());
    }
    let account = explain::describe(client, obstacles, state).await;
    Err(match obstacles.iter().all(Obstacle::is_waiting) {
        true => retryable(ErrorCode::Timeout, format!("timed out: {account}")),
        false => Error::new(failure, account),
    })
}
