//! The threads that all clusters and sources share.

use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::{mem, process, thread};

use charthouse::{Error, ErrorCode, Result};
use tokio::runtime::{Builder, Handle};

use crate::boundary::{STACK_SIZE, invalid};

/// Something with connections, and the threads that they belong to.
pub struct Hosted<T> {
    /// Taken only when it is dropped.
    value: Option<T>,
    runtime: Arc<Runtime>,
}

impl<T: Clone> Hosted<T> {
    pub fn new(value: T, runtime: Arc<Runtime>) -> Self {
        Self { value: Some(value), runtime }
    }

    pub fn value(&self) -> Result<T> {
        self.runtime.check_process().map(|()| self.value.clone().expect("it is alive"))
    }
}

impl<T> AsRef<Runtime> for Hosted<T> {
    fn as_ref(&self) -> &Runtime {
        &self.runtime
    }
}

impl<T> Drop for Hosted<T> {
    fn drop(&mut self) {
        // Closing connections here would take them off the parent's poller too.
        if self.runtime.check_process().is_err() {
            mem::forget(self.value.take());
        }
    }
}

pub struct Runtime {
    /// Taken only when it is dropped.
    owner: Option<tokio::runtime::Runtime>,
    handle: Handle,
    process: u32,
}

impl Runtime {
    /// The threads start with the first handle, and end with the last.
    pub fn shared() -> Result<Arc<Self>> {
        static SHARED: Mutex<Weak<Runtime>> = Mutex::new(Weak::new());
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(running) = shared.upgrade().filter(|running| running.check_process().is_ok()) {
            return Ok(running);
        }
        let started = Arc::new(Self::new()?);
        *shared = Arc::downgrade(&started);
        Ok(started)
    }

    fn new() -> Result<Self> {
        let workers = thread::available_parallelism().map_or(1, usize::from).clamp(2, 4);
        let owner = Builder::new_multi_thread()
            .worker_threads(workers)
            .thread_name("charthouse")
            .thread_stack_size(STACK_SIZE)
            .on_thread_start(block_sigpipe)
            .enable_all()
            .build()
            .map_err(|error| Error::new(ErrorCode::Io, format!("cannot start threads: {error}")))?;
        Ok(Self { handle: owner.handle().clone(), owner: Some(owner), process: process::id() })
    }

    /// Fails in a forked child, which has none of the threads, and may have their locks held for ever.
    pub fn check_process(&self) -> Result<()> {
        if process::id() == self.process {
            Ok(())
        } else {
            Err(invalid("the handle was made before this process forked: connect again".into()))
        }
    }

    /// Runs `work` on the threads and waits for it.
    pub fn run<T: Send + 'static>(&self, work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
        self.handle.block_on(self.guarded(work))
    }

    /// Runs `work` on the threads, and hands what it gives to `end`.
    pub fn start<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T>> + Send + 'static,
        end: impl FnOnce(Result<T>) + Send + 'static,
    ) {
        let work = self.guarded(work);
        self.handle.spawn(async { end(work.await) });
    }

    /// A task of its own turns a panic into an error.
    fn guarded<T: Send + 'static, F: Future<Output = Result<T>> + Send + 'static>(
        &self,
        work: F,
    ) -> impl Future<Output = Result<T>> + use<T, F> {
        let task = self.handle.spawn(work);
        async {
            task.await.map_err(|fault| Error::new(ErrorCode::Internal, format!("a fault in Charthouse: {fault}")))?
        }
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        match self.owner.take() {
            // It does not wait for a name lookup or a credentials program that still runs.
            Some(owner) if self.check_process().is_ok() => owner.shutdown_background(),
            owner => mem::forget(owner),
        }
    }
}

/// Unlike a Rust program, a C host dies of a write to a closed socket or pipe. With this the write fails instead.
fn block_sigpipe() {
    #[cfg(unix)]
    unsafe {
        let mut signals = mem::zeroed();
        libc::sigemptyset(&raw mut signals);
        libc::sigaddset(&raw mut signals, libc::SIGPIPE);
        libc::pthread_sigmask(libc::SIG_BLOCK, &raw const signals, std::ptr::null_mut());
    }
}
