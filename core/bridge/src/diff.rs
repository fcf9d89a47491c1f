//! Diffs. A call has one chart, so two charts take two: `diffBase` on the old one, and `diff` on the new one.

use charthouse::{Chart, Diff, DiffRequest, Error, ErrorCode, Host, ManifestDiffRequest, Result, diff_manifests};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OfManifests {
    old: String,
    new: String,
    #[serde(default)]
    request: ManifestDiffRequest,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OfChart {
    #[serde(default)]
    request: DiffRequest,
    /// What `diffBase` gave for the old chart. Without it, both sides are this chart.
    base: Option<String>,
}

pub fn manifests(OfManifests { old, new, request }: OfManifests) -> Result<Diff> {
    diff_manifests(old, new, &request)
}

pub fn base(chart: &Chart, request: &DiffRequest, host: &dyn Host) -> Result<String> {
    let side = serde_json::to_string(&chart.diff_base(request, host)?);
    side.map_err(|error| Error::new(ErrorCode::Internal, error.to_string()))
}

pub fn chart(chart: &Chart, OfChart { request, base }: OfChart, host: &dyn Host) -> Result<Diff> {
    let Some(base) = base else { return chart.diff_with(chart, &request, host) };
    let old = serde_json::from_slice(base.as_bytes())
        .map_err(|_| Error::new(ErrorCode::InvalidRequest, "`base` is not what `diffBase` gave"))?;
    chart.diff_from(&old, &request, host)
}
