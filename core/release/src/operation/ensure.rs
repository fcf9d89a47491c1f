//! Deciding whether an upgrade would change anything, and repairing live objects if only they differ.

use std::collections::HashSet;

use charthouse_model::release::{DriftKind, Phase, Reason, Status, UpgradeRequest, WaitStrategy};
use charthouse_model::{RenderRequest, Result};
use serde_json::{Value, json};

use super::Operation;
use super::apply::Method;
use super::plan::{Step, served};
use super::render::{Renderer, hooks_of, manifest_of};
use crate::manifest::Objects;
use crate::store::{History, Hook, Lease, Record};
use crate::{inspect, manifest};

/// The annotation that holds a [`Fingerprint`].
pub(super) const DIGEST: &str = "charthouse/digest";
/// Moves every part of a date and a time: 400 days, 13 hours, 31 minutes and 31 seconds.
pub(super) const CLOCK_SKEW: i128 = (((400 * 24 + 13) * 60 + 31) * 60 + 31) * 1_000_000_007;

/// The digest of a revision's chart and options, and what its templates saw of `.Release`.
pub(super) struct Fingerprint {
    digest: String,
    revision: u32,
    is_upgrade: bool,
}

impl Fingerprint {
    pub fn new(digest: String, request: &RenderRequest) -> Self {
        Self { digest, revision: request.revision, is_upgrade: request.is_upgrade }
    }

    pub fn store_in(&self, record: &mut Record) {
        let text = format!("{} {} {}", self.digest, if self.is_upgrade { "upgrade" } else { "install" }, self.revision);
        record.head.annotations.insert(DIGEST.into(), text);
    }

    fn of(record: &Record) -> Option<Self> {
        let mut words = record.head.annotation(DIGEST)?.split(' ');
        let (digest, is_upgrade) = (words.next()?.to_owned(), words.next()? == "upgrade");
        Some(Self { digest, is_upgrade, revision: words.next()?.parse().ok()? })
    }
}

pub(super) struct Verdict {
    pub reason: Reason,
    /// The objects to restore. None if a new revision is needed.
    pub repairs: Option<Vec<Step>>,
}

impl Operation {
    /// Compares the latest revision with the one that would be made, then with the live objects.
    pub(super) async fn compare(
        &self,
        latest: Option<&Record>,
        next: &Record,
        fingerprint: &Fingerprint,
        renderer: &Renderer,
    ) -> Result<Verdict> {
        let upgrade = |reason| Ok(Verdict { reason, repairs: None });
        let Some(latest) = latest else { return upgrade(Reason::Absent) };
        if latest.info.status != Status::Deployed {
            return upgrade(Reason::Failed);
        }
        if latest.config != next.config {
            return upgrade(Reason::ValuesChanged);
        }
        let Some(stored) = Fingerprint::of(latest).filter(|stored| stored.digest == fingerprint.digest) else {
            return upgrade(Reason::ManifestChanged);
        };
        let mut renderer = renderer.clone();
        (renderer.request.revision, renderer.request.is_upgrade) = (stored.revision, stored.is_upgrade);
        if !self.renders_the_same(latest, renderer).await? {
            return upgrade(Reason::ManifestChanged);
        }
        let _phase = self.client.phase(Phase::Plan);
        let Objects { mut targets, unserved } = self.objects_of(latest).await?;
        let drifts = inspect::differences(&self.client, &targets).await?;
        if drifts.is_empty() {
            // Objects whose kind is gone are missing, and nothing that is left to restore can bring it back.
            served(Objects { targets: Vec::new(), unserved })?;
        }
        let drifted: HashSet<_> = drifts.iter().map(|drift| &drift.object).collect();
        targets.retain(|target| drifted.contains(&target.id));
        let live = self.live_metadata(&targets).await?;
        let step = |target: crate::cluster::Target| Step {
            earlier: vec![target.content.clone()],
            live: live.get(&target.id).cloned(),
            target,
        };
        let steps: Vec<Step> = targets.into_iter().map(step).collect();
        let reason = match drifts.iter().any(|drift| drift.kind == DriftKind::Missing) {
            true => Reason::ObjectsMissing,
            false if drifts.is_empty() => Reason::Unchanged,
            false => Reason::ObjectsDrifted,
        };
        Ok(Verdict { reason, repairs: Some(steps) })
    }

