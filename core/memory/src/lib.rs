//! A Kubernetes API server in memory, for the unit tests of programs that manage releases.
//!
//! It answers HTTP requests, so all of the real client runs against it. It has no thread and no timer: what the
//! cluster's controllers would do is done when a write returns.

mod admission;
mod api;
mod controllers;
mod deletion;
mod faults;
mod fields;
mod json;
mod kinds;
mod refusal;
mod seed;
mod selector;
mod store;
mod write;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use charthouse_model::Result;
use charthouse_model::release::{Fault, MemoryOptions, ObjectQuery};
use http::{Request, Response};
use serde_json::Value;
use tokio::sync::mpsc::UnboundedReceiver;

use self::faults::Faults;
use self::kinds::Kinds;
use self::store::Store;

/// The body of a response.
pub enum Answer {
    Whole(Vec<u8>),
    /// The lines of a watch.
    Events(UnboundedReceiver<Vec<u8>>),
}

/// Clones share the objects.
#[derive(Clone)]
pub struct Server {
    state: Arc<Mutex<State>>,
    namespace: String,
}

struct State {
    kinds: Kinds,
    store: Store,
    faults: Faults,
}

impl Server {
    pub fn new(options: &MemoryOptions) -> Result<Self> {
        let given = |name: &Option<String>| name.clone().filter(|name| !name.is_empty());
        let namespace = given(&options.namespace).unwrap_or_else(|| "default".into());
        let mut state = State { kinds: Kinds::new(options)?, store: Store::default(), faults: Faults::default() };
        state.furnish([namespace.clone()].into_iter().chain(given(&options.storage_namespace)))?;
        for object in &options.objects {
            state.put(object.clone(), &namespace)?;
        }
        Ok(Self { state: Arc::new(Mutex::new(state)), namespace })
    }

    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    pub fn answer(&self, request: &Request<&[u8]>) -> Response<Answer> {
        self.state().answer(request)
    }

    /// Creates or replaces an object, as someone else than the release.
    pub fn put(&self, object: Value) -> Result<Value> {
        self.state().put(object, &self.namespace)
    }

    pub fn objects(&self, query: &ObjectQuery) -> Result<Vec<Value>> {
        self.state().objects(query, &self.namespace)
    }

    /// Deletes the objects that match, and says how many there were.
    pub fn remove(&self, query: &ObjectQuery) -> Result<usize> {
        self.state().remove(query, &self.namespace)
    }

    pub fn fail(&self, fault: &Fault) -> Result<()> {
        let mut state = self.state();
        state.check_kind(&fault.kind)?;
        state.faults.add(fault)?;
        if fault.times.is_none() {
            state.review_statuses();
        }
        Ok(())
    }

    /// Ends every fault.
    pub fn mend(&self) {
        let mut state = self.state();
        state.faults = Faults::default();
        state.review_statuses();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
