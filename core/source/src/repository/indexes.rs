//! Fetches the indexes of repositories, and keeps them.

use std::sync::Arc;

use bytes::Bytes;
use charthouse_model::source::RepositoryUpdate;
use charthouse_model::{ErrorCode, Result};
use charthouse_net::blocking;
use http::header;

use super::index::Index;
use super::index_file::Entry;
use super::{Known, STALE_INDEX_ADVICE};
use crate::digest::Digest;
use crate::http::{Http, Request, Secret, is_outage};
use crate::reporter::Reporter;
use crate::storage::Cache;
use crate::version::Wanted;
use crate::yaml;

/// An index whose syntax is sound, and the names of its charts on lines.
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

#[derive(Clone)]
pub struct Indexes {
    pub http: Http,
    pub cache: Arc<Cache>,
    pub reporter: Reporter,
}

impl Indexes {
    pub async fn update(&self, known: &Known) -> RepositoryUpdate {
        let outcome = self.fetch_checked(known).await.and_then(|checked| self.keep(known, &checked));
        known.update(outcome.err())
    }

    pub fn has(&self, known: &Known) -> bool {
        known.cache_name("index.yaml").is_ok_and(|name| self.cache.has(&name))
    }

    pub fn cached(&self, known: &Known) -> Option<Bytes> {
        self.cache.get(&known.cache_name("index.yaml").ok()?)
    }

    async fn fetch(&self, known: &Known, has_fallback: bool) -> Result<(Bytes, String)> {
        let folder = known.url()?;
        let access = &known.repository.access;
        let request =
            Request { has_fallback, ..Request::download(folder.file("index.yaml")?, Secret::of(access, &folder)) };
        let request = request.with_header(header::ACCEPT_ENCODING, "gzip");
        let text = self.http.download(&request, access).await.map_err(|mut error| {
            if error.code == ErrorCode::NotFound {
                error.message = format!("{folder} is not a chart repository: {}", error.message);
            }
            error
        })?;
        Ok((text, request.url.to_string()))
    }

    pub async fn fetch_checked(&self, known: &Known) -> Result<Checked> {
        let (text, name) = self.fetch(known, false).await?;
        blocking(move || {
            let mut index = Index::new(text.clone(), name)?;
            index.check()?;
            let names: String = index.names().flat_map(|chart| [chart, "\n"]).collect();
            Ok(Checked { text, names: names.into() })
        })
        .await
    }

    pub fn keep(&self, known: &Known, checked: &Checked) -> Result<()> {
        self.cache.put(&known.cache_name("index.yaml")?, &checked.text)?;
        self.cache.put(&known.cache_name("charts.txt")?, &checked.names)
    }

    pub fn forget(&self, known: &Known) -> Result<()> {
        ["index.yaml", "charts.txt"].iter().try_for_each(|suffix| self.cache.remove(&known.cache_name(suffix)?))
    }

    /// Runs `read` on a repository's index. A fetched one is cached only if that finds no fault in it.
    pub async fn read<T: Send + 'static>(
        &self,
        known: &Known,
        freshness: Freshness,
        read: impl FnOnce(&mut Index) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let cache_name = known.cache_name("index.yaml")?;
        let is_cached = self.has(known);
        let fetched = match freshness {
            Freshness::Cached if is_cached => None,
            _ => match self.fetch(known, is_cached).await {
                Err(error) if is_cached && is_outage(&error) => {
                    self.http.warn_of_outage(&error);
                    None
                }
                outcome => Some(outcome?),
            },
        };
        let indexes = self.clone();
        let known = known.clone();
        blocking(move || {
            let Some((text, name)) = fetched else {
                let text = indexes.cached(&known).unwrap_or_default();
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
            if let Err(error) = indexes.cache.put(&cache_name, &text) {
                indexes.reporter.warn("cache_not_written", error.message);
            }
            Ok(outcome)
        })
        .await
    }

    pub async fn find(&self, known: &Known, freshness: Freshness, chart: &str, wanted: Wanted) -> Result<Listed> {
        let chart = chart.to_owned();
        let place = known.index_name();
        self.read(known, freshness, move |index| {
            let mut entries = index.versions(&chart)?;
            entries.retain(|entry| entry.url().is_some());
            let versions: Vec<String> = entries.iter().map(|entry| entry.version.0.clone()).collect();
            let chart = format!("chart {chart:?} in {place}");
            listed(&entries[wanted.choose(&versions, &chart)?], &chart)
        })
        .await
    }
}

fn listed(entry: &Entry, chart: &str) -> Result<Listed> {
    let version = entry.version.0.clone();
    let url = entry.url().unwrap_or_default().to_owned();
    let digest = match entry.digest.0.as_str() {
        "" => None,
        text => Some(Digest::parse(text).ok_or_else(|| yaml::malformed(chart, "its digest is not a SHA-256"))?),
    };
    Ok(Listed { version, url, digest })
}
