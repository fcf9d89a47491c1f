//! What all operations on one cluster share.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use charthouse_memory::Server;
use charthouse_model::release::{ClusterOptions, RefreshedTokens};
use charthouse_model::{Error, ErrorCode, Result};
use charthouse_net::locked;
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio::time::Instant;

use super::apis::Discovery;
use super::feeds::Feeds;
use super::manager::Manager;
use super::throttle::Throttle;
use super::transport::Transport;
use crate::control::SharedHost;
use crate::tasks::CONCURRENCY;

/// How many requests of all operations are in flight at most, as each takes a socket. Watches and heartbeats do not count.
const SHARED_CONCURRENCY: usize = 64;

const LONGEST_LEASE: Duration = Duration::from_secs(3600);

/// A request in flight holds a slot or a lock in here. If its future were not polled, other operations would wait for
/// ever. So each operation runs as a task of its own, which the runtime polls whatever the caller does.
pub struct Connection {
    pub(super) transport: Transport,
    pub(super) slots: Semaphore,
    pub(super) background_slots: Semaphore,
    pub(super) throttle: Option<Throttle>,
    pub(super) feeds: Feeds,
    pub(super) manager: Manager,
    pub(super) options: ClusterOptions,
    pub(super) host: SharedHost,
    pub(super) discovery: tokio::sync::Mutex<Option<Arc<Discovery>>>,
    pub(super) apis_changed_at: Mutex<Option<Instant>>,
    pub(super) documents: tokio::sync::Mutex<HashMap<String, Option<Arc<Value>>>>,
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
