//! Loading charts, merging values, rendering, and splitting the output into manifests.

pub mod schema;
