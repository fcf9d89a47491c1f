//! The time until which an operation may write.

use tokio::sync::watch;
use tokio::time::Instant;

/// A deadline that each heartbeat moves on.
#[derive(Clone)]
pub(crate) struct Fence(watch::Sender<Instant>);

impl Fence {
    pub fn new(until: Instant) -> Self {
        Self(watch::Sender::new(until))
    }

    pub fn extend(&self, until: Instant) {
        self.0.send_replace(until);
    }

    pub fn is_open(&self) -> bool {
        Instant::now() < *self.0.borrow()
    }

    /// Returns at once before the deadline; after it, only when a heartbeat has moved it.
    pub async fn pass(&self) {
        // The wait cannot fail, as `self` is a sender.
        let _ = self.0.subscribe().wait_for(|until| Instant::now() < *until).await;
    }
}
