//! Many renders in one call.

use charthouse::{BatchControl, Chart, Host, Result};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::json::{read_object, read_request};
use crate::reply::Reply;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Batch<'j> {
    /// Each is read by the thread that renders it, so a mistake in one fails no other.
    #[serde(borrow)]
    requests: Vec<&'j RawValue>,
    #[serde(default)]
    threads: usize,
}

/// The method `renderMany`, which `control` can cancel.
pub fn render_many(chart: &Chart, request: &[u8], host: &dyn Host, control: BatchControl) -> Result<Reply> {
    // Skipping over raw JSON does not recurse, so its depth needs no check here.
    let Batch { requests, threads } = read_object(request)?;
    Ok(Reply::Batch(
        control
            .threads(threads)
            .map(&requests, host, |request, host| chart.render_with(&read_request(request.get().as_bytes())?, host)),
    ))
}
