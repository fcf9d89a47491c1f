//! Undoing a revision that failed.

use charthouse_model::release::{Phase, RollbackRequest, UninstallRequest, UpgradeRequest};
use charthouse_model::{Error, ErrorCode};

use super::additions::Additions;
use super::context::Operation;
use super::rollback::rollback;
use super::uninstall::uninstall;
use crate::plan::course::Undo;

/// Takes back `additions` after `error`, and says in that how it went.
pub(super) async fn undo_run(
    operation: &Operation,
    undo: Undo,
    request: &UpgradeRequest,
    additions: Additions,
    mut error: Error,
) -> Error {
    let _phase = operation.client.phase(Phase::Undo);
    let (undone, participle) = match undo {
        Undo::Uninstall => (uninstall(operation, &uninstall_for(request), Some(&additions)).await, "uninstalled"),
        Undo::RollBack(revision) => {
            (rollback(operation, &rollback_for(request, revision), Some(&additions)).await, "rolled back")
        }
        // The deployment has done that while it held the release.
        Undo::CleanUp => (Err(Error::new(ErrorCode::InvalidRelease, "no earlier revision succeeded")), "rolled back"),
    };
    operation.report.outcome().rolled_back = undone.is_ok();
    let name = &request.name;
    let cause = &error.message;
    error.message = match undone {
        Ok(()) => {
            format!("release {name} failed, and has been {participle} due to rollback-on-failure being set: {cause}")
        }
        Err(second) => format!("release {name} failed: {cause}\nand it could not be {participle}: {second}"),
    };
    error
}

fn uninstall_for(failed: &UpgradeRequest) -> UninstallRequest {
    let mut uninstall = UninstallRequest::new(&failed.name);
    uninstall.no_hooks = failed.no_hooks;
    uninstall.hook_logs = failed.hook_logs;
    uninstall.wait = failed.wait;
    uninstall.force_delete = failed.force_delete;
    uninstall
}

fn rollback_for(failed: &UpgradeRequest, revision: u32) -> RollbackRequest {
    let mut rollback = RollbackRequest::new(&failed.name);
    rollback.revision = Some(revision);
    rollback.no_hooks = failed.no_hooks;
    rollback.hook_logs = failed.hook_logs;
    rollback.wait = failed.wait;
    rollback.wait_for_jobs = failed.wait_for_jobs;
    rollback.force_conflicts = failed.force_conflicts;
    rollback.force_replace = failed.force_replace;
    rollback.recreate_immutable = failed.recreate_immutable;
    rollback.recreate_pods = failed.recreate_pods;
    rollback.ignore.clone_from(&failed.ignore);
    rollback.force_delete = failed.force_delete;
    rollback.history_max = failed.history_max;
    rollback.include_record = failed.include_record;
    rollback
}
