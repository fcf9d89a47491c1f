//! What the new chart of an upgrade does with values that the stored chart read.

use charthouse_chart::{Basis, Chart, Environment, File, KeyCache, from_files};
use charthouse_check::values_report::{self, Subject, Usage};
use charthouse_model::{LoadOptions, Result, Values, ValuesReport};
use charthouse_net::blocking;
use serde_json::Value;

use super::context::Operation;
use crate::json::items;
use crate::render::Renderer;
use crate::store::{Record, StoredChart, Table};

/// Starts the outcome's diff with the values report. An upgrade that is more than a diff also warns.
pub(super) async fn report_values(
    operation: &Operation,
    old: Option<&Record>,
    new: &Record,
    renderer: &Renderer,
) -> Result<()> {
    let text = |record: &Record| record.chart.as_ref().map(|chart| chart.get().to_owned());
    let Some((old, charts)) = old.and_then(|old| Some((old, [text(old)?, text(new)?]))) else { return Ok(()) };
    if charts[0] == charts[1] {
        return Ok(());
    }
    let configs = [old.config.clone(), new.config.clone()];
    let renderer = renderer.clone();
    let report = blocking(move || Ok(compare(&charts, configs, &renderer).unwrap_or_default())).await?;
    if operation.preview.is_none() {
        values_report::warnings(&report).for_each(|warning| operation.client.warn(warning));
    }
    if let Some(diff) = &mut operation.report.outcome().diff {
        values_report::add_to_diff(diff, report);
    }
    Ok(())
}

/// Each pair is the old record's, then the new one's. None if there is nothing to report, or no way to.
fn compare(charts: &[String; 2], [earlier, config]: [Table; 2], renderer: &Renderer) -> Option<ValuesReport> {
    let [old, new] = charts.each_ref().map(|text| serde_json::from_str::<StoredChart>(text).ok());
    let mut old = old?;
    let mut new = new?;
    // `--reuse-values` stores the user's values as the chart's defaults.
    for stored in [&mut old, &mut new] {
        remove_equal(stored.values.get_or_insert_default(), &earlier);
    }
    if is_alike(&old, &new)? {
        return None;
    }
    let chart = (*renderer.chart).as_ref();
    let mut request = renderer.request.clone();
    request.values = vec![Values::Map(config)];
    let mut options = LoadOptions::default();
    options.limits = request.limits;
    let old = from_files(files_of(&old, chart)?, &options).ok()?;
    let keys = KeyCache::imitating();
    let environment = Environment { host: &renderer.host, keys: Some(&keys) };
    let mut basis = Basis { discovered: renderer.basis.discovered.clone(), ..Basis::default() };
    let usage = Usage::of(&Subject::new(&old, request.clone(), &basis, environment))?;
    basis.defaults.clone_from(&renderer.basis.defaults);
    let mut report = values_report::compare(&usage, &Subject::new(chart, request, &basis, environment));
    if basis.defaults.is_some() {
        // The old chart's defaults stay in force.
        report.changed_defaults.clear();
    }
    Some(report)
}

fn remove_equal(defaults: &mut Table, given: &Table) {
    defaults.retain(|key, default| match (default, given.get(key)) {
        (Value::Object(defaults), Some(Value::Object(given))) => {
            remove_equal(defaults, given);
            true
        }
        (default, given) => given != Some(default),
    });
}

fn is_alike(one: &StoredChart, other: &StoredChart) -> Option<bool> {
    let versions = |chart: &StoredChart| {
        let dependencies = chart.metadata.get("dependencies").map(items).unwrap_or_default();
        dependencies.iter().map(|dependency| dependency["version"].clone()).collect::<Vec<_>>()
    };
    let files = one.files().ok()?;
    let other_files = other.files().ok()?;
    let [files, other_files] =
        [&files, &other_files].map(|files| files.iter().map(|file| (&file.path, &file.data[..])));
    Some(one.values == other.values && versions(one) == versions(other) && files.eq(other_files))
}

/// A record has no subcharts, yet templates call their helpers. Those of the new chart's subcharts stand in.
fn files_of(old: &StoredChart, new: &Chart) -> Option<Vec<File>> {
    let mut files = old.files().ok()?;
    files.retain(|file| !file.path.starts_with("charts/"));
    files.push(File { path: "Chart.yaml".into(), data: serde_json::to_vec(&old.metadata).ok()?.into() });
    files.push(File { path: "values.yaml".into(), data: serde_json::to_vec(&old.values).ok()?.into() });
    add_helpers_of_subcharts(new, &mut files);
    Some(files)
}

/// They lie deeper than the chart's own files, whose definitions therefore win.
fn add_helpers_of_subcharts(chart: &Chart, files: &mut Vec<File>) {
    for subchart in &chart.subcharts {
        let is_helper = |file: &&File| file.path.rsplit('/').next().is_some_and(|name| name.starts_with('_'));
        for helper in subchart.template_files().filter(is_helper) {
            let path = format!("templates/charts/{}/{}", files.len(), helper.path);
            files.push(File { path, data: helper.data.clone() });
        }
        add_helpers_of_subcharts(subchart, files);
    }
}
