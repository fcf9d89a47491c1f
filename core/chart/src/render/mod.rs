//! Runs a chart's templates.

mod blame;
mod chart_object;
mod checks;
mod context;
mod coverage;
mod helm_wording;
mod inspect;
mod jinja;
mod lookup;
mod pass;
mod positions;
mod printed_maps;
mod probe;
mod release;
mod report;
mod slips;
mod source_map;
mod source_table;
mod spoilt_files;
mod stand_in;
mod trial;
mod value_paths;

use charthouse_model::{Diagnostic, Error, Host, RenderRequest, RenderedFile, Result};
use charthouse_template::{KeyCache, Settings, Trace, Tracer, Untraced};
use charthouse_value::{Dict, Heap};

use self::checks::KubeVersion;
pub use self::checks::{has_dependencies, is_release_name};
pub use self::coverage::{Mapped, coverage, render_counting};
pub use self::inspect::{Inspection, inspect, slips};
pub use self::jinja::JINJA_HELP;
pub(crate) use self::jinja::is_jinja;
pub use self::lookup::RequestHost;
pub(crate) use self::pass::Pass;
pub use self::probe::{Probe, merged_values, probe};
pub use self::release::{Basis, Resolved, all_values, render_release, resolve, schema_violations};
pub use self::source_map::source_map;
pub use self::source_table::SourceTable;
pub use self::stand_in::StandIns;
pub use self::trial::{Refusal, Trial, Tried};
use crate::chart::Chart;
use crate::output::{InvalidDocument, Output};
use crate::rules::Nulls;
use crate::values::{self, Layers, Merger, Node, Origins};

/// What a render needs besides its chart and request.
#[derive(Clone, Copy)]
pub struct Environment<'e> {
    pub host: &'e dyn Host,
    /// Keeps the keys of seeded renders.
    pub keys: Option<&'e KeyCache>,
}

/// Renders a chart into its documents, as `helm template` does.
pub fn render(chart: &Chart, request: &RenderRequest, environment: Environment<'_>) -> Result<Output> {
    let (heap, host) = (Heap::new(request.limits), RequestHost::new(request, environment.host));
    Job::prepare(&heap, chart, request, Environment { host: &host, ..environment })?.output(Untraced)
}

/// Renders each template without reading its output as YAML. Partials and notes are left out.
pub fn render_files(chart: &Chart, request: &RenderRequest, environment: Environment<'_>) -> Result<Vec<RenderedFile>> {
    let (heap, host) = (Heap::new(request.limits), RequestHost::new(request, environment.host));
    let job = Job::prepare(&heap, chart, request, Environment { host: &host, ..environment })?;
    let (pass, Untraced) = job.run(job.checked_values()?.0, Untraced)?;
    let files = pass.files.iter().filter(|file| !file.is_notes());
    Ok(files
        .map(|file| RenderedFile::new(file.path, String::from_utf8_lossy(&pass.text[file.range.clone()])))
        .collect())
}

/// A render up to the point from which it can be run again.
struct Job<'a> {
    heap: &'a Heap,
    request: &'a RenderRequest,
    settings: Settings<'a>,
    kube_version: KubeVersion<'a>,
    layers: Layers<'a>,
    root: Node<'a>,
}

impl<'a> Job<'a> {
    fn prepare(
        heap: &'a Heap,
        chart: &'a Chart,
        request: &'a RenderRequest,
        environment: Environment<'a>,
    ) -> Result<Self> {
        Self::prepare_if(heap, chart, request, environment, checks::installable)
    }

    fn prepare_if(
        heap: &'a Heap,
        chart: &'a Chart,
        request: &'a RenderRequest,
        environment: Environment<'a>,
        is_fit: fn(&Chart) -> Result<()>,
    ) -> Result<Self> {
        let Environment { host, keys } = environment;
        let dialect = request.helm_version.dialect();
        let settings = Settings {
            host,
            dialect,
            seed: request.seed,
            now: checks::fixed_time(request)?,
            enable_dns: request.enable_dns,
            keys,
        };
        let kube_version = KubeVersion::of(heap, request)?;
        checks::release_name(&request.name)?;
        let layers = Layers::new(heap, &request.values, dialect, host)?;
        chart.check_loadable(dialect)?;
        is_fit(chart)?;
        let root = Node::resolve(heap, chart, dialect, layers.merged).map_err(|fault| {
            let root = Node::alone(chart, dialect);
            values::slips::place_at_subchart(fault.into(), &Origins::new(heap, &layers, &root), &root)
        })?;
        Ok(Self { heap, request, settings, kube_version, layers, root })
    }

    fn output(&self, tracer: impl Tracer<'a>) -> Result<Output> {
        self.try_output(tracer).map_err(|error| spoilt_files::with_likely_cause(self.blame_slip(error), &self.root))
    }

    fn try_output(&self, tracer: impl Tracer<'a>) -> Result<Output> {
        let (values, warnings) = self.checked_values()?;
        let (pass, _) = self.run(values, tracer)?;
        match Output::new(self.heap, &self.root, pass, self.request, warnings) {
            Ok(output) => output,
            Err(invalid) => Err(self.explain(&invalid)),
        }
    }

    /// Fresh values for one run, as templates change them.
    fn values(&self) -> Result<(&'a Dict<'a>, Vec<Diagnostic>)> {
        self.merge().map(|(values, merger)| (values, merger.warnings))
    }

    fn merge(&self) -> Result<(&'a Dict<'a>, Merger<'a>)> {
        let mut merger = Merger::new(self.heap);
        let values = merger.coalesce(&self.root, self.layers.merged, Nulls::Delete).map_err(|fault| {
            values::slips::place_at_subchart(
                fault.into(),
                &Origins::new(self.heap, &self.layers, &self.root),
                &self.root,
            )
        })?;
        Ok((values, merger))
    }

    fn checked_values(&self) -> Result<(&'a Dict<'a>, Vec<Diagnostic>)> {
        let (values, mut warnings) = self.values()?;
        if !self.request.skip_schema_validation {
            values::validate(self.heap, &self.root, values, &self.layers, self.settings.host)?;
        }
        self.kube_version.check(self.root.chart)?;
        warnings.extend(checks::warnings(self.root.chart, self.request));
        Ok((values, warnings))
    }

    fn run<T: Tracer<'a>>(&self, values: &'a Dict<'a>, tracer: T) -> Result<(Pass<'a>, T)> {
        let templates = context::templates(self.heap, &self.root, values, self.request, self.kube_version)?;
        pass::run(self.heap, self.settings, templates, tracer, &self.root, &mut |_, error| Err(error))
    }

    /// Runs again, traced, to name the template line that wrote a document's fault.
    fn explain(&self, untraced: &InvalidDocument) -> Error {
        let traced = || {
            let (values, _) = self.values().ok()?;
            let (pass, trace) = self.run(values, Trace::new(self.heap, values).ok()?).ok()?;
            let invalid = Output::new(self.heap, &self.root, pass, self.request, Vec::new()).err()?;
            Some(blame::at_template(self.heap, &invalid, &trace, &self.root))
        };
        let limit_was_reached = untraced.error.fault.is_limit();
        (!limit_was_reached).then(traced).flatten().unwrap_or_else(|| blame::at_output(untraced))
    }
}
