//! What functions can reach while a render runs.

use std::cell::{Cell, OnceCell, RefCell};

use charthouse_model::{Dialect, Host};
use charthouse_value::{Heap, Outcome, Value};

use crate::library::crypto::KeyCache;
use crate::library::{lists, regex, time};

/// How one render treats time, randomness and the outside world.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub host: &'a dyn Host,
    pub dialect: &'static Dialect,
    /// Makes each random value depend only on this and on its place.
    pub seed: Option<u64>,
    /// A fixed time, in nanoseconds since 1970 UTC.
    pub now: Option<i128>,
    pub enable_dns: bool,
    /// Where seeded keys are kept between renders.
    pub keys: Option<&'a KeyCache>,
}

/// The state that functions share during one render.
pub struct Runtime<'a> {
    pub heap: &'a Heap,
    pub settings: Settings<'a>,
    pub(crate) patterns: regex::Cache,
    pub(crate) zones: time::Zones,
    pub(crate) appended: lists::AppendBuffers<'a>,
    /// The seed of the random function that is being called, which the engine derives from the place of the call.
    pub(crate) call_seed: Cell<[u8; 32]>,
    now: OnceCell<i128>,
    scratch: RefCell<Vec<u8>>,
}

impl<'a> Runtime<'a> {
    pub fn new(heap: &'a Heap, settings: Settings<'a>) -> Self {
        Self {
            heap,
            settings,
            patterns: regex::Cache::default(),
            zones: time::Zones::default(),
            appended: lists::AppendBuffers::default(),
            call_seed: Cell::default(),
            now: OnceCell::new(),
            scratch: RefCell::default(),
        }
    }

    /// The time of this render, in nanoseconds since 1970 UTC.
    pub(crate) fn now(&self) -> i128 {
        *self.now.get_or_init(|| self.settings.now.unwrap_or_else(|| self.settings.host.now()))
    }

    /// Makes a string of what `write` appends to an empty buffer, and meters it.
    pub(crate) fn build_string(&self, write: impl FnOnce(&mut Vec<u8>) -> Outcome<()>) -> Outcome<Value<'a>> {
        let mut buffer = self.scratch.take();
        buffer.clear();
        write(&mut buffer)?;
        self.heap.check_length(buffer.len())?;
        self.heap.spend_bytes(buffer.len())?;
        let text = Value::string(self.heap, &buffer);
        self.scratch.replace(buffer);
        Ok(text)
    }
}
