//! The names in the journal by which `dependency update` changes `charts/` and the lock as one.
//!
//! The journal is a folder in `charts/`. It holds the new archives, the new lock, and an empty file for each archive
//! that is to go. Once it also holds [`READY`], the chart is its folder with the journal laid over it. Each entry leaves
//! the journal as it takes effect, so that this holds at every step.

/// Helm passes over a name in `charts/` that starts with a dot. No folder of this name is ever part of a chart.
pub const FOLDER: &str = ".charthouse-update";
pub const READY: &str = "ready";
/// After the name of an archive that is to go.
pub const OBSOLETE: &str = ".obsolete";
pub const LOCKS: [&str; 2] = ["requirements.lock", "Chart.lock"];

/// What an entry of the journal stands for.
pub enum Entry<'n> {
    Lock(&'n str),
    Archive(&'n str),
    Obsolete(&'n str),
}

impl<'n> Entry<'n> {
    pub fn named(name: &'n str) -> Option<Self> {
        match name.strip_suffix(OBSOLETE) {
            Some(archive) => archive.ends_with(".tgz").then_some(Self::Obsolete(archive)),
            None if LOCKS.contains(&name) => Some(Self::Lock(name)),
            None => name.ends_with(".tgz").then_some(Self::Archive(name)),
        }
    }
}

/// Whether a journal is to be laid over the chart, from the time of its [`READY`] and that of each of the chart's locks.
/// A later lock is the work of another tool, which has overtaken the journal.
pub fn is_in_force<Time: Ord>(ready: Option<Time>, time_of_lock: impl Fn(&str) -> Option<Time>) -> bool {
    ready.is_some() && LOCKS.iter().all(|name| time_of_lock(name) <= ready)
}
