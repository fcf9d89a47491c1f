//! How long an operation outlasts an outage of the API server.

use std::sync::Mutex;
use std::time::Duration;

use charthouse_net::locked;
use tokio::time::Instant;

/// How long the requests of one operation wait for the server, together.
pub(super) struct Patience {
    pub limit: Duration,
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

    pub fn remains(&self, first_failure: Instant) -> bool {
        let since = match *locked(&self.contact) {
            Contact::Never => return false,
            Contact::Answering => first_failure,
            Contact::LostAt(time) => time.min(first_failure),
        };
        since.elapsed() < self.limit
    }
}