    /// Whether a fresh render equals the stored one, outside what derives from entropy or time. Those parts are the
    /// ones in which two renders differ.
    async fn renders_the_same(&self, stored: &Record, mut renderer: Renderer) -> Result<bool> {
        let _phase = self.client.phase(Phase::Render);
        let (stored, fresh) = (documents(&stored.manifest, &stored.hooks)?, rendered(&renderer).await?);
        if stored == fresh {
            return Ok(true);
        }
        renderer.host.skew = CLOCK_SKEW;
        let twin = rendered(&renderer).await?;
        if agrees(&stored, &fresh, &[(&fresh, &twin)]) {
            return Ok(true);
        }
        // A chart that looks its passwords up generated them when they were not there yet, and their checksums too.
        renderer.host.hidden_release = Some(self.store.name.clone());
        let (Ok(first), Ok(second)) = (rendered(&renderer).await, rendered(&renderer).await) else { return Ok(false) };
        Ok(agrees(&stored, &fresh, &[(&fresh, &twin), (&first, &second)]))
    }

    /// Restores objects from the stored manifest, so that passwords stay. False if another operation was quicker.
    pub(super) async fn repair(
        &self,
        history: &History,
        mut record: Record,
        steps: &[Step],
        request: &UpgradeRequest,
    ) -> Result<bool> {
        let Some(lease) = Lease::take(&self.store, history, &mut record).await? else { return Ok(false) };
        // Whoever changed a field now manages it, so there is no repair without force.
        let method =
            Method { server_side: record.is_server_side(), force_conflicts: true, repairs: true, ..Method::default() };
        let fenced = self.under(&lease);
        let work = async {
            let phase = self.client.phase(Phase::Apply);
            fenced.apply_all(steps, method).await?;
            drop(phase);
            fenced.await_release(&record, request).await
        };
        let result = fenced.holding(&lease, work).await;
        result.and(lease.release(&mut record).await).map(|()| true)
    }

    pub(super) async fn await_release(&self, record: &Record, request: &UpgradeRequest) -> Result<()> {
        if request.wait == WaitStrategy::HookOnly {
            return Ok(());
        }
        self.await_ready(self.objects_of(record).await?.targets, request.wait, request.wait_for_jobs).await
    }
}

async fn rendered(renderer: &Renderer) -> Result<Value> {
    let output = renderer.render().await?;
    documents(&manifest_of(&output, false), &hooks_of(&output)?)
}

fn documents(manifest: &str, hooks: &[Hook]) -> Result<Value> {
    let hooks = manifest::parse_all(hooks.iter().map(|hook| (&*hook.path, hook.manifest.as_bytes())))?;
    Ok(json!([manifest::parse("the release's manifest", manifest.as_bytes())?, hooks]))
}

/// Whether `stored` and `fresh` differ only where some pair of `twins` does.
fn agrees(stored: &Value, fresh: &Value, twins: &[(&Value, &Value)]) -> bool {
    fn within<I: serde_json::value::Index + Copy>(
        at: I,
        stored: &Value,
        fresh: &Value,
        twins: &[(&Value, &Value)],
    ) -> bool {
        let twins: Vec<_> = twins.iter().map(|(one, other)| (&one[at], &other[at])).collect();
        agrees(&stored[at], &fresh[at], &twins)
    }
    match (stored, fresh) {
        _ if stored == fresh => true,
        (Value::Object(old), Value::Object(new)) => old.keys().chain(new.keys()).all(|key| {
            // A key that is itself random is in one render only.
            let has_random_keys = || twins.iter().any(|(one, other)| !keys(one).eq(keys(other)));
            within(key.as_str(), stored, fresh, twins)
                || (old.contains_key(key) != new.contains_key(key) && has_random_keys())
        }),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            (0..old.len()).all(|index| within(index, stored, fresh, twins))
        }
        (Value::Array(_), Value::Array(_)) => {
            twins.iter().any(|(one, other)| one.as_array().map(Vec::len) != other.as_array().map(Vec::len))
        }
        _ => twins.iter().any(|(one, other)| one != other),
    }
}

fn keys(value: &Value) -> impl Iterator<Item = &String> {
    value.as_object().into_iter().flat_map(|fields| fields.keys())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_varies_between_renders_is_ignored() {
        let render = |password: &str, host: &str| json!([{"data": {"password": password, "host": host}}]);
        let (fresh, twin) = (render("b", "db"), render("c", "db"));
        assert!(agrees(&render("a", "db"), &fresh, &[(&fresh, &twin)]));
        assert!(!agrees(&render("a", "old"), &fresh, &[(&fresh, &twin)]));
        assert!(!agrees(&json!([]), &fresh, &[(&fresh, &twin)]));
        assert!(!agrees(&json!([{"data": {"password": "a"}}]), &fresh, &[(&fresh, &twin)]));
    }
}
