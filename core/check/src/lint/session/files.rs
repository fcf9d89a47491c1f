//! From the name that a finding gives a file to the file itself, and the files beside a chart's templates.

use charthouse_chart::{Chart, installed_name};
use charthouse_model::{
    Diagnostic, Error, ErrorCode, Host, LintRequest, Result, SchemaSource, Values, from_utf16, without_byte_order_mark,
};
use charthouse_value::semver::satisfies;

use super::crd_folders::is_manifest;

pub struct Files<'f> {
    pub chart: &'f Chart,
    /// Where the chart is on disk, if it is a folder there.
    pub folder: Option<&'f str>,
    pub host: &'f dyn Host,
}

/// A file of a chart or of one of its subcharts.
pub struct Located<'c, 'n> {
    chart: &'c Chart,
    /// The names in `charts/` that lead to that chart.
    entries: Vec<&'c str>,
    /// Its path in that chart.
    path: &'n str,
}

/// `file` is such as `app/charts/db/values.yaml`, where `db` may be an alias.
pub fn locate<'c, 'n>(root: &'c Chart, file: &'n str) -> Option<Located<'c, 'n>> {
    let path = file.strip_prefix(root.metadata.name.as_str())?.strip_prefix('/')?;
    let mut found = Located { chart: root, entries: Vec::new(), path };
    while let Some((name, path)) = found.path.strip_prefix("charts/").and_then(|rest| rest.split_once('/')) {
        let Chart { metadata, subcharts, .. } = found.chart;
        let dependency = metadata.dependencies.iter().find(|dependency| installed_name(dependency) == name);
        let named = subcharts.iter().filter(|it| it.metadata.name == dependency.map_or(name, |it| &it.name));
        let fits = |it: &&Chart| dependency.is_some_and(|own| satisfies(&own.version, &it.metadata.version));
        let by_entry = || subcharts.iter().find(|it| it.entry == name);
        found.chart = named.clone().find(fits).or(named.clone().next()).or_else(by_entry)?;
        found.entries.push(&found.chart.entry);
        found.path = path;
    }
    Some(found)
}

impl<'c> Located<'c, '_> {
    pub fn text(&self) -> Option<&'c [u8]> {
        let chart = self.chart;
        match self.path {
            "Chart.yaml" => Some(&chart.metadata_text),
            "values.yaml" => chart.values_text.as_deref(),
            path => {
                chart.template_files().chain(&chart.files).find(|file| file.path == path).map(|file| &file.data[..])
            }
        }
    }

    /// None for a file in an archive.
    fn on_disk(&self, folder: &str) -> Option<String> {
        let below: String = self.entries.iter().map(|entry| format!("charts/{entry}/")).collect();
        let is_packed = self.entries.iter().any(|entry| entry.ends_with(".tgz"));
        (!is_packed).then(|| join(folder, &(below + self.path)))
    }
}

fn join(folder: &str, path: &str) -> String {
    let joined = format!("{}/{path}", folder.trim_end_matches(['/', '\\']));
    joined.trim_start_matches("./").to_owned()
}

/// Helm reads YAML as UTF-8, or as UTF-16 after a byte order mark.
pub fn as_text(bytes: &[u8]) -> Option<String> {
    from_utf16(bytes).or_else(|| String::from_utf8(without_byte_order_mark(bytes).to_vec()).ok())
}

impl Files<'_> {
    /// What findings call a file, by its path from the chart's folder.
    pub fn name(&self, path: &str) -> String {
        format!("{}/{}", self.chart.metadata.name, path.trim_start_matches("./"))
    }

    /// `.helmignore` often keeps such files out of the chart as it is loaded, so its folder is asked too.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        match (self.chart.files.iter().find(|file| file.path == path.trim_start_matches("./")), self.folder) {
            (Some(file), _) => Ok(Some(file.data.to_vec())),
            (None, Some(folder)) => self.host.read_chart_file(folder, path),
            (None, None) => Ok(None),
        }
    }

    /// The paths of the YAML and JSON files below a folder, in order.
    pub fn list(&self, path: &str) -> Result<Vec<String>> {
        let prefix = format!("{}/", path.trim_start_matches("./").trim_end_matches('/'));
        let mut paths: Vec<_> =
            self.chart.files.iter().map(|it| it.path.clone()).filter(|it| it.starts_with(&prefix)).collect();
        if let Some(folder) = self.folder {
            // This fails if the chart may not name the folder.
            self.host.read_chart_file(folder, path)?;
            let names = self.host.list_folder(&join(folder, &prefix)).unwrap_or_default();
            paths.extend(names.into_iter().map(|name| format!("{prefix}{name}")));
        }
        paths.retain(|path| is_manifest(path));
        paths.sort_unstable();
        paths.dedup();
        Ok(paths)
    }

    pub fn read_values(&self, path: &str) -> Result<Values> {
        let fault = |cause| Error::located(ErrorCode::InvalidValues, cause, |it| it.in_file(self.name(path)));
        let bytes = self.read(path)?.ok_or_else(|| fault("there is no such file"))?;
        let text = as_text(&bytes).ok_or_else(|| fault("it is not text; save it as UTF-8"))?;
        Ok(Values::Yaml { text, name: Some(self.name(path)) })
    }

    /// Each `ci/*-values.yaml`, with its path.
    pub fn ci_values(&self) -> Result<Vec<(String, Values)>> {
        let is_meant = |path: &String| path.ends_with("-values.yaml") && path.matches('/').count() == 1;
        let read = |path: String| self.read_values(&path).map(|layer| (path, layer));
        self.list("ci")?.into_iter().filter(is_meant).map(read).collect()
    }

    /// Gives each place the path that an editor opens. `request` names the caller's own files.
    pub fn add_paths(&self, request: &LintRequest, findings: &mut [Diagnostic]) {
        let is_callers = |file: &str| {
            let is_values = request.values.iter().any(|layer| matches!(layer, Values::File(path) if path == file));
            let is_schema = request
                .schemas
                .iter()
                .any(|it| matches!(it, SchemaSource::File(path) if path.split('#').next() == Some(file)));
            (is_values || is_schema) && !file.contains("://")
        };
        let path = |file: &str| match is_callers(file) {
            true => Some(file.to_owned()),
            false => locate(self.chart, file)?.on_disk(self.folder?),
        };
        for finding in findings {
            finding.path = finding.file.as_deref().and_then(path);
            finding.related.iter_mut().for_each(|related| related.path = related.file.as_deref().and_then(path));
            finding.stack.iter_mut().for_each(|frame| frame.path = path(&frame.file));
        }
    }
}
