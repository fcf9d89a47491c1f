//! Following any number of operations from one thread.

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::{CharthouseOperation, running};
use crate::boundary::{free, give};

/// Tells which of many operations have news, so that one thread can follow them all.
#[derive(Clone, Default)]
pub struct CharthouseQueue(Arc<Tags>);

#[derive(Default)]
struct Tags {
    waiting: Mutex<Waiting>,
    added: Condvar,
}

#[derive(Default)]
struct Waiting {
    order: VecDeque<u64>,
    members: HashSet<u64>,
}

/// What an operation rings when it has news.
pub struct Bell {
    queue: CharthouseQueue,
    tag: u64,
}

impl Bell {
    pub fn ring(&self) {
        let mut waiting = self.queue.0.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        if waiting.members.insert(self.tag) {
            waiting.order.push_back(self.tag);
            self.queue.0.added.notify_one();
        }
    }
}

/// Makes a queue. It starts no thread.
#[unsafe(no_mangle)]
pub extern "C" fn charthouse_queue_new() -> *mut CharthouseQueue {
    give(CharthouseQueue::default())
}

/// Puts `tag` in the queue whenever the operation has an event or has ended. Call
/// `charthouse_operation_next_event` then, with a timeout of 0, until it finds nothing or the end. A tag may come up
/// when all is read already, or once more after its operation was freed. An operation is in one queue at most.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_queue_add(
    queue: *const CharthouseQueue,
    operation: *const CharthouseOperation,
    tag: u64,
) {
    let Some(queue) = (unsafe { queue.as_ref() }) else { return };
    let bell = Bell { queue: queue.clone(), tag };
    match unsafe { running(operation) } {
        Ok(running) => running.mailbox.attach(bell),
        Err(_) => bell.ring(),
    }
}

/// Waits at most `timeout_ms`, or without limit if that is negative, for a tag. It sets `*tag` and returns true if one
/// came.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_queue_next(queue: *const CharthouseQueue, timeout_ms: i32, tag: *mut u64) -> bool {
    let (Some(CharthouseQueue(tags)), Some(tag)) = (unsafe { (queue.as_ref(), tag.as_mut()) }) else { return false };
    let timeout = u64::try_from(timeout_ms).map_or(Duration::MAX, Duration::from_millis);
    let waiting = tags.waiting.lock().unwrap_or_else(PoisonError::into_inner);
    let waited = tags.added.wait_timeout_while(waiting, timeout, |waiting| waiting.order.is_empty());
    let (mut waiting, _) = waited.unwrap_or_else(PoisonError::into_inner);
    let Some(next) = waiting.order.pop_front() else { return false };
    waiting.members.remove(&next);
    *tag = next;
    true
}

/// Frees a queue. Its operations go on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn charthouse_queue_free(queue: *mut CharthouseQueue) {
    unsafe { free(queue) }
}
