//! Comparing a release with its live objects.

mod drift;
mod endpoints;

use charthouse_model::release::{
    Event, GetRequest, ObjectState, ObjectStatus, Release, ReleaseStatus, StatusRequest, WaitRequest,
};
use charthouse_model::{Diagnostic, Error, ErrorCode, Result};
use serde_json::Value;

pub(crate) use self::drift::distinct;
pub use self::drift::{drift, watch_drift};
pub use self::endpoints::endpoints;
use crate::cluster::{Client, Target};
use crate::manifest::Objects;
use crate::ready::{Readiness, ReadinessRules};
use crate::tasks::concurrently;
use crate::view::KubeObject;
use crate::{live, query, wait};

const UNSERVED: &str = "the cluster does not serve its kind";

/// A revision with the state of its objects.
pub async fn status(client: &Client, request: &StatusRequest) -> Result<ReleaseStatus> {
    let mut get = latest(&request.name, &request.namespace);
    get.revision = request.revision;
    get.include_record = request.include_record;
    let (release, mut objects) = load(client, &get).await?;
    let live = match live::read(client, &objects.targets).await {
        Err(error) if error.code == ErrorCode::Forbidden => keep_readable(client, &mut objects.targets).await,
        live => live,
    };
    Ok(report(release, &objects, live?, ReadinessRules::Kstatus { jobs: true }))
}

/// As in Helm, whoever may read a release's records gets its status. Returns the objects of the targets that are left.
async fn keep_readable(client: &Client, targets: &mut Vec<Target>) -> Result<Vec<Option<Value>>> {
    let reads: Vec<_> = targets.iter().map(|target| client.get(target)).collect();
    let reads = concurrently(reads).await;
    let mut live = Vec::new();
    for (target, read) in std::mem::take(targets).into_iter().zip(reads) {
        match read {
            Err(error) if error.code == ErrorCode::Forbidden => {
                client.warn(Diagnostic::warning("forbidden", format!("the user may not read {}", target.id)));
            }
            read => {
                live.push(read?);
                targets.push(target);
            }
        }
    }
    Ok(live)
}

/// Waits for the objects of the latest revision.
pub async fn wait(client: &Client, request: &WaitRequest) -> Result<ReleaseStatus> {
    let rules = ReadinessRules::of(request.wait, request.wait_for_jobs)
        .ok_or_else(|| Error::new(ErrorCode::InvalidRequest, "wait needs the strategy watcher or legacy"))?;
    let (release, objects) = load(client, &latest(&request.name, &request.namespace)).await?;
    if let Some(id) = objects.unserved.first() {
        return Err(Error::new(ErrorCode::NotReady, format!("{id} cannot exist: {UNSERVED}")));
    }
    let mut status = report(release, &objects, live::read(client, &objects.targets).await?, rules);
    let mut awaited = Vec::new();
    for (target, object) in objects.targets.into_iter().zip(&mut status.objects) {
        match object.state {
            ObjectState::Ready => client.emit(Event::Ready { object: target.id }),
            _ => awaited.push(target),
        }
        object.state = ObjectState::Ready;
        object.message = String::new();
    }
    wait::until_all_pass(client, &awaited, rules, request.timeout).await.map(|()| status)
}

fn latest(name: &str, namespace: &Option<String>) -> GetRequest {
    let mut request = GetRequest::new(name);
    request.namespace.clone_from(namespace);
    request
}

/// An object with only a `generateName` cannot be found again, and is left out.
async fn load(client: &Client, request: &GetRequest) -> Result<(Release, Objects)> {
    let (release, mut objects) = query::load(client, request).await?;
    objects.targets.retain(|target| !target.id.name.is_empty());
    Ok((release, objects))
}

fn report(release: Release, objects: &Objects, live: Vec<Option<Value>>, rules: ReadinessRules) -> ReleaseStatus {
    let served = objects.targets.iter().zip(live).map(|(target, object)| state(target, object, rules));
    let unserved = objects.unserved.iter().map(|id| ObjectStatus::new(id.clone(), ObjectState::Missing, UNSERVED));
    let mut status = ReleaseStatus::default();
    status.release = release;
    status.objects = served.chain(unserved).collect();
    status
}

fn state(target: &Target, object: Option<Value>, rules: ReadinessRules) -> ObjectStatus {
    let (state, message) = match object {
        None if target.expires() => (ObjectState::Ready, String::new()),
        None => (ObjectState::Missing, "it does not exist".to_owned()),
        Some(object) if object.is_terminating() => (ObjectState::Terminating, "it is being deleted".to_owned()),
        Some(object) => match rules.judge(&object, jiff::Timestamp::now().as_second()) {
            Readiness::Ready => (ObjectState::Ready, String::new()),
            Readiness::Waiting(why) => (ObjectState::Progressing, why),
            Readiness::Failed(why) => (ObjectState::Failed, why),
        },
    };
    ObjectStatus::new(target.id.clone(), state, message)
}
