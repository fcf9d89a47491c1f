//! Running a release's test hooks.

use charthouse_model::Result;
use charthouse_model::release::{Phase, TestRequest, WaitStrategy};

use super::Operation;
use super::apply::Method;
use super::hooks::Round;
use crate::store::{Hook, Lease, not_found};

impl Operation {
    pub(super) async fn test(&self, request: &TestRequest) -> Result<()> {
        let is_wanted = |hook: &Hook| {
            (request.include.is_empty() || request.include.contains(&hook.name))
                && !request.exclude.contains(&hook.name)
        };
        loop {
            let history = self.turn(false, false).await?;
            let latest = history.latest().ok_or_else(not_found)?;
            let found = self.client.cancellable(self.store.find(latest.revision())).await?;
            if let Some(mut record) = found.filter(|found| found.head.resource_version == latest.resource_version)
                && let Some(lease) = Lease::take(&self.store, &history, &mut record).await?
            {
                let round = Round {
                    event: "test",
                    phase: Phase::Test,
                    method: Method { server_side: record.is_server_side(), strict: true, ..Method::default() },
                    wait: WaitStrategy::Watcher,
                    is_wanted: &is_wanted,
                    logs: request.logs,
                };
                let fenced = self.under(&lease);
                let result = fenced.holding(&lease, fenced.run_hooks(&lease, &mut record, round)).await;
                let recorded = lease.release(&mut record).await;
                self.report(&record, false);
                return result.and(recorded);
            }
            self.may_start_over()?;
        }
    }
}
