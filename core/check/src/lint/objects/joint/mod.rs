//! What the API server demands of several fields together, by the type that holds them.

mod cluster;
mod containers;
mod data;
mod demands;
mod network;
mod pods;
mod workloads;

use charthouse_value::Value;

pub(super) use self::demands::protocol;
pub use self::workloads::{label, pod_path};
use super::flaw::Walk;
use crate::lint::kubernetes::Minor;

/// `shape` is such as `core.v1.Container`.
pub fn check<'r>(shape: &str, value: Value<'r>, minor: Minor, walk: &mut Walk<'r>) {
    let [group, name] = [shape.split('.').next(), shape.rsplit('.').next()].map(Option::unwrap_or_default);
    match group {
        "core" | "meta" => {
            containers::check(name, value, minor, walk);
            pods::check(name, value, minor, walk);
            data::check(name, value, walk);
            network::check(name, value, walk);
        }
        "networking" => network::check(name, value, walk),
        "apps" | "batch" | "autoscaling" | "policy" => workloads::check(name, value, minor, walk),
        "rbac" | "admissionregistration" | "apiextensions" | "apiregistration" | "scheduling" => {
            cluster::check(name, value, walk)
        }
        _ => {}
    }
}
