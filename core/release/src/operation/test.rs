//! Running a release's test hooks.

use charthouse_model::Result;
use charthouse_model::release::{Phase, TestRequest, WaitStrategy};

use super::context::Operation;
use crate::execute::{HookOptions, Round};
use crate::method::Method;
use crate::observe::Remains;
use crate::plan::hooks::{Stage, schedule};
use crate::store::{Hook, Lease, not_found};

pub(super) async fn test(operation: &Operation, request: &TestRequest) -> Result<()> {
    let is_wanted = |hook: &Hook| {
        (request.include.is_empty() || request.include.contains(&hook.name)) && !request.exclude.contains(&hook.name)
    };
    loop {
        let history = operation.turn(false, false).await?;
        let latest = history.latest().ok_or_else(not_found)?;
        let found = operation.client.cancellable(operation.store.find(latest.revision())).await?;
        if let Some(mut record) = found.filter(|found| found.head.resource_version == latest.resource_version)
            && let Some(lease) = Lease::take(&operation.store, &history, &mut record).await?
        {
            let mut steps = schedule(&record.hooks, Stage::TEST, &[], false);
            steps.retain(|step| is_wanted(&record.hooks[step.index]));
            let method = Method { server_side: record.is_server_side(), strict: true, ..Method::default() };
            let options = HookOptions { method, wait: WaitStrategy::Watcher, logs: request.logs };
            let remains = &Remains::default();
            let round = Round { stage: Stage::TEST, phase: Phase::Test, steps: &steps, remains, options };
            let fenced = operation.fenced_by(&lease);
            let result = fenced.holding(&lease, fenced.executor().run_hooks(&lease, &mut record, round)).await;
            let recorded = lease.release(&mut record).await;
            operation.report.release(&record, false);
            return result.and(recorded);
        }
        operation.may_start_over()?;
    }
}
