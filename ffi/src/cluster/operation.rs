//! An operation, which its caller follows from a thread of its own.

use std::ffi::c_char;
use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use charthouse::release::Control;
use charthouse::{Error, ErrorCode, Result};
use charthouse_bridge::to_json;

use super::mailbox::{Mailbox, Message};
use super::{CharthouseCluster, methods};
use crate::boundary::{bytes, free, give, handle, invalid, method_name, protect, respond, text};
use crate::chart::CharthouseChart;
use crate::result::{CharthouseResult, Outcome};

/// A flag of `charthouse_cluster_start`: keep the operation's events until they are read.
pub const CHARTHOUSE_WANT_EVENTS: u32 = 1;
/// A flag of `charthouse_cluster_start`: pass the rendered documents through the caller.
pub const CHARTHOUSE_WANT_POST_RENDER: u32 = 2;

/// What `charthouse_operation_next_event` found.
#[repr(C)]
pub enum CharthouseNext {
    /// The operation has ended, and all its events are read.
    Ended = 0,
    /// Nothing happened in time.
    Idle = 1,
    /// The data of `event` is an event in JSON.
    Event = 2,
    /// The data of `event` is YAML documents. The operation waits for `charthouse_operation_post_rendered`.
    PostRender = 3,
}

/// Something that a cluster's threads are doing, or have done.
pub struct CharthouseOperation(Result<Running>);

struct Running {
    cluster: CharthouseCluster,
    control: Control,
    mailbox: Arc<Mailbox>,
}

impl Running {
    fn cancel(&self) {
        self.control.cancel();
        self.mailbox.cancel();
    }
}

impl CharthouseOperation {
    fn running(&self) -> Result<&Running> {
        let running = self.0.as_ref().map_err(Error::clone)?;
        running.cluster.0.runtime.check_process().map(|()| running)
    }
}

impl Drop for CharthouseOperation {
    fn drop(&mut self) {
        // The threads must last until the operation has recorded how it ended.
        if let Ok(running) = self.running() {
            running.cancel();
            drop(running.mailbox.result());
        }
    }
}

unsafe fn running<'a>(operation: *const CharthouseOperation) -> Result<&'a Running> {
    unsafe { handle("operation", operation) }?.running()
}

fn control(mailbox: &Arc<Mailbox>, flags: u32) -> Result<Control> {
    if flags & !(CHARTHOUSE_WANT_EVENTS | CHARTHOUSE_WANT_POST_RENDER) != 0 {
        return Err(invalid(format!("the flags {flags} are not known")));
    }
    let mut control = Control::new();
    if flags & CHARTHOUSE_WANT_EVENTS != 0 {
        let mailbox = Arc::clone(mailbox);
        control = control.on_event(move |event| mailbox.post(to_json(event)));
    }
    if flags & CHARTHOUSE_WANT_POST_RENDER != 0 {
        let mailbox = Arc::clone(mailbox);
        control = control.post_renderer(move |manifest| mailbox.ask(manifest));
    }
    Ok(control)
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
    let start = || unsafe {
        let (cluster, request) = (handle("cluster", cluster)?, bytes("request", request, request_length)?);
        cluster.0.runtime.check_process()?;
        let mailbox = Arc::default();
        let control = control(&mailbox, flags)?;
        let (api, chart) =
            (cluster.0.cluster.clone().expect("it is alive"), chart.as_ref().map(|chart| chart.0.clone()));
        let work = methods::prepare(api, method_name(method)?, request, chart, control.clone())?;
        let running = Running { cluster: cluster.clone(), control, mailbox: Arc::clone(&mailbox) };
        cluster.0.runtime.start(work, move |result| mailbox.end(result));
        Ok(running)
    };
    give(CharthouseOperation(protect(start).flatten()))
}

/// Waits at most `timeout_ms`, or without limit if that is negative, for the next event or the end. It sets `*event` to
/// a result that you own, or to NULL if there is no event.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_operation_next_event(
    operation: *const CharthouseOperation,
    timeout_ms: i32,
    event: *mut *mut CharthouseResult,
) -> CharthouseNext {
    let timeout = u64::try_from(timeout_ms).ok().map(Duration::from_millis);
    let (next, data) = match unsafe { running(operation) }.map_or(Message::Ended, |it| it.mailbox.next(timeout)) {
        Message::Ended => (CharthouseNext::Ended, None),
        Message::Idle => (CharthouseNext::Idle, None),
        Message::Event(json) => (CharthouseNext::Event, Some(json)),
        Message::PostRender(manifest) => (CharthouseNext::PostRender, Some(manifest)),
    };
    if !event.is_null() {
        unsafe { event.write(data.map_or(ptr::null_mut(), |data| give(CharthouseResult::new(Outcome::Text(data))))) };
    }
    next
}

/// Answers `CHARTHOUSE_NEXT_POST_RENDER` with the documents to use, or, if `failed`, with the reason why there are none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_operation_post_rendered(
    operation: *const CharthouseOperation,
    answer: *const c_char,
    answer_length: usize,
    failed: bool,
) {
    let Ok(running) = (unsafe { running(operation) }) else { return };
    let name = "the post-renderer's answer";
    let failure = |message| Error::new(ErrorCode::PostRendererFailed, message);
    running.mailbox.answer(match unsafe { bytes(name, answer, answer_length) }.and_then(|bytes| text(name, bytes)) {
        Ok(reason) if failed => Err(failure(format!("the post-renderer failed: {reason}"))),
        Ok(manifest) => Ok(manifest.to_owned()),
        Err(error) => Err(failure(error.message)),
    });
}

/// Asks an operation to stop, and returns at once. It records that it failed, then ends with the error "cancelled".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_operation_cancel(operation: *const CharthouseOperation) {
    if let Ok(running) = unsafe { running(operation) } {
        running.cancel();
    }
}

/// Waits for an operation to end, and gives its reply or its error. With `CHARTHOUSE_WANT_POST_RENDER`, it ends only if
/// someone answers or cancels it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_operation_result(operation: *const CharthouseOperation) -> *mut CharthouseResult {
    respond(|| unsafe { running(operation) }?.mailbox.result())
}

/// Frees an operation. If it still runs, this cancels it and waits for its end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_operation_free(operation: *mut CharthouseOperation) {
    unsafe { free(operation) }
}
