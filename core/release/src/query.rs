//! Reading releases.

use std::collections::{BTreeMap, HashSet};

use charthouse_model::release::{GetRequest, HistoryRequest, ListRequest, Release, Status};
use charthouse_model::{Diagnostic, Error, ErrorCode, Result};

use crate::cluster::Client;
use crate::manifest::Objects;
use crate::observe;
use crate::store::{self, Head, Record, Store, not_found};
use crate::tasks::concurrently;

/// One revision.
pub async fn get(client: &Client, request: &GetRequest) -> Result<Release> {
    let record = read(client, request).await?;
    let mut release = record.release(request.include_record);
    release.all_values = request.all_values.then(|| record.all_values()).transpose()?;
    Ok(release)
}

/// One revision, with its objects as they were applied.
pub(crate) async fn load(client: &Client, request: &GetRequest) -> Result<(Release, Objects)> {
    let record = read(client, request).await?;
    Ok((record.release(request.include_record), observe::objects_of(client, &record).await?))
}

async fn read(client: &Client, request: &GetRequest) -> Result<Record> {
    let store = Store::new(client, &request.name, client.namespace(&request.namespace))?;
    let revision = match request.revision.filter(|&revision| revision > 0) {
        Some(revision) => revision,
        None => store.heads().await?.last().ok_or_else(not_found)?.revision(),
    };
    store.read(revision).await
}

/// The revisions, oldest first.
pub async fn history(client: &Client, request: &HistoryRequest) -> Result<Vec<Release>> {
    let heads = Store::new(client, &request.name, client.namespace(&request.namespace))?.heads().await?;
    if heads.is_empty() {
        return Err(not_found());
    }
    summaries(client, &heads[heads.len().saturating_sub(at_most(request.max))..]).await
}

/// The latest revision of each release.
pub async fn list(client: &Client, request: &ListRequest) -> Result<Vec<Release>> {
    let filter = regex::Regex::new(request.filter.as_deref().unwrap_or_default())
        .map_err(|error| Error::new(ErrorCode::InvalidRequest, format!("the filter is not valid: {error}")))?;
    let namespace = if request.all_namespaces { "" } else { client.namespace(&request.namespace) };
    let home = client.storage_namespace().unwrap_or(namespace);
    let key = |head: &Head| (head.label("name").to_owned(), head.namespace.clone());
    let mut heads = store::heads(client, home, "").await?;
    // Asked for superseded revisions alone, Helm lists them all, as a latest one seldom is.
    if request.statuses != [Status::Superseded] {
        heads = heads.into_iter().map(|head| (key(&head), head)).collect::<BTreeMap<_, _>>().into_values().collect();
    }
    heads.sort_by_key(key);
    heads.retain(|head| filter.is_match(head.label("name")));
    heads.retain(|head| request.statuses.is_empty() || request.statuses.contains(&head.status()));
    if let Some(selector) = request.selector.as_deref().filter(|selector| !selector.is_empty()) {
        let matching = store::heads(client, home, selector).await?;
        let matching: HashSet<_> = matching.iter().map(|head| (key(head), head.revision())).collect();
        heads.retain(|head| matching.contains(&(key(head), head.revision())));
    }
    // Only their content tells whose the records in a storage namespace are.
    let has_others = client.storage_namespace().is_some() && !request.all_namespaces;
    if !request.by_date && !has_others {
        return summaries(client, &page(heads, request)).await;
    }
    let mut releases = summaries(client, &heads).await?;
    releases.retain(|release| !has_others || release.namespace == namespace);
    if request.by_date {
        releases.sort_by_cached_key(|release| release.last_deployed.as_ref()?.parse::<jiff::Timestamp>().ok());
    }
    Ok(page(releases, request))
}

fn page<T>(mut sorted: Vec<T>, request: &ListRequest) -> Vec<T> {
    if request.reverse {
        sorted.reverse();
    }
    sorted.into_iter().skip(request.offset as usize).take(at_most(request.max)).collect()
}

fn at_most(max: u32) -> usize {
    if max == 0 { usize::MAX } else { max as usize }
}

/// One damaged record does not hide the others.
async fn summaries(client: &Client, heads: &[Head]) -> Result<Vec<Release>> {
    async fn summary(client: &Client, head: &Head) -> Result<Option<Release>> {
        let record = Store::new(client, head.label("name"), &head.namespace)?.find_as_stored(head.revision()).await?;
        Ok(record.map(|record| record.summary()))
    }
    let mut releases = Vec::new();
    let reads: Vec<_> = heads.iter().map(|head| summary(client, head)).collect();
    for read in concurrently(reads).await {
        match read {
            Ok(release) => releases.extend(release),
            Err(error) if matches!(error.code, ErrorCode::InvalidRelease | ErrorCode::InvalidRequest) => {
                client.warn(Diagnostic::warning("invalid_release", error.message));
            }
            Err(error) => return Err(error),
        }
    }
    Ok(releases)
}
