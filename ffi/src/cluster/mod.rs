//! Clusters, and the operations that run on their threads.

mod mailbox;
mod methods;
mod operation;
mod runtime;

use std::ffi::c_char;
use std::ptr;
use std::sync::Arc;

use charthouse::Result;
use charthouse::release::{Cluster, ClusterOptions};
use charthouse_bridge::read_request;

use self::runtime::Runtime;
use crate::boundary::{bytes, free, give, respond};
use crate::result::{CharthouseResult, Outcome, outcome};

/// A cluster, with its connections, its cached list of APIs and a few threads. A library that was built without the
/// feature `native` lacks the functions for clusters and operations.
#[derive(Clone)]
pub struct CharthouseCluster(Arc<Connected>);

struct Connected {
    /// Taken only when it is dropped.
    cluster: Option<Cluster>,
    runtime: Runtime,
}

impl Connected {
    fn new(options: ClusterOptions) -> Result<Self> {
        let runtime = Runtime::new()?;
        let cluster = runtime.run(async move { Cluster::connect(&options).await })?;
        Ok(Self { cluster: Some(cluster), runtime })
    }
}

impl Drop for Connected {
    fn drop(&mut self) {
        // Closing connections here would take them off the parent's poller too.
        if self.runtime.check_process().is_err() {
            std::mem::forget(self.cluster.take());
        }
    }
}

/// Reads a kubeconfig and its credentials, and sends no request. `charthouse_result_cluster` takes the cluster from the
/// result. In a forked child the cluster's operations fail: connect again there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_cluster_connect(
    options: *const c_char,
    options_length: usize,
) -> *mut CharthouseResult {
    respond(|| {
        let connected = Connected::new(read_request(unsafe { bytes("options", options, options_length) }?)?)?;
        Ok(Outcome::Cluster(CharthouseCluster(Arc::new(connected))))
    })
}

/// A new handle to the cluster that was connected, or NULL if the result holds none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_result_cluster(result: *const CharthouseResult) -> *mut CharthouseCluster {
    match unsafe { outcome(result) } {
        Some(Outcome::Cluster(cluster)) => give(cluster.clone()),
        _ => ptr::null_mut(),
    }
}

/// Frees a cluster. Its threads end once its operations are freed too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_cluster_free(cluster: *mut CharthouseCluster) {
    unsafe { free(cluster) }
}
