//! Finds and reads the suites of a chart and its subcharts.

use charthouse_chart::{Chart, Environment, File, Trial, installed_name};
use charthouse_model::unittest::UnitTestRequest;
use charthouse_model::{Diagnostic, Error, ErrorCode, Host, LoadOptions, RenderRequest, Result};
use charthouse_value::{Heap, Value};
use serde_json::{Map, Value as Json};

use crate::files::{Files, is_absolute, join};
use crate::run::DEFAULT_KUBE_VERSION;
use crate::suite::{Source, Suite, read_file};
use crate::values::{self, Layer};

pub const DEFAULT_PATTERN: &str = "tests/*_test.yaml";

/// A file whose suites cannot be read.
pub struct Broken {
    pub file: String,
    pub diagnostics: Vec<Diagnostic>,
}

pub struct Search<'s, 'a> {
    pub heap: &'a Heap,
    pub files: &'s Files<'a>,
    pub request: &'a UnitTestRequest,
    pub host: &'s dyn Host,
    pub suites: Vec<Suite<'a>>,
    pub broken: Vec<Broken>,
}

impl<'a> Search<'_, 'a> {
    pub fn add_all(&mut self, chart: &'a Chart, given: &[Layer<'_>]) -> Result<()> {
        self.add_chart("", &chart.metadata.name)?;
        if !self.broken.is_empty() {
            self.suites.clear();
        } else if !self.request.skip_subcharts && !chart.subcharts.is_empty() {
            let defaults = chart.values.get(self.request.helm_version.dialect())?.thaw(self.heap);
            let mut values =
                if let Json::Object(table) = Value::from(defaults).to_json(self.heap)? { table } else { Map::new() };
            values::overlay(&mut values, values::merge(given, "")?);
            self.add_subcharts(chart, "", &chart.metadata.name, &values.into())?;
        }
        Ok(())
    }

    fn add_subcharts(&mut self, chart: &Chart, folder: &str, route: &str, values: &Json) -> Result<()> {
        for subchart in chart.subcharts.iter().filter(|subchart| is_enabled(chart, &subchart.metadata.name, values)) {
            let [folder, route] =
                [folder, route].map(|above| join(above, &format!("charts/{}", subchart.metadata.name)));
            self.add_chart(&folder, self.heap.str(&route))?;
            self.add_subcharts(subchart, &folder, &route, values)?;
        }
        Ok(())
    }

    fn add_chart(&mut self, folder: &str, route: &'a str) -> Result<()> {
        let given = self.request.patterns.iter().map(String::as_str);
        let mut patterns: Vec<&str> =
            given.chain(self.request.patterns.is_empty().then_some(DEFAULT_PATTERN)).collect();
        patterns.dedup();
        for pattern in patterns.into_iter().filter(|pattern| folder.is_empty() || !is_absolute(pattern)) {
            let mut paths = self.files.glob(&join(folder, pattern))?;
            // A file that is named in full must be there.
            paths.extend(
                (paths.is_empty() && is_absolute(pattern) && !pattern.contains('*')).then(|| pattern.to_owned()),
            );
            for path in paths {
                let lack = || Error::new(ErrorCode::Io, format!("there is no file {path}"));
                match self.files.read_text(&path).and_then(|text| text.ok_or_else(lack)) {
                    Ok(text) => self.add_file(&path, text, route, false),
                    Err(error) => self.broken.push(Broken { file: path, diagnostics: error.into_diagnostics() }),
                }
            }
        }
        if let Some(path) = self.request.chart_tests_path.as_deref().filter(|path| !path.is_empty()) {
            let file = join(folder, path);
            if let Err(error) = self.add_rendered(&file, route) {
                self.broken.push(Broken { file, diagnostics: error.into_diagnostics() });
            }
        }
        Ok(())
    }

    fn add_file(&mut self, path: &str, text: &'a [u8], route: &'a str, is_rendered: bool) {
        let source = Source { file: self.heap.str(path), text, route, is_rendered, is_strict: self.request.strict };
        let diagnostic = match read_file(self.heap, source) {
            Ok(suites) if suites.is_empty() && is_rendered => {
                Diagnostic::error("invalid_suite", "this template renders to no suite").in_file(path)
            }
            Ok(suites) => return self.suites.extend(suites),
            Err(diagnostic) => *diagnostic,
        };
        self.broken.push(Broken { file: path.to_owned(), diagnostics: vec![diagnostic] });
    }

    /// Adds what the chart in `folder` renders to, if there is such a folder.
    fn add_rendered(&mut self, folder: &str, route: &'a str) -> Result<()> {
        let mut files = Vec::new();
        for path in self.files.glob(&join(folder, "**"))? {
            let data = self.files.read(&path)?.unwrap_or_default().to_vec().into();
            files.push(File { path: path[folder.len()..].trim_start_matches('/').to_owned(), data });
        }
        if files.is_empty() {
            return Ok(());
        }
        // The snapshots of those suites lie among the templates.
        files.retain(|file| !file.path.contains("__snapshot__/"));
        let mut options = LoadOptions::default();
        options.limits = self.request.limits;
        let chart = &charthouse_chart::from_files(files, &options)?;
        let mut request = RenderRequest::new("TEST-SUITE-RELEASE");
        request.namespace = "NAMESPACE".into();
        request.helm_version = self.request.helm_version;
        request.limits = self.request.limits;
        let trial = Trial {
            chart,
            request: &request,
            environment: Environment { host: self.host, keys: None },
            kube_version: DEFAULT_KUBE_VERSION,
            has_built_in_apis: true,
            revision: 1,
            is_install: false,
            versions: ["", ""],
            selects: |_: &str| true,
        };
        let tried = trial.render(None).map_err(|refusal| refusal.error)?;
        for (path, range) in tried.files {
            let path = join(folder, path.split_once('/').map_or("", |(_, within)| within));
            self.add_file(&path, self.heap.bytes(&tried.text[range]), route, true);
        }
        Ok(())
    }
}

/// The plugin's own reading of a dependency's switches, which at any depth looks at the root's values. It decides only
/// whether a subchart's suites run.
fn is_enabled(parent: &Chart, name: &str, values: &Json) -> bool {
    let Some(dependency) = parent.metadata.dependencies.iter().find(|it| installed_name(it) == name) else {
        return true;
    };
    if !dependency.condition.is_empty() {
        return dependency.condition.split('.').fold(values, |values, key| &values[key]).as_bool().unwrap_or(true);
    }
    let tags = &values["tags"];
    dependency.tags.is_empty() || !tags.is_object() || dependency.tags.iter().any(|tag| tags[tag] == true)
}
