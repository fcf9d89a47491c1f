//! Renders a stored revision again, from what its record holds.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use charthouse_chart::{Chart, File};
use charthouse_model::{LoadOptions, Result};
use serde::Deserialize;

use super::{Fingerprint, Renderer, blocking};
use crate::store::{Record, Table, internal};

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredChart {
    metadata: Table,
    templates: Option<Vec<StoredFile>>,
    files: Option<Vec<StoredFile>>,
    values: Option<Table>,
}

#[derive(Deserialize)]
struct StoredFile {
    name: String,
    data: Option<String>,
}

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
            let mut stored: StoredChart =
                serde_json::from_str(text.as_ref().map_or("{}", |text| text.get())).map_err(internal)?;
            renderer.basis.defaults = Some(stored.values.take().unwrap_or_default());
            let mut options = LoadOptions::default();
            options.limits = renderer.request.limits;
            let mut chart = charthouse_chart::from_files(stored.into_files()?, &options)?;
            chart.borrow_subcharts((*renderer.chart).as_ref());
            renderer.chart = Arc::new(Loaded(chart));
            Ok(renderer)
        })
        .await
    }
}

impl StoredChart {
    fn into_files(mut self) -> Result<Vec<File>> {
        self.metadata.remove("dependencies");
        let metadata = serde_json::to_vec(&self.metadata).map_err(internal)?;
        let mut files = vec![File { path: "Chart.yaml".into(), data: metadata.into() }];
        for file in self.templates.into_iter().chain(self.files).flatten() {
            let data = BASE64_STANDARD.decode(file.data.unwrap_or_default()).map_err(internal)?;
            files.push(File { path: file.name, data: data.into() });
        }
        Ok(files)
    }
}
