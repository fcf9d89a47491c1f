//! Objects that are missing or differ from the manifest, once or as it happens.

use std::collections::HashMap;
use std::time::Duration;

use charthouse_model::Result;
use charthouse_model::release::{Drift, DriftKind, DriftRequest, Event, GetRequest, ObjectRef, Release, Status};
use serde_json::Value;

use super::{latest, load};
use crate::cluster::{Changes, Client, Subject, Target};
use crate::fields::{Ignored, added_fields, differences, leave};
use crate::store::{self, Store};
use crate::{live, owners, query};

const PAUSE_AFTER_OUTAGE: Duration = Duration::from_secs(1);

/// The objects that are missing or changed, in few requests: one list for each kind and namespace.
pub async fn drift(client: &Client, request: &DriftRequest) -> Result<Vec<Drift>> {
    let comparer = Comparer::new(request)?;
    let (_, objects) = load(client, &latest(&request.name, &request.namespace)).await?;
    let targets = distinct(&objects.targets);
    let live = live::read(client, &targets).await?;
    let served = targets.iter().zip(live).filter_map(|(target, object)| comparer.difference(target, object.as_ref()));
    Ok(served.chain(objects.unserved.into_iter().map(missing)).collect())
}

/// Emits `Drift` events until the future is dropped. It moves on to each new revision, and is silent while one is
/// being applied.
pub async fn watch_drift(client: &Client, request: &DriftRequest) -> Result<()> {
    let comparer = Comparer::new(request)?;
    let request = latest(&request.name, &request.namespace);
    let client = &client.in_background();
    let store = Store::new(client, &request.name, client.namespace(&request.namespace))?;
    // Fails at once for a wrong name or an absent server; later outages are waited out.
    store.heads().await?.last().ok_or_else(store::not_found)?;
    let mut records = Changes::new(client);
    let objects = Changes::new(client);
    records.follow(&store::holder_kind(client), &store.home, Subject::Release, &store.name, 0);
    records.begin().await;
    let mut watcher = Watcher { client, request, comparer, records, objects, reported: HashMap::new() };
    loop {
        match watcher.follow_revision().await {
            Err(error) if error.retryable => tokio::time::sleep(PAUSE_AFTER_OUTAGE).await,
            outcome => outcome?,
        }
    }
}

struct Watcher<'c> {
    client: &'c Client,
    request: GetRequest,
    comparer: Comparer,
    records: Changes,
    /// It outlives a revision, so that its watches do not start anew for the next.
    objects: Changes,
    reported: HashMap<ObjectRef, Drift>,
}

impl Watcher<'_> {
    /// Returns when the latest revision, or its status, is another.
    async fn follow_revision(&mut self) -> Result<()> {
        let (release, objects) = load(self.client, &self.request).await?;
        let is_changing = matches!(
            release.status,
            Status::PendingInstall | Status::PendingUpgrade | Status::PendingRollback | Status::Uninstalling
        );
        if is_changing {
            self.records.next().await;
            return Ok(());
        }
        objects.unserved.into_iter().for_each(|id| self.report(&id.clone(), Some(missing(id))));
        let targets = distinct(&objects.targets);
        let mut changes = Changes::new(self.client);
        for (index, Target { resource, id, .. }) in targets.iter().enumerate() {
            changes.follow(resource, &id.namespace, Subject::Object, &id.name, index);
        }
        changes.begin().await;
        self.objects = changes;
        let mut stale = targets.clone();
        loop {
            let mut news = Vec::new();
            for (target, object) in stale.iter().zip(live::read(self.client, &stale).await?) {
                let drift = self.comparer.difference(target, object.as_ref());
                news.extend((drift.as_ref() != self.reported.get(&target.id)).then_some((&target.id, drift)));
            }
            // An upgrade's first change can arrive before its record does.
            if (stale.is_empty() || !news.is_empty()) && !self.is_latest(&release).await? {
                return Ok(());
            }
            news.into_iter().for_each(|(id, drift)| self.report(id, drift));
            stale = tokio::select! {
                changed = self.objects.next() => changed.into_iter().map(|index| targets[index].clone()).collect(),
                _ = self.records.next() => Vec::new(),
            };
        }
    }

    async fn is_latest(&mut self, known: &Release) -> Result<bool> {
        let latest = query::get(self.client, &self.request).await?;
        Ok((latest.revision, latest.status, &latest.last_deployed)
            == (known.revision, known.status, &known.last_deployed))
    }

    fn report(&mut self, id: &ObjectRef, drift: Option<Drift>) {
        let before = match &drift {
            Some(drift) => self.reported.insert(id.clone(), drift.clone()),
            None => self.reported.remove(id),
        };
        if before != drift {
            let restored = || Drift::new(id.clone(), DriftKind::Restored, Vec::new());
            self.client.emit(Event::Drift(drift.unwrap_or_else(restored)));
        }
    }
}

/// Of an object that a manifest holds twice, the last counts.
pub(crate) fn distinct(targets: &[Target]) -> Vec<Target> {
    let last: HashMap<_, _> = targets.iter().enumerate().map(|(index, target)| (&target.id, index)).collect();
    let kept =
        targets.iter().enumerate().filter(|(index, target)| last[&target.id] == *index && !target.id.name.is_empty());
    kept.map(|(_, target)| target.clone()).collect()
}

fn missing(id: ObjectRef) -> Drift {
    Drift::new(id, DriftKind::Missing, Vec::new())
}

struct Comparer {
    ignored: Ignored,
    reports_added: bool,
}

impl Comparer {
    fn new(request: &DriftRequest) -> Result<Self> {
        Ok(Self { ignored: Ignored::new(&request.ignore)?, reports_added: request.added })
    }

    fn difference(&self, target: &Target, live: Option<&Value>) -> Option<Drift> {
        let Some(live) = live else { return (!target.expires()).then(|| missing(target.id.clone())) };
        let wanted = leave(&owners::unless_kept(target.clone(), live).content, live, &self.ignored.paths(&target.id));
        let found = differences(&wanted, live, &target.manager).into_iter().filter(|found| !found.is_placeholder);
        let fields: Vec<String> = found.map(|found| found.path.to_string()).collect();
        let kind = if fields.is_empty() { DriftKind::Added } else { DriftKind::Changed };
        let mut drift = Drift::new(target.id.clone(), kind, fields);
        if self.reports_added {
            drift.added = added_fields(&wanted, live, &target.manager);
        }
        (!drift.fields.is_empty() || !drift.added.is_empty()).then_some(drift)
    }
}
