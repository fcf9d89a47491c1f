//! Repositories: servers of an `index.yaml` and of the archives that it lists.

mod file;
pub mod index;
mod index_file;
mod indexes;
mod list;
mod publish;
mod search;

use charthouse_model::source::{Repository, RepositoryUpdate};
use charthouse_model::{Error, Result};
use charthouse_net::{Url, redacted};

pub use self::file::RepositoryFile;
pub use self::indexes::{Freshness, Indexes, Listed};
pub use self::list::Repositories;
pub use self::publish::Publisher;
pub use self::search::Search;
use crate::digest::Digest;
use crate::invalid;

pub const STALE_INDEX_ADVICE: &str = " (try `charthouse repo update`)";

#[derive(Clone)]
pub struct Known {
    pub repository: Repository,
    /// Whether it is in `repositories.yaml`, and so has an index that is fetched only on request.
    pub is_stored: bool,
}

impl Known {
    fn stored(repository: Repository) -> Self {
        Self { repository, is_stored: true }
    }

    fn passing(repository: Repository) -> Self {
        Self { repository, is_stored: false }
    }

    /// With the same settings, under a URL as the caller wrote it, and apart from the index that the user updates.
    pub fn at(mut self, url: &str) -> Self {
        self.repository.name = String::new();
        self.repository.url = url.to_owned();
        Self::passing(self.repository)
    }

    pub fn url(&self) -> Result<Url> {
        if self.repository.url.starts_with("oci://") {
            return Err(invalid("a registry has no index: name its charts as oci://HOST/PATH/CHART"));
        }
        Url::parse_any(&self.repository.url)
    }

    pub fn update(&self, error: Option<Error>) -> RepositoryUpdate {
        let mut update = RepositoryUpdate::default();
        update.name = self.repository.name.clone();
        update.url = redacted(&self.repository.url);
        update.error = error;
        update
    }

    /// Helm's names, also for the repository of a dependency that was never added.
    fn cache_name(&self, suffix: &str) -> Result<String> {
        let Repository { name, url, .. } = &self.repository;
        if self.is_stored {
            return list::check_name(name).map(|()| format!("{name}-{suffix}"));
        }
        Ok(format!("helm-manager-{}-{suffix}", Digest::of(url.as_bytes()).digits()))
    }

    fn index_name(&self) -> String {
        match self.repository.name.as_str() {
            "" => redacted(&self.repository.url),
            name => format!("the index of {name:?}"),
        }
    }
}
