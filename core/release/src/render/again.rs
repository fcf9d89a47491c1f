//! Renders a stored revision again, from what its record holds.

use std::sync::Arc;

use charthouse_chart::{Chart, File};
use charthouse_model::{LoadOptions, Result};
use charthouse_net::blocking;

use super::{Fingerprint, Renderer};
use crate::failure::internal;
use crate::store::{Record, StoredChart, Table};

struct Loaded(Chart);

impl AsRef<Chart> for Loaded {
    fn as_ref(&self) -> &Chart {
        &self.0
    }
}

impl Renderer {
    /// With the record's chart and values. What a record lacks stays this renderer's: subcharts, options and `lookup`.
    /// `own_values` are those that this renderer has been given.
    pub(super) async fn of_record(&self, record: &Record, own_values: &Table) -> Result<Self> {
        let mut renderer = self.clone();
        let fingerprint = Fingerprint::of(record);
        renderer.request.revision = fingerprint.as_ref().map_or(record.version, |stored| stored.revision);
        renderer.request.is_upgrade = fingerprint.map_or(record.version > 1, |stored| stored.is_upgrade);
        // A record forgets which numbers were integers, so equal values are better taken as they are given now.
        if record.config != *own_values {
            renderer.request.values.clear();
            renderer.basis.earlier.clone_from(&record.config);
        }
        let text = record.chart.clone();
        blocking(move || {
            let mut stored = StoredChart::read(text.as_deref())?;
            renderer.basis.defaults = Some(stored.values.take().unwrap_or_default());
            let mut options = LoadOptions::default();
            options.limits = renderer.request.limits;
            stored.metadata.remove("dependencies");
            let mut files = stored.files()?;
            files.push(File {
                path: "Chart.yaml".into(),
                data: serde_json::to_vec(&stored.metadata).map_err(internal)?.into(),
            });
            let mut chart = charthouse_chart::from_files(files, &options)?;
            chart.borrow_subcharts((*renderer.chart).as_ref());
            renderer.chart = Arc::new(Loaded(chart));
            Ok(renderer)
        })
        .await
    }
}
