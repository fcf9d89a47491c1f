//! Finds charts in the repositories' indexes.

use std::sync::Arc;

use charthouse_model::source::{SearchRequest, SearchResult};
use charthouse_model::{Error, ErrorCode, Result};
use regex::{Regex, RegexBuilder};

use super::index_file::Entry;
use super::{Freshness, Indexes, Known, Repositories};
use crate::reporter::Reporter;
use crate::version::Wanted;
use crate::{concurrently, invalid};

struct Query {
    pattern: Regex,
    wanted: Wanted,
    lists_versions: bool,
}

/// A result, and the rank of the field that matched.
type Ranked = (usize, SearchResult);

impl Query {
    fn new(request: &SearchRequest) -> Result<Self> {
        let source = if request.regexp { request.query.clone() } else { regex::escape(&request.query) };
        let pattern = RegexBuilder::new(&source).case_insensitive(!request.regexp).build();
        let pattern = pattern.map_err(|error| invalid(format!("the query is not a regular expression: {error}")))?;
        let any = if request.devel { ">0.0.0-0" } else { ">0.0.0" };
        let range = request.version.as_deref().filter(|range| !range.is_empty()).unwrap_or(any);
        Ok(Self { pattern, wanted: Wanted::new(Some(range), false)?, lists_versions: request.versions })
    }

    /// Helm searches one line of four fields, and ranks by the field in which the match starts.
    fn rank(&self, repository: &str, entry: &Entry) -> Option<usize> {
        let keywords: Vec<&str> = entry.keywords.iter().map(|word| word.0.as_str()).collect();
        let name = &entry.name.0;
        let description = &entry.description.0;
        let line = format!("{name}\x0B{repository}/{name}\x0B{description}\x0B{}", keywords.join(" "));
        self.pattern.find(&line).map(|found| line[..found.start()].matches('\x0B').count())
    }

    fn matches(&self, repository: &str, chart: &str, entries: &[Entry]) -> Vec<Ranked> {
        let admitted = entries.iter().filter(|entry| self.wanted.admits(&entry.version.0));
        let mut found: Vec<_> = admitted.filter_map(|entry| Some((self.rank(repository, entry)?, entry))).collect();
        found.sort_by_key(|&(rank, _)| rank);
        found.truncate(if self.lists_versions { usize::MAX } else { 1 });
        let result = |entry: &Entry| {
            let mut result = SearchResult::default();
            result.name = format!("{repository}/{chart}");
            result.version = entry.version.0.clone();
            result.app_version = entry.app_version.0.clone();
            result.description = entry.description.0.replace(char::is_whitespace, " ");
            result
        };
        found.into_iter().map(|(rank, entry)| (rank, result(entry))).collect()
    }
}

pub struct Search {
    pub(crate) repositories: Repositories,
    pub(crate) indexes: Indexes,
    pub(crate) reporter: Reporter,
}

impl Search {
    pub async fn run(&self, request: &SearchRequest) -> Result<Vec<SearchResult>> {
        let query = Arc::new(Query::new(request)?);
        let all = self.repositories.all()?;
        if all.is_empty() {
            return Err(Error::new(ErrorCode::NotFound, "no repositories configured"));
        }
        let mut found = Vec::new();
        for outcome in concurrently(all.iter().map(|known| self.search_in(known, query.clone())).collect()).await {
            match outcome {
                Ok(results) => found.extend(results),
                Err(error) => self.reporter.warn("repository_skipped", error.message),
            }
        }
        found.sort_by(|(rank, result), (other_rank, other)| (rank, &result.name).cmp(&(other_rank, &other.name)));
        Ok(found.into_iter().map(|(_, result)| result).collect())
    }

    async fn search_in(&self, known: &Known, query: Arc<Query>) -> Result<Vec<Ranked>> {
        let name = known.repository.name.clone();
        self.indexes
            .read(known, Freshness::usual(known), move |index| {
                let mut found = Vec::new();
                index.each(|chart, entries| found.extend(query.matches(&name, chart, &entries)))?;
                Ok(found)
            })
            .await
    }
}
