//! Records in Secrets or ConfigMaps. Every write is conditional on the version that was read.

mod chart;
mod head;
mod history;
mod journal;
mod lease;
mod pulse;
mod record;
mod stored_chart;
mod turn;

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use charthouse_model::release::{Cascade, Driver};
use charthouse_model::{Error, ErrorCode, Result};
use serde_json::json;

pub(crate) use self::chart::{check_size, digest, stored_chart};
use self::head::NAMESPACE;
pub(crate) use self::head::{DIGEST, Head, Labels, SYSTEM_LABELS};
pub(crate) use self::history::History;
pub(crate) use self::journal::{Journal, Origin};
pub(crate) use self::lease::Lease;
pub(crate) use self::record::{Hook, Info, LastRun, Record, Table};
pub(crate) use self::stored_chart::StoredChart;
use crate::cluster::{Client, Preconditions, Resource, Selector, Target, WriteOptions};
use crate::json::text;
use crate::tasks::concurrently;
use crate::view::KubeObject;

const LONGEST_NAME: usize = 53;

/// The records of one release.
#[derive(Clone)]
pub(crate) struct Store {
    client: Client,
    pub name: String,
    pub namespace: String,
    /// The namespace of the records.
    pub home: String,
}

impl Store {
    pub fn new(client: &Client, name: &str, namespace: &str) -> Result<Self> {
        let is_label = |part: &str| {
            let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
            !part.is_empty() && part.bytes().all(allowed) && !part.starts_with('-') && !part.ends_with('-')
        };
        let home = client.storage_namespace().unwrap_or(namespace);
        let message = if name.len() > LONGEST_NAME || !name.split('.').all(is_label) {
            format!("release name {name:?} is invalid: use at most {LONGEST_NAME} of a-z, 0-9, and inner - or .")
        } else if let Some(namespace) = [namespace, home].into_iter().find(|namespace| !is_label(namespace)) {
            format!("namespace {namespace:?} is invalid: use a-z, 0-9 and inner -")
        } else {
            return Ok(Self {
                client: client.clone(),
                name: name.into(),
                namespace: namespace.into(),
                home: home.into(),
            });
        };
        Err(Error::new(ErrorCode::InvalidRequest, message))
    }

    fn target(&self, revision: u32) -> Target {
        Target::new(&holder_kind(&self.client), &self.home, &format!("sh.helm.release.v1.{}.v{revision}", self.name))
    }

    /// The metadata of every revision, oldest first.
    pub async fn heads(&self) -> Result<Vec<Head>> {
        let heads = heads(&self.client, &self.home, &format!("name={}", self.name)).await?;
        heads.iter().filter_map(|head| head.annotation(NAMESPACE)).try_for_each(|other| self.check_is_own(other))?;
        Ok(heads)
    }

    /// Releases of one name in two namespaces would share their records, if these were in one place.
    fn check_is_own(&self, namespace: &str) -> Result<()> {
        if namespace == self.namespace {
            return Ok(());
        }
        let Self { name, home, .. } = self;
        let message = format!(
            "the records of {name:?} in namespace {home:?} belong to a release in namespace {namespace:?}; to reach it, \
             give that namespace and the storage namespace {home:?}"
        );
        Err(Error::new(ErrorCode::ReleaseExists, message))
    }

    pub async fn find(&self, revision: u32) -> Result<Option<Record>> {
        let Some(record) = self.find_as_stored(revision).await? else { return Ok(None) };
        // A record that was restored into another namespace still names its old one, and is this release's.
        if self.home != self.namespace || record.head.annotation(NAMESPACE).is_some() {
            self.check_is_own(&record.namespace)?;
        }
        Ok(Some(Record { namespace: self.namespace.clone(), ..record }))
    }

