//! Reading the chart of a record back. It has no subcharts.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use charthouse_chart::File;
use charthouse_model::Result;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::Table;
use crate::failure::internal;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct StoredChart {
    pub metadata: Table,
    /// With the defaults of subcharts.
    pub values: Option<Table>,
    templates: Option<Vec<StoredFile>>,
    files: Option<Vec<StoredFile>>,
}

#[derive(Deserialize)]
struct StoredFile {
    name: String,
    data: Option<String>,
}

impl StoredChart {
    pub fn read(chart: Option<&RawValue>) -> Result<Self> {
        serde_json::from_str(chart.map_or("{}", RawValue::get)).map_err(internal)
    }

    /// The templates and the other files, by path. `Chart.yaml` and `values.yaml` are not among them.
    pub fn files(&self) -> Result<Vec<File>> {
        let decoded = |file: &StoredFile| {
            let data = BASE64_STANDARD.decode(file.data.as_deref().unwrap_or_default()).map_err(internal)?;
            Ok(File { path: file.name.clone(), data: data.into() })
        };
        let mut files: Vec<File> =
            self.templates.iter().chain(&self.files).flatten().map(decoded).collect::<Result<_>>()?;
        files.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(files)
    }
}
