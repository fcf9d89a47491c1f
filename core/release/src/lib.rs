//! Helm releases on a Kubernetes cluster.
//!
//! `cluster` speaks to the API server, and `store` keeps Helm's records there. An `operation` changes a release in
//! three steps: `observe` reads, `plan` decides and sends nothing, and `execute` writes what was decided. `query` and
//! `inspect` only read.

mod cluster;
mod control;
mod documents;
mod execute;
mod failure;
mod fields;
pub mod inspect;
mod json;
mod live;
mod manifest;
mod method;
mod observe;
pub mod operation;
mod owners;
pub mod parsers;
mod patch;
mod plan;
pub mod query;
mod ready;
mod render;
mod retention;
mod store;
mod tasks;
mod view;
mod wait;
mod write;

use std::sync::Arc;

pub use cluster::{Client, Connection};
pub use control::{Control, supervise};

/// A chart that the task of an operation can hold.
pub type SharedChart = Arc<dyn AsRef<charthouse_chart::Chart> + Send + Sync>;
