//! A render for a unit test. As helm-unittest does, it runs only some templates, in a world that the test describes,
//! and makes none of the checks of an install.

use std::ops::Range;

use charthouse_model::{Error, ErrorCode, LineOrigin, RenderRequest, Result};
use charthouse_template::{Counts, Settings, Trace, Tracer, Untraced};
use charthouse_value::{Dict, Heap, Value};

use super::checks::KubeVersion;
use super::source_map::Mapper;
use super::{Environment, Job, Pass, context, helm_wording, pass};
use crate::chart::{Chart, File};
use crate::output::collect_crds;
use crate::values::{self, Layers, Node};

/// Of a long value, the first lines tell enough about where it comes from.
const MOST_VALUES_NAMED: usize = 8;

pub struct Trial<'t, S> {
    pub chart: &'t Chart,
    /// Its name is not checked, and its revision, time and Kubernetes version are not read.
    pub request: &'t RenderRequest,
    pub environment: Environment<'t>,
    /// The major and the minor version.
    pub kube_version: [&'t str; 2],
    /// Whether Helm's own API versions stand before the request's.
    pub has_built_in_apis: bool,
    pub revision: i64,
    pub is_install: bool,
    /// In place of the version and the app's version of the chart and its direct subcharts, unless they are empty.
    pub versions: [&'t str; 2],
    /// Whether a template runs, by its path. The others are not even parsed, unless they are partials.
    pub selects: S,
}

/// What the selected templates wrote.
pub struct Tried {
    pub text: Vec<u8>,
    /// In the order of their paths.
    pub files: Vec<(String, Range<usize>)>,
    /// If the request includes them.
    pub crds: Vec<File>,
}

/// Why a chart does not render.
pub struct Refusal {
    pub error: Error,
    pub helm_wording: String,
    /// Whether the values were sound, and a template is at fault.
    pub is_from_template: bool,
}

impl From<Error> for Box<Refusal> {
    fn from(error: Error) -> Self {
        Box::new(Refusal { helm_wording: error.message.clone(), error, is_from_template: false })
    }
}

impl<S: Fn(&str) -> bool> Trial<'_, S> {
    /// Adds what ran to `counts`, even if the render then fails.
    pub fn render(&self, counts: Option<&mut Counts>) -> Result<Tried, Box<Refusal>> {
        let heap = &Heap::new(self.request.limits);
        let job = self.prepare(heap)?;
        let values = job.values()?.0;
        if !self.request.skip_schema_validation {
            values::validate(heap, &job.root, values, &job.layers, job.settings.host).map_err(|error| {
                let helm_wording = match error.code {
                    ErrorCode::SchemaViolation => helm_wording::of_violations(heap, &job.root, values),
                    _ => error.message.clone(),
                };
                Refusal { error, helm_wording, is_from_template: false }
            })?;
        }
        let Pass { text, files } = match counts {
            Some(counts) => self.run(&job, values, counts)?.0,
            None => self.run(&job, values, Untraced)?.0,
        };
        let mut crds = Vec::new();
        if self.request.include_crds {
            collect_crds(heap, &job.root, job.root.name, &mut crds).map_err(Error::from)?;
        }
        Ok(Tried { text, files: files.into_iter().map(|file| (file.path.to_owned(), file.range)).collect(), crds })
    }

    /// Renders again, traced. For some lines of a template's output, counted from 0, it gives the place that wrote the
    /// first and the values that any were made from.
    pub fn origins(&self, wanted: &[(&str, Range<usize>)]) -> Option<Vec<Option<LineOrigin>>> {
        let heap = &Heap::new(self.request.limits);
        let job = self.prepare(heap).ok()?;
        let values = job.values().ok()?.0;
        let (pass, trace) = self.run(&job, values, Trace::new(heap, values).ok()?).ok()?;
        let mut mapper = Mapper::new(&job, &trace);
        let origin_of = |(path, lines): &(&str, Range<usize>)| {
            let range = pass.files.iter().find(|file| file.path == *path)?.range.clone();
            heap.spend_bytes(range.len()).ok()?;
            let (mut offset, mut whole) = (range.start, None::<LineOrigin>);
            for (number, text) in pass.text[range].split(|&byte| byte == b'\n').enumerate().take(lines.end) {
                if let Some(mut origin) = if number < lines.start { None } else { mapper.line(offset, text).ok()? } {
                    origin.manifest_line = number as u32 + 1;
                    let read = std::mem::take(&mut origin.values);
                    let named = &mut whole.get_or_insert(origin).values;
                    for value in read {
                        if named.len() < MOST_VALUES_NAMED && !named.contains(&value) {
                            named.push(value);
                        }
                    }
                }
                offset += text.len() + 1;
            }
            whole
        };
        Some(wanted.iter().map(origin_of).collect())
    }

    fn prepare<'a>(&'a self, heap: &'a Heap) -> Result<Job<'a>> {
        let (request, Environment { host, keys }) = (self.request, self.environment);
        let dialect = request.helm_version.dialect();
        let settings = Settings { host, dialect, seed: request.seed, now: None, enable_dns: false, keys };
        let [major, minor] = self.kube_version;
        let full = heap.str(&format!("v{major}.{minor}.0"));
        let discovered = (!self.has_built_in_apis).then_some(self.kube_version);
        let layers = Layers::new(heap, &request.values, dialect, host)?;
        self.chart.check_loadable(dialect)?;
        let mut root = Node::resolve(heap, self.chart, dialect, layers.merged)?;
        root.forget_folders();
        for (index, version) in self.versions.into_iter().enumerate().filter(|(_, version)| !version.is_empty()) {
            root.versions[index] = version;
            root.children.iter_mut().for_each(|child| child.versions[index] = version);
        }
        Ok(Job {
            heap,
            request,
            settings,
            kube_version: KubeVersion { full, normalized: full, discovered },
            layers,
            root,
        })
    }

    fn run<'a, T: Tracer<'a>>(
        &self,
        job: &Job<'a>,
        values: &'a Dict<'a>,
        tracer: T,
    ) -> Result<(Pass<'a>, T), Box<Refusal>> {
        let (heap, root) = (job.heap, &job.root);
        let mut templates =
            context::templates(heap, root, values, job.request, job.kube_version).map_err(Error::from)?;
        templates.retain(|bound| bound.is_partial() || (self.selects)(bound.path));
        // All charts share one `.Release`.
        if let Some(release) = templates.first().and_then(|bound| bound.context.get("Release")?.as_table()) {
            release.insert(heap, "Revision", Value::int(self.revision));
            release.insert(heap, "IsInstall", self.is_install.into());
        }
        let mut failed = None;
        pass::run_keeping_failure(heap, job.settings, templates, tracer, root, &mut |_, error| Err(error), &mut failed)
            .map_err(|error| {
                let helm_wording = match failed.filter(|_| error.code != ErrorCode::LimitExceeded) {
                    Some((file, failure)) => helm_wording::of_failure(file, &failure),
                    None => helm_wording::of_error(&error),
                };
                Box::new(Refusal { error, helm_wording, is_from_template: true })
            })
    }
}
