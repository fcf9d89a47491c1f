//! The threads of the system's host. All of them end before the call that started them returns.

use std::cell::Cell;
use std::{panic, thread};

/// Enough to walk values of the greatest depth.
const STACK_SIZE: usize = 8 << 20;

thread_local! {
    /// Whether this thread works for a batch, whose renders must not start threads beyond its bound.
    static IS_IN_BATCH: Cell<bool> = const { Cell::new(false) };
}

/// Calls `work` on this thread and on others: `most` in all, and no more than there are cores.
pub fn share(most: usize, work: &(dyn Fn() + Sync)) {
    if most <= 1 || IS_IN_BATCH.get() {
        return work();
    }
    let count = thread::available_parallelism().map_or(1, usize::from).min(most);
    thread::scope(|scope| {
        // Where no thread can start, this one does it all.
        let start = |_| thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
        let others: Vec<_> = (1..count).flat_map(start).collect();
        work();
        // The scope alone would return before the threads are gone.
        others.into_iter().for_each(|other| other.join().unwrap_or_else(|fault| panic::resume_unwind(fault)));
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
