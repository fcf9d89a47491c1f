//! Owns what outlives an operation, and puts together the type that does each job.

use std::path::PathBuf;
use std::sync::Arc;

use charthouse_model::source::SourceOptions;
use charthouse_model::{Error, ErrorCode, Result};
use charthouse_net::is_getter_url;

use crate::archive::Archives;
use crate::contents::Contents;
use crate::dependency::Dependencies;
use crate::folders::Folders;
use crate::http::{Getter, Http, Pools};
use crate::plugins::PluginArchives;
use crate::provenance::Provenance;
use crate::pull::Downloads;
use crate::reader::{ChartReader, Loader};
use crate::registry::{Logins, Registries};
use crate::reporter::{Listener, Reporter};
use crate::repository::{Indexes, Publisher, Repositories, Search};
use crate::storage::{Cache, Settings};

/// Settings, caches and connections, and who is told of progress. Clones share all but the last.
#[derive(Clone)]
pub struct Client {
    options: Arc<SourceOptions>,
    loader: Loader,
    repository_config: Arc<Settings>,
    registry_config: Arc<Settings>,
    index_cache: Arc<Cache>,
    content_cache: Arc<Cache>,
    pools: Arc<Pools>,
    reporter: Reporter,
    getter: Option<Getter>,
}

impl Client {
    /// It reads no file and opens nothing.
    pub fn new(options: &SourceOptions, loader: Loader) -> Self {
        let folders = Folders::new(options);
        let place = |given: &Option<String>, path: PathBuf| (given.is_some() || !options.in_memory).then_some(path);
        Self {
            options: Arc::new(options.clone()),
            loader,
            repository_config: Settings::new(place(&options.repository_config, folders.repository_config)).into(),
            registry_config: Settings::new(place(&options.registry_config, folders.registry_config)).into(),
            index_cache: Cache::new(place(&options.repository_cache, folders.repository_cache)).into(),
            content_cache: Cache::new(place(&options.content_cache, folders.content_cache)).into(),
            pools: Arc::default(),
            reporter: Reporter::default(),
            getter: None,
        }
    }

    #[must_use]
    pub fn with_getter(&self, getter: Getter) -> Self {
        Self { getter: Some(getter), ..self.clone() }
    }

    /// Whether this is a URL that its getter will be asked for.
    pub fn has_getter_for(&self, path: &str) -> bool {
        self.getter.is_some() && is_getter_url(path)
    }

    #[must_use]
    pub fn reporting_to(&self, listener: Option<Listener>) -> Self {
        Self { reporter: Reporter(listener), ..self.clone() }
    }

    /// With the same settings and caches, but none of the connections, which belong to one runtime.
    #[must_use]
    pub fn detached(&self) -> Self {
        Self { pools: Arc::default(), reporter: Reporter::default(), ..self.clone() }
    }

    /// The content of a URL, for a render, which may or may not be on a runtime's thread and so needs one of its own.
    pub fn fetch_blocking(&self, url: &str) -> Result<Vec<u8>> {
        let broken = |error| Error::new(ErrorCode::Io, format!("cannot start a download: {error}"));
        let http = self.detached().http();
        let url = url.to_owned();
        let thread = std::thread::Builder::new().spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(broken)?;
            let outcome = runtime.block_on(http.fetch(&url));
            runtime.shutdown_background();
            outcome
        });
        thread.map_err(broken)?.join().map_err(|_| Error::new(ErrorCode::Internal, "a download panicked"))?
    }

    pub fn archives(&self) -> Archives {
        Archives { reader: self.reader(), provenance: self.provenance() }
    }

    pub fn dependencies(&self) -> Dependencies {
        Dependencies {
            reader: self.reader(),
            repositories: self.repositories(),
            indexes: self.indexes(),
            registries: self.registries(),
            downloads: self.downloads(),
            reporter: self.reporter.clone(),
        }
    }

    pub fn downloads(&self) -> Downloads {
        Downloads {
            http: self.http(),
            repositories: self.repositories(),
            indexes: self.indexes(),
            registries: self.registries(),
            contents: self.contents(),
            reader: self.reader(),
            provenance: self.provenance(),
            reporter: self.reporter.clone(),
        }
    }

    pub fn plugins(&self) -> PluginArchives {
        PluginArchives { http: self.http(), registries: self.registries(), provenance: self.provenance() }
    }

    pub fn publisher(&self) -> Publisher {
        Publisher { reader: self.reader(), reporter: self.reporter.clone() }
    }

    pub fn registries(&self) -> Registries {
        let logins = Logins {
            settings: self.registry_config.clone(),
            in_memory: self.options.in_memory,
            helper_timeout: self.options.request_timeout,
        };
        Registries {
            http: self.http(),
            logins,
            configured: self.options.registries.clone(),
            contents: self.contents(),
            reader: self.reader(),
        }
    }

    pub fn repositories(&self) -> Repositories {
        Repositories {
            settings: self.repository_config.clone(),
            configured: self.options.repositories.clone(),
            indexes: self.indexes(),
        }
    }

    pub fn search(&self) -> Search {
        Search { repositories: self.repositories(), indexes: self.indexes(), reporter: self.reporter.clone() }
    }

    fn contents(&self) -> Contents {
        Contents { cache: self.content_cache.clone(), reporter: self.reporter.clone() }
    }

    fn http(&self) -> Http {
        Http {
            options: self.options.clone(),
            pools: self.pools.clone(),
            reporter: self.reporter.clone(),
            getter: self.getter.clone(),
        }
    }

    fn indexes(&self) -> Indexes {
        Indexes { http: self.http(), cache: self.index_cache.clone(), reporter: self.reporter.clone() }
    }

    fn provenance(&self) -> Provenance {
        Provenance { in_memory: self.options.in_memory }
    }

    fn reader(&self) -> ChartReader {
        ChartReader::new(&self.options, self.loader)
    }
}
