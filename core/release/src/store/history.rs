//! What the metadata of a release's records says about it.

use charthouse_model::release::Status;

use super::Head;

/// The metadata of a release's revisions, oldest first.
#[derive(Default)]
pub(crate) struct History(pub Vec<Head>);

impl History {
    pub fn latest(&self) -> Option<&Head> {
        self.0.last()
    }

    pub fn next_revision(&self) -> u32 {
        self.latest().map_or(1, |head| head.revision().saturating_add(1))
    }

    pub fn last_deployed(&self) -> Option<&Head> {
        self.0.iter().rfind(|head| head.status() == Status::Deployed)
    }

    /// The latest revision that was deployed, whatever has become of it since.
    pub fn last_succeeded(&self) -> Option<&Head> {
        self.0.iter().rfind(|head| match head.status() {
            Status::Deployed | Status::Superseded => true,
            Status::Uninstalled => false,
            _ => head.journal().is_some_and(|journal| journal.succeeded),
        })
    }

    /// The revisions whose objects may be in the cluster: the deployed one, and all that failed since.
    pub fn live(&self) -> &[Head] {
        let since_uninstall = self.0.rsplit(|head| head.status() == Status::Uninstalled).next().unwrap_or_default();
        let last = |status| since_uninstall.iter().rposition(|head| head.status() == status);
        let after_superseded = last(Status::Superseded).map(|index| (index + 1).min(since_uninstall.len() - 1));
        &since_uninstall[last(Status::Deployed).or(after_superseded).unwrap_or(0)..]
    }

    /// The history as the next operation would find it, if the one that holds the release is dead.
    pub fn after_takeover(mut self, recover: bool) -> Self {
        self.0.last_mut().into_iter().for_each(|head| head.abandon(recover));
        self
    }
}
