//! Helm's record of one revision.

use std::io::{Read, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use charthouse_model::release::{ApplyMethod, HookPhase, HookRun, Release, ReleaseHook, Status};
use charthouse_model::{Metadata, Result};
use flate2::Compression;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::{Head, SYSTEM_LABELS};
use crate::failure::internal;

pub(crate) type Table = Map<String, Value>;

/// What a Secret or a ConfigMap can hold.
pub(crate) const LARGEST_RECORD: usize = 1 << 20;
const LARGEST_INFLATED: u64 = 256 << 20;

/// The fields and their order are Helm's.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    #[serde(skip)]
    pub head: Head,
    pub name: String,
    pub info: Info,
    /// Mostly copied, seldom read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chart: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub config: Table,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub manifest: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hooks: Vec<Hook>,
    pub version: u32,
    pub namespace: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub apply_method: Option<ApplyMethod>,
    /// Ours: digests of the fields that are random. Helm ignores it, and drops it when it writes the record.
    #[serde(rename = "charthouse_randomness", skip_serializing_if = "String::is_empty")]
    pub randomness: String,
}

/// Helm 3 writes a time that is not set as `""`, and Helm 4 leaves it out. Both read either.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Info {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub first_deployed: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub last_deployed: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub deleted: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rollback_revision: Option<u32>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub notes: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Hook {
    pub name: String,
    pub kind: String,
    pub path: String,
    pub manifest: String,
    pub events: Vec<String>,
    pub last_run: LastRun,
    #[serde(skip_serializing_if = "is_zero")]
    pub weight: i64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub delete_policies: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub output_log_policies: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct LastRun {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub started_at: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub completed_at: String,
    /// Empty until the hook runs.
    pub phase: String,
}

fn is_zero(number: &i64) -> bool {
    *number == 0
}

fn present(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

impl Record {
    /// From JSON, gzipped or not, in base64.
    pub fn decode(encoded: &[u8]) -> Result<Self, &'static str> {
        let mut json = BASE64_STANDARD.decode(encoded).map_err(|_| "it is not base64")?;
        if json.starts_with(&[0x1f, 0x8b]) {
            let packed = std::mem::take(&mut json);
            let mut reader = flate2::read::GzDecoder::new(&packed[..]).take(LARGEST_INFLATED);
            reader.read_to_end(&mut json).map_err(|_| "its gzip stream is damaged")?;
        }
        serde_json::from_slice(&json).map_err(|_| "it is not the JSON of a release")
    }

    pub fn encode(&self) -> Result<String> {
        let json = self.to_json()?;
        let pack = |level| {
            let mut encoder = flate2::write::GzEncoder::new(Vec::new(), level);
            let packed = encoder.write_all(json.as_bytes()).and_then(|()| encoder.finish());
            packed.map(|packed| BASE64_STANDARD.encode(packed)).map_err(internal)
        };
        // Helm always packs as tightly as it can, which is worth its time only near the limit.
        let quick = pack(Compression::new(4))?;
        if quick.len() < LARGEST_RECORD * 9 / 10 { Ok(quick) } else { pack(Compression::best()) }
    }

    pub(super) fn to_json(&self) -> Result<String> {
        serde_json::to_string(self).map_err(internal)
    }

    pub fn is_server_side(&self) -> bool {
        self.apply_method == Some(ApplyMethod::ServerSide)
    }

    pub fn set_status(&mut self, status: Status, description: impl Into<String>) {
        self.info.status = status;
        self.info.description = description.into();
    }

    fn chart_part<T: Default + for<'de> Deserialize<'de>>(&self) -> T {
        self.chart.as_ref().and_then(|chart| serde_json::from_str(chart.get()).ok()).unwrap_or_default()
    }

    /// The user's values over the defaults of the stored chart.
    pub fn all_values(&self) -> Result<Table> {
        self.all_values_in(charthouse_model::HelmVersion::default())
    }

    /// As [`Self::all_values`], by the rules of one version of Helm.
    pub fn all_values_in(&self, version: charthouse_model::HelmVersion) -> Result<Table> {
        #[derive(Default, Deserialize)]
        struct Part {
            values: Option<Table>,
        }
        let defaults = self.chart_part::<Part>().values.unwrap_or_default();
        charthouse_chart::all_values(&defaults, &self.config, version.dialect())
    }

    /// What lists show.
    pub fn summary(&self) -> Release {
        #[derive(Default, Deserialize)]
        struct Part {
            metadata: Metadata,
        }
        let mut release = Release::default();
        release.name.clone_from(&self.name);
        release.namespace.clone_from(&self.namespace);
        release.revision = self.version;
        release.status = self.info.status;
        release.description.clone_from(&self.info.description);
        release.rollback_revision = self.info.rollback_revision;
        release.first_deployed = present(&self.info.first_deployed);
        release.last_deployed = present(&self.info.last_deployed);
        release.deleted = present(&self.info.deleted);
        release.chart = self.chart_part::<Part>().metadata;
        (release.system_labels, release.labels) =
            self.head.labels.clone().into_iter().partition(|(name, _)| SYSTEM_LABELS.contains(&name.as_str()));
        release.apply_method = self.apply_method;
        release
    }

    pub fn release(&self, include_record: bool) -> Release {
        let mut release = self.summary();
        release.values.clone_from(&self.config);
        release.manifest.clone_from(&self.manifest);
        release.hooks = self.hooks.iter().map(Hook::public).collect();
        release.notes.clone_from(&self.info.notes);
        let as_in_helm = || Self { randomness: String::new(), ..self.clone() }.to_json().ok();
        release.record = include_record.then(as_in_helm).flatten();
        release
    }
}

impl LastRun {
    pub const RUNNING: &str = "Running";
    pub const SUCCEEDED: &str = "Succeeded";
    pub const FAILED: &str = "Failed";
}

impl Hook {
    /// The versions of Helm end a document with different white space.
    pub fn has_text_of(&self, other: &Self) -> bool {
        self.manifest.trim_end() == other.manifest.trim_end()
    }

    pub fn is_for(&self, event: &str) -> bool {
        self.events.iter().any(|own| own == event)
    }

    fn public(&self) -> ReleaseHook {
        let mut hook = ReleaseHook::default();
        hook.name.clone_from(&self.name);
        hook.kind.clone_from(&self.kind);
        hook.source.clone_from(&self.path);
        hook.manifest.clone_from(&self.manifest);
        hook.schedule.events.clone_from(&self.events);
        hook.schedule.weight = self.weight;
        hook.schedule.delete_policies.clone_from(&self.delete_policies);
        hook.schedule.output_log_policies.clone_from(&self.output_log_policies);
        hook.last_run = present(&self.last_run.started_at).map(|started_at| {
            let mut run = HookRun::default();
            run.started_at = Some(started_at);
            run.completed_at = present(&self.last_run.completed_at);
            run.phase = serde_json::from_value::<HookPhase>(self.last_run.phase.as_str().into()).unwrap_or_default();
            run
        });
        hook
    }
}
