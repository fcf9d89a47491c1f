//! Repositories and registries, and the operations that run on their threads.

mod methods;

use std::ffi::c_char;
use std::ptr;
use std::sync::Arc;

use charthouse::source::Sources;
use charthouse_bridge::read_request;

use crate::boundary::{bytes, free, give, handle, method_name, respond};
use crate::chart::CharthouseChart;
use crate::operation::{self, CharthouseOperation, Hosted, Runtime};
use crate::result::{CharthouseResult, Content, content, lend};

/// Repositories and registries, with their credentials, caches and connections.
#[derive(Clone)]
pub struct CharthouseSources(Arc<Hosted<Sources>>);

/// Makes sources, which reads no file and sends no request. `charthouse_result_sources` takes them from the result. In a
/// forked child their operations fail: make new ones there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_sources_new(
    options: *const c_char,
    options_length: usize,
) -> *mut CharthouseResult {
    respond(|| {
        let sources = Sources::new(&read_request(unsafe { bytes("options", options, options_length) }?)?);
        Ok(Content::Sources(CharthouseSources(Arc::new(Hosted::new(sources, Runtime::shared()?)))))
    })
}

/// A new handle to the sources that were made, or NULL if the result holds none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_result_sources(result: *const CharthouseResult) -> *mut CharthouseSources {
    match unsafe { content(result) } {
        Some(Content::Sources(sources)) => give(sources.clone()),
        _ => ptr::null_mut(),
    }
}

/// Starts a method of sources, such as "load" or "push". `chart` is NULL for a method that takes none. It never returns
/// NULL: an operation that could not start has ended, and its result says why.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_sources_start(
    sources: *const CharthouseSources,
    method: *const c_char,
    request: *const c_char,
    request_length: usize,
    chart: *const CharthouseChart,
    flags: u32,
) -> *mut CharthouseOperation {
    let owner = unsafe { handle("sources", sources) }.map(|sources| &sources.0);
    operation::start(owner, flags, |mut sources, control, getter| unsafe {
        if let Some(getter) = getter {
            sources = sources.with_getter(move |url, access| getter.get(url, access));
        }
        let request = bytes("request", request, request_length)?;
        let chart = chart.as_ref();
        methods::prepare(sources, method_name(method)?, request, chart.map(|chart| chart.chart.clone()), control)
    })
}

/// The bytes of the .tgz that "pull", "package" or "verify" gave, or NULL if the result holds none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_result_archive(
    result: *const CharthouseResult,
    length: *mut usize,
) -> *const c_char {
    let archive = match unsafe { content(result) } {
        Some(Content::Archive { bytes, .. }) => Some(bytes.as_slice()),
        _ => None,
    };
    unsafe { lend(archive, length) }
}

/// Frees sources. Their connections close once their operations are freed too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_sources_free(sources: *mut CharthouseSources) {
    unsafe { free(sources) }
}
