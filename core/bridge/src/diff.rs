//! Diffs. A call has one chart, so two charts take two: `diffBase` on the old one, and `diff` on the new one.

use charthouse::{Chart, Diff, DiffRequest, Host, ManifestDiffRequest, Result, diff_manifests};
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
    Ok(chart.render_with(&request.old_side(), host)?.manifest().into_owned())
}

pub fn chart(chart: &Chart, OfChart { request, base }: OfChart, host: &dyn Host) -> Result<Diff> {
    let Some(base) = base else { return chart.diff_with(chart, &request, host) };
    diff_manifests(base, chart.render_with(&request.new_side(), host)?.manifest_bytes(), &request.of_manifests())
}
