//! Whether a record shows that a chart has the subcharts that it had. The record holds none of their files.

use charthouse_chart::Chart;
use charthouse_model::Result;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::failure::internal;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stored {
    metadata: Option<Listing>,
    lock: Option<Listing>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Listing {
    dependencies: Option<Vec<Listed>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Listed {
    name: String,
    version: String,
    repository: String,
}

/// A published version stays as it is. A local folder changes under one version, and a range names none.
pub(super) fn has_same_subcharts(chart: &Chart, stored: Option<&RawValue>) -> Result<bool> {
    let stored: Stored = serde_json::from_str(stored.map_or("{}", RawValue::get)).map_err(internal)?;
    let mut listed: Vec<Listed> =
        [stored.metadata, stored.lock].into_iter().flatten().filter_map(|it| it.dependencies).flatten().collect();
    listed.retain(|listed| !listed.repository.is_empty() && !listed.repository.starts_with("file://"));
    Ok(chart.subcharts.iter().all(|Chart { metadata, .. }| {
        listed.iter().any(|listed| listed.name == metadata.name && listed.version == metadata.version)
    }))
}
