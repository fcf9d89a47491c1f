//! Writing what a plan says, and reporting it.

mod apply;
mod crds;
mod delete;
mod hooks;
mod namespace;
mod pods;
mod report;

use std::collections::HashSet;
use std::time::Duration;

use charthouse_model::Result;
use charthouse_model::release::{Phase, WaitStrategy};

pub(crate) use self::apply::Ledger;
pub(crate) use self::hooks::{HookOptions, Round};
pub(crate) use self::namespace::namespace_object;
pub(crate) use self::report::Report;
use crate::cluster::{Client, Target};
use crate::wait;

#[derive(Clone)]
pub(crate) struct Executor {
    pub client: Client,
    pub report: Report,
    /// The limit of each wait.
    pub timeout: Duration,
}

impl Executor {
    pub async fn await_ready(&self, mut targets: Vec<Target>, wait: WaitStrategy, for_jobs: bool) -> Result<()> {
        if wait == WaitStrategy::HookOnly {
            return Ok(());
        }
        targets.retain(|target| !target.id.name.is_empty());
        let _phase = self.client.phase(Phase::Wait);
        wait::until_ready(&self.client, &targets, wait, for_jobs, self.timeout).await
    }
}

/// Runs of one kind, whose objects can be written at once. An object that comes twice starts a new run.
fn batches<T>(items: &[T], target: impl Fn(&T) -> &Target) -> Vec<&[T]> {
    let mut seen = HashSet::new();
    let belongs = |before: &T, next: &T| {
        seen.insert(target(before).id.clone());
        target(before).id.kind == target(next).id.kind && !seen.contains(&target(next).id)
    };
    items.chunk_by(belongs).collect()
}
