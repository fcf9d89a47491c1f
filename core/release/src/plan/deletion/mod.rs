//! What may be deleted. Upgrade, rollback, uninstall, undo and takeover all ask [`Judge::decide`], and nothing else can
//! grant the deletion of a release's object.

mod contents;
mod judge;
mod removal;
#[cfg(test)]
mod tests;

pub(crate) use self::contents::{Contents, Member};
pub(crate) use self::judge::{Grant, Judge, Sighting, Verdict};
pub(crate) use self::removal::{Created, Removal, Rules};
