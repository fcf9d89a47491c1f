//! The API server: connecting, sending with retries, discovery, and objects as JSON values.

mod changes;
mod concealed;
mod discovery;
mod fence;
mod foreseen;
mod manager;
mod meta;
mod objects;
mod outage;
mod refusal;
mod send;
mod throttle;
mod transport;
mod watch;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use charthouse_memory::Server;
use charthouse_model::release::{ClusterOptions, Event, Phase, RefreshedTokens, Scope};
use charthouse_model::{Diagnostic, Error, ErrorCode, Result};
use futures_util::StreamExt;
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::Instant;

use self::changes::Feeds;
pub(crate) use self::changes::{Changes, Subject};
use self::concealed::Concealed;
pub(crate) use self::discovery::{Discovery, Resource};
pub(crate) use self::fence::Fence;
pub(crate) use self::foreseen::resources_of;
pub(crate) use self::manager::Manager;
pub(crate) use self::meta::{Meta, is_control_plane};
pub(crate) use self::objects::{Applied, Key, PatchKind, Preconditions, Selector, Target, WriteOptions};
use self::outage::Patience;
pub(crate) use self::refusal::{DENIED_BY_POLICY, DENIED_BY_WEBHOOK, FIELD_CONFLICT, INVALID_FIELD, Refusal};
pub(crate) use self::send::{Call, is_outage, retryable};
use self::throttle::Throttle;
use self::transport::{Impersonation, Transport};
pub(crate) use self::transport::{KubeconfigFiles, Tokens};
pub(crate) use self::watch::{Watch, WatchEvent};
use crate::control::{Control, SharedHost};
use crate::store::internal;

/// How many requests of one operation are in flight at most.
pub(crate) const CONCURRENCY: usize = 16;
/// And how many of all operations together, as each takes a socket. Watches and those of leases do not count.
const SHARED_CONCURRENCY: usize = 64;
const LONGEST_LEASE: Duration = Duration::from_secs(3600);

/// What all operations on one cluster share. A future that has begun a request holds some of it, and would stop the
/// others if it were left unpolled, so whatever can be set aside runs as a task.
pub struct Connection {
    transport: Transport,
    slots: Semaphore,
    background_slots: Semaphore,
    throttle: Option<Throttle>,
    feeds: Feeds,
    manager: Manager,
    options: ClusterOptions,
    host: SharedHost,
    discovery: tokio::sync::Mutex<Option<Arc<Discovery>>>,
    apis_changed_at: Mutex<Option<Instant>>,
    documents: tokio::sync::Mutex<HashMap<String, Option<Arc<Value>>>>,
}

impl Connection {
    /// Reads the kubeconfig. It sends no request.
    pub async fn open(options: &ClusterOptions, host: SharedHost) -> Result<Arc<Self>> {
        if options.lease.is_zero() || options.lease > LONGEST_LEASE || options.request_timeout.is_zero() {
            let message = "the lease and the request timeout must be above zero, and the lease at most an hour";
            return Err(Error::new(ErrorCode::InvalidRequest, message));
        }
        Self::new(Transport::open(options).await?, options, host)
    }

    /// It must be called on a runtime.
    pub fn in_memory(server: &Server, options: &ClusterOptions, host: SharedHost) -> Result<Arc<Self>> {
        Self::new(Transport::in_memory(server, options)?, options, host)
    }

    fn new(transport: Transport, options: &ClusterOptions, host: SharedHost) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            transport,
            slots: Semaphore::new(SHARED_CONCURRENCY),
            background_slots: Semaphore::new(CONCURRENCY),
            throttle: Throttle::of(options)?,
            feeds: Feeds::default(),
            manager: Manager::new(options.field_manager.as_deref())?,
            options: options.clone(),
            host,
            discovery: Default::default(),
            apis_changed_at: Mutex::default(),
            documents: Default::default(),
        }))
    }

    /// The namespace of requests that name none.
    pub fn namespace(&self) -> &str {
        self.transport.namespace()
    }

    /// Has every later request carry this token, also those of operations that run.
    pub fn set_token(&self, token: &str) -> Result<()> {
        self.transport.set_token(token)
    }

    /// Has the next operation read the list of APIs anew.
    pub fn forget_apis(&self) {
        *locked(&self.apis_changed_at) = Some(Instant::now());
    }

    /// The newest OIDC tokens, if this connection has refreshed them.
    pub fn refreshed_tokens(&self) -> Option<RefreshedTokens> {
        self.transport.refreshed_tokens()
    }
}

/// The queue in which a request waits for a socket.
#[derive(Clone, Copy, PartialEq)]
enum Lane {
    Common,
    /// Watches of drift, of which there may be thousands, do not hold up other operations.
    Background,
    /// A heartbeat cannot afford to wait at all.
    Urgent,
}

/// One operation's view of a cluster. Dropping any of its futures abandons the request.
#[derive(Clone)]
pub struct Client {
    connection: Arc<Connection>,
    pub(crate) control: Control,
    warnings: Arc<Mutex<Vec<Diagnostic>>>,
    started_at: Instant,
    /// Holds writes back while the operation cannot be sure that it still has the release.
    fence: Option<Fence>,
    lane: Lane,
    impersonation: Option<Impersonation>,
    storage_namespace: Option<String>,
    /// Without it, the retry policy alone says when a request has failed.
    patience: Option<Arc<Patience>>,
    /// Notes an outage for the operation's other requests, but does not wait for its end.
    is_impatient: bool,
    concealed: Arc<Mutex<Concealed>>,
    foreseen: Arc<Mutex<Vec<Value>>>,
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

    /// Words of the cluster, such as an event or a condition, unless they quote a Secret.
    pub(crate) fn discreet(&self, text: String) -> String {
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
        let (work, mut task) = (Box::pin(work(self.clone())), JoinSet::new());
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

/// The results of `tasks` in their order, of which a bounded number run at once.
pub(crate) fn concurrently<F: Future>(tasks: impl IntoIterator<Item = F>) -> impl Future<Output = Vec<F::Output>> {
    futures_util::stream::iter(Vec::from_iter(tasks)).buffered(CONCURRENCY).collect()
}

/// No code here leaves guarded data half written, so a panic elsewhere does not spoil it.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The string in a JSON value, or an empty one.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items of a JSON array, or none.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Go writes an empty list or map as null, which a typed reader refuses where it would take an absent field.
fn without_nulls(value: Value) -> Value {
    match value {
        Value::Object(fields) => fields
            .into_iter()
            .filter(|(_, field)| !field.is_null())
            .map(|(name, field)| (name, without_nulls(field)))
            .collect(),
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        value => value,
    }
}
