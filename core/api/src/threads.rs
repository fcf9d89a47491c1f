//! The threads of the system's host. All of them end before the call that started them returns.

use std::cell::Cell;
use std::{panic, thread};

/// Enough to walk values of the greatest depth.
const STACK_SIZE: usize = 8 << 20;

thread_local! {
    /// Whether this thread works for a batch, whose renders must not start threads beyond its bound.
    static IS_IN_BATCH: Cell<bool> = const { Cell::new(false) };
}

/// Calls `work` on `most` threads, but on no more than there are cores.
pub fn share(most: usize, work: &(dyn Fn() + Sync)) {
    let is_alone = most <= 1 || IS_IN_BATCH.get();
    let count = if is_alone { 1 } else { thread::available_parallelism().map_or(1, usize::from).min(most) };
    if count == 1 {
        return work();
    }
    // This thread only waits. If it worked, Linux would leave a new thread on its core for some milliseconds, and its
    // allocations would share cache lines with the chart, which all threads read.
    thread::scope(|scope| {
        let start = |_| thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
        let workers: Vec<_> = (0..count).flat_map(start).collect();
        if workers.is_empty() {
            work();
        }
        // The scope alone would return before the threads are gone.
        workers.into_iter().for_each(|worker| worker.join().unwrap_or_else(|fault| panic::resume_unwind(fault)));
    });
}

/// As [`share`], and what `work` shares in turn stays on its thread.
pub fn share_batch(most: usize, work: &(dyn Fn() + Sync)) {
    share(most, &|| {
        let _restored_on_return = WasInBatch(IS_IN_BATCH.replace(true));
        work();
    });
}

struct WasInBatch(bool);

impl Drop for WasInBatch {
    fn drop(&mut self) {
        IS_IN_BATCH.set(self.0);
    }
}
