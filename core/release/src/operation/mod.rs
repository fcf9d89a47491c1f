//! Changing releases.
//!
//! An operation waits for its turn, decides what to do from the history, and takes the release by writing a record. If
//! another was quicker it starts over. It then works under a heartbeat, and records how it ended.

mod additions;
mod context;
mod deploy;
mod diff;
mod draft;
mod ensure;
mod install;
mod order;
mod prepare;
pub mod preview;
mod resume;
mod rollback;
mod sameness;
mod test;
mod trial;
mod undo;
mod uninstall;
mod values_report;

use charthouse_model::release::{
    DiffUpgradeRequest, DryRun, InstallRequest, Outcome, RollbackRequest, TestRequest, UninstallRequest, UpgradeRequest,
};
use charthouse_model::{Diff, Result};

use self::context::{Operation, Preview};
pub use self::diff::diff_revision;
use crate::SharedChart;
use crate::cluster::Client;

pub async fn install(client: Client, chart: SharedChart, request: InstallRequest) -> Result<Outcome> {
    let operation = Operation::new(client, &request.name, &request.namespace, request.timeout)?;
    operation.clone().detach(async move { install::install(&operation, chart, request).await }).await
}

pub async fn upgrade(client: Client, chart: SharedChart, request: UpgradeRequest) -> Result<Outcome> {
    let operation = Operation::new(client, &request.name, &request.namespace, request.timeout)?;
    operation.clone().detach(async move { install::upgrade(&operation, chart, request).await }).await
}

pub async fn rollback(client: Client, request: RollbackRequest) -> Result<Outcome> {
    let operation = Operation::new(client, &request.name, &request.namespace, request.timeout)?;
    operation.clone().detach(async move { rollback::rollback(&operation, &request, None).await }).await
}

pub async fn uninstall(client: Client, request: UninstallRequest) -> Result<Outcome> {
    let operation = Operation::new(client, &request.name, &request.namespace, request.timeout)?;
    operation.clone().detach(async move { uninstall::uninstall(&operation, &request, None).await }).await
}

pub async fn test(client: Client, request: TestRequest) -> Result<Outcome> {
    let operation = Operation::new(client, &request.name, &request.namespace, request.timeout)?;
    operation.clone().detach(async move { test::test(&operation, &request).await }).await
}

pub async fn diff_upgrade(client: Client, chart: SharedChart, request: DiffUpgradeRequest) -> Result<Diff> {
    let DiffUpgradeRequest { live, options, kube_version, api_versions, .. } = request.clone();
    let preview = Preview { live, options, kube_version, api_versions };
    let mut upgrade = UpgradeRequest::from(request);
    upgrade.dry_run = DryRun::Server;
    let mut operation = Operation::new(client, &upgrade.name, &upgrade.namespace, upgrade.timeout)?;
    operation.preview = Some(preview);
    let outcome = operation.clone().detach(async move { install::upgrade(&operation, chart, upgrade).await }).await?;
    Ok(outcome.diff.unwrap_or_default())
}
