//! An operation, which its caller follows from a thread of its own.

mod mailbox;
mod queue;
mod runtime;

use std::ffi::c_char;
use std::pin::Pin;
use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use charthouse::release::Control;
use charthouse::source::Access;
use charthouse::{Error, ErrorCode, Result};
use charthouse_bridge::to_json;
use serde::Serialize;

use self::mailbox::{Mailbox, Message};
pub use self::runtime::{Hosted, Runtime};
use crate::boundary::{bytes, free, give, handle, invalid, protect, respond, text};
use crate::result::{CharthouseResult, Content};

/// A flag for starting an operation: keep the operation's events until they are read.
pub const CHARTHOUSE_WANT_EVENTS: u32 = 1;
/// A flag for starting an operation: pass the rendered documents through the caller.
pub const CHARTHOUSE_WANT_POST_RENDER: u32 = 2;
/// A flag for starting an operation of sources: ask the caller for URLs of other schemes than http, https and oci.
pub const CHARTHOUSE_WANT_GET: u32 = 4;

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
    /// The data of `event` is `url` and `access` in JSON. The operation waits for `charthouse_operation_got`.
    Get = 4,
}

pub type Work = Pin<Box<dyn Future<Output = Result<Content>> + Send>>;

/// Something that a cluster or sources are doing, or have done.
pub struct CharthouseOperation(Result<Running>);

struct Running {
    owner: Arc<dyn AsRef<Runtime> + Send + Sync>,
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
        (*running.owner).as_ref().check_process().map(|()| running)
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
    if flags & !(CHARTHOUSE_WANT_EVENTS | CHARTHOUSE_WANT_POST_RENDER | CHARTHOUSE_WANT_GET) != 0 {
        return Err(invalid(format!("the flags {flags} are not known")));
    }
    let mut control = Control::new();
    if flags & CHARTHOUSE_WANT_EVENTS != 0 {
        let mailbox = Arc::clone(mailbox);
        control = control.on_event(move |event| mailbox.post(to_json(event)));
    }
    if flags & CHARTHOUSE_WANT_POST_RENDER != 0 {
        let mailbox = Arc::clone(mailbox);
        control = control.post_renderer(move |manifest| {
            let answer = mailbox.ask(Message::PostRender(manifest.to_owned()))?;
            String::from_utf8(answer).map_err(|_| invalid("the post-renderer's answer is not UTF-8".into()))
        });
    }
    Ok(control)
}

/// Passes the URLs that sources cannot get to the caller of one operation.
pub struct Getter(Arc<Mailbox>);

impl Getter {
    pub fn get(&self, url: &str, access: &Access) -> Result<Vec<u8>> {
        #[derive(Serialize)]
        struct Question<'q> {
            url: &'q str,
            access: &'q Access,
        }
        self.0.ask(Message::Get(to_json(&Question { url, access })))
    }
}

/// Starts the work that `prepare` makes. One that cannot start has ended, with the reason as its result.
pub fn start<T: Clone + Send + Sync + 'static>(
    owner: Result<&Arc<Hosted<T>>>,
    flags: u32,
    prepare: impl FnOnce(T, Control, Option<Getter>) -> Result<Work>,
) -> *mut CharthouseOperation {
    let start = || {
        let owner = owner?;
        let mailbox = Arc::default();
        let value = owner.value()?;
        let control = control(&mailbox, flags)?;
        let getter = (flags & CHARTHOUSE_WANT_GET != 0).then(|| Getter(Arc::clone(&mailbox)));
        let work = prepare(value, control.clone(), getter)?;
        let running = Running { owner: owner.clone(), control, mailbox: Arc::clone(&mailbox) };
        (**owner).as_ref().start(work, move |result| mailbox.end(result));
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
        Message::Get(json) => (CharthouseNext::Get, Some(json)),
    };
    if !event.is_null() {
        unsafe { event.write(data.map_or(ptr::null_mut(), |data| give(CharthouseResult::new(Content::Text(data))))) };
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
        Ok(manifest) => Ok(manifest.into()),
        Err(error) => Err(failure(error.message)),
    });
}

/// Answers `CHARTHOUSE_NEXT_GET` with the URL's content, or, if `failed`, with the reason why there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_operation_got(
    operation: *const CharthouseOperation,
    answer: *const c_char,
    answer_length: usize,
    failed: bool,
) {
    let Ok(running) = (unsafe { running(operation) }) else { return };
    running.mailbox.answer(match unsafe { bytes("the getter's answer", answer, answer_length) } {
        Ok(reason) if failed => {
            Err(Error::new(ErrorCode::NotFound, format!("the getter failed: {}", String::from_utf8_lossy(reason))))
        }
        content => content.map(<[u8]>::to_vec),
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
