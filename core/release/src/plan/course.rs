//! What an install or an upgrade makes of the history.

use charthouse_model::release::Status;
use charthouse_model::{Error, ErrorCode, Result};

use crate::store::{Head, History};

/// Which command was given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Command {
    Install { replace: bool },
    Upgrade { install: bool },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Course {
    Install,
    /// Finishes an install that was interrupted.
    Resume,
    Upgrade,
}

/// What `rollback_on_failure` does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Undo {
    Uninstall,
    RollBack(u32),
    /// There were earlier attempts and none succeeded, so only the run's own additions go.
    CleanUp,
}

/// Whether the revision's install was interrupted, or it failed to finish one that was.
pub(crate) fn owes_install(head: &Head) -> bool {
    let is_unfinished = matches!(head.status(), Status::Failed | Status::Uninstalling);
    let is_noted = head.journal().is_some_and(|journal| journal.owes_install);
    is_unfinished && (is_noted || head.interrupted() == Some(Status::PendingInstall))
}

/// Whether the release is what an interrupted uninstall has left.
pub(crate) fn follows_uninstall(history: &History) -> bool {
    history.latest().and_then(Head::interrupted) == Some(Status::Uninstalling)
}

impl Course {
    pub fn of(command: Command, history: &History, name: &str) -> Result<Self> {
        let latest = history.latest();
        let status = latest.map(Head::status);
        let is_interrupted_install = latest.and_then(Head::interrupted) == Some(Status::PendingInstall);
        let is_unfinished = latest.is_some_and(owes_install) && history.last_deployed().is_none();
        let going_on = if is_unfinished { Self::Resume } else { Self::Upgrade };
        match (command, status) {
            (Command::Install { .. }, None) => Ok(Self::Install),
            (Command::Install { .. }, Some(Status::Failed)) if is_interrupted_install || follows_uninstall(history) => {
                Ok(going_on)
            }
            // To Helm a killed upgrade is still pending, and its install hooks would not run over the release's data.
            (Command::Install { replace: true }, Some(Status::Failed | Status::Uninstalled))
                if !latest.is_some_and(Head::is_abandoned) =>
            {
                Ok(if going_on == Self::Resume { Self::Resume } else { Self::Install })
            }
            (Command::Install { .. }, _) => {
                Err(Error::new(ErrorCode::ReleaseExists, "cannot reuse a name that is still in use"))
            }
            (Command::Upgrade { install: true }, None | Some(Status::Uninstalled)) => Ok(Self::Install),
            (Command::Upgrade { .. }, None | Some(Status::Uninstalled)) => {
                Err(Error::new(ErrorCode::ReleaseNotFound, format!("{name:?} has no deployed releases")))
            }
            (Command::Upgrade { .. }, Some(Status::Uninstalling)) => {
                let message = format!("{name:?} is partly uninstalled; uninstall it again, or use --recover");
                Err(Error::new(ErrorCode::InvalidRelease, message))
            }
            (Command::Upgrade { .. }, Some(_)) => Ok(going_on),
        }
    }

    pub fn undo(self, history: &History) -> Undo {
        let is_in_this_life = |head: &&Head| self == Self::Upgrade || head.status() == Status::Deployed;
        match history.last_succeeded().filter(is_in_this_life) {
            Some(head) => Undo::RollBack(head.revision()),
            None if history.live().is_empty() => Undo::Uninstall,
            None => Undo::CleanUp,
        }
    }
}

/// The revision whose objects Helm's upgrade would drop: the deployed one, else the latest. Its install drops none.
pub(crate) fn base(command: Command, history: &History) -> Option<u32> {
    let live = history.live();
    let deployed = live.iter().rfind(|head| head.status() == Status::Deployed);
    let base = deployed.or(live.last().filter(|head| !head.is_abandoned()));
    base.filter(|_| matches!(command, Command::Upgrade { .. })).map(Head::revision)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::fixtures::history;

    const INSTALL: Command = Command::Install { replace: false };
    const REPLACE: Command = Command::Install { replace: true };
    const UPGRADE: Command = Command::Upgrade { install: false };
    const EITHER: Command = Command::Upgrade { install: true };

    #[test]
    fn an_interrupted_release_is_not_absent() {
        for (command, revisions, expected) in [
            (EITHER, "", Some(Course::Install)),
            (EITHER, "superseded uninstalled", Some(Course::Install)),
            (EITHER, "failed", Some(Course::Upgrade)),
            (EITHER, "cancelled:pending-install", Some(Course::Resume)),
            (UPGRADE, "killed:pending-install", Some(Course::Resume)),
            (INSTALL, "killed:pending-install", Some(Course::Resume)),
            (EITHER, "killed:pending-install failed+owing", Some(Course::Resume)),
            (INSTALL, "killed:pending-install failed+owing", None),
            (REPLACE, "killed:pending-install failed+owing", Some(Course::Resume)),
            (EITHER, "superseded killed:uninstalling", Some(Course::Upgrade)),
            (INSTALL, "killed:uninstalling", Some(Course::Upgrade)),
            (EITHER, "killed:uninstalling+owing", Some(Course::Resume)),
            (EITHER, "deployed failed killed:pending-install", Some(Course::Upgrade)),
            (EITHER, "uninstalling", None),
            (INSTALL, "deployed killed:pending-upgrade", None),
            (REPLACE, "deployed killed:pending-upgrade", None),
            (REPLACE, "failed", Some(Course::Install)),
            (UPGRADE, "uninstalled", None),
        ] {
            assert_eq!(Course::of(command, &history(revisions), "web").ok(), expected, "{command:?} {revisions}");
        }
    }

    #[test]
    fn only_a_release_with_no_past_is_undone_by_uninstalling() {
        for (course, revisions, expected) in [
            (Course::Install, "", Undo::Uninstall),
            (Course::Install, "superseded uninstalled", Undo::Uninstall),
            (Course::Install, "failed", Undo::CleanUp),
            (Course::Install, "deployed failed", Undo::RollBack(1)),
            (Course::Resume, "killed:pending-install", Undo::CleanUp),
            (Course::Resume, "superseded uninstalled killed:pending-install", Undo::CleanUp),
            (Course::Upgrade, "failed", Undo::CleanUp),
            (Course::Upgrade, "superseded deployed failed", Undo::RollBack(2)),
            (Course::Upgrade, "superseded killed:uninstalling+succeeded", Undo::RollBack(2)),
        ] {
            assert_eq!(course.undo(&history(revisions)), expected, "{course:?} {revisions}");
        }
    }

    #[test]
    fn the_base_is_the_revision_that_helm_would_upgrade_from() {
        for (command, revisions, expected) in [
            (UPGRADE, "superseded deployed failed", Some(2)),
            (UPGRADE, "deployed killed:pending-upgrade", Some(1)),
            (UPGRADE, "failed cancelled:pending-install", Some(2)),
            (UPGRADE, "killed:pending-install", None),
            (REPLACE, "failed", None),
        ] {
            assert_eq!(base(command, &history(revisions)), expected, "{command:?} {revisions}");
        }
    }
}
