//! Install and upgrade, which differ only in what they make of the history.

use charthouse_model::release::{DryRun, InstallRequest, UpgradeRequest, WaitStrategy};
use charthouse_model::{ErrorCode, Result};

use super::context::Operation;
use super::deploy::{Ended, Prepared, deploy};
use super::ensure::repair;
use super::order::Order;
use super::prepare::prepare;
use super::undo::undo_run;
use crate::SharedChart;
use crate::failure::invalid_request;
use crate::fields::Ignored;
use crate::owners::Owners;
use crate::plan::course::Command;
use crate::render::Files;
use crate::store::{History, SYSTEM_LABELS};

pub(super) async fn install(operation: &Operation, chart: SharedChart, request: InstallRequest) -> Result<()> {
    let command = Command::Install { replace: request.replace };
    carry_out(operation, chart, request.into(), command).await
}

pub(super) async fn upgrade(operation: &Operation, chart: SharedChart, request: UpgradeRequest) -> Result<()> {
    let command = Command::Upgrade { install: request.install };
    carry_out(operation, chart, request, command).await
}

async fn carry_out(
    operation: &Operation,
    chart: SharedChart,
    mut request: UpgradeRequest,
    command: Command,
) -> Result<()> {
    check(&request)?;
    if request.rollback_on_failure && request.wait == WaitStrategy::HookOnly {
        let by_kstatus = request.helm_version.dialect().waits_by_kstatus;
        request.wait = if by_kstatus { WaitStrategy::Watcher } else { WaitStrategy::Legacy };
    }
    let ignored = Ignored::new(&request.ignore)?;
    let is_offline = request.dry_run == DryRun::Client && matches!(command, Command::Install { .. });
    let references = if is_offline { &[] } else { &request.owner_references[..] };
    let owners =
        operation.client.cancellable(Owners::find(&operation.client, references, &operation.store.namespace)).await?;
    let order = Order { chart, ignored, owners, request, command, files: Files::default() };
    let request = &order.request;
    loop {
        let history = match (command, request.dry_run) {
            (Command::Install { .. }, DryRun::Client | DryRun::Server) => History::default(),
            (_, dry_run) => operation.turn(request.recover, dry_run != DryRun::None).await?,
        };
        match operation.client.cancellable(Box::pin(prepare(operation, &order, &history))).await? {
            Prepared::Done => return Ok(()),
            Prepared::Repair(record, steps) => {
                if repair(operation, &history, *record, &steps, request).await? {
                    return Ok(());
                }
            }
            Prepared::Deploy(deployment, undo) => match (deploy(operation, &history, *deployment).await?, undo) {
                (Some(Ended { result: Err(error), additions }), Some(undo)) if error.code != ErrorCode::Superseded => {
                    return Err(Box::pin(undo_run(&operation.for_cleanup(), undo, request, additions, error)).await);
                }
                (Some(ended), _) => return ended.result,
                (None, _) => {}
            },
        }
        operation.may_start_over()?;
    }
}

fn check(request: &UpgradeRequest) -> Result<()> {
    if request.hide_secret && request.dry_run == DryRun::None {
        return Err(invalid_request("hiding Kubernetes secrets requires a dry-run mode"));
    }
    match request.labels.keys().find(|name| SYSTEM_LABELS.contains(&name.as_str())) {
        Some(name) => Err(invalid_request(format!("the label {name:?} is reserved for Helm's own use"))),
        None => Ok(()),
    }
}
