//! Repositories: servers of an `index.yaml` and of the archives that it lists.

pub mod index;
mod list;
mod publish;
mod search;

use bytes::Bytes;
use charthouse_model::source::{Access, Repository, RepositoryUpdate};
use charthouse_model::{Error, ErrorCode, Result};
use http::header;
use serde_json::Value as Json;

use self::index::Index;
use crate::digest::Digest;
use crate::http::{Request, Secret, Url, is_outage, redacted};
use crate::version::Wanted;
use crate::{Client, invalid, yaml};

pub const STALE_INDEX_ADVICE: &str = " (try `charthouse repo update`)";

#[derive(Clone)]
pub struct Known {
    pub repository: Repository,
    /// Whether it is in `repositories.yaml`, and so has an index that is fetched only on request.
    pub is_stored: bool,
}

/// An index whose every chart was read, and the names of those on lines.
pub struct Checked {
    text: Bytes,
    names: Bytes,
}

/// When a cached index will do.
#[derive(Clone, Copy, PartialEq)]
pub enum Freshness {
    Cached,
    /// Only if the server is out.
    Latest,
}

impl Freshness {
    pub fn usual(known: &Known) -> Self {
        if known.is_stored { Self::Cached } else { Self::Latest }
    }
}

/// A version of a chart, as an index lists it.
pub struct Listed {
    pub version: String,
    /// Perhaps relative to the repository.
    pub url: String,
    pub digest: Option<Digest>,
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
        (self.repository.name, self.repository.url) = (String::new(), url.to_owned());
        Self::passing(self.repository)
    }

    pub fn url(&self) -> Result<Url> {
        if self.repository.url.starts_with("oci://") {
            return Err(invalid("a registry has no index: name its charts as oci://HOST/PATH/CHART"));
        }
        Url::parse(&self.repository.url)
    }

    pub fn update(&self, error: Option<Error>) -> RepositoryUpdate {
        let mut update = RepositoryUpdate::default();
        (update.name, update.url) = (self.repository.name.clone(), redacted(&self.repository.url));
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

impl Client {
    pub(crate) fn repository_named(&self, name: &str) -> Result<Known> {
        let all = self.known_repositories()?;
        all.iter().find(|known| known.repository.name == name).cloned().ok_or_else(|| list::unknown(name, &all))
    }

    /// The repository that was added with this URL, or else one without a name.
    pub(crate) fn repository_at(&self, url: &str) -> Result<Known> {
        let nameless = Known::passing(Repository::new("", url));
        let wanted = nameless.url()?;
        let is_same = |known: &Known| known.url().is_ok_and(|other| other.is_same_folder(&wanted));
        Ok(self.known_repositories()?.into_iter().find(is_same).unwrap_or(nameless))
    }

    /// The repository with settings of its own that an archive's URL lies in, or whose index has that URL.
    pub(crate) fn repository_of(&self, text: &str, url: &Url) -> Result<Option<Known>> {
        let mut all = self.known_repositories()?;
        all.retain(|known| known.repository.access != Access::default() || known.repository.url.contains('@'));
        let holds = |known: &&Known| known.url().is_ok_and(|folder| folder.contains(url));
        let lists = |known: &&Known| {
            let ends = [b'\n', b'\r', b'"', b'\''];
            self.cached_index(known).is_some_and(|index| {
                let mut places = memchr::memmem::find_iter(&index, text);
                places.any(|at| index.get(at + text.len()).is_none_or(|next| ends.contains(next)))
            })
        };
        let innermost = all.iter().filter(holds).max_by_key(|known| known.repository.url.len());
        Ok(innermost.or_else(|| all.iter().find(lists)).cloned())
    }

    pub(crate) fn has_index(&self, known: &Known) -> bool {
        known.cache_name("index.yaml").is_ok_and(|name| self.store.indexes.has(&name))
    }

    fn cached_index(&self, known: &Known) -> Option<Bytes> {
        self.store.indexes.get(&known.cache_name("index.yaml").ok()?)
    }

    async fn fetch_index(&self, known: &Known, has_fallback: bool) -> Result<(Bytes, String)> {
        let (folder, access) = (known.url()?, &known.repository.access);
        let request =
            Request { has_fallback, ..Request::download(folder.file("index.yaml")?, Secret::of(access, &folder)) };
        let request = request.with_header(header::ACCEPT_ENCODING, "gzip");
        let text = self.download(&request, access).await.map_err(|mut error| {
            if error.code == ErrorCode::NotFound {
                error.message = format!("{folder} is not a chart repository: {}", error.message);
            }
            error
        })?;
        Ok((text, request.url.to_string()))
    }

    async fn fetch_checked_index(&self, known: &Known) -> Result<Checked> {
        let (text, name) = self.fetch_index(known, false).await?;
        self.blocking(move |_| {
            let mut names = String::new();
            Index::new(text.clone(), name)?.each(|chart, _| names.extend([chart, "\n"]))?;
            Ok(Checked { text, names: names.into() })
        })
        .await
    }

    fn keep_index(&self, known: &Known, checked: &Checked) -> Result<()> {
        self.store.indexes.put(&known.cache_name("index.yaml")?, &checked.text)?;
        self.store.indexes.put(&known.cache_name("charts.txt")?, &checked.names)
    }

    fn forget_index(&self, known: &Known) -> Result<()> {
        ["index.yaml", "charts.txt"].iter().try_for_each(|suffix| self.store.indexes.remove(&known.cache_name(suffix)?))
    }

    /// Runs `read` on a repository's index. A fetched one is cached only if that finds no fault in it.
    pub(crate) async fn with_index<T: Send + 'static>(
        &self,
        known: &Known,
        freshness: Freshness,
        read: impl FnOnce(&mut Index) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let cache_name = known.cache_name("index.yaml")?;
        let is_cached = self.has_index(known);
        let fetched = match freshness {
            Freshness::Cached if is_cached => None,
            _ => match self.fetch_index(known, is_cached).await {
                Err(error) if is_cached && is_outage(&error) => {
                    self.warn_of_outage(&error);
                    None
                }
                outcome => Some(outcome?),
            },
        };
        let known = known.clone();
        self.blocking(move |client| {
            let Some((text, name)) = fetched else {
                let text = client.cached_index(&known).unwrap_or_default();
                return Index::new(text, known.index_name()).and_then(|mut index| read(&mut index)).map_err(
                    |mut error| {
                        if known.is_stored
                            && matches!(error.code, ErrorCode::ChartNotFound | ErrorCode::InvalidRepository)
                        {
                            error.message += STALE_INDEX_ADVICE;
                        }
                        error
                    },
                );
            };
            let outcome = read(&mut Index::new(text.clone(), name)?)?;
            if let Err(error) = client.store.indexes.put(&cache_name, &text) {
                client.warn("cache_not_written", error.message);
            }
            Ok(outcome)
        })
        .await
    }

    pub(crate) async fn find_listed(
        &self,
        known: &Known,
        freshness: Freshness,
        chart: &str,
        wanted: Wanted,
    ) -> Result<Listed> {
        let (chart, place) = (chart.to_owned(), known.index_name());
        self.with_index(known, freshness, move |index| {
            let mut entries = index.versions(&chart)?;
            entries.retain(|entry| index::first_url(entry).is_some());
            let versions: Vec<String> = entries.iter().map(index::version).collect();
            let chart = format!("chart {chart:?} in {place}");
            listed(&entries[wanted.choose(&versions, &chart)?], &chart)
        })
        .await
    }
}

fn listed(entry: &Json, chart: &str) -> Result<Listed> {
    let (version, url) = (index::version(entry), index::first_url(entry).unwrap_or_default());
    let digest = match yaml::text(&entry["digest"]).as_str() {
        "" => None,
        text => Some(Digest::parse(text).ok_or_else(|| yaml::malformed(chart, "its digest is not a SHA-256"))?),
    };
    Ok(Listed { version, url, digest })
}
