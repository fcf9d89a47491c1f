//! Outlasting an outage of the API server.

use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use super::{Client, locked};

const POLL: Duration = Duration::from_millis(500);

/// How long the requests of one operation wait for the server, together.
pub(super) struct Patience {
    limit: Duration,
    contact: Mutex<Contact>,
}

#[derive(Clone, Copy)]
enum Contact {
    /// An address that has never taken a connection may be wrong, which nobody wants to wait for.
    Never,
    Answering,
    LostAt(Instant),
}

impl Patience {
    pub fn new(limit: Duration) -> Self {
        Self { limit, contact: Mutex::new(Contact::Never) }
    }

    pub fn note_connection(&self) {
        let mut contact = locked(&self.contact);
        if matches!(*contact, Contact::Never) {
            *contact = Contact::Answering;
        }
    }

    pub fn note_answer(&self) {
        *locked(&self.contact) = Contact::Answering;
    }

    pub fn note_failure(&self) {
        let mut contact = locked(&self.contact);
        if matches!(*contact, Contact::Answering) {
            *contact = Contact::LostAt(Instant::now());
        }
    }

    fn remains(&self, first_failure: Instant) -> bool {
        let since = match *locked(&self.contact) {
            Contact::Never => return false,
            Contact::Answering => first_failure,
            Contact::LostAt(time) => time.min(first_failure),
        };
        since.elapsed() < self.limit
    }
}

impl Client {
    /// How long an outage may last.
    pub(crate) fn patience(&self) -> Duration {
        self.patience.as_ref().map_or(Duration::ZERO, |patience| patience.limit)
    }

    /// Waits while the server is down. True if it was down and is back, so that a request's failures were not its own.
    pub(super) async fn outlast_outage(&self, first_failure: Instant) -> bool {
        let Some(patience) = self.patience.as_ref().filter(|_| !self.is_impatient) else { return false };
        let mut was_down = false;
        while patience.remains(first_failure) && !self.control.is_cancelled() {
            if self.is_serving().await {
                return was_down;
            }
            was_down = true;
            patience.note_failure();
            tokio::time::sleep(POLL).await;
        }
        false
    }
}
