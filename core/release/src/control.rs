//! What a caller hands to an operation beside its request.

use std::fmt;
use std::sync::Arc;

use charthouse_model::release::Event;
use charthouse_model::{Error, ErrorCode, Host, Result};
use tokio_util::sync::CancellationToken;

pub(crate) type Listener = Arc<dyn Fn(&Event) + Send + Sync>;
pub(crate) type PostRenderer = Arc<dyn Fn(&str) -> Result<String> + Send + Sync>;
pub(crate) type SharedHost = Arc<dyn Host + Send + Sync>;

/// The callbacks of an operation, and the means to cancel it. Clones share the cancellation.
#[derive(Clone, Default)]
pub struct Control {
    pub(crate) cancellation: CancellationToken,
    pub(crate) listener: Option<Listener>,
    pub(crate) post_renderer: Option<PostRenderer>,
    pub(crate) host: Option<SharedHost>,
}

impl Control {
    /// No callbacks, and not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Calls `listener` with each event. It runs on the runtime's threads, so it must not block.
    #[must_use]
    pub fn on_event(self, listener: impl Fn(&Event) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..self }
    }

    /// Passes the rendered documents, hooks included, through `renderer`, after the request's program if there is one.
    /// It runs on a thread of its own, and may block.
    #[must_use]
    pub fn post_renderer(self, renderer: impl Fn(&str) -> Result<String> + Send + Sync + 'static) -> Self {
        Self { post_renderer: Some(Arc::new(renderer)), ..self }
    }

    /// Renders with this host's files, clock and entropy in place of the system's. `lookup` still asks the cluster.
    #[must_use]
    pub fn host(self, host: impl Host + Send + Sync + 'static) -> Self {
        Self { host: Some(Arc::new(host)), ..self }
    }

    /// Stops every operation that has this control. Each records that it failed, then returns the error `cancelled`.
    pub fn cancel(&self) {
        self.cancellation.cancel();
    }

    /// Whether [`Self::cancel`] was called.
    pub fn is_cancelled(&self) -> bool {
        self.cancellation.is_cancelled()
    }
}

/// Runs work that is no release's with a control's listener, and drops it once the control is cancelled.
pub async fn supervise<T, F: Future<Output = Result<T>>>(
    control: &Control,
    work: impl FnOnce(Option<Listener>) -> F,
) -> Result<T> {
    let outcome = control.cancellation.run_until_cancelled(Box::pin(work(control.listener.clone()))).await;
    outcome.unwrap_or_else(|| Err(Error::new(ErrorCode::Cancelled, "the operation was cancelled")))
}

impl fmt::Debug for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Control").field("cancelled", &self.is_cancelled()).finish_non_exhaustive()
    }
}
