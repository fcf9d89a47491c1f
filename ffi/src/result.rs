//! What a call gives.

use std::ffi::{CString, c_char};
use std::ptr;
use std::sync::Arc;

use charthouse::{Chart, Error, Rendered, SystemHost};
use charthouse_bridge::Reply;

use crate::boundary::{bytes, free, give, handle, invalid, method_name, respond};
use crate::chart::CharthouseChart;

/// The outcome of a call: an error, or else JSON, a render, a batch of renders or a handle.
pub struct CharthouseResult(Content);

#[derive(Clone)]
pub enum Content {
    Failed {
        code: CString,
        message: CString,
        is_retryable: bool,
        json: String,
    },
    Text(String),
    Pickle(Vec<u8>),
    Rendered(Arc<Rendered>),
    Batch(Vec<Content>),
    Chart(CharthouseChart),
    #[cfg(feature = "native")]
    Cluster(crate::cluster::CharthouseCluster),
    #[cfg(feature = "native")]
    Sources(crate::sources::CharthouseSources),
    #[cfg(feature = "native")]
    Archive {
        json: String,
        bytes: Arc<Vec<u8>>,
    },
}

impl CharthouseResult {
    pub fn new(content: Content) -> Self {
        Self(content)
    }
}

impl From<Error> for Content {
    fn from(error: Error) -> Self {
        let c_string = |text: &str| CString::new(text.replace('\0', "\u{FFFD}")).unwrap_or_default();
        let json = charthouse_bridge::to_json(&error);
        let code = c_string(error.code.as_str());
        let message = c_string(&error.message);
        Self::Failed { code, message, is_retryable: error.retryable, json }
    }
}

impl From<Reply> for Content {
    fn from(reply: Reply) -> Self {
        match reply {
            Reply::Json(json) => Self::Text(json),
            Reply::Pickle(bytes) => Self::Pickle(bytes),
            Reply::Rendered(rendered) => rendered.into(),
            Reply::Batch(items) => {
                Self::Batch(items.into_iter().map(|item| item.map_or_else(Self::from, Self::from)).collect())
            }
        }
    }
}

impl From<Rendered> for Content {
    fn from(rendered: Rendered) -> Self {
        Self::Rendered(Arc::new(rendered))
    }
}

impl From<Chart> for Content {
    fn from(chart: Chart) -> Self {
        Self::Chart(CharthouseChart { chart, host: SystemHost::default() })
    }
}

pub unsafe fn content<'a>(result: *const CharthouseResult) -> Option<&'a Content> {
    unsafe { result.as_ref() }.map(|result| &result.0)
}

pub unsafe fn lend(bytes: Option<&[u8]>, length: *mut usize) -> *const c_char {
    if !length.is_null() {
        unsafe { length.write(bytes.map_or(0, <[u8]>::len)) };
    }
    bytes.map_or(ptr::null(), |bytes| if bytes.is_empty() { c"".as_ptr() } else { bytes.as_ptr().cast() })
}

/// The error's code, such as "invalid_values", ending in NUL. NULL if the call succeeded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_result_error_code(result: *const CharthouseResult) -> *const c_char {
    match unsafe { content(result) } {
        Some(Content::Failed { code, .. }) => code.as_ptr(),
        Some(_) => ptr::null(),
        None => c"invalid_request".as_ptr(),
    }
}

/// The error's message, ending in NUL. NULL if the call succeeded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_result_error_message(result: *const CharthouseResult) -> *const c_char {
    match unsafe { content(result) } {
        Some(Content::Failed { message, .. }) => message.as_ptr(),
        Some(_) => ptr::null(),
        None => c"result is NULL".as_ptr(),
    }
}

/// Whether the call failed, and the same call may succeed later.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_result_error_retryable(result: *const CharthouseResult) -> bool {
    matches!(unsafe { content(result) }, Some(Content::Failed { is_retryable: true, .. }))
}

/// The whole error as JSON, with its diagnostics, and with no NUL at its end. NULL if the call succeeded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_result_error(result: *const CharthouseResult, length: *mut usize) -> *const c_char {
    let json = match unsafe { content(result) } {
        Some(Content::Failed { json, .. }) => Some(json.as_str()),
        Some(_) => None,
        None => Some(r#"{"code":"invalid_request","message":"result is NULL","retryable":false,"diagnostics":[]}"#),
    };
    unsafe { lend(json.map(str::as_bytes), length) }
}

/// The manifest of a render, or the JSON that another method gave, with no NUL at its end. NULL if the result is an
/// error, a batch or a handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_result_data(result: *const CharthouseResult, length: *mut usize) -> *const c_char {
    let data = match unsafe { content(result) } {
        Some(Content::Text(text)) => Some(text.as_bytes()),
        Some(Content::Pickle(bytes)) => Some(&bytes[..]),
        Some(Content::Rendered(rendered)) => Some(rendered.manifest_bytes()),
        #[cfg(feature = "native")]
        Some(Content::Archive { json, .. }) => Some(json.as_bytes()),
        _ => None,
    };
    unsafe { lend(data, length) }
}

/// A new handle to the chart that was loaded, or NULL if the result holds none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_result_chart(result: *const CharthouseResult) -> *mut CharthouseChart {
    match unsafe { content(result) } {
        Some(Content::Chart(chart)) => give(chart.clone()),
        _ => ptr::null_mut(),
    }
}

/// Calls a method of a render, such as "objects" or "notes".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_result_call(
    result: *const CharthouseResult,
    method: *const c_char,
    request: *const c_char,
    request_length: usize,
) -> *mut CharthouseResult {
    respond(|| unsafe {
        let Content::Rendered(rendered) = &handle("result", result)?.0 else {
            return Err(invalid("the result is not a render".into()));
        };
        charthouse_bridge::call_rendered(rendered, method_name(method)?, bytes("request", request, request_length)?)
    })
}

/// Frees a result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_result_free(result: *mut CharthouseResult) {
    unsafe { free(result) }
}
