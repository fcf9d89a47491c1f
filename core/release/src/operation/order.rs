//! What an install or an upgrade starts from: the request and the history.

use charthouse_model::release::{Status, UpgradeRequest};

use crate::SharedChart;
use crate::fields::Ignored;
use crate::owners::Owners;
use crate::plan::course::{Command, Course};
use crate::render::Files;
use crate::store::Record;

/// What the caller has asked for.
pub(super) struct Order {
    pub chart: SharedChart,
    pub request: UpgradeRequest,
    pub command: Command,
    pub files: Files,
    pub ignored: Ignored,
    pub owners: Owners,
}

/// What the history holds for an order.
pub(super) struct Past {
    pub course: Course,
    /// The records of the revisions whose objects may be in the cluster.
    pub records: Vec<Record>,
    pub next_revision: u32,
}

impl Past {
    /// None if the release starts afresh.
    pub fn latest(&self) -> Option<&Record> {
        self.records.last().filter(|_| self.course != Course::Install)
    }

    /// Helm upgrades from the last deployed revision, or else from the latest.
    pub fn current(&self) -> Option<&Record> {
        let deployed = self.records.iter().rfind(|record| record.head.status() == Status::Deployed);
        self.latest().map(|latest| deployed.unwrap_or(latest))
    }
}
