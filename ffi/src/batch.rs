//! Many renders in one call.

use std::ffi::c_char;

use charthouse::BatchControl;

use crate::boundary::{bytes, free, give, handle, invalid, respond};
use crate::chart::CharthouseChart;
use crate::result::{CharthouseResult, Content, content};

/// Lets one thread stop the batches of others.
pub struct CharthouseCancellation(BatchControl);

/// Calls the chart's method "renderMany" so that it can be cancelled. `cancellation` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_chart_render_many(
    chart: *const CharthouseChart,
    request: *const c_char,
    request_length: usize,
    cancellation: *const CharthouseCancellation,
) -> *mut CharthouseResult {
    respond(|| unsafe {
        let chart = handle("chart", chart)?;
        let request = bytes("request", request, request_length)?;
        let control = cancellation.as_ref().map(|cancellation| cancellation.0.clone()).unwrap_or_default();
        charthouse_bridge::render_many(&chart.chart, request, &chart.host, control)
    })
}

/// How many items the result of "renderMany" has: one for each request. 0 for any other result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_result_count(result: *const CharthouseResult) -> usize {
    match unsafe { content(result) } {
        Some(Content::Batch(items)) => items.len(),
        _ => 0,
    }
}

/// A new result with the render or the error of the request at `index`, counted from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_result_item(
    result: *const CharthouseResult,
    index: usize,
) -> *mut CharthouseResult {
    let item = match unsafe { content(result) } {
        Some(Content::Batch(items)) => items.get(index).cloned(),
        _ => None,
    };
    // Not through `respond`, which would borrow a stack for each item.
    give(CharthouseResult::new(item.unwrap_or_else(|| invalid(format!("the result has no item {index}")).into())))
}

/// Makes a cancellation.
#[unsafe(no_mangle)]
pub extern "C" fn charthouse_cancellation_new() -> *mut CharthouseCancellation {
    give(CharthouseCancellation(BatchControl::new()))
}

/// Stops the batches that have this cancellation, now or later, and returns at once. The renders that have begun end,
/// and the others fail with "cancelled".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_cancellation_cancel(cancellation: *const CharthouseCancellation) {
    if let Some(CharthouseCancellation(control)) = unsafe { cancellation.as_ref() } {
        control.cancel();
    }
}

/// Frees a cancellation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_cancellation_free(cancellation: *mut CharthouseCancellation) {
    unsafe { free(cancellation) }
}
