//! Waiting for a hook's Job or Pod.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use charthouse_model::{ErrorCode, Result};
use serde_json::Value;

use super::{conclude, pods, settle};
use crate::cluster::{Client, Meta, Resource, Selector, Target, WatchEvent};
use crate::plan::hooks::Ending;
use crate::ready::{Readiness, ReadinessRules};
use crate::view::{KubeObject, PodStatus};

const POLL: Duration = Duration::from_secs(1);
/// The server sends the past of an object at once, if it has it.
const REPLAY_PATIENCE: Duration = Duration::from_secs(5);

/// Waits until the hook, which was `started` when it was last seen, has ended; kinds that do not run pass at once.
/// Fails with `hook_failed` or `timeout`, and says why.
pub(crate) async fn until_hook_ends(client: &Client, hook: &Target, started: &Meta, timeout: Duration) -> Result<()> {
    if !hook.runs() {
        return Ok(());
    }
    let was_seen = AtomicBool::new(false);
    let judge = |_: &Target, object: Option<&Value>| match object {
        Some(object) if object.uid() == started.uid => {
            was_seen.store(true, Ordering::Relaxed);
            ReadinessRules::Hook.judge(object, 0)
        }
        _ => Readiness::Failed("it was deleted before it finished".to_owned()),
    };
    let obstacles = settle(client, std::slice::from_ref(hook), timeout, judge, |_, _| {}).await?;
    let has_vanished = obstacles.iter().any(|obstacle| obstacle.object.is_null() && !obstacle.is_waiting());
    // The cluster removes such a Job as soon as it ends, which can be before the watch begins or while it is broken.
    if has_vanished && hook.expires() {
        match tokio::time::timeout(REPLAY_PATIENCE, last_state(client, hook, started)).await.ok().flatten() {
            Some(job) if ReadinessRules::Hook.judge(&job, 0) == Readiness::Ready => return Ok(()),
            None if !was_seen.load(Ordering::Relaxed) => return Ok(()),
            _ => {}
        }
    }
    conclude(client, &obstacles, ErrorCode::HookFailed, "not successful").await
}

/// A deleted object as it was at its end, if the server remembers.
async fn last_state(client: &Client, target: &Target, earlier: &Meta) -> Option<Value> {
    let watch = client.watch(&target.resource, &target.id.namespace, Selector::named(&target.id.name));
    let mut watch = watch.since(&earlier.resource_version);
    loop {
        match watch.next().await.ok()? {
            WatchEvent::Deleted(object) => return Some(object),
            WatchEvent::Changed(_) => {}
            WatchEvent::Listed(_) => return None,
        }
    }
}

/// Waits while the `live` object of a dead operation's hook runs, or may be about to.
pub(crate) async fn until_hook_rests(
    client: &Client,
    hook: &Target,
    live: &Value,
    timeout: Duration,
) -> Result<Ending> {
    let stuck = async {
        while !cannot_start(client, hook).await.unwrap_or(false) {
            tokio::time::sleep(POLL).await;
        }
    };
    let started = Meta::of(live);
    tokio::select! {
        biased;
        ended = until_hook_ends(client, hook, &started, timeout) => match ended {
            Err(error) if error.code == ErrorCode::HookFailed => Ok(Ending::Failed),
            ended => ended.map(|()| Ending::Succeeded),
        },
        () = stuck => Ok(Ending::CannotStart),
    }
}

async fn cannot_start(client: &Client, hook: &Target) -> Result<bool> {
    let Some(object) = client.get(hook).await? else { return Ok(false) };
    let mut pods = pods::of(client, &object).await?;
    if !pods.is_empty() {
        pods.retain(|pod| !PodStatus::of(pod).has_ended());
        return Ok(!pods.is_empty() && pods.iter().all(pods::cannot_start));
    }
    // A quota, a policy or a missing account leaves a Job with no pod at all.
    let refused = Selector::fields(format!("reason=FailedCreate,involvedObject.uid={}", Meta::of(&object).uid));
    let events = client.list(&Resource::new("v1", "Event", "events", true), &hook.id.namespace, &refused).await?;
    Ok(!events.items.is_empty())
}
