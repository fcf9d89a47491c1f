//! Writes the `index.yaml` of a folder of archives.

use std::collections::BTreeMap;
use std::path::Path;

use charthouse_model::source::IndexRequest;
use charthouse_model::{Error, ErrorCode, Result};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::json;

use super::index::{self, Index};
use super::index_file::{Entry, IndexFile};
use crate::digest::Digest;
use crate::files::{self, Kind};
use crate::reader::ChartReader;
use crate::reporter::Reporter;
use crate::typed_yaml::{self, Text};
use crate::yaml;

const NOT_IN_PATH: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%').add(b'?');

pub struct Publisher {
    pub(crate) reader: ChartReader,
    pub(crate) reporter: Reporter,
}

impl Publisher {
    /// Gives the path of the index. It blocks.
    pub fn write_index(&self, request: &IndexRequest) -> Result<String> {
        let folder = Path::new(&request.path);
        if !folder.is_dir() {
            return Err(Error::new(ErrorCode::Io, format!("{} is not a folder", folder.display())));
        }
        let mut charts = self.entries_of(folder, request.url.as_deref().unwrap_or_default())?;
        if let Some(path) = request.merge.as_deref().filter(|path| !path.is_empty())
            && let Some(text) = files::read_if_present(Path::new(path))?
        {
            Index::new(text.into(), path.to_owned())?.each(|chart, old| {
                let entries = charts.entry(chart.to_owned()).or_default();
                let new: Vec<Text> = entries.iter().map(|entry| entry.version.clone()).collect();
                entries.extend(old.into_iter().filter(|entry| !new.contains(&entry.version)));
            })?;
        }
        let sorted = |entries| Some(index::newest_first(entries).into_iter().map(Some).collect());
        let entries = charts.into_iter().map(|(name, entries)| (name, sorted(entries))).collect();
        let index = json!(IndexFile { api_version: Text("v1".into()), entries, generated: Text(yaml::now()) });
        // An index is often kept in Git, where both tools must write it alike. serde_yaml does not fold long lines.
        let text = if request.json { yaml::write_json(&index) } else { yaml::write(&index) }?;
        let path = folder.join("index.yaml");
        files::write(&path, &text, Kind::Ordinary).map(|()| path.display().to_string())
    }

    /// As in Helm, of the archives in the folder and one level below.
    fn entries_of(&self, folder: &Path, base: &str) -> Result<BTreeMap<String, Vec<Entry>>> {
        let mut paths = files::list(folder)?;
        for inner in paths.clone() {
            paths.extend(files::list(&inner)?);
        }
        let mut charts = BTreeMap::<_, Vec<_>>::new();
        for path in paths.iter().filter(|path| files::is_archive(path)) {
            let bytes = self.reader.read_archive(path)?;
            let metadata = match self.reader.open(&bytes, path.display()) {
                Ok(chart) => chart.metadata,
                Err(error) => {
                    self.reporter.warn("archive_skipped", error.message);
                    continue;
                }
            };
            let relative = path.strip_prefix(folder).unwrap_or(path).to_string_lossy().replace('\\', "/");
            let relative = utf8_percent_encode(&relative, NOT_IN_PATH);
            let (base, query) = base.split_at(base.find('?').unwrap_or(base.len()));
            let slash = if base.is_empty() || base.ends_with('/') { "" } else { "/" };
            let unlisted = |problem| Error::new(ErrorCode::Internal, format!("{}: {problem}", path.display()));
            let mut entry: Entry = typed_yaml::from_json(json!(metadata)).map_err(unlisted)?;
            entry.urls = vec![Text(format!("{base}{slash}{relative}{query}"))];
            entry.digest = Text(Digest::of(&bytes).digits().into());
            entry.created = Text(yaml::now());
            charts.entry(metadata.name).or_default().push(entry);
        }
        Ok(charts)
    }
}
