//! What the commands print.

pub mod diff;
#[cfg(feature = "native")]
pub mod format;
pub mod lines;
#[cfg(feature = "native")]
pub mod progress;
pub mod report;
pub mod sentences;
pub mod stdout;
#[cfg(feature = "native")]
pub mod summary;
