//! Helm releases on a Kubernetes cluster.
//!
//! `cluster` speaks to the API server, and `store` keeps Helm's records there. `operation` changes releases, with the
//! help of `patch` and `wait`; `query` and `inspect` only read.

mod cluster;
mod control;
pub mod inspect;
mod live;
mod manifest;
pub mod operation;
mod patch;
pub mod query;
mod ready;
mod store;
mod wait;

use std::sync::Arc;

pub use cluster::{Client, Connection};
pub use control::{Control, supervise};

/// A chart that the task of an operation can hold.
pub type SharedChart = Arc<dyn AsRef<charthouse_chart::Chart> + Send + Sync>;
