//! The C ABI. `cbindgen.toml` states the rules for pointers, ownership and threads, which every function relies on.
#![expect(unsafe_code, reason = "C passes raw pointers")]
#![expect(clippy::missing_safety_doc, reason = "the header states the rules once")]

#[cfg(panic = "abort")]
compile_error!("the C ABI turns panics into errors, so it needs them to unwind");

mod batch;
mod boundary;
mod chart;
#[cfg(feature = "native")]
mod cluster;
#[cfg(feature = "native")]
mod operation;
mod result;
#[cfg(feature = "native")]
mod sources;

use std::ffi::c_char;

use self::boundary::{bytes, method_name, respond};
use self::result::CharthouseResult;

/// Grows when a change would break programs that were compiled against an earlier header.
pub const CHARTHOUSE_ABI_VERSION: u32 = 1;

/// The `CHARTHOUSE_ABI_VERSION` that the library was built with.
#[unsafe(no_mangle)]
pub extern "C" fn charthouse_abi_version() -> u32 {
    CHARTHOUSE_ABI_VERSION
}

/// Calls a method that needs no chart, such as "version". `data` is for methods that take bytes beside their request.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_call(
    method: *const c_char,
    request: *const c_char,
    request_length: usize,
    data: *const c_char,
    data_length: usize,
) -> *mut CharthouseResult {
    respond(|| unsafe {
        let request = bytes("request", request, request_length)?;
        let data = bytes("data", data, data_length)?;
        charthouse_bridge::call(method_name(method)?, request, data)
    })
}
