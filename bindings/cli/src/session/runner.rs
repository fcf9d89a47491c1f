//! Runs a command's asynchronous operations, and shows their progress.

use std::io;
use std::sync::Arc;

use charthouse::{Error, ErrorCode, Result};
use clap::ArgMatches;
use tokio::runtime::{Builder, Runtime};

use crate::output::progress::Progress;

pub struct Runner {
    pub progress: Arc<Progress>,
    runtime: Option<Runtime>,
}

impl Runner {
    pub fn new(arguments: &ArgMatches) -> Result<Self> {
        Ok(Self { progress: Arc::new(Progress::new(arguments)), runtime: Some(runtime()?) })
    }

    pub fn run<T>(&self, operation: impl Future<Output = T>) -> T {
        let outcome = self.runtime.as_ref().expect("only `drop` takes the runtime").block_on(operation);
        self.progress.clear();
        outcome
    }
}

/// A cancelled render or post-renderer, or a name lookup that timed out, must not keep the process alive.
impl Drop for Runner {
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

pub fn runtime() -> Result<Runtime> {
    Builder::new_current_thread().enable_all().build().map_err(broken)
}

pub fn broken(error: io::Error) -> Error {
    Error::new(ErrorCode::Io, format!("cannot start: {error}"))
}