    /// With the namespace that it names itself.
    pub async fn find_as_stored(&self, revision: u32) -> Result<Option<Record>> {
        let target = self.target(revision);
        let Some(object) = self.client.get(&target).await? else { return Ok(None) };
        let stored = text(&object.data()["release"]);
        let decoded = match self.client.options().driver {
            Driver::ConfigMap => Record::decode(stored.as_bytes()),
            _ => Record::decode(&BASE64_STANDARD.decode(stored).unwrap_or_default()),
        };
        let damaged = |why| Error::new(ErrorCode::InvalidRelease, format!("cannot read {}: {why}", target.id));
        let mut record =
            Record { head: Head::of(&object), name: self.name.clone(), version: revision, ..decoded.map_err(damaged)? };
        if record.namespace.is_empty() {
            record.namespace.clone_from(&self.home);
        }
        Ok(Some(record))
    }

    pub async fn read(&self, revision: u32) -> Result<Record> {
        self.find(revision).await?.ok_or_else(not_found)
    }

    /// Creates the record, or replaces it if it has a resource version. Fails with `conflict` if another came first.
    pub async fn write(&self, record: &mut Record) -> Result<()> {
        let target = self.target(record.version);
        let is_new = record.head.resource_version.is_empty();
        let mut labels = record.head.labels.clone();
        let time = if is_new { "createdAt" } else { "modifiedAt" };
        labels.extend([
            ("owner".into(), "helm".into()),
            ("name".into(), self.name.clone()),
            ("status".into(), record.info.status.to_string()),
            ("version".into(), record.version.to_string()),
            (time.into(), jiff::Timestamp::now().as_second().to_string()),
        ]);
        if self.home != self.namespace {
            record.head.annotations.insert(NAMESPACE.into(), self.namespace.clone());
        }
        let mut object = json!({"apiVersion": "v1", "kind": target.id.kind, "metadata": {
            "name": target.id.name,
            "labels": labels,
            "annotations": record.head.annotations,
            "resourceVersion": record.head.resource_version,
        }});
        if self.client.options().driver == Driver::ConfigMap {
            object["data"]["release"] = record.encode()?.into();
        } else {
            object["type"] = "helm.sh/release.v1".into();
            object["data"]["release"] = BASE64_STANDARD.encode(record.encode()?).into();
        }
        let written = if is_new {
            self.client.create(&target, &object, WriteOptions::default()).await?
        } else {
            self.client.replace(&target, &object, WriteOptions::default()).await?
        };
        record.head = Head::of(&written);
        Ok(())
    }

    pub async fn delete(&self, head: &Head) -> Result<()> {
        let target = self.target(head.revision());
        let unchanged = Preconditions { uid: None, resource_version: Some(head.resource_version.clone()) };
        self.client.delete(&target, Cascade::Background, &unchanged).await.map(drop)
    }

    pub async fn delete_all(&self, heads: &[&Head]) -> Result<()> {
        let deletions: Vec<_> = heads.iter().map(|head| self.delete(head)).collect();
        concurrently(deletions).await.into_iter().collect()
    }
}

/// The metadata of the records that match a selector, in order of revision. An empty namespace means all.
pub(crate) async fn heads(client: &Client, namespace: &str, selector: &str) -> Result<Vec<Head>> {
    let labels = if selector.is_empty() { "owner=helm".into() } else { format!("owner=helm,{selector}") };
    let selector = Selector { metadata_only: true, ..Selector::labels(labels) };
    let list = client.list(&holder_kind(client), namespace, &selector).await?;
    let mut heads: Vec<Head> = list.items.iter().map(Head::of).filter(|head| head.revision() > 0).collect();
    heads.sort_by_key(Head::revision);
    Ok(heads)
}

pub(crate) fn holder_kind(client: &Client) -> Arc<Resource> {
    match client.options().driver {
        Driver::ConfigMap => Resource::new("v1", "ConfigMap", "configmaps", true),
        _ => Resource::new("v1", "Secret", "secrets", true),
    }
}

/// In Helm's words, which scripts match.
pub(crate) fn not_found() -> Error {
    Error::new(ErrorCode::ReleaseNotFound, "release: not found")
}

/// Whether a conditional write lost to another writer.
fn is_lost_race(error: &Error) -> bool {
    matches!(error.code, ErrorCode::Conflict | ErrorCode::NotFound)
}
