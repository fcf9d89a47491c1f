//! Which lines and branches of a chart's templates ran.

use charthouse_model::{Coverage, FileCoverage, RenderRequest, Result};
use charthouse_template::{Compiled, Counts, Layout};
use charthouse_value::Heap;

use super::context::is_partial;
use super::{Environment, Job, RequestHost, jinja};
use crate::chart::Chart;
use crate::output::Output;

/// As [`render`](super::render), and adds what ran to `counts`, even if the render then fails.
pub fn render_counting(
    chart: &Chart,
    request: &RenderRequest,
    environment: Environment<'_>,
    counts: &mut Counts,
) -> Result<Output> {
    let (heap, host) = (Heap::new(request.limits), RequestHost::new(request, environment.host));
    Job::prepare(&heap, chart, request, Environment { host: &host, ..environment })?.output(counts)
}

/// What `counts` says of each template of the chart that it was counted on, and of its subcharts.
pub fn coverage(chart: &Chart, counts: &Counts) -> Coverage {
    Coverage::new(Mapped::all_within(chart, &chart.metadata.name).iter().map(|it| it.report(counts)).collect())
}

/// A template that parses, with the meaning of its counters.
pub struct Mapped<'c> {
    pub path: String,
    pub source: &'c [u8],
    /// None for Jinja.
    pub compiled: Option<&'c Compiled>,
    pub layout: Layout,
}

impl<'c> Mapped<'c> {
    /// The chart's own templates, as if it lay in `folder`.
    pub fn all(chart: &'c Chart, folder: &str) -> Vec<Self> {
        let runnable = chart.templates.iter().filter(|it| !chart.is_library() || is_partial(&it.file.path));
        let mapped = runnable.filter_map(|template| {
            let (path, source) = (format!("{folder}/{}", template.file.path), &template.file.data[..]);
            if jinja::is_jinja(chart, &path) {
                return Some(Self { path, source, compiled: None, layout: jinja::layout(source)? });
            }
            let compiled = template.compiled().ok()?;
            Some(Self { path, source, compiled: Some(compiled), layout: Layout::of_go(source, compiled) })
        });
        by_path(mapped.collect())
    }

    /// With those of its subcharts.
    pub fn all_within(chart: &'c Chart, folder: &str) -> Vec<Self> {
        let inner =
            |subchart: &'c Chart| Self::all_within(subchart, &format!("{folder}/charts/{}", subchart.metadata.name));
        by_path(chart.subcharts.iter().flat_map(inner).chain(Self::all(chart, folder)).collect())
    }

    pub fn is_partial(&self) -> bool {
        is_partial(&self.path)
    }

    pub fn report(&self, counts: &Counts) -> FileCoverage {
        self.layout.report(self.path.clone(), self.source, counts.of(self.source), self.is_partial())
    }
}

fn by_path(mut templates: Vec<Mapped<'_>>) -> Vec<Mapped<'_>> {
    templates.sort_by_cached_key(|template| template.path.clone());
    templates
}
