//! A chart as a record stores it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use charthouse_chart::{Chart, File, Resolved};
use charthouse_model::{Error, ErrorCode, Result};
use charthouse_value::format::hex;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::record::{LARGEST_RECORD, Record};
use crate::failure::internal;

/// What a record can still grow by: the runs of its hooks, and why it failed.
const HEADROOM: usize = 4096;

/// Helm stores no subcharts.
pub(crate) fn stored_chart(chart: &Chart, resolved: &Resolved) -> Result<Box<RawValue>> {
    let stored = |file: &File| json!({"name": file.path, "data": BASE64_STANDARD.encode(&file.data)});
    serde_json::value::to_raw_value(&json!({
        "metadata": resolved.metadata,
        "lock": null,
        "templates": chart.template_files().map(stored).collect::<Value>(),
        "values": resolved.defaults,
        "schema": chart.schema_text.as_ref().map(|schema| BASE64_STANDARD.encode(schema)),
        "files": chart.files.iter().map(stored).collect::<Value>(),
    }))
    .map_err(internal)
}

/// Covers the chart, its subcharts and `options`. A folder and its archive have the same.
pub(crate) fn digest(chart: &Chart, options: &Value) -> String {
    fn add(hash: &mut Sha256, bytes: &[u8]) {
        hash.update((bytes.len() as u64).to_le_bytes());
        hash.update(bytes);
    }
    fn add_chart(hash: &mut Sha256, chart: &Chart) {
        let mut files: Vec<&File> = chart.template_files().chain(&chart.files).collect();
        files.sort_by_key(|file| &file.path);
        add(hash, json!([chart.metadata, files.len(), chart.subcharts.len()]).to_string().as_bytes());
        add(hash, chart.values_text.as_deref().unwrap_or_default());
        add(hash, chart.schema_text.as_deref().unwrap_or_default());
        for file in files {
            add(hash, file.path.as_bytes());
            add(hash, &file.data);
        }
        let mut subcharts: Vec<&Chart> = chart.subcharts.iter().collect();
        subcharts.sort_by_key(|subchart| (&subchart.metadata.name, &subchart.metadata.version));
        subcharts.into_iter().for_each(|subchart| add_chart(hash, subchart));
    }
    let mut hash = Sha256::new();
    add(&mut hash, options.to_string().as_bytes());
    add_chart(&mut hash, chart);
    format!("sha256:{}", hex(&hash.finalize()))
}

/// Refuses a record that its Secret could not hold, and names the parts that weigh most.
pub(crate) fn check_size(record: &Record, chart: &Chart) -> Result<()> {
    let size = record.encode()?.len() + HEADROOM;
    if size <= LARGEST_RECORD {
        return Ok(());
    }
    let packed = |bytes: &[u8]| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::new(4));
        encoder.write_all(bytes).and_then(|()| encoder.finish()).map_or(bytes.len(), |packed| packed.len()) * 4 / 3
    };
    let files = chart.template_files().chain(&chart.files);
    let mut parts: Vec<(&str, usize)> =
        files.map(|file| (file.path.as_str(), packed(BASE64_STANDARD.encode(&file.data).as_bytes()))).collect();
    parts.extend([
        ("values.yaml", packed(chart.values_text.as_deref().unwrap_or_default())),
        ("values.schema.json", packed(chart.schema_text.as_deref().unwrap_or_default())),
        ("the given values", packed(json!(record.config).to_string().as_bytes())),
    ]);
    let mut rendered: BTreeMap<String, String> = BTreeMap::new();
    for document in record.manifest.split("---\n# Source: ") {
        let (source, text) = document.split_once('\n').unwrap_or_default();
        rendered.entry(format!("the output of {source}")).or_default().push_str(text);
    }
    parts.extend(rendered.iter().map(|(name, text)| (name.as_str(), packed(text.as_bytes()))));
    parts.extend(record.hooks.iter().map(|hook| (hook.path.as_str(), packed(hook.manifest.as_bytes()))));
    parts.sort_by_key(|&(_, size)| Reverse(size));
    let largest = parts.iter().take(5).filter(|(_, size)| *size >= 1024);
    let largest: Vec<String> = largest.map(|(name, size)| format!("{name} ({} KiB)", size / 1024)).collect();
    let message = format!(
        "the release's record would take {} KiB, and at most 1024 fit; largest once compressed: {}. \
         List files that the chart does not need in .helmignore",
        size.div_ceil(1024),
        largest.join(", ")
    );
    Err(Error::new(ErrorCode::ReleaseTooLarge, message))
}
