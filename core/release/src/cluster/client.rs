//! One operation's view of a cluster. `send`, `objects`, `discovery` and `watch` add the requests that it can make.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use charthouse_model::release::{ClusterOptions, Event, Phase, Scope};
use charthouse_model::{Diagnostic, Error, ErrorCode, Result};
use charthouse_net::locked;
use serde_json::Value;
use tokio::task::JoinSet;
use tokio::time::Instant;

use super::concealed::Concealed;
use super::connection::Connection;
use super::fence::Fence;
use super::manager::Manager;
use super::outage::Patience;
use super::transport::Impersonation;
use crate::control::{Control, SharedHost};
use crate::failure::internal;

/// The queue in which a request waits for a socket.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lane {
    Common,
    /// Watches of drift, of which there may be thousands, do not hold up other operations.
    Background,
    /// A heartbeat cannot afford to wait at all.
    Urgent,
}

/// One operation's view of a cluster. Dropping any of its futures abandons the request.
#[derive(Clone)]
pub struct Client {
    pub(super) connection: Arc<Connection>,
    pub(crate) control: Control,
    warnings: Arc<Mutex<Vec<Diagnostic>>>,
    pub(super) started_at: Instant,
    /// Holds writes back while the operation cannot be sure that it still has the release.
    pub(super) fence: Option<Fence>,
    pub(super) lane: Lane,
    pub(super) impersonation: Option<Impersonation>,
    storage_namespace: Option<String>,
    /// Without it, the retry policy alone says when a request has failed.
    pub(super) patience: Option<Arc<Patience>>,
    /// Notes an outage for the operation's other requests, but does not wait for its end.
    pub(super) is_impatient: bool,
    concealed: Arc<Mutex<Concealed>>,
    pub(super) foreseen: Arc<Mutex<Vec<Value>>>,
}

impl Client {
    pub fn new(connection: &Arc<Connection>, control: &Control) -> Self {
        Self {
            connection: connection.clone(),
            control: control.clone(),
            warnings: Arc::default(),
            started_at: Instant::now(),
            fence: None,
            lane: Lane::Common,
            impersonation: None,
            storage_namespace: connection.options.storage_namespace.clone().filter(|name| !name.is_empty()),
            patience: None,
            is_impatient: false,
            concealed: Arc::default(),
            foreseen: Arc::default(),
        }
    }

    /// The client of one request.
    pub fn scoped(connection: &Arc<Connection>, control: &Control, scope: Scope<'_>) -> Result<Self> {
        let client = Self::new(connection, control);
        let own = scope.storage_namespace.filter(|name| !name.is_empty()).map(str::to_owned);
        let storage_namespace = own.or_else(|| client.storage_namespace.clone());
        Ok(Self { impersonation: Impersonation::of(&scope)?, storage_namespace, ..client })
    }

    pub(crate) fn fenced(&self, fence: Fence) -> Self {
        Self { fence: Some(fence), ..self.clone() }
    }

    pub(crate) fn urgent(&self) -> Self {
        Self { lane: Lane::Urgent, ..self.clone() }
    }

    pub(crate) fn in_background(&self) -> Self {
        Self { lane: Lane::Background, ..self.clone() }
    }

    /// The same client, which outlasts an outage of up to `limit` once the server has taken a connection.
    pub(crate) fn patient(&self, limit: Duration) -> Self {
        Self { patience: Some(Arc::new(Patience::new(limit))), ..self.clone() }
    }

    /// How long an outage may last.
    pub(crate) fn patience(&self) -> Duration {
        self.patience.as_ref().map_or(Duration::ZERO, |patience| patience.limit)
    }

    pub(crate) fn impatient(&self) -> Self {
        Self { is_impatient: true, ..self.clone() }
    }

    /// Keeps the values of the Secrets among `documents` out of all that the server says from now on.
    pub(crate) fn conceal(&self, documents: &[Value]) {
        locked(&self.concealed).add(documents);
    }

    pub(crate) fn reveals_secret(&self, text: &str) -> bool {
        locked(&self.concealed).is_revealed_by(text)
    }

    /// A text of the cluster's, such as an event or a condition. One that quotes a Secret is withheld.
    pub(crate) fn unless_secret(&self, text: String) -> String {
        if self.reveals_secret(&text) { "(withheld, as it quotes a Secret)".into() } else { text }
    }

    /// The present time as records write it, in the local zone.
    pub(crate) fn now(&self) -> String {
        let now = jiff::Timestamp::now();
        let zone = self.host().local_time_zone().and_then(|data| jiff::tz::TimeZone::tzif("Local", &data).ok());
        let offset = zone.map(|zone| zone.to_offset(now)).filter(|offset| offset.seconds() != 0);
        offset.map_or_else(|| now.to_string(), |offset| now.display_with_offset(offset).to_string())
    }

    pub(crate) fn options(&self) -> &ClusterOptions {
        &self.connection.options
    }

    pub(crate) fn manager(&self) -> &Manager {
        &self.connection.manager
    }

    /// None if each release has its records in its own namespace.
    pub(crate) fn storage_namespace(&self) -> Option<&str> {
        self.storage_namespace.as_deref()
    }

    pub(crate) fn host(&self) -> SharedHost {
        self.control.host.as_ref().unwrap_or(&self.connection.host).clone()
    }

    /// The namespace that a request means.
    pub(crate) fn namespace<'a>(&'a self, requested: &'a Option<String>) -> &'a str {
        requested.as_deref().filter(|name| !name.is_empty()).unwrap_or(self.connection.namespace())
    }

    pub(crate) fn emit(&self, event: Event) {
        if let Some(listener) = &self.control.listener {
            listener(&event);
        }
    }

    /// Reports that a phase begins, and that it ends when the result is dropped.
    pub(crate) fn phase(&self, phase: Phase) -> RunningPhase<'_> {
        self.emit(Event::PhaseStarted { phase });
        RunningPhase { client: self, phase, began: Instant::now() }
    }

    /// Reports a warning once, and keeps it for the outcome.
    pub(crate) fn warn(&self, warning: Diagnostic) {
        let mut warnings = locked(&self.warnings);
        if !warnings.contains(&warning) {
            warnings.push(warning.clone());
            drop(warnings);
            self.emit(Event::Warning(warning));
        }
    }

    /// Warns of a failure that does not stop the operation.
    pub(crate) fn warn_of<T>(&self, result: Result<T>) {
        if let Err(error) = result {
            self.warn(Diagnostic::warning(error.code.as_str(), error.message));
        }
    }

    pub(crate) fn warnings(&self) -> Vec<Diagnostic> {
        locked(&self.warnings).clone()
    }

    /// Runs an operation that only reads, until it ends, the caller cancels or the future is dropped.
    pub async fn read<T, F>(self, work: impl FnOnce(Self) -> F) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let work = Box::pin(work(self.clone()));
        let mut task = JoinSet::new();
        task.spawn(async move { self.cancellable(work).await });
        task.join_next().await.expect("it has a task").map_err(internal)?
    }

    /// Runs `work` until it ends or the caller cancels.
    pub(crate) async fn cancellable<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            () = self.control.cancellation.cancelled() => {}
            result = work => return result,
        }
        self.connection.transport.finish_refresh().await;
        Err(Error::new(ErrorCode::Cancelled, "the operation was cancelled"))
    }
}

pub(crate) struct RunningPhase<'c> {
    client: &'c Client,
    phase: Phase,
    began: Instant,
}

impl Drop for RunningPhase<'_> {
    fn drop(&mut self) {
        self.client.emit(Event::PhaseEnded { phase: self.phase, duration: self.began.elapsed() });
    }
}
