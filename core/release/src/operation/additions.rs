//! What one run has added to a release, which is all that its undo may take away.

use charthouse_model::{Error, ErrorCode, Result};

use crate::plan::deletion::Created;
use crate::store::{Head, History};

pub(super) struct Additions {
    pub revision: u32,
    pub created: Created,
}

impl Additions {
    /// Undoing it must not undo what another operation has done since.
    pub fn check_is_latest(&self, history: &History) -> Result<()> {
        if Some(self.revision) == history.latest().map(Head::revision) {
            return Ok(());
        }
        Err(Error::new(ErrorCode::Superseded, "another operation has changed the release since"))
    }
}
