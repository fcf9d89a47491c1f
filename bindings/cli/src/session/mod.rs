//! What the operations on clusters, repositories and registries run in.

pub mod cluster;
pub mod runner;
mod signals;
pub mod source;
