//! Chart repositories, OCI registries and dependencies.
//!
//! `pull` leads from a name through `repository` or `registry`, which speak through `http`, to an archive. `storage`
//! keeps caches and settings. An operation is cancelled by dropping its future: every file is written in one step.

mod archive;
mod dependency;
mod digest;
mod files;
mod folders;
mod http;
mod program;
mod provenance;
mod pull;
mod registry;
mod repository;
mod storage;
mod version;
mod yaml;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use charthouse_chart::Chart;
use charthouse_model::release::Event;
use charthouse_model::source::{Access, SourceOptions};
use charthouse_model::{Diagnostic, Error, ErrorCode, LoadOptions, Result};
use futures_util::{StreamExt, stream};

pub use self::folders::Folders;
use self::http::Pools;
pub use self::http::redacted;
pub use self::program::run_program;
use self::storage::{Cache, Settings};

/// What reads a server's words, for the fuzz targets.
pub mod parsers {
    pub use crate::http::Url;
    pub use crate::provenance::read_provenance;
    pub use crate::registry::Reference;
    pub use crate::repository::index::Index;
}

const MOST_AT_ONCE: usize = 8;

pub type Listener = Arc<dyn Fn(&Event) + Send + Sync>;
/// Reads a chart's folder or archive.
pub type Loader = fn(&Path, &LoadOptions) -> Result<Chart>;

struct Store {
    options: SourceOptions,
    loader: Loader,
    repositories: Settings,
    credentials: Settings,
    indexes: Cache,
    contents: Cache,
}

/// Settings, caches and connections, and who is told of progress. Clones share all but the last.
#[derive(Clone)]
pub struct Client {
    store: Arc<Store>,
    pools: Arc<Pools>,
    listener: Option<Listener>,
}

impl Client {
    /// It reads no file and opens nothing.
    pub fn new(options: &SourceOptions, loader: Loader) -> Self {
        let folders = Folders::new(options);
        let place = |given: &Option<String>, path: PathBuf| (given.is_some() || !options.in_memory).then_some(path);
        let store = Store {
            repositories: Settings::new(place(&options.repository_config, folders.repository_config)),
            credentials: Settings::new(place(&options.registry_config, folders.registry_config)),
            indexes: Cache::new(place(&options.repository_cache, folders.repository_cache)),
            contents: Cache::new(place(&options.content_cache, folders.content_cache)),
            options: options.clone(),
            loader,
        };
        Self { store: Arc::new(store), pools: Arc::default(), listener: None }
    }

    #[must_use]
    pub fn reporting_to(&self, listener: Option<Listener>) -> Self {
        Self { listener, ..self.clone() }
    }

    /// With the same settings and caches, but none of the connections, which belong to one runtime.
    #[must_use]
    pub fn detached(&self) -> Self {
        Self { store: self.store.clone(), pools: Arc::default(), listener: None }
    }

    /// As [`Self::fetch`], for a render, which may or may not be on a runtime's thread and so needs one of its own.
    pub fn fetch_blocking(&self, url: &str) -> Result<Vec<u8>> {
        let broken = |error| Error::new(ErrorCode::Io, format!("cannot start a download: {error}"));
        let (client, url) = (self.detached(), url.to_owned());
        let thread = std::thread::Builder::new().spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(broken)?;
            let outcome = runtime.block_on(client.fetch(&url));
            runtime.shutdown_background();
            outcome
        });
        thread.map_err(broken)?.join().map_err(|_| Error::new(ErrorCode::Internal, "a download panicked"))?
    }

    /// Runs work that reads many files or much text off the runtime's threads.
    pub async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let client = self.clone();
        let outcome = tokio::task::spawn_blocking(move || work(&client)).await;
        outcome.map_err(|fault| Error::new(ErrorCode::Internal, format!("a fault in Charthouse: {fault}")))?
    }

    fn emit(&self, event: &Event) {
        if let Some(listener) = &self.listener {
            listener(event);
        }
    }

    fn warn(&self, code: &str, message: String) {
        self.emit(&Event::Warning(Diagnostic::warning(code, message)));
    }

    fn warn_of_outage(&self, error: &Error) {
        if !self.store.options.offline {
            self.warn("cache_used", format!("using what is cached: {error}"));
        }
    }

    fn load_options(&self) -> LoadOptions {
        let mut options = LoadOptions::default();
        options.limits = self.store.options.limits;
        options
    }

    fn load(&self, path: &Path) -> Result<Chart> {
        (self.store.loader)(path, &self.load_options())
    }

    fn load_folder(&self, path: &Path) -> Result<Chart> {
        if path.is_file() {
            return Err(invalid(format!("{} is not the folder of an unpacked chart", path.display())));
        }
        self.load(path)
    }

    fn read_archive(&self, path: &Path) -> Result<Vec<u8>> {
        files::read_at_most(path, self.store.options.max_download_size)
    }

    /// `place` is where the archive came from.
    fn open(&self, archive: &[u8], place: impl Display) -> Result<Chart> {
        charthouse_chart::from_archive(archive, &self.load_options()).map_err(|mut error| {
            error.message = format!("{place}: {}", error.message);
            error
        })
    }

    async fn open_in_background(&self, archive: &Bytes, place: String) -> Result<Chart> {
        let archive = archive.clone();
        self.blocking(move |client| client.open(&archive, place)).await
    }
}

/// `stored`, with whatever `given` sets.
fn overlay(mut stored: Access, given: &Access) -> Access {
    let given = given.clone();
    if given.username.is_some() || given.password.is_some() || given.token.is_some() {
        (stored.username, stored.password, stored.token) = (given.username, given.password, given.token);
    }
    if given.ca_file.is_some() || given.ca_pem.is_some() {
        (stored.ca_file, stored.ca_pem) = (given.ca_file, given.ca_pem);
    }
    if [&given.cert_file, &given.cert_pem, &given.key_file, &given.key_pem].iter().any(|field| field.is_some()) {
        (stored.cert_file, stored.cert_pem) = (given.cert_file, given.cert_pem);
        (stored.key_file, stored.key_pem) = (given.key_file, given.key_pem);
    }
    stored.insecure_skip_tls_verify |= given.insecure_skip_tls_verify;
    stored.plain_http |= given.plain_http;
    stored.pass_credentials |= given.pass_credentials;
    stored
}

/// The results, in the order of the tasks.
async fn concurrently<F: Future>(tasks: Vec<F>) -> Vec<F::Output> {
    stream::iter(tasks).buffered(MOST_AT_ONCE).collect().await
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidRequest, message)
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
