//! Clusters, and the operations that run on their threads.

mod methods;

use std::ffi::c_char;
use std::ptr;
use std::sync::Arc;

use charthouse::release::{Cluster, ClusterOptions, MemoryOptions};
use charthouse_bridge::read_request;

use self::methods::AnyCluster;
use crate::boundary::{bytes, free, give, handle, invalid, method_name, respond};
use crate::chart::CharthouseChart;
use crate::operation::{self, CharthouseOperation, Hosted, Runtime};
use crate::result::{CharthouseResult, Content, content};

/// A cluster, with its connections and its cached list of APIs. A library that was built without the
/// feature `native` lacks the functions for clusters, sources and operations.
#[derive(Clone)]
pub struct CharthouseCluster(Arc<Hosted<AnyCluster>>);

/// Reads a kubeconfig and its credentials, and sends no request. `charthouse_result_cluster` takes the cluster from the
/// result. In a forked child the cluster's operations fail: connect again there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_cluster_connect(
    options: *const c_char,
    options_length: usize,
) -> *mut CharthouseResult {
    respond(|| {
        let options: ClusterOptions = read_request(unsafe { bytes("options", options, options_length) }?)?;
        let runtime = Runtime::shared()?;
        let cluster = runtime.run(async move { Cluster::connect(&options).await })?;
        Ok(Content::Cluster(CharthouseCluster(Arc::new(Hosted::new(AnyCluster::Real(cluster), runtime)))))
    })
}

/// Makes a cluster in memory, for unit tests. `charthouse_result_cluster` takes it from the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_cluster_in_memory(
    options: *const c_char,
    options_length: usize,
) -> *mut CharthouseResult {
    respond(|| {
        let options: MemoryOptions = read_request(unsafe { bytes("options", options, options_length) }?)?;
        let runtime = Runtime::shared()?;
        let cluster = runtime.run(async move { Cluster::in_memory(&options).await })?;
        Ok(Content::Cluster(CharthouseCluster(Arc::new(Hosted::new(AnyCluster::InMemory(cluster), runtime)))))
    })
}

/// A new handle to the cluster that was connected, or NULL if the result holds none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_result_cluster(result: *const CharthouseResult) -> *mut CharthouseCluster {
    match unsafe { content(result) } {
        Some(Content::Cluster(cluster)) => give(cluster.clone()),
        _ => ptr::null_mut(),
    }
}

/// Starts a method of a cluster, such as "install" or "list". `chart` is NULL for a method that takes none. It never
/// returns NULL: an operation that could not start has ended, and its result says why.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_cluster_start(
    cluster: *const CharthouseCluster,
    method: *const c_char,
    request: *const c_char,
    request_length: usize,
    chart: *const CharthouseChart,
    flags: u32,
) -> *mut CharthouseOperation {
    let owner = unsafe { handle("cluster", cluster) }.map(|cluster| &cluster.0);
    operation::start(owner, flags, |cluster, control, getter| unsafe {
        if getter.is_some() {
            return Err(invalid("of the flags, CHARTHOUSE_WANT_GET is only for sources".into()));
        }
        let request = bytes("request", request, request_length)?;
        let chart = chart.as_ref();
        let control = control.host(chart.map(|chart| chart.host.clone()).unwrap_or_default());
        methods::prepare(cluster, method_name(method)?, request, chart.map(|chart| chart.chart.clone()), control)
    })
}

/// Frees a cluster. Its connections close once its operations are freed too. The few threads that all clusters and
/// sources share end with the last of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_cluster_free(cluster: *mut CharthouseCluster) {
    unsafe { free(cluster) }
}
